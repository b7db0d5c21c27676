"""The output folder can be shared: no file of it holds a rare name or a person's exact value."""

import base64
import gzip
import re

import numpy as np
import pytest
from typer.testing import CliRunner

from leanfit.cli.main import app
from leanfit.findings import Finding
from leanfit.report.cached import vega_bundle
from tests.outcomes import OPTIONS, with_outcome
from tests.report.tables import with_result
from tests.tables import quick

DIGITS = 7  # so many that no two numbers agree by chance
NAMES = ["isolation bed", "Dr Strange", "mobile unit", "patient 4711"]


def planted(family):
    table, random = with_outcome(family, 240), np.random.default_rng(0)
    table["income"] = random.lognormal(10, 0.5, 240).round(2) + 0.0037
    table["hospital"] = np.repeat(["A", "B", "C", "D"], 60)
    table["smoker"] = table["smoker"].astype(object)
    table.loc[7, ["income", "ward"]] = 254321.7737, NAMES[0]
    table.loc[[20, 90, 150, 200], "smoker"] = NAMES[1]
    table.loc[[30, 31], "hospital"] = NAMES[2]
    return table


def texts(folder):
    """Give the text of every file, with the model files that travel in a page unpacked."""
    for file in filter(lambda one: one.is_file(), folder.rglob("*")):
        text = file.read_text(encoding="utf-8").replace(vega_bundle(), "")
        for packed in re.findall(r'data-download="([^"]*)"', text):
            text = text.replace(packed, gzip.decompress(base64.b64decode(packed)).decode())
        yield file.name, text


@pytest.mark.parametrize(
    ("family", "options"),
    [
        ("regression", {"protocol": "classic"}),
        ("regression", {"groups": "hospital"}),
        ("binary", {"shape": "curve", "test": "hospital=D"}),
        ("survival", {"by": "smoker"}),
    ],
)
def test_no_file_holds_a_rare_name_or_an_exact_value(family, options, tmp_path):
    table = planted(family)
    table.to_csv(tmp_path / "rows.csv", index=False)
    given = {"keep": ["income", "ward", "smoker"], "by": "ward", "inner_folds": 3}
    study = quick(table, resamples=20, **given | OPTIONS[family] | options)
    secret = Finding("outlier", ("income",), "One value is far.", private=NAMES[3])
    study = with_result(study, findings=(*study.result.findings, secret))
    study.save(tmp_path / "study", figures="svg" if "protocol" in options else None)
    words = ["validate", tmp_path / "study", tmp_path / "rows.csv", "--by", "ward"]
    ran = CliRunner().invoke(app, [*map(str, words), "--out", str(tmp_path / "validation")])
    assert ran.exit_code == 0, ran.output

    values = np.append(table.select_dtypes(float), study.predictions()["prediction"])
    own = {f"{abs(value):.{DIGITS}g}" for value in values if value != float(f"{value:.5g}")}
    scanned = 0
    for name, text in (*texts(tmp_path / "study"), *texts(tmp_path / "validation")):
        assert not [rare for rare in NAMES if rare in text], name
        written = re.findall(r"\d+\.\d+", text.replace(",", ", "))
        assert not own & {f"{float(number):.{DIGITS}g}" for number in written}, name
        scanned += len(written)
    assert scanned > 5_000
