"""Ask where follow-up starts, and when the model is to be used, if the table leaves that open."""

from collections.abc import Sequence

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.timeline.moments import Moments
from leanfit.data.timeline.people import PersonIds
from leanfit.data.timeline.visits import lowest
from leanfit.data.wording import count, listing
from leanfit.errors import InputError
from leanfit.findings import Answer

_MOST_STARTS_OFFERED = 3


def where_it_starts(time: str, end: Moments, starts: list[str]) -> InputError:
    """Ask about an end that may not be a length of follow-up, and offer these `starts`."""
    offered = starts[:_MOST_STARTS_OFFERED]
    answers = [Answer(f"Follow-up starts at {name}", {"start": name}) for name in offered]
    if not end.dates:
        label = f"{time} is already the length of follow-up"
        answers.append(Answer(label, {"start": "none"}))
    if end.calendar:
        seen = f"{time} looks like a date or a year, and not a length of time."
    else:
        seen = (
            f"{time} is nearly always above {offered[0]} and follows it, as an end follows a start."
        )
    ask = "When does follow-up start?" if offered else "Add a column with the start of follow-up."
    return InputError(
        f"{seen} {ask} That is the moment of prediction, from which the risk runs.",
        *answers,
        kind="start",
        variables=[time, *offered],
        about=() if offered else ["start"],
    )


def when_to_predict(
    people: PersonIds,
    time: str,
    end: Moments,
    start: str | None,
    began: Floats | None,
    counter: str | None,
) -> InputError:
    """Ask about visits. `began` holds the values of the column `start`, if there is one.

    Without a start, the column `counter` may still put the visits in order.
    """
    person = people.codes
    seen = (
        f"By {listing(people.columns)}, the {len(person):,} rows are visits or stretches of the "
        f"follow-up of {len(np.unique(person[person >= 0])):,} people"
    )
    given_start = {"start": start} if start not in (None, time) else {}
    by_row = Answer("No: each row has a follow-up of its own", given_start | {"predict_at": "row"})
    if start is None or began is None:
        first = f"visit by {counter}" if counter else "row in the table"
        label = f"At each person's first {first}, from which {time} counts"
        answers = [Answer(label, {"predict_at": "first"})]
        seen += f", but no column on the scale of {time} says when each was"
    else:
        moments = {
            "first": "At each person's first visit",
            "every": "At every visit, from the values of that visit",
        }
        if landmark := _typical_landmark(person, began):
            when = f"{landmark:,.12g} " + ("days" if end.dates else f"(in the units of {time})")
            moments[f"{landmark:.12g}"] = f"At a set time after the first visit, such as {when}"
        answers = [
            Answer(label, {"start": start, "predict_at": moment})
            for moment, label in moments.items()
        ]
        seen += f", and {start} says when each began"
    return InputError(
        f"{seen}. When is the model to be used? It must not learn from later values.",
        *answers,
        by_row,
        kind="predict-at",
        variables=[*people.columns, *filter(None, [start])],
    )


def _typical_landmark(person: Ints, start: Floats) -> float:
    """Return the time by which three in four second visits are made, rounded up to two digits."""
    since_entry = start - lowest(person, start)[person]
    second = lowest(person, np.where(since_entry > 0, since_entry, np.nan))
    if np.isnan(second).all():
        return 0.0
    typical = float(np.nanquantile(second, 0.75))
    unit = 10.0 ** (np.floor(np.log10(typical)) - 1)
    return float(f"{np.ceil(round(typical / unit, 6)) * unit:.12g}")


def when_each_began(likely: str | None) -> InputError:
    """Ask for the start of each visit, and offer the column that is `likely` to hold it."""
    return InputError(
        "To predict at that moment, a column must say when each row's values became known.",
        *([Answer(f"{likely} says that", {"start": likely})] if likely else []),
        kind="start",
        about=() if likely else ["start"],
    )


def not_visits(person: str | None, time: str, start: str | None) -> InputError:
    """Ask about rows that were to be read as one person's visits, and cannot be."""
    answers = [Answer("Each row has a follow-up of its own", {"predict_at": "row"})]
    if start is None:
        answers.append(Answer(f"Each row is a visit, and {time} says when it was", {"start": time}))
    return InputError(
        f"Rows with the same {person} are followed side by side, to different ends in {time}. So "
        "they are not stretches of one person's follow-up. If another column says who is who, "
        "name it as the groups.",
        *answers,
        kind="not-visits",
        variables=[str(person)],
        about=["groups"],
    )


def events_come_later(name: str, ends: Sequence[str]) -> InputError:
    """Ask whether the events have their time in the column `name`, and not in the `ends`."""
    rest = [end for end in ends if end != name]
    first = f"The events happened at {name}, and {listing(rest)} is for the other rows"
    answers = [Answer(first, {"time": [name, *rest]})]
    if name not in ends:
        answers.append(Answer(f"{name} is another time, and should be left out", {"drop": [name]}))
    return InputError(
        f"{name} is filled in only for the rows with an event, and can be later than "
        f"{listing(rest)}. If it is the time of the event, it must be the first of the times, or "
        "those events would come too early.",
        *answers,
        kind="event-time",
        variables=[name, *rest],
    )


def ends_before_start(reversed_rows: Bools, first: str, start: str, time: str) -> InputError:
    """Ask about rows that end before they start, of which `first` names the first."""
    rows = int(reversed_rows.sum())
    few = rows < len(reversed_rows) / 2
    drop = Answer(f"Leave out {count(rows, 'row')} as a mistake", {"drop_reversed": True})
    return InputError(
        f"In {count(rows, 'row')}, {time} comes before {start}, so follow-up ends before "
        f"it starts. The first is {first}."
        + ("" if few else " The two columns may be the wrong way round, or on different scales."),
        *([drop] if few else []),
        kind="reversed-times",
        variables=[start],
        about=() if few else ["start", "time"],
    )
