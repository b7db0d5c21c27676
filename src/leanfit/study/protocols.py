"""A protocol says how a study sizes its candidates, compares them and scores its choice.

`StudyProtocol` is leanfit's own. `ClassicProtocol` overrides it to reproduce a published nested
lasso (docs/statistics.md, "The classic protocol"). That protocol's preprocessing is in
`data/recipe.py`, its penalties in `methods/classic_lasso.py`, and the report's words for it in
`report/text/protocols.py`.
"""

from collections.abc import Mapping

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.sizing import Unit, ladder
from leanfit.families.family import Family
from leanfit.methods.catalogue import CATALOGUE, CLASSIC_LASSO
from leanfit.methods.method import Method
from leanfit.methods.shared.path import Plan
from leanfit.metrics.predicted import Predicted
from leanfit.study.rules import frontier


class StudyProtocol:
    """Candidates are indexed by size, and rules choose among them by their gain over no model.

    Attributes
    ----------
    methods, impute, repeats
        The defaults of these options. No methods means all that suit the outcome, and None leaves
        the repeats to the table's shape.
    catalogue
        The methods that are fitted, by name.
    size_unit
        What a model's size counts, unless there are costs or blocks.
    uses_fitted_size
        Whether rules see the size that each fit came to, and not the size that it was allowed.
    fits_reference
        Whether gradient boosting is fitted too, to show what a simple model costs.
    adjusts
        Whether a study can have confounds.
    may_share_fits
        Whether the outer folds of a long table may serve as each other's inner folds.
    needs_signal
        Whether a model is recommended only if it beats no model.
    fixes_size
        Whether the final model's size is imposed on every outer fold, so that one model has one
        score. Otherwise each fold applies the rule for itself.
    """

    methods: tuple[str, ...] = ()
    impute = "mean"
    repeats: int | None = None
    catalogue: Mapping[str, Method] = CATALOGUE
    size_unit: Unit = "variables"
    uses_fitted_size = False
    fits_reference = True
    adjusts = True
    may_share_fits = True
    needs_signal = True
    fixes_size = True

    def sizes_shown(self, plan: Plan, sizes: Floats) -> list[float]:
        """Return the sizes at which the held-out score is drawn, from the candidates' sizes."""
        return np.unique(sizes).tolist()

    def contenders(self, loss: Floats, size: Floats, among: Ints) -> Ints:
        """Return those of the candidates `among` that a rule may choose."""
        return frontier(loss, size, among)

    def floor(self, score_of_no_model: float) -> float:
        """Return the score from which a tolerance measures the gain."""
        return score_of_no_model

    def pooled(self, family: Family, held_out: Predicted, test_fold: Ints) -> Predicted:
        """Return the predictions of all outer folds, as they are scored together."""
        return held_out


class ClassicProtocol(StudyProtocol):
    """Candidates are fixed penalties, and each outer fold applies the rule to their scores."""

    methods = ("lasso",)
    impute = "iterative"
    repeats = 100
    catalogue: Mapping[str, Method] = {**CATALOGUE, "lasso": CLASSIC_LASSO}
    size_unit: Unit = "coefficients"
    uses_fitted_size = True  # A penalty sets no size beforehand.
    fits_reference = False
    adjusts = False
    may_share_fits = False
    needs_signal = False
    fixes_size = False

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


# The keys are the values of the option `protocol`.
PROTOCOLS = {"default": StudyProtocol(), "classic": ClassicProtocol()}
