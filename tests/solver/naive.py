"""Each loss as a textbook writes it, and seeded tables for all of them."""

import numpy as np
from scipy.special import expit, logsumexp

from leanfit.solver.losses.loss import Observed
from tests.solver.reference import problem

# "competing" is the Cox loss on a table that has competing events.
KINDS = ["binomial", "gaussian", "poisson", "multinomial", "ordinal", "cox", "competing"]
CLASSES = 4


def family_of(kind):
    return "cox" if kind == "competing" else kind


def table(kind, rows, terms, seed=0, correlation=0.5):
    """Return X, and y as `fit_path` takes it. Times have ties."""
    if kind in ("binomial", "gaussian"):
        return problem(kind, rows, terms, seed, correlation)
    x, random = problem("gaussian", rows, terms, seed, correlation)[0], np.random.default_rng(seed)
    link = random.normal(0, 0.6, (CLASSES, min(terms, 5))) @ x[:, :5].T
    if kind == "poisson":
        return x, 7.5 * (random.poisson(np.exp(link[0])) + (np.arange(rows) == 0))
    if kind in ("multinomial", "ordinal"):
        y = (link + random.gumbel(size=link.shape)).argmax(axis=0)
        if kind == "ordinal":
            y = np.digitize(link[0] + random.logistic(size=rows), [-1, 0, 1])
        y[:CLASSES] = np.arange(CLASSES)[:rows]
        return x, y.astype(float)
    status = random.choice([0, 1, 1, 1 + (kind == "competing")], rows)
    status[0] = 1
    return x, np.column_stack([np.floor(9 * random.exponential(np.exp(-link[0]))), status])


def weights_and_offset(kind, rows):
    random = np.random.default_rng(0)
    offset = None if kind == "multinomial" else random.normal(0, 0.5, rows)
    return {"weights": random.uniform(0.1, 5, rows), "offset": offset}


def observed(kind, y, **more):
    if y.ndim == 2:
        return Observed(y[:, 1], time=y[:, 0], **more)
    return Observed(y, classes=CLASSES if kind in ("multinomial", "ordinal") else 0, **more)


def mean_loss(kind, y, weights, linear, intercept):
    """Return the mean loss at `linear`, which is (width, rows) and lacks the intercepts."""
    weights = weights / weights.sum()
    if y.ndim == 2:
        return _partial_likelihood(*y.T, weights, linear[0])
    eta, row = linear + np.reshape(intercept, (-1, 1)), np.arange(len(y))
    if kind == "multinomial":
        return weights @ (logsumexp(eta, axis=0) - eta[y.astype(int), row])
    if kind == "ordinal":
        chance = -np.diff(expit(eta), axis=0, prepend=1, append=0)
        return -weights @ np.log(chance[y.astype(int), row])
    eta = eta[0]
    if kind == "gaussian":
        return weights @ (y - eta) ** 2 / 2
    return weights @ ((np.exp(eta) if kind == "poisson" else np.logaddexp(0, eta)) - y * eta)


def _partial_likelihood(time, status, weights, eta):
    logs = (
        count * np.log(at_risk).sum() for _, count, at_risk in _ties(time, status, weights, eta)
    )
    return sum(logs) - (weights * eta)[status == 1].sum()


def cumulative_hazard(time, status, weights, eta, horizon):
    """Return the baseline, which is the cumulative hazard of a row whose η is 0."""
    ties = _ties(time, status, weights, eta)
    return sum((count / at_risk).sum() for now, count, at_risk in ties if now <= horizon)


def _ties(time, status, weights, eta):
    """Yield each event time, the mean weight of its events, and Efron's denominators."""
    times = np.unique(time)
    lost = ((time == times[:, None]) * (status == 0)) @ weights
    staying = 1 - lost / (lost + (time > times[:, None]) @ weights).clip(1e-300)
    followed = np.array([staying[times < own].prod() for own in time])
    risk = weights * np.exp(eta)
    for now in np.unique(time[status == 1]):
        dead = (time == now) & (status == 1)
        at_risk = np.where(time >= now, 1, (status == 2) * followed[dead][0] / followed)
        gone = np.arange(dead.sum()) / dead.sum()
        yield now, weights[dead].mean(), at_risk @ risk - gone * risk[dead].sum()


def slopes(function, point, step=1e-5):
    """Differentiate by central differences."""
    steps = step * np.eye(len(point))
    return np.array([function(point + d) - function(point - d) for d in steps]) / (2 * step)
