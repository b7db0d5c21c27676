"""Run the classic heart study on adelie, as a fluent NumPy user would write it.

The arguments and the output are those of glmnet_study.R.
"""

import sys
import time

import numpy as np
from adelie_path import fit
from classic import GRID, TOLERANCES, read_heart
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold


def average_precision(y, score):
    """Score every row of `score`. Tied values take the precision at the end of their run."""
    order = np.argsort(-score, axis=1)
    ranked, hit, position = np.take_along_axis(score, order, 1), y[order], np.arange(len(y))
    ends = np.where(np.diff(ranked, append=-np.inf) != 0, position, len(y))
    ends = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    precision = np.take_along_axis(hit.cumsum(axis=1) / (position + 1), ends, 1)
    return (hit * precision).sum(axis=1) / y.sum()


def study(path, repeats, variant, tolerance):
    numbers, dummies, y = read_heart(path)

    def fit_and_predict(train, test, penalties):
        x = np.hstack([dummies, (numbers - numbers[train].mean(0)) / numbers[train].std(0)])
        lambdas = 1 / (len(train) * penalties)
        state = fit(np.asfortranarray(x[train]), y[train], lambdas, "binomial", variant, tolerance)
        coef = state.betas.toarray()
        return coef @ x[test].T + state.intercepts[:, None], (np.abs(coef) > 1e-6).sum(axis=1)

    started = time.perf_counter()
    outer = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=42)
    inner = StratifiedKFold(5, shuffle=True, random_state=42)
    held_out = np.zeros((repeats, len(TOLERANCES), len(y)))
    for fold, (train, test) in enumerate(outer.split(y, y)):
        score, size = np.zeros((2, len(GRID)))
        for fitted, scored in inner.split(train, y[train]):
            link, count = fit_and_predict(train[fitted], train[scored], GRID)
            score += average_precision(y[train[scored]], link)
            size += count
        qualifies = score >= score.max() * (1 - TOLERANCES[:, None])
        picks = np.where(qualifies, size, np.inf).argmin(axis=1)
        needed, position = np.unique(picks, return_inverse=True)
        held_out[fold // 5][:, test] = fit_and_predict(train, test, GRID[needed])[0][position]
    scores = np.mean([average_precision(y, pooled) for pooled in held_out], axis=0)
    print(time.perf_counter() - started, *scores)


if __name__ == "__main__":
    study(sys.argv[1], int(sys.argv[2]), sys.argv[3], float(sys.argv[4]))
