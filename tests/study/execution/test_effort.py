"""Effort, memory and progress follow the size of the work."""

import threading

import numpy as np
import pytest

import leanfit
from leanfit import InputError, api
from leanfit.cli.progress import log_lines
from leanfit.data.outcome import Outcome
from leanfit.link import IDENTITY
from leanfit.metrics.predicted import Predicted
from leanfit.study.execution import runner
from leanfit.study.execution.fits import inner_fits
from leanfit.study.execution.resume import Checkpoint
from leanfit.study.planning import effort, memory
from leanfit.study.progress import Tracker
from leanfit.study.scoring.scorer import Scorer
from tests.tables import clinic, noise, problem_of


@pytest.fixture
def few_rows_are_enough(monkeypatch):
    for name, rows in (
        ("ENOUGH_ROWS", 300),
        ("ROWS_PER_COEFFICIENT", 10),
        ("ENOUGH_SCARCE_ROWS", 50),
    ):
        monkeypatch.setattr(effort, name, rows)


@pytest.mark.parametrize(
    ("events", "terms", "sampled"), [(1000, 5, 300), (1000, 60, 600), (100, 5, 1000), (20, 5, 1600)]
)
def test_the_inner_sample_grows_with_the_terms_and_a_rare_class(
    few_rows_are_enough, events, terms, sampled
):
    table = noise(2000, 3, 0).assign(y=np.random.default_rng(1).permutation(2000) < events)
    training = np.flatnonzero(np.arange(2000) % 5)
    rows = effort.rows_for_choosing(problem_of(table).dataset, terms, training, 0)
    assert len(np.unique(rows)) == len(rows) == sampled
    assert np.isin(rows, training).all()


def test_a_very_long_table_gets_fewer_resamples_and_still_the_right_interval():
    y = np.random.default_rng(0).normal(size=(400_000, 1))
    scorer = Scorer.of(Outcome(("y",), "regression", y), None, 0)
    mae = scorer.family.scoring.metric("mae")
    draws = scorer.draws(Predicted(np.zeros((1, 1, len(y))), IDENTITY), [mae])["mae"]
    assert draws.resamples.size == 50
    assert draws.standard_error() == pytest.approx(np.abs(y).std() / np.sqrt(len(y)), rel=0.3)


def classes(count):
    return noise(600, 200, 0).assign(y=[f"class {row % count}" for row in range(600)])


@pytest.mark.parametrize(
    ("table", "options", "way_on"),
    [
        (classes(20), {}, "--method: .* only a method that selects"),
        (clinic(2000), {"repeats": 1000}, "--repeats: .* fewer repeats"),
        (noise(600, 500, 0, "regression"), {"folds": 600}, "--folds: .* fewer folds"),
    ],
)
def test_a_study_too_large_for_the_memory_is_refused_before_it_starts(
    monkeypatch, table, options, way_on
):
    monkeypatch.setattr(memory, "available_memory", lambda: 100e6)
    monkeypatch.delattr(api, "run_study")
    with pytest.raises(InputError, match=way_on):
        leanfit.run(table, "y", **options)


def test_progress_shows_before_a_fold_ends(monkeypatch):
    def fold(_):
        inner_fits(int, [(), ()])
        return seen.wait(30)

    def advance(done):
        efforts.append(done)
        if sum(efforts) == 2:
            seen.set()

    monkeypatch.setattr(runner, "LOOK_EVERY_SECONDS", 0.01)
    problem, seen, efforts = problem_of(clinic()), threading.Event(), []
    with runner.runner(problem, Checkpoint(problem, np.zeros((1, 1))), 1, None, advance) as pool:
        assert pool.start({"fold": runner.Task(fold, (), 6, 1)})() == [True]
    assert sum(efforts) == 6


def test_an_idle_thread_takes_some_of_a_folds_inner_fits():
    def fit(index):
        both_are_fitting.wait(30)
        return index

    problem, both_are_fitting = problem_of(clinic(), repeats=1), threading.Barrier(2)
    task = runner.Task(lambda _: inner_fits(fit, [(index,) for index in range(4)]), (), 1)
    with runner.runner(problem, Checkpoint(problem, np.zeros((1, 1))), 2, None, float) as pool:
        assert pool.start({"fold": task})() == [[0, 1, 2, 3]]


@pytest.mark.parametrize(
    ("table", "repeats"),
    [
        (noise(100, 10, 0), 20),
        (noise(600, 20, 0), 9),  # 380,000 / (8,000 + 600 × 60)
        (noise(600, 20, 0).assign(y=[f"class {row % 5}" for row in range(600)]), 2),
    ],
)
def test_repeats_fall_as_shapes_and_classes_add_to_the_cost(table, repeats):
    assert problem_of(table).settings.repeats == repeats
    assert problem_of(table, method="lasso").settings.repeats >= min(2 * repeats, 20)


def test_the_time_left_leaves_out_resumed_work(capsys):
    now = 0.0
    with log_lines(lambda: now) as show:
        tracker = Tracker(show, 100, lambda: now)
        for now, step in (0, 50), (20, 2), (40, 2), (60, 2), (100, 4):  # noqa: B007
            tracker.advance(step)
    assert capsys.readouterr().err.splitlines() == [
        "Fitting models: 51% done, about 8 min left.",
        "Fitting models: 57% done, about 7 min left.",
    ]


def test_progress_names_each_stage_from_reading_to_writing(tmp_path):
    steps = []
    quickly = {"repeats": 1, "folds": 2, "method": "kbest", "permutations": 1, "jobs": 1}
    leanfit.run(clinic(), "y", progress=steps.append, predictions=tmp_path / "p.csv", **quickly)
    stages = [stage.split()[0] for stage in dict.fromkeys(step.stage for step in steps)]
    assert stages == ["Reading", "Fitting", "Seeing", "Scoring", "Shuffling", "Writing", "Finished"]
    *before, last = shares = [step.done for step in steps]
    assert shares == sorted(shares)
    assert before[0] == 0 < before[-1] < last == 1
