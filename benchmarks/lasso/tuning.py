"""Each peer's fastest settings that are still accurate: searched once, then remembered."""

import math
from dataclasses import dataclass

import msgspec

from benchmarks.bench import Unavailable, duration, progress
from benchmarks.lasso.problems import ACCURACY, Lasso
from benchmarks.lasso.solvers import Solver
from benchmarks.peers.install import PEERS_FOLDER

_EXPONENTS = range(1, 21)
_MOST_SECONDS = 30  # a path that is this slow and still inaccurate is given up


@dataclass(frozen=True)
class Tuning:
    variant: str
    exponent: int | None
    seconds: float
    error: float

    @property
    def tolerance(self) -> float:
        return 0.0 if self.exponent is None else 10.0**-self.exponent

    @property
    def label(self) -> str:
        return self.variant if self.exponent is None else f"{self.variant}, 1e-{self.exponent}"


def calls_for(seconds: float) -> int:
    """How many calls fill a tenth of a second, which every peer's clock can resolve."""
    return max(1, round(0.1 / max(seconds, 1e-4)))


def tuned(solver: Solver, problem: Lasso, to_beat: float = math.inf) -> list[Tuning]:
    """The variants that are accurate, each at its loosest tolerance, the fastest first.

    One that is still inaccurate when it is slower than another peer's seconds, `to_beat`, has lost.
    """
    file = PEERS_FOLDER / "settings" / f"{problem.key} {solver.name}.json"
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.json.encode(_search(solver, problem, to_beat)))
    if found := msgspec.json.decode(file.read_bytes(), type=list[Tuning]):
        return found
    raise Unavailable(f"none of its settings reaches {ACCURACY:.0e} in time to compete")


def _search(solver: Solver, problem: Lasso, to_beat: float) -> list[Tuning]:
    found: list[Tuning] = []
    for variant in solver.variants:
        best = found[0] if found else None
        trial = _try(solver, problem, variant, best.exponent if best else solver.exponent)
        accurate = trial if trial.error <= ACCURACY else None
        step = -1 if accurate else 1
        most = min(1.2 * min(best.seconds if best else math.inf, to_beat), _MOST_SECONDS)
        # Loosen until it fails, or tighten until it passes or has already lost.
        while trial.exponent and trial.exponent + step in _EXPONENTS:
            if step == 1 and trial.seconds > most:
                break
            trial = _try(solver, problem, variant, trial.exponent + step)
            if trial.error <= ACCURACY:
                accurate = trial
            if (trial.error <= ACCURACY) == (step == 1):
                break
        if accurate:
            found = sorted([*found, accurate], key=lambda settings: settings.seconds)
    return found


def _try(solver: Solver, problem: Lasso, variant: str, exponent: int | None) -> Tuning:
    tolerance = Tuning(variant, exponent, 0, 0).tolerance
    seconds, coef = solver.solve(variant, tolerance, 1)
    if seconds < 0.3:  # short enough for warming up to matter
        seconds, _ = solver.solve(variant, tolerance, calls_for(seconds))
    trial = Tuning(variant, exponent, seconds, problem.error(coef))
    progress(f"tuning {solver.name} ({trial.label}): {duration(seconds)}, error {trial.error:.0e}")
    return trial
