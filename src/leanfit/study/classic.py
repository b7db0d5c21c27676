"""The classic protocol, which reproduces a published nested lasso (docs/statistics.md).

Its preprocessing is in `data/recipe.py`, its penalties in `methods/classic_lasso.py`, and the
report's words for it in `report/text/protocols.py`.
"""

from collections.abc import Callable, Mapping

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.sizing import Unit, ladder
from leanfit.families.family import Family
from leanfit.methods.catalogue import CATALOGUE, CLASSIC_LASSO
from leanfit.methods.method import Method
from leanfit.methods.shared.path import Plan
from leanfit.metrics.predicted import Predicted
from leanfit.study.protocol import Protocol


class Classic(Protocol):
    """Candidates are fixed penalties, and each outer fold applies the rule to their scores."""

    methods = ("lasso",)
    impute = "iterative"
    repeats = 100
    catalogue: Mapping[str, Method] = {**CATALOGUE, "lasso": CLASSIC_LASSO}
    size_unit: Unit = "coefficients"
    fits_reference = False
    adjusts = False
    may_share_fits = False
    needs_signal = False
    fixes_size = False

    def sizes_in_a_fold(self, allowed: Floats, fitted: Callable[[], Floats]) -> Floats:
        """Return the `fitted` sizes, since a penalty sets no size beforehand."""
        return fitted()

    def sizes_shown(self, plan: Plan, sizes: Floats) -> list[float]:
        """Return round sizes, since the candidates' are means over the folds."""
        steps = plan.sizes if plan.sizing.is_priced else ladder(int(np.ceil(sizes.max())))
        return np.unique(np.append(sizes.min(), steps[steps >= sizes.min()])).tolist()

    def contenders(self, loss: Floats, size: Floats, among: Ints) -> Ints:
        """Return every candidate, even one that a smaller one beats."""
        return among

    def floor(self, score_of_no_model: float) -> float:
        """Return 0, so that a tolerance is a share of the best score itself."""
        return 0.0

    def pooled(self, family: Family, held_out: Predicted, test_fold: Ints) -> Predicted:
        """Remove the folds' own baselines, which would drown a model that is shrunk flat."""
        return family.scoring.across_folds(held_out, test_fold)
