"""`validate` on rows that have no outcome, and by month or year."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from leanfit.cli.validation import validation_text
from leanfit.report.render import validation_report
from leanfit.report.summary import validation_summary
from tests.outcomes import OPTIONS, with_outcome
from tests.tables import quick

BOTH = ["dose", "ward"]


def fitted(family):
    options = {"keep": BOTH, "only": BOTH, "method": "kbest", **OPTIONS[family]}
    return quick(with_outcome(family, 300), **options).model()


@pytest.fixture(scope="module")
def model():
    return fitted("binary")


def half_a_year(family="binary"):
    """Doses rise by two standard deviations from May."""
    table = with_outcome(family, 900, seed=5)
    table["seen"] = pd.Timestamp("2031-01-01") + pd.to_timedelta(np.arange(900) // 5, "D")
    return table.assign(dose=table.dose + 10 * (table.seen >= "2031-05"))


def shifted(found):
    return {
        one.level: {drift.variable for drift in one.shifts.each if drift.shift != "none"}
        for one in found.subgroup_shifts
    }


MONTHS = {f"2031-0{month}": set() for month in range(1, 5)}
MONTHS |= {month: {"dose", "the predictions"} for month in ("2031-05", "2031-06")}


@pytest.mark.parametrize("family", ["count", "multiclass", "survival"])
def test_it_finds_the_month_of_a_shift_with_no_outcome(family):
    rows = half_a_year(family)[["dose", "ward", "seen"]]
    found = leanfit.validate(fitted(family), rows, by="seen")
    assert shifted(found) == MONTHS
    assert found.findings[0].kind == "no-outcome" and "2031-05" in validation_text(found)
    assert "2 of 6 subgroups show a shift" in " ".join(validation_text(found).split())
    assert "The first is in 2031-05" in validation_report(found).html


def test_the_training_rows_show_no_shift_even_after_an_update(model):
    rows = with_outcome("binary", 300).assign(y=None)
    updated = leanfit.update(model, with_outcome("binary", 600, 2, shift=1, slope=0.4))
    assert updated.slope_changed
    for one in (model, updated.model):
        summary = validation_summary(leanfit.validate(one, rows))
        assert summary["prediction_drift"]["psi"] == pytest.approx(0, abs=1e-12)
        assert summary["mean_prediction"] == pytest.approx(one.predict(rows).mean())


def test_months_with_no_outcome_yet_have_a_shift_and_no_score(model):
    table = half_a_year()
    table["y"] = table.y.mask(table.seen >= "2031-05")
    found = leanfit.validate(model, table, by="seen", drop_blank=True)
    assert shifted(found) == MONTHS
    assert [one.level for one in found.subgroups] == list(MONTHS)[:4]


@pytest.mark.parametrize("spelling", ["%d/%m/%Y", "%m/%d/%Y", "%Y%m%d", "%d %b %Y"])
def test_any_clear_spelling_of_dates_gives_the_same_months(model, spelling):
    table = half_a_year().drop(columns="y")
    table["seen"] = table.seen.dt.strftime(spelling)
    assert shifted(leanfit.validate(model, table, by="seen")) == MONTHS


def test_many_months_become_years_and_unclear_dates_are_not_pooled(model):
    rows = with_outcome("binary", 60).drop(columns="y")
    years = leanfit.validate(
        model, rows.assign(seen=pd.date_range("2031", periods=60, freq="MS")), by="seen"
    )
    assert list(shifted(years)) == ["2031", "2032", "2033", "2034", "2035"]
    dates = ["01/02/2031", "01/03/2031", "01/03/2032"]
    assert list(shifted(leanfit.validate(model, rows.assign(seen=dates * 20), by="seen"))) == dates


def test_a_renamed_outcome_is_offered_and_a_misspelt_option_refused(model):
    rows = with_outcome("binary").rename(columns={"y": "y2"})
    answer = leanfit.validate(model, rows).findings[0].answers[0]
    assert leanfit.validate(model, rows, **answer.options).performance.scores
    with pytest.raises(leanfit.InputError, match="no column"):
        leanfit.validate(model, rows, target="outcome")


def test_a_table_with_no_rows_is_not_called_unshifted(model):
    with pytest.raises(leanfit.InputError, match="no rows"):
        leanfit.validate(model, with_outcome("binary")[:0].drop(columns="y"))
