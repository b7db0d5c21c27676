"""What the solver is given, and what it returns.

With the linear predictors η = offset + Xβ and unpenalised intercepts b, each fit minimises

    F(b, β) = loss(b, η) + Σⱼ (l1ⱼ ‖βⱼ‖ + l2ⱼ ‖βⱼ‖² / 2).

The loss is summed over the n rows and not averaged, so a penalty here is n times glmnet's λ. A
*term* j is a column of X, and a *variable* is a run of adjacent terms. A term has `width`
coefficients βⱼ: one, or under the multinomial loss one for each class, which makes the L1 penalty a
group lasso. The *null fit* has β = 0.
"""

from typing import NamedTuple, Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.solver.loss_kernels import Kernels


class Design(NamedTuple):
    """Centred columns and a loss on their rows, as `Loss.design` makes them."""

    xt: Floats  # (terms, rows) X transposed, so that each column is contiguous
    norm: Floats  # (terms,) each column's Euclidean norm
    xy: Floats  # (width, terms) minus the gradient at the null fit, which for least squares is X'y
    gram: Floats | None  # (terms, terms) X'X, with which least squares never reads the rows
    loss: Kernels
    offset: Floats  # (rows,)
    null_intercept: Floats  # (intercepts,) of the null fit
    curvature_rows: int  # the first dimension of the `curvature` that the loss fills in
    block_rows: int  # the number of rows that the loss evaluates at a time
    quadratic: bool  # whether the loss is quadratic, so that one Newton step is exact
    tolerance: float  # the largest estimated error of a coefficient, on a standardised column


class Penalties(NamedTuple):
    """The penalties of a sequence of fits.

    In fit k, term j has l1ⱼ = l1[k] × l1_weight[j] and l2ⱼ = l2[k] × l2_weight[j] + ridge[j]. A
    term that is not `allowed` is fixed at zero.
    """

    l1: Floats  # (fits,)
    l2: Floats  # (fits,)
    l1_weight: Floats  # (terms,)
    l2_weight: Floats  # (terms,)
    ridge: Floats  # (terms,)
    allowed: Bools  # (fits, terms), or (1, terms) for all fits
    runs: int = 1  # The fits divide into this many equal runs, and none warm-starts the next.

    @classmethod
    def of_path(
        cls, l1: Floats, l2: Floats, l1_weight: Floats, l2_weight: Floats, ridge: Floats
    ) -> Self:
        """Return penalties under which every term may enter."""
        return cls(l1, l2, l1_weight, l2_weight, ridge, np.ones((1, len(ridge)), np.bool_))

    @classmethod
    def of_ridge(cls, l2: Floats, terms: int, allowed: Bools | None = None, runs: int = 1) -> Self:
        """Return one ridge fit for each `l2`, of all the terms or of those `allowed`."""
        zeros = np.zeros(terms)
        allowed = np.ones((1, terms), np.bool_) if allowed is None else allowed
        return cls(np.zeros(len(l2)), l2, zeros, np.ones(terms), zeros, allowed, runs)


class Budget(NamedTuple):
    """A limit on a sequence, which stops after the first fit whose variables cost more."""

    starts: Ints  # (variables + 1,) variable v has the terms starts[v]:starts[v + 1]
    costs: Floats  # (variables,)
    limit: float


NO_BUDGET = Budget(np.zeros(1, np.int64), np.empty(0), np.inf)


class Solutions(NamedTuple):
    """The fits of a sequence, in the units of the loss. `Loss.outputs` gives the user's."""

    coef: Floats  # (fits, width, terms)
    intercept: Floats  # (fits, intercepts)
    converged: Bools  # (fits,)
    cost: Floats  # (fits,) the total cost of each fit's variables

    @classmethod
    def empty(cls, design: Design, fits: int) -> Self:
        coef = np.zeros((fits, *design.xy.shape))
        intercept = np.zeros((fits, len(design.null_intercept)))
        return cls(coef, intercept, np.zeros(fits, np.bool_), np.zeros(fits))

    @classmethod
    def joined(cls, *parts: Self) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def take(self, fits: Ints | slice) -> Self:
        return type(self)(
            self.coef[fits], self.intercept[fits], self.converged[fits], self.cost[fits]
        )

    @property
    def unconverged(self) -> int:
        return len(self.converged) - int(np.count_nonzero(self.converged))
