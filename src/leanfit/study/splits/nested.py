"""Make a study's outer and inner splits, and ask the questions that they raise before any fit."""

from dataclasses import replace
from typing import Any

import numpy as np

from leanfit.arrays import Ints
from leanfit.data.checking.order import NO_ORDER, order_name
from leanfit.data.outcome import Outcome
from leanfit.data.table import Dataset
from leanfit.errors import InputError
from leanfit.families.catalogue import family_of
from leanfit.findings import Answer
from leanfit.settings import Settings
from leanfit.study.splits.given import OWN_FOLDS, given_splits
from leanfit.study.splits.hindsight import known_before, tested_rows
from leanfit.study.splits.pairs import Split, Splits
from leanfit.study.splits.units import Units

# This is a judgement: a line through fewer rows leaves next to no error to judge it by.
FEWEST_TO_LEARN_FROM = 4


def outer_splits(dataset: Dataset, settings: Settings, cv: Any = None) -> Splits:
    """Return the splits of the user's `cv`, or else the study's own, which may have fewer folds."""
    if cv is not None:
        return given_splits(cv, dataset)
    splits = own_splits(dataset, settings, settings.repeats)
    if splits.forecast and not _are_enough_forecasts(dataset, splits):
        raise _no_forecast(dataset, settings)
    return splits


def own_splits(dataset: Dataset, settings: Settings, repeats: int) -> Splits:
    """Deal the outer folds. A forecast skips each period that has too few earlier rows."""
    splits = Units.of(dataset).split(settings.folds, repeats, settings.seed)
    if not splits.forecast:
        return splits
    usable = (split for split in splits if _can_choose(dataset, settings, split))
    return replace(splits, repeats=(tuple(usable),))


def inner_splits(dataset: Dataset, settings: Settings, rows: Ints) -> list[tuple[Ints, Ints]]:
    """Return the (train, test) rows of each fold among these training rows."""
    units = Units.of(dataset, rows)
    if units.count < 2:
        raise _too_few_units(dataset, settings)
    splits = units.split(settings.inner_folds, 1, settings.seed)
    pairs = [(rows[split.train], rows[split.test]) for split in splits]
    if not splits.forecast:
        return pairs
    return [(train, test) for train, test in pairs if can_learn(dataset, train, test)]


def check_splits(dataset: Dataset, settings: Settings, cv: Any = None) -> None:
    """Raise, before any fit, each question that the outer or inner folds would stop on."""
    splits = outer_splits(dataset, settings, cv)
    for split in splits:
        if not _has_scorable_inner_fold(dataset, settings, split):
            raise nothing_to_score(dataset.outcome, settings)
    if splits.forecast and not _can_score(tested_rows(dataset, splits).outcome, settings):
        raise _no_forecast(dataset, settings)


def able_to_forecast(dataset: Dataset, settings: Settings) -> Settings:
    """Switch the metric if only another allows a forecast, as when classes come in long runs."""
    if _can_forecast(dataset, settings):
        return settings
    others = (
        replace(settings, **answer.options) for answer in _other_metric(dataset.outcome, settings)
    )
    return next((other for other in others if _can_forecast(dataset, other)), settings)


def _can_forecast(dataset: Dataset, settings: Settings) -> bool:
    splits = own_splits(dataset, settings, 1)
    if not _are_enough_forecasts(dataset, splits):
        return False
    return _can_score(tested_rows(dataset, splits).outcome, settings)


def check_classes(dataset: Dataset, units: Units) -> None:
    """Require each class to occur in two units, so that a split can both learn and test it."""
    if units.with_rarest_class < 2:
        raise InputError(
            f"All rows of one class of {dataset.outcome.names[0]} fall in one "
            f"{_unit_noun(dataset)}, so no split can both learn and test it.",
            _ignoring_units(dataset),
            kind="class-in-one-group",
        )


def nothing_to_score(outcome: Outcome, settings: Settings) -> InputError:
    """Return the error for an undefined metric: one class has no ranking, and one value no R²."""
    scoring = family_of(outcome).scoring
    return InputError(
        f"Choosing a model by its {scoring.metric(settings.metric).label} takes inner folds in "
        "which the outcome varies, and these rows give none. Fewer inner folds may.",
        *_other_metric(outcome, settings),
        kind="nothing-to-score",
        about=["inner_folds"],
    )


def _are_enough_forecasts(dataset: Dataset, forecasts: Splits) -> bool:
    return forecasts.folds > 1 and _varies(dataset.outcome.take(forecasts.tested))


def _no_forecast(dataset: Dataset, settings: Settings) -> InputError:
    answers = [
        answer
        for answer in _other_metric(dataset.outcome, settings)
        if _can_forecast(dataset, replace(settings, **answer.options))
    ]
    return InputError(
        f"Along {order_name(dataset)}, {dataset.outcome.names[0]} changes too seldom, or is "
        "followed too briefly, to choose a model on earlier rows and test it on later ones. "
        "Shuffling rows that follow each other in time can make any model look good.",
        *answers,
        NO_ORDER,
        kind="no-forecast",
    )


def _other_metric(outcome: Outcome, settings: Settings) -> list[Answer]:
    """Offer the family's usual metric or else a loss, which even a constant outcome has."""
    metrics = family_of(outcome).scoring.shared_metrics(outcome)
    losses = [metric for metric in metrics if metric.sign < 0]
    others = [other for other in (metrics[0], *losses) if other.name != settings.metric]
    return [
        Answer(f"Choose the model by {other.label}", {"metric": other.name}) for other in others[:1]
    ]


def _varies(outcome: Outcome) -> bool:
    return bool(family_of(outcome).likelihood.residuals(outcome).any())


def can_learn(dataset: Dataset, train: Ints, test: Ints) -> bool:
    """Say whether there are rows to test, and enough training rows whose known outcome varies."""
    if len(train) < FEWEST_TO_LEARN_FROM or not len(test):
        return False
    return _varies(known_before(dataset, train, test).outcome.take(train))


def _can_choose(dataset: Dataset, settings: Settings, split: Split) -> bool:
    """Say whether the split's training rows allow an inner cross-validation."""
    return (
        can_learn(dataset, split.train, split.test)
        and Units.of(dataset, split.train).count > 1
        and _has_scorable_inner_fold(dataset, settings, split)
    )


def _has_scorable_inner_fold(dataset: Dataset, settings: Settings, split: Split) -> bool:
    known = known_before(dataset, split.train, split.test)
    inner = inner_splits(known, settings, split.train)
    return any(_can_score(known.outcome.take(test), settings) for _, test in inner)


def _can_score(outcome: Outcome, settings: Settings) -> bool:
    """Say whether the study's metric is defined on these rows."""
    family = family_of(outcome)
    metric = family.scoring.metric(settings.metric)
    if metric.sign < 0 and not family.abilities.timed:  # A loss is defined on any rows.
        return True
    flat = np.zeros((1, family.likelihood.outputs(outcome), len(outcome)))
    return not np.isnan(metric.scores(outcome, family.likelihood.predicted(outcome, flat))).any()


def _too_few_units(dataset: Dataset, settings: Settings) -> InputError:
    units, answers = Units.of(dataset), []
    if settings.splitter:
        answers.append(OWN_FOLDS)
    elif _all_train_on_two_units(units, units.split(units.count, 1, settings.seed)):
        answers.append(
            Answer(f"Hold out one {_unit_noun(dataset)} at a time", {"folds": units.count})
        )
    if dataset.groups is not None or dataset.order is not None:
        answers.append(_ignoring_units(dataset))
    return InputError(
        f"An outer fold leaves one {_unit_noun(dataset)} to train on, and choosing a model takes "
        "two.",
        *answers,
        kind="few-to-train-on",
    )


def _all_train_on_two_units(units: Units, splits: Splits) -> bool:
    return all(np.ptp(units.of_row[split.train]) > 0 for split in splits)


def _unit_noun(dataset: Dataset) -> str:
    if dataset.order is not None:
        return f"point in {order_name(dataset)}"
    if dataset.groups is not None:
        return f"group of {dataset.group_column or 'identical rows'}"
    return "row"


def _ignoring_units(dataset: Dataset) -> Answer:
    if dataset.order is not None:
        return NO_ORDER
    return Answer(f"The rows of a {_unit_noun(dataset)} are unrelated", {"groups": "none"})


def is_stratified(tested: Dataset, splits: Splits) -> bool:
    """Say whether the folds share each class out evenly, which a few groups may not allow."""
    units = Units.of(tested)
    if units.strata is None:
        return False
    fold_of_unit = np.empty(units.count, int)
    fold_of_unit[units.of_row] = splits.test_fold[0]
    classes = (fold_of_unit[units.strata == stratum] for stratum in np.unique(units.strata))
    shares = [np.bincount(folds, minlength=splits.folds) for folds in classes]
    return all(share.min() > 0 and np.ptp(share) <= 1 for share in shares)
