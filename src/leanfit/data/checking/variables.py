"""Decide which columns become variables, and report those that do not."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from leanfit.data.checking.column_findings import (
    WHY_SET_ASIDE,
    copy_findings,
    level_findings,
    set_aside_findings,
    ticks_findings,
    ways_back,
)
from leanfit.data.checking.duplicates import duplicate_columns
from leanfit.data.checking.kinds import TypedColumns
from leanfit.data.limits import MAX_LEVELS
from leanfit.data.values.columns import Column, as_levels
from leanfit.data.values.levels import Levels
from leanfit.data.wording import listing
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding


@dataclass(frozen=True)
class CheckedColumns:
    """The columns that a study may use, and those that it may not."""

    variables: dict[str, Column]
    set_aside: dict[str, str]  # Each column has its reason, as a key of `WHY_SET_ASIDE`.
    findings: list[Finding]


def check_columns(
    typed: TypedColumns, uses: Mapping[str, str], keep: Mapping[str, bool]
) -> CheckedColumns:
    """Turn the typed columns into variables, and say which are set aside.

    `uses` has the columns that serve the splits instead, as "groups" or "order". `keep` has the
    columns that must be in every model, and whether each was named outright.
    """
    variables = {
        name: column if typed.kinds[name] == "numeric" else _sorted_levels(name, column)
        for name, column in typed.variables_but(uses).items()
    }
    kinds = {name: typed.kinds[name] for name in typed.predictors if name not in variables}
    set_aside = {**kinds, **uses}

    # Of identical columns the first stays, unless the user asked for a later one.
    asked = [name for name in variables if name in keep or name in typed.declared]
    copies = duplicate_columns({name: variables[name] for name in asked} | variables)
    for name in asked:
        copies.pop(name, None)
    for name in copies:
        del variables[name]
        set_aside[name] = "duplicate"

    findings = [
        *set_aside_findings(set_aside, typed.columns),
        *copy_findings(copies),
        *level_findings(variables),
        *ticks_findings(variables, typed.declared),
    ]
    checked = CheckedColumns(variables, set_aside, findings)
    _check_enough_is_left(checked, typed, keep)
    return checked


def _check_enough_is_left(
    checked: CheckedColumns, typed: TypedColumns, keep: Mapping[str, bool]
) -> None:
    """Ask if a column that is to be kept was set aside, or if no predictor is left."""
    questions = [
        Finding(
            "kept-but-set-aside",
            (name,),
            f"{name} is to be in every model, but is set aside as {WHY_SET_ASIDE[kind]}.",
            ways_back({name: kind}, typed.columns),
            about=("keep",),
        )
        for name, kind in checked.set_aside.items()
        if keep.get(name)
    ]
    if questions:
        raise InputError.asking(questions)
    if keep and keep.keys().isdisjoint(checked.variables):
        raise InputError(
            "Every column that is to be in every model has been left out or set aside.",
            Answer("No column has to be in every model", {"keep": None}),
            kind="nothing-kept",
            about=("keep",),
        )
    if not checked.variables:
        why = [f"{name} ({kind})" for name, kind in checked.set_aside.items()]
        aside = f" The data check set aside {listing(why)}." if why else ""
        raise InputError(
            f"No column is left to predict from, beside the outcome and those left out.{aside}",
            *ways_back(checked.set_aside, typed.columns),
            kind="no-predictors",
            variables=checked.set_aside,
        )


def _sorted_levels(name: str, column: Column) -> Levels:
    """Return a categorical variable's levels in order, or refuse them if they are too many."""
    levels = as_levels(column)
    if len(levels.labels) > MAX_LEVELS and not levels.ticks:
        raise InputError(
            f"{name} has {len(levels.labels):,} levels, and the limit is {MAX_LEVELS:,}. "
            "Merge them into broader ones, or do not treat it as levels.",
            kind="too-many-levels",
            variables=[name],
            about=("categorical",),
        )
    # Beside a tick of 1, a later 0 must not take the nearest level.
    return levels.sorted() if len(levels.labels) > 1 else replace(levels, numbers=None)
