"""Read and type the predictors of some rows, and the markers whose added value is measured."""

from dataclasses import replace

from leanfit.arrays import Floats, Ints
from leanfit.data.cells import Cells
from leanfit.data.checking.column_findings import WHY_SET_ASIDE, ways_back
from leanfit.data.checking.kinds import TypedColumns
from leanfit.data.checking.variables import check_columns
from leanfit.data.recipe import RECIPES, Recipe
from leanfit.data.roles.column_options import ColumnOption
from leanfit.data.roles.other_columns import read_label_columns
from leanfit.data.roles.resolve import Roles
from leanfit.data.table import Table
from leanfit.data.values.assemble import assemble, gather, numeric_buffer
from leanfit.data.values.columns import (
    Column,
    as_levels,
    limit_findings,
    numeric_codes,
    read_columns,
)
from leanfit.data.values.levels import Levels
from leanfit.data.values.scales import in_order
from leanfit.data.values.words_among_numbers import asked_together
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding
from leanfit.settings import Options


def read_predictors(
    cells: Cells, rows: Ints, roles: Roles, options: Options
) -> tuple[TypedColumns, Floats, list[Finding]]:
    """Return these rows' typed columns, the array that holds their numbers, and findings.

    The predictors are removed from `cells` as they are read, so that their memory is reused.
    """
    used = {*roles.predictors, *roles.targets, *roles.side.values(), roles.compare or ""}
    spare = cells.without(used).take(rows)
    others = read_label_columns(spare, [roles.groups.column, roles.order.column], roles.missing)
    buffer = numeric_buffer(len(rows), len(roles.predictors), cells.storage)
    at_limit: dict[str, int] = {}  # This counts each column's cells such as "<0.5".
    questions: list[Finding] = []
    recipe, levels = RECIPES[options.protocol], {*roles.categorical, *roles.ordered}
    bends = _may_bend(roles, options)

    def read_batch(batch: Cells) -> dict[str, Column]:
        try:
            columns = read_columns(
                batch, roles.missing, roles.numeric, levels, at_limit, roles.ticks
            )
            single = batch.without({*roles.numeric, *roles.ticks})
            columns |= numeric_codes(single, roles.missing, levels)
            return {
                name: _ordered(one, batch, name, roles, recipe, bends)
                for name, one in columns.items()
            }
        except InputError as error:
            questions.extend(error.questions)
            return {}

    columns = gather((read_batch(it.take(rows)) for it in cells.drain(roles.predictors)), buffer)
    if questions:
        raise InputError.asking(asked_together(questions))
    declared = roles.declared_kinds(columns)
    typed = TypedColumns.of(columns, others, recipe, declared, roles.declared, roles.key)
    return typed, buffer, limit_findings(at_limit)


def _ordered(
    column: Column, cells: Cells, name: str, roles: Roles, recipe: Recipe, bends: bool
) -> Column:
    """Put a column's levels in their order, and decide whether they enter the model as a rank.

    A rank that cannot bend would force a line on the answers, so each then has its own effect. They
    still keep their order, as do those that were declared as categories.
    """
    given, directed = roles.ordered.get(name, ()), name in roles.shaped
    if not given and (recipe.dummy_coding or not isinstance(column, Levels)):
        return column
    levels = in_order(as_levels(column), cells, name, given, directed)
    ranked = given or directed or (bends and name not in roles.categorical)
    return levels if ranked and not recipe.dummy_coding else replace(levels, scale=0)


def _may_bend(roles: Roles, options: Options) -> bool:
    """Tell whether the study will try more than lines."""
    if len(roles.targets) > 1 or "line" in options.shape:
        return False
    if options.method:
        return "additive" in options.method
    if options.points or any("=" not in shape for shape in options.shape):
        return True  # Every number was given a shape.
    return not roles.keep.keys() >= set(roles.predictors)


def read_markers(cells: Cells, rows: Ints, roles: Roles, options: Options) -> Table | None:
    """Read the columns of `added_value` as predictors are read, and ask about any set aside."""
    if not roles.markers:
        return None
    alone = replace(
        roles,
        predictors=roles.markers,
        keep=dict.fromkeys(roles.markers, True),  # As in a fixed model, no shape is sought.
        declared=frozenset(roles.markers),
        groups=ColumnOption(),
        order=ColumnOption(),
    )
    own = replace(cells.select(roles.markers), storage=None)
    typed, _, _ = read_predictors(own, rows, alone, options)
    questions = [
        Finding(
            "marker-set-aside",
            (name,),
            f"What {name} adds cannot be measured, since it is set aside as "
            f"{WHY_SET_ASIDE[typed.kinds[name]]}.",
            (
                *ways_back({name: typed.kinds[name]}, typed.columns),
                Answer("Measure no column's added value", {"added_value": None}),
            ),
            about=("added_value",),
        )
        for name in roles.markers
        if name not in typed.variables
    ]
    if questions:
        raise InputError.asking(questions)
    return assemble(check_columns(typed, {}, {}).variables, len(rows))
