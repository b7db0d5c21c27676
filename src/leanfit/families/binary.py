"""An event that happens or not is predicted by logistic regression."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import (
    MIN_CLASS_ROWS,
    MOST_OFFERED,
    Targets,
    constant_target,
    find_class,
    is_the_event,
    match_classes,
)
from leanfit.data.values.levels import Levels
from leanfit.data.wording import count, quoted
from leanfit.errors import InputError
from leanfit.families import sample_size
from leanfit.families.catalogue import BINARY
from leanfit.families.parts import Calibration, Likelihood, Parts, Reader, Scoring, link_regression
from leanfit.families.reading.events import expected_event, usual_event
from leanfit.findings import Answer, Finding
from leanfit.metrics.calibration import Linearised
from leanfit.metrics.predicted import Predicted
from leanfit.metrics.probabilities import AUPRC, AUROC, BRIER, GINI, KS, LOG_LOSS
from leanfit.settings import Options, RowOptions

# This is a judgement. With fewer, boosting cannot spare rows to tell when to stop.
EVENTS_TO_STOP_EARLY = 100


class BinaryReader(Reader):
    options = ("positive", "prevalence")

    def claims(self, targets: Targets, options: Options) -> bool:
        several = len(targets.names) > 1
        return options.positive is not None or (not several and bool(targets.holding_classes()))

    def read(self, targets: Targets, options: Options) -> tuple[Outcome, list[Finding]]:
        name, levels = targets.names[0], targets.levels()
        labels, counts = list(levels.labels), levels.counts()
        if len(labels) == 1:
            raise constant_target(name, quoted(labels[0]))
        findings = []
        if options.positive is not None:
            event = find_class(name, labels, options.positive)
        elif len(labels) == 2:
            event = usual_event(labels, counts)
            if expected_event(labels) is None:
                findings.append(_guessed_event(name, labels[event], labels[1 - event]))
        else:
            raise InputError(
                f"The target {name} has {len(labels):,} classes, not two. Which is the event?",
                *each_as_the_event(name, levels),
                Answer("Predict each of them", {"family": None}),
                kind="many-classes",
                variables=[name],
                about=["positive"],
            )

        negatives = tuple(label for label in labels if label != labels[event])
        _check_both_sides(name, labels, counts, event)
        values = (levels.codes == event).astype(float)[:, None]
        outcome = Outcome((name,), BINARY.name, values, labels[event], negatives)
        return _from_population(outcome, options.prevalence), findings

    def read_as(self, known: Outcome, targets: Targets, options: RowOptions) -> Outcome:
        name, levels = targets.names[0], targets.levels()
        positive = str(known.positive)
        # An option that only repeats the model's event says nothing, and these rows may have none.
        is_absent = match_classes([positive], levels.labels) == [None]
        if options.positive is None or (options.positive == positive and is_absent):
            hint = "remove the rows of that class, or say which value is the event here"
            is_event = targets.places([positive, *known.negatives], hint, "positive") == 0
        else:
            is_event = levels.codes == find_class(name, levels.labels, options.positive)
        values = is_event.astype(float)[:, None]
        outcome = Outcome((name,), BINARY.name, values, positive, tuple(known.negatives))
        return _from_population(outcome, options.prevalence)


class BinaryLikelihood(Likelihood):
    loss = "binomial"
    link = BINARY.link
    riley = True

    def strata(self, outcome: Outcome) -> Ints:
        return outcome.values[:, 0].astype(np.int64)

    def boosted(self, x: Floats, outcome: Outcome, new: Floats, **tuning: Any) -> Floats:
        from sklearn.ensemble import HistGradientBoostingClassifier

        scarce = self.scarce_rows(outcome)
        if not scarce:  # All rows are of one class, which scikit-learn cannot fit.
            return self.link.linear(np.full((1, len(new)), outcome.values[0, 0]))
        tuning["early_stopping"] &= scarce >= EVENTS_TO_STOP_EARLY
        model = HistGradientBoostingClassifier(**tuning)
        model.fit(x, outcome.values[:, 0], outcome.weights)
        return model.decision_function(new)[None] + outcome.shift

    def rows_needed(self, outcome: Outcome, parameters: int, explained: float | None) -> int:
        share = outcome.events / len(outcome)
        return sample_size.for_classes(np.array([share, 1 - share]), parameters, explained)


class BinaryScoring(Scoring):
    metrics = (AUPRC, AUROC, LOG_LOSS, BRIER)
    further_metrics = (GINI, KS)
    proper_loss = LOG_LOSS
    strength = AUROC
    figures = ("calibration", "decision-curve", "roc", "precision-recall", "thresholds")


class BinaryCalibration(Calibration):
    """Logistic calibration, which is undefined where its maximum likelihood is infinite."""

    def intercept(self, outcome: Outcome, predicted: Predicted) -> Linearised:
        if not self.likelihood.scarce_rows(outcome):
            return Linearised.undefined(len(predicted.linear), len(outcome))
        return super().intercept(outcome, predicted)

    def slope_and_intercept(
        self, outcome: Outcome, predicted: Predicted
    ) -> tuple[Linearised, Linearised]:
        regression = link_regression(outcome, predicted.link)
        linear = predicted.linear[:, 0]
        if not self.likelihood.scarce_rows(outcome):
            return Linearised.undefined(*linear.shape), Linearised.undefined(*linear.shape)
        events, others = linear[:, regression.y == 1], linear[:, regression.y == 0]
        # Separated classes have no finite slope.
        overlap = (events.min(axis=1) < others.max(axis=1)) & (
            others.min(axis=1) < events.max(axis=1)
        )
        return regression.slope(linear, overlap), regression.intercept(linear)


def each_as_the_event(name: str, levels: Levels, /, **options: None) -> list[Answer]:
    """Offer each of the commonest classes as the event, if both sides would have enough rows.

    Each answer also removes the `options`.
    """
    counts = levels.counts()
    enough = np.minimum(counts, counts.sum() - counts) >= MIN_CLASS_ROWS
    commonest = [place for place in np.argsort(-counts, kind="stable") if enough[place]]
    return [is_the_event(name, levels.labels[at], **options) for at in commonest[:MOST_OFFERED]]


def _check_both_sides(name: str, labels: Sequence[str], counts: Ints, event: int) -> None:
    """Refuse a target that has too few rows with the event, or too few without it."""
    positive = quoted(labels[event])
    rest = quoted(labels[1 - event]) if len(labels) == 2 else f"other than {positive}"
    for side, rows in (positive, counts[event]), (rest, counts.sum() - counts[event]):
        if rows < MIN_CLASS_ROWS:
            raise InputError(
                f"The target {name} is {side} in only {count(int(rows), 'row')}, and each "
                f"class needs at least {MIN_CLASS_ROWS}. Add rows of that class.",
                kind="few-rows",
                variables=[name],
            )


def _from_population(outcome: Outcome, prevalence: float | None) -> Outcome:
    """Relate a case-control sample to a population that has this prevalence.

    The two differ by the intercept alone (Prentice and Pyke 1979). So the fits stay unweighted and
    are then shifted, while the scores weigh cases and controls as the population does.
    """
    if prevalence is None:
        return outcome
    y = outcome.values[:, 0]
    if y.min() == y.max():
        raise InputError(
            "A prevalence can be set only for rows of both classes, and these are of one.",
            kind="constant-target",
            variables=outcome.names,
            about=["prevalence"],
        )
    cases = prevalence / y.mean()
    controls = (1 - prevalence) / (1 - y.mean())
    weights = np.where(y == 1, cases, controls)
    shift = math.log(cases / controls)
    return replace(outcome, prevalence=prevalence, score_weights=weights, shift=shift)


def _guessed_event(name: str, event: str, other: str) -> Finding:
    message = (
        f"The values of {name} do not say which is the event, so the rarer was taken: "
        f"{quoted(event)}."
    )
    return Finding("guessed-event", (name,), message, (is_the_event(name, other),))


_LIKELIHOOD = BinaryLikelihood()
PARTS = Parts(BinaryReader(), _LIKELIHOOD, BinaryScoring(), BinaryCalibration(_LIKELIHOOD))
