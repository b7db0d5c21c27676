"""The classic protocol against its publication, and against plain scikit-learn."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, KFold, RepeatedStratifiedKFold, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import leanfit
from leanfit.datasets import PUBLISHED_HEART
from leanfit.methods import classic_lasso
from tests.solver.reference import MIXED
from tests.tables import clinic, quick

pytestmark = pytest.mark.filterwarnings("ignore:.*(Early stopping|penalty)")


def test_the_published_heart_study(public_tables):
    study = leanfit.run(public_tables / "heart.csv", "HeartDisease", protocol="classic", jobs=1)
    for name, published in PUBLISHED_HEART.items():
        choice = study.result.choices[name]
        for metric in "auprc", "auroc":
            ours, (mean, *band) = choice.held_out.scores[metric], getattr(published, metric)
            assert ours.mean == pytest.approx(mean, abs=0.001)
            assert ours.split_range == pytest.approx(band, abs=0.002)
        C = choice.model.setting["C"]
        assert 4 <= C <= 9 if name == "best" else round(C, 4) == published.C


def preprocessing():
    imputer = IterativeImputer(Ridge(1.0), tol=0, skip_complete=True)
    return make_column_transformer(
        (
            make_pipeline(StandardScaler(), imputer, StandardScaler()),
            ["dose", "age", "noise", "echo"],
        ),
        (OneHotEncoder(drop="first", sparse_output=False), ["ward", "smoker", "grade"]),
    )


@pytest.mark.parametrize("blanks", [0.0, 0.1])
def test_a_short_study_matches_a_pipeline_and_grid_search(blanks, monkeypatch, tmp_path):
    grid = np.array([0.06, 0.12, 0.3, 2.0])
    monkeypatch.setattr(classic_lasso, "C", grid)
    table = clinic(150, blanks=blanks)
    x, y = table.drop(columns="y"), table.y
    result = quick(table, protocol="classic", folds=2, inner_folds=3).result

    model = LogisticRegression(l1_ratio=1, solver="saga", tol=1e-9, max_iter=50_000, **MIXED)
    pipeline = Pipeline([("encode", preprocessing()), ("fit", model)], memory=str(tmp_path))
    inner = StratifiedKFold(3, shuffle=True, random_state=42)
    search = GridSearchCV(
        pipeline, {"fit__C": grid}, scoring="average_precision", cv=inner, refit=False
    )
    expected, curves = {"best": np.empty(len(y)), "within-5": np.empty(len(y))}, []
    for train, test in RepeatedStratifiedKFold(n_splits=2, n_repeats=1, random_state=42).split(
        x, y
    ):
        scores = search.fit(x.iloc[train], y[train]).cv_results_["mean_test_score"]
        curves.append(scores)
        for name, share in ("best", 1), ("within-5", 0.95):
            pipeline.set_params(fit__C=grid[scores >= share * scores.max()][0])
            pipeline.fit(x.iloc[train], y[train])
            expected[name][test] = pipeline.predict_proba(x.iloc[test])[:, 1]

    assert result.inner.score[0, 1:] == pytest.approx(np.mean(curves, axis=0), abs=1e-6)
    for name, predictions in expected.items():
        choice = result.choices[name]
        assert choice.predictions.ravel() == pytest.approx(predictions, abs=1e-4)
        pooled = average_precision_score(y, predictions)
        assert choice.held_out.scores["auprc"].mean == pytest.approx(pooled, abs=1e-4)


def test_a_numeric_target_matches_scikit_learns_lasso():
    table = clinic(task="regression")
    model = quick(table, protocol="classic").model()
    twin = make_pipeline(preprocessing(), Lasso(model.setting["alpha"], tol=1e-12))
    assert model.predict(table) == pytest.approx(twin.fit(table, table.y).predict(table), abs=1e-4)


def test_max_size_bounds_the_refitted_model_too():
    study = quick(clinic(), protocol="classic", cv=KFold(2))
    for size in range(1, 9):
        choice = study.table(max_size=size).loc[f"max-size-{size}"]
        assert choice.coefficients <= size
