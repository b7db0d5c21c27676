"""Decide which status is the event, which is censoring, and which others compete."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from leanfit.arrays import Bools, Floats
from leanfit.data.checking.follow_up import share_longer
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import find_class, is_the_event, match_classes
from leanfit.data.spelling import level_key, truth
from leanfit.data.values.levels import Levels
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError
from leanfit.families.reading.events import expected_event, means_no_event, names_an_event, says
from leanfit.findings import Answer, Finding

MOST_STATUSES = 10  # This is a judgement. A column with more values is taken to be no status.
NONE_CENSORED = "none"  # As the censored status, this says that every status is an event.

# In a column of such a name, a 1 marks those who had no event.
_NO_EVENT = re.compile("cnsr|censored|alive|living|survived|survivor|active|ongoing|retained")
# These names are used both ways, so the times may clear them.
_EITHER_WAY = re.compile("cens|censor|censoring|surv|survival|survive|free")
# An event cuts follow-up short, so rows without one mostly last longer. This share of the pairs
# was set on the public tables of the `statuses` benchmark.
_MOSTLY = 0.65
# Chance exceeds so many standard errors in about one table of a thousand.
_ERRORS_BEYOND_CHANCE = 3


@dataclass(frozen=True)
class Statuses:
    """The role of each value of a status column, as the table spells it."""

    event: str
    censored: tuple[str, ...]
    competing: tuple[str, ...]


def find_statuses(
    name: str, levels: Levels, times: Floats, positive: str | None, censored: Sequence[str]
) -> tuple[Statuses, list[Finding]]:
    """Give each status its role, or ask. `times` are those of the same rows."""
    labels = levels.labels
    if len(labels) > MOST_STATUSES:
        raise InputError(
            f"For a time to event the target is the status, and {name} has {len(labels):,} "
            "values. Name the column that says whether the event happened. Are the target and "
            "the time the wrong way round?",
            kind="many-statuses",
            variables=[name],
            about=["target", "time"],
        )
    named = _named_censored(name, labels, censored)
    others = [label for label in labels if label not in named]
    findings: list[Finding] = []
    if positive is None:
        if censored and len(others) == 1:
            positive = others[0]
        elif censored or len(labels) > 2:
            raise _which_event(name, levels, others)
        elif len(labels) == 1:
            positive = _event_of_one(name, labels[0])
        else:
            positive, findings = _event_of_two(name, levels, times)
    return _with_event(name, labels, positive, censored), findings


def _named_censored(name: str, labels: Sequence[str], censored: Sequence[str]) -> list[str]:
    """Find the statuses that were given as censoring. A table may itself call one "none"."""
    if match_classes([NONE_CENSORED], labels) == [None]:
        censored = [status for status in censored if status.lower() != NONE_CENSORED]
    return [labels[find_class(name, labels, status, "censored")] for status in censored]


def _with_event(
    name: str, labels: Sequence[str], positive: str, censored: Sequence[str]
) -> Statuses:
    """Give the other statuses their roles, once the event is known."""
    event = labels[find_class(name, labels, positive)]
    others = [label for label in labels if label != event]
    if censored:
        censoring = _named_censored(name, labels, censored)
    else:
        censoring = _usual_censoring(name, event, others)
    if event in censoring:
        raise InputError(
            f"{name} = {event} cannot be both the event and the status of no event.",
            kind="two-roles",
            variables=[name],
            about=["positive", "censored"],
        )
    competing = tuple(label for label in others if label not in censoring)
    return Statuses(event, tuple(censoring), competing)


def _event_of_one(name: str, label: str) -> str:
    """Take the only status for the event if it plainly is one, so that nobody was censored."""
    if names_an_event(label) or (truth(label) and not says(name, _NO_EVENT)):
        return label
    raise InputError(
        f"The target {name} is {quoted(label)} in every row. Unless that is the event, "
        "there are no events to learn from.",
        Answer(f"Every row had the event, {name} = {label}", {"positive": label}),
        kind="one-status",
        variables=[name],
    )


def _event_of_two(name: str, levels: Levels, times: Floats) -> tuple[str, list[Finding]]:
    """Take the status whose words say so, or the higher of two numbers, unless there is doubt."""
    labels = levels.labels
    expected = expected_event(labels)
    if expected is None and levels.numbers is None:
        raise _which_event(name, levels, labels)
    place = 1 if expected is None else expected
    event, other = labels[place], labels[1 - place]
    # Words such as "Dead" speak for themselves, but a 1 or a yes may mark either side.
    only_a_code = expected is None or truth(event)
    doubt = _doubt(name, event, levels.codes == place, times) if only_a_code else ""
    if doubt:
        raise InputError(
            f"{doubt}, {name} = {event} may mean that the event did not happen.",
            _only_event(name, other, [event]),
            _only_event(name, event, [other]),
            kind="reversed-event",
            variables=[name],
        )
    if expected is not None:
        return event, []
    message = (
        f"The higher value of {name}, {event}, was taken as the event, and {other} as censoring."
    )
    return event, [Finding("guessed-event", (name,), message, (_only_event(name, other, [event]),))]


def _only_event(name: str, event: str, others: list[str]) -> Answer:
    label = f"{name} = {event} is the event, and {' or '.join(others)} means that none was seen"
    return Answer(label, {"positive": event, "censored": others})


def _doubt(name: str, code: str, marked: Bools, times: Floats) -> str:
    """Say what speaks against taking the marked rows as the events, if anything does."""
    longer, error = share_longer(times[marked], times[~marked])
    if says(name, _NO_EVENT) or (says(name, _EITHER_WAY) and longer > 1 - _MOSTLY):
        return "By its name"
    if longer >= max(_MOSTLY, 0.5 + _ERRORS_BEYOND_CHANCE * error) and not names_an_event(name):
        return f"Since the rows with {code} were mostly followed for longer than the others"
    return ""


def _which_event(name: str, levels: Levels, possible: Sequence[str]) -> InputError:
    rows = zip(levels.labels, levels.counts(), strict=True)
    shown = listing([f"{quoted(label)} ({count:,})" for label, count in rows], MOST_STATUSES)
    offered = [label for label in possible if not means_no_event(label)] or possible
    answers = [is_the_event(name, label) for label in offered]
    if "0" in possible and (says(name, _NO_EVENT) or says(name, _EITHER_WAY)):
        # A trial's file numbers the reasons for censoring from 1.
        reasons = [label for label in levels.labels if label != "0"]
        answers.insert(0, _only_event(name, "0", reasons))
    return InputError(
        f"The target {name} is {shown}. Which is the event? Any other status that is not "
        "censoring then competes with it.",
        *answers,
        kind="which-event",
        variables=[name],
    )


def _usual_censoring(name: str, event: str, others: Sequence[str]) -> list[str]:
    """Find the statuses of no event. To take a death for one would overstate every risk."""
    if not others or (len(others) == 1 and _is_the_opposite(others[0], event)):
        return list(others)
    usual = [label for label in others if level_key(label).casefold() in ("0", "censored")]
    if usual:
        return usual
    raise _which_censored(name, event, others)


def _which_censored(name: str, event: str, others: Sequence[str]) -> InputError:
    def censoring(statuses: Sequence[str]) -> Answer:
        label = f"{name} = {' or '.join(statuses)} means that follow-up ended with no event"
        return Answer(label, {"censored": list(statuses)})

    plain = [label for label in others if means_no_event(label)]
    answers = [censoring(plain)] if plain else [censoring([label]) for label in others]
    if len(others) > 1 and plain != list(others):
        answers.append(censoring(others))
    ended = Answer(
        f"Nobody was censored, and {' or '.join(others)} rules the event out",
        {"censored": [NONE_CENSORED]},
    )
    answers.insert(0 if all(map(names_an_event, others)) else len(answers), ended)
    shown = listing([quoted(label) for label in others], MOST_STATUSES)
    return InputError(
        f"Beside the event, {quoted(event)}, the target {name} is {shown}. Which status, if any, "
        "means that follow-up ended while the event could still come? Any other competes with it.",
        *answers,
        kind="which-censored",
        variables=[name],
        about=["censored"],
    )


def _is_the_opposite(other: str, event: str) -> bool:
    """Of two statuses, tell whether the other is only the absence of the event."""
    try:
        # R codes censoring as 1 and death as 2, whereas a 2 beside an event of 1 may compete.
        return float(other) < float(event) or float(event) == 0
    except ValueError:
        return means_no_event(other) or {truth(other), truth(event)} == {False, True}


def known_statuses(
    name: str, levels: Levels, known: Outcome, positive: str | None, censored: Sequence[str]
) -> Statuses:
    """Find what new rows call the statuses of a saved model, whose outcome is `known`."""
    labels = levels.labels
    event = str(known.positive)
    # Options that only repeat the model's say nothing new, and these rows may lack a status.
    other_event = positive is not None and match_classes([positive], [event]) != [0]
    other_censoring = None in match_classes(censored, known.negatives or [NONE_CENSORED])
    if other_event or other_censoring:
        if not censored and not known.competing and len(labels) == 2:
            censored = [labels[1 - find_class(name, labels, positive or event)]]
        return _with_event(name, labels, positive or event, censored)
    usual = [event, *known.negatives, *known.competing]
    places = match_classes(labels, usual)
    if None in places and censored:
        return _with_event(name, labels, event, censored)
    if None in places:
        raise InputError(
            f"The target {name} is {quoted(labels[places.index(None)])} in some rows, and the "
            f"model knows {listing([quoted(label) for label in usual])}. Say which status is the "
            "event in this table, and which means no event; any other then competes.",
            kind="unknown-class",
            variables=[name],
            about=["positive", "censored"],
        )
    spelling = {usual[place or 0]: label for label, place in zip(labels, places, strict=True)}
    return Statuses(
        spelling.get(event, event),
        tuple(spelling[status] for status in known.negatives if status in spelling),
        tuple(spelling[status] for status in known.competing if status in spelling),
    )
