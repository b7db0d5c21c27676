"""The functions exp and log in plain arithmetic, which vectorises where the C library's do not."""

import math

import numpy as np

from leanfit.solver.jit import inner

_LOG_2 = math.log(2)
_ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


@inner
def _exp_near_zero(t: float) -> float:
    """Return exp(t) by its Taylor series to the ninth power."""
    e = 1 / 720 + t * (1 / 5040 + t * (1 / 40320 + t * (1 / 362880)))
    return 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * e)))))


@inner
def exp_of_minus(x: float) -> float:
    """Return exp(-x) for x ≥ 0, within 1e-13 in absolute terms, as exp(-x/64)⁶⁴."""
    e = _exp_near_zero(min(x, 45.0) * (-1 / 64))
    e *= e
    e *= e
    e *= e
    e *= e
    e *= e
    return e * e


@inner
def exp(x: float) -> float:
    """Return exp(x) to 13 digits for |x| ≤ 700, as a power of two times exp of what is left."""
    power = np.floor(x * (1 / _LOG_2) + 0.5)
    half = _exp_near_zero((x - power * _LOG_2) / 2)
    bits = np.int64((np.int64(np.int32(power)) + 1023) << 52)
    return half * half * bits.view(np.float64)


@inner
def log(x: float) -> float:
    """Return log(x) within 1e-14 for a normal x > 0, from x = 2ᵏ m and log m = 2 atanh(z)."""
    bits = np.float64(x).view(np.int64)
    power = (bits - _ROOT_HALF) >> 52
    m = np.int64(bits - (power << 52)).view(np.float64)
    z = (m - 1) / (m + 1)
    s = z * z
    series = 1 / 9 + s * (1 / 11 + s * (1 / 13 + s * (1 / 15)))
    series = 1 + s * (1 / 3 + s * (1 / 5 + s * (1 / 7 + s * series)))
    return 2 * z * series + np.int32(power) * _LOG_2


@inner
def sigmoids(log_odds: float) -> tuple[float, float]:
    """Return p = 1 / (1 + exp(-log_odds)) and 1 - p, neither of them by a subtraction."""
    small = exp_of_minus(abs(log_odds))
    likelier = 1 / (1 + small)
    rarer = small * likelier
    return (likelier if log_odds > 0 else rarer), (rarer if log_odds > 0 else likelier)
