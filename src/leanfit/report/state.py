"""Describe where the page's controls stand, and the texts that follow them.

The page fits nothing. It holds every text and table for every rule, and shows those of its state.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from leanfit.study.result import Choice, Result
from leanfit.study.run import table_rules

# In place of a rule's name, this stands for a saved model, which no slider changes.
VALIDATED = "validated"
EXISTING = "existing"  # This likewise stands for the existing score that a model is compared with.
# This filter keeps a chart's rows of the chosen model.
OF_CHOSEN_MODEL = f"(datum.model == predictions || datum.model == '{VALIDATED}')"


@dataclass(frozen=True)
class State:
    """The position of each control. What several rules share goes by the first one's name."""

    rule: str
    # A row of the table names itself here. Any other rule names the first with the same final
    # model and the same held-out predictions.
    predictions: str
    model: str  # This is the first rule with the same final model.
    penalty: int = 0  # This is a step along the coefficient paths.
    resample: int = 0
    threshold: int = 50  # This is in percent.


@dataclass(frozen=True)
class LiveText:
    """A text that follows the controls. Each state field in `by` indexes `values` in turn."""

    by: tuple[str, ...]
    values: Any

    def at(self, state: State) -> str:
        found = self.values
        for name in self.by:
            found = found[getattr(state, name)]
        return str(found)


@dataclass(frozen=True)
class RulesShown:
    """The rules that the page offers. Many share a model or predictions, which it holds once."""

    choices: Mapping[str, Choice]  # These are the table's rows and the slider's positions.
    states: Mapping[str, State]

    @classmethod
    def of(cls, result: Result) -> Self:
        # What is shared goes by the first name, so the recommended rule leads.
        slider = () if result.dataset.is_fixed else result.tolerances
        rules = (result.recommended_choice, *result.choices.values(), *slider)
        choices = {choice.rule.name: choice for choice in rules}
        states = {}
        for name, choice in choices.items():
            predictions = next(n for n, c in choices.items() if _alike(c, choice))
            model = next(n for n, c in choices.items() if c.candidate == choice.candidate)
            # The table's rows keep their own curves, since they are drawn beside one another.
            states[name] = State(name, name if name in result.choices else predictions, model)
        return cls(choices, states)

    def by_model(self, texts: Mapping[str, str]) -> LiveText:
        """Make a text that follows the model, and is empty for those that have none."""
        return LiveText(("model",), {name: texts.get(name, "") for name in self.models})

    @property
    def in_order(self) -> dict[str, Choice]:
        """List the rules from the best model to none."""
        rules = table_rules(*(choice.rule for choice in self.choices.values()))
        return {rule.name: self.choices[rule.name] for rule in rules if rule.name in self.choices}

    @property
    def predictions(self) -> dict[str, Choice]:
        """Give the table's rows, and any other rule whose model or held-out predictions are new."""
        return {n: c for n, c in self.choices.items() if self.states[n].predictions == n}

    @property
    def models(self) -> dict[str, Choice]:
        """Give one rule for each distinct final model."""
        return {n: c for n, c in self.choices.items() if self.states[n].model == n}


def is_best(result: Result, choice: Choice) -> bool:
    """Say whether a rule picks what "best" does, on all rows and in every fold."""
    return _alike(choice, result.choices["best"])


def _alike(one: Choice, other: Choice) -> bool:
    """Say whether two rules have the same final model and the same held-out predictions."""
    first, second = one.predicted.linear, other.predicted.linear
    return one.candidate == other.candidate and (first is second or np.array_equal(first, second))
