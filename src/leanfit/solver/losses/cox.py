"""The Cox loss is minus the log partial likelihood, or Fine and Gray's if events compete.

That is Σₖ countₖ log Dₖ - Σ w η, where the second sum is over the events. The first is over the
steps of `RiskSets`, and the denominator Dₖ sums the risks w exp(η) of the rows at risk in step k.
"""

from typing import NamedTuple

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import driver, inner
from leanfit.solver.losses.elementary import exp, log
from leanfit.solver.losses.loss import Loss, Observed
from leanfit.solver.losses.risk_sets import RiskSets, sum_by_row, sum_by_step, sum_by_time
from leanfit.solver.products import BLOCK, add_cross

_LARGEST_ETA = 300.0  # η is clipped here, where its exponential can still be squared.
_PANEL = 16  # The Hessian in η is applied to this many columns at a time.


class CoxKernels(NamedTuple):
    """The Cox loss, whose Hessian in η is dense, but can be applied to a column in linear time.

    Row 0 of `curvature` is each row's expected events, which is a little more than that Hessian's
    diagonal. Row 1 is each row's risk. Rows 2 to 4 are by event time: the sums over its steps of
    count / D², times `removed` to the order 0, 1 and 2.
    """

    sets: RiskSets
    scratch: Floats  # (4, rows)
    panel: Floats  # (_PANEL, rows)
    indices: Ints  # 0, 1, ... _PANEL - 1
    ones: Floats

    def derivatives(
        self,
        start: int,
        stop: int,
        intercept: Floats,
        residual: Floats,
        curvature: Floats,
        intercept_gradient: Floats,
    ) -> float:
        sets = self.sets
        gradient, expected, risk = residual[0], curvature[0], curvature[1]
        hazard, tie_correction, inverse = self.scratch[0], self.scratch[1], self.scratch[2]
        loss = -_denominators(self, gradient, risk, inverse)
        for k in range(len(sets.moment)):
            loss += sets.counts[k] * log(inverse[k])
            inverse[k] = 1 / inverse[k]
        times = len(sets.times)
        order_0, order_1, order_2 = curvature[2], curvature[3], curvature[4]
        for j in range(times):
            hazard[j] = share = sets.counts[j] * inverse[j]
            order_0[j] = share * inverse[j]
            tie_correction[j] = order_1[j] = order_2[j] = 0.0
        for k in range(times, len(sets.moment)):
            j, removed, share = sets.moment[k], sets.removed[k], sets.counts[k] * inverse[k]
            hazard[j] += share
            tie_correction[j] -= removed * share
            order_0[j] += share * inverse[k]
            order_1[j] += removed * share * inverse[k]
            order_2[j] += removed * removed * share * inverse[k]
        sum_by_row(sets, hazard, tie_correction, expected)
        for i in range(len(gradient)):
            expected[i] *= risk[i]
            gradient[i] = expected[i] - sets.weights[i] * sets.event[i]
        return loss

    def add_hessian(
        self, xt: Floats, left: Ints, right: Ints, curvature: Floats, out: Floats, lower: int
    ) -> None:
        rows = len(self.sets.weights)
        for first in range(0, len(left), _PANEL):
            panel = self.indices[: len(left) - first]
            for j in panel:
                _apply_hessian(self, curvature, xt[left[first + j]], self.panel[j])
            for start in range(0, rows, BLOCK):
                ones = self.ones[: rows - start]
                add_cross(self.panel, panel, xt, right, start, ones, out[first:], 0, lower + first)

    def add_intercept_hessian(self, curvature: Floats, out: Floats) -> None:
        pass


@inner
def _denominators(cox: CoxKernels, linear: Floats, risk: Floats, out: Floats) -> float:
    """Fill in each row's risk and each step's denominator, and return the events' sum of η."""
    weights, event, of_events, total = cox.sets.weights, cox.sets.event, cox.scratch[1], 0.0
    for i in range(len(linear)):
        eta = min(max(linear[i], -_LARGEST_ETA), _LARGEST_ETA)
        risk[i] = weights[i] * exp(eta)
        total += weights[i] * event[i] * eta
    sum_by_step(cox.sets, risk, out, of_events)
    return total


@inner
def _apply_hessian(cox: CoxKernels, curvature: Floats, column: Floats, out: Floats) -> None:
    """Multiply a column by the Hessian in η, in linear time."""
    expected, risk = curvature[0], curvature[1]
    order_0, order_1, order_2 = curvature[2], curvature[3], curvature[4]
    at_risk, of_events = cox.scratch[0], cox.scratch[1]
    for i in range(len(out)):
        out[i] = risk[i] * column[i]
    sum_by_time(cox.sets, out, at_risk, of_events)
    for j in range(len(cox.sets.times)):
        whole, part = at_risk[j], of_events[j]
        at_risk[j] = order_0[j] * whole - order_1[j] * part
        of_events[j] = order_2[j] * part - order_1[j] * whole
    sum_by_row(cox.sets, at_risk, of_events, out)
    for i in range(len(out)):
        out[i] = expected[i] * column[i] - risk[i] * out[i]


@driver
def _cumulative_hazards(cox: CoxKernels, linear: Floats, counts: Floats, out: Floats) -> None:
    """Fill in each model's cumulative hazard, of the events that `counts` gives each step."""
    denominators = cox.scratch[2]
    for model in range(len(out)):
        _denominators(cox, linear[model], cox.scratch[3], denominators)
        total = 0.0
        for k in range(len(counts)):
            total += counts[k] / denominators[k]
        out[model] = total


class Cox(Loss):
    """A model's intercept is the log baseline cumulative hazard at the horizon, or 0 with none."""

    name = "cox"
    penalty_name = "alpha"
    curvature_rows = 5
    kernels: CoxKernels

    def __init__(self, observed: Observed) -> None:
        super().__init__(observed)
        assert observed.time is not None
        self.kernels = CoxKernels(
            sets=RiskSets.of(observed.time, observed.y, self.weights, observed.ties),
            scratch=np.empty((4, self.rows)),
            panel=np.empty((_PANEL, self.rows)),
            indices=np.arange(_PANEL),
            ones=np.ones(BLOCK),
        )
        self.null_intercept = np.empty(0)
        self.block_rows = self.rows  # Risk sets tie all the rows together.
        self.centre = float(self.offset.mean())
        self.offset -= self.centre
        self.horizon = observed.horizon

    @classmethod
    def hyperparameter(cls, penalty: Floats, rows: int, with_l1: bool) -> Floats:
        """Return λ as scikit-survival's Coxnet has it, or for a ridge its CoxPHSurvivalAnalysis."""
        return penalty if with_l1 else rows * penalty

    def outputs(self, coef: Floats, intercept: Floats, xt: Floats) -> tuple[Floats, Floats]:
        if self.horizon is None:
            return coef, np.zeros((len(coef), 1))
        sets = self.kernels.sets
        counts = sets.counts * (sets.times[sets.moment] <= self.horizon)
        hazards, at_once = np.empty(len(coef)), max(12, 2**16 // self.rows)
        for first in range(0, len(coef), at_once):
            part = slice(first, first + at_once)
            linear = coef[part, 0] @ xt + self.offset
            if counts.any():
                _cumulative_hazards(self.kernels, linear, counts, hazards[part])
            else:  # Half an event keeps the logarithm finite.
                risk = np.exp(linear.clip(-_LARGEST_ETA, _LARGEST_ETA))
                hazards[part] = 0.5 / (risk @ self.weights)
        return coef, np.log(hazards)[:, None] - self.centre
