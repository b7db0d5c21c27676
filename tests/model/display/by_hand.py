"""Look a value up in a printed table, as a person would."""

import re


def applies(label, cell):
    """Say whether a number meets a printed condition."""
    if found := re.fullmatch(r"(?:(\S+) to )?under (\S+)|(\S+) or over", label):
        low, high, least = found.groups()
        return float(low or least or "-inf") <= cell < float(high or "inf")
    return cell == float(label)


def row_that_applies(labels, cell):
    def meets(label):
        label = label.removesuffix("*")
        if cell is None or label in ("not measured", "any other"):
            return cell is None and label == "not measured"
        if isinstance(cell, str):
            return label == cell
        label, _, apart = label.removeprefix("exactly ").removesuffix(")").partition(" (but not ")
        return applies(label, cell) and not (apart and cell == float(apart))

    other = [label for label in labels if label.startswith("any other")]
    [label] = [label for label in labels if meets(label)] or other
    return label
