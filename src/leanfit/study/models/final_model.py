"""A candidate fitted to all rows becomes a model in the user's units."""

from dataclasses import dataclass, field
from dataclasses import replace as replace_fields
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from leanfit.arrays import Floats
from leanfit.data.table import Variable, Written
from leanfit.design.blocks import Product, Score
from leanfit.design.encode import Encoded
from leanfit.design.impute import MOST_PREDICTORS, Imputer
from leanfit.methods.catalogue import CATALOGUE
from leanfit.model.definition.fields import Categorical, FollowUp, Imputation, ImputationStep, Pair
from leanfit.model.fitted import Model
from leanfit.model.training.fingerprint import fingerprint
from leanfit.model.training.statistics import with_training_statistics
from leanfit.study.folds.fold import Refit
from leanfit.study.models.contributions import Contributions, effects_of
from leanfit.study.models.profiles import finite_bound, sum_bins
from leanfit.study.models.shipping import adjusted_effects, shipped
from leanfit.study.models.variance import contribution_variance
from leanfit.study.problem import Problem


@dataclass(frozen=True)
class ModelMaker:
    """The maker of the final models. It remembers each, since many rules pick the same one."""

    problem: Problem
    refit: Refit  # It was fitted to all rows.
    _models: dict[int, Model] = field(default_factory=dict)
    _adjusted: dict[int, tuple[Model, Floats]] = field(default_factory=dict)
    _imputers: dict[bytes, Imputer] = field(default_factory=dict)

    def model(self, candidate: int) -> Model:
        """Return the model that ships."""
        if candidate not in self._models:
            maker = self
            if self.problem.confound_layout:
                maker = replace_fields(self, refit=self._shipped(candidate)[0])
            self._models[candidate] = maker._make(candidate)
        return self._models[candidate]

    def adjusted(self, candidate: int) -> tuple[Model, Floats]:
        """Return the effects beside the confounds, and the slopes with which the model ships."""
        if candidate not in self._adjusted:
            refit = adjusted_effects(self.problem, self.refit, candidate)
            effects = replace_fields(self, refit=refit)._make(candidate)
            self._adjusted[candidate] = effects, self._shipped(candidate)[1][0]
        return self._adjusted[candidate]

    def _shipped(self, candidate: int) -> tuple[Refit, Floats]:
        return shipped(self.problem, self.refit, self.problem.all_rows, np.array([candidate]))

    @cached_property
    def _contributions(self) -> Contributions:
        problem = self.problem
        table, encoder = problem.dataset.table, self.refit.encoder
        encoded = Encoded(problem.layout, table, problem.all_rows, encoder)
        return Contributions(encoded, problem.settings.impute == "iterative")

    def _make(self, candidate: int) -> Model:
        problem, path, at = self.problem, self.refit.path, self.refit.position(candidate)
        dataset, outcome, coef = problem.dataset, problem.dataset.outcome, path.coef[at].T
        needed = np.flatnonzero(problem.variables_of(path)[at])
        scores, per_point = self._scores(coef)
        pairs, remainder = self._pairs(coef)
        intercept, variables = path.intercept[at] + remainder, []
        contributions = self._contributions
        for effect in effects_of(contributions.encoded, path.added, path.terms, coef, needed):
            if path.added and (points := scores.get(effect.variable)):
                variable = contributions.points(points, path.added, per_point)
                remainder = -per_point * np.array([sum(score.mean for score in points)])
            else:
                stepped = problem.constraints.shapes[effect.variable] == "steps"
                variable, remainder = contributions.of(effect, stepped)
            variables.append(contributions.extended(effect.variable, variable, pairs))
            intercept += remainder
        variances = outcome.values.var(axis=0).tolist()
        variables.sort(key=lambda variable: -sum(contribution_variance(variable, variances)))

        key, chosen = problem.candidates[candidate], [dataset.table.variables[i] for i in needed]
        penalty = float(path.penalty[at])
        imputation = self._imputation([one for one in chosen if one.kind == "numeric"])
        read = {*outcome.names, *outcome.columns.values(), *(one.name for one in chosen)}
        read.update(imputation.columns if imputation else ())
        levels = {one.name: one.levels for one in variables if isinstance(one, Categorical)}
        model = Model(
            family=outcome.task,
            link=problem.family.link.name,
            targets=outcome.names,
            positive=outcome.positive,
            negatives=outcome.negatives,
            prevalence=outcome.prevalence,
            classes=outcome.classes,
            exposure=outcome.columns.get("exposure"),
            floors=outcome.floors,
            intercept=tuple(intercept.tolist()),
            variables=tuple(variables),
            pairs=pairs,
            per_point=per_point or None,
            threshold=problem.settings.threshold,
            missing_codes={k: codes for k, codes in dataset.missing_codes.items() if k in read},
            imputation=imputation,
            method=key.method,
            setting=CATALOGUE[key.method].setting(key, penalty, problem.family, outcome),
            rows=len(dataset.table),
            written=(dataset.written or Written()).restricted_to(read),
            labels=dataset.labels.restricted_to(read, levels),
            fingerprint=fingerprint(dataset.table, outcome, {one.name for one in chosen}),
        )
        if problem.family.abilities.timed:
            model = replace(model, follow_up=self._follow_up(candidate), negatives=())
        # Only a plain event is known in every row, and so has a rate for each step or level.
        events = outcome.values[:, 0] if problem.family.abilities.log_odds else None
        model = with_training_statistics(model, dataset.table, events)
        return replace(model, sum_bins=sum_bins(model, dataset.table))

    def _scores(self, coef: Floats) -> tuple[dict[int, list[Score]], float]:
        """Return the points of each variable of a card, and what one point adds."""
        path, scores, per_point = self.refit.path, dict[int, list[Score]](), 0.0
        for block, _, (place, *_) in path.added.among(path.terms) if path.added else ():
            if isinstance(block, Score) and coef[place, 0]:
                scores.setdefault(block.factor.variable, []).append(block)
                per_point = float(coef[place, 0])
        return scores, per_point

    def _pairs(self, coef: Floats) -> tuple[tuple[Pair, ...], Floats]:
        """Return the pairs, from the strongest, and what they leave to the intercept."""
        path, by_strength, remainder = self.refit.path, [], np.zeros(coef.shape[1])
        for block, _, (place, *_) in path.added.among(path.terms) if path.added else ():
            if isinstance(block, Product) and path.added and coef[place].any():
                first = self._contributions.factor(block.first, path.added)
                second = self._contributions.factor(block.second, path.added)
                value = tuple((coef[place] * block.scale).tolist())
                pair = Pair(first=first, second=second, value=value)
                by_strength.append((np.abs(coef[place]).sum(), pair))
                remainder -= coef[place] * block.mean
        by_strength.sort(key=lambda entry: -entry[0])
        return tuple(pair for _, pair in by_strength), remainder

    def _follow_up(self, candidate: int) -> FollowUp:
        """Estimate the baseline hazard that turns a model of times into risks."""
        problem, outcome = self.problem, self.problem.dataset.outcome
        assert outcome.horizon is not None
        linear = self.refit.linear(problem, problem.all_rows, np.array([candidate]))
        times, baseline = problem.family.likelihood.baseline(outcome, linear[0, 0])
        return FollowUp(
            time=outcome.columns["time"],
            timeline=outcome.timeline,
            censored=outcome.negatives,
            competing=outcome.competing,
            horizon=outcome.horizon,
            times=times,
            baseline=baseline,
        )

    def _imputation(self, numeric: list[Variable]) -> Imputation | None:
        """Return the chain of regressions, less the steps that reach no variable of the model."""
        problem, table = self.problem, self.problem.dataset.table
        if problem.settings.impute != "iterative" or not numeric:
            return None
        # New rows can be blank where no training row was. Steps for complete columns change
        # nothing in training, so the model still predicts what its path did.
        needed, width = {variable.column for variable in numeric}, table.numbers.shape[1]
        values, fill = self.refit.encoder.values, np.arange(width)
        if width > 4 * MOST_PREDICTORS:  # A step for every column would take too long.
            fill = np.union1d(problem.layout.incomplete, [*needed, *values.special_column])
        if fill.tobytes() not in self._imputers:
            numbers = [values.ordinary(*column) for column in enumerate(table.numbers.T)]
            self._imputers[fill.tobytes()] = Imputer.fit(np.array(numbers), fill)
        imputer = self._imputers[fill.tobytes()]

        # Going back from the last step, each one that is kept makes its predictors needed too.
        steps = []
        order = list(zip(imputer.order.tolist(), imputer.predictors.tolist(), strict=True))
        for round_ in imputer.weights[::-1]:
            for step, (column, predictors) in reversed(list(enumerate(order))):
                if column in needed:
                    steps.append((column, predictors, round_[step].tolist()))
                    needed.update(predictors)
        columns = sorted(needed)
        position = {column: index for index, column in enumerate(columns)}
        guarded = columns if problem.layout.follows_the_values else []
        return Imputation(
            lows=tuple(finite_bound(values.low[column]) for column in guarded),
            highs=tuple(finite_bound(values.high[column]) for column in guarded),
            specials=tuple(tuple(values.specials(column).tolist()) for column in guarded),
            columns=tuple(table.variables[index].name for index in problem.layout.numeric[columns]),
            centres=tuple(imputer.centre[columns].tolist()),
            scales=tuple(imputer.scale[columns].tolist()),
            steps=tuple(
                ImputationStep(
                    column=position[column],
                    predictors=tuple(position[other] for other in predictors),
                    weights=tuple(weights[:-1]),
                    intercept=weights[-1],
                )
                for column, predictors, weights in reversed(steps)
            ),
        )
