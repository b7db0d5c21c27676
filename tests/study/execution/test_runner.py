"""The same bytes on one thread, on many, on a cluster, and after an interruption."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info, threadpool_limits

import leanfit
from leanfit import InputError
from leanfit.api import Study
from leanfit.cache import fingerprint
from leanfit.model.file import encode
from leanfit.study import run
from leanfit.study.execution import processes, runner
from leanfit.study.execution.resume import Checkpoint
from leanfit.study.execution.threads import one_blas_thread
from leanfit.study.folds.fold import run_fold
from leanfit.study.planning.memory import memory_needed
from leanfit.study.splits.pairs import Split
from tests.disks import DAMAGES, damage_all
from tests.tables import clinic, problem_of


def outputs(table=None, **how):
    problem = problem_of(clinic(blanks=0.05) if table is None else table, repeats=3)
    settings = replace(problem.settings, resamples=8)
    study = Study(run.run_study(problem.dataset, settings, **how), "")
    return study.summary_json(), encode(study.model()), study.predictions().to_csv()


@pytest.fixture(scope="module")
def expected():
    return outputs(jobs=1)


def test_threads(expected):
    assert outputs(jobs=3) == expected


@pytest.fixture
def asked(monkeypatch):
    """Give any study worker processes from its first fold, and list what each was asked."""
    functions, real_ask, real_add = [], processes.Process.ask, processes.WorkerPool.add_process

    def ask(process, *message):
        answer = real_ask(process, *message)
        functions.append((process, message[0]))
        return answer

    def add(pool, executor, stack):
        pool._compiled.set()
        real_add(pool, SimpleNamespace(submit=lambda enlist, process: enlist(process)), stack)

    monkeypatch.setattr(runner, "processes_worth", lambda *_: 2)
    monkeypatch.setattr(processes.Process, "ask", ask)
    monkeypatch.setattr(processes.WorkerPool, "add_process", add)
    return functions


def test_further_processes_even_when_one_is_killed(expected, asked):
    def kill_one(step):
        if step.done > 0.3:
            asked[0][0]._process.kill()

    assert outputs(jobs=3, progress=kill_one) == expected
    assert run_fold in [function for _, function in asked]
    assert all(process._process.returncode is not None for process, _ in asked)


@pytest.mark.parametrize("fault", ["no program", "another version"])
def test_a_process_that_cannot_serve_is_done_without(expected, asked, monkeypatch, tmp_path, fault):
    if fault == "no program":
        monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    else:
        monkeypatch.setattr(processes, "__version__", "0")
    assert outputs(jobs=2) == expected
    assert run_fold not in [function for _, function in asked]


def test_another_process_runs_no_file_of_the_users(monkeypatch, tmp_path):
    for name in ("random.py", "script/sitecustomize.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("open('ran', 'w').close()")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", str(tmp_path / "script"), *sys.path])
    with ExitStack() as stack:
        process = processes.Process()
        stack.callback(process.end)
        assert process.ask(None) == processes.__version__
    assert not (tmp_path / "ran").exists()


def test_an_error_in_another_process_is_raised_here(asked):
    pool = processes.WorkerPool(problem := problem_of(clinic()), 0)
    with ExitStack() as stack:
        pool.add_process(None, stack)
        all_but_one = Split.of(problem.all_rows == 0, problem.all_rows > 0)
        with pytest.raises(InputError, match="leaves one row"):
            pool.compute(run_fold, all_but_one)


def test_only_a_long_study_of_a_small_table_starts_processes(monkeypatch):
    small, large = clinic(), clinic(rows=60_000)
    assert runner._processes(problem_of(small, repeats=20)) > 0
    assert runner._processes(problem_of(small, repeats=1)) == 0
    assert runner._processes(problem_of(large, repeats=20)) == 0
    monkeypatch.setattr(sys, "executable", "/opt/spreadsheet")
    assert runner._processes(problem_of(small, repeats=20)) == 0


def test_overlapping_studies_hold_blas_to_one_thread_until_the_last_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"), ExitStack() as first:
        before = threads()
        first.enter_context(one_blas_thread())
        with one_blas_thread():
            first.close()
            assert threads() == {1}
        assert threads() == before


def test_by_default_no_more_threads_run_than_the_memory_holds(monkeypatch):
    problem = problem_of(clinic())
    one_fold = memory_needed(problem.dataset, problem.settings)
    monkeypatch.setattr("joblib.cpu_count", lambda: 64)
    monkeypatch.setattr(runner, "available_memory", lambda: 3 * one_fold + 1)
    assert runner._threads(problem) == runner._threads(problem, 8) == 3
    assert runner._threads(problem, 2) == 2


def test_a_cluster_even_when_a_worker_is_killed(expected):
    def kill_one(step):
        if step.done > 0.1 and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    )
    with cluster, Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]
        assert outputs(scheduler=cluster.scheduler_address, progress=kill_one) == expected
        assert not victims

        def tasks_run():
            return client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.n_tasks)

        before = tasks_run()
        assert outputs() == expected  # the active client is used without being named
        assert tasks_run() > before + 15


@pytest.mark.parametrize("named", [False, True])
def test_a_study_inside_a_task_on_a_cluster_of_one_thread(expected, named):
    cluster = LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        scheduler = cluster.scheduler_address if named else None
        assert client.submit(outputs, scheduler=scheduler).result(timeout=120) == expected


def test_an_unreachable_scheduler_gets_a_message(monkeypatch):
    monkeypatch.setattr(runner, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            outputs(scheduler=address)


def test_an_interrupted_run_goes_on_from_its_finished_folds(expected, monkeypatch, tmp_path):
    def interrupt(step):
        if step.done > 0.5:
            raise KeyboardInterrupt

    def shares_done(table=None):
        shares = []
        return shares, outputs(table, jobs=1, progress=lambda step: shares.append(step.done))

    monkeypatch.setenv("LEANFIT_CACHE", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        outputs(jobs=1, progress=interrupt)
    other = clinic(blanks=0.05)
    other.loc[0, "noise"] += 1
    assert shares_done(other)[0][0] == 0
    shares, resumed = shares_done()
    assert shares[0] > 0.5
    assert resumed == expected
    assert not list((tmp_path / "runs").iterdir())


def interrupted(problem, folds):
    with pytest.raises(KeyboardInterrupt), Checkpoint(problem, folds) as checkpoint:
        checkpoint.add("fold 0", np.arange(1000).tolist())
        raise KeyboardInterrupt


def test_saved_folds_serve_only_the_very_same_problem(monkeypatch, tmp_path):
    monkeypatch.setenv("LEANFIT_CACHE", str(tmp_path))
    problem, folds = problem_of(clinic()), np.arange(4)
    interrupted(problem, folds)
    assert list(Checkpoint(problem_of(clinic()), folds).done) == ["fold 0"]
    assert not Checkpoint(problem, folds[::-1]).done
    assert not Checkpoint(problem_of(clinic(), seed=77), folds).done
    moved = replace(problem.dataset, source_rows=problem.dataset.source_rows + 1)
    assert not Checkpoint(replace(problem, dataset=moved), folds).done


def test_damaged_folds_are_run_again(monkeypatch, tmp_path):
    monkeypatch.setenv("LEANFIT_CACHE", str(tmp_path))
    problem, folds = problem_of(clinic()), np.arange(4)
    for damage in DAMAGES:
        interrupted(problem, folds)
        assert damage_all(tmp_path, damage)
        assert not Checkpoint(problem, folds).done


def test_a_problem_has_one_fingerprint_in_every_process():
    code = (
        "import leanfit; from leanfit.cache import fingerprint; from tables import *; "
        "print(fingerprint(leanfit, problem_of(clinic(blanks=0.05))))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=Path(__file__).parents[2])
    assert printed.decode().strip() == fingerprint(leanfit, problem_of(clinic(blanks=0.05)))
