"""A `Method` describes itself, and loads its code only when that is first needed."""

import math
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from leanfit.arrays import Floats, Ints

if TYPE_CHECKING:
    from leanfit.data.outcome import Outcome
    from leanfit.families.family import Family
    from leanfit.methods.shared.components import Components
    from leanfit.methods.shared.path import Candidate, Path, Plan
    from leanfit.methods.shared.training import Training


@dataclass(frozen=True)
class Method:
    """A method is a way of fitting models, with what a study must know about it.

    Attributes
    ----------
    name, label
        Its name in options and files, and its name in prose.
    module
        The module of this package that has its functions `candidates` and `fit`.
    suits
        One line that tells a reader when it does well.
    hyperparameter, variant
        What those two fields of its candidates mean.
    selects
        Whether it selects variables. If not, its models need them all.
    refits
        Whether the variables that it selects are refitted under a ridge.
    fits_on_demand
        Whether its `fit` takes the candidates that are wanted, and saves the work of the others.
    several_targets
        Whether it can fit several targets at once.
    suits_blocks
        Whether a study with blocks tries it without being asked.
    adjusts
        Whether it can adjust for confounds. If not, it would shrink them, or select as if there
        were none.
    shapes
        Whether it can bend and pair variables, and keep to their directions.
    l1_ratio
        The ratio at which its path of coefficients is drawn, if it has one.
    """

    name: str
    module: str
    label: str
    suits: str = ""
    hyperparameter: Literal["size", "components", "penalty"] = "size"
    variant: str | None = None
    selects: bool = True
    refits: bool = False
    fits_on_demand: bool = False
    several_targets: bool = False
    suits_blocks: bool = True
    adjusts: bool = True
    shapes: bool = False
    l1_ratio: float | None = None

    def candidates(self, plan: "Plan") -> tuple["Candidate", ...]:
        """Return the keys of its models. Among equal sizes, the more penalised come first."""
        return _module(self.module).candidates(plan)

    def fit(self, training: "Training", wanted: Ints | None = None) -> "Path":
        """Fit one model for each candidate in order, or for each of those that are `wanted`."""
        code = _module(self.module)
        if wanted is None:
            return code.fit(training)
        if self.fits_on_demand:
            return code.fit(training, wanted)
        return code.fit(training).take(wanted)

    def describe(self, training: "Training", count: int) -> "Components":
        """Return the first `count` components, or as many as there are, if the method has any."""
        return _module(self.module).describe(training, count)

    def penalty(self, family: "Family", lambdas: Floats, rows: int) -> tuple[str, Floats]:
        """Return scikit-learn's name for the penalty, and its value at each λ for so many rows."""
        from leanfit.methods.shared.training import loss_of

        loss = loss_of(family)
        return loss.penalty_name, loss.hyperparameter(lambdas, rows, bool(self.l1_ratio))

    def setting(
        self, key: "Candidate", penalty: float, family: "Family", outcome: "Outcome"
    ) -> dict[str, float]:
        """Return what scikit-learn needs to refit a candidate with λ = `penalty` on these rows."""
        from leanfit.methods.shared.training import loss_of, observed

        setting = {"components": key.hyperparameter} if self.hyperparameter == "components" else {}
        if not (self.variant or self.hyperparameter == "penalty" or self.l1_ratio):
            return setting
        mixed = {}
        if self.l1_ratio and key.variant:
            # The ratio applied to the rescaled y, and the two penalties scale differently with y.
            loss = loss_of(family)(observed(outcome))
            l1, l2 = key.variant, (1 - key.variant) * loss.l2_unit / loss.l1_unit
            penalty, mixed = penalty * (l1 + l2), {"l1_ratio": l1 / (l1 + l2)}
        if penalty > 0 and math.isfinite(penalty):
            name, values = self.penalty(family, np.array(penalty), len(outcome))
            setting[name] = float(values)
        return setting | mixed


@cache
def _module(name: str) -> Any:
    return import_module(f"leanfit.methods.{name}")
