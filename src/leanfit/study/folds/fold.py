"""One outer fold: choose by inner cross-validation, then refit what a rule could ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.encode import Encoder
from leanfit.methods.shared.path import Path, gather
from leanfit.study.folds.inner import InnerScores, cross_validate, curve_of
from leanfit.study.planning.effort import rows_for_choosing
from leanfit.study.problem import Problem, linear_predictions
from leanfit.study.rules import BEST, NO_MODEL, Rule, ValidationCurve, best_of_each_size
from leanfit.study.splits.pairs import Split

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Refit:
    """A refit holds some of the candidates, fitted to one set of rows."""

    encoder: Encoder
    candidates: Ints  # They are in rising order.
    path: Path  # It has a model for each candidate.
    size: Floats  # Each model came to this size, which may be less than it was allowed.

    @classmethod
    def of(cls, problem: Problem, rows: Ints, wanted: Ints) -> Self:
        """Fit the `wanted` candidates. Only a fit to all rows can ship, so others are rough."""
        wanted = np.unique(wanted)
        encoder, training = problem.training(rows, rough=len(rows) < len(problem.dataset.table))
        parts = []
        for method, span in problem.spans.items():
            of_method = wanted[(span.start <= wanted) & (wanted < span.stop)] - span.start
            if len(of_method):
                parts.append(problem.fit(method, training, of_method))
        path = gather(parts)
        return cls(encoder, wanted, path, problem.size_of(path))

    def position(self, candidates: Ints | int) -> Ints:
        """Return where these of the problem's candidates lie in `path` and `size`."""
        return self.candidates.searchsorted(candidates)

    def sizes_of(self, candidates: Ints | int) -> Floats:
        return self.size[self.position(candidates)]

    def coefficients_of(self, problem: Problem, candidate: int) -> int:
        """Count the candidate's terms that are not zero, without the confounds'."""
        path = problem.without_confounds(self.path)
        return int(path.coef[self.position(candidate)].any(axis=0).sum())

    def linear(self, problem: Problem, rows: Ints, candidates: Ints) -> Floats:
        """Return the (candidates, outputs, rows) linear predictors, without any offset."""
        # All models predict at once, so that no digit depends on which were asked for.
        path, at, blocks = self.path, self.position(candidates), []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            x = path.columns(problem.design(self.encoder, rows[start : start + _ROWS_AT_ONCE]))
            blocks.append(linear_predictions(x, path.coef, path.intercept)[at])
        return np.concatenate(blocks, axis=-1)


@dataclass(frozen=True)
class Selection:
    """A selection holds all that is needed to apply any rule later, without refitting.

    Attributes
    ----------
    inner
        The inner scores of every candidate.
    curve
        Those of the candidates that rules choose among.
    best_of_method
        The best candidate of each method alone.
    best_of_size
        The candidate with the lowest inner loss at each size, by rising size.
    refit
        `NO_MODEL` and all that the three fields above name, fitted to the training rows.
    unconverged
        The number of inner fits and refits that stopped short of full precision.
    """

    inner: InnerScores
    curve: ValidationCurve
    best_of_method: Mapping[str, int]
    best_of_size: Ints
    refit: Refit
    unconverged: int

    @classmethod
    def of(cls, problem: Problem, rows: Ints, inner: InnerScores, unconverged: int = 0) -> Self:
        curve, methods = curve_of(problem, inner), problem.settings.methods
        best = {method: BEST.pick(curve_of(problem, inner, method)) for method in methods}
        by_size = best_of_each_size(inner.loss, inner.size, np.flatnonzero(problem.eligible))
        wanted = np.concatenate([curve.candidates, by_size, [NO_MODEL, *best.values()]])
        refit = Refit.of(problem, rows, wanted)
        curve = replace(curve, refit_size=refit.sizes_of(curve.candidates))
        return cls(inner, curve, best, by_size, refit, unconverged + refit.path.unconverged)

    def best_of_same_size(self, candidate: int) -> int:
        """Return these rows' own choice, at the size of a candidate that other rows chose."""
        if candidate == NO_MODEL:
            return NO_MODEL
        sizes = self.inner.size[self.best_of_size]
        return int(self.best_of_size[np.abs(sizes - self.inner.size[candidate]).argmin()])

    def pick(self, problem: Problem, rule: Rule) -> int:
        """Return the rule's candidate, or a smaller one whose refit is the very same model."""
        picked = rule.pick(self.curve)
        if not problem.protocol.fixes_size:
            return picked
        coef, position = self.refit.path.coef, self.refit.position
        for candidate in self.curve.candidates:
            if (coef[position(candidate)] == coef[position(picked)]).all():
                return int(candidate)
        return picked


def run_fold(problem: Problem, split: Split) -> Selection:
    """Choose and refit on the split's training rows alone."""
    rows = split.train
    problem = problem.known_before(rows, split.test)
    sample = rows_for_choosing(problem.dataset, problem.layout.terms, rows, problem.settings.seed)
    return Selection.of(problem, rows, *cross_validate(problem, sample))
