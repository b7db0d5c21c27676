"""Kernels that turn numbers and level codes into a standardised design.

Matrices come and go transposed, as (columns, rows), so that every shape compiles to the same code.
Until it is standardised, NaN in a design means "take the training average". The
innermost loops find a NaN as a value that differs from itself.
"""

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.solver.jit import inner, kernel

# A level's role is the index of its term within the variable, or one of these:
REFERENCE = -1  # All of the variable's terms are 0.
UNSEEN = -2  # All of them take their average.

_LEAST_SPREAD = 1e-15  # A spread below this share of the values is no variation.


@inner
def enough_rows(rows: int) -> int:
    """Return how many rows an effect needs. It is a judgement that in a tiny table a tenth do."""
    return min(FEWEST_NAMED_ROWS, max(2, -(-rows // 10)))


@kernel
def assign_levels(
    codes: Ints,
    rows: Ints,
    first_slot: Ints,
    is_numbered: Bools,
    slot_number: Floats,
    dummy_coding: bool,
) -> tuple[Ints, Ints]:
    """Find each slot's role, and each variable's role for a level that is rare or unseen.

    A variable has a slot per level, and a last one for blanks. A level with enough training `rows`
    gets a term. The rare ones share a term if together they are enough, but a rare numbered level
    takes the role of the nearest number.
    """
    role, other = np.empty(len(slot_number), np.int64), np.empty(len(is_numbered), np.int64)
    count = np.zeros(len(slot_number), np.int64)
    has_term = np.empty(len(slot_number), np.bool_)
    enough = enough_rows(len(rows))
    for column in range(len(is_numbered)):
        first, blank = first_slot[column], first_slot[column + 1] - 1
        for row in rows:
            code = codes[column, row]
            count[first + code if code >= 0 else blank] += 1

        terms = pooled = 0
        for slot in range(first, blank + 1):
            if is_numbered[column] or slot == blank:
                has_term[slot] = count[slot] >= (1 if dummy_coding else enough)
            else:
                has_term[slot] = count[slot] >= FEWEST_NAMED_ROWS
                pooled += 0 if has_term[slot] else count[slot]
            role[slot] = terms
            terms += has_term[slot]
        has_pool = pooled >= enough
        # The reference level has no term.
        dropped = 1 if dummy_coding or terms + has_pool <= 2 else 0
        neither = REFERENCE if dummy_coding else UNSEEN
        other[column] = terms - dropped if has_pool else neither
        for slot in range(first, blank + 1):
            rest = neither if slot == blank else other[column]
            role[slot] = role[slot] - dropped if has_term[slot] else rest

        for slot in range(first, blank if is_numbered[column] else first):
            gap = 0.0 if has_term[slot] else np.inf
            # Under dummy coding the numbers are NaN, and so never near.
            for seen in range(first, blank):
                if has_term[seen] and abs(slot_number[seen] - slot_number[slot]) < gap:
                    gap = abs(slot_number[seen] - slot_number[slot])
                    role[slot] = role[seen]
    return role, other


@kernel
def expand_numbers(
    numbers: Floats,
    rows: Ints,
    value_term: Ints,
    blank_term: Ints,
    low: Floats,
    high: Floats,
    special_column: Ints,
    special: Floats,
    special_term: Ints,
    x: Floats,
) -> None:
    """Fill in each number, clipped, and its indicators. A term of −1 does not exist."""
    at = 0
    for column in range(len(value_term)):
        value, least, most = x[value_term[column]], low[column], high[column]
        for i in range(len(rows)):
            value[i] = numbers[column, rows[i]]
        if blank_term[column] >= 0:
            for i in range(len(rows)):
                x[blank_term[column], i] = 1.0 if np.isnan(value[i]) else 0.0
        while at < len(special) and special_column[at] == column:
            for i in range(len(rows)):
                if value[i] == special[at]:
                    value[i] = np.nan
                    if special_term[at] >= 0:
                        x[special_term[at], i] = 1.0
            at += 1
        for i in range(len(rows)):
            value[i] = least if value[i] < least else most if value[i] > most else value[i]


@kernel
def expand_levels(
    codes: Ints,
    rows: Ints,
    starts: Ints,
    categorical: Ints,
    first_slot: Ints,
    role: Ints,
    x: Floats,
) -> None:
    """Fill in the level indicators of x, which holds zeros."""
    for column in range(len(categorical)):
        first, end = starts[categorical[column]], starts[categorical[column] + 1]
        for i in range(len(rows)):
            code = codes[column, rows[i]]
            slot = first_slot[column] + code if code >= 0 else first_slot[column + 1] - 1
            its_role = role[slot]
            if its_role >= 0:
                x[first + its_role, i] = 1.0
            elif its_role == UNSEEN:
                for term in range(first, end):
                    x[term, i] = np.nan


@kernel
def fewer_rows(x: Floats, indicators: Ints) -> Floats:
    """Count each of these terms' ones or its zeros, whichever are fewer."""
    fewer = np.empty(len(indicators))
    for place in range(len(indicators)):
        term, ones, zeros = x[indicators[place]], 0.0, 0.0
        for i in range(len(term)):
            ones += 1.0 if term[i] == 1 else 0.0
            zeros += 1.0 if term[i] == 0 else 0.0
        fewer[place] = min(ones, zeros)
    return fewer


@kernel
def moments(x: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Return each term's mean, and 1 / its SD with blanks at the mean, or 0 if it is constant.

    The weights average 1. Sums are taken relative to one of the values and to the spread, so that
    neither a large offset nor extreme units cost digits.
    """
    terms, rows = x.shape
    centre, factor = np.zeros(terms), np.zeros(terms)
    for term in range(terms):
        start = 0
        while start < rows and np.isnan(x[term, start]):
            start += 1
        if start == rows:
            continue
        anchor = x[term, start]
        total, spread, seen = 0.0, 0.0, 0.0
        for i in range(rows):
            offset, weight = x[term, i] - anchor, weights[i]
            known = offset == offset
            total += weight * offset if known else 0.0
            spread += weight * abs(offset) if known else 0.0
            seen += weight if known else 0.0
        mean, spread = anchor + total / seen, spread / seen
        centre[term] = mean
        if spread > _LEAST_SPREAD * abs(mean):
            squares, unit = 0.0, 1.0 / spread
            for i in range(rows):
                deviation, weight = (x[term, i] - mean) * unit, weights[i]
                squares += weight * deviation * deviation if deviation == deviation else 0.0
            factor[term] = unit / np.sqrt(squares / rows)
    return centre, factor


@kernel
def standardise(x: Floats, centre: Floats, factor: Floats) -> None:
    """Centre and scale x in place. A NaN becomes 0, which is the average."""
    for term in range(len(x)):
        mean, scale = centre[term], factor[term]
        for i in range(x.shape[1]):
            value = (x[term, i] - mean) * scale
            x[term, i] = value if value == value else 0.0
