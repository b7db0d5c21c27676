"""A study's tasks run on threads, in worker processes, or on a Dask cluster."""

import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from queue import Empty, SimpleQueue
from typing import Any

from leanfit.data.limits import available_memory
from leanfit.errors import InputError
from leanfit.study.execution.fits import Fits
from leanfit.study.execution.processes import WorkerPool, can_start_processes
from leanfit.study.execution.resume import Checkpoint
from leanfit.study.execution.threads import (
    Each,
    cores_for,
    in_turn,
    limit_this_thread,
    one_blas_thread,
)
from leanfit.study.planning.effort import processes_worth
from leanfit.study.planning.memory import PROCESS_BYTES, memory_needed
from leanfit.study.problem import Problem

CONNECT_SECONDS = 5
LOOK_EVERY_SECONDS = 0.5
_MOST_BATCHES = 64  # Calls are grouped, as handing one to a thread can cost more than making it.


@dataclass(frozen=True)
class Task:
    """A task is a pure call, so it gives the same result wherever it runs."""

    function: Callable[..., Any]  # It takes the problem, and then the arguments.
    arguments: tuple[Any, ...]
    effort: float  # The progress bar counts this, in fits of all methods.
    inner_fit: float = 0.0  # This is the effort of each fit that it reports on the way.


Submit = Callable[[Task], tuple[Future[Any], Fits]]


@dataclass(frozen=True)
class Runner:
    """A runner starts tasks, saves their results, and reports their progress."""

    submit: Submit
    checkpoint: Checkpoint
    advance: Callable[[float], None]
    each: Each  # This runs work that stays in this process, and is not saved.

    def start(self, tasks: Mapping[str, Task]) -> Callable[[], list[Any]]:
        """Begin the tasks that no earlier run finished, and return a function that awaits all."""
        done, ended = self.checkpoint.done, SimpleQueue[Future[Any]]()
        begun = {name: self.submit(task) for name, task in tasks.items() if name not in done}
        running = {future: name for name, (future, _) in begun.items()}
        fits = {name: counter for name, (_, counter) in begun.items()}
        for future in running:
            future.add_done_callback(ended.put)
        self.advance(sum(task.effort for name, task in tasks.items() if name in done))
        shown = dict.fromkeys(fits, 0.0)

        def show(name: str, effort: float) -> None:
            if effort > shown[name]:
                self.advance(effort - shown[name])
                shown[name] = effort

        def wait() -> list[Any]:
            while running:
                try:
                    future = ended.get(timeout=LOOK_EVERY_SECONDS)
                except Empty:
                    for name in running.values():
                        show(name, min(fits[name].done * tasks[name].inner_fit, tasks[name].effort))
                    continue
                name = running.pop(future)
                self.checkpoint.add(name, future.result())
                show(name, tasks[name].effort)
            return [done[name] for name in tasks]

        return wait


@contextmanager
def runner(
    problem: Problem,
    checkpoint: Checkpoint,
    jobs: int | None,
    scheduler: str | None,
    advance: Callable[[float], None],
) -> Iterator[Runner]:
    """Yield a runner on a cluster if there is one, and otherwise on this machine's cores."""
    with ExitStack() as stack:
        stack.enter_context(one_blas_thread())
        if _in_dask_task():
            if scheduler:
                _give_up_the_workers_thread(stack)
            else:  # The cluster gave this task one thread, and may have no other for its folds.
                jobs = jobs or 1
        client = _client(scheduler, stack) if scheduler or not jobs else None
        submit, each = (
            _on_cluster(problem, client, stack) if client else _on_cores(problem, jobs, stack)
        )
        stack.enter_context(checkpoint)
        yield Runner(submit, checkpoint, advance, each)


def _on_cores(problem: Problem, jobs: int | None, stack: ExitStack) -> tuple[Submit, Each]:
    cores = _threads(problem, jobs)
    processes = min(cores - 1, _processes(problem))
    threads = 1 if processes else cores
    executor = ThreadPoolExecutor(threads + processes, "leanfit", limit_this_thread)
    workers = WorkerPool(problem, threads)
    for _ in range(processes):
        workers.add_process(executor, stack)
    stack.callback(executor.shutdown, wait=False, cancel_futures=True)

    def submit(task: Task) -> tuple[Future[Any], Fits]:
        fits = Fits(executor, threads - 1)
        return executor.submit(fits.of_task, workers.compute, task.function, *task.arguments), fits

    return submit, partial(_side_by_side, executor)


def _on_cluster(problem: Problem, client: Any, stack: ExitStack) -> tuple[Submit, Each]:
    # The table is sent as a task's result. Unlike scattered data, that survives a worker's death.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(_same, problem, pure=False)
    executor = client.get_executor(pure=False)
    stack.callback(executor.shutdown, wait=False)
    return lambda task: (executor.submit(_on_worker, task, shared), Fits()), in_turn


def _side_by_side(
    executor: Executor, function: Callable[..., Any], arguments: Sequence[tuple[Any, ...]]
) -> list[Any]:
    step = len(arguments) // _MOST_BATCHES + 1
    batches = [arguments[start : start + step] for start in range(0, len(arguments), step)]
    return list(chain.from_iterable(executor.map(partial(in_turn, function), batches)))


def _threads(problem: Problem, jobs: int | None = None) -> int:
    """Count the folds that may run at once: one for each core, as far as the memory goes."""
    each = memory_needed(problem.dataset, problem.settings)
    return max(1, min(cores_for(jobs), available_memory() // each))


def _processes(problem: Problem) -> int:
    """Count the worker processes that would repay their start, and fit in the memory."""
    if not can_start_processes():
        return 0
    worth = processes_worth(problem.dataset, problem.settings, problem.layout)
    return min(worth, available_memory() // (2 * PROCESS_BYTES))


def _in_dask_task() -> bool:
    if "distributed" not in sys.modules:
        return False
    from distributed import get_worker

    try:
        get_worker()
    except ValueError:
        return False
    return True


def _give_up_the_workers_thread(stack: ExitStack) -> None:
    """While this task waits for its folds, they may need the very thread that it holds."""
    from distributed import rejoin, secede

    secede()
    stack.callback(rejoin)


def _client(scheduler: str | None, stack: ExitStack) -> Any:
    """Return a client of that scheduler, or else the user's active client, if there is one."""
    if scheduler is None and "distributed" not in sys.modules:
        return None
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask: install leanfit with its extra, [dask].", about=["scheduler"]
        ) from None
    if scheduler is None:
        try:
            client = Client.current()
        except ValueError:
            return None
    else:
        try:
            client = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler} ({error}). "
                "Check the address, which looks like tcp://host:8786.",
                about=["scheduler"],
            ) from None
        stack.enter_context(client)
    return client


def _same(problem: Problem) -> Problem:
    return problem


def _on_worker(task: Task, problem: Problem) -> Any:
    with one_blas_thread():
        return task.function(problem, *task.arguments)
