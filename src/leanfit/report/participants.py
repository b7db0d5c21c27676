"""The table of participants describes each variable by outcome, and counts its blanks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from leanfit.arrays import Floats, Ints
from leanfit.data.labels import Labels
from leanfit.data.spelling import ticked
from leanfit.data.table import BLANK, FEWEST_NAMED_ROWS, Dataset, Table, Variable
from leanfit.design.values import MOST_SPECIALS, Values
from leanfit.families.catalogue import family_of
from leanfit.model.definition.shapes import number_text

RARE, RARE_SPECIALS = "(rare levels)", "(rare special values)"
_CELLS_AT_A_TIME = 4_000_000  # A large table is never copied whole.


@dataclass(frozen=True)
class Participants:
    outcome: str
    groups: tuple[str, ...]  # The first group is all rows, and the others divide them by outcome.
    rows: tuple[int, ...]  # Each group has this many rows.
    weighted: bool  # If so, means and shares are weighted. Counts never are.
    # Each number, special value or level has a line, with `variable`, `level` and `blanks`. For
    # group i, it has either `mean_i` and `sd_i`, or `count_i` and `share_i`.
    lines: pd.DataFrame
    labels: Labels

    def tidy(self) -> pd.DataFrame:
        """Give the lines with each group's name in place of its number."""
        names = {
            f"{measure}_{index}": f"{measure}, {self.outcome}: {group}"
            for index, group in enumerate(self.groups)
            for measure in ("mean", "sd", "count", "share")
        }
        return self.lines.rename(columns=names)


@dataclass(frozen=True)
class _Group:
    rows: Ints
    weights: Floats | None


def participants(dataset: Dataset) -> Participants:
    """Describe each person once, in a way that gives no small group's values away."""
    if (people := dataset.outcome.people) is not None:
        first_visits = np.sort(np.unique_all(people).indices)
        dataset = dataset.take(first_visits)
    table, outcome, weights = dataset.table, dataset.outcome, dataset.outcome.score_weights
    by_outcome = {
        name: np.flatnonzero(own) for name, own in family_of(outcome).words.sides(outcome).items()
    }
    if min(map(len, by_outcome.values())) < FEWEST_NAMED_ROWS:
        # The other groups would give a small one away, by subtraction.
        by_outcome = {}
    members = [np.arange(len(table)), *by_outcome.values()]
    groups = [_Group(rows, None if weights is None else weights[rows]) for rows in members]

    # Find special values and clipping limits, since a code such as -99 would bias a mean, and a
    # mean with its SD would give one far value away.
    columns = table.numbers.shape[1]
    most_specials = np.full(columns, MOST_SPECIALS, np.int64)
    values = Values.of(table.numbers.T, members[0], most_specials, np.zeros(columns, bool))

    counted = [line for one in table.variables for line in _counts(table, one, values, groups)]
    parts = [_means_and_sds(table, values, groups), pd.DataFrame(counted)]
    lines = pd.concat([part for part in parts if len(part)], ignore_index=True)
    place = {variable.name: index for index, variable in enumerate(table.variables)}
    return Participants(
        outcome=outcome.names[0],
        groups=("all", *by_outcome),
        rows=tuple(map(len, members)),
        weighted=weights is not None,
        lines=lines.sort_values("variable", key=lambda column: column.map(place), kind="stable"),
        labels=dataset.labels,
    )


def _means_and_sds(table: Table, values: Values, groups: Sequence[_Group]) -> pd.DataFrame:
    names = [variable.name for variable in table.variables if variable.kind == "numeric"]
    if not names:
        return pd.DataFrame()
    width = max(1, _CELLS_AT_A_TIME // len(table))
    moments, blanks = [], []
    for start in range(0, len(names), width):
        own = slice(start, start + width)
        block = table.numbers.T[own].clip(values.low[own, None], values.high[own, None])
        blanks.append(np.isnan(block).sum(axis=1))
        for column in set(values.special_column.tolist()) & set(range(start, start + width)):
            block[column - start] = values.ordinary(column, table.numbers[:, column])
        moments.append([_moments(block.take(one.rows, axis=1), one.weights) for one in groups])
    # Each of these is (groups, variables).
    known, means, sds = np.concatenate(moments, axis=2).swapaxes(0, 1)
    hidden = known < FEWEST_NAMED_ROWS
    hidden[1:] |= (hidden & (known > 0)).any(axis=0)  # Here too, subtraction would give it away.
    means[hidden] = sds[hidden] = np.nan
    columns: dict[str, Floats] = {"blanks": np.concatenate(blanks)}
    for index, (mean, sd) in enumerate(zip(means, sds, strict=True)):
        columns |= {f"mean_{index}": mean, f"sd_{index}": sd}
    return pd.DataFrame({"variable": names, "level": "", **columns})


def _moments(values: Floats, weights: Floats | None) -> Floats:
    """Give each variable's count, mean and SD. The (variables, rows) `values` are overwritten."""
    blank = np.isnan(values)
    known = values.shape[1] - blank.sum(axis=1)
    total = known if weights is None else ~blank @ weights
    weights = np.ones(values.shape[1]) if weights is None else weights
    with np.errstate(divide="ignore", invalid="ignore"):
        values[blank] = 0
        mean = values @ weights / total
        values -= mean[:, None]
        values[blank] = 0
        variance = np.square(values, out=values) @ weights / total * known / (known - 1)
    return np.array([known, mean, np.sqrt(variance)])


def _counts(
    table: Table, variable: Variable, values: Values, groups: Sequence[_Group]
) -> Iterator[dict[str, Any]]:
    """Give the lines of a variable's levels, or of its special values."""
    if ticks := variable.ticks:
        codes = table.values(variable)
        ticked_by_level = ticked([*variable.levels, ""], ticks.answers, ticks.separator)
        for answer, is_ticked in zip(ticks.answers, np.array(ticked_by_level), strict=True):
            slots = np.select([codes == BLANK, is_ticked[codes]], [0, 1], 2)
            yield from _lines(variable.name, slots, [answer], RARE, groups)
    elif variable.kind == "categorical":
        slots = table.values(variable) + 1
        yield from _lines(variable.name, slots, variable.levels, RARE, groups)
    elif specials := sorted(values.specials(variable.column).tolist()):
        numbers, labels = (
            table.values(variable),
            [f"exactly {number_text(one)}" for one in specials],
        )
        kinds = [np.isnan(numbers), *(numbers == one for one in specials)]
        slots = np.select(kinds, list(range(len(kinds))), len(kinds))
        yield from _lines(variable.name, slots, labels, RARE_SPECIALS, groups)


def _lines(
    name: str, slots: Ints, labels: Sequence[str], rare: str, groups: Sequence[_Group]
) -> Iterator[dict[str, Any]]:
    """Count each label. A row's slot is 0 for a blank, then one per label, then one for others."""
    size = len(labels) + 2
    counts = np.array([np.bincount(slots[group.rows], None, size) for group in groups])
    weights = np.array([np.bincount(slots[group.rows], group.weights, size) for group in groups])
    shares = weights[:, 1:-1] / weights.sum(axis=1, keepdims=True)
    blanks, counts = counts[0, 0], counts[:, 1:-1]
    common = counts[0] >= FEWEST_NAMED_ROWS
    shown: list[tuple[str, Any]] = [(labels[i], [i]) for i in np.flatnonzero(common).tolist()]
    if counts[0, ~common].any():
        shown.append((rare, ~common))
    for level, which in shown:
        line = {"variable": name, "level": level, "blanks": blanks}
        for index in range(len(groups)):
            line[f"count_{index}"] = counts[index, which].sum()
            line[f"share_{index}"] = shares[index, which].sum()
        yield line
