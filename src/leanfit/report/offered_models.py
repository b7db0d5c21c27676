"""The page offers each final model as an equation, a card, a calculator and a file."""

import gzip
from base64 import b64encode
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from leanfit.model.definition.fields import Categorical, Numeric
from leanfit.model.definition.levels import in_order
from leanfit.model.definition.shapes import number_text
from leanfit.model.display.card import Card, card, threshold_text
from leanfit.model.display.equation import Equation, equation
from leanfit.model.display.labels import with_labels
from leanfit.model.export.browser import recipe
from leanfit.model.file import encode
from leanfit.model.fitted import Model
from leanfit.model.prediction.intervals import bound_names, has_intervals
from leanfit.model.prediction.notes import note_rules
from leanfit.report.state import RulesShown
from leanfit.report.text.formats import capitalised

# A larger model gets no equation or calculator, since a part of one would mislead.
_MOST_EQUATION_VARIABLES = 80
_FILE_BYTES = 1_500_000  # All downloads together stay under this, to keep the page easy to send.
_FILE_VARIABLES = 15_000  # The file of a larger model is not even worth packing.


@dataclass(frozen=True)
class OfferedModel:
    model: Model
    equation: Equation | None
    card: Card | None
    recipe: Mapping[str, Any] | None  # The calculator computes from this.
    download: str | None  # This is the model file, gzipped, in base 64.


def offers(rules: RulesShown) -> dict[str, OfferedModel]:
    """Offer each distinct model. The smallest have the first claim on the room for downloads."""
    models = {name: choice.model for name, choice in rules.models.items()}
    bytes_left, offered = _FILE_BYTES, {}
    for name, model in sorted(models.items(), key=lambda item: len(item[1].variables)):
        may_fit = bytes_left > 0 and len(model.variables) <= _FILE_VARIABLES
        download = _packed(model) if may_fit else None
        bytes_left -= len(download or "")
        offered[name] = _offer(model, download if bytes_left >= 0 else None)
    return {name: offered[name] for name in models}


def _packed(model: Model) -> str:
    return b64encode(gzip.compress(encode(model), compresslevel=3, mtime=0)).decode()


def _offer(model: Model, download: str | None) -> OfferedModel:
    if len(model.variables) > _MOST_EQUATION_VARIABLES:
        return OfferedModel(model, None, None, None, download)
    points = card(model) if model.per_point is not None and model.variables else None
    return OfferedModel(model, equation(with_labels(model)), points, recipe(model), download)


@dataclass(frozen=True)
class CalculatorField:
    column: str
    hint: str = ""
    levels: tuple[str, ...] = ()  # A number has none.
    other_level: str | None = None  # This text stands for any level that the model does not know.
    separator: str = ""  # This joins the ticked levels, if several can be ticked.
    blank_label: str = "not measured"
    signed: bool = False  # A signed number needs a keyboard with a minus.
    may_be_blank: bool = True
    blank_code: str = ""  # This number may have meant "not measured" in training.
    models: list[str] = field(default_factory=list)  # These models need the field.


@dataclass(frozen=True)
class Calculator:
    """One form serves all models, so that what the reader typed survives a change of model."""

    models: tuple[str, ...]
    fields: tuple[CalculatorField, ...]  # Those of the recommended model come first.
    results: Mapping[str, str]  # Each column that `predict` adds has a label.
    bounds: Mapping[str, tuple[str, str]]  # Each prediction has two columns for its interval.
    with_intervals: tuple[str, ...]  # Only these models have intervals.
    probabilities: bool
    # Advice is looked up by model, column and reason.
    advice: Mapping[str, Mapping[str, Mapping[str, str]]]
    imputes: bool  # If so, `predict` fills blanks from columns that the form does not have.

    @classmethod
    def of(cls, offers: Mapping[str, OfferedModel]) -> Self:
        models = {name: offer.model for name, offer in offers.items() if offer.recipe}
        fields: dict[tuple[str, tuple[str, ...]], CalculatorField] = {}
        results: dict[str, str] = {}
        for name, model in models.items():
            for one in _fields(model):
                fields.setdefault((one.column, one.levels), one).models.append(name)
            results |= _result_labels(model)
        any_model = next(iter(offers.values())).model
        return cls(
            models=tuple(models),
            fields=tuple(fields.values()),
            results=results,
            bounds={output: bound_names(output) for output in any_model.outputs},
            with_intervals=tuple(name for name, model in models.items() if has_intervals(model)),
            probabilities=any_model.kind.abilities.probabilities,
            advice={name: _advice(model) for name, model in models.items()},
            imputes=any(model.imputation for model in models.values()),
        )


def _advice(model: Model) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for flag in note_rules(model):
        found.setdefault(flag.variable, {})[flag.reason] = flag.advice
    return found


def _fields(model: Model) -> Iterator[CalculatorField]:
    for one in model.variables:
        yield _number_field(model, one) if isinstance(one, Numeric) else _level_field(one)
    if model.exposure is not None:
        yield CalculatorField(model.exposure, "1 gives the rate per unit", may_be_blank=False)


def _number_field(model: Model, variable: Numeric) -> CalculatorField:
    low, high = variable.range
    specials = [one.number for one in variable.specials]
    hint = ", or ".join([f"{number_text(low)} to {number_text(high)}", *map(number_text, specials)])
    codes = model.labels.label(variable.name).values.items()
    hint = "; ".join([hint, *(f"{code} = {words}" for code, words in codes)])
    return CalculatorField(
        variable.name,
        hint,
        signed=min([low, *specials]) < 0,
        may_be_blank=not model.imputes(variable),
        blank_code=next((number_text(one.number) for one in variable.blank_codes), ""),
    )


def _level_field(variable: Categorical) -> CalculatorField:
    levels = tuple(in_order(variable))
    if variable.separator:
        return CalculatorField(
            variable.name, "tick all that apply", levels, separator=variable.separator
        )
    if variable.blank_means_no:
        return CalculatorField(variable.name, "", levels, blank_label="left blank")
    other = "(another level)"
    while other in variable.levels:
        other += "?"
    return CalculatorField(variable.name, "", levels, None if variable.nearest else other)


def _result_labels(model: Model) -> dict[str, str]:
    if model.kind.abilities.classes:
        labels = {"prediction": f"Likeliest {model.labels.name(model.targets[0])}"}
        chances = (
            f"Chance of {one}" for one in model.labels.values(model.targets[0], model.classes)
        )
        return labels | dict(zip(model.outputs, chances, strict=True))
    if len(model.targets) > 1:
        expected = (f"Expected {model.labels.with_unit(target)}" for target in model.targets)
        return dict(zip(model.outputs, expected, strict=True))
    points = {} if model.per_point is None else {"points": "Points"}
    labels = points | {"prediction": capitalised(model.meaning.removeprefix("the "))}
    if model.threshold is not None:
        labels["decision"] = f"Decision, at a threshold of {threshold_text(model.threshold)}"
    return labels
