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
    """A way of fitting models, with what a study must know about it."""

    name: str
    module: str  # It is in this package, and has the functions `candidates` and `fit`.
    label: str
    suits: str = ""  # This tells a reader, in one line, when the method does well.
    hyperparameter: Literal["size", "components", "penalty"] = (
        "size"  # This names `Candidate.hyperparameter`.
    )
    variant: str | None = None  # This names `Candidate.variant`.
    selects: bool = True  # If not, its models need every variable.
    refits: bool = False  # The variables that it chooses are refitted under a ridge.
    spares: bool = False  # Its `fit` can fit only the candidates that are wanted.
    several_targets: bool = False
    suits_blocks: bool = True  # If not, a study with blocks tries it only when asked.
    adjusts: bool = True  # If not, it would shrink the confounds, or choose as if it had none.
    shapes: bool = False  # It can bend and pair its variables, and keep to their directions.
    l1_ratio: float | None = None  # Its path of coefficients, if any, is drawn at this ratio.

    def candidates(self, plan: "Plan") -> tuple["Candidate", ...]:
        """Return the keys of its models. Among equal sizes, the more penalised come first."""
        return _module(self.module).candidates(plan)

    def fit(self, training: "Training", wanted: Ints | None = None) -> "Path":
        """Fit one model for each candidate in order, or for each of those that are `wanted`."""
        code = _module(self.module)
        if wanted is None:
            return code.fit(training)
        return code.fit(training, wanted) if self.spares else code.fit(training).take(wanted)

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

        found = {"components": key.hyperparameter} if self.hyperparameter == "components" else {}
        if not (self.variant or self.hyperparameter == "penalty" or self.l1_ratio):
            return found
        mixed = {}
        if self.l1_ratio and key.variant:
            # The mix is set for a y of unit variance, and the two penalties scale differently.
            loss = loss_of(family)(observed(outcome))
            l1, l2 = key.variant, (1 - key.variant) * loss.l2_unit / loss.l1_unit
            penalty, mixed = penalty * (l1 + l2), {"l1_ratio": l1 / (l1 + l2)}
        if penalty > 0 and math.isfinite(penalty):
            name, values = self.penalty(family, np.array(penalty), len(outcome))
            found[name] = float(values)
        return found | mixed


@cache
def _module(name: str) -> Any:
    return import_module(f"leanfit.methods.{name}")
