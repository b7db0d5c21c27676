"""A report has the figures that apply, and their numbers in its files."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from leanfit.families.catalogue import FAMILIES
from leanfit.report import offered_models, render
from leanfit.report.figures.catalogue import FIGURES
from leanfit.report.result_tables import csv_bytes
from leanfit.report.state import RulesShown
from leanfit.study.illustrations.illustrate import illustrate
from leanfit.study.problem import Problem
from tests.report.tables import text_of

ALWAYS = {"contributions", "size", "paths", "methods", "learning-curve"}
SELECTING = {"sweep", "stability"}
COMPONENTS = {"hyperparameters", "components", "loadings", "pair"}


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("costs", SELECTING | COMPONENTS | {"nomogram"}),
        ("classic", SELECTING | {"nomogram"}),
        ("several", COMPONENTS | {"stability", "shared-list"}),
        ("multiclass", SELECTING | COMPONENTS),
        *((name, SELECTING | COMPONENTS | {"nomogram"}) for name in ("count", "survival")),
    ],
)
def test_only_the_figures_that_apply_are_drawn_and_each_has_its_numbers(
    name, figures, studies, reports
):
    report, files = reports[name], reports[name].files()
    of_family = set(studies[name].result.family.scoring.figures)
    assert set(report.figures) - {"pairs"} == ALWAYS | figures | of_family
    for figure in report.figures.values():
        written = pd.read_csv(io.BytesIO(files[f"tables/{figure.id}.csv"]))
        numbers = {**figure.tables, **figure.whole_tables}[figure.name].select_dtypes(float)
        np.testing.assert_allclose(written[numbers.columns], numbers)


def test_every_figure_belongs_to_a_family():
    assert {name for family in FAMILIES.values() for name in family.scoring.figures} == set(FIGURES)


def test_rendering_fits_nothing(studies, monkeypatch):
    result = studies["survival"].result
    illustrations = illustrate(result)
    monkeypatch.delattr(Problem, "training")
    assert "paths" in render.study_report(result, illustrations, "").figures


def test_rules_that_share_a_drawing_share_its_numbers(studies):
    rules = RulesShown.of(studies["binary"].result)
    assert len(rules.models) == len({choice.candidate for choice in rules.choices.values()}) < 21
    for name, choice in rules.choices.items():
        state = rules.states[name]
        assert rules.models[state.model].model == choice.model
        assert np.array_equal(rules.predictions[state.predictions].predictions, choice.predictions)


def test_a_wide_model_leaves_the_page_small(studies, reports, monkeypatch):
    assert len(reports["wide"].html) < 1_500_000
    assert "too large to travel" not in reports["wide"].html
    monkeypatch.setattr(offered_models, "_FILE_BYTES", 1_000)
    assert "too large to travel" in text_of(studies["wide"]._report())


def test_text_stays_text_in_a_spreadsheet():
    cells = ["=1+1", "+SUM(A1)", "-a", "@x", " =2", "-1", 'O\'Brien "x", y', "é"]
    written = csv_bytes(pd.DataFrame({"=name": cells, "number": -1.5})).decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(written))
    assert header == ["'=name", "number"]
    assert rows == [[f"'{cell}" if i < 5 else cell, "-1.5"] for i, cell in enumerate(cells)]
