"""How few variables are enough? Nested cross-validation for small, calibrated models.

`check` says how a table is understood, and `run` studies it. A `Study` gives a `Model`, which
predicts, and which `load` reads from a file. `validate` and `update` try a model on new rows.
`LeanClassifier`, `LeanRegressor` and `LeanSurvival` choose a model inside scikit-learn.

Examples
--------
>>> import leanfit
>>> study = leanfit.run("trial.csv", target="died")
>>> study.table()
>>> study.model().predict("new_patients.csv")
"""

from importlib import import_module
from typing import Any

from leanfit.errors import InputError
from leanfit.version import __version__

# These are imported on first use, so that `leanfit --help` and `predict` do not wait for Numba.
_MODULE_OF = {
    "run": "leanfit.api",
    "check": "leanfit.checker.check",
    "Check": "leanfit.checker.check",
    "Study": "leanfit.api",
    "validate": "leanfit.api",
    "update": "leanfit.api",
    "load": "leanfit.model.fitted",
    "Model": "leanfit.model.fitted",
    "fit_path": "leanfit.solver.path",
    "LeanClassifier": "leanfit.estimators",
    "LeanSurvival": "leanfit.estimators",
    "LeanRegressor": "leanfit.estimators",
}

__all__ = ["InputError", "__version__"]
__all__ += list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'leanfit' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)


def __dir__() -> list[str]:
    return __all__
