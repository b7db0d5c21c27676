"""A stored threshold, and what it does to each subgroup."""

import numpy as np
import pytest
from scipy.stats import binomtest

import leanfit
from leanfit.metrics.performance import Estimate
from leanfit.report.summary import validation_summary
from leanfit.study.decisions import _gap, _share
from tests.outcomes import OPTIONS, with_outcome

QUICK = {"repeats": 1, "jobs": 1, "only": ["dose", "ward"], "method": "kbest"}


@pytest.fixture(scope="module")
def study():
    return leanfit.run(with_outcome("binary"), "y", threshold="40%", by="smoker", **QUICK)


def by_hand(flagged, events):
    return {
        "flagged": binomtest(flagged.sum(), len(flagged)),
        "missed": binomtest((~flagged & events).sum(), events.sum()),
        "falsely_flagged": binomtest((flagged & ~events).sum(), (~events).sum()),
    }


def assert_counted(decisions, table, flagged):
    assert [one["level"] for one in decisions] == ["no", "yes"]
    for one in decisions:
        own = (table.smoker == one["level"]).to_numpy()
        for name, test in by_hand(flagged[own], table.y.to_numpy()[own] == 1).items():
            assert one["shares"][name]["mean"] == pytest.approx(test.statistic)
            ends = test.proportion_ci(method="wilson")
            assert one["shares"][name]["interval"] == pytest.approx(ends, abs=1e-6)
    other, reference = sorted(decisions, key=lambda one: one["level"] == one["reference"])
    gap = other["shares"]["missed"]["mean"] - reference["shares"]["missed"]["mean"]
    assert other["gaps"]["missed"]["mean"] == pytest.approx(gap) and not reference["gaps"]


def test_a_study_counts_its_held_out_decisions(study):
    flagged = study.predictions().prediction.to_numpy() >= 0.4
    assert_counted(study.summary()["decisions"], with_outcome("binary"), flagged)
    assert "At the threshold of 40%" in study._report().html


def test_a_validation_counts_the_decisions_that_predict_gives(study):
    new = with_outcome("binary", seed=1)
    results = study.model().results(new)
    assert results.decision.tolist() == (results.prediction >= 0.4).astype(int).tolist()
    summary = validation_summary(leanfit.validate(study.model(), new, by="smoker"))
    assert_counted(summary["decisions"], new, results.decision.to_numpy() == 1)


def test_a_gap_has_the_interval_of_newcombes_first_example():
    first, second = (
        _share(1.0 * (np.arange(rows) < events), np.ones(rows), np.arange(rows))
        for events, rows in ((56, 70), (48, 80))
    )
    assert _gap(first, second) == Estimate(
        pytest.approx(0.2), pytest.approx((0.0524, 0.3339), 1e-3)
    )


def test_copies_of_a_row_do_not_narrow_a_share():
    marks, people = 1.0 * (np.arange(40) < 12), np.arange(40)
    once = _share(marks, np.ones(40), people)
    assert _share(marks.repeat(3), np.ones(120), people.repeat(3)).interval == pytest.approx(
        once.interval
    )


def test_a_card_flags_the_totals_that_predict_flags():
    table = with_outcome("survival")
    options = QUICK | OPTIONS["survival"] | {"method": None, "points": 4, "threshold": 0.3}
    model = leanfit.run(table, "y", **options).model()
    results = model.results(table)
    assert f"Flag a total of {results.points[results.decision == 1].min()} or more" in model.card()
    assert model.results(table, horizon=0.5).decision.tolist() == results.decision.tolist()


def test_a_cards_subgroups_add_up_to_its_counts_at_the_threshold():
    options = QUICK | {"method": None, "points": 2, "threshold": 0.4, "by": "smoker"}
    study = leanfit.run(with_outcome("binary"), "y", **options)
    report, parts = study._report(), study.summary()["decisions"]
    flagged = sum(one["rows"] * one["shares"]["flagged"]["mean"] for one in parts)
    assert str(round(flagged)) == report.figures["thresholds"].texts["flagged"].at(report.state)
    # The folds' own cards have other risks, so the threshold itself would flag other rows.
    held_out = study.result.recommended_choice.predictions
    assert round(flagged) != (held_out >= 0.4).sum()
