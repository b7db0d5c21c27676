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

MOST_NAMED, MOST_BENT = 10, 5
NOTABLE = 0.03  # Two shares of the gain that differ by less are not both worth stating.
# These findings bear on the answer itself.
QUALIFYING = ("leak", "batch", "confounds-reverse", "few-events", "outlier")


@dataclass(frozen=True)
class StudyAnswer:
    claim: str  # The claim ends with its own punctuation.
    names: str = ""  # The claim may lead up to these names of variables.
    remarks: str = ""
    whole: bool = True  # This is false if any list is cut short.

    def __str__(self) -> str:
        return sentences(self.claim, self.names, self.remarks)


def baseline(result: Result) -> str:
    """Name what the row `none` stands for."""
    if result.dataset.confounds is not None:
        return f"{listing(in_every_model(result), 3)} alone"
    return "the kept variables alone" if result.choices["none"].model.variables else "no model"


def formal_baseline(result: Result) -> str:
    return baseline(result).replace("no model", "a model without variables")


def headline(result: Result, choice: Choice) -> str:
    return str(answer(result, choice))


def answer(result: Result, choice: Choice) -> StudyAnswer:
    model, kept = with_labels(choice.model, units=False), result.choices["none"].model.names
    chooses, remarks, shapes_named = len(model.names) > len(kept), "", True
    if result.dataset.is_fixed and chooses:
        claim, remarks = _fixed(result, choice), bends_and_pairs(model, MOST_BENT)
    elif result.verdict == Verdict.NO_SIGNAL:
        if not chooses:
            return StudyAnswer(_no_signal(result))
        claim = f"{_no_signal(result)} This rule's choice may be noise:"
    elif not chooses:
        beyond = f" beyond {listing(given)}" if (given := in_every_model(result)) else ""
        doubt = "" if choice.rule.kind == "none" else _doubt(result)  # It is of the best model.
        return StudyAnswer(f"{doubt}This rule keeps no variable{beyond}.")
    else:
        claim = f"{_doubt(result)}{_subject(result, choice)} {_achievement(result, choice)}:"
        # All numbers on a card are in steps, so no shape needs naming.
        is_card = model.per_point is not None
        remarks = sentences(
            _rival(result, choice), "" if is_card else bends_and_pairs(model, MOST_BENT)
        )
        shapes_named = is_card or bends_and_pairs(model, MOST_BENT) == bends_and_pairs(model)
    claim = sentences(within_batches(result, choice), claim)
    named = model.names
    if result.dataset.blocks:
        named = tuple(result.dataset.labels.name(str(one)) for one in needed(result, choice))
    few = len(named) <= MOST_NAMED
    comma = "; " if any("," in name for name in named) else ", "
    names = comma.join(named) if few else listing(named, MOST_NAMED)
    whole = few and shapes_named and named == choice.model.names
    return StudyAnswer(claim, f"{names}." if remarks else names, remarks, whole)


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
    target, kept = (
        listing(result.family.words.predicted(result.dataset.outcome), 4),
        in_every_model(result),
    )
    verdict = f"No signal: no model predicts {target} clearly better than its average"
    if kept:
        verdict = f"No other variable adds to {listing(kept)} in predicting {target}"
    elif result.dataset.is_fixed:
        verdict = verdict.replace("no model predicts", "this model does not predict", 1)
    elif result.settings.points:  # Only cards were tried, and they need more rows than lines do.
        verdict = verdict.replace("no model", "no card of points", 1)
    return f"{verdict} on {unseen_rows(result)}."


def _used(result: Result, choice: Choice) -> int:
    return len(needed(result, choice) if result.dataset.blocks else choice.model.names)


def _subject(result: Result, choice: Choice) -> str:
    used, total = _used(result, choice), int(result.sizing.is_first.sum())
    noun = "measurement" if result.dataset.blocks else "variable"
    subject = f"{used:,} of {count(total, noun)}"
    if used == total:
        subject = f"The one {noun}" if used == 1 else f"All {count(total, noun)}"
    if result.sizing.is_priced:
        subject += f", costing {amount(choice.size)} of {amount(result.sizing.total)},"
    return subject


def _achievement(result: Result, choice: Choice) -> str:
    one, kept = _used(result, choice) == 1, in_every_model(result)
    share, s = choice.share_of_gain, "s" if one else ""
    over = f" over {listing(kept, 3)} alone" if kept else ""
    best = "the best model" if choice.model.per_point is None else "the best card"
    if _is_simply_the_best(result, choice):
        return f"make{s} {best}" + (" on later rows" if result.splits.forecast else "")
    if share is None or share <= 0:
        return (
            f"{'is' if one else 'are'} chosen, but gain{s} nothing{over} on {unseen_rows(result)}"
        )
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


def _rival(result: Result, choice: Choice) -> str:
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
    if share > min(choice.share_of_gain or 0, 1) - NOTABLE:
        return ""
    return f"That is {share:.0%} of the gain of {method_name(method)}, which happened to do better."
