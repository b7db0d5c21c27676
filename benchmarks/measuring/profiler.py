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
from benchmarks.measuring.timing import execute

Stack = tuple[str, ...]  # leanfit's functions, outermost first, as "study/run.py:run_study"

_LOOK_EVERY_SECONDS = 0.005
_SHOWN = 0.03  # A smaller share of the time is left out.
_COMPILING = "_compile_for_args"  # Numba calls this when it first meets a kernel's signature.

# A stack belongs to the innermost of its functions that starts with one of these.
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
    "methods/shared/sparse.py:lasso_points": "lasso",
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
    _COMPILING: "compiling or loading kernels",
    "study/resampling/stability.py": "stability",
    "study/yardsticks/reference.py": "gradient boosting",
}


def where_time_goes(scratch: Path, *arguments: object, **environment: str) -> str:
    """Run a leanfit command in one process, and name the parts that take most of its time."""
    if not hasattr(time, "pthread_getcpuclockid"):
        raise Unavailable("this system has no clock for each thread")
    file = scratch / "parts.json"
    command = sys.executable, "-m", __name__, file, *arguments
    execute(*command, folder=ROOT, **environment)
    parts = Counter(json.loads(file.read_text()))
    total = parts.total()
    shown = (f"{part} {own:.1f}" for part, own in parts.most_common() if own >= _SHOWN * total)
    return f"{total:.1f} s of processor time: {', '.join(shown)}"


def where_a_run_goes(scratch: Path, *arguments: object, **environment: str) -> str:
    """Do the same for `leanfit run` with one job, into a folder of its own."""
    alone = f"--out={mkdtemp(dir=scratch)}", "--jobs=1"
    return where_time_goes(scratch, "run", *arguments, *alone, **environment)


@contextmanager
def sampled() -> Iterator[Counter[Stack]]:
    """Collect the seconds of each stack."""
    seconds, used, done = Counter[Stack](), defaultdict[int, float](float), threading.Event()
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
    if any(function.endswith("<module>") for function in stack):
        return "imports"
    for names in WHOLES, PARTS:
        for function in reversed(stack):
            for start, name in names.items():
                if function.startswith(start):
                    return name
    return "other"


def main() -> None:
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
