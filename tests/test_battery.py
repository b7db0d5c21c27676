"""What must hold for every family and method, shapes included."""

import operator
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import leanfit
from leanfit.api import Study
from leanfit.families.catalogue import FAMILIES
from leanfit.methods.catalogue import METHODS
from leanfit.metrics.predicted import Predicted
from leanfit.model.file import encode
from leanfit.study.execution.processes import Process, WorkerPool
from leanfit.study.folds.fold import Refit, run_fold
from leanfit.study.models.final_model import ModelMaker
from leanfit.study.run import run_study
from leanfit.study.splits.pairs import Split
from tests.outcomes import OPTIONS, with_outcome
from tests.tables import path_sums, problem_of

pytestmark = [
    pytest.mark.parametrize("family", FAMILIES),
    pytest.mark.filterwarnings("ignore:.*unlike any in training"),
]


def table_of(family, seed=0):
    """Return a table with a bend in `dose`, blanks, a special value and weights."""
    table = with_outcome(family, 240, seed, blanks=0.05)
    table["dose"] = np.exp(table.dose / 4).round(2)
    table.loc[::20, "age"] = -9
    return table.assign(w=np.random.default_rng(seed).integers(1, 4, 240))


def problem_for(family, table, **more):
    return problem_of(
        table, weights="w", weights_are="sampling", inner_folds=2, **OPTIONS[family], **more
    )


def some_of_each_method(problem):
    spans = problem.spans.values()
    return np.unique([np.linspace(span.start, span.stop - 1, 4).astype(int) for span in spans])


@cache
def refitted(family):
    problem = problem_for(family, table_of(family))
    return problem, Refit.of(problem, problem.all_rows, some_of_each_method(problem))


def test_every_method_is_run(family):
    problem, _ = refitted(family)
    assert list(problem.spans)[1:] == [m.name for m in METHODS]


def test_a_saved_model_and_its_export_predict_what_the_path_did(family, tmp_path):
    (problem, refit), table = refitted(family), table_of(family)
    likelihood, outcome = problem.family.likelihood, problem.dataset.outcome
    by_path = [likelihood.predicted(outcome, sums).by_row for sums in path_sums(problem, refit)]
    maker, rows = ModelMaker(problem, refit), table[:25].to_dict("records")
    for candidate, *ways in zip(refit.candidates, *by_path, strict=True):
        maker.model(candidate).save(tmp_path / "model.json")
        model, module = leanfit.load(tmp_path / "model.json"), {}
        predicted = model.predict(table).reshape(len(table), -1)
        assert any(predicted == pytest.approx(expected, abs=1e-9) for expected in ways)
        exec(model.export("python"), module)
        exported = pd.DataFrame([module["predict"](row) for row in rows])
        assert exported.to_numpy(float) == pytest.approx(predicted[:25], abs=1e-9)


def test_units_level_names_column_order_and_the_weights_scale_change_no_prediction(family):
    problem, refit = refitted(family)
    table = table_of(family).replace({"ward": {"east": "zone 9", "west": "a"}})
    table = table.assign(dose=table.dose * 1e3, echo=table.echo / 1e6, w=table.w / 7)
    other = problem_for(family, table[table.columns[::-1]])
    again = Refit.of(other, other.all_rows, refit.candidates)
    before, after = (
        fit.linear(own, own.all_rows, refit.candidates)
        for own, fit in ((problem, refit), (other, again))
    )
    assert after == pytest.approx(before, abs=1e-3)


def test_a_test_fold_changes_nothing_in_its_models(family):
    table, test = table_of(family), np.arange(240) >= 180
    other = table_of(family, seed=1).assign(echo=lambda t: t.echo * 50, noise=np.nan, w=9)
    fitted = []
    for own in table, pd.concat([table[~test], other[test]]):
        problem = problem_for(family, own)
        fold = run_fold(problem, Split.of(~test, test))
        chosen = np.append(fold.curve.candidates, list(fold.best_of_method.values()))
        keys = [problem.candidates[candidate] for candidate in chosen]
        fitted.append((keys, fold.refit.linear(problem, np.arange(180), chosen)))
    assert fitted[1][0] == fitted[0][0]
    assert fitted[1][1] == pytest.approx(fitted[0][1], abs=1e-4)


def test_in_each_metric_whole_weights_are_repeated_rows(family):
    problem, refit = refitted(family)
    outcome, weights = problem.dataset.outcome, table_of(family).w.to_numpy()
    linear = refit.linear(problem, problem.all_rows, refit.candidates[-3:])
    predicted, copies = (
        problem.family.likelihood.predicted(outcome, linear),
        np.arange(240).repeat(weights),
    )
    repeated = replace(outcome, weights=None, score_weights=None).take(copies)
    for metric in problem.family.scoring.metrics + problem.family.scoring.further_metrics:
        expected = metric.scores(repeated, predicted.take(copies))
        assert metric.scores(outcome, predicted) == pytest.approx(expected), metric.name
        once = np.ones((240, 1), np.uint8)
        assert metric.resampled(outcome, predicted, once)[metric.name][:, 0] == pytest.approx(
            expected
        )
    if outcome.time is not None:  # An event's copies would tie, which Efron's slope allows for.
        weights = np.where(outcome.values[:, 0] == 1, 1, weights)
        outcome, copies = outcome.weighted(1.0 * weights), np.arange(240).repeat(weights)
        repeated = replace(outcome, weights=None, score_weights=None).take(copies)
    both = (
        (outcome, predicted),
        (repeated, Predicted(predicted.linear[..., copies], predicted.link)),
    )
    weighted, plain = (
        problem.family.calibration.slope_and_intercept(*one)[0].estimate for one in both
    )
    assert weighted == pytest.approx(plain, abs=1e-5)


@pytest.fixture(scope="module")
def cluster():
    settings = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with Client(host="127.0.0.1", set_as_default=False, **settings) as client:
        yield client.scheduler.address


@pytest.fixture(scope="module")
def in_a_process():
    """Return a function that makes a call in a worker process, which all the families share."""
    process = Process()
    process.ask(operator.call)  # It keeps this in place of one problem, and passes it on first.
    yield lambda function, *arguments: process.ask(operator.call, function, *arguments)
    process.end()


def test_threads_processes_a_cluster_and_resuming_give_the_same_bytes(
    family, cluster, in_a_process, monkeypatch
):
    problem = problem_for(family, table_of(family), repeats=1, folds=3)
    settings = replace(problem.settings, resamples=4, reference=False)

    def outputs(**how):
        study = Study(run_study(problem.dataset, settings, **how), "")
        return study.summary_json(), encode(study.model()), study.predictions().to_csv()

    def interrupt(step):
        if step.done > 0.3:
            raise KeyboardInterrupt

    expected = outputs(jobs=1)
    with pytest.raises(KeyboardInterrupt):
        outputs(jobs=1, progress=interrupt)
    assert outputs(jobs=2) == expected
    assert outputs(jobs=2) == outputs(scheduler=cluster) == expected

    sent = []

    def compute(pool, function, *arguments):
        sent.append(function)
        return in_a_process(function, pool._problem, *arguments)

    monkeypatch.setattr(WorkerPool, "compute", compute)
    assert outputs(jobs=1) == expected
    assert run_fold in sent
