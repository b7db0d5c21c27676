"""These show what the overrides of Numba are for. Run them before allowing a newer Numba."""

import importlib
import re
import sys

import numpy as np
import pytest

from leanfit.cache import keys
from leanfit.solver import jit
from tests.disks import DAMAGES, damage_all, refusing_as_windows_does

SOURCE = """
from leanfit.solver.jit import driver, inner

@inner
def total(x):
    result = 0.0
    for i in range(len(x)):
        result += x[i]
    return result

@inner
def first(x):
    return x[0]

@driver
def add_up(x):
    return total(x)

@inner
def too_long_to_inline(x):
    result = 0.0
    for i in range(len(x)):
        result += x[i] * x[i]
    for i in range(len(x)):
        result += abs(x[i])
    for i in range(len(x)):
        result += x[i] ** 3
    for i in range(len(x)):
        result += x[i] * i
    return result

@driver
def thrice(x):
    return too_long_to_inline(x) + too_long_to_inline(x[1:]) + too_long_to_inline(x[2:])

def kernel_of(callee):
    @driver
    def call(x):
        return callee(x)
    return call
"""
X = np.random.default_rng(0).normal(size=10_001)


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Give a function that imports the kernels anew, as another run would."""
    (tmp_path / "some_kernels.py").write_text(SOURCE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(jit.config, "CACHE_DIR", str(tmp_path / "cache"))

    def load():
        monkeypatch.delitem(sys.modules, "some_kernels", raising=False)
        return importlib.import_module("some_kernels")

    return load


def test_a_kernel_calls_its_own_copy_of_a_callee_and_so_gives_the_same_digits_later(start):
    compiled, loaded = start().thrice, start().thrice
    assert compiled(X) == loaded(X)
    assert (len(compiled.stats.cache_hits), len(loaded.stats.cache_hits)) == (0, 1)
    code = compiled.inspect_llvm(compiled.signatures[0])
    assert not re.search(r"^(define linkonce_odr|declare) .*too_long", code, re.MULTILINE)


def test_a_damaged_kernel_is_compiled_again(start, tmp_path):
    expected = start().add_up(X)
    for damage in DAMAGES:
        assert damage_all(tmp_path / "cache", damage) == 1
        assert start().add_up(X) == expected
    mended = start().add_up
    assert (mended(X), len(mended.stats.cache_hits)) == (expected, 1)


def test_a_kernel_runs_where_it_cannot_be_saved(start, tmp_path):
    with refusing_as_windows_does(tmp_path):
        assert start().add_up(X) == pytest.approx(X.sum())


def test_kernels_from_one_factory_are_kept_apart(start):
    for hits in 0, 1:
        kernels = start()
        first, total = map(kernels.kernel_of, (kernels.first, kernels.total))
        assert (first(X), total(X)) == pytest.approx((X[0], X.sum()))
        assert len(first.stats.cache_hits) == len(total.stats.cache_hits) == hits


def test_an_edit_to_the_class_of_an_argument_compiles_again(start, tmp_path, monkeypatch):
    hits = []
    for edit in "", "", "# edited":
        source = f"from typing import NamedTuple\nclass Pair(NamedTuple):\n a: int\n b: int\n{edit}"
        (tmp_path / "some_pair.py").write_text(source)
        importlib.invalidate_caches()
        monkeypatch.delitem(sys.modules, "some_pair", raising=False)
        keys._code.cache_clear()
        keys._read_source.cache_clear()
        kernel = start().add_up
        assert kernel(importlib.import_module("some_pair").Pair(1, 2)) == 3
        hits.append(len(kernel.stats.cache_hits))
    assert hits == [0, 1, 0]
