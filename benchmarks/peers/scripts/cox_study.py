"""Run a nested Cox lasso study on a Python peer, as a fluent NumPy user would write it.

Arguments: the peer, a folder with the encoded table, repeats, and the peer's variant and
tolerance. The rows are in falling order of time, with no ties.
It prints the seconds spent in the repeats, then the best penalty's held-out C index.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold


def partial_likelihoods(y, linear):
    """Score every row of `linear`. Times fall, so each risk set is a cumulative sum."""
    return (linear - np.log(np.exp(linear).cumsum(axis=1))) @ y[:, 1]


def c_index(y, linear):
    outlived = np.flatnonzero(y[:, 1])  # An event in row i is outlived by the i rows before it.
    return sum((linear[:row] < linear[row]).sum() for row in outlived) / outlived.sum()


def study(peer, folder, repeats, variant, tolerance):
    peer = import_module(f"{peer}_path")
    x, y, grid = (np.fromfile(Path(folder, name)) for name in ("x", "y", "lambdas"))
    x, y = x.reshape(-1, len(y) // 2).T, y.reshape(2, -1).T

    def fit_and_predict(train, test, lambdas):
        found = peer.fit(np.asfortranarray(x[train]), y[train], lambdas, "cox", variant, tolerance)
        return peer.coefficients(found, x.shape[1]).reshape(-1, x.shape[1]) @ x[test].T

    started = time.perf_counter()
    outer = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=42)
    inner = StratifiedKFold(5, shuffle=True, random_state=42)
    held_out = np.zeros((repeats, len(y)))
    for fold, (train, test) in enumerate(outer.split(y, y[:, 1])):
        score = np.zeros(len(grid))
        for fitted, scored in inner.split(train, y[train, 1]):
            linear = fit_and_predict(train[fitted], train[scored], grid)
            reached = np.minimum(np.arange(len(grid)), len(linear) - 1)  # A path can end early.
            score += partial_likelihoods(y[train[scored]], linear)[reached]
        held_out[fold // 5, test] = fit_and_predict(train, test, grid[[score.argmax()]])[0]
    score = np.mean([c_index(y, pooled) for pooled in held_out])
    print(time.perf_counter() - started, score)


if __name__ == "__main__":
    study(sys.argv[1], sys.argv[2], int(sys.argv[3]), sys.argv[4], float(sys.argv[5]))
