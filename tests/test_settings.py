"""The options' one declaration, and what is made from it."""

import json
from dataclasses import fields

import pytest

from leanfit.data.recipe import RECIPES
from leanfit.errors import InputError
from leanfit.families.catalogue import FAMILIES
from leanfit.findings import Answer
from leanfit.methods.catalogue import METHODS
from leanfit.settings import Options
from leanfit.study.protocols import PROTOCOLS


def test_the_given_keywords_give_the_same_options_again():
    options = Options.parse(target="y", drop=["a", "b"], tolerance="5%", transpose=False, seed=0)
    given = json.loads(json.dumps(options.given()))
    assert set(given) == {"target", "drop", "tolerance", "transpose", "seed"}
    assert Options.parse(**given) == options


def test_an_answer_adds_lists_replaces_values_and_removes_with_none():
    options = Options.parse(target="yy", drop="a", time="days", folds=3)
    answer = Answer("All of it", {"target": "y", "drop": ["b"], "time": None, "only": ["c"]})
    assert options.answered(answer) == Options.parse(target="y", drop=["a", "b"], only="c", folds=3)


def test_an_answer_replaces_the_word_that_a_column_had():
    options = Options.parse(shape=["age=log", "dose=line"])
    answered = options.answered(Answer("A curve will do", {"shape": ["age=curve"]}))
    assert answered.shape == ("dose=line", "age=curve")


def choices(name):
    return set(Options.declared()[name].value.choices)


def test_the_choices_are_those_of_the_catalogues():
    assert choices("method") == {method.name for method in METHODS}
    assert choices("family") == set(FAMILIES)
    assert choices("metric") == {
        one.name for family in FAMILIES.values() for one in family.scoring.metrics
    }
    assert choices("protocol") == set(PROTOCOLS) == set(RECIPES)


def test_a_form_can_be_made_from_the_declaration():
    declared = Options.declared()
    assert list(declared) == [field.name for field in fields(Options)]
    assert len({one.label for one in declared.values()}) == len(declared)
    places = {name for name, one in declared.items() if one.names_a_place}
    assert places >= {"join", "costs", "scheduler", "out", "predictions"}


def test_every_fault_of_the_options_is_raised_at_once():
    with pytest.raises(InputError) as raised:
        Options.parse(folds=1, method=["laso", "rige"], monotone="age", tolerance=5, sed=1)
    about = [question.about for question in raised.value.questions]
    assert about == [("folds",), ("method",), ("method",), ("monotone",), ("tolerance",), ()]
    (answer,) = raised.value.questions[4].answers
    assert Options.parse(**answer.options).tolerance == 0.05


@pytest.mark.parametrize(
    "given",
    [{"compare": ["a", "b"]}, {"folds": (3, 4)}, {"join": ["a.csv", "b.csv"]}, {"seed": range(2)}],
)
def test_several_values_for_a_single_option_are_refused(given):
    with pytest.raises(InputError) as raised:
        Options.parse(**given)
    (question,) = raised.value.questions
    assert (question.kind, question.about) == ("option-repeated", tuple(given))


def test_the_same_value_twice_is_that_value():
    assert Options.parse(tolerance=["5%", "0.05"]).tolerance == 0.05


@pytest.mark.parametrize(
    ("name", "bare", "share"), [("tolerance", 5, 0.05), ("prevalence", 1, 0.01)]
)
def test_the_answer_to_a_bare_share_makes_it_a_percentage(name, bare, share):
    with pytest.raises(InputError) as stop:
        Options.parse(**{name: bare})
    (answer,) = stop.value.questions[0].answers
    assert answer.label == f"It means {bare}%"
    assert getattr(Options.parse(**answer.options), name) == share
