"""Reading, the estimator, the report, and a cluster's overhead."""

import logging
import os
import shutil
import time
from functools import partial
from pathlib import Path

import pandas as pd
from distributed import LocalCluster
from playwright.sync_api import Browser, sync_playwright
from threadpoolctl import threadpool_limits

import leanfit
from benchmarks.bench import (
    Bench,
    RowCells,
    Unavailable,
    duration,
    factor,
    memory,
    met_or_missed,
    speedup_cells,
)
from benchmarks.lasso.problems import heart_design
from benchmarks.measuring.studies import bare_study
from benchmarks.measuring.timing import median_of, seconds, time_in_turns
from benchmarks.peers import scikit
from benchmarks.tables.population import TARGET, Population
from benchmarks.tables.public import HEART, IXI, LEUKEMIA, TELCO, PublicTable
from leanfit.checker.prepare import prepare
from leanfit.settings import Options

_CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")


def run(bench: Bench) -> None:
    shrink = 10 if bench.quick else 1
    tall, wide = Population(1_000_000 // shrink, 50), Population(200, 20_000 // shrink)
    with bench.table("workload", "leanfit", "against", "its time", "ratio", "target"):
        for population in tall, wide:
            bench.measure(f"read and check {population.shape}", _reading, population, bench)
        bench.measure("`LeanClassifier.fit`, heart, one core", _estimator)
    reports = [(HEART, "default"), (HEART, "classic")]
    reports += [(table, "default") for table in (IXI, LEUKEMIA, TELCO)]
    with bench.table("report", "to write", "to open", "size", "target"):
        for table, protocol in bench.first_if_quick(reports):
            bench.measure(f"report of {table.name}, {protocol}", _report, table, protocol, bench)
    if not bench.quick:
        with bench.table("classic heart", "tasks", "two cores", "two workers", "extra per task"):
            bench.measure("a local Dask cluster", _cluster)


def _reading(population: Population, bench: Bench) -> RowCells:
    file = population.write(bench.scratch / "table.csv", bench.seed)
    options = Options.parse(target=TARGET)
    with file.open("ab") as written:  # A pending write to disk would take a core from the readers.
        os.fsync(written.fileno())
    turns = {
        "leanfit": partial(seconds, prepare, file, options),
        "pandas": partial(seconds, pd.read_csv, file),
    }
    ours, bare = time_in_turns(turns, 5).values()
    judged = met_or_missed("at most 1.2× its time", ours <= 1.2 * bare)
    against = "`pandas.read_csv`", duration(bare), f"{factor(ours / bare)} its time"
    return duration(ours), *against, judged


def _estimator() -> RowCells:
    """leanfit takes the raw table. The peer gets it encoded, and the faster of two solvers."""
    frame, (design, y) = pd.read_csv(HEART.path).drop(columns=HEART.target), heart_design()
    turns = {"leanfit": partial(seconds, leanfit.LeanClassifier().fit, frame, y)}
    for solver in "liblinear", "saga":
        turns[solver] = partial(seconds, scikit.logistic_cv(100, solver).fit, design.to_numpy(), y)
    turns["leanfit"]()  # This loads the kernels.
    with threadpool_limits(1):
        times = time_in_turns(turns, 3)
    ours, solver = times.pop("leanfit"), min(times, key=times.__getitem__)
    against = (f"L1 `LogisticRegressionCV(Cs=100)`, {solver}", duration(times[solver]))
    return duration(ours), *against, *speedup_cells(times[solver] / ours, 10)


def _report(table: PublicTable, protocol: str, bench: Bench) -> RowCells:
    study = leanfit.run(table.path, protocol=protocol, **table.options)
    folder = bench.scratch / "out"
    writing = median_of(partial(seconds, study.save, folder), 3)
    size, opening = (folder / "report.html").stat().st_size, None
    with bench.attempt("opening the report"):
        opening = _seconds_to_open(folder / "report.html")
    met = writing < 1.5 and (opening or 0) < 2 and size < 5e6
    shown = "not measured" if opening is None else duration(opening)
    return duration(writing), shown, memory(size), met_or_missed("about 1 s, 2 s, 5 MB", met)


def _cluster() -> RowCells:
    """Measure what a task costs a worker beyond the fold: scheduling, and sending its result."""
    repeats = 40
    given = {"target": HEART.target, "protocol": "classic", "repeats": repeats}
    study = partial(seconds, bare_study, HEART.path, **given)
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": logging.ERROR}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        turns = {
            "threads": partial(study, jobs=2),
            "cluster": partial(study, scheduler=cluster.scheduler_address),
        }
        time_in_turns(turns, 1)  # The workers import leanfit, and load its kernels.
        threads, workers = time_in_turns(turns, 3).values()
    tasks = 5 * repeats
    return tasks, duration(threads), duration(workers), duration(2 * (workers - threads) / tasks)


def _seconds_to_open(report: Path) -> float:
    """Time Chromium from an empty tab until the page has loaded and its first chart is drawn."""
    program = next(filter(None, map(shutil.which, _CHROMIUM_NAMES)), None)
    if not program:
        raise Unavailable("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        return median_of(lambda: _open(browser, report), 3)


def _open(browser: Browser, report: Path) -> float:
    with browser.new_page() as page:
        started = time.perf_counter()
        page.goto(report.as_uri())
        chart = page.locator("[data-chart]").first
        chart.evaluate("element => element.scrollIntoView({behavior: 'instant'})")
        chart.locator("svg .role-mark").first.wait_for(state="attached")
        return time.perf_counter() - started
