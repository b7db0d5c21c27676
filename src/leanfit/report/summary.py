"""Summarise a result as plain, strict JSON that holds no time, path or row of the table."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.findings import Finding
from leanfit.metrics.performance import Estimate, Performance, Subgroup
from leanfit.report.text.answer import headline
from leanfit.report.text.confounds import effects_of, three_scores
from leanfit.report.text.measurements import blocks_of, measurements
from leanfit.study.decisions import Decisions, held_out_decisions
from leanfit.study.result import Choice, Result, Verdict, WhatIf
from leanfit.study.scoring.coarse import shareable
from leanfit.study.scoring.comparison import Comparison
from leanfit.validation.drift import Drift, Shifts
from leanfit.validation.monitor import Monitored
from leanfit.validation.validate import Validated

FORMAT = 1
Json = dict[str, Any]


def encode(summary: Json) -> bytes:
    """Write the summary as indented JSON, in which a number that is not finite becomes null."""
    compact = msgspec.json.encode(summary, enc_hook=lambda scalar: scalar.item())
    return msgspec.json.format(compact, indent=2) + b"\n"


def decode(summary: bytes) -> Json:
    return msgspec.json.decode(summary)


def study_summary(result: Result, validated: Validated | None = None) -> Json:
    recommended = result.recommended_choice
    card_price = result.against_no_points.get(recommended.candidate)
    return {
        "format": FORMAT,
        "answer": headline(result, recommended),
        "design": result.dataset.design,
        "data": _data(result),
        "settings": _settings(result),
        "findings": _findings(result.findings),
        "signal": result.signal,
        "weak_evidence": result.weak_evidence,
        "too_few_units": result.verdict == Verdict.TOO_FEW_UNITS,
        "in_doubt": () if result.verdict == Verdict.CLEAR else (result.metric.name,),
        "p_value": result.p_value,
        "sample_size": asdict(result.sample_size),
        "recommended": result.recommended,
        "threshold": recommended.model.threshold,
        "models": {name: _choice(result, choice) for name, choice in result.choices.items()},
        "methods": {name: _performance(each) for name, each in result.methods.items()},
        "non_linear_reference": result.reference and _performance(result.reference),
        "stability": _stability(result, recommended),
        "confounds": _confounds(result, recommended),
        "within_batches": result.batches and asdict(result.batches),
        **_what_if(result.what_if),
        "subgroups": _subgroups(result.subgroups),
        "decisions": _decisions(held_out_decisions(result)),
        "sites": _subgroups(result.sites),
        "comparison": _comparison(result.comparison),
        "against_no_points": card_price and _estimate(card_price),
        "test": validated and validation_summary(validated),
        "unconverged_fits": result.unconverged,
    }


def validation_summary(validated: Validated | Monitored) -> Json:
    shifts = {
        **_shifts(validated.shifts),
        "subgroup_drift": [
            {"column": one.column, "level": one.level, "rows": one.shifts.rows}
            | _shifts(one.shifts)
            for one in validated.subgroup_shifts
        ],
        "threshold": validated.model.threshold,
    }
    if isinstance(validated, Monitored):
        data, findings = {"rows": validated.shifts.rows}, _findings(validated.findings)
        return {"format": FORMAT, "data": data, "findings": findings, "scores": {}, **shifts}
    outcome = validated.outcome
    return {
        "format": FORMAT,
        "data": {
            "rows": len(outcome.values),
            "rows_dropped": validated.rows_dropped,
            **_outcome(outcome),
            "groups": validated.group_column,
        },
        "findings": _findings(validated.findings),
        **_performance(validated.performance, "scores"),
        "subgroups": _subgroups(validated.subgroups, "scores"),
        "comparison": _comparison(validated.comparison),
        "decisions": _decisions(validated.decisions),
        **shifts,
    }


def _shifts(shifts: Shifts) -> Json:
    def index(drift: Drift) -> Json:
        return {"psi": drift.index, "shift": drift.shift}

    return {
        "mean_prediction": shifts.mean_prediction,
        "flagged": shifts.flagged,
        "prediction_drift": shifts.predictions and index(shifts.predictions),
        "drift": {one.variable: index(one) for one in shifts.variables},
    }


def _decisions(decisions: Iterable[Decisions]) -> list[Json]:
    def shares(estimates: Mapping[str, Estimate]) -> Json:
        return {name: _mean_and_interval(one) for name, one in estimates.items()}

    return [
        {name: getattr(one, name) for name in ("column", "level", "rows", "reference")}
        | {"shares": shares(one.shares), "gaps": shares(one.gaps)}
        for one in decisions
    ]


def _findings(findings: Iterable[Finding]) -> list[Json]:
    return [
        {
            "kind": finding.kind,
            "variables": finding.variables,
            "message": finding.message,
            "answers": [asdict(answer) for answer in finding.answers],
        }
        for finding in findings
    ]


def _performance(performance: Performance, key: str = "held_out") -> Json:
    slope, intercept = performance.calibration_slope, performance.calibration_intercept
    found: Json = {
        key: {metric: _estimate(score) for metric, score in performance.scores.items()},
        "calibration_slope": slope and slope.mean,
        "calibration": {
            "slope": slope and _estimate(slope),
            "intercept": intercept and _estimate(intercept),
        },
    }
    for kind, parts in ("per_target", performance.per_target), ("per_class", performance.per_class):
        if parts:
            found[kind] = {name: _performance(each, key) for name, each in parts.items()}
    return found


def _subgroups(subgroups: Iterable[Subgroup], key: str = "held_out") -> list[Json]:
    return [
        {name: getattr(one, name) for name in ("column", "level", "rows", "observed", "predicted")}
        | _performance(one.performance, key)
        for one in shareable(subgroups)
    ]


def _confounds(result: Result, choice: Choice) -> Json | None:
    if choice.adjusted is None:
        return None
    scores = map(_estimate, three_scores(result, choice).values())
    return {
        "columns": result.dataset.confound_names,
        "within_groups": result.dataset.is_judged_within_groups,
        "held_out": dict(zip(("alone", "both", "shipped"), scores, strict=True)),
        "effects": [asdict(effect) for effect in effects_of(choice.adjusted.effects)],
    }


def _what_if(found: WhatIf) -> Json:
    curve = found.learning_curve
    return {
        "learning_curve": curve
        and asdict(curve) | {"last_doubling": _mean_and_interval(curve.last_doubling)},
        "alternatives": {
            name: asdict(one)
            | {
                "size": _size(one.size),
                "versus_recommended": _mean_and_interval(one.versus_recommended),
            }
            for name, one in found.alternatives.items()
        },
        "added_value": {name: _mean_and_interval(one) for name, one in found.added_value.items()},
    }


def _comparison(comparison: Comparison | None) -> Json | None:
    if comparison is None:
        return None
    return {
        "column": comparison.column,
        "rows": comparison.rows,
        "reversed": comparison.reversed,
        "rescaled": comparison.rescaled,
        "scores": {metric: asdict(contrast) for metric, contrast in comparison.contrasts.items()},
    }


def _estimate(estimate: Estimate) -> Json:
    return {
        "mean": estimate.mean,
        "split_range": estimate.split_range,
        "interval": estimate.interval,
    }


def _mean_and_interval(estimate: Estimate) -> Json:
    return {"mean": estimate.mean, "interval": estimate.interval}


def _size(size: float) -> float:
    """Write a whole size as an integer, and a sum of costs without its rounding error."""
    return int(size) if float(size).is_integer() else float(f"{size:.12g}")


def _outcome(outcome: Outcome) -> Json:
    return {
        "task": outcome.task,
        "targets": outcome.names,
        **family_of(outcome).words.facts(outcome),
        "weights": outcome.columns.get("weights"),
    }


def _data(result: Result) -> Json:
    dataset, outcome = result.dataset, result.dataset.outcome
    return {
        "rows": len(dataset.table),
        "rows_dropped": dataset.rows_dropped,
        **_outcome(outcome),
        "variables": {variable.name: variable.kind for variable in dataset.table.variables},
        "blocks": dict(dataset.blocks),
        "set_aside": dict(dataset.set_aside),
        "groups": dataset.group_column,
        "order": dataset.order_column,
        "forecast": result.splits.forecast,
        "rows_tested": len(result.splits.tested),
    }


def _settings(result: Result) -> Json:
    dataset, settings = result.dataset, result.settings
    names = [variable.name for variable in dataset.table.variables]
    paid_for = measurements(result, result.choices["none"]) if result.sizing.is_priced else []
    return settings.recorded() | {
        "keep": names if dataset.is_fixed else result.choices["none"].model.names,
        "costs": {one.name: one.price for one in paid_for} or None,
        "missing": {name: codes for name, codes in dataset.missing_codes.items() if codes},
    }


def _choice(result: Result, choice: Choice) -> Json:
    sizes = choice.fold_sizes
    return {
        "method": choice.model.method,
        "setting": choice.model.setting,
        "variables": choice.model.names,
        "blocks": blocks_of(result, choice),
        "shapes": choice.model.shapes,
        "pairs": [pair.names for pair in choice.model.pairs],
        "coefficients": choice.coefficients,
        "size": _size(choice.size),
        "fold_size": {
            "median": _size(float(np.median(sizes))),
            "range": [_size(sizes.min()), _size(sizes.max())],
        },
        **_performance(choice.held_out),
        "with_confounds": choice.adjusted and _performance(choice.adjusted.held_out),
        "versus_best": _mean_and_interval(choice.versus_best),
        "share_of_gain": choice.share_of_gain,
    }


def _stability(result: Result, choice: Choice) -> Json | None:
    stability = result.stability.get(choice.candidate)
    if stability is None:
        return None
    return {
        "index": stability.index,
        "frequency": stability.frequency,
        "blocks": {name: stability.measurements.get(name, 0.0) for name in result.dataset.blocks},
        "substitutes": [asdict(pair) for pair in stability.substitutes],
    }
