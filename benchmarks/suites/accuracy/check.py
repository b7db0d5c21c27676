"""How often the check asks, groups or orders needlessly, and how often it misses what is planted.

The figures are from the half of Rdatasets that is kept back. `--only shaping` takes the other
half and lists each mistake: change the check's rules by that half alone.
"""

import csv
from collections import Counter
from collections.abc import Sequence

import numpy as np

import leanfit
from benchmarks import ROOT
from benchmarks.bench import Bench, met_or_missed
from benchmarks.tables.ordinary import OrdinaryTable, ordinary_tables
from benchmarks.tables.planted import PLANTS, Planted, measurements
from leanfit.checker.check import Check

MOST_NEEDLESS = 1 / 20  # At most this share of ordinary tables should get a needless question.
HOSTS = 20  # Each kind of group or order is planted in so many tables.
NEEDED = ROOT / "benchmarks" / "tables" / "needed.csv"
# A decision names the table, then "question", "groups" or "order", and then the column.
Decision = tuple[str, str, str]


def run(bench: Bench) -> None:
    shaping = bench.only == "shaping"
    if not (shaping or bench.wants("kept back")):
        return
    tables = list(ordinary_tables(kept_back=not shaping))
    _audit_ordinary(bench, tables, list_mistakes=shaping)
    hosts = [host for table in tables if (host := measurements(table.frame)) is not None][:HOSTS]
    with bench.table("planted", "tables", "right", "asked, with a right answer", "wrong"):
        for name, plant in PLANTS.items():
            random = np.random.default_rng(bench.seed)
            ends = Counter(_outcome_of(plant(host, random)) for host in hosts)
            bench.row(name, len(hosts), ends["right"], ends["asked"], ends["wrong"])


def _audit_ordinary(bench: Bench, tables: Sequence[OrdinaryTable], list_mistakes: bool) -> None:
    """A decision is needless unless needed.csv lists it, so a new question counts until judged."""
    with NEEDED.open(encoding="utf-8", newline="") as file:
        needed = {tuple(row) for row in csv.reader(file)}
    made = {decision: why for table in tables for decision, why in _decisions(table).items()}
    with bench.table("decision", f"of {len(tables)} tables", "needless", "target"):
        for sort in ("question", "groups", "order"):
            own = [decision for decision in made if decision[1] == sort]
            needless = [decision for decision in own if decision not in needed]
            troubled = len({name for name, *_ in needless})
            met = troubled <= MOST_NEEDLESS * len(tables)
            target = met_or_missed("1 table in 20", met) if sort == "question" else ""
            share = f"{troubled} ({troubled / len(tables):.1%})"
            bench.row(sort, len({name for name, *_ in own}), share, target)
            for decision in needless if list_mistakes else ():
                bench.note(f"`{','.join(decision)}`: {made[decision]}")


def _decisions(table: OrdinaryTable) -> dict[Decision, str]:
    """Return what the check asked, grouped by and ordered by, each with its message."""
    checked = leanfit.check(table.frame, table.target)
    said = [("question", question) for question in checked.questions]
    said += [(one.kind, one) for one in checked.findings if one.kind in ("groups", "order")]
    return {(table.name, sort, next(iter(one.variables), "")): one.message for sort, one in said}


def _outcome_of(planted: Planted) -> str:
    """Say whether the check is "right" at once, "asked" with a right answer, or is "wrong"."""
    checked = leanfit.check(planted.frame, "y")
    # A host's far values are no part of what was planted.
    if any(question.variables == ("y",) for question in checked.questions):
        checked = leanfit.check(planted.frame, "y", numeric="y")
    if not checked.questions:
        return "right" if _is_right(checked, planted) else "wrong"
    answered = (
        leanfit.check(planted.frame, **checked.options.answered(answer).given())
        for answer in checked.questions[0].answers
    )
    return "asked" if any(_is_right(one, planted) for one in answered) else "wrong"


def _is_right(checked: Check, planted: Planted) -> bool:
    if checked.questions or (dataset := checked.dataset) is None:
        return False
    if planted.people is not None:
        if dataset.groups is None:
            return False
        # No person's rows may be split over two groups.
        pairs = set(zip(planted.people, dataset.groups, strict=True))
        return len(pairs) == len(set(planted.people))
    if planted.in_time:
        return dataset.order is not None
    names = [variable.name for variable in dataset.table.variables]
    return planted.predictor in names and dataset.group_column is None and dataset.order is None
