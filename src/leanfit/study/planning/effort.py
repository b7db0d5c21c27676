"""Work out a study's cost from the table's shape alone, so that no result depends on a clock."""

import math

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.table import Dataset
from leanfit.design.layout import Layout
from leanfit.families.catalogue import family_of
from leanfit.methods.catalogue import CATALOGUE, METHODS
from leanfit.methods.shared.training import loss_of, observed
from leanfit.settings import Settings
from leanfit.study.problem import Problem
from leanfit.study.protocols import StudyProtocol

# Effort is counted in cells of the design, of which a fit of all methods gets through about three
# million a second. The numbers here are judgements that keep a study to some seconds. They set the
# default repeats, so docs/statistics.md gives their formula, under "Repeats".
MOST_REPEATS = 20
FEWEST_STABILITY_RESAMPLES, MOST_STABILITY_RESAMPLES = 20, 200
EFFORT = 380_000  # One fit's effort, times the repeats, may come to this.
OVERHEAD = 8_000  # Any fit takes this effort, however small it is.
FULL_COST_TERMS = 100  # Further terms cost less each, as only a few enter a model.
MOST_SHAPED, TERMS_PER_SHAPE = 24, 2  # Up to so many numbers count, each as so many more terms.
TERMS_PER_TARGET = 12  # Scoring one more target takes about as long as fitting so many terms.
WITH_BLOCKS = 1.6  # A fit takes so many times as long, as the `measurements` benchmark shows.
EFFORT_OF_A_PROCESS = 2_000_000  # Starting a process takes this effort.
SMALL_DESIGN = 200_000  # Up to so many cells, a fit spends more time in Python than in kernels.

# These are judgements of the rows on which the inner folds can tell models apart: in all, for each
# coefficient, and of the rarest class.
ENOUGH_ROWS, ROWS_PER_COEFFICIENT, ENOUGH_SCARCE_ROWS = 50_000, 400, 5_000
# This is five times the usual ten events for a term. In simulated tables of three rows for a term
# or fewer, sharing the inner fits seemed to cost 2 to 3% of the gain.
AMPLE_ROWS_PER_TERM = 50


def plain_layout(dataset: Dataset) -> Layout:
    """Lay out the terms without special values, which is quick and near enough for planning."""
    return Layout.of(dataset.table, dataset.recipe.dummy_coding)


def affordable(dataset: Dataset, methods: tuple[str, ...]) -> tuple[int, int]:
    """Return the numbers of repeats and of stability resamples that take some seconds."""
    layout = plain_layout(dataset)
    times = EFFORT / _effort_of_one_fit(dataset, layout, methods)
    repeats = min(max(round(times), 1), MOST_REPEATS)
    resamples = 10 * round(2 * times)
    return repeats, min(max(resamples, FEWEST_STABILITY_RESAMPLES), MOST_STABILITY_RESAMPLES)


def is_small(dataset: Dataset, layout: Layout) -> bool:
    """Say whether a fit spends more time in Python than in kernels."""
    return len(dataset.table) * layout.terms <= SMALL_DESIGN


def can_share_fits(dataset: Dataset, protocol: StudyProtocol) -> bool:
    """Say whether the outer folds may serve as each other's inner folds, as in `nesting.py`.

    Forecasts cannot. A small table gains too little time to give up its fifth inner fold.
    """
    if dataset.order is not None or not protocol.may_share_fits:
        return False
    return not is_small(dataset, plain_layout(dataset))


def has_rows_to_spare(dataset: Dataset) -> bool:
    """Say whether fewer inner fits, on slightly fewer rows, would choose as well."""
    outcome, terms = dataset.outcome, plain_layout(dataset).terms
    scarce = family_of(outcome).likelihood.scarce_rows(outcome)
    rows = len(outcome) if scarce is None else scarce
    if dataset.groups is not None:
        rows = min(rows, len(np.unique(dataset.groups)))
    return rows >= AMPLE_ROWS_PER_TERM * terms


def processes_worth(dataset: Dataset, settings: Settings, layout: Layout) -> int:
    """Count the further processes that would pay. Threads serve a large table well without any."""
    if not is_small(dataset, layout):
        return 0
    repeats = settings.repeats + settings.permutations
    fits = repeats * settings.folds * (settings.inner_folds + 1)
    share = len(settings.methods) / len(METHODS)
    effort = fits * share * _effort_of_one_fit(dataset, layout, settings.methods)
    # Threads can share a fold, so each process needs a repeat.
    return min(int(effort / EFFORT_OF_A_PROCESS), repeats - 1)


def _effort_of_one_fit(dataset: Dataset, layout: Layout, methods: tuple[str, ...]) -> float:
    outcome, width = dataset.outcome, min(layout.terms, math.sqrt(FULL_COST_TERMS * layout.terms))
    if any(CATALOGUE[method].shapes for method in methods):
        width += TERMS_PER_SHAPE * min(len(layout.numeric), MOST_SHAPED)
    width += TERMS_PER_TARGET * (len(outcome.names) - 1)
    coefficients_per_term = loss_of(family_of(outcome))(observed(outcome)).width
    effort = (OVERHEAD + len(outcome) * width) * coefficients_per_term
    return effort * WITH_BLOCKS if dataset.blocks else effort


def rows_for_choosing(dataset: Dataset, terms: int, rows: Ints, seed: int) -> Ints:
    """Return the rows to deal inner folds from: all, or a sample if they are very many."""
    wanted = _enough_rows(dataset, terms) if len(rows) > ENOUGH_ROWS else len(rows)
    if wanted >= len(rows):
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, wanted, replace=False))


def inner_effort(problem: Problem) -> float:
    """Return the share of the rows that an inner fit samples, which is also its share of effort."""
    training = len(problem.dataset.table) * (1 - 1 / problem.settings.folds)
    return min(1.0, _enough_rows(problem.dataset, problem.layout.terms) / training)


def _enough_rows(dataset: Dataset, terms: int) -> int:
    family, outcome = family_of(dataset.outcome), dataset.outcome
    scarce = family.likelihood.scarce_rows(outcome)
    return max(
        ENOUGH_ROWS,
        ROWS_PER_COEFFICIENT * terms * family.likelihood.outputs(outcome),
        0 if scarce is None else ENOUGH_SCARCE_ROWS * len(outcome) // max(scarce, 1),
    )
