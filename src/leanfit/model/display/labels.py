"""Replace a model's column names and level codes by the labels that its table gave them."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec.structs import replace

from leanfit.model.definition.fields import (
    AnyModel,
    Categorical,
    LevelFactor,
    NumberFactor,
    Predictor,
)
from leanfit.model.definition.levels import in_order

Item = TypeVar("Item")


def with_labels(model: AnyModel, units: bool = True) -> AnyModel:
    """Put labels in place of the variables' names and levels. The result is only for showing."""
    labels = model.labels
    if not labels.columns:
        return model
    name_of = labels.with_unit if units else labels.name
    words = {
        one.name: dict(zip(in_order(one), labels.values(one.name, in_order(one)), strict=True))
        for one in model.variables
        if isinstance(one, Categorical)
    }

    def reworded(column: str, by_level: Mapping[str, Item]) -> dict[str, Item]:
        return {said: by_level[level] for level, said in words[column].items() if level in by_level}

    def variable(one: Predictor) -> Predictor:
        if not isinstance(one, Categorical):
            return replace(one, name=name_of(one.name))
        return replace(
            one,
            name=name_of(one.name),
            levels=reworded(one.name, one.levels),
            shares=reworded(one.name, one.shares),
            rates=reworded(one.name, one.rates),
            reference=words[one.name].get(one.reference, one.reference),
            ordered=True,
        )

    def factor(one: NumberFactor | LevelFactor) -> NumberFactor | LevelFactor:
        if isinstance(one, LevelFactor):
            one = replace(one, levels=reworded(one.name, one.levels))
        return replace(one, name=name_of(one.name))

    pairs = (
        replace(one, first=factor(one.first), second=factor(one.second)) for one in model.pairs
    )
    imputation = model.imputation and replace(
        model.imputation, columns=tuple(map(name_of, model.imputation.columns))
    )
    variables = tuple(map(variable, model.variables))
    return replace(model, variables=variables, pairs=tuple(pairs), imputation=imputation)
