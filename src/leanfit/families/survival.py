"""A time to an event is predicted by Cox's model or, where events compete, by Fine and Gray's."""

from dataclasses import replace
from typing import Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import CENSORED, COMPETING, EVENT, Outcome
from leanfit.data.roles.targets import MIN_CLASS_ROWS, Targets
from leanfit.data.wording import count
from leanfit.errors import InputError
from leanfit.families import horizons, sample_size
from leanfit.families.catalogue import COUNT, SURVIVAL
from leanfit.families.parts import Calibration, Likelihood, Parts, Reader, Scoring, link_regression
from leanfit.families.reading.statuses import Statuses, find_statuses, known_statuses
from leanfit.families.words.base import SavedModel
from leanfit.findings import Answer, Finding
from leanfit.metrics.calibration import Linearised
from leanfit.metrics.censoring import at_horizon, incidence_by_group, pseudo_values, risk_sets
from leanfit.metrics.concordance import C_INDEX_OF_TIMES
from leanfit.metrics.cox import hazard_slope, relative_risks
from leanfit.metrics.predicted import Predicted
from leanfit.metrics.survival import AUROC_AT_HORIZON, BRIER_AT_HORIZON, PARTIAL_LOSS
from leanfit.settings import Options, RowOptions

# This is a judgement. Removing the mean of a smaller fold would also remove its rows' differences.
ROWS_FOR_A_LEVEL = 10


class SurvivalReader(Reader):
    options = ("time", "start", "predict_at", "positive", "censored", "horizon")

    def claims(self, targets: Targets, options: Options) -> bool:
        return bool(options.time)

    def read(self, targets: Targets, options: Options) -> tuple[Outcome, list[Finding]]:
        times = targets.beside("time")
        if times is None:
            raise InputError(
                "A time to an event needs the column that says how long each row was followed.",
                kind="no-time",
                about=["time"],
            )
        name, levels = targets.names[0], targets.levels()
        column = targets.side["time"]
        if times.min() == times.max():
            raise InputError(
                f"{column} is {times[0]:g} in every row, so no event comes before another.",
                Answer(f"Study {name} with no time", _without_time(options)),
                kind="constant-time",
                variables=[column],
                about=["time"],
            )
        statuses, findings = find_statuses(name, levels, times, options.positive, options.censored)
        outcome = self._coded(targets, statuses)
        return self.with_horizon(outcome, column, options.horizon), findings

    def with_horizon(self, outcome: Outcome, column: str, asked: float | None) -> Outcome:
        """Choose the horizon, or refuse rows that have too few events."""
        if outcome.events < MIN_CLASS_ROWS:
            raise InputError(
                f"The rows hold {count(outcome.events, 'event')} ({outcome.names[0]} = "
                f"{outcome.positive}), and a model needs at least {MIN_CLASS_ROWS}. Is that the "
                "event? If so, add rows.",
                kind="few-rows",
                variables=outcome.names,
                about=["positive"],
            )
        horizon = horizons.choose(column, np.asarray(outcome.time), _event_times(outcome), asked)
        return replace(outcome, horizon=horizon)

    def known(self, model: SavedModel) -> Outcome:
        return replace(
            super().known(model),
            negatives=model.follow_up.censored,
            competing=model.follow_up.competing,
            horizon=model.follow_up.horizon,
        )

    def read_as(self, known: Outcome, targets: Targets, options: RowOptions) -> Outcome:
        name, levels = targets.names[0], targets.levels()
        statuses = known_statuses(name, levels, known, options.positive, options.censored)
        outcome = self._coded(targets, statuses)
        horizon = horizons.supported(np.asarray(outcome.time), float(known.horizon or 0))
        if not horizon:
            raise InputError(
                f"Under {horizons.FEWEST} of these rows have a {targets.side['time']} above 0, so "
                "no risk can be checked. Add rows that were followed.",
                kind="few-rows",
                variables=[targets.side["time"]],
            )
        return replace(outcome, horizon=horizon)

    def _coded(self, targets: Targets, statuses: Statuses) -> Outcome:
        levels = targets.levels()
        roles = {statuses.event: EVENT} | dict.fromkeys(statuses.competing, COMPETING)
        values = np.array([roles.get(label, CENSORED) for label in levels.labels], float)
        return Outcome(
            targets.names,
            SURVIVAL.name,
            values[levels.codes, None],
            positive=statuses.event,
            negatives=statuses.censored,
            competing=statuses.competing,
            time=targets.beside("time"),
        )


class SurvivalLikelihood(Likelihood):
    loss = "cox"
    link = SURVIVAL.link
    riley = True

    def strata(self, outcome: Outcome) -> Ints | None:
        """Stratify by the event, unless almost every row had it."""
        events = (outcome.values[:, 0] == EVENT).astype(np.int64)
        return events if len(events) - events.sum() >= MIN_CLASS_ROWS else None

    def scarce_rows(self, outcome: Outcome) -> int:
        """Count the events, since they set the information however few rows were censored."""
        return outcome.by_person.events

    def responses(self, outcome: Outcome) -> Floats:
        return np.c_[outcome.values, np.asarray(outcome.time)]

    def residuals(self, outcome: Outcome) -> Floats:
        return super().residuals(_as_counts(outcome))

    def errors(self, outcome: Outcome, predicted: Predicted) -> Floats:
        """Return the martingale residuals."""
        sets = risk_sets(outcome)
        risks = relative_risks(predicted.linear)
        return sets.event - risks * sets.accrued(sets.counts / sets.totals(risks))

    def boosted(self, x: Floats, outcome: Outcome, new: Floats, **tuning: Any) -> Floats:
        """Boost a Poisson model of the events, since scikit-learn has no Cox loss."""
        linear = COUNT.likelihood.boosted(x, _as_counts(outcome), np.vstack([x, new]), **tuning)
        of_training, of_new = np.hsplit(linear, [len(x)])
        # These predictions have seen their own outcomes, so they must not bin the rows.
        level = _intercept_at_horizon(outcome, of_training, risks=None)
        return of_new + np.nan_to_num(level.estimate.item())

    def boosts_with_weights(self, outcome: Outcome) -> bool:
        return True

    def baseline(self, outcome: Outcome, linear: Floats) -> tuple[tuple[float, ...], ...]:
        # This is Breslow's estimate, with Efron's correction for tied events.
        sets = risk_sets(outcome)
        hazard = sets.by_time(sets.counts / sets.totals(relative_risks(linear))).cumsum()
        horizon = float(outcome.horizon or 0)
        times = horizons.stored_times(np.asarray(outcome.time), _event_times(outcome), horizon)
        cumulative = np.append(0, hazard)[sets.times.searchsorted(times, "right")]
        relative = cumulative / (cumulative[times.index(horizon)] or 1)
        return tuple(times), tuple(relative.tolist())

    def for_ranking(self, outcome: Outcome) -> Outcome:
        return replace(outcome, horizon=None)  # Then no model needs its baseline.

    def rows_needed(self, outcome: Outcome, parameters: int, explained: float | None) -> int:
        # The criteria count people, who may have several rows each.
        people = outcome.by_person
        needed = sample_size.for_times(people.events / len(people), parameters, explained)
        return round(needed * len(outcome) / len(people))


class SurvivalScoring(Scoring):
    metrics = (C_INDEX_OF_TIMES, AUROC_AT_HORIZON, BRIER_AT_HORIZON)
    proper_loss = PARTIAL_LOSS
    strength = C_INDEX_OF_TIMES
    figures = (
        "calibration",
        "decision-curve",
        "roc",
        "risk-groups",
        "thresholds",
        "proportional-hazards",
    )

    def across_folds(self, predicted: Predicted, test_fold: Ints) -> Predicted:
        """Rank each row against the mean of its fold.

        Each fold has a baseline of its own, which would drown the effects of a much shrunk model.
        """
        levels = np.zeros(predicted.linear.shape)
        for level, linear, fold in zip(levels, predicted.linear[:, 0], test_fold, strict=True):
            rows = np.bincount(fold)
            if rows.min() >= ROWS_FOR_A_LEVEL:
                level[0] = (np.bincount(fold, linear) / rows)[fold]
        return replace(predicted, levels=levels)

    def at_horizon(self, outcome: Outcome, risks: Floats | None = None) -> Outcome:
        return at_horizon(outcome, risks)

    def observed_risks(self, outcome: Outcome, bands: Ints, groups: Floats) -> Floats:
        return incidence_by_group(outcome, bands, groups)


class SurvivalCalibration(Calibration):
    """The slope is that of a Cox model over all follow-up, and the intercept is by the horizon."""

    def slope_and_intercept(
        self, outcome: Outcome, predicted: Predicted
    ) -> tuple[Linearised, Linearised]:
        return hazard_slope(outcome, predicted.linear[:, 0]), self.intercept(outcome, predicted)

    def intercept(self, outcome: Outcome, predicted: Predicted) -> Linearised:
        return _intercept_at_horizon(outcome, predicted.linear[:, 0], predicted.ranking[:, 0])

    def observed_and_expected(self, outcome: Outcome, predicted: Predicted) -> tuple[float, float]:
        """Return both as risks by the horizon. The observed one is a mean over bins of risk."""
        rows = outcome.rows_reaching_horizon
        if not len(rows):
            return np.nan, np.nan
        outcome, predicted = outcome.take(rows), predicted.take(rows)
        happened = pseudo_values(outcome, predicted.ranking[:, 0])
        return super().observed_and_expected(replace(outcome, values=happened[:, None]), predicted)

    def check_update(self, outcome: Outcome) -> None:
        """Also refuse rows that were not followed long enough for the model's horizon."""
        super().check_update(outcome)
        times = np.asarray(outcome.time)
        horizons.choose(outcome.columns["time"], times, _event_times(outcome), outcome.horizon)


def _without_time(options: Options) -> dict[str, None]:
    """Return the options of an answer that removes all that makes the outcome timed."""
    timed = ("time", "start", "predict_at", "horizon", "censored", "family")
    return {name: None for name in timed if getattr(options, name)}


def _intercept_at_horizon(outcome: Outcome, linear: Floats, risks: Floats | None) -> Linearised:
    """Find the shift that makes each model's risks by the horizon right on average.

    Rows of a period that does not reach the horizon are left out, and have no influence.
    """
    if outcome.short_of_horizon is None:
        return _intercept_of_all_rows(outcome, linear, risks)
    rows = outcome.rows_reaching_horizon
    if not len(rows):
        return Linearised.undefined(*linear.shape)
    their_risks = None if risks is None else risks[:, rows]
    fit = _intercept_of_all_rows(outcome.take(rows), linear[:, rows], their_risks)
    influence = np.zeros(linear.shape)
    influence[:, rows] = fit.influence * len(outcome) / len(rows)
    return replace(fit, influence=influence)


def _intercept_of_all_rows(outcome: Outcome, linear: Floats, risks: Floats | None) -> Linearised:
    """Match the mean predicted risk to the mean pseudo-value, which is the observed risk."""
    happened = pseudo_values(outcome, risks)
    if not 0 < outcome.average(happened) < 1 - 1e-9:
        return Linearised.undefined(*linear.shape)
    by_horizon = replace(outcome, values=happened[:, None])
    return link_regression(by_horizon, SURVIVAL.link).intercept(linear)


def _event_times(outcome: Outcome) -> Floats:
    return np.asarray(outcome.time)[outcome.values[:, 0] == EVENT]


def _as_counts(outcome: Outcome) -> Outcome:
    """Turn the events into counts, whose exposure is the cumulative hazard with no variables."""
    sets = risk_sets(outcome)
    exposure = sets.accrued(sets.counts / sets.totals(np.ones(len(outcome)))).clip(1e-12)
    return replace(outcome, values=sets.event[:, None], exposure=exposure, time=None)


_LIKELIHOOD = SurvivalLikelihood()
PARTS = Parts(SurvivalReader(), _LIKELIHOOD, SurvivalScoring(), SurvivalCalibration(_LIKELIHOOD))
