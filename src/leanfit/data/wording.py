"""Write counts, lists and quoted values in the same way in every message and finding."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    """Write a count with its noun, as in "1 row" and "1,200 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """Join names as in `a, b and c`. A long list ends in a count."""
    if len(names) > most:
        return f"{', '.join(names[: most - 1])} and {len(names) - most + 1:,} more"
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(value: str) -> str:
    """Quote a user's text, and shorten it to 40 characters."""
    return repr(value if len(value) <= 40 else value[:39] + "…")
