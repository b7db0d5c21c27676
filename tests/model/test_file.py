"""A model survives its file, and a damaged file gets a message."""

import json
import pickle
import random
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

import leanfit
from leanfit import InputError
from leanfit.model import file
from leanfit.model.export.formats import FORMATS
from leanfit.model.file import encode
from tests.model import examples
from tests.model.examples import (
    AWKWARDLY_NAMED,
    CLINIC,
    IGNORE_NOTES,
    IMPUTING,
    POINTS,
    SEVERAL,
    SHAPED,
)

FORMAT_1 = Path(__file__).parent / "format-1"
AGE, THIRDS = POINTS.variables[0], (0.3, 0.3, 0.3)
MODELS = [
    CLINIC,
    IMPUTING,
    SEVERAL,
    AWKWARDLY_NAMED,
    examples.model(),
    POINTS,
    replace(POINTS, variables=(replace(AGE, high=65.0, shape=replace(AGE.shape, shares=THIRDS)),)),
    SHAPED["survival"].at_horizon(10),
    *SHAPED.values(),
]

pytestmark = pytest.mark.filterwarnings(IGNORE_NOTES)


def decode(data, name):
    return file.decode(data, name, leanfit.Model)


@pytest.mark.parametrize("model", MODELS)
def test_a_saved_model_comes_back_equal(model, tmp_path):
    model.save(tmp_path / "model.json")
    assert leanfit.load(tmp_path / "model.json") == model
    assert leanfit.load(tmp_path) == model
    assert pickle.loads(pickle.dumps(model)) == model
    assert json.loads(encode(model), parse_constant=pytest.fail)["format"] == 3


def test_a_model_with_a_nan_is_never_written():
    with pytest.raises(InputError, match="intercept"):
        encode(examples.model(intercept=(float("nan"),)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"format": 4, "anything": []}', "format 4.*Upgrade"),
        (b'{"format": 1, "models": {}}', "holds no model"),
        (b"", "damaged"),
        (b"age,y\n1,2\n", "not a leanfit model"),
        (b"\x89PNG\r\n\x1a\n\xff", "damaged"),
        (b'{"format": 1, "link": ' + b"[" * 100_000, "damaged"),
        (pickle.dumps(CLINIC), "damaged"),
        (encode(CLINIC)[:-40], "damaged"),
        (encode(CLINIC).replace(b"-0.3", b"NaN", 1), "damaged"),
        (encode(CLINIC).replace(b"-0.3", b"1e999", 1), "intercept"),
        (encode(CLINIC).replace(b'"format": 3,', b""), "format"),
        (encode(CLINIC).replace(b'"name": "chol"', b'"name": "age"'), "named twice"),
        (encode(CLINIC).replace(b'"reference": "AA"', b'"reference": "B"'), "'gene'.*reference"),
        (encode(CLINIC).replace(b'"10"', b'"ten"'), "'grade'.*numbers"),
        (encode(SEVERAL).replace(b"1.5,", b""), "'x'.*one value per output"),
        (encode(IMPUTING).replace(b'"column": 1', b'"column": -1'), "imputation"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_message(data, message):
    with pytest.raises(InputError, match=message):
        decode(data, "model.json")


def test_an_absent_file_gets_a_message(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.json"):
        leanfit.load(tmp_path / "nothing.json")


def test_an_editors_byte_order_mark_is_harmless():
    assert decode(b"\xef\xbb\xbf" + encode(CLINIC), "model.json") == CLINIC


STRANGE = [None, True, 0, -1, 7, 0.5, 1e308, -1e308, 5e-324, 10**30, "", "x", "1", "\0", [], {}]


def damaged_tree(data, rng):
    tree = json.loads(data)
    places = []

    def walk(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            places.append((node, key))
            if isinstance(node[key], dict | list):
                walk(node[key])

    walk(tree)
    node, key = rng.choice(places)
    other, other_key = rng.choice(places)
    match rng.randrange(4):
        case 0:
            del node[key]
        case 1:
            node[key] = json.loads(json.dumps(other[other_key]))
        case _:
            node[key] = rng.choice(STRANGE)
    return json.dumps(tree).encode()


def damaged_bytes(data, rng):
    start = rng.randrange(len(data))
    return data[:start] + rng.randbytes(rng.randrange(3)) + data[start + rng.randrange(3) :]


@pytest.mark.filterwarnings("error", IGNORE_NOTES)
@pytest.mark.parametrize("damage", [damaged_tree, damaged_bytes])
def test_fuzzed_files_give_a_message_or_a_model_that_works(damage):
    rng = random.Random(1)
    kinds = [*MODELS[:3], POINTS, SHAPED["survival"], SHAPED["ordinal"]]
    originals = [(encode(m), pd.DataFrame(examples.random_rows(m, 5))) for m in kinds]
    originals.append(
        ((FORMAT_1 / "levels.json").read_bytes(), pd.read_csv(FORMAT_1 / "more-rows.csv"))
    )
    worked = refused = 0
    for _ in range(800):
        data, rows = rng.choice(originals)
        try:
            model = decode(damage(data, rng), "model.json")
            assert msgspec.json.decode(encode(model), type=type(model)) == model
            assert model.equation()
            assert model.export(rng.choice(list(FORMATS)[:-1]))
            assert np.isfinite(model.predict(rows)).all()
            worked += 1
        except InputError:
            refused += 1
    assert min(worked, refused) > 30
