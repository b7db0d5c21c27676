"""Fit glum's lasso path, with the interface of adelie_path.py."""

from glum import GeneralizedLinearRegressor

GIVE_UP_SECONDS = 10  # serve_path.py interrupts a slower path.


def fit(x, y, lambdas, family, variant, tolerance, weights=None):
    """glum has one variant, and no Cox or multinomial loss."""
    model = GeneralizedLinearRegressor(
        family=family,
        l1_ratio=1,
        alpha=list(lambdas),
        alpha_search=True,
        gradient_tol=tolerance,
        max_iter=1000,
    )
    return model.fit(x, y, sample_weight=weights)


def coefficients(model, columns):
    return model.coef_path_
