"""A file that Excel has open costs no finished work."""

import errno
import io
import os
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

import leanfit
from leanfit.cli.main import app
from leanfit.files import write_folder
from tests.data.plain import clean

TABLE = clean().assign(y=lambda table: 3 * table.dose + table.y)
QUICK = {"method": "stepwise", "shape": "line", "repeats": 1, "folds": 2, "jobs": 1}


@pytest.fixture
def in_excel(monkeypatch):
    """The files in this set can be read, but neither moved nor changed, as on Windows."""
    opened, replace, open_file = set(), os.replace, io.open

    def refuse(*paths):
        if any(Path(path) in opened for path in paths if not isinstance(path, int)):
            raise PermissionError(errno.EACCES, "Permission denied")

    def moving(source, target):
        refuse(source, target)
        return replace(source, target)

    def opening(path, mode="r", *arguments, **options):
        if set(mode) & set("wa+"):
            refuse(path)
        return open_file(path, mode, *arguments, **options)

    monkeypatch.setattr(os, "replace", moving)
    monkeypatch.setattr(io, "open", opening)
    return opened


@pytest.fixture
def earlier(tmp_path):
    """The outputs of an earlier run, as options, and the two files that people open."""
    write_folder(tmp_path / "out", {"summary.json": b"old", "tables/results.csv": b"old"})
    (tmp_path / "rows.csv").write_bytes(b"old")
    options = {"out": tmp_path / "out", "predictions": tmp_path / "rows.csv"}
    return options, [tmp_path / "out/tables/results.csv", tmp_path / "rows.csv"]


def test_it_is_said_before_the_study(in_excel, earlier):
    options, files = earlier
    in_excel.update(files)
    for file, question in zip(files, leanfit.check(TABLE, "y", **options).questions, strict=True):
        assert str(file) in question.message
        assert "Close the file" in question.message


def test_files_that_are_opened_during_the_study(in_excel, earlier, tmp_path):
    options, files = earlier

    def open_them(progress):
        in_excel.update(files if progress.done else [])

    with pytest.raises(
        leanfit.InputError, match=r"(?s)Close the.*result-2.*Close the.*rows-2\.csv"
    ):
        leanfit.run(TABLE, "y", progress=open_them, **options, **QUICK)
    assert {file.read_bytes() for file in [*files, tmp_path / "out/summary.json"]} == {b"old"}
    assert leanfit.load(tmp_path / "out/result-2/model.json").names == ("dose",)
    assert len(pd.read_csv(tmp_path / "rows-2.csv")) == len(TABLE)


def test_predictions_for_a_file_that_is_opened_meanwhile(in_excel, tmp_path, monkeypatch):
    model, table, out = (tmp_path / name for name in ("model.json", "new.csv", "scored.v1.csv"))
    leanfit.run(TABLE, "y", **QUICK).model().save(model)
    TABLE.to_csv(table, index=False)
    out.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", lambda _: in_excel.add(out))
    stop = CliRunner().invoke(app, ["predict", str(model), str(table), "-o", str(out)]).exception
    assert "Close the file" in str(stop)
    assert out.read_bytes() == b"old"
    assert len(pd.read_csv(tmp_path / "scored.v1-2.csv")) == len(TABLE)
