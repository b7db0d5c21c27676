"""glum's lasso path, called as adelie_path.py's is."""

from glum import GeneralizedLinearRegressor

MOST_SECONDS = 10


def fit(x, y, lambdas, family, variant, tolerance, weights=None):
    """It has one variant, and no Cox or multinomial loss."""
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
