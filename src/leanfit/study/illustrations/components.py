"""Illustrate PCA and PLS: what their leading components hold, and what a rotation does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats
from leanfit.methods.method import Method
from leanfit.methods.shared.training import norms
from leanfit.study.illustrations.straight_design import StraightDesign

MOST_COMPONENTS = 10
_LOADED_COMPONENTS, _LOADED_TERMS = 4, 14
_MOST_SEARCHED = 1_500  # The number of pairs grows as the square of the variables.


@dataclass(frozen=True)
class Leading:
    """One method's leading components."""

    of_variables: Floats  # (components,) This is the cumulative share of their variance.
    of_outcome: Floats  # (components,) This is the cumulative share of its variance.
    terms: tuple[str, ...]  # These are closest to the first few components.
    correlations: Floats  # (those terms, those components)


Decomposition = dict[str, Leading]  # The keys are the methods' labels.


def decomposition(design: StraightDesign, methods: Sequence[Method]) -> Decomposition | None:
    """Measure how much of the variables, the outcome and each term the components explain."""
    training, by_method = design.training, {}
    lengths = norms(training)
    if np.count_nonzero(lengths) < 2:
        return None
    for method in methods:
        components = method.describe(training, MOST_COMPONENTS)
        if not len(components.weights):
            continue
        scores = training.x @ components.weights[:_LOADED_COMPONENTS].T
        scores /= np.linalg.norm(scores, axis=0)
        correlations = training.x.T @ scores / np.where(lengths > 0, lengths, 1)[:, None]
        terms = _closest(correlations)
        shares = components.explained.cumsum(), components.target_explained.cumsum()
        by_method[method.label] = Leading(
            *shares, tuple(map(design.name, terms)), correlations[terms]
        )
    return by_method or None


def _closest(correlations: Floats) -> list[int]:
    """Take each component's closest terms in turn."""
    closest = np.argsort(-np.abs(correlations), axis=0, kind="stable")
    in_turn = dict.fromkeys(closest[:_LOADED_TERMS].ravel().tolist())
    terms = [term for term in in_turn if correlations[term].any()][:_LOADED_TERMS]
    return sorted(terms, key=lambda term: -correlations[term, 0])


@dataclass(frozen=True)
class ClosestPair:
    """The two numeric variables that correlate most, on which a rotation is shown."""

    names: tuple[str, str]
    correlation: float
    values: Floats  # (rows, 2) The values are standardised.
    searched: int | None  # So many variables were searched, if not all were.


def closest_pair(design: StraightDesign) -> ClosestPair | None:
    terms, searched = design.numbers, None
    if len(terms) < 2:
        return None
    if len(terms) > _MOST_SEARCHED:
        relevance, searched = np.abs(design.training.xy[0, terms]), _MOST_SEARCHED
        terms = terms[np.sort(np.argsort(-relevance, kind="stable")[:searched])]
    z = design.training.x[:, terms]
    z -= z.mean(axis=0)  # The design's own centre and scale may be weighted.
    z /= z.std(axis=0)
    correlations = np.triu(z.T @ z / len(z), 1)
    i, j = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    if i == j:  # No two correlate at all.
        return None
    names = design.name(int(terms[i])), design.name(int(terms[j]))
    return ClosestPair(names, float(correlations[i, j].clip(-1, 1)), z[:, [i, j]], searched)
