"""A model file whose fields disagree is refused, with the reason."""

import json
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

import leanfit
from leanfit import InputError
from leanfit.model.definition.shapes import Curve, Log
from leanfit.model.file import decode
from tests.model.examples import (
    CLINIC,
    FOLLOW_UP,
    IMPUTING,
    POINTS,
    SEVERAL,
    SHAPED,
)


def with_variable(index, **changes):
    return replace(CLINIC, variables=(replace(CLINIC.variables[index], **changes),))


def with_imputation(**changes):
    return replace(IMPUTING, imputation=replace(IMPUTING.imputation, **changes))


INCONSISTENT = {
    "targets are missing or repeated": replace(SEVERAL, targets=("u", "u")),
    "one intercept per output": replace(SEVERAL, intercept=(1.0,)),
    "number of rows": replace(CLINIC, rows=0),
    "has several targets": replace(SEVERAL, family="binary", link="logit", positive="yes"),
    "needs `positive`": replace(CLINIC, positive=None),
    "also one of the other classes": replace(CLINIC, positive="no"),
    "has no `positive`": replace(CLINIC, family="regression", link="identity"),
    "link is not for count": replace(CLINIC, family="count"),
    "limits that run backwards": with_variable(0, low=2.0, high=1.0),
    "not clipped where its shape ends": with_variable(0, shape=Log(centre=1.0, slope=(1.0,))),
    "rising knots": with_variable(0, shape=Curve(knots=(1.0, 1.0), values=((0.0,), (1.0,)))),
    "two or more rising": with_variable(0, shape=Curve(knots=(1.0,), values=((0.0,),))),
    "step beyond its limits": replace(POINTS, variables=(replace(POINTS.variables[0], low=50.0),)),
    "outside the baseline": replace(
        SHAPED["survival"], follow_up=replace(FOLLOW_UP, baseline=(0.0, 0.0, 0.9))
    ),
    "two of the variables": replace(CLINIC, pairs=SHAPED["binary"].pairs),
    "intercepts do not fall": replace(SHAPED["ordinal"], intercept=(0.0, 1.0)),
    "share their coefficients": replace(SHAPED["ordinal"], pairs=SHAPED["regression"].pairs),
    "horizon lies outside": replace(SHAPED["survival"], follow_up=replace(FOLLOW_UP, horizon=11.0)),
    "whole number of points": replace(POINTS, per_point=0.3),
    "negative standard deviation": with_variable(0, sd=-1.0),
    "runs backwards": with_variable(0, range=(2.0, 1.0)),
    "do not rise": with_variable(0, edges=(2.0, 1.0), shares=(0.2, 0.3, 0.5)),
    "one share per bin": with_variable(0, shares=(1.0,)),
    "outside 0 to 1": with_variable(0, blank_share=1.5),
    "one share per level": with_variable(2, shares={"None": 1.0}),
    "nearest level but no numbers": with_variable(2, nearest=True),
    "one of another kind": with_imputation(columns=("a", "g")),
    "one centre per column": with_imputation(centres=(1.0,)),
    "one scale per column": with_imputation(scales=(1.0,)),
    "scale that is not positive": with_imputation(scales=(1.0, 0.0)),
    "one weight per predictor": with_imputation(
        steps=(replace(IMPUTING.imputation.steps[0], weights=()),)
    ),
}


@pytest.mark.parametrize("message", INCONSISTENT)
def test_each_inconsistency_is_named(message):
    with pytest.raises(InputError, match=message):
        decode(msgspec.json.encode(INCONSISTENT[message]), "model.json", leanfit.Model)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("scorecard", {"threshold": 20}),
        ("count", {"threshold": 0.2}),
        ("classes", {"errors": {"factor": [[1.0]], "distance": [0.0]}}),
        ("count", {"scatter": [{"knots": [], "log_sizes": [], "ends": [-1, 1]}]}),
        ("count", {"sum_bins": [{"edges": [1.0], "shares": [1.0]}]}),
    ],
)
def test_a_damaged_field_gets_a_message(name, damage, tmp_path):
    fields = json.loads((Path(__file__).parent / "format-3" / f"{name}.json").read_bytes())
    (tmp_path / "model.json").write_text(json.dumps(fields | damage))
    with pytest.raises(InputError, match="damaged"):
        leanfit.load(tmp_path)
