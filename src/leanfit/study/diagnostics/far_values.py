"""Report numbers that stand apart from their column, where the design takes them at their value."""

import re
from collections.abc import Sequence
from itertools import islice

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.spelling import number_label
from leanfit.data.table import FEWEST_NAMED_ROWS, Dataset, Variable
from leanfit.data.values.unanswered import means_blank
from leanfit.data.wording import count
from leanfit.design.values import MOST_SPECIALS, Values
from leanfit.families.catalogue import family_of
from leanfit.findings import Finding

# These three limits are judgements. A 0 in this share of the rows means "none", and is no news.
USUAL_ZEROS = 0.4
_OUTLYING = 0.5  # An outlier holds this share of its column's variance.
_FAR_RATE = 3  # A far rate is so many times the highest of the well-measured ones.
_CODE = re.compile(r"0|-?99+")
_MOST_NAMED = 4


def far_findings(dataset: Dataset, unclipped: Sequence[Variable] = ()) -> list[Finding]:
    """Report the far values of the targets and of the `unclipped` variables.

    Where those variables outnumber the rows, some are bound to be extreme, so all are skipped.
    """
    table, outcome, rows = dataset.table, dataset.outcome, dataset.source_rows
    columns = [(name, y, outcome.exposure) for name, y in numeric_targets(outcome).items()]
    if len(unclipped) <= len(table):
        numeric = (variable for variable in unclipped if variable.kind == "numeric")
        columns += [(variable.name, table.values(variable), None) for variable in numeric]
    findings = (_far_finding(name, values, exposure, rows) for name, values, exposure in columns)
    return list(islice(filter(None, findings), _MOST_NAMED))


def numeric_targets(outcome: Outcome) -> dict[str, Floats]:
    """Return each target's values by name, or nothing if the outcome is classes or times."""
    if not family_of(outcome).abilities.numbers:
        return {}
    return dict(zip(outcome.names, outcome.values.T, strict=True))


def apart(values: Floats, codes_only: bool = False) -> tuple[Bools, Floats]:
    """Mark the rows that the design would clip or treat as special, and list the special values."""
    rows, room = np.arange(len(values)), np.array([MOST_SPECIALS])
    survey = Values.of(values[None], rows, room, np.array([codes_only]))
    return (survey.ordinary(0, values) != values) & ~np.isnan(values), survey.special


def beyond_exposure(counts: Floats, exposure: Floats | None, far: Bools) -> Bools:
    """Keep those of the far counts that no long or large exposure explains."""
    if exposure is None or not far.any() or far.all():
        return far
    rates = counts / exposure
    # A short exposure gives a wild rate, so the longer half of the other rows sets the limit.
    measured = ~far & (exposure >= np.median(exposure[~far]))
    return np.isin(counts, counts[far & (rates > _FAR_RATE * rates[measured].max())])


def variance_shares(values: Floats) -> Floats:
    """Return each row's share of the column's variance."""
    scaled = values / np.nanmax(np.abs(values))  # The scaling keeps the squares from overflowing.
    squares = np.nan_to_num(scaled - np.nanmean(scaled)) ** 2
    return squares / squares.sum()


def _far_finding(
    name: str, values: Floats, exposure: Floats | None, source_rows: Ints
) -> Finding | None:
    """Name a usual code for "not measured" that stands apart, or one row that outweighs all."""
    far = beyond_exposure(values, exposure, apart(values)[0])
    numbers, counts = np.unique_counts(values[far])
    for code, rows in zip(map(number_label, numbers.tolist()), counts.tolist(), strict=True):
        if _CODE.fullmatch(code) and rows < USUAL_ZEROS * len(values):
            return _sentinel(name, code, rows)
    if not far.any():
        return None
    shares = far * variance_shares(values)
    if shares.max() <= _OUTLYING:
        return None
    message = (
        f"{name} in data row {source_rows[shares.argmax()] + 1:,} lies so far from the rest that "
        f"it holds over {_OUTLYING:.0%} of the column's variance, and can hide what they show. "
        "If it is a mistake, correct it."
    )
    return Finding("outlier", (name,), message)


def _sentinel(name: str, code: str, rows: int) -> Finding:
    seen = f"In {count(rows, 'row')}, {name} has one value far from its others."
    advice = f'If {code} means "not measured", blank it.'
    if rows < FEWEST_NAMED_ROWS:  # A report that is shared must not name a few rows' value.
        return Finding("sentinel", (name,), seen, private=advice)
    return Finding("sentinel", (name,), f"{seen} {advice}", (means_blank(name, [code]),))
