"""List what must be measured for a model, and what could stand in for it."""

from dataclasses import dataclass

from leanfit.report.text.formats import count
from leanfit.study.result import Choice, Result


@dataclass(frozen=True)
class Measurement:
    """A block of variables that are measured together, or a variable that is in no block."""

    name: str
    members: int  # This is 0 for a variable that is in no block.
    used: int  # The model uses this many of its variables.
    price: float

    def __str__(self) -> str:
        if not self.members:
            return self.name
        part = "" if self.used == self.members else f"{self.used:,} of "
        return f"{self.name} ({part}{count(self.members, 'variable')})"


def measurements(result: Result, choice: Choice) -> list[Measurement]:
    """Return every measurement of the table, starting with the model's, from its strongest."""
    blocks, used = result.dataset.blocks, set(choice.model.names)
    block_of = {variable: block for block, members in blocks.items() for variable in members}
    variables = [variable.name for variable in result.dataset.table.variables]
    price = dict(zip(variables, result.sizing.prices.tolist(), strict=True))
    found: dict[str, Measurement] = {}
    for variable in (*choice.model.names, *variables):
        if (name := block_of.get(variable, variable)) not in found:
            members = blocks.get(name, ())
            in_use = len(used.intersection(members or [variable]))
            found[name] = Measurement(name, len(members), in_use, price[variable])
    return list(found.values())


def needed(result: Result, choice: Choice) -> list[Measurement]:
    return [one for one in measurements(result, choice) if one.used]


def blocks_of(result: Result, choice: Choice) -> list[str]:
    if not result.dataset.blocks:
        return []
    return [one.name for one in needed(result, choice) if one.members]


@dataclass(frozen=True)
class StandIn:
    """A substitute that resamples chose when they left a variable out."""

    variable: str
    left_out: float  # This share of the resamples did without it.
    substitute: str
    rate: float  # This share of those chose the substitute.
    rate_beside: float  # This share of the other resamples chose it anyway.
    association: float


def selection_never_varies(result: Result, choice: Choice) -> bool:
    """Say whether every resample had to choose the same: no variable, or all of them."""
    stability = result.stability.get(choice.candidate)
    if stability is None or not choice.model.names:
        return True
    every = (
        len(choice.model.names) == len(stability.variables) == len(result.dataset.table.variables)
    )
    return every and bool(stability.chosen.all())


def stand_ins(result: Result, choice: Choice) -> list[StandIn]:
    """List each variable's commonest substitute, starting with the most frequent swap."""
    stability = result.stability[choice.candidate]
    frequency, commonest = stability.frequency, dict[str, StandIn]()
    for pair in sorted(stability.substitutes, key=lambda s: -s.rate * (1 - frequency[s.variable])):
        left_out = 1 - frequency[pair.variable]
        rates = pair.rate, pair.rate_beside
        found = StandIn(pair.variable, left_out, pair.substitute, *rates, pair.association)
        commonest.setdefault(pair.variable, found)
    return list(commonest.values())
