"""These kernels score the predictions of many models at once, or on many resamples at once."""

import math
from typing import Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.solver.jit import inner, kernel
from leanfit.solver.losses.elementary import exp_of_minus

# Equal rows can leave a matrix product with different last digits; they are still a tie.
TIE = 1e-12
AUPRC, AUROC, KS = range(3)
_ROWS_PER_LOGARITHM = 512  # A product of so many numbers up to 2 cannot overflow.


@kernel
def log_losses(linear: Floats, y: Floats) -> Floats:
    """Return each model's mean log loss, from its row of the (models, rows) log odds."""
    models, rows = linear.shape
    losses = np.zeros(models)
    for model in range(models):
        for start in range(0, rows, _ROWS_PER_LOGARITHM):
            # A sum of logarithms is the logarithm of one product, which is far quicker.
            eta, event = linear[model][start : start + _ROWS_PER_LOGARITHM], y[start:]
            total, product = 0.0, 1.0
            for i in range(len(eta)):
                total += max((1 - 2 * event[i]) * eta[i], 0.0)
                product *= 1 + exp_of_minus(abs(eta[i]))
            losses[model] += (total + math.log(product)) / rows
    return losses


@kernel
def sorted_rank_scores(keys: Floats, bits: Ints, events: int, metric: int) -> Floats:
    """Return each model's AUPRC, AUROC or KS, from its row of the log odds `keys`, which rise.

    `bits` is the same memory read as integers, and its last bit says whether the row is an event.
    """
    models, rows = keys.shape
    scores = np.empty(models)
    # These count the rows down to each threshold, and the events among them.
    count, hits = np.zeros(rows + 1, np.int32), np.zeros(rows + 1, np.int32)
    for model in range(models):
        key, bit = keys[model], bits[model]
        events_above, last = 0, np.uint64(1)
        for above in range(1, rows):  # This has no branch, since ties come unpredictably.
            i = np.uint64(rows - above)
            events_above += bit[i] & 1
            count[last], hits[last] = above, events_above
            last += np.uint64(key[i] - key[i - np.uint64(1)] > TIE * (1 + abs(key[i])))
        count[last], hits[last] = rows, events

        scores[model] = _rank_score(count, hits, np.int64(last), metric)
    return scores


@kernel
def ordered_rank_scores(
    keys: Floats, order: Ints, events: Ints, weights: Floats, metric: int
) -> Floats:
    """Do the same for weighted rows, where `order` (models, rows) sorts each model's `keys`."""
    models, rows = keys.shape
    scores = np.empty(models)
    count, hits = np.zeros(rows + 1), np.zeros(rows + 1)
    for model in range(models):
        key, last = keys[model], 1
        rows_above, events_above = 0.0, 0.0
        for i in range(rows - 1, -1, -1):
            row = order[model, i]
            rows_above += weights[row]
            events_above += weights[row] * events[row]
            count[last], hits[last] = rows_above, events_above
            last += i > 0 and key[row] - key[order[model, i - 1]] > TIE * (1 + abs(key[row]))
        scores[model] = _rank_score(count, hits, last, metric)
    return scores


@inner
def _rank_score(count: Any, hits: Any, steps: Any, metric: int) -> float:
    """Work out a metric from the rows and the events down to each of `steps` thresholds."""
    total, rows, events = 0.0, float(count[steps]), float(hits[steps])
    if metric == AUPRC:
        for t in range(steps):
            total += float(hits[t + 1] - hits[t]) * hits[t + 1] / count[t + 1]
        return total / events
    if metric == AUROC:
        for t in range(steps):
            misses = count[t + 1] - hits[t + 1] - count[t] + hits[t]
            total += 0.5 * misses * (hits[t + 1] + hits[t])
    else:
        for t in range(1, steps):
            total = max(total, abs(hits[t] * rows - count[t] * events))
    return total / events / (rows - events)


@kernel
def weighted_means(values: Floats, weights: Floats, counts: Ints) -> Floats:
    """Return the (series, resamples) means of the (series, rows) `values`.

    `counts` (rows, resamples) says how often each row is drawn.
    """
    rows, samples = counts.shape
    means = np.zeros((len(values), samples))
    count, weight = np.zeros(samples), np.empty(samples)
    for row in range(rows):
        for s in range(samples):
            weight[s] = weights[row] * counts[row, s]
            count[s] += weight[s]
        for series in range(len(values)):
            value = values[series, row]
            for s in range(samples):
                means[series, s] += value * weight[s]
    for series in range(len(values)):
        for s in range(samples):
            means[series, s] /= count[s]
    return means


@kernel
def resampled_rank_scores(
    keys: Floats, order: Ints, y: Floats, weights: Floats, counts: Ints
) -> Floats:
    """Return the average precision, AUROC and Kolmogorov-Smirnov distance, as (3, resamples).

    `order` sorts the log odds `keys` upwards, and `counts` (rows, resamples) says how often
    each row is drawn. The inner loops, over the resamples, vectorise.
    """
    rows, samples = counts.shape
    totals = np.zeros((2, samples))  # The rows without the event come first.
    for row in range(rows):
        kind = int(y[row])
        for s in range(samples):
            totals[kind, s] += weights[row] * counts[row, s]

    # The threshold moves down. These hold each class's weight above it, and on it.
    above, tied = np.zeros((2, samples)), np.zeros((2, samples))
    scores = np.zeros((3, samples))
    for i in range(rows - 1, -1, -1):
        row = order[i]
        kind = int(y[row])
        for s in range(samples):
            tied[kind, s] += weights[row] * counts[row, s]
        if i > 0 and keys[row] - keys[order[i - 1]] <= TIE * (1 + abs(keys[row])):
            continue
        for s in range(samples):
            scores[AUROC, s] += tied[0, s] * (above[1, s] + 0.5 * tied[1, s])
            above[0, s] += tied[0, s]
            tied[0, s] = 0.0
        for s in range(samples):
            hits = above[1, s] + tied[1, s]
            scores[AUPRC, s] += tied[1, s] * hits / (hits + above[0, s] + 1e-300)
            above[1, s], tied[1, s] = hits, 0.0
        for s in range(samples):
            distance = abs(above[1, s] * totals[0, s] - above[0, s] * totals[1, s])
            scores[KS, s] = distance if distance > scores[KS, s] else scores[KS, s]

    for s in range(samples):
        pairs = totals[0, s] * totals[1, s]
        scores[AUPRC, s] = scores[AUPRC, s] / totals[1, s] if pairs > 0 else np.nan
        scores[AUROC, s] /= pairs
        scores[KS, s] /= pairs
    return scores
