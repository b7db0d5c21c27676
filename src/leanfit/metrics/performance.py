"""These records hold the scores of predictions, with their uncertainty."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Estimate:
    """One score, with its uncertainty.

    Attributes
    ----------
    mean
        The score, averaged over the repeats of the cross-validation.
    interval
        Its 95% confidence interval, or None if the rows allow none.
    split_range
        The 2.5th and 97.5th centiles of the repeats' scores, if there are several. This shows only
        how much the score depends on the split, and is no confidence interval.
    """

    mean: float
    interval: tuple[float, float] | None
    split_range: tuple[float, float] | None = None


@dataclass(frozen=True)
class Performance:
    """The scores and the calibration of one model on some rows.

    Attributes
    ----------
    scores
        The estimate of each metric, by its name. One that the rows do not define is left out.
    calibration_slope, calibration_intercept
        Ideally 1 and 0. Each is None if the rows do not define it, or there are several targets.
        Three or more classes have no intercept.
    per_target
        The performance for each target, if there are several.
    per_class
        The performance for each class against the rest, if there are more than two.
    """

    scores: Mapping[str, Estimate]
    calibration_slope: Estimate | None
    calibration_intercept: Estimate | None
    per_target: Mapping[str, "Performance"]
    per_class: Mapping[str, "Performance"] = field(default_factory=dict)


@dataclass(frozen=True)
class Subgroup:
    """A model's performance among the rows that have one level of a column.

    Attributes
    ----------
    column, level, rows
        The column's name, the level, and the number of rows that have it.
    observed, predicted
        The mean outcome and the mean prediction. They are those of the first of several targets,
        or of the last of several classes. For a time to event they are risks by the horizon.
    performance
        The scores and the calibration among these rows.
    """

    column: str
    level: str
    rows: int
    observed: float
    predicted: float
    performance: Performance
