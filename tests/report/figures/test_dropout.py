"""Observed risks come from each group's own follow-up, since dropout may depend on risk."""

import numpy as np
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight

from leanfit.data.outcome import Outcome
from leanfit.report.figures.risks.calibration import observed_by_bin
from leanfit.report.figures.risks.decision_curve import net_benefit


def frail_drop_out(rows, competing):
    """Give the true risks by time 1 of people who are lost sooner the higher their risk is."""
    random = np.random.default_rng(0)
    rate = 0.6 * np.exp(random.normal(size=rows).clip(-1.5, 1.5))
    ends = random.exponential(1 / np.array([0.8 * rate, rate, np.full(rows, competing)]))
    outcome = Outcome(
        ("y",), "survival", ends.argmin(axis=0)[:, None] * 1.0, time=ends.min(axis=0), horizon=1.0
    )
    return rate / (rate + competing) * -np.expm1(-rate - competing), outcome


@pytest.mark.parametrize("competing", [1e-9, 0.5])
def test_true_risks_are_drawn_on_the_diagonal_and_have_their_true_net_benefit(competing):
    risks, outcome = frail_drop_out(200_000, competing)
    table = observed_by_bin(risks[None], outcome, 10)
    assert table["observed"].tolist() == pytest.approx(table["predicted"].tolist(), abs=0.015)
    curve = net_benefit(risks[None], outcome)
    for place in 9, 29, 49:
        cut = curve["threshold"][place]
        truth = np.mean((risks >= cut) * (risks - (1 - risks) * cut / (1 - cut)))
        assert curve["net_benefit"][place] == pytest.approx(truth, abs=0.01)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_each_bin_has_the_estimate_of_statsmodels():
    risks, outcome = frail_drop_out(400, 0.5)
    outcome.time[:] = np.ceil(outcome.time * 4) / 4
    halves = risks < np.median(risks), risks >= np.median(risks)
    twins = [CumIncidenceRight(outcome.time[rows], outcome.values[rows, 0]) for rows in halves]
    expected = [twin.cinc[0][twin.times <= 1][-1] for twin in twins]
    assert observed_by_bin(risks[None], outcome, 2)["observed"].tolist() == pytest.approx(expected)
