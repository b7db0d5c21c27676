"""Render a template and its figures as one HTML file that needs nothing else."""

import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.flags import as_flags, flag
from leanfit.methods.catalogue import CATALOGUE
from leanfit.model.display import card
from leanfit.model.display.equation import bends_and_pairs
from leanfit.model.display.labels import with_labels
from leanfit.model.export import browser
from leanfit.report.cached import CompiledTemplates, vega_bundle
from leanfit.report.charts.data import page_columns, script_json
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.theme import CONFIG
from leanfit.report.state import State, is_best
from leanfit.report.text import (
    answer,
    command,
    comparisons,
    confounds,
    formats,
    measurements,
    names,
    new_rows,
    tables,
    verdicts,
)
from leanfit.report.text.paper import follow_up
from leanfit.report.text.protocols import protocol_words
from leanfit.study.scoring.coarse import shareable
from leanfit.validation.verdicts import VERDICT_KINDS

# The templates may call these, as functions or as filters.
_HELPERS: tuple[Callable[..., Any], ...] = (
    answer.answer,
    answer.baseline,
    command.as_fields,
    command.option_label,
    command.with_rule,
    comparisons.headline_comparisons,
    confounds.adjusted_effects,
    confounds.effect_name,
    follow_up.cases,
    formats.amount,
    formats.count,
    formats.estimated,
    formats.interval,
    formats.listing,
    formats.named_or_counted,
    formats.number,
    formats.percent,
    formats.point,
    formats.prediction,
    formats.split_range,
    measurements.selection_never_varies,
    measurements.stand_ins,
    names.row_noun,
    names.rule_label,
    names.size_of,
    names.subgroup_name,
    names.tuning_text,
    names.unseen_rows,
    new_rows.shifts_reading,
    np.median,
    tables.decisions_table,
    tables.shifts_table,
    verdicts.against_the_existing,
    verdicts.against_the_study,
    as_flags,
    bends_and_pairs,
    flag,
    is_best,
    protocol_words,
    shareable,
    with_labels,
)


def html(
    template: str,
    figures: Mapping[str, Figure],
    state: State,
    controls: Mapping[str, object],
    **context: object,
) -> str:
    """Render a page. Its script reads `controls`, and its template reads `context`."""
    columns = {
        name: {key: page_columns(table) for key, table in figure.tables.items()}
        for name, figure in figures.items()
    }
    data = {"state": asdict(state), "config": CONFIG, "tables": columns, **controls}
    page = _environment().get_template(template)
    return page.render(context, figures=figures, state=state, data=data, vega=Markup(vega_bundle()))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("leanfit.report"),
        bytecode_cache=CompiledTemplates(),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    functions = {function.__name__: function for function in _HELPERS}
    environment.filters |= functions | {"json": script_json, "risk": card.risk_percent}
    environment.filters["breakable"] = _breakable
    environment.tests["option"] = re.compile(r"--[a-z-]{2,20}\W?").fullmatch
    environment.globals |= functions | {
        "static": _static,
        "predict_script": Markup(browser.script()),
        "BESIDE_HEADLINE": answer.QUALIFYING,
        "BEFORE_SCORES": VERDICT_KINDS,
        "FEWEST_NAMED_ROWS": FEWEST_NAMED_ROWS,
        "METHODS": CATALOGUE,
    }
    return environment


def _breakable(name: str) -> Markup:
    """Let a long name wrap between its words, as in lh_cuneus_volume or BloodPressure."""
    return Markup("<wbr>").join(re.split(r"(?<=[_./])(?=[^\d_./])|(?<=[a-z])(?=[A-Z][a-z])", name))


def _static(name: str) -> Markup:
    return Markup((files("leanfit.report") / "static" / name).read_text(encoding="utf-8"))
