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
    """The model was fitted to `dataset`, and `slope` is the calibration slope of `held_out`."""
    if model.kind.abilities.probabilities:
        return replace(model, errors=errors_of(model, dataset, slope.mean if slope else 1.0))
    targets = range(len(model.targets))
    scatter = tuple(scatter_of(tested.target(one), held_out.target(one)) for one in targets)
    return replace(model, scatter=scatter)
