"""Write a paper's methods from the settings that the study used."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from platform import python_version

import numpy as np

from leanfit.data.checking.order import order_name
from leanfit.data.table import BLANK, FEWEST_NAMED_ROWS
from leanfit.methods.catalogue import CATALOGUE, FIXED
from leanfit.report.text import confounds, what_if
from leanfit.report.text.answer import formal_baseline
from leanfit.report.text.formats import (
    MOST_NAMES_IN_A_PAPER,
    count,
    listing,
    named_or_counted,
    sentences,
)
from leanfit.report.text.measurements import selection_never_varies
from leanfit.report.text.paper.follow_up import cases, follow_up
from leanfit.report.text.protocols import protocol_words
from leanfit.study.result import Result, Verdict
from leanfit.study.scoring.scorer import FEW_REPEATS, resamples_of
from leanfit.study.scoring.slope_test import SECOND_LOOK
from leanfit.study.verdict import CLEAR, SIGNAL
from leanfit.validation.validate import Validated
from leanfit.version import __version__

_SHAPE_PHRASES = {
    "auto": "a line, a logarithm or a piecewise-linear curve, as the training rows supported",
    "line": "a straight line",
    "log": "a logarithm",
    "curve": "a piecewise-linear curve",
    "steps": "steps between round cut points",
}


def versions() -> str:
    libraries = (f"{name} {version(name)}" for name in ("numpy", "numba", "scikit-learn", "pandas"))
    return f"leanfit {__version__}, Python {python_version()}, {', '.join(libraries)}"


def methods_text(result: Result, validated: Validated | None = None) -> str:
    """Say what was done, whichever rule the reader chooses. Each line is a paragraph."""
    paragraphs = (
        (_rows(result), _held_back(result, validated), _sampling(result), _preparation(result)),
        (_models(result), _shapes(result), result.family.words.conventions(result.dataset.outcome)),
        (confounds.for_the_methods(result),),
        (_cross_validation(result), _uncertainty(result), _signal(result), _stability(result)),
        (what_if.for_a_paper(result),),
    )
    return "\n".join(filter(None, (sentences(*parts) for parts in paragraphs)))


def _rows(result: Result) -> str:
    dataset, size, name = result.dataset, result.sample_size, result.dataset.labels.name
    outcome, words, rows = dataset.outcome, result.family.words, cases(dataset.outcome)
    person = outcome.timeline.person if outcome.timeline else None
    if dataset.group_column not in (None, person) and dataset.groups is not None:
        groups = count(dataset.groups.max() + 1, "group")
        rows += f" in {groups} ({name(str(dataset.group_column))})"
    variables = count(len(dataset.table.variables), "candidate variable")
    targets = listing(words.predicted(outcome), MOST_NAMES_IN_A_PAPER)
    text = sentences(
        f"We analysed {rows} to predict {targets} from {variables}.",
        words.observations(outcome),
        follow_up(outcome),
    )
    if dataset.rows_dropped:
        text += f" We excluded {count(dataset.rows_dropped, 'row')} without a usable outcome."
    if aside := [
        f"{name(n)} ({kind})" for n, kind in dataset.set_aside.items() if kind != "groups"
    ]:
        text += f" We set aside {named_or_counted(aside, 'column')}."
    if size.rows_needed is None:
        return f"{text} The candidates outnumbered the rows, so no formula for sample size applied."
    source = "the criteria of Riley et al. ask" if size.by_riley else "a rough rule asks"
    return (
        f"{text} For {count(size.parameters, 'candidate parameter')}, {source} for "
        f"{count(size.rows_needed, 'row')}, {size.basis}."
    )


def _sampling(result: Result) -> str:
    outcome = result.dataset.outcome
    if outcome.prevalence is not None:
        return (
            "Models were fitted to the sample as it was, and their intercepts shifted to a "
            f"prevalence of {outcome.prevalence * 100:.6g}%; scores and calibration were "
            "weighted to it."
        )
    if outcome.weights is None:
        return ""
    weights = outcome.labels.name(outcome.columns["weights"])
    return (
        f"Sampling weights ({weights}) entered the fits, the scores and the "
        "description of the participants. Survey strata were ignored."
    )


def _held_back(result: Result, validated: Validated | None) -> str:
    if validated is None:
        return ""
    rows = f"{cases(validated.outcome)} ({', '.join(result.settings.test)})"
    return f"We kept a further {rows} out of the study, as a test set."


def _preparation(result: Result) -> str:
    settings, dataset = result.settings, result.dataset
    table, words = dataset.table, protocol_words(result)
    name, said = dataset.labels.name, []
    if coded := [
        f"{' or '.join(codes)} in {name(one)}" for one, codes in dataset.missing_codes.items()
    ]:
        said.append(f"We took {listing(coded)} to mean a missing value.")
    if table.numbers.size:
        said.append("Numeric variables were standardised.")
    if table.numbers.size and dataset.recipe.follows_the_values:
        said.append(
            "A value that recurred and stood apart from the rest of its variable, as a code does, "
            "had an effect of its own, and an isolated extreme value was winsorised."
        )
    if table.codes.size:
        coding = words.levels.format(pool_below=FEWEST_NAMED_ROWS)
        said.append(f"Categorical variables entered as {coding}.")
    if scales := [name(one.name) for one in table.variables if one.scale]:
        said.append(
            f"The ordered answers of {named_or_counted(scales, 'variable')} were taken as numbers, "
            "by their rank, with an indicator for any answer off the scale."
        )
    if ticks := [name(one.name) for one in table.variables if one.ticks]:
        said.append(
            f"In {named_or_counted(ticks, 'variable')}, where a row could give several answers, "
            "each answer had an indicator."
        )
    blank_numbers, blank_levels = np.isnan(table.numbers).any(), (table.codes == BLANK).any()
    if blank_numbers:
        filling = "the mean" if settings.impute == "mean" else "chained linear regressions"
        said.append(f"Missing numbers were imputed by {filling}{words.indicator}.")
    if blank_levels:
        said.append("A missing category was a level of its own.")
    if not (blank_numbers or blank_levels):
        said.append("No value of a variable was missing.")
    return sentences(*said, "All preparation was learned from the training rows of each fit.")


def _models(result: Result) -> str:
    dataset, settings = result.dataset, result.settings
    family, methods = result.family, [CATALOGUE[name] for name in settings.methods]
    if methods == [FIXED]:
        return (
            f"We fitted a {family.words.model_of(dataset.outcome)} with all these variables, "
            "which were fixed in advance, under a light ridge penalty that keeps it finite."
        )
    labels = listing([method.label for method in methods], MOST_NAMES_IN_A_PAPER)
    labels = f"{len(methods)} methods ({labels})" if methods[1:] else f"the {labels} method"
    text = f"We fitted {family.words.model_of(dataset.outcome)} models by {labels}"
    for name, penalties in Counter(one.method for one in result.candidates if one.fixed).items():
        text += f", at {penalties} {CATALOGUE[name].label} penalties"
    has_classes = family.abilities.probabilities and not family.abilities.timed
    text += ", without class weights or resampling of the classes." if has_classes else "."
    if refitted := [method.label for method in methods if method.refits]:
        selectors = f"the {listing(refitted)} {'methods' if refitted[1:] else 'method'}"
        text += (
            f" Variables selected by {selectors} were refitted under a light ridge "
            "penalty, which was tuned too."
        )
    eligibility = protocol_words(result).eligibility.format(loss=family.scoring.proper_loss.label)
    return sentences(text, *_selection(result)) + eligibility


def _selection(result: Result) -> Iterator[str]:
    """Say what every model had to include, and how its size was counted."""
    dataset = result.dataset
    if dataset.keep is not None and dataset.keep.any():
        kept = [dataset.table.variables[index].name for index in np.flatnonzero(dataset.keep)]
        given = named_or_counted(dataset.labels.names(kept), "given variable")
        yield f"Every model included {given}."
    if dataset.blocks:
        yield (
            "Variables that are measured together formed blocks "
            f"({named_or_counted(list(dataset.blocks), 'block')}), each of which counted once in "
            "a model's size."
        )
    several_targets = len(dataset.outcome.names) > 1
    if "stepwise" in result.settings.methods and (dataset.blocks or several_targets):
        penalty = ", and gave each block its own ridge penalty" if dataset.blocks else ""
        yield f"Stepwise selection followed several sets at once{penalty}."
        if several_targets:
            yield "All targets shared one set."
    if result.sizing.is_priced:
        yield "A model's size was the total cost of its variables."
    elif result.sizing.unit == "coefficients":
        yield "A model's size was its number of non-zero coefficients."


def _shapes(result: Result) -> str:
    settings = result.settings
    shaping = [CATALOGUE[name].label for name in settings.methods if CATALOGUE[name].shapes]
    if not shaping:
        return "Every number entered as a straight line, with no interactions."
    constraints = result.constraints
    names = result.dataset.labels.names([one.name for one in result.dataset.table.variables])
    said = []
    for shape, words in _SHAPE_PHRASES.items():
        if own := [
            name for name, its in zip(names, constraints.shapes, strict=True) if its == shape
        ]:
            every = len(own) == sum(its is not None for its in constraints.shapes)
            said.append(f"{'each number' if every else named_or_counted(own, 'number')} as {words}")
    taker = "The model" if result.dataset.is_fixed else f"The {listing(shaping)} method"
    text = f"{taker} took {listing(said)}." if said else ""
    if pairs := [f"{names[a]} with {names[b]}" for a, b in constraints.pairs]:
        text += f" It was asked to pair {listing(pairs, MOST_NAMES_IN_A_PAPER)}."
    if constraints.any_pair:
        text += " Products of two variables in a model could enter it."
    for sign, way in (1, "rise"), (-1, "fall"):
        if own := [names[index] for index in np.flatnonzero(constraints.directions == sign)]:
            text += f" The prediction could only {way} with {named_or_counted(own, 'variable')}."
    if constraints.points:
        text += f" Each variable gave whole points, from 0 to at most {constraints.points}."
    return f"{text} All of this was learned from the training rows of each fit.".strip()


def _cross_validation(result: Result) -> str:
    dataset, settings = result.dataset, result.settings
    outer = f"{settings.folds} outer folds"
    if settings.splitter:
        outer = f"outer folds from {settings.splitter}"
    elif settings.repeats > 1:
        outer += f", repeated {settings.repeats} times"
    text = (
        f"Performance was estimated by nested cross-validation ({outer}; {settings.inner_folds} "
        f"inner folds; seed {settings.seed})"
    )
    if settings.methods == (FIXED.name,):
        text = f"Performance was estimated by cross-validation ({outer}; seed {settings.seed})."
    else:
        text += protocol_words(result).nesting
    if any(finding.kind == "family" for finding in result.findings):
        text += " The kind of regression had been chosen beforehand, by cross-validation."
    if result.splits.forecast:
        text += (
            f" Folds, inner and outer, were consecutive periods in {order_name(dataset)}, each "
            f"predicted from earlier rows only; {len(result.tested.table):,} of the "
            f"{len(dataset.table):,} rows were predicted."
        )
    elif not settings.splitter and result.stratified:
        text += " Folds were stratified by outcome."
    if dataset.groups is not None:
        together = "Rows of one group" if dataset.group_column else "Identical rows"
        if dataset.outcome.people is not None:
            together = "The visits of one person"
        text += f" {together} stayed on one side of every split."
    return text


def _uncertainty(result: Result) -> str:
    settings, resamples = result.settings, resamples_of(len(result.tested.table))
    units = "rows" if result.dataset.groups is None else "groups"
    pooled = "Held-out predictions were pooled over the folds."
    within = other_variance = ""
    if settings.repeats > 1:
        pooled = "Held-out predictions were pooled within each repeat, and their scores averaged."
        other_variance = " plus the variance between repeats"
    if settings.repeats <= FEW_REPEATS and not result.splits.forecast:
        other_variance += (
            ", or Nadeau and Bengio's corrected variance across folds if that was larger"
        )
    if result.splits.forecast:
        units = "periods"
    if result.sites:
        units = f"{result.site_noun}s"
        within = (
            f"Measures of ranking and the calibration slope compared rows only within a "
            f"{result.site_noun}, and were averaged over the {units}."
        )
    intervals = (
        f"The 95% intervals used the variance over {resamples} bootstrap resamples of the "
        f"{units}{other_variance}. Those of the scores were computed on a logit or log scale, "
        "and then widened for the optimism of the final model."
    )
    return sentences(pooled, within, intervals)


def _signal_test(result: Result) -> str:
    dataset, units, details = result.dataset, "rows", []
    if dataset.order is not None:
        units = "points in time"
        details.append("Serial correlation was first removed from both.")
        if dataset.groups is not None:
            details.append("Groups were also taken as the units, and the smaller z counted.")
        details.append(
            "The later half of the periods was also tested alone, and counted if its z was "
            f"larger after subtracting {SECOND_LOOK:g}."
        )
    elif dataset.groups is not None:
        units = "groups"
        details.append(
            "The slope was taken within groups only."
            if dataset.is_judged_within_groups
            else "The slope was taken across all rows and within groups, and the larger z counted."
        )
    return sentences(
        f"To test for a signal, the held-out errors of {formal_baseline(result)} were regressed on "
        "how far each fold's own best model departed from it, with a standard error that took the "
        f"{units} as independent units.",
        *details,
        f"We required z > {SIGNAL:g}, or a 95% interval that showed a gain, and called the "
        f"evidence weak unless z > {CLEAR:g} and the held-out score improved.",
        "The units were too few to tell, so the model is given without that support."
        if result.verdict == Verdict.TOO_FEW_UNITS
        else "",
    )


def _signal(result: Result) -> str:
    said = []
    if result.needs_signal:
        said.append(_signal_test(result))
    if result.p_value is not None:
        said.append(
            f"Against {count(result.settings.permutations, 'shuffle')} of the outcome, "
            f"the signal had p = {result.p_value:.2g}."
        )
    return sentences(*said)


def _stability(result: Result) -> str:
    if all(
        selection_never_varies(result, one)
        for one in (*result.choices.values(), *result.tolerances)
    ):
        return ""
    return (
        f"Stability was the frequency of selection in {result.settings.resamples} bootstrap "
        "refits, summarised by the index of Nogueira et al., with the agreement by chance capped "
        "at one half."
    )
