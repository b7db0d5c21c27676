"""Monitor a model on rows whose outcomes are not known yet, where only drift can be measured."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from leanfit.data.cells import Cells
from leanfit.data.names import Names
from leanfit.data.roles.column_options import find_each, given_orders
from leanfit.data.table import BLANK, Table
from leanfit.data.values.columns import limit_findings, read_levels
from leanfit.data.wording import count, listing, quoted
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer, Finding
from leanfit.model.fitted import Model
from leanfit.model.prediction.inputs import typed_table
from leanfit.model.prediction.notes import find_notes
from leanfit.settings import ValidationOptions
from leanfit.study.scoring.subgroups import subgroups
from leanfit.validation.drift import Drift, Shifts, SubgroupShifts, shift_findings, subgroup_shifts

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Monitored:
    """What `leanfit.validate` returns for rows that have no outcome.

    Attributes
    ----------
    model : Model
        The model that was monitored.
    drift : tuple of Drift
        How far each variable has moved since training.
    shifts : Shifts
        That drift, with the mean and the drift of the predictions.
    subgroup_shifts : tuple of SubgroupShifts
        The same in each subgroup of the option `by`.
    findings : tuple of Finding
        What the reader should know about these rows.
    """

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
    table = typed_table(model, cells, at_limit, with_exposure=False)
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
    """Give each row's subgroups under the option `by`, whether or not it has an outcome."""
    names, inquiry = Names(cells.names), Inquiry()
    orders = given_orders(names, options.ordered, inquiry)
    inquiry.stop_if_asked()
    return subgroups(cells, find_each(names, options.by, "by"), model.missing_codes, orders)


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
