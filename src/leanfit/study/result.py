"""These records hold what a study finds. An RMSE in them is positive, and lower is better."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.table import Dataset
from leanfit.design.constraints import Constraints
from leanfit.families.sample_size import USUAL_SHARE
from leanfit.findings import Finding
from leanfit.methods.shared.path import Candidate
from leanfit.metrics.performance import Estimate, Performance, Subgroup
from leanfit.metrics.predicted import Predicted
from leanfit.model.fitted import Model
from leanfit.study.problem import Specification
from leanfit.study.rules import Rule
from leanfit.study.scoring.comparison import Comparison
from leanfit.study.scoring.proportional_hazards import EffectsByPeriod
from leanfit.study.splits.pairs import Splits


@dataclass(frozen=True)
class Substitutes:
    """Resamples choose these two associated variables instead of each other."""

    variable: str
    substitute: str
    association: float  # This is their terms' largest absolute correlation, where both are known.
    rate: float  # The substitute is chosen so often when the variable is not.
    rate_beside: float  # It is chosen so often when the variable is chosen too.


@dataclass(frozen=True)
class ResampledEffect:
    """This is a variable's centred contribution in each resample, which is 0 if it was left out."""

    at: Floats | tuple[str, ...]  # These are rising numbers, or levels.
    values: Floats  # (resamples, len(at), outputs)


@dataclass(frozen=True)
class Stability:
    variables: tuple[str, ...]  # These were chosen at least once, and the most frequent is first.
    chosen: Bools  # (resamples, len(variables))
    index: float | None  # This is the index of Nogueira et al., with each block as one.
    measurements: Mapping[str, float]  # Each block or lone variable is chosen so often, if ever.
    substitutes: tuple[Substitutes, ...]
    compared: tuple[str, ...]  # A stand-in was sought for these.
    # These are of the final model's leading variables.
    contributions: Mapping[str, ResampledEffect]

    @property
    def frequency(self) -> dict[str, float]:
        return dict(zip(self.variables, self.chosen.mean(axis=0).tolist(), strict=True))


@dataclass(frozen=True)
class Adjusted:
    """This is a model's variables together with the confounds."""

    effects: Model  # Only its terms mean anything, since it lacks the confounds' own.
    slopes: Floats  # (outputs,) These scale the fitted effects, to ship without the confounds.
    predicted: Predicted  # These are held out, in each repeat.
    held_out: Performance


@dataclass(frozen=True)
class Choice:
    """A choice is a rule's final model, with the scores of the folds' models of its size."""

    rule: Rule
    candidate: int  # This is an index into Result.candidates.
    threshold: float | None  # A candidate needed this inner score to qualify.
    model: Model
    size: float  # It counts the final model's variables, their cost, or classic coefficients.
    coefficients: int  # So many of its terms are not zero.
    fold_sizes: Floats  # (outer folds,) Each fold scored a model of this size.
    predicted: Predicted  # These are held out, in each repeat.
    held_out: Performance
    versus_best: Estimate  # This is the paired difference in Settings.metric.
    share_of_gain: float | None  # It keeps this share of the best model's held-out gain.
    adjusted: Adjusted | None = None  # With confounds, the two fields above are of this.

    @property
    def judged(self) -> "Choice | Adjusted":
        """Give what rules and methods are compared by: the model with any confounds beside it."""
        return self.adjusted or self

    @property
    def predictions(self) -> Floats:
        """Give the (repeats, tested rows, columns) held-out probabilities or values."""
        return self.predicted.by_row


@dataclass(frozen=True)
class InnerResults:
    """These are each candidate's results in the inner folds, averaged within each repeat."""

    score: Floats  # (repeats, candidates) This is Settings.metric.
    error: Floats  # (candidates,) The one-se rule uses this standard error.
    coefficients: Floats  # (repeats, candidates) So many terms are not zero.
    penalty: Floats  # (candidates,) This is the mean λ.
    size: Floats  # (candidates,) The rules see this size.
    frontier: Ints  # The rules choose among these candidates, which come by rising size.


@dataclass(frozen=True)
class SampleSize:
    parameters: int  # All the candidate variables have so many together.
    rows_needed: int | None  # This is None where the candidates outnumber the rows.
    explained: float | None  # This is the held-out R² of Cox and Snell, or None if assumed.
    by_riley: bool  # This is False for an outcome that the criteria do not cover.

    @property
    def basis(self) -> str:
        """The figure rests on an R², which is said beside it."""
        if self.explained is None:
            return f"if a model explains {USUAL_SHARE:.0%} of what can be explained"
        return f"at the whole model's Cox-Snell R² of {self.explained:.2g}"


@dataclass(frozen=True)
class WithinBatches:
    """This is the recommended model's strength within the levels of an unused column."""

    column: str
    within: Estimate
    overall: Estimate


@dataclass(frozen=True)
class LearningPoint:
    share: float  # The folds kept this share of their training units.
    rows: int  # A fold trained on so many, on average.
    score: Estimate


@dataclass(frozen=True)
class LearningCurve:
    rule: str  # This names the model's rule.
    points: tuple[LearningPoint, ...]  # The shares rise, and the last has all units.
    last_doubling: Estimate  # This is the score with all units, less that with half.
    rising: bool | None  # This is None where the rows cannot tell.


@dataclass(frozen=True)
class Alternative:
    """This is the best model of at most the recommended size that lacks one variable or block."""

    variables: tuple[str, ...]
    instead: tuple[str, ...]  # The recommended model lacks these variables or blocks.
    size: float
    versus_recommended: Estimate


@dataclass(frozen=True)
class WhatIf:
    """These are variations of the recommended model. Differences are in the study's metric."""

    learning_curve: LearningCurve | None  # This is None if half of the units are too few to fit.
    alternatives: Mapping[str, Alternative]  # The strongest variable comes first.
    added_value: Mapping[str, Estimate]  # Each is the score with that column, less that without.


class Verdict(IntEnum):
    """A verdict says how sure it is that the variables predict unseen rows."""

    NO_SIGNAL = 0  # Only this one withholds the model.
    TOO_FEW_UNITS = 1  # The rows show a gain, but the sites or periods are too few to tell.
    WEAK = 2
    CLEAR = 3


@dataclass(frozen=True)
class Result(Specification):
    constraints: Constraints  # These shapes, pairs and directions were allowed.
    candidates: tuple[Candidate, ...]  # The first is no model.
    inner: InnerResults
    splits: Splits  # These are the outer splits.
    tested: Dataset  # All held-out predictions are of these rows.
    stratified: bool  # The outer folds share the events out evenly.
    # The table's rows go by their rules' names, from "best" to "none".
    choices: Mapping[str, Choice]
    recommended: str  # This is a key of `choices`.
    tolerances: tuple[Choice, ...]  # The best model is first, and those within 1% to 20% follow.
    by_size: Mapping[float, Estimate]  # This is the held-out score of at most each size.
    stability: Mapping[int, Stability]  # Each candidate of `choices` and `tolerances` has one.
    by_period: Mapping[int, EffectsByPeriod]  # So it does here, for a time to an event.
    methods: Mapping[str, Performance]  # Each method is scored alone, tuned to its best.
    reference: Performance | None  # This is gradient boosting, on the first repeat's folds.
    subgroups: tuple[Subgroup, ...]  # These score the recommended model.
    sites: tuple[Subgroup, ...]  # So do these, where whole sites or periods were held out.
    site_of_row: Ints | None  # (tested rows,) This is None where there are no sites.
    site_noun: str  # This says what each of `sites` is: a site, or a period.
    verdict: Verdict
    batches: WithinBatches | None  # This is set if most of the gain vanishes within batches.
    p_value: float | None  # It tests the signal by Settings.permutations shuffles.
    comparison: Comparison | None  # It sets the recommended model beside an existing score.
    sample_size: SampleSize
    findings: tuple[Finding, ...]  # The data check's come first, and then those that need a fit.
    # By Choice.candidate, this holds each card's score less that of a free model of its size.
    against_no_points: Mapping[int, Estimate]
    what_if: WhatIf
    unconverged: int
    choose: Callable[[Rule], Choice]  # It scores any other rule, with no new cross-validation.

    @property
    def signal(self) -> bool:
        return self.verdict >= Verdict.WEAK

    @property
    def weak_evidence(self) -> bool:
        return self.verdict == Verdict.WEAK
