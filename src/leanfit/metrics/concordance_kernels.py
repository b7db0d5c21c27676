"""These kernels count the pairs of the C index. `concordance.py` defines their words."""

from typing import Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.metrics.score_kernels import TIE
from leanfit.solver.jit import inner, kernel
from leanfit.solver.products import fill, total_of

# A loop over pairs takes a multiple of so many rows, with exact keys and with 16-bit ones.
_LANES, _ROUGH_LANES = 32, 128
_ROUGHEST = 32_000  # This is the largest 16-bit key, and the most rows that 16 bits can count.
_ABOVE = np.triu(np.ones((16, 16)), 1)  # Row d has a 1 for each digit above d.


@inner
def _rank(key: Floats, order: Ints, rank: Ints) -> int:
    """Rank the rows from 1, with ties alike, and return the highest rank."""
    top = 0
    for i in range(len(order)):
        row = order[i]
        top += i == 0 or key[row] - key[order[i - 1]] > TIE * (1 + abs(key[row]))
        rank[row] = top
    return top


@kernel
def lower_among_later(
    keys: Floats, order: Ints, by_turn: Ints, later: Ints, weights: Floats
) -> Floats:
    """Return the (models, rows) weight of the later rows with a lower key. A tie counts half.

    In the order `by_turn`, each row meets those from its `later` on. For each digit of a rank in
    base 16, `below` holds the weight of the ranks that first fall short of it at that digit. Unlike
    Fenwick's tree, that takes the same steps for every row, so no branch is mispredicted.
    """
    models, rows = keys.shape
    digits = 1
    while rows >> (4 * digits):
        digits += 1
    lower, rank = np.empty((models, rows)), np.empty(rows, np.int64)
    below, tied = np.empty((digits, rows + 16)), np.empty(rows + 1)
    for model in range(models):
        _rank(keys[model], order[model], rank)
        fill(tied, 0.0)
        for digit in range(digits):
            fill(below[digit][: (rows >> (4 * digit)) + 16], 0.0)
        entered = rows
        for i in range(rows - 1, -1, -1):
            while entered > later[i]:
                entered -= 1
                place, weight = np.uint64(rank[by_turn[entered]]), weights[by_turn[entered]]
                tied[place] += weight
                for digit in range(digits):
                    last = place & np.uint64(15)
                    for k in range(np.uint64(16)):
                        below[digit, place - last + k] += weight * _ABOVE[last, k]
                    place >>= np.uint64(4)
            place = np.uint64(rank[by_turn[i]])
            total = tied[place] / 2
            for digit in range(digits):
                total += below[digit, place]
                place >>= np.uint64(4)
            lower[model, by_turn[i]] = total
    return lower


@kernel
def concordances(
    keys: Floats,
    order: Ints,
    turns: Floats,
    by_turn: Ints,
    leads: Floats,
    weights: Floats,
    counts: Ints,
) -> Floats:
    """Return the (models, resamples) share of pairs in which the leading row has the higher key.

    From the last turn back, Fenwick's tree holds the later rows' weight by the rank of their key.
    """
    models, rows = keys.shape
    samples = counts.shape[1]
    shares, tree = np.empty((models, samples)), np.empty((rows + 1, samples))
    rank = np.empty(rows, np.int64)
    for model in range(models):
        top = _rank(keys[model], order[model], rank)
        tree[: top + 1] = 0.0
        later, won, pairs = np.zeros(samples), np.zeros(samples), np.zeros(samples)
        entered = rows
        for i in range(rows - 1, -1, -1):
            row = by_turn[i]
            if not leads[row]:
                continue
            while turns[by_turn[entered - 1]] > turns[row]:
                entered -= 1
                other = by_turn[entered]
                for s in range(samples):
                    later[s] += weights[other] * counts[other, s]
                node = rank[other]
                while node <= top:
                    for s in range(samples):
                        tree[node, s] += weights[other] * counts[other, s]
                    node += node & -node
            for s in range(samples):
                pairs[s] += weights[row] * counts[row, s] * later[s]
            for node in (rank[row] - 1, rank[row]):  # The mean of the two counts a tie as half.
                while node:
                    for s in range(samples):
                        won[s] += weights[row] * counts[row, s] * tree[node, s]
                    node -= node & -node
        for s in range(samples):
            shares[model, s] = won[s] / (2 * pairs[s])
    return shares


@kernel
def concordances_by_pair(
    keys: Floats, order: Ints, leaders: Ints, later: Ints, weights: Floats, unweighted: bool
) -> Floats:
    """Return each model's share of pairs won, by looking at every pair, with no resampling.

    `order` sorts the rows by turn, and in that order each leader meets the rows from its `later`
    on. Without weights, 16 bits of each key settle most leaders, three times as fast.
    """
    models, rows = keys.shape
    pairs = 0.0
    # Rows that count for nothing make every loop a whole number of vectors.
    key, weight, shares = np.zeros(rows + _LANES), np.zeros(rows + _LANES), np.zeros(models)
    rough = np.empty(rows + _ROUGH_LANES, np.int16)
    for i in range(len(rough)):
        rough[i] = _ROUGHEST + 1
    for i in range(rows):
        weight[i] = weights[order[i]]
    for k in range(len(leaders)):
        pairs += weight[leaders[k]] * total_of(weight[later[k] :])
    roughly = unweighted and _ROUGH_LANES < rows < _ROUGHEST
    for model in range(models):
        for i in range(rows):
            key[i] = keys[model, np.uint64(order[i])]
        _round_off(key[:rows], rough)
        for k in range(len(leaders)):
            lower = _lower(rough[leaders[k]], rough[later[k] :]) if roughly else -1.0
            if lower >= 0:
                shares[model] += lower
                continue
            leader, others, mass = key[leaders[k]], key[later[k] :], weight[later[k] :]
            low, high = leader - TIE * (1 + abs(leader)), leader + TIE * (1 + abs(leader))
            won = 0.0
            for i in range(len(others) // _LANES * _LANES):
                won += 0.0 if others[i] > high else mass[i] if others[i] < low else mass[i] / 2
            shares[model] += weight[leaders[k]] * won
        shares[model] /= pairs
    return shares


@inner
def _round_off(keys: Floats, rough: Ints) -> None:
    """Round the keys to 16 bits, in the same order.

    The odd shift keeps a round key, and its ties, off the edge of a step.
    """
    mean, spread = total_of(keys) / len(keys), 0.0
    for i in range(len(keys)):
        spread += abs(keys[i] - mean) / len(keys)
    scale = _ROUGHEST / (4 * spread + 1e-4 * (1 + abs(mean)))
    for i in range(len(keys)):
        rough[i] = np.int32(min(max((keys[i] - mean) * scale + 0.382, -_ROUGHEST), _ROUGHEST))


@inner
def _lower(key: Any, others: Ints) -> float:
    """Count the others that are lower than the key, or return -1 if one is equal to it."""
    lower = equal = np.int16(0)
    for i in range(len(others) // _ROUGH_LANES * _ROUGH_LANES):
        lower = np.int16(lower + (others[i] < key))
        equal = np.int16(equal + (others[i] == key))
    return -1.0 if equal else float(lower)
