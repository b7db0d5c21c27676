"""The families of three or more classes share these parts, with or without an order."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.roles.targets import MIN_CLASS_ROWS, Targets, constant_target
from leanfit.data.values.levels import Levels
from leanfit.data.wording import count, listing, quoted
from leanfit.errors import InputError
from leanfit.families import sample_size
from leanfit.families.binary import EVENTS_TO_STOP_EARLY, each_as_the_event
from leanfit.families.catalogue import BINARY
from leanfit.families.parts import Calibration, Likelihood, Reader, Scoring
from leanfit.findings import Answer, Finding
from leanfit.metrics.calibration import SETTLED, Linearised
from leanfit.metrics.classes import LOG_LOSS_OF_CLASSES, against_the_rest, indicators
from leanfit.metrics.predicted import Predicted
from leanfit.metrics.probabilities import AUPRC, AUROC
from leanfit.settings import Options, RowOptions

MOST_CLASSES = 30  # This is a judgement. A column with more is seldom meant as the outcome.
FITTING_ROUNDS = 50  # This is a judgement. Proportional fitting stops here if it has not settled.


class ClassReader(Reader):
    family: str  # This is the name of the family whose outcome it reads.

    def read(self, targets: Targets, options: Options) -> tuple[Outcome, list[Finding]]:
        levels = self._in_order(targets, options)
        _check_classes(targets.names[0], levels, options)
        values = levels.codes.astype(float)[:, None]
        return Outcome(targets.names, self.family, values, classes=tuple(levels.labels)), []

    def _in_order(self, targets: Targets, options: Options) -> Levels:
        """Return the classes in the order in which the outcome numbers them."""
        return targets.levels()

    def read_as(self, known: Outcome, targets: Targets, options: RowOptions) -> Outcome:
        places = targets.places(known.classes, "remove the rows of that class")
        values = places.astype(float)[:, None]
        return Outcome(targets.names, self.family, values, classes=tuple(known.classes))


def _check_classes(name: str, levels: Levels, options: Options) -> None:
    """Ask about a target whose classes are too few, too many or too rare, or are dates."""
    labels, counts = levels.labels, levels.counts()
    # An answer that makes the target a yes or no must take these away.
    as_two = {option: None for option in ("family", "levels") if getattr(options, option)}
    if len(labels) == 1:
        raise constant_target(name, quoted(labels[0]))
    if len(labels) == 2:
        raise InputError(
            f"The target {name} has two classes in the rows to study, so it is a yes or no. If it "
            "should have more, see which rows were left out.",
            Answer("Study it as a yes or no", as_two),
            kind="two-classes",
            variables=[name],
        )
    if levels.dates:
        raise InputError(
            f"The target {name} holds dates. For a time to event, the target is the column that "
            "says whether the event happened, and the time of follow-up is given beside it.",
            kind="dates-as-target",
            variables=[name],
            about=["target", "time"],
        )
    events = each_as_the_event(name, levels, **as_two)
    if len(labels) > MOST_CLASSES:
        raise InputError(
            f"The target {name} has {len(labels):,} classes, and the limit is {MOST_CLASSES}. "
            "Merge them into broader ones, or set one against the rest.",
            *events,
            kind="many-classes",
            variables=[name],
        )
    rare = [index for index in counts.argsort() if counts[index] < MIN_CLASS_ROWS]
    if rare:
        shown = [f"{quoted(labels[i])} ({count(int(counts[i]), 'row')})" for i in rare]
        remaining = len(labels) - len(rare)
        codes = [f"{name}={labels[i]}" for i in rare]
        left_out = Answer(
            f"Leave out the rows of {listing([labels[i] for i in rare])}",
            {"missing": codes, **(as_two if remaining == 2 else {})},
        )
        raise InputError(
            f"Each class needs at least {MIN_CLASS_ROWS} rows, and the target {name} has "
            f"{listing(shown)}. If that is a typing mistake, correct it. Or merge such classes "
            "with others, leave them out, or set one class against the rest.",
            *([left_out] if remaining > 1 else []),
            *events,
            kind="rare-classes",
            variables=[name],
        )


class ClassLikelihood(Likelihood):
    def strata(self, outcome: Outcome) -> Ints:
        return outcome.values[:, 0].astype(np.int64)

    def residuals(self, outcome: Outcome) -> Floats:
        return super().residuals(replace(outcome, values=indicators(outcome).T))

    def errors(self, outcome: Outcome, predicted: Predicted) -> Floats:
        return indicators(outcome) - predicted.mean

    def boosted(self, x: Floats, outcome: Outcome, new: Floats, **tuning: Any) -> Floats:
        from sklearn.ensemble import HistGradientBoostingClassifier

        # A class that the training rows lack keeps the chance of half a row.
        chances = np.full((len(new), len(outcome.classes)), 0.5 / len(x))
        tuning["early_stopping"] &= (self.scarce_rows(outcome) or 0) >= EVENTS_TO_STOP_EARLY
        # With no ridge, the leaves of a rare class swing far too wide.
        model = HistGradientBoostingClassifier(l2_regularization=1.0, **tuning)
        model.fit(x, self.strata(outcome), outcome.weights)
        chances[:, model.classes_] = model.predict_proba(new)[:, : len(model.classes_)]
        return self.link.linear(chances / chances.sum(axis=1, keepdims=True)).T

    def rows_needed(self, outcome: Outcome, parameters: int, explained: float | None) -> int:
        shares = outcome.average(indicators(outcome))
        return sample_size.for_classes(shares, parameters, explained)


class ClassScoring(Scoring):
    metrics_of_parts = (AUROC, AUPRC)
    proper_loss = LOG_LOSS_OF_CLASSES
    figures = ("confusion", "class-scores", "class-calibration")

    def per_class(
        self, outcome: Outcome, predicted: Predicted
    ) -> Sequence[tuple[Outcome, Predicted]]:
        return list(against_the_rest(outcome, predicted))


class ClassCalibration(Calibration, ABC):
    def recalibration(
        self, outcome: Outcome, linear: Floats, with_slope: bool
    ) -> tuple[Floats, Floats]:
        """Fit a shift for each output, and one slope for them all, by maximum likelihood."""
        from scipy.optimize import minimize  # Only an update waits for this import.

        members = indicators(outcome)
        centre = linear.mean(axis=1)
        centred = linear - centre[:, None] if with_slope else np.zeros(linear.shape)

        def loss_and_gradient(moves: Floats) -> tuple[float, Floats]:
            """Take each output's shift at its centre, and then the slope less 1."""
            moved = linear + moves[:-1, None] + moves[-1] * centred
            predicted = Predicted(moved[None], self.likelihood.link)
            gradient = self._gradient(members, predicted)
            by_slope = outcome.average(gradient * centred).sum()
            loss = LOG_LOSS_OF_CLASSES.scores(outcome, predicted)[0]
            return loss, np.append(outcome.average(gradient), by_slope)

        moves = minimize(loss_and_gradient, np.zeros(len(linear) + 1), jac=True, method="BFGS").x
        return np.full(len(linear), 1 + moves[-1]), moves[:-1] - moves[-1] * centre

    @abstractmethod
    def _gradient(self, members: Floats, predicted: Predicted) -> Floats:
        """Return the (outputs, rows) gradient of one model's log loss.

        `members` is (classes, rows), with a 1 at each row's class.
        """

    def shifts(self, outcome: Outcome, predicted: Predicted) -> Floats:
        """Match each class's mean probability to its share, by iterative proportional fitting.

        A class that the rows lack is given half a row.
        """
        shares = np.maximum(outcome.average(indicators(outcome)), 0.5 / len(outcome))
        wanted = predicted.link.linear(shares / shares.sum())
        shifts = np.zeros(predicted.linear.shape[:2])
        for _ in range(FITTING_ROUNDS):
            moved = replace(predicted, linear=predicted.linear + shifts[..., None])
            step = wanted - predicted.link.linear(outcome.average(moved.mean))
            shifts += step
            if np.abs(step).max() < SETTLED:
                break
        return shifts

    def slope_and_intercept(
        self, outcome: Outcome, predicted: Predicted
    ) -> tuple[Linearised, Linearised]:
        """Average the slopes of each class against the rest, by their precision.

        The intercept is undefined, since the classes' errors of level cancel one another.
        """
        slopes = [
            BINARY.calibration.slope_and_intercept(*pair)[0]
            for pair in against_the_rest(outcome, predicted)
        ]
        return Linearised.mean_of(slopes), Linearised.undefined(len(predicted.linear), len(outcome))

    def observed_and_expected(self, outcome: Outcome, predicted: Predicted) -> tuple[float, float]:
        """Return the share of the last class, and its mean predicted probability."""
        *_, last = against_the_rest(outcome, predicted)
        return super().observed_and_expected(*last)
