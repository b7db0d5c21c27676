"""State the study's design in sentences, so that anyone can see a wrong reading of the table."""

from collections import defaultdict
from typing import Any

import numpy as np

from leanfit.data.checking.order import order_name
from leanfit.data.outcome import Outcome, Timeline
from leanfit.data.roles.resolve import Roles
from leanfit.data.table import Dataset
from leanfit.data.wording import count, listing, quoted
from leanfit.families.catalogue import family_of
from leanfit.study.splits.given import is_forecast

_MOST_NAMED = 6  # A sentence names so many columns.


def design_of(dataset: Dataset, roles: Roles, held_back: int, cv: Any) -> tuple[str, ...]:
    """Say what a row is, what is predicted, what is held out together, and what was left out."""
    outcome = dataset.outcome
    sentences = [
        _what_a_row_is(dataset),
        _what_is_followed(outcome),
        *family_of(outcome).words.design(outcome),
        _weights(dataset),
        _candidates(dataset),
        _confounds(dataset),
        _markers(roles),
        _blocks(dataset),
        _scales(dataset),
        _held_out_together(dataset, cv),
        _rows_left_out(dataset, roles, held_back),
        _columns_left_out(dataset, roles),
    ]
    # A name such as "Hospital no." brings its own full stop.
    return tuple(one[:-1] if one.endswith("..") else one for one in sentences if one)


def _what_a_row_is(dataset: Dataset) -> str:
    rows, timeline = len(dataset.table), dataset.outcome.timeline
    if timeline and timeline.predict_at:
        return _what_a_visit_is(dataset.outcome, timeline)
    if dataset.groups is not None:
        groups = len(np.unique(dataset.groups))
        if dataset.group_column is None:
            return f"The {rows:,} rows are {groups:,} separate cases, since some repeat another."
        return f"The {rows:,} rows belong to {groups:,} groups, going by {dataset.group_column}."
    if dataset.order is not None:
        return f"The {rows:,} rows follow each other in time, going by {order_name(dataset)}."
    return f"Each of the {rows:,} rows is a separate case."


def _what_a_visit_is(outcome: Outcome, timeline: Timeline) -> str:
    people = f"{len(outcome.by_person):,} people"
    if timeline.person:
        people += f" (by {' and '.join(filter(None, [timeline.person, timeline.site]))})"
    if timeline.predict_at == "every":
        return f"Each of {len(outcome):,} visits by {people} is followed from that visit."
    if timeline.landmark is None:
        return f"Each of {people} is followed from their first visit, with its values alone."
    wait = outcome.labels.duration(timeline.start or timeline.ends[0], timeline.landmark)
    return (
        f"Each of {people} is followed from a landmark, {wait} after their "
        "first visit, with the last values known by then. All were still free of any event."
    )


def _what_is_followed(outcome: Outcome) -> str:
    if (timeline := outcome.timeline) is None:
        return ""
    end = " or else ".join(timeline.ends)
    if timeline.start is None:
        return f"Follow-up ends at {end}."
    if timeline.predict_at:
        return f"A row's values are known at {timeline.start}, and follow-up ends at {end}."
    return (
        f"Follow-up runs from {timeline.start} to {end}, and so does the risk: it does not run "
        "from birth or from an earlier diagnosis."
    )


def _weights(dataset: Dataset) -> str:
    if name := dataset.outcome.columns.get("counts"):
        cells = count(len(np.unique(dataset.source_rows)), "row")
        return f"The study has a row for each person whom {name} counts in {cells} of the table."
    if name := dataset.outcome.columns.get("weights"):
        return f"Rows are weighted by {name}, and any strata of the survey are ignored."
    return ""


def _candidates(dataset: Dataset) -> str:
    names = [variable.name for variable in dataset.table.variables]
    if len(names) <= _MOST_NAMED:
        return f"The model may use {listing(names, _MOST_NAMED)}."
    return f"The model may use {len(names):,} columns."


def _confounds(dataset: Dataset) -> str:
    """Say how each confound was read, which shows a code that was taken for an amount."""
    if dataset.confounds is None:
        return ""
    each = [
        f"{one.name} ({count(len(one.levels), 'level') if one.levels else 'as a curve'})"
        for one in dataset.confounds.variables
    ]
    within = f", within each {dataset.group_column}" if dataset.is_judged_within_groups else ""
    return f"They are judged by what they add to {listing(each, _MOST_NAMED)}{within}."


def _markers(roles: Roles) -> str:
    if not roles.markers:
        return ""
    added = "each of which is then added alone" if roles.markers[1:] else "which is then added"
    return f"The model leaves out {listing(roles.markers, _MOST_NAMED)}, {added} to see its worth."


def _scales(dataset: Dataset) -> str:
    """Name the columns of each scale, so that anyone can see a wrong order."""
    columns = defaultdict(list)
    for one in dataset.table.variables:
        if one.scale:
            columns[one.levels[0], one.levels[one.scale - 1]].append(one.name)
    said = [
        f"{listing(names, 3)} from {quoted(low)} to {quoted(high)}"
        for (low, high), names in columns.items()
    ]
    more = f"; and {count(len(said) - 3, 'other scale')}" if said[3:] else ""
    return f"Answers are taken in order: {'; '.join(said[:3])}{more}." if said else ""


def _blocks(dataset: Dataset) -> str:
    blocks = [f"{name} ({count(len(own), 'column')})" for name, own in dataset.blocks.items()]
    if not blocks:
        return ""
    each = "are each" if blocks[1:] else "is"
    return f"{listing(blocks, _MOST_NAMED)} {each} measured as one block."


def _held_out_together(dataset: Dataset, cv: Any) -> str:
    if cv is not None and not is_forecast(cv, dataset):
        return "It is tested on the rows that the given splitter holds out."
    if dataset.order is not None:
        apart = ", and of other groups" if dataset.group_column else ""
        return (
            f"It is tested on later rows: each period is predicted from rows that are earlier in "
            f"{order_name(dataset)}{apart}. The first period is never predicted."
            f"{_earlier_follow_up(dataset)}"
        )
    if dataset.groups is None:
        return "It is tested on rows that are held out at random."
    if dataset.group_column is None:
        return "It is tested on rows that are held out with their copies."
    return f"It is tested on whole groups of {dataset.group_column} that it has not met."


def _earlier_follow_up(dataset: Dataset) -> str:
    """Say whether a forecast learns from events that came after its period began."""
    if not family_of(dataset.outcome).abilities.timed:
        return ""
    if dataset.outcome.entry is None:
        return " The earlier rows' follow-up is used in full, since no date says when it began."
    return " The earlier rows' follow-up is censored where the period starts."


def _rows_left_out(dataset: Dataset, roles: Roles, held_back: int) -> str:
    parts = []
    if dataset.rows_dropped:
        parts.append(f"{count(dataset.rows_dropped, 'row')} with {_why_dropped(dataset)}")
    if held_back:
        parts.append(f"{count(held_back, 'row')} for a last test, by {listing(list(roles.test))}")
    return f"The study leaves out {', and '.join(parts)}." if parts else ""


def _why_dropped(dataset: Dataset) -> str:
    kinds = {finding.kind for finding in dataset.findings}
    if "no-weights" not in kinds:
        return "no usable outcome"
    columns = dataset.outcome.columns
    zero = f"0 in {columns.get('counts') or columns['weights']}"
    lacking = kinds & {"missing-target", "no-exposure", "no-time"}
    return f"no usable outcome or {zero}" if lacking else zero


def _columns_left_out(dataset: Dataset, roles: Roles) -> str:
    serve_the_splits = (dataset.group_column, dataset.order_column)
    names = [name for name in (*roles.unused, *dataset.set_aside) if name not in serve_the_splits]
    return f"It does not use {listing(names, _MOST_NAMED)}." if names else ""
