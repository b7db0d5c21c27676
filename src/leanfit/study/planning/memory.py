"""Estimate the memory that a study takes beyond its table, to refuse too large a one at once."""

from dataclasses import replace

from leanfit.data.limits import available_memory, check_memory
from leanfit.data.table import Dataset
from leanfit.errors import InputError
from leanfit.families.catalogue import family_of
from leanfit.methods.catalogue import CATALOGUE
from leanfit.methods.shared.training import loss_of, observed
from leanfit.settings import Settings
from leanfit.study.planning.effort import plain_layout

# The numbers here are rough estimates, which decide no result. These four count doubles, for each
# output and each row or term.
_WORK_BY_ROW = 40  # A fit holds residuals, curvatures and predictions.
_WORK_BY_TERM = 600  # It also holds the coefficients along its paths.
_KEPT_BY_ROW = 36  # Each repeat keeps and scores every rule's held-out predictions.
_KEPT_BY_TERM = 60  # Each outer fold keeps the models that a rule could ask for.

# The search for shapes takes so many doubles for each row, on a sample of at most so many.
_SHAPES_BY_ROW, _SHAPES_ROWS = 700, 15_000
_RESAMPLE_BYTES = 200  # The bootstrap's counts take so many bytes for each row.

PROCESS_BYTES = 250_000_000  # A further process takes so many bytes, with its libraries.


def memory_needed(dataset: Dataset, settings: Settings) -> int:
    """Count the bytes on one thread: all folds' results, and one fold's work or the scoring."""
    outcome, family, rows = dataset.outcome, family_of(dataset.outcome), len(dataset.table)
    terms = plain_layout(dataset).terms
    outputs, rank = family.likelihood.outputs(outcome), min(rows, terms)

    designs = rows * terms * (2.25 if outcome.weights is None else 3.25)
    if any(CATALOGUE[method].shapes for method in settings.methods):
        designs += _SHAPES_BY_ROW * min(rows, _SHAPES_ROWS)
    hessians = 4 * rank**2
    if not all(CATALOGUE[method].selects for method in settings.methods):
        hessians = max(hessians, 2 * (rank * loss_of(family)(observed(outcome)).width) ** 2)
    fold = designs + hessians + outputs * (_WORK_BY_ROW * rows + _WORK_BY_TERM * terms)
    scoring = rows * (terms / 2 + _KEPT_BY_ROW * outputs * settings.repeats + _RESAMPLE_BYTES / 8)
    folds = settings.repeats * settings.folds
    results = folds * (_KEPT_BY_TERM * outputs * terms + rows / 8)
    return int(8 * (results + max(fold, scoring)))


def check_room(dataset: Dataset, settings: Settings, usual_folds: int) -> None:
    """Refuse a study that is too large, and name any option that would make room."""
    needed, available = memory_needed(dataset, settings), available_memory()
    if needed <= available:
        return
    selecting = tuple(method for method in settings.methods if CATALOGUE[method].selects)
    once = replace(settings, repeats=1)
    remedies = {
        "repeats": ("fewer repeats", once),
        "folds": ("fewer folds", replace(once, folds=min(settings.folds, usual_folds))),
        "method": ("only a method that selects variables", replace(settings, methods=selecting)),
    }
    for option, (remedy, smaller) in remedies.items():
        if smaller.methods and memory_needed(dataset, smaller) <= available:
            raise InputError(
                f"This study needs about {needed / 2**30:.1f} GB of memory, and "
                f"{available / 2**30:.1f} GB is available. Use {remedy}, or fewer rows or columns.",
                kind="memory",
                about=[option],
            )
    check_memory(needed)
