import csv
import io
import json
import re
import subprocess
import sys
from dataclasses import replace

import altair as alt
import numpy as np
import pandas as pd
import pytest

from leanfit.families.catalogue import FAMILIES
from leanfit.report import offered_models, render
from leanfit.report.charts import data, pictures
from leanfit.report.figures.catalogue import FIGURES
from leanfit.report.figures.methods.sweep import _chart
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


def test_a_study_without_signal_opens_on_no_model(reports):
    report = reports["noise"]
    assert report.state.model == "none"
    assert not pictures.pictures(report.figures["contributions"], report.state, ["svg"])
    assert "With no variable, there is only the intercept" in text_of(report)


def test_every_figure_belongs_to_a_family():
    assert {name for family in FAMILIES.values() for name in family.scoring.figures} == set(FIGURES)


def test_rendering_fits_nothing(studies, monkeypatch):
    result = studies["survival"].result
    illustrations = illustrate(result)
    monkeypatch.delattr(Problem, "training")
    assert "paths" in render.study_report(result, illustrations, "").figures


def test_every_chart_is_valid_vega_lite(reports):
    names = ("classic", "multiclass", "survival", "bent", "binary")
    figures = {one.name: one for name in names for one in reports[name].figures.values()}
    assert "pairs" in figures
    for name, figure in figures.items():
        first = replace(figure.panels[0], models=None)
        spec = pictures.whole_spec(replace(figure, panels=[first]), reports["binary"].state)
        # In a picture, these signals are those of all panels together.
        assert not re.search(r'"expr": "[^"]*(?<!\.)\b(width|height)\b', json.dumps(spec)), name
        try:
            alt.Root.validate({**spec, "datasets": {}})
        except Exception as error:
            pytest.fail(f"{name}: {str(error)[:500]}")


def test_pictures_come_from_the_same_charts(studies, reports):
    report = reports["many"]
    files = report.files(["svg"])
    assert {name for name in files if name.startswith("figures/")} == {
        f"figures/{name}.svg" for name in report.figures
    }
    words = pd.Series([files["figures/stability.svg"].decode()]).str.replace(
        "<[^>]*>", "", regex=True
    )
    assert all(name in words[0] for name in studies["many"].model().names)  # uncut
    others = pictures.pictures(report.figures["methods"], report.state, ["png", "pdf"])
    assert others["methods.png"].startswith(b"\x89PNG")
    assert others["methods.pdf"].startswith(b"%PDF")


def test_the_stability_table_lacks_no_variable(studies, reports):
    result = studies["many"].result
    table = pd.read_csv(io.BytesIO(reports["many"].files()["tables/stability.csv"]))
    own = table[table["model"] == result.recommended].set_index("variable")
    choice = result.choices[result.recommended]
    assert set(own.index[own["in_model"]]) == set(choice.model.names)
    frequency = result.stability[choice.candidate].frequency
    assert own["frequency"][own["frequency"] > 0].to_dict() == pytest.approx(frequency)


def test_the_sweep_marks_the_strongest_penalty_that_qualifies(studies, reports):
    tables, result = reports["many"].figures["sweep"].tables, studies["many"].result
    curve, picks = tables["sweep"], tables["sweep-picks"].set_index("rule")
    best, floor = curve["score"].min(), result.inner.score[:, 0].mean()
    assert picks.loc["best", "score"] == pytest.approx(best)
    qualifiers = curve[curve["score"] <= best + 0.13 * (floor - best)]
    assert picks.loc["within 13%", "hyperparameter"] == pytest.approx(
        qualifiers["hyperparameter"].max()
    )


def test_text_stays_text_in_a_spreadsheet():
    cells = ["=1+1", "+SUM(A1)", "-a", "@x", " =2", "-1", 'O\'Brien "x", y', "é"]
    written = csv_bytes(pd.DataFrame({"=name": cells, "number": -1.5})).decode("utf-8-sig")
    header, *rows = csv.reader(io.StringIO(written))
    assert header == ["'=name", "number"]
    assert rows == [[f"'{cell}" if i < 5 else cell, "-1.5"] for i, cell in enumerate(cells)]


@pytest.mark.parametrize("values", [[1e-12, 3.3333333e-12], [1e9 + 0.25, 1e9 + 0.5], [0, 1e100]])
def test_rounding_for_the_page_keeps_values_apart_in_any_units(values):
    rounded = json.loads(
        data.script_json(data.page_columns(pd.DataFrame({"x": values}, dtype=float)))
    )
    np.testing.assert_allclose(rounded["x"], values, rtol=0, atol=np.ptp(values) * 1e-4)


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


def test_a_cached_chart_needs_no_altair():
    code = (
        "import sys; from leanfit.report.figures.methods.sweep import _chart; "
        "print(_chart()); sys.exit('altair' in sys.modules)"
    )
    built = _chart()
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == built
