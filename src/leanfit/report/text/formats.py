"""Format numbers, estimates and lists."""

import math
from collections.abc import Sequence

from leanfit.data.wording import count as count
from leanfit.data.wording import listing as listing
from leanfit.metrics.performance import Estimate
from leanfit.model.fitted import Model

UNDEFINED = "–"
MOST_NAMES_IN_A_PAPER = 99
_MOST_LISTED_NAMES = 8
_NEGLIGIBLE = 1e-12  # A relative difference this small is only rounding error.


def number(value: float, digits: int = 3) -> str:
    """Write a number to so many significant digits, but never fewer than its whole part has."""
    if not math.isfinite(value):
        return UNDEFINED
    if value == 0:
        return "0"
    power = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    plain = -5 <= power < 12
    text = f"{value:,.{max(digits - 1 - power, 0)}f}" if plain else f"{value:.{digits}g}"
    return text.replace("-", "−")


def amount(value: float, digits: int = 6) -> str:
    """Write a size or a cost, with no trailing zeros."""
    text = number(value, digits)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def equals(name: str, value: float) -> str:
    """Write a setting such as "C = 0.0241", so that no line break splits it."""
    return f"{name}\N{NO-BREAK SPACE}=\N{NO-BREAK SPACE}{amount(value, 3)}"


def percent(share: float) -> str:
    """Write a share in whole percent, but never round it to 0% or to 100%."""
    if math.isnan(share):
        return UNDEFINED
    if 0 < share < 0.0095 or 0.995 <= share < 1:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def score(value: float, scale: float, signed: bool = False) -> str:
    """Write a score with the decimals that give `scale` three digits, so that scores line up."""
    text = number(value)
    if 1e-4 <= scale < 1e12:
        decimals = max(2 - math.floor(math.log10(scale)), 0)
        value = round(value, decimals) + 0.0
        text = f"{value:,.{decimals}f}".replace("-", "−")
    return f"+{text}" if signed and value > 0 else text


def point(estimate: Estimate, like: Estimate | None = None, signed: bool = False) -> str:
    """Write the mean with the decimals of `like`, the score that it will be read against."""
    return score(estimate.mean, _scale(estimate, like), signed)


def interval(estimate: Estimate, like: Estimate | None = None, signed: bool = False) -> str:
    """Write the two ends of the interval, or nothing if it has no width."""
    (low, high), scale = estimate.interval or (0, 0), _scale(estimate, like)
    if high - low <= _NEGLIGIBLE * scale:
        return ""
    return f"{score(low, scale, signed)} to {score(high, scale, signed)}"


def split_range(estimate: Estimate, like: Estimate) -> str:
    return interval(Estimate(estimate.mean, estimate.split_range), like)


def estimated(estimate: Estimate, like: Estimate | None = None, signed: bool = False) -> str:
    """Write an estimate for a sentence, as in "0.921 (95% interval 0.901 to 0.940)"."""
    mean, ends = point(estimate, like, signed), interval(estimate, like, signed)
    return f"{mean} (95% interval {ends})" if ends else mean


def _scale(estimate: Estimate, like: Estimate | None) -> float:
    """Give the magnitude that sets an estimate's decimals, so that it has at most five digits."""
    low, high = estimate.interval or (0, 0)
    # A perfect 1 then gets as many decimals as 0.999.
    own = max(abs(estimate.mean), high - low) * (1 - _NEGLIGIBLE)
    return max(own / 100, _scale(like, None)) if like else own


def slope(estimate: Estimate | None) -> str:
    return score(estimate.mean, 1) if estimate else UNDEFINED


def prediction(value: float, model: Model) -> str:
    """Write a prediction, or a mean of what was observed, on the model's own scale."""
    return percent(value) if model.kind.abilities.probabilities else number(value)


def capitalised(text: str) -> str:
    """Raise the first letter, and leave any other capitals alone."""
    return text[:1].upper() + text[1:]


def sentences(*parts: str) -> str:
    """Join the parts that are not empty."""
    return " ".join(filter(None, parts))


def named_or_counted(names: Sequence[str], noun: str) -> str:
    """List all the names, or only count them, since a reader could not open a partial list."""
    if not names:
        return f"no {noun}"
    return (
        listing(names, _MOST_LISTED_NAMES)
        if len(names) <= _MOST_LISTED_NAMES
        else count(len(names), noun)
    )


def with_interval(
    estimate: Estimate | None, like: Estimate | None = None, signed: bool = False
) -> str:
    """Write an estimate for a table, as in "0.92 (0.90 to 0.94)"."""
    if estimate is None:
        return ""
    mean, ends = point(estimate, like, signed), interval(estimate, like, signed)
    return f"{mean} ({ends})" if ends else mean
