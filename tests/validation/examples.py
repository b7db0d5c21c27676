"""A model built by hand, and labelled rows that it fits."""

import numpy as np
import pandas as pd

from tests.model.examples import categorical, model, numeric

MODEL = model(
    numeric("x", 1.5),
    categorical("g", {"p": 0.5, "q": -0.5}),
    missing_codes={"y": ("9",)},
)


def labelled(rows=600, seed=0, shift=0.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"x": rng.normal(shift, size=rows).clip(-2.5, 2.5).round(1) + 0.05})
    frame["g"] = rng.choice(["p", "q"], rows)
    return frame.assign(y=np.where(rng.random(rows) < MODEL.predict(frame), "yes", "no"))
