"""The decorators that compile every kernel. Kernels are serial, release the GIL, and are cached.

The classes here override private parts of Numba, which is why its version has an upper bound.
They halve the first run's wait. In processor time, the logistic solver compiles in 12 s with them
and in 25 s without, and it loads from the cache in 0.07 s rather than 0.19 s.
"""

import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core import config, serialize, types
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.runtime import rtsys
from numba.core.targetconfig import ConfigStack
from numba.extending import overload, register_jitable

from leanfit.cache import cache_folder, fingerprint, read_cached, write_cached

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, at its first call, and cache it on disk."""
    return _cached(function)


def driver(function: Function) -> Function:
    """Compile, as `kernel` does, a function that allocates no array.

    It then needs no reference counts, and nor may anything that it calls allocate.
    """
    return _cached(function, _nrt=False)


def inner(function: Function) -> Function:
    """Let kernels call this function, which must allocate no array. Python runs it uncompiled."""
    # The source is read now, since an upgrade may replace the file before the first call.
    fingerprint(sys.modules[function.__module__])
    return register_jitable(**_callee_options())(function)


def by_class(function: Function) -> Function:
    """Make a kernel call the method of this name on the first argument, a named tuple."""

    def choose(owner: Any, *_: Any) -> Any:
        return getattr(owner.instance_class, function.__name__)

    overload(function, jit_options=_callee_options(), strict=False)(choose)
    return function


def kernel_folder() -> Path:
    """Return the folder of compiled kernels, which `NUMBA_CACHE_DIR` can name."""
    return Path(vars(config)["CACHE_DIR"] or cache_folder("kernels"))


def _callee_options() -> Any:
    return {"pipeline_class": _CalleeCompiler, "_nrt": False, **_OPTIONS}


class _Library(JITCodeLibrary):
    """The LLVM code of one function, and of all that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        """Only shrink each function, since the whole kernel is optimised afterwards."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager(opt=1)
                passes.run(function, builder)


class _CalleeLibrary(_Library):
    """A callee is optimised and made into machine code only as a part of its kernel.

    Numba would do both for the callee alone, and again at every level of its callers.
    """

    @property
    def codegen(self) -> Any:
        """Numba stores an address in the machine code of each function, and here there is none."""
        return SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(_Library):
    """A kernel calls its own copy of each callee, so that the first run gives the same digits.

    Otherwise it could call the copy in a kernel that was compiled before it, while later runs load
    its own copy from the cache. The two copies may add numbers in different orders.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


class _Compiler(Compiler):
    """Numba's compiler, with one of the libraries above in place of its own."""

    library: type[JITCodeLibrary] = _KernelLibrary

    def define_pipelines(self) -> Any:
        codegen = self.state.targetctx.codegen()
        self.state.library = self.library(codegen, self.state.func_id.func_qualname)
        self.state.library.enable_object_caching()
        # Numba compiles a callee anew for each set of its callers' flags, so they are made alike.
        as_seen_by_callees = ConfigStack().top()
        as_seen_by_callees.release_gil, as_seen_by_callees.no_cpython_wrapper = False, True
        return super().define_pipelines()


class _CalleeCompiler(_Compiler):
    library = _CalleeLibrary


class _Cache(NullCache):
    """Each signature of a kernel is kept in one file, with a checksum.

    Numba's own cache misses an edit to a callee, and fails on a damaged file or a full disk.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__name__
        self._code = fingerprint(function)

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)  # Loaded code needs no other part of Numba.
        saved = read_cached(self._file(signature, context.codegen()))
        return None if saved is None else CompileResult._rebuild(context, *pickle.loads(saved))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # An address holds in one process only.
            file = self._file(signature, compiled.codegen)
            write_cached(file, serialize.dumps(compiled._reduce()))

    def _file(self, signature: Any, codegen: Any) -> Path:
        machine = sys.version, numba.__version__, codegen.magic_tuple(), vars(config)["BOUNDSCHECK"]
        key = fingerprint(self._code, str(signature), *_classes(signature), machine)
        return kernel_folder() / f"{self._name}-{key}"


def _classes(arguments: Any) -> Iterator[type]:
    """Yield the classes of named tuples, which can bring code that the kernel never imports."""
    for argument in arguments:
        if isinstance(argument, types.BaseNamedTuple):
            yield cast(Any, argument).instance_class
        if isinstance(argument, types.BaseTuple):
            yield from _classes(argument)


def _cached(function: Function, **options: Any) -> Function:
    if function.__closure__:
        # Kernels from one factory, cached by different runs, must not share a symbol.
        function.__qualname__ += f"_{fingerprint(function)}"
    compiled: Any = numba.njit(nogil=True, pipeline_class=_Compiler, **_OPTIONS, **options)(
        function
    )
    if Path(function.__code__.co_filename).is_file():
        compiled._cache = _Cache(function)
    return cast(Function, compiled)
