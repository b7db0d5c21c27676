"""Judge scores, calibration and shifts in plain words."""

from collections.abc import Iterable

from leanfit.metrics.metric import Metric
from leanfit.metrics.performance import Estimate, Performance
from leanfit.report.text.formats import interval, listing, sentences
from leanfit.report.text.formats import slope as slope_text
from leanfit.study.scoring.comparison import Contrast
from leanfit.validation.drift import MODERATE, Drift
from leanfit.validation.verdicts import USABLE_SLOPES, excludes


def calibration_verdict(performance: Performance, subject: str, means: str = "") -> str:
    """Judge the calibration of `subject`, which is a plural such as "risks".

    `means` is a phrase such as "30% predicted, 20% observed", for use if the intercept is off.
    """
    slope, shift = performance.calibration_slope, performance.calibration_intercept
    if slope is None:
        return "The rows define no calibration slope" + (f"; overall, {means}." if means else ".")
    verdict = _slope_verdict(slope, subject)
    verdict += f" (calibration slope {slope_text(slope)}, where 1 is right)"
    if means and shift and excludes(shift, 0):
        verdict += f"; overall they run too {'low' if shift.mean > 0 else 'high'}: {means}"
    return sentences(f"{verdict}.", _miscalibrated_classes(performance, slope))


def clearly_off(estimates: Iterable[Estimate | None], ideal: float) -> list[Estimate]:
    """Keep those that exclude the ideal, allowing for each being one more chance of an alarm."""
    defined = [one for one in estimates if one]
    return [one for one in defined if excludes(one, ideal, len(defined))]


def against_the_study(metric: Metric, tested: Estimate, studied: Estimate) -> str:
    """Set a score on the rows held back beside the study's estimate of it."""
    estimate = f"the study's own interval ({interval(studied)})"
    if not excludes(studied, tested.mean):
        return f"That is within {estimate}."
    side = "better" if metric.sign * (tested.mean - studied.mean) > 0 else "worse"
    if not excludes(tested, studied.mean):
        return f"That is {side} than all of {estimate}, though so few rows could do that by chance."
    return f"That is {side} than all of {estimate}: these rows may differ from those studied."


def against_the_existing(metric: Metric, contrast: Contrast, column: str) -> str:
    if side := side_of(metric, contrast):
        return f"In {metric.label}, the model is clearly {side} than {column}."
    return f"In {metric.label}, these rows show no clear difference from {column}."


def side_of(metric: Metric, contrast: Contrast) -> str:
    """Say "better" or "worse" of the model, or nothing where the difference could be none."""
    if not excludes(contrast.difference, 0):
        return ""
    return "better" if metric.sign * contrast.difference.mean > 0 else "worse"


def shift_verdict(drift: Drift) -> str:
    """Name a shift. A few rows can reach a notable index by chance, which is then said."""
    return "within chance" if drift.shift == "none" and drift.index >= MODERATE else drift.shift


def _usable(slope: float) -> bool:
    return USABLE_SLOPES[0] <= slope <= USABLE_SLOPES[1]


def _slope_verdict(slope: Estimate, subject: str) -> str:
    """Judge a calibration slope. That an interval wider than 1 tells nothing is a judgement."""
    fault = "too cautious" if slope.mean > 1 else "too extreme"
    if excludes(slope, 1):
        fault = fault if slope.mean > 0 else "the wrong way round"
        return f"The {subject} are {'a little ' if _usable(slope.mean) else ''}{fault}"
    if slope.interval is None or slope.interval[1] - slope.interval[0] > 1:
        return f"There is too little data to tell if the {subject} are too extreme or too cautious"
    if all(map(_usable, slope.interval)):
        return f"The {subject} are neither too extreme nor too cautious"
    if _usable(slope.mean):
        return f"The {subject} are not clearly too extreme or too cautious"
    return f"The {subject} may be {fault}"


def _miscalibrated_classes(performance: Performance, overall: Estimate) -> str:
    """Name the classes whose slope is off, since their faults can cancel in the overall one."""
    slopes = {name: own.calibration_slope for name, own in performance.per_class.items()}
    wrong = [
        f"“{name}” ({slope_text(slope)})"
        for name, slope in slopes.items()
        if slope and excludes(slope, 1, len(slopes)) and not _usable(slope.mean)
    ]
    if not wrong or (excludes(overall, 1) and not _usable(overall.mean)):
        return ""
    return f"That is an average: the slope is clearly off for {listing(wrong, 4)}."
