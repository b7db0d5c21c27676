"""What every family must put into words, with the defaults that most of them share."""

from abc import ABC, abstractmethod
from typing import Any, Protocol

from leanfit.arrays import Bools
from leanfit.data.labels import Labels
from leanfit.data.outcome import Outcome
from leanfit.expression.nodes import Value


class SavedModel(Protocol):
    """The fields of a model file that say what it predicts.

    The model's own class lies above the families, and so cannot be imported here.
    """

    @property
    def targets(self) -> tuple[str, ...]: ...
    @property
    def family(self) -> str: ...
    @property
    def negatives(self) -> tuple[str, ...]: ...
    @property
    def positive(self) -> str | None: ...
    @property
    def classes(self) -> tuple[str, ...]: ...
    @property
    def exposure(self) -> str | None: ...
    @property
    def floors(self) -> tuple[float | None, ...]: ...
    @property
    def follow_up(self) -> Any: ...
    @property
    def labels(self) -> Labels: ...


class Words(ABC):
    """How a family's outcome and its saved models are put into words.

    A *sum* is a linear predictor: the intercept plus the contributions of the variables.
    """

    kind: str  # This completes "The target ...".
    model_name: str  # This names the model, where no outcome is at hand for `model_of`.

    # These methods speak of an outcome.

    @abstractmethod
    def design(self, outcome: Outcome) -> list[str]:
        """Say in whole sentences what is predicted, by when, and how many rows had it."""

    def describe(self, outcome: Outcome) -> str:
        """Return what follows the number of rows, as in "508 events (death = 1)", or nothing."""
        return ""

    def observations(self, outcome: Outcome) -> str:
        """Summarise the observed outcome in a sentence for a paper."""
        if len(outcome.names) > 1:
            return ""
        y = outcome.values[:, 0]
        return f"The outcome had a mean of {rough(y.mean())} (SD {rough(y.std(ddof=1))})."

    def predicted(self, outcome: Outcome) -> list[str]:
        """Complete "How few variables predict ...", for each target."""
        return outcome.labels.names(outcome.names)

    def model_of(self, outcome: Outcome) -> str:
        """Complete "The model is a ..."."""
        return self.model_name

    def conventions(self, outcome: Outcome) -> str:
        """Name, for a paper, the choices in fitting and scoring on which programs differ."""
        return ""

    def facts(self, outcome: Outcome) -> dict[str, Any]:
        """Return the entries for `data` in the summary."""
        return {"positive": None, "events": None}

    def observed(self, outcome: Outcome) -> dict[str, Any]:
        """Return the columns of the outcome, to set beside held-out predictions."""
        suffixes = [f"_{name}" for name in outcome.names] if len(outcome.names) > 1 else [""]
        columns = zip(suffixes, outcome.values.T, strict=True)
        return {f"observed{suffix}": y for suffix, y in columns}

    def sides(self, outcome: Outcome) -> dict[str, Bools]:
        """Divide the rows by their outcome, for the columns of the table of participants."""
        above = outcome.values[:, 0] > outcome.average(outcome.values[:, 0])
        return {"up to its mean": ~above, "above its mean": above}

    # These methods speak of a saved model.

    @abstractmethod
    def meaning(self, model: SavedModel) -> str:
        """Say what a prediction is."""

    @abstractmethod
    def subjects(self, model: SavedModel) -> list[str]:
        """Say what each sum of the written equation is, as in "log odds of death"."""

    @abstractmethod
    def recipe(self, model: SavedModel) -> str:
        """Say in a sentence how the equation's sum, z, becomes a prediction, if that is needed."""

    def ratio(self, model: SavedModel) -> str | None:
        """Name e to the power of a coefficient, if it means anything."""
        return "odds ratio"

    def sum_names(self, model: SavedModel) -> list[str]:
        """Name each sum that the model file holds, in a word or two."""
        return ["the sum"]

    def as_shown(self, value: Value) -> Value:
        """Turn a number for each sum in the model file into one for each of the `subjects`."""
        return value


def target_name(model: SavedModel) -> str:
    """Return the label of the model's target, or else its name."""
    return model.labels.name(model.targets[0])


def rough(number: float, digits: int = 3) -> str:
    """Round to a few significant digits, but keep all of those before the point."""
    return f"{number:,.0f}" if 10**digits - 1 <= abs(number) < 1e15 else f"{number:z.{digits}g}"
