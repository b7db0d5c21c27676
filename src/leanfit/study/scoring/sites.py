"""Sites are large parts of a table that are held out whole, such as hospitals or periods."""

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.table import Dataset, Table, Variable
from leanfit.families.catalogue import family_of
from leanfit.study.scoring.scorer import Scorer

# This is a judgement: among more sites, none moves a fold's intercept much.
MOST_SITES = 40
# This is a judgement: groups with fewer rows than this are people, to be compared with each other.
SMALLEST_TYPICAL_SITE = 25


def is_by_period(dataset: Dataset, test_fold: Ints) -> bool:
    """Say whether each fold tests one period of time."""
    return dataset.order is not None and len(test_fold) == 1


def sites_of(dataset: Dataset, test_fold: Ints) -> Table | None:
    """Name each row's site in one categorical variable, if the tested rows have sites."""
    name: str | None
    labels: tuple[str, ...]
    if is_by_period(dataset, test_fold):
        codes, name, labels = test_fold[0], dataset.order_column or "time", ()
        kind = "period"
    elif dataset.groups is not None:
        codes, name, labels = dataset.groups, dataset.group_column, dataset.group_labels
        kind = "group"
    else:
        return None
    sizes = np.bincount(codes)
    if dataset.order is None and (
        len(sizes) > MOST_SITES or np.median(sizes) < SMALLEST_TYPICAL_SITE
    ):
        return None
    strata = family_of(dataset.outcome).likelihood.strata(dataset.outcome)
    if strata is not None:
        mixed = [np.ptp(strata[codes == site]) > 0 for site in range(len(sizes))]
        if 2 * sizes[mixed].sum() <= len(codes):  # There is little to rank within them.
            return None
    levels = labels or tuple(f"{kind} {site + 1}" for site in range(len(sizes)))
    variable = Variable(name or kind, "categorical", 0, levels)
    return Table((variable,), np.empty((len(codes), 0)), codes.astype(np.int32)[:, None])


def has_site_traits(dataset: Dataset) -> bool:
    """Say whether there are sites, and a variable that is the same for all rows of each."""
    groups = dataset.groups
    if groups is None or dataset.order is not None or not sites_of(dataset, np.empty((0, 0), int)):
        return False
    first_of_site = np.unique_all(groups).indices[groups]
    columns = (dataset.table.values(variable) for variable in dataset.table.variables)
    return any(np.array_equal(column, column[first_of_site], equal_nan=True) for column in columns)


def held_out_scorer(tested: Dataset, sites: Table | None, test_fold: Ints, seed: int) -> Scorer:
    """Make the scorer of the tested rows, which ranks them only within a site if there are any."""
    units = tested.groups if sites is None else sites.codes[:, 0]
    if is_by_period(tested, test_fold):  # Rows near in time err alike.
        # Resampling them already measures how folds differ, so no corrected t is needed.
        return Scorer.of(tested.outcome, test_fold[0], seed, within=sites is not None)
    return Scorer.of(tested.outcome, units, seed, within=sites is not None).of_folds(test_fold)
