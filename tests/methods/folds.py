"""Training folds to try the methods on, and ways to read and check what they fit."""

from dataclasses import replace

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge

from leanfit.data.outcome import Outcome
from leanfit.design.sizing import Sizing
from leanfit.families.catalogue import FAMILIES
from leanfit.methods.catalogue import CATALOGUE, CLASSIC_LASSO
from leanfit.methods.shared.path import Plan
from leanfit.methods.shared.training import Training
from tests.solver.naive import family_of, table
from tests.solver.reference import mean_of, problem

EVERY_METHOD = {**CATALOGUE, "classic-lasso": CLASSIC_LASSO}
# The families are named, so that a new one that shares a loss displaces none of them.
_ONE_OF_EACH_LOSS = ("regression", "binary", "multiclass", "ordinal", "count", "survival")
BY_LOSS = {FAMILIES[name].likelihood.loss: FAMILIES[name] for name in _ONE_OF_EACH_LOSS}


def outcome_of(y, kind, **more):
    """Make an outcome from y as `fit_path` takes it."""
    task, y = BY_LOSS[family_of(kind)].name, y.reshape(len(y), -1)
    if family_of(kind) == "cox":
        return Outcome(("y",), task, y[:, 1:], time=y[:, 0], horizon=6.0, **more)
    classes = tuple("abcd") if kind in ("multinomial", "ordinal") else ()
    return Outcome(tuple(f"y{i}" for i in range(y.shape[1])), task, y, classes=classes, **more)


def _changed(plan, costs=None, **changes):
    priced = {} if costs is None else {"sizing": Sizing(costs, "cost")}
    return replace(plan, **priced, **changes)


def training_of(x, y, kind, widths=None, weights=None, exposure=None, **changes):
    widths = [1] * x.shape[1] if widths is None else widths
    family, variables = BY_LOSS[family_of(kind)], len(widths)
    outcome = outcome_of(y, kind, weights=weights, exposure=exposure)
    sizes = np.arange(1.0, min(variables, len(x) // 2, 30) + 1)
    sizing, keep = Sizing(np.ones(variables)), np.zeros(variables, bool)
    starts, outputs = np.cumsum([0, *widths]), family.likelihood.outputs(outcome)
    plan = Plan(family, starts, sizing, keep, sizes, len(x), outputs)
    if weights is not None:
        x = x - np.average(x, axis=0, weights=weights)
    return Training(np.asfortranarray(x), outcome, _changed(plan, **changes))


def numeric(family, rows=80, terms=9, seed=0, **changes):
    return training_of(*problem(family, rows, terms, seed), family, **changes)


def mixed(family, seed=0, **changes):
    """Make six numbers, and then variables of 3 and 6 levels with a term for every level."""
    random = np.random.default_rng(seed)
    numbers, _ = problem(family, 200, 6, seed)
    x = np.column_stack([numbers, *(np.eye(k)[random.integers(k, size=200)] for k in (3, 6))])
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    mean = mean_of(family, x @ random.normal(0, 0.4, 15))
    y = random.random(200) < mean if family == "binomial" else mean + random.normal(size=200)
    return training_of(x, y.astype(float), family, [1] * 6 + [3, 6], **changes)


def replanned(training, **changes):
    return Training(training.x, training.outcome, _changed(training.plan, **changes))


def coefficients(path, training):
    """Return the coefficients of all the terms, as (candidates, targets, terms)."""
    coef = np.zeros((*path.intercept.shape, training.terms))
    coef[..., path.terms] = path.coef
    return coef


def links(name, training):
    """Fit a method, and return its linear predictors as (candidates, targets, rows)."""
    path = EVERY_METHOD[name].fit(training)
    return path.coef @ training.x[:, path.terms].T + path.intercept[..., None]


def models(name, training):
    """Fit a method, and list each candidate with its λ, its parameters and its variables."""
    path, plan = EVERY_METHOD[name].fit(training), training.plan
    owner = np.repeat(np.arange(plan.variables), np.diff(plan.starts))
    thetas = np.column_stack([path.intercept[:, 0], coefficients(path, training)[:, 0]])
    variables = [set(owner[theta[1:] != 0].tolist()) for theta in thetas]
    return list(
        zip(EVERY_METHOD[name].candidates(plan), path.penalty, thetas, variables, strict=True)
    )


def ridged(training, x, ridge):
    """Return scikit-learn's intercept and coefficients at nλ = `ridge`."""
    twin = Ridge(ridge)
    if training.loss.name == "binomial":
        twin = LogisticRegression(C=1 / ridge, solver="newton-cholesky", tol=1e-12, max_iter=1000)
    twin.fit(x, training.y[:, 0])
    return np.append(twin.intercept_, twin.coef_)


def scores_of(name, count, x, y):
    """Return scikit-learn's scores on the first components of "pca" or "pls"."""
    if name == "pca":
        return PCA(count, svd_solver="full").fit_transform(x)
    return PLSRegression(count, scale=False, tol=1e-22, max_iter=10**4).fit(x, y).x_scores_


def terms_of(training, variables):
    starts = training.plan.starts
    return [term for v in sorted(variables) for term in range(starts[v], starts[v + 1])]


def order_of_entry(name, training):
    sets = [variables for *_, variables in models(name, training)][::3]
    kept = set(np.flatnonzero(training.plan.keep).tolist())
    return [v for old, new in zip([kept, *sets], sets, strict=False) for v in new - old]


def weighted(kind, rows=90, terms=6, widths=None, seed=0, **changes):
    """Return a fold with weights and an offset, and what `fit_path` needs to fit it."""
    (x, y), random = table(kind, rows, terms, seed), np.random.default_rng(seed + 1)
    weights = random.uniform(1, 9, rows)
    exposure = None if kind == "multinomial" else random.uniform(0.5, 3, rows)
    training = training_of(x, y, kind, widths, weights, exposure, **changes)
    given = {"y": y, "family": family_of(kind), "weights": weights}
    return training, given | {"offset": training.outcome.offset}
