"""Learn from held-out rows how far outcomes fall from their predictions.

The size of an error may change with the prediction, and errors are divided by it before their
quantiles are taken: Lei et al. (2018), "Distribution-free predictive inference for regression".
Held-out errors already hold the cost of choosing the variables.
"""

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.metrics.metric import row_weights
from leanfit.metrics.predicted import Predicted
from leanfit.model.definition.fields import Scatter
from leanfit.study.scoring.coarse import multiples, round_step

# A 95% interval leaves this share on each side.
TAIL = 0.025
ROWS_PER_PIECE, MOST_PIECES = 150, 5  # So many rows give a size to within about a tenth.
# Neighbouring knots are drawn together as by this many rows. It is a judgement, kept small so that
# it matters only where a knot has few rows.
SMOOTHING = 2.0
_MOST_ERRORS = 50_000
_STEPS = 30


def scatter_of(outcome: Outcome, held_out: Predicted) -> Scatter:
    """Fit the size of one target's errors, and find the ends of their interval."""
    y, rows = outcome.values[:, 0], len(outcome)
    sample = slice(None, None, 1 + rows // _MOST_ERRORS)
    repeats = held_out.models(slice(max(1, _MOST_ERRORS // rows)))
    # Roots make the errors of rare and of common counts about equally skewed.
    power = 1.0 if held_out.link.is_identity else 0.5
    errors = (y**power - repeats.mean[:, 0] ** power)[:, sample].ravel()
    linear = repeats.linear[:, 0, sample].ravel()
    weights = np.tile(row_weights(outcome)[sample], len(repeats.linear))
    # The repeats predict the same rows, so together they count as Kish's effective number of those.
    effective_rows = weights.sum() ** 2 / (weights @ weights) / len(repeats.linear)
    weights *= effective_rows / weights.sum()

    knots = _knots(linear, effective_rows)
    if held_out.intercept_only and outcome.exposure is None:  # Its predictions differ by fold only.
        knots = knots[-1:]
    basis = np.array([np.interp(linear, knots, unit) for unit in np.eye(len(knots))])
    log_sizes = _log_sizes(np.abs(errors), basis, weights)
    errors /= np.exp(log_sizes @ basis)
    low, high = _ends(errors, weights, effective_rows)
    if np.mean(y == 0) > TAIL:  # Low predictions cannot fall far, so the high ones set that end.
        upper = linear >= np.median(linear)
        low = min(low, _ends(errors[upper], weights[upper], effective_rows / 2)[0])
    return Scatter(
        knots=tuple(knots.tolist()),
        log_sizes=tuple(log_sizes.round(3).tolist()),
        ends=(low, high),
        whole=not held_out.link.is_identity and not (y % 1).any(),
    )


def _knots(linear: Floats, rows: float) -> Floats:
    """Place the knots at round numbers, so that none is a row's own prediction."""
    pieces = min(1 + int(rows // ROWS_PER_PIECE), MOST_PIECES)
    edge = min(max(0.01, 2 / rows), 0.25)  # This share of the rows lies beyond each outer knot.
    wanted = np.quantile(linear, np.linspace(edge, 1 - edge, pieces + 1))
    if (width := wanted[-1] - wanted[0]) <= 1e-9 * np.abs(wanted).max():
        return np.array([float(f"{wanted[0]:.2g}")])
    grid = multiples(round_step(width / 50), wanted[0], wanted[-1])
    return np.unique(grid[np.abs(grid - wanted[:, None]).argmin(axis=1)])


def _log_sizes(sizes: Floats, basis: Floats, weights: Floats) -> Floats:
    """Fit the log of the mean size at each knot, by Fisher scoring of a gamma regression."""
    differences = np.diff(np.eye(len(basis)), axis=0)
    penalty = SMOOTHING * differences.T @ differences
    inverse = np.linalg.inv((basis * weights) @ basis.T + penalty)
    log_sizes = np.full(len(basis), np.log(np.average(sizes, weights=weights) or 1e-100))
    for _ in range(_STEPS):
        excess = weights * (sizes / np.exp(log_sizes @ basis) - 1)
        step = inverse @ (basis @ excess - penalty @ log_sizes)
        log_sizes += step.clip(-1, 1)
        if np.abs(step).max() < 1e-3:
            break
    return log_sizes


def _ends(errors: Floats, weights: Floats, rows: float) -> tuple[float, float]:
    """Return the 2.5% and 97.5% quantiles of the errors.

    A new error takes each of n + 1 ranks with equal chance, so the tails are cut a little short.
    """
    tail = (TAIL * (rows + 1) - 0.5) / rows
    shares = [max(tail, 0), min(1 - tail, 1)]
    low, high = np.quantile(errors, shares, weights=weights, method="inverted_cdf")
    if TAIL * (rows + 1) < 1:  # Too few rows reach the tails, so Student's t stands in for them.
        from scipy.special import stdtrit

        spread = np.sqrt(np.average(errors**2, weights=weights))
        reach = stdtrit(max(rows - 1, 1), 1 - TAIL) * spread
        low, high = min(low, -reach), max(high, reach)
    return float(f"{min(low, 0):.3g}"), float(f"{max(high, 0):.3g}")
