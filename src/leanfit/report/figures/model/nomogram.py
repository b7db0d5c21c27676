"""A nomogram draws the model as rulers, from which a prediction is read with no calculator."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, pairwise
from typing import Any

import numpy as np
import pandas as pd

from leanfit.arrays import Floats
from leanfit.data.table import Dataset
from leanfit.link import LOGIT
from leanfit.model.definition.fields import Categorical, Numeric, Predictor
from leanfit.model.definition.shapes import Steps, number_text
from leanfit.model.display.bands import bands
from leanfit.model.display.labels import with_labels
from leanfit.model.fitted import Model
from leanfit.report.cached import cached_chart
from leanfit.report.charts.axes import log_ticks
from leanfit.report.charts.figure import Figure, panel
from leanfit.report.charts.marks import Layers, alt, source
from leanfit.report.charts.theme import BLUE, GREY, INK
from leanfit.report.figures.model.effects import ValueDistribution, values_at
from leanfit.report.state import RulesShown
from leanfit.report.text.formats import amount, capitalised, sentences
from leanfit.study.result import Result
from leanfit.study.scoring.coarse import multiples, round_step

_MOST_RULERS, _MOST_RULER_LEVELS = 10, 12  # A larger nomogram fills more than a page.
# These are the pixels across a phone, a picture file and a sheet of paper.
_WIDTHS = (270, 480, 660)
# A letter, and the gap between two labels, take this many pixels.
_LETTER_WIDTH, _LABEL_GAP = 6.2, 8
_TITLE_LETTERS = 42
# Where these ticks would crowd each other, the earlier ones stay.
_PERCENTS = (50, 10, 90, 1, 99, 5, 30, 70, 20, 80, 95, 2, 40, 60, 0.1, 0.5, 98)


Places = dict[str, float]  # Each label has its place along a line.


@dataclass(frozen=True)
class _Ruler:
    """A titled scale of the nomogram, which may take several lines."""

    title: str
    scales: Sequence[Places] = ()  # Where their labels crowd, the earlier ones stay.
    levels: Places = field(default_factory=dict)  # None of these can be spared.

    @property
    def ends(self) -> tuple[float, float]:
        places = [place for line in (*self.scales, self.levels) for place in line.values()]
        return min(places), max(places)

    def scaled(self, zero: float, length: float) -> _Ruler:
        """Put `zero` at the left edge, and `zero + length` at the right, which is 100."""

        def moved(line: Places) -> Places:
            return {label: 100 * (place - zero) / length for label, place in line.items()}

        return _Ruler(self.title, list(map(moved, self.scales)), moved(self.levels))


def figure(result: Result, rules: RulesShown) -> Figure | None:
    models = {name: one.model for name, one in rules.models.items() if _suits(one.model)}
    marks = {name: list(_marks(model, result.dataset)) for name, model in models.items()}
    names = tuple(name for name in models if marks[name])
    if not names:
        return None
    table = pd.DataFrame({"model": name} | mark for name in names for mark in marks[name])
    return Figure(
        name="nomogram",
        title="Nomogram",
        reading="Find each variable's value, and read its points straight above. Add them up, "
        "find that total, and read the prediction straight below.",
        key=sentences(
            "The longer a variable's line, the more it can move the prediction. An effect that "
            "turns goes on in a new line, and so do levels that would crowd each other.",
            "Only values that were common enough in the study are marked.",
        ),
        panels=[panel(_chart(), "nomogram")],
        tables={"nomogram": table},
        models=names,
    )


def _suits(model: Model) -> bool:
    """Say whether the model is one small sum. A card is left out, since it has its own points."""
    has_one_sum = len(model.intercept) == 1 or model.kind.abilities.thresholds
    levels = [len(one.levels) for one in model.variables if isinstance(one, Categorical)]
    is_small = 0 < len(model.variables) <= _MOST_RULERS and max([0, *levels]) <= _MOST_RULER_LEVELS
    return has_one_sum and is_small and not model.pairs and model.per_point is None


def _marks(model: Model, dataset: Dataset) -> Iterator[dict[str, Any]]:
    """Give the titles and ticks from the top down, with places from 0 to 100."""
    shown = zip(model.variables, with_labels(model).variables, strict=True)
    own = [ruler for one, named in shown for ruler in _rulers(model, one, named, dataset)]
    reaches = [high - low for low, high in (ruler.ends for ruler in own)]
    if not any(reaches):
        return
    longest, whole, least = max(reaches), sum(reaches), sum(ruler.ends[0] for ruler in own)
    total = 10 * math.ceil(10 * whole / longest - 1e-9)
    rulers = [
        _Ruler("Points", [_round_numbers(0, 100)]),
        *(ruler.scaled(ruler.ends[0], longest) for ruler in own),
        _Ruler("Total points", [_round_numbers(0, total)]).scaled(0, total),
        *(
            ruler.scaled(least, longest * total / 100)
            for ruler in _predictions(model, least, least + whole)
        ),
    ]
    rows = count()
    for index, ruler in enumerate(rulers):
        part = {"ruler": ruler.title, "is_variable": 0 < index <= len(own)}
        for text in textwrap.wrap(ruler.title, _TITLE_LETTERS):
            yield part | {"row": next(rows), "kind": "title", "label": text, "width": 0}
        for line in (*ruler.scales, *_spaced(ruler.levels)):
            row = part | {"row": next(rows), "kind": "tick"}
            for label, width in _widths_needed(line).items():
                where = {"place": line[label], "inward": _inward(label, line[label])}
                yield row | {"label": label, "width": width, **where}


def _rulers(model: Model, one: Predictor, named: Predictor, dataset: Dataset) -> Iterator[_Ruler]:
    """Give a variable's contributions. Its levels and steps are those of a card."""
    if isinstance(one, Categorical) or isinstance(one.shape, Steps):
        for title, own in bands(named):
            yield _Ruler(title, levels={b.label: b.value for b in own if b.share != 0})
        return
    numbers = ValueDistribution.of(one, dataset).points(one)
    apart = {f"exactly {number_text(each.number)}": each.value[0] for each in one.specials}
    if one.blank_share and not model.imputes(one):
        apart["not measured"] = one.blank[0]
    yield _Ruler(named.name, list(_runs(one, numbers)), apart)


def _runs(variable: Numeric, numbers: Floats) -> Iterator[Places]:
    """Give a line for each stretch over which the effect only rises, or only falls."""
    signs = np.sign(np.diff(values_at(variable, numbers)[:, 0]).round(12))
    moving = np.flatnonzero(signs)
    turns = moving[1:][np.diff(signs[moving]) != 0]
    for first, last in pairwise(numbers[[0, *turns, -1]].tolist()):
        ticks = _round_numbers(first, last)
        places = values_at(variable, list(ticks.values()))[:, 0].tolist()
        yield dict(zip(ticks, places, strict=True))


def _round_numbers(low: float, high: float) -> Places:
    """Give the two ends, the round numbers between them, and then those halfway."""
    coarse = round_step((high - low) / 10)
    steps = [coarse, coarse / 2] if round_step(coarse / 2) == coarse / 2 else [coarse]
    between = (one for step in steps for one in multiples(step, low, high) if low < one < high)
    ends = (float(f"{end:.6g}") for end in (low, high))
    return {amount(number): float(number) for number in (*ends, *between)}


def _predictions(model: Model, least: float, most: float) -> Iterator[_Ruler]:
    """Place round predictions by the sum of contributions that gives each."""
    link, titles = model.kind.link, [model.meaning]
    if model.kind.abilities.thresholds:
        classes = model.labels.values(model.targets[0], model.classes)
        target = model.labels.name(model.targets[0])
        link, titles = LOGIT, [f"probability that {target} is above {c}" for c in classes[:-1]]
    elif model.exposure:
        titles = [f"{model.meaning} per unit of {model.labels.name(model.exposure)}"]
    for title, intercept in zip(titles, model.intercept, strict=True):
        low, high = link.mean(intercept + np.array([least, most])).tolist()
        if model.kind.abilities.probabilities:
            ticks = {f"{one:g}%": one / 100 for one in _PERCENTS}
            if sum(low <= one <= high for one in ticks.values()) < 4:
                ticks = {f"{k}%": v / 100 for k, v in _inner(100 * low, 100 * high).items()}
        elif link.is_identity or high < 10 * low:
            ticks = _inner(low, high)
        else:
            ticks = {amount(one): one for one in log_ticks([low, high], 16)}
        floor = next((one for one in model.floors if one is not None), -np.inf)
        ticks = {label: one for label, one in ticks.items() if max(low, floor) <= one <= high}
        if ticks:
            places = link.linear(np.array(list(ticks.values()))) - intercept
            line = dict(zip(ticks, places.tolist(), strict=True))
            yield _Ruler(capitalised(title.removeprefix("the ")), [line])


def _inner(low: float, high: float) -> Places:
    """Leave out the ends, which are no round numbers."""
    return dict(list(_round_numbers(low, high).items())[2:]) if low < high else {}


def _spaced(levels: Places) -> list[Places]:
    """Spread levels over as many lines as a phone needs."""
    lines: list[Places] = []
    for label, place in sorted(levels.items(), key=lambda item: item[1]):
        roomy = next((one for one in lines if _fits(label, place, one, _WIDTHS[0])), None)
        if roomy is None:
            lines.append(roomy := {})
        roomy[label] = place
    return lines


def _widths_needed(line: Places) -> dict[str, int]:
    """Give the width of chart from which each tick has room. One that never has is left out."""
    needed: dict[str, int] = {}
    for width in _WIDTHS:
        for label, place in line.items():
            if _fits(label, place, {other: line[other] for other in needed}, width):
                needed[label] = 0 if width == _WIDTHS[0] else width
    return needed


def _inward(label: str, place: float) -> float:
    """Give the pixels by which a centred label must move to stay within a phone's chart."""
    half, pixel = _LETTER_WIDTH * len(label) / 2, place / 100 * _WIDTHS[0]
    return max(half - pixel, 0) + min(_WIDTHS[0] - pixel - half, 0)


def _fits(label: str, place: float, others: Places, width: int) -> bool:
    def centre(text: str, at: float) -> float:
        return at / 100 * width + _inward(text, at)

    return all(
        abs(centre(label, place) - centre(other, at))
        >= _LETTER_WIDTH * len(label + other) / 2 + _LABEL_GAP
        for other, at in others.items()
    )


@cached_chart
def _chart() -> Layers:
    # A picture file's panel has no signal `width` of its own.
    room = f"(width || {_WIDTHS[1]})"
    rows = source(where=f"datum.model == model && datum.width <= {room}").encode(
        alt.Y("row:O", axis=None),
        color=alt.condition("datum.is_variable", alt.value(BLUE), alt.value(INK)),
    )
    x = alt.X("place:Q", axis=None, scale=alt.Scale(domain=[0, 100], nice=False, padding=2))
    titles, ticks = (rows.transform_filter(f"datum.kind == '{k}'") for k in ("title", "tick"))
    lines = ticks.transform_joinaggregate(last="max(place)", groupby=["row"])
    return alt.layer(
        titles.mark_text(x=0, dy=5, align="left", fontWeight="bold", fontSize=12).encode(
            text="label:N"
        ),
        lines.mark_rule(yOffset=-7, strokeWidth=1.5).encode(x, x2="last:Q"),
        ticks.mark_tick(yOffset=-5, size=8, thickness=1.5, opacity=1).encode(x),
        ticks.mark_text(dy=6, dx=alt.ExprRef("datum.inward")).encode(
            x, text="label:N", color=alt.value(GREY)
        ),
    ).properties(height=alt.Step(23))
