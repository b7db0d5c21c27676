"""Fit adelie's lasso path. Each `*_path.py` has these two functions, with the same arguments."""

import adelie
import numpy as np


def fit(x, y, lambdas, family, variant, tolerance, weights=None):
    """A variant is a screening rule or "covariance".

    After a slash may come the factor by which the tolerance of the IRLS loop is looser.
    """
    rule, _, slack = variant.partition("/")
    common = {"lmda_path": lambdas, "tol": tolerance, "max_iters": 10**7}
    common |= {"early_exit": False, "progress_bar": False}
    if rule == "covariance":
        gram = (x.T @ x).T / len(y)
        return adelie.gaussian_cov(gram, x.T @ (y - y.mean()) / len(y), **common)
    if family == "cox":  # `y` has the columns time and event.
        loss = adelie.glm.cox(np.zeros(len(y)), y[:, 0].copy(), y[:, 1].copy(), weights=weights)
        common["intercept"] = False
    elif family == "multinomial":
        loss = adelie.glm.multinomial(np.eye(int(y.max()) + 1)[y.astype(int)], weights=weights)
        # adelie divides the loss by the number of classes, and multiplies the penalty by its root.
        common["lmda_path"] = lambdas / (y.max() + 1) ** 1.5
    else:
        loss = getattr(adelie.glm, family)(y, weights=weights)
    return adelie.grpnet(
        x, loss, screen_rule=rule, irls_tol=tolerance * float(slack or 1), **common
    )


def coefficients(state, columns):
    return state.betas.toarray().reshape(state.betas.shape[0], columns, -1).transpose(0, 2, 1)
