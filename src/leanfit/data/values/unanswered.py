"""Find the codes that stand for no answer, by the value labels of a Stata, SPSS, SAS or R file."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.cells import Cells, is_number
from leanfit.data.spelling import number_label, tidy
from leanfit.data.wording import count, listing, quoted
from leanfit.findings import Answer, Finding

_NO_ANSWER = re.compile(
    r"(do(es)? ?n.?t|do(es)? not|did ?n.?t|did not) know|(can.?t|cannot) (say|choose|remember)|"
    r"not (sure|known|asked|answered|applicable|ascertained|available|measured|recorded|reported|"
    r"evaluated|stated|in universe)|no (answer|response|reply|opinion|data)|"
    r"refus(ed|al)( to answer)?|"
    r"declined to answer|prefer not to (say|answer)|missing( data| value)?|unknown|unsure|"
    r"inapplicable|does not apply|skipped|dk|iap|niu|n/?a"
)
_PART_SEPARATORS = re.compile(r"(?<!\bn)/|[,;()\[\]]| or ")
_LEADING_CODE = re.compile(r"^\W*\d+\W*")
# By convention, surveys code a non-answer as a negative number, or as 7, 8, 9, 77, 98, 999, ...
USUAL_CODE = re.compile(r"-\d+|9*[789]|77+|88+")


def is_unanswered(text: str) -> bool:
    """Tell whether these words, such as "Don't know / refused", say that there is no answer."""
    words = _LEADING_CODE.sub("", tidy(text).casefold())
    parts = [part.strip(" .") for part in _PART_SEPARATORS.split(words) if part.strip(" .")]
    return bool(parts) and all(map(_NO_ANSWER.fullmatch, parts))


def means_blank(name: str, codes: Sequence[str]) -> Answer:
    """Offer to read these values of a column as blank."""
    label = f"{listing(codes)} {'means' if len(codes) == 1 else 'mean'} that {name} is not known"
    return Answer(label, {"missing": [f"{name}={code}" for code in codes]})


def unanswered_codes(
    cells: Cells, predictors: Collection[str], targets: Collection[str], numeric: Collection[str]
) -> tuple[dict[str, tuple[str, ...]], list[Finding]]:
    """Find the codes to blank in these columns, and say where some row holds one.

    A predictor whose every value has a label keeps "Don't know" as a level, unless it is `numeric`.
    """
    codes, reported, with_classes = {}, {}, []
    for name in cells.value_labels:
        has_words = not is_number(cells.columns[name])
        as_levels = has_words and name not in numeric
        if name in targets:
            blank = _blank_classes(cells, name) if as_levels else _labelled_unanswered(cells, name)
        elif name in predictors and not as_levels:
            # A predictor's blank has an effect of its own, so nothing is lost if this is real.
            blank = sorted({*_labelled_unanswered(cells, name), *labelled_negatives(cells, name)})
        else:
            continue
        if not blank:
            continue
        labels, numbers = _labels(cells, name), _numbers(cells, name)
        words = [labels[code] for code in blank] if has_words else []
        codes[name] = (*map(number_label, blank), *words)
        if held := [code for code in blank if code in numbers]:
            listed = listing([f"{number_label(code)} ({quoted(labels[code])})" for code in held])
            rows = int(np.isin(numbers, held).sum())
            reported[name] = f"{listed} in {name} ({count(rows, 'row')})"
            with_classes += [name] if as_levels else []
    return codes, [_finding(reported, with_classes)] if reported else []


def _labelled_unanswered(cells: Cells, name: str) -> list[float]:
    return [code for code, label in _labels(cells, name).items() if is_unanswered(label)]


def _blank_classes(cells: Cells, name: str) -> list[float]:
    """Find the classes of a target that are no answer, and have a code that is usual for that.

    As the second of two answers, "Refused" is an outcome like any other.
    """
    unanswered = _labelled_unanswered(cells, name)
    blank = [code for code in unanswered if USUAL_CODE.fullmatch(number_label(code))]
    if not blank:
        return []
    numbers = _numbers(cells, name)
    return blank if len(np.setdiff1d(numbers[~np.isnan(numbers)], blank)) >= 2 else []


def _finding(reported: Mapping[str, str], with_classes: Sequence[str]) -> Finding:
    listed = listing(list(reported.values()))
    message = f"By the file's labels, these codes were read as blank: {listed}."
    answers = [
        Answer(f"They are classes of {name} too", {"categorical": [name]}) for name in with_classes
    ]
    return Finding("unanswered", tuple(reported), message, tuple(answers))


def labelled_negatives(cells: Cells, name: str) -> list[float]:
    """Find the negative codes that have a label, in any language, where no plain value is negative.

    A scale from −1 to 1 has a label at both ends, and is left alone.
    """
    if not (labels := _labels(cells, name)):
        return []
    numbers = _numbers(cells, name)
    plain = numbers[~np.isin(numbers, list(labels)) & ~np.isnan(numbers)]
    if not len(plain) or plain.min() < 0 or (-min(labels) == max(labels) and plain.min() == 0):
        return []
    return [code for code in labels if code < 0]


def _labels(cells: Cells, name: str) -> dict[float, str]:
    """Return the labels of numeric codes. Text and Stata's `.a` have no numbers to blank."""
    given = cells.value_labels.get(name, {}) if name in cells.other_forms else {}
    return {float(code): label for code, label in given.items() if not isinstance(code, str)}


def _numbers(cells: Cells, name: str) -> Floats:
    """Return the codes of a column with value labels, whichever form it has."""
    column = cells.columns[name]
    return np.asarray((column if is_number(column) else cells.other_forms[name]).to_numpy(), float)
