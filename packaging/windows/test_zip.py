"""Run the zip that `make windows` built under Wine, from a folder with spaces and accents.

This needs Debian's wine, wine64 and binutils-mingw-w64-x86-64. Wine is not Windows.
"""

import json
import os
import subprocess
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

import leanfit
from leanfit.flags import as_flags
from leanfit.version import __version__
from tests.app.server import QUICK, Server, until
from tests.app.tables import ward
from tests.conftest import public_tables  # noqa: F401
from tests.outcomes import OPTIONS, with_outcome

ZIP = Path(__file__).parents[2] / "dist" / f"leanfit-{__version__}-windows.zip"


class Windows:
    """An unpacked zip, and a folder to work in."""

    def __init__(self, place):
        self.folder, self.work = place / "Mes études" / "leanfit", place / "données de l'année"
        self.work.mkdir()
        with zipfile.ZipFile(ZIP) as packed:
            packed.extractall(self.folder.parent)
        own = {"WINEPREFIX": str(place / "wine"), "WINEDEBUG": "-all", "LC_ALL": "C.UTF-8"}
        overrides = {"WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winebrowser.exe="}
        self.env = {"PATH": os.environ["PATH"], "HOME": str(place)} | own | overrides
        self._fill_the_gaps_of_wine(place)

    def _fill_the_gaps_of_wine(self, place):
        """Change this copy of the zip so that it runs under Wine 8.

        The API-set forwarders and Python's WMI module go, and a stand-in library supplies
        `ProcessPrng`.
        """
        subprocess.run(["winecfg", "-v", "win10"], env=self.env, check=True, capture_output=True)
        python = self.folder / "python"
        for file in [*python.rglob("api-ms-win-*.dll"), *python.glob("DLLs/_wmi.pyd")]:
            file.unlink()
        exports = place / "bcryptprimitives.def"
        exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
        library = ["--shared", "--entry=0", "-o", python / "bcryptprimitives.dll", exports]
        subprocess.run(["x86_64-w64-mingw32-ld", *library], check=True)

    def start(self, arguments, program="leanfit.cmd"):
        """Start a line of cmd, so that the quotes are cmd's to read."""
        path = "Z:" + str(self.folder).replace("/", "\\")
        line = self.work / f"line-{time.monotonic_ns()}.cmd"
        line.write_text(f'@"%ZIP%\\{program}" {arguments.replace("%", "%%")}\r\n')
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command, env = ["wine", "cmd", "/c", line.name], self.env | {"ZIP": path}
        return subprocess.Popen(command, cwd=self.work, env=env, **pipes)

    def run(self, arguments):
        process = self.start(arguments)
        out, err = process.communicate(timeout=900)
        assert process.returncode == 0, err.decode(errors="replace")
        return out

    def pythons(self):
        """List the live Python processes of this copy of Wine."""
        found = psutil.process_iter(["name", "environ", "status", "cmdline"])
        return [
            one
            for one in found
            if one.info["name"] == "python.exe"
            and one.info["status"] != psutil.STATUS_ZOMBIE
            and (one.info["environ"] or {}).get("WINEPREFIX") == self.env["WINEPREFIX"]
        ]


@pytest.fixture(scope="module")
def windows(tmp_path_factory):
    made = Windows(tmp_path_factory.mktemp("windows"))
    yield made
    subprocess.run(["wineserver", "-k"], env=made.env)


def assert_same_table(summary, study):
    for name, theirs in study.summary()["models"].items():
        ours = summary["models"][name]
        assert ours["variables"] == theirs["variables"]
        for metric, score in theirs["held_out"].items():
            assert ours["held_out"][metric]["mean"] == pytest.approx(score["mean"], abs=1e-4)


def test_heart_gives_the_table_that_it_gives_here(windows, public_tables):  # noqa: F811
    (windows.work / "heart.csv").write_bytes((public_tables / "heart.csv").read_bytes())
    summary = json.loads(windows.run("run heart.csv --target HeartDisease --json"))
    assert_same_table(summary, leanfit.run(public_tables / "heart.csv", "HeartDisease"))


@pytest.mark.parametrize("family", OPTIONS)
def test_every_family_is_studied_and_predicts(windows, family):
    table, options = with_outcome(family), OPTIONS[family] | {"target": "y", "repeats": 1}
    table.to_csv(windows.work / "rows.csv", index=False)
    summary = json.loads(windows.run(f'run rows.csv {as_flags(options)} -o "my result" --json'))
    study = leanfit.run(windows.work / "rows.csv", **options)
    assert_same_table(summary, study)

    windows.run('predict "my result" rows.csv -o "scored rows.csv"')
    scored = pd.read_csv(windows.work / "scored rows.csv")[list(study.model().outputs)]
    expected = study.model().results(table)[list(study.model().outputs)]
    assert np.allclose(scored, expected, atol=1e-4)


def test_the_command_in_the_report_runs_in_cmd(windows):
    with_outcome("regression").to_csv(windows.work / "my rows.csv", index=False)
    options = {"target": "y", "test": "dose>24", "repeats": 1, "tolerance": "5%"}
    study = leanfit.run(windows.work / "my rows.csv", **options)
    summary = json.loads(windows.run(study.command.removeprefix("leanfit ") + " --json"))
    assert summary["test"]["data"]["rows"] == study.summary()["test"]["data"]["rows"]


def test_worker_processes_end_with_a_study_that_is_killed(windows):
    with_outcome("binary").to_csv(windows.work / "long.csv", index=False)
    options = as_flags({"target": "y", "repeats": 1000, "jobs": 2})
    process = windows.start(f"run long.csv {options}")
    until(lambda: len(windows.pythons()) > 1)
    min(windows.pythons(), key=psutil.Process.create_time).kill()
    process.communicate(timeout=60)
    until(lambda: not windows.pythons(), 60)


class ServerUnderWine(Server):
    """The app, as a double click starts it."""

    def __init__(self, windows):
        self.process = windows.start('--no-browser --folder "my studies"', "Start leanfit.cmd")
        lines = (line.decode(errors="replace") for line in self.process.stdout)
        self.listen_at(next(line for line in lines if "http://" in line).split()[-1])


def test_the_app_runs_a_study_cancels_another_and_leaves_no_process(windows):
    server = ServerUnderWine(windows)
    assert server.send("GET", "/").status == 403

    endless = server.asked(ward(), "fell", "salle numéro 2.csv")
    server.fill(endless, "wishes", "run", repeats="1000", jobs="2")
    until(lambda: len(windows.pythons()) == 3, 600)
    _, *running = sorted(windows.pythons(), key=psutil.Process.create_time)
    assert "The study was stopped" in server.post(f"study/{endless}/cancel").text
    until(lambda: not set(running) & set(windows.pythons()))

    server.fill(endless, "wishes", "run", **QUICK)
    server.finished(endless)
    server.post("quit")
    assert server.process.wait(60) == 0
    until(lambda: not windows.pythons())
