"""Run the earlier releases that the targets for whole runs are set against."""

import compileall
import io
import subprocess
import sys
import tarfile
from functools import cache

from benchmarks import ROOT
from benchmarks.bench import Bench, Unavailable
from benchmarks.measuring.timing import Environment, leanfit_run, median_of
from benchmarks.peers.install import PEERS_FOLDER
from benchmarks.tables.public import HEART

LAST = "f753282"  # This commit is version 0.2.0.
FIRST = "d087e86"  # This commit is version 0.1.0.
# The releases import these libraries, which today's leanfit does not install.
DROPPED_LIBRARIES = ("charset-normalizer", "liac-arff", "proclimits")


@cache
def environment(commit: str = LAST) -> Environment:
    """Unpack a release, and return the variables under which a leanfit process runs its code."""
    folder = PEERS_FOLDER / commit
    if not folder.exists():
        command = ("git", "-C", ROOT, "archive", commit, "src")
        try:
            archive = subprocess.run(command, capture_output=True, check=True).stdout
        except (OSError, subprocess.CalledProcessError):
            raise Unavailable(f"it needs git, and a clone that holds commit {commit}") from None
        install = (sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target")
        if subprocess.run((*install, folder / "src", *DROPPED_LIBRARIES), check=False).returncode:
            raise Unavailable("pip could not install the libraries that this release needs")
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
    compileall.compile_dir(folder, quiet=1)
    return {"PYTHONPATH": str(folder / "src")}


@cache
def _first_on_heart() -> float:
    """Time the first release's default run of heart, which shows how fast this machine is."""
    env = environment(FIRST)
    leanfit_run(*HEART.arguments, "--repeats=1", env=env)  # This compiles.
    return median_of(lambda: leanfit_run(*HEART.arguments, env=env).seconds, 3)


def seconds_of_first(bench: Bench, arguments: list[str], relative_to_heart: float) -> float:
    """Return the time of the first release's default run on a table.

    Such a run takes minutes, so the time is scaled from a recorded one unless `--release` is given.
    """
    heart = _first_on_heart()
    if bench.release:
        return leanfit_run(*arguments, env=environment(FIRST)).seconds
    bench.note(
        "The times of version 0.1.0 are recorded ones, scaled to this machine by its run of "
        "heart. `--release` times them afresh."
    )
    return relative_to_heart * heart
