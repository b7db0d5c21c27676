"""The terminal and the page open with the same answer."""

from dataclasses import dataclass

from leanfit.metrics.performance import Performance
from leanfit.model.display.equation import bends_and_pairs
from leanfit.model.display.labels import with_labels
from leanfit.report.state import is_best
from leanfit.report.text.confounds import in_every_model, within_batches
from leanfit.report.text.formats import amount, count, estimated, listing, point, sentences
from leanfit.report.text.measurements import needed
from leanfit.report.text.names import method_name, unseen_rows
from leanfit.study.result import Choice, Result, Verdict

_MOST_HEADLINE_NAMES, _MOST_NAMED_SHAPES = 10, 5
# Two shares of the gain that differ by less are not both worth stating. This is a judgement.
_NOTABLE_SHARE = 0.03
# These findings bear on the answer itself.
QUALIFYING = ("leak", "batch", "confounds-reverse", "few-events", "outlier")


@dataclass(frozen=True)
class StudyAnswer:
    claim: str  # The claim ends with its own punctuation.
    names: str = ""  # The claim may lead up to these names of variables.
    remarks: str = ""
    whole: bool = True  # If not, the page lists every column and shape below the headline.

    def __str__(self) -> str:
        return sentences(self.claim, self.names, self.remarks)


def baseline(result: Result) -> str:
    """Name what the row `none` stands for."""
    if result.dataset.confounds is not None:
        return f"{listing(in_every_model(result), 3)} alone"
    return "the kept variables alone" if result.choices["none"].model.variables else "no model"


def formal_baseline(result: Result) -> str:
    """Name the baseline as a paper would."""
    return baseline(result).replace("no model", "a model without variables")


def headline(result: Result, choice: Choice) -> str:
    return str(answer(result, choice))


def answer(result: Result, choice: Choice) -> StudyAnswer:
    """Say how well a rule's model did, with any doubt first, and name what it needs."""
    model = with_labels(choice.model, units=False)
    if len(model.names) <= len(result.choices["none"].model.names):
        return StudyAnswer(_nothing_chosen(result, choice))

    remarks, all_shapes_named = "", True
    if result.dataset.is_fixed:
        claim, remarks = _fixed(result, choice), bends_and_pairs(model, _MOST_NAMED_SHAPES)
    elif result.verdict == Verdict.NO_SIGNAL:
        claim = f"{_no_signal(result)} This rule's choice may be noise:"
    else:
        claim = f"{_doubt(result)}{_subject(result, choice)} {_achievement(result, choice)}:"
        remarks = _better_method(result, choice)
        if model.per_point is None:  # All numbers on a card are in steps, which needs no saying.
            shapes = bends_and_pairs(model, _MOST_NAMED_SHAPES)
            remarks, all_shapes_named = sentences(remarks, shapes), shapes == bends_and_pairs(model)

    names = model.names
    if result.dataset.blocks:
        names = tuple(result.dataset.labels.name(str(one)) for one in needed(result, choice))
    all_named = len(names) <= _MOST_HEADLINE_NAMES
    comma = "; " if any("," in name for name in names) else ", "
    listed = comma.join(names) if all_named else listing(names, _MOST_HEADLINE_NAMES)
    return StudyAnswer(
        claim=sentences(within_batches(result, choice), claim),
        names=f"{listed}." if remarks else listed,
        remarks=remarks,
        whole=all_named and all_shapes_named and names == choice.model.names,
    )


def _nothing_chosen(result: Result, choice: Choice) -> str:
    if result.verdict == Verdict.NO_SIGNAL:
        return _no_signal(result)
    beyond = f" beyond {listing(given)}" if (given := in_every_model(result)) else ""
    # The doubt is about the best model, which the rule "none" does not look at.
    doubt = "" if choice.rule.kind == "none" else _doubt(result)
    return f"{doubt}This rule keeps no variable{beyond}."


def _fixed(result: Result, choice: Choice) -> str:
    """State how well a model did that was fixed in advance."""
    metric, without = result.metric, result.choices["none"].judged.held_out
    score = choice.judged.held_out.scores[metric.name]
    doubt = f"{_no_signal(result)} " if result.verdict == Verdict.NO_SIGNAL else _doubt(result)
    beside = ", with the confounds," if choice.adjusted else ""
    return (
        f"{doubt}The fixed model's {metric.label} on {unseen_rows(result)}{beside} is "
        f"{estimated(score)}, "
        f"against {point(without.scores[metric.name], score)} for {baseline(result)}. It uses "
        f"{count(len(choice.model.names), 'variable')}:"
    )


def _no_signal(result: Result) -> str:
    target = listing(result.family.words.predicted(result.dataset.outcome), 4)
    kept = in_every_model(result)
    verdict = f"No signal: no model predicts {target} clearly better than its average"
    if kept:
        verdict = f"No other variable adds to {listing(kept)} in predicting {target}"
    elif result.dataset.is_fixed:
        verdict = verdict.replace("no model predicts", "this model does not predict", 1)
    elif result.settings.points:  # Only cards were tried, and they need more rows than lines do.
        verdict = verdict.replace("no model", "no card of points", 1)
    return f"{verdict} on {unseen_rows(result)}."


def _count_used(result: Result, choice: Choice) -> int:
    return len(needed(result, choice) if result.dataset.blocks else choice.model.names)


def _subject(result: Result, choice: Choice) -> str:
    """Start the claim, as in "5 of 11 variables"."""
    used, total = _count_used(result, choice), int(result.sizing.is_first.sum())
    noun = "measurement" if result.dataset.blocks else "variable"
    subject = f"{used:,} of {count(total, noun)}"
    if used == total:
        subject = f"The one {noun}" if used == 1 else f"All {count(total, noun)}"
    if result.sizing.is_priced:
        subject += f", costing {amount(choice.size)} of {amount(result.sizing.total)},"
    return subject


def _achievement(result: Result, choice: Choice) -> str:
    """End the claim, as in "keep 96% of the best model's gain on unseen rows"."""
    share, kept = choice.share_of_gain, in_every_model(result)
    verb, s = ("is", "s") if _count_used(result, choice) == 1 else ("are", "")
    over = f" over {listing(kept, 3)} alone" if kept else ""
    best = "the best model" if choice.model.per_point is None else "the best card"
    if _is_simply_the_best(result, choice):
        return f"make{s} {best}" + (" on later rows" if result.splits.forecast else "")
    if share is None or share <= 0:
        return f"{verb} chosen, but gain{s} nothing{over} on {unseen_rows(result)}"
    part = "all" if share >= 1 else f"{min(share, 0.99):.0%}"
    return f"keep{s} {part} of {best}'s gain{over} on {unseen_rows(result)}"


def _is_simply_the_best(result: Result, choice: Choice) -> bool:
    """Say whether the best model was asked for, or was picked anyway and saves no variable."""
    every = len(choice.model.names) == len(result.dataset.table.variables)
    return choice.rule.kind == "best" or (every and is_best(result, choice))


def _doubt(result: Result) -> str:
    doubt = f"there may be little or no gain over {baseline(result)}"
    if result.verdict != Verdict.TOO_FEW_UNITS:
        return f"Weak evidence: {doubt}. " if result.weak_evidence else ""
    if result.dataset.order is not None:
        return f"Too few periods to tell: unrelated series can move together, so {doubt}. "
    return f"Too few {'sites' if result.sites else 'groups'} to tell: {doubt}. "


def _better_method(result: Result, choice: Choice) -> str:
    """Mention a method that did better than the best model, which inner folds chose."""
    metric = result.metric
    if _is_simply_the_best(result, choice) or (choice.share_of_gain or 0) <= 0:
        return ""

    def gain(performance: Performance) -> float:
        without = result.choices["none"].judged.held_out.scores[metric.name].mean
        return metric.sign * (performance.scores[metric.name].mean - without)

    method = max(result.methods, key=lambda name: gain(result.methods[name]))
    own = gain(choice.judged.held_out)
    share = own / max(gain(result.methods[method]), own)
    if share > min(choice.share_of_gain or 0, 1) - _NOTABLE_SHARE:
        return ""
    return f"That is {share:.0%} of the gain of {method_name(method)}, which happened to do better."
