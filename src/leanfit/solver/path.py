"""The solver's public function, `fit_path`, which takes bare arrays and scales nothing."""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from leanfit.arrays import Bools, Floats
from leanfit.solver import arguments
from leanfit.solver.dual import follow_dual
from leanfit.solver.losses.catalogue import LOSSES
from leanfit.solver.losses.loss import Loss
from leanfit.solver.problem import Design, Penalties, Solutions
from leanfit.solver.sequence import lambda_max, solve, solve_within
from leanfit.solver.spectrum import Spectrum

# The default grid has glmnet's 100 points. With p > n it stops at a hundredth, as it does there.
_TALL_GRID = np.geomspace(1, 1e-3, 100)
_WIDE_GRID = np.geomspace(1, 1e-2, 100)
_LARGEST = 1e280  # This λ can still be multiplied by the number of rows without overflow.
# Separation is tested for only if η has a larger range than this. It is a judgement: a fit that
# separates its rows has a far larger one.
_SUSPECT_RANGE = 10.0
_FAINT_RIDGES = np.array([1e-3, 1e-5, 1e-7, 1e-9])  # They apply to standardised columns.

LossName = Literal["binomial", "gaussian", "poisson", "multinomial", "ordinal", "cox"]


@dataclass(frozen=True)
class FittedPath:
    """One linear model for each of K penalties, as `fit_path` returns them.

    Attributes
    ----------
    lambdas : array of shape (K,)
        The penalties λ.
    coef : array of shape (K, p), or for "multinomial" (K, classes, p)
        The coefficients. A column that is left out has exactly 0.
    intercept : array of shape (K,)
        The intercepts. Their shape is (K, classes) for "multinomial", and (K, classes - 1) for
        "ordinal".
    unconverged : int
        The number of fits that did not converge.
    """

    lambdas: Floats
    coef: Floats
    intercept: Floats
    unconverged: int


def fit_path(
    X: ArrayLike,
    y: ArrayLike,
    family: LossName = "binomial",
    lambdas: ArrayLike | None = None,
    l1_ratio: float = 1.0,
    penalty_weights: ArrayLike | None = None,
    *,
    weights: ArrayLike | None = None,
    offset: ArrayLike | None = None,
    ties: Literal["efron", "breslow"] = "efron",
) -> FittedPath:
    """Minimise mean(loss) + λ Σ w [ρ |β| + (1 - ρ) β² / 2] for each λ, with free intercepts.

    Parameters
    ----------
    X : array of shape (n, p)
        The columns. Nothing is scaled, so standardise first to penalise them alike.
    y : array of shape (n,) or (n, 2)
        The outcome: 0 or 1 for "binomial", numbers for "gaussian", amounts of 0 or more for
        "poisson", and classes 0, 1, 2, ... for "multinomial" and "ordinal". For "cox" it has two
        columns: the time, and 0 if censored, 1 for the event or 2 for a competing event.
    family : str, default "binomial"
        The loss. Under "multinomial", |β| is the length of a column's coefficients.
    lambdas : array, optional
        The penalties in any order, which the result keeps. By default there are 100, log-spaced
        from the λ at which the first column enters to a thousandth of it (a hundredth if p > n).
    l1_ratio : float, default 1
        The mixing weight ρ, from 0 for ridge to 1 for the lasso.
    penalty_weights : array of shape (p,), optional
        Each column's w, by default 1. A column of weight 0 is not penalised.
    weights : array of shape (n,), optional
        The weights of the rows in the mean, each 0 or more. Their scale changes nothing.
    offset : array of shape (n,), optional
        A known part of the linear predictor, such as the logarithm of an exposure.
    ties : {"efron", "breslow"}, default "efron"
        How "cox" treats events at the same time.

    Returns
    -------
    FittedPath
        The coefficients and intercepts at each λ.

    Raises
    ------
    InputError
        If an argument has the wrong shape or a value that the loss cannot take.

    Warns
    -----
    RuntimeWarning
        If a fit does not converge, as when an unpenalised column separates the classes.

    Examples
    --------
    The lasso lets in the two columns that matter, the stronger one first.

    >>> import numpy as np
    >>> import leanfit
    >>> random = np.random.default_rng(0)
    >>> X = random.normal(size=(200, 5))
    >>> y = 2 * X[:, 0] - X[:, 3] + random.normal(size=200)
    >>> path = leanfit.fit_path(X, y, "gaussian", lambdas=[3, 1.5, 0.5])
    >>> [np.flatnonzero(coef).tolist() for coef in path.coef]
    [[], [0], [0, 3]]
    """
    x, observed = arguments.read_table(X, y, family, weights, offset, ties)
    rows, terms = x.shape
    ratio = arguments.read_l1_ratio(l1_ratio)
    factors = arguments.read_penalty_weights(penalty_weights, terms)
    loss = LOSSES[family](observed)
    design, centre = _design(x, loss)
    bounded = _has_minimum(design, factors == 0)

    if lambdas is None:
        # Ridge has no λ that zeroes a coefficient; like glmnet, start where ρ = 0.001 would.
        top = lambda_max(design, factors, np.zeros(terms), bounded) / rows / max(ratio, 1e-3)
        unit = loss.l1_unit if ratio else loss.l2_unit
        grid = top * unit * (_WIDE_GRID if terms > rows else _TALL_GRID)
    else:
        grid = arguments.read_lambdas(lambdas)
    order = np.argsort(-grid, kind="stable")
    n_lambda = rows * np.minimum(grid[order], _LARGEST)
    l1, l2 = n_lambda * ratio / loss.l1_unit, n_lambda * (1 - ratio) / loss.l2_unit
    solutions = _solve(loss, design, l1, l2, factors)
    if not bounded:
        solutions.converged[:] = False
    elif not n_lambda[-1] and solutions.converged[-1] and _separates(design, solutions.coef[-1]):
        solutions.converged[n_lambda == 0] = False

    coef, intercept = loss.outputs(solutions.coef, solutions.intercept, design.xt)
    intercept = intercept - (coef.reshape(-1, terms) @ centre).reshape(intercept.shape)
    if (np.diff(order) < 0).any():
        back = np.argsort(order)
        coef, intercept = coef[back], intercept[back]
    unconverged = solutions.unconverged
    if unconverged:
        warnings.warn(
            f"{unconverged} of {len(grid)} fits did not converge. If the outcome can be separated, "
            "unpenalised coefficients are infinite: use a larger λ, or penalty_weights above 0.",
            RuntimeWarning,
            stacklevel=2,
        )
    coef = coef if loss.width > 1 else np.ascontiguousarray(coef[:, 0])
    return FittedPath(grid, coef, intercept if observed.classes else intercept[:, 0], unconverged)


def _has_minimum(design: Design, free: Bools) -> bool:
    """Tell whether the unpenalised loss has a finite minimum over these columns.

    Where they separate the outcome, a fit's gradient sinks below rounding, and so cannot tell.
    Under a faint ridge there is always a minimum. As the ridge falls a hundredfold, that minimum
    stays put if the loss has one too. If not, some row's η moves by about log(100).
    """
    if design.quadratic or not free.any():
        return True
    zeros, scale = np.zeros(len(free)), design.norm**2 / len(design.offset)
    fading = Penalties(0 * _FAINT_RIDGES, _FAINT_RIDGES, zeros, scale, zeros, free[None])
    coef = solve(design, fading).coef
    return bool(np.ptp((coef[-1] - coef[-2]) @ design.xt, axis=1).max() < 1)


def _separates(design: Design, coef: Floats) -> bool:
    """Tell whether an unpenalised fit only stopped because its gradient was lost to rounding."""
    if design.quadratic or np.ptp(coef @ design.xt, axis=1).max() < _SUSPECT_RANGE:
        return False
    terms, rows = design.xt.shape
    return terms > rows or not _has_minimum(design, np.ones(terms, np.bool_))


def _design(x: Floats, loss: Loss) -> tuple[Design, Floats]:
    """Return the solver's form of the problem, and the centres that it takes off the columns."""
    rows, terms = x.shape
    by_gram = loss.least_squares and terms <= rows
    scale = loss.sqrt_weights if loss.least_squares else None
    with np.errstate(all="ignore"):  # `require_in_range` gives a better message.
        centre = loss.weights @ x / rows
        gram = x.T @ x if by_gram and scale is None else None
        squares = np.einsum("ij,ij->j", x, x) if gram is None else gram.diagonal()
    arguments.require_in_range(x, squares)

    # Copy X only if need be: a Gram matrix can be centred afterwards, unless that costs digits.
    off_centre = rows * centre**2
    if gram is not None and (off_centre <= 0.99 * squares).all():
        if (off_centre > 1e-26 * squares).any():
            gram -= np.outer(rows * centre, centre)
        xy = -loss.null_gradient() @ x
        return loss.design(np.empty((terms, 0)), np.sqrt(gram.diagonal()), xy, gram), centre
    xt = x.T
    if scale is not None or not (xt.flags.carray and (off_centre <= 1e-26 * squares).all()):
        xt = np.subtract(xt, centre[:, None], order="C")
        raw, squares = squares, np.vecdot(xt, xt)
        for term in np.flatnonzero(squares < 1e-20 * raw):
            if np.ptp(xt[term]) == 0:  # The column is a constant, whose mean was rounded.
                xt[term] = squares[term] = 0
        if scale is not None:
            xt *= scale
            squares = np.vecdot(xt, xt)
        gram = xt @ xt.T if by_gram else None
    return loss.design(xt, np.sqrt(squares), gram=gram), centre


def _solve(loss: Loss, design: Design, l1: Floats, l2: Floats, weights: Floats) -> Solutions:
    """Solve by whichever route suits the penalty and the table's shape."""
    terms, rows = len(weights), loss.rows
    penalised = np.count_nonzero(l1 + l2) if weights.any() else 0
    if terms > rows and penalised < len(l1):
        head = [_solve(loss, design, l1[:penalised], l2[:penalised], weights)] if penalised else []
        tail = [_least_norm(loss, design)] * (len(l1) - penalised)
        return Solutions.joined(*head, *tail)
    norms = design.norm[design.norm > 0]
    # A decomposition keeps fewer digits of a small column than a Cholesky factor does.
    similar_norms = len(norms) and norms.max() < 1e3 * norms.min() and (weights == 1).all()
    if similar_norms and not l1.any() and l2.all() and (terms > rows or design.quadratic):
        return _ridge(loss, design, l2)

    penalties = Penalties.of_path(l1, l2, weights, weights, np.zeros(terms))
    most_primal = 6 * rows + 100  # With a larger working set, the dual is quicker.
    if not (l2.all() and loss.rowwise) or terms <= most_primal:
        return solve(design, penalties)
    solutions = solve_within(design, penalties, most_primal)
    done = len(solutions.coef)
    if done == len(l1):
        return solutions
    arguments.require_ridge_above_rounding(design.norm, weights, l2[-1])
    start = solutions
    if not done:
        start = Solutions.empty(design, 1)._replace(intercept=design.null_intercept[None])
    return Solutions.joined(
        solutions, *follow_dual(loss, design, l1[done:], l2[done:], weights, start)
    )


def _least_norm(loss: Loss, design: Design) -> Solutions:
    """Return a wide table's unpenalised fit of least norm, on standardised columns."""
    scale = np.where(design.norm > 0, design.norm, 1.0)
    solutions = _ridge(loss, design._replace(xt=design.xt / scale[:, None]), np.zeros(1))
    return solutions._replace(coef=solutions.coef / scale)


def _ridge(loss: Loss, design: Design, l2: Floats) -> Solutions:
    """Return a ridge path through the singular value decomposition."""
    if design.gram is not None:
        axes = Spectrum.of_gram(design.xt, design.gram, design.xy)
    elif design.quadratic or loss.sqrt_weights is None:
        axes = Spectrum.of_wide(design.xt, -loss.null_gradient())
    else:
        axes = Spectrum.of_wide(
            design.xt * loss.sqrt_weights, -loss.null_gradient() / loss.sqrt_weights
        )
    return axes.ridge(loss, l2)
