"""Measure how far new rows have moved from training, by the population stability index (PSI)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.table import FEWEST_NAMED_ROWS, Table
from leanfit.data.wording import listing
from leanfit.expression.nodes import Cell
from leanfit.findings import Finding
from leanfit.model.definition.fields import Categorical, ModelData, Numeric
from leanfit.model.definition.shapes import number_text
from leanfit.model.prediction.notes import Note, count_notes
from leanfit.model.prediction.predict import linear_predictor
from leanfit.model.prediction.rows import Rows
from leanfit.model.training.statistics import level_bins, number_bins, tick_marks
from leanfit.study.scoring.subgroups import each_subgroup

# These thresholds are a convention of credit scoring.
MODERATE, LARGE = 0.1, 0.25
PREDICTIONS = "the predictions"  # This stands where a variable's name would.


@dataclass(frozen=True)
class Drift:
    """The shift of one variable, or of the predictions, between training and new rows."""

    variable: str
    index: float  # This is Σ (new − training) × ln(new / training), over the bins' shares.
    chance: float  # Sampling alone passes this index 1 time in 100.
    bins: tuple[str, ...]  # Ranges or levels come first, then any unseen levels and blanks.
    training: tuple[float, ...]  # This is each bin's share of the rows.
    new: tuple[float, ...]

    @property
    def shift(self) -> Literal["none", "moderate", "large"]:
        """Grade the index. It must also pass `chance`, since a small table is noisy."""
        if self.index < max(MODERATE, self.chance):
            return "none"
        return "large" if self.index >= LARGE else "moderate"


@dataclass(frozen=True)
class Shifts:
    """How far some rows are from training. No row is weighted, here or in the model's shares."""

    rows: int
    mean_prediction: float  # This is of the first target or the last class, per unit of exposure.
    flagged: float | None  # This share reaches the model's threshold.
    predictions: Drift | None  # An older model did not record its predictions.
    variables: tuple[Drift, ...]  # The largest index comes first.

    @classmethod
    def of(cls, model: ModelData, table: Table) -> Self:
        linear = linear_predictor(model, table)
        means = model.kind.link.mean(linear)[:, -1 if model.kind.abilities.classes else 0]
        if model.floors and model.floors[0] is not None:
            means = means.clip(model.floors[0])
        flagged = None if model.threshold is None else float((means >= model.threshold).mean())
        moved = _prediction_drift(model, linear)
        return cls(len(table), float(means.mean()), flagged, moved, _variable_drift(model, table))

    @property
    def each(self) -> tuple[Drift, ...]:
        return (self.predictions, *self.variables) if self.predictions else self.variables

    @property
    def shifted(self) -> list[str]:
        return [one.variable for one in self.each if one.shift != "none"]


@dataclass(frozen=True)
class SubgroupShifts:
    column: str
    level: str
    shifts: Shifts


def subgroup_shifts(model: ModelData, table: Table, by: Table | None) -> tuple[SubgroupShifts, ...]:
    return tuple(
        SubgroupShifts(column, level, Shifts.of(model, table.take(rows)))
        for column, level, rows in each_subgroup(by)
        if len(rows) >= FEWEST_NAMED_ROWS
    )


def shift_findings(model: ModelData, shifts: Shifts, notes: Sequence[Note]) -> Iterator[Finding]:
    if shifted := [one for one in shifts.each if one.shift != "none"]:
        named = listing([f"{one.variable} ({one.index:.2f})" for one in shifted])
        message = f"Shifted since training, by population stability index: {named}."
        if model.prevalence is not None:
            message += (
                " The training rows were chosen as cases and controls, so the rows of a population "
                "differ from them even if nothing has changed. Watch whether the index grows."
            )
        variables = tuple(one.variable for one in shifted if one is not shifts.predictions)
        yield Finding("drift", variables, message)
    if counted := count_notes(notes, shifts.rows):
        yield Finding("unusual", tuple(dict.fromkeys(note.variable for note in notes)), counted)


def _variable_drift(model: ModelData, table: Table) -> tuple[Drift, ...]:
    """Measure the drift of each of the model's variables, and give the largest first."""
    rows, found = Rows(model, table), []
    for one in model.variables:
        if isinstance(one, Categorical) and one.separator:
            found.append(_most_moved_answer(one, rows, model.rows))
            continue
        bins = _number_bins(one, rows) if isinstance(one, Numeric) else _level_bins(one, rows)
        labels, shares, places = bins
        labels, shares = [*labels, "(blank)"], [*shares, one.blank_share]
        counts = np.bincount(places, minlength=len(labels))
        found.append(_compare(one.name, labels, shares, counts, model.rows))
    return tuple(sorted(found, key=lambda one: -one.index))


def _prediction_drift(model: ModelData, linear: Floats) -> Drift | None:
    """Compare (rows, outputs) sums with those of training. Of several, give the most moved."""
    found = []
    for bins, sums in zip(model.sum_bins, (linear - model.intercept).T, strict=False):
        counts = np.bincount(np.searchsorted(bins.edges, sums), minlength=len(bins.shares))
        labels = [f"band {place} of {len(counts)}" for place in range(1, len(counts) + 1)]
        found.append(_compare(PREDICTIONS, labels, list(bins.shares), counts, model.rows))
    return max(found, key=lambda one: one.index, default=None)


# These are the labels and training shares of all bins but that of blanks, and each row's bin.
_Bins = tuple[list[str], list[float], Ints]


def _number_bins(variable: Numeric, rows: Rows) -> _Bins:
    edges, [numbers] = variable.edges, rows.evaluate([Cell(variable.name, "number")])
    labels = [f"up to {edge:.6g}" for edge in edges]
    labels += [f"over {edges[-1]:.6g}" if edges else "any value"]
    labels += [number_text(special.number) for special in variable.specials]
    shares = [*variable.shares, *(special.share for special in variable.specials)]
    return labels, shares, number_bins(variable, numbers, edges, "left")


def _level_bins(variable: Categorical, rows: Rows) -> _Bins:
    other = "(rare or unseen level)" if variable.pooled_share else "(unseen level)"
    shares = [*(variable.shares[level] for level in variable.levels), variable.pooled_share]
    return [*variable.levels, other], shares, level_bins(variable, rows)


def _most_moved_answer(variable: Categorical, rows: Rows, training_rows: int) -> Drift:
    """Give the drift of the answer that has moved most, in a variable of ticks.

    A row can hold several answers, so each is compared with the rows that lack it.
    """
    answers = [*variable.levels, "(other answer)", "(blank)"]
    shares = [*map(variable.shares.__getitem__, variable.levels), variable.pooled_share]
    shares.append(variable.blank_share)
    found = []
    for answer, share, marks in zip(answers, shares, tick_marks(variable, rows), strict=True):
        labels, counts = [answer, f"not {answer}"], np.bincount(~marks, minlength=2)
        found.append(_compare(variable.name, labels, [share, 1 - share], counts, training_rows))
    return max(found, key=lambda one: one.index)


def _compare(
    name: str, labels: list[str], shares: list[float], counts: Ints, training_rows: int
) -> Drift:
    """Compute the index from each bin's share in training and its count in the new rows."""
    from scipy.special import chdtri

    used = (np.array(shares) > 0) | (counts > 0)
    rows = counts.sum()
    training, new = np.array(shares)[used], counts[used] / rows
    # An empty bin counts as half a row or, if that is less, as its share in the other sample.
    half_row = 0.5 / rows, 0.5 * (1 / training_rows)
    after = np.where(new > 0, new, np.minimum(half_row[0], training))
    before = np.where(training > 0, training, np.minimum(half_row[1], new))
    index = float(((after - before) * np.log(after / before)).sum())
    # Without a shift the index is (1/n + 1/m) × χ² on bins − 1 degrees of freedom.
    chance = 2 * sum(half_row) * float(chdtri(max(used.sum() - 1, 1), 0.01))
    bins = tuple(label for label, is_used in zip(labels, used, strict=True) if is_used)
    return Drift(name, index, chance, bins, tuple(training.tolist()), tuple(new.tolist()))
