"""Every method is given a `Plan`, names its `Candidate` models, and returns a `Path` of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from leanfit.arrays import Bools, Floats, Ints
from leanfit.design.blocks import Added
from leanfit.design.constraints import Constraints
from leanfit.design.sizing import Sizing
from leanfit.families.family import Family


@dataclass(frozen=True)
class Plan:
    """A plan is fixed before any fit, and so is the same in every fold.

    Attributes
    ----------
    family
        The kind of outcome.
    starts : array of shape (variables + 1,)
        Variable v owns the terms `starts[v]:starts[v + 1]`, which are columns of the design.
    sizing
        How a model's size is counted.
    keep : array of shape (variables,)
        Whether each variable is *kept*, which puts it in every model.
    sizes
        The sizes or budgets to fit. They rise from the size of the kept variables.
    rows
        The number of rows in the smallest training fold.
    targets
        The number of a model's linear predictors.
    constraints
        The shapes and pairs that are allowed. None allows only lines.
    scarce_rows
        How many of the `rows` have the rarest class or an event, or 0 if the outcome is a number.
    confound_terms
        How many of the last terms belong to the confounds, which are never shrunk.
    """

    family: Family
    starts: Ints
    sizing: Sizing
    keep: Bools
    sizes: Floats
    rows: int
    targets: int
    constraints: Constraints | None = None
    scarce_rows: int = 0
    confound_terms: int = 0

    def with_confounds(self, terms: int) -> Self:
        """Add the confounds as one last variable, which is kept and costs nothing."""
        return replace(
            self,
            starts=np.append(self.starts, self.starts[-1] + terms),
            sizing=replace(self.sizing, prices=np.append(self.sizing.prices, 0.0)),
            keep=np.append(self.keep, True),
            confound_terms=terms,
        )

    def is_confound(self, terms: Ints) -> Bools:
        """Mark the terms that belong to the confounds. A term that a method added never does."""
        return (self.starts[-1] - self.confound_terms <= terms) & (terms < self.starts[-1])

    def by_term(self, by_variable: NDArray[Any]) -> NDArray[Any]:
        """Give each term its variable's value, from (..., variables) to (..., terms)."""
        return by_variable.repeat(self.starts[1:] - self.starts[:-1], axis=-1)

    def variables_of(self, terms: Bools) -> Bools:
        """Mark the variables that own any of the terms, from (fits, terms) to (fits, variables)."""
        variables = np.zeros((len(terms), self.variables), np.bool_)
        fits, used = np.divmod(np.flatnonzero(terms), terms.shape[1] or 1)
        variables[fits, np.searchsorted(self.starts, used, side="right") - 1] = True
        return variables

    @property
    def variables(self) -> int:
        return len(self.keep)

    @cached_property
    def kept_size(self) -> float:
        return float(self.sizing.size(self.keep))

    @cached_property
    def beyond_kept(self) -> Sizing:
        """Return the sizing that counts only what a model adds to the kept variables."""
        return self.sizing.beyond(self.keep)

    @property
    def prices(self) -> Floats:
        """Return what each variable would add to the size of the kept variables."""
        return self.beyond_kept.prices

    @cached_property
    def typical_cost(self) -> float:
        """Return the mean price of the variables that have one."""
        paid = self.prices[self.prices > 0]
        return float(paid.sum()) / len(paid) if len(paid) else 1.0

    @cached_property
    def relative_costs(self) -> Floats:
        """Return each term's price over the typical one. A kept variable's terms have 0.

        A variable that costs nothing must still be penalised, or noise would enter. It is given
        half the lowest price, which is a judgement.
        """
        least = self.prices.min(where=self.prices > 0, initial=self.typical_cost) / 2
        return self.by_term(np.maximum(self.prices, least) * ~self.keep / self.typical_cost)


@dataclass(frozen=True)
class Candidate:
    """A candidate names one model on a path, by a key that is the same in every fold.

    Attributes
    ----------
    method
        The method's name.
    size
        The most measurements, or the highest total cost, that the model may have.
    hyperparameter
        A size, a number of components, or a penalty as C, λ or a share of λmax.
    variant
        A second hyperparameter, if there is one: the l1 ratio, or the ridge nλ of a refit.
    eligible
        Whether a rule may choose it. If not, it is scored only so that the report can draw it.
    fixed
        Whether the hyperparameter is a penalty that applies whatever size it gives.
    """

    method: str
    size: float
    hyperparameter: float
    variant: float | None = None
    eligible: bool = True
    fixed: bool = False


@dataclass(frozen=True)
class Path:
    """A path holds one linear model for each candidate, over the terms that any of them uses."""

    terms: Ints  # (used,) columns of the design, and then those of `added`
    coef: Floats  # (candidates, targets, used), C-contiguous, and exactly 0 where left out
    intercept: Floats  # (candidates, targets)
    penalty: Floats  # (candidates,) the λ that each was fitted with
    unconverged: int = 0  # the number of fits that did not converge
    added: Added | None = None  # the terms that the method made from the design's

    def take(self, models: Ints | slice) -> Self:
        coef, intercept, penalty = self.coef[models], self.intercept[models], self.penalty[models]
        return replace(self, coef=coef, intercept=intercept, penalty=penalty)

    def columns(self, x: Floats) -> Floats:
        """Return the (rows, used) columns that the models need, from a design."""
        return x[:, self.terms] if self.added is None else self.added.columns(x, self.terms)


def grid_rows(wanted: Ints | None, rows: int, columns: int) -> tuple[Ints, Ints | slice]:
    """Find the rows that hold the `wanted` candidates, where those form a grid in row order.

    A row, such as one size at every ridge, is fitted as a whole. Also return the places of the
    wanted candidates once only those rows are fitted. None wants them all.
    """
    if wanted is None:
        return np.arange(rows), slice(None)
    needed, places = np.unique(wanted // columns, return_inverse=True)
    return needed, places * columns + wanted % columns


def gather(paths: list[Path]) -> Path:
    """Join the models of several paths into one path, over just the terms that they use."""
    parts = []
    for path in paths:
        columns = np.flatnonzero(path.coef.any(axis=(0, 1)))
        whole = len(columns) == len(path.terms)
        parts.append((path.terms[columns], path.coef if whole else path.coef[..., columns]))
    terms = np.unique(np.concatenate([used for used, _ in parts]))
    intercept = np.concatenate([path.intercept for path in paths])
    coef, start = np.zeros((*intercept.shape, len(terms))), 0
    for used, part in parts:
        coef[start : start + len(part), :, np.searchsorted(terms, used)] = part
        start += len(part)
    penalty = np.concatenate([path.penalty for path in paths])
    # The paths of one fold number their added terms alike.
    added = next((path.added for path in reversed(paths) if path.added), None)
    return Path(terms, coef, intercept, penalty, sum(path.unconverged for path in paths), added)
