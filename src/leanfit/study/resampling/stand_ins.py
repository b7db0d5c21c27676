"""Find variables that are alike, and take each other's place from one resample to the next."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import gammaln

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.table import BLANK
from leanfit.design.encode import Encoded
from leanfit.study.problem import Problem
from leanfit.study.result import Substitutes

# Two variables must correlate so well to stand in, which is a large correlation by Cohen (1988).
ASSOCIATED = 0.5
# The substitute must be chosen so much more often in the variable's absence. This is a judgement.
LEAST_RISE = 0.15
# Luck alone names a stand-in of a model with this chance, which is the customary one.
ALPHA = 0.05
# This share of the resamples must hold the variable, and as many lack it. This is a judgement.
LEAST_SHARE_OF_RESAMPLES = 0.1
MOST_COMPARED = 60  # Only so many of the most frequent variables are compared, to save time.
_CORRELATION_ROWS = 20_000
_FEWEST_KNOWN_TOGETHER = 10


@dataclass(frozen=True)
class StandIns:
    """The search for stand-ins, with the sample of rows on which it correlates variables."""

    encoded: Encoded
    x: Floats  # This is the design of those rows.

    @classmethod
    def of(cls, problem: Problem) -> Self:
        rows = problem.spaced_rows(_CORRELATION_ROWS)
        encoder, training = problem.training(rows)
        return cls(Encoded(problem.layout, problem.dataset.table, rows, encoder), training.x)

    def among(
        self, variables: Ints, chosen: Bools
    ) -> tuple[tuple[Substitutes, ...], tuple[str, ...]]:
        """Return the substitutes, and the names of the variables for which one was sought.

        `chosen` is (resamples, variables), and the variables come from the most frequent down.
        """
        varying = np.flatnonzero(~chosen.all(axis=0))[:MOST_COMPARED]
        variables, present = variables[varying], chosen[:, varying].astype(float)
        times, absences = present.sum(axis=0), (1 - present).sum(axis=0)
        # Without resamples on both sides, nothing shows what takes a variable's place.
        sought = np.minimum(times, absences) >= max(3, LEAST_SHARE_OF_RESAMPLES * len(chosen))
        if len(variables) < 2 or not sought.any():
            return (), ()

        # At [a, b], these say how often b is chosen without a, and with it.
        without = (1 - present).T @ present / absences[:, None]
        beside = present.T @ present / times[:, None]
        association = self._associations(variables)
        tested = np.triu((association >= ASSOCIATED) & sought[:, None], 1)
        pairs = [
            (a, b)
            for a, b in np.argwhere(tested & (without - beside >= LEAST_RISE))
            # The factor is Bonferroni's correction.
            if chance_of_so_few(present[:, a], present[:, b]) * tested.sum() <= ALPHA
        ]
        pairs.sort(key=lambda pair: (pair[0], -without[pair]))
        names = [self.encoded.table.variables[index].name for index in variables]
        substitutes = tuple(
            Substitutes(
                names[a],
                names[b],
                min(1.0, association[a, b].item()),
                without[a, b].item(),
                beside[a, b].item(),
            )
            for a, b in pairs
        )
        return substitutes, tuple(names[index] for index in np.flatnonzero(sought))

    def _associations(self, variables: Ints) -> Floats:
        """Return the largest absolute correlation of two variables' terms, where both are known."""
        encoded, starts, table = self.encoded, self.encoded.layout.starts, self.encoded.table
        terms = [np.arange(starts[index], starts[index + 1]) for index in variables]
        is_known = [
            ~np.isnan(encoded.numbers(index))
            if table.variables[index].kind == "numeric"
            else table.values(table.variables[index])[encoded.rows] != BLANK
            for index in variables
        ]
        widths, known = list(map(len, terms)), np.array(is_known, float)
        owner = np.repeat(np.arange(len(terms)), widths)
        xt = self.x.T[np.concatenate(terms)] * known[owner]
        rows = (known @ known.T)[np.ix_(owner, owner)].clip(1)
        sums, squares = (xt @ known.T)[:, owner], (xt**2 @ known.T)[:, owner]
        spread = squares - sums**2 / rows
        spread[(spread <= 1e-9 * squares) | (rows < _FEWEST_KNOWN_TOGETHER)] = np.inf
        correlation = np.abs(xt @ xt.T - sums * sums.T / rows) / np.sqrt(spread * spread.T)
        firsts = np.cumsum([0, *widths[:-1]])
        return np.maximum.reduceat(np.maximum.reduceat(correlation, firsts), firsts, axis=1)


def chance_of_so_few(one: Floats, other: Floats) -> float:
    """Return the chance that two choices would coincide as seldom, by Fisher's exact test."""
    total, first, second = len(one), one.sum(), other.sum()
    both = np.arange(max(0, first + second - total), min(first, second) + 1)
    cells = both, first - both, second - both, total - first - second + both
    log_ways = -gammaln(np.array(cells) + 1).sum(axis=0)
    ways = np.exp(log_ways - log_ways.max())
    return float(ways[both <= one @ other].sum() / ways.sum())
