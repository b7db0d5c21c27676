"""Validation notices rows that belong together, and rows that the model learned from."""

import numpy as np
import pandas as pd

import leanfit
from leanfit.model.training.fingerprint import fingerprint
from tests.data.checking.tables import UNIT, noise, repeated
from tests.data.plain import clean, dataset, found


def test_validating_asks_nothing_and_keeps_such_rows_together():
    frame = repeated().assign(y=lambda f: f.x0 + f.x1 * f.x2)
    model = leanfit.run(frame, "y", method="kbest", repeats=1, jobs=1).model()
    breed = [f"{chr(97 + u // 26)}{chr(97 + u % 26)}" for u in UNIT]
    assert ("groups", "breed") in found(leanfit.validate(model, frame.assign(breed=breed)))


def test_validating_on_the_training_rows_says_so():
    frame, fresh = (clean(seed=seed).assign(y=lambda f: f.age + f.dose) for seed in (0, 1))
    model = leanfit.run(frame, "y", method="kbest", repeats=1, jobs=1).model()
    assert ("seen-before",) in found(leanfit.validate(model, frame[::-1]))
    assert ("seen-before",) not in found(leanfit.validate(model, fresh))
    shorter = frame.sample(frac=1, random_state=0).round(1).astype({"dose": "float32"})
    assert ("seen-before",) in found(leanfit.validate(model, shorter))


def test_validating_on_a_part_of_the_training_rows_says_so():
    frame, fresh = (noise(600, 3, seed).assign(y=lambda f: 1 * (f.x0 > f.x1)) for seed in (0, 1))
    model = leanfit.run(frame, "y", method="kbest", repeats=1, jobs=1).model()

    def seen(rows):
        return ("seen-before",) in found(leanfit.validate(model, rows))

    assert seen(frame[:200].astype("float32"))
    assert seen(pd.concat([fresh, frame]))
    assert not any(map(seen, [fresh, fresh[:200], frame[:1]]))


def test_a_sketch_never_changes_and_is_left_out_where_strangers_have_the_same_values():
    def sketch(x):
        data = dataset(pd.DataFrame({"x": x, "y": np.arange(128) % 2}))
        return fingerprint(data.table, data.outcome, ["x"]).partition("#")[2]

    assert sketch(np.arange(128) / 8) == "a360d404"
    assert sketch(np.arange(128) % 25) == ""
