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
    """Which variables one candidate chose in each bootstrap resample."""

    variables: tuple[str, ...]  # These were chosen at least once, and the most frequent is first.
    chosen: Bools  # (resamples, len(variables))
    index: float | None  # This is the index of Nogueira et al., with each block as one.
    measurements: Mapping[str, float]  # Each block or lone variable is chosen so often, if ever.
    substitutes: tuple[Substitutes, ...]
    compared: tuple[str, ...]  # A stand-in was sought for these.
    # Only the final model's leading variables have these.
    contributions: Mapping[str, ResampledEffect]

    @property
    def frequency(self) -> dict[str, float]:
        return dict(zip(self.variables, self.chosen.mean(axis=0).tolist(), strict=True))


@dataclass(frozen=True)
class Adjusted:
    """This is a model's variables together with the confounds."""

    effects: Model  # It lacks the confounds' terms, so its predictions mean nothing.
    slopes: Floats  # (outputs,) The model that ships has its effects scaled by these.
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
    adjusted: Adjusted | None = None  # With confounds, the two fields above describe this.

    @property
    def judged(self) -> "Choice | Adjusted":
        """Return what rules and methods are compared by: the model with any confounds beside it."""
        return self.adjusted or self

    @property
    def predictions(self) -> Floats:
        """Return the (repeats, tested rows, columns) held-out probabilities or values."""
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
    """How many rows the candidate variables call for."""

    parameters: int  # All the candidate variables have so many together.
    rows_needed: int | None  # This is None where the candidates outnumber the rows.
    explained: float | None  # This is the held-out R² of Cox and Snell, or None if assumed.
    by_riley: bool  # This is False for an outcome that the criteria do not cover.

    @property
    def basis(self) -> str:
        """Say in words which R² the number of rows rests on."""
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
    """The held-out score of a model that learned from a share of the training units."""

    share: float  # The folds kept this share of their training units.
    rows: int  # A fold trained on so many, on average.
    score: Estimate


@dataclass(frozen=True)
class LearningCurve:
    """How one rule's held-out score grows with the training rows."""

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
    """All that a study finds. The terminal, the summary and the report only present it.

    Attributes
    ----------
    constraints
        The shapes, pairs and directions that were allowed.
    candidates
        The keys of all models that were tried. The first is no model.
    inner
        Their scores in the inner folds.
    splits, tested, stratified
        The outer splits, the rows that have held-out predictions, and whether the folds share each
        class out evenly.
    choices
        The rows of the table of results, by their rules' names, from "best" to "none".
    recommended
        A key of `choices`.
    tolerances
        The best model, and then those within 1% to 20% of it.
    by_size
        The held-out score of the best model of at most each size.
    stability, by_period
        By `Choice.candidate`, the variables chosen in resamples, and for a time to an event the
        check of proportional hazards.
    methods
        The performance of each method alone, tuned to its best.
    reference
        That of gradient boosting, on the first repeat's folds.
    subgroups, sites
        That of the recommended model in the user's subgroups, and in each held-out site or period.
    site_of_row : (tested rows,) or None
        Each row's place in `sites`.
    site_noun
        "site" or "period".
    verdict
        How sure it is that there is a signal.
    batches
        It is set if most of the gain vanishes within the levels of an unused column.
    p_value
        The permutation test's, if shuffles were asked for.
    comparison
        The recommended model beside an existing score.
    sample_size
        The rows that the candidate variables call for.
    findings
        The data check's, and then those that need a fit.
    against_no_points
        By `Choice.candidate`, each card's score less that of an ordinary model of its size.
    what_if
        The variations of the recommended model.
    unconverged
        The number of fits that stopped short of full precision.
    choose
        A function that scores any other rule, with no new cross-validation.
    """

    constraints: Constraints
    candidates: tuple[Candidate, ...]
    inner: InnerResults
    splits: Splits
    tested: Dataset
    stratified: bool
    choices: Mapping[str, Choice]
    recommended: str
    tolerances: tuple[Choice, ...]
    by_size: Mapping[float, Estimate]
    stability: Mapping[int, Stability]
    by_period: Mapping[int, EffectsByPeriod]
    methods: Mapping[str, Performance]
    reference: Performance | None
    subgroups: tuple[Subgroup, ...]
    sites: tuple[Subgroup, ...]
    site_of_row: Ints | None
    site_noun: str
    verdict: Verdict
    batches: WithinBatches | None
    p_value: float | None
    comparison: Comparison | None
    sample_size: SampleSize
    findings: tuple[Finding, ...]
    against_no_points: Mapping[int, Estimate]
    what_if: WhatIf
    unconverged: int
    choose: Callable[[Rule], Choice]

    @property
    def recommended_choice(self) -> Choice:
        return self.choices[self.recommended]

    @property
    def signal(self) -> bool:
        return self.verdict >= Verdict.WEAK

    @property
    def weak_evidence(self) -> bool:
        return self.verdict == Verdict.WEAK
