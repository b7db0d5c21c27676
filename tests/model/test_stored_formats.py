"""Stored models of each format must give these results in every later version, and open whole."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from msgspec.inspect import type_info

import leanfit
from leanfit import InputError
from leanfit.model.definition.fields import ModelData
from leanfit.model.file import decode, encode
from tests.model.examples import IGNORE_NOTES
from tests.outcomes import with_outcome

HERE = Path(__file__).parent
FORMAT_1, FORMAT_2, FORMAT_3 = (HERE / f"format-{number}" for number in (1, 2, 3))

pytestmark = pytest.mark.filterwarnings(IGNORE_NOTES)


def each_model(folder):
    files = sorted(set(folder.glob("*.json")) - {folder / "summary.json"})
    return pytest.mark.parametrize("file", files, ids=lambda file: file.stem)


def assert_stored_results(file, tolerance, **options):
    stored = pd.read_csv(file.with_name("results.csv"), keep_default_na=False)
    stored = stored.filter(regex=f"^{file.stem} ")
    results = leanfit.load(file).results(file.with_name("rows.csv"), **options)
    results = results.add_prefix(f"{file.stem} ")
    assert list(results) == list(stored)
    for name, column in stored.items():
        if column.dtype.kind == "f":
            assert results[name].to_numpy() == pytest.approx(column.to_numpy(), rel=tolerance)
        else:
            assert results[name].astype(str).tolist() == column.astype(str).tolist()


@pytest.mark.parametrize("name", ["binary", "iterative", "several-targets", "intercept-only"])
def test_files_of_format_1_open_and_predict_as_they_always_did(name):
    expected = pd.read_csv(FORMAT_1 / "predictions.csv").filter(regex=f"^{name}").squeeze()
    predicted = leanfit.load(FORMAT_1 / f"{name}.json").predict(FORMAT_1 / "rows.csv")
    np.testing.assert_allclose(predicted, expected, rtol=1e-12)


@pytest.mark.parametrize("name", ["levels", "amount", "classic"])
def test_files_of_format_1_keep_their_notes_and_survive_being_saved_again(name):
    expected = pd.read_csv(FORMAT_1 / "more-predictions.csv", keep_default_na=False)
    model, rows = leanfit.load(FORMAT_1 / f"{name}.json"), FORMAT_1 / "more-rows.csv"
    np.testing.assert_allclose(model.predict(rows), expected[name], rtol=1e-12)
    assert model.notes(rows) == expected[f"{name} notes"].tolist()
    assert decode(encode(model), "model.json", leanfit.Model) == model


@each_model(FORMAT_2)
def test_files_of_format_2_give_their_stored_results(file):
    assert_stored_results(file, 1e-12)


@each_model(FORMAT_3)
def test_files_of_format_3_give_their_stored_results(file):
    assert_stored_results(file, 1e-10, interval=True, score=file.stem in ("scorecard", "codes"))


@pytest.mark.parametrize("file", ["format-1/binary.json", "format-2/count.json"])
def test_an_older_model_says_why_it_has_no_interval(file):
    model = leanfit.load(HERE / file)
    with pytest.raises(InputError, match="format 1 or 2"):
        model.results((HERE / file).with_name("rows.csv"), interval=True)


def leaves(value, path=()):
    """Give each value of a JSON document that holds no other, by its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, part in parts for k, v in leaves(part, (*path, key)).items()}


@each_model(FORMAT_3)
def test_a_stored_model_loses_nothing_when_it_is_saved_again(file):
    saved = leaves(json.loads(encode(leanfit.load(file))))
    assert leaves(json.loads(file.read_bytes())).items() <= saved.items()


def fields_within(kind):
    """Name every field of a stored type, and of all the types inside it."""
    for field in getattr(kind, "fields", ()):
        yield field.name
        yield from fields_within(field.type)
    inner = [getattr(kind, name) for name in ("item_type", "value_type") if hasattr(kind, name)]
    for one in (*inner, *getattr(kind, "types", ())):
        yield from fields_within(one)


def test_the_examples_and_the_manual_cover_every_field():
    fields = set(fields_within(type_info(ModelData)))
    manual = (Path(__file__).parents[2] / "docs" / "model-file.md").read_text(encoding="utf-8")
    assert [field for field in fields if f"`{field}`" not in manual] == []
    files = HERE.glob("format-*/*.json")
    used = {
        key
        for file in (one for one in files if one.name != "summary.json")
        for path, value in leaves(json.loads(file.read_bytes())).items()
        for key in path
        if value is not None
    }
    assert fields - used == set()


def summarised_study():
    options = {"threshold": 0.4, "by": "smoker", "test": "grade=4", "only": ["dose", "ward"]}
    table = with_outcome("binary", 300)
    return leanfit.run(table, "y", repeats=1, jobs=1, method="kbest", **options)


def test_a_summary_keeps_every_key_of_the_stored_one():
    def keys(summary):
        paths = (tuple(key for key in path if isinstance(key, str)) for path in leaves(summary))
        return {path for path in paths if "findings" not in path and "stability" not in path}

    stored = json.loads((FORMAT_3 / "summary.json").read_bytes())
    assert keys(stored) <= keys(summarised_study().summary())
