"""Lay a table of follow-up out, once it is known which of its statuses are events."""

from collections.abc import Collection

import numpy as np

from leanfit.arrays import Bools
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import Targets
from leanfit.data.timeline.lay_out import LaidOut, lay_out
from leanfit.data.timeline.reading import FollowUpTable
from leanfit.families.statuses import find_statuses, known_statuses
from leanfit.settings import RowOptions


def laid_out(
    targets: Targets,
    options: RowOptions,
    declared: Collection[str] = (),
    known: Outcome | None = None,
    predictors: Collection[str] = (),
) -> LaidOut | None:
    """Lay out the whole table, if it has a time. New rows for a model bring its `known` outcome."""
    if not options.time or len(targets.names) > 1:
        return None

    def ended() -> Bools:
        """Mark the rows whose status is the event, or competes with it."""
        name, levels = targets.names[0], targets.levels()
        if known is None:
            # The times can speak for or against a status only once they are laid out.
            no_times = np.zeros(len(levels.codes))
            statuses, _ = find_statuses(name, levels, no_times, options.positive, options.censored)
        else:
            statuses = known_statuses(name, levels, known, options.positive, options.censored)
        # The last place is that of a blank.
        is_event = np.array([*(label not in statuses.censored for label in levels.labels), False])
        return is_event[levels.codes]

    return lay_out(FollowUpTable(targets, options, ended), declared, predictors)
