"""Splits are plain data: pairs of training and test rows, in repeats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from leanfit.arrays import Bits, Bools, Floats, Ints


@dataclass(frozen=True)
class Split:
    """The rows that a model is trained on, and those that test it. A row may be in neither.

    Each side is stored as one bit for each row, since a study may hold thousands of splits.
    """

    train_bits: Bits
    test_bits: Bits

    @classmethod
    def of(cls, is_train: Bools, is_test: Bools) -> Self:
        return cls(np.packbits(is_train), np.packbits(is_test))

    @property
    def train(self) -> Ints:
        return np.unpackbits(self.train_bits).nonzero()[0]

    @property
    def test(self) -> Ints:
        return np.unpackbits(self.test_bits).nonzero()[0]


@dataclass(frozen=True)
class Splits:
    """The splits of a repeated cross-validation. Iteration runs by repeat and then by fold.

    Every repeat has the same number of folds, and tests the same rows, each of them once.
    """

    repeats: tuple[tuple[Split, ...], ...]
    forecast: bool = False  # Every split tests rows that come after those it trains on.

    def __iter__(self) -> Iterator[Split]:
        return chain(*self.repeats)

    @property
    def folds(self) -> int:
        return len(self.repeats[0])

    @property
    def first_repeat(self) -> Self:
        return replace(self, repeats=self.repeats[:1])

    @cached_property
    def tested(self) -> Ints:
        """Return the rows that are tested, in rising order. Only these get held-out predictions."""
        return np.sort(np.concatenate([split.test for split in self.repeats[0]]))

    @cached_property
    def test_fold(self) -> Ints:
        """Return the fold that tests each row in each repeat, as (repeats, tested rows)."""
        by_repeat = np.empty((len(self.repeats), self.tested[-1] + 1), np.int32)
        for fold_of_row, repeat in zip(by_repeat, self.repeats, strict=True):
            for fold, split in enumerate(repeat):
                fold_of_row[split.test] = fold
        return by_repeat.take(self.tested, axis=1)

    def gather(self, by_split: Sequence[Floats]) -> Floats:
        """Join each split's (..., test rows) values as (repeats, ..., tested rows)."""
        whole = np.empty((len(self.repeats), *by_split[0].shape[:-1], len(self.tested)))
        for index, part in enumerate(by_split):
            repeat, fold = divmod(index, self.folds)
            whole[repeat][..., self.test_fold[repeat] == fold] = part
        return whole
