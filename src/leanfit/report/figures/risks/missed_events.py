"""Say what a smaller model costs, as the number of events that it misses."""

from dataclasses import replace

import numpy as np

from leanfit.report.figures.ranking import CURVE_GRID, Ranking
from leanfit.report.figures.risks.roc import sensitivities
from leanfit.report.figures.scored import ScoredModels
from leanfit.report.state import RulesShown, is_best
from leanfit.report.text.formats import percent
from leanfit.study.result import Result, Verdict


def misses(result: Result, rules: RulesShown, scored: ScoredModels) -> dict[str, str]:
    """Give a sentence for each of the `scored` models that is smaller than the best.

    At one threshold, a model could miss fewer simply by flagging more. So both flag as many rows
    as have the event.
    """
    if not result.family.abilities.risk or result.verdict == Verdict.NO_SIGNAL:
        return {}
    if not len(scored.outcome.rows_reaching_horizon) or "best" not in scored.rankings_by_site:
        return {}
    # Weighted rows stand for other people, and visits for the same ones again.
    is_counted = scored.events.score_weights is None and scored.outcome.people is None
    events = scored.events.events if is_counted else 100
    whole = f"the {events:,}" if is_counted else "every 100"
    missed = {
        name: round(events * _share_missed(rankings))
        for name, rankings in scored.rankings_by_site.items()
    }
    best = result.choices["best"]
    return {
        name: (
            f"If the {percent(scored.event_rate)} at the highest risk are flagged, this model "
            f"misses {missed[name]:,} of {whole} events, {_against(missed[name] - missed['best'])} "
            "the best model."
        )
        for name in scored.models
        if 0 < (choice := rules.choices[name]).size < best.size and not is_best(result, choice)
    }


def recommended_misses(result: Result) -> str:
    """Give the terminal's sentence, for which only two models need ranking."""
    if not result.family.abilities.risk:
        return ""
    rules = RulesShown.of(result)
    rules = replace(rules, choices={n: rules.choices[n] for n in (result.recommended, "best")})
    return misses(result, rules, ScoredModels.held_out(result, rules)).get(result.recommended, "")


def _share_missed(by_site: list[Ranking]) -> float:
    """Give the share of events missed where the share of rows flagged equals the event rate."""

    def found(ranking: Ranking) -> float:
        rate, curve = ranking.events.weight / ranking.weight, sensitivities(ranking).mean(axis=0)
        return float(np.interp(rate, rate * curve + (1 - rate) * CURVE_GRID, curve))

    events = [ranking.events.weight for ranking in by_site]
    return 1 - float(np.average(list(map(found, by_site)), weights=events))


def _against(more: int) -> str:
    return f"{abs(more):,} {'more' if more > 0 else 'fewer'} than" if more else "as many as"
