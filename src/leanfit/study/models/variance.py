"""Measure how much a variable's contribution varies, which ranks the variables of a model."""

from collections.abc import Sequence

import numpy as np

from leanfit.model.definition.arithmetic import contribution_at
from leanfit.model.definition.fields import Categorical, Predictor
from leanfit.model.definition.shapes import Line, minus


def contribution_variance(variable: Predictor, variances: Sequence[float]) -> tuple[float, float]:
    """Split a contribution's variance into that among known values, and that from being blank.

    Outputs add up, each relative to its target's variance in `variances` if there are several.
    """
    if isinstance(variable, Categorical) and variable.separator:
        return _variance_of_ticks(variable, variances), 0.0  # A blank is a row with no tick.
    # The known rows fall into parts, each with a share and a value. A line also varies within.
    within: Sequence[float] = (0.0,) * len(variable.blank)
    if isinstance(variable, Categorical):
        parts = [(variable.shares[level], value) for level, value in variable.levels.items()]
        parts.append((variable.pooled_share, variable.default))
    else:
        parts = [(special.share, special.value) for special in variable.specials]
        if isinstance(variable.shape, Line):
            parts.append((sum(variable.shares), tuple(within)))
            within = [parts[-1][0] * (slope * variable.sd) ** 2 for slope in variable.shape.slope]
        else:
            bounds = np.array([variable.range[0], *variable.edges, variable.range[1]])
            values = contribution_at(variable, (bounds[:-1] + bounds[1:]) / 2)
            parts += zip(variable.shares, map(tuple, values.tolist()), strict=True)
    among_known = from_blanks = 0.0
    known = 1 - variable.blank_share
    for output, blank in enumerate(variable.blank):
        variance = variances[output] if len(variances) > 1 else 1.0
        mean = sum(share * value[output] for share, value in parts) / known
        between = sum(share * (value[output] - mean) ** 2 for share, value in parts)
        among_known += (within[output] + between) / variance
        from_blanks += known * variable.blank_share * (blank - mean) ** 2 / variance
    return among_known, from_blanks


def _variance_of_ticks(variable: Categorical, variances: Sequence[float]) -> float:
    """Take the answers to be independent, which is near enough to rank the variables."""
    shares = np.array([*map(variable.shares.get, variable.levels), variable.blank_share])
    values = np.array([*variable.levels.values(), minus(variable.blank, variable.default)])
    by_output = shares * (1 - shares) @ values**2
    return float((by_output / (np.array(variances) if len(variances) > 1 else 1.0)).sum())
