"""The shapes, pairs and directions that the user asks of each variable."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Floats
from leanfit.data.names import Names
from leanfit.data.table import Dataset
from leanfit.data.wording import listing, quoted
from leanfit.design.values import MOST_SPECIALS, Values
from leanfit.errors import InputError, Inquiry
from leanfit.findings import Answer
from leanfit.settings import Options, Settings

DIRECTIONS = {"up": 1.0, "down": -1.0}


@dataclass(frozen=True)
class Constraints:
    """What the options allow a model to do with each variable. Variables go by their index.

    Attributes
    ----------
    shapes : (variables,)
        "auto", "line", "log", "curve" or "steps", or None for levels in no order.
    directions : (variables,)
        1 for an effect that must rise, −1 for one that must fall, and 0 for a free one.
    any_pair
        Whether a method may search for pairs.
    pairs
        The pairs that were named.
    points
        The most points that one variable may give, if the model is to be a card.
    ticks
        The variables that list several answers in a cell, and so join no pair.
    """

    shapes: tuple[str | None, ...]
    directions: Floats
    any_pair: bool
    pairs: tuple[tuple[int, int], ...]
    points: int | None = None
    ticks: tuple[int, ...] = ()

    @classmethod
    def of(cls, dataset: Dataset, given: Options | Settings) -> Self:
        """Read the options. A number is a line by default, unless the recipe follows the values."""
        bends = dataset.recipe.follows_the_values
        if dataset.is_fixed:  # A model that was fixed in advance has only the shapes asked for.
            bends = bends and "additive" in given.method
        columns = _Columns(dataset, given.categorical)
        inquiry = Inquiry()
        with inquiry.step():
            usual, shapes = _shapes(columns, given, bends)
        directions = np.zeros(len(columns.variables))
        with inquiry.step():
            for index, word in columns.assignments(given.monotone, "monotone").items():
                directions[index] = DIRECTIONS[word]
        with inquiry.step():
            named = _named_pairs(columns, given, directions)
        inquiry.stop_if_asked()
        searches = "auto" in map(str.lower, given.pairs)
        any_pair = searches or (not given.pairs and usual not in ("line", "steps"))
        if len(dataset.outcome.names) > 1:  # Only plain lines can be fitted to several targets.
            shapes, any_pair = ["line" if shape == "auto" else shape for shape in shapes], False
        ticks = tuple(index for index, variable in enumerate(columns.variables) if variable.ticks)
        return cls(tuple(shapes), directions, any_pair, named, given.points, ticks)

    @property
    def binding(self) -> bool:
        """Tell whether a model of plain lines would go against them."""
        forced = any(shape not in (None, "auto", "line") for shape in self.shapes)
        return forced or bool(self.directions.any() or self.points)

    @property
    def plain(self) -> bool:
        """Tell whether they allow nothing but plain lines."""
        return not (self.binding or self.any_pair or self.pairs or "auto" in self.shapes)


class _Columns:
    """The study's variables, as an option's text may name them."""

    def __init__(self, dataset: Dataset, categorical: Sequence[str]) -> None:
        self.table, self.variables = dataset.table, dataset.table.variables
        self._index = {variable.name: index for index, variable in enumerate(self.variables)}
        self._names = Names([*self._index, *dataset.given_columns])
        self._categorical = categorical

    def find(self, name: str, option_name: str) -> int:
        found = self._names.find(name, option_name)
        if found not in self._index:
            message = f"{quoted(found)} is not one of the study's variables."
            raise InputError(message, kind="not-a-variable", about=[option_name])
        return self._index[found]

    def numbers(self, pattern: str, option_name: str) -> list[int]:
        """Return the numbers and ordered answers that fit the pattern."""
        names = self._names.matching(pattern, option_name)
        names = [name for name in names if name in self._index] or names
        found = [self.find(name, option_name) for name in names]
        numeric = [index for index in found if self.variables[index].is_ranked]
        if numeric:
            return numeric
        name = names[0]
        answers = []
        message = f"{name} holds levels, not a number, and they are in no known order."
        if self.variables[found[0]].level_numbers is None:
            about = [option_name, "ordered"]
        elif name in map(self._names.get, self._categorical):
            # No answer can take one name out of a list.
            message += " If it is a number, take it out of the columns of categories."
            about = [option_name, "categorical"]
        else:
            answers.append(Answer(f"{name} is a number", {"numeric": [name]}))
            about = [option_name]
        raise InputError(message, *answers, kind="not-a-number", variables=[name], about=about)

    def assignments(self, texts: Sequence[str], option_name: str) -> dict[int, str]:
        """Read each COL=WORD. A later one may make an exception to a pattern, but not undo it."""
        inquiry = Inquiry()
        asked = {}
        for text in texts:
            pattern, _, word = text.rpartition("=")
            with inquiry.step():
                if pattern:
                    asked[text] = dict.fromkeys(self.numbers(pattern, option_name), word)
        inquiry.stop_if_asked()
        words = {index: word for named in asked.values() for index, word in named.items()}
        for text, named in asked.items():
            if not named.items() & words.items():
                raise InputError(
                    f"{text} is undone by a later value. Keep one of them, or give a pattern "
                    "before its exceptions.",
                    kind="option-repeated",
                    about=[option_name],
                )
        return words

    def pair(self, text: str) -> tuple[int, int]:
        """Read A:B as the indices of two variables, the lower first."""
        splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == ":"]
        if not splits:
            message = f"This is auto, none, or two columns as A:B, not {quoted(text)}."
            raise InputError(message, kind="option-value", about=["pairs"])
        # A name may itself have a colon.
        known = (split for split in splits if all(map(self._names.get, split)))
        first, second = sorted(self.find(name, "pairs") for name in next(known, splits[0]))
        if first == second:
            message = f"A pair takes two different columns, not {quoted(text)}."
            raise InputError(message, kind="option-value", about=["pairs"])
        for variable in self.variables[first], self.variables[second]:
            if variable.ticks:
                raise InputError(
                    f"{variable.name} lists several answers in a cell, and so cannot be in a pair.",
                    Answer("Look for no particular pair", {"pairs": None}),
                    kind="ticks-in-pair",
                    variables=[variable.name],
                )
        return first, second

    def goes_negative(self, index: int) -> bool:
        """Tell whether a number is ever negative, once its special and far values are set aside."""
        variable = self.variables[index]
        if variable.scale:
            return False
        values = Values.of(
            self.table.values(variable)[None],
            np.arange(len(self.table)),
            room=np.array([MOST_SPECIALS]),
            codes_only=np.array([False]),
        )
        return bool(values.low[0] < 0)


def _named_pairs(
    columns: _Columns, given: Options | Settings, directions: Floats
) -> tuple[tuple[int, int], ...]:
    words = [text.lower() for text in given.pairs if text.lower() in ("auto", "none")]
    if "none" in words and len(given.pairs) > 1:
        message = "The word none stands alone. Leave it out, or the others."
        raise InputError(message, kind="option-value", about=["pairs"])
    named = [columns.pair(text) for text in given.pairs if text.lower() not in words]
    if given.points and (named or "auto" in words):
        raise InputError(
            "A card of points is a plain sum, in which no variables act in pairs.",
            Answer("I want a card", {"pairs": None}),
            Answer("I want the pairs", {"points": None}),
            kind="card-with-pairs",
        )
    directed = [index for pair in named for index in pair if directions[index]]
    if directed:
        name = columns.variables[directed[0]].name
        raise InputError(
            f"{name} has a known direction and is in a pair, which can turn that direction round.",
            Answer("The known directions matter more", {"pairs": None}),
            Answer("The pairs matter more", {"monotone": None}),
            kind="direction-in-pair",
            variables=[name],
        )
    return tuple(dict.fromkeys(named))


def _shapes(
    columns: _Columns, given: Options | Settings, bends: bool
) -> tuple[str, Sequence[str | None]]:
    """Return the shape of numbers that are not named, and each variable's."""
    asked = [text.rpartition("=")[::2] for text in given.shape]
    for_all = list(dict.fromkeys(shape for name, shape in asked if not name))
    if len(for_all) > 1:
        raise InputError(
            f"The shapes {for_all[0]} and {for_all[1]} both speak for every number. "
            f"Name the columns of one, as in COL={for_all[1]}.",
            kind="option-value",
            about=["shape"],
        )
    other = [shape for _, shape in asked if shape != "steps"]
    if given.points and other:
        raise InputError(
            f"A card of points is made of steps, and cannot hold the shape {other[0]}.",
            Answer("I want a card", {"shape": None}),
            Answer("I want that shape", {"points": None}),
            kind="card-with-shape",
        )
    if for_all:
        usual = for_all[0]
    elif given.points:
        usual = "steps"
    else:
        usual = "auto" if bends else "line"
    named = columns.assignments(given.shape, "shape")
    logged = [index for index, shape in named.items() if shape == "log"]
    names = [columns.variables[index].name for index in logged if columns.goes_negative(index)]
    if names:
        raise InputError(
            f"{listing(names)} {'have' if names[1:] else 'has'} negative values, which have no "
            "logarithm. If those are codes for 'not measured', declare them as such.",
            Answer("A curve will do", {"shape": [f"{name}=curve" for name in names]}),
            kind="no-logarithm",
            variables=names,
            about=["shape"],
        )
    return usual, [
        named.get(index, usual) if variable.is_ranked else None
        for index, variable in enumerate(columns.variables)
    ]
