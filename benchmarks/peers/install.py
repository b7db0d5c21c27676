"""Find each peer, or install it under .peers/."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks import ROOT
from benchmarks.bench import Unavailable, progress

SCRIPTS = Path(__file__).with_name("scripts")
PEERS_FOLDER = ROOT / ".peers"
TABLE_MODELS = ("abess==0.4.11", "interpret-core==0.7.8", "fasterrisk==0.1.2", "optbinning==0.21.0")
# Each has an environment of its own: adelie needs NumPy below 2, and FasterRisk pandas below 2.
_PACKAGES = {
    "adelie": ("adelie==1.1.52",),
    "skglm": ("skglm==0.5",),
    "glum": ("glum==3.4.1",),
    "tables": TABLE_MODELS,
}
_BIN = "Scripts" if os.name == "nt" else "bin"


def interpreter(peer: str) -> tuple[str, str]:
    """Return the program that runs scripts for "glmnet" or a Python peer, and its version."""
    if found := _glmnet() if peer == "glmnet" else _python(peer):
        return found
    if peer == "glmnet":
        raise Unavailable("it needs micromamba, conda, or an Rscript that has glmnet")
    raise Unavailable(f"pip could not install {', '.join(_PACKAGES[peer])} for this Python")


@cache
def _glmnet() -> tuple[str, str] | None:
    prefix = PEERS_FOLDER / "r"
    probe = ("-e", 'cat(format(packageVersion("glmnet")))')
    found = _try_to_run(prefix / _BIN / "Rscript", *probe) or _try_to_run("Rscript", *probe)
    conda = shutil.which("micromamba") or shutil.which("conda")
    if found or not conda:
        return found
    progress("installing R and glmnet from conda-forge")
    channel = ("--override-channels", "-c", "conda-forge")
    _try_to_run(conda, "create", "-y", "-p", prefix, *channel, "r-base", "r-glmnet")
    return _try_to_run(prefix / _BIN / "Rscript", *probe)


@cache
def _python(peer: str) -> tuple[str, str] | None:
    prefix, packages = PEERS_FOLDER / peer, _PACKAGES[peer]
    python, names = prefix / _BIN / "python", [one.partition("==")[0] for one in packages]
    probe = ("-c", f"from importlib.metadata import version; print(*map(version, {names}))")
    if found := _try_to_run(python, *probe):
        return found
    progress(f"installing {', '.join(packages)}")
    _try_to_run(sys.executable, "-m", "venv", prefix)
    _try_to_run(python, "-m", "pip", "install", "--only-binary", "adelie", *packages)
    return _try_to_run(python, *probe)


def _try_to_run(program: str | Path, *arguments: str | Path) -> tuple[str, str] | None:
    """Run the program. Return it with what it printed, or None if it is absent or fails."""
    try:
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return str(program), done.stdout.strip()
