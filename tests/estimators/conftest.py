"""The table that the tests of the estimators share."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="module")
def clinic():
    """Return X, which has text and blanks, and a numeric y. Only `dose` and `ward` matter."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 4)), columns=["noise", "dose", "hum", "hiss"])
    X["ward"] = rng.choice(["east", "west", "north"], len(X))
    signal = 2 * X["dose"] + 3 * (X["ward"] == "west") - 1.5
    X.loc[::15, "dose"] = np.nan
    X.loc[::40, "ward"] = None
    return X, (signal + rng.logistic(size=len(X)) / 2).rename("score")
