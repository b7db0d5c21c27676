"""Predictions become scores with intervals, on bootstrap resamples that all models share."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.table import Table
from leanfit.families.catalogue import family_of
from leanfit.families.family import Family
from leanfit.metrics.calibration import Linearised
from leanfit.metrics.intervals import Draws, estimate
from leanfit.metrics.metric import Metric, resampled_means, row_weights
from leanfit.metrics.performance import Estimate, Performance, Subgroup
from leanfit.metrics.predicted import Predicted
from leanfit.study.scoring.subgroups import each_subgroup

# The bootstrap then gives a standard error to within 5%, which is 1 / √(2 × 200).
RESAMPLES = 200
# Over 100,000 rows get fewer. A standard error from 50 is still surer than MULTIPLIER assumes.
FEWEST_RESAMPLES, MOST_DRAWS = 50, 20_000_000
RESAMPLED_REPEATS = 10  # The bootstrap variance hardly differs between repeats.
# Up to this number, repeats cannot show the noise of fitting, so the folds' scores are used too.
FEW_REPEATS = 2
# This is Student's t at 24 degrees of freedom, as for five repeats of five folds.
MULTIPLIER = 2.064
# From this number of units, a score's linear approximation misses about 0.1% of its variance.
_MANY_UNITS = 5_000
_CELLS_AT_ONCE = 15_000  # Newton's steps on a batch of this size stay in the processor's cache.


def resamples_of(rows: int) -> int:
    """Return the number of bootstrap resamples that a table of this length gets."""
    return min(max(MOST_DRAWS // rows, FEWEST_RESAMPLES), RESAMPLES)


@dataclass(frozen=True)
class Scorer:
    """A scorer measures predictions of some rows' outcome, with bootstrap intervals.

    The resamples are drawn once, so that the scores of any two models are paired.
    """

    outcome: Outcome
    unit_of_row: Ints  # (rows,) Rows, groups or sites are the units that are resampled.
    counts: Ints  # (rows, resamples) These say how often each row is drawn.
    multiplier: float  # A 95% interval reaches this number of standard errors to each side.
    folds: tuple[Ints, ...] = ()  # With few repeats, each has a (rows, folds) indicator.
    # These list each site's rows, if rows are ranked only within a site. A held-out site's level
    # is what the other sites lack, so pooled ranks would be distorted.
    sites: tuple[Ints, ...] = ()

    @classmethod
    def of(cls, outcome: Outcome, groups: Ints | None, seed: int, within: bool = False) -> Self:
        """Draw the resamples. With `within`, the groups are sites, and rows are ranked in each."""
        rows = len(outcome)
        unit_of_row = np.arange(rows) if groups is None else np.unique_inverse(groups)[1]
        units = int(unit_of_row.max()) + 1
        random = np.random.default_rng(seed)
        drawn = np.empty((resamples_of(rows), rows), np.uint8)
        for resample in drawn:
            times_drawn = np.bincount(random.integers(units, size=units), minlength=units)
            resample[:] = times_drawn[unit_of_row]
        counts = np.ascontiguousarray(drawn.T)
        sites = _rows_by_unit(unit_of_row) if within else ()
        return cls(outcome, unit_of_row, counts, _multiplier(units), sites=sites)

    def of_folds(self, test_fold: Ints) -> Self:
        """Return the scorer for predictions that these (repeats, rows) folds held out."""
        if len(test_fold) > FEW_REPEATS:
            return replace(self, folds=())
        numbers = np.arange(test_fold.max() + 1)
        folds = tuple((fold[:, None] == numbers).view(np.uint8) for fold in test_fold)
        return replace(self, folds=folds)

    def take(self, rows: Ints) -> Self:
        """Return the scorer of some of the rows, on the same resamples."""
        units = self.unit_of_row[rows]
        return replace(
            self,
            outcome=self.outcome.take(rows),
            unit_of_row=units,
            counts=self.counts[rows],
            folds=tuple(indicator[rows] for indicator in self.folds),
            sites=_rows_by_unit(units) if self.sites else (),
        )

    @property
    def family(self) -> Family:
        return family_of(self.outcome)

    @property
    def _scarce_rows(self) -> int:
        """Count the events or the rows of the rarest class, or else all rows."""
        return self.family.likelihood.scarce_rows(self.outcome) or len(self.outcome)

    def points(self, predicted: Predicted, metric: Metric) -> Floats:
        """Return each repeat's score on all rows, with no resampling."""
        if self.sites and metric.ranks:
            return self._within_sites(predicted, metric).repeats
        return metric.scores(self.outcome, predicted)

    def draws(self, predicted: Predicted, metrics: Sequence[Metric]) -> dict[str, Draws]:
        """Compute each metric in every repeat, resample and fold, and return them by name."""
        pooled = [metric for metric in metrics if not (self.sites and metric.ranks)]
        resampled = self._bootstrapped(predicted.models(slice(RESAMPLED_REPEATS)), pooled)
        by_fold = [
            self._resampled(predicted.models([repeat]), pooled, folds)
            for repeat, folds in enumerate(self.folds)
        ]
        by_name = {}
        for metric in metrics:
            if metric in pooled:
                draws = Draws(
                    metric.scores(self.outcome, predicted),
                    resampled[metric.name],
                    np.array([repeat[metric.name][0] for repeat in by_fold]),
                    metric.skew(self.outcome, predicted, self.unit_of_row),
                )
            else:
                draws = self._within_sites(predicted, metric)
            by_name[metric.name] = self._by_horizon(draws) if metric.at_horizon else draws
        return by_name

    def draws_of(self, predicted: Predicted, metric: Metric) -> Draws:
        """Compute one metric, as `draws` does."""
        return self.draws(predicted, [metric])[metric.name]

    def estimate(self, draws: Draws, metric: Metric | None = None) -> Estimate | None:
        """Return the mean and its interval. A difference has no `metric`, and is symmetric."""
        if metric is None:
            return estimate(draws, self.multiplier)
        return estimate(draws, self.multiplier, metric.scale, self._scarce_rows, metric.most)

    def performance(self, predicted: Predicted, metrics: Sequence[Metric]) -> Performance:
        """Measure these metrics and the calibration, and leave out what is undefined."""
        draws = self.draws(predicted, metrics)
        estimates = {metric.name: self.estimate(draws[metric.name], metric) for metric in metrics}
        defined = {name: score for name, score in estimates.items() if score}
        return self.with_calibration(predicted, defined)

    def with_calibration(self, predicted: Predicted, scores: dict[str, Estimate]) -> Performance:
        """Add to these scores the calibration, and the performance for each target or class."""
        if len(self.outcome.names) > 1:
            per_target = {
                name: replace(self, outcome=self.outcome.target(index)).performance(
                    predicted.target(index), self.family.scoring.metrics
                )
                for index, name in enumerate(self.outcome.names)
            }
            return Performance(scores, None, None, per_target)
        at_once = max(RESAMPLED_REPEATS, _CELLS_AT_ONCE // len(self.outcome))
        fits = [
            self.family.calibration.slope_and_intercept(
                self.outcome, predicted.models(slice(start, start + at_once))
            )
            for start in range(0, len(predicted.linear), at_once)
        ]
        slope, intercept = zip(*fits, strict=True)
        slopes = self._slope_within_sites(predicted) if self.sites else self._linearised(slope)
        per_class = {}
        for event, risks in self.family.scoring.per_class(self.outcome, predicted):
            metrics = family_of(event).scoring.metrics
            per_class[str(event.positive)] = replace(self, outcome=event).performance(
                risks, metrics
            )
        return Performance(
            scores,
            None if predicted.intercept_only else self.estimate(slopes),
            self.estimate(self._by_horizon(self._linearised(intercept))),
            {},
            per_class,
        )

    def _bootstrapped(self, predicted: Predicted, metrics: Sequence[Metric]) -> dict[str, Floats]:
        """Return each metric's (repeats, resamples) scores.

        Among many units a score is almost a mean of pseudo-values, so no resample is ranked anew.
        """
        linearised = {}
        if self._scarce_rows >= _MANY_UNITS and self.unit_of_row.max() >= _MANY_UNITS:
            for metric in metrics:
                if (values := metric.pseudo_values(self.outcome, predicted)) is not None:
                    linearised[metric.name] = resampled_means(self.outcome, values, self.counts)
        others = [metric for metric in metrics if metric.name not in linearised]
        return self._resampled(predicted, others, self.counts) | linearised

    def _resampled(
        self, predicted: Predicted, metrics: Sequence[Metric], counts: Ints
    ) -> dict[str, Floats]:
        scores: dict[str, Floats] = {}
        for metric in metrics:
            if metric.name not in scores:  # One pass may compute several metrics.
                scores |= metric.resampled(self.outcome, predicted, counts)
        return scores

    def _by_horizon(self, draws: Draws) -> Draws:
        """Widen the interval if only some periods reach the horizon. One alone gives none."""
        if self.outcome.short_of_horizon is None:
            return draws
        units = len(np.unique(self.unit_of_row[self.outcome.rows_reaching_horizon]))
        return replace(draws, widening=_multiplier(units) / self.multiplier)

    def _linearised(self, fits: Sequence[Linearised]) -> Draws:
        """Resample a calibration figure to first order, from its fits to consecutive repeats."""
        shifts = resampled_means(self.outcome, fits[0].influence[:RESAMPLED_REPEATS], self.counts)
        return Draws(np.concatenate([fit.estimate for fit in fits]), shifts, np.empty(0))

    def _each_site(self, predicted: Predicted) -> Iterator[tuple[Outcome, Predicted]]:
        return ((self.outcome.take(rows), predicted.take(rows)) for rows in self.sites)

    def _within_sites(self, predicted: Predicted, metric: Metric) -> Draws:
        scores = np.array([metric.scores(*site) for site in self._each_site(predicted)]).T
        weights = row_weights(self.outcome)
        return self._mean_of_sites(scores, np.array([weights[rows].sum() for rows in self.sites]))

    def _slope_within_sites(self, predicted: Predicted) -> Draws:
        fits = [
            self.family.calibration.slope_and_intercept(*site)[0]
            for site in self._each_site(predicted)
        ]
        by_site = np.array([(fit.estimate, fit.information) for fit in fits])
        slopes, information = by_site.transpose(1, 2, 0)  # Each is (repeats, sites).
        return self._mean_of_sites(slopes, information)

    def _mean_of_sites(self, values: Floats, weights: Floats) -> Draws:
        """Average (repeats, sites) values over the sites that define one."""
        weights, values = weights * ~np.isnan(values), np.nan_to_num(values)
        counts = self.counts[[rows[0] for rows in self.sites]]
        with np.errstate(invalid="ignore"):
            whole = (values * weights).sum(axis=1) / weights.sum(axis=1)
            return Draws(whole, (values * weights) @ counts / (weights @ counts), np.empty(0))


def score_subgroups(
    outcome: Outcome,
    predicted: Predicted,
    metrics: Sequence[Metric],
    by: Table | None,
    groups: Ints | None,
    seed: int,
) -> tuple[Subgroup, ...]:
    """Measure the performance in each level of each column of `by`."""
    subgroups = []
    for column, level, rows in each_subgroup(by):
        part, in_part = outcome.take(rows), predicted.take(rows)
        scorer = Scorer.of(part, None if groups is None else groups[rows], seed)
        means = family_of(outcome).calibration.observed_and_expected(part, in_part)
        subgroups.append(
            Subgroup(column, level, len(rows), *means, scorer.performance(in_part, metrics))
        )
    return tuple(subgroups)


def _rows_by_unit(unit_of_row: Ints) -> tuple[Ints, ...]:
    return tuple(np.flatnonzero(unit_of_row == unit) for unit in np.unique(unit_of_row))


def _multiplier(units: int) -> float:
    if units > 25:
        return MULTIPLIER
    from scipy.special import stdtrit

    # So few rows or groups are a poor guide to their own variance, which the bootstrap understates.
    return float(stdtrit(units - 1, 0.975) * np.sqrt(units / (units - 1))) if units > 1 else np.nan
