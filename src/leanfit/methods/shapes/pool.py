"""A search chooses among these columns: the design's, each number's bends, and some pairs."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design import knots
from leanfit.design.blocks import Bend, Block, Logarithm
from leanfit.methods.shapes.search import BEND, LOG, MAIN, NOBODY, Blocks
from leanfit.methods.shared.training import Training

NO_TERM = -1
# An indicator's two values are at most so far apart, so that each level has the same prior.
# Standardising puts those of a level with half of the rows exactly so far apart.
_INDICATOR = 2.0


@dataclass(frozen=True)
class Pool:
    """The columns come in blocks, each of which is one variable's shape or its levels.

    The last blocks are places for pairs, of one column each. These are the search's own blocks, and
    not those in which a user joins variables.
    """

    xt: Floats  # (columns, rows), centred
    term: Ints  # Each column is a term of the design, or an added one.
    scale: Floats  # Each column is its term times this.
    at_origin: Floats  # Each column has this value where its number is at a round origin.
    group: Ints  # All the columns of one number's shape have the same group.
    blocks: Blocks
    added: dict[int, Block]  # Each is listed under its first term.
    first_pair: int  # The places for pairs start at this block.
    shape_block: dict[int, int]  # Each variable has its shape or its levels in this block.

    def columns(self, block: int) -> slice:
        return slice(self.blocks.starts[block], self.blocks.starts[block + 1])

    @classmethod
    def of(cls, training: Training, variables: Ints, may_bend: Ints, pairs: int) -> Self:
        parts, bending = _Parts(training), set(may_bend.tolist())
        for variable in variables.tolist():
            parts.offer(variable, variable in bending)
        first_pair = len(parts.needs)
        nothing = np.zeros(training.rows)
        for _ in range(max(pairs, 1)):  # There must be a column, even if no variable varies.
            parts.column(nothing, NO_TERM, MAIN)
            parts.close(NOBODY)
        term, role, scale, at_origin, sign = map(np.array, zip(*parts.facts, strict=True))
        needs, must_bend, is_steps = map(np.array, zip(*parts.needs, strict=True))
        blocks = Blocks(
            np.array(parts.starts),
            np.column_stack([needs, needs]),
            np.zeros(len(needs)),
            must_bend,
            is_steps,
            role,
            sign,
        )
        xt = np.empty((len(term), training.rows))
        for column in reversed(range(len(xt))):  # Each part is let go once it is copied.
            np.multiply(parts.rows.pop(), scale[column], out=xt[column])
        group = np.arange(len(term))
        for block in parts.numbers:
            group[parts.starts[block] : parts.starts[block + 1]] = parts.starts[block]
        return cls(
            xt, term, scale, at_origin, group, blocks, parts.added, first_pair, parts.shape_block
        )


@dataclass
class _Parts:
    """This collects a pool's columns, one variable at a time."""

    training: Training
    rows: list[Floats] = field(default_factory=list)
    facts: list[tuple[int, int, float, float, float]] = field(default_factory=list)  # by column
    starts: list[int] = field(default_factory=lambda: [0])
    needs: list[tuple[int, bool, bool]] = field(default_factory=list)  # by block
    added: dict[int, Block] = field(default_factory=dict)
    shape_block: dict[int, int] = field(default_factory=dict)
    numbers: list[int] = field(default_factory=list)  # These blocks are a number's shape.
    made: int = 0  # So many terms have been added.

    def column(
        self,
        values: Floats,
        term: int,
        role: int,
        scale: float = 1.0,
        at_origin: float = 0.0,
        sign: float = 0.0,
    ) -> None:
        self.rows.append(values)
        self.facts.append((term, role, scale, at_origin, sign))

    def close(self, variable: int, must_bend: bool = False, is_steps: bool = False) -> None:
        """End the present block, unless it has no column."""
        if len(self.rows) > self.starts[-1]:
            if variable != NOBODY:
                self.shape_block.setdefault(variable, len(self.needs))
            self.starts.append(len(self.rows))
            self.needs.append((variable, must_bend, is_steps))

    def offer(self, variable: int, may_bend: bool) -> None:
        training, plan, encoded = self.training, self.training.plan, self.training.encoded
        terms = range(plan.starts[variable], plan.starts[variable + 1])
        if plan.confound_terms and variable == plan.variables - 1:
            for term in terms:
                self.column(training.xt[term], term, MAIN)
            self.close(NOBODY)  # The search passes over it, so it is neither shaped nor paired.
            return
        if encoded and plan.constraints and (shape := plan.constraints.shapes[variable]):
            shape = "line" if shape == "auto" and not may_bend else shape
            if encoded.encoder.factor[terms[0]]:
                self._number(variable, shape, float(plan.constraints.directions[variable]))
            terms = terms[1:]
        for term in terms:
            if factor := encoded.encoder.factor[term] if encoded else 1.0:
                self.column(training.xt[term], term, MAIN, min(1.0, _INDICATOR / factor))
        self.close(variable)

    def _number(self, variable: int, shape: str, sign: float) -> None:
        assert self.training.encoded
        number = self.training.encoded.number(variable)
        log = curve = steps = None
        if shape != "line" and np.isfinite(number.low):
            rising = np.sort(self.training.encoded.numbers(variable))
            rising = rising[: rising.searchsorted(np.nan)]
            log = knots.logarithm(number, rising) if shape in ("auto", "log") else None
            curve = knots.pieces(number, rising, bool(sign)) if shape in ("auto", "curve") else None
            steps = knots.stairs(number, rising) if shape == "steps" else None
        if shape != "steps" and not (shape == "log" and log):
            at_origin = (number.origin - number.centre) * number.factor
            self.column(self.training.xt[number.term], number.term, MAIN, 1.0, at_origin, sign)
        for bend, role in (log, LOG if shape == "auto" else MAIN), (curve, BEND), (steps, MAIN):
            if bend:
                self._bend(bend, role, sign)
        if len(self.rows) > self.starts[-1]:
            self.numbers.append(len(self.needs))
        self.close(variable, shape == "curve" and curve is not None, shape == "steps")

    def _bend(self, bend: Bend, role: int, sign: float) -> None:
        training = self.training
        values = bend.at(training.xt[bend.number.term])
        means = values @ training.loss.weights / training.rows
        values -= means[:, None]
        first = training.terms + self.made
        self.added[first] = bend.minus(means)
        self.made += len(values)
        at_origin = -float(means[0]) if isinstance(bend, Logarithm) else 0.0
        for term, own in enumerate(values, first):
            self.column(own, term, role, 1.0, at_origin, sign)
