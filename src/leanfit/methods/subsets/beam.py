"""A beam search finds the best set of measurements within each budget, by ridge regression.

Each measurement has a run of columns. Given a set S, let M be the Schur complement of S in
X'X + D, where D holds each column's ridge, and let r be what is left of X'y.

Adding the columns T, of ridge d, gives them the coefficients b = M_TT⁻¹ r_T. It lowers the sum of
squares by about r_T'b + d b'b, and adds about |T| - d tr(M_TT⁻¹) degrees of freedom. Sets are
compared by generalised cross-validation (Golub, Heath and Wahba 1979).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints

# The beam has at most so many sets, and their matrices M at most so many cells in all. The
# `measurements` benchmark shows what that loses against trying every set.
WIDEST_BEAM, MOST_CELLS = 6, 60_000
# Less than this share of the sum of squares is rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Regression:
    """A ridge regression of some outputs, after the columns that are in it already."""

    products: Floats  # (columns, columns) M
    scores: Floats  # (columns, outputs) r
    ridge: Floats  # (columns,) the diagonal of D
    squares: float  # the residual sum of squares, over all outputs
    freedom: float  # the residual degrees of freedom

    @property
    def error(self) -> float:
        """Return the error of generalised cross-validation, up to a constant factor."""
        return self.squares / self.freedom**2

    def adding(self, columns: slice, squares: float, freedom: float) -> Self:
        """Return the regression with these columns in it, given its new `squares` and `freedom`."""
        across = self.products[columns]
        if len(across) == 1:
            weights = across / across[0, columns]
        else:
            weights = np.linalg.inv(across[:, columns]) @ across
        products = self.products - np.dot(across.T, weights)
        # The columns that are in stay invertible, so that all sets can be treated at once.
        products[columns, columns] = np.eye(len(across))
        scores = self.scores - weights.T @ self.scores[columns]
        return type(self)(products, scores, self.ridge, squares, freedom)

    def under(self, ridge: Floats) -> Self:
        """Return the same regression under another ridge."""
        return replace(self, products=self.products + np.diag(ridge - self.ridge), ridge=ridge)


def best_sets(
    start: Regression, starts: Ints, prices: Floats, budgets: Floats
) -> tuple[Bools, Floats]:
    """Return the set for each budget, and its error as a share of the error at the start.

    Measurement m owns the columns `starts[m]:starts[m + 1]`. Sets grow by one at a time, and those
    that have gained most for their price grow on. So no set depends on the other budgets.
    """
    # Measurements of one width are tried together, each with the indices of its columns.
    widths = np.diff(starts)
    alike = [np.flatnonzero(widths == width) for width in np.unique(widths)]
    groups: list[tuple[Ints, Ints]] = [
        (own, starts[own, None] + np.arange(widths[own[0]])) for own in alike
    ]
    beam_width = int(np.clip(MOST_CELLS // max(start.products.size, 1), 1, WIDEST_BEAM))
    best = np.zeros((len(budgets), len(prices)), bool)
    least_error = np.full(len(budgets), start.error)

    beam, members = [start], np.zeros((1, len(prices)), bool)
    while beam and len(budgets) and (members @ prices).min() <= budgets[-1]:
        squares, freedom = _with_one_more(beam, groups, len(prices))
        errors = np.maximum(squares, ROUNDING * start.squares) / np.maximum(freedom, 1e-9) ** 2
        before = np.array([[one.error] for one in beam])
        parent, added = np.nonzero(~members & (freedom >= 1) & (errors < before * (1 - 1e-9)))
        if not len(parent):
            break
        sets = members[parent]
        sets[np.arange(len(sets)), added] = True
        # Single precision keeps rounding from choosing between copies of a column.
        error, cost = errors[parent, added].astype(np.float32).astype(float), sets @ prices

        affordable = np.where(cost <= budgets[:, None], error, np.inf)
        better = affordable.min(axis=1) < least_error
        winners = affordable.argmin(axis=1)[better]
        best[better], least_error[better] = sets[winners], error[winners]

        ranking = np.argsort((error - start.error) / (cost + 1e-100), kind="stable")
        growing = _first_distinct(sets, ranking, beam_width)
        beam = [
            beam[i].adding(slice(starts[m], starts[m + 1]), squares[i, m], freedom[i, m])
            for i, m in zip(parent[growing], added[growing], strict=True)
        ]
        members = sets[growing]
    return best, least_error / (start.error or 1.0)


def _first_distinct(sets: Bools, ranking: Ints, count: int) -> list[int]:
    """Return the first `count` different sets of the ranking. Two parents can give the same set."""
    distinct: dict[bytes, int] = {}
    for place in ranking:
        distinct.setdefault(sets[place].tobytes(), place)
        if len(distinct) == count:
            break
    return list(distinct.values())


def _with_one_more(
    beam: list[Regression], groups: list[tuple[Ints, Ints]], measurements: int
) -> tuple[Floats, Floats]:
    """Return the `squares` and `freedom` of each regression with each measurement added."""
    products, scores = np.array([one.products for one in beam]), np.array([r.scores for r in beam])
    explained, spent = np.empty((2, len(beam), measurements))
    for own, columns in groups:
        square, score = products[:, columns[:, :, None], columns[:, None]], scores[:, columns]
        inverse = 1 / square if columns.shape[1] == 1 else np.linalg.inv(square)
        coef, ridge = inverse @ score, beam[0].ridge[columns[:, 0]]
        explained[:, own] = ((score + ridge[:, None, None] * coef) * coef).sum(axis=(2, 3))
        spent[:, own] = columns.shape[1] - ridge * inverse.trace(axis1=2, axis2=3)
    squares, freedom = np.array([(one.squares, one.freedom) for one in beam]).T[..., None]
    return squares - explained, freedom - spent
