"""Outcomes of more than two classes, with or without an order."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax

import leanfit
from leanfit import InputError
from tests.data.plain import clean, dataset
from tests.outcomes import with_outcome
from tests.tables import quick

GRADES = np.resize(["mild", "severe", "none"], 60)


def test_all_classes_share_one_list_of_variables_with_their_true_chances():
    study = quick(with_outcome("multiclass", 3000), shape="line", rule="best")
    model = study.model(max_size=2)
    rows = with_outcome("multiclass", 1).assign(dose=25, ward="east")
    assert (model.names, model.classes) == (("dose", "ward"), ("a", "b", "c"))
    assert model.predict(rows)[0] == pytest.approx(softmax([0, 1, -1]), abs=0.04)
    assert list(study.summary()["models"]["best"]["per_class"]) == ["a", "b", "c"]
    assert list(study.predictions())[3:] == ["observed", *(f"prediction_{c}" for c in "abc")]


def test_ordered_classes_get_their_true_chances():
    model = quick(with_outcome("ordinal", 3000), family="ordinal", shape="line").model()
    rows = with_outcome("ordinal", 1).assign(dose=25, ward="east")
    assert model.predict(rows)[0] == pytest.approx(-np.diff([1, *expit([2, 0]), 0]), abs=0.04)


def test_the_order_comes_from_the_option_the_type_or_the_numbers():
    order = ["none", "mild", "severe"]
    ranked = clean(y=pd.Categorical(GRADES, order, ordered=True))
    for data in dataset(clean(y=GRADES), levels=order), dataset(ranked):
        assert (data.outcome.task, data.outcome.classes) == ("ordinal", tuple(order))
        assert data.outcome.values[:3, 0].tolist() == [1, 2, 0]
    numbered = dataset(clean(y=np.resize([10, 2, 5], 60)), family="ordinal")
    assert numbered.outcome.classes == ("2", "5", "10")


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (["odd", *GRADES[1:]], {}, "(?s)'odd' \\(1 row\\).*--missing y=odd"),
        ([f"c{row % 40}" for row in range(60)], {}, "40 classes, and the limit is 30"),
        (["red", "green", "blue"] * 20, {"family": "ordinal"}, "Name them all, from the lowest"),
        (GRADES, {"levels": ["none", "mild"]}, "lacks 'severe'"),
        (GRADES, {"family": "binary"}, "3 classes, not two"),
        (np.arange(60) % 2, {"family": "multiclass"}, "two classes"),
        (GRADES, {"family": "clases"}, "--family: This is one of"),
    ],
)
def test_what_cannot_be_studied_gets_a_message(y, options, message):
    with pytest.raises(InputError, match=message):
        dataset(clean(y=y), **options)


def test_a_class_that_training_never_saw_is_named():
    table = with_outcome("multiclass")
    model = quick(table, method="kbest").model()
    with pytest.raises(InputError, match="is 'd', and the model knows 'a', 'b' and 'c'"):
        leanfit.validate(model, table.replace({"y": {"c": "d"}}))


@pytest.mark.parametrize("order", ["bca", "cab"])
def test_each_row_keeps_its_class_whatever_the_order(order):
    table = with_outcome("multiclass")
    outcome = dataset(table, levels=list(order)).outcome
    assert outcome.classes == tuple(order)
    assert outcome.values[:, 0].tolist() == [order.index(one) for one in table.y]
