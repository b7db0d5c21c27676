"""The classic heart study as a whole process, from start to written report, on one core."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits

from benchmarks.bench import Bench, RowCells, duration, factor, met_or_missed
from benchmarks.lasso.problems import heart_design, heart_fold
from benchmarks.lasso.solvers import solver
from benchmarks.lasso.tuning import tuned
from benchmarks.measuring import release
from benchmarks.measuring.profiler import where_a_run_goes
from benchmarks.measuring.timing import execute, leanfit_run, seconds, time_in_turns
from benchmarks.peers import scikit
from benchmarks.peers.install import SCRIPTS, interpreter
from benchmarks.peers.scripts.classic import GRID
from benchmarks.tables.public import HEART
from leanfit.datasets import PUBLISHED_HEART
from leanfit.study.protocols import ClassicProtocol

CLASSIC = "--protocol=classic"
REPEATS = ClassicProtocol.repeats
SCRIPT_REPEATS = 10  # Every repeat of a script costs the same, so its time is scaled up.
_STUDY_SCRIPTS = {"glmnet": "glmnet_study.R", "adelie": "adelie_study.py"}


def run(bench: Bench) -> None:
    with bench.table("one core", "leanfit", "against", "its time", "ratio", "target"):
        if bench.wants("classic heart"):
            with bench.attempt("classic heart"):
                _against_peers(bench)
        if not bench.quick:
            bench.measure("10% of cells blank", _blanks, bench.scratch / "blanks.csv")


def _against_peers(bench: Bench) -> None:
    ours = partial(leanfit_run, *HEART.arguments, CLASSIC, cores=1)
    ours("--repeats=1")  # This compiles.
    turns = {"leanfit": lambda: ours().seconds}
    with bench.attempt("the last release"):
        before = partial(ours, env=release.environment())
        before("--repeats=1")
        turns["release"] = lambda: before().seconds
    for peer in _STUDY_SCRIPTS:
        with bench.attempt(peer):
            turns[f"a script on {peer}, lasso alone"] = _script(peer)
    times = time_in_turns(turns, bench.rounds)
    own, released = times.pop("leanfit"), times.pop("release", None)
    fastest = min(times.values(), default=None)
    if not bench.quick:
        times["`LogisticRegressionCV`"] = _scaled_from_one_fold(scikit.logistic_cv(GRID))
        times["`Pipeline`, `GridSearchCV`"] = _scaled_from_one_fold(scikit.grid_search(GRID))
    lead = f"classic heart, {REPEATS} repeats", duration(own)
    for peer, spent in sorted(times.items(), key=lambda pair: pair[1]):
        judged = met_or_missed("10×", spent >= 10 * own) if spent == fastest else ""
        bench.row(*lead, peer, duration(spent), factor(spent / own), judged)
    if fastest and fastest < 10 * own:
        bench.note(f"The study takes {where_a_run_goes(bench.scratch, *HEART.arguments, CLASSIC)}.")
    if released:
        judged = met_or_missed("at most 10% slower", own <= 1.1 * released)
        bench.row(*lead, "the last release", duration(released), factor(released / own), judged)


def _script(peer: str) -> Callable[[], float]:
    """Make a function that times the peer's script, at settings that make its paths accurate."""
    problem = heart_fold()
    with solver(peer, problem) as paths:
        settings = tuned(paths, problem)[0]
    script = _STUDY_SCRIPTS[peer]
    given = (script, HEART.path, SCRIPT_REPEATS, settings.variant, settings.tolerance)

    def turn() -> float:
        done = execute(interpreter(peer)[0], *given, cores=1, folder=SCRIPTS)
        in_repeats, *scores = map(float, done.stdout.split())
        published = [model.auprc.mean for model in PUBLISHED_HEART.values()]
        np.testing.assert_allclose(scores, published, atol=0.01)
        return done.seconds + in_repeats * (REPEATS / SCRIPT_REPEATS - 1)

    return turn


def _scaled_from_one_fold(search: BaseEstimator) -> float:
    """Estimate the seconds of the whole study from those of one of its five outer folds."""
    design, y = heart_design()
    training = np.arange(len(y)) % 5 > 0
    with threadpool_limits(1):
        return 5 * REPEATS * seconds(search.fit, design[training].to_numpy(), y[training])


def _blanks(file: Path) -> RowCells:
    frame = pd.read_csv(HEART.path, dtype=str)
    blank = np.random.default_rng(0).random(frame.shape) < 0.1
    frame.mask(blank & (frame.columns != HEART.target)).to_csv(file, index=False)

    def turn(table: Path) -> float:
        return leanfit_run(table, f"--target={HEART.target}", CLASSIC, cores=1).seconds

    leanfit_run(file, f"--target={HEART.target}", CLASSIC, "--repeats=1")  # This compiles.
    turns = {table: partial(turn, table) for table in (file, HEART.path)}
    blanks, complete = time_in_turns(turns, 3).values()
    judged = met_or_missed("at most 1.5× its time", blanks <= 1.5 * complete)
    against = ("the complete table", duration(complete), f"{factor(blanks / complete)} its time")
    return duration(blanks), *against, judged
