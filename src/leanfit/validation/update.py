"""Recalibrate a model to a new site or year: its level, and its slope if the rows support that."""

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
FOLDS, REPEATS = 5, 4


@dataclass(frozen=True, repr=False)
class Updated:
    model: Model  # This is the new model.
    slopes: tuple[float, ...]  # Every effect on an output was multiplied by its slope.
    before: Validated
    after: Performance  # Each row is scored by an update that was made without it.
    findings: tuple[Finding, ...]  # These are reasons not to trust the new model.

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
    splits = Units.of(dataset).split(FOLDS, REPEATS, options.seed)

    def held_out(with_slope: Bools) -> Predicted:
        sums = []
        for split in splits:
            slopes, shifts = _fit(outcome.take(split.train), linear[:, split.train], with_slope)
            sums.append((slopes * linear[:, split.test].T + shifts).T)
        new = splits.gather(sums)
        return family.likelihood.predicted(outcome, new, intercept_only=not model.variables)

    parts = before.performance.per_target.values() or [before.performance]
    with_slope = np.array([excludes(one.calibration_slope, 1) for one in parts])
    predicted, loss = held_out(np.zeros_like(with_slope)), family.scoring.proper_loss
    if with_slope.any():
        sloped = held_out(with_slope)
        if loss.sign * (loss.scores(outcome, sloped) - loss.scores(outcome, predicted)).mean() > 0:
            predicted = sloped
        else:
            with_slope[:] = False
    slopes, shifts = _fit(outcome, linear, with_slope)
    if (slopes <= 0).any():
        raise InputError(
            "On these rows the model's predictions run the wrong way, or show nothing, which no "
            "update repairs. Check which value is the event, and the columns' units, or fit a "
            "new model.",
            about=["positive"],
        )
    new = rescaled(
        model, tuple(slopes.tolist()), tuple((slopes * model.intercept + shifts).tolist())
    )
    if family.abilities.timed:
        assert new.follow_up is not None
        times, baseline = family.likelihood.baseline(outcome, slopes[0] * linear[0])
        follow_up = structs.replace(new.follow_up, times=times, baseline=baseline)
        new = structs.replace(new, follow_up=follow_up)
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


def _fit(outcome: Outcome, linear: Floats, with_slope: Bools) -> tuple[Floats, Floats]:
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
