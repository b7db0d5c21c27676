"""The scikit-learn estimators. `fit` chooses a model as a study does, but scores nothing.

`base.py` has the fit that they share, and `inputs.py` reads scikit-learn's arguments. Each
estimator says only how its y is read and what it predicts.
"""

from leanfit.estimators.classifier import LeanClassifier
from leanfit.estimators.regressor import LeanRegressor
from leanfit.estimators.survival import LeanSurvival

__all__ = ["LeanClassifier", "LeanRegressor", "LeanSurvival"]
