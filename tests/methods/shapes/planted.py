"""Tables with planted shapes, and the additive method's models of them."""

import numpy as np
import pandas as pd
import pytest

from leanfit.model.checks import first_fault
from leanfit.model.prediction.predict import linear_predictor
from leanfit.study.folds.fold import Refit
from leanfit.study.models.final_model import ModelMaker
from tests.tables import path_sums, problem_of


def bent(rows=700, seed=0):
    """Plant a log, a U, a line and a pair. `idle` does nothing."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "crp": random.lognormal(1, 1, rows),
            "bmi": random.normal(27, 4, rows).round(1),
            "age": random.integers(30, 90, rows),
            "ward": random.choice(["east", "north", "west"], rows),
            "idle": random.normal(size=rows),
        }
    )
    age = (table.age - 60) / 17
    table["y"] = (
        np.log(table.crp) + ((table.bmi - 27) / 5) ** 2 + age * (1.5 * (table.ward == "east"))
    )
    return table.assign(y=table.y + age + (table.ward == "east") + random.normal(0, 0.5, rows))


def outcomes(table):
    """Return each family's table of the same truth, with the options that it needs."""
    random, y = np.random.default_rng(1), (table.y - table.y.mean()).clip(-4, 4)
    noisy = y + random.logistic(size=len(y)) / 2
    grades = pd.qcut(noisy, 3, labels=False)
    return {
        "regression": (table.assign(y=y), {}),
        "binary": (table.assign(y=noisy > 0), {}),
        "count": (table.assign(y=random.poisson(np.exp(y / 2))), {"family": "count"}),
        "multiclass": (table.assign(y=grades.map("abc".__getitem__)), {}),
        "ordinal": (table.assign(y=grades), {"family": "ordinal"}),
        "survival": (
            table.assign(t=random.exponential(np.exp(-y)), y=random.random(len(y)) < 0.8),
            {"time": "t"},
        ),
    }


def models(table, **options):
    """Return the problem, its fit to all rows, and every candidate's model."""
    problem = problem_of(table, **{"method": "additive"} | options)
    refit = Refit.of(problem, problem.all_rows, np.arange(len(problem.candidates)))
    return problem, refit, list(map(ModelMaker(problem, refit).model, refit.candidates.tolist()))


def assert_models_predict_as_their_path(problem, refit, found):
    for model, *sums in zip(found, *path_sums(problem, refit), strict=True):
        assert first_fault(model) is None
        own = linear_predictor(model, problem.dataset.table)
        assert any(own == pytest.approx(linear.T, abs=1e-8) for linear in sums)
