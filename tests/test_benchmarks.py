"""The benchmarks are too slow to run here, so these tests only keep them in step with the code."""

import pkgutil
import re
from importlib import import_module
from pathlib import Path

import benchmarks
import leanfit
from benchmarks.__main__ import QUICK_SUITES, SUITES
from benchmarks.bench import Bench, Unavailable
from benchmarks.measuring.profiler import PARTS, WHOLES


def test_every_module_can_be_imported():
    for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks."):
        if ".peers.scripts." not in module.name:  # These run in the peers' own environments.
            import_module(module.name)


def test_the_profiler_names_code_that_exists():
    def exists(place):
        name, _, function = place.partition(":")
        path = Path(leanfit.__path__[0], name)
        return path.exists() and (not function or f"def {function}" in path.read_text("utf-8"))

    assert [place for place in PARTS | WHOLES if not exists(place)] == []


def test_the_docs_and_comments_name_suites_that_exist():
    mention = re.compile(r"`(\w+)` (?:suite|benchmark)|suite `(\w+)`|-m benchmarks ([\w ]+)")
    named = set(QUICK_SUITES)
    for file in [*benchmarks.ROOT.glob("docs/*.md"), *benchmarks.ROOT.glob("src/**/*.py")]:
        for groups in mention.findall(file.read_text("utf-8")):
            named.update("".join(groups).split())
    assert named <= set(SUITES)


def test_notes_are_printed_below_their_table_and_also_without_one(tmp_path, capsys):
    bench = Bench(tmp_path)
    with bench.table("workload"):
        bench.note("It is rough.")
        bench.row("heart")
    with bench.attempt("telco"):
        raise Unavailable("the file is absent")
    printed = [line for line in capsys.readouterr().out.splitlines() if line]
    assert printed[2:] == ["| heart |", "- It is rough.", "- Skipped telco: the file is absent."]
