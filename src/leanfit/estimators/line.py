"""A model as `coef_` and `intercept_`, where it is a plain line."""

from collections.abc import Sequence

import numpy as np

from leanfit.arrays import Floats
from leanfit.model.definition.fields import Categorical, Numeric
from leanfit.model.definition.shapes import Line
from leanfit.model.fitted import Model

_NO_LINE = "There is no coef_ or intercept_, since {}. model_.table() lists every coefficient."


def line_of(model: Model, columns: Sequence[str]) -> tuple[Floats, Floats]:
    """Return the slopes (outputs, columns) and intercepts (outputs,), in the columns' units."""
    if model.pairs:
        raise AttributeError(_NO_LINE.format("the model has pairs"))
    slopes, intercept = np.zeros((len(model.intercept), len(columns))), np.array(model.intercept)
    position = {name: i for i, name in enumerate(columns)}
    for variable in model.variables:
        slope, at_zero = _as_line(variable)
        slopes[:, position[variable.name]] = slope
        intercept += at_zero
    return slopes, intercept


def _as_line(variable: Numeric | Categorical) -> tuple[Floats, Floats]:
    """Return the variable's slope for each output, and what it contributes at 0."""
    if isinstance(variable, Numeric):
        line = variable.shape
        if not isinstance(line, Line):
            raise AttributeError(_NO_LINE.format(f"{variable.name} is bent"))
        return np.array(line.slope), -np.multiply(line.slope, line.centre)
    if variable.numbered and len(variable.levels) == 2:
        (x0, y0), (x1, y1) = ((float(x), np.array(y)) for x, y in variable.levels.items())
        slope = (y1 - y0) / (x1 - x0)
        return slope, y0 - slope * x0
    raise AttributeError(_NO_LINE.format(f"{variable.name} has levels and so no single slope"))
