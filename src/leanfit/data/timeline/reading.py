"""Read what the times and rows of a table of follow-up mean, or ask where that is unclear."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.data.hints import likely_labels
from leanfit.data.names import Names
from leanfit.data.roles.column_options import ColumnOption, find_each
from leanfit.data.roles.joined_rows import stranded_columns
from leanfit.data.roles.other_columns import read_leniently
from leanfit.data.roles.targets import Targets
from leanfit.data.timeline import other_times, questions, visits
from leanfit.data.timeline.moments import Moments, first_known, moments_among, read_moments
from leanfit.data.timeline.people import PersonIds, is_an_id, named_person, possible_people
from leanfit.data.values.columns import Column, codes_of
from leanfit.data.wording import listing
from leanfit.errors import InputError
from leanfit.settings import RowOptions


@dataclass(frozen=True)
class _Visits:
    """A reading of the table in which each person's rows are parts of one follow-up."""

    people: PersonIds
    start: str | None  # This column says when each row began, if any does.


class FollowUpTable:
    """A table whose options name the end of follow-up. The rest is worked out when needed.

    `ended` is called to mark the rows whose status is an event, since only a family knows that.

    Attributes
    ----------
    ends, start, groups
        The columns that the options `time`, `start` and `groups` name.
    moments
        The values of `ends` and `start`.
    end
        Each row's end of follow-up, from the first of the `ends` that is filled in.
    time
        The `ends` as a message names them.
    """

    def __init__(self, targets: Targets, options: RowOptions, ended: Callable[[], Bools]) -> None:
        self.targets = targets
        self.cells = targets.cells
        self.options = options
        self._ended = ended
        names = Names(self.cells.names)
        self.ends = find_each(names, options.time, "time")
        self.given_start = ColumnOption.parse(options.start, names, "start")
        self.start = self.given_start.column
        if self.start in targets.names:
            raise InputError(
                f"{self.start} is the outcome, and cannot also be the start of follow-up.",
                kind="two-roles",
                about=["target", "start"],
            )
        self.groups = names.get(options.groups) if options.groups else None
        times = list(dict.fromkeys([*self.ends, *filter(None, [self.start])]))
        self.moments = read_moments(self.cells, times, targets.missing)
        self.end = first_known([self.moments[name] for name in self.ends])
        self.time = listing(self.ends)

    @cached_property
    def ended(self) -> Bools:
        """Mark the rows whose status is an event. This may ask which status that is."""
        return self._ended()

    @cached_property
    def others(self) -> dict[str, Column]:
        """Read the columns that may say whose a row is, or when it began."""
        names = dict.fromkeys([*filter(None, [self.groups]), *likely_labels(self.cells.names)])
        taken = {*self.targets.names, *self.targets.side.values(), *self.ends}
        return read_leniently(
            self.cells, [name for name in names if name not in taken], self.targets.missing
        )

    @cached_property
    def other_moments(self) -> dict[str, Moments]:
        """Return those of the other columns that hold numbers or dates."""
        return moments_among(self.others)

    @cached_property
    def people(self) -> PersonIds | None:
        """Return whose each row is, if the options ask for the rows to be read as visits."""
        if self.options.predict_at in (None, "row"):
            return None
        if self._visits is not None:
            return self._visits.people
        # The visits may be too few to show whose they are, so the name of a column must do.
        names = filter(None, [self.groups, named_person(self.others)])
        named = [PersonIds(name, codes_of(self.others[name])) for name in names]
        began = self.moments[self.start].values if self.start else np.zeros(len(self.cells))
        for people in named:
            if not visits.overlap(people.codes, began, self.end.values):
                return people
        if named:
            raise questions.not_visits(named[0].column, self.time, self.start)
        return PersonIds(None, np.arange(len(self.cells)))

    @cached_property
    def visit_counter(self) -> str | None:
        """Name a column that puts the visits in order, where none says when they began."""
        if self.start is not None or self._visits is None or self._visits.start is not None:
            return None
        return visits.counter_column(self.other_moments, self._visits.people.codes)

    def began(self) -> Floats:
        """Return the moment at which each row's values became known, or ask for it."""
        if self.start is not None:
            return self.moments[self.start].values
        if self.people:
            likely = self._visits.start if self._visits else None
            # Only a length of follow-up from the first visit needs no start.
            if likely or self.end.dates or self.options.predict_at != "first":
                raise questions.when_each_began(likely)
        return np.zeros(len(self.cells))

    def ask_if_visits(self) -> None:
        """Ask when the model is to be used, if the rows look like visits."""
        if self._visits is not None:
            people, start = self._visits.people, self._visits.start
            began = (self.other_moments | self.moments)[start].values if start else None
            raise questions.when_to_predict(
                people, self.time, self.end, start, began, self.visit_counter
            )

    def ask_if_late_start(self) -> None:
        """Ask where follow-up starts, if the time looks like a date or an age at exit."""
        if self.start is not None or (self.given_start.off and not self.end.dates):
            return
        starts = other_times.possible_entries(self.other_moments, self.end)
        if starts or self.end.calendar:
            raise questions.where_it_starts(self.time, self.end, starts)

    def ask_if_events_come_later(self, predictors: Collection[str]) -> None:
        """Ask about a date of death that stands beside the date of the last visit."""
        candidates = {
            name: times for name, times in self.other_moments.items() if name in predictors
        }
        candidates |= {name: self.moments[name] for name in self.ends[1:]}
        for name, moments in candidates.items():
            if other_times.is_time_of_event(moments, self.end, lambda: self.ended):
                raise questions.events_come_later(name, self.ends)

    @cached_property
    def _visits(self) -> _Visits | None:
        """Return the likeliest reading of the rows as visits, if the times bear any out."""
        others = {name: column for name, column in self.others.items() if name != self.start}
        for people in possible_people(others, self.end.values, self.groups):
            start = self._start_of_visits(people)
            if start or self._lack_a_start(people):
                return _Visits(people, start)
        return None

    def _start_of_visits(self, people: PersonIds) -> str | None:
        """Name the column by which each of these people's rows follow each other, if any."""
        person, end = people.codes, self.end.values
        if self.start is not None and self.start not in self.ends:
            began = self.moments[self.start].values
            return self.start if visits.are_one_follow_up(person, began, end) else None
        if self.given_start.off:
            return None
        if self.start is None:
            others = {
                name: times
                for name, times in self.other_moments.items()
                if name not in people.columns
            }
            if starts := visits.start_columns(others, person, self.end):
                return starts[0]
        # The time may be that of the visit itself. Then it is the start as well as the end.
        is_named = is_an_id(str(people.column), self.groups)
        if len(self.ends) > 1 or not (is_named or people.are_many):
            return None
        status = codes_of(self.targets.as_read(self.targets.names[0]))
        return self.ends[0] if visits.end_in_their_event(person, end, status) else None

    def _lack_a_start(self, people: PersonIds) -> bool:
        """Tell whether the rows are visits, though no column says when each was."""
        person, end = people.codes, self.end.values
        if self.start or not visits.share_one_end(person, visits.with_final_ends(person, end)):
            return False
        # Where one form holds the predictors and another the outcome, joining them is enough.
        timed = np.flatnonzero(~np.isnan(end))
        return not stranded_columns(self.cells, timed, list(self.others), self.targets.missing)
