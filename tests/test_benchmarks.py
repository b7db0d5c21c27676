"""The benchmarks are too slow to run here, so these tests only keep them in step with the code."""

import pkgutil
from importlib import import_module

import benchmarks


def test_every_module_can_be_imported():
    for module in pkgutil.walk_packages(benchmarks.__path__, "benchmarks."):
        if ".peers.scripts." not in module.name:  # These run in the peers' own environments.
            import_module(module.name)
