"""Reading a nomogram with a ruler gives what `predict` gives."""

import numpy as np
import pandas as pd
import pytest

from leanfit.link import LOGIT
from tests.outcomes import with_outcome
from tests.tables import quick


def ticks_of(report):
    table = report.figures["nomogram"].tables["nomogram"]
    return table[(table["model"] == report.state.model) & (table["kind"] == "tick")]


def numbers(ticks):
    texts = ticks["label"].str.replace("−", "-").str.replace(",", "")
    return texts.str.rstrip("%").astype(float) / np.where(texts.str.endswith("%"), 100, 1)


def cell(label):
    return None if label == "not measured" else label.replace("−", "-").replace(" (or nearest)", "")


@pytest.mark.filterwarnings("ignore:.*unlike any in training")
@pytest.mark.parametrize("name", ["survival", "count", "ordinal", "turning"])
def test_points_add_up_to_the_prediction(name, studies):
    if name == "turning":
        table = with_outcome("regression", 300)
        table["y"] += (table["age"] / 10 - 6) ** 2
        study = quick(table, method="additive", pairs="none")
    else:
        study = studies[name]
    model, ticks = study.model(), ticks_of(study._report())
    rulers = dict(list(ticks.groupby("ruler", sort=False)))
    total, scale = rulers["Total points"], list(rulers.values())[-1]
    if name == "turning":
        assert rulers["age"]["row"].nunique() > 1
    link = LOGIT if name == "ordinal" else model.kind.link
    # On the scale of the link, each of the two rulers is a straight line.
    to_place = np.polyfit(numbers(total), total["place"], 1)
    to_sum = np.polyfit(scale["place"], link.linear(numbers(scale).to_numpy()), 1)
    for seed in range(10):
        picked = [rulers[one].sample(random_state=seed).iloc[0] for one in model.names]
        row = {one["ruler"]: cell(one["label"]) for one in picked}
        predicted = model.predict(pd.DataFrame([row | {"years": 1}])).ravel()[-1]
        place = np.polyval(to_place, sum(one["place"] for one in picked))
        assert link.mean(np.polyval(to_sum, [place])) == pytest.approx(predicted)


def test_every_level_is_marked_even_on_a_phone(reports):
    band = ticks_of(reports["labelled"]).query("ruler == 'band'")
    assert set(band["label"]) == {"<5", "5-9", "10-14"} and not band["width"].any()


@pytest.mark.parametrize("name", ["bent", "multiclass", "card"])
def test_pairs_several_sums_and_cards_have_none(name, reports):
    figure = reports[name].figures.get("nomogram")
    assert figure is None or reports[name].state.model not in figure.models


def test_each_ticked_answer_has_a_ruler_for_ordered_classes_too():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"signs": random.choice(["cough", "fever", "cough;fever", "rash"], 600)})
    log_odds = 3 * table["signs"].str.contains("cough") + 1.5 * table["signs"].str.contains("fever")
    table["y"] = np.digitize(random.logistic(log_odds), [1, 3])
    ticks = ticks_of(quick(table, family="ordinal")._report())
    place = ticks.set_index(["ruler", "label"])["place"].to_dict()
    assert (place["signs: cough", "no"], place["signs: cough", "yes"]) == pytest.approx((0, 100))
    assert place["signs: fever", "yes"] == pytest.approx(50, abs=15)
