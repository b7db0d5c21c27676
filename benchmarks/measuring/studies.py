"""The real study, less the parts that a benchmark does not look at."""

import time
from dataclasses import dataclass, replace
from typing import Self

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


def prepared(source: object, **given: object) -> tuple[Dataset, Settings]:
    options = Options.parse(**given)
    dataset, _ = prepare(source, options)
    return settle(dataset, options)


def bare_study(
    source: object, *, stability: bool = False, progress: Listener | None = None, **given: object
) -> Result:
    """`leanfit.run` without the non-linear reference and, unless asked, without stability.

    Neither has a say in which model is chosen, or in its intervals.
    """
    options = Options.parse(**given)
    dataset, settings = prepared(source, **given)
    settings = replace(settings, reference=False, resamples=settings.resamples * stability)
    where = {"jobs": options.jobs, "scheduler": options.scheduler}
    return run_study(dataset, settings, cv=options.cv, progress=progress, **where)


@dataclass(frozen=True)
class EstimatedCost:
    """In CPU seconds, which hold on a busy machine too."""

    problem: Problem
    checking: float  # reading and checking the table, and settling its family
    fit: float  # of every method to one inner fold, and scoring it
    one_repeat: float  # of the nested cross-validation

    @classmethod
    def of(cls, source: object, **options: object) -> Self:
        started = time.process_time()
        problem = Problem.of(*prepared(source, **options))
        checking, dataset, settings = (
            time.process_time() - started,
            problem.dataset,
            problem.settings,
        )
        outer = outer_splits(dataset, settings).repeats[0][-1].train
        rows = rows_for_choosing(dataset, problem.layout.terms, outer, settings.seed)
        train, test = inner_splits(dataset, settings, rows)[-1]

        def fit() -> float:
            started = time.process_time()
            with one_blas_thread():
                score_fit(problem, train, [(test, dataset.outcome.take(rows))])
            return time.process_time() - started

        spent = fit()
        if spent < 0.3:  # loading a kernel could be most of it
            spent = min(spent, fit())
        inner_fits = settings.inner_folds / (2 if shares_fits(problem) else 1)
        fits = settings.folds * (inner_fits + len(outer) / len(train))
        return cls(problem, checking, spent, fits * spent)

    @property
    def study(self) -> float:
        """Less stability, the non-linear reference and the report."""
        return self.checking + self.problem.settings.repeats * self.one_repeat
