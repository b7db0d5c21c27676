"""The shapes that a numeric variable's contribution can have: line, log, curve and steps.

Every shape has five methods. `expression` states its arithmetic. `zero_at` subtracts the constant
that makes it 0 at an origin, and returns the new shape with that constant. `times` multiplies it by
a factor for each output. `pieces` gives its terms in the printed equation, and `checks` the rules
that its fields must keep.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from leanfit.expression.nodes import Expression, Node, Value, call, cases, offset

Check = tuple[bool, str]  # A check says whether a rule holds, and what is wrong if it does not.


@dataclass(frozen=True)
class Piece:
    """One term of a shape's equation: coefficient × factor, which is 0 at the origin."""

    factor: str
    coefficient: Value
    contrast: str  # This names the change that the term's effect is for, such as "per 10".
    between: tuple[float, float]  # The contrast compares these two numbers.
    change: float = 1.0  # The factor changes by this much between them.
    kind: Literal["number", "step"] = "number"


class _Shape(Struct, frozen=True, kw_only=True, tag_field="kind"):
    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    def origin(self, median: float, unit: float) -> float:
        """Give a round, ordinary number for the equation to start from."""
        return _rounded_to_unit(median, unit)

    def label_at(self, number: float) -> str:
        """Name the numbers that contribute as this one does."""
        return number_text(number)

    def is_changed_by_clipping(self, low: float | None, high: float | None) -> bool:
        """Say whether clipping a number to these limits can change its contribution."""
        return True

    @property
    def needs_summary(self) -> bool:
        """Say whether it has so many terms that a table needs one more row to show its strength."""
        return False

    @property
    def bound(self) -> float | None:
        """Give the number that x must exceed for the shape to be defined, if there is one."""
        return None


class Line(_Shape, frozen=True, kw_only=True, tag="line"):
    """A line contributes slope × (x − centre)."""

    centre: float
    slope: Value

    def expression(self, x: Node) -> Expression:
        return self.slope * offset(x, self.centre)

    def origin(self, median: float, unit: float) -> float:
        return _rounded_to_unit(self.centre, unit)

    def zero_at(self, origin: float) -> tuple[Self, Value]:
        return replace(self, centre=origin), scaled(self.slope, origin - self.centre)

    def times(self, factors: Value) -> Self:
        return replace(self, slope=times(self.slope, factors))

    def pieces(self, name: str, origin: float, unit: float) -> Iterator[Piece]:
        between = origin, origin + unit
        yield Piece(_offset_text(name, origin), self.slope, f"per {unit:,.15g}", between, unit)

    def checks(self, outputs: int) -> Iterator[Check]:
        yield one_per_output([self.slope], outputs)


class Log(_Shape, frozen=True, kw_only=True, tag="log"):
    """A logarithm contributes slope × ln((x + shift) / (centre + shift))."""

    centre: float
    slope: Value
    shift: float = 0.0

    def expression(self, x: Node) -> Expression:
        return self.slope * call("log", offset(x, -self.shift) / (self.centre + self.shift))

    @property
    def bound(self) -> float:
        return -self.shift

    def origin(self, median: float, unit: float) -> float:
        rounded = float(f"{self.centre:.2g}")
        return rounded if self.bound < rounded < math.inf else self.centre

    def zero_at(self, origin: float) -> tuple[Self, Value]:
        distance = math.log(origin + self.shift) - math.log(self.centre + self.shift)
        return replace(self, centre=origin), scaled(self.slope, distance)

    def times(self, factors: Value) -> Self:
        return replace(self, slope=times(self.slope, factors))

    def pieces(self, name: str, origin: float, unit: float) -> Iterator[Piece]:
        shifted, start = _offset_text(name, -self.shift), origin + self.shift
        contrast = f"per doubling of {shifted}" if self.shift else "per doubling"
        factor = f"ln({shifted} / {number_text(start)})"
        yield Piece(factor, self.slope, contrast, (origin, origin + start), math.log(2))

    def checks(self, outputs: int) -> Iterator[Check]:
        yield one_per_output([self.slope], outputs)
        yield self.centre > self.bound, "has a centre with no logarithm"


class Curve(_Shape, frozen=True, kw_only=True, tag="curve"):
    """A curve runs straight between the values at its knots, and its end pieces extend."""

    knots: tuple[float, ...]  # These rise.
    values: tuple[Value, ...]

    @property
    def slopes(self) -> list[Value]:
        ends = pairwise(zip(self.knots, self.values, strict=True))
        return [scaled(minus(y1, y0), 1 / (x1 - x0)) for (x0, y0), (x1, y1) in ends]

    @property
    def needs_summary(self) -> bool:
        return True

    def expression(self, x: Node) -> Expression:
        starts = zip(self.knots, self.values, self.slopes, strict=False)
        *pieces, last = (value + slope * offset(x, knot) for knot, value, slope in starts)
        return cases(zip(_below(x, self.knots[1:-1]), pieces, strict=True), last)

    def zero_at(self, origin: float) -> tuple[Self, Value]:
        i = bisect_right(self.knots[1:-1], origin)
        there = minus(self.values[i], scaled(self.slopes[i], self.knots[i] - origin))
        return replace(self, values=tuple(minus(value, there) for value in self.values)), there

    def times(self, factors: Value) -> Self:
        return replace(self, values=tuple(times(value, factors) for value in self.values))

    def pieces(self, name: str, origin: float, unit: float) -> Iterator[Piece]:
        stretches = pairwise([-math.inf, *self.knots[1:-1], math.inf])
        # One step must fit in every piece, so that their ratios can be compared.
        shortest = min(x1 - x0 for x0, x1 in pairwise(self.knots))
        step = min(unit, 10.0 ** math.floor(math.log10(min(shortest, unit))))
        for (low, high), slope, x0 in zip(stretches, self.slopes, self.knots, strict=False):
            clipped_name = name if low == -math.inf else f"max({name}, {number_text(low)})"
            clipped_name = (
                clipped_name if high == math.inf else f"min({clipped_name}, {number_text(high)})"
            )
            factor = _offset_text(clipped_name, min(max(origin, low), high))
            contrast = f"per {step:,.15g}, {range_text(low, high)}"
            yield Piece(factor, slope, contrast, (x0, x0 + step), step)

    def checks(self, outputs: int) -> Iterator[Check]:
        yield len(self.knots) > 1 and rising(self.knots), "needs two or more rising knots"
        yield len(self.values) == len(self.knots), "does not have one value per knot"
        yield one_per_output(self.values, outputs)


class Steps(_Shape, frozen=True, kw_only=True, tag="steps"):
    """Steps have one value for each interval. A number on a cut belongs to the step above."""

    cuts: tuple[float, ...]  # These rise.
    values: tuple[Value, ...]
    # Where known, each step has its share of the training rows, and their rate of the event.
    shares: tuple[float, ...] = ()
    rates: tuple[float | None, ...] = ()

    @property
    def labels(self) -> list[str]:
        return [range_text(*ends) for ends in pairwise([-math.inf, *self.cuts, math.inf])]

    def label_at(self, number: float) -> str:
        return self.labels[bisect_right(self.cuts, number)]

    def is_changed_by_clipping(self, low: float | None, high: float | None) -> bool:
        below = low is not None and any(cut <= low for cut in self.cuts)
        return below or (high is not None and any(cut > high for cut in self.cuts))

    def expression(self, x: Node) -> Expression:
        return cases(zip(_below(x, self.cuts), self.values, strict=False), self.values[-1])

    def zero_at(self, origin: float) -> tuple[Self, Value]:
        there = self.values[bisect_right(self.cuts, origin)]
        return replace(self, values=tuple(minus(value, there) for value in self.values)), there

    def times(self, factors: Value) -> Self:
        return replace(self, values=tuple(times(value, factors) for value in self.values))

    def pieces(self, name: str, origin: float, unit: float) -> Iterator[Piece]:
        reference, labels = bisect_right(self.cuts, origin), self.labels
        for i, (label, value) in enumerate(zip(labels, self.values, strict=True)):
            if i != reference:
                inside = self.cuts[i - 1] if i else math.nextafter(self.cuts[0], -math.inf)
                contrast = f"{label} vs {labels[reference]}"
                yield Piece(f"[{name} is {label}]", value, contrast, (origin, inside), kind="step")

    def checks(self, outputs: int) -> Iterator[Check]:
        count = len(self.cuts) + 1
        yield rising(self.cuts), "has cuts that do not rise"
        yield len(self.values) == count, "does not have one value per step"
        yield {len(self.shares), len(self.rates)} <= {0, count}, "does not describe every step"
        yield one_per_output(self.values, outputs)


Shape = Line | Log | Curve | Steps


def scaled(value: Value, factor: float) -> Value:
    return tuple(each * factor for each in value)


def times(value: Value, factors: Value) -> Value:
    return tuple(each * float(factor) for each, factor in zip(value, factors, strict=True))


def minus(value: Value, other: Value) -> Value:
    return tuple(a - b for a, b in zip(value, other, strict=True))


def rising(numbers: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(numbers))


def one_per_output(values: Sequence[Value], outputs: int) -> Check:
    return all(len(value) == outputs for value in values), "does not have one value per output"


def number_text(number: float) -> str:
    return f"{number + 0.0:.15g}"


def range_text(low: float, high: float) -> str:
    """Name the numbers from `low` up to, but not including, `high`."""
    if low == -math.inf:
        return "any value" if high == math.inf else f"under {number_text(high)}"
    return (
        f"{number_text(low)} or over"
        if high == math.inf
        else f"{number_text(low)} to under {number_text(high)}"
    )


def _below(x: Node, limits: Sequence[float]) -> list[Node]:
    return [call("<", x, limit) for limit in limits]


def _rounded_to_unit(number: float, unit: float) -> float:
    """Round to a tenth of the unit. Adding 0 turns −0 into 0."""
    return round(float(number), 1 - round(math.log10(unit))) + 0.0


def _offset_text(name: str, origin: float) -> str:
    return f"({name} {'−' if origin > 0 else '+'} {number_text(abs(origin))})" if origin else name
