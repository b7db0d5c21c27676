"""Blocks beside trying every subset, one list for five scales, and what each costs in time."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, RidgeCV, lasso_path
from sklearn.metrics import r2_score
from threadpoolctl import threadpool_limits

import leanfit
from benchmarks.bench import Bench, RowCells, met_or_missed
from benchmarks.measuring.timing import cpu_seconds
from benchmarks.tables.public import r_table
from leanfit.estimators import LeanRegressor

FRESH_ROWS = 5_000
PENALTIES = np.geomspace(0.1, 1e4, 16)
SCALES = {"A": "agreeable", "C": "conscientious", "E": "extravert", "N": "neurotic", "O": "open"}
REVERSED = ["A1", "C4", "C5", "E1", "E2", "O2", "O5"]  # psych::bfi.keys reverses these items.


def run(bench: Bench) -> None:
    tables = bench.tables_to_draw(100, when_quick=10)
    with threadpool_limits(1):
        with bench.table("blocks", "tables", "share of the gain", "worst table", "target"):
            if bench.wants("every subset"):
                seeds = ([bench.seed, index] for index in range(tables))
                ours, refitted, theirs = np.array(list(map(_against_every_subset, seeds))).T
                for name, own in ("our model", ours), ("our blocks, their fit", refitted):
                    share, worst = own.sum() / theirs.sum(), (own - theirs).min()
                    met = met_or_missed("97%", share >= 0.97)
                    bench.row(name, tables, f"{share:.1%}", f"{worst:+.3f} in R²", met)
        with bench.table("ten items", "R²: ours", "MultiTaskLasso", "scales covered", "target"):
            bench.measure("bfi", _short_form)
        with bench.table("CPU time", "seconds", "plain run", "ratio", "target"):
            for name, table, plain, options in _timed():
                bench.measure(f"time: {name}", _cost, table, plain, options)


def _with_blocks(random: np.random.Generator, rows: int, widths: np.ndarray) -> pd.DataFrame:
    """Blocks are idle, weak throughout or strong in one member, and some share a cause."""
    common, columns, truth = random.normal(size=(rows, 1)), {}, np.zeros(rows)
    for block, width in enumerate(widths):
        shared, own = random.choice([0, 0.4, 0.8], 2)
        x = (
            shared * common
            + own * random.normal(size=(rows, 1))
            + random.normal(size=(rows, width))
        )
        kind = random.choice(["weak", "strong", "idle"][: 2 if block < 2 else 3])
        effect = x @ (random.normal(size=width) if kind == "weak" else np.eye(width)[0])
        truth += effect / effect.std() * random.uniform(0.3, 1) * (kind != "idle")
        columns |= {f"b{block}_{member}": x[:, member] for member in range(width)}
    noise = truth.std() * random.uniform(0.5, 1.5) * random.normal(size=rows)
    return pd.DataFrame(columns | {"y": truth + noise})


def _blocks(count: int) -> list[str]:
    return [f"b{block}=b{block}_*" for block in range(count)]


def _against_every_subset(seed: list[int]) -> tuple[float, float, float]:
    """Return R² on fresh rows: of our model, of a ridge on our blocks, and of the rival.

    The rival fits a ridge to every subset that the budget allows, and takes the one with the least
    leave-one-out error.
    """
    random = np.random.default_rng(seed)
    count, rows = random.integers(3, 9), random.choice([200, 500, 1000])
    widths = random.choice([1, 3, 6, 12, 30], count)
    # In every fourth table, all blocks cost the same.
    prices = random.choice([1, 2, 5, 10, 20, 50], count) if seed[1] % 4 else np.ones(count, int)
    budget = max(prices.sum() * random.uniform(0.25, 0.75), prices[:2].min())
    table = _with_blocks(random, rows + FRESH_ROWS, widths)
    x, y, owner = table.drop(columns="y"), table.y.to_numpy(), np.arange(count).repeat(widths)

    def ridge(subset: tuple[bool, ...]) -> tuple[float, float]:
        own = (x / x[:rows].std()).to_numpy()[:, np.array(subset)[owner]]
        fit = RidgeCV(PENALTIES).fit(own[:rows], y[:rows])
        return fit.best_score_, r2_score(y[rows:], fit.predict(own[rows:]))

    subsets = product([False, True], repeat=count)
    tried = {one: ridge(one) for one in subsets if 0 < prices @ one <= budget}
    costs = {f"b{block}": price for block, price in enumerate(prices)}
    ours = LeanRegressor(block=_blocks(count), costs=costs, max_size=budget).fit(x[:rows], y[:rows])
    bought = tuple(np.bincount(owner, ours.get_support()) > 0)
    refitted = tried[bought][1] if any(bought) else 0.0
    return ours.score(x[rows:], y[rows:]), refitted, max(tried.values())[1]


def _bfi() -> pd.DataFrame:
    """Return the 25 items of a personality questionnaire, with the five scales that they form."""
    items = r_table("psych", "bfi").filter(regex=r"^[ACENO]\d$").dropna().reset_index(drop=True)
    keyed = items.assign(**{name: 7 - items[name] for name in REVERSED})
    return items.assign(**{name: keyed.filter(like=k).mean(axis=1) for k, name in SCALES.items()})


def _short_form() -> RowCells:
    """Both choose inside the same training folds, and are scored on the same unseen rows."""
    table, scales = _bfi(), list(SCALES.values())
    study = leanfit.run(table, scales, max_size=10, repeats=1, jobs=1)
    x, y = table.drop(columns=scales).to_numpy(float), table[scales].to_numpy()
    folds, predicted = study.predictions().fold.to_numpy(), np.empty(y.shape)
    for fold in np.unique(folds):
        train = folds != fold
        scaled = [(one - one.mean(axis=0)) / one.std(axis=0) for one in (x[train], y[train])]
        # With several targets, this is the path of MultiTaskLasso.
        path = lasso_path(*scaled, eps=0.05, alphas=400)[1]
        entered = np.linalg.norm(path, axis=0)
        ten = np.argsort(-entered[:, (np.count_nonzero(entered, axis=0) >= 10).argmax()])[:10]
        fit = LinearRegression().fit(x[train][:, ten], y[train])
        predicted[~train] = fit.predict(x[~train][:, ten])
    ours, theirs = study.table().loc["max-size-10", "r2"], r2_score(y, predicted)
    covered = len({name[0] for name in study.model().names})
    met = met_or_missed("as high, and all 5", ours >= theirs and covered == len(SCALES))
    return [f"{ours:.3f}", f"{theirs:.3f}", covered, met]


def _timed() -> Iterator[tuple[str, pd.DataFrame, dict, dict]]:
    """Yield a name, a table, the options of a plain run on it, and what is changed in them."""
    random, plain = np.random.default_rng(0), {"target": "y"}
    priced = {"block": _blocks(8), "costs": {f"b{i}": 1 + i**2 for i in range(8)}}
    for rows, width in (200, 3), (1000, 10), (10_000, 10), (150, 150):
        table, shape = _with_blocks(random, rows, np.full(8, width)), f"{rows:,} × {8 * width:,}"
        yield f"8 blocks, a number, {shape}", table, plain, priced
        yield f"8 blocks, an event, {shape}", table.assign(y=table.y > 0), plain, priced
    scales = list(SCALES.values())
    one = {"target": scales[0], "drop": scales[1:]}
    yield "5 targets, bfi", _bfi(), one, {"target": scales, "drop": None}
    yield "5 targets, 200 rows of bfi", _bfi()[:200], one, {"target": scales, "drop": None}


def _cost(table: pd.DataFrame, plain: dict, options: dict) -> RowCells:
    def seconds(given: dict) -> float:
        leanfit.run(table[:100], **given, repeats=1, folds=2, jobs=1)  # This loads the kernels.
        return cpu_seconds(leanfit.run, table, **given, jobs=1)

    own, usual = seconds(plain | options), seconds(plain)
    judged = met_or_missed("2×", own <= 2 * usual)
    return f"{own:.1f}", f"{usual:.1f}", f"{own / usual:.2f}", judged
