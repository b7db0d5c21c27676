"""A variable of steps or levels as rows to look up, for cards, scorecards and nomograms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from leanfit.expression.nodes import Cell
from leanfit.model.definition.fields import Categorical, Numeric, Predictor
from leanfit.model.definition.levels import in_order
from leanfit.model.definition.shapes import Steps, number_text


@dataclass(frozen=True)
class Band:
    """A band is a set of a variable's values that all contribute the same."""

    label: str
    value: float
    share: float | None  # This share of the training rows fell in the band.
    rate: float | None  # This share of those had the event.
    low: float | None = None  # A step runs from `low` up to, but not including, `high`.
    high: float | None = None
    tick: Cell | None = None  # In the "yes" band of a tick, this says if a row has it.


def bands(variable: Predictor) -> list[tuple[str, list[Band]]]:
    """Return named groups of bands, for a variable that has steps or levels.

    Every cell falls in exactly one band of each group. Only ticks make several groups. The values
    are those of the first output, which in ordered classes all the thresholds share.
    """
    if isinstance(variable, Categorical) and variable.separator:
        return _tick_bands(variable)
    own = _number_bands(variable) if isinstance(variable, Numeric) else _level_bands(variable)
    ticked = isinstance(variable, Categorical) and variable.blank_means_no
    label = "left blank" if ticked else "not measured"
    blank = Band(label, variable.blank[0], variable.blank_share, variable.blank_rate)
    return [(variable.name, [*own, blank])]


def _tick_bands(variable: Categorical) -> list[tuple[str, list[Band]]]:
    """Give each answer that matters a "no" and a "yes", of which the lower adds nothing."""
    none, blank = variable.default[0], variable.blank[0]
    ticks = [
        (answer, value[0], variable.shares[answer], variable.rates.get(answer))
        for answer, value in variable.levels.items()
    ]
    ticks.append(("left blank", blank - none, variable.blank_share, variable.blank_rate))
    cells = {a: Cell(variable.name, "ticked", place) for place, a in enumerate(variable.levels)}
    ticks = [tick for tick in ticks if tick[1]] or ticks[:1]
    groups, rest = [], none + sum(min(value, 0) for _, value, _, _ in ticks)
    for answer, value, share, rate in ticks:
        no = Band("no", rest + max(-value, 0), 1 - share, None)
        cell = cells.get(answer, Cell(variable.name, "blank"))
        yes = Band("yes", rest + max(value, 0), share, rate, tick=cell)
        groups.append((f"{variable.name}: {answer}", [no, yes]))
        rest = 0.0  # The first group takes what is left, which on a card is nothing.
    return groups


def _number_bands(variable: Numeric) -> Iterator[Band]:
    steps = variable.shape
    assert isinstance(steps, Steps)
    for i, (low, high) in enumerate(pairwise([-math.inf, *steps.cuts, math.inf])):
        apart = [number_text(one.number) for one in variable.specials if low <= one.number < high]
        label = f"{steps.labels[i]} (but not {', '.join(apart)})" if apart else steps.labels[i]
        share, rate = (known[i] if known else None for known in (steps.shares, steps.rates))
        first, beyond = (end if math.isfinite(end) else None for end in (low, high))
        yield Band(label, steps.values[i][0], share, rate, first, beyond)
    for one in variable.specials:
        yield Band(f"exactly {number_text(one.number)}", one.value[0], one.share, one.rate)


def _level_bands(variable: Categorical) -> Iterator[Band]:
    for level in in_order(variable):
        label = f"{level} (or nearest)" if variable.nearest else level
        value, share = variable.levels[level][0], variable.shares[level]
        yield Band(label, value, share, variable.rates.get(level))
    other = "any text" if variable.nearest else "any other"
    yield Band(other, variable.default[0], variable.pooled_share, variable.pooled_rate)
