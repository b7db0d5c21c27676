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
from leanfit.study.protocols import StudyProtocol

MOST_REPEATS = 20
FEWEST_RESAMPLES, MOST_RESAMPLES = 20, 200
# Effort is counted in cells of the design, of which a fit of all methods gets through about three
# million a second. These limits are judgements that keep a study to some seconds.
EFFORT = 380_000  # All repeats together may take so much.
OVERHEAD = 8_000  # Any fit takes so much, however small it is.
WIDE = 100  # Terms beyond so many cost less each, as only a few enter a model.
MOST_SHAPED, TERMS_PER_SHAPE = 24, 2
TERMS_PER_TARGET = 12  # Scoring one more target takes about as long as fitting so many terms.
WITH_BLOCKS = 1.6  # A fit takes so many times as long, as the `measurements` benchmark shows.
EFFORT_OF_A_PROCESS = 2_000_000  # It takes so much to start a process.
SMALL_DESIGN = 200_000

# Models can be told apart on so many rows: in all, for each coefficient, and of the rarest class.
ENOUGH_ROWS, ROWS_PER_COEFFICIENT, ENOUGH_SCARCE_ROWS = 50_000, 400, 5_000
# This is five times the usual ten events for a term. In simulated tables of three rows for a term
# or fewer, sharing the inner fits seemed to cost 2 to 3% of the gain.
AMPLE_ROWS_PER_TERM = 50


def plain_layout(dataset: Dataset) -> Layout:
    """Lay out the terms without special values, which is quick and near enough for planning."""
    return Layout.of(dataset.table, dataset.recipe.dummy_coding)


def affordable(dataset: Dataset, methods: tuple[str, ...]) -> tuple[int, int]:
    """Give the numbers of repeats and of stability resamples that take some seconds."""
    layout = plain_layout(dataset)
    times = EFFORT / _of_one_fit(dataset, layout, methods)
    repeats = min(max(round(times), 1), MOST_REPEATS)
    return repeats, min(max(10 * round(2 * times), FEWEST_RESAMPLES), MOST_RESAMPLES)


def is_small(dataset: Dataset, layout: Layout) -> bool:
    """Say whether a fit spends more time in Python than in kernels."""
    return len(dataset.table) * layout.terms <= SMALL_DESIGN


def can_share_fits(dataset: Dataset, protocol: StudyProtocol) -> bool:
    """Whether the outer folds may serve as each other's inner folds, as in `nesting.py`.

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
    effort = fits * share * _of_one_fit(dataset, layout, settings.methods)
    # Threads can share a fold, so each process needs a repeat.
    return min(int(effort / EFFORT_OF_A_PROCESS), repeats - 1)


def _of_one_fit(dataset: Dataset, layout: Layout, methods: tuple[str, ...]) -> float:
    outcome, width = dataset.outcome, min(layout.terms, math.sqrt(WIDE * layout.terms))
    if any(CATALOGUE[method].shapes for method in methods):
        width += TERMS_PER_SHAPE * min(len(layout.numeric), MOST_SHAPED)
    width += TERMS_PER_TARGET * (len(outcome.names) - 1)
    # Each term has so many coefficients.
    per_term = loss_of(family_of(outcome))(observed(outcome)).width
    return (OVERHEAD + len(outcome) * width) * per_term * (WITH_BLOCKS if dataset.blocks else 1)


def rows_for_choosing(dataset: Dataset, terms: int, rows: Ints, seed: int) -> Ints:
    """Give the rows that the inner folds are dealt from: all, or a sample if they are very many."""
    wanted = _enough_rows(dataset, terms) if len(rows) > ENOUGH_ROWS else len(rows)
    if wanted >= len(rows):
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, wanted, replace=False))


def inner_effort(dataset: Dataset, settings: Settings, terms: int) -> float:
    """Give the effort of an inner fold's fit, where that of an outer fold's refit is 1."""
    training = len(dataset.table) * (1 - 1 / settings.folds)
    return min(1.0, _enough_rows(dataset, terms) / training)


def _enough_rows(dataset: Dataset, terms: int) -> int:
    family, outcome = family_of(dataset.outcome), dataset.outcome
    scarce = family.likelihood.scarce_rows(outcome)
    return max(
        ENOUGH_ROWS,
        ROWS_PER_COEFFICIENT * terms * family.likelihood.outputs(outcome),
        0 if scarce is None else ENOUGH_SCARCE_ROWS * len(outcome) // max(scarce, 1),
    )
