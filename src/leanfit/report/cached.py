"""What is slow to make and the same for every report is kept in the user's cache.

Heart's charts take 0.9 s of processor time to build, and the script that draws them 1.5 s. From the
cache, both together take 0.02 s. They are not built with the package, since the script and the
charts must match the installed Altair, and only the user's machine knows which that is.
"""

import json
from collections.abc import Callable
from functools import cache, wraps
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec

from jinja2.bccache import Bucket, BytecodeCache

from leanfit.cache import cache_folder, fingerprint, read_cached, write_cached
from leanfit.version import __version__

Arguments = ParamSpec("Arguments")


def cached_chart(define: Callable[Arguments, Any]) -> Callable[Arguments, str]:
    """Turn a function that returns an Altair chart into one that returns its cached JSON.

    Its arguments must not come from the user's table.
    """

    @wraps(define)
    def specify(*args: Arguments.args, **keywords: Arguments.kwargs) -> str:
        def make() -> str:
            # The tests hold every chart to Vega-Lite's schema, once its blanks are filled.
            built = define(*args, **keywords)
            return json.dumps(built.to_dict(validate=False, context={"top_level": False}))

        return _kept(f"chart-{fingerprint(define, args, keywords, _libraries())}", make)

    return specify


def vega_bundle() -> str:
    """Vega, Vega-Lite and Vega-Embed as one script. vl-convert holds them, so no network."""
    return _kept(f"vega-{fingerprint(_bundle, _libraries())}", _bundle)


def _bundle() -> str:
    import vl_convert

    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")


class CompiledTemplates(BytecodeCache):
    def load_bytecode(self, bucket: Bucket) -> None:
        if saved := read_cached(self._file(bucket)):
            bucket.bytecode_from_string(saved)

    def dump_bytecode(self, bucket: Bucket) -> None:
        write_cached(self._file(bucket), bucket.bytecode_to_string())

    def _file(self, bucket: Bucket) -> Path:
        return cache_folder("report") / f"template-{__version__}-{bucket.key}"


def _kept(name: str, make: Callable[[], str]) -> str:
    file = cache_folder("report") / name
    if (saved := read_cached(file)) is not None:
        return saved.decode()
    text = make()
    write_cached(file, text.encode())
    return text


@cache
def _libraries() -> str:
    return f"{version('altair')} {version('vl-convert-python')}"
