"""Estimate how far the coefficients of a model of risks may be from the truth.

Three things count: the variance of an unpenalised fit of the same terms, the exaggeration that
comes of choosing the variables, and the distance from that fit left by shrinking or rounding.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.table import FEWEST_NAMED_ROWS, Dataset
from leanfit.metrics import information
from leanfit.metrics.information import Information
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.definition.fields import CoefficientErrors, ModelData
from leanfit.model.prediction.intervals import coefficient_count, gradients, unpenalised_terms
from leanfit.model.prediction.rows import Rows

MOST_COEFFICIENTS = 150  # The file grows with the square of their number.
# Where the rows say little of a term, this bounds its error: the scale of Gelman et al. (2008), "A
# weakly informative default prior distribution for logistic and other regression models".
PRIOR_SD = 2.5
# This is a judgement: a blank or level that training hardly met may move the odds by a factor of 7,
# which is exp(1.96).
UNMET_SD = 1.0


def errors_of(model: ModelData, dataset: Dataset, slope: float) -> CoefficientErrors | None:
    """Work out the errors, or give None if the model has too many terms.

    `slope` is the calibration slope on held-out rows.
    """
    most = min(MOST_COEFFICIENTS, len(dataset.table))
    if len(model.variables) > most or coefficient_count(model) > most:
        return None
    arithmetic, rows = Arithmetic(model), Rows(model, dataset.table)
    # The terms start with the intercept's, and end with one for what training hardly met.
    total, *by_term = rows.evaluate([arithmetic.total, 1.0, *unpenalised_terms(arithmetic)])
    linear, x = np.atleast_2d(total), np.array(by_term)
    # The errors of a term that few rows have would give away those rows' other values.
    known = np.count_nonzero(x, axis=1) >= FEWEST_NAMED_ROWS
    known[-1] = False
    x[~known] = 0
    prior = np.append(np.full(len(x) - 1, PRIOR_SD), UNMET_SD)

    def by_coefficient(values: Floats) -> Floats:
        """Flatten (outputs, terms) values in the order of `gradients`."""
        values = np.broadcast_to(values, (len(linear), len(x)))
        if model.kind.abilities.thresholds:  # The outputs differ only in their intercepts.
            return np.append(values[:, 0], values[0, 1:])
        return values.ravel()

    fisher = _information(arithmetic, rows, dataset, linear, x, by_coefficient(known))
    # The fit's covariance is rootᵀ root. Each column of `parts` is an independent source of error.
    root = np.linalg.inv(np.linalg.cholesky(fisher.matrix + np.diag(by_coefficient(prior) ** -2.0)))
    distance = root.T @ (root @ fisher.scores.sum(axis=1))  # This is one step of Newton's method.
    parts = np.column_stack([root.T @ _design_effects(root, fisher, dataset), distance])
    if fisher.centre is not None:
        parts[0] -= fisher.centre @ parts[1:]
    parts, distance = parts[:, :-1], parts[:, -1]

    # A held-out slope below 1 shows by what share the choice of variables exaggerated the effects.
    centred = linear - linear.mean(axis=1, keepdims=True)
    effects = by_coefficient(np.linalg.lstsq(x @ x.T, x @ centred.T)[0].T)
    parts = np.column_stack([parts, np.clip(1 - slope, 0, 1) * effects])
    factor = np.linalg.qr(parts.T).R.T  # With these signs, it is the covariance's Cholesky factor.
    factor *= np.where(factor.diagonal() < 0, -1, 1)
    return CoefficientErrors(
        factor=tuple(_rounded(row[: index + 1]) for index, row in enumerate(factor)),
        distance=_rounded(distance),
        horizon=model.horizon,
    )


def _information(
    arithmetic: Arithmetic, rows: Rows, dataset: Dataset, linear: Floats, x: Floats, known: Floats
) -> Information:
    abilities, outcome = arithmetic.model.kind.abilities, dataset.outcome
    if abilities.timed:
        by_horizon = replace(outcome, horizon=arithmetic.model.horizon)
        return information.of_times(by_horizon, linear[0], x)
    if not abilities.classes:
        return information.of_event(outcome, linear[0], x)

    def each_class() -> Iterator[Floats]:
        return (np.array(rows.evaluate(each)) * known[:, None] for each in gradients(arithmetic))

    chances = np.array(rows.evaluate(arithmetic.predictions))
    return information.of_classes(outcome, chances, each_class())


def _design_effects(root: Floats, fisher: Information, dataset: Dataset) -> Floats:
    """Widen the errors in each direction where a sandwich shows that groups or weights do so.

    They are never narrowed, since a sandwich of few groups is too thin.
    """
    scores = fisher.scores
    if dataset.groups is not None:
        scores = np.array([np.bincount(dataset.groups, one) for one in scores])
    elif dataset.outcome.weights is None:
        return np.eye(len(root))
    effects, directions = np.linalg.eigh(root @ (scores @ scores.T) @ root.T)
    return directions * np.sqrt(effects.clip(1))


def _rounded(numbers: Floats) -> tuple[float, ...]:
    return tuple(float(f"{one:.4g}") + 0.0 for one in numbers.round(8).tolist())
