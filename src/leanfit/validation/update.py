"""Recalibrate a model to a new site or year: its level, and its slope if the rows support that."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from leanfit.arrays import Bools, Floats
from leanfit.data.outcome import Outcome
from leanfit.errors import InputError
from leanfit.families.catalogue import family_of
from leanfit.findings import Finding
from leanfit.metrics.performance import Performance
from leanfit.metrics.predicted import Predicted
from leanfit.model.definition.transform import rescaled
from leanfit.model.fitted import Model
from leanfit.model.prediction.predict import linear_predictor
from leanfit.model.training.fingerprint import fingerprint
from leanfit.settings import ValidationOptions
from leanfit.study.execution.threads import one_blas_thread
from leanfit.study.scoring.scorer import Scorer
from leanfit.study.splits.units import Units
from leanfit.study.uncertainty.record import with_intervals
from leanfit.validation.validate import Validated, labelled_rows, validate_rows
from leanfit.validation.verdicts import BEYOND_UPDATING, excludes, verdicts_after_update

# Five folds are the custom, and the repeats average out the luck of a split.
_FOLDS, _REPEATS = 5, 4


@dataclass(frozen=True, repr=False)
class Updated:
    """A recalibrated model, as `leanfit.update` returns it.

    Attributes
    ----------
    model : Model
        The new model.
    slopes : tuple of float
        The factor by which every effect on each output was multiplied.
    before : Validated
        How the old model did on these rows.
    after : Performance
        How the update does, with each row scored by an update that was made without it.
    findings : tuple of Finding
        Any reasons not to trust the new model.
    """

    model: Model
    slopes: tuple[float, ...]
    before: Validated
    after: Performance
    findings: tuple[Finding, ...]

    @property
    def slope_changed(self) -> bool:
        return any(slope != 1 for slope in self.slopes)

    def __repr__(self) -> str:
        what = "level and slope" if self.slope_changed else "level"
        return f"<leanfit update of the {what}, on {len(self.before.outcome):,} rows>"


@one_blas_thread()
def update(model: Model, source: Any, options: ValidationOptions) -> Updated:
    model = model.at_horizon(options.horizon)
    dataset = labelled_rows(model, source, options)
    outcome, family = dataset.outcome, family_of(dataset.outcome)
    # An update never moves the horizon unasked.
    outcome = replace(outcome, horizon=family.reader.known(model).horizon)
    family.calibration.check_update(outcome)
    before = validate_rows(model, dataset, options.seed)
    linear = np.ascontiguousarray(linear_predictor(model, dataset.table).T)
    scorer = Scorer.of(outcome, dataset.groups, options.seed)
    splits = Units.of(dataset).split(_FOLDS, _REPEATS, options.seed)

    def held_out(with_slope: Bools) -> Predicted:
        sums = []
        for split in splits:
            train = split.train
            slopes, shifts = _recalibration(outcome.take(train), linear[:, train], with_slope)
            sums.append((slopes * linear[:, split.test].T + shifts).T)
        gathered = splits.gather(sums)
        return family.likelihood.predicted(outcome, gathered, intercept_only=not model.variables)

    with_slope, predicted = _choose_slopes(outcome, before.performance, held_out)
    slopes, shifts = _recalibration(outcome, linear, with_slope)
    new = _recalibrated(model, outcome, linear, slopes, shifts)
    seen = fingerprint(dataset.table, outcome, model.names)
    new = structs.replace(
        new, fingerprint=f"{model.fingerprint};{seen}", prevalence=outcome.prevalence
    )
    after = scorer.performance(
        predicted, family.scoring.shared_metrics(outcome) + family.scoring.further_metrics
    )
    new = with_intervals(new, dataset, outcome, predicted, slope=None)  # No variable was chosen.
    doubts = (one for one in before.findings if one.kind in BEYOND_UPDATING)
    findings = (*doubts, *verdicts_after_update(outcome, predicted, after))
    return Updated(new, tuple(slopes.tolist()), before, after, findings)


def _choose_slopes(
    outcome: Outcome, before: Performance, held_out: Callable[[Bools], Predicted]
) -> tuple[Bools, Predicted]:
    """Choose the targets that get a new slope, and give the held-out predictions of that choice.

    A slope changes only if its interval excludes 1, and the change improves the held-out loss.
    """
    by_target = before.per_target.values() or [before]
    is_off = np.array([excludes(one.calibration_slope, 1) for one in by_target])
    none = np.zeros_like(is_off)
    level_only = held_out(none)
    if is_off.any():
        sloped, loss = held_out(is_off), family_of(outcome).scoring.proper_loss
        gain = loss.sign * (loss.scores(outcome, sloped) - loss.scores(outcome, level_only)).mean()
        if gain > 0:
            return is_off, sloped
    return none, level_only


def _recalibrated(
    model: Model, outcome: Outcome, linear: Floats, slopes: Floats, shifts: Floats
) -> Model:
    """Give the model whose sums are slope × the old sums + shift, with any new baseline hazard."""
    if (slopes <= 0).any():
        raise InputError(
            "On these rows the model's predictions run the wrong way, or show nothing, which no "
            "update repairs. Check which value is the event, and the columns' units, or fit a "
            "new model.",
            about=["positive"],
        )
    intercept = slopes * model.intercept + shifts
    new = rescaled(model, tuple(slopes.tolist()), tuple(intercept.tolist()))
    family = family_of(outcome)
    if not family.abilities.timed:
        return new
    assert new.follow_up is not None
    times, baseline = family.likelihood.baseline(outcome, slopes[0] * linear[0])
    follow_up = structs.replace(new.follow_up, times=times, baseline=baseline)
    return structs.replace(new, follow_up=follow_up)


def _recalibration(outcome: Outcome, linear: Floats, with_slope: Bools) -> tuple[Floats, Floats]:
    """Fit each output's shift, and its slope if its target is `with_slope`.

    A slope or a shift that the rows cannot define changes nothing.
    """
    family, each = family_of(outcome), np.split(linear, len(with_slope))
    fits = [
        family.calibration.recalibration(outcome.target(target), own, bool(with_slope[target]))
        for target, own in enumerate(each)
    ]
    slopes, shifts = np.hstack(fits)
    return np.nan_to_num(slopes, nan=1.0), np.nan_to_num(shifts)
