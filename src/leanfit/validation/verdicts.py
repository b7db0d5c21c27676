"""Findings that a model does not fit the new rows, which are shown before any score."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

from leanfit.data.outcome import Outcome
from leanfit.data.wording import listing
from leanfit.families.catalogue import family_of
from leanfit.findings import Finding
from leanfit.metrics.performance import Estimate, Performance
from leanfit.metrics.predicted import Predicted
from leanfit.model.prediction.notes import Note

BEYOND_UPDATING = ("seen-before", "outlier", "sentinel", "mostly-unseen")  # No update cures these.
VERDICT_KINDS = (*BEYOND_UPDATING, "short-follow-up", "miscalibrated")
# A smaller fault than these is no reason to act, however many rows show it. The limits are
# judgements, and not from a paper.
_LEVEL_TOLERANCE = 0.1  # This is a share of the mean outcome, or of its spread if that is less.
USABLE_SLOPES = (0.8, 1.25)
# A note on more than this share of the rows points to wrong units or spellings.
_MOST_ROWS_SHARE = 0.5


def verdicts(
    outcome: Outcome, predicted: Predicted, performance: Performance, notes: Sequence[Note]
) -> Iterator[Finding]:
    common = [
        note
        for note in notes
        if note.surprising and len(note.rows) > _MOST_ROWS_SHARE * len(outcome)
    ]
    if common:
        shown = [f"{note.text} ({len(note.rows) / len(outcome):.0%})" for note in common]
        yield Finding(
            "mostly-unseen",
            tuple(note.variable for note in common),
            f"Most rows hold what the model never saw: {listing(shown)}. The scores are not those "
            "of the model as it was meant. Give the column the spelling or units of the training "
            "table, and validate again.",
        )
    if faults := list(_calibration_faults(outcome, predicted, performance)):
        # An update would only hide wrong units.
        when = "If that remains once the table is right" if common else "Before it is used here"
        yield Finding(
            "miscalibrated",
            outcome.names,
            f"The model is miscalibrated on these rows: {listing(faults, 3)}. {when}, "
            "adjust it to them with an update.",
        )


def verdicts_after_update(
    outcome: Outcome, predicted: Predicted, after: Performance
) -> Iterator[Finding]:
    if faults := list(_calibration_faults(outcome, predicted, after)):
        yield Finding(
            "miscalibrated",
            outcome.names,
            f"Even updated, the model is miscalibrated on these rows: {listing(faults, 3)}. Fit a "
            "new one to them.",
        )


def _calibration_faults(
    outcome: Outcome, predicted: Predicted, performance: Performance, among: int = 1
) -> Iterator[str]:
    """Describe each fault of level or slope that is both significant and large enough to matter.

    `among` is the number of targets that are tested together.
    """
    for index, (name, own) in enumerate(performance.per_target.items()):
        faults = _calibration_faults(
            outcome.target(index), predicted.target(index), own, len(outcome.names)
        )
        yield from (f"for {name} {fault}" for fault in faults)
    for event, chances in family_of(outcome).scoring.per_class(outcome, predicted):
        level = performance.per_class[str(event.positive)].calibration_intercept
        if excludes(level, 0, len(outcome.classes)):
            yield from (f"for {event.positive} {fault}" for fault in _level_faults(event, chances))
    if excludes(performance.calibration_intercept, 0, among):
        yield from _level_faults(outcome, predicted)
    slope = performance.calibration_slope
    if slope and excludes(slope, 1, among) and not USABLE_SLOPES[0] < slope.mean < USABLE_SLOPES[1]:
        how = "too extreme" if slope.mean < 1 else "too cautious"
        how = how if slope.mean > 0 else "the wrong way round"
        yield f"its predictions are {how} (slope {slope.mean:.2f}, where 1 is right)"


def _level_faults(outcome: Outcome, predicted: Predicted) -> Iterator[str]:
    family = family_of(outcome)
    observed, expected = family.calibration.observed_and_expected(outcome, predicted)
    values = family.scoring.at_horizon(outcome).values
    scale = min(observed, values.std()) if values.min() >= 0 else values.std()
    if abs(observed - expected) > _LEVEL_TOLERANCE * scale:
        yield f"it predicts {_shown(expected)} on average where {_shown(observed)} was observed"


def excludes(estimate: Estimate | None, value: float, among: int = 1) -> bool:
    """Say whether the interval excludes a value. Among several, Bonferroni's rule widens it."""
    if estimate is None or estimate.interval is None:
        return False
    wider = NormalDist().inv_cdf(0.025 / among) / NormalDist().inv_cdf(0.025)
    low, high = (estimate.mean + wider * (end - estimate.mean) for end in estimate.interval)
    return not low <= value <= high


def _shown(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
