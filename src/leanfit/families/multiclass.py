"""Classes in no order are predicted by multinomial regression, from one list of variables."""

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import Targets
from leanfit.data.values.levels import Levels
from leanfit.families.catalogue import MULTICLASS
from leanfit.families.classes import ClassCalibration, ClassLikelihood, ClassReader, ClassScoring
from leanfit.families.parts import Parts
from leanfit.metrics.classes import (
    AUROC_OF_CLASSES,
    BALANCED_ACCURACY,
    BRIER_OF_CLASSES,
    LOG_LOSS_OF_CLASSES,
)
from leanfit.metrics.predicted import Predicted
from leanfit.settings import Options


class MulticlassReader(ClassReader):
    family = MULTICLASS.name

    def claims(self, targets: Targets, options: Options) -> bool:
        column, *others = targets.columns.values()
        several = isinstance(column, Levels) and len(column.labels) > 2
        return several and not others and options.positive is None


class MulticlassLikelihood(ClassLikelihood):
    loss = "multinomial"
    link = MULTICLASS.link

    def outputs(self, outcome: Outcome) -> int:
        return len(outcome.classes)

    def rows_needed(self, outcome: Outcome, parameters: int, explained: float | None) -> int:
        # Each class but one has coefficients of its own.
        return super().rows_needed(outcome, parameters * (len(outcome.classes) - 1), explained)


class MulticlassScoring(ClassScoring):
    metrics = (LOG_LOSS_OF_CLASSES, AUROC_OF_CLASSES, BRIER_OF_CLASSES, BALANCED_ACCURACY)
    also_shown = (BALANCED_ACCURACY,)
    strength = AUROC_OF_CLASSES


class MulticlassCalibration(ClassCalibration):
    def _gradient(self, members: Floats, predicted: Predicted) -> Floats:
        return predicted.mean[0] - members


_LIKELIHOOD = MulticlassLikelihood()
PARTS = Parts(
    MulticlassReader(), _LIKELIHOOD, MulticlassScoring(), MulticlassCalibration(_LIKELIHOOD)
)
