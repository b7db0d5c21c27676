"""One made-up clinic, with an outcome of each family."""

import numpy as np

from tests.tables import clinic

# `run` needs these options for each family's table.
OPTIONS = {
    "binary": {},
    "regression": {},
    "count": {"exposure": "years"},
    "multiclass": {},
    "ordinal": {"family": "ordinal"},
    "survival": {"time": "years", "horizon": 1},
}


def with_outcome(family, rows=200, seed=0, shift=0.0, slope=1.0, blanks=0.0):
    """`dose` and `ward` matter. `shift` and `slope` make another population of it."""
    table, random = clinic(rows, seed=seed), np.random.default_rng([seed, 1])
    effect = (table.dose.to_numpy() - 20) / 5 + 0.8 * (table.ward == "west").to_numpy()
    linear, chance = slope * effect + shift, random.logistic(size=rows)
    years = random.uniform(0.5, 3, rows)
    lives = random.exponential(size=rows) / np.exp(linear - 1)
    appeal = np.array([0 * linear, linear, -linear]) + random.gumbel(size=(3, rows))
    columns = {
        "binary": {"y": (linear + chance > 0).astype(int)},
        "regression": {"y": linear + chance / 2},
        "count": {"y": random.poisson(years * np.exp(linear / 2)), "years": years},
        "multiclass": {"y": np.array(["a", "b", "c"])[appeal.argmax(axis=0)]},
        "ordinal": {"y": np.digitize(linear + chance, [-1, 1])},
        "survival": {"y": (lives < years).astype(int), "years": np.minimum(lives, years)},
    }
    for name in ("dose", "age", "ward") if blanks else ():
        table[name] = table[name].mask(random.random(rows) < blanks)
    return table.assign(**columns[family])
