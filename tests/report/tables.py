"""Make the table that most reports under test are about, and change what a study found."""

import re
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd

from leanfit.api import Study
from leanfit.report.cached import vega_bundle
from tests.tables import AWKWARD_NAMES

AWKWARD = [*AWKWARD_NAMES, "<img src=x>\\ $x {{y}}"]
DOSE = '</b> "dose" $'


def patients():
    """Make a table with awkward names for columns and levels, and effects that fall off."""
    random = np.random.default_rng(0)
    x = random.normal(size=(500, len(AWKWARD)))
    x[:, 2] += 0.8 * x[:, 1]
    level = random.integers(len(AWKWARD), size=500)
    linear = x @ np.geomspace(1.2, 0.2, len(AWKWARD)) + 0.6 * (level - 3)
    frame = pd.DataFrame(x * 7 + 50, columns=AWKWARD)
    frame.loc[random.random(500) < 0.1, AWKWARD[0]] = np.nan
    return frame.assign(
        kind=np.array(AWKWARD)[level],
        site=random.choice(["north", "south", "west"], 500),
        constructor=x[:, 0] + random.normal(size=500),  # which JavaScript objects all have
        ill=np.where(linear + random.logistic(size=500) > 0, "yes", "no"),
        dose=linear + random.normal(size=500),
        stay=x[:, 3] + random.normal(size=500),
        old=1 / (1 + np.exp(-x[:, 1])),
    )


def with_result(study, **changes):
    return Study(replace(study.result, **changes), study.command, study.test)


def text_of(report):
    """Give all the page's words, including those of every rule."""
    html = report.html.replace(vega_bundle(), "")
    return " ".join(unescape(re.sub(r"(?s)<(script|style).*?</\1>|<[^>]*>", " ", html)).split())
