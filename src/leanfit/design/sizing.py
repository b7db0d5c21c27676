"""How the size of a model is counted: in variables, measurements, cost or coefficients."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.table import Dataset

# This is a judgement: with fewer rows for each variable, a refit is mostly its ridge penalty.
ROWS_PER_VARIABLE = 2
# This is a judgement, which weighs the time of a study against the gaps between budgets.
MOST_BUDGETS = 48

Unit = Literal["variables", "measurements", "cost", "coefficients"]


@dataclass(frozen=True)
class Sizing:
    """What a set of variables costs, and what one more would add.

    What is paid for is a *measurement*: a block of variables, or a variable that is in no block.
    A set of variables is a row of booleans, with one for each variable of the table.
    """

    prices: Floats  # (variables,) Each has its measurement's price, or 1 if no costs were given.
    unit: Unit = "variables"
    # Each block's name leads to its variables, in rising order.
    blocks: Mapping[str, Ints] = field(default_factory=dict)

    @classmethod
    def of(cls, dataset: Dataset, unit: Unit) -> Self:
        """Count in this `unit`, unless the dataset has costs or blocks."""
        variables = dataset.table.variables
        blocks = {}
        if dataset.blocks:
            index = {variable.name: place for place, variable in enumerate(variables)}
            for block, members in dataset.blocks.items():
                blocks[block] = np.sort([index[name] for name in members])
        if dataset.costs is not None:
            return cls(dataset.costs, "cost", blocks)
        return cls(np.ones(len(variables)), "measurements" if blocks else unit, blocks)

    @cached_property
    def measurement(self) -> Ints:
        """Return each variable's measurement, as the index of that measurement's first variable."""
        first = np.arange(len(self.prices))
        for members in self.blocks.values():
            first[members] = members[0]
        return first

    @cached_property
    def is_first(self) -> Bools:
        """Mark the first variable of each measurement, so that each measurement counts once."""
        return self.measurement == np.arange(len(self.prices))

    @property
    def is_priced(self) -> bool:
        """Tell whether the user gave costs."""
        return self.unit == "cost"

    @property
    def label(self) -> str:
        """Return the unit, as it heads a column or an axis."""
        return "total cost" if self.is_priced else self.unit

    @property
    def total(self) -> float:
        """Return the size of a model that needs every variable."""
        return float(self.prices[self.is_first].sum())

    def bought(self, variables: Bools) -> Bools:
        """Return each set with the rest of its blocks, for an array of (..., variables)."""
        bought = variables.copy()
        for members in self.blocks.values():
            bought[..., members] = variables[..., members].any(axis=-1, keepdims=True)
        return bought

    def size(self, variables: Bools) -> Floats:
        """Return the size of each set, for an array of (..., variables)."""
        return (self.bought(variables) & self.is_first) @ self.prices

    def added(self, paid_for: Bools) -> Floats:
        """Return what each variable would add to the size of the set `paid_for`."""
        return self.prices * ~self.bought(paid_for)

    def beyond(self, paid_for: Bools) -> Self:
        """Return the sizing for someone who has already bought this set."""
        return replace(self, prices=self.added(paid_for))

    def steps(self, kept: Bools, rows: int, asked: float | None = None) -> Floats:
        """Return the rising sizes that index the candidates, so that folds are comparable.

        They start from the `kept` variables' own size, go as far as the `rows` support, and
        include the size that was `asked` for.
        """
        bought = self.bought(kept)
        start = float(self.size(kept))
        prices = np.sort(self.prices[~bought & self.is_first])  # These are still to be bought.
        supported = min(len(prices), max(1, rows // ROWS_PER_VARIABLE - int(kept.sum())))
        # The rest of a kept variable's block may be used at no further cost.
        at_no_cost = [start] if (bought & ~kept).any() else []
        if not supported:
            return np.array(at_no_cost, float)
        cheapest = prices[0]
        one_price = cheapest == prices[-1]
        steps = start + (ladder(supported) * cheapest if one_price else _budgets(prices, supported))
        if asked is not None and start + cheapest <= asked < steps[-1]:
            if one_price:  # In floating point, 0.3 / 0.1 is a little under 3.
                asked = start + np.floor((asked - start) / cheapest + 1e-9) * cheapest
            steps = np.append(steps, asked)
        return _distinct([*at_no_cost, *steps])


def ladder(largest: int) -> Ints:
    """Return 1, 2, ... 30, and then steps of ×1.3 up to `largest`. Both numbers are a judgement."""
    steps = list(range(1, min(largest, 30) + 1))
    while steps and steps[-1] < largest:
        steps.append(min(round(steps[-1] * 1.3), largest))
    return np.array(steps, np.int64)


def _distinct(sizes: Iterable[float]) -> Floats:
    """Sort the sizes, and merge those that differ only by the rounding of their sums."""
    return np.unique([float(f"{size:.13g}") for size in sizes])


def _budgets(prices: Floats, supported: int) -> Floats:
    """Return every total that some prices add up to or, if those are many, a geometric ladder."""
    most = prices[-supported:].sum()
    totals = np.unique(prices[:1])
    for price in prices[1:]:
        totals = _distinct([price, *totals, *(totals + price)])
        totals = totals[totals <= most * (1 + 1e-12)]
        if len(totals) > MOST_BUDGETS:
            cheapest = prices[prices > 0][0]
            steps = [float(f"{step:.2g}") for step in np.geomspace(cheapest, most, MOST_BUDGETS)]
            return np.append(prices[0], np.clip([cheapest, *steps, most], cheapest, most))
    return totals
