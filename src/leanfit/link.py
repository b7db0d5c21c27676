"""Link functions, which relate a model's linear predictors to its predictions.

Each inverse link is written as an expression, so that scores, `predict` and the exports cannot
differ. In an array, the last axis holds the outputs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from leanfit.arrays import Floats
from leanfit.expression.evaluate import Interpreter
from leanfit.expression.nodes import Cell, Node, Step, call, clipped

# Beyond this a probability would round to 1, and further out exp overflows.
LOG_ODDS_LIMIT = 36
LOG_LIMIT = 300  # An expected value of exp(300) can still be squared without overflow.
LOG_HAZARD_LIMIT = 3.58  # This is ln(36), beyond which a risk would round to 1.

# An inverse link takes the linear predictors, or sums, with their names, and gives the predictions.
InverseLink = Callable[[Sequence[Node], Sequence[str]], list[Node]]


@dataclass(frozen=True)
class Link:
    """A link function and its inverse.

    `linear` maps a prediction to its linear predictor, and `mean` maps it back. `mean_slope` gives
    the derivative of `mean`, as a function of the prediction.
    """

    name: str
    formula: InverseLink
    linear: Callable[[Floats], Floats]
    mean_slope: Callable[[Floats], Floats]
    joint: bool = False  # A prediction needs more than its own sum.
    is_identity: bool = False  # A prediction is the sum itself.

    def mean(self, linear: Floats) -> Floats:
        """Turn linear predictors into predictions, by evaluating the formula in NumPy."""
        sums = np.moveaxis(linear, -1, 0) if self.joint else [linear]
        interpreter = Interpreter(lambda cell: sums[int(cell.column)])
        found = interpreter.all(_of_numbered_cells(self.formula, len(sums)))
        return np.moveaxis(np.array(found), 0, -1) if self.joint else found[0]


@cache
def _of_numbered_cells(formula: InverseLink, count: int) -> list[Node]:
    """Apply the formula to placeholder cells named 0, 1 and so on, which stand for the sums."""
    names = [str(index) for index in range(count)]
    return formula([Cell(name, "number") for name in names], names)


def _unchanged(sums: Sequence[Node], names: Sequence[str]) -> list[Node]:
    return list(sums)


def _expit(sums: Sequence[Node], names: Sequence[str]) -> list[Node]:
    log_odds = (clipped(total, -LOG_ODDS_LIMIT, LOG_ODDS_LIMIT) for total in sums)
    return [1.0 / (1.0 + call("exp", -each)) for each in log_odds]


def _log_odds(chance: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(chance / (1 - chance)).clip(-LOG_ODDS_LIMIT, LOG_ODDS_LIMIT)


def _bernoulli_variance(chance: Floats) -> Floats:
    return chance * (1 - chance)


def _exp(sums: Sequence[Node], names: Sequence[str]) -> list[Node]:
    return [call("exp", clipped(total, -LOG_LIMIT, LOG_LIMIT)) for total in sums]


def _log(mean: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(mean).clip(-LOG_LIMIT, LOG_LIMIT)


def _softmax(sums: Sequence[Node], names: Sequence[str]) -> list[Node]:
    largest = Step("largest sum", call("max", *sums))
    weights = [
        Step(f"weight of {name}", call("exp", clipped(total - largest, -LOG_ODDS_LIMIT, None)))
        for name, total in zip(names, sums, strict=True)
    ]
    whole = Step("all weights", call("sum", *weights))
    return [weight / whole for weight in weights]


def _class_probabilities(sums: Sequence[Node], names: Sequence[str]) -> list[Node]:
    """Return the probabilities of K classes, from the K − 1 log odds of being above each."""
    named = zip(names, _expit(sums, names), strict=True)
    above = [Step(f"chance {name}", chance) for name, chance in named]
    return [1.0 - above[0], *(lower - upper for lower, upper in pairwise(above)), above[-1]]


def _log_odds_above(chances: Floats) -> Floats:
    """Return the log odds of being above each class but the last, from the class probabilities."""
    return _log_odds(chances[..., :0:-1].cumsum(axis=-1)[..., ::-1].clip(max=1))


def _inverse_cloglog(sums: Sequence[Node], names: Sequence[str]) -> list[Node]:
    hazards = (call("exp", clipped(total, -LOG_ODDS_LIMIT, LOG_HAZARD_LIMIT)) for total in sums)
    return [-call("expm1", -hazard) for hazard in hazards]


def _log_hazard(risk: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(-np.log1p(-risk)).clip(-LOG_ODDS_LIMIT, LOG_HAZARD_LIMIT)


def _risk_slope(risk: Floats) -> Floats:
    return (risk - 1) * np.log1p(-risk)


IDENTITY = Link("identity", _unchanged, np.asarray, np.ones_like, is_identity=True)
LOGIT = Link("logit", _expit, _log_odds, _bernoulli_variance)
LOG = Link("log", _exp, _log, np.asarray)
CLOGLOG = Link("cloglog", _inverse_cloglog, _log_hazard, _risk_slope)
# With several classes, `mean_slope` is that of each class against the rest.
SOFTMAX = Link("softmax", _softmax, _log, _bernoulli_variance, joint=True)
CUMULATIVE_LOGIT = Link(
    "cumulative-logit", _class_probabilities, _log_odds_above, _bernoulli_variance, joint=True
)
