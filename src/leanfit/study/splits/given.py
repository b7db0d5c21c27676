"""Take the splits of the user's own splitter, if a nested study can use them."""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from leanfit.arrays import Bools, Ints
from leanfit.data.table import Dataset
from leanfit.errors import InputError
from leanfit.families.catalogue import family_of
from leanfit.findings import Answer
from leanfit.study.splits.pairs import Split, Splits

OWN_FOLDS = Answer("The study may choose its own folds", {"cv": None})

_Masks = tuple[Bools, Bools]  # These mark one split's training rows and its test rows.


def given_splits(cv: Any, dataset: Dataset) -> Splits:
    """Check and return the splits of a scikit-learn splitter, or of a list of (train, test)."""
    pairs = _pairs(cv, dataset)
    _in_repeats(pairs, len(dataset.table))  # A fault of the splitter itself is named first.
    forecast = dataset.order is not None and _run_forward(pairs, dataset.order)
    if dataset.groups is not None:
        pairs = _with_whole_groups(pairs, dataset.groups, dataset.group_column)
    classes = family_of(dataset.outcome).likelihood.strata(dataset.outcome)
    if classes is not None and not all(np.ptp(classes[train]) for train, _ in pairs):
        raise _unusable(
            f"The splitter leaves a fold with one class of {dataset.outcome.names[0]} to train on. "
            "Use one such as StratifiedKFold."
        )
    return replace(_in_repeats(pairs, len(dataset.table)), forecast=forecast)


def with_order_of(cv: Any, dataset: Dataset) -> Dataset:
    """Take the rows to be in time order if the splitter always tests later rows than it trains on.

    The inner folds then run forward too.
    """
    if cv is None or dataset.order is not None:
        return dataset
    in_file_order = replace(dataset, order=np.unique_inverse(dataset.source_rows)[1])
    return in_file_order if is_forecast(cv, in_file_order) else dataset


def is_forecast(cv: Any, dataset: Dataset) -> bool:
    """Say whether the splitter runs forward in time. One that cannot split at all does not."""
    with suppress(InputError):
        return dataset.order is not None and _run_forward(_pairs(cv, dataset), dataset.order)
    return False


def _run_forward(pairs: list[_Masks], times: Ints) -> bool:
    last = times.max()
    return bool(pairs) and all(
        times[train].max(initial=0) <= times[test].min(initial=last) for train, test in pairs
    )


def _unusable(message: str) -> InputError:
    return InputError(message, OWN_FOLDS, kind="splitter")


def _pairs(cv: Any, dataset: Dataset) -> list[_Masks]:
    from sklearn.model_selection import check_cv  # It is slow to import, and seldom needed.

    y = dataset.outcome.values[:, 0]

    def marked(rows: Any) -> Bools:
        mask = np.zeros(len(y), bool)
        mask[rows] = True
        return mask

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        try:
            pairs = check_cv(cv).split(np.zeros((len(y), 1)), y, dataset.groups)
            return [(marked(train), marked(test)) for train, test in pairs]
        except (TypeError, ValueError, IndexError) as error:
            raise _unusable(f"The splitter could not split the {len(y):,} rows: {error}") from None


def _in_repeats(pairs: list[_Masks], rows: int) -> Splits:
    """Group the splits into repeats. A repeat ends where a row would be tested a second time."""
    if any(not train.any() or not test.any() or (train & test).any() for train, test in pairs):
        raise _unusable("The splitter gives a split with an empty side, or with a row on both.")
    repeats: list[list[Split]] = []
    tested: list[Bools] = []
    for train, test in pairs:
        if not repeats or (tested[-1] & test).any():
            repeats.append([])
            tested.append(np.zeros(rows, bool))
        repeats[-1].append(Split.of(train, test))
        tested[-1] |= test
    folds = {len(repeat) for repeat in repeats}
    if (
        len(folds) != 1
        or folds == {1}
        or any((in_repeat != tested[0]).any() for in_repeat in tested)
    ):
        raise _unusable(
            "The splitter must test the same rows once in every repeat, in two or more folds, as "
            "KFold and TimeSeriesSplit do."
        )
    return Splits(tuple(map(tuple, repeats)))


def _with_whole_groups(pairs: list[_Masks], groups: Ints, column: str | None) -> list[_Masks]:
    """Refuse splits that cut through a group.

    Groups without a `column` are copies of a row. The splitter cannot know of those, so each copy
    is moved to the side of its original.
    """
    if column is None:
        original = np.unique_all(groups).indices[groups]
        pairs = [(train[original], test[original]) for train, test in pairs]
    for train, test in pairs:
        if not (train.any() and test.any()) or np.isin(groups[test], groups[train]).any():
            linked = f"share a value of {column}" if column else "are copies"
            raise InputError(
                f"The splitter puts rows that {linked} on both sides of a split. Use one such as "
                "GroupKFold.",
                OWN_FOLDS,
                Answer(f"Rows that {linked} are unrelated", {"groups": "none"}),
                kind="splitter",
            )
    return pairs
