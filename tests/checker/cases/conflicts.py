"""Options that contradict each other, or do not suit the outcome."""

import numpy as np
import pandas as pd

from tests.checker.case import Case, uses
from tests.outcomes import with_outcome

QUICK = {"repeats": 1, "folds": 2, "inner_folds": 3, "jobs": 1}


def doses(_, rows=90):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 2)), columns=["dose", "age"])
    return table.assign(y=3 * table.dose + 2 * table.age + random.normal(size=rows))


def wards(folder):
    """Every event is on one ward."""
    table = doses(folder)
    return table.assign(y=table.dose > 0.3, ward=np.digitize(table.dose, [-0.5, 0, 0.3]))


def grades(folder):
    table = doses(folder)
    return table.assign(y=pd.qcut(table.y, 3, labels=["owl", "cat", "fox"]).astype(str))


def conflict(name, options, *right, table=doses):
    return Case(name, "options-conflict", table, {"target": "y", **options}, right, speed=QUICK)


def judges_by(metric):
    def right(study):
        assert study.result.metric.name == metric

    return right


def decides_nothing(study):
    assert study.model().threshold is None and "dose" in study.model().names


both, one = uses("dose", "age"), uses("dose")
LINES = {"method": "stepwise"}

CASES = [
    conflict("two rules", {"tolerance": "1%", "max_size": 1, **LINES}, both, one),
    conflict("too many kept", {"keep": ["dose", "age"], "max_size": 1, **LINES}, both, one),
    conflict("a limit on ridge", {"method": "ridge", "max_size": 1}, one, both),
    conflict("a score for classes", {"metric": "auroc", **LINES}, judges_by("rmse")),
    conflict("steps from a lasso", {"shape": "steps", "method": "lasso"}, both, both),
    conflict("a card of a number", {"points": 5}, both),
    conflict("a direction and filling", {"monotone": "age=up", "impute": "iterative"}, both, both),
    conflict("a direction of classes", {"monotone": "age=up", **LINES}, both, table=grades),
    conflict("a score of classes", {"compare": "age", **LINES}, both, table=grades),
    Case(
        "a threshold for a number",
        "options-conflict",
        lambda _: with_outcome("regression", 80),
        {"target": "y", "threshold": "20%", "method": "kbest"},
        (decides_nothing,),
    ),
    Case(
        "all events in one group",
        "class-in-one-group",
        wards,
        {"target": "y", "groups": "ward", "only": "dose", **LINES},
        (one,),
        speed=QUICK,
    ),
]
