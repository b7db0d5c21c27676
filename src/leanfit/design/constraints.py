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
    # Each variable has auto, line, log, curve or steps, or None if it has levels.
    shapes: tuple[str | None, ...]
    directions: Floats  # Each variable has 1 for up, −1 for down, or 0.
    any_pair: bool
    pairs: tuple[tuple[int, int], ...]  # These pairs were named.
    points: int | None = None  # One variable may give at most so many.
    ticks: tuple[int, ...] = ()  # These variables list several answers, and join no pair.

    @classmethod
    def of(cls, dataset: Dataset, given: Options | Settings) -> Self:
        """Read the options. A number is a line by default, unless the recipe follows the values."""
        bends = dataset.recipe.follows_the_values
        columns, inquiry = _Columns(dataset), Inquiry()
        if dataset.is_fixed:  # A model that was fixed in advance has only the shapes asked for.
            bends = bends and "additive" in given.method
        with inquiry.step():
            usual, shapes = _shapes(columns, given, bends)
        directions = np.zeros(len(columns.variables))
        with inquiry.step():
            for index, word in columns.words(given.monotone, "monotone").items():
                directions[index] = DIRECTIONS[word]
        with inquiry.step():
            named = _named_pairs(columns, given, directions)
        inquiry.stop_if_asked()
        searches = "auto" in map(str.lower, given.pairs)
        any_pair = searches or (not given.pairs and usual not in ("line", "steps"))
        ticks = tuple(index for index, one in enumerate(columns.variables) if one.ticks)
        return cls(tuple(shapes), directions, any_pair, named, given.points, ticks)

    @property
    def binding(self) -> bool:
        """Tell whether a model of plain lines would go against them."""
        forced = any(shape in ("log", "curve", "steps") for shape in self.shapes)
        return forced or bool(self.directions.any() or self.points)

    @property
    def plain(self) -> bool:
        """Tell whether they allow nothing but plain lines."""
        return not (self.binding or self.any_pair or self.pairs or "auto" in self.shapes)


class _Columns:
    def __init__(self, dataset: Dataset) -> None:
        self.table, self.variables = dataset.table, dataset.table.variables
        self._index = {variable.name: index for index, variable in enumerate(self.variables)}
        self._names = Names([*self._index, *dataset.set_aside, *dataset.outcome.names])

    def find(self, name: str, option_name: str) -> int:
        if (found := self._names.find(name, option_name)) not in self._index:
            message = f"{quoted(found)} is not one of the study's variables."
            raise InputError(message, kind="not-a-variable", about=[option_name])
        return self._index[found]

    def numbers(self, pattern: str, option_name: str) -> list[int]:
        """Return the numbers and ordered answers that fit the pattern."""
        names = self._names.matching(pattern, option_name)
        names = [name for name in names if name in self._index] or names
        found = [self.find(name, option_name) for name in names]
        if numeric := [index for index in found if self.variables[index].is_ranked]:
            return numeric
        name, answers = names[0], []
        message = f"{name} holds levels, not a number, and they are in no known order."
        if self.variables[found[0]].level_numbers is not None:
            answers.append(Answer(f"{name} is a number", {"numeric": [name]}))
        about = [option_name] if answers else [option_name, "ordered"]
        raise InputError(message, *answers, kind="not-a-number", variables=[name], about=about)

    def words(self, texts: Sequence[str], option_name: str) -> dict[int, str]:
        """Read each COL=WORD. A later one may make an exception to a pattern, but not undo it."""
        inquiry, asked = Inquiry(), {}
        for text in texts:
            pattern, _, word = text.rpartition("=")
            with inquiry.step():
                if pattern:
                    asked[text] = dict.fromkeys(self.numbers(pattern, option_name), word)
        inquiry.stop_if_asked()
        words = {index: word for own in asked.values() for index, word in own.items()}
        for text, own in asked.items():
            if not own.items() & words.items():
                raise InputError(
                    f"{text} is undone by a later value. Keep one of them, or give a pattern "
                    "before its exceptions.",
                    kind="option-repeated",
                    about=[option_name],
                )
        return words

    def pair(self, text: str) -> tuple[int, int]:
        splits = [(text[:at], text[at + 1 :]) for at, one in enumerate(text) if one == ":"]
        if not splits:
            message = f"This is auto, none, or two columns as A:B, not {quoted(text)}."
            raise InputError(message, kind="option-value", about=["pairs"])
        # A name may itself have a colon.
        known = (split for split in splits if all(map(self._names.get, split)))
        first, second = sorted(self.find(name, "pairs") for name in next(known, splits[0]))
        if first == second:
            message = f"A pair takes two different columns, not {quoted(text)}."
            raise InputError(message, kind="option-value", about=["pairs"])
        if listed := [
            self.variables[one].name for one in (first, second) if self.variables[one].ticks
        ]:
            raise InputError(
                f"{listed[0]} lists several answers in a cell, and so cannot be in a pair.",
                Answer("Look for no particular pair", {"pairs": None}),
                kind="ticks-in-pair",
                variables=listed[:1],
            )
        return first, second

    def goes_negative(self, index: int) -> bool:
        if self.variables[index].scale:
            return False
        numbers, room = self.table.values(self.variables[index])[None], np.array([MOST_SPECIALS])
        return bool(Values.of(numbers, np.arange(len(self.table)), room, room < 0).low[0] < 0)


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
    if directed := [index for pair in named for index in pair if directions[index]]:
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
    plain = list(dict.fromkeys(shape for name, shape in asked if not name))
    if len(plain) > 1:
        raise InputError(
            f"The shapes {plain[0]} and {plain[1]} both speak for every number. "
            f"Name the columns of one, as in COL={plain[1]}.",
            kind="option-value",
            about=["shape"],
        )
    if given.points and (other := [shape for _, shape in asked if shape != "steps"]):
        raise InputError(
            f"A card of points is made of steps, and cannot hold the shape {other[0]}.",
            Answer("I want a card", {"shape": None}),
            Answer("I want that shape", {"points": None}),
            kind="card-with-shape",
        )
    usual = plain[0] if plain else "steps" if given.points else "auto" if bends else "line"
    named = columns.words(given.shape, "shape")
    logged = [index for index, shape in named.items() if shape == "log"]
    if names := [columns.variables[one].name for one in logged if columns.goes_negative(one)]:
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
