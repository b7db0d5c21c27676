"""The C index is how often, of two rows that can be compared, the worse is predicted higher.

Times and ordered classes share one count of pairs. Each row has a *turn*, which is earlier for a
worse outcome. A row *leads* if it is known to be worse than every row of a later turn, as an event
is and a censored row is not. A pair is a leader and a later row. It weighs the product of their
weights, and is *won* if the leader has the higher *key*, or prediction. A tie in keys counts half.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import COMPETING, EVENT, Outcome
from leanfit.metrics.metric import RankMetric, row_weights
from leanfit.metrics.predicted import Predicted

_CELLS_IN_A_TREE = 2**23  # This bounds the memory of a bootstrap, at 64 MB.
_PAIRS_PER_ROW = 1_000  # Up to so many, looking at each pair is quicker than ranking the rows.


@dataclass(frozen=True, kw_only=True)
class _Concordance(RankMetric):
    # It returns two (rows,) arrays: each row's turn, and 1 or 0 for whether it leads.
    turns_and_leads: Callable[[Outcome], tuple[Floats, Floats]]

    def scores(self, outcome: Outcome, predicted: Predicted) -> Floats:
        # `predict` does without Numba.
        from leanfit.metrics.concordance_kernels import concordances_by_pair

        turns, leads = self.turns_and_leads(outcome)
        keys = np.ascontiguousarray(predicted.ranking[:, 0])
        weights = row_weights(outcome)
        order = turns.argsort()
        leaders = np.flatnonzero(leads[order])
        later = turns[order].searchsorted(turns[order[leaders]], "right")
        if (len(turns) - later).sum() > _PAIRS_PER_ROW * len(turns):
            won, pairs = _against_later(keys, turns, weights)
            with np.errstate(invalid="ignore"):
                return won @ (weights * leads) / (pairs @ (weights * leads))
        unweighted = outcome.score_weights is None
        return concordances_by_pair(keys, order, leaders, later, weights, unweighted)

    def pseudo_values(self, outcome: Outcome, predicted: Predicted) -> Floats:
        """Return Hoeffding's (1948) projection, from the pairs that each row leads or follows."""
        turns, leads = self.turns_and_leads(outcome)
        keys = predicted.ranking[:, 0]
        weights = row_weights(outcome)
        won_ahead, pairs_ahead = _against_later(keys, turns, weights)
        won_behind, pairs_behind = _against_later(-keys, -turns, weights * leads)
        total = pairs_ahead @ (weights * leads)
        with np.errstate(invalid="ignore", divide="ignore"):
            score = (won_ahead @ (weights * leads) / total)[:, None]
            excess = won_ahead * leads + won_behind - score * (pairs_ahead * leads + pairs_behind)
            return score + excess * (weights.sum() / total)

    def resampled(
        self, outcome: Outcome, predicted: Predicted, counts: Ints
    ) -> Mapping[str, Floats]:
        from leanfit.metrics.concordance_kernels import concordances

        turns, leads = self.turns_and_leads(outcome)
        keys = np.ascontiguousarray(predicted.ranking[:, 0])
        by_key, by_turn = keys.argsort(), turns.argsort()
        weights = row_weights(outcome)
        at_once = math.ceil(_CELLS_IN_A_TREE / len(turns))
        scores = []
        for start in range(0, counts.shape[1], at_once):
            batch = np.ascontiguousarray(counts[:, start : start + at_once])
            scores.append(concordances(keys, by_key, turns, by_turn, leads, weights, batch))
        return {self.name: np.hstack(scores)}


def _against_later(keys: Floats, turns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Weigh the rows whose turn is later than each row's.

    Return the (models, rows) weight of those with a lower key, and the (rows,) weight of them all.
    """
    from leanfit.metrics.concordance_kernels import lower_among_later

    keys = np.ascontiguousarray(keys)
    by_turn = turns.argsort()
    later = turns[by_turn].searchsorted(turns[by_turn], "right")
    pairs = np.empty(len(turns))
    pairs[by_turn] = np.append(weights[by_turn][::-1].cumsum()[::-1], 0)[later]
    return lower_among_later(keys, keys.argsort(), by_turn, later, weights), pairs


def _by_time(outcome: Outcome) -> tuple[Floats, Floats]:
    """Pair the rows as Harrell et al. (1982) do, over all of the follow-up.

    Censoring comes just after an event at the same time, and two tied events are no pair. After a
    competing event the event never comes, so that row follows all others (Wolbers et al. 2009).
    """
    status, time = outcome.values[:, 0], np.asarray(outcome.time, float)
    turns = np.where(status == EVENT, time, np.nextafter(time, np.inf))
    return np.where(status == COMPETING, np.inf, turns), 1.0 * (status == EVENT)


def _by_class(outcome: Outcome) -> tuple[Floats, Floats]:
    """Pair all rows of different classes. The C index is then (1 + Somers' Dxy) / 2."""
    return -outcome.values[:, 0], np.ones(len(outcome))


C_INDEX_OF_TIMES = _Concordance(
    name="c-index",
    label="C index",
    meaning="The C index is how often the earlier of two events had the higher risk: "
    "1 is perfect, and 0.5 is chance.",
    turns_and_leads=_by_time,
)
C_INDEX_OF_CLASSES = _Concordance(
    name="c-index",
    label="C index",
    meaning="The C index is how often the higher of two classes had the higher prediction: "
    "1 is perfect, and 0.5 is chance.",
    turns_and_leads=_by_class,
)
