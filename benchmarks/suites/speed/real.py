"""The cost of a default study on real tables that nobody chose: which are the slowest?"""

import numpy as np
import pandas as pd

from benchmarks.bench import Bench, RowCells, duration, progress
from benchmarks.measuring.studies import EstimatedCost
from benchmarks.tables.public import r_table, r_tables_of_size
from leanfit.errors import InputError

SLOWEST_SHOWN = 10


def run(bench: Bench) -> None:
    rng = np.random.default_rng(bench.seed)
    listed = r_tables_of_size(fewest_rows=100, fewest_columns=6, most_cells=2_000_000)
    drawn = listed.sample(bench.tables_to_draw(100, when_quick=20), random_state=rng)
    costs, refused = [], 0
    for package, item in zip(drawn.Package, drawn.Item, strict=True):
        frame = r_table(package, item)
        target = _target(frame, rng)
        name = f"{package}::{item}, {target}"
        if not bench.wants(name):
            continue
        with bench.attempt(name):
            try:
                cost = EstimatedCost.of(frame, target=target)
                if cost.study > 10:  # Compiling or loading kernels could be most of that.
                    cost = EstimatedCost.of(frame, target=target)
            except InputError:
                refused += 1
                continue
            costs.append((cost.study, name, *_described(cost)))
            progress(" ".join(map(str, (duration(cost.study), *costs[-1][1:]))))
    with bench.table("slowest tables", "CPU time", "family", "rows × terms", "repeats"):
        for seconds, name, *described in sorted(costs, reverse=True)[:SLOWEST_SHOWN]:
            bench.row(name, duration(seconds), *described)
        median, ninetieth = map(duration, np.percentile([cost[0] for cost in costs], [50, 90]))
        bench.note(
            f"Of {len(costs)} tables, half take under {median} and nine in ten under {ninetieth}; "
            f"{refused} more got a message. The target is a column drawn at random."
        )
        bench.note("Estimated from one inner fold, without stability, reference or report.")


def _target(frame: pd.DataFrame, rng: np.random.Generator) -> str:
    """Draw one of the columns that hold numbers, or a few classes."""
    distinct = frame.nunique()
    suits = (distinct > 1) & (frame.dtypes.map(pd.api.types.is_numeric_dtype) | (distinct <= 12))
    return str(rng.choice(frame.columns[suits] if suits.any() else frame.columns))


def _described(cost: EstimatedCost) -> RowCells:
    problem = cost.problem
    outputs = f", {problem.plan.targets} outputs" if problem.plan.targets > 1 else ""
    shape = f"{len(problem.dataset.table):,} × {problem.layout.terms:,}"
    return problem.family.name + outputs, shape, problem.settings.repeats
