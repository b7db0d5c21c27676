"""Ask about values of the target that may be mistakes, or codes for "not measured".

Such a value is called a stray. A predictor's far value is usually clipped, since the outcome still
judges the model. The target's cannot be: if it is real, every score without it is too good.
"""

from collections.abc import Collection

import numpy as np

from leanfit.arrays import Bools, Floats
from leanfit.data.cells import Cells
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import MIN_CLASS_ROWS, Targets
from leanfit.data.spelling import is_blank_number, number_label
from leanfit.data.values.unanswered import (
    USUAL_CODE,
    is_unanswered,
    labelled_negatives,
    means_blank,
)
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError, Inquiry
from leanfit.families.catalogue import family_of
from leanfit.findings import Answer
from leanfit.study.diagnostics.far_values import (
    apart,
    beyond_exposure,
    numeric_targets,
    variance_shares,
)

# These limits are judgements, which decide only whether a question is asked.
_MOST_STRAYS = 0.1  # A larger share of the rows is a part of the population, unless it is a code.
_DECISIVE = 0.25  # Strays matter if they hold this share of the target's variance.
_SMALL_COUNTS = 5  # A target whose values are all whole and below this may be a rare count.
_LONGEST_SCALE = 11  # A scale from 0 to 10 has so many values.
_TAIL_ROWS = 20  # The length of a tail is estimated from at most so many rows.
_ONCE_IN = 1_000  # An honest tail passes its limit once in so many tables.
_NINES = (99, 999, 9_999, 99_999)
_MOST_NAMED = 4


def refuse_strays(outcome: Outcome, targets: Targets, declared: Collection[str]) -> None:
    """Ask about each target but those whose type the user `declared`, which are taken as typed."""
    inquiry, cells = Inquiry(), targets.cells
    numeric = numeric_targets(outcome)
    for name, values in (numeric or _numbered_classes(outcome, targets)).items():
        if name in declared:
            continue
        stray = strays(values, outcome.exposure) if numeric else _off_the_scale(values)
        stray |= np.isin(values, labelled_negatives(cells, name))
        with inquiry.step():
            if stray.any() and not stray.all():
                raise _question(name, values, stray, cells, "numeric" if numeric else "categorical")
    inquiry.stop_if_asked()
    if outcome.names[0] not in declared:
        _refuse_unanswered(outcome)


def _refuse_unanswered(outcome: Outcome) -> None:
    """Ask about a class such as "Unknown", which would count as a third, or as no event."""
    name, others = outcome.names[0], (*outcome.classes, *outcome.negatives)
    # To a treatment, "No response" is an outcome like any other, and so is a minus beside a plus.
    has_plus = "+" in "".join([*others, outcome.positive or ""])
    unanswered = [
        label
        for label in others
        if (is_unanswered(label) and "response" not in label.lower())
        or (is_blank_number(label) and not has_plus)
    ]
    answered = len(others) - len(unanswered) + (outcome.positive is not None)
    if not unanswered or answered < 2 or family_of(outcome).abilities.timed:
        return
    raise InputError(
        f"The target {name} is {listing([quoted(label) for label in unanswered])} in some rows. "
        "Is that an outcome, or is the outcome of those rows not known?",
        means_blank(name, unanswered),
        Answer(f"Every value of {name} is an outcome", {"categorical": [name]}),
        kind="unanswered-class",
        variables=[name],
    )


def strays(values: Floats, exposure: Floats | None = None) -> Bools:
    """Find the rows to ask about, in a target of numbers."""
    far = _beside_two_classes(values) | _decisive(values) | _off_the_scale(values)
    if exposure is not None:
        # Among the counts of large places, only its rate shows that a 999 is a code.
        far |= np.isin(values, [code for code in _NINES if np.sum(values == code) > 1])
    return beyond_exposure(values, exposure, far)


def _numbered_classes(outcome: Outcome, targets: Targets) -> dict[str, Floats]:
    """Return classes that are written as numbers, but no status, which has its own questions."""
    if family_of(outcome).abilities.timed or (levels := targets.levels()).numbers is None:
        return {}
    return {targets.names[0]: np.array(levels.numbers)[levels.codes]}


def _question(name: str, values: Floats, stray: Bools, cells: Cells, kind: str) -> InputError:
    numbers, rest = np.unique(values[stray]).tolist(), np.unique(values[~stray])
    codes, labels = list(map(number_label, numbers)), cells.value_labels.get(name, {})
    named = [
        f"{code} ({quoted(labels[number])})" if number in labels else code
        for number, code in zip(numbers, codes, strict=True)
    ]
    rows, first = int(stray.sum()), cells.where(int(stray.argmax()))
    return InputError(
        f"The target {name} is {listing(named, _MOST_NAMED)} in "
        f"{first if rows == 1 else f'{rows:,} rows, first in {first}'}, and otherwise "
        f"{rest[0]:g} {'or' if len(rest) == 2 else 'to'} {rest[-1]:g}. That could decide the "
        'study. Is it real, or does it mean "not measured"? If it is a mistake, correct it.',
        means_blank(name, codes),
        Answer(f"Every value of {name} is real", {kind: [name]}),
        kind="stray-target",
        variables=[name],
    )


def _off_the_scale(values: Floats) -> Bools:
    """Find usual codes beside a short scale that counts from 0 or 1, with a gap between them.

    Both sides of the gap must be well filled, since the tail of a count has gaps too.
    """
    distinct, rows = np.unique_counts(values)
    filled = dict(zip(distinct.tolist(), rows.tolist(), strict=True))
    first = last = 0 if 0 in filled else 1
    while last + 1 in filled:
        last += 1
    beside = [number for number in filled if not first <= number <= last]
    is_scale = first in filled and 0 < last - first < _LONGEST_SCALE
    is_mirrored = first == 1 and sorted(-number for number in beside) == list(range(1, last + 1))
    if not is_scale or is_mirrored or first - 1 in filled:
        return np.zeros(len(values), bool)
    codes = np.isin(values, beside)
    are_codes = all(USUAL_CODE.fullmatch(number_label(number)) for number in beside)
    return codes & (are_codes and min(filled[last], int(codes.sum())) >= MIN_CLASS_ROWS)


def _decisive(values: Floats) -> Bools:
    """Find the rows that stand apart, if they are few or coded, and hold much of the variance."""
    far = apart(values)[0]
    if not far.any():
        return far
    codes = np.isin(values, apart(values, codes_only=True)[1])
    are_codes = np.mean(~codes[far]) <= _MOST_STRAYS
    far &= codes | _beyond_the_tail(values, values[~far])
    may_be_strays = are_codes or far.mean() <= _MOST_STRAYS
    return far & (may_be_strays and variance_shares(values)[far].sum() > _DECISIVE)


def _beyond_the_tail(values: Floats, body: Floats) -> Bools:
    """Mark the values that are too far out to continue the tail of the `body`.

    Costs, claims and counts have honest extremes: the longer the tail, the further they lie.
    """
    away = np.abs(body - np.median(body))
    edge, usual = away.max(), np.median(away[away > 0])
    beyond: Bools = np.abs(values - np.median(body)) / edge > edge / usual
    if body.min() < 0:
        return beyond
    # In a power law, the heaviest of honest tails, the log of the next step up is exponential,
    # and Hill's estimate from the largest amounts is its mean.
    amounts = np.sort(body[body > 0])
    steps = np.clip(len(amounts) // 5, 1, _TAIL_ROWS)
    tail = np.log(amounts[-steps - 1 :])
    reach = np.sum(tail - tail[0]) * (_ONCE_IN ** (1 / steps) - 1)
    return beyond & ((values < body.min()) | (values * np.exp(-reach) > body.max()))


def _beside_two_classes(values: Floats) -> Bools:
    """Find the few rows that turn a yes or no into a number, unless they are a count's tail."""
    distinct, rows = np.unique_counts(values)
    second, first = np.argsort(rows)[-2:]
    stray = ~np.isin(values, distinct[[first, second]])
    may_count = np.isin(distinct, range(_SMALL_COUNTS)).all() and distinct[0] == 0
    # Poisson's law gives the twos of a count from its zeros and ones.
    twos = rows[second] ** 2 / rows[first] / 2 if may_count else rows[second]
    return stray & (stray.sum() < min(MIN_CLASS_ROWS, twos / 10))
