"""Of all pairs of variables, the search is offered the few whose products look most promising.

Each scanned variable gives one or two *factors*: its present effect, and a number's plain line.
Every product of two factors gets a score test against the residuals. A pair's minimum gain grows
with the logarithm of the number of products, as in a Bonferroni correction.

The constants are judgements, which weigh false pairs and time against missed pairs.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.design.blocks import Factor, Product
from leanfit.design.constraints import Constraints
from leanfit.methods.shapes.basis import Basis
from leanfit.methods.shapes.evidence import MAIN, NO_VARIABLE, Effects, SearchState
from leanfit.solver.jit import inner, kernel

_MOST_PAIRS = 12  # A model has room for so many, beside those on offer and those that were named.
_OFFERED = 4  # So many are offered at a time.
_SCANNED_SELECTED, _SCANNED_OTHERS = 12, 16  # So many variables are scanned.
_PAIR_MIN_GAIN = 3.0  # A pair must add this, and the logarithm of the number of products.
_PROMISING = 0.7  # A pair is offered if its score test reaches this share of its minimum gain.


def places_for_pairs(constraints: Constraints) -> int:
    return len(constraints.pairs) + (_MOST_PAIRS + _OFFERED if constraints.any_pair else 0)


@dataclass
class Pairs:
    """The products that have been offered to a search. `offer` writes more into its basis."""

    basis: Basis
    state: SearchState
    constraints: Constraints
    weights: Floats  # (rows,) with a mean of 1
    next_term: int
    products: dict[int, Product] = field(default_factory=dict)  # all that were offered, by term

    def offer(self, coef: Floats, residual: Floats, curvature: Floats) -> Ints:
        """Fill the places that the model does not use with new products, and return their columns.

        `coef` is (width, columns) and `residual` is (width, rows), both at the present fit.
        """
        basis, effects, state = self.basis, self.basis.effects, self.state
        is_unused = state.tau[effects.starts[basis.first_pair] :] == 0
        unused = np.flatnonzero(is_unused) + basis.first_pair
        effects.variables[unused] = NO_VARIABLE
        scanned = self._scanned()
        effect_of, mixes, values = _factors(basis.xt, effects, scanned, state.tau, coef, state.q)

        # A product has long tails, so a few large residuals must not pass for evidence. The
        # variance of its score therefore uses the mean of the observed and expected squares.
        observed = (residual * residual).sum(axis=0) / state.noise["outputs"]
        expected = curvature * state.noise["dispersion"]
        squares = values * values
        squares *= np.sqrt((observed + expected) / 2)
        scores = np.array([(values * of_output) @ values.T for of_output in residual])
        chosen, min_gains = _most_promising(
            (scores * scores).sum(axis=0) / (2 * (squares @ squares.T) + 1e-200),
            effects.variables[effect_of, 0],
            state.selected,
            effects.variables[basis.first_pair :],
            np.array(self.constraints.pairs, np.int64).reshape(-1, 2),
            self.constraints.any_pair,
        )
        for place, (first, second), min_gain in zip(
            unused.tolist(), chosen, min_gains, strict=False
        ):
            one, other = (self._factor(effect_of[at], mixes[at]) for at in (first, second))
            product = (values[first] - one.offset) * (values[second] - other.offset)
            squared = self._write(place, one, other, product)
            # The pair must gain more if its rows are noisier than the model expects.
            excess = squared @ observed / (squared @ expected + 1e-200)
            effects.pair_min_gain[place] = min_gain * max(excess, 1.0)
        return effects.starts[unused[: len(chosen)]]

    def _write(self, place: int, one: Factor, other: Factor, product: Floats) -> Floats:
        """Standardise a product into its place as a new term, and return its centred squares."""
        mean = float(product @ self.weights) / len(product)
        product = product - mean
        squared = product * product
        # The floor keeps a product that hardly varies from being blown up.
        scale = 1 / math.sqrt(max(float(squared.sum()) / len(product), 1e-2))
        column = self.basis.effects.starts[place]
        np.multiply(product, scale, out=self.basis.xt[column])
        self.basis.term[column] = self.next_term
        self.basis.effects.variables[place] = one.variable, other.variable
        self.products[self.next_term] = Product(one, other, scale, mean * scale)
        self.next_term += 1
        return squared

    def _scanned(self) -> Ints:
        """Return the main effects of the variables in named pairs, and of the strongest others."""
        constraints, main_effect = self.constraints, self.basis.main_effect
        scanned = [variable for pair in constraints.pairs for variable in pair]
        if constraints.any_pair:
            order = np.array([*main_effect], np.int64)
            order = order[np.argsort(-self.state.evidence[order], kind="stable")]
            order = order[constraints.directions[order] == 0]  # A pair could reverse a direction.
            if constraints.ticks:
                order = order[~np.isin(order, constraints.ticks)]
            selected = self.state.selected[order]
            scanned += order[selected][:_SCANNED_SELECTED].tolist()
            scanned += order[~selected][:_SCANNED_OTHERS].tolist()
        effects = [main_effect[one] for one in dict.fromkeys(scanned) if one in main_effect]
        return np.array(effects, np.int64)

    def _factor(self, effect: int, mix: Floats) -> Factor:
        """Return a mix of an effect's columns as a function of the terms, which is 0 at origin."""
        basis, within = self.basis, np.flatnonzero(mix)
        columns, weights = basis.effects.starts[effect] + within, mix[within]
        variable = int(basis.effects.variables[effect, 0])
        offset = float(weights @ basis.at_origin[columns])
        return Factor(variable, basis.term[columns], weights * basis.scale[columns], offset)


@inner
def _is_listed(pairs: Ints, first: int, second: int) -> bool:
    listed = False
    for one, other in pairs:
        listed |= one == first and other == second
    return listed


@kernel
def _most_promising(
    gain: Floats, owners: Ints, selected: Bools, taken: Ints, named: Ints, any_pair: bool
) -> tuple[Ints, Floats]:
    """Return the pairs of factors to offer, and their minimum gains. Named pairs come first.

    `gain` is half of each product's score statistic, and is overwritten. `owners` has each factor's
    variable. Two variables have one product at most, and the model has those that are `taken`.
    """
    count, of_selected = len(owners), 0
    for owner in owners:
        of_selected += selected[owner]
    min_gains, promise = np.empty((count, count)), gain
    for a in range(count):
        for b in range(count):
            # Products within the model are a smaller family of tests.
            among = of_selected if selected[owners[a]] and selected[owners[b]] else count
            min_gains[a, b] = _PAIR_MIN_GAIN + math.log(max(among * (among - 1) / 2, 1.0))
            if _is_listed(taken, owners[a], owners[b]):
                promise[a, b] = 0.0
            elif _is_listed(named, owners[a], owners[b]):
                promise[a, b], min_gains[a, b] = 1e9 + gain[a, b], -math.inf
            elif any_pair and owners[a] < owners[b]:
                promise[a, b] = gain[a, b] - _PROMISING * min_gains[a, b]
            else:
                promise[a, b] = 0.0

    room = _OFFERED + len(named)
    chosen, of_chosen = np.empty((room, 2), np.int64), np.empty(room)
    for found in range(room):
        first, second, most = 0, 0, 0.0
        for a in range(count):
            for b in range(count):
                if promise[a, b] > most:
                    first, second, most = a, b, promise[a, b]
        if not most:
            return chosen[:found], of_chosen[:found]
        chosen[found, 0], chosen[found, 1] = first, second
        of_chosen[found] = min_gains[first, second]
        for a in range(count):
            for b in range(count):
                if owners[a] == owners[first] and owners[b] == owners[second]:
                    promise[a, b] = 0.0
    return chosen, of_chosen


@inner
def _strongest_output(by_output: Floats, first: int, end: int) -> int:
    """Return the row with the largest sum of squares over the columns first:end."""
    strongest, most = 0, 0.0
    for output in range(len(by_output)):
        squares = 0.0
        for j in range(first, end):
            squares += by_output[output, j] ** 2
        if squares > most:
            strongest, most = output, squares
    return strongest


@inner
def _standardised_mix(xt: Floats, first: int, end: int, mix: Floats, out: Floats) -> bool:
    """Write a mix of the columns first:end, and scale it and its weights to a mean square of 1.

    Tell whether it varies at all.
    """
    for i in range(len(out)):
        out[i] = 0.0
    for j in range(first, end):
        weight = mix[j - first]
        for i in range(len(out) if weight else 0):
            out[i] += weight * xt[j, i]
    squares = 0.0
    for i in range(len(out)):
        squares += out[i] * out[i]
    scale = math.sqrt(len(out) / squares) if squares > 1e-200 else 0.0
    for i in range(len(out)):
        out[i] *= scale
    for j in range(end - first):
        mix[j] *= scale
    return scale > 0


@kernel
def _factors(
    xt: Floats, effects: Effects, scanned: Ints, tau: Floats, coef: Floats, q: Floats
) -> tuple[Ints, Floats, Floats]:
    """Return each factor's effect, its weights on that effect's columns, and its values.

    An effect gives its present shape, unless that is a line, and then its line if it has one.
    Levels that are not in the model take their gradient as their shape.
    """
    widest, room, found = 1, 2 * len(scanned), 0
    for effect in scanned:
        widest = max(widest, effects.starts[effect + 1] - effects.starts[effect])
    effect_of, mixes = np.empty(room, np.int64), np.zeros((room, widest))
    values = np.empty((room, xt.shape[1]))
    for effect in scanned:
        first, end = effects.starts[effect], effects.starts[effect + 1]
        mains = used = 0
        for j in range(first, end):
            mains += effects.role[j] == MAIN
            used += tau[j] > 0
        is_line = mains == 1 and used == (tau[first] > 0)
        source = coef if used else q
        shape = source[_strongest_output(source, first, end)]
        for as_line in (False, True):
            if mains > 1 if as_line else is_line:
                continue
            for j in range(first, end):
                mixes[found, j - first] = 1.0 * (j == first) if as_line else shape[j]
            effect_of[found] = effect
            found += _standardised_mix(xt, first, end, mixes[found], values[found])
    return effect_of[:found], mixes[:found], values[:found]
