"""A nested Cox lasso study as a whole process on one core, against an expert's script."""

import json
import sys
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from benchmarks.bench import Bench, Unavailable, duration, factor, met_or_missed
from benchmarks.lasso.problems import Lasso
from benchmarks.lasso.solvers import PEERS, solver
from benchmarks.lasso.tuning import Tuning, tuned
from benchmarks.measuring.profiler import where_a_run_goes
from benchmarks.measuring.timing import execute, leanfit_run, time_in_turns
from benchmarks.peers.install import SCRIPTS, interpreter
from benchmarks.tables.public import r_table
from leanfit.study.protocols import ClassicProtocol

REPEATS = ClassicProtocol.repeats
SCRIPT_REPEATS = 2  # the script's further repeats cost the same, and are scaled


@dataclass(frozen=True)
class Cohort:
    """A table of R's survival package."""

    name: str
    time: str
    death: tuple[str, int]
    drop: tuple[str, ...]

    def frame(self) -> pd.DataFrame:
        """The complete rows, as the script imputes nothing; without ties, on which peers differ."""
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
        for cohort in COHORTS[: 1 if bench.quick else None]:
            bench.measure(f"{cohort.name}, {REPEATS} repeats", _race, cohort, bench)


def _race(cohort: Cohort, bench: Bench) -> tuple[str, ...]:
    frame, file = cohort.frame(), bench.scratch / "table.csv"
    frame.to_csv(file, index=False)
    whole = _encoded(frame, cohort.time)
    falling = np.argsort(-whole.y[:, 0])
    for name, values in (
        ("x", whole.x[falling]),
        ("y", whole.y[falling]),
        ("lambdas", whole.lambdas),
    ):
        values.T.tofile(bench.scratch / name)
    rows = np.sort(np.random.default_rng(0).permutation(len(frame))[: len(frame) * 16 // 25])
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

    ours()  # compiles
    own, theirs = time_in_turns({"ours": ours, "script": script}, 1).values()
    np.testing.assert_allclose(scores["ours"], scores["its"], atol=0.02)
    judged = met_or_missed("10×", theirs >= 10 * own)
    if theirs < 10 * own:
        bench.note(
            f"The study of {cohort.name} takes {where_a_run_goes(bench.scratch, *arguments)}."
        )
    return (
        duration(own),
        f"{name} ({settings.label})",
        duration(theirs),
        factor(theirs / own),
        judged,
    )


def _encoded(frame: pd.DataFrame, time: str) -> Lasso:
    """With the classic protocol's terms, and its 200 penalties."""
    y, frame = frame[[time, "died"]].to_numpy(float), frame.drop(columns=[time, "died"])
    few = list(frame.columns[frame.nunique() <= 10])
    design = pd.get_dummies(frame, columns=few, drop_first=True, dtype=float)
    problem = Lasso.standardised(design.to_numpy(float), y, "cox")
    return replace(problem, lambdas=np.geomspace(*problem.lambdas[[0, -1]], 200))


def _fastest(fold: Lasso, bench: Bench) -> tuple[str, str, Tuning]:
    """The peer whose path on one inner fold is quickest at equal accuracy."""
    found = []
    for peer in PEERS["cox"]:
        with bench.attempt(peer), solver(peer, fold) as paths:
            found.append((peer, paths.name, tuned(paths, fold)[0]))
    if not found:
        raise Unavailable("no peer can be used")
    return min(found, key=lambda one: one[2].seconds)


def _script(peer: str) -> tuple[str, ...]:
    if peer == "glmnet":
        return interpreter(peer)[0], "glmnet_cox_study.R"
    return (
        sys.executable if peer == "Coxnet" else interpreter(peer)[0],
        "cox_study.py",
        peer.lower(),
    )
