"""Where the values suit more than one family, take the one that predicts them better."""

from dataclasses import replace

import numpy as np

from leanfit.data.table import Dataset
from leanfit.families.catalogue import family_of
from leanfit.findings import Answer, Finding
from leanfit.settings import Options, Settings
from leanfit.study.execution.threads import one_blas_thread
from leanfit.study.folds.inner import cross_validate, curve_of
from leanfit.study.planning.resolve import resolve
from leanfit.study.problem import Problem

# The families are compared on a sample. This is a judgement, to keep it quick.
MOST_ROWS_COMPARED = 4_000
# Another family must add this share to the gain over no model. The number is a judgement.
LEAST_ADDED_GAIN = 0.02


def settle(dataset: Dataset, options: Options) -> tuple[Dataset, Settings]:
    """Return the dataset under its final family, with the study's settings."""
    dataset = _with_best_family(dataset, options)
    return dataset, resolve(options, dataset)


def before_fitting(dataset: Dataset, options: Options) -> Settings:
    """Return the settings under the first family that is possible, which takes no fit to find."""
    return resolve(options, _possible(dataset, options)[0])


def _with_best_family(dataset: Dataset, options: Options) -> Dataset:
    usual, *rivals = _possible(dataset, options)
    for rival in rivals:
        if _gain(rival, options) > _gain(usual, options) * (1 + LEAST_ADDED_GAIN):
            return rival
    return usual


def _possible(dataset: Dataset, options: Options) -> list[Dataset]:
    """Return the dataset under each family that suits its values and metric, the usual first."""
    usual, datasets = family_of(dataset.outcome), [dataset]
    for outcome in usual.reader.rivals(dataset.outcome) if options.family is None else ():
        family, (name,) = family_of(outcome), outcome.names
        message = (
            f"{name} is never negative and has a long upper tail, and is predicted better when "
            f"effects multiply: the model is a {family.words.model_name}."
        )
        additive = Answer("I want effects that add", {"family": usual.name})
        findings = (*dataset.findings, Finding("family", (name,), message, (additive,)))
        datasets.append(replace(dataset, outcome=outcome, findings=findings))

    def takes_the_metric(possible: Dataset) -> bool:
        metrics = family_of(possible.outcome).scoring.metrics
        return options.metric in (None, *(metric.name for metric in metrics))

    return list(filter(takes_the_metric, datasets)) or [dataset]


def _gain(dataset: Dataset, options: Options) -> float:
    """Measure the best candidate's gain over no model, in one cross-validation."""
    problem = Problem.of(dataset, resolve(options, dataset))
    shuffled = np.random.default_rng(options.seed).permutation(problem.all_rows)
    rows = np.sort(shuffled[:MOST_ROWS_COMPARED])
    with one_blas_thread():
        curve = curve_of(problem, cross_validate(problem, rows)[0])
    return float(curve.score.max() - curve.floor)
