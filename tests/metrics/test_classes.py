"""The metrics of several classes, against scikit-learn, SciPy and statsmodels."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.special import logit, softmax
from scipy.stats import somersd
from sklearn import metrics

from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import FAMILIES
from leanfit.metrics.predicted import Predicted

TWINS = {
    "log-loss": metrics.log_loss,
    "auroc": lambda y, p: metrics.roc_auc_score(y, p, multi_class="ovr"),
    "brier": lambda y, p: ((p - np.eye(4)[y]) ** 2).sum(axis=1).mean(),
    "balanced-accuracy": lambda y, p: metrics.balanced_accuracy_score(y, p.argmax(axis=1)),
}


@pytest.mark.parametrize("name", TWINS)
def test_the_metrics_of_classes_match_scikit_learn(name):
    random, family = np.random.default_rng(0), FAMILIES["multiclass"]
    y = random.choice(4, 80, p=[0.4, 0.3, 0.2, 0.1])
    linear = random.normal(size=(2, 4, 80)) + np.eye(4)[y].T
    outcome = Outcome(("y",), family.name, y[:, None] * 1.0, classes=tuple("abcd"))
    expected = [TWINS[name](y, softmax(one.T, axis=1)) for one in linear]
    found = family.scoring.metric(name).scores(outcome, Predicted(linear, family.link))
    assert found == pytest.approx(expected)


def test_the_c_index_of_ordered_classes_is_somers_d_rescaled():
    random, family = np.random.default_rng(0), FAMILIES["ordinal"]
    y = random.integers(0, 3, 70)
    effect = (y + random.normal(size=70)).round(1)
    outcome = Outcome(("y",), family.name, y[:, None] * 1.0, classes=tuple("abc"))
    predicted = Predicted(np.array([[effect, effect - 1]]), family.link)
    expected = (somersd(y, effect).statistic + 1) / 2
    assert family.scoring.metric("c-index").scores(outcome, predicted) == pytest.approx(expected)


def three_of_four():
    """The model knows four classes, and the rows have only three."""
    random, family = np.random.default_rng(1), FAMILIES["multiclass"]
    y = random.integers(0, 3, 90)
    outcome = Outcome(("y",), family.name, y[:, None] * 1.0, classes=tuple("abcd"))
    return family, outcome, Predicted(random.normal(size=(1, 4, 90)) + np.eye(4)[y].T, family.link)


def test_a_class_that_the_rows_lack_is_left_out_of_the_mean():
    family, outcome, predicted = three_of_four()
    each = [metrics.roc_auc_score(outcome.values == k, predicted.mean[0, k]) for k in range(3)]
    assert family.scoring.metric("auroc").scores(outcome, predicted) == pytest.approx(
        [np.mean(each)]
    )


def test_no_model_names_one_class_whatever_its_folds_intercepts():
    family, outcome, predicted = three_of_four()
    alone = replace(predicted, intercept_only=True)
    assert family.scoring.metric("balanced-accuracy").scores(outcome, alone) == pytest.approx(
        [1 / 3]
    )


def test_the_slope_is_the_classes_slopes_averaged_by_their_precision():
    family, outcome, predicted = three_of_four()
    fits = [
        sm.Logit(outcome.values == k, sm.add_constant(logit(predicted.mean[0, k]))).fit(disp=0)
        for k in range(3)
    ]
    expected = np.average([f.params[1] for f in fits], weights=[f.bse[1] ** -2 for f in fits])
    assert family.calibration.slope_and_intercept(outcome, predicted)[0].estimate == pytest.approx(
        [expected], 1e-4
    )
