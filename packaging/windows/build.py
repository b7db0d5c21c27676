"""Build, on Linux, a zip with its own Python and libraries that starts the app on Windows."""

import compileall
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from py_compile import PycInvalidationMode

from leanfit.version import __version__

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
ZIP = ROOT / "dist" / f"leanfit-{__version__}-windows.zip"
# The zip has this machine's version of Python, so that its modules can be compiled here.
PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
# Explorer unpacks slowly, and only paths of up to 260 characters, so all that is unused goes.
UNUSED = (
    *("conda-meta", "include", "libs", "Scripts", "Tools", "Library/include", "Library/lib"),
    *("Lib/test", "Lib/idlelib", "Lib/ensurepip", "Lib/tkinter", "Lib/site-packages/bin"),
    *("Lib/site-packages/pyarrow/include", "Lib/site-packages/*/**/tests", "**/*.pdb", "**/*.lib"),
)


def install_python(folder: Path) -> None:
    target = ["--platform", "win-64", "--prefix", folder, "--channel", "conda-forge"]
    command = ["micromamba", "create", "--quiet", "--yes", "--always-copy", *target]
    subprocess.run([*command, f"python={PYTHON}"], check=True)


def install_leanfit(folder: Path) -> None:
    target = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", PYTHON]
    into = ["--target", folder / "Lib" / "site-packages", "--link-mode", "copy"]
    uv = [sys.executable, "-m", "uv", "--quiet"]
    with tempfile.TemporaryDirectory() as wheels:
        subprocess.run([*uv, "build", "--wheel", "--out-dir", wheels, ROOT], check=True)
        wheel = ["--only-binary", ":all:", *Path(wheels).glob("*.whl")]
        subprocess.run([*uv, "pip", "install", *target, *into, *wheel], check=True)
    # This file would name the folder that the zip was built in.
    for file in folder.glob("Lib/site-packages/leanfit-*/direct_url.json"):
        file.unlink()


def remove_unused(folder: Path) -> None:
    for pattern in UNUSED:
        for path in list(folder.glob(pattern)):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place, "leanfit")
        python = folder / "python"
        install_python(python)
        install_leanfit(python)
        remove_unused(python)
        # Compile now, since the user's folder may be read-only. Unpacking changes the files' times,
        # so Python is told not to compare them with the source.
        compileall.compile_dir(
            python / "Lib",
            quiet=2,
            workers=0,
            stripdir=str(python),
            invalidation_mode=PycInvalidationMode.UNCHECKED_HASH,
        )
        for file in [*HERE.glob("*.cmd"), *HERE.glob("*.txt"), ROOT / "LICENSE"]:
            (folder / file.name).write_text(file.read_text("utf-8"), "utf-8", newline="\r\n")
        ZIP.parent.mkdir(exist_ok=True)
        shutil.make_archive(str(ZIP.with_suffix("")), "zip", place, "leanfit")
    print(f"{ZIP.relative_to(ROOT)}: {ZIP.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
