"""Give the Python peers the classic heart study's table and candidates, with NumPy alone."""

import numpy as np

GRID = np.logspace(-2.1, 0.9, 200)  # These are values of scikit-learn's C, the inverse penalty.
TOLERANCES = np.array([0, 0.01, 0.05, 0.1])


def read_heart(path):
    """Return the numeric columns, the dummies less each first level, and the outcome."""
    table = np.genfromtxt(path, delimiter=",", names=True, dtype=None, encoding="utf-8")
    numbers, dummies = [], []
    for name in table.dtype.names[:-1]:
        levels = np.unique(table[name])
        if len(levels) > 10:
            numbers.append(table[name])
        else:
            dummies += [table[name] == level for level in levels[1:]]
    y = table["HeartDisease"].astype(float)
    return np.array(numbers, float).T, np.array(dummies, float).T, y
