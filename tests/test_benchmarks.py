"""The benchmarks are too slow to run here, so these tests only keep them in step with the code."""

import pkgutil
from importlib import import_module

import benchmarks
from benchmarks.bench import Bench, Unavailable


def test_every_module_can_be_imported():
    for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks."):
        if ".peers.scripts." not in module.name:  # These run in the peers' own environments.
            import_module(module.name)


def test_notes_are_printed_below_their_table_and_also_without_one(tmp_path, capsys):
    bench = Bench(tmp_path)
    with bench.table("workload"):
        bench.note("It is rough.")
        bench.row("heart")
    with bench.attempt("telco"):
        raise Unavailable("the file is absent")
    printed = [line for line in capsys.readouterr().out.splitlines() if line]
    assert printed[2:] == ["| heart |", "- It is rough.", "- Skipped telco: the file is absent."]
