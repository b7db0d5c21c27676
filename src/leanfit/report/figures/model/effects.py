"""The figures of single variables and of pairs both draw effects against the average row."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from msgspec.structs import replace

from leanfit.arrays import Floats
from leanfit.data.table import FEWEST_NAMED_ROWS, Dataset
from leanfit.model.definition.arithmetic import contribution_at
from leanfit.model.definition.fields import Categorical, Numeric, Predictor
from leanfit.model.definition.levels import in_order
from leanfit.model.definition.shapes import Curve, Steps
from leanfit.model.definition.transform import average_contribution
from leanfit.model.fitted import Model
from leanfit.report.charts.axes import Channel, axis_limits, fixed_scale, log_ticks
from leanfit.report.charts.marks import alt
from leanfit.report.charts.theme import SERIES
from leanfit.report.figures.bins import histogram
from leanfit.report.text.formats import capitalised, number
from leanfit.study.scoring.coarse import multiples, round_step

MOST_DRAWN_LEVELS = 10
_MOST_HISTOGRAM_BARS = 16
_TRIMMED_SHARE = 0.005  # This share of the rows is left off either end of an axis.
_LARGEST_LOG = 20  # A ratio is clipped where its logarithm passes this.


@dataclass(frozen=True)
class EffectScale:
    """A model's contributions are shown as ratios if those mean anything, or as differences."""

    model: Model
    ratio: str | None
    series: tuple[str, ...]  # Each series is drawn as one line.

    @classmethod
    def of(cls, model: Model) -> Self:
        by_class = model.kind.abilities.effects_by_class
        classes = model.labels.values(model.targets[0], model.classes)
        series = tuple(classes[1 : len(SERIES) + 1]) if by_class else ("",)
        return cls(model, model.kind.words.ratio(model), series)

    @property
    def title(self) -> str:
        return self.ratio or "change in prediction"

    def shown(self, values: Floats) -> Floats:
        """Turn (..., outputs) contributions into the (..., series) effects that are drawn."""
        columns = self.model.kind.words.as_shown(tuple(np.moveaxis(values, -1, 0)))
        sums = np.stack(columns[: len(self.series)], axis=-1)
        return np.exp(sums.clip(-_LARGEST_LOG, _LARGEST_LOG)) if self.ratio else sums

    def said(self, effect: float) -> str:
        if self.ratio:
            return f"×{number(effect, 2)}"
        return f"{'+' if effect > 0 else ''}{number(effect, 2)}"

    def axis_placeholders(self, effects: Mapping[str, Floats]) -> dict[str, Any]:
        """Fill the placeholders of `effect_axis`, so that all panels of one model share a scale."""
        placeholders: dict[str, Any] = {"effect": capitalised(self.title)}
        if not self.ratio:
            return placeholders | {
                "domains": {n: axis_limits(e, 0, margin=0.12) for n, e in effects.items()}
            }
        logs = {
            name: axis_limits(np.log(own), -0.6, 0.6, margin=0.12) for name, own in effects.items()
        }
        domains = {name: np.exp(ends).round(12).tolist() for name, ends in logs.items()}
        return placeholders | {
            "domains": domains,
            "ticks": {n: log_ticks(d) for n, d in domains.items()},
        }

    @property
    def key(self) -> str:
        """Say which of several outputs are drawn."""
        model, target = self.model, self.model.labels.name(self.model.targets[0])
        if len(model.targets) > 1:
            return f"The target is {target}."
        if model.kind.abilities.thresholds:
            return f"The odds are those of a higher {target}."
        if not model.kind.abilities.effects_by_class:
            return ""
        which = (
            "a class" if len(self.series) == len(model.classes) - 1 else "one of the first classes"
        )
        first = model.labels.value(model.targets[0], model.classes[0])
        return f"Each colour is the odds of {which} against {first}."


def value_axis() -> alt.X:
    return alt.X("value:Q", title=None, scale=fixed_scale(), axis=alt.Axis(tickCount=4, grid=False))


def effect_axis(channel: type[Channel], ratio: bool) -> Channel:
    # A model that a panel is hidden for may have no scale of its own.
    domain = alt.ExprRef("($domains)[model] || [0.5, 2]")
    if not ratio:
        scale, axis = alt.Scale(domain=domain, nice=False), alt.Axis(tickCount=4)
    else:
        scale = alt.Scale(type="log", domain=domain, nice=False)
        axis = alt.Axis(values=alt.ExprRef("($ticks)[model] || [1]"), tickCount=99, format=",.7~g")
    return channel("effect:Q", title="$effect", scale=scale, axis=axis)


@dataclass(frozen=True)
class ValueDistribution:
    """Where a numeric variable's rows lie, between round ends that are nobody's own value."""

    bars: dict[str, Floats]  # These are the columns that `histogram` gives.
    grid: Floats  # These round numbers run from end to end.

    @classmethod
    def of(cls, variable: Numeric, dataset: Dataset) -> Self:
        table, weights = dataset.table, dataset.outcome.score_weights
        values = table.values(next(v for v in table.variables if v.name == variable.name))
        ordinary = ~np.isnan(values) & ~np.isin(values, [one.number for one in variable.specials])
        values, weights = values[ordinary], None if weights is None else weights[ordinary]
        low, high = variable.range
        # The extremes are trimmed, since an end of the axis would give them away.
        if len(values) > 4 * FEWEST_NAMED_ROWS:
            tail = max(FEWEST_NAMED_ROWS - 1, int(_TRIMMED_SHARE * len(values)))
            first, last = np.partition(values, [tail, -1 - tail])[[tail, -1 - tail]]
            low, high = (first, last) if first < last else (low, high)
        step = round_step(max((high - low) / _MOST_HISTOGRAM_BARS, abs(high) * 1e-9) or 1.0)
        if step <= 1 and (values == np.rint(values)).all():  # Each step of a scale gets a bar.
            grid = multiples(1, low, max(high, low + 1))
            edges = np.append(grid - 0.5, grid[-1] + 0.5)
        else:
            edges = multiples(step, low, max(high, low + step))
            # The line stops nearer the rows than the bars do: a logarithm dives towards 0.
            ends = multiples(step / 5, low, max(high, low + step))[[0, -1]]
            grid = np.unique(multiples(step / 2, edges[0], edges[-1]).clip(*ends))
        if len(values) < FEWEST_NAMED_ROWS:
            return cls(histogram(edges[None, :1], edges[[0, -1]], None), grid)
        return cls(histogram(values[None], edges, weights), grid)

    @property
    def domain(self) -> list[float]:
        return axis_limits(self.grid, self.bars["start"], self.bars["end"], margin=0)

    def points(self, *functions: Predictor) -> Floats:
        """Give the grid, and every corner that these functions of the variable have within it."""
        corners = np.array(
            [corner for function in functions for corner in _corners(function, self.grid)]
        )
        return np.union1d(self.grid, corners[(corners > self.grid[0]) & (corners < self.grid[-1])])


def value_distributions(
    variables: Iterable[Predictor], dataset: Dataset
) -> dict[str, ValueDistribution]:
    """Describe each numeric variable once, so that all models draw it on the same axis."""
    found: dict[str, ValueDistribution] = {}
    for variable in variables:
        if isinstance(variable, Numeric) and variable.name not in found:
            found[variable.name] = ValueDistribution.of(variable, dataset)
    return found


def _corners(function: Predictor, grid: Floats) -> list[float]:
    assert isinstance(function, Numeric)
    corners = [limit for limit in (function.low, function.high) if limit is not None]
    if isinstance(function.shape, Curve):
        corners += function.shape.knots
    if isinstance(function.shape, Steps):
        just_under = np.array(function.shape.cuts) - np.ptp(grid) / 500
        corners += [*function.shape.cuts, *just_under]
    return corners


def values_at(function: Predictor, cells: Any) -> Floats:
    """Give a function's (cells, outputs) values at ordinary numbers, or at levels."""
    if isinstance(function, Categorical):
        return np.array([function.levels[level] for level in cells])
    return contribution_at(replace(function, specials=()), cells)


def mean_of(function: Predictor) -> Floats:
    """Give a function's (outputs,) mean over the training rows."""
    return np.array(average_contribution(function))


def commonest_levels(variable: Categorical, most: int) -> list[str]:
    """List the commonest levels in their own order, or from the lowest effect if they have none."""
    common = set(sorted(variable.levels, key=lambda level: -variable.shares[level])[:most])
    levels = [level for level in in_order(variable) if level in common]
    if variable.ordered or all(any(map(str.isdigit, level)) for level in levels):
        return levels
    return sorted(levels, key=variable.levels.__getitem__)
