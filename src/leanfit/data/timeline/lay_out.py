"""Turn any layout of follow-up into one row for each prediction, with one column of time."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from leanfit.arrays import Floats, Ints
from leanfit.data.cells import Cells
from leanfit.data.outcome import Outcome, Timeline
from leanfit.data.roles.column_options import ColumnOption
from leanfit.data.roles.resolve import Roles
from leanfit.data.timeline import questions
from leanfit.data.timeline.carry import carried_forward
from leanfit.data.timeline.histories import Histories, StudyRows
from leanfit.data.timeline.moments import TIME_DIGITS
from leanfit.data.timeline.other_times import known_at_the_end
from leanfit.data.timeline.people import PersonIds
from leanfit.data.timeline.reading import FollowUpTable
from leanfit.data.timeline.visits import with_final_ends
from leanfit.data.wording import count, listing
from leanfit.errors import InputError
from leanfit.findings import Finding


@dataclass(frozen=True)
class LaidOut:
    """A table with one row for each prediction.

    Attributes
    ----------
    clock
        The column that holds the time from the moment of prediction.
    timeline
        How the table was recorded, or None if it came in this form.
    no_predictors
        The columns that served the layout, or that tell when follow-up ended.
    people : (rows,)
        Whose each row is, where a person may have several.
    """

    cells: Cells
    clock: str
    timeline: Timeline | None = None
    no_predictors: Collection[str] = ()
    people: Ints | None = None
    findings: tuple[Finding, ...] = ()

    def groups(self, given: ColumnOption) -> ColumnOption:
        """Return the option `groups` for the laid-out table.

        A person's several rows stay together, but a person with one row is no group.
        """
        timeline = self.timeline
        if timeline is None or timeline.person is None:
            return given
        if given.column not in (None, timeline.person):
            return given
        # An ID that comes again at another site could also be the same person's other eye.
        if self.people is not None or (timeline.site and not given.off):
            return ColumnOption(timeline.person)
        return ColumnOption(off=given.off)

    def with_roles(self, roles: Roles) -> tuple[Cells, Roles]:
        """Return the table and the roles that the rest of the check goes on with."""
        if self.timeline is None:
            return self.cells, roles
        predictors = tuple(name for name in roles.predictors if name not in self.no_predictors)
        roles = replace(
            roles,
            side={**roles.side, "time": self.clock},
            predictors=predictors,
            groups=self.groups(roles.groups),
        )
        # The date of an event must not be taken for the order of the rows.
        needed = {*roles.covariates, roles.order.column, self.timeline.start}
        return self.cells.without(set(self.no_predictors) - needed), roles

    def on(self, outcome: Outcome, rows: Ints) -> Outcome:
        """Return the outcome of these rows, with a record of how it was laid out."""
        whose = None if self.people is None else self.people[rows]
        return replace(outcome, timeline=self.timeline, people=whose)


def lay_out(
    table: FollowUpTable, declared: Collection[str], predictors: Collection[str]
) -> LaidOut:
    """Lay out the whole table, or ask what its rows and times mean.

    The `declared` columns are used whatever they look like. Any of the `predictors` may turn out
    to hold the time of the event.
    """
    if table.options.predict_at is None:
        table.ask_if_visits()
    if table.people is None:
        table.ask_if_late_start()
    table.ask_if_events_come_later(set(predictors) - set(declared))
    if table.start is None and table.people is None and len(table.ends) == 1:
        return LaidOut(table.cells, table.ends[0])
    return _laid_out(table, declared)


def _laid_out(table: FollowUpTable, declared: Collection[str]) -> LaidOut:
    people = table.people or PersonIds(None, np.arange(len(table.cells)))
    timeline = Timeline(
        ends=table.ends,
        start=table.start,
        person=people.column,
        site=people.site,
        predict_at=table.options.predict_at if table.people else None,
    )
    targets = table.targets
    began = table.began()
    rows, reversed_times = _usable_rows(table, people, began)
    histories = Histories(
        person=np.unique_inverse(people.codes[rows]).inverse_indices,
        start=began[rows],
        end=table.end.values[rows],
        ended=table.ended[rows] if table.people else np.zeros(len(rows), bool),
        has_status=~targets.blank(targets.names[0])[rows],
    )
    cells = table.cells.take(rows)
    chosen = _study_rows(histories, timeline)
    findings = [*reversed_times, *_not_at_risk(histories, chosen, timeline)]
    if timeline.landmark is not None:
        names = [name for name in cells.names if name not in (*targets.names, *table.ends)]
        cells = carried_forward(cells, names, histories, targets.missing)

    no_predictors = {people.column, *table.ends} - {table.start}
    if table.start and table.start not in declared:
        # An age at entry may predict. A date should not, and a day 0 that all share cannot.
        is_constant = len(np.unique(histories.start[chosen.rows])) == 1
        if table.moments[table.start].calendar or is_constant:
            no_predictors.add(table.start)
    doubtful = {
        name: moments.values[rows]
        for name, moments in table.other_moments.items()
        if name not in (*declared, *no_predictors, table.start)
    }
    hindsight = known_at_the_end(doubtful, histories, chosen)
    if hindsight:
        findings.append(_hindsight_finding(hindsight))
    clock = _clock_name(timeline, "days" if table.end.dates else "time")
    return LaidOut(
        cells=_study_cells(cells, chosen, targets.names[0], clock),
        clock=clock,
        timeline=timeline,
        no_predictors={*filter(None, no_predictors), *hindsight},
        people=histories.person[chosen.rows] if timeline.predict_at == "every" else None,
        findings=tuple(findings),
    )


def _usable_rows(
    table: FollowUpTable, people: PersonIds, began: Floats
) -> tuple[Ints, list[Finding]]:
    """Return the rows to lay out. Visits that have no start come in their order."""
    nameless = people.codes < 0
    if nameless.any():
        raise InputError(
            f"{people.column} is blank in {count(int(nameless.sum()), 'row')}, so it is not known "
            f"whose visits they are. The first is {table.cells.where(int(nameless.argmax()))}. "
            "Fill them in.",
            kind="nameless-visits",
            variables=[str(people.column)],
        )
    if table.people and table.visit_counter:
        return table.other_moments[table.visit_counter].values.argsort(kind="stable"), []
    backwards = with_final_ends(people.codes, table.end.values) < began
    if table.start is None or not backwards.any():
        return np.arange(len(began)), []
    if not table.options.drop_reversed or backwards.all():
        first = table.cells.where(int(backwards.argmax()))
        raise questions.ends_before_start(backwards, first, table.start, table.time)
    message = f"Left out {count(int(backwards.sum()), 'row')} whose end is before the start."
    finding = Finding("reversed-times", (table.start, *table.ends), message)
    return np.flatnonzero(~backwards), [finding]


def _study_rows(histories: Histories, timeline: Timeline) -> StudyRows:
    """Choose the moments of prediction that the option `predict_at` asks for."""
    if timeline.predict_at is None:
        rows = np.arange(len(histories.end))
        return StudyRows(rows, rows, (histories.end - histories.start).round(TIME_DIGITS))
    if timeline.landmark is not None:
        return histories.at_landmark(timeline.landmark)
    if timeline.predict_at == "every":
        return histories.at_every_visit()
    # Where the time is the visit's own, a last visit may have been made at the event.
    return histories.at_first(same_day=timeline.start not in timeline.ends)


def _not_at_risk(histories: Histories, chosen: StudyRows, timeline: Timeline) -> list[Finding]:
    """Report the people for whom nothing is predicted, or stop if that is all of them."""
    if timeline.predict_at is None:
        return []
    everyone = len(histories.entry)
    at_risk = len(np.unique(histories.person[chosen.rows]))
    if not at_risk:
        raise InputError(
            f"No one is followed beyond that moment, in the units of {listing(timeline.ends)}. "
            "Choose an earlier one.",
            kind="no-one-followed",
            about=["predict_at"],
        )
    message = (
        f"Left out {everyone - at_risk:,} of the {everyone:,} people, who had an event or "
        "were last seen by the moment of prediction."
    )
    return [Finding("not-at-risk", timeline.ends, message)] if at_risk < everyone else []


def _clock_name(timeline: Timeline, unit: str) -> str:
    """Name the new column, as the report will speak of it."""
    if timeline.landmark is not None:
        return f"{unit} since the landmark"
    if timeline.predict_at is not None:
        return f"{unit} since the {'first ' if timeline.predict_at == 'first' else ''}visit"
    return f"{unit} since {timeline.start}" if timeline.start else " or ".join(timeline.ends)


def _hindsight_finding(names: list[str]) -> Finding:
    message = (
        f"Left out {listing(names)}: that tells when follow-up ended, which is not known at the "
        "moment of prediction."
    )
    return Finding("hindsight", tuple(names), message)


def _study_cells(cells: Cells, chosen: StudyRows, status: str, clock: str) -> Cells:
    """Return each prediction's row, with its final `status` and its follow-up as `clock`."""
    rows = cells.take(chosen.rows)
    ending = cells.select([status]).take(chosen.status_rows)
    follow_up: Mapping[str, pa.ChunkedArray] = {clock: pa.chunked_array([chosen.follow_up])}
    return replace(
        rows,
        columns={**rows.columns, **ending.columns, **follow_up},
        other_forms={**rows.other_forms, **ending.other_forms},
        header={**rows.header, clock: clock},
        storage=None,
    )
