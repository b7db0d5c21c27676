"""Blocks of terms that a method adds to the design. Each names the variables that it needs.

A block here is one curve, step function, product or score. The blocks of variables that a user
measures together are another matter, which `sizing.py` has.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import kernel

ReadTerms = Callable[[Ints], Floats]  # It returns these earlier terms, as (terms, rows).
# A number within so many standard deviations of a cut is above it, however it was rounded.
_ON_THE_CUT = 1e-12


class Block(Protocol):
    """Some terms that are computed from earlier terms of the design."""

    @property
    def variables(self) -> tuple[int, ...]: ...

    @property
    def width(self) -> int: ...

    @property
    def reads(self) -> list[int]:
        """List the earlier terms that it is made from."""

    def terms(self, read: ReadTerms) -> Floats:
        """Compute its terms, as (width, rows)."""


@dataclass(frozen=True)
class Number:
    """A numeric variable whose term in the design is (number − centre) × factor."""

    variable: int
    term: int
    centre: float
    factor: float
    low: float  # The number is clipped to these two.
    high: float
    origin: float  # This is a round number near the centre.

    def standard(self, numbers: Floats) -> Floats:
        """Turn numbers in the user's units into values of the term."""
        return (numbers - self.centre) * self.factor


@dataclass(frozen=True)
class Bend(ABC):
    """A block of non-linear functions of one number."""

    number: Number

    @property
    def variables(self) -> tuple[int, ...]:
        return (self.number.variable,)

    @property
    @abstractmethod
    def width(self) -> int: ...

    @abstractmethod
    def at(self, standard: Floats) -> Floats:
        """Evaluate the functions at these values of the number's own term, as (width, points)."""

    @abstractmethod
    def minus(self, means: Floats) -> Self:
        """Return the block with a constant subtracted from each function."""

    @property
    @abstractmethod
    def at_origin(self) -> float:
        """Return what a pair subtracts from the function, so that a model's shape can hold it.

        That is the function's value where the shape is 0, or 0 if the shape holds any constant.
        """

    @property
    def reads(self) -> list[int]:
        return [self.number.term]

    def terms(self, read: ReadTerms) -> Floats:
        return self.at(read(np.array(self.reads))[0])


@dataclass(frozen=True)
class Logarithm(Bend):
    """The function scale × ln((number + shift) / (origin + shift)) − mean."""

    shift: float
    origin: float
    scale: float
    mean: float = 0.0

    @property
    def width(self) -> int:
        return 1

    def at(self, standard: Floats) -> Floats:
        number = self.number
        numbers = np.maximum(standard / number.factor + number.centre, number.low)
        ratio = (numbers + self.shift) / (self.origin + self.shift)
        return self.scale * np.log(ratio)[None] - self.mean

    def minus(self, means: Floats) -> Self:
        return replace(self, mean=self.mean + float(means[0]))

    @property
    def at_origin(self) -> float:
        return -self.mean


@dataclass(frozen=True)
class Pieces(Bend):
    """Piecewise linear functions, which are constant beyond the outer knots."""

    knots: Floats  # (knots,) They rise, and are in the user's units.
    values: Floats  # (functions, knots)

    @property
    def width(self) -> int:
        return len(self.values)

    def at(self, standard: Floats) -> Floats:
        return _interpolate(standard, self.number.standard(self.knots), self.values)

    def minus(self, means: Floats) -> Self:
        return replace(self, values=self.values - means[:, None])

    @property
    def at_origin(self) -> float:
        return 0.0


@dataclass(frozen=True)
class Stairs(Bend):
    """Step functions, which are constant between the cuts."""

    cuts: Floats  # (cuts,) They rise, and are in the user's units.
    values: Floats  # (functions, cuts + 1)

    @property
    def width(self) -> int:
        return len(self.values)

    def at(self, standard: Floats) -> Floats:
        cuts = self.number.standard(self.cuts) - _ON_THE_CUT
        return self.values.take(cuts.searchsorted(standard), axis=1)

    def minus(self, means: Floats) -> Self:
        return replace(self, values=self.values - means[:, None])

    @property
    def at_origin(self) -> float:
        return 0.0


@dataclass(frozen=True)
class Factor:
    """A function of one variable: Σ weights × terms − offset."""

    variable: int
    terms: Ints
    weights: Floats
    offset: float

    def at(self, read: ReadTerms) -> Floats:
        return self.weights @ read(self.terms) - self.offset


@dataclass(frozen=True)
class Product:
    """An interaction: scale × first × second − mean."""

    first: Factor
    second: Factor
    scale: float
    mean: float

    @property
    def variables(self) -> tuple[int, ...]:
        return self.first.variable, self.second.variable

    @property
    def width(self) -> int:
        return 1

    @property
    def reads(self) -> list[int]:
        return [*self.first.terms.tolist(), *self.second.terms.tolist()]

    def terms(self, read: ReadTerms) -> Floats:
        return (self.scale * self.first.at(read) * self.second.at(read) - self.mean)[None]


@dataclass(frozen=True)
class Score:
    """A variable's whole points on a card, less their mean.

    A blank that takes the average effect gets whole points too.
    """

    factor: Factor
    mean: float

    @staticmethod
    def rounded(numbers: Floats) -> Floats:
        """Round to whole points. A half goes up, even if arithmetic has left it just short."""
        return np.floor(numbers + 0.500001)

    @property
    def variables(self) -> tuple[int, ...]:
        return (self.factor.variable,)

    @property
    def width(self) -> int:
        return 1

    @property
    def reads(self) -> list[int]:
        return self.factor.terms.tolist()

    def terms(self, read: ReadTerms) -> Floats:
        return self.rounded(self.factor.at(read))[None] - self.mean


@dataclass(frozen=True)
class Added:
    """The blocks that follow the design's own terms, keyed by their first term in rising order."""

    blocks: Mapping[int, Block]

    def columns(self, x: Floats, terms: Ints) -> Floats:
        """Compute these terms from the design x, as (rows, terms)."""
        made: dict[int, Floats] = {}

        def read(wanted: Ints) -> Floats:
            in_design = x.shape[1]
            return np.array([x[:, t] if t < in_design else made[t] for t in wanted.tolist()])

        for first, block in self.blocks.items():
            made.update(enumerate(block.terms(read), first))
        return read(terms).reshape(len(terms), len(x)).T

    def needed_for(self, terms: Ints) -> Self:
        """Keep only the blocks that make these terms, or what they are made from."""
        wanted = set(terms.tolist())
        kept = {}
        for first, block in sorted(self.blocks.items(), reverse=True):
            if not wanted.isdisjoint(range(first, first + block.width)):
                kept[first] = block
                wanted.update(block.reads)
        return replace(self, blocks=dict(reversed(kept.items())))

    def among(self, terms: Ints) -> Iterator[tuple[Block, Ints, Ints]]:
        """Yield each block that has any of these terms, with their places in it and in `terms`."""
        for first, block in self.blocks.items():
            places = np.flatnonzero((first <= terms) & (terms < first + block.width))
            if len(places):
                yield block, terms[places] - first, places


@kernel
def _interpolate(at: Floats, knots: Floats, values: Floats) -> Floats:
    """Interpolate each row of `values` at the same points, as `np.interp` would one by one."""
    piece, past = np.zeros(len(at), np.int32), np.empty(len(at))
    for knot in range(1, len(knots) - 1):
        for i in range(len(at)):
            piece[i] += at[i] >= knots[knot]
    for i in range(len(at)):
        start, end = knots[piece[i]], knots[piece[i] + 1]
        past[i] = min(max((at[i] - start) / (end - start), 0.0), 1.0)
    interpolated = np.empty((len(values), len(at)))
    for function in range(len(values)):
        height = values[function]
        for i in range(len(at)):
            left, right = height[piece[i]], height[piece[i] + 1]
            interpolated[function, i] = left + past[i] * (right - left)
    return interpolated
