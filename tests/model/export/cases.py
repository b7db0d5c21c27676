"""Models and rows on which every export must agree with `predict`."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from leanfit.data.table import Written
from leanfit.model.definition.shapes import Steps
from tests.model.examples import (
    AWKWARDLY_NAMED,
    CLINIC,
    POINTS,
    SEVERAL,
    SHAPED,
    categorical,
    edge_rows,
    model,
    numeric,
    random_rows,
    wide,
)


def respelled():
    """Give rows of text, as a table that was loaded from a CSV file holds them."""
    typical = dict.fromkeys(("age", "chol", "grade", "dose"), "2")
    typical |= {"pain": "Sharp", "gene": "AA", "smoker": "True"}
    spellings = {
        "age": [
            " 61.5 ",
            "6.1e1",
            "-2E-1",
            "+.5",
            "6e+1",
            "61.",
            "",
            " ",
            "NA",
            "n/a",
            "NaN",
            ".",
            "-",
            "?",
        ],
        "chol": ["0", "0.0", "REFUSED", "200"],
        "grade": ["4.0", " 1", "3", "7", "99", "null"],
        "dose": ["0.50", "2.0", "1"],
        "pain": [" sharp ", "NONE", "É-DULL", "not asked", "NA", "Na", "N/A", "", "-", "sharper"],
        "gene": ["Aa", " aa", "aA"],
        "smoker": ["TRUE", "false"],
    }
    return [typical | {name: text} for name, texts in spellings.items() for text in texts]


EXTREMES = model(numeric("x", 2.0))
FAR_OFF = model(
    numeric("offset", 3.0, centre=1e9 + 0.123456789),
    numeric("tiny", 1e12, centre=3.3e-12, sd=1e-12),
    numeric("huge", 1e-100, centre=1.7e100, sd=1e100),
    link="identity",
)
CODED = model(categorical("visits", {"0": 0.5, "1": -1, "2+": 2}), link="identity")
WORLDLY = model(
    categorical("x", {"می\u200cرود": 1, "Straße": 2, "m²": 3, "a  b": 4, "İl": 5, "01": 6})
)
FLAGS = model(
    categorical("partner", {"No": -1, "Yes": 0.5, "Not asked": 2}),
    categorical("angina", {"N": -0.3, "Y": 0.7}),
    categorical("sugar", {"0": -0.6, "1": 0.9}, numbered=True, nearest=True),
)
SPACED = model(categorical("x", {"a b": 1, "c  d": 2, "e\xa0f": 3, "gh": 4, "etc.": 5}))
ODDLY_SPACED = ["a\tb", "a\r\nb", "a b\r", "\xa0A   B", "c d", "c  d", "e\xa0f", "g\xadh", "ab"]
ODDLY_SPACED += ["\ufeffgh", "g\u200bh", "g h", "\t", "etc.", "etc", "GH."]
NUMERALS = model(
    categorical("x", {"0.5": 1, "1": 2, "2+": 3, "1e3": 4, "250.1": 0.1, "250.10": 0.2}),
    missing_codes={"x": ("-9",)},
)
NUMERAL_SPELLINGS = [
    ".5",
    "0.50",
    "1.00",
    "01",
    "2+",
    "2",
    "1e3",
    "1000",
    "-9.0",
    "250.1",
    "250.10",
    "250.100",
    "1e0",
    "50%",
    "1+",
]
STAIRS = model(
    replace(
        numeric("x", 0.0, 35.0, sd=20.0),
        shape=Steps(cuts=tuple(map(float, range(70))), values=tuple((i / 50,) for i in range(71))),
    )
)
ALIKE = model(*(numeric(name, 0.1 * (i + 1)) for i, name in enumerate(["a b", "a-b", "a_b"])))
GERMAN_CODE = model(
    numeric("x", 0.01, sd=50.0), missing_codes={"x": ("-9,5",)}, written=Written(decimal=",")
)
TICKS = model(
    categorical("codes", {"1": 0.5, "4": -1.0, "11": 2.0}, separator=","),
    categorical("words", {"Pain": 0.3, "Chest pain": 0.7, "Übel*": -0.2}, separator=";"),
    missing_codes={"codes": ("99",)},
)
TICKED = [
    ("1,4", "Chest pain"),
    ("11, 1", "pain ; CHEST  PAIN;"),
    ("4,4", "Übel*;Pain"),
    ("4.0", "Übelkeit"),
    ("1,14", "Pain;Back pain"),
    ("99", "NA"),
    (",", None),
]
WHOLE = {"age": 61, "chol": 0, "grade": 4, "dose": 2, "pain": "Sharp", "gene": "aa", "smoker": True}
CASES = {
    "clinic": (CLINIC, random_rows(CLINIC, 25)),
    "text cells": (CLINIC, respelled()),
    "integers and booleans": (CLINIC, [WHOLE, WHOLE | {"chol": 250, "smoker": False}]),
    "booleans for flags": (FLAGS, [dict.fromkeys(FLAGS.names, flag) for flag in (True, False)]),
    "digits for flags": (FLAGS, [dict.fromkeys(FLAGS.names, flag) for flag in (1.0, 0.0)]),
    "words for flags": (FLAGS, [dict.fromkeys(FLAGS.names, t) for t in ("TRUE", "false", "1+")]),
    "numbers for text levels": (CODED, [{"visits": 0.0}, {"visits": 1.0}, {"visits": 5.0}]),
    "awkward names": (AWKWARDLY_NAMED, random_rows(AWKWARDLY_NAMED, 40)),
    "other scripts": (WORLDLY, [{"x": level} for level in WORLDLY.variables[0].levels]),
    "several targets": (SEVERAL, random_rows(SEVERAL, 10)),
    "intercept only": (model(), [{"other": 1}, {"other": 2}]),
    "overflow": (EXTREMES, [{"x": x} for x in (-1e6, -400.0, -17.0, 17.0, 400.0, 1e6)]),
    "odd spaces": (SPACED, [{"x": text} for text in ODDLY_SPACED]),
    "numerals for text levels": (NUMERALS, [{"x": text} for text in NUMERAL_SPELLINGS]),
    "many steps": (
        STAIRS,
        [{"x": x} for x in (-1.0, *np.arange(16.0, 21).tolist(), 45.5, 69.0, 99.0)],
    ),
    "several answers": (TICKS, [{"codes": codes, "words": words} for codes, words in TICKED]),
    "one answer as a number": (TICKS, [{"codes": one, "words": "Pain"} for one in (4.0, 11.0)]),
    "points": (POINTS, edge_rows(POINTS)),
    "a decision": (replace(POINTS, threshold=0.3), edge_rows(POINTS)),
    **{name: (fitted, edge_rows(fitted)) for name, fitted in SHAPED.items()},
    "names that differ in a sign": (ALIKE, random_rows(ALIKE, 3)),
    "small numbers after decimal commas": (GERMAN_CODE, [{"x": "22.739"}, {"x": "-9.5"}]),
    "text for a numbered level": (CLINIC, [WHOLE | {"grade": "high", "dose": "high"}]),
    "odd units": (FAR_OFF, random_rows(FAR_OFF, 8)),
}
each_case = pytest.mark.parametrize(("fitted", "rows"), CASES.values(), ids=CASES)
WIDE = wide(2500)
# In this model's training file, 22.739 could mean thousands or a decimal.
THOUSANDS = model(numeric("x", 1e-3, -2e4, sd=1e4), link="identity", written=Written(decimal=","))
BLANK_NUMBER = [{"a": 11.0, "g": None}, {"a": None, "g": "p"}]


def assert_agrees(found, fitted, rows, **options):
    """Compare `found`, a dict of results for each row, with `predict`. Notes may be absent."""
    expected = fitted.results(pd.DataFrame(rows), **options).to_dict("records")
    for one, wanted, row in zip(found, expected, rows, strict=True):
        if "notes" not in one:
            del wanted["notes"]
        elif wanted["notes"].endswith("; and more") and "and more" not in one["notes"]:  # SQL
            assert one["notes"].startswith(wanted.pop("notes").removesuffix("and more"))
        for name, value in wanted.items():
            close = value if isinstance(value, str) else pytest.approx(value, rel=1e-9, abs=1e-9)
            assert one[name] == close, (name, row)
