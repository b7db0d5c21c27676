"""Group the rows that must stay together in every split, as given or as the table shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.checking.duplicates import identical_rows
from leanfit.data.checking.keys import GroupKey, stems_of
from leanfit.data.checking.kinds import TypedColumns
from leanfit.data.checking.near_copies import near_copies
from leanfit.data.checking.units import find_keys
from leanfit.data.table import BLANK, FEWEST_NAMED_ROWS
from leanfit.data.values.columns import as_levels
from leanfit.data.values.levels import Levels
from leanfit.data.wording import count, listing, quoted
from leanfit.errors import InputError
from leanfit.findings import Answer, Finding

_FEWEST_GROUPS = 3  # With fewer, an outer training set could not be split again.
# This is a judgement: IDs that link the rows into fewer groups cannot be split fairly.
_FEWEST_LINKED = 5
_TOGETHER = "Each group stays on one side of every split."
_SEPARATE = Answer("Every row is a separate case", {"groups": "none"})


@dataclass(frozen=True)
class Grouping:
    """The groups of a table's rows, and where they came from.

    Attributes
    ----------
    codes : (rows,)
        Each row's group, as 0, 1, ... in the order of their first rows. None means no groups.
    keys
        The columns that join the rows. There are none where only copies do.
    labels
        The name of each group, where the groups are exactly those of the user's column.
    """

    codes: Ints | None = None
    keys: tuple[GroupKey, ...] = ()
    labels: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()

    @property
    def columns(self) -> list[str]:
        return [key.name for key in self.keys]


def given_key(name: str | None, stem: bool, typed: TypedColumns) -> GroupKey | None:
    """Return the key that the option `groups` names: a column, or the `stem` of its labels."""
    if name is None:
        return None
    levels = as_levels(typed.columns[name])
    if not stem:
        return GroupKey(name, levels)
    stems = next(stems_of(levels), None)
    if stems is None and levels.counts().max(initial=0) < 2:
        raise InputError(
            f"The start of {name} joins no rows: no two values start alike, as 309_1 and 309_2 "
            "do. Name a column that holds each row's person or unit, and add one if need be.",
            _not_the_groups(name),
            kind="no-stems",
            variables=[name],
            about=["groups"],
        )
    return GroupKey(name, stems or levels, stem=stems is not None)


def too_few_groups(key: GroupKey) -> str | None:
    """Say how many groups the column gives, if they are too few to split or resample."""
    distinct = int(np.count_nonzero(key.units.counts()))
    return f"{key.name} gives {count(distinct, 'group')}" if distinct < _FEWEST_GROUPS else None


def find_groups(
    given: GroupKey | None, typed: TypedColumns, rows: int, order_column: str | None = None
) -> Grouping:
    """Group the rows by the given column, or else as the table shows, and join identical rows."""
    keys = find_keys(typed, rows, order_column)
    ids = [key.name for key in ([given] if given else keys) if not key.measured]
    copies = identical_rows(typed.variables_but(ids))
    # Copies, or another key, explain why rows that tie in a measurement are alike.
    if copies is not None or len(keys) > 1:
        keys = [key for key in keys if not key.measured]

    findings = []
    if given is not None:
        findings += _given_key_findings(given, keys, typed)
        keys = [given]
    elif keys:
        findings.append(_keys_finding(keys, typed))
    links = [key.units.codes for key in keys]
    if copies is not None:
        links.append(copies)
        findings.append(_copies_finding(copies))
    clusters = None if keys else near_copies(typed.variables, rows)
    if clusters is not None:
        links.append(clusters)
        findings.append(_near_copies_finding(clusters))
    if not links:
        return Grouping()
    groups = link(links)
    labels = () if given is None else _labels(given.units, groups)
    return Grouping(groups, tuple(keys), labels, tuple(findings))


def refuse_doubtful_groups(grouping: Grouping, typed: TypedColumns) -> None:
    """Ask whether a predictor whose rows are alike names units, as a litter does, or kinds.

    To group by a kind loses a predictor, and to predict from a unit flatters the model.
    """
    key = next((key for key in grouping.keys if key.doubted), None)
    if key is None:
        return
    predictors: dict[str, list[str]] = {}
    for name in key.doubted:
        predictors.setdefault(typed.kinds[name], []).append(name)
    raise InputError(
        f"Rows with the same {key.name} are alike in most columns, as repeats on one person are. "
        f"Will the model be used on the {len(key.units.labels):,} values of {key.name} in this "
        "table, or on new ones?",
        Answer(f"On new ones, so rows with the same {key.name} belong together", key.options),
        Answer(f"On the same ones, so {listing(key.doubted)} may predict", predictors),
        kind="unit-or-kind",
        variables=key.doubted,
    )


def check_groups(grouping: Grouping, name: str | None) -> None:
    """Refuse groups that are too few to split. `name` is the column that the user gave, if any."""
    if name and (few := too_few_groups(grouping.keys[0])):
        key = grouping.keys[0]
        labels = key.units.labels if len(key.units.labels) > 1 and not key.stem else ()
        held_back = (
            Answer(
                f"The rows whose {name} is {label} are for a last test",
                {"groups": None, "test": [f"{name}={label}"]},
            )
            for label in labels
        )
        raise InputError(
            f"{few}, and splitting by group needs at least {_FEWEST_GROUPS}.",
            *held_back,
            _not_the_groups(name),
            kind="too-few-groups",
            variables=[name],
            about=["groups"],
        )
    if grouping.keys and grouping.codes is not None and grouping.codes.max() + 1 < _FEWEST_GROUPS:
        raise InputError(
            f"Identical rows join the groups of {listing(grouping.columns)} into fewer than "
            f"{_FEWEST_GROUPS}. If they were entered twice, remove the copies.",
            _SEPARATE,
            kind="joined-groups",
            variables=grouping.columns,
        )


def _not_the_groups(name: str) -> Answer:
    return Answer(f"{name} need not keep rows together", {"groups": None})


def link(keys: Sequence[Ints]) -> Ints:
    """Put the rows that share a code in any key into one group. A blank links nothing."""
    rows = np.arange(len(keys[0]))
    firsts = []
    for codes in keys:
        _, first, inverse = np.unique(codes, return_index=True, return_inverse=True)
        firsts.append(np.where(codes == BLANK, rows, first[inverse]))
    if len(keys) == 1:
        return np.unique(firsts[0], return_inverse=True)[1]

    # SciPy's graphs are slow to import, and most tables have one key at most.
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Each row has an edge to the first row of its code, in each key.
    edges = np.tile(rows, len(keys)), np.concatenate(firsts)
    graph = coo_array((np.ones(len(edges[0])), edges), shape=(len(rows), len(rows)))
    return connected_components(graph, directed=False)[1].astype(np.int64)


def _labels(units: Levels, groups: Ints) -> tuple[str, ...]:
    """Name the groups if they are exactly these units. A small one gets only a number."""
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    codes = units.codes[firsts]
    if not np.array_equal(codes[groups], units.codes):
        return ()
    return tuple(
        units.labels[code] if code != BLANK and size >= FEWEST_NAMED_ROWS else f"group {place}"
        for place, (code, size) in enumerate(zip(codes.tolist(), sizes.tolist(), strict=True), 1)
    )


def _keys_finding(keys: Sequence[GroupKey], typed: TypedColumns) -> Finding:
    """Say how these keys group the rows, or ask for one where together they link too many."""
    names = [key.name for key in keys]
    sizes = np.bincount(link([key.units.codes for key in keys]))
    if len(keys) > 1 and (len(sizes) < _FEWEST_LINKED or sizes.max() > sizes.sum() / 2):
        raise InputError(
            f"{listing(names)} are IDs that repeat. Keeping together the rows linked by any of "
            f"them leaves {count(len(sizes), 'group')}, the largest of {sizes.max():,} rows, which "
            "cannot be split fairly. Choose one.",
            *(Answer(f"The model is for a new {key.name}", key.options) for key in keys),
            kind="crossed-ids",
            variables=names,
        )
    by = listing([key.in_words for key in keys])
    alike = ", whose rows are alike in most columns" if keys[-1].likeness else ""
    seen = f"By {by}, the {sizes.sum():,} rows belong to {len(sizes):,} groups{alike}"
    example = _example_of_stem(keys[-1], typed) if keys[-1].stem else ""
    return Finding("groups", tuple(names), f"{seen}. {_TOGETHER}", (_SEPARATE,), private=example)


def _example_of_stem(key: GroupKey, typed: TypedColumns) -> str:
    unit = int(np.argmax(key.units.counts() > 1))
    whole = as_levels(typed.columns[key.name])
    codes = np.unique(whole.codes[key.units.codes == unit])
    joined = [quoted(whole.labels[code]) for code in codes]
    return f"(For example, {quoted(key.units.labels[unit])} joins {listing(joined, 3)}.)"


def _given_key_findings(
    given: GroupKey, others: Sequence[GroupKey], typed: TypedColumns
) -> list[Finding]:
    """Say if the user's key joins no rows, or parts those that one of the `others` joins."""
    codes = given.units.codes
    groups = link([codes]).max() + 1
    findings = []
    if groups == len(codes):
        message = f"{given.name} differs in every row, so it joins none."
        findings.append(Finding("no-groups", (given.name,), message))
    elif given.stem:
        findings.append(_keys_finding([given], typed))
    return findings + [
        Finding(
            "split-id",
            (key.name,),
            f"Rows that belong together by {key.in_words} lie in different groups of {given.name}, "
            "so a split can part them.",
            (Answer(f"Keep rows together by {key.in_words} instead", key.options),),
        )
        for key in others
        if link([codes, key.units.codes]).max() + 1 < groups
    ]


def _near_copies_finding(clusters: Ints) -> Finding:
    seen = (
        f"The {len(clusters):,} rows fall into {clusters.max() + 1:,} groups that are nearly the "
        "same in most columns, as repeats on one person are"
    )
    return Finding("duplicate", (), f"{seen}. {_TOGETHER}", (_SEPARATE,))


def _copies_finding(copies: Ints) -> Finding:
    shared = copies[copies != BLANK]
    repeats = len(shared) - len(np.unique(shared))
    seen = (
        f"{count(repeats, 'row')} {'repeats' if repeats == 1 else 'repeat'} an earlier row in "
        "every variable, and identical rows form a group"
    )
    return Finding("duplicate", (), f"{seen}. {_TOGETHER}", (_SEPARATE,))
