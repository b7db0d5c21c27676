"""What a second core gains: on the outer folds, and with the intervals that follow them."""

import statistics
import time

from benchmarks.bench import Bench, RowCells, duration, factor, speedup_cells
from benchmarks.measuring.studies import bare_study
from benchmarks.tables.public import HEART, TELCO, PublicTable
from leanfit.study.progress import Progress

LEAST_SPEEDUP = 1.7


def run(bench: Bench) -> None:
    header = ("outer folds", "one core", "two cores", "ratio", "target", "with intervals")
    with bench.table(*header):
        bench.measure("classic heart", _threads, HEART, "classic")
        bench.measure("default heart", _threads, HEART, "default")
        if not bench.quick:
            bench.measure("default telco", _threads, TELCO, "default")


def _threads(table: PublicTable, protocol: str) -> RowCells:
    def timed(jobs: int) -> tuple[float, float]:
        """Return the seconds of the outer folds, and of the whole study."""
        reports: dict[float, float] = {}  # This says when each share was first reached.

        def note(step: Progress) -> None:
            reports.setdefault(step.done, time.perf_counter())

        given = {"protocol": protocol, "jobs": jobs, "progress": note}
        started = time.perf_counter()
        bare_study(table.path, target=table.target, **given)
        times = sorted(reports.values())
        # The last step is the final fit, so the one before it ends the folds.
        return times[-2] - times[0], time.perf_counter() - started

    # This loads the kernels.
    bare_study(table.path, target=table.target, protocol=protocol, repeats=1)
    turns = [(*timed(1), *timed(2)) for _ in range(3)]
    one, whole_one, two, whole_two = map(statistics.median, zip(*turns, strict=True))
    judged = speedup_cells(one / two, LEAST_SPEEDUP)
    return duration(one), duration(two), *judged, factor(whole_one / whole_two)
