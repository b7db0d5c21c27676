"""Every method is given a `Plan`, names its `Candidate` models, and returns a `Path`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.design.blocks import Added
from leanfit.design.constraints import Constraints
from leanfit.design.sizing import Sizing
from leanfit.families.family import Family


@dataclass(frozen=True)
class Plan:
    """This is what is fixed before any fit, and so is the same in every fold."""

    family: Family
    starts: Ints  # (variables + 1,) variable v owns the terms starts[v]:starts[v + 1]
    sizing: Sizing
    keep: Bools  # (variables,)
    sizes: Floats  # These sizes or budgets rise from the kept variables' own.
    rows: int  # The smallest training fold has so many.
    targets: int  # A model has so many linear predictors.
    constraints: Constraints | None = None  # They allow shapes and pairs. None allows only lines.
    scarce_rows: int = 0  # So many `rows` have the rarest class or an event. A number has 0.
    confound_terms: int = 0  # So many of the last terms are the confounds'. They are never shrunk.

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
        """Mark those of these terms, which may include added ones, that are the confounds'."""
        return (self.starts[-1] - self.confound_terms <= terms) & (terms < self.starts[-1])

    @property
    def variables(self) -> int:
        return len(self.keep)

    @cached_property
    def kept_size(self) -> float:
        return float(self.sizing.size(self.keep))

    @cached_property
    def beyond_kept(self) -> Sizing:
        """This counts only what a model adds to the size of the kept variables."""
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
        """Return each term's price over the typical one. A kept variable's terms have 0."""
        # What costs nothing is the cheapest, but must still earn its place, or noise would enter.
        least = self.prices.min(where=self.prices > 0, initial=self.typical_cost) / 2
        relative = np.maximum(self.prices, least) * ~self.keep / self.typical_cost
        return relative.repeat(np.diff(self.starts))


@dataclass(frozen=True)
class Candidate:
    """This key names one model on a path, and is the same in every fold."""

    method: str
    size: float  # The model has at most so many measurements, or this total cost.
    hyperparameter: float  # This is C, a share of λmax, λ, a size, or a number of components.
    variant: float | None = None  # This is the l1 ratio, or the refit's ridge nλ.
    eligible: bool = True  # If not, it is scored only to be drawn, and is never chosen.
    fixed: bool = False  # Its hyperparameter is a penalty, whatever size that gives.


@dataclass(frozen=True)
class Path:
    """A path holds one linear model for each candidate, over the terms that any of them uses."""

    terms: Ints  # (used,) columns of the design, then those of `added`
    coef: Floats  # (candidates, targets, used), C-contiguous; what is left out is exactly zero
    intercept: Floats  # (candidates, targets)
    penalty: Floats  # (candidates,) the λ that each was fitted with
    unconverged: int = 0
    added: Added | None = None  # The method made these terms from the design's.

    def take(self, models: Ints | slice) -> Self:
        coef, intercept, penalty = self.coef[models], self.intercept[models], self.penalty[models]
        return replace(self, coef=coef, intercept=intercept, penalty=penalty)

    def columns(self, x: Floats) -> Floats:
        """Return the (rows, used) columns that the models need, from a design."""
        return x[:, self.terms] if self.added is None else self.added.columns(x, self.terms)


def settings_of(wanted: Ints | None, settings: int, variants: int) -> tuple[Ints, Ints | slice]:
    """Of candidates that are each setting in each variant, find the settings that are `wanted`.

    Also return where the wanted candidates lie among the variants of those settings.
    """
    if wanted is None:
        return np.arange(settings), slice(None)
    needed, places = np.unique(wanted // variants, return_inverse=True)
    return needed, places * variants + wanted % variants


def gather(paths: list[Path]) -> Path:
    """Join the models of several paths into one path, over just the terms that they use."""
    blocks = []
    for path in paths:
        columns = np.flatnonzero(path.coef.any(axis=(0, 1)))
        whole = len(columns) == len(path.terms)
        blocks.append((path.terms[columns], path.coef if whole else path.coef[..., columns]))
    terms = np.unique(np.concatenate([used for used, _ in blocks]))
    intercept = np.concatenate([path.intercept for path in paths])
    coef, start = np.zeros((*intercept.shape, len(terms))), 0
    for used, block in blocks:
        coef[start : start + len(block), :, np.searchsorted(terms, used)] = block
        start += len(block)
    penalty = np.concatenate([path.penalty for path in paths])
    # The paths of one fit that add terms all number them alike.
    added = next((path.added for path in reversed(paths) if path.added), None)
    return Path(terms, coef, intercept, penalty, sum(path.unconverged for path in paths), added)
