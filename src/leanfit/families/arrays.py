"""Make outcomes from the arrays that the estimators are given."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.reading.formats.frames import cell_text
from leanfit.data.values.scale_words import known_order
from leanfit.errors import InputError
from leanfit.families.catalogue import (
    BINARY,
    COUNT,
    MULTICLASS,
    ORDINAL,
    REGRESSION,
    SURVIVAL,
    family_of,
)
from leanfit.families.classes import MOST_CLASSES
from leanfit.families.reading.events import usual_event
from leanfit.families.regression import RegressionReader
from leanfit.families.survival import SurvivalReader
from leanfit.settings import Options


def of_classes(
    names: tuple[str, ...], y: Any, ranked: Sequence[Any] | None, family: str | None
) -> tuple[Outcome, Ints]:
    """Return a classifier's outcome, and the code in it of each of y's sorted classes.

    `ranked` lists the classes from the lowest, if y's type gives them an order.
    """
    classes, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if len(classes) > MOST_CLASSES:
        raise InputError(f"y has {len(classes):,} classes, and the limit is {MOST_CLASSES}.")
    labels = [cell_text(label) for label in classes]
    if len(classes) == 1:
        raise InputError("y has one class, so there is nothing to predict.")
    if len(classes) == 2:
        event = usual_event(labels, counts)
        places = 1 * (np.arange(2) == event)
        values = places[codes, None].astype(float)
        return Outcome(names, BINARY.name, values, labels[event], (labels[1 - event],)), places

    ordered = family == ORDINAL.name or (family is None and bool(ranked))
    places = _places_in_order(classes, labels, ranked) if ordered else np.arange(len(classes))
    task = ORDINAL.name if ordered else MULTICLASS.name
    in_order = tuple(labels[index] for index in places.argsort())
    return Outcome(names, task, places[codes, None].astype(float), classes=in_order), places


def _places_in_order(classes: Any, labels: Sequence[str], ranked: Sequence[Any] | None) -> Ints:
    """Rank the sorted classes by their given order, as words of a scale, or else as numbers."""
    if not ranked:
        on_a_scale = known_order(labels)
        if len(on_a_scale) == len(labels):
            ranked = classes[on_a_scale].tolist()
    if ranked:
        return np.argsort([ranked.index(value) for value in classes]).argsort()
    if classes.dtype.kind not in "iuf":
        raise InputError(
            "The classes of y are text, and have no order. Give y as an ordered pandas "
            "Categorical, or as numbers."
        )
    return np.arange(len(classes))


def of_numbers(names: tuple[str, ...], values: Floats, family: str | None) -> Outcome:
    """Return a regressor's outcome, from (rows, targets) values."""
    if family != COUNT.name:
        return Outcome(names, REGRESSION.name, values)
    if values.shape[1] > 1 or values.min() < 0:
        raise InputError("With family='count', y is one column that is never negative.")
    return Outcome(names, COUNT.name, values)


def of_times(status: str, happened: Bools, column: str, times: Floats) -> Outcome:
    """Return the outcome of a time to event. `status` and `column` name the two arrays."""
    values = happened[:, None].astype(float)
    return Outcome(
        (status,), SURVIVAL.name, values, "1", ("0",), time=times, columns={"time": column}
    )


def ready(outcome: Outcome, options: Options) -> Outcome:
    """Finish the outcome for a fit, or refuse rows and parameters that allow none."""
    family = family_of(outcome)
    if options.family not in (None, family.name):
        raise InputError(f"This estimator cannot fit this y as family={options.family!r}.")
    if isinstance(family.reader, SurvivalReader):
        if not np.ptp(np.asarray(outcome.time)):
            raise InputError("The time is the same in every row, so no event comes before another.")
        return family.reader.with_horizon(outcome, outcome.columns["time"], options.horizon)
    if options.horizon is not None:
        raise InputError("horizon is for LeanSurvival. Leave it out.")
    if family.likelihood.scarce_rows(outcome) in (0, 1):
        raise InputError("y has one class, or a class of one row or none. Add rows of that class.")
    if not np.ptp(outcome.values, axis=0).all():
        raise InputError("y has only one value, so there is nothing to predict.")
    # Unless more is asked for, a prediction is what `coef_` and `intercept_` say.
    if options.shaping and isinstance(family.reader, RegressionReader):
        return family.reader.with_floors(outcome)
    return outcome
