"""Find the unit of follow-up, and put each row's time of entry on that scale.

A forecast needs the entries to censor its training rows where the tested period starts.
"""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from leanfit.data.labels import Labels
from leanfit.data.names import words
from leanfit.data.outcome import Outcome
from leanfit.data.timeline.moments import Moments, moments_among
from leanfit.data.values.columns import Column
from leanfit.data.values.dates import moments_of
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

DAYS_IN = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
_LAST_YEAR = 2200  # Larger numbers on a calendar count days.
# This is a judgement: a longer follow-up is in days. So many months are fifty years, and follow-up
# that long is not kept in weeks.
_ONLY_DAYS = 600
# The unit that brings the longest follow-up nearest to these five years is offered first.
_TYPICAL_DAYS = 1826


def with_entries(
    outcome: Outcome, order: str, columns: Mapping[str, Column], time_unit: str | None
) -> tuple[Outcome, list[Finding]]:
    """Note when each row's follow-up began, if the column `order` tells."""
    times, clock = np.asarray(outcome.time), outcome.columns["time"]
    start = (outcome.timeline.start if outcome.timeline else None) or ""
    moments = moments_among({name: columns[name] for name in (order, start) if name in columns})
    began = moments.get(order) or Moments(moments_of(columns[order]), dates=False, calendar=False)
    known = ~np.isnan(began.values)
    # A row with no time takes that of the row above, as it did when the rows were ranked.
    entry = began.values[known][np.maximum(known.cumsum() - 1, 0)]
    if order == start:
        return replace(outcome, entry=entry), []

    order_unit = _unit_of(order, began)
    if order_unit is None:
        if np.ptp(entry) < np.median(times):  # These are waves or batches, and no clock.
            return outcome, []
        assumed = f"{order} is taken to be on the scale of {clock}"
        return replace(outcome, entry=entry), [_assuming(assumed, order)]

    unit = time_unit or (
        _unit_of(start, moments[start]) if start in moments else _named_unit(clock)
    )
    findings = []
    if unit is None:
        if times.max() <= _ONLY_DAYS:
            raise _which_unit(clock, order, times.max())
        unit = "days"
        findings.append(_assuming(f"{clock} is taken to be in days", clock))
    return replace(outcome, entry=entry * DAYS_IN[order_unit] / DAYS_IN[unit]), findings


def with_clock(outcome: Outcome, time_unit: str | None, durations: Collection[str]) -> Outcome:
    """Return the outcome with the unit of follow-up among its labels.

    `durations` are the columns that the file stored as spans of time.
    """
    if "time" not in outcome.columns:
        return outcome
    unit = _stated_unit(outcome, time_unit, durations)
    return replace(outcome, labels=Labels(columns=outcome.labels.columns, time_unit=unit))


def _stated_unit(outcome: Outcome, time_unit: str | None, durations: Collection[str]) -> str:
    """Return the unit that dates, the option, a type, a label or a name gives, in that order."""
    clock = outcome.columns["time"]
    if clock.startswith("days since"):  # The table held dates.
        return "days"
    if time_unit:
        return time_unit
    end = outcome.timeline.ends[0] if outcome.timeline else clock
    if end in durations:
        return "days"
    label = outcome.labels.label(end)
    # A name such as surv_5_years tells where follow-up was cut, and not its unit.
    names = [name for name in (end, label.name) if not any(map(str.isdigit, name))]
    return next(filter(None, map(_named_unit, [label.unit, *names])), "")


def _named_unit(name: str) -> str | None:
    said = {word.removesuffix("s") + "s" for word in words(name)}
    return next((unit for unit in DAYS_IN if unit in said), None)


def _unit_of(name: str, moments: Moments) -> str | None:
    if moments.dates or moments.calendar:
        are_years = not moments.dates and np.nanmax(moments.values) < _LAST_YEAR
        return "years" if are_years else "days"
    return _named_unit(name)


def _assuming(assumed: str, name: str) -> Finding:
    message = f"To end the follow-up of earlier rows where a tested period starts, {assumed}."
    return Finding("time-unit", (name,), message)


def _which_unit(clock: str, order: str, longest: float) -> InputError:
    units = sorted(DAYS_IN, key=lambda unit: abs(np.log(longest * DAYS_IN[unit] / _TYPICAL_DAYS)))
    return InputError(
        f"What is the unit of {clock}? Later rows are predicted from what was known by then, so "
        f"follow-up must be laid along {order}.",
        *(Answer(f"{clock} is in {unit}", {"time_unit": unit}) for unit in units),
        kind="time-unit",
        variables=[clock],
    )
