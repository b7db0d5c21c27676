"""Options that contradict each other, or that the rows cannot serve, get a message."""

import numpy as np
import pytest
from sklearn.model_selection import KFold

import leanfit
from leanfit import InputError
from tests.tables import clinic, quick


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"tolerance": "2%", "max_size": 3}, "--tolerance, --max-size: Different ways"),
        ({"tolerance": 5}, "It means 5%"),
        ({"metric": "rmse"}, "score rmse does not suit y"),
        ({"keep": ["dose", "age"], "max_size": 1}, "kept columns .* limit of 1"),
        ({"method": "ridge", "max_size": 2}, "only ridge, .* limit of 2"),
        ({"cv": KFold(3), "repeats": 2}, "splitter and the number of repeats"),
        ({"target": ["dose", "age"], "method": "lasso"}, "method lasso does not suit several"),
        ({"target": ["dose", "age"], "metric": "mae"}, "score mae does not suit several"),
        ({"tolerence": 0.1}, "Did you mean tolerance"),
    ],
)
def test_options_that_contradict_are_both_named(options, names):
    with pytest.raises(InputError, match=names):
        leanfit.run(clinic(), **{"target": "y"} | options)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"groups": "site", "folds": 2}, "one group of site to train on(?s:.*) --folds 3"),
        ({"cv": KFold(2)}, "splitter leaves a fold with one class of y"),
        ({"protocol": "classic", "keep": "ward", "max_size": 1}, "kept columns .* 2 coefficients"),
        ({"protocol": "classic", "method": "ridge", "max_size": 8}, "coefficients, above"),
        ({"target": "huge"}, "values of huge .* other units"),
    ],
)
def test_what_cannot_be_done_gets_a_message(options, says):
    table = clinic().sort_values("y").assign(site=np.arange(160) % 3)
    if "target" in options:
        table["huge"] = table.dose * 1e160
    with pytest.raises(InputError, match=says):
        quick(table, **options)
