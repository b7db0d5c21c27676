"""The forward search adds the variable with the most evidence for its cost, one at a time.

It chooses on a quadratic model of the loss (`evidence`), fits each choice exactly, and then moves
the quadratic model to that fit. A variable that the newest one has outdone is dropped again. The
search ends when no variable adds enough evidence, or when the budget is spent.

All the constants but `_LARGEST_TAU` are judgements.
"""

from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.methods.shapes.basis import Basis
from leanfit.methods.shapes.evidence import (
    ENTER,
    LEAVE,
    MAIN,
    NO_VARIABLE,
    RESHAPE,
    SCORE,
    SearchState,
    apply_action,
)
from leanfit.methods.shapes.pairs import Pairs, places_for_pairs
from leanfit.methods.shapes.ridge_fit import RidgeFit, fit_ridge
from leanfit.methods.shared.training import Training

# The largest prior variance is one over the lightest ridge of a refit, 0.5.
_LARGEST_TAU = 2.0
_SMALLEST_TAU = 1.5  # The smallest is so many times the variance of a coefficient's estimate.
_GRID_RATIO = 4.0  # Neighbouring values of τ differ by at most this factor.
_STALE = 0.3  # The Hessian is computed again once the curvature has changed by this share.
_LEAST_EVIDENCE = 0.2  # One more variable must add so much evidence.
_LEAST_SHARE = 0.002  # It must also add this share of what those before it added.
_SWAP_MARGIN = 1.0  # The newest variable must outdo the weakest by so much to push it out.
_CLEAR_EVIDENCE = 2.0  # A variable of pure noise seldom reaches this.
_EVIDENCE_BETWEEN_OFFERS = 4.0  # So much must enter before pairs are offered again.
_MOST_PAIRED = 16  # A model with more variables is offered no new pairs.
_ROWS_AT_ONCE = 2048


@dataclass(frozen=True)
class AdditiveFit:
    """One model of the search, in the solver's units, with what a refit of it needs."""

    terms: Ints
    coef: Floats  # (width, terms)
    intercept: Floats
    cost: float  # what it adds to the size of the kept variables
    converged: bool
    curvature: Floats  # (rows,)
    owner: Ints  # (terms,) each term's variable, or the first of a pair
    ridge: Floats  # (terms,) nλ, which is one over the prior's variance
    sign: Floats  # (terms,) as in `Effects`
    group: Ints  # (terms,) as in `Basis`


class ForwardSearch:
    """The search among some `variables`, which alternates between `reshape` and `step`."""

    def __init__(self, training: Training, variables: Ints, may_bend: Ints) -> None:
        plan, loss, constraints = training.plan, training.loss, training.plan.constraints
        places = places_for_pairs(constraints) if constraints and training.encoded else 0
        self.training, self.basis = training, Basis.of(training, variables, may_bend, places)
        self.columns: dict[int, Floats] = {}  # the values of every term that a model has used
        self.first_free_term = training.terms + sum(one.width for one in self.basis.added.values())

        self._coef = np.zeros((loss.width, len(self.basis.xt)))
        self._fit = fit_ridge(training, self.basis.xt[:0], np.empty(0))
        self._hessian_curvature: Floats | None = None  # None means that m must be computed afresh.
        # Unequal weights inflate a variance by this design effect (Kish 1965).
        self._design_effect = float(loss.weights @ loss.weights) / training.rows
        self._smallest_tau = _SMALLEST_TAU / max(float(self._curvature().sum()), 1.0)
        self.state = SearchState.of(self.basis.effects, loss.width, plan.keep, self._tau_grid())
        if plan.confound_terms:
            self.state.tau[plan.is_confound(self.basis.term)] = 1 / training.lightest_ridge
            self._refit(self.state.tau)

        self._visited = {plan.keep.tobytes()}  # No set is entered twice by dropping a variable.
        self._newest = NO_VARIABLE
        self._total_evidence, self._evidence_since_offer = 0.0, np.inf
        self.pairs = None
        if constraints and places:
            self.pairs = Pairs(
                self.basis, self.state, constraints, loss.weights, self.first_free_term
            )

    def _tau_grid(self) -> Floats:
        """Return the prior variances to try.

        The variance of a coefficient is τ times the dispersion. So where that is estimated, and may
        be small, the grid goes further.
        """
        largest = _LARGEST_TAU * (1 if self.training.loss.known_dispersion else _GRID_RATIO**2)
        count = int(np.log(largest / self._smallest_tau) / np.log(_GRID_RATIO)) + 2
        return np.geomspace(self._smallest_tau, largest, count)

    def _cost(self) -> float:
        return float(self.training.plan.beyond_kept.size(self.state.selected))

    def reshape(self) -> AdditiveFit:
        """Let each effect in the model choose its form and prior again, and return the model."""
        self._update_quadratic()
        if self._apply(RESHAPE):
            self._refit(self.state.tau)
            self._update_quadratic()
        return self._model(self.state.tau, self._cost())

    def step(self, limit: float) -> bool:
        """Drop or add one variable within the cost `limit`, and tell whether there was any."""
        self._apply(SCORE)
        if (outdone := self._outdone_variable()) is not None:
            self._move(LEAVE, outdone)
            return True
        if (best := self._best_variable(limit)) is None:
            return False
        self._total_evidence += self.state.evidence[best]
        self._evidence_since_offer += self.state.evidence[best]
        self._move(ENTER, best)
        return True

    def with_every_variable(self, multiple: float) -> AdditiveFit:
        """Fit the present model with all other lines and levels, at a multiple of the least τ."""
        effects, tau = self.basis.effects, self.state.tau.copy()
        least = multiple * self._smallest_tau
        tau[tau > 0] = tau[tau > 0].clip(least)
        for effect in range(self.basis.first_pair):
            columns = self.basis.columns(effect)
            if not (tau[columns].any() or effects.must_bend[effect] or effects.is_steps[effect]):
                tau[columns] = least * (effects.role[columns] == MAIN)
        self._refit(tau)
        return self._model(tau, np.inf)

    def _evidence_per_cost(self) -> Floats:
        return self.state.evidence / (self.training.plan.prices + 1e-100)

    def _outdone_variable(self) -> int | None:
        """Return the weakest variable that has a price, if the newest is clearly stronger."""
        if self._newest == NO_VARIABLE:
            return None
        state, prices, ratio = self.state, self.training.plan.prices, self._evidence_per_cost()
        droppable = state.selected & (prices > 0)
        weakest = int(np.where(droppable, ratio, np.inf).argmin())
        needed = (state.evidence[self._newest] - _SWAP_MARGIN) / (prices[self._newest] + 1e-100)
        without = state.selected & (np.arange(len(ratio)) != weakest)
        is_new = without.tobytes() not in self._visited
        return weakest if droppable[weakest] and ratio[weakest] < needed and is_new else None

    def _best_variable(self, limit: float) -> int | None:
        """Return the variable to add, or None if the search should end."""
        state, plan, ratio = self.state, self.training.plan, self._evidence_per_cost()
        least = max(_LEAST_EVIDENCE, _LEAST_SHARE * self._total_evidence)
        eligible = ~state.selected & (state.evidence > least) & (plan.prices <= limit)
        if self._cost() > limit or not eligible.any():
            return None
        paid_for = plan.sizing.bought(state.selected) & (state.evidence > _CLEAR_EVIDENCE)
        if (eligible & paid_for).any():  # The rest of a block that is paid for comes first.
            eligible, ratio = eligible & paid_for, state.evidence
        # Rounding must not choose between copies of a column.
        return int((eligible & (ratio >= ratio[eligible].max() * (1 - 1e-4))).argmax())

    def _move(self, action: int, variable: int) -> None:
        self._apply(action, variable)
        self._visited.add(self.state.selected.tobytes())
        self._newest = variable if action == ENTER else NO_VARIABLE
        self._refit(self.state.tau)

    def _apply(self, action: int, variable: int = NO_VARIABLE) -> bool:
        return apply_action(self.basis.effects, self.state, action, variable)

    def _model(self, tau: Floats, cost: float) -> AdditiveFit:
        """Return the last fit, whose prior was `tau`, on the terms instead of the columns."""
        basis, used = self.basis, np.flatnonzero(self._coef.any(axis=0))
        terms, effects = basis.term[used], basis.effects.starts.searchsorted(used, "right") - 1
        for column, term in zip(used.tolist(), terms.tolist(), strict=True):
            if term not in self.columns:
                self.columns[term] = basis.xt[column] / basis.scale[column]
        return AdditiveFit(
            terms=terms,
            coef=self._coef[:, used] * basis.scale[used],
            intercept=self._fit.intercept,
            cost=cost,
            converged=self._fit.converged,
            curvature=self._fit.curvature[0],
            owner=basis.effects.variables[effects, 0],
            ridge=1 / (tau[used] * basis.scale[used] ** 2),
            sign=basis.effects.sign[used],
            group=basis.group[used],
        )

    def _refit(self, tau: Floats) -> None:
        """Fit this prior. Columns whose sign is wrong are dropped from `tau`, the worst first."""
        while True:
            used = np.flatnonzero(tau)
            self._fit = self._solve(tau, used)
            self._coef[:] = 0
            self._coef[:, used] = self._fit.coef
            agreement = self._coef[0] * self.basis.effects.sign
            if not (agreement < 0).any():
                return
            tau[agreement.argmin()], self._hessian_curvature = 0, None

    def _solve(self, tau: Floats, used: Ints) -> RidgeFit:
        training, loss, xt = self.training, self.training.loss, self.basis.xt[used]
        if loss.least_squares and tau is self.state.tau and self._hessian_curvature is not None:
            coef = tau[used] * self.state.q[:, used]  # The quadratic model is the loss itself.
            point = loss.at(training.sqrt_weighted(coef @ xt), loss.null_intercept)
            return RidgeFit(training, coef, loss.null_intercept, True, point)
        return fit_ridge(training, xt, 1 / tau[used], (self._coef[:, used], self._fit.intercept))

    def _curvature(self) -> Floats:
        """Return each row's curvature. Classes share one, which is exact if all are as likely."""
        curvature = self._fit.curvature
        return curvature.sum(axis=0) / max(len(curvature) - 1, 1)

    def _update_quadratic(self) -> None:
        """Move the quadratic model to the present fit, and offer it new pairs when they are due."""
        state, xt, earlier = self.state, self.basis.xt, self._hessian_curvature
        residual, curvature = -self._fit.gradient, self._curvature()
        # With next to no noise, every prior would be too tight, and a bend would gain by easing it.
        dispersion = max(self._fit.dispersion, 0.5 / state.grid[-1])
        state.noise["dispersion"] = dispersion * self._design_effect
        if earlier is None or not self.training.loss.least_squares:  # Otherwise q is still exact.
            state.q[:] = residual @ xt.T
        new: Ints = np.empty(0, np.int64)
        is_due = self._evidence_since_offer > _EVIDENCE_BETWEEN_OFFERS
        if self.pairs and is_due and np.count_nonzero(state.selected) <= _MOST_PAIRED:
            self._evidence_since_offer = 0.0
            new = self.pairs.offer(self._coef, residual, curvature)
            state.q[:, new] = residual @ xt[new].T
        used = np.flatnonzero(state.tau)
        if earlier is None or np.abs(curvature - earlier).sum() > _STALE * curvature.sum():
            self._compute_m(np.maximum(curvature, 1e-10), used)
        elif len(new):
            self._extend_m(earlier, used, new)

    def _compute_m(self, curvature: Floats, used: Ints) -> None:
        """Compute m afresh, from the Hessian G at this curvature."""
        self._hessian_curvature, xt, m = curvature, self.basis.xt, self.state.m
        # Single precision serves where the model of the loss is only approximate anyway.
        dtype = np.float64 if self.training.loss.least_squares else np.float32
        m[:], root = 0, np.sqrt(curvature)
        for start in range(0, len(root), _ROWS_AT_ONCE):
            rows = xt[:, start : start + _ROWS_AT_ONCE]
            weighted = np.empty(rows.shape, dtype)
            np.multiply(rows, root[start : start + _ROWS_AT_ONCE], out=weighted)
            m += weighted @ weighted.T
        sums = xt @ curvature
        m -= sums[:, None] * (sums / curvature.sum())  # This leaves the intercept free.
        if len(used):
            rows = m[used]
            m -= rows.T @ np.linalg.solve(rows[:, used] + np.diag(1 / self.state.tau[used]), rows)

    def _extend_m(self, curvature: Floats, used: Ints, new: Ints) -> None:
        """Fill in the rows and columns of m for new products, by m = G − G T m."""
        xt, m = self.basis.xt, self.state.m
        weighted = xt[new] * curvature
        weighted -= np.outer(weighted.sum(axis=1) / curvature.sum(), curvature)
        hessian = weighted @ xt.T
        hessian_tau = hessian[:, used] * self.state.tau[used]
        rows = hessian - hessian_tau @ m[used]
        rows[:, new] = hessian[:, new] - hessian_tau @ rows[:, used].T
        m[new], m[:, new] = rows, rows.T
