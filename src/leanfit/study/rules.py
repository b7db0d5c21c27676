"""Find the candidates that are worth choosing, and pick one of them by its score and size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self, cast

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.errors import InputError
from leanfit.findings import Answer

_ROUNDING = 1e-12  # Equal scores, and sums of costs, can differ in their last digits.
NO_MODEL = 0  # The first candidate has only the intercept and any kept variables.
# Losses within this share of each other count as equal. It is a judgement: two methods that give
# the same model still differ by their solvers' tolerance.
SAME_LOSS = 1e-5


def best_of_each_size(loss: Floats, size: Floats, among: Ints) -> Ints:
    """Return the candidate with the lowest loss at each size, or the first of equals.

    `loss` and `size` cover all candidates, and `among` indexes those that take part.
    """
    by_size = among[np.argsort(size[among], kind="stable")]
    starts_a_size = np.append(True, np.diff(size[by_size]) > 0)
    size_rank = starts_a_size.cumsum() - 1
    lowest = np.minimum.reduceat(loss[by_size], np.flatnonzero(starts_a_size))
    tied = loss[by_size] <= lowest[size_rank] * (1 + SAME_LOSS)
    return by_size[tied][np.append(True, np.diff(size_rank[tied]) > 0)]


def frontier(loss: Floats, size: Floats, among: Ints) -> Ints:
    """Return `NO_MODEL` and the candidates that none of equal or smaller size beats, by size."""
    winners = best_of_each_size(loss, size, among)
    to_beat = np.append(np.inf, np.minimum.accumulate(loss[winners])[:-1])
    # A gain at the level of rounding, as when the fit is already exact, is no gain.
    winners = winners[loss[winners] < to_beat * (1 - SAME_LOSS) - 1e-15]
    return winners if winners[0] == NO_MODEL else np.append(NO_MODEL, winners)


@dataclass(frozen=True)
class ValidationCurve:
    """The inner folds' score against size, for the candidates that rules choose among.

    Their order settles ties. Arrays are (candidates,), or (curves, candidates) in a `stack`.
    """

    candidates: Ints  # They index the problem's candidates.
    score: Floats  # Higher is better.
    error: Floats  # Each score has this standard error.
    size: Floats
    floor: Floats | float  # A tolerance is a share of the best score's gain over this score.
    refit_size: Floats | float = 0.0  # A fixed penalty can keep more when it is refitted.

    @classmethod
    def stack(cls, curves: Sequence[Self]) -> Self:
        """Join curves into one. A shorter one repeats its last candidate, which changes no pick."""
        lengths = np.array([len(curve.score) for curve in curves])[:, None]
        starts = lengths.cumsum()[:, None] - lengths
        padded = starts + np.minimum(np.arange(lengths.max()), lengths - 1)
        arrays = {
            name: np.concatenate([getattr(curve, name) for curve in curves])[padded]
            for name in ("candidates", "score", "error", "size", "refit_size")
        }
        return cls(floor=np.array([[curve.floor] for curve in curves]), **arrays)

    @property
    def best(self) -> Floats:
        return self.score.max(axis=-1, keepdims=True)

    def reaches(self, score: Floats) -> Bools:
        return self.score >= score - _ROUNDING * abs(score)

    def smallest(self, qualifies: Bools) -> Ints:
        return _at_lowest(np.where(qualifies, self.size, np.inf), self.candidates)[..., 0]


def _at_lowest(keys: Floats, values: Any) -> Any:
    return np.take_along_axis(values, keys.argmin(axis=-1, keepdims=True), axis=-1)


@dataclass(frozen=True)
class Rule:
    """A way to pick a candidate from a validation curve.

    "best" takes the highest score. "within" takes the smallest candidate that gives up at most a
    share of the best one's gain, and "one-se" the smallest within a standard error of the best.
    "max-size" takes the best up to a size, and "none" takes no model.
    """

    kind: Literal["best", "within", "one-se", "max-size", "none"]
    value: float = 0.0  # "within" has its tolerance here, and "max-size" its size.

    @classmethod
    def asked_for(
        cls, tolerance: float | None, rule: str | None, max_size: float | None
    ) -> Self | None:
        """Return the rule that these options name, if any."""
        ways = {
            "tolerance": (tolerance, "Choose by the gain that may be given up"),
            "rule": (rule, "Choose by the rule that was named"),
            "max_size": (max_size, "Choose by the limit on size"),
        }
        given = {name: label for name, (value, label) in ways.items() if value is not None}
        if len(given) > 1:
            raise InputError(
                "Different ways to choose the model were given, and only one can hold.",
                *(
                    Answer(label, {other: None for other in given if other != name})
                    for name, label in given.items()
                ),
                kind="options-conflict",
                about=given,
            )
        if max_size is not None:
            return cls("max-size", max_size)
        if tolerance:
            return cls("within", tolerance)
        return cls("one-se" if rule == "one-se" else "best") if given else None

    @classmethod
    def named(cls, name: str) -> Self:
        """Return the rule that has this `name`."""
        if name.startswith("within-"):
            return cls("within", float(name.removeprefix("within-")) / 100)
        if name.startswith("max-size-"):
            return cls("max-size", float(name.removeprefix("max-size-")))
        return cls(cast(Any, name))

    @property
    def name(self) -> str:
        """Name the rule as the summary and the files do, such as within-5 or max-size-4."""
        values = {"within": f"-{self.value * 100:.10g}", "max-size": f"-{self.value:.10g}"}
        return self.kind + values.get(self.kind, "")

    @property
    def label(self) -> str:
        """Name the rule as people read it."""
        return {
            "best": "best",
            "within": f"within {self.value * 100:.10g}%",
            "one-se": "one SE",
            "max-size": f"at most {self.value:.10g}",
            "none": "no model",
        }[self.kind]

    def threshold(self, curve: ValidationCurve) -> float | None:
        """Return the lowest score that qualifies, for the rules that set one."""
        return None if self.kind in ("max-size", "none") else self._lowest_score(curve).item()

    def pick(self, curve: ValidationCurve) -> int:
        """Return the smallest candidate that qualifies."""
        return int(self.picks(curve))

    def picks(self, curves: ValidationCurve) -> Ints:
        """Return the pick of each curve in a stack."""
        if self.kind == "none":
            return np.full(curves.score.shape[:-1], NO_MODEL)
        if self.kind != "max-size":
            return curves.smallest(curves.reaches(self._lowest_score(curves)))
        fits = np.maximum(curves.size, curves.refit_size) <= self.value * (1 + _ROUNDING)
        return BEST.picks(replace(curves, score=np.where(fits, curves.score, -np.inf)))

    def _lowest_score(self, curve: ValidationCurve) -> Floats:
        best = curve.best
        if self.kind == "one-se":
            return best - _at_lowest(-curve.score, curve.error)
        return best - self.value * abs(best - curve.floor) if self.value else best


BEST, ONE_SE, NONE = Rule("best"), Rule("one-se"), Rule("none")
# The default tolerance is a convention, and the table shows 1% and 10% beside it.
RECOMMENDED = Rule("within", 0.05)
# The report's slider runs through these.
TOLERANCES = (BEST, *(Rule("within", percent / 100) for percent in range(1, 21)))
# The table of results has these rows, and that of the user's own rule.
TABLE = (BEST, TOLERANCES[1], TOLERANCES[5], TOLERANCES[10], ONE_SE, NONE)
