"""What every export computes for a row, before it is written in any language."""

from collections.abc import Iterator
from dataclasses import dataclass

from leanfit.expression.nodes import Cell, Expression, Step, call, steps_of
from leanfit.model.definition.arithmetic import Arithmetic
from leanfit.model.definition.fields import ModelData, Numeric
from leanfit.model.definition.transform import recentred
from leanfit.model.display.card import card, decision_rule
from leanfit.model.display.scorecard import ScoreScale, score_column
from leanfit.model.export.readings import Reading, readings
from leanfit.model.prediction.intervals import intervals
from leanfit.model.prediction.notes import NoteRule, note_rules
from leanfit.model.prediction.reasons import reason_expressions


@dataclass(frozen=True)
class Program:
    """How to read a row's cells, and the expressions for its results and notes."""

    model: ModelData
    arithmetic: Arithmetic
    readings: list[Reading]
    results: dict[str, Expression]  # These are by column.
    note_rules: list[NoteRule]
    scale: ScoreScale | None = None  # This is the scale of a scorecard's score.

    @classmethod
    def of(
        cls,
        model: ModelData,
        reasons: int = 0,
        scale: ScoreScale | None = None,
        interval: bool = False,
    ) -> "Program":
        # Round origins read well, and survive a spreadsheet's 15 digits.
        model = recentred(model)
        arithmetic = Arithmetic(model, imputing=False)
        results = arithmetic.results() | (intervals(arithmetic) if interval else {})
        results |= score_column(model, scale) | reason_expressions(arithmetic, reasons)
        rules = [*_no_prediction_rules(model), *note_rules(model)]
        return cls(model, arithmetic, readings(model), results, rules, scale)

    @property
    def steps(self) -> list[Step]:
        return steps_of(self.results.values())

    def comments(self, sign: str, *opening: str) -> str:
        """Write what the export says about itself, with the card if the model has points."""
        lines = [*opening, *filter(None, [decision_rule(self.model), caveat(self.model)])]
        if self.model.per_point is not None:
            lines += ["", *card(self.model).text().split("\n")]
        return "\n".join(f"{sign} {one_line(line)}".rstrip() for line in lines)


def _no_prediction_rules(model: ModelData) -> Iterator[NoteRule]:
    """Give the notes that say why a row has no prediction.

    Only exports need these, since `predict` stops with a message instead, or imputes.
    """
    for variable in model.variables:
        if isinstance(variable, Numeric):
            yield NoteRule(variable.name, "not a plain number", Cell(variable.name, "stray"))
            if model.imputes(variable):
                yield NoteRule(
                    variable.name, "blank that needs imputing", Cell(variable.name, "blank")
                )
    if (name := model.exposure) is not None:
        negative = call("<", Cell(name, "number"), 0.0)
        yield NoteRule(name, "not a plain number", Cell(name, "stray"))
        yield NoteRule(name, "blank exposure", Cell(name, "blank"))
        yield NoteRule(name, "negative exposure", negative)


def caveat(model: ModelData) -> str | None:
    """Say how the exports of this model differ from `predict`, if they do."""
    if any(map(model.imputes, model.variables)):
        return (
            "This export leaves out the model's iterative imputation, so it gives no prediction "
            "for a row with a blank number; leanfit predict does."
        )
    return None


def one_line(text: str) -> str:
    """Replace the line ends and control codes that would end a comment."""
    return "".join(character if character.isprintable() else " " for character in text)
