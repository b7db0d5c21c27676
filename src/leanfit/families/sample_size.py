"""Count the rows that so many candidate parameters need, by the criteria of Riley et al.

See Statistics in Medicine 38 (2019), page 1262 for numbers, and 1276 for events and times.
Throughout, `explained` is the R² of Cox and Snell that the model is expected to reach, or None if
nothing is known of it. The criteria for the precision of a mean, or of a risk by a time, are left
out.
"""

import math
from bisect import bisect_left

import numpy as np

from leanfit.arrays import Floats

# All of these values are the ones that Riley et al. recommend.
SHRINKAGE = 0.9  # Overfitting may lower the calibration slope to this.
OPTIMISM = 0.05  # The share that is explained may be overstated by this much.
MARGIN = 0.05  # The overall risk must be known within this.
USUAL_SHARE = 0.15  # With no R² to go by, a model explains this share of the most possible.
ROWS_FOR_THE_SPREAD = 234  # So many give the residual standard deviation within 10%.


def for_classes(shares: Floats, parameters: int, explained: float | None) -> int:
    """Count the rows that meet all three criteria for a binary outcome, given each class's share.

    For more classes, the same formulas are only a rough rule.
    """
    highest_r2 = 1 - math.exp(2 * shares @ np.log(shares))
    for_the_risk = (1.96 / MARGIN) ** 2 * (shares * (1 - shares)).max()
    return math.ceil(max(_against_overfitting(highest_r2, parameters, explained), for_the_risk))


def for_times(events_per_row: float, parameters: int, explained: float | None) -> int:
    """Count the rows that meet the criteria of shrinkage and optimism for a time to event."""
    null_log_likelihood = events_per_row * (math.log(events_per_row) - 1)  # This is per row.
    highest_r2 = 1 - math.exp(2 * null_log_likelihood)
    return math.ceil(_against_overfitting(highest_r2, parameters, explained))


def for_numbers(parameters: int, explained: float | None) -> int:
    """Count the rows that meet the criteria of shrinkage, optimism and residual spread."""
    explained = _expected_r2(1.0, explained)

    def copas_shrinkage(rows: int) -> float:
        unexplained = (1 - explained) * (rows - parameters - 1) / (rows - 1)
        return 1 + (parameters - 2) / (rows * math.log(unexplained))

    for_the_slope = bisect_left(range(10**12), SHRINKAGE, parameters + 2, key=copas_shrinkage)
    for_the_optimism = 1 + parameters * (1 - explained) / OPTIMISM
    return math.ceil(max(for_the_slope, for_the_optimism, ROWS_FOR_THE_SPREAD + parameters))


def _expected_r2(highest_r2: float, explained: float | None) -> float:
    if explained is None:
        return USUAL_SHARE * highest_r2
    return min(max(explained, 1e-4), 0.999 * highest_r2)  # At either end, no formula is finite.


def _against_overfitting(highest_r2: float, parameters: int, explained: float | None) -> float:
    """Solve van Houwelingen's heuristic shrinkage for the rows.

    The limit on the optimism of Nagelkerke's R² is itself a least shrinkage, so the stricter of the
    two serves both criteria.
    """
    explained = _expected_r2(highest_r2, explained)
    shrinkage = max(SHRINKAGE, explained / (explained + OPTIMISM * highest_r2))
    return parameters / ((shrinkage - 1) * math.log(max(1 - explained / shrinkage, 1e-3)))
