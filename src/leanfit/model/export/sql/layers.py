"""The query's working columns, which hold intermediate results.

A column cannot use another of the same SELECT. So each is put in the layer above the highest one
that it uses, and each layer becomes a common table expression.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

from leanfit.model.export.language import Identifiers

PREFIX = "lf_"


@dataclass(frozen=True)
class _Column:
    name: str | None  # This is None where the text is written out at each use.
    text: str
    layer: int


class Layers:
    def __init__(self, taken: list[str]) -> None:
        self._names = Identifiers((name.lower() for name in taken), PREFIX)
        self._columns: dict[Hashable, _Column] = {}
        self._needed = 0  # The text being written uses no layer higher than this.

    def use(self, key: Hashable, label: str, write: Callable[[], str], inline: bool) -> str:
        """Give the name of the working column `key`, or its text if it is `inline`.

        The first use calls `write` for the text. That may use further columns, which is how this
        column's layer is found.
        """
        if key not in self._columns:
            outer, self._needed = self._needed, 0
            text = write()
            if inline:
                self._columns[key] = _Column(None, text, self._needed)
            else:
                self._columns[key] = _Column(self._names.of(key, label), text, self._needed + 1)
            self._needed = outer
        column = self._columns[key]
        self._needed = max(self._needed, column.layer)
        return column.name or column.text

    def stacked(self) -> list[dict[str, str]]:
        """Give each column's text by its name, starting from the lowest layer."""
        top = max((column.layer for column in self._columns.values()), default=0)
        layers: list[dict[str, str]] = [{} for _ in range(top)]
        for column in self._columns.values():
            if column.name is not None:
                layers[column.layer - 1][column.name] = column.text
        return layers
