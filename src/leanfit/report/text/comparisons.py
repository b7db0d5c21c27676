"""Say how the model fared across sites, against an existing score, and on test rows."""

from leanfit.metrics.performance import Estimate
from leanfit.report.text.formats import count, estimated, interval, point, sentences, slope
from leanfit.report.text.names import row_noun
from leanfit.report.text.verdicts import against_the_study, clearly_off, side_of
from leanfit.study.result import Result
from leanfit.study.scoring.coarse import shareable
from leanfit.study.scoring.comparison import Comparison
from leanfit.validation.validate import Validated


def headline_comparisons(result: Result, validated: Validated | None) -> list[str]:
    """Give the verdicts that belong under the headline."""
    existing = against_existing_score(result, "the recommended model")
    return [verdict for verdict in (existing, _on_test_rows(result, validated)) if verdict]


def against_existing_score(result: Result, subject: str, verb: str = "is") -> str:
    if result.comparison is None or not result.comparison.contrasts:
        return ""
    metric = result.family.scoring.metric(_leading_metric(result, result.comparison))
    contrast = result.comparison.contrasts[metric.name]
    existing, own = result.dataset.labels.name(result.comparison.column), contrast.model
    side = side_of(metric, contrast)
    verdict = f"clearly {side} than" if side else "not clearly better or worse than"
    difference = f"difference {point(contrast.difference, own, signed=True)}"
    if ends := interval(contrast.difference, own, signed=True):
        difference += f", 95% interval {ends}"
    return (
        f"In {metric.label}, {subject} {verb} {verdict} {existing}: {point(own)} against "
        f"{point(contrast.existing, own)} ({difference})."
    )


def _leading_metric(result: Result, comparison: Comparison) -> str:
    """Prefer the study's own metric, if the existing score has it."""
    name = result.metric.name
    return name if name in comparison.contrasts else next(iter(comparison.contrasts))


def _on_test_rows(result: Result, validated: Validated | None) -> str:
    metric = result.metric
    if validated is None or not (score := validated.performance.scores.get(metric.name)):
        return ""
    studied = result.recommended_choice.held_out.scores[metric.name]
    rows = count(len(validated.outcome), row_noun(validated.outcome))
    return sentences(
        f"On the {rows} held back, the recommended model's {metric.label} is {estimated(score)}.",
        against_the_study(metric, score, studied) if interval(studied) else "",
    )


def how_sites_differ(result: Result) -> str:
    """Say how the recommended model's sites differ, since their faults can cancel in a mean."""
    parts = [site.performance for site in shareable(result.sites)]
    slopes = [one.calibration_slope for one in parts if one.calibration_slope]
    if len(slopes) < 2:
        return ""
    metric, noun = result.family.scoring.strength, result.site_noun
    text = f"Among the {len(parts)} {noun}s, the calibration slope runs from "
    text += " to ".join(map(slope, _lowest_and_highest(slopes)))
    if scores := [one.scores[metric.name] for one in parts if metric.name in one.scores]:
        low, high = _lowest_and_highest(scores)
        if low.mean < high.mean:
            text += f", and the {metric.label} from {point(low, high)} to {point(high)}"

    wrong_slopes = clearly_off(slopes, 1)
    wrong_intercepts = clearly_off((one.calibration_intercept for one in parts), 0)
    faults = {
        "too extreme": sum(one.mean < 1 for one in wrong_slopes),
        "too cautious": sum(one.mean > 1 for one in wrong_slopes),
        "too high": sum(one.mean < 0 for one in wrong_intercepts),
        "too low": sum(one.mean > 0 for one in wrong_intercepts),
    }
    off = ", ".join(f"{fault} in {sites}" for fault, sites in faults.items() if sites)
    return sentences(f"{text}.", f"Predictions are clearly {off}." if off else "")


def _lowest_and_highest(estimates: list[Estimate]) -> tuple[Estimate, Estimate]:
    rising = sorted(estimates, key=lambda one: one.mean)
    return rising[0], rising[-1]
