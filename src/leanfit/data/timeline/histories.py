"""Choose the moments of prediction from each person's rows, and find what happened after each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.timeline.moments import NEARLY_ALL, TIME_DIGITS


@dataclass(frozen=True)
class StudyRows:
    """The rows of a study, each of which is one prediction. They are sorted by person.

    Attributes
    ----------
    rows : (predictions,)
        The row of the table that holds what is known at the moment of prediction.
    status_rows : (predictions,)
        The row whose status ends the follow-up.
    follow_up : (predictions,)
        The time from that moment to the event or last contact. It is NaN if the person has none.
    """

    rows: Ints
    status_rows: Ints
    follow_up: Floats


@dataclass(frozen=True)
class Histories:
    """A table's rows, as visits or stretches of people's follow-up.

    Attributes
    ----------
    person : (rows,)
        Whose the row is, as 0, 1, ... without gaps.
    start : (rows,)
        When the row's values became known. A row with NaN gives only an outcome.
    end : (rows,)
        The time that the row's status refers to.
    ended : (rows,)
        Whether the status is an event, of any kind.
    has_status : (rows,)
        Whether the status is filled in.
    """

    person: Ints
    start: Floats
    end: Floats
    ended: Bools
    has_status: Bools

    @cached_property
    def order(self) -> Ints:
        """Return the rows, sorted by person and then in time."""
        return np.lexsort((self.start, self.person))

    @cached_property
    def entry(self) -> Floats:
        """Return each person's first start."""
        return self._by_person(np.fmin, self.start)

    @cached_property
    def last_contact(self) -> Floats:
        """Return each person's last end."""
        return self._by_person(np.fmax, self.end)

    def at_first(self, same_day: bool) -> StudyRows:
        """Predict at each person's first visit. With `same_day`, follow-up may last no time."""
        people = np.arange(len(self.entry))
        if not same_day:
            people = people[~(self._exit <= self.entry)]
        # Of rows that start together, the first stands for the visit.
        rows = self.order[self.person[self.order].searchsorted(people)]
        return self._followed(rows, self.entry[people], same_day=True)

    def at_landmark(self, landmark: float) -> StudyRows:
        """Predict for all who are followed and free of any event that long after entry."""
        moment = (self.entry + landmark).round(TIME_DIGITS)
        people = np.flatnonzero(~(np.fmin(self._first_event, self.last_contact) <= moment))
        known_by_then = np.bincount(self.person, self.start <= moment[self.person]).astype(int)
        firsts = self.person[self.order].searchsorted(people)
        rows = self.order[firsts + np.maximum(known_by_then[people] - 1, 0)]
        return self._followed(rows, moment[people])

    def at_every_visit(self) -> StudyRows:
        """Predict at each visit at which the person is still at risk."""
        too_late = self._exit[self.person] <= self.start
        rows = self.order[~too_late[self.order]]
        return self._followed(rows, self.start[rows])

    def latest_known(self, blank: Bools) -> Ints:
        """Return, for each row, the person's last row up to it that is not blank, or itself."""
        places = np.arange(len(blank))
        person = self.person[self.order]
        latest = np.maximum.accumulate(np.where(blank[self.order], 0, places))
        usable = (person[latest] == person) & ~blank[self.order[latest]]
        usable &= ~np.isnan(self.start[self.order])
        sources = np.empty_like(places)
        sources[self.order] = self.order[np.where(usable, latest, places)]
        return sources

    def _by_person(self, extreme: np.ufunc, values: Floats) -> Floats:
        """Return each person's least or greatest value, by `np.fmin` or `np.fmax`."""
        extremes = np.full(self.person.max() + 1, np.nan)
        extreme.at(extremes, self.person, values)
        return extremes

    @cached_property
    def _events(self) -> Ints:
        """Return the rows at whose end an event happened, sorted by person and then in time."""
        is_event = self.ended & ~np.isnan(self.end)
        if self._repeats_final_status():  # The event then belongs to the person's last row.
            is_event &= self.end == self.last_contact[self.person]
        rows = np.flatnonzero(is_event)
        return rows[np.lexsort((self.end[rows], self.person[rows]))]

    def _repeats_final_status(self) -> bool:
        """Tell whether the file copies each person's final status to all their rows."""
        rows = np.bincount(self.person)
        events = np.bincount(self.person, self.ended)
        always = (events == rows)[rows > 1]
        never = (events == 0)[rows > 1]
        return bool(never.any() and always.sum() >= NEARLY_ALL * np.count_nonzero(~never))

    @cached_property
    def _first_event(self) -> Floats:
        """Return the time of each person's first event, or NaN."""
        times = np.full(len(self.end), np.nan)
        times[self._events] = self.end[self._events]
        return self._by_person(np.fmin, times)

    @cached_property
    def _exit(self) -> Floats:
        """Return when each person stops being at risk.

        Events can come again only if people are seen without one after their first. Otherwise the
        status tells of a state that lasts, such as a diagnosis.
        """
        seen_again = self.has_status & ~self.ended & (self.end > self._first_event[self.person])
        recovered = len(np.unique(self.person[seen_again]))
        followed_on = np.count_nonzero(self._first_event < self.last_contact)
        only_events = self.ended[self.has_status].all()
        if recovered > (1 - NEARLY_ALL) * followed_on or only_events:
            return self.last_contact
        return np.fmin(self._first_event, self.last_contact)

    def _followed(self, rows: Ints, moments: Floats, same_day: bool = False) -> StudyRows:
        """Follow each row from its moment to the next event, or else to the last contact."""
        people, events = self.person[rows], self._events
        # A person and a time make one sorted key, so that one search serves all people.
        times, ranks = np.unique(np.r_[self.end[events], moments], return_inverse=True)
        keys = np.r_[self.person[events], people] * len(times) + ranks
        event_keys, moment_keys = np.split(keys, [len(events)])
        places = event_keys.searchsorted(moment_keys, "left" if same_day else "right")
        next_event = np.append(events, 0)[places]
        has_event = (places < len(events)) & (self.person[next_event] == people)

        # In this order, each person's latest row that has a status comes last.
        by_end = np.lexsort((np.nan_to_num(self.end, nan=-np.inf), self.has_status, self.person))
        last_status = by_end[self.person[by_end].searchsorted(people, "right") - 1]
        status_rows = np.where(has_event, next_event, last_status)
        ends = np.where(has_event, self.end[next_event], self.last_contact[people])
        return StudyRows(rows, status_rows, (ends - moments).round(TIME_DIGITS))
