"""Rewrite a model's coefficients: around round origins, or with a new slope and intercept."""

import math
from bisect import bisect_left
from itertools import accumulate

import numpy as np
from msgspec.structs import replace

from leanfit.expression.nodes import Value
from leanfit.model.definition.fields import AnyModel, Numeric, Predictor, SumBins
from leanfit.model.definition.shapes import minus, scaled, times


def recentred(model: AnyModel) -> AnyModel:
    """Give the same predictions, with each variable contributing 0 at its origin or reference.

    A model of points is left as it is, since its card starts from 0.
    """
    if model.per_point is not None:
        return model
    intercept, variables = np.array(model.intercept, dtype=float), []
    for variable in model.variables:
        shifted, constant = recentred_variable(variable, model.imputes(variable))
        if isinstance(shifted, Numeric):
            shifted = replace(shifted, average=minus(average_contribution(variable), constant))
        variables.append(shifted)
        intercept += constant
    return replace(model, intercept=tuple(intercept.tolist()), variables=tuple(variables))


def recentred_variable(variable: Predictor, imputed: bool) -> tuple[Predictor, Value]:
    """Subtract the constant that makes a variable 0 at its origin or reference, and give both."""
    if isinstance(variable, Numeric):
        shape, constant = variable.shape.zero_at(origin(variable))
        blank = variable.blank if imputed else minus(variable.blank, constant)
        specials = tuple(replace(s, value=minus(s.value, constant)) for s in variable.specials)
        return replace(variable, shape=shape, blank=blank, specials=specials), constant
    if variable.separator:
        none, blank = scaled(variable.default, 0), minus(variable.blank, variable.default)
        return replace(variable, blank=blank, default=none), variable.default
    constant = variable.levels[variable.reference]
    levels = {level: minus(value, constant) for level, value in variable.levels.items()}
    blank, default = minus(variable.blank, constant), minus(variable.default, constant)
    return replace(variable, levels=levels, blank=blank, default=default), constant


def unit(variable: Numeric) -> float:
    """Give the power of ten that is nearest to the standard deviation."""
    return float(f"1e{min(max(round(math.log10(variable.sd or 1)), -300), 290)}")


def origin(variable: Numeric) -> float:
    """Give a round number that lies among the training rows."""
    return variable.shape.origin(quartiles(variable)[1], unit(variable))


def quartiles(variable: Numeric) -> tuple[float, float, float]:
    """Give the recorded quartiles, or else the upper edges of the bins that hold them."""
    if variable.quartiles is not None:
        return variable.quartiles
    ends, below = (*variable.edges, variable.range[1]), list(accumulate(variable.shares))
    low, middle, high = (ends[bisect_left(below, q * below[-1] - 1e-9)] for q in (0.25, 0.5, 0.75))
    return low, middle, high


def rescaled(model: AnyModel, factors: Value, intercept: Value) -> AnyModel:
    """Multiply each output's contributions by its factor, and set a new intercept.

    A card keeps its points if the factor is positive.
    """
    per_point = model.per_point
    return replace(
        model,
        intercept=tuple(map(float, intercept)),
        variables=tuple(_rescaled_variable(variable, factors) for variable in model.variables),
        pairs=tuple(replace(pair, value=times(pair.value, factors)) for pair in model.pairs),
        per_point=per_point * float(factors[0]) if per_point and factors[0] > 0 else None,
        sum_bins=tuple(map(_rescaled_bins, model.sum_bins, factors)) if min(factors) > 0 else (),
        # The intervals were those of the old predictions.
        scatter=(),
        errors=None,
    )


def _rescaled_bins(bins: SumBins, factor: float) -> SumBins:
    return replace(bins, edges=tuple(edge * float(factor) for edge in bins.edges))


def _rescaled_variable(variable: Predictor, factors: Value) -> Predictor:
    blank = times(variable.blank, factors)
    if isinstance(variable, Numeric):
        return replace(
            variable,
            shape=variable.shape.times(factors),
            blank=blank,
            specials=tuple(replace(s, value=times(s.value, factors)) for s in variable.specials),
            average=variable.average and times(variable.average, factors),
        )
    levels = {level: times(value, factors) for level, value in variable.levels.items()}
    return replace(variable, levels=levels, blank=blank, default=times(variable.default, factors))


def average_contribution(variable: Predictor) -> Value:
    """Average a variable's contribution over the training rows.

    A numeric variable records no average if it is a line centred on its mean, whose ordinary values
    then average 0.
    """
    if isinstance(variable, Numeric):
        if variable.average is not None:
            return variable.average
        parts = [(special.share, special.value) for special in variable.specials]
        parts.append((sum(variable.shares), scaled(variable.blank, 0)))
    elif variable.separator:
        ticks = np.array([variable.shares[answer] for answer in variable.levels])
        weights = np.append(ticks, [1 - variable.blank_share, variable.blank_share])
        return tuple(
            (weights @ [*variable.levels.values(), variable.default, variable.blank]).tolist()
        )
    else:
        parts = [(variable.shares[level], value) for level, value in variable.levels.items()]
        parts.append((variable.pooled_share, variable.default))
    shares, values = zip(*parts, (variable.blank_share, variable.blank), strict=True)
    return tuple((np.array(shares) @ np.array(values) / (sum(shares) or 1)).tolist())
