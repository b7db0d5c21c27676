"""Import Altair at its first use.

The import takes longer than a whole report, and a chart from the cache does not need it.
"""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    return getattr(import_module("altair"), name)
