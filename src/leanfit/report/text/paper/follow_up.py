"""For a time to event, say when predictions were made and how long people were followed."""

from dataclasses import replace

import numpy as np

from leanfit.data.labels import Labels
from leanfit.data.outcome import CENSORED, EVENT, Outcome
from leanfit.data.timeline.entries import DAYS_IN
from leanfit.metrics.censoring import incidence
from leanfit.report.text.formats import count, sentences
from leanfit.report.text.names import row_noun


def cases(outcome: Outcome) -> str:
    """Count what was studied, as in "1,945 visits by 312 people"."""
    rows = count(len(outcome), row_noun(outcome))
    if outcome.timeline is None or outcome.timeline.predict_at is None:
        return rows
    people = f"{len(outcome.by_person):,} people"
    return people if outcome.people is None else f"{rows} by {people}"


def follow_up(outcome: Outcome) -> str:
    if "time" not in outcome.columns:
        return ""
    return sentences(_layout(outcome), _length(outcome.by_person))


def _layout(outcome: Outcome) -> str:
    if (timeline := outcome.timeline) is None:
        return ""
    labels, end = outcome.labels, " or else ".join(outcome.labels.names(timeline.ends))
    if timeline.predict_at == "every":
        return (
            "A prediction was made at every visit before the end of follow-up, from that visit's "
            "values, and was timed from that visit. Events are counted once for each person."
        )
    if timeline.predict_at == "first":
        return "Each person's prediction was made at their first visit, from its values alone."
    if timeline.landmark is not None:
        wait = labels.duration(timeline.start or timeline.ends[0], timeline.landmark)
        return (
            f"Predictions were made at a landmark {wait} after each person's first visit, for "
            "those still followed and free of any event, from the last values known by then. "
            "Follow-up was timed from the landmark."
        )
    if timeline.start is None:
        return f"Follow-up ended at {end}."
    return f"Follow-up ran from {labels.name(timeline.start)} to {end}."


def _length(people: Outcome) -> str:
    """Give the median by the reverse Kaplan-Meier method, rounded so that it is nobody's own."""
    time = np.asarray(people.time)
    reversed_status = np.where(people.values == CENSORED, EVENT, CENSORED).astype(float)
    times = np.unique(time)
    past_half = times[incidence(replace(people, values=reversed_status), times) >= 0.5 - 1e-9]
    median = past_half[0] if len(past_half) else np.median(time)
    labels = people.labels
    if labels.time_unit and (years := median * DAYS_IN[labels.time_unit] / DAYS_IN["years"]) >= 2:
        labels, median = Labels(time_unit="years"), years
    length = labels.duration(people.columns["time"], float(f"{median:.2g}"))
    if not len(past_half):  # Too few were censored for that method.
        return f"The median time to an event or to the last contact was about {length}."
    return f"Median follow-up was about {length}, by the reverse Kaplan-Meier method."
