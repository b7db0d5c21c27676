"""Three or more classes in an order are predicted by proportional odds (McCullagh 1980).

Each output is the log odds of being above one class, so a positive coefficient raises the grade.
"""

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.names import Names
from leanfit.data.outcome import Outcome
from leanfit.data.roles.column_options import given_orders
from leanfit.data.roles.targets import Targets
from leanfit.data.values.levels import Levels
from leanfit.data.values.scale_words import known_order
from leanfit.data.values.scales import FEWEST_STEPS, in_order
from leanfit.data.values.unanswered import is_unanswered, means_blank
from leanfit.data.wording import listing, quoted
from leanfit.errors import InputError, Inquiry
from leanfit.families.catalogue import ORDINAL
from leanfit.families.classes import (
    MOST_CLASSES,
    ClassCalibration,
    ClassLikelihood,
    ClassReader,
    ClassScoring,
)
from leanfit.families.parts import Likelihood, Parts
from leanfit.findings import Answer, Finding
from leanfit.link import LOGIT
from leanfit.metrics.classes import LOG_LOSS_OF_CLASSES, SMALLEST_PROBABILITY
from leanfit.metrics.concordance import C_INDEX_OF_CLASSES
from leanfit.metrics.predicted import Predicted
from leanfit.settings import Options

_NO_ORDER = Answer("They are kinds, in no order", {"family": "multiclass", "levels": None})


class OrdinalReader(ClassReader):
    family = ORDINAL.name
    options = ("levels",)

    def claims(self, targets: Targets, options: Options) -> bool:
        if _given_order(targets, options):
            return True
        if len(targets.names) > 1 or options.positive is not None:
            return False
        if targets.names[0] in targets.cells.declared_orders:
            return len(targets.levels().labels) > 2
        return _is_common_scale(targets)

    def read(self, targets: Targets, options: Options) -> tuple[Outcome, list[Finding]]:
        outcome, findings = super().read(targets, options)
        name = targets.names[0]
        if not (
            options.family
            or _given_order(targets, options)
            or name in targets.cells.declared_orders
        ):
            message = f"The classes of {name} are the words of a scale, and are taken in order."
            kinds = Answer(_NO_ORDER.label, {"family": "multiclass"})
            findings.append(Finding("ordered-classes", (name,), message, (kinds,)))
        return outcome, findings

    def _in_order(self, targets: Targets, options: Options) -> Levels:
        """Order the classes as the options or the file do, as numbers, or as words of a scale."""
        name, levels = targets.names[0], targets.levels()
        given = _given_order(targets, options)
        if not given and levels.numbers is not None and name not in targets.cells.declared_orders:
            return levels
        if len(levels.labels) <= 2:  # The check of the classes says what is wrong with so few.
            return levels
        option = "levels" if options.levels else "ordered"
        levels = in_order(levels, targets.cells, name, given, directed=True, option=option)
        off_the_scale = levels.labels[levels.scale :]
        if not off_the_scale:
            return levels
        unplaced = listing([quoted(label) for label in off_the_scale])
        if levels.scale and all(map(is_unanswered, off_the_scale)):
            raise InputError(
                f"The grades of {name} have no place for {unplaced}.",
                means_blank(name, off_the_scale),
                Answer(_NO_ORDER.label, {**_NO_ORDER.options, "categorical": [name]}),
                kind="off-the-scale",
                variables=[name],
            )
        raise InputError(
            f"The classes of {name} are words, and "
            f"{'the order lacks' if given else 'leanfit does not know where to put'} "
            f"{unplaced}. Name them all, from the lowest.",
            _NO_ORDER,
            kind="order-of-classes",
            variables=[name],
            about=["levels"],
        )


def _is_common_scale(targets: Targets) -> bool:
    """Tell whether the classes are all words of one scale, such as mild, moderate and severe."""
    column = targets.columns[targets.names[0]]
    if not isinstance(column, Levels) or len(column.labels) > MOST_CLASSES:
        return False
    return len(known_order(column.labels)) == len(column.labels) >= FEWEST_STEPS


def _given_order(targets: Targets, options: Options) -> tuple[str, ...]:
    """Return the target's classes as the option `levels` lists them, or else as `ordered` does."""
    if options.levels:
        return options.levels
    # The inquiry is dropped, since it would ask about every column of `ordered` but the target.
    orders = given_orders(Names(targets.names), options.ordered, Inquiry())
    return orders.get(targets.names[0], ())


class OrdinalLikelihood(ClassLikelihood):
    loss = "ordinal"
    link = ORDINAL.link

    def outputs(self, outcome: Outcome) -> int:
        return len(outcome.classes) - 1

    def residuals(self, outcome: Outcome) -> Floats:
        """Return the residuals of the class's rank, and not one series for each class."""
        return Likelihood.residuals(self, outcome)

    def errors(self, outcome: Outcome, predicted: Predicted) -> Floats:
        """Return the observed rank less the expected one."""
        ranks = np.arange(len(outcome.classes))
        return (ranks @ super().errors(outcome, predicted))[:, None]


class OrdinalScoring(ClassScoring):
    metrics = (LOG_LOSS_OF_CLASSES, C_INDEX_OF_CLASSES)
    strength = C_INDEX_OF_CLASSES


class OrdinalCalibration(ClassCalibration):
    def _gradient(self, members: Floats, predicted: Predicted) -> Floats:
        # Each output moves some probability from one class to the next.
        moved = LOGIT.mean_slope(LOGIT.mean(predicted.linear[0]))
        return -moved * np.diff(members / predicted.mean[0].clip(SMALLEST_PROBABILITY), axis=0)


_LIKELIHOOD = OrdinalLikelihood()
PARTS = Parts(OrdinalReader(), _LIKELIHOOD, OrdinalScoring(), OrdinalCalibration(_LIKELIHOOD))
