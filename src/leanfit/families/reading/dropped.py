"""Ask before dropping rows whose blanks go with the outcome.

A status that is filled in only for the dead, or a time that is, would leave the dead alone in the
study. Blanks that have nothing to do with the outcome only cost rows, and need no question.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from leanfit.arrays import Bools
from leanfit.data.cells import Cells
from leanfit.data.names import Names, words
from leanfit.data.roles.column_options import find_each
from leanfit.data.roles.other_columns import read_leniently
from leanfit.data.roles.targets import MIN_CLASS_ROWS, Targets, match_classes
from leanfit.data.spelling import truth
from leanfit.data.timeline.moments import first_known, moments_among, read_moments
from leanfit.data.values.columns import Column, as_levels, codes_of, is_blank
from leanfit.data.values.levels import Levels
from leanfit.data.wording import count
from leanfit.errors import InputError
from leanfit.families.reading.events import means_no_event
from leanfit.families.reading.statuses import MOST_STATUSES
from leanfit.findings import Answer
from leanfit.settings import RowOptions

# These are judgements. A share of the outcome must move by a twentieth of itself, and by more
# than chance would move it in one table of a thousand.
_LEAST_SHIFT = 0.05
_P_VALUE = 0.001
# This is a judgement. Blank statuses may stand for censoring only if this share of rows has one.
_LEAST_BLANK_STATUSES = 0.05
_MOST_TIMES_OFFERED = 3


def ask_about_dropped(
    targets: Targets, table: Cells, options: RowOptions, no_event: Sequence[str] | None = None
) -> None:
    """Raise a question if the rows that lack part of their outcome differ from the rest.

    `table` is the whole table, as it was given. `no_event` lists the values that mean no event to
    a saved model, if the rows are new ones for it.
    """
    if options.drop_blank:
        return
    blanks = {name: targets.blank(name) for name in targets.names}
    labelled = ~np.any(list(blanks.values()), axis=0)
    for name, blank in blanks.items():
        if blank.any():
            _ask_about_a_blank_target(targets, name, no_event)
            _ask_about_a_blank_part(targets, name, blank, ())
    for role in "time", "exposure":
        amounts = targets.beside(role)
        if amounts is not None:
            lacking = labelled & np.isnan(amounts)
            others = _other_times(table, targets, options.time) if role == "time" else ()
            _ask_about_a_blank_part(targets, targets.side[role], lacking, others)


def _ask_about_a_blank_target(targets: Targets, name: str, no_event: Sequence[str] | None) -> None:
    """Ask whether a blank means that nothing happened, if no value of the column says so."""
    times = targets.beside("time")
    # A code for "not measured" has said what it means, and a row with no time tells nothing.
    blank = targets.empty(name)
    if times is not None:
        blank = blank & ~np.isnan(times)
    rows = int(blank.sum())
    if rows < MIN_CLASS_ROWS or len(targets.names) > 1:
        return
    levels = as_levels(targets.as_read(name))
    many_blanks = rows >= _LEAST_BLANK_STATUSES * len(blank)
    if len(levels.labels) == 1:
        meant = _opposite(levels.labels[0], no_event)
    elif times is not None and many_blanks and _all_are_events(levels):
        usual = "censored" if levels.numbers is None else "0"
        meant = no_event[0] if no_event else usual
    elif times is None and _lacks_its_zeros(levels, rows):
        meant = "0"
    else:
        return
    answers = [Answer(f"A blank means that {name} is {meant}", {"blank_means": meant})]
    if len(levels.labels) > 1 or times is not None or no_event is not None:
        answers.append(Answer(f"A blank means that {name} is not known", {"drop_blank": True}))
    raise InputError(
        f"{name} is blank in {count(rows, 'row')}, and is never {meant}. If that is what a blank "
        "means, a study of the other rows alone would be far off.",
        *answers,
        kind="blank-outcome",
        variables=[name],
    )


def _opposite(label: str, no_event: Sequence[str] | None) -> str:
    """Name what a blank would mean in a column whose only value is this label."""
    if no_event and match_classes([label], no_event) == [None] and not means_no_event(label):
        return no_event[0]
    if label.isdigit():
        return "0" if int(label) else "1"
    return {True: "no", False: "yes", None: f"not {label}"}[truth(label)]


def _all_are_events(levels: Levels) -> bool:
    return len(levels.labels) <= MOST_STATUSES and not any(map(means_no_event, levels.labels))


def _lacks_its_zeros(levels: Levels, blanks: int) -> bool:
    """Tell whether these are small counts with no 0, beside enough blanks to be the zeros.

    A Poisson count with more ones than twos has at least half as many zeros as ones.
    """
    if levels.numbers is None or not all(label.isdigit() for label in levels.labels):
        return False
    rows = dict(zip(map(int, levels.labels), levels.counts(), strict=True))
    zeros, ones, twos, threes, fours = (rows.get(number, 0) for number in range(5))
    return bool(not zeros and 2 * blanks >= ones > twos > threes >= fours and threes)


def _ask_about_a_blank_part(
    targets: Targets, part: str, lacking: Bools, other_times: Iterable[str]
) -> None:
    """Ask if the outcome differs in the rows that lack a time, an exposure or another target."""
    if not lacking.any():
        return
    for name in targets.names:
        column = targets.as_read(name)
        known = ~is_blank(column)
        for state, has in _states(column):
            if not _go_together(has[known], lacking[known]):
                continue
            among, elsewhere = has[known & lacking].mean(), has[known & ~lacking].mean()
            answers = [
                Answer(f"Where that is blank, the time is in {other}", {"time": [other]})
                for other in other_times
            ]
            if np.ptp(codes_of(column)[known & ~lacking]):  # The rest must still vary.
                label = "The model is only for rows like the others"
                answers.append(Answer(label, {"drop_blank": True}))
            raise InputError(
                f"{part} is blank in {count(int(lacking.sum()), 'row')}, which would "
                f"be left out. But {name} is {state} in {among:.0%} of them, against "
                f"{elsewhere:.0%} of the others, so the model would be far off. Fill in the "
                "blanks if you can.",
                *answers,
                kind="dropped-with-outcome",
                variables=[part, name],
            )


def _states(column: Column) -> Iterator[tuple[str, Bools]]:
    """Yield each class of a target, or the lower half of a number, with the rows that are in it."""
    levels = as_levels(column)
    if len(levels.labels) <= MOST_STATUSES:
        yield from ((label, levels.codes == place) for place, label in enumerate(levels.labels))
    elif not isinstance(column, Levels):
        middle = float(np.nanquantile(column, 0.5, method="lower"))
        yield f"at most {middle:g}", column <= middle


def _go_together(has: Bools, lacking: Bools) -> bool:
    """Tell whether dropping the `lacking` rows would shift the share that `has` a state."""
    if not (0 < has.mean() < 1 and 0 < lacking.mean() < 1):
        return False
    moved = abs(has[~lacking].mean() - has.mean()) / min(has.mean(), 1 - has.mean())
    # The test is Fisher's, since the rows that lack a time are often very few.
    from scipy.stats import fisher_exact  # A table with no such blanks need not wait for this.

    table = np.bincount(2 * has + lacking, minlength=4).reshape(2, 2)
    return bool(moved >= _LEAST_SHIFT and fisher_exact(table).pvalue < _P_VALUE)


def _other_times(table: Cells, targets: Targets, given: Sequence[str]) -> Iterator[str]:
    """Yield the columns that may hold the time of the rows that lack it, the likeliest first."""
    ends = find_each(Names(table.names), given, "time")
    end = first_known(list(read_moments(table, ends, targets.missing).values()))
    lacking = np.isnan(end.values)
    words_of_the_time = set(words(ends[0]))
    fits = {}
    names = [name for name in table.names if name not in (*targets.all_names, *ends)]
    for name, other in moments_among(read_leniently(table, names, targets.missing)).items():
        filling = other.values[lacking & ~np.isnan(other.values)]
        if other.dates != end.dates or 2 * len(filling) <= lacking.sum():
            continue
        # A second time is blank where the first is filled in, or repeats it, or is named alike.
        fit = (np.isnan(other.values) | (other.values == end.values))[~lacking].mean()
        long_enough = filling.max() >= np.nanmedian(end.values)
        if long_enough and (fit >= 0.5 or words_of_the_time.intersection(words(name))):
            fits[name] = fit
    yield from sorted(fits, key=lambda name: -fits[name])[:_MOST_TIMES_OFFERED]
