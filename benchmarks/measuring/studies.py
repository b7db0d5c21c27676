"""Run the real study without the parts that a benchmark does not look at, or estimate its time."""

import time
from dataclasses import dataclass, replace
from typing import Self

from benchmarks.measuring.timing import cpu_seconds
from leanfit.checker.prepare import prepare
from leanfit.data.table import Dataset
from leanfit.settings import Options, Settings
from leanfit.study.execution.threads import one_blas_thread
from leanfit.study.family_choice import settle
from leanfit.study.folds.inner import score_fit
from leanfit.study.folds.nesting import shares_fits
from leanfit.study.planning.effort import rows_for_choosing
from leanfit.study.problem import Problem
from leanfit.study.progress import Listener
from leanfit.study.result import Result
from leanfit.study.run import run_study
from leanfit.study.splits.nested import inner_splits, outer_splits


def _prepared(source: object, options: Options) -> tuple[Dataset, Settings]:
    dataset, _ = prepare(source, options)
    return settle(dataset, options)


def bare_study(
    source: object, *, stability: bool = False, progress: Listener | None = None, **given: object
) -> Result:
    """Do what `leanfit.run` does, without the non-linear reference and, unless asked, stability.

    Neither has a say in which model is chosen, or in its intervals.
    """
    options = Options.parse(**given)
    dataset, settings = _prepared(source, options)
    settings = replace(settings, reference=False, resamples=settings.resamples if stability else 0)
    where = {"jobs": options.jobs, "scheduler": options.scheduler}
    return run_study(dataset, settings, cv=options.cv, progress=progress, **where)


@dataclass(frozen=True)
class EstimatedCost:
    """A study's processor seconds, scaled up from the time of one inner fold."""

    problem: Problem
    checking: float  # This is for reading and checking the table, and settling its family.
    fit: float  # This is for fitting every method to one inner fold, and scoring the fits.
    one_repeat: float  # This is for one repeat of the nested cross-validation.

    @classmethod
    def of(cls, source: object, **options: object) -> Self:
        started = time.process_time()
        dataset, settings = _prepared(source, Options.parse(**options))
        problem = Problem.of(dataset, settings)
        checking = time.process_time() - started
        outer = outer_splits(dataset, settings).repeats[0][-1].train
        rows = rows_for_choosing(dataset, problem.layout.terms, outer, settings.seed)
        train, test = inner_splits(dataset, settings, rows)[-1]

        def fit() -> None:
            with one_blas_thread():
                score_fit(problem, train, [(test, dataset.outcome.take(rows))])

        spent = cpu_seconds(fit)
        if spent < 0.3:  # Loading a kernel could be most of so short a time.
            spent = min(spent, cpu_seconds(fit))
        # Each outer fold has its inner fits, and one refit whose cost grows with its rows.
        inner_fits = settings.inner_folds / (2 if shares_fits(problem) else 1)
        fits = settings.folds * (inner_fits + len(outer) / len(train))
        return cls(problem, checking, spent, fits * spent)

    @property
    def study(self) -> float:
        """This time leaves out stability, the non-linear reference and the report."""
        return self.checking + self.problem.settings.repeats * self.one_repeat
