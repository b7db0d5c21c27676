"""Run other tools on a league table, on the folds of leanfit's study.

They are slow, so their results are kept under .peers/.
"""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.measuring.timing import execute
from benchmarks.peers.install import PEERS_FOLDER, SCRIPTS, TABLE_MODELS, interpreter
from benchmarks.tables.league import LeagueTable
from leanfit.arrays import Floats
from leanfit.study.result import Result


@dataclass(frozen=True)
class Entry:
    """One tool's held-out prediction of every row, and what it took to make them."""

    predictions: Floats
    variables: float
    seconds: float = np.nan  # This is the time of one fit on one core.


def peer_entry(peer: str, table: LeagueTable, ours: Result) -> Entry:
    """`peer` names a function of scripts/table_models.py."""
    found = _run(peer, table, ours, "table_models.py", peer)
    return Entry(np.array(found["predictions"]), found["variables"], found["seconds"])


def default_ebm_seconds(table: LeagueTable, ours: Result) -> float:
    return _run("default-ebm", table, ours, "default_ebm.py")["seconds"]


def _run(name: str, table: LeagueTable, ours: Result, script_name: str, *arguments: str) -> Any:
    """Return what the script wrote. It runs again only if it, the table or a version changed."""
    script = SCRIPTS / script_name
    outcome, fold = ours.dataset.outcome.values[:, 0], ours.splits.test_fold[0]
    text = table.frame().drop(columns=table.target).assign(y=outcome, fold=fold).to_csv(index=False)
    key = hashlib.sha256(f"{text}{script.read_text()}{TABLE_MODELS}".encode()).hexdigest()
    saved = PEERS_FOLDER / "league" / f"{table.name}-{name}-{key[:12]}.json"
    if not saved.exists():
        python, source = interpreter("tables")[0], saved.with_suffix(".csv")
        saved.parent.mkdir(parents=True, exist_ok=True)
        source.write_text(text, encoding="utf-8")
        execute(python, "-P", script, *arguments, source, saved, cores=1)
        source.unlink()
    return json.loads(saved.read_text())
