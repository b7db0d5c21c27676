"""The releases that the targets for whole runs are set against."""

import compileall
import io
import subprocess
import tarfile
from functools import cache

from benchmarks import ROOT
from benchmarks.bench import Bench, Unavailable
from benchmarks.measuring.timing import leanfit_run, median_of
from benchmarks.peers.install import PEERS_FOLDER
from benchmarks.tables.public import HEART

LAST, EARLIER = "f753282", "d087e86"


@cache
def environment(commit: str = LAST) -> dict[str, str]:
    """Under these variables, a leanfit process runs a release's code."""
    folder = PEERS_FOLDER / commit
    if not folder.exists():
        command = ("git", "-C", ROOT, "archive", commit, "src")
        try:
            archive = subprocess.run(command, capture_output=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            raise Unavailable(f"it needs git, and a clone that holds commit {commit}") from None
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    compileall.compile_dir(folder, quiet=1)
    return {"PYTHONPATH": str(folder / "src")}


@cache
def heart_seconds() -> float:
    """Time the earlier release's default run of heart on two cores: the yardstick of a machine."""
    leanfit_run(*HEART.arguments, "--repeats=1", **environment(EARLIER))  # compiles
    return median_of(lambda: leanfit_run(*HEART.arguments, **environment(EARLIER)).seconds, 3)


def seconds(bench: Bench, arguments: list[str], in_hearts: float) -> float:
    """Time the earlier release's default run, or scale its recorded time by that of heart."""
    yardstick = heart_seconds()
    if bench.release:
        return leanfit_run(*arguments, **environment(EARLIER)).seconds
    bench.note(
        f"The release is {EARLIER}. Its times are recorded ones, scaled to this machine by its "
        "run of heart. `--release` times them afresh."
    )
    return in_hearts * yardstick
