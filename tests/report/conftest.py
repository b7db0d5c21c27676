"""The tests of the report share these studies, each of which runs only once."""

import numpy as np
import pandas as pd
import pytest

import leanfit
from tests.outcomes import OPTIONS, with_outcome
from tests.report.tables import DOSE, patients
from tests.tables import quick


def _few_resamples(table, target="y", **options):
    return quick(table, target, resamples=20, **{"inner_folds": 3, **options})


def _labelled():
    """Study a time to event, with an existing score that knows more than any model can."""
    table = with_outcome("survival", 400, blanks=0.05)
    days = np.ceil(table.pop("years") * 730)
    table = table.assign(
        time=days,
        band=np.array(["5-9", "10-14", "<5"])[np.arange(400) % 3],
        old=np.random.default_rng(3).normal(scale=0.3, size=400) - np.log(days),
        site=np.where(np.arange(400) < 320, "here", "there"),
    )
    labels = {
        "y": {"values": {1: "death"}},
        "dose": {"label": "Daily dose", "unit": "mg"},
        "ward": {"label": "Wing", "values": {"west": "Intensive care"}},
        "old": "the bedside score",
    }
    return leanfit.run(
        table,
        "y",
        **{"time": "time", "horizon": 730, "time_unit": "days", "labels": labels},
        **{"compare": "old", "test": "site=there", "keep": "band", "method": "kbest"},
        **{"repeats": 1, "inner_folds": 3},
    )


def _visits():
    """Study up to three visits for each of 150 people, a year apart."""
    people = with_outcome("survival", 150).rename_axis("id").reset_index()
    visits = people.merge(pd.DataFrame({"seen": [0.0, 1.0, 2.0]}), how="cross")
    layout = {"time": "years", "start": "seen", "predict_at": "every", "groups": "id"}
    return _few_resamples(visits.query("seen < years"), horizon=1, method="kbest", **layout)


def _recipes():
    people = patients()
    binary = people.drop(columns=["dose", "stay", "old"])
    numeric = people.drop(columns=["ill", "stay", "old"]).rename(columns={"dose": DOSE})
    noise = binary.assign(ill=np.random.default_rng(1).permutation(binary["ill"]))
    costs = pd.DataFrame({"variable": binary.columns[:-1], "cost": np.arange(10) * 2.5})
    twice = {"repeats": 2, "inner_folds": 3}
    random = np.random.default_rng(2)
    wide = pd.DataFrame(random.normal(size=(60, 300)) + random.normal(size=(60, 1)))
    long = "volume_of_the_left_hemisphere_in_cubic_millimetres_region_"
    many = pd.DataFrame(random.normal(size=(300, 45))).add_prefix(long)
    bent = with_outcome("regression", 400)
    bent["y"] += (bent["age"] / 10 - 6) ** 2 + (bent["ward"] == "east") * (
        bent["dose"] / 2 - 10 + 3 * (bent["smoker"] == "yes")
    )
    return {
        "binary": lambda: leanfit.run(
            binary.assign(old=people["old"]),
            "ill",
            by="kind",
            test="site=west",
            compare="old",
            **twice,
        ),
        "classic": lambda: leanfit.run(numeric, DOSE, protocol="classic", rule="one-se", **twice),
        "several": lambda: _few_resamples(people.drop(columns=["ill", "old"]), ["dose", "stay"]),
        "noise": lambda: _few_resamples(noise, "ill", method=["lasso", "kbest"]),
        "one": lambda: _few_resamples(binary[["kind", "ill"]], "ill"),
        "costs": lambda: _few_resamples(
            binary, "ill", costs=costs, keep="site", max_size=30, repeats=2
        ),
        "sites": lambda: _few_resamples(
            binary.assign(w=random.lognormal(size=500)),
            "ill",
            groups="site",
            weights="w",
            method="kbest",
        ),
        "labelled": _labelled,
        "visits": _visits,
        "card": lambda: _few_resamples(with_outcome("binary", 300, blanks=0.05), points=5),
        "cards": lambda: _few_resamples(binary.iloc[:300, [0, 1, 2, 3, 7, -1]], "ill", points=3),
        "bent": lambda: _few_resamples(bent, method="additive", pairs=["dose:ward", "smoker:ward"]),
        "wide": lambda: _few_resamples(
            wide.add_prefix("g").assign(y=wide.mean(axis=1)), method="ridge"
        ),
        "many": lambda: _few_resamples(
            many.assign(y=many @ np.linspace(1, -0.2, 45).clip(0) + 2 * random.normal(size=300)),
            method="lasso",
        ),
        **{
            family: lambda family=family: _few_resamples(
                with_outcome(family, 300, blanks=0.05), **OPTIONS[family]
            )
            for family in ("count", "multiclass", "ordinal", "survival")
        },
    }


class _OnDemand(dict):
    def __init__(self, make):
        self.make = make

    def __missing__(self, name):
        self[name] = self.make(name)
        return self[name]


@pytest.fixture(scope="session")
def studies():
    """Give studies by name. Each runs when it is first asked for."""
    return _OnDemand(lambda name: _recipes()[name]())


@pytest.fixture(scope="session")
def reports(studies):
    return _OnDemand(lambda name: studies[name]._report())
