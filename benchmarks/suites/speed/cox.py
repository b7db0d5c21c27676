"""A nested Cox lasso study as a whole process on one core, against an expert's script."""

import json
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.bench import Bench, RowCells, Unavailable, duration, speedup_cells
from benchmarks.lasso.problems import Lasso, inner_fold
from benchmarks.lasso.solvers import PEERS, solver
from benchmarks.lasso.tuning import Tuning, tuned
from benchmarks.measuring.profiler import where_a_run_goes
from benchmarks.measuring.timing import execute, leanfit_run, time_in_turns
from benchmarks.peers.install import SCRIPTS, interpreter
from benchmarks.tables.public import r_table
from leanfit.study.protocols import ClassicProtocol

REPEATS = ClassicProtocol.repeats
SCRIPT_REPEATS = 2  # Every repeat of the script costs the same, so its time is scaled up.
LEAST_SPEEDUP = 10


@dataclass(frozen=True)
class Cohort:
    """A table of R's survival package."""

    name: str
    time: str
    death: tuple[str, int]  # This is the status column, and its code for a death.
    drop: tuple[str, ...]

    def frame(self) -> pd.DataFrame:
        """Drop incomplete rows, since the script imputes nothing. Break ties, where peers vary."""
        frame = r_table("survival", self.name).drop(columns=list(self.drop)).dropna()
        status, dead = self.death
        frame["died"] = 1 * (frame.pop(status) == dead)
        frame[self.time] += np.random.default_rng(0).uniform(0, 0.5, len(frame))
        return frame


COHORTS = (
    Cohort("pbc", "time", ("status", 2), ("id",)),
    Cohort("rotterdam", "dtime", ("death", 1), ("pid", "rtime", "recur")),
)


def run(bench: Bench) -> None:
    with bench.table("one core", "leanfit", "fastest path", "a script on it", "ratio", "target"):
        bench.note(
            "The script takes the table encoded, chooses by partial likelihood, which is cheaper "
            "than leanfit's C index, and makes no intervals or report."
        )
        for cohort in bench.first_if_quick(COHORTS):
            bench.measure(f"{cohort.name}, {REPEATS} repeats", _race, cohort, bench)


def _race(cohort: Cohort, bench: Bench) -> RowCells:
    frame, file = cohort.frame(), bench.scratch / "table.csv"
    frame.to_csv(file, index=False)
    whole = _encoded(frame, cohort.time)
    _write_for_the_script(whole, bench.scratch)
    rows = inner_fold(len(frame))
    fold = replace(whole, x=np.asfortranarray(whole.x[rows]), y=whole.y[rows])
    peer, name, settings = _fastest(fold, bench)
    arguments = file, "--target=died", f"--time={cohort.time}", "--protocol=classic"
    scores = {}

    def ours() -> float:
        done = leanfit_run(*arguments, cores=1)
        scores["ours"] = json.loads(done.stdout)["models"]["best"]["held_out"]["c-index"]["mean"]
        return done.seconds

    def script() -> float:
        given = bench.scratch, SCRIPT_REPEATS, settings.variant, settings.tolerance
        done = execute(*_script(peer), *given, cores=1, folder=SCRIPTS)
        in_repeats, scores["its"] = map(float, done.stdout.split())
        return done.seconds + in_repeats * (REPEATS / SCRIPT_REPEATS - 1)

    ours()  # This compiles.
    own, theirs = time_in_turns({"ours": ours, "script": script}, 1).values()
    np.testing.assert_allclose(scores["ours"], scores["its"], atol=0.02)
    if theirs < LEAST_SPEEDUP * own:
        parts = where_a_run_goes(bench.scratch, *arguments)
        bench.note(f"The study of {cohort.name} takes {parts}.")
    against = f"{name} ({settings.label})", duration(theirs)
    return duration(own), *against, *speedup_cells(theirs / own, LEAST_SPEEDUP)


def _write_for_the_script(problem: Lasso, folder: Path) -> None:
    """Write raw doubles in column-major order, with the rows in falling order of time."""
    falling = np.argsort(-problem.y[:, 0])
    problem.x[falling].T.tofile(folder / "x")
    problem.y[falling].T.tofile(folder / "y")
    problem.lambdas.tofile(folder / "lambdas")


def _encoded(frame: pd.DataFrame, time: str) -> Lasso:
    """Encode the table as the classic protocol does, and take its 200 penalties."""
    y, frame = frame[[time, "died"]].to_numpy(float), frame.drop(columns=[time, "died"])
    few = list(frame.columns[frame.nunique() <= 10])
    design = pd.get_dummies(frame, columns=few, drop_first=True, dtype=float)
    problem = Lasso.standardised(design.to_numpy(float), y, "cox")
    return replace(problem, lambdas=np.geomspace(problem.lambdas[0], problem.lambdas[-1], 200))


def _fastest(fold: Lasso, bench: Bench) -> tuple[str, str, Tuning]:
    """Find the peer whose path is quickest at equal accuracy, with its version and settings."""
    found = []
    for peer in PEERS["cox"]:
        with bench.attempt(peer), solver(peer, fold) as paths:
            found.append((peer, paths.name, tuned(paths, fold)[0]))
    if not found:
        raise Unavailable("no peer can be used")
    return min(found, key=lambda one: one[2].seconds)


def _script(peer: str) -> list[str]:
    if peer == "glmnet":
        return [interpreter(peer)[0], "glmnet_cox_study.R"]
    python = sys.executable if peer == "Coxnet" else interpreter(peer)[0]
    return [python, "cox_study.py", peer.lower()]
