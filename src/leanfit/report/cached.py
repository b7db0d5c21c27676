"""Cache what is slow to make and the same in every report: charts, Vega and templates.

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

    Its arguments must not come from the user's table, or the cache would grow with every table.
    """

    @wraps(define)
    def specify(*args: Arguments.args, **keywords: Arguments.kwargs) -> str:
        def make() -> str:
            # Placeholders do not fit Vega-Lite's schema, so the tests check the filled charts.
            built = define(*args, **keywords)
            return json.dumps(built.to_dict(validate=False, context={"top_level": False}))

        return _cached(f"chart-{fingerprint(define, args, keywords, _library_versions())}", make)

    return specify


def vega_bundle() -> str:
    """Give Vega, Vega-Lite and Vega-Embed as one script, which vl-convert ships offline."""
    return _cached(f"vega-{fingerprint(_bundle, _library_versions())}", _bundle)


def _bundle() -> str:
    import vl_convert

    return vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")


class CompiledTemplates(BytecodeCache):
    """Jinja keeps its compiled templates in leanfit's cache through this."""

    def load_bytecode(self, bucket: Bucket) -> None:
        if saved := read_cached(self._file(bucket)):
            bucket.bytecode_from_string(saved)

    def dump_bytecode(self, bucket: Bucket) -> None:
        write_cached(self._file(bucket), bucket.bytecode_to_string())

    def _file(self, bucket: Bucket) -> Path:
        return cache_folder("report") / f"template-{__version__}-{bucket.key}"


def _cached(name: str, make: Callable[[], str]) -> str:
    file = cache_folder("report") / name
    if (saved := read_cached(file)) is not None:
        return saved.decode()
    text = make()
    write_cached(file, text.encode())
    return text


@cache
def _library_versions() -> str:
    return f"{version('altair')} {version('vl-convert-python')}"
