"""A walk keeps a search in step with the exact fit of what the search has chosen.

A variable's *worth* is what it adds to the log of the marginal likelihood. The walk ends when no
variable is worth enough, or the budget is spent. All the constants but `LOOSEST` are judgements.
"""

from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.shapes.pairs import MOST_PAIRS, OFFERED, Pairs
from leanfit.methods.shapes.pool import Pool
from leanfit.methods.shapes.search import ENTER, LEAVE, MAIN, NOBODY, POLISH, WEIGH, Search, act
from leanfit.methods.shared.refit import lightest
from leanfit.methods.shared.small import SmallFit, fit_small
from leanfit.methods.shared.training import Training

# The loosest prior τ is one over the lightest ridge of a refit. It keeps separated classes finite.
LOOSEST = 2.0
TIGHTEST = 1.5  # The tightest τ is so many times the variance of a coefficient's estimate.
RUNG = 4.0  # Neighbouring values of τ differ by at most this factor.
STALE = 0.3  # The Hessian is made again once the curvature has changed by this share.
MOST_PAIRED = 16  # A model with more variables is offered no new pairs.
LEAST_WORTH = 0.2  # One more variable must be worth so much.
LEAST_SHARE = 0.002  # It must also be worth this share of what those before it were.
SWAP_TOLL = 1.0  # The newest variable must outdo the weakest by so much to push it out.
CLEAR = 2.0  # Noise seldom reaches this worth.
NEWS = 4.0  # So much worth must enter before pairs are offered again.
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class Fitted:
    """This is one model of a walk."""

    terms: Ints
    coef: Floats  # (width, terms), in the solver's units
    intercept: Floats
    cost: float  # This counts what it adds to the kept variables.
    converged: bool
    curvature: Floats  # by row
    # A refit needs these, by term.
    owner: Ints  # This is the term's variable, or the first of a pair.
    ridge: Floats
    sign: Floats
    group: Ints


class Walk:
    def __init__(self, training: Training, variables: Ints, may_bend: Ints) -> None:
        plan, loss, constraints = training.plan, training.loss, training.plan.constraints
        places = 0
        if constraints and training.encoded:
            places = len(constraints.pairs) + (MOST_PAIRS + OFFERED if constraints.any_pair else 0)
        self.training, self.pool = training, Pool.of(training, variables, may_bend, places)
        self.coef = np.zeros((loss.width, len(self.pool.xt)))
        self.columns: dict[int, Floats] = {}  # This has every term that a model has used.
        self._fit = fit_small(training, self.pool.xt[:0], np.empty(0))
        self._curvature: Floats | None = None  # The search's Hessian was made at this.
        # Unequal weights leave fewer rows' worth of information (Kish 1965).
        self._inflation = float(loss.weights @ loss.weights) / training.rows

        self.tightest = TIGHTEST / max(float(self._present_curvature().sum()), 1.0)
        loosest = LOOSEST * (1 if loss.known_dispersion else RUNG**2)
        rungs = int(np.log(loosest / self.tightest) / np.log(RUNG)) + 2
        ladder = np.geomspace(self.tightest, loosest, rungs)
        self.search = Search.of(self.pool.blocks, loss.width, plan.keep, ladder)
        if plan.confound_terms:
            self.search.tau[plan.is_confound(self.pool.term)] = 1 / lightest(training)
            self._refit(self.search.tau)
        self._costs = plan.prices
        self._visited = {plan.keep.tobytes()}
        self._newest, self._gained, self._news = NOBODY, 0.0, np.inf
        self.first_free_term = training.terms + sum(one.width for one in self.pool.added.values())
        self.pairs = None
        if constraints and places:
            self.pairs = Pairs(
                self.pool, self.search, constraints, loss.weights, self.first_free_term
            )

    @property
    def cost(self) -> float:
        return float(self.training.plan.beyond_kept.size(self.search.inside))

    def settle(self) -> Fitted:
        """Choose again how the present variables act, as seen from their own fit."""
        self._update()
        if self._act(POLISH):
            self._refit(self.search.tau)
            self._update()
        return self._fitted(self.search.tau, self.cost)

    def step(self, limit: float) -> bool:
        """Drop a variable that the newest has outdone, or else add the best, if any is worth it."""
        search = self.search
        self._act(WEIGH)
        ratio = search.worth / (self._costs + 1e-100)
        if self._newest != NOBODY:
            weakest = int(np.where(search.inside & (self._costs > 0), ratio, np.inf).argmin())
            bar = (search.worth[self._newest] - SWAP_TOLL) / (self._costs[self._newest] + 1e-100)
            without = search.inside & (np.arange(len(ratio)) != weakest)
            is_new = without.tobytes() not in self._visited
            if ratio[weakest] < bar and is_new and self._costs[weakest] and search.inside[weakest]:
                return self._move(LEAVE, weakest)
        least = max(LEAST_WORTH, LEAST_SHARE * self._gained)
        is_open = ~search.inside & (search.worth > least) & (self._costs <= limit)
        if self.cost > limit or not is_open.any():
            return False
        paid_for = self.training.plan.sizing.bought(search.inside) & (search.worth > CLEAR)
        if (is_open & paid_for).any():  # The rest of a block that is bought comes first.
            is_open, ratio = is_open & paid_for, search.worth
        # Rounding must not choose between copies of a column.
        best = int((is_open & (ratio >= ratio[is_open].max() * (1 - 1e-4))).argmax())
        self._gained += search.worth[best]
        self._news += search.worth[best]
        return self._move(ENTER, best)

    def _move(self, action: int, variable: int) -> bool:
        self._act(action, variable)
        self._visited.add(self.search.inside.tobytes())
        self._newest = variable if action == ENTER else NOBODY
        self._refit(self.search.tau)
        return True

    def _act(self, action: int, variable: int = NOBODY) -> bool:
        return act(self.pool.blocks, self.search, action, variable)

    def with_every_variable(self, strength: float) -> Fitted:
        """Fit the present model, with all the other lines and levels under one tight prior."""
        blocks, tau = self.pool.blocks, self.search.tau.copy()
        least = strength * self.tightest
        tau[tau > 0] = tau[tau > 0].clip(least)
        for block in range(self.pool.first_pair):
            columns = self.pool.columns(block)
            if not (tau[columns].any() or blocks.must_bend[block] or blocks.is_steps[block]):
                tau[columns] = least * (blocks.role[columns] == MAIN)
        self._refit(tau)
        return self._fitted(tau, np.inf)

    def _fitted(self, tau: Floats, cost: float) -> Fitted:
        pool, used = self.pool, np.flatnonzero(self.coef.any(axis=0))
        terms = pool.term[used]
        for column, term in zip(used.tolist(), terms.tolist(), strict=True):
            if term not in self.columns:
                self.columns[term] = pool.xt[column] / pool.scale[column]
        return Fitted(
            terms=terms,
            coef=self.coef[:, used] * pool.scale[used],
            intercept=self._fit.intercept,
            cost=cost,
            converged=self._fit.converged,
            curvature=self._fit.curvature[0],
            owner=pool.blocks.needs[pool.blocks.starts.searchsorted(used, "right") - 1, 0],
            ridge=1 / (tau[used] * pool.scale[used] ** 2),
            sign=pool.blocks.sign[used],
            group=pool.group[used],
        )

    def _refit(self, tau: Floats) -> None:
        """Fit these priors. A column whose coefficient has the wrong sign is dropped from `tau`."""
        while True:
            used = np.flatnonzero(tau)
            self._fit = self._solve(tau, used)
            self.coef[:] = 0
            self.coef[:, used] = self._fit.coef
            wrong = self.coef[0] * self.pool.blocks.sign
            if not (wrong < 0).any():
                return
            tau[wrong.argmin()], self._curvature = 0, None

    def _solve(self, tau: Floats, used: Ints) -> SmallFit:
        training, loss, xt = self.training, self.training.loss, self.pool.xt[used]
        if loss.least_squares and tau is self.search.tau and self._curvature is not None:
            coef = tau[used] * self.search.q[:, used]  # The quadratic model is the loss itself.
            point = loss.at(training.in_balance(coef @ xt), loss.null_intercept)
            return SmallFit(training, coef, loss.null_intercept, True, point)
        return fit_small(training, xt, 1 / tau[used], (self.coef[:, used], self._fit.intercept))

    def _present_curvature(self) -> Floats:
        """Return each row's curvature.

        Classes share one, which is exact if they are equally likely.
        """
        curvature = self._fit.curvature
        return curvature.sum(axis=0) / max(len(curvature) - 1, 1)

    def _update(self) -> None:
        """Bring the search's quadratic model to the present fit."""
        search, xt = self.search, self.pool.xt
        residual, curvature = -self._fit.gradient, self._present_curvature()
        earlier = self._curvature
        # With next to no noise every prior is too tight, and a bend would gain by easing it.
        search.noise[0] = max(self._fit.dispersion, 0.5 / search.ladder[-1]) * self._inflation
        if earlier is None or not self.training.loss.least_squares:  # Else it is exact already.
            search.q[:] = residual @ xt.T
        new: Ints = np.empty(0, np.int64)
        if self.pairs and self._news > NEWS and np.count_nonzero(search.inside) <= MOST_PAIRED:
            self._news = 0.0
            new = self.pairs.offer(self.coef, residual, curvature)
            search.q[:, new] = residual @ xt[new].T
        used = np.flatnonzero(search.tau)
        if earlier is None or np.abs(curvature - earlier).sum() > STALE * curvature.sum():
            self._renew(np.maximum(curvature, 1e-10), used)
        elif len(new):
            self._extend(earlier, used, new)

    def _renew(self, curvature: Floats, used: Ints) -> None:
        """Make m afresh from the Hessian at this curvature."""
        self._curvature, xt, m = curvature, self.pool.xt, self.search.m
        # Single precision serves where the model of the loss is rough anyway.
        kind = np.float64 if self.training.loss.least_squares else np.float32
        m[:], root = 0, np.sqrt(curvature)
        for start in range(0, len(root), _ROWS_AT_ONCE):
            rows = xt[:, start : start + _ROWS_AT_ONCE]
            balanced = np.empty(rows.shape, kind)
            np.multiply(rows, root[start : start + _ROWS_AT_ONCE], out=balanced)
            m += balanced @ balanced.T
        sums = xt @ curvature
        m -= sums[:, None] * (sums / curvature.sum())
        if len(used):
            rows = m[used]
            m -= rows.T @ np.linalg.solve(rows[:, used] + np.diag(1 / self.search.tau[used]), rows)

    def _extend(self, curvature: Floats, used: Ints, new: Ints) -> None:
        """Fill in the rows and columns of m for new products, by m = G − G T m."""
        xt, m = self.pool.xt, self.search.m
        weighted = xt[new] * curvature
        weighted -= np.outer(weighted.sum(axis=1) / curvature.sum(), curvature)
        hessian = weighted @ xt.T
        pulls = hessian[:, used] * self.search.tau[used]
        rows = hessian - pulls @ m[used]
        rows[:, new] = hessian[:, new] - pulls @ rows[:, used].T
        m[new], m[:, new] = rows, rows.T
