"""The terms of the confounds, which follow the variables' own terms in every design.

A level has an indicator, and a number has a restricted cubic spline. No search chooses among them.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.table import Table
from leanfit.design.encode import Encoder
from leanfit.design.layout import Layout

# These are the quantiles of the knots, by the fewest rows that get so many. The quantiles are from
# Harrell, "Regression Modeling Strategies", section 2.4.6, and the numbers of rows are a judgement.
_KNOTS = {
    0: (0.1, 0.5, 0.9),
    100: (0.05, 0.35, 0.65, 0.95),
    400: (0.05, 0.275, 0.5, 0.725, 0.95),
    3000: (0.025, 0.1833, 0.3417, 0.5, 0.6583, 0.8167, 0.975),
}


@dataclass(frozen=True)
class Spline:
    """The non-linear terms of one number, made uncorrelated with its line and with each other."""

    term: int  # This is the number's own, linear term.
    knots: Floats  # (knots,) They are values of that term.
    # (knots, bends) This maps the basis to the bends. It is 0 for one that the rows cannot support.
    mix: Floats

    @classmethod
    def fit(cls, term: int, x: Floats, shares: tuple[float, ...], weights: Floats) -> Self:
        """Put knots at these quantiles of x, and make the bends orthonormal under the weights."""
        knots = np.unique(np.quantile(x, shares))
        if len(knots) < 3:  # Many rows share one value, so the quantiles coincide.
            knots = np.unique(np.quantile(np.unique(x), shares))
        basis = _basis(x, knots)
        root = np.sqrt(weights / weights.sum())[:, None]
        line, bends = basis[:, :2] * root, basis[:, 2:] * root
        # Take the line out of the cubics, and whiten what is left of them.
        straight = np.linalg.lstsq(line, bends)[0]
        _, lengths, axes = np.linalg.svd(bends - line @ straight, full_matrices=False)
        whitening = axes.T / np.where(lengths > 1e-6, lengths, np.inf)
        mix = np.zeros((basis.shape[1], len(shares) - 2))
        mix[:, : whitening.shape[1]] = np.vstack([-straight @ whitening, whitening])
        return cls(term, knots, mix)

    def at(self, x: Floats) -> Floats:
        """Return the (rows, bends) at these values of the number's term."""
        return _basis(x, self.knots) @ self.mix


def _basis(x: Floats, knots: Floats) -> Floats:
    """Return a constant, the line, and cubics that are straight beyond the outer knots.

    This is the natural cubic spline basis of "The Elements of Statistical Learning", section 5.2.1.
    """
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    steps = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
    return np.column_stack([np.ones(len(x)), x, steps[:, :-1] - steps[:, -1:]])


@dataclass(frozen=True)
class AdjustedEncoder(Encoder):
    """The variables' encoder, with the confounds' encoder and splines from the same rows."""

    of_confounds: Encoder
    splines: tuple[Spline, ...]


@dataclass(frozen=True)
class ConfoundLayout:
    """Which terms the confounds have. Every fold shares this."""

    layout: Layout
    knot_shares: tuple[float, ...]

    @classmethod
    def of(cls, confounds: Table) -> Self:
        shares = _KNOTS[max(rows for rows in _KNOTS if rows <= len(confounds))]
        return cls(Layout.of(confounds, dummy_coding=False, follows_the_values=True), shares)

    @property
    def terms(self) -> int:
        return self.layout.terms + len(self.layout.numeric) * (len(self.knot_shares) - 2)

    def fit(
        self, encoder: Encoder, confounds: Table, rows: Ints, weights: Floats | None
    ) -> tuple[AdjustedEncoder, Floats]:
        """Learn from these rows, and return their (rows, terms) of the confounds."""
        none_imputed = rows[:0]
        of_confounds, x = Encoder.fit(self.layout, confounds, rows, none_imputed, weights)
        weights = np.ones(len(rows)) if weights is None else weights
        splines = tuple(
            Spline.fit(term, x[:, term], self.knot_shares, weights)
            for term in self.layout.value_term.tolist()
        )
        adjusted = AdjustedEncoder(**vars(encoder), of_confounds=of_confounds, splines=splines)
        return adjusted, _with_bends(x, splines)

    def design(self, encoder: Encoder, confounds: Table, rows: Ints) -> Floats:
        """Return the (rows, terms) of the confounds, for rows that are to be predicted."""
        assert isinstance(encoder, AdjustedEncoder)
        x = encoder.of_confounds.design(self.layout, confounds, rows)
        return _with_bends(x, encoder.splines)


def _with_bends(x: Floats, splines: tuple[Spline, ...]) -> Floats:
    return np.hstack([x, *(spline.at(x[:, spline.term]) for spline in splines)])
