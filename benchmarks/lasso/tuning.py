"""Find each peer's fastest settings that are still accurate, and keep them under .peers/."""

import math
from dataclasses import dataclass

import msgspec

from benchmarks.bench import Unavailable, duration, progress
from benchmarks.lasso.problems import ACCURACY, Lasso
from benchmarks.lasso.solvers import Solver
from benchmarks.peers.install import PEERS_FOLDER

_EXPONENTS = range(1, 21)
_GIVE_UP_SECONDS = 30  # A path that is this slow and still inaccurate is not tuned further.


@dataclass(frozen=True)
class Tuning:
    """One variant of a peer at one tolerance, with the time and the error that it gave."""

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
    """Count the calls that fill a tenth of a second, which every peer's clock can resolve."""
    return max(1, round(0.1 / max(seconds, 1e-4)))


def tuned(solver: Solver, problem: Lasso, to_beat: float = math.inf) -> list[Tuning]:
    """Return the accurate variants, each at its loosest tolerance, with the fastest first.

    A variant is given up if it is still inaccurate when it takes well over `to_beat` seconds.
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
        start = found[0].exponent if found else solver.exponent
        fastest = min(found[0].seconds, to_beat) if found else to_beat
        trial = _try(solver, problem, variant, start)
        if trial.error <= ACCURACY:
            found.append(_loosened(solver, problem, trial))
        elif accurate := _tightened(solver, problem, trial, min(1.2 * fastest, _GIVE_UP_SECONDS)):
            found.append(accurate)
        found.sort(key=lambda tuning: tuning.seconds)
    return found


def _loosened(solver: Solver, problem: Lasso, accurate: Tuning) -> Tuning:
    """Loosen the tolerance by factors of ten for as long as the path stays accurate."""
    while accurate.exponent and accurate.exponent - 1 in _EXPONENTS:
        trial = _try(solver, problem, accurate.variant, accurate.exponent - 1)
        if not trial.error <= ACCURACY:  # The error may be NaN.
            break
        accurate = trial
    return accurate


def _tightened(solver: Solver, problem: Lasso, trial: Tuning, most_seconds: float) -> Tuning | None:
    """Tighten the tolerance by factors of ten until the path is accurate, or too slow."""
    while trial.exponent and trial.exponent + 1 in _EXPONENTS and trial.seconds <= most_seconds:
        trial = _try(solver, problem, trial.variant, trial.exponent + 1)
        if trial.error <= ACCURACY:
            return trial
    return None


def _try(solver: Solver, problem: Lasso, variant: str, exponent: int | None) -> Tuning:
    tolerance = Tuning(variant, exponent, 0, 0).tolerance
    seconds, coef = solver.solve(variant, tolerance, 1)
    if seconds < 0.3:  # Warming up could be much of so short a time.
        seconds, _ = solver.solve(variant, tolerance, calls_for(seconds))
    trial = Tuning(variant, exponent, seconds, problem.error(coef))
    progress(f"tuning {solver.name} ({trial.label}): {duration(seconds)}, error {trial.error:.0e}")
    return trial
