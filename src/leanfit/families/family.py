"""A family is its abilities, its words and four small parts. Nothing outside asks which it is."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from leanfit.families.words.base import Words
from leanfit.link import Link

if TYPE_CHECKING:
    from leanfit.families.parts import Calibration, Likelihood, Parts, Reader, Scoring


@dataclass(frozen=True, kw_only=True)
class Abilities:
    """What a family declares of itself. Other code asks for these, and never for its name.

    Attributes
    ----------
    numbers
        The target is a number. Otherwise a model predicts probabilities.
    several_targets
        One study can have several targets.
    risk
        A model predicts the risk of one event.
    log_odds
        A model's one linear predictor is the log odds of that event.
    timed
        Each row is followed in time, and a risk is that by a horizon.
    classes
        A model predicts a probability for each of three or more classes, and the likeliest class.
    thresholds
        A model's linear predictors differ in their intercepts alone, as under proportional odds.
    effects_by_class
        Each class has coefficients of its own.
    needs, allows
        Of a model file's optional fields, those that it must have and those that it may also have.
    """

    numbers: bool = False
    several_targets: bool = False
    risk: bool = False
    log_odds: bool = False
    timed: bool = False
    classes: bool = False
    thresholds: bool = False
    effects_by_class: bool = False
    needs: tuple[str, ...] = ()
    allows: tuple[str, ...] = ()

    @property
    def probabilities(self) -> bool:
        return not self.numbers


@dataclass(frozen=True, eq=False)
class Family:
    """A family holds all that depends on the kind of outcome.

    A saved model needs only the four fields. The parts that a study needs come from the module of
    the family's name when they are first used, so that `predict` does not wait for the metrics.
    """

    name: str
    link: Link
    words: Words
    abilities: Abilities

    @property
    def reader(self) -> "Reader":
        return self._parts.reader

    @property
    def likelihood(self) -> "Likelihood":
        return self._parts.likelihood

    @property
    def scoring(self) -> "Scoring":
        return self._parts.scoring

    @property
    def calibration(self) -> "Calibration":
        return self._parts.calibration

    @property
    def _parts(self) -> "Parts":
        return import_module(f"leanfit.families.{self.name}").PARTS
