"""A problem holds everything that is fixed before the first fit, and so is shared by all folds."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from leanfit.arrays import Bools, Floats, Ints
from leanfit.data.outcome import Outcome
from leanfit.data.table import Dataset
from leanfit.design.confounds import ConfoundLayout
from leanfit.design.constraints import Constraints
from leanfit.design.encode import Encoded, Encoder
from leanfit.design.layout import Layout
from leanfit.design.sizing import Sizing
from leanfit.families.catalogue import family_of
from leanfit.families.family import Family
from leanfit.methods.shared.path import Candidate, Path, Plan
from leanfit.methods.shared.training import Training
from leanfit.metrics.metric import Metric
from leanfit.metrics.predicted import Predicted
from leanfit.settings import Settings
from leanfit.study.protocols import PROTOCOLS, StudyProtocol
from leanfit.study.scoring.levelling import levelled
from leanfit.study.splits.hindsight import known_before


@dataclass(frozen=True)
class Specification:
    """The data and the settings of a study, which its problem and its result both carry."""

    dataset: Dataset
    settings: Settings

    @property
    def family(self) -> Family:
        return family_of(self.dataset.outcome)

    @property
    def metric(self) -> Metric:
        return self.family.scoring.metric(self.settings.metric)

    @property
    def protocol(self) -> StudyProtocol:
        return PROTOCOLS[self.settings.protocol]

    @property
    def needs_signal(self) -> bool:
        """Say whether a model is recommended only if it beats no model."""
        return self.protocol.needs_signal and not self.dataset.is_fixed

    @property
    def sizing(self) -> Sizing:
        return Sizing.of(self.dataset, self.protocol.size_unit)


@dataclass(frozen=True)
class Problem(Specification):
    """All that a fold needs besides its rows. Every task is given the same problem.

    Attributes
    ----------
    constraints
        The shapes, pairs and directions that are allowed.
    layout, confound_layout
        The places of the variables' terms in the design matrix, and of the confounds' after them.
    plan
        What the methods are told. It has the confounds as one more variable, after the table's.
    candidates
        The keys of all models that a fold fits. The first is "no model", and the plainest method's
        are next. Elsewhere a candidate is an index into this tuple.
    spans
        Where each method's candidates lie, with "none" as a method.
    key_size : (candidates,)
        The size that each candidate is allowed.
    eligible : (candidates,)
        Whether a rule may choose it. The others are scored only to be drawn.
    """

    constraints: Constraints
    layout: Layout
    confound_layout: ConfoundLayout | None
    plan: Plan
    candidates: tuple[Candidate, ...]
    spans: Mapping[str, slice]
    key_size: Floats
    eligible: Bools

    @classmethod
    def of(cls, dataset: Dataset, settings: Settings) -> Self:
        specification, recipe = Specification(dataset, settings), dataset.recipe
        constraints = Constraints.of(dataset, settings)
        # A shape needs its far values clipped, whatever the recipe says.
        follows = recipe.follows_the_values or not constraints.plain
        layout = Layout.of(dataset.table, recipe.dummy_coding, follows, constraints.directions != 0)
        plan, confound_layout = _plan(specification, layout, constraints), None
        if dataset.confounds is not None:
            confound_layout = ConfoundLayout.of(dataset.confounds)
            plan = plan.with_confounds(confound_layout.terms)
        return cls(
            dataset=dataset,
            settings=settings,
            constraints=constraints,
            layout=layout,
            confound_layout=confound_layout,
            plan=plan,
            **_candidates(specification.protocol, plan, settings.methods),
        )

    @property
    def all_rows(self) -> Ints:
        return np.arange(len(self.dataset.table))

    def spaced_rows(self, most: int) -> Ints:
        """Return at most so many rows, evenly spaced, for a check that needs only a sample."""
        rows = len(self.dataset.table)
        return np.arange(0, rows, math.ceil(rows / most))

    @property
    def kept(self) -> Bools:
        """Mark the variables of the table that every model has."""
        return self.plan.keep[: len(self.dataset.table.variables)]

    def narrowed(self, methods: Collection[str], sizes: Floats) -> Self:
        """Return the problem with only these of its methods and sizes, which is quicker to fit."""
        methods = tuple(method for method in self.settings.methods if method in methods)
        plan, settings = replace(self.plan, sizes=sizes), replace(self.settings, methods=methods)
        candidates = _candidates(self.protocol, plan, methods)
        return replace(self, plan=plan, settings=settings, **candidates)

    def narrowed_to(self, keys: Collection[Candidate]) -> Self:
        """Return the problem with only these candidates' methods, whose paths end at their size."""
        sizes, largest = self.plan.sizes, max(key.size for key in keys)
        return self.narrowed({key.method for key in keys}, sizes[sizes <= largest])

    def known_before(self, train: Ints, test: Ints) -> Self:
        """Return the problem without what happened to the training rows after the test began."""
        known = known_before(self.dataset, train, test)
        return self if known is self.dataset else replace(self, dataset=known)

    def training(
        self, rows: Ints | None = None, to_rank: bool = False, rough: bool = False
    ) -> tuple[Encoder, Training]:
        """Encode these rows, or all, for the methods to learn from. No other row has a say.

        With `to_rank`, the models need only order the rows, and the family may simplify the
        outcome. Models that are only scored or counted, and never shipped, may be `rough`.
        """
        rows = self.all_rows if rows is None else rows
        imputed = self.layout.incomplete if self.settings.impute == "iterative" else np.arange(0)
        table, outcome = self.dataset.table, self.dataset.outcome.take(rows)
        outcome = self.family.likelihood.for_ranking(outcome) if to_rank else outcome
        encoder, x = Encoder.fit(self.layout, table, rows, imputed, outcome.weights)
        if self.confound_layout and (confounds := self.dataset.confounds):
            encoder, beside = self.confound_layout.fit(encoder, confounds, rows, outcome.weights)
            x = np.vstack([x.T, beside.T]).T  # Unlike hstack, this keeps it column-major.
        encoded = Encoded(self.layout, table, rows, encoder)
        return encoder, Training(x, outcome, self.plan, encoded, rough)

    def fit(self, method: str, training: Training, wanted: Ints | None = None) -> Path:
        """Fit the method's path, for the population that the rows were sampled from."""
        path = self.protocol.catalogue[method].fit(training, wanted)
        shift = self.dataset.outcome.shift
        return replace(path, intercept=path.intercept + shift) if shift else path

    def design(self, encoder: Encoder, rows: Ints) -> Floats:
        """Return the (rows, terms) design matrix of rows that are to be predicted."""
        x = encoder.design(self.layout, self.dataset.table, rows)
        if self.confound_layout and (confounds := self.dataset.confounds):
            x = np.vstack([x.T, self.confound_layout.design(encoder, confounds, rows).T]).T
        return x

    def judged(self, outcome: Outcome, predicted: Predicted, rows: Ints) -> Predicted:
        """Return held-out predictions of these rows in the form in which they are compared.

        Where the groups are also a confound, a held-out group has no fitted effect. So each model
        is first made right on average in each group.
        """
        if not self.dataset.is_judged_within_groups:
            return predicted
        assert self.dataset.groups is not None
        return levelled(outcome, predicted, self.dataset.groups[rows])

    def without_confounds(self, path: Path) -> Path:
        """Return the same models with the confounds held at their average."""
        if not self.plan.confound_terms:
            return path
        stays = ~self.plan.is_confound(path.terms)
        return replace(path, terms=path.terms[stays], coef=path.coef.compress(stays, axis=2))

    def variables_of(self, path: Path) -> Bools:
        """Mark the (models, variables) that each model needs. Kept variables always count."""
        return self._needed(path)[:, : len(self.kept)]

    def _needed(self, path: Path) -> Bools:
        """Mark what `variables_of` does, with one more column if there are confounds."""
        path = self.without_confounds(path)
        models, terms = np.nonzero(path.coef.any(axis=1))
        needed = np.tile(self.plan.keep, (len(path.coef), 1))
        needed[models[:, None], self.term_variables(path)[terms]] = True
        if self.dataset.is_fixed:
            needed[models] = True
        return needed

    def term_variables(self, path: Path) -> Ints:
        """Return the (terms, 2) variables of a path's terms: a pair's two, or the one twice."""
        plain = path.terms[path.terms < self.layout.terms]
        variables = np.empty((len(path.terms), 2), np.int64)
        variables[: len(plain)] = self.layout.owner[plain, None]
        for block, _, places in path.added.among(path.terms) if path.added else ():
            variables[places] = block.variables
        return variables

    def size_of(self, path: Path) -> Floats:
        """Return each model's size: its variables, their cost, or its penalised coefficients."""
        if self.plan.sizing.unit == "coefficients":
            return coefficients_of(path)
        return self.plan.sizing.size(self._needed(path))

    def size_in_a_fold(self, method: str, path: Path) -> Floats:
        """Return the sizes that rules see for the models of this method's path."""
        if self.protocol.uses_fitted_size:
            return self.size_of(path)
        return self.key_size[self.spans[method]]


def _plan(specification: Specification, layout: Layout, constraints: Constraints) -> Plan:
    dataset, settings, family = specification.dataset, specification.settings, specification.family
    # A fixed model is set against no model at all, since no variable is left to add to it.
    keep = np.zeros(len(dataset.table.variables), bool)
    if dataset.keep is not None and not dataset.is_fixed:
        keep = dataset.keep
    inner_rows = len(dataset.table)
    for folds in settings.folds, settings.inner_folds:
        inner_rows = max(1, inner_rows * (folds - 1) // folds)
    sizing, scarce_rows = specification.sizing, family.likelihood.scarce_rows(dataset.outcome) or 0
    return Plan(
        family=family,
        starts=layout.starts,
        sizing=sizing,
        keep=keep,
        sizes=sizing.steps(keep, inner_rows, settings.max_size),
        rows=inner_rows,
        targets=family.likelihood.outputs(dataset.outcome),
        constraints=constraints,
        scarce_rows=scarce_rows * inner_rows // len(dataset.table),
    )


def _candidates(protocol: StudyProtocol, plan: Plan, methods: Sequence[str]) -> dict[str, Any]:
    """Return the fields of a problem that list its candidates."""
    candidates: list[Candidate] = []
    spans = {}
    for method in ("none", *methods):
        if keys := protocol.catalogue[method].candidates(plan):
            spans[method] = slice(len(candidates), len(candidates) + len(keys))
            candidates += keys
    return {
        "candidates": tuple(candidates),
        "spans": spans,
        "key_size": np.array([candidate.size for candidate in candidates], float),
        "eligible": np.array([candidate.eligible for candidate in candidates]),
    }


def coefficients_of(path: Path) -> Floats:
    """Count each model's terms that are not zero."""
    used = path.coef[:, 0] != 0 if path.coef.shape[1] == 1 else path.coef.any(axis=1)
    return used.sum(axis=1, dtype=float)


def linear_predictions(
    x: Floats, coef: Floats, intercept: Floats, out: Floats | None = None
) -> Floats:
    """Return the (models, outputs, rows) linear predictors of a (rows, used terms) design."""
    flat = None if out is None else out.reshape(intercept.size, len(x))
    linear = np.matmul(coef.reshape(intercept.size, x.shape[1]), x.T, out=flat)
    linear += intercept.reshape(-1, 1)
    return linear.reshape(*intercept.shape, len(x))
