"""Find where a command's processor time goes.

Python's own profiler follows one thread, and slows small calls. This one looks at the stacks of all
threads in turn, and charges each stack with the time that its thread has used since the last look.
"""

import json
import sys
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp
from traceback import walk_stack
from types import FrameType

from benchmarks import ROOT
from benchmarks.bench import Unavailable
from benchmarks.measuring.timing import Environment, execute

# A stack lists leanfit's functions from the outermost, each written as "study/run.py:run_study".
Stack = tuple[str, ...]

_LOOK_EVERY_SECONDS = 0.005
_LEAST_SHARE_SHOWN = 0.03
_COMPILING = "_compile_for_args"  # Numba calls this when it first meets a kernel's signature.

# A stack belongs to the innermost of its functions that starts with one of these. A test checks
# that each still names a folder, a file or a function.
PARTS = {
    "checker/": "reading and checking",
    "data/reading/": "reading the file",
    "data/values/conform.py": "reading the file",
    "model/prediction/predict.py:score_rows": "predicting",
    "data/write.py:_formulas": "guarding against formulas",
    "data/write.py": "writing",
    "files.py": "writing",
    "report/": "the report",
    "study/run.py": "the rest of the study",
    "study/folds/inner.py": "scoring the inner folds",
    "study/evaluation.py": "scoring on unseen rows",
    "study/problem.py:training": "encoding",
    "study/problem.py:design": "encoding",
    "methods/shared/lasso_path.py:lasso": "lasso",
    "methods/shared/training.py:spectrum": "principal axes",
    "methods/lasso.py": "lasso",
    "methods/classic_lasso.py": "lasso",
    "methods/elastic_net.py": "elastic net",
    "methods/relaxed.py": "relaxed lasso",
    "methods/kbest.py": "k-best",
    "methods/stepwise.py": "stepwise",
    "methods/ridge.py": "ridge",
    "methods/pca.py": "PCA",
    "methods/pls.py": "PLS",
    "methods/additive.py": "additive",
}
# These count as a whole, whatever they call.
WHOLES = {
    "study/resampling/stability.py": "stability",
    "study/yardsticks/reference.py": "gradient boosting",
}


def where_time_goes(scratch: Path, *arguments: object, env: Environment | None = None) -> str:
    """Run a leanfit command in one process, and name the parts that take most of its time."""
    if not hasattr(time, "pthread_getcpuclockid"):
        raise Unavailable("this system has no clock for each thread")
    file = scratch / "parts.json"
    command = sys.executable, "-m", __name__, file, *arguments
    execute(*command, folder=ROOT, env=env)
    parts = Counter(json.loads(file.read_text()))
    total = parts.total()
    least = _LEAST_SHARE_SHOWN * total
    shown = (f"{part} {own:.1f}" for part, own in parts.most_common() if own >= least)
    return f"{total:.1f} s of processor time: {', '.join(shown)}"


def where_a_run_goes(scratch: Path, *arguments: object, env: Environment | None = None) -> str:
    """Profile `leanfit run` with one job, since other processes would not be sampled."""
    alone = f"--out={mkdtemp(dir=scratch)}", "--jobs=1"
    return where_time_goes(scratch, "run", *arguments, *alone, env=env)


@contextmanager
def sampled() -> Iterator[Counter[Stack]]:
    """Collect the processor seconds of each stack, from a thread that watches the others."""
    seconds, done = Counter[Stack](), threading.Event()
    used = defaultdict[int, float](float)  # This is each thread's clock at the last look.
    used[threading.get_ident()] = time.thread_time()

    def look() -> None:
        while not done.wait(_LOOK_EVERY_SECONDS):
            for thread, frame in sys._current_frames().items():
                if thread == threading.get_ident():
                    continue
                try:
                    now = time.clock_gettime(time.pthread_getcpuclockid(thread))
                except OSError:  # The thread has ended.
                    continue
                if now > used[thread]:
                    seconds[_stack(frame)] += now - used[thread]
                used[thread] = now

    watcher = threading.Thread(target=look)
    watcher.start()
    try:
        yield seconds
    finally:
        done.set()
        watcher.join()


def _stack(frame: FrameType) -> Stack:
    codes = [each.f_code for each, _ in walk_stack(frame)]
    if any(code.co_name == _COMPILING for code in codes):
        return (_COMPILING,)
    places = ((code.co_filename.rpartition("/leanfit/"), code.co_name) for code in codes)
    return tuple(f"{file}:{name}" for (_, is_ours, file), name in places if is_ours)[::-1]


def part_of(stack: Stack) -> str:
    if _COMPILING in stack:
        return "compiling or loading kernels"
    if any(function.endswith("<module>") for function in stack):
        return "imports"
    for names in WHOLES, PARTS:
        for function in reversed(stack):
            for start, name in names.items():
                if function.startswith(start):
                    return name
    return "other"


def main() -> None:
    """Take a JSON file's name and a leanfit command, and write the seconds of each part there."""
    file, parts = Path(sys.argv.pop(1)), Counter[str]()
    try:
        with sampled() as seconds:
            from leanfit.cli.main import main as command

            command()
    finally:
        for stack, own in seconds.items():
            parts[part_of(stack)] += own
        file.write_text(json.dumps(parts))


if __name__ == "__main__":
    main()
