"""Turn a model that was fitted beside the confounds into the one that ships, which needs none.

To hold the confounds at their average would be miscalibrated, since the variables carry a part of
their effect. So the adjusted effects keep their proportions, and one level and one slope are
fitted again without the confounds.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.table import Dataset
from leanfit.data.wording import listing
from leanfit.design.sizing import Sizing
from leanfit.families.catalogue import family_of
from leanfit.findings import Answer, Finding
from leanfit.methods import none
from leanfit.methods.shared.path import gather
from leanfit.methods.shared.training import Training
from leanfit.study.folds.fold import Refit
from leanfit.study.problem import Problem
from leanfit.study.result import Choice, Stability

# A negative slope would turn every adjusted effect round, and so predict the confounds alone.
# Any small positive number would do.
LEAST_SLOPE = 0.01


def shipped(problem: Problem, refit: Refit, rows: Ints, candidates: Ints) -> tuple[Refit, Floats]:
    """Return these candidates as they ship, and the (candidates, outputs) slopes that they got.

    `rows` are those that `refit` was fitted to.
    """
    refit, outcome = _without_confounds(problem, refit, candidates), problem.dataset.outcome
    linear, fitted_to = refit.linear(problem, rows, refit.candidates), outcome.take(rows)
    slopes, shifts = np.array([_recalibration(fitted_to, each) for each in linear]).swapaxes(0, 1)
    path = replace(
        refit.path,
        coef=refit.path.coef * slopes[..., None],
        intercept=refit.path.intercept * slopes + shifts,
        penalty=np.zeros(len(slopes)),  # No penalty would give these models again.
    )
    return replace(refit, path=path), slopes


def _without_confounds(problem: Problem, refit: Refit, candidates: Ints) -> Refit:
    candidates = np.unique(candidates)
    at = refit.position(candidates)
    path = problem.without_confounds(gather([refit.path.take(at)]))
    return Refit(refit.encoder, candidates, path, refit.size[at])


def _recalibration(outcome: Outcome, linear: Floats) -> Floats:
    """Return the slope and the shift of each output, as (2, outputs). A target has one slope."""
    calibration, fits = family_of(outcome).calibration, []
    for index, of_target in enumerate(np.split(linear, len(outcome.names))):
        target = outcome.target(index)
        slope, shift = calibration.recalibration(target, of_target, with_slope=True)
        if (slope < LEAST_SLOPE).any():
            slope = np.full(len(of_target), LEAST_SLOPE)
            _, shift = calibration.recalibration(target, of_target * LEAST_SLOPE, with_slope=False)
        fits.append((np.nan_to_num(slope, nan=1.0), np.nan_to_num(shift)))
    return np.hstack(fits)


def adjusted_effects(problem: Problem, refit: Refit, candidate: int) -> Refit:
    """Return the candidate's effects beside the confounds, with its overall shrinkage undone.

    Its linear predictors are fitted again with the confounds and no penalty. So one variable's
    effect is that of a plain regression on it and the confounds.
    """
    refit = _without_confounds(problem, refit, np.array([candidate]))
    path, (_, whole) = refit.path, problem.training()
    if not path.coef.any():
        return refit
    # `mix` turns the terms into standardised linear predictors that are orthogonal. The
    # outputs of classes span fewer directions than their number.
    terms = path.columns(whole.x)
    _, lengths, axes = np.linalg.svd(terms @ path.coef[0].T, full_matrices=False)
    is_spanned = lengths > 1e-8 * lengths[0]
    mix = axes[is_spanned] @ path.coef[0] * (np.sqrt(len(terms)) / lengths[is_spanned, None])

    confounds = whole.x[:, whole.terms - whole.plan.confound_terms :]
    x = np.hstack([terms @ mix.T, confounds])
    # As one kept variable, all these columns are fitted by the method that selects nothing.
    plan = replace(
        whole.plan,
        starts=np.array([0, x.shape[1]]),
        sizing=Sizing(np.zeros(1)),
        keep=np.ones(1, bool),
        constraints=None,
    )
    fitted = none.fit(Training(x, whole.outcome, plan))
    on_predictors = fitted.terms < len(mix)
    coef = np.ascontiguousarray(fitted.coef[..., on_predictors] @ mix[fitted.terms[on_predictors]])
    return replace(refit, path=replace(path, coef=coef))


def stability_as_shipped(stability: Stability, slopes: Floats) -> Stability:
    """Put the resamples' contributions on the scale of the model that they are drawn around."""
    scaled = {
        name: replace(effect, values=effect.values * slopes)
        for name, effect in stability.contributions.items()
    }
    return replace(stability, contributions=scaled)


def reversal(dataset: Dataset, choice: Choice) -> Iterator[Finding]:
    """Report a model whose slope had to be clipped at `LEAST_SLOPE`."""
    if choice.adjusted is None or (choice.adjusted.slopes > LEAST_SLOPE).all():
        return
    names = list(dataset.confound_names)
    known = Answer(f"Let the model use {listing(names)}", {"confound": None, "keep": names})
    yield Finding(
        "confounds-reverse",
        tuple(names),
        f"Without {listing(names)}, the adjusted effects vanish or turn round. So the model that "
        "ships, which needs no confound, predicts about the average for everyone.",
        () if dataset.is_judged_within_groups else (known,),
    )
