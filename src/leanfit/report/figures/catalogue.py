"""List the figures of a study and of a validation. A family asks for its own by name."""

from collections.abc import Callable, Mapping

from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.families.catalogue import family_of
from leanfit.report.charts.figure import Figure
from leanfit.report.figures.classes import class_calibration, class_scores, confusion
from leanfit.report.figures.methods import (
    comparison,
    components,
    hyperparameters,
    paths,
    rotation,
    sweep,
)
from leanfit.report.figures.model import blocks, contributions, nomogram, pairs, shared_list
from leanfit.report.figures.monitoring import drift, periods
from leanfit.report.figures.risks import (
    calibration,
    decision_curve,
    precision_recall,
    roc,
    thresholds,
)
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.figures.study import (
    differences,
    learning_curve,
    sites,
    size,
    stability,
)
from leanfit.report.figures.survival import proportional_hazards, risk_groups
from leanfit.report.figures.values import agreement, rates, residuals
from leanfit.report.state import RulesShown
from leanfit.study.illustrations.illustrate import Illustrations
from leanfit.study.result import Result
from leanfit.validation.validate import Validated

FIGURES: Mapping[str, Callable[[ScoredModels], Figure | None]] = {
    "agreement": agreement.figure,
    "calibration": calibration.figure,
    "class-calibration": class_calibration.figure,
    "class-scores": class_scores.figure,
    "confusion": confusion.figure,
    "decision-curve": decision_curve.figure,
    "precision-recall": precision_recall.figure,
    "proportional-hazards": proportional_hazards.figure,
    "rates": rates.figure,
    "residuals": residuals.figure,
    "risk-groups": risk_groups.figure,
    "roc": roc.figure,
    "thresholds": thresholds.figure,
}


def _family_figures(scored: ScoredModels) -> list[Figure | None]:
    """Make the family's figures, with None for any that these rows do not support."""
    if len(scored.outcome) < FEWEST_NAMED_ROWS:
        return []
    names = family_of(scored.outcome).scoring.figures
    if not len(scored.outcome.rows_reaching_horizon):  # All the others draw risks by the horizon.
        names = ("proportional-hazards",)
    return [FIGURES[name](scored) for name in names]


def study_figures(
    result: Result, rules: RulesShown, scored: ScoredModels, illustrations: Illustrations
) -> list[Figure | None]:
    """Make a study's figures, with None for each that does not apply."""
    of_the_model = [
        one.figure(result, rules) for one in (blocks, shared_list, contributions, pairs, nomogram)
    ]
    on_unseen_rows = [
        *_family_figures(scored),
        sites.figure(result),
        differences.confounds(result),
        differences.added_value(result),
        learning_curve.figure(result),
    ]
    if result.dataset.is_fixed:
        return [*of_the_model, *on_unseen_rows]
    return [
        *of_the_model,
        size.figure(result, rules),
        *on_unseen_rows,
        stability.figure(result, rules),
        differences.alternatives(result),
        comparison.figure(result),
        hyperparameters.figure(result),
        sweep.figure(result, rules),
        paths.figure(result, illustrations),
        components.variance_explained(illustrations),
        components.loadings(illustrations),
        rotation.figure(illustrations),
    ]


def validation_figures(validated: Validated) -> list[Figure | None]:
    by_period = periods.figure(validated.model, validated.subgroup_shifts, validated.subgroups)
    shifts = drift.figure(validated.shifts, validated.model.labels.name)
    return [*_family_figures(ScoredModels.new_rows(validated)), shifts, by_period]
