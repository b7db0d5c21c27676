"""The manual's examples run, its links lead somewhere, and it names every option."""

import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import leanfit
from leanfit.flags import flag
from leanfit.settings import Options
from leanfit.study.planning import effort
from tests.command import exit_code

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"(<!-- not run.*\n)?```(sh|python)\n((?:.*\n)*?)```")


def examples(page):
    found = EXAMPLE.findall(page.read_text("utf-8"))
    return [(language, code) for not_run, language, code in found if not not_run]


@pytest.fixture
def readers_folder(public_tables, tmp_path, monkeypatch):
    """Write the files that the examples name, and cut studies to one repeat and few resamples."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(effort, "EFFORT", 1)
    monkeypatch.setattr(effort, "FEWEST_STABILITY_RESAMPLES", 4)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # A study then takes one core by default.
    shutil.copytree(ROOT / "docs/examples", tmp_path, dirs_exist_ok=True)
    heart = pd.read_csv(public_tables / "heart.csv")
    for name, table in {"heart": heart, "new": heart[:9], "next-year": heart[::3]}.items():
        table.to_csv(f"{name}.csv", index=False)
    leanfit.LeanClassifier().fit(heart.iloc[:, :-1], heart.HeartDisease).model_.save("model.json")


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("page", [*filter(examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, capsys):
    for language, code in examples(page):
        if language == "python":
            exec(code, {})
            continue
        for line in code.splitlines():
            if line.startswith("leanfit "):
                _, *words = shlex.split(line, comments=True)
                assert exit_code(*words) == 0, f"{line}\n{capsys.readouterr().err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_files_that_the_architecture_names_exist():
    folders = ("src", "tests", "packaging", "docs")
    paths = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*")]
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    for name in re.findall(r"`([\w/]+(?:\.py|/))`", text):
        assert any(path.endswith(f"/{name.rstrip('/')}") for path in paths), name


def test_the_reference_names_every_option():
    text = (ROOT / "docs/reference.md").read_text("utf-8")
    flags = [flag(name) for name, one in Options.declared().items() if one.value.kind != "object"]
    assert [one for one in flags if f"`{one}" not in text] == []
