"""The checks of `fit_path`'s arguments. Each error names the value at fault."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from leanfit.arrays import Floats
from leanfit.errors import InputError
from leanfit.solver.losses.loss import Observed

# The square of a smaller number would come close to underflow.
_SMALLEST = 1e-140
_CLASS_LIMIT = 100  # This is a judgement. A y with more is seldom meant as classes.


def _numbers(name: str, given: Any) -> Floats:
    """Return the argument as an array of floats."""
    if hasattr(given, "toarray"):
        raise InputError(f"{name} is a sparse matrix, and must be dense: pass {name}.toarray().")
    if np.ma.is_masked(given):
        raise InputError(f"{name} has masked values. Fill them in, or drop their rows.")
    try:
        values = np.asarray(given)
        if values.dtype.kind in "biufO":
            return values.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        pass
    raise InputError(
        f"{name} must be real numbers. For a table with text or blanks, use leanfit.run."
    )


def _refuse_any(name: str, values: Floats, bad: Any, rule: str) -> None:
    """Raise an error that names the first `bad` value and the rule that it breaks."""
    if bad.any():
        where = np.unravel_index(bad.argmax(), bad.shape)
        raise InputError(f"{name}[{', '.join(map(str, where))}] is {values[where]:g}, but {rule}.")


def _refuse_tiny(name: str, values: Floats) -> None:
    largest = np.abs(values).max()
    if 0 < largest < _SMALLEST:
        raise InputError(f"{name} is at most {largest:g} in size, too small to square: rescale it.")


def _by_row(name: str, given: Any, rows: int) -> Floats:
    """Return the argument as one finite number for each row."""
    values = _numbers(name, given)
    if values.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"{name} must have one value for each of X's {rows} rows, "
            f"but its shape is {values.shape}."
        )
    values = values.flatten()
    _refuse_any(name, values, ~np.isfinite(values), "it must be finite: drop that row")
    return values


def _read_numbers(given: Any, rows: int) -> Observed:
    y = _by_row("y", given, rows)
    _refuse_any("y", y, np.abs(y) > 1e150, "its square overflows: rescale y")
    _refuse_tiny("y", y)
    return Observed(y)


def _read_events(given: Any, rows: int) -> Observed:
    y = _by_row("y", given, rows)
    rule = "a binomial y is 0 or 1. Recode it, or pass family='gaussian'"
    _refuse_any("y", y, (y != 0) & (y != 1), rule)
    return Observed(y)


def _read_amounts(given: Any, rows: int) -> Observed:
    y = _read_numbers(given, rows).y
    _refuse_any("y", y, y < 0, "a poisson y is never negative. Pass family='gaussian'")
    return Observed(y)


def _read_classes(given: Any, rows: int) -> Observed:
    y = _by_row("y", given, rows)
    rule = f"classes are numbered 0, 1, 2, ... and there are at most {_CLASS_LIMIT}"
    _refuse_any("y", y, (y < 0) | (y % 1 != 0) | (y >= _CLASS_LIMIT), rule)
    return Observed(y, classes=max(int(y.max()) + 1, 2))


def _read_times(given: Any, rows: int) -> Observed:
    y = _numbers("y", given)
    if y.shape != (rows, 2):
        raise InputError(
            f"A cox y has the columns time and event for each of X's {rows} rows, but its shape "
            f"is {y.shape}. Pass np.column_stack([time, event])."
        )
    _refuse_any("y", y, ~np.isfinite(y), "it must be finite: drop that row")
    rule = "y's second column is 0 if censored, 1 for the event, or 2 for one that competes"
    _refuse_any("y", y, ~np.isin(y, (0, 1, 2)) & [False, True], rule)
    _refuse_any("y", y, y < 0, "a time is never negative")
    return Observed(y[:, 1], time=y[:, 0])


def _lacks_a_class(observed: Observed) -> str | None:
    counts = np.bincount(observed.y.astype(np.int64), minlength=observed.classes)
    return None if counts.all() else f"no row of class {counts.argmin()}: number them from 0"


# For each family, one function reads y, and another says what it lacks for a fit.
_FAMILIES: dict[str, tuple[Callable[[Any, int], Observed], Callable[[Observed], str | None]]] = {
    "binomial": (
        _read_events,
        lambda observed: (
            None if np.ptp(observed.y) else f"only {observed.y[0]:g}, but needs both 0 and 1"
        ),
    ),
    "gaussian": (_read_numbers, lambda _: None),
    "poisson": (_read_amounts, lambda observed: None if observed.y.any() else "nothing above 0"),
    "multinomial": (_read_classes, _lacks_a_class),
    "ordinal": (_read_classes, _lacks_a_class),
    "cox": (_read_times, lambda observed: None if (observed.y == 1).any() else "no event (1)"),
}


def read_table(
    X: Any, y: Any, family: str, weights: Any, offset: Any, ties: Any
) -> tuple[Floats, Observed]:
    """Return X and the outcome, without the rows of weight 0.

    X's values are left to `require_in_range`, which needs no pass of its own over them.
    """
    if not isinstance(family, str) or family not in _FAMILIES:
        raise InputError(f"family is one of {', '.join(map(repr, _FAMILIES))}, not {family!r}.")
    if ties not in ("efron", "breslow"):
        raise InputError(f"ties is 'efron' or 'breslow', not {ties!r}.")
    x = _numbers("X", X)
    read, lacks = _FAMILIES[family]
    if x.ndim != 2 or not x.size:
        hint = " For one column, pass X.reshape(-1, 1)." if x.ndim == 1 else ""
        raise InputError(f"X must have rows and columns, but its shape is {x.shape}.{hint}")
    observed = replace(read(y, len(x)), ties=ties)
    among = ""
    if offset is not None:
        if family == "multinomial":
            raise InputError("An offset added to every class changes nothing: leave offset out.")
        offset = _by_row("offset", offset, len(x))
        limit, hint = (1e150, "rescale it") if family == "gaussian" else (100, "pass its logarithm")
        _refuse_any("offset", offset, np.abs(offset) > limit, f"it is at most {limit:g}: {hint}")
        observed = replace(observed, offset=offset)
    if weights is not None:
        weights = _by_row("weights", weights, len(x))
        _refuse_any("weights", weights, weights < 0, "a weight is never negative")
        if not weights.any():
            raise InputError("weights are 0 in every row. Some must be above 0.")
        observed = replace(observed, weights=weights)
        weighted = weights / weights.max() > 0
        if not weighted.all():
            _refuse_not_finite(x)
            x, observed = x[weighted], observed.take(weighted)
            among = " in its rows of weight above 0"
    lack = lacks(observed)
    if lack:
        raise InputError(f"This {family} y{among} has {lack}.")
    return x, observed


def _refuse_not_finite(x: Floats) -> None:
    _refuse_any("X", x, ~np.isfinite(x), "it must be finite: fill it in, or drop that row")


def require_in_range(x: Floats, squares: Floats) -> None:
    """Refuse an X that cannot be squared.

    A NaN or an infinity shows in its column's sum of squares, so X is searched only then.
    """
    for term in np.flatnonzero(squares < _SMALLEST**2):
        _refuse_tiny(f"X[:, {term}]", x[:, term])
    if not np.isfinite(squares).all():
        _refuse_not_finite(x)
        _refuse_any("X", x, np.abs(x) == np.abs(x).max(), "its square overflows: rescale it")


def require_ridge_above_rounding(norms: Floats, weights: Floats, l2: float) -> None:
    """Refuse an l2 that rounding would lose beside XX', to which the dual solver adds it."""
    squares = np.divide(norms**2, weights, out=np.zeros_like(weights), where=weights > 0)
    if squares.sum() > 1e14 * l2:
        raise InputError(
            "On so wide a table, the smallest λ's ridge penalty is lost to rounding beside the "
            f"columns, of which X[:, {squares.argmax()}] is the largest for its weight. "
            "Standardise the columns, or use larger lambdas."
        )


def read_l1_ratio(given: Any) -> float:
    value = _numbers("l1_ratio", given)
    if value.ndim or not 0 <= value <= 1:
        raise InputError(f"l1_ratio is a number from 0 (ridge) to 1 (lasso), not {given!r}.")
    return float(value)


def _amounts(name: str, given: Any) -> Floats:
    values = np.array(_numbers(name, given), ndmin=1)
    if values.ndim > 1 or not values.size:
        raise InputError(f"{name} must be a list of numbers, but its shape is {values.shape}.")
    _refuse_any(name, values, ~(values >= 0) | np.isinf(values), "it must be finite and 0 or more")
    return values


def read_lambdas(given: Any) -> Floats:
    return _amounts("lambdas", given)


def read_penalty_weights(given: Any, terms: int) -> Floats:
    values = np.ones(terms) if given is None else _amounts("penalty_weights", given)
    if len(values) != terms:
        raise InputError(
            f"penalty_weights needs one value for each of X's {terms} columns, not {len(values)}."
        )
    return values
