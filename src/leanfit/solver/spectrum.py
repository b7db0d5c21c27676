"""The singular value decomposition of a design, which gives ridge paths and components."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Floats
from leanfit.solver.losses.loss import Loss
from leanfit.solver.problem import Design, Penalties, Solutions
from leanfit.solver.sequence import solve

_NOISE = 1e-13  # An eigenvalue below this share of the largest is rounding.


@dataclass(frozen=True)
class Spectrum:
    """The decomposition X = USV', from the eigenvectors of X'X or XX', whichever is smaller.

    Under weights, each row of X is multiplied by its √w. A *direction* is a row of coordinates on
    the principal axes, which are the columns of V.
    """

    xt: Floats
    squares: Floats  # (rank,) S², falling
    xy: Floats  # (targets, rank) y' X V
    vectors: Floats  # (rank, terms) V', or when wide (rank, rows) S⁻¹ U'
    wide: bool

    @classmethod
    def of_gram(cls, xt: Floats, gram: Floats, xy: Floats) -> Self:
        """Decompose a tall X, given X'X and the (targets, terms) products y'X."""
        squares, vectors = _leading(gram)
        vectors *= gram.diagonal() > 0  # A column of zeros gets exactly no weight.
        return cls(xt, squares, xy @ vectors.T, vectors, False)

    @classmethod
    def of_wide(cls, xt: Floats, y: Floats) -> Self:
        """Decompose a wide X, given the (targets, rows) outcome."""
        squares, vectors = _leading(xt.T @ xt)
        singular = np.sqrt(squares)
        return cls(xt, squares, y @ vectors.T * singular, vectors / singular[:, None], True)

    def in_terms(self, directions: Floats) -> Floats:
        """Turn directions of (..., rank) into coefficients of (..., terms)."""
        *shape, rank = directions.shape
        mixed = directions.reshape(math.prod(shape), rank) @ self.vectors
        return (mixed @ self.xt.T if self.wide else mixed).reshape(*shape, len(self.xt))

    def scores(self, directions: Floats) -> Floats:
        """Return the rows' (count, rows) scores along directions of (count, rank)."""
        if self.wide:
            return (directions * self.squares) @ self.vectors
        return self.in_terms(directions) @ self.xt

    def design(self, directions: Floats, loss: Loss) -> Design:
        """Make a design of the scores along these directions. Least squares never needs one."""
        scores = self.scores(directions)
        if loss.sqrt_weights is not None:
            scores /= loss.sqrt_weights
        return loss.design(scores, np.sqrt(np.vecdot(scores, scores)), self.xy @ directions.T)

    def ridge(self, loss: Loss, l2: Floats) -> Solutions:
        """Return the ridge fit at each l2.

        A rotation leaves the ridge penalty unchanged, so the fits are made on the principal axes,
        of which there are no more than rows.
        """
        if loss.least_squares:  # β = V (S² + l2)⁻¹ V'X'y, for every target
            return Solutions(
                coef=self.in_terms(self.xy / (self.squares + l2[:, None, None])),
                intercept=np.empty((len(l2), 0)),
                converged=np.ones(len(l2), np.bool_),
                cost=np.zeros(len(l2)),
            )
        rank = len(self.squares)
        solutions = solve(self.design(np.eye(rank), loss), Penalties.of_ridge(l2, rank))
        return solutions._replace(coef=self.in_terms(solutions.coef))


def _leading(symmetric: Floats) -> tuple[Floats, Floats]:
    """Return the eigenvalues that are above rounding, largest first, and their vectors as rows."""
    values, vectors = np.linalg.eigh(symmetric)
    nonzero = np.flatnonzero(values > _NOISE * values.max(initial=0.0))[::-1]
    return values[nonzero], vectors.T[nonzero]
