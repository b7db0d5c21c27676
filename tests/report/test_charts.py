"""Charts are valid Vega-Lite, and serve both the page and the picture files."""

import json
import re
import subprocess
import sys
from dataclasses import replace

import altair as alt
import numpy as np
import pandas as pd
import pytest

from leanfit.report.charts import data, pictures
from leanfit.report.charts.data import band_columns
from leanfit.report.figures.methods.sweep import _chart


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


@pytest.mark.parametrize("values", [[1e-12, 3.3333333e-12], [1e9 + 0.25, 1e9 + 0.5], [0, 1e100]])
def test_rounding_for_the_page_keeps_values_apart_in_any_units(values):
    rounded = json.loads(
        data.script_json(data.page_columns(pd.DataFrame({"x": values}, dtype=float)))
    )
    np.testing.assert_allclose(rounded["x"], values, rtol=0, atol=np.ptp(values) * 1e-4)


def test_a_band_never_crosses_its_mean():
    one_wild_repeat = np.append(np.zeros(99), 1000.0)[:, None]
    columns = band_columns("score", one_wild_repeat)
    assert columns["score_low"] <= columns["score"] <= columns["score_high"]


def test_a_cached_chart_needs_no_altair():
    code = (
        "import sys; from leanfit.report.figures.methods.sweep import _chart; "
        "print(_chart()); sys.exit('altair' in sys.modules)"
    )
    built = _chart()
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == built
