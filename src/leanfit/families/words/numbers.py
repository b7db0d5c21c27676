"""The words for a measurement, a count or an amount."""

from typing import Any

import numpy as np

from leanfit.data.outcome import Outcome
from leanfit.data.wording import listing
from leanfit.families.words.base import SavedModel, Words, rough, target_name

# This is a judgement, which only names the model. Larger whole numbers are mostly money.
_LARGEST_MEAN_COUNT = 100


class RegressionWords(Words):
    kind = "is numeric"
    model_name = "linear regression"

    def design(self, outcome: Outcome) -> list[str]:
        if len(outcome.names) > 1:
            names = listing(self.predicted(outcome), len(outcome.names))
            return [f"The numbers {names} are predicted, from one list of variables."]
        y = outcome.values[:, 0]
        return [
            f"The number {outcome.labels.with_unit(outcome.names[0])} is predicted.",
            f"Its mean is {rough(y.mean())}, and its standard deviation {rough(y.std(ddof=1))}.",
        ]

    def meaning(self, model: SavedModel) -> str:
        return "the expected " + ", ".join(self.subjects(model))

    def subjects(self, model: SavedModel) -> list[str]:
        return [model.labels.with_unit(target) for target in model.targets]

    def recipe(self, model: SavedModel) -> str:
        floors = zip(model.labels.names(model.targets), model.floors, strict=False)
        return " ".join(
            f"A prediction of {target} below {floor:z.15g} is raised to {floor:z.15g}."
            for target, floor in floors
            if floor is not None
        )

    def ratio(self, model: SavedModel) -> None:
        return None

    def sum_names(self, model: SavedModel) -> list[str]:
        return list(model.targets)


class CountWords(Words):
    kind = "is a count or amount"
    model_name = "log-linear regression"

    def design(self, outcome: Outcome) -> list[str]:
        name, y = outcome.labels.with_unit(outcome.names[0]), outcome.values[:, 0]
        if outcome.exposure is None:
            return [
                f"The {self._noun(outcome)} {name} is predicted.",
                f"Its mean is {rough(y.mean())}.",
            ]
        unit = outcome.labels.name(outcome.columns["exposure"])
        rate = y.sum() / outcome.exposure.sum()
        return [
            f"The {self._noun(outcome)} {name} is predicted, in proportion to {unit}.",
            f"Over all rows it is {rough(rate)} per unit of {unit}.",
        ]

    def describe(self, outcome: Outcome) -> str:
        noun = "a count" if self._noun(outcome) == "count" else "an amount"
        exposure = outcome.columns.get("exposure")
        per = f" per unit of {outcome.labels.name(exposure)}" if exposure else ""
        return f"{self.predicted(outcome)[0]} as {noun}{per}"

    def _noun(self, outcome: Outcome) -> str:
        """Call small whole numbers a count, and any others an amount."""
        y = outcome.values[:, 0]
        is_small = outcome.exposure is not None or y.mean() < _LARGEST_MEAN_COUNT
        return "count" if is_small and (y == np.rint(y)).all() else "amount"

    def model_of(self, outcome: Outcome) -> str:
        return "Poisson regression" if self._noun(outcome) == "count" else self.model_name

    def conventions(self, outcome: Outcome) -> str:
        text = "The fit minimised the Poisson deviance, which assumes only that the mean is right."
        if exposure := outcome.columns.get("exposure"):
            text += f" The logarithm of {outcome.labels.name(exposure)} was an offset."
        return text

    def facts(self, outcome: Outcome) -> dict[str, Any]:
        return super().facts(outcome) | {"exposure": outcome.columns.get("exposure")}

    def meaning(self, model: SavedModel) -> str:
        return f"the expected {model.labels.with_unit(model.targets[0])}"

    def subjects(self, model: SavedModel) -> list[str]:
        per = "" if model.exposure is None else f" per unit of {model.labels.name(model.exposure)}"
        return [f"log of the expected {target_name(model)}{per}"]

    def recipe(self, model: SavedModel) -> str:
        times = "" if model.exposure is None else f"{model.labels.name(model.exposure)} × "
        return f"The expected {target_name(model)} is {times}exp(z)."

    def ratio(self, model: SavedModel) -> str:
        return "mean ratio" if model.exposure is None else "rate ratio"
