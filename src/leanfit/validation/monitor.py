"""What can be said of new rows before their outcomes are known: how far they have shifted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from leanfit.data.cells import Cells
from leanfit.data.names import Names
from leanfit.data.roles.column_options import find_each, given_orders
from leanfit.data.table import BLANK, FEWEST_NAMED_ROWS, Table
from leanfit.data.values.columns import limit_findings, read_levels
from leanfit.data.wording import count, listing, quoted
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer, Finding
from leanfit.model.fitted import Model
from leanfit.model.prediction.inputs import typed_table
from leanfit.model.prediction.notes import Note, count_notes, find_notes
from leanfit.model.prediction.predict import linear_predictor
from leanfit.settings import ValidationOptions
from leanfit.study.scoring.subgroups import each_subgroup, subgroups
from leanfit.validation.drift import Drift, prediction_drift, variable_drift

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Shifts:
    """How far some rows are from training. No row is weighted, here or in the model's shares."""

    rows: int
    mean_prediction: float  # This is of the first target or the last class, per unit of exposure.
    flagged: float | None  # This share reaches the model's threshold.
    predictions: Drift | None  # An older model did not record its predictions.
    variables: tuple[Drift, ...]  # The largest index comes first.

    @classmethod
    def of(cls, model: Model, table: Table) -> Self:
        linear = linear_predictor(model, table)
        means = model.kind.link.mean(linear)[:, -1 if model.kind.abilities.classes else 0]
        if model.floors and model.floors[0] is not None:
            means = means.clip(model.floors[0])
        flagged = None if model.threshold is None else float((means >= model.threshold).mean())
        moved = prediction_drift(model, linear)
        return cls(len(table), float(means.mean()), flagged, moved, variable_drift(model, table))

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


@dataclass(frozen=True, repr=False)
class Monitored:
    """What `validate` gives for rows that have no outcome."""

    model: Model
    shifts: Shifts
    subgroup_shifts: tuple[SubgroupShifts, ...]
    findings: tuple[Finding, ...]

    @property
    def drift(self) -> tuple[Drift, ...]:
        return self.shifts.variables

    def table(self) -> "pd.DataFrame":
        """Tabulate the population stability index of the predictions and of each variable."""
        import pandas as pd

        rows = [(one.variable, one.index, one.shift) for one in self.shifts.each]
        return pd.DataFrame(rows, columns=["variable", "psi", "shift"]).set_index("variable")

    def __repr__(self) -> str:
        rows, shifted = count(self.shifts.rows, "row"), self.shifts.shifted
        return f"<leanfit check of {rows} with no outcome; shifted: {listing(shifted) or 'none'}>"


def has_no_outcome(model: Model, cells: Cells, options: ValidationOptions) -> bool:
    """Say whether no row has an outcome. A column that the user named must be there."""
    names = Names(cells.names)
    found = [names.get(target) for target in options.target or model.targets]
    if options.blank_means is not None or (options.target and None in found):
        return False
    columns = (read_levels(cells, name, model.missing_codes) for name in found if name)
    return all((column.codes == BLANK).all() for column in columns)


def monitor(model: Model, cells: Cells, options: ValidationOptions) -> Monitored:
    if not len(cells):
        raise InputError("The table has no rows, so there is nothing to compare with training.")
    at_limit: dict[str, int] = {}
    table = typed_table(model, cells, at_limit, exposed=False)
    shifts = Shifts.of(model, table)
    findings = (
        _no_outcome(model, Names(cells.names), options),
        *shift_findings(model, shifts, find_notes(model, table)),
        *cells.findings,
        *limit_findings(at_limit),
    )
    by = subgroups_of(model, cells, options)
    return Monitored(model, shifts, subgroup_shifts(model, table, by), findings)


def subgroups_of(model: Model, cells: Cells, options: ValidationOptions) -> Table | None:
    names, inquiry = Names(cells.names), Inquiry()
    orders = given_orders(names, options.ordered, inquiry)
    inquiry.stop_if_asked()
    return subgroups(cells, find_each(names, options.by, "by"), model.missing_codes, orders)


def subgroup_shifts(model: Model, table: Table, by: Table | None) -> tuple[SubgroupShifts, ...]:
    return tuple(
        SubgroupShifts(column, level, Shifts.of(model, table.take(rows)))
        for column, level, rows in each_subgroup(by)
        if len(rows) >= FEWEST_NAMED_ROWS
    )


def shift_findings(model: Model, shifts: Shifts, notes: Sequence[Note]) -> Iterator[Finding]:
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


def _no_outcome(model: Model, names: Names, options: ValidationOptions) -> Finding:
    first, *others = targets = options.target or model.targets
    close = [] if others or names.get(first) else names.close(first)
    return Finding(
        "no-outcome",
        tuple(targets),
        f"No row has a value of {listing(targets)}, so nothing here says how well the model "
        "predicts. If the outcome is in a column of another name, name that.",
        tuple(
            Answer(f"The outcome is in {quoted(name)}", {"target": name})
            for name in close
            if name not in model.columns
        ),
        about=("target",),
    )
