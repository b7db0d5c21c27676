"""Ask what words among numbers mean, once for a whole table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.data.wording import count, listing
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

_KIND = "words-among-numbers"
_MOST_WORDS = 20  # More kinds of word than this are no codes for a blank.
# Four words, a capital after the first word (but "Not Done"), or a long number may name a person.
_PRIVATE_NOTE = re.compile(r"(\S+\s+){3}\S|^(?!(?i:not?|too)\b).*\s[A-Z][a-z]|\d{6}")
_MEAN_BLANKS = "The words mean that nothing was measured"
_MEAN_LEVELS = "The values are categories, not measurements"


def words_question(
    message: str, column: str, words: Mapping[str, int], may_be_levels: bool
) -> InputError:
    """Ask about one column, given the rows that hold each word.

    A code for a blank goes into the model and the report, so a private note is not offered as one.
    """
    answers = []
    if any(rows < FEWEST_NAMED_ROWS and _PRIVATE_NOTE.search(word) for word, rows in words.items()):
        message += " If a note means that nothing was measured, empty its cell."
    elif 0 < len(words) <= _MOST_WORDS:
        codes = [f"{column}={word}" for word in words]
        answers.append(Answer(_MEAN_BLANKS, {"missing": codes}))
    if may_be_levels:
        answers.append(Answer(_MEAN_LEVELS, {"categorical": [column]}))
    return InputError(message, *answers, kind=_KIND, variables=[column])


def asked_together(questions: Sequence[Finding]) -> list[Finding]:
    """Merge the questions about predictors: one for all their words, one for the decimal mark."""
    about_words = [one for one in questions if one.kind == _KIND]
    marks = [one for one in questions if one.kind == "which-decimal"]
    others = marks[:1] + [one for one in questions if one.kind not in (_KIND, "which-decimal")]
    return [_merged(about_words), *others] if about_words else others


def for_a_fixed_model(questions: Sequence[Finding]) -> list[Finding]:
    """Ask only for changed cells, since a fitted model has settled what each column is."""
    fix = "Correct such cells, or empty those in which nothing was measured."
    return [
        replace(one, message=f"{one.message} {fix}", answers=()) if one.kind == _KIND else one
        for one in asked_together(questions)
    ]


def _merged(questions: Sequence[Finding]) -> Finding:
    """Ask about several columns at once, with the answers that suit every one of them."""
    columns = [one.variables[0] for one in questions]
    message = questions[0].message
    if more := [_with_words(one) for one in questions[1:]]:
        message += f" The same goes for {count(len(more), 'more column')}: {listing(more, 8)}."
    answers = []
    for label, option in (_MEAN_BLANKS, "missing"), (_MEAN_LEVELS, "categorical"):
        each = [_option_values(one, option) for one in questions]
        if all(each):
            answers.append(Answer(label, {option: [value for own in each for value in own]}))
    answers.append(Answer(f"Leave out {listing(columns, 3)}", {"drop": columns}))
    return Finding(_KIND, tuple(columns), message, tuple(answers))


def _option_values(question: Finding, option: str) -> list[str]:
    return [value for answer in question.answers for value in answer.options.get(option, ())]


def _with_words(question: Finding) -> str:
    """Name the question's column, with a few of the words that it holds."""
    (column,) = question.variables
    words = [repr(code.removeprefix(f"{column}=")) for code in _option_values(question, "missing")]
    return f"{column} ({listing(words, 3)})" if words else column
