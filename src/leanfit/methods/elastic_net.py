"""The elastic net (Zou and Hastie 2005) gives a model for each size.

As in glmnet, y is scaled to unit variance.
"""

from leanfit.arrays import Ints
from leanfit.methods.shared import lasso_path
from leanfit.methods.shared.path import Candidate, Path, Plan, grid_rows
from leanfit.methods.shared.training import Training, loss_of

# These are a judgement. They lie evenly between the ridge and the lasso.
L1_RATIOS = (0.2, 0.5, 0.8)
# The path has the lasso's grid while the first variables enter, and then every third λ of it.
FRACTIONS = lasso_path.FRACTIONS[[*range(24), *range(24, len(lasso_path.FRACTIONS), 3)]]


def _ratios(plan: Plan) -> tuple[float, ...]:
    """Return the l1 ratios. Classes get one, since three would take as long as all else."""
    return L1_RATIOS[1:2] if loss_of(plan.family).grouped else L1_RATIOS


def candidates(plan: Plan) -> tuple[Candidate, ...]:
    sizes = plan.sizes.tolist()
    return tuple(Candidate("elastic-net", k, k, ratio) for ratio in _ratios(plan) for k in sizes)


def fit(training: Training, wanted: Ints | None = None) -> Path:
    ratios = _ratios(training.plan)
    needed, places = grid_rows(wanted, len(ratios), len(training.plan.sizes))
    paths = [lasso_path.elastic_net(training, FRACTIONS, ratios[index]) for index in needed]
    parts = ((path, lasso_path.by_size(training, path)) for path in paths)
    return lasso_path.path_of(training, *parts).take(places)
