"""Tune an L1 logistic model as scikit-learn's users do, at its default tolerance."""

import sklearn
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.fixes import parse_version

# `penalty` gave way to `l1_ratio` in 1.8.
_BY_RATIO = parse_version(sklearn.__version__) >= parse_version("1.8")
_SEARCH = {"cv": 5, "scoring": "average_precision"}


def grid_search(penalties) -> GridSearchCV:
    lasso = {"l1_ratio": 1} if _BY_RATIO else {"penalty": "l1"}
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(solver="liblinear", **lasso))
    return GridSearchCV(pipeline, {"logisticregression__C": penalties}, **_SEARCH)


def logistic_cv(penalties, solver: str = "liblinear") -> LogisticRegressionCV:
    lasso = {"l1_ratios": [1], "use_legacy_attributes": False} if _BY_RATIO else {"penalty": "l1"}
    return LogisticRegressionCV(Cs=penalties, solver=solver, **_SEARCH, **lasso)
