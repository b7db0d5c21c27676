"""Rows in time are predicted from earlier rows only."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, TimeSeriesSplit

import leanfit
from leanfit.study.folds.fold import run_fold
from leanfit.study.problem import Problem
from leanfit.study.splits.nested import inner_splits, outer_splits
from tests.tables import problem_of, quick

LINES = {"method": "stepwise"}


def series(rows=180, drift=0.0, seed=0):
    random = np.random.default_rng(seed)
    price, noise, error = random.normal(size=(3, rows))
    y = 3 * price + drift * np.arange(rows) + error
    dates = pd.date_range("2020-01-01", periods=rows)
    return pd.DataFrame({"date": dates, "price": price, "noise": noise, "y": y})


def every_split(problem):
    for outer in outer_splits(problem.dataset, problem.settings):
        yield outer.train, outer.test
        yield from inner_splits(problem.dataset, problem.settings, outer.train)


@pytest.mark.parametrize("people", [None, np.arange(180) // 4, np.arange(180) % 30])
def test_every_fold_trains_on_earlier_rows_of_other_groups(people):
    table = series().assign(date=np.arange(180) // 3, person=people).sample(frac=1, random_state=0)
    table = table.reset_index(drop=True).dropna(axis=1)
    groups = "none" if people is None else "person"
    pairs = list(every_split(problem_of(table, order="date", groups=groups)))
    assert len(pairs) > 20
    for train, test in pairs:
        assert table.date[train].max() < table.date[test].min()
        assert people is None or not set(table.person[train]) & set(table.person[test])


def test_the_score_of_a_drifting_series_is_that_of_a_forecast():
    table = series(drift=0.05)
    study = quick(table, order="date", **LINES)
    predictions = study.predictions()
    assert predictions.row.tolist() == list(range(61, 181))
    errors = []
    for start in range(60, 180, 24):
        past, period = table[:start], table[start : start + 24]
        errors += list(period.y - np.polyval(np.polyfit(past.price, past.y, 1), period.price))
    score = study.result.recommended_choice.held_out.scores["rmse"]
    assert score.mean == pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=0.02)
    assert "on later rows" in repr(study)
    assert "on later rows" in " ".join(study.result.dataset.design)


def test_a_splitter_that_runs_forward_makes_the_inner_folds_do_so(monkeypatch):
    seen, training = [], Problem.training

    def noted(problem, rows=None, **how):
        seen.append(rows)
        return training(problem, rows, **how)

    monkeypatch.setattr(Problem, "training", noted)
    # The learning curve fits only the latest of a fold's training rows.
    monkeypatch.setattr("leanfit.study.run.learning_curve", lambda *_: None)
    table = series().drop(columns="date")
    study = quick(table, cv=TimeSeriesSplit(), **LINES)
    assert study.predictions().row.tolist() == list(range(31, 181))
    assert "on later rows" in repr(study)
    assert len(seen) > 25
    assert all(rows.tolist() == list(range(len(rows))) for rows in seen)


def test_a_splitter_that_looks_both_ways_is_no_forecast():
    study = quick(series(), order="date", cv=KFold(3), **LINES)
    assert "later rows" not in " ".join([repr(study), *study.result.dataset.design])


def test_the_first_period_lasts_until_it_has_events_to_learn_from():
    table = series(300).assign(y=lambda t: ((t.y > 1) & (t.index >= 150)).astype(int))
    study = quick(table, order="date", **LINES)
    assert study.predictions().row.min() > 160
    assert study.model().names == ("price",)


def test_three_waves_are_enough():
    study = quick(series().assign(date=np.arange(180) // 60), order="date", **LINES)
    assert study.predictions().fold.tolist() == [1] * 60 + [2] * 60
    assert "price" in study.model().names


def test_unrelated_walks_with_no_date_are_a_series():
    walks = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 4)).cumsum(axis=0))
    study = quick(walks.set_axis([*"abc", "y"], axis=1), **LINES)
    assert study.result.splits.forecast
    assert not study.result.signal or study.result.weak_evidence


@pytest.mark.parametrize("by", ["y", "price"])
def test_rows_that_were_sorted_are_no_series(by):
    table = series().drop(columns="date").sort_values(by)
    assert leanfit.check(table, "y").dataset.order is None


def test_blocks_that_are_each_sorted_by_size_are_no_series():
    random = np.random.default_rng(0)
    size = np.sort(random.normal(size=(4, 50))).ravel()
    length, width, y = size + random.normal(0, 0.05, (3, 200)) + random.normal(0, 0.1, 200)
    table = pd.DataFrame({"length": length, "width": width, "y": y})
    assert leanfit.check(table, "y").dataset.order is None


def test_unrelated_walks_that_are_stacked_are_still_a_series():
    walks = np.random.default_rng(0).normal(size=(4, 80, 3)).cumsum(axis=1).reshape(-1, 3)
    table = pd.DataFrame(walks + 30 * (np.arange(320) // 80 % 2)[:, None], columns=[*"aby"])
    assert leanfit.check(table, "y", groups="none").dataset.order is not None


def test_a_yes_or_no_that_is_cut_from_a_walk_is_a_series_without_a_date():
    walks = pd.DataFrame(np.random.default_rng(2).normal(size=(300, 4)).cumsum(axis=0))
    table = walks.set_axis([*"abc", "y"], axis=1).assign(y=lambda t: 1 * (t.y > t.y.median()))
    result = quick(table, **LINES).result
    assert result.splits.forecast
    assert not result.signal


def test_cases_and_controls_that_were_entered_in_batches_are_no_series():
    table = series(200).drop(columns="date").assign(y=np.arange(200) // 50 % 2)
    assert leanfit.check(table.assign(price=table.price + 9 * table.y), "y").dataset.order is None


def test_classes_in_long_runs_are_forecast_by_their_log_loss_without_a_question():
    table = series(200).assign(y=1 * np.isin(np.arange(200), [*range(89, 149), *range(160, 200)]))
    assert problem_of(table, order="date").metric.name == "log-loss"
    assert not leanfit.check(table, "y", order="date").questions
    (question,) = leanfit.check(table, "y", order="date", metric="auprc").questions
    assert question.answers[0].options == {"metric": "log-loss"}


def patients(rows=360, end=3800):
    """One enters every ten days, and all are followed until the `end`."""
    random = np.random.default_rng(0)
    entry, (stage, noise) = 10 * np.arange(rows), random.normal(size=(2, rows))
    days = np.ceil(random.exponential(700 * np.exp(-stage)))
    return pd.DataFrame(
        {
            "date": pd.Timestamp("2005-01-01") + pd.to_timedelta(entry, "D"),
            "stage": stage,
            "noise": noise,
            "days": np.minimum(days, end - entry),
            "y": (days <= end - entry).astype(int),
        }
    )


IN_TIME = {"order": "date", "positive": "1", **LINES}


@pytest.mark.parametrize(("time", "days_in"), [("days", 1), ("years", 365.25)])
def test_what_happens_after_a_period_starts_changes_nothing_in_its_model(time, days_in):
    table = patients()
    later = (table.index < 120) & (10 * table.index + table.days > 1200)
    other = table.assign(y=table.y.mask(later, 0), days=table.days.mask(later, table.days + 900))
    risks = []
    for own in table, other:
        own = own.assign(days=own.days / days_in).rename(columns={"days": time})
        problem = problem_of(own, time=time, horizon=365 / days_in, **IN_TIME)
        first, *_ = outer_splits(problem.dataset, problem.settings)
        fold = run_fold(problem, first)
        risks.append((fold.inner.score, fold.refit.linear(problem, first.test, fold.best_of_size)))
    assert later.sum() > 30
    for before, after in zip(*risks, strict=True):
        assert after == pytest.approx(before)


def test_periods_short_of_the_horizon_give_only_a_c_index():
    study = quick(patients(), time="days", horizon=1150, **IN_TIME)
    reach = ["brier" in period.performance.scores for period in study.result.sites]
    assert reach == [False, True, True, False, False]
    assert all("c-index" in period.performance.scores for period in study.result.sites)
    rows = study.predictions().query("not short_of_horizon")
    assert set(rows.fold) == {2, 3}
    table = patients().iloc[rows.row - 1]  # All of these were followed to the horizon.
    brier = np.mean((rows.iloc[:, -2] - (table.days <= 1150).mul(table.y).to_numpy()) ** 2)
    scores = study.result.recommended_choice.held_out.scores
    assert scores["brier"].mean == pytest.approx(brier, rel=1e-6)


def test_risks_that_one_period_can_check_get_no_interval():
    study = quick(patients(end=3600), time="days", horizon=1450, **IN_TIME)
    assert study.predictions().query("not short_of_horizon").fold.nunique() == 1
    scores = study.result.choices["best"].held_out.scores
    assert [name for name, score in scores.items() if not score.interval] == ["auroc", "brier"]


def test_a_report_is_written_where_no_period_reaches_the_horizon(tmp_path):
    study = quick(patients(), time="days", horizon=2200, **IN_TIME)
    study.save(tmp_path)
    assert list(study.result.choices["best"].held_out.scores) == ["c-index"]
    assert study.model().names == ("stage",)
