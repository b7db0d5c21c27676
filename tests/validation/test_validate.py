"""`validate` scores a saved model as scikit-learn would, with honest intervals."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from scipy.stats import ks_2samp, linregress
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

import leanfit
from leanfit import InputError
from tests.model.examples import IGNORE_NOTES, SEVERAL, model, random_rows
from tests.validation.examples import MODEL, labelled


def means(performance):
    return {name: score.mean for name, score in performance.scores.items()}


def by_scikit_learn(frame):
    y, p = frame["y"] == "yes", MODEL.predict(frame)
    return {
        "auprc": metrics.average_precision_score(y, p),
        "auroc": metrics.roc_auc_score(y, p),
        "gini": 2 * metrics.roc_auc_score(y, p) - 1,
        "ks": ks_2samp(p[y], p[~y]).statistic,
        "log-loss": metrics.log_loss(y, p),
        "brier": metrics.brier_score_loss(y, p),
    }


def kinds(validated):
    return [finding.kind for finding in validated.findings]


def test_binary_metrics_agree_with_scikit_learn_overall_and_by_subgroup():
    frame = labelled()
    validated = leanfit.validate(MODEL, frame, by="g")
    assert means(validated.performance) == pytest.approx(by_scikit_learn(frame), rel=1e-9)
    for subgroup, (level, part) in zip(validated.subgroups, frame.groupby("g"), strict=True):
        assert (subgroup.level, subgroup.rows) == (level, len(part))
        assert means(subgroup.performance) == pytest.approx(by_scikit_learn(part), rel=1e-9)

    refit = LogisticRegression(C=1e12, tol=1e-10).fit(logit(validated.predictions), frame["y"])
    table = validated.table()
    assert table["value"]["calibration slope"] == pytest.approx(refit.coef_.item(), rel=1e-5)
    assert len(table) == 8
    assert ((table["low"] < table["value"]) & (table["value"] < table["high"])).all()
    assert kinds(validated) == []


@pytest.mark.filterwarnings(IGNORE_NOTES)
def test_regression_metrics_agree_with_scikit_learn_for_each_target():
    frame = pd.DataFrame(random_rows(SEVERAL, 200))
    predicted = SEVERAL.predict(frame)
    y = 0.8 * predicted + np.random.default_rng(1).normal(size=predicted.shape)
    frame[list(SEVERAL.targets)] = y
    found = leanfit.validate(SEVERAL, frame).performance
    assert found.scores["r2"].mean == pytest.approx(metrics.r2_score(y, predicted))
    for truth, guess, one in zip(y.T, predicted.T, found.per_target.values(), strict=True):
        assert means(one) == pytest.approx(
            {
                "rmse": metrics.root_mean_squared_error(truth, guess),
                "mae": metrics.mean_absolute_error(truth, guess),
                "r2": metrics.r2_score(truth, guess),
            }
        )
        assert one.calibration_slope.mean == pytest.approx(linregress(guess, truth).slope)


def test_intervals_cover_the_true_score():
    truth = by_scikit_learn(labelled(100_000, seed=999))
    tables = [leanfit.validate(MODEL, labelled(200, seed)).table() for seed in range(60)]
    for metric, score in truth.items():
        assert np.mean([t["low"][metric] <= score <= t["high"][metric] for t in tables]) >= 0.88


def test_repeated_rows_of_a_group_do_not_narrow_the_intervals():
    def width(frame, **options):
        low, high = leanfit.validate(MODEL, frame, **options).performance.scores["auroc"].interval
        return high - low

    once = labelled(100).assign(site=range(100))
    repeated = once.loc[once.index.repeat(9)]
    assert width(repeated, groups="site") == pytest.approx(width(once), rel=0.2)
    assert width(repeated, groups="none") < width(once) / 2


def test_found_groups_are_reported_as_what_the_intervals_resample():
    validated = leanfit.validate(MODEL, labelled(100).assign(patient_id=np.arange(100) // 2))
    [message] = [one.message for one in validated.findings if one.kind == "groups"]
    assert message.startswith("By patient_id, the 100 rows belong to 50 groups, and the intervals")


def test_one_group_is_scored_by_row_and_says_so():
    validated = leanfit.validate(MODEL, labelled().assign(site="A"), groups="site")
    assert (validated.groups, kinds(validated)) == (None, ["few-groups"])


@pytest.mark.parametrize(
    ("yes", "no", "options"),
    [(" YES", "No", {}), (1, 0, {}), (True, False, {}), ("ill", "well", {"positive": "ill"})],
)
def test_a_target_spelled_otherwise_gives_the_same_result(yes, no, options):
    frame = labelled()
    respelled = frame.assign(Y=frame["y"].map({"yes": yes, "no": no})).drop(columns="y")
    validated = leanfit.validate(MODEL, respelled, **options)
    assert means(validated.performance) == pytest.approx(by_scikit_learn(frame))


def test_a_target_that_cannot_be_matched_gets_a_message():
    frame = labelled()
    for classes in ({"yes": "ill", "no": "well"}, {"yes": 2, "no": 1}):
        with pytest.raises(InputError, match="--positive"):
            leanfit.validate(MODEL, frame.assign(y=frame["y"].map(classes)))
    renamed = frame.rename(columns={"y": "outcome"})
    first = leanfit.validate(MODEL, renamed).findings[0]
    assert (first.kind, first.about) == ("no-outcome", ("target",))
    assert leanfit.validate(MODEL, renamed, target="outcome").outcome.names == ("y",)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("only", ["yes", "no"])
@pytest.mark.parametrize("rows", [1, 50])
def test_one_class_gives_the_scores_that_it_defines(only, rows):
    frame = labelled().query("y == @only").head(rows)
    validated = leanfit.validate(MODEL, frame)
    brier = np.mean((MODEL.predict(frame) - (only == "yes")) ** 2)
    assert validated.table().index.tolist() == ["log-loss", "brier"]
    assert validated.performance.scores["brier"].mean == pytest.approx(brier)
    assert "one-class" in kinds(validated)


def test_an_intercept_only_model_scores_as_chance():
    frame = labelled()
    found = means(leanfit.validate(model(), frame).performance)
    assert (found["auroc"], found["gini"], found["ks"]) == (0.5, 0, 0)
    assert found["auprc"] == pytest.approx((frame["y"] == "yes").mean())


def test_rows_without_an_outcome_are_dropped_and_counted():
    frame = labelled()
    frame.loc[:1, "y"] = [None, "9"]
    validated = leanfit.validate(MODEL, frame)
    assert validated.rows_dropped == 2
    assert means(validated.performance) == pytest.approx(by_scikit_learn(frame[2:]))
