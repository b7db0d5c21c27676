"""Measure leanfit against its peers and its targets, and print Markdown tables."""

import argparse
import ast
import compileall
import platform
import re
import sys
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import psutil

import leanfit
from benchmarks.bench import Bench, tally

SUITES = {file.stem: file for file in sorted(Path(__file__).parent.glob("suites/*/[a-z]*.py"))}
QUICK_SUITES = ("paths", "classic", "defaults", "predicting")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog=list_of_suites(),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help="default: all, or four with --quick")
    add("--quick", action="store_true", help="run fewer and smaller workloads")
    add("--only", default="", metavar="TEXT", help="run only the workloads whose name holds this")
    add("--seed", type=int, default=0, help="draw other tables")
    add("--tables", type=int, metavar="N", help="draw so many tables, where a suite draws several")
    add("--records", type=Path, metavar="FILE", help="coverage: write every interval as CSV")
    add("--release", action="store_true", help="time version 0.1.0 afresh (slow)")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(SUITES):
        parser.error(f"no suite {', '.join(sorted(unknown))}; choose from {', '.join(SUITES)}")
    return arguments


def list_of_suites() -> str:
    """Describe each suite by the first line of its docstring, without importing it."""
    lines = ["suites:"]
    for name, file in SUITES.items():
        docstring = ast.get_docstring(ast.parse(file.read_text("utf-8"))) or ""
        lines.append(f"  {name:<14}" + docstring.partition("\n")[0])
    return "\n".join(lines)


def describe_machine() -> str:
    details = Path("/proc/cpuinfo")
    named = details.exists() and re.search(r"model name\s*: (.+)", details.read_text())
    processor = named[1] if named else platform.processor() or platform.machine()
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("NumPy", "Numba", "pandas", "scikit-learn")
    )
    return (
        f"{processor}, {joblib.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB,"
        f" {platform.system()}; Python {platform.python_version()}, {libraries}."
    )


def main() -> int:
    options = vars(parse_arguments())
    suites = options.pop("suites") or (QUICK_SUITES if options["quick"] else SUITES)
    # pip has compiled the peers' modules. Compile leanfit's too, so that start-up times compare.
    compileall.compile_dir(leanfit.__path__[0], quiet=1)
    print(describe_machine())
    done = {}
    for suite in suites:
        print(f"\n## {suite}", flush=True)
        started = time.perf_counter()
        with TemporaryDirectory() as scratch:
            done[suite] = bench = Bench(Path(scratch), **options)
            with bench.attempt(suite):
                import_module(f"benchmarks.suites.{SUITES[suite].parent.name}.{suite}").run(bench)
        print(f"\n({suite} took {time.perf_counter() - started:.0f} s)", file=sys.stderr)
    print(f"\n## targets\n\n{tally(done)}")
    return int(any(bench.failed for bench in done.values()))


if __name__ == "__main__":
    sys.exit(main())
