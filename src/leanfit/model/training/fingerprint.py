"""Recognise a model's training table, or many of its rows, without keeping any of them.

A few means identify the whole table. A sketch of a few bits identifies a part of it: each row's
hash picks one bit and votes for 0 or 1 there, and the majority sets the bit. A new row agrees with
its bit half the time, and a training row at most about 7 times in 10. That says next to nothing of
one person, but shows clearly in a hundred.

The limits below are judgements, unless a comment derives them.
"""

import re
from collections.abc import Collection, Iterator

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.checking.duplicates import row_hashes
from leanfit.data.outcome import Outcome
from leanfit.data.table import Table
from leanfit.data.values.numbers import as_number
from leanfit.families.catalogue import family_of
from leanfit.findings import Finding

_MOST_AVERAGED = 5  # The means are of at most this many variables.
# Means match within this share of a standard error. Rounding moves a mean less, and new rows more.
_MEAN_TOLERANCE = 0.05
_SKETCH = re.compile(r" #((?:[0-9a-f]{2})+)$")
# A row's hash is of at most this many variables. Stored sketches depend on it, so it must stay.
_MOST_HASHED = 10
# At least four rows share each bit, which hides any one of them.
_ROWS_PER_BYTE = 32
_MOST_BYTES = 128
_FEWEST_ROWS_SKETCHED = 100  # A smaller table gets no sketch.
_MOST_ROWS_SKETCHED = 100_000  # A small model hardly overfits more rows than this.
_MOST_DUPLICATES = 0.02  # With more duplicates, new rows too would often equal a training row.
# By the normal distribution, chance passes this many standard errors once in 10,000 tables.
_ERRORS_OF_A_MATCH = 3.7


def fingerprint(table: Table, outcome: Outcome, names: Collection[str]) -> str:
    """Write the number of rows, a few means of the outcome and these variables, and the sketch."""
    words = [
        str(len(table)),
        *(f"{column.mean():.7g}" for column in _averaged_columns(table, outcome, names)),
    ]
    if _FEWEST_ROWS_SKETCHED <= len(table) <= _MOST_ROWS_SKETCHED:
        hashes, rows = np.unique_counts(_hashes(table, outcome, names))
        if rows[rows > 1].sum() <= _MOST_DUPLICATES * len(table):
            bits = 8 * min(len(table) // _ROWS_PER_BYTE, _MOST_BYTES)
            places, votes = _votes(hashes, bits)
            words.append(f"#{np.packbits(np.bincount(places, votes, bits) > 0).tobytes().hex()}")
    return " ".join(words)


def seen_before(
    known: str, table: Table, outcome: Outcome, names: Collection[str]
) -> list[Finding]:
    """Give a finding if a model of these variables has learned from these rows."""
    tables = known.split(";")  # The first was fitted to, and the others were updated on.
    if any(
        _is_same_table(one, len(table), _averaged_columns(table, outcome, names)) for one in tables
    ):
        seen = f"These look like the training rows: there are {len(table):,}, with the same means"
    elif any(_shares_rows(one, _hashes(table, outcome, names)) for one in tables):
        seen = "Many of these rows, or all, look like training rows"
    else:
        return []
    message = (
        f"{seen}. A model flatters the rows that it was fitted or updated on, so these scores say "
        "little of new people. Go by the held-out figures, or validate on other rows."
    )
    return [Finding("seen-before", (), message)]


def _is_same_table(known: str, rows: int, terms: Iterator[Floats]) -> bool:
    """Say whether these are the same rows, in any order, even if saved with fewer digits."""
    known_rows, *means = known.split(" ")
    return known_rows == str(rows) and all(
        np.isclose(
            as_number(mean), column.mean(), 1e-6, _MEAN_TOLERANCE * column.std() / np.sqrt(rows)
        )
        for mean, column in zip(means, terms, strict=False)
    )


def _shares_rows(known: str, hashes: Ints) -> bool:
    """Say whether more of these rows agree with the sketch than new rows would."""
    if not (sketch := _SKETCH.search(known)):
        return False
    bits = np.unpackbits(np.frombuffer(bytes.fromhex(sketch[1]), np.uint8))
    places, votes = _votes(np.unique(hashes), len(bits))
    agreement = votes @ (2.0 * bits[places] - 1)
    return bool(
        agreement > _ERRORS_OF_A_MATCH * np.sqrt(len(votes)) + _MOST_DUPLICATES / 2 * len(votes)
    )


def _hashes(table: Table, outcome: Outcome, names: Collection[str]) -> Ints:
    """Hash each row's numbers and outcome.

    Levels are left out, since they may be renamed. Numbers are rounded to single precision, as
    Stata stores them.
    """
    numeric = (v for v in table.variables if v.name in names and v.kind == "numeric")
    columns = [table.values(v) for v in sorted(numeric, key=lambda v: v.name)[:_MOST_HASHED]]
    columns.append(family_of(outcome).likelihood.responses(outcome.target(0))[:, -1])
    return row_hashes(
        [column.clip(-1e38, 1e38).astype(np.float32).astype(float) for column in columns]
    )


def _votes(hashes: Ints, bits: int) -> tuple[Ints, Floats]:
    """Give the bit that each hash votes on, and its vote as −1 or 1."""
    return ((hashes >> 1) % bits).astype(np.int64), 2.0 * (hashes & 1) - 1


def _averaged_columns(table: Table, outcome: Outcome, names: Collection[str]) -> Iterator[Floats]:
    """Give the outcome, each variable, and their products. The arcsinh keeps these finite."""
    yield (target := np.arcsinh(outcome.values[:, 0]))
    variables = sorted((v for v in table.variables if v.name in names), key=lambda v: v.name)
    for variable in variables[:_MOST_AVERAGED]:
        values = table.values(variable)
        if variable.kind == "categorical":  # A level's count stands for it, whatever it is called.
            values = np.bincount(values + 1)[values + 1]
        yield (values := np.arcsinh(np.nan_to_num(values)))
        yield values * target
