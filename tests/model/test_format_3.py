"""Stored models of format 3 must give these results in every later version, and open whole."""

import json
from pathlib import Path

import pandas as pd
import pytest
from msgspec.inspect import type_info

import leanfit
from leanfit.model.definition.fields import ModelData
from leanfit.model.file import encode
from tests.outcomes import with_outcome

FOLDER = Path(__file__).parent / "format-3"
MODELS = sorted(set(FOLDER.glob("*.json")) - {FOLDER / "summary.json"})
each_model = pytest.mark.parametrize("file", MODELS, ids=lambda file: file.stem)


def stored_results(model, name):
    return model.results(FOLDER / "rows.csv", interval=True, score=name in ("scorecard", "codes"))


@each_model
def test_a_stored_model_gives_its_stored_results(file):
    stored = pd.read_csv(FOLDER / "results.csv", keep_default_na=False)
    stored = stored.filter(regex=f"^{file.stem} ")
    results = stored_results(leanfit.load(file), file.stem).add_prefix(f"{file.stem} ")
    assert list(results) == list(stored)
    for name, column in stored.items():
        if column.dtype.kind == "f":
            assert results[name].to_numpy() == pytest.approx(column.to_numpy(), rel=1e-10)
        else:
            assert results[name].astype(str).tolist() == column.astype(str).tolist()


def leaves(value, path=()):
    """Give each value of a JSON document that holds no other, by its path."""
    if not isinstance(value, dict | list):
        return {path: value}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    return {k: v for key, part in parts for k, v in leaves(part, (*path, key)).items()}


@each_model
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
    files = FOLDER.parent.glob("format-*/*.json")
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

    stored = json.loads((FOLDER / "summary.json").read_bytes())
    assert keys(stored) <= keys(summarised_study().summary())
