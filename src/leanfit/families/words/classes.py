"""The words for two classes, and for more with or without an order."""

from typing import Any

import numpy as np

from leanfit.arrays import Bools, Ints
from leanfit.data.labels import Labels
from leanfit.data.outcome import Outcome
from leanfit.data.wording import count, listing
from leanfit.expression.nodes import Value
from leanfit.families.words.base import SavedModel, Words, rough, target_name

_MOST_CLASSES_NAMED = 8


class BinaryWords(Words):
    kind = "has two classes"
    model_name = "logistic regression"

    def design(self, outcome: Outcome) -> list[str]:
        name, positive = outcome.names[0], str(outcome.positive)
        rows, events = len(outcome), outcome.events
        labels = outcome.labels
        other = outcome.negatives[0] if len(outcome.negatives) == 1 else "anything else"
        # Labels must not hide a wrong code.
        subject = f"The column {name}" if name in labels.columns else "It"
        sentences = [
            f"The probability {_of_event(labels, name, positive)} is predicted.",
            f"{subject} is {positive} in {events:,} of {count(rows, 'row')} "
            f"({rough(100 * events / rows, 2)}%), and {other} in {rows - events:,}.",
        ]
        if outcome.prevalence is not None:
            share = f"{outcome.prevalence * 100:.6g}%"
            sentences.append(f"Probabilities are stated for a population in which {share} have it.")
        return sentences

    def observations(self, outcome: Outcome) -> str:
        event = outcome.labels.coded(outcome.names[0], [str(outcome.positive)])
        share = rough(100 * outcome.events / len(outcome), 2)
        return f"The event ({event}) occurred in {outcome.events:,} ({share}%)."

    def describe(self, outcome: Outcome) -> str:
        event = outcome.labels.coded(outcome.names[0], [str(outcome.positive)])
        text = f"{count(outcome.events, 'event')} ({event})"
        if outcome.prevalence is None:
            return text
        return f"{text}, scored for a prevalence of {outcome.prevalence * 100:.6g}%"

    def facts(self, outcome: Outcome) -> dict[str, Any]:
        return {
            "positive": outcome.positive,
            "events": outcome.events,
            "prevalence": float(outcome.average(outcome.values[:, 0])),
        }

    def sides(self, outcome: Outcome) -> dict[str, Bools]:
        other = outcome.negatives[0] if len(outcome.negatives) == 1 else "any other"
        events = outcome.values[:, 0] == 1
        names = outcome.labels.values(outcome.names[0], [other, str(outcome.positive)])
        return dict(zip(names, (~events, events), strict=True))

    def meaning(self, model: SavedModel) -> str:
        return f"the probability {_of_event(model.labels, model.targets[0], str(model.positive))}"

    def subjects(self, model: SavedModel) -> list[str]:
        return [f"log odds {_of_event(model.labels, model.targets[0], str(model.positive))}"]

    def recipe(self, model: SavedModel) -> str:
        return "The probability is 1 / (1 + exp(−z))."


class _ClassWords(Words):
    def observations(self, outcome: Outcome) -> str:
        return f"The classes were {listing(_with_rows(outcome), len(outcome.classes))}."

    def facts(self, outcome: Outcome) -> dict[str, Any]:
        return super().facts(outcome) | {"classes": _rows_by_class(outcome)}

    def observed(self, outcome: Outcome) -> dict[str, Any]:
        return {"observed": np.array(outcome.classes, object)[_class_of_row(outcome)]}

    def sides(self, outcome: Outcome) -> dict[str, Bools]:
        names = outcome.classes_in_words
        return {name: outcome.values[:, 0] == index for index, name in enumerate(names)}

    def meaning(self, model: SavedModel) -> str:
        return f"the probability of each class of {target_name(model)}"


class MulticlassWords(_ClassWords):
    kind = "has several classes"
    model_name = "multinomial regression"

    def design(self, outcome: Outcome) -> list[str]:
        return [
            f"The probability of each of the {self.describe(outcome)} is predicted.",
            f"They have no order, and are {listing(_with_rows(outcome), _MOST_CLASSES_NAMED)}.",
        ]

    def describe(self, outcome: Outcome) -> str:
        return f"{len(outcome.classes)} classes of {self.predicted(outcome)[0]}"

    def subjects(self, model: SavedModel) -> list[str]:
        first, *others = _classes(model)
        return [f"log odds that {target_name(model)} is {c} rather than {first}" for c in others]

    def recipe(self, model: SavedModel) -> str:
        return (
            "A class's probability is its exp(z) over the sum of exp(z) for all classes; "
            f"z is 0 for {_classes(model)[0]}."
        )

    def sum_names(self, model: SavedModel) -> list[str]:
        return list(model.classes)

    def as_shown(self, value: Value) -> Value:
        # The file has a sum for every class, and the equation takes the first as its reference.
        return tuple(of_class - value[0] for of_class in value[1:])


class OrdinalWords(_ClassWords):
    kind = "has ordered classes"
    model_name = "proportional-odds regression"

    def design(self, outcome: Outcome) -> list[str]:
        (name,) = self.predicted(outcome)
        classes = len(outcome.classes)
        return [
            f"The probability of each of the {classes} ordered classes of {name} is predicted.",
            f"From the lowest, they are {listing(_with_rows(outcome), classes)}.",
        ]

    def describe(self, outcome: Outcome) -> str:
        lowest, *_, highest = outcome.classes_in_words
        (name,) = self.predicted(outcome)
        return f"{len(outcome.classes)} ordered classes of {name} ({lowest} to {highest})"

    def subjects(self, model: SavedModel) -> list[str]:
        return [f"log odds that {target_name(model)} is above {c}" for c in _classes(model)[:-1]]

    def recipe(self, model: SavedModel) -> str:
        return "The probability of being above a class is 1 / (1 + exp(−z))."

    def sum_names(self, model: SavedModel) -> list[str]:
        return [f"above {name}" for name in model.classes[:-1]]


def _classes(model: SavedModel) -> list[str]:
    return model.labels.values(model.targets[0], model.classes)


def _of_event(labels: Labels, target: str, positive: str) -> str:
    """Complete "the probability ..."."""
    if condition := labels.yes_means(target, positive):
        return f"of {condition}"
    return f"that {labels.name(target)} is {labels.value(target, positive)}"


def _class_of_row(outcome: Outcome) -> Ints:
    return outcome.values[:, 0].astype(np.int64)


def _rows_by_class(outcome: Outcome) -> dict[str, int]:
    rows = np.bincount(_class_of_row(outcome), minlength=len(outcome.classes)).tolist()
    return dict(zip(outcome.classes, rows, strict=True))


def _with_rows(outcome: Outcome) -> list[str]:
    names = outcome.classes_in_words
    sizes = _rows_by_class(outcome).values()
    return [f"{name} ({count(rows, 'row')})" for name, rows in zip(names, sizes, strict=True)]
