"""Settle which rows stay together in every split, and whether the splits follow time.

The options come first. Where they say nothing, the searches in `data/checking` decide.
"""

from dataclasses import dataclass, replace

from leanfit.data.checking.groups import (
    Grouping,
    check_groups,
    find_groups,
    given_key,
    link,
    refuse_doubtful_groups,
)
from leanfit.data.checking.kinds import TypedColumns
from leanfit.data.checking.order import Order, file_order, find_order, given_order
from leanfit.data.outcome import Outcome
from leanfit.data.roles.frequency_weights import FrequencyWeights
from leanfit.data.roles.resolve import Roles
from leanfit.errors import Inquiry


@dataclass(frozen=True)
class Relations:
    """The groups of the rows and their order in time. Either is empty while it is in question."""

    grouping: Grouping
    order: Order

    def columns_for_splits(self, typed: TypedColumns) -> dict[str, str]:
        """Map each column that serves the splits, and so cannot predict, to "groups" or "order"."""
        uses = {key.name: "groups" for key in self.grouping.keys if not key.measured}
        if self.order.column and self.order.column not in typed.variables:
            uses.setdefault(self.order.column, "order")
        return uses


def find_relations(
    typed: TypedColumns,
    rows: int,
    outcome: Outcome | None,
    frequencies: FrequencyWeights,
    roles: Roles,
    inquiry: Inquiry,
) -> Relations:
    """Find the groups and then the order, and leave any questions about them in `inquiry`."""
    grouping, order = Grouping(), Order()
    with inquiry.step():
        found = frequencies.named_groups(groups_of(typed, rows, roles))
        if outcome is not None and outcome.people is not None and found.codes is not None:
            found = replace(found, codes=link([found.codes, outcome.people]))
        check_groups(found, roles.groups.column)
        grouping = found
    with inquiry.step():
        order = _order_of(typed, grouping, outcome, roles)
    return Relations(grouping, order)


def groups_of(typed: TypedColumns, rows: int, roles: Roles) -> Grouping:
    """Find the rows that belong together, and ask if that is in doubt."""
    if roles.groups.off:
        return Grouping()
    given = given_key(roles.groups.column, roles.groups.stem, typed)
    grouping = find_groups(given, typed, rows, roles.order.column)
    # An estimator has no target column and nobody to ask, so it takes the cautious reading.
    if roles.targets:
        refuse_doubtful_groups(grouping, typed)
    return grouping


def _order_of(
    typed: TypedColumns, grouping: Grouping, outcome: Outcome | None, roles: Roles
) -> Order:
    """Return the rows' order in time, as it was given or else as it is found."""
    if roles.order.column is not None:
        return given_order(roles.order.column, typed)
    if roles.order.file_order and outcome is not None:
        return file_order(len(outcome), reverse=roles.order.file_order == "reversed")
    if roles.order.off or outcome is None:
        return Order()
    order = find_order(typed, outcome.values, grouping.codes)
    # Whoever groups the rows by their year has said how that column is to split them.
    return Order() if order.column and order.column == roles.groups.column else order
