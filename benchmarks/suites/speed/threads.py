"""What a second core gains: on the outer folds, and with the intervals that follow them."""

import statistics
import time

from benchmarks.bench import Bench, duration, factor, met_or_missed
from benchmarks.measuring.studies import bare_study
from benchmarks.tables.public import HEART, TELCO, PublicTable
from leanfit.study.progress import Progress

TARGET = 1.7


def run(bench: Bench) -> None:
    header = ("outer folds", "one core", "two cores", "ratio", "target", "with intervals")
    with bench.table(*header):
        bench.measure("classic heart", _threads, HEART, "classic")
        bench.measure("default heart", _threads, HEART, "default")
        if not bench.quick:
            bench.measure("default telco", _threads, TELCO, "default")


def _threads(table: PublicTable, protocol: str) -> tuple[str, ...]:
    def timed(jobs: int) -> tuple[float, float]:
        """The folds, after which only the final fit reports progress; and the study."""
        reports: dict[float, float] = {}

        def note(step: Progress) -> None:
            reports.setdefault(step.done, time.perf_counter())

        given = {"protocol": protocol, "jobs": jobs, "progress": note}
        started = time.perf_counter()
        bare_study(table.path, target=table.target, **given)
        times = sorted(reports.values())
        return times[-2] - times[0], time.perf_counter() - started

    bare_study(table.path, target=table.target, protocol=protocol, repeats=1)  # loads the kernels
    turns = [(*timed(1), *timed(2)) for _ in range(3)]
    one, whole_one, two, whole_two = map(statistics.median, zip(*turns, strict=True))
    judged = met_or_missed(f"{TARGET}×", one / two >= TARGET)
    return duration(one), duration(two), factor(one / two), judged, factor(whole_one / whole_two)
