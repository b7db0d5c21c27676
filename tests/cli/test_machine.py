"""The commands on a machine whose streams or cache fail them."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
import vl_convert

from leanfit.report import page
from tests.command import LEANFIT, exit_code
from tests.disks import cut_short, damage_all, refusing_as_windows_does
from tests.tables import clinic

pytestmark = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")

RUN = "run clinic.csv --target y --repeats 1 --folds 2 --jobs 1 --method lasso --out out"
COMMANDS = [
    "--help",
    "--version",
    RUN,
    f"{RUN} --json",
    "predict out clinic.csv",
    "validate out clinic.csv",
    "validate out clinic.csv --json",
    "export out --format sql",
]


def call(line, **streams):
    return exit_code(*line.split(), **streams)


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studied")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        clinic().to_csv("clinic.csv", index=False)
        assert call(RUN) == 0
    return folder


@pytest.fixture(scope="module", autouse=True)
def one_bundle():
    """Bundle the charts' script only once for all the tests without a cache, since that is slow."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vl_convert, "javascript_bundle", cache(vl_convert.javascript_bundle))
        yield


@pytest.fixture(autouse=True)
def beside_a_study(studied, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(studied, tmp_path / "work"))


@pytest.mark.parametrize("line", COMMANDS)
def test_a_full_stdout_gets_a_message(line, capsys):
    with Path("/dev/full").open("w") as full:
        assert call(line, stdout=full) == 2
    assert "Cannot write to stdout: No space left" in capsys.readouterr().err


@pytest.mark.parametrize("line", ["--help", "predict out clinic.csv"])
def test_a_reader_that_has_left_gets_silence(line, capsys):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "w") as pipe:
        assert call(line, stdout=pipe) == 1
    assert capsys.readouterr().err == ""


def test_a_lost_remark_does_not_change_the_result(capsys):
    with Path("/dev/full").open("w") as full:
        for stderr in None, full:
            assert call(f"{RUN} --json", stderr=stderr) == 0
            assert capsys.readouterr().out == Path("out/summary.json").read_text("utf-8")


def test_closed_streams_matter_only_where_they_are_used(capsys):
    assert call("predict out clinic.csv -o new.csv", stdin=None, stdout=None, stderr=None) == 0
    assert len(Path("new.csv").read_text().splitlines()) == len(clinic()) + 1
    assert call("predict out -", stdin=None) == 2
    assert "empty" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--version >&-", "it is closed"),
        ("--version >/dev/full", "No space left"),
        ("--version >/dev/full 2>&1", ""),
        ("--no-such-option <&- >&- 2>&-", ""),
    ],
)
def test_python_adds_nothing_as_it_shuts_down(words, said):
    shell = ["sh", "-c", f'"$@" {words}', "sh", *LEANFIT]
    ended = subprocess.run(shell, capture_output=True, text=True)
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1 if said else 0)
    assert said in ended.stderr


def test_a_run_needs_no_place_to_cache(tmp_path, monkeypatch):
    expected = Path("out/summary.json").read_bytes()
    (tmp_path / "disk").mkdir()
    monkeypatch.setenv("LEANFIT_CACHE", str(tmp_path / "disk/cache"))
    monkeypatch.setattr("tempfile.gettempdir", no_temporary_folder)
    with refusing_as_windows_does(tmp_path / "disk", patience=500):
        assert call(RUN) == 0
    assert Path("out/summary.json").read_bytes() == expected


def no_temporary_folder():
    raise FileNotFoundError("No usable temporary directory")


def test_a_report_is_the_same_after_its_cache_is_damaged(tmp_path, monkeypatch):
    def report():
        page._environment.cache_clear()  # A new process would hold no templates in memory.
        assert call("validate out clinic.csv --out checked") == 0
        return Path("checked/report.html").read_bytes()

    expected = report()
    monkeypatch.setenv("LEANFIT_CACHE", str(tmp_path / "cache"))
    assert report() == expected
    assert damage_all(tmp_path / "cache", cut_short)
    assert report() == expected
