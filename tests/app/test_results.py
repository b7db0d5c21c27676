"""What a finished study gives: the same bytes as the command, and no rows."""

import html
import io
import re
import shlex
import zipfile

import pytest

from tests.app.tables import ward
from tests.command import exit_code


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Run a command in a folder of its own, and expect it to succeed."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        assert exit_code(*words) == 0

    return run


def test_the_command_that_is_shown_gives_the_same_files(server, finished, command, tmp_path):
    shown = re.search(
        r'<pre id="command">(.*)</pre>', server.get(f"study/{finished}/downloads").html
    )
    for file in (server.folder / finished).glob("files/*/*"):
        (tmp_path / file.name).write_bytes(file.read_bytes())
    program, *words = shlex.split(html.unescape(shown[1]))
    assert program == "leanfit"
    command(*words, "--out", "again", "--jobs", 1)
    archive = zipfile.ZipFile(io.BytesIO(server.get(f"study/{finished}/folder").body))
    got = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    for name in ("summary.json", "model.json", "report.html"):
        assert got[name] == (tmp_path / "again" / name).read_bytes()
    # The download is that folder and no more, so it holds no copy of the table.
    again = [path for path in (tmp_path / "again").rglob("*") if path.is_file()]
    assert {name for name in got if got[name]} == {
        p.relative_to(tmp_path / "again").as_posix() for p in again
    }


def test_every_export_that_is_offered_is_the_commands(server, finished, command, tmp_path):
    offered = re.findall(r"/export/(\w+)", server.get(f"study/{finished}/downloads").html)
    assert {"xlsx", "sql", "python", "r", "latex"} <= set(offered)
    assert all(server.get(f"study/{finished}/export/{name}").status == 200 for name in offered)
    model = server.folder / finished / "result"
    command("export", model, "--table", "ward", "--reasons", 1, "-o", "model.sql")
    query = server.get(f"study/{finished}/export/sql?table=ward&reasons=1&dialect=")
    assert query.body == (tmp_path / "model.sql").read_bytes()
    assert "not 'access'" in server.get(f"study/{finished}/export/sql?dialect=access").text


def test_new_rows_are_scored_tested_and_adjusted_to(server, finished, command, tmp_path):
    ward(seed=1).to_csv("new.csv", index=False, sep=";", decimal=",")
    model, use = server.folder / finished / "result", f"study/{finished}/use"
    command("predict", model, "new.csv", "-o", "scored.csv")
    command("validate", model, "new.csv", "-o", "tested")
    command("update", model, "new.csv", "-o", "adjusted.json")
    server.post(use, table=("new.csv", (tmp_path / "new.csv").read_bytes()))
    for task, file in {
        "score": "scored.csv",
        "test": "tested/report.html",
        "adjust": "adjusted.json",
    }.items():
        assert server.get(f"{use}/{task}").status == 200
        assert server.get(f"{use}/{task}/file").body == (tmp_path / file).read_bytes()
    adjusted = server.post(f"{use}/adjusted").study
    assert (
        server.get(f"study/{adjusted}/file/model.json").body
        == (tmp_path / "adjusted.json").read_bytes()
    )

    page = server.post(use, table=("other.csv", b"height\n170\n"))
    assert "age" in page.text and 'class="question"' in page.html
    server.post(use, {"forget": "yes"})
    kept = {path.name for path in (server.folder / finished).glob("files/*/*")}
    assert kept == {"my ward.csv", "prices.csv"}


def test_any_model_of_the_study_can_be_used_and_exported(server, finished, command, tmp_path):
    study, result = f"study/{finished}", server.folder / finished / "result"
    best = result / "models" / "best.json"
    assert best.read_bytes() != (result / "model.json").read_bytes()
    ward(5, seed=1).to_csv("new.csv", index=False)
    command("predict", best, "new.csv", "-o", "scored.csv")
    command("export", best, "-o", "model.py")
    page = server.post(f"{study}/use", table=("new.csv", (tmp_path / "new.csv").read_bytes()))
    assert "within 10% (recommended): age" in page.text

    page = server.post(f"{study}/model", {"rule": "best", "task": "score"})
    assert 'value="best" selected' in page.html
    assert server.get(f"{study}/use/score/file").body == (tmp_path / "scored.csv").read_bytes()
    assert server.get(f"{study}/export/python").body == (tmp_path / "model.py").read_bytes()
    assert server.get(f"{study}/file/model.json").body == best.read_bytes()
    assert server.post(f"{study}/model", {"rule": "../summary"}).status == 404
    server.post(f"{study}/model", {"rule": ""})
    server.post(f"{study}/use", {"forget": "yes"})
    assert server.get(f"{study}/file/model.json").body == (result / "model.json").read_bytes()


def test_a_newer_table_is_kept_only_with_the_study_that_it_begins(server, finished):
    newer = ("newer.csv", ward(seed=9).to_csv(index=False).encode())
    (study,) = {server.post(f"study/{finished}/table", table=newer).study for _ in range(2)}
    server.post(f"study/{study}/delete")
    assert not list(server.folder.rglob("newer.csv"))


def test_a_change_to_a_finished_study_begins_another_which_can_be_deleted(server, finished):
    before = (server.folder / finished / "study.json").read_bytes()
    assert server.fill(finished, "wishes", "run", tolerance="10%").study == finished
    page = server.fill(finished, "wishes", "wishes", keep="sodium")
    assert page.study != finished
    assert server.fill(finished, "wishes", "wishes", keep="sodium").study == page.study
    assert "One other study was run on this table and outcome" in page.text
    assert (server.folder / finished / "study.json").read_bytes() == before
    server.post(f"study/{page.study}/delete")
    assert not (server.folder / page.study).exists()
    assert server.get(f"study/{finished}/table").status == 200
