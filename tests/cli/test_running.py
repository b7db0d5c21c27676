"""`leanfit run` and `leanfit demo`, as a user calls them."""

import io
import json
import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

import leanfit
from leanfit.cache import cache_folder
from leanfit.cli.console import tolerate_any_text
from leanfit.flags import as_flags
from tests.command import exit_code
from tests.tables import clinic

QUICK = {"repeats": 1, "folds": 2, "jobs": 1, "method": ["stepwise", "lasso"]}
QUICK_FLAGS = as_flags(QUICK).split()
ONE_REPEAT = ("--repeats", "1", "--jobs", "1")
# This is the command, but it saves each fold at once, so that a test soon sees that it is fitting.
SAVING_AT_ONCE = """
from leanfit.cli.main import main
from leanfit.study.execution import resume

resume.SAVE_EVERY_SECONDS = -1
main()
"""


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run the command beside clinic.csv, and return its exit code, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    clinic().to_csv("clinic.csv", index=False)

    return lambda *words: (exit_code(*words), *capsys.readouterr())


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_run_leads_with_the_answer_and_writes_the_folder(command, tmp_path):
    code, out, _ = command("run", "clinic.csv", "--target", "y", *QUICK_FLAGS, "--tolerance", "12%")
    folder = tmp_path / "leanfit-clinic"
    summary = json.loads((folder / "summary.json").read_text("utf-8"), parse_constant=pytest.fail)
    assert code == 0
    assert out.splitlines()[0] == summary["answer"]
    assert "\n> within 12% " in out
    assert len(out.splitlines()) <= 24
    assert list(summary["models"]) == [
        *("best", "within-1", "within-5", "within-10", "within-12", "one-se", "none")
    ]
    for name, described in summary["models"].items():
        assert list(leanfit.load(folder / f"models/{name}.json").names) == described["variables"]
    assert leanfit.load(folder / "model.json") == leanfit.load(folder / "models/within-12.json")
    assert "clinic" not in (folder / "summary.json").read_text("utf-8")
    assert str(tmp_path) not in (folder / "report.html").read_text("utf-8")


def test_the_command_and_the_function_give_the_same_numbers(command, tmp_path):
    words = ("run", "clinic.csv", "--target", "y", *QUICK_FLAGS, "--json")
    _, out, _ = command(*words, "--predictions", "rows.csv")
    study = leanfit.run(clinic(), target="y", **QUICK | {"method": ["lasso", "stepwise"]})
    assert out.encode() == (tmp_path / "leanfit-clinic/summary.json").read_bytes()
    assert json.loads(out) == study.summary()
    pd.testing.assert_frame_equal(pd.read_csv("rows.csv"), study.predictions(), check_dtype=False)


def test_held_back_rows_are_validated_and_never_studied(command):
    table = clinic(240).assign(year=[2020] * 160 + [2021] * 80)
    table.to_csv("years.csv", index=False)
    _, out, _ = command(
        "run", "years.csv", "--target", "y", "--test", "year=2021", *QUICK_FLAGS, "--json"
    )
    summary = json.loads(out)
    early = leanfit.run(table[:160], "y", drop="year", **QUICK)
    later = leanfit.validate(early.model(), table[160:]).performance.scores["auprc"]
    assert summary["models"] == early.summary()["models"]
    assert summary["test"]["data"]["rows"] == 80
    assert summary["test"]["scores"]["auprc"]["mean"] == pytest.approx(later.mean)


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (("absent.csv", "--target", "y"), "absent.csv"),
        (("clinic.csv", "--target", "dosee"), "dose"),
        (("clinic.csv",), "--target"),
        (("clinic.csv", "--target", "ward", "--family", "binary"), "--positive"),
        (("clinic.csv", "--target", "y", "--tolerance", "5"), "It means 5%: --tolerance 5%"),
        (("clinic.csv", "--target", "y", "--predictions", "clinic.csv"), "never overwritten"),
        (("clinic.csv", "--target", "y", "--predictions", "rows.dta"), "Cannot write a .dta"),
        (
            ("clinic.csv", "--target", "y", "--out", "o", "--predictions", "o/model.json"),
            "result in o",
        ),
        (("clinic.csv", "--target", "y", "-o", "o", "--predictions", "o"), "result in o"),
        (("one-class.csv", "--target", "y"), "y"),
    ],
)
def test_a_fault_in_the_input_is_one_message_and_exit_2(command, tmp_path, words, says):
    clinic().assign(y=1).to_csv("one-class.csv", index=False)
    before = contents(tmp_path)
    code, out, err = command("run", *words)
    message, *answers = err.splitlines()
    assert (code, out) == (2, "")
    assert all(line.startswith("  ") and "--" in line for line in answers), message
    assert says in err
    assert contents(tmp_path) == before


def test_names_stay_text_in_the_terminal(command):
    names = {"dose": "[red]dose[/red] :smile:", "ward": "w\x1b[31mard"}
    clinic().rename(columns=names).to_csv("odd.csv", index=False)
    _, out, _ = command("run", "odd.csv", "--target", "y", *QUICK_FLAGS)
    assert names["dose"] in out
    assert "\x1b" not in out


def test_an_ascii_console_gets_look_alikes_and_escapes(monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", console)
    tolerate_any_text()
    print("R² of d\u0151se", end="", flush=True)
    assert console.buffer.getvalue() == rb"R2 of d\u0151se"


def test_the_demo_needs_no_file(command, tmp_path):
    code, out, _ = command("demo", *ONE_REPEAT, "--json")
    summary = json.loads(out)
    assert (code, summary["data"]["rows"], summary["data"]["positive"]) == (0, 569, "malignant")
    assert summary["models"]["within-5"]["held_out"]["auprc"]["mean"] > 0.95
    assert (tmp_path / "leanfit-cancer/report.html").exists()


def test_the_heart_demo_shows_the_published_figures(command, public_tables, monkeypatch):
    monkeypatch.setenv("LEANFIT_DATA", str(public_tables))
    _, out, _ = command("demo", "heart", "--repeats", "2", "--jobs", "1")
    assert "published  0.0241  0.891 [0.882, 0.898]" in out


def test_the_ixi_demo_keeps_people_together(command, public_tables, monkeypatch):
    monkeypatch.setenv("LEANFIT_DATA", str(public_tables))
    summary = json.loads(command("demo", "ixi", *ONE_REPEAT, "--json")[1])
    assert (summary["data"]["groups"], len(summary["methods"])) == ("ID", 9)


def test_help_imports_no_numerical_library():
    code = "import sys, leanfit.cli.main; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_leaves_the_earlier_result_whole(command, tmp_path):
    command("run", "clinic.csv", "--target", "y", *QUICK_FLAGS)
    before = contents(tmp_path / "leanfit-clinic")
    kernels = {"NUMBA_CACHE_DIR": str(cache_folder("kernels"))}
    endless = ["run", "clinic.csv", "--target", "y", "--repeats", "1000", "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-c", SAVING_AT_ONCE, *endless],
        env=os.environ | kernels | {"LEANFIT_CACHE": str(tmp_path / "cache")},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        while not list(tmp_path.glob("cache/runs/*/*.pickle")) and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        _, err = process.communicate()
    assert process.returncode == 130, err
    assert "same command goes on" in err
    assert "Traceback" not in err
    assert contents(tmp_path / "leanfit-clinic") == before
