"""Name the things that a report speaks of: sizes, rows, methods, rules and subgroups."""

from leanfit.data.labels import Labels
from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.methods.catalogue import CATALOGUE, FIXED
from leanfit.metrics.performance import Subgroup
from leanfit.model.fitted import Model
from leanfit.report.text.formats import amount, count, equals
from leanfit.study.decisions import Decisions
from leanfit.study.result import Choice, Result
from leanfit.validation.drift import SubgroupShifts

REFERENCE_LABEL = "gradient boosting"  # The methods are set against this black box.


def size_of(result: Result, size: float, noun: str = "") -> str:
    if result.sizing.is_priced:
        return f"a cost of {amount(size)}"
    return count(round(size), noun or result.sizing.label.removesuffix("s"))


def row_noun(outcome: Outcome) -> str:
    """Name what each row is, where it could be taken for a person."""
    return "row" if outcome.people is None else "visit"


def unseen_rows(result: Result) -> str:
    """Name the rows that the scores are from."""
    return "later rows" if result.splits.forecast else "unseen rows"


def method_name(name: str) -> str:
    return f"the {CATALOGUE[name].label} method"


def rule_label(choice: Choice) -> str:
    """Name a row of the table of results."""
    if choice.model.method == FIXED.name:
        return FIXED.label
    if choice.rule.kind == "none" and choice.adjusted:
        return "confounds and kept" if choice.model.variables else "confounds only"
    kept = choice.rule.kind == "none" and choice.model.variables
    return "kept only" if kept else choice.rule.label


def tuning_text(model: Model) -> str:
    """Say how a model was tuned. A method that only selects has just the penalty of its refit."""
    values = ", ".join(equals(name.replace("_", " "), one) for name, one in model.setting.items())
    if not values:
        return ""
    is_refitted = CATALOGUE[model.method].refits
    return f"refitted by ridge with {values}" if is_refitted else f"tuned to {values}"


def subgroup_name(part: Subgroup | Decisions | SubgroupShifts, labels: Labels) -> str:
    return f"{labels.name(part.column)} = {labels.value(part.column, part.level)}"


def mean_name(model: Model) -> str:
    """Say what `Shifts.mean_prediction` is."""
    labels, target = model.labels, model.targets[0]
    if model.kind.abilities.classes:
        return f"the mean chance of {labels.value(target, model.classes[-1])}"
    subject = f" of {labels.name(target)}" if model.targets[1:] else ""
    unit = f" per unit of {labels.name(model.exposure)}" if model.exposure else ""
    return f"the mean prediction{subject}{unit}"


def rows_text(outcome: Outcome, noun: str = "row") -> str:
    """Describe the rows, as in "918 rows, 508 events (HeartDisease = 1)"."""
    parts = [count(len(outcome), noun), family_of(outcome).words.describe(outcome)]
    if weights := outcome.columns.get("weights"):
        parts.append(f"weighted by {weights} (any survey strata are ignored)")
    return ", ".join(filter(None, parts))
