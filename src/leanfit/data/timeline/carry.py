"""Fill the blanks of a visit with what was known from the same person's earlier visits.

This is the last observation carried forward. A landmark model needs it both in its study and when
it predicts, so this module stays apart from those that only a study needs.
"""

from collections.abc import Sequence

import numpy as np

from leanfit.data.cells import Cells
from leanfit.data.names import Names
from leanfit.data.outcome import Timeline
from leanfit.data.roles.joined_rows import filled_from
from leanfit.data.roles.other_columns import read_leniently
from leanfit.data.timeline.histories import Histories
from leanfit.data.timeline.moments import read_moments
from leanfit.data.timeline.people import within_sites
from leanfit.data.values.columns import MissingCodes, codes_of, is_blank


def carried_forward(
    cells: Cells, names: Sequence[str], histories: Histories, missing: MissingCodes
) -> Cells:
    """Fill these columns. A column with one value is a tick, whose blanks mean "no"."""
    sources = {}
    for name, column in read_leniently(cells, names, missing).items():
        blank = is_blank(column)
        if blank.any() and codes_of(column).max() > 0:
            sources[name] = histories.latest_known(blank)
    return filled_from(cells, sources)


def as_at_a_landmark(
    cells: Cells, variables: Sequence[str], timeline: Timeline, missing: MissingCodes
) -> Cells:
    """Fill the new rows of a landmark model as its own were, if they say whose and when."""
    names = Names(cells.names)
    person = names.get(timeline.person or "")
    start = names.get(timeline.start or "")
    if timeline.landmark is None or person is None or start is None or not len(cells):
        return cells

    whose = codes_of(read_leniently(cells, [person], missing)[person])
    if site := names.get(timeline.site or ""):
        whose = within_sites(whose, codes_of(read_leniently(cells, [site], missing)[site]))
    # Each row with no ID is a person of its own.
    whose = np.where(whose < 0, whose.max() + 1 + np.arange(len(whose)), whose)
    began = read_moments(cells, [start], missing)[start].values
    nowhere = np.zeros(len(whose), bool)
    histories = Histories(whose, start=began, end=began, ended=nowhere, has_status=nowhere)

    # This table may spell the model's variables differently.
    variable_of = {column: name for name in variables if (column := names.get(name))}
    codes = {column: missing[name] for column, name in variable_of.items() if name in missing}
    return carried_forward(cells, list(variable_of), histories, codes)
