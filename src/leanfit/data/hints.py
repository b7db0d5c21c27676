"""What a column's name suggests. Each hint breaks a tie between two readings of the same values."""

import re
from collections.abc import Sequence

from leanfit.data.names import words

_NO = "no|nr|nbr|num|number"  # These are the spellings of "number".
_PERSON_ID = (
    "(subject|subj|patient|participant|person|respondent|individual|customer|client|animal|mouse|"
    f"rat|donor|proband)(id|name|code|key|{_NO})?|(pat|pt|usubj)(id|{_NO})|id"
)
_RECORD_ID = (
    f"(user|sample|specimen|record|case|study|member|account|cust|chart|nhs|id)(id|code|{_NO})"
    f"({_NO})?|([peur]|row|hh|fam|family|household)id|seqn|name"
)
_PERSON_NAME, _ID_NAME = re.compile(_PERSON_ID), re.compile(f"{_PERSON_ID}|{_RECORD_ID}")
_ID_WORDS = {"id", "identifier", "uuid", "guid", "mrn"}
_LOOKUP_NAME = re.compile(
    r".*(type|category|status|disposition|reason|level|education|occupation|purpose)id"
)
_CODE_WORD = re.compile(r"zip(code|\d)?|postcode|plz|fips|code")
_BATCH_WORD = re.compile("site|centre|center|clinic|hospital|school|region|batch|plate|lab|scanner")
_COUNTER_WORD = re.compile(f"{_NO}|index|row|serial|seq")
_ROW_NAMES = re.compile(r"(?i)row[ ._]?names?|column 1 \(unnamed\)|Unnamed: 0|\.\.\.1")
_CALENDAR = ("date", "datetime", "timestamp", "time", "year", "yr", "quarter", "month", "week")
_TIME_WORDS = {word + ending for word in (*_CALENDAR, "day", "period") for ending in ("", "s")}
_SURVEY_WEIGHT = re.compile(
    r"(samp(l|le|ling)?|survey|svy|design|final|fnl|per(s|son)?|hh|household|pop|ip|p|.*llcp)"
    r"(weight|wg?h?t)s?\d*|wt(mec|int|saf|ss).*"
)
_COUNT_WORD = re.compile(r"n|count|freq(uency)?|number|cases|people|persons|patients|fweight")
_AT_EACH_END = 30  # This number of columns is a judgement.


def named_like_id(name: str) -> bool:
    """Tell whether the name is an ID's, as `patient_no` is and `reason_id` is not."""
    parts = words(name)
    is_id = not _ID_WORDS.isdisjoint(parts) or _ID_NAME.fullmatch("".join(parts))
    return bool(is_id) and not _LOOKUP_NAME.fullmatch("".join(parts))


def named_like_person(name: str) -> bool:
    """Tell whether the name is a person's ID, and not that of a clinic or a record."""
    return bool(_PERSON_NAME.fullmatch("".join(words(name))))


def named_like_code(name: str) -> bool:
    """Tell whether the name says that numbers stand for places or kinds, as `zip` does."""
    parts = words(name)
    is_code = parts and _CODE_WORD.fullmatch(parts[-1]) and "of" not in parts
    return bool(is_code or _LOOKUP_NAME.fullmatch("".join(parts)))


def named_like_batch(name: str) -> bool:
    """Tell whether the name says that numbers tell sites or runs apart, and are no amounts."""
    return any(map(_BATCH_WORD.fullmatch, words(name)))


def named_like_counter(name: str) -> bool:
    """Tell whether the name ends as a row number's does, in a word such as `index` or `no`."""
    return all(map(_COUNTER_WORD.fullmatch, words(name)[-1:]))


def ends_like_id(name: str) -> bool:
    """Tell whether the name's last letters suggest an ID, as those of `schid` do."""
    return name.lower().endswith(("id", "nr", "no"))


def named_like_scale(name: str) -> bool:
    """Tell whether the name is of a measurement that can run 1, 2, 3, ... as row numbers do."""
    return not {"age", "year", "dose", "price", "rank"}.isdisjoint(words(name))


def heads_row_names(name: str) -> bool:
    """Tell whether this heads row names, which need not be whole: R's reshape writes 1.1, 1.2."""
    return bool(_ROW_NAMES.fullmatch(name))


def named_like_time(name: str) -> bool:
    """Tell whether the name is of a time, so that 1, 2, 3, ... are weeks and not people."""
    return not _TIME_WORDS.isdisjoint(words(name)) or words(name) == ("t",)


def named_like_birth(name: str) -> bool:
    """Tell whether the name says that a date is of birth, and not of when the row was taken."""
    return not {"dob", "birth", "born"}.isdisjoint(words(name))


def named_like_survey_weight(name: str) -> bool:
    """Tell whether the name is that of a survey's weight. A bare `weight` is a body's."""
    return "w" in name.lower() and bool(_SURVEY_WEIGHT.fullmatch("".join(words(name))))


def named_like_count(name: str) -> bool:
    """Tell whether the name says that weights count the people who share a row."""
    return any(map(_COUNT_WORD.fullmatch, words(name)))


def likely_labels(names: Sequence[str]) -> list[str]:
    """Return the columns that may identify or date the rows, as a wide table has too many to try.

    They are those near either end, and those that are named like an ID or a time.
    """
    middle = names[_AT_EACH_END:-_AT_EACH_END]
    named = [name for name in middle if named_like_id(name) or named_like_time(name)]
    return list(
        dict.fromkeys([*names[:_AT_EACH_END], *named[:_AT_EACH_END], *names[-_AT_EACH_END:]])
    )
