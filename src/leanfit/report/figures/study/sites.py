"""This figure gives the discrimination and calibration in each held-out site or period."""

from leanfit.data.table import FEWEST_NAMED_ROWS
from leanfit.metrics.performance import Subgroup
from leanfit.report.charts.figure import Figure
from leanfit.report.charts.forest import measure_panels, measures_table
from leanfit.report.text.formats import count, point, sentences
from leanfit.report.text.verdicts import clearly_off
from leanfit.study.result import Result
from leanfit.study.scoring.coarse import shareable


def figure(result: Result) -> Figure | None:
    sites, kind = shareable(result.sites), result.site_noun
    if not sites:
        return None
    parts = [(f"{_name(result, s)} (n = {s.rows:,})", s.performance, False) for s in sites]
    column = result.dataset.labels.name(sites[0].column)
    parts.append(("overall", result.recommended_choice.held_out, True))
    table = measures_table(parts, result.family.scoring.strength)
    too_small = f"Those of under {FEWEST_NAMED_ROWS} rows are left out."
    return Figure(
        name="sites",
        title=f"Each {kind}" + ("" if column.lower() == kind else f" ({column})"),
        reading=_reading(result, kind),
        key=sentences(
            f"For the recommended model, wherever the slider stands. Each {kind} was predicted "
            "by models that had seen none of its rows. Lines are 95% intervals, and dotted lines "
            "are ideal. An intercept above 0 means that predictions ran too low there.",
            too_small if len(sites) < len(result.sites) else "",
        ),
        panels=measure_panels("sites", table),
        tables={"sites": table},
    )


def _name(result: Result, site: Subgroup) -> str:
    return result.dataset.labels.value(site.column, site.level)


def _reading(result: Result, kind: str) -> str:
    sites, metric = shareable(result.sites), result.family.scoring.strength
    scores = {
        _name(result, s): score for s in sites if (score := s.performance.scores.get(metric.name))
    }
    text = f"{metric.label} is defined in none"
    if scores:
        low, high = (pick(scores, key=lambda level: scores[level].mean) for pick in (min, max))
        text = (
            f"{metric.label} runs from {point(scores[low])} (“{low}”) "
            f"to {point(scores[high])} (“{high}”)"
            if low != high
            else f"{metric.label} is {point(scores[low])} wherever it is defined"
        )
    if off := len(clearly_off((s.performance.calibration_intercept for s in sites), 0)):
        text += (
            f"; in {off} of {count(len(sites), kind)}, predictions run clearly too high or too low"
        )
    return f"{text}."
