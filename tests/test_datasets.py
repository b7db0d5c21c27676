"""The demo tables are downloaded once, or need no download."""

import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from leanfit import datasets
from leanfit.checker.prepare import prepare
from leanfit.errors import InputError
from leanfit.settings import Options
from tests.tables import quick

CONTENT = b"Age,HeartDisease\n40,0\n"


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """Serve a small file in place of the heart table, from this computer."""
    file = tmp_path / "served" / datasets.HEART.place
    file.parent.mkdir(parents=True)
    file.write_bytes(CONTENT)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(datasets, "DOWNLOAD_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("LEANFIT_CACHE", str(tmp_path / "cache"))
        monkeypatch.delenv("LEANFIT_DATA", raising=False)
        yield file
        server.shutdown()


def test_a_table_is_downloaded_once(served, monkeypatch):
    pinned = replace(datasets.HEART, sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(datasets, "HEART", pinned)
    assert datasets.demo("heart").source.read_bytes() == CONTENT
    served.unlink()
    assert datasets.demo("heart").source.read_bytes() == CONTENT


@pytest.mark.parametrize(("name", "cause"), [("heart", "checksum"), ("ixi", "no answer")])
def test_a_failed_download_says_where_to_get_and_put_the_file(tmp_path, name, cause):
    with pytest.raises(InputError, match=rf"{cause}.*http://.*{name}\.csv.*LEANFIT_DATA"):
        datasets.demo(name)
    assert not any((tmp_path / "cache" / "data").iterdir())


@pytest.mark.parametrize("download", [datasets.HEART, datasets.IXI])
def test_the_users_own_copy_comes_first(public_tables, monkeypatch, download):
    monkeypatch.setenv("LEANFIT_DATA", str(public_tables))
    source = datasets.demo(download.name.removesuffix(".csv")).source
    assert source == public_tables / download.name
    assert hashlib.sha256(source.read_bytes()).hexdigest() == download.sha256


def test_the_cancer_table_needs_no_network():
    demo = datasets.demo("cancer")
    data, _ = prepare(demo.source, Options.parse(**demo.options))
    assert (data.table.numbers.shape, data.findings) == ((569, 30), ())
    assert (data.outcome.positive, data.outcome.values.sum()) == ("malignant", 212)


def test_an_unknown_demo_is_answered_with_the_known_ones():
    with pytest.raises(InputError, match="cancer, survival, wine, heart, ixi"):
        datasets.demo("iris")


@pytest.mark.parametrize("left", [b"", CONTENT[:9]])
def test_a_damaged_download_is_fetched_again(monkeypatch, left):
    pinned = replace(datasets.HEART, sha256=hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(datasets, "HEART", pinned)
    datasets.demo("heart").source.write_bytes(left)
    assert datasets.demo("heart").source.read_bytes() == CONTENT


def test_the_simulated_demo_says_so_and_finds_its_own_truth(tmp_path):
    demo = datasets.demo("survival")
    (tmp_path / "patients.csv").write_bytes(demo.as_csv())
    model = quick(tmp_path / "patients.csv", **demo.options).model()
    assert "simulated" in demo.credit
    assert set(model.names) == {"age", "stage", "creatinine", "potassium"}
    assert model.shapes == {"age": "line", "creatinine": "log", "potassium": "curve"}
