"""Resolve the options that name columns, and refuse those that contradict each other."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from leanfit.data.checking.kinds import Kind
from leanfit.data.names import Names
from leanfit.data.roles.blocks import blocks_named
from leanfit.data.roles.column_options import (
    Chosen,
    ColumnOption,
    Condition,
    covered_columns,
    find_each,
    given_orders,
    held_back_conditions,
    missing_codes,
    named_outright,
)
from leanfit.data.values.columns import MissingCodes
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer
from leanfit.settings import Options, RowOptions

_TAKING_PATTERNS = (
    "drop",
    "only",
    "keep",
    "confound",
    "numeric",
    "categorical",
    "ticks",
    "added_value",
)
_BESIDE_THE_TARGET = ("time", "exposure", "weights", "compare")
# No column can have two roles that stand in the same line here.
_EXCLUSIVE = (
    ("target", *_BESIDE_THE_TARGET, "keep", "groups"),
    ("target", *_BESIDE_THE_TARGET, "order"),
    ("target", "time", "exposure", "weights", "keep", "confound"),
    ("target", "time", "exposure", "weights", "keep", "groups", "added_value"),
    ("confound", "added_value"),
    ("target", "drop"),
    ("target", "by"),
    ("target", "test"),
    ("only", "drop"),
    ("numeric", "categorical", "ticks"),
    ("numeric", "ordered", "ticks"),
    ("target", "ticks"),
)


@dataclass(frozen=True)
class Roles:
    """The part that the options give to each column.

    Attributes
    ----------
    side
        The columns that belong to the outcome, such as its time or weights, by their option.
    predictors
        The candidates, before the data check sets any aside.
    unused
        The columns that the options leave out, and give no other role.
    only_for_test
        The columns that would be predictors, if they did not choose the test rows.
    markers
        The columns whose added value is measured.
    ordered
        The answers of a column from the lowest, as they were given.
    shaped
        The columns that are named for a shape or a direction.
    declared
        The predictors that were asked for by name.
    by
        The columns that define subgroups.
    compare
        The column that holds an existing score.
    test
        The conditions on each column that choose the held-back rows.
    key
        The column on which two tables were joined.
    """

    targets: tuple[str, ...]
    side: Mapping[str, str]
    predictors: tuple[str, ...]
    unused: tuple[str, ...]
    only_for_test: tuple[str, ...]
    keep: Chosen
    markers: tuple[str, ...]
    confounds: tuple[str, ...]
    numeric: Chosen
    categorical: Chosen
    ticks: Chosen
    ordered: Mapping[str, tuple[str, ...]]
    shaped: frozenset[str]
    by: tuple[str, ...]
    declared: frozenset[str]
    groups: ColumnOption
    order: ColumnOption
    compare: str | None
    key: str | None
    test: Mapping[str, tuple[Condition, ...]]
    missing: MissingCodes

    @property
    def of_non_predictors(self) -> dict[str, str]:
        """Say what each column that is no predictor is for, by the name of its option."""
        single = {**self.side, "compare": self.compare}
        single |= {"groups": self.groups.column, "order": self.order.column}
        return (
            dict.fromkeys(self.unused, "dropped")
            | dict.fromkeys(self.only_for_test, "test")
            | dict.fromkeys(self.confounds, "confound")
            | dict.fromkeys(self.markers, "added_value")
            | {name: role for role, name in single.items() if name}
            | dict.fromkeys(self.targets, "target")
        )

    def declared_kinds(self, names: Collection[str]) -> dict[str, Kind]:
        """Return the types that were declared for any of these columns."""
        kinds: dict[str, Kind] = dict.fromkeys([*self.categorical, *self.ordered], "categorical")
        kinds |= dict.fromkeys(self.numeric, "numeric")
        return {name: kind for name, kind in kinds.items() if name in names}

    @property
    def covariates(self) -> list[str]:
        """Return the predictors, and all other columns that describe a row but not its outcome."""
        others = (
            *self.by,
            *self.confounds,
            *self.markers,
            *self.test,
            self.compare,
            self.groups.column,
        )
        return list(dict.fromkeys([*self.predictors, *filter(None, others)]))


def find_roles(columns: Sequence[str], options: Options, inquiry: Inquiry) -> Roles:
    """Give each column its role.

    Conflicting roles raise an error, since the check cannot go on. So does an unknown name for the
    target, time, exposure, weights or existing score. Any other name that fits no column is passed
    over, and becomes a question in `inquiry`.
    """
    names, fatal = Names(columns), Inquiry()
    targets: tuple[str, ...] = ()
    side: dict[str, str] = {}
    groups, order, compare = ColumnOption(), ColumnOption(), None
    by: tuple[str, ...] = ()
    with fatal.step():
        targets = find_each(names, options.target, "target")
    with fatal.step():
        side, compare = beside_the_target(names, options, targets)
    with inquiry.step():
        groups = ColumnOption.parse(options.groups, names, "groups")
    with inquiry.step():
        order = ColumnOption.parse(options.order, names, "order")
    with inquiry.step():
        by = find_each(names, options.by, "by")
    test = held_back_conditions(names, options.test, inquiry)
    missing = missing_codes(columns, options.missing, inquiry)
    chosen = _covered_by_each_option(names, columns, options, inquiry)
    ordered = given_orders(names, options.ordered, inquiry)
    outright = {option: named_outright(covered) for option, covered in chosen.items()}

    single = {**side, "compare": compare, "groups": groups.column, "order": order.column}
    with fatal.step():
        _refuse_two_roles(
            {"target": targets, "by": by, "test": list(test), "ordered": list(ordered)}
            | {role: [name] for role, name in single.items() if name}
            | outright
        )
    with fatal.step():
        _refuse_both("keep", outright["keep"], "drop", chosen["drop"])
    with fatal.step():
        numeric, categorical = _declared_types(chosen, targets, options)
    fatal.stop_if_asked()

    # A pattern passes over the columns that already have a role.
    taken = {*targets, *side.values(), *outright["keep"]}
    confounds = tuple(name for name in chosen["confound"] if name not in taken)
    taken |= {*confounds, groups.column or "", order.column or ""}
    markers = tuple(n for n, named in chosen["added_value"].items() if named or n not in taken)

    never_predict = {*targets, *side.values(), *confounds, *markers, groups.column, compare}
    if options.start and names.get(options.start) == side.get("time"):
        never_predict.discard(side.get("time"))  # The time of a visit is known at that visit.
    candidates = [name for name in columns if name not in never_predict]
    wanted = _left_by_drop_and_only(columns, chosen).intersection(candidates)
    # The held-back rows all have a value of their column that the model never met.
    asked_for = _shaped(names, options).union(*(outright[o] for o in ("only", "keep", "numeric")))
    only_for_test = tuple(name for name in test if name in wanted and name not in asked_for)
    declaring = ("only", "keep", "numeric", "categorical", "ticks")
    return Roles(
        targets=targets,
        side=side,
        predictors=tuple(n for n in candidates if n in wanted and n not in only_for_test),
        unused=tuple(name for name in candidates if name not in wanted),
        only_for_test=only_for_test,
        keep=chosen["keep"],
        markers=markers,
        confounds=confounds,
        numeric=numeric,
        categorical=categorical,
        ticks=chosen["ticks"],
        ordered=ordered,
        shaped=frozenset(_shaped(names, replace(options, pairs=()))),
        by=by,
        declared=frozenset(name for option in declaring for name in outright[option]),
        groups=groups,
        order=order,
        compare=compare,
        key=None if options.on is None else names.key(options.on),
        test=test,
        missing=missing,
    )


def _covered_by_each_option(
    names: Names, columns: Sequence[str], options: Options, inquiry: Inquiry
) -> dict[str, Chosen]:
    """Resolve the options that take patterns. In `keep`, a block's name acts as its pattern."""
    given = {option: getattr(options, option) for option in _TAKING_PATTERNS}
    kept_blocks = blocks_named(options.keep, columns, options.block, inquiry)
    given["keep"] = [text for text in options.keep if text not in kept_blocks]
    chosen = {
        option: covered_columns(names, texts, option, inquiry) for option, texts in given.items()
    }
    for members in kept_blocks.values():
        chosen["keep"] = {**dict.fromkeys(members, False), **chosen["keep"]}
    return chosen


def _declared_types(
    chosen: Mapping[str, Chosen], targets: Sequence[str], options: Options
) -> tuple[Chosen, Chosen]:
    """Return the numeric and the categorical columns. A name is the exception to a pattern."""
    numeric, categorical = chosen["numeric"], chosen["categorical"]
    numeric = {name: named for name, named in numeric.items() if not categorical.get(name)}
    categorical = {name: named for name, named in categorical.items() if not numeric.get(name)}
    _refuse_both("numeric", numeric, "categorical", categorical)
    if options.positive is not None and any(numeric.get(name) for name in targets):
        raise InputError(
            "The outcome cannot both have an event and be a number.",
            Answer("It is a number", {"positive": None}),
            kind="two-roles",
            variables=targets,
            about=["positive", "numeric"],
        )
    return numeric, categorical


def _left_by_drop_and_only(columns: Sequence[str], chosen: Mapping[str, Chosen]) -> set[str]:
    """Return the columns that may be used. A name in `only` overrules a pattern in `drop`."""
    drop, only, keep = chosen["drop"], chosen["only"], chosen["keep"]
    left = {name for name in columns if name not in drop or only.get(name)}
    if not only:
        return left
    # To keep every column says that the model is fixed, and not that it has more of them.
    return left & ({*only} if keep.keys() >= {*columns} else {*only, *keep})


def _shaped(names: Names, options: Options) -> set[str]:
    """Return the columns that are named for a shape, a direction or a pair."""
    given = [text.rpartition("=")[0] for text in (*options.shape, *options.monotone)]
    given += [part for text in options.pairs for part in text.split(":")]
    return {name for text in given if (name := names.get(text))}


def beside_the_target(
    names: Names, options: RowOptions, targets: Sequence[str]
) -> tuple[dict[str, str], str | None]:
    """Return the columns that belong to the outcome, by their option, and that of `compare`."""
    given = {role: getattr(options, role, None) for role in _BESIDE_THE_TARGET}
    # Several times are joined later, and until then the first stands for them.
    given["time"] = next(iter(find_each(names, options.time, "time")), None)
    side = {role: names.find(name, role, alone=True) for role, name in given.items() if name}
    _refuse_two_roles({"target": targets} | {role: [name] for role, name in side.items()})
    compare = side.pop("compare", None)
    return side, compare


def _refuse_two_roles(columns: Mapping[str, Collection[str]]) -> None:
    inquiry = Inquiry()
    for roles in _EXCLUSIVE:
        for one, other in combinations(roles, 2):
            with inquiry.step():
                _refuse_both(one, columns.get(one, ()), other, columns.get(other, ()))
    inquiry.stop_if_asked()


def _refuse_both(one: str, first: Collection[str], other: str, second: Collection[str]) -> None:
    if both := set(first).intersection(second):
        raise InputError(
            f"The column {min(both)} cannot have both roles. Take it out of one of them.",
            kind="two-roles",
            variables=[min(both)],
            about=[one, other],
        )
