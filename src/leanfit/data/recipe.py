"""How a table's columns become the terms of a model."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    """The preprocessing that the data check settles once, and that every fold then follows.

    Attributes
    ----------
    few_values_are_levels
        Whether any column of at most 10 values is categorical, even if they are not whole numbers.
    dummy_coding
        Whether each level but the first gets an unscaled dummy. No answers are then ranked, and a
        blank number has no indicator. Rare levels of text are still pooled.
    follows_the_values
        Whether the values may bring shapes, clipping, special values, a floor of 0 or the log link.
    """

    few_values_are_levels: bool = False
    dummy_coding: bool = False
    follows_the_values: bool = True


# The keys are the values of the option `protocol`.
RECIPES = {
    "default": Recipe(),
    "classic": Recipe(few_values_are_levels=True, dummy_coding=True, follows_the_values=False),
}
