"""A model of steps and levels as rows that a person can look up, and a card of whole points."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from leanfit.errors import InputError
from leanfit.expression.nodes import Cell
from leanfit.model.definition.fields import Categorical, ModelData, Numeric, Predictor
from leanfit.model.definition.levels import in_order
from leanfit.model.definition.shapes import Steps, number_text
from leanfit.model.display.labels import with_labels

_UNMET = "*"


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


@dataclass(frozen=True)
class CardItem:
    variable: str
    rows: tuple[tuple[str, int], ...]  # Each is a condition and its points, and just one applies.


@dataclass(frozen=True)
class Card:
    meaning: str  # This says what the risk is of.
    items: tuple[CardItem, ...]
    risks: tuple[tuple[int, float], ...]  # Every total that a row can reach is listed, rising.
    cautions: tuple[str, ...] = ()  # There is one for each variable whose blank may be a code.
    decision: str = ""  # This says which totals are flagged.

    @property
    def instructions(self) -> str:
        said = "Add the points of one row for each variable."
        if any(label.endswith(_UNMET) for item in self.items for label, _ in item.rows):
            said += f" No training row had an answer marked {_UNMET}: its points are a guess."
        return " ".join(filter(None, [said, self.decision, *self.cautions]))

    def text(self) -> str:
        width = max((len(label) for item in self.items for label, _ in item.rows), default=0)
        lines = [self.instructions]
        for item in self.items:
            lines += [item.variable, *(f"  {label:<{width}}  {n:>3}" for label, n in item.rows)]
        lines += ["", f"The total gives {self.meaning}.", "  total     risk"]
        lines += [f"  {total:>5}  {risk_percent(risk):>7}" for total, risk in self.risks]
        return "\n".join(lines)


def risk_percent(risk: float) -> str:
    """Write a risk to a tenth of a percent, but never as 0% or 100%."""
    return "<0.1%" if risk < 0.001 else ">99.9%" if risk > 0.999 else f"{risk:.1%}"


def card(model: ModelData) -> Card:
    if model.per_point is None and not model.variables:
        raise InputError("This model has no variables, so it has no card: all get one prediction.")
    if model.per_point is None:
        raise InputError(
            "This model has no points. Fit one with, say, 5 points a variable.", about=["points"]
        )
    items, totals, shown = [], {0}, with_labels(model)
    for name, own in (group for variable in shown.variables for group in bands(variable)):
        rows = tuple(
            (f"{b.label}{_UNMET}" if b.share == 0 else b.label, round(b.value / model.per_point))
            for b in own
        )
        items.append(CardItem(name, rows))
        totals = {total + points for total in totals for _, points in rows}
    meaning, rising = model.kind.words.meaning(model), sorted(totals)
    risks = model.kind.link.mean(model.intercept[0] + model.per_point * np.array(rising))
    by_total = tuple(zip(rising, risks.tolist(), strict=True))
    decision = "" if model.threshold is None else _flagged_totals(by_total, model.threshold)
    return Card(meaning, tuple(items), by_total, tuple(_cautions(shown)), decision)


def threshold_text(threshold: float) -> str:
    return f"{100 * threshold:.4g}%"


def decision_rule(model: ModelData) -> str | None:
    if model.threshold is None:
        return None
    return f"The decision is 1 for a risk of {threshold_text(model.threshold)} or more, and else 0."


def _flagged_totals(risks: tuple[tuple[int, float], ...], threshold: float) -> str:
    least = next((total for total, risk in risks if risk >= threshold), None)
    if least is None:
        return f"No total reaches the threshold of {threshold_text(threshold)}."
    return f"Flag a total of {least} or more, whose risk reaches {threshold_text(threshold)}."


def _cautions(model: ModelData) -> Iterator[str]:
    for variable in model.variables:
        if model.per_point and isinstance(variable, Numeric) and variable.blank_codes:
            code = variable.blank_codes[0]
            coded, blank = (round(one[0] / model.per_point) for one in (code.value, variable.blank))
            if coded != blank:
                yield (
                    f"In training, {variable.name} = {number_text(code.number)} may have meant "
                    f'"not measured". If it did, score a blank as {coded}, not {blank}.'
                )


def bands(variable: Predictor) -> list[tuple[str, list[Band]]]:
    """Return named groups of bands, for a variable that has steps or levels, and one output.

    Every cell falls in exactly one band of each group. Only ticks make several groups.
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
    [none], [blank] = variable.default, variable.blank
    ticks = [
        (answer, value, variable.shares[answer], variable.rates.get(answer))
        for answer, (value,) in variable.levels.items()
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
