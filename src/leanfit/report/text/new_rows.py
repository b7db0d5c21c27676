"""Say how new rows differ from the training rows, and what an update did to a model."""

from typing import TYPE_CHECKING

from leanfit.metrics.performance import Performance
from leanfit.report.text.formats import (
    count,
    listing,
    named_or_counted,
    percent,
    prediction,
    sentences,
)
from leanfit.report.text.names import mean_name, rows_text
from leanfit.validation.monitor import Monitored

if TYPE_CHECKING:
    from leanfit.validation.update import Updated


def update_changes(updated: "Updated") -> str:
    shifted = "The model was shifted to be right on average in these rows"
    if not updated.slope_changed:
        return f"{shifted}. They give no clear reason to change its slope."
    factors = f"{updated.slopes[0]:.2f}"
    if targets := updated.before.performance.per_target:
        each = zip(targets, updated.slopes, strict=True)
        factors = listing([f"{slope:.2f} for {name}" for name, slope in each])
    return f"{shifted}, and its effects multiplied by {factors}."


def update_basis(updated: "Updated") -> str:
    return (
        f'On {rows_text(updated.before.outcome)}; 95% intervals. Under "after", each row is '
        "predicted by an update that was made without it:"
    )


def before_and_after(updated: "Updated") -> dict[str, Performance]:
    """Return the two performances by their headings, or two for each of several targets."""
    before = updated.before.performance
    columns = {"before": before, "after": updated.after}
    if not before.per_target:
        return columns
    return {
        f"{name} {when}": performance.per_target[name]
        for name in before.per_target
        for when, performance in columns.items()
    }


def shifts_reading(monitored: Monitored) -> str:
    """Give the headline for rows that have no outcome yet."""
    shifts, model, parts = monitored.shifts, monitored.model, monitored.subgroup_shifts
    mean, names = prediction(shifts.mean_prediction, model), model.labels.names(shifts.shifted)
    flagged = "" if shifts.flagged is None else f", and {percent(shifts.flagged)} are flagged"
    moved = sum(bool(one.shifts.shifted) for one in parts)
    return sentences(
        f"On {count(shifts.rows, 'row')} with no outcome, {mean_name(model)} is {mean}{flagged}.",
        f"There is a shift in {named_or_counted(names, 'variable')}."
        if names
        else "As a whole, they show no clear shift since training.",
        f"{moved} of {len(parts)} subgroups show{'s' * (moved == 1)} a shift." if moved else "",
        "This model does not record its predictions in training, so only its variables are "
        "compared."
        if model.variables and shifts.predictions is None
        else "",
    )
