"""Notes on the rows whose prediction rests on a value unlike any in training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from leanfit.arrays import Ints
from leanfit.data.table import Table
from leanfit.expression.nodes import Among, Cell, Node, call
from leanfit.model.definition.fields import Categorical, ModelData, Numeric
from leanfit.model.definition.shapes import number_text
from leanfit.model.prediction.rows import Rows

# A value is far if it lies outside the training range by this share of that range's width. The
# figure is a judgement, and it changes only the notes.
_FAR_MARGIN = 0.25
MOST_NOTES = 5  # A wide model could otherwise write thousands of notes into one cell.
MORE_NOTES = "and more"


@dataclass(frozen=True)
class NoteRule:
    """A note, and when a row gets it."""

    variable: str
    reason: str
    condition: Node
    advice: str = ""  # This says what the prediction assumed, and what to check.
    training_share: float = 0.0  # This share of the training rows would have got it.

    @property
    def text(self) -> str:
        # The reason leads, so that a spreadsheet never takes a name such as =1+1 for a formula.
        return f"{self.reason} in {self.variable}"


@dataclass(frozen=True)
class Note:
    """The rows of a table that one rule marked."""

    variable: str
    text: str
    rows: Ints  # These are positions in the table.
    surprising: bool  # Far more rows are marked than training would suggest.


def _usual_range(variable: Numeric) -> tuple[float, float]:
    """Give the range of the values that are not far from the training rows."""
    low, high = variable.range
    margin = _FAR_MARGIN * high - _FAR_MARGIN * low
    return low - margin, high + margin


def note_rules(model: ModelData) -> Iterator[NoteRule]:
    for variable in model.variables:
        if isinstance(variable, Numeric):
            yield from _number_rules(variable)
        else:
            yield _level_rule(variable)
        if isinstance(variable, Numeric) and variable.blank_codes:
            code = number_text(variable.blank_codes[0].number)
            reason = f"blank (training may have written it as {code})"
            advice = f"It counts as a blank, though the study may have written that as {code}."
            yield NoteRule(variable.name, reason, Cell(variable.name, "blank"), advice)
        elif variable.blank_share == 0:
            advice = "It was never blank in the study, so an average value is assumed."
            yield NoteRule(
                variable.name, "blank (none in training)", Cell(variable.name, "blank"), advice
            )


def _number_rules(variable: Numeric) -> Iterator[NoteRule]:
    name, number = variable.name, Cell(variable.name, "number")
    specials = tuple(one.number for one in variable.specials)
    ordinary = [call("not", Among(number, specials))] if specials else []

    def rule(reason: str, *conditions: Node, limit: float | None = None) -> NoteRule:
        tests, assumed = [*conditions, *ordinary], "so the prediction is a guess"
        if limit is not None:
            assumed = f"so it counts as {number_text(limit)}"
        advice = f"This is beyond what the study saw, {assumed}. Check the units."
        return NoteRule(name, reason, call("and", *tests) if len(tests) > 1 else tests[0], advice)

    # Users filter their rows by these texts, so the wording stays as it was released.
    low, high = _usual_range(variable)
    if variable.low is None:
        yield rule("value far below the training range", call("<", number, low))
    else:
        if variable.low < low:
            unclipped = call(">=", number, variable.low)
            yield rule("value far below the training range", call("<", number, low), unclipped)
        yield rule(
            f"low value held at {number_text(variable.low)}",
            call("<", number, variable.low),
            limit=variable.low,
        )
    if variable.high is None:
        yield rule("value far above the training range", call(">", number, high))
    else:
        if variable.high > high:
            unclipped = call("<=", number, variable.high)
            yield rule("value far above the training range", call(">", number, high), unclipped)
        yield rule(
            f"high value held at {number_text(variable.high)}",
            call(">", number, variable.high),
            limit=variable.high,
        )


def _level_rule(variable: Categorical) -> NoteRule:
    name = variable.name
    if variable.separator:
        reason = "rare or unseen answer" if variable.pooled_share else "unseen answer"
        return NoteRule(
            name, reason, Cell(name, "stray"), "That answer adds nothing.", variable.pooled_share
        )
    if variable.numbered:
        known = Among(Cell(name, "number"), tuple(map(float, variable.levels)))
    else:
        known = Among(Cell(name, "level"), tuple(variable.levels))
    unnamed = call("not", call("or", Cell(name, "blank"), known))
    reason = "rare or unseen level" if variable.pooled_share else "unseen level"
    taken = "the rare levels together" if variable.pooled_share else "an average level"
    advice = f"It counts as {'the nearest level' if variable.nearest else taken}."
    return NoteRule(name, reason, unnamed, advice, variable.pooled_share)


def find_notes(model: ModelData, table: Table) -> tuple[Note, ...]:
    rules = list(note_rules(model))
    flagged = Rows(model, table).evaluate([rule.condition for rule in rules])
    notes = []
    for rule, marks in zip(rules, flagged, strict=True):
        if count := np.count_nonzero(marks):
            # New rows also bring rare levels of their own, so twice the share is no surprise.
            # Beyond that, a count must pass three of its Poisson standard deviations.
            usual = 2 * rule.training_share * len(table)
            surprising = not usual or count > usual + 3 * usual**0.5 + 1
            notes.append(Note(rule.variable, rule.text, np.flatnonzero(marks), surprising))
    return tuple(notes)


def notes_by_row(notes: Sequence[Note], rows: int) -> NDArray[np.object_]:
    """Join each row's notes into one text, which is empty where there are none."""
    texts = np.full(rows, "", dtype=object)
    counts = np.zeros(rows, dtype=int)
    for note in notes:
        earlier = counts[note.rows]
        texts[note.rows[earlier == 0]] = note.text
        texts[note.rows[(earlier > 0) & (earlier < MOST_NOTES)]] += "; " + note.text
        texts[note.rows[earlier == MOST_NOTES]] += "; " + MORE_NOTES
        counts[note.rows] += 1
    return texts


def count_notes(notes: Sequence[Note], rows: int) -> str | None:
    """Say in one sentence how many rows are flagged, and chiefly why."""
    notes = [note for note in notes if note.surprising]
    if not notes:
        return None
    flagged = len(np.unique(np.concatenate([note.rows for note in notes])))
    commonest = sorted(notes, key=lambda note: -len(note.rows))
    reasons = [f"{note.text} ({len(note.rows):,})" for note in commonest[:MOST_NOTES]]
    if len(notes) > MOST_NOTES:
        reasons.append(f"and {len(notes) - MOST_NOTES:,} more")
    verb = "holds" if flagged == 1 else "hold"
    return (
        f"{flagged:,} of {rows:,} rows {verb} a value unlike any in training: {'; '.join(reasons)}."
    )
