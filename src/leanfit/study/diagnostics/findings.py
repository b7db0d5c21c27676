"""These findings need a fit. Each is a matter that only the user can judge."""

from collections.abc import Iterator

from leanfit.data.outcome import Outcome
from leanfit.data.wording import listing
from leanfit.findings import Answer, Finding
from leanfit.metrics.metric import Metric
from leanfit.metrics.performance import Estimate
from leanfit.model.definition.fields import Categorical
from leanfit.study.diagnostics.far_values import far_findings
from leanfit.study.diagnostics.leaks import leaks
from leanfit.study.diagnostics.special_values import value_findings
from leanfit.study.models.variance import contribution_variance
from leanfit.study.problem import Problem
from leanfit.study.result import Choice
from leanfit.study.splits.pairs import Splits
from leanfit.study.splits.units import Units

_MOST_ROWS_FOR_LEAKS = 100_000  # Leaks are sought in a sample of this size.
# Boosting must add this share of the best model's gain, which is as much as the default tolerance
# gives up.
_CLEAR_SHARE = 0.05


def about_the_table(problem: Problem, choice: Choice, signal: bool) -> Iterator[Finding]:
    """Report leaks, and numbers that stand apart from their column."""
    dataset = problem.dataset
    _, training = problem.training(problem.spaced_rows(_MOST_ROWS_FOR_LEAKS))
    # Among enough noise some column is strong by chance; a kept one was not found by chance.
    yield from leaks(problem, training, choice, problem.kept | signal)
    yield from value_findings(problem, choice.model)
    unclipped = () if problem.layout.follows_the_values else dataset.table.variables
    yield from far_findings(dataset, unclipped)


def few_folds(problem: Problem) -> Iterator[Finding]:
    """Say why the study has fewer folds than were wanted, if it has."""
    dataset, settings = problem.dataset, problem.settings
    if settings.folds < settings.folds_wanted:
        cause = "groups" if dataset.groups is not None else "rows"
        if problem.family.abilities.risk and settings.folds < Units.of(dataset).count:
            cause += " of the rarer class"
        if dataset.order is not None:
            cause = "periods with enough earlier rows"
        yield Finding(
            "few-folds",
            (),
            f"There are too few {cause} for {settings.folds_wanted} folds, so the study uses "
            f"{settings.folds}.",
        )


def short_periods(tested: Outcome, splits: Splits) -> Iterator[Finding]:
    """Report the periods of a forecast whose follow-up does not reach the horizon."""
    if tested.short_of_horizon is not None:
        periods = len(set(splits.test_fold[0, tested.short_of_horizon]))
        yield Finding(
            "short-follow-up",
            (),
            f"In {periods} of the {splits.folds} periods, follow-up falls short of the horizon: "
            "their own, or what was known of earlier rows when they began. Those periods test how "
            "rows are ranked, but not the risks. An earlier horizon would let more of them count.",
            about=("horizon",),
        )


def informative_blanks(problem: Problem, choice: Choice) -> Iterator[Finding]:
    """Report the variables whose effect comes more from being blank than from their values."""
    variances = problem.dataset.outcome.values.var(axis=0).tolist()
    names = []
    for variable in choice.model.variables:
        among_known, from_blanks = contribution_variance(variable, variances)
        ticked = isinstance(variable, Categorical) and variable.blank_means_no
        if from_blanks > among_known and not ticked:
            names.append(variable.name)
    if names:
        predict = "predicts" if len(names) == 1 else "predict"
        yield Finding(
            "informative-blank",
            tuple(names[:20]),
            f"{listing(names)} {predict} mostly through being blank. That holds only where values "
            "go missing for the same reasons.",
            (Answer("They will go missing for other reasons", {"drop": names}),),
        )


def non_linear(metric: Metric, lead: Estimate | None, gain: float) -> Iterator[Finding]:
    """Report a clear `lead` of the reference over the best model, whose own gain is `gain`."""
    if lead is None or lead.interval is None:
        return
    least_lead = min(metric.sign * bound for bound in lead.interval)
    if least_lead > 0 and abs(lead.mean) > _CLEAR_SHARE * abs(gain):
        yield Finding(
            "non-linear",
            (),
            f"A black box (gradient boosting) beats the best model by {abs(lead.mean):.2g} in "
            f"{metric.label}. Many variables may act together in ways that a sum of curves "
            "and pairs cannot follow.",
        )


def unconverged(fits: int) -> Iterator[Finding]:
    if fits:
        message = f"{fits:,} of the fits stopped short of full precision, and were scored as such."
        yield Finding("unconverged", (), message)
