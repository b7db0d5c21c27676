"""What a suite is given: the options, and Markdown output that appears as it is measured."""

import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

_MET, _MISSED = ": met", ": **missed**"


class Unavailable(Exception):
    """A peer, a program or a public table cannot be had. The message says why."""


@dataclass
class Bench:
    scratch: Path  # a folder that is deleted after the suite
    quick: bool = False
    only: str = ""
    seed: int = 0
    tables: int | None = None
    records: Path | None = None
    release: bool = False
    met: int = 0
    missed: list[str] = field(default_factory=list)  # the rows that miss a target
    failed: bool = False
    _header: list[str] = field(default_factory=list)  # waits for the first row
    _notes: list[str] | None = None  # Notes wait here while a table is open.

    @contextmanager
    def table(self, *header: str) -> Iterator[None]:
        """Rows added inside form one table, and notes follow it."""
        self._header = ["", _row(header), _row(["---"] * len(header))]
        self._notes = []
        try:
            yield
        finally:
            notes, self._notes = self._notes, None
            if notes:
                _say("", *(f"- {note}" for note in dict.fromkeys(notes)))

    def row(self, *cells: object) -> None:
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

    def measure(self, name: str, workload: Callable[..., Iterable[object]], *given: object) -> None:
        """Add the row of cells that `workload(*given)` returns, unless it is left out or fails."""
        if self.wants(name):
            with self.attempt(name):
                self.row(name, *workload(*given))

    @contextmanager
    def attempt(self, name: str) -> Iterator[None]:
        """One workload's failure is noted, and does not stop the others."""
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
