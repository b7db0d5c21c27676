"""`fit_path` on one core, against the fastest peer at equal accuracy."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from threadpoolctl import threadpool_limits

from benchmarks.bench import Bench, RowCells, Unavailable, duration, factor, met_or_missed
from benchmarks.lasso.problems import ACCURACY, Lasso, heart_fold, ixi_fold, simulated, simulated_as
from benchmarks.lasso.solvers import PEERS, Solver, per_call, solver
from benchmarks.lasso.tuning import Tuning, calls_for, tuned
from benchmarks.measuring.timing import time_in_turns
from benchmarks.tables.population import Population


@dataclass(frozen=True)
class Workload:
    name: str
    source: Callable[[int], Lasso]  # It takes a seed.
    least_speedup: float
    quick: bool = True  # It also runs with --quick.
    gram_floor: bool = False  # A time within 20% of forming the Gram matrix also meets the target.


def _plain(rows: int, columns: int, prevalence: float | None = 0.5) -> Callable[[int], Lasso]:
    return partial(simulated, Population(rows, columns, prevalence))


def _of(label: str, family: str, shape: str, weighted: bool = False) -> Workload:
    rows, columns = {"small": (500, 20), "tall": (20_000, 50), "wide": (200, 5000)}[shape]
    name = f"{shape}, {rows:,} × {columns:,}, {label}" + (", weighted" if weighted else "")
    source = partial(simulated_as, family, rows, columns, weighted)
    return Workload(name, source, 5 if shape == "small" else 2, quick=shape == "small")


_LABELS = {"Cox": "cox", "Poisson": "poisson", "multinomial": "multinomial"}
WORKLOADS = (
    Workload("heart fold, 587 × 15, logistic", lambda _: heart_fold(), 10),
    Workload("ixi fold, 408 × 68, least squares", lambda _: ixi_fold(), 2),
    Workload("tall, 100,000 × 100, logistic", _plain(100_000, 100), 3, quick=False),
    Workload("wide, 200 × 20,000, logistic", _plain(200, 20_000), 2),
    Workload("wide, 200 × 20,000, least squares", _plain(200, 20_000, None), 2, quick=False),
    Workload("5,000 × 500, logistic", _plain(5000, 500), 2, quick=False),
    Workload("5,000 × 500, least squares", _plain(5000, 500, None), 2, gram_floor=True),
    *(_of(*named, shape) for named in _LABELS.items() for shape in ("small", "tall", "wide")),
    *(_of(*named, "small", weighted=True) for named in _LABELS.items()),
    _of("logistic", "binomial", "tall", weighted=True),
)


def run(bench: Bench) -> None:
    header = ("workload", "leanfit", "error", "fastest peer", "its time", "its error", "ratio")
    with bench.table(*header, "target"):
        for workload in WORKLOADS:
            if workload.quick or bench.only or not bench.quick:
                bench.measure(workload.name, _race, workload, bench)


def _race(workload: Workload, bench: Bench) -> RowCells:
    problem = workload.source(bench.seed)

    def ours(calls: int) -> tuple:
        return per_call(lambda: problem.fit().coef, calls)

    error = problem.error(ours(1)[1])  # This also compiles, and loads every BLAS that it uses.
    with threadpool_limits(1), ExitStack() as stack:
        seconds = ours(1)[0]
        # A peer that is still inaccurate when it takes this long is not tuned further.
        to_beat = max(10 * seconds, 3.0)
        rivals, calls = _rivals(problem, to_beat, bench, stack), calls_for(seconds)
        turns: dict[object, Callable[[], float]] = {"leanfit": lambda: ours(calls)[0]}
        turns |= {rival: partial(_turn, *rival) for rival in rivals}
        if workload.gram_floor:
            turns["Gram"] = lambda: per_call(lambda: problem.x.T @ problem.x, calls)[0]
        slow = any(settings.seconds > 2 for _, settings in rivals)
        times = time_in_turns(turns, 3 if bench.quick or slow else 5)
    own = (duration(times["leanfit"]), f"{error:.0e}")
    if not rivals:
        return (*own, "none accurate in time", "", "", "", "")
    fastest = min(rivals, key=times.__getitem__)
    peer, settings = fastest
    ratio = times[fastest] / times["leanfit"]
    target, met = f"{workload.least_speedup}×", ratio >= workload.least_speedup
    if workload.gram_floor:
        target += f", or 1.2 × forming the Gram matrix ({duration(times['Gram'])})"
        met |= times["leanfit"] <= 1.2 * times["Gram"]
    return (
        *own,
        f"{peer.name} ({settings.label})",
        duration(times[fastest]),
        f"{settings.error:.0e}",
        factor(ratio),
        met_or_missed(target, met and error <= ACCURACY),
    )


def _rivals(
    problem: Lasso, fastest: float, bench: Bench, stack: ExitStack
) -> list[tuple[Solver, Tuning]]:
    """Times from tuning are noisy, so each peer's two best settings race, unless far behind."""
    found = []
    for peer in PEERS[problem.family]:
        try:
            rival = stack.enter_context(solver(peer, problem))
            found += [(rival, settings) for settings in tuned(rival, problem, fastest)[:2]]
            fastest = min(settings.seconds for _, settings in found)
        except Unavailable as reason:
            bench.note(f"Without {peer}: {reason}.")
    return [(rival, settings) for rival, settings in found if settings.seconds <= 2 * fastest]


def _turn(rival: Solver, settings: Tuning) -> float:
    return rival.solve(settings.variant, settings.tolerance, calls_for(settings.seconds))[0]
