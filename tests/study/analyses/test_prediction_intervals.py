"""Intervals against textbook formulas, and a known truth. The benchmarks measure their coverage."""

import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from msgspec import structs
from scipy.optimize import minimize
from scipy.special import expit, logit, softmax

import leanfit
from leanfit.study.uncertainty.errors import errors_of
from tests.needs import absent
from tests.outcomes import OPTIONS, with_outcome

BOTH = ["dose", "ward"]
FIXED = {"repeats": 1, "jobs": 1, "keep": BOTH, "only": BOTH, "shape": "line"}


def free_fit(family, table=None, **options):
    """Give a model of every variable, whose errors hold nothing for a choice among them."""
    table = with_outcome(family, 500) if table is None else table
    study = leanfit.run(table, "y", pairs="none", **FIXED, **OPTIONS[family], **options)
    return study.model(), study.result.dataset, table


def with_slope(model, dataset, slope=1.0):
    return structs.replace(model, errors=errors_of(model, dataset, slope))


def half_widths(model, table, scale=logit):
    results = model.results(table, interval=True)
    lower, upper = (scale(results.filter(regex=f"^{end}").to_numpy()) for end in ("lower", "upper"))
    return (upper - lower) / 2


def design(table):
    return np.c_[
        np.ones(len(table)), table.dose / 5 - 4, table.ward == "west", table.ward == "north"
    ]


CHANCES = {
    "binary": (4, lambda x, b: expit(x @ b)[:, None] * [-1, 1] + [1, 0]),
    "multiclass": (8, lambda x, b: softmax(np.c_[0 * x[:, 0], x @ b.reshape(4, 2)], axis=1)),
    "ordinal": (5, lambda x, b: -np.diff(expit((x @ b[:4])[:, None] - [-99, 0, 1 + b[4], 99]))),
}


@pytest.mark.parametrize("family", CHANCES)
def test_a_free_fit_has_the_wald_interval_of_a_naive_twin(family):
    model, dataset, table = free_fit(family)
    (count, chances), x = CHANCES[family], design(table)
    observed = np.arange(len(x)), np.unique_inverse(table.y).inverse_indices
    best = minimize(lambda b: -np.log(chances(x, b)[observed].clip(1e-12)).sum(), np.zeros(count)).x
    p = chances(x, best)
    slopes = np.array([(chances(x, best + 1e-6 * step) - p) / 1e-6 for step in np.eye(count)])
    covariance = np.linalg.inv(np.einsum("ark,brk->ab", slopes / p, slopes))
    errors = np.sqrt(np.einsum("ark,ab,brk->rk", slopes, covariance, slopes)) / (p * (1 - p))
    found = half_widths(with_slope(model, dataset), table)
    assert found == pytest.approx(1.96 * errors[:, -found.shape[1] :], rel=0.06)


def test_a_risk_in_time_has_the_interval_of_survfit(tmp_path):
    model, dataset, table = free_fit("survival")
    table.to_csv(tmp_path / "rows.csv")
    script = """library(survival); rows <- read.csv("rows.csv")
    fit <- summary(survfit(coxph(Surv(years, y) ~ dose + ward, rows), rows[1:20, ]), times = 1)
    cat(fit$std.err / fit$surv / -log(fit$surv))"""
    if not shutil.which("Rscript"):
        absent("Rscript is not installed")
    done = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, check=True)
    found = half_widths(with_slope(model, dataset), table[:20], lambda p: np.log(-np.log1p(-p)))
    assert found[:, 0] == pytest.approx(1.96 * np.array(done.stdout.split(), float), rel=0.06)
    with pytest.raises(leanfit.InputError, match="only for its own horizon of 1"):
        model.results(table, interval=True, horizon=0.5)
    moved = leanfit.update(model, with_outcome("survival", seed=1), horizon=0.5).model
    results = moved.results(table, interval=True)
    assert ((results.lower < results.prediction) & (results.prediction < results.upper)).all()


def test_choice_groups_and_unmet_values_each_widen_an_interval():
    model, dataset, table = free_fit("binary")
    usual = half_widths(with_slope(model, dataset), table)
    assert half_widths(with_slope(model, dataset, 0.7), table).mean() > 1.3 * usual.mean()
    assert (half_widths(model, table.assign(ward="south")) > 1.96).all()
    rows = np.arange(500).repeat(4)
    copies = replace(
        dataset, table=dataset.table.take(rows), outcome=dataset.outcome.take(rows), groups=rows
    )
    assert half_widths(with_slope(model, copies), table) == pytest.approx(usual, rel=0.2)


def test_a_lone_blank_leaves_no_trace_of_its_row_in_the_errors():
    table = with_outcome("binary", 300)
    table.loc[0, "dose"] = np.nan
    factor = free_fit("binary", table)[0].errors.factor
    assert len(factor) == 5 and factor[-1][:-1] == pytest.approx([0] * 4, abs=1e-6)


def test_a_spread_that_grows_with_the_mean_is_covered_in_each_third_and_after_an_update():
    def draw(rows, seed, noise=0.2):
        random = np.random.default_rng(seed)
        x = random.uniform(2, 20, rows)
        return pd.DataFrame({"x": x, "y": random.normal(x, noise * x)})

    model = leanfit.run(draw(1500, 0), "y", repeats=1, jobs=1, keep="*").model()
    for one, noise in (model, 0.2), (leanfit.update(model, draw(1500, 1, 0.3)).model, 0.3):
        fresh = draw(9000, 2, noise).sort_values("x")
        results = one.predict(fresh, interval=True)
        covered = fresh.y.between(results.lower, results.upper).to_numpy()
        assert 0.93 <= covered.mean() <= 0.98 and covered.reshape(3, -1).mean(axis=1).min() >= 0.9
