"""The first study on a machine has a helper, which compiles beside it."""

import subprocess
import sys

import pytest

import leanfit
from leanfit.solver import sequence
from leanfit.study.execution import first_run, processes
from leanfit.study.folds.inner import cross_validate
from tests.tables import clinic, problem_of


@pytest.fixture
def helpers(monkeypatch, tmp_path):
    """No study has run on this machine yet. The list gains each helper that is started."""
    started = []

    def start():
        started.append(processes.Process())
        return started[-1]

    monkeypatch.setattr(first_run, "kernel_folder", lambda: tmp_path)
    monkeypatch.setattr(first_run, "Process", start)
    return started


def study(jobs):
    outcome = problem_of(clinic()).dataset.outcome
    return first_run.compiling_side_by_side(outcome, jobs, leanfit.run)


def test_only_the_first_study_has_a_helper_and_it_ends_even_on_an_error(helpers):
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt), study(jobs=2):
            raise KeyboardInterrupt
    (helper,) = helpers
    assert helper._process.returncode is not None


def test_a_busy_helper_ends_when_its_parent_is_killed():
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    helper = processes.Process()
    try:
        with parent:
            helper.ask("import time; time.sleep(600)")
            helper.ask(first_run.end_with, parent.pid)
            helper.tell(exec)
            assert helper._process.poll() is None
            parent.kill()
        assert helper._process.wait(60) == 0
    finally:
        helper.end()


def test_one_job_means_one_process(helpers):
    with study(jobs=1):
        assert not helpers


def test_the_solver_that_is_compiled_ahead_is_the_one_that_the_study_needs():
    problem = problem_of(clinic())
    cross_validate(problem, problem.all_rows)
    needed = list(sequence._fit_in_order.signatures)
    first_run._compile_solver(problem.dataset.outcome)
    assert sequence._fit_in_order.signatures == needed


def test_the_rehearsal_reaches_its_report():
    """Nobody would see it fail in the helper, where it could only make the first run slower."""
    studies = []

    def run(*given, **options):
        studies.append(leanfit.run(*given, **options))
        return studies[-1]

    first_run.rehearse(run)
    assert set(studies[0].model(rule="best").names) == {"a", "b", "c"}
