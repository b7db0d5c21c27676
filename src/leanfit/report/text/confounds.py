"""Describe the confounds of a study, and any column that perhaps should have been one."""

from dataclasses import dataclass

from leanfit.metrics.performance import Estimate
from leanfit.model.display.equation import Term, equation
from leanfit.model.display.labels import with_labels
from leanfit.model.fitted import Model
from leanfit.report.text.formats import (
    MOST_NAMES_IN_A_PAPER,
    estimated,
    listing,
    number,
    point,
    sentences,
)
from leanfit.report.text.names import unseen_rows
from leanfit.study.result import Choice, Result

MOST_EFFECTS = 12  # A screen or a sentence holds about this many.


@dataclass(frozen=True)
class AdjustedEffect:
    """One contrast of one variable, in one of the model's linear predictors."""

    variable: str
    contrast: str  # Examples are "per 10" and "M vs F".
    output: str  # This names the class or target, where there are several.
    effect: float  # This is the change in the linear predictor.
    ratio: float | None  # The effect's exponential is given only where it means something.

    @property
    def label(self) -> str:
        return f"{self.variable}, {self.contrast}" + (f" ({self.output})" if self.output else "")

    @property
    def shown(self) -> str:
        return number(self.effect if self.ratio is None else self.ratio)


def effect_name(model: Model) -> str:
    return model.kind.words.ratio(model) or "effect"


def adjusted_effects(choice: Choice) -> list[AdjustedEffect]:
    """List the effects beside the confounds, under the reader's labels."""
    return effects_of(with_labels(choice.adjusted.effects)) if choice.adjusted else []


def effects_of(model: Model) -> list[AdjustedEffect]:
    """List a model's effects, the strongest variable first.

    A curve has its upper against its lower quartile. A pair has no single effect.
    """
    whole = equation(model)
    summarised = {term.variable for term in whole.summaries}
    outputs = whole.subjects if whole.subjects[1:] and not whole.shared else ("",)

    def is_listed(term: Term) -> bool:
        return term.kind != "pair" and not (term.kind == "number" and term.variable in summarised)

    return [
        AdjustedEffect(term.variable, term.contrast, output, effect, ratio if whole.ratio else None)
        for term in filter(is_listed, whole.rows)
        for output, effect, ratio in zip(outputs, term.effect, term.ratios, strict=False)
    ]


def three_scores(result: Result, choice: Choice) -> dict[str, Estimate]:
    """Give the study's metric for the confounds alone, for both, and for the model that ships."""
    scored = {
        f"{listing(in_every_model(result), 3)} alone": result.choices["none"].judged,
        "with the chosen variables": choice.judged,
        "the model that ships": choice,
    }
    return {name: one.held_out.scores[result.metric.name] for name, one in scored.items()}


def in_every_model(result: Result) -> list[str]:
    """Name the confounds and the kept variables, which any gain is measured against."""
    dataset = result.dataset
    return dataset.labels.names([*dataset.confound_names, *result.choices["none"].model.names])


def scores_sentence(result: Result, choice: Choice) -> str:
    alone, both, ships = three_scores(result, choice).values()
    start = f"On {unseen_rows(result)}, the {result.metric.label} is {point(alone, both)} for "
    start += f"{listing(in_every_model(result), 3)} alone"
    if choice.model.names == result.choices["none"].model.names:
        return f"{start}, and no variable was added."
    return (
        f"{start}, {point(both)} with the chosen variables, and {point(ships, both)} for the model "
        "that ships, which needs no confound."
    )


def within_groups(result: Result) -> str:
    if not result.dataset.is_judged_within_groups:
        return ""
    group = result.dataset.labels.name(str(result.dataset.group_column))
    return (
        f"Scores with the confounds are within each held-out {group}: "
        "predictions were first made right on average there."
    )


def for_the_methods(result: Result) -> str:
    if result.dataset.confounds is None:
        return ""
    variables = result.dataset.confounds.variables
    curves = any(one.kind == "numeric" for one in variables)
    names = result.dataset.labels.names(result.dataset.confound_names)
    return sentences(
        f"Every model was adjusted for {listing(names, MOST_NAMES_IN_A_PAPER)}, which "
        "did not count in its size and had only a light ridge penalty that keeps a fit finite.",
        "A numeric confound entered as a restricted cubic spline." if curves else "",
        "The final model omits the confounds: its adjusted effects kept their proportions, and "
        "one level and one slope were refitted without the confounds, inside each fold.",
        within_groups(result),
    )


def for_the_results(result: Result, choice: Choice) -> str:
    if choice.adjusted is None:
        return ""
    alone, both, _ = three_scores(result, choice).values()
    text = (
        f"The {result.metric.label} was {estimated(alone)} for "
        f"{listing(in_every_model(result), MOST_NAMES_IN_A_PAPER)} alone"
    )
    if not (effects := adjusted_effects(choice)):
        return f"{text}."
    each = listing([f"{one.shown} for {one.label}" for one in effects], MOST_EFFECTS)
    return (
        f"{text}, and {estimated(both)} for the confounds and the model's variables together. "
        f"The adjusted {effect_name(choice.model)} was {each}."
    )


def within_batches(result: Result, choice: Choice) -> str:
    """Give the score within the levels of a column that accounts for most of the gain."""
    if not (batches := result.batches):
        return ""
    is_it = choice.candidate == result.recommended_choice.candidate
    column = result.dataset.labels.name(batches.column)
    return (
        f"Most of {'the' if is_it else 'the recommended model’s'} gain vanishes within each "
        f"{column}: there the {result.family.scoring.strength.label} is "
        f"{estimated(batches.within)}, against {point(batches.overall, batches.within)} overall."
    )
