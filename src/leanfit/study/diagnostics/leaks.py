"""Find a variable that may have been recorded after the outcome, or worked out from it.

A variable's *strength* is its score alone: R² for a number, and otherwise the AUROC or the C index.
docs/statistics.md lists the three signs of a leak, under "Findings after the fit".
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.values.levels import FEW_VALUES
from leanfit.data.wording import listing
from leanfit.families.family import Family
from leanfit.findings import Answer, Finding
from leanfit.methods.shared.marginal import marginal
from leanfit.methods.shared.training import Training
from leanfit.metrics.predicted import Predicted
from leanfit.study.problem import Problem
from leanfit.study.result import Choice

# The limits here are judgements. They raise a finding, and change no score or model.
STRONG = 0.9  # An honest variable seldom tells an amount or a time so well.
STRONG_FLAG = 0.95  # This is the limit for classes, from a variable of a few values.
STRONG_MARKER = 0.99  # An honest measurement often passes 0.95 for classes.
FLAG_SHARE = 0.1  # This share of the rows at one value, such as 0, makes an amount a flag too.
LEAD = 3  # A leak is so many times nearer to perfect than the next variable.
MOST_LEAKS = 5
PERFECT = 0.999
SEPARABLE_ROWS = 500  # So few rows can honestly fall into their classes, as species do.
MOST_NAMED = 3
MOST_SUBTRACTED = 10  # So many of the model's strongest numbers are paired.
ALIKE = 0.7  # Two columns that correlate so well may be one thing, measured at two times.
_ROWS_SUBTRACTED = 5_000
_MOST_SUSPECTS = 500  # A variable that so many others outdo cannot stand apart, and is not scored.


def leaks(problem: Problem, training: Training, choice: Choice, among: Bools) -> Iterator[Finding]:
    """Report the first sign of a leak. Only variables in `among` can be suspect on their own."""
    if not among.any():
        return
    strengths = _strength_of_each(problem, training)
    finding = (
        _strong_variables(problem, strengths, among)
        or _telling_difference(problem, choice, strengths)
        or _perfect_model(problem, choice)
    )
    if finding:
        yield finding


def _has_classes(problem: Problem) -> bool:
    return problem.family.scoring.strength.ranks and not problem.family.abilities.timed


def _strong_variables(problem: Problem, strengths: Floats, among: Bools) -> Finding | None:
    """Find a few variables that are very strong, and far stronger than all the others."""
    metric, table = problem.family.scoring.strength, problem.dataset.table
    strongest = np.argsort(-strengths, kind="stable")[: MOST_LEAKS + 1]
    shortfalls = np.append(1 - strengths[strongest], 0.5)  # Chance follows the last variable.
    gaps = [
        count
        for count in range(1, min(len(strongest), MOST_LEAKS) + 1)
        if LEAD * shortfalls[count - 1] < shortfalls[count]
    ]
    if not gaps:
        return None
    leaders, limit = strongest[: max(gaps)], STRONG
    if _has_classes(problem):  # One flag lowers the limit, as the rest may be worked out from it.
        limit = min(_limit_for_classes(table.values(table.variables[index])) for index in leaders)
    suspects = [index for index in leaders if among[index] and strengths[index] >= limit]
    if not suspects:
        return None
    names = [table.variables[index].name for index in suspects]
    seen = f"{names[0]} alone reaches {metric.label} {strengths[suspects[0]]:.2f}"
    others = "variable" if len(strengths) == 2 else "variables"
    return _known_before(names, f"{seen}, far above the other {others}")


def _perfect_model(problem: Problem, choice: Choice) -> Finding | None:
    metric, table = problem.family.scoring.strength, problem.dataset.table
    score = choice.held_out.scores.get(metric.name)
    too_few_rows = max(len(table.variables), SEPARABLE_ROWS if _has_classes(problem) else 0)
    if not (score and score.mean >= PERFECT and len(table) > too_few_rows and choice.model.names):
        return None
    seen = f"The model is nearly perfect ({metric.label} {score.mean:.3f})"
    return _known_before(list(choice.model.names[:MOST_NAMED]), seen)


def _known_before(names: list[str], seen: str) -> Finding:
    asked = f"{'Are' if len(names) > 1 else 'Is'} {listing(names)}"
    later = Answer(f"No, leave {'them' if len(names) > 1 else 'it'} out", {"drop": names})
    return Finding("leak", tuple(names), f"{seen}. {asked} known before the outcome?", (later,))


def _telling_difference(problem: Problem, choice: Choice, strengths: Floats) -> Finding | None:
    """Find two of the model's numbers that give the outcome away, though neither does alone.

    Age at last contact, less age, is the time of follow-up.
    """
    table, metric = problem.dataset.table, problem.family.scoring.strength
    rows, of_classes = problem.spaced_rows(_ROWS_SUBTRACTED), _has_classes(problem)
    innocent = {
        variable.name: variable
        for variable, strength in zip(table.variables, strengths, strict=True)
        if variable.kind == "numeric" and strength < STRONG
    }
    names = [name for name in choice.model.names if name in innocent][:MOST_SUBTRACTED]
    columns, suspects = {name: table.values(innocent[name])[rows] for name in names}, []
    for pair in combinations(names, 2):
        known = ~np.isnan(columns[pair[0]] - columns[pair[1]])
        if 2 * known.sum() < len(rows):
            continue
        later, earlier = sorted(pair, key=lambda name: -columns[name][known].mean())
        gap = (columns[later] - columns[earlier])[known]
        # Among many pairs, an honest one may be strong too. Unlike ones must be nearly perfect.
        limit = STRONG_MARKER
        if gap.var() < 2 * (1 - ALIKE) * min(columns[name][known].var() for name in pair):
            limit = _limit_for_classes(gap.round(9)) if of_classes else STRONG
        elif of_classes and len(table) <= SEPARABLE_ROWS:
            continue
        outcome = problem.dataset.outcome.take(rows[known])
        (strength,) = _strengths(problem.family, outcome, gap[:, None], np.arange(2))
        if strength >= limit:
            suspects.append((strength, later, earlier))
    if not suspects:
        return None
    strength, later, earlier = max(suspects)
    return Finding(
        "leak",
        (later, earlier),
        f"The difference between {later} and {earlier} alone reaches {metric.label} "
        f"{strength:.2f}, though neither column does. Are both known before the outcome?",
        tuple(Answer(f"No, leave {name} out", {"drop": [name]}) for name in (later, earlier)),
    )


def _limit_for_classes(values: Floats) -> float:
    """Return the strength at which this variable is suspect. Integer values are levels' codes."""
    _, counts = np.unique(values, return_counts=True)
    is_few = values.dtype.kind == "i" or len(counts) <= FEW_VALUES
    flag = is_few or counts.max() >= FLAG_SHARE * len(values)
    return STRONG_FLAG if flag else STRONG_MARKER


def _strength_of_each(problem: Problem, training: Training) -> Floats:
    """Return each variable's strength. Of very many, those that explain least count as 0."""
    starts, outcome = problem.layout.starts, training.outcome
    widths = np.diff(starts)
    if len(widths) <= _MOST_SUSPECTS:
        return _strengths(problem.family, outcome, training.x, starts)
    ranked = np.zeros(len(widths), bool)
    ranked[np.argsort(-marginal(training).r2[: len(widths)])[:_MOST_SUSPECTS]] = True
    x, alone = training.x[:, np.flatnonzero(ranked.repeat(widths))], np.zeros(len(widths))
    alone[ranked] = _strengths(problem.family, outcome, x, np.append(0, widths[ranked].cumsum()))
    return alone


def _strengths(family: Family, outcome: Outcome, x: Floats, starts: Ints) -> Floats:
    """Return each variable's strength alone, by least squares, for its best target."""
    x, residuals = x - x.mean(axis=0), family.likelihood.residuals(outcome).T
    lengths = np.einsum("ij,ij->j", x, x)
    coef = x.T @ residuals / np.where(lengths > 0, lengths, 1)[:, None]
    fitted = np.ascontiguousarray(x.T[starts[:-1], None] * coef[starts[:-1], :, None])
    for variable in np.flatnonzero(np.diff(starts) > 1):
        terms = x[:, starts[variable] : starts[variable + 1]]
        joint = np.linalg.lstsq(terms.T @ terms, terms.T @ residuals, 1e-10)[0]
        fitted[variable] = (terms @ joint).T
    if not family.scoring.strength.ranks:
        return fitted.var(axis=2).max(axis=1)  # This is the share of the residuals' unit variance.
    return np.nan_to_num(family.scoring.strength.scores(outcome, Predicted(fitted, family.link)))
