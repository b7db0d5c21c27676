"""Put ordered answers in their order: as the user gave it, the file states it, or the words show.

Those on the scale come first, from the lowest. An answer such as "Don't know" follows them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from leanfit.arrays import Floats
from leanfit.data.cells import Cells
from leanfit.data.values.levels import MANY_LEVELS, Levels, match_levels, recode
from leanfit.data.values.scale_words import known_order, speak_of_degree
from leanfit.data.values.unanswered import is_unanswered
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError

FEWEST_STEPS = 3  # Two answers have one difference, whatever their order.


def in_order(
    levels: Levels,
    cells: Cells,
    name: str,
    given: Sequence[str] = (),
    directed: bool = False,
    option: str = "ordered",
) -> Levels:
    """Return the levels of a column of `cells` in their order, if they have one.

    Codes number unordered answers too, so a file's coded labels keep their order, but form a
    scale only if their words speak of degree, or the user has `directed` the column up or down.
    `option` is the one in which the order was `given`.
    """
    if given:
        return _arranged(levels, _as_given(levels.labels, name, given, option))
    if len(levels.labels) > MANY_LEVELS or levels.ticks:
        return levels
    listed = _as_listed(levels.labels, cells, name)
    answered = [index for index in listed if not is_unanswered(levels.labels[index])]
    if getattr(cells.columns[name].type, "ordered", False):
        return _arranged(levels, answered)
    if levels.numbers is not None:
        return levels

    known, coded = known_order(levels.labels), name in cells.other_forms
    others = [index for index in answered if index not in known]
    # One word that no scale holds, such as "It varies", leaves the order of the rest plain. But
    # it may belong among them, so a direction, which must hold for every step, needs them all.
    is_known = not others if directed else len(known) >= FEWEST_STEPS and len(others) <= 1
    if not coded:
        return _arranged(levels, known) if is_known else levels
    if is_known and known:
        return _arranged(levels, _as_coded(known, answered))
    graded = len(answered) >= FEWEST_STEPS and speak_of_degree(_labels_at(levels, answered))
    return _arranged(levels, answered if directed or graded else [], listed)


def ranks(levels: Levels) -> Floats:
    """Return each row's place on the scale, from 1. It is NaN for a blank or another answer."""
    return np.where((levels.codes >= 0) & (levels.codes < levels.scale), levels.codes + 1, np.nan)


def _labels_at(levels: Levels, indices: Sequence[int]) -> list[str]:
    return [levels.labels[index] for index in indices]


def _as_coded(known: list[int], answered: list[int]) -> list[int]:
    """Order a common scale as its codes do, which may reverse it or add a word within it.

    `known` is in the order of the common scale, and `answered` in that of the codes.
    """
    coded = [index for index in answered if index in known]
    if coded not in (known, known[::-1]):
        return known  # The codes follow the alphabet, as those of Stata's `encode` do.
    return answered[answered.index(coded[0]) : answered.index(coded[-1]) + 1]


def _as_listed(labels: Sequence[str], cells: Cells, name: str) -> list[int]:
    """Return the labels' indices, in the order of the file's own list if it has one."""
    column = cells.columns[name]
    if not pa.types.is_dictionary(column.type):
        return list(range(len(labels)))
    places = match_levels(labels, column.combine_chunks().dictionary.to_pylist())
    return sorted(range(len(labels)), key=lambda i: (places[i] is None, places[i] or 0))


def _as_given(labels: Sequence[str], name: str, given: Sequence[str], option: str) -> list[int]:
    """Return the indices of the given answers.

    Each text is one answer or, unless the column holds it whole, several between commas.
    """
    whole = match_levels(given, labels)
    words = [
        word.strip()
        for text, place in zip(given, whole, strict=True)
        for word in (text.split(",") if place is None else [text])
    ]
    places = match_levels(words, labels)
    order = list(dict.fromkeys(place for place in places if place is not None))
    absent = [quoted(word) for word, place in zip(words, places, strict=True) if place is None]
    left = [quoted(one) for i, one in enumerate(labels) if not (i in order or is_unanswered(one))]
    # A word that no row has is harmless, unless it may be a slip for one that was left out.
    if len(order) < 2 or (absent and left):
        lacks = f"{name} has no answer {listing(absent)}. " if absent else ""
        raise InputError(
            f"{lacks}The order of {name} must name two or more of its answers, from the lowest. "
            f"They are {listing([quoted(label) for label in labels], 15)}.",
            kind="not-an-answer",
            variables=[name],
            about=[option],
        )
    return order


def _arranged(levels: Levels, scale: Sequence[int], listed: Sequence[int] = ()) -> Levels:
    """Put the `scale` first, and then the rest as they are `listed`, or else by the alphabet."""
    rest = listed or sorted(range(len(levels.labels)), key=levels.labels.__getitem__)
    order = list(dict.fromkeys([*scale, *rest]))
    return replace(
        levels,
        labels=_labels_at(levels, order),
        codes=recode(levels.codes, np.argsort(order)),
        numbers=levels.numbers and tuple(levels.numbers[index] for index in order),
        ordered=True,
        scale=len(scale) if len(scale) > 1 else 0,
    )
