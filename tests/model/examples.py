"""Models built by hand, rows that probe them, and a naive twin of `predict`."""

import math

import numpy as np
import pandas as pd
from msgspec.structs import replace
from scipy.interpolate import make_interp_spline
from scipy.special import expit, softmax

from leanfit.model.definition.fields import (
    Categorical,
    FollowUp,
    Imputation,
    ImputationStep,
    LevelFactor,
    NumberFactor,
    Numeric,
    Pair,
    Special,
)
from leanfit.model.definition.shapes import Curve, Line, Log, Steps
from leanfit.model.fitted import Model
from leanfit.model.prediction.inputs import read_cells, typed_table
from leanfit.model.training.statistics import with_training_statistics
from leanfit.settings import FileOptions
from tests.tables import AWKWARD_NAMES

IGNORE_NOTES = "ignore:.*unlike any in training"  # a warnings filter

AWKWARD = (
    *AWKWARD_NAMES,
    "back\\slash",
    "-- a; /* b",
    '"""{x}#&~^',
    "a*",
    "größe ≥ β 中",
)


def numeric(name, slope, centre=0.0, blank=None, sd=1.0, blank_share=0.0):
    slope = tuple(np.atleast_1d(slope).tolist())
    return Numeric(
        name=name,
        shape=Line(centre=centre, slope=slope),
        blank=(0.0,) * len(slope) if blank is None else tuple(np.atleast_1d(blank).tolist()),
        sd=sd,
        range=(centre - 2 * sd, centre + 2 * sd),
        edges=(centre,),
        shares=((1 - blank_share) / 2,) * 2,
        blank_share=blank_share,
    )


def categorical(name, levels, blank=0.25, default=-0.125, blank_share=0.0, **changes):
    def per_target(value):
        return tuple(np.atleast_1d(value).astype(float).tolist())

    fields = {"numbered": False, "nearest": False, "reference": next(iter(levels))} | changes
    return Categorical(
        name=name,
        levels={level: per_target(value) for level, value in levels.items()},
        blank=per_target(blank),
        default=per_target(default),
        shares=dict.fromkeys(levels, (1 - blank_share) / len(levels)),
        blank_share=blank_share,
        **fields,
    )


FAMILY_OF = {
    "logit": "binary",
    "identity": "regression",
    "log": "count",
    "softmax": "multiclass",
    "cumulative-logit": "ordinal",
    "cloglog": "survival",
}


def model(*variables, link="logit", **changes):
    binary = link == "logit"
    fields = {
        "family": FAMILY_OF[link],
        "targets": ("y",),
        "positive": "yes" if link in ("logit", "cloglog") else None,
        "negatives": ("no",) if binary else (),
        "intercept": (-0.3,),
        "missing_codes": {},
        "imputation": None,
        "method": "relaxed" if variables else "none",
        "setting": {},
        "rows": 1000,
    }
    return Model(link=link, variables=variables, **fields | changes)


CLINIC = model(
    numeric("age", 0.0412345678901, centre=53.51089324618736, sd=9.4),
    numeric("chol", -0.004, centre=244.635, blank=1.1, sd=59.0, blank_share=0.2),
    categorical("pain", {"None": -0.7, "Sharp": 0.9, "é-Dull": 0.3}, blank_share=0.1),
    categorical("grade", {"1": -0.5, "2": 0.1, "4": 0.6, "10": 1.3}, numbered=True, nearest=True),
    categorical("dose", {"0.5": -0.2, "2": 0.35}, numbered=True),
    categorical("gene", {"AA": 0.11, "Aa": 0.42, "aa": -0.53}),
    categorical("smoker", {"False": -0.15, "True": 0.45}),
    missing_codes={"chol": ("0", "refused"), "grade": ("99",), "pain": ("Not asked",)},
)

TYPICAL = {"age": 50, "chol": 200, "pain": "None", "grade": 2, "dose": 2, "gene": "AA"}
TYPICAL["smoker"] = "True"  # This is an ordinary row for CLINIC.

IMPUTING = model(
    numeric("a", 2.0, centre=10.123, sd=2.0, blank_share=0.1),
    categorical("g", {"p": 1.0, "q": -1.0}),
    link="identity",
    imputation=Imputation(
        columns=("a", "helper"),
        centres=(10.0, 100.0),
        scales=(2.0, 50.0),
        steps=(
            ImputationStep(column=1, predictors=(0,), weights=(0.5,), intercept=0.2),
            ImputationStep(column=0, predictors=(1,), weights=(0.8,), intercept=0.1),
        ),
    ),
)

SEVERAL = model(
    numeric("x", (1.5, -2.5), centre=3.21, blank=(0.5, 0.25), blank_share=0.1),
    categorical("g", {"p": (1, 2), "q": (-1, 0.5)}, blank=(0.1, 0.2), default=(0.3, 0.4)),
    link="identity",
    targets=("u", 'v "2"'),
    intercept=(10.0, -20.0),
)

AWKWARDLY_NAMED = model(
    *(numeric(name, 0.1 * (i + 1), centre=i) for i, name in enumerate(AWKWARD[1:])),
    categorical(AWKWARD[0], {level: 0.3 * i - 1 for i, level in enumerate((*AWKWARD, "ab"))}),
    targets=('=y"""\\',),
    positive="\\end{x}'\n--",
)


def wide(count):
    rng = np.random.default_rng(count)
    slopes, centres = rng.normal(size=count) / count**0.5, rng.normal(size=count).tolist()
    return model(*(numeric(f"v_{i}", slopes[i], centres[i]) for i in range(count)), method="ridge")


def shaped(link, scale=(1.0,), **changes):
    """Build a model with every shape, limit, special value and pair. Outputs differ by `scale`."""

    def value(number):
        return tuple(number * each for each in scale)

    def number(name, shape, centre, sd, blank, **more):
        return replace(numeric(name, value(0), centre, value(blank), sd, 0.1), shape=shape, **more)

    def specials(*pairs):
        return tuple(Special(number=n, value=value(v), share=0.0) for n, v in pairs)

    curve = Curve(knots=(20.0, 40.0, 55.5, 80.0), values=tuple(map(value, (0.9, -0.2, 0.1, 1.4))))
    steps = Steps(cuts=(-1.5, 0.0, 2.0), values=tuple(map(value, (-0.6, 0.0, 0.3, 0.8))))
    log = Log(centre=3.21, slope=value(0.45), shift=0.5)
    line = Line(centre=171.3, slope=value(0.02))
    ward = {"North": value(0.3), "South": value(-0.4), "West": value(0.1)}
    variables = (
        number("age", curve, 50.0, 15.0, 0.2, high=95.0, specials=specials((999.0, -0.7))),
        number(
            "marker", log, 4.0, 2.0, -0.3, low=0.0, specials=specials((-9.0, 0.5), (-99.9, 0.1))
        ),
        number("score", steps, 0.0, 2.0, 0.15),
        number("height", line, 171.3, 9.0, 0.05, low=140.0, high=210.0),
        categorical("ward", ward, value(0.25), value(-0.1), pooled_share=0.02),
    )
    bend = Curve(knots=(20.0, 50.0, 80.0), values=((-1.0,), (0.25,), (0.5,)))
    pairs = (
        Pair(
            first=NumberFactor(name="age", shape=bend, blank=(0.1,), specials=((0.3,),)),
            second=LevelFactor(
                name="ward", levels={"North": (0.5,), "South": (-1.0,)}, default=(0.2,)
            ),
            value=value(0.6),
        ),
        Pair(
            first=NumberFactor(name="marker", shape=Log(centre=3.0, slope=(1.0,), shift=1.0)),
            second=NumberFactor(name="height", shape=Line(centre=170.0, slope=(0.1,))),
            value=value(-0.2),
        ),
    )
    return model(*variables, link=link, pairs=pairs, **changes)


FOLLOW_UP = FollowUp(
    time="years", censored=("no",), horizon=5.0, times=(1.0, 5.0, 10.0), baseline=(0.1, 0.3, 0.9)
)
SHAPED = {
    "binary": shaped("logit"),
    "regression": shaped(
        "identity", (1.0, -2.0), targets=("u", "v"), intercept=(0.2, 0.1), floors=(0.0, None)
    ),
    "count": shaped("log", exposure="years"),
    "multiclass": shaped(
        "softmax", (1.0, -0.5, 0.25), classes=("a", "b's", "=c"), intercept=(0.1, 0.0, 0.3)
    ),
    "ordinal": shaped(
        "cumulative-logit", (1.0, 1.0), classes=("low", "mid", "high"), intercept=(1.0, -0.5)
    ),
    "survival": shaped("cloglog", follow_up=FOLLOW_UP),
}

POINTS = model(
    replace(
        numeric("age", 0, 60.0, 0.35, 10.0, 0.1),
        shape=Steps(cuts=(50.0, 65.0), values=((0.0,), (0.7,), (1.4,))),
        specials=(Special(number=999.0, value=(0.7,), share=0.0),),
    ),
    categorical("pain", {"None": 0.0, "Sharp": 1.05, "Dull": 0.35}, blank=0.0, default=0.35),
    intercept=(-2.0,),
    per_point=0.35,
)


def naive_shape(shape, x, t):
    if isinstance(shape, Line):
        return shape.slope[t] * (x - shape.centre)
    if isinstance(shape, Log):
        return shape.slope[t] * (math.log(x + shape.shift) - math.log(shape.centre + shape.shift))
    if isinstance(shape, Steps):
        return shape.values[sum(x >= cut for cut in shape.cuts)][t]
    return float(make_interp_spline(shape.knots, [value[t] for value in shape.values], k=1)(x))


def naive_part(variable, cell, t, factor=None):
    """Give what a variable contributes to output t, or the value of its factor in a pair."""
    own = factor or variable
    if cell is None:
        return own.blank[t]
    if isinstance(variable, Numeric):
        for i, special in enumerate(variable.specials):
            if cell == special.number:
                if factor is None:
                    return special.value[t]
                return factor.specials[i][0] if factor.specials else 0
        cell = cell if variable.low is None else max(cell, variable.low)
        return naive_shape(
            own.shape, cell if variable.high is None else min(cell, variable.high), t
        )
    if variable.numbered and not isinstance(cell, str):
        gap, _, level = min((abs(float(k) - cell), float(k), k) for k in variable.levels)
        cell = level if variable.nearest or gap == 0 else "other"
    return own.levels.get(cell, own.default)[t]


def naive(model, row):
    """Predict one clean row, straight from the documented form. None is a blank."""
    z, by_name = list(model.intercept), dict(zip(model.names, model.variables, strict=True))
    for t in range(len(z)):
        z[t] += sum(naive_part(variable, row[variable.name], t) for variable in model.variables)
        for pair in model.pairs:
            f, g = (
                naive_part(by_name[h.name], row[h.name], 0, h) for h in (pair.first, pair.second)
            )
            z[t] += pair.value[t] * f * g
    match model.link:
        case "identity":
            floors = model.floors or [None] * len(z)
            return [x if f is None else max(x, f) for x, f in zip(z, floors, strict=True)]
        case "logit":
            return expit(z).tolist()
        case "log":
            return [math.exp(z[0]) * row.get(model.exposure, 1)]
        case "softmax":
            return softmax(z).tolist()
        case "cumulative-logit":
            return np.diff([0, *expit(np.negative(z)), 1]).tolist()
    return [1 - math.exp(-math.exp(z[0]))]


def edge_rows(model):
    """Vary an ordinary row: put each number on and beside each place where its rule changes."""
    base = {v.name: v.edges[0] if isinstance(v, Numeric) else v.reference for v in model.variables}
    base |= {model.exposure: 2.5} if model.exposure else {}
    rows = [base | {model.exposure: 0.0}] if model.exposure else []
    for v in model.variables:
        cells = ["other"]
        if isinstance(v, Numeric):
            places = [*getattr(v.shape, "knots", ()), *getattr(v.shape, "cuts", ()), v.low, v.high]
            places += [special.number for special in v.specials]
            cells = [round(p + by, 6) for p in places if p is not None for by in (-0.01, 0, 0.01)]
            cells += [v.range[0] - 5 * v.sd, v.range[1] + 5 * v.sd]
        rows += [base | {v.name: cell} for cell in (*cells, None)]
    return rows


def random_rows(model, count, seed=0):
    """Draw clean rows, with some blanks and unseen levels."""
    rng = np.random.default_rng(seed)

    def cell(variable):
        if rng.random() < 0.15:
            return None
        if isinstance(variable, Numeric):
            return float(f"{rng.normal(variable.edges[0], variable.sd):.14g}")
        if variable.numbered:
            options = [*map(float, variable.levels), -1.0, 1.5, 3.0, 7.5, 20.0]
        else:
            options = [*variable.levels, "other"]
        return options[rng.integers(len(options))]

    exposure = {model.exposure: 0.5} if model.exposure else {}
    return [{v.name: cell(v) for v in model.variables} | exposure for _ in range(count)]


def table_of(fitted, rows):
    return typed_table(fitted, read_cells(fitted, pd.DataFrame(rows), FileOptions()))


def trained(fitted, rows, events=None):
    return with_training_statistics(fitted, table_of(fitted, rows), events)
