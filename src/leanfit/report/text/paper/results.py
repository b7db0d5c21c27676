"""Write a paper's results, for whichever rule the reader chooses."""

from leanfit.methods.catalogue import FIXED
from leanfit.model.display.card import threshold_text
from leanfit.model.display.labels import with_labels
from leanfit.model.fitted import Model
from leanfit.report.text import confounds
from leanfit.report.text.answer import formal_baseline
from leanfit.report.text.comparisons import against_existing_score, how_sites_differ
from leanfit.report.text.formats import MOST_NAMES_IN_A_PAPER, count, estimated, listing, sentences
from leanfit.report.text.measurements import blocks_of
from leanfit.report.text.names import method_name, size_of, tuning_text
from leanfit.report.text.protocols import protocol_words
from leanfit.study.result import Choice, Result
from leanfit.study.rules import NO_MODEL
from leanfit.validation.validate import Validated
from leanfit.version import __version__


def results_text(result: Result, choice: Choice, validated: Validated | None = None) -> str:
    """Describe the rule and the model that it gave. `validated` is of the recommended model."""
    metric, model = result.metric.label, choice.model
    if len(model.targets) > 1:
        metric = f"mean {metric}"
    said = [f"We chose {_rule(result, choice, metric)}, and refitted it on all the data."]
    if result.dataset.is_fixed and model.names:
        said = ["We fitted the model to all the data."]
    if choice.rule.name != result.recommended:
        said.append("This rule was chosen after seeing the held-out results.")
    if not result.signal:
        said.append(
            f"No model was shown to predict unseen rows better than {formal_baseline(result)}."
        )
    scored = f"its {metric} was {estimated(choice.held_out.scores[result.metric.name])}"
    if slope := choice.held_out.calibration_slope:
        scored += f" and its calibration slope {estimated(slope)}"
    said += [
        _final_model(choice),
        _blocks(result, choice),
        _shapes(model),
        f"{'On later rows' if result.splits.forecast else 'In cross-validation'}, {scored}.",
    ]
    if choice.rule.name == result.recommended:
        said += [against_existing_score(result, "it", "was"), how_sites_differ(result)]
    said += [confounds.for_the_results(result, choice), confounds.within_batches(result, choice)]
    if model.threshold is not None:
        said.append(f"A risk of {threshold_text(model.threshold)} or more is flagged.")
    if validated and model != validated.model:
        said.append("This model was not scored on the test set.")
    elif validated and (tested := validated.performance.scores.get(result.metric.name)):
        said.append(f"On the test set, the final model's {metric} was {estimated(tested)}.")
    return sentences(*said, f"The analysis used leanfit {__version__}.")


def _final_model(choice: Choice) -> str:
    model, fitted = with_labels(choice.model, units=False), ""
    if choice.candidate != NO_MODEL and model.method != FIXED.name:
        tuned = f" ({tuning_text(model)})" if model.setting else ""
        fitted = f" came from {method_name(model.method)}{tuned}, and"
    uses = count(len(model.names), "variable") if model.names else "no variable"
    if 0 < len(model.names) <= MOST_NAMES_IN_A_PAPER:
        uses += f" ({listing(model.names, MOST_NAMES_IN_A_PAPER)})"
    return f"The final model{fitted} uses {uses}."


def _shapes(model: Model) -> str:
    if model.per_point is not None:
        return "It is a card of whole points."
    model = with_labels(model, units=False)
    bent = [f"{name} ({shape})" for name, shape in model.shapes.items() if shape != "line"]
    pairs = [" with ".join(pair.names) for pair in model.pairs]
    interactions = "interactions" if pairs[1:] else "an interaction"
    return sentences(
        f"The effect was not a straight line for {listing(bent, MOST_NAMES_IN_A_PAPER)}."
        if bent
        else "",
        f"The model has {interactions} of {listing(pairs, MOST_NAMES_IN_A_PAPER)}."
        if pairs
        else "",
    )


def _blocks(result: Result, choice: Choice) -> str:
    blocks = blocks_of(result, choice)
    noun = "blocks" if blocks[1:] else "block"
    return f"It needs the {noun} {listing(blocks, MOST_NAMES_IN_A_PAPER)}." if blocks else ""


def _rule(result: Result, choice: Choice, metric: str) -> str:
    rule = choice.rule
    if rule.kind == "none":
        return (
            f"the model with {'only the kept variables' if choice.model.names else 'no variable'}"
        )
    if rule.kind == "best":
        return f"the model with the best validation {metric}"
    if rule.kind == "max-size":
        limit = size_of(result, rule.value if result.sizing.is_priced else int(rule.value))
        return f"the model with the best validation {metric} among those with at most {limit}"
    if rule.kind == "one-se":
        return f"the smallest model within one standard error of the best validation {metric}"
    return protocol_words(result).tolerance_rule.format(
        kept=f"{100 - rule.value * 100:.10g}",
        metric=metric,
        baseline=formal_baseline(result),
        rule=rule.label,
    )
