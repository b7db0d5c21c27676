"""Give a model the kind of intervals that suit its outcome."""

from msgspec.structs import replace

from leanfit.data.outcome import Outcome
from leanfit.data.table import Dataset
from leanfit.metrics.performance import Estimate
from leanfit.metrics.predicted import Predicted
from leanfit.model.definition.fields import AnyModel
from leanfit.study.uncertainty.errors import errors_of
from leanfit.study.uncertainty.scatter import scatter_of


def with_intervals(
    model: AnyModel, dataset: Dataset, tested: Outcome, held_out: Predicted, slope: Estimate | None
) -> AnyModel:
    """Return the model with what its intervals need.

    The model was fitted to `dataset`. `held_out` predicts the `tested` rows, and has the
    calibration slope `slope`.
    """
    if model.kind.abilities.probabilities:
        return replace(model, errors=errors_of(model, dataset, slope.mean if slope else 1.0))
    targets = range(len(model.targets))
    scatter = tuple(scatter_of(tested.target(index), held_out.target(index)) for index in targets)
    return replace(model, scatter=scatter)
