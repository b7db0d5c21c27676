"""Read what each variable costs."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from leanfit.arrays import Floats
from leanfit.data.cells import Cells, as_text
from leanfit.data.names import Names, is_unnamed
from leanfit.data.reading.formats.frames import cell_text
from leanfit.data.reading.join import reading_other_file
from leanfit.data.reading.read import read
from leanfit.data.values.columns import read_columns
from leanfit.data.values.numbers import as_number, is_numeral, mostly_numerals
from leanfit.data.wording import listing
from leanfit.errors import InputError
from leanfit.findings import Answer
from leanfit.settings import FileOptions


def read_costs(
    source: Any, columns: Sequence[str], blocks: Mapping[str, Sequence[str]], options: FileOptions
) -> dict[str, float]:
    """Return the cost of each column or block that a file, a frame or a mapping names.

    A name overrules any pattern that matches it, and a later pattern an earlier one.
    """
    with reading_other_file("costs", "costs", kind="costs"):
        pairs = _pairs(_cells(source, options))
    names, block_of = Names([*columns, *blocks]), _block_of(blocks)
    by_name: dict[str, float] = {}
    by_pattern: dict[str, float] = {}
    for given, cost in pairs:
        if not 0 <= cost < math.inf:
            shown = "blank" if math.isnan(cost) else f"{cost:g}"
            raise _fault(f"The cost of {given} is {shown}. Give a number of 0 or more.")
        named = dict.fromkeys(names.matching(given, "costs"), cost)
        if alone := [name for name in named if block_of.get(name, name) not in named]:
            block = block_of[alone[0]]
            raise _fault(
                f"{alone[0]} has a cost of its own, but it comes with {block}, which is paid for "
                f"once. Give one row named {block} in place of those for its columns."
            )
        name = names.get(given)
        if name is None:
            by_pattern |= named
        elif by_name.setdefault(name, cost) != cost:
            raise _fault(f"{name} has two costs. Keep one of them.")
    return by_pattern | by_name


def costs_of(
    variables: Sequence[str], blocks: Mapping[str, Sequence[str]], costs: Mapping[str, float]
) -> Floats:
    """Return each variable's cost, or that of its block."""
    block_of = _block_of(blocks)
    paid_as = {name: block_of.get(name, name) for name in variables}
    if lacking := [name for name in variables if paid_as[name] not in costs]:
        unpriced = list(dict.fromkeys(paid_as[name] for name in lacking))
        without = Answer("Leave out what has no cost", {"drop": lacking})
        raise InputError(
            f"There is no cost for {listing(unpriced)}. Add a row for each, or one named * for "
            "all the rest.",
            *([without] if len(lacking) < len(variables) else []),
            kind="no-cost",
            variables=lacking,
            about=["costs"],
        )
    return np.array([costs[name] for name in paid_as.values()])


def _block_of(blocks: Mapping[str, Sequence[str]]) -> dict[str, str]:
    return {column: block for block, columns in blocks.items() for column in columns}


def _fault(message: str) -> InputError:
    return InputError(message, kind="costs", about=["costs"])


def _cells(source: Any, options: FileOptions) -> Cells:
    # One dimension means a Series.
    if isinstance(source, Mapping) or getattr(source, "ndim", 2) == 1:
        costs = {str(name): cell_text(cost) for name, cost in source.items()}
        source = pa.table({"variable": list(costs), "cost": list(costs.values())})
    return read(source, (), FileOptions(encoding=options.encoding, decimal=options.decimal))


def _pairs(cells: Cells) -> list[tuple[str, float]]:
    """Return the names with their costs. The two columns may stand in either order."""
    names = cells.names[1:] if len(cells.names) == 3 and is_unnamed(cells.names[0]) else cells.names
    if len(names) != 2:
        raise InputError(f"It takes two columns, variable and cost, not {len(names)}.")
    texts = {name: as_text(cells.columns[name]).to_pylist() for name in names}
    variable, cost = sorted(names, key=lambda name: mostly_numerals([name, *texts[name]]))
    given = [name.strip() for name in texts[variable]]
    costs = np.asarray(read_columns(cells.select([cost]), {}, numeric=[cost])[cost])
    pairs = list(zip(given, costs.tolist(), strict=True))
    if cells.lines is not None and is_numeral(cost):  # The file has no header.
        pairs.insert(0, (variable, as_number(cost, cells.decimal)))
    return pairs
