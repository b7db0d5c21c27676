"""Put the learning curve, the alternatives and the added values into words."""

from leanfit.metrics.performance import Estimate
from leanfit.report.text.formats import (
    count,
    estimated,
    listing,
    named_or_counted,
    point,
    sentences,
)
from leanfit.report.text.names import unseen_rows
from leanfit.study.result import Alternative, LearningCurve, Result
from leanfit.study.what_if.learning import MATERIAL
from leanfit.validation.verdicts import excludes

OVERSTATED = "What to leave out was picked from all rows, so a loss may be overstated."
_SHARE_NAMES = {0.25: "a quarter", 0.5: "half", 1.0: "all"}
# The key is `LearningCurve.rising`.
_VERDICTS = {
    True: "Performance is still rising, so more {units} would probably help",
    False: "Performance has levelled off, so more {units} would do little for this model",
    None: "These rows cannot tell whether more {units} would help",
}


def training_units(result: Result) -> str:
    return "groups" if result.dataset.group_column and not result.splits.forecast else "rows"


def _scores(result: Result, curve: LearningCurve, verb: str) -> str:
    """Give a clause, as in "AUROC is 0.71 with half and 0.75 with all of the training rows"."""
    last = curve.points[-1].score
    scores = [f"{point(one.score, last)} with {_SHARE_NAMES[one.share]}" for one in curve.points]
    whose = "" if curve.rule == result.recommended else "the best model's "
    units = training_units(result)
    return f"{whose}{result.metric.label} {verb} {listing(scores)} of the training {units}"


def learning_reading(result: Result) -> str:
    if (curve := result.what_if.learning_curve) is None:
        return ""
    verdict = _VERDICTS[curve.rising].format(units=training_units(result))
    return f"{verdict}: {_scores(result, curve, 'is')}."


def change(result: Result, difference: Estimate) -> str:
    """Write a paired difference, as in "+0.012 (95% interval −0.003 to +0.027)"."""
    like = result.recommended_choice.judged.held_out.scores[result.metric.name]
    return estimated(difference, like, signed=True)


def last_doubling(result: Result, curve: LearningCurve) -> str:
    """Give the last change. A clear one can be too small to matter, which then needs saying."""
    small = f", which is under {MATERIAL:.0%} of the model's gain" if curve.rising is False else ""
    return change(result, curve.last_doubling) + small


def _is_clearly(result: Result, difference: Estimate, side: int) -> bool:
    """Say whether a difference is clearly better (side 1), or clearly worse (side −1)."""
    return excludes(difference, 0) and side * result.metric.sign * difference.mean > 0


def in_its_place(result: Result, alternative: Alternative) -> str:
    instead = result.dataset.labels.names(alternative.instead)
    return named_or_counted(instead, "other") if instead else "nothing"


def alternatives_reading(result: Result) -> str:
    found, name = result.what_if.alternatives, result.dataset.labels.name
    if not found:
        is_asked = result.settings.alternatives
        return "The model has no chosen variable to find an alternative for." if is_asked else ""
    needed = [one for one in found if _is_clearly(result, found[one].versus_recommended, -1)]
    spared = [
        f"{name(one)} ({in_its_place(result, own)} in its place)"
        for one, own in found.items()
        if one not in needed
    ]
    either = ("any one of " if needed[1:] else "") + listing(list(map(name, needed)), len(found))
    return sentences(
        f"A model of this size is clearly worse without {either}." if needed else "",
        f"No clear loss comes from leaving out {'any one of ' if spared[1:] else ''}"
        f"{listing(spared, len(found))}."
        if spared
        else "",
    )


def added_value_reading(result: Result) -> str:
    def said(marker: str, difference: Estimate) -> str:
        verdict = "no clear gain"
        if excludes(difference, 0):
            verdict = "a clear gain" if _is_clearly(result, difference, 1) else "a clear loss"
        return (
            f"Adding {result.dataset.labels.name(marker)} changes {result.metric.label} on "
            f"{unseen_rows(result)} by {change(result, difference)}, which is {verdict}."
        )

    return sentences(*(said(*one) for one in result.what_if.added_value.items()))


def for_a_paper(result: Result) -> str:
    """Give the methods and the results of these analyses, for the recommended model."""
    found, said = result.what_if, []
    if curve := found.learning_curve:
        trend = {True: "was still improving", False: "had levelled off", None: "was inconclusive"}
        said.append(
            f"In a learning curve, each fold's model was fitted anew to fewer "
            f"{training_units(result)} at its own tuning: "
            f"{_scores(result, curve, 'was')}. The curve "
            f"{trend[curve.rising]}. The last doubling changed {result.metric.label} by "
            f"{last_doubling(result, curve)}."
        )
    if found.alternatives:
        losses = [
            f"{change(result, one.versus_recommended)} without {result.dataset.labels.name(name)}"
            for name, one in found.alternatives.items()
        ]
        noun = "measurement" if result.dataset.blocks else "variable"
        said.append(
            f"We left out {count(len(losses), noun)} of the recommended model in turn, and chose "
            f"a model of at most its size again within each fold. {result.metric.label} changed "
            f"by {listing(losses, len(losses))}. {OVERSTATED}"
        )
    if found.added_value:
        gains = [
            f"{change(result, one)} with {result.dataset.labels.name(name)}"
            for name, one in found.added_value.items()
        ]
        said.append(
            "To measure added value, the model that was chosen without any new marker was "
            "refitted in each fold, alone and with each marker as an unpenalised term. On the same "
            f"held-out rows, {result.metric.label} changed by {listing(gains, len(gains))}."
        )
    return sentences(*said)
