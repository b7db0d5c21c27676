"""A model of whole points as a card that a person adds up, and the wording of its threshold."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from leanfit.errors import InputError
from leanfit.model.definition.fields import ModelData, Numeric
from leanfit.model.definition.shapes import number_text
from leanfit.model.display.bands import bands
from leanfit.model.display.labels import with_labels

_UNSEEN_MARK = "*"  # This marks an answer that no training row had.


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
        if any(label.endswith(_UNSEEN_MARK) for item in self.items for label, _ in item.rows):
            said += f" No training row had an answer marked {_UNSEEN_MARK}: its points are a guess."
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
            (
                f"{b.label}{_UNSEEN_MARK}" if b.share == 0 else b.label,
                round(b.value / model.per_point),
            )
            for b in own
        )
        items.append(CardItem(name, rows))
        totals = {total + points for total in totals for _, points in rows}
    meaning, rising = model.meaning, sorted(totals)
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
