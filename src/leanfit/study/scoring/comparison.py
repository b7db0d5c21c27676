"""Set a score or risk that is already in use beside the model, on the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.outcome import Outcome
from leanfit.data.table import Dataset
from leanfit.errors import InputError
from leanfit.families.catalogue import family_of
from leanfit.findings import Answer
from leanfit.metrics.metric import Metric
from leanfit.metrics.performance import Estimate, Performance
from leanfit.metrics.predicted import Predicted
from leanfit.study.scoring.scorer import Scorer

# Fewer rows would give no useful interval. The number is a judgement.
FEWEST_COMPARED_ROWS = 10
# A score that tells nothing, or everything, gets one of these slopes per SD. They only keep the
# rescaled score finite and in order.
FLATTEST, SEPARATING = 1e-3, 5.0


@dataclass(frozen=True)
class Contrast:
    """One metric of the model and of the existing score, on the same rows."""

    model: Estimate
    existing: Estimate
    difference: Estimate  # It is paired, and is the model's score less the existing one's.


@dataclass(frozen=True)
class Comparison:
    """An existing score, as it was made comparable with the model, and how the two differ."""

    column: str
    values: Floats  # (rows,) Higher means more of the outcome, and a blank is NaN.
    reversed: bool  # In the column itself, lower meant more.
    rescaled: bool  # It was no risk, or not in the target's units, so a line was fitted to it.
    is_prediction: bool  # It is on the model's own scale, and is not only a ranking.
    contrasts: Mapping[str, Contrast]  # The keys are the metrics' names.

    @property
    def label(self) -> str:
        done = [word for word in ("reversed", "rescaled") if getattr(self, word)]
        return f"{self.column} ({', '.join(done)})" if done else self.column

    @property
    def rows(self) -> int:
        return int(np.isfinite(self.values).sum())


def check_comparison(dataset: Dataset) -> None:
    """Refuse an existing score that cannot be compared with a model of this outcome."""
    if dataset.compared is None:
        return
    family, outcome = family_of(dataset.outcome), dataset.outcome
    if len(family.likelihood.residuals(outcome)) > 1:
        raise InputError(
            "One existing score cannot stand for several outcomes or unordered classes. "
            "To compare, study one outcome at a time, or name one class as the event.",
            Answer("Compare with no existing score", {"compare": None}),
            kind="options-conflict",
            about=["compare", "positive"],
        )
    known = np.isfinite(dataset.compared).sum()
    if known < FEWEST_COMPARED_ROWS:
        raise InputError(
            f"{dataset.compared_column} has a number in only {known} rows with an outcome, and "
            f"needs {FEWEST_COMPARED_ROWS}. Name another column.",
            about=["compare"],
        )


def compare(
    dataset: Dataset, scorer: Scorer, predicted: Predicted, on_all_rows: Performance
) -> Comparison | None:
    """Compare the model with the existing score, on the rows where that is known."""
    if dataset.compared is None:
        return None
    values, family = dataset.compared.copy(), scorer.family
    rows = np.flatnonzero(np.isfinite(values))
    complete = len(rows) == len(values)
    scorer, predicted, known = scorer.take(rows), predicted.take(rows), values[rows]

    def existing(linear: Floats) -> Predicted:
        return Predicted(np.tile(linear, (len(predicted.linear), 1, 1)), family.link)

    ranks = family.scoring.strength.ranks
    flipped = ranks and bool(scorer.points(existing(known), family.scoring.strength)[0] < 0.5)
    known = -known if flipped else known
    as_it_stands = _is_risk(known) if ranks else _in_the_targets_units(scorer.outcome, known)
    # One number cannot give the chances of several classes, but it still ranks the rows.
    is_prediction = predicted.linear.shape[1] == 1
    rescaled = is_prediction and not as_it_stands
    values[rows] = _fitted_to(scorer.outcome, known, rising=ranks) if rescaled else known

    def contrast(metric: Metric) -> Contrast | None:
        theirs = existing(known if metric.ranks else family.link.linear(values[rows]))
        model_draws = scorer.draws_of(predicted, metric)
        existing_draws = scorer.draws_of(theirs, metric)
        if complete:  # The model must show the same interval here as everywhere else.
            model = on_all_rows.scores.get(metric.name)
        else:
            model = scorer.estimate(model_draws, metric)
        rival = scorer.estimate(existing_draws, metric)
        difference = scorer.estimate(model_draws - existing_draws)
        return Contrast(model, rival, difference) if model and rival and difference else None

    metrics = [metric for metric in family.scoring.metrics if metric.ranks or is_prediction]
    by_name = {metric.name: contrast(metric) for metric in metrics}
    contrasts = {name: defined for name, defined in by_name.items() if defined}
    column = str(dataset.compared_column)
    return Comparison(column, values, flipped, rescaled, is_prediction, contrasts)


def _is_risk(score: Floats) -> bool:
    return bool(score.min() >= 0 and score.max() <= 1 and len(np.unique(score)) > 2)


def _in_the_targets_units(outcome: Outcome, score: Floats) -> bool:
    """Say whether the score, as it stands, is a possible prediction that beats no model's."""
    link, y = family_of(outcome).link, outcome.values[:, 0]
    with np.errstate(invalid="ignore"):
        possible = not np.isnan(link.linear(score)).any()
    without = _fitted_to(outcome, np.zeros(len(y)))
    return possible and bool(outcome.average((score - y) ** 2 - (without - y) ** 2) < 0)


def _fitted_to(outcome: Outcome, score: Floats, rising: bool = False) -> Floats:
    """Return the predictions of a model of that one variable, fitted to these very rows."""
    family = family_of(outcome)
    standard = ((score - score.mean()) / (score.std() or 1))[None]
    outcome = replace(outcome, floors=())
    (slope,), _ = family.calibration.recalibration(outcome, standard, with_slope=True)
    if rising:  # The figures rank the rows by these values.
        slope = SEPARATING if np.isnan(slope) else max(slope, FLATTEST)
    linear = np.nan_to_num(slope) * standard
    _, shift = family.calibration.recalibration(outcome, linear, with_slope=False)
    return family.likelihood.predicted(outcome, (linear + np.nan_to_num(shift))[None]).mean[0, 0]
