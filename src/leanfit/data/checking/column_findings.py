"""Word what the data check saw in the columns. Many columns of one kind make one finding."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice

import numpy as np

from leanfit.data.hints import named_like_code, named_like_id, named_like_survey_weight
from leanfit.data.limits import MAX_LEVELS
from leanfit.data.outcome import Outcome
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.data.values.columns import Column, as_levels
from leanfit.data.values.levels import FEW_VALUES, MANY_LEVELS, Levels
from leanfit.data.values.numbers import is_numeral, is_quantity
from leanfit.data.wording import listing, quoted
from leanfit.findings import Answer, Finding

_MOST_ANSWERED = 4  # A finding about many columns has answers for only the first so many.
# These two are judgements.
_MOST_GRADES_FROM_ZERO = 5  # With more values, whole numbers that start at 0 are taken for a count.
_FEWEST_SITES = 5  # An ID with fewer values is not worth offering as the groups.

WHY_SET_ASIDE = {
    "identifier": "a mere label of the rows",
    "groups": "an ID that groups the rows",
    "order": "the order of the rows in time",
    "date": "dates",
    "text": f"text or codes, with over {MANY_LEVELS} levels",
    "constant": "constant, blanks aside",
    "empty": "empty",
    "duplicate": "a copy of another column",
}


def _way_back(name: str, column: Column) -> Answer:
    """Return the answer that makes a variable of a column that was set aside."""
    if isinstance(column, Levels) and column.dates:
        return Answer(f"Use {name} as a number of days", {"numeric": [name]})
    if isinstance(column, Levels) or named_like_code(name):
        return Answer(f"Use {name}, with an effect for each value", {"categorical": [name]})
    return Answer(f"Use {name} as a number", {"numeric": [name]})


def ways_back(kinds: Mapping[str, str], columns: Mapping[str, Column]) -> tuple[Answer, ...]:
    """Return answers for the first few of these columns that could tell something."""
    usable = (
        name
        for name, kind in kinds.items()
        if kind not in ("constant", "empty") and not _has_too_many_levels(columns[name])
    )
    return tuple(_way_back(name, columns[name]) for name in islice(usable, _MOST_ANSWERED))


def _has_too_many_levels(column: Column) -> bool:
    return isinstance(column, Levels) and not column.dates and len(column.labels) > MAX_LEVELS


def set_aside_findings(kinds: Mapping[str, str], columns: Mapping[str, Column]) -> list[Finding]:
    """Report the columns whose type cannot predict. Groups, order and copies have their own."""
    findings = []
    for kind in ("identifier", "date", "text", "constant", "empty"):
        if names := [name for name, its_kind in kinds.items() if its_kind == kind]:
            message = f"Set aside as {WHY_SET_ASIDE[kind]}: {listing(names)}."
            answers = ways_back(dict.fromkeys(names, kind), columns)
            findings.append(Finding(kind, tuple(names), message, answers))
    return findings


def copy_findings(copies: Mapping[str, str]) -> list[Finding]:
    """Report the columns that were set aside as copies. `copies` maps each to its original."""
    if not copies:
        return []
    pairs = [f"{copy} (equal to {original})" for copy, original in copies.items()]
    message = f"Set aside as {WHY_SET_ASIDE['duplicate']}: {listing(pairs)}."
    # Of several copies of one column, the first is offered.
    copy_of = {original: copy for copy, original in reversed([*copies.items()])}
    answers = tuple(
        Answer(f"Use {copy_of[original]} in place of {original}", {"drop": [original]})
        for original in islice(dict.fromkeys(copies.values()), _MOST_ANSWERED)
    )
    involved = dict.fromkeys(name for pair in copies.items() for name in pair)
    return [Finding("duplicate", tuple(involved), message, answers)]


def few_values_findings(outcome: Outcome) -> list[Finding]:
    """Report a numeric target that has so few whole values that they may be grades or kinds."""
    name = outcome.names[0]
    values = np.unique(outcome.values[:, 0])
    if len(outcome.names) > 1 or not 2 < len(values) <= FEW_VALUES or np.any(values % 1):
        return []
    if values[0] == 0 and len(values) > _MOST_GRADES_FROM_ZERO:
        return []
    message = f"The target {name} has only {len(values)} values, and is predicted as a number."
    answers = (
        Answer("They are grades, in an order", {"family": "ordinal"}),
        Answer("They are kinds, in no order", {"family": "multiclass"}),
    )
    return [Finding("few-values", (name,), message, answers)]


def level_findings(columns: Mapping[str, Column]) -> list[Finding]:
    """Report the columns whose spellings were joined, and those that mix numbers and text."""
    levels = {
        name: column
        for name, column in columns.items()
        if isinstance(column, Levels) and not column.ticks
    }
    findings = []
    if names := [name for name, column in levels.items() if column.respelled]:
        message = (
            "Several spellings of one value (in case, spacing or a final full stop, say) were "
            f"joined in {listing(names)}. To keep them apart, rename them."
        )
        example = f"For example: {quoted(levels[names[0]].respelled[0])}."
        findings.append(Finding("folded-levels", tuple(names), message, private=example))
    if names := [name for name, column in levels.items() if column.mixed]:
        message = (
            f"Numbers and text are mixed in {listing(names)}, so each value is a level. To use "
            "the numbers, take the text out."
        )
        answers = (answer for name in names for answer in _words_as_blanks(name, levels[name]))
        findings.append(
            Finding("mixed", tuple(names), message, (*islice(answers, _MOST_ANSWERED),))
        )
    return findings


def ticks_findings(columns: Mapping[str, Column], declared: Collection[str]) -> list[Finding]:
    """Report the columns that were read as lists of answers without being asked for."""
    names = [
        name
        for name, column in columns.items()
        if isinstance(column, Levels) and column.ticks and name not in declared
    ]
    message = (
        f"A cell of {listing(names)} can list several answers. Each answer is a tick with its own "
        "effect, and the column counts as one variable."
    )
    answers = tuple(
        Answer(f"Each whole cell of {name} is one category", {"categorical": [name]})
        for name in names[:_MOST_ANSWERED]
        if len(as_levels(columns[name]).labels) <= MANY_LEVELS
    )
    return [Finding("several-answers", tuple(names), message, answers)] if names else []


def _words_as_blanks(name: str, levels: Levels) -> Iterator[Answer]:
    """Offer to blank the words among numbers, unless one is a quantity or could name a person."""
    counted = zip(levels.labels, levels.counts().tolist(), strict=True)
    words = {label: rows for label, rows in counted if not is_numeral(label)}
    common = min(words.values(), default=0) >= FEWEST_NAMED_ROWS
    if common and len(words) <= _MOST_ANSWERED and not any(map(is_quantity, words)):
        verb = "means" if len(words) == 1 else "mean"
        label = f"In {name}, {listing([quoted(word) for word in words])} {verb} not measured"
        yield Answer(label, {"missing": [f"{name}={word}" for word in words]})


def weight_findings(variables: Mapping[str, Column]) -> list[Finding]:
    """Report the predictors that are named like a survey's weight."""
    return [
        Finding(
            "survey-weight",
            (name,),
            f"{name} is named like a survey's weight, but is used as a predictor.",
            (Answer(f"{name} says how many people each row stands for", {"weights": name}),),
        )
        for name, column in variables.items()
        if named_like_survey_weight(name)
        if not isinstance(column, Levels) and np.fmin.reduce(column) >= 0
    ][:_MOST_ANSWERED]


def few_groups_findings(variables: Mapping[str, Column]) -> list[Finding]:
    """Report the predictors that are named like an ID, as a few clinics may be."""
    return [
        Finding(
            "few-groups",
            (name,),
            f"{name} is named like an ID but has only {len(column.labels)} values, so it is a "
            "variable.",
            (Answer(f"The model must hold for new values of {name}", {"groups": name}),),
        )
        for name, column in variables.items()
        if isinstance(column, Levels)
        and len(column.labels) >= _FEWEST_SITES
        and named_like_id(name)
    ][:_MOST_ANSWERED]
