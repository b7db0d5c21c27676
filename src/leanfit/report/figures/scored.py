"""Figures set predictions beside what happened, in a study's held-out rows or in new ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from leanfit.arrays import Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.families.catalogue import family_of
from leanfit.metrics.performance import Performance
from leanfit.metrics.predicted import Predicted
from leanfit.model.fitted import Model
from leanfit.report.charts.data import literal, stacked
from leanfit.report.figures.ranking import Ranking
from leanfit.report.state import EXISTING, VALIDATED, LiveText, RulesShown
from leanfit.study.result import Result
from leanfit.study.scoring.comparison import Comparison
from leanfit.study.scoring.proportional_hazards import EffectsByPeriod
from leanfit.validation.validate import Validated


@dataclass(frozen=True)
class ModelPredictions:
    values: Floats  # These probabilities or values are (repeats, rows, columns).
    performance: Performance
    model: Model
    by_period: EffectsByPeriod | None


@dataclass(frozen=True)
class ScoredModels:
    """An outcome and several models' predictions of it, from which a family's figures draw."""

    outcome: Outcome
    models: Mapping[str, ModelPredictions]  # The keys are the values of `State.predictions`.
    # These are the rows of each site, if rows are ranked only within one.
    sites: tuple[Ints, ...] = ()
    existing: Comparison | None = None

    @classmethod
    def held_out(cls, result: Result, rules: RulesShown) -> Self:
        """Take the tested rows, less any periods that fall short of a horizon that others reach."""
        outcome, existing = result.tested.outcome, result.comparison
        kept = (
            outcome.rows_reaching_horizon
            if len(outcome.rows_reaching_horizon)
            else np.arange(len(outcome))
        )
        outcome = outcome.take(kept)
        models = {
            name: ModelPredictions(
                _values(choice.predicted.take(kept), outcome),
                choice.held_out,
                choice.model,
                result.by_period.get(choice.candidate),
            )
            for name, choice in rules.predictions.items()
        }
        codes = np.empty(0, int) if result.site_of_row is None else result.site_of_row[kept]
        rows = tuple(np.flatnonzero(codes == site) for site in np.unique(codes))
        return cls(
            outcome, models, rows, existing and replace(existing, values=existing.values[kept])
        )

    @classmethod
    def new_rows(cls, validated: Validated) -> Self:
        own = ModelPredictions(
            validated.predicted.by_row, validated.performance, validated.model, validated.by_period
        )
        return cls(validated.outcome, {VALIDATED: own}, existing=validated.comparison)

    def live(self, text: Callable[[str], Any], *more: str) -> LiveText:
        """Make a text for each model. `more` names any fields of the state that it also follows."""
        if VALIDATED in self.models:
            return LiveText(more, text(VALIDATED))
        return LiveText(("predictions", *more), {name: text(name) for name in self.models})

    @property
    def repeats(self) -> int:
        return len(next(iter(self.models.values())).values)

    @property
    def existing_placeholders(self) -> dict[str, Any]:
        """Name the existing score for a chart's legend."""
        label = f"{self.outcome.labels.name(self.existing.column)} alone" if self.existing else ""
        return {"existing": label, "existing_literal": literal(label)}

    def binned(self, of: Callable[[Ints | slice, int], pd.DataFrame], most: int) -> pd.DataFrame:
        """Bin each site's rows apart, by calling `of` with the rows and the most bins allowed.

        Pooled, held-out sites would seem to run backwards, since a site with a high outcome is
        predicted by a model of the others, whose outcome is lower.
        """
        if not self.sites:
            return of(slice(None), most)
        return stacked({site: of(rows, 3) for site, rows in enumerate(self.sites, 1)}, "site")

    @property
    def site_lines(self) -> str:
        """Explain the lines of a figure that is `binned` by site."""
        return "Each line is one site or period that was held out." if self.sites else ""

    @property
    def pooling(self) -> str:
        """Warn that a figure takes the rows of all sites together."""
        said = "Sites or periods are pooled here, so their differences count against the model."
        return said if self.sites else ""

    # The rest applies where a prediction is the risk of one event.

    @cached_property
    def events(self) -> Outcome:
        """Give a binary outcome: whether each row had the event, by the horizon if there is one.

        A row whose follow-up does not tell has no weight. All models share the weights, which allow
        for dropout by the best model's risks.
        """
        risks = self.risks["best" if "best" in self.models else next(iter(self.models))]
        return family_of(self.outcome).scoring.at_horizon(self.outcome, risks)

    @property
    def horizon(self) -> str:
        """Give the end of a title, which names the horizon if the risk has one."""
        if not family_of(self.outcome).abilities.timed:
            return ""
        return f", within {self.outcome.horizon_in_words}"

    @property
    def event_rate(self) -> float:
        return float(self.events.average(self.events.values[:, 0]))

    @cached_property
    def risks(self) -> dict[str, Floats]:
        """Give the (repeats, rows) risks of each model, and of any existing score."""
        risks = {name: own.values[:, :, 0] for name, own in self.models.items()}
        return risks | ({EXISTING: self.existing.values[None]} if self.existing else {})

    @cached_property
    def rankings(self) -> dict[str, Ranking]:
        """Rank all rows together, if some have the event and some do not."""
        found = {name: Ranking.of(risks, self.events) for name, risks in self.risks.items()}
        return {name: ranking for name, ranking in found.items() if ranking}

    @cached_property
    def rankings_by_site(self) -> dict[str, list[Ranking]]:
        """Rank each site's rows apart, for the sites that have rows to rank."""
        if not self.sites:
            return {name: [ranking] for name, ranking in self.rankings.items()}
        found: dict[str, list[Ranking]] = {}
        for name, risks in self.risks.items():
            for rows in self.sites:
                if ranking := Ranking.of(risks[:, rows], self.events.take(rows)):
                    found.setdefault(name, []).append(ranking)
        return found


def _values(predicted: Predicted, outcome: Outcome) -> Floats:
    """Give the predictions. An intercept alone gets one value, though the folds differ a little."""
    if not predicted.intercept_only:
        return predicted.by_row
    offset = 0.0 if outcome.offset is None else outcome.offset
    level = (predicted.linear - offset).mean(axis=(0, 2), keepdims=True)
    return replace(predicted, linear=np.broadcast_to(level + offset, predicted.linear.shape)).by_row
