"""A saved model's performance, calibration and drift on new labelled rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.names import Names
from leanfit.data.outcome import Outcome, Timeline
from leanfit.data.reading.read import read
from leanfit.data.table import Dataset
from leanfit.data.wording import count, listing
from leanfit.errors import InputError
from leanfit.families.catalogue import family_of
from leanfit.families.family import Family
from leanfit.findings import Answer, Finding
from leanfit.metrics.performance import Performance, Subgroup
from leanfit.metrics.predicted import Predicted
from leanfit.model.definition.fields import FollowUp
from leanfit.model.fitted import Model
from leanfit.model.prediction.inputs import input_variables, typed_table
from leanfit.model.prediction.notes import find_notes
from leanfit.model.prediction.predict import linear_predictor
from leanfit.model.training.fingerprint import seen_before
from leanfit.settings import ValidationOptions
from leanfit.study.decisions import Decisions, decisions_by_subgroup
from leanfit.study.execution.threads import one_blas_thread
from leanfit.study.scoring.comparison import Comparison, check_comparison, compare
from leanfit.study.scoring.proportional_hazards import EffectsByPeriod, effects_by_period
from leanfit.study.scoring.scorer import Scorer, score_subgroups
from leanfit.validation.drift import Drift, Shifts, SubgroupShifts, shift_findings, subgroup_shifts
from leanfit.validation.labelled import check_sampling, conform_labelled
from leanfit.validation.monitor import Monitored, has_no_outcome, monitor, subgroups_of
from leanfit.validation.verdicts import verdicts

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Validated:
    """How a model did on new rows, as `leanfit.validate` returns it.

    Attributes
    ----------
    model : Model
        The model that was judged.
    performance : Performance
        The metrics and the calibration, which `table` lists.
    subgroups : tuple of Subgroup
        The performance in each subgroup of the option `by`.
    comparison : Comparison or None
        The model beside the existing score that the option `compare` names.
    predictions : numpy.ndarray
        The predictions for the rows that have an outcome.
    drift : tuple of Drift
        How far each variable has moved since training.
    rows_dropped : int
        How many rows had no usable outcome.
    findings : tuple of Finding
        What the reader should know about these rows and this result.
    """

    model: Model
    outcome: Outcome  # This is of the rows that have an outcome.
    predicted: Predicted
    performance: Performance
    subgroups: tuple[Subgroup, ...]
    comparison: Comparison | None
    decisions: tuple[Decisions, ...]  # These are by subgroup, if the model has a threshold.
    shifts: Shifts
    subgroup_shifts: tuple[SubgroupShifts, ...]  # These count the rows with no outcome too.
    by_period: EffectsByPeriod | None  # Only a model of the time to an event has these.
    groups: Ints | None  # The intervals resample these groups of rows.
    group_column: str | None
    rows_dropped: int
    findings: tuple[Finding, ...]

    @property
    def family(self) -> Family:
        return family_of(self.outcome)

    @property
    def drift(self) -> tuple[Drift, ...]:
        return self.shifts.variables

    @property
    def predictions(self) -> Floats:
        """Return the probabilities or values, of shape (rows, outputs)."""
        return self.predicted.by_row[0]

    def table(self) -> "pd.DataFrame":
        """Tabulate each metric and the calibration.

        Returns
        -------
        pandas.DataFrame
            Each one's `value`, with the `low` and `high` ends of its 95% interval.
        """
        import pandas as pd

        estimates = {
            **self.performance.scores,
            "calibration slope": self.performance.calibration_slope,
            "calibration intercept": self.performance.calibration_intercept,
        }
        rows = {
            name: (each.mean, *(each.interval or (None, None)))
            for name, each in estimates.items()
            if each is not None
        }
        return pd.DataFrame.from_dict(rows, "index", float, ["value", "low", "high"])

    def __repr__(self) -> str:
        scores = (f"{name} {each.mean:.3g}" for name, each in self.performance.scores.items())
        return f"<leanfit validation on {count(len(self.predictions), 'row')}: {', '.join(scores)}>"


def validate_or_monitor(
    model: Model, source: Any, options: ValidationOptions
) -> Validated | Monitored:
    """Validate the model, or only measure the drift if no row has an outcome."""
    cells = read(source, [*model.names, *(options.target or model.targets)], options)
    if has_no_outcome(model, cells, options):
        return monitor(model.at_horizon(options.horizon), cells, options)
    validated = validate(model, cells, options)
    # Of a table of visits, only the rows that were laid out compare with training.
    if options.by and validated.rows_dropped and not validated.outcome.timeline:
        by, table = (
            subgroups_of(model, cells, options),
            typed_table(model, cells, with_exposure=False),
        )
        return replace(validated, subgroup_shifts=subgroup_shifts(validated.model, table, by))
    return validated


def validate(model: Model, source: Any, options: ValidationOptions) -> Validated:
    model = model.at_horizon(options.horizon)
    return validate_rows(model, labelled_rows(model, source, options), options.seed)


def labelled_rows(model: Model, source: Any, options: ValidationOptions) -> Dataset:
    """Read the rows that have an outcome, as the model's training rows were read."""
    if options.exposure is not None and model.exposure is None:
        raise InputError(
            "This model was fitted with no exposure. Leave it out.", about=["exposure"]
        )
    options = replace(options, exposure=options.exposure or model.exposure)
    cells = read(source, [*model.names, *(options.target or model.targets)], options)
    if model.kind.abilities.timed:
        assert model.follow_up is not None
        options = _with_follow_up_options(model.follow_up, Names(cells.names), options)
    variables, optional = input_variables(model)
    dataset = conform_labelled(
        cells,
        [variable for variable in variables if variable.name != model.exposure],
        model.missing_codes,
        optional,
        targets=model.targets,
        family=model.kind,
        known=model.kind.reader.known(model),
        options=options,
    )
    check_sampling(model.prevalence, dataset.outcome, options)
    check_comparison(dataset)
    return replace(dataset, outcome=replace(dataset.outcome, floors=model.floors))


def _with_follow_up_options(
    follow_up: FollowUp, names: Names, options: ValidationOptions
) -> ValidationOptions:
    """Read follow-up as the model's own rows were read, unless the options say otherwise."""
    timeline = follow_up.timeline or Timeline(ends=(follow_up.time,))
    if options.time and not names.get(timeline.start or ""):
        return options  # This table has another layout, which is asked about if it is unclear.
    return replace(
        options,
        time=options.time or timeline.ends,
        start=options.start or timeline.start,
        predict_at=options.predict_at or timeline.predict_at,
        groups=options.groups or names.get(timeline.person or ""),
    )


@one_blas_thread()
def validate_rows(model: Model, dataset: Dataset, seed: int) -> Validated:
    """Score the model on rows that `labelled_rows` has read."""
    outcome = replace(dataset.outcome, labels=model.labels)
    groups, family = dataset.groups, family_of(outcome)
    shortened, model = _short_follow_up(model, outcome), model.at_horizon(outcome.horizon)
    linear = np.ascontiguousarray(linear_predictor(model, dataset.table).T)
    predicted = family.likelihood.predicted(outcome, linear[None])
    scorer = Scorer.of(outcome, groups, seed)
    metrics = family.scoring.shared_metrics(outcome) + family.scoring.further_metrics
    performance, shifts = scorer.performance(predicted, metrics), Shifts.of(model, dataset.table)
    notes = find_notes(model, dataset.table)
    return Validated(
        model=model,
        outcome=outcome,
        predicted=predicted,
        performance=performance,
        subgroups=score_subgroups(outcome, predicted, metrics, dataset.subgroups, groups, seed),
        comparison=compare(dataset, scorer, predicted, performance),
        decisions=decisions_by_subgroup(dataset, predicted, model.threshold),
        shifts=shifts,
        subgroup_shifts=subgroup_shifts(model, dataset.table, dataset.subgroups),
        by_period=effects_by_period(dataset, {0: model}, each_variable=False).get(0),
        groups=groups,
        group_column=dataset.group_column,
        rows_dropped=dataset.rows_dropped,
        findings=(
            *seen_before(model.fingerprint, dataset.table, outcome, model.names),
            *shortened,
            *verdicts(outcome, predicted, performance, notes),
            *_one_class(outcome),
            *shift_findings(model, shifts, notes),
            *_data_findings(dataset),
        ),
    )


def _short_follow_up(model: Model, outcome: Outcome) -> list[Finding]:
    horizon = model.kind.reader.known(model).horizon
    if horizon == outcome.horizon:
        return []
    time = outcome.columns["time"]
    message = (
        f"Too few of these rows were followed to the horizon of {horizon:g}, so "
        f"risks are judged by {time} = {outcome.horizon:g} instead. If {time} is in other units "
        "than in training, convert it first."
    )
    return [Finding("short-follow-up", (time,), message)]


def _data_findings(dataset: Dataset) -> Iterator[Finding]:
    """Pass on the data's findings, but reword those on groups.

    They speak of splits, and here groups matter only to the intervals.
    """
    on_groups = [one for one in dataset.findings if one.kind in ("groups", "duplicate")]
    yield from (one for one in dataset.findings if one not in on_groups)
    if on_groups and dataset.groups is not None:
        columns = tuple(name for one in on_groups for name in one.variables)
        copies = ["identical values"] if any(one.kind == "duplicate" for one in on_groups) else []
        yield Finding(
            "groups",
            columns,
            f"By {listing([*columns, *copies])}, the {len(dataset.groups):,} rows belong to "
            f"{count(dataset.groups.max() + 1, 'group')}, and the intervals resample whole groups.",
            (Answer("Every row stands alone", {"groups": "none"}),),
        )


def _one_class(outcome: Outcome) -> Iterator[Finding]:
    if family_of(outcome).likelihood.scarce_rows(outcome) == 0:
        yield Finding(
            "one-class",
            outcome.names,
            f"No row has one of the outcomes that {outcome.names[0]} can take, so some metrics "
            "and the calibration are not defined.",
        )
