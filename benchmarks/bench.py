"""Give a suite its options, and print its Markdown tables row by row as they are measured."""

import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
RowCells = Sequence[object]  # A workload returns these cells, which follow its name in the row.

_MET, _MISSED = ": met", ": **missed**"


class Unavailable(Exception):
    """A peer, a program or a public table cannot be had. The message says why."""


@dataclass
class Bench:
    """One run of one suite. `python -m benchmarks --help` explains the options."""

    scratch: Path  # This folder is deleted after the suite.
    quick: bool = False
    only: str = ""
    seed: int = 0
    tables: int | None = None
    records: Path | None = None
    release: bool = False

    met: int = 0  # So many targets were met.
    missed: list[str] = field(default_factory=list)  # These rows missed a target.
    failed: bool = False
    _header: list[str] = field(default_factory=list)  # It is printed with the first row, if any.
    _notes: list[str] | None = None  # Notes wait here while a table is open.

    @property
    def rounds(self) -> int:
        """A time is the median of so many runs."""
        return 1 if self.quick else 3

    def tables_to_draw(self, usually: int, when_quick: int) -> int:
        return self.tables or (when_quick if self.quick else usually)

    def first_if_quick(self, workloads: Sequence[Item]) -> Sequence[Item]:
        return workloads[:1] if self.quick else workloads

    @contextmanager
    def table(self, *header: str) -> Iterator[None]:
        """Gather the rows that are added inside into one table, and print its notes below it."""
        self._header = ["", _row(header), _row(["---"] * len(header))]
        self._notes = []
        try:
            yield
        finally:
            notes, self._notes = self._notes, None
            if notes:
                _say("", *(f"- {note}" for note in dict.fromkeys(notes)))

    def row(self, *cells: object) -> None:
        """Print a row, and count the targets that `met_or_missed` has marked in it."""
        line = _row(cells)
        self.met += line.count(_MET)
        self.missed += [str(cells[0])] * line.count(_MISSED)
        _say(*self._header, line)
        self._header = []

    def note(self, text: str) -> None:
        """Print the text below the open table, or at once if there is none."""
        if self._notes is None:
            _say("", f"- {text}")
        else:
            self._notes.append(text)

    def wants(self, name: str) -> bool:
        return self.only.lower() in name.lower()

    def measure(self, name: str, workload: Callable[..., RowCells], *given: object) -> None:
        """Add the row of cells that `workload(*given)` returns, unless it is left out or fails."""
        if self.wants(name):
            with self.attempt(name):
                self.row(name, *workload(*given))

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """Note a workload's failure, so that it does not stop the others."""
        try:
            yield
        except Unavailable as reason:
            progress(f"skipped {name}: {reason}")
            self.note(f"Skipped {name}: {reason}.")
        except Exception as error:
            traceback.print_exc()
            self.failed = True
            self.note(f"**Failed**: {name} ({type(error).__name__}).")


def tally(suites: Mapping[str, Bench]) -> str:
    missed = [f"- {suite}: {row}" for suite, bench in suites.items() for row in bench.missed]
    total = f"{sum(bench.met for bench in suites.values())} met, {len(missed)} missed."
    return "\n".join([total, "", *dict.fromkeys(missed)]).strip()


def _say(*lines: str) -> None:
    print(*lines, sep="\n", flush=True)


def progress(text: str) -> None:
    print(f"  {text}", file=sys.stderr, flush=True)


def _row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def duration(seconds: float) -> str:
    if seconds >= 100:
        return f"{seconds:,.0f} s"
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def factor(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 100 else 1 if ratio >= 3 else 2}f}×"


def memory(size: float) -> str:
    return f"{size / 1e9:.2f} GB" if size >= 1e9 else f"{size / 1e6:.3g} MB"


def met_or_missed(target: str, met: bool) -> str:
    return target + (_MET if met else _MISSED)


def speedup_cells(ratio: float, least: float) -> tuple[str, str]:
    """Return the cells "ratio" and "target" for a run that should be `least` times as fast."""
    return factor(ratio), met_or_missed(f"{least}×", ratio >= least)
