"""Choose the rows that are studied, and read their outcome."""

from dataclasses import dataclass, field, replace

import numpy as np

from leanfit.arrays import Ints
from leanfit.checker.hold_back import hold_back
from leanfit.checker.strays import refuse_strays
from leanfit.data.cells import Cells
from leanfit.data.outcome import Outcome
from leanfit.data.recipe import RECIPES
from leanfit.data.roles.frequency_weights import FrequencyWeights
from leanfit.data.roles.joined_rows import join_rows_by_person
from leanfit.data.roles.resolve import Roles
from leanfit.data.roles.targets import Targets
from leanfit.errors import Inquiry
from leanfit.families.reading.dropped import ask_about_dropped
from leanfit.families.reading.outcome import laid_out, read_outcome
from leanfit.settings import Options


@dataclass(frozen=True)
class Sample:
    """The rows of a table that are studied.

    Attributes
    ----------
    cells
        All rows of the table, of which `rows` are the studied ones.
    outcome
        The outcome of the studied rows, or None while a question about it is open.
    dropped
        The number of rows that have no usable outcome.
    test
        The rows that are held back for a last test.
    """

    cells: Cells
    rows: Ints
    outcome: Outcome | None
    dropped: int = 0
    test: Cells | None = None
    frequencies: FrequencyWeights = field(default_factory=FrequencyWeights)


def choose_sample(
    cells: Cells, roles: Roles, options: Options, inquiry: Inquiry
) -> tuple[Sample, Roles]:
    """Return the sample, and the roles of its columns.

    Follow-up that is given as dates or visits is first laid out with one row and one time for each
    prediction, which changes both the rows and the roles.
    """
    given = replace(_targets(cells, roles, options), cells=cells).blanks_as(options.blank_means)
    timed = laid_out(given, options, roles.declared, predictors=roles.predictors)
    if not timed:
        return _sample(given.cells, given.cells, roles, options, inquiry), roles
    cells, roles = timed.with_roles(roles)
    inquiry.findings += timed.findings
    sample = _sample(cells, given.cells, roles, options, inquiry)
    if sample.outcome is not None:
        sample = replace(sample, outcome=timed.on(sample.outcome, sample.rows))
    return sample, roles


def _sample(cells: Cells, given: Cells, roles: Roles, options: Options, inquiry: Inquiry) -> Sample:
    """Choose the rows and read their outcome, as far as the open questions allow.

    `cells` is the `given` table, laid out.
    """
    targets = _targets(cells, roles, options)
    labelled: Ints = np.arange(len(cells))
    rows = labelled
    outcome = test = None
    frequencies = FrequencyWeights()
    with inquiry.step(needed=True):
        labelled, dropped = targets.usable_rows()
        ask_about_dropped(targets, given, options)
        rows = labelled
        cells, joined = join_rows_by_person(cells, labelled, roles.covariates, roles.missing)
        inquiry.findings += [*dropped, *joined]
        with inquiry.step():
            rows, test, apart = hold_back(cells, labelled, roles, options)
            inquiry.findings += apart
        targets = targets.take(rows)
        frequencies = FrequencyWeights.of(targets, options)
        targets = frequencies.expand_targets(targets)
        by_person, about_outcome = read_outcome(targets, frequencies.without_weights(options))
        outcome = frequencies.by_row(by_person)
        inquiry.findings += about_outcome
        # Stray values are asked about here, since an answer may change the kind of outcome.
        if RECIPES[options.protocol].follows_the_values:
            typed = [name for name in roles.targets if roles.categorical.get(name)]
            refuse_strays(by_person, targets, [*typed, *targets.numeric])
    return Sample(cells, rows, outcome, len(cells) - len(labelled), test, frequencies)


def _targets(cells: Cells, roles: Roles, options: Options) -> Targets:
    classes = [name for name in roles.targets if roles.categorical.get(name) or options.positive]
    measured = [name for name in roles.targets if roles.numeric.get(name)]
    own = cells.select([*roles.targets, *roles.side.values()])
    return Targets(own, roles.targets, roles.side, roles.missing, measured, classes)
