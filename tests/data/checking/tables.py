"""Tables and columns that several tests of the data check share."""

import numpy as np
import pandas as pd

from leanfit.study.diagnostics.far_values import far_findings
from tests.data.plain import clean

ROWS = np.arange(60)
SHUFFLED = np.random.default_rng(1).permutation(60)
SHUFFLED_DAYS = pd.Timestamp("2019-01-05 09:30") + pd.to_timedelta(SHUFFLED * 11, "D")
UNIT = np.repeat(np.arange(40), 6)  # Each of 40 units has six rows.


def measured(rows=60, columns=5, seed=0):
    x = np.random.default_rng(seed).normal(size=(rows, columns))
    return pd.DataFrame(x).add_prefix("x").assign(y=np.arange(rows) % 2)


def together(groups, keys):
    """Tell whether the groups are exactly those of the keys."""
    return np.array_equal(groups[:, None] == groups, np.equal.outer(keys, keys))


def far(data):
    return far_findings(data, data.table.variables)


def noise(rows, columns=6, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def repeated(unit=UNIT, seed=0):
    """Half of each column's variance lies between the units."""
    own = noise(unit.max() + 1, seed=seed).iloc[unit].reset_index(drop=True)
    return (own + noise(len(unit), seed=seed + 100)).assign(y=unit % 2)


def three_predictors(rows=200):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=["a", "b", "c"])
    return table.assign(y=(table.a + random.normal(size=rows)).round(2))


def kinds_of(records):
    return [one.kind for one in records]


def two_outcomes(time, status):
    """Relapse comes before death. The receptor's status is a true predictor of both."""
    random = np.random.default_rng(0)
    positive = random.random(400) < 0.5
    relapse = random.exponential(np.where(positive, 90, 30))
    death, end = relapse + random.exponential(15, 400), random.uniform(20, 90, 400)
    columns = {
        "ER_STATUS": np.where(positive, "positive", "negative"),
        "OS_STATUS": 1 * (death < end),
        "OS_MONTHS": np.minimum(death, end).round(1),
        status: np.where(relapse < end, "Recurred", "DiseaseFree"),
        time: np.minimum(relapse, end).round(1),
    }
    return clean(400, **columns).drop(columns="y")
