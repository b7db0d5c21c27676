"""This stands for Altair until it is used, since importing it takes longer than a report."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    return getattr(import_module("altair"), name)
