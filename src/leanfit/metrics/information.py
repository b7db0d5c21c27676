"""Work out Fisher's information about a model's coefficients, and each row's score."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.link import LOGIT
from leanfit.metrics.censoring import risk_sets
from leanfit.metrics.cox import relative_risks


@dataclass(frozen=True)
class Information:
    """What some rows tell of a model's coefficients, at their fitted values.

    Attributes
    ----------
    matrix : (coefficients, coefficients)
        The Fisher information, with weights whose mean is 1.
    scores : (coefficients, rows)
        The gradient of each row's weighted log likelihood.
    centre : (coefficients − 1,) or None
        The terms' values at which the first coefficient is the linear predictor, if they are not 0.
    """

    matrix: Floats
    scores: Floats
    centre: Floats | None = None


def of_event(outcome: Outcome, linear: Floats, x: Floats) -> Information:
    """Return that of a logistic regression with (rows,) log odds and (coefficients, rows) terms.

    A case-control sample is taken as it was drawn, without the shift to its population.
    """
    chance = LOGIT.mean(linear - outcome.shift)
    weights = _weights(outcome)
    matrix = (x * (weights * LOGIT.mean_slope(chance))) @ x.T
    return Information(matrix, x * (weights * (outcome.values[:, 0] - chance)))


def of_classes(outcome: Outcome, chances: Floats, gradients: Iterable[Floats]) -> Information:
    """Return that of a model of several classes, as Σ p ∇log p ∇log pᵀ over classes and rows.

    `chances` is (classes, rows). Each class has a (coefficients, rows) gradient of its log odds
    against the rest.
    """
    weights = _weights(outcome)
    matrix, scores = np.zeros(()), np.zeros(())
    for index, (chance, gradient) in enumerate(zip(chances, gradients, strict=True)):
        of_log_chance = gradient * (1 - chance)
        matrix = matrix + (of_log_chance * (weights * chance)) @ of_log_chance.T
        scores = scores + of_log_chance * (weights * (outcome.values[:, 0] == index))
    return Information(matrix, scores)


def of_times(outcome: Outcome, linear: Floats, x: Floats) -> Information:
    """Return that of a Cox model, whose first coefficient is its log baseline by the horizon.

    That baseline is independent of the effects, where the terms are centred on those who were at
    risk (Tsiatis 1981). `x` is (coefficients, rows), and its first term is the constant 1.
    """
    x = x[1:]
    sets = risk_sets(outcome)
    risks = relative_risks(linear)
    totals = sets.totals(risks)
    hazard = sets.counts / totals
    means = sets.totals(risks * x) / totals
    expected = risks * sets.accrued(hazard)
    in_time = sets.times[sets.moment] <= (outcome.horizon or 0)
    # This is each event's share of the baseline.
    share = in_time / totals / max(float(hazard @ in_time), 1e-300)

    matrix = np.zeros((len(x) + 1, len(x) + 1))
    matrix[0, 0] = 1 / ((sets.counts @ share**2) or np.inf)
    matrix[1:, 1:] = (x * (sets.weights * expected)) @ x.T - (means * sets.counts) @ means.T

    def residuals(by_step: Floats) -> Floats:
        """Integrate a function of time against each row's martingale residual."""
        return sets.at_own_event(by_step) - risks * sets.accrued(by_step * hazard)

    effects = x * (sets.event - expected) - residuals(means)
    scores = np.vstack([matrix[0, 0] * residuals(share), effects]) * sets.weights
    return Information(matrix, scores, means @ (sets.counts * share))


def _weights(outcome: Outcome) -> Floats:
    weights = np.ones(len(outcome)) if outcome.weights is None else outcome.weights
    return weights / weights.mean()
