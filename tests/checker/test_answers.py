"""Every answer settles its question, and gives the model that its label promises."""

import json
import re
from dataclasses import replace

import pytest

import leanfit
from leanfit.settings import Options
from leanfit.study.family_choice import settle
from tests.checker.case import all_cases

CASES = all_cases()
ANSWERS = [(case, place) for case in CASES for place in range(len(case.right))]
A_FLAG = re.compile(r"(?<![\w'-])--[a-z]")


def said(checked, case):
    records = checked.questions if case.stops else checked.findings
    return [one for one in records if one.kind == case.kind]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_check_says_it_without_a_flag_and_run_stops_on_the_same(case, tmp_path):
    table = case.table(tmp_path)
    checked = leanfit.check(table, **case.options)
    record = said(checked, case)[0]
    assert len(record.answers) == len(case.right)
    for text in record.message, *(answer.label for answer in record.answers):
        assert not A_FLAG.search(text)
    if case.stops:
        with pytest.raises(leanfit.InputError) as stop:
            leanfit.run(table, **case.options)
        assert stop.value.questions == checked.questions
    else:
        assert not checked.questions


@pytest.fixture
def bare_studies(monkeypatch):
    """Leave out the stability and the non-linear reference, which change no model."""

    def bare(dataset, options):
        dataset, settings = settle(dataset, options)
        return dataset, replace(settings, resamples=0, reference=False)

    monkeypatch.setattr("leanfit.api.settle", bare)


@pytest.mark.usefixtures("bare_studies")
@pytest.mark.parametrize(("case", "place"), ANSWERS, ids=lambda one: getattr(one, "name", one))
def test_the_answer_settles_it_and_gives_the_right_model(case, place, tmp_path):
    table = case.table(tmp_path)
    record = said(leanfit.check(table, **case.options), case)[0]
    answer = record.answers[place]
    assert json.loads(json.dumps(answer.options)).keys() == answer.options.keys()
    options = Options.parse(**case.options).answered(answer).given()
    assert not leanfit.check(table, **options).questions
    case.right[place](leanfit.run(table, **{**case.speed, **options}))
