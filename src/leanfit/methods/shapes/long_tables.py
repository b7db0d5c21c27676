"""In a very long table, a sample settles the shapes, and all rows settle how strongly each acts."""

from dataclasses import replace

import numpy as np

from leanfit.arrays import Floats
from leanfit.design.blocks import Added
from leanfit.methods.shapes.forward import AdditiveFit
from leanfit.methods.shapes.ridge_fit import fit_ridge
from leanfit.methods.shared.path import Path
from leanfit.methods.shared.training import Columns, Training, assemble

# The sample has its usual size, unless it takes more to hold enough of the rarest class or of the
# events. These numbers are a judgement.
_SAMPLE_ROWS, _LARGEST_SAMPLE = 15_000, 100_000
_FEWEST_OF_A_CLASS = 1_000
_ROWS_AT_ONCE = 8192


def sample(training: Training) -> Training:
    """Return a sample of the training rows, or those rows themselves if they are few enough."""
    if training.rows <= _SAMPLE_ROWS:
        return training
    scarce = training.plan.family.likelihood.scarce_rows(training.outcome) or training.rows
    wanted = np.clip(_FEWEST_OF_A_CLASS * training.rows // scarce, _SAMPLE_ROWS, _LARGEST_SAMPLE)
    if wanted >= training.rows:
        return training
    rows = np.sort(np.random.default_rng(0).choice(training.rows, wanted, replace=False))
    encoded = training.encoded and replace(training.encoded, rows=training.encoded.rows[rows])
    x = training.xt.take(rows, axis=1).T
    return Training(x, training.outcome.take(rows), training.plan, encoded, training.rough)


def _mixes(model: AdditiveFit) -> tuple[Floats, Floats, Floats]:
    """Return the weights of the refit's columns on the terms, and their ridges and signs.

    A shape becomes one column for each output, which keeps its form and leaves its height free. Any
    other term is a column by itself.
    """
    mixes, ridges, signs = [], [], []
    for group in np.unique(model.group).tolist():
        own = model.group == group
        directions = model.coef * own if own.sum() > 1 else own[None] * 1.0
        for direction in directions:
            mixes.append(direction / np.linalg.norm(direction))
            ridges.append(mixes[-1] ** 2 @ model.ridge)
            signs.append(np.sign(model.sign @ direction))
    return np.reshape(mixes, (len(mixes), len(model.terms))), np.array(ridges), np.array(signs)


def refit(training: Training, model: AdditiveFit, added: Added) -> Path:
    """Refit a model of the sample on all rows. An effect whose direction is then wrong goes."""
    mix, ridges, signs = _mixes(model)
    xt, added = np.empty((len(mix), training.rows)), added.needed_for(model.terms)
    for start in range(0, training.rows, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        xt[:, rows] = mix @ added.columns(training.x[rows], model.terms).T
    means = xt @ training.loss.weights / training.rows
    xt -= means[:, None]

    kept = np.ones(len(mix), bool)
    while True:
        fit = fit_ridge(training, xt if kept.all() else xt[kept], ridges[kept])
        coef = np.zeros((1, len(fit.coef), len(mix)))
        coef[0][:, kept] = fit.coef
        if not (wrong := coef[0, 0] * signs < 0).any():
            break
        kept &= ~wrong
    columns = Columns(np.arange(len(xt)), xt)
    path = assemble(
        training, coef, fit.intercept[None], np.zeros(1), int(not fit.converged), columns
    )
    # Undo the centring and the mixing.
    intercept = path.intercept - path.coef @ means[path.terms]
    return replace(path, terms=model.terms, coef=path.coef @ mix[path.terms], intercept=intercept)
