"""The words for a time to an event."""

from typing import Any

import numpy as np

from leanfit.arrays import Bools
from leanfit.data.outcome import CENSORED, COMPETING, EVENT, Outcome
from leanfit.data.wording import listing
from leanfit.families.words.base import SavedModel, Words


class SurvivalWords(Words):
    kind = "is the status of a time to event"
    model_name = "proportional-hazards regression"

    def design(self, outcome: Outcome) -> list[str]:
        predicted = f"The risk of {self.predicted(outcome)[0]} is predicted."
        return [predicted, self.observations(outcome)]

    def observations(self, outcome: Outcome) -> str:
        (name,) = outcome.names
        fates = {
            "events": "had the event",
            "competing": "had another that competes with it",
            "censored": "had no event by the end of their follow-up",
        }
        parts = [
            f"{role['rows']:,} {fates[kind]} ({outcome.labels.coded(name, role['values'])})"
            for kind, role in _statuses(outcome).items()
            if role["rows"]
        ]
        are_people = outcome.timeline is not None and outcome.timeline.predict_at is not None
        cases = f"the {len(outcome.by_person):,} {'people' if are_people else 'rows'}"
        return f"Of {cases}, {listing(parts)}."

    def predicted(self, outcome: Outcome) -> list[str]:
        event = outcome.labels.event(outcome.names[0], str(outcome.positive))
        return [f"{event} within {outcome.horizon_in_words}"]

    def describe(self, outcome: Outcome) -> str:
        parts = [
            f"{role['rows']:,} {kind} ({outcome.labels.coded(outcome.names[0], role['values'])})"
            for kind, role in _statuses(outcome).items()
            if role["values"]
        ]
        return f"{listing(parts)}, with risks stated at {outcome.horizon_in_words}"

    def model_of(self, outcome: Outcome) -> str:
        return "Fine and Gray regression" if outcome.competing else "Cox regression"

    def conventions(self, outcome: Outcome) -> str:
        pairs = weighted = ""
        estimator = "Kaplan and Meier's"
        if outcome.competing:
            pairs = ", with a competing event counted as never having the event (Wolbers et al.)"
            weighted = " The same weights kept rows at risk after a competing event."
            estimator = "Aalen and Johansen's"
        return (
            "Tied event times were handled by Efron's method, and an event was taken to precede "
            f"censoring at the same time. The C index was Harrell's, over all follow-up{pairs}. "
            "The AUROC and the Brier score were those at the horizon, with inverse probability of "
            "censoring weights from one Kaplan-Meier curve of censoring, which assumes that "
            f"censoring is unrelated to risk.{weighted} Calibration, net benefit and the rates at "
            f"a threshold used {estimator} estimate within each group of predicted risk."
        )

    def facts(self, outcome: Outcome) -> dict[str, Any]:
        return {
            "positive": outcome.positive,
            "events": outcome.by_person.events,
            "people": len(outcome.by_person),
            "time": outcome.columns["time"],
            "timeline": outcome.timeline,
            "horizon": outcome.horizon,
            "statuses": _statuses(outcome),
        }

    def observed(self, outcome: Outcome) -> dict[str, Any]:
        return super().observed(outcome) | {"time": outcome.time}

    def sides(self, outcome: Outcome) -> dict[str, Bools]:
        status = outcome.values[:, 0]
        roles = {"event": EVENT, "competing event": COMPETING, "censored": CENSORED}
        return {label: status == role for label, role in roles.items() if role in status}

    def meaning(self, model: SavedModel) -> str:
        return f"the risk of {self._event(model)}"

    def subjects(self, model: SavedModel) -> list[str]:
        return [f"log cumulative hazard of {self._event(model)}"]

    def _event(self, model: SavedModel) -> str:
        when = model.labels.duration(model.follow_up.time, model.follow_up.horizon)
        return f"{model.labels.event(model.targets[0], str(model.positive))} within {when}"

    def recipe(self, model: SavedModel) -> str:
        return "The risk is 1 − exp(−exp(z))."

    def ratio(self, model: SavedModel) -> str:
        return "subdistribution hazard ratio" if model.follow_up.competing else "hazard ratio"


def _statuses(outcome: Outcome) -> dict[str, dict[str, Any]]:
    """Return the values and the number of people of each role, as the summary stores them."""
    roles = {
        "events": (EVENT, (outcome.positive,)),
        "competing": (COMPETING, outcome.competing),
        "censored": (CENSORED, outcome.negatives),
    }
    statuses = outcome.by_person.values
    return {
        kind: {"values": values, "rows": int(np.count_nonzero(statuses == status))}
        for kind, (status, values) in roles.items()
    }
