"""Tell from their words which of two classes a reader would take for the event.

The lists of words are judgements. Where they do not decide, the check says so or asks.
"""

import re
from collections.abc import Sequence

from leanfit.arrays import Ints
from leanfit.data.names import words
from leanfit.data.spelling import tidy, truth

_EVENTS = re.compile(
    "positive|pos|present|cases?|patients?|event|dead|died|death|deceased|expired|ill|sick|"
    "diseased?|affected|infected|abnormal|malignant|tumou?r|cancer|relapsed?|recurred|recurrence|"
    "progressed|checked|detected|reactive|bad|default(ed)?|churn(ed)?|fraud|spam|fail(ed|ure)?|"
    "ja|oui|s[ií]|sim"
)
_BASELINES = re.compile(
    "negative|neg|absent|controls?|ctrl|censored|alive|living|lived|survived|survivor|well|"
    "healthy|normal|benign|good|nein|não"
)
_STILL_FOLLOWED = re.compile("cens(or(ing)?)?|lost|ltfu|active|ongoing|current|(disease|event)free")
_NEGATIONS = ("no", "non", "not", "never", "none", "without", "un", "free")
_CODED = re.compile(r"([01])\s*[:=.)-]\s*\D.*")  # This matches 1:DECEASED.


def usual_event(labels: Sequence[str], counts: Ints) -> int:
    """Of two sorted classes, take the one that a reader expects, else the rarer, else the last."""
    expected = expected_event(labels)
    if expected is not None:
        return expected
    return 0 if counts[0] < counts[1] else 1


def expected_event(labels: Sequence[str]) -> int | None:
    """Return the index of the event among two classes, or None if their spelling does not tell."""
    first, second = labels
    # Each rule scores how much a label looks like the event beside the other. The surest is first.
    for rule in _by_truth, _by_negation, _by_vocabulary:
        lead = rule(second, first) - rule(first, second)
        if lead:
            return int(lead > 0)
    return None


def names_an_event(text: str) -> bool:
    """Tell whether these words are those of an event, as "died" is and "not dead" is not."""
    return says(text, _EVENTS) and not means_no_event(text)


def means_no_event(status: str) -> bool:
    """Tell whether a status is plainly that of someone whose follow-up ended with no event."""
    stated = _truth(status)
    if stated is not None:
        return not stated
    negated = not set(_NEGATIONS).isdisjoint(words(status))
    return says(status, _BASELINES) or says(status, _STILL_FOLLOWED) or negated


def _by_truth(label: str, other: str) -> int:
    """A yes beats a no, a 1 beats a 0, and a + beats a -. Beside a 2, a 1 is only a code."""
    return int(_truth(label) is True and _truth(other) is False)


def _truth(label: str) -> bool | None:
    """Read a label as a yes or a no, or return None if it is neither."""
    text = tidy(label)
    if coded := _CODED.fullmatch(text):
        return coded[1] == "1"
    if text[-1:] in ("+", "-", "−"):  # A status can end in its sign, as ER+ does.
        return text[-1] == "+"
    return truth(text)


def _by_negation(label: str, other: str) -> int:
    """A word beats its negation, as smoker beats non-smoker, and Checked beats Unchecked."""
    spelled, other_spelled = "".join(words(label)), "".join(words(other))
    prefixed = any(other_spelled == negation + spelled for negation in _NEGATIONS)
    # But the event is the unhealthy, or the non-survivor.
    sign = -1 if says(label, _BASELINES) else 1
    return sign * int(prefixed or not set(_NEGATIONS).isdisjoint(words(other)))


def _by_vocabulary(label: str, _: str) -> int:
    """A word for an event beats any other, and any other beats a word for health."""
    return says(label, _EVENTS) - says(label, _BASELINES)


def says(label: str, vocabulary: re.Pattern[str]) -> bool:
    """Tell whether any word of the label is in the vocabulary."""
    return any(map(vocabulary.fullmatch, words(label)))
