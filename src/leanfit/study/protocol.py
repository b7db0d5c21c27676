"""How a study sizes its candidates, compares them and scores its choice.

`Protocol` is leanfit's own way. `classic.py` overrides it where the classic protocol differs.
"""

from collections.abc import Callable, Mapping

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.design.sizing import Unit
from leanfit.families.family import Family
from leanfit.methods.catalogue import CATALOGUE
from leanfit.methods.method import Method
from leanfit.methods.shared.path import Plan
from leanfit.metrics.predicted import Predicted
from leanfit.study.rules import NO_MODEL

# Two methods that give the same model differ by their solvers' tolerance, a share of the loss.
SAME_LOSS = 1e-5


class Protocol:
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
    fits_reference
        Whether gradient boosting shows what linearity costs.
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
    fits_reference = True
    adjusts = True
    may_share_fits = True
    needs_signal = True
    fixes_size = True

    def sizes_in_a_fold(self, allowed: Floats, fitted: Callable[[], Floats]) -> Floats:
        """Return the sizes that rules see: those that were `allowed`, not those `fitted`."""
        return allowed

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


def best_of_each_size(loss: Floats, size: Floats, among: Ints) -> Ints:
    """Give the candidate with the lowest loss at each size, or the first of equals."""
    order = among[np.argsort(size[among], kind="stable")]
    opens = np.append(True, np.diff(size[order]) > 0)
    step = opens.cumsum() - 1
    lowest = np.minimum.reduceat(loss[order], np.flatnonzero(opens))
    tied = loss[order] <= lowest[step] * (1 + SAME_LOSS)
    return order[tied][np.append(True, np.diff(step[tied]) > 0)]


def frontier(loss: Floats, size: Floats, among: Ints) -> Ints:
    """Give the candidates that none of equal or smaller size beats, by rising size."""
    winners = best_of_each_size(loss, size, among)
    to_beat = np.append(np.inf, np.minimum.accumulate(loss[winners])[:-1])
    # A gain at the level of rounding, as when the fit is already exact, is no gain.
    winners = winners[loss[winners] < to_beat * (1 - SAME_LOSS) - 1e-15]
    return winners if winners[0] == NO_MODEL else np.append(NO_MODEL, winners)
