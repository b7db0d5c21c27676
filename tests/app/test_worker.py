"""What the worker does that no page shows: it rehearses, and it keeps an unfinished run's folds."""

import pytest

from leanfit.app.worker import StudyOrder, rehearse, run_order
from leanfit.errors import InputError
from leanfit.study.execution import resume
from tests.app.server import QUICK
from tests.app.tables import ward


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Every fold is saved at once. Any that went to the user's cache would appear here."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(resume, "SAVE_EVERY_SECONDS", -1)
    monkeypatch.setattr(resume, "cache_folder", lambda _: tmp_path / "cache")
    ward(500).to_csv("ward.csv", index=False)
    return tmp_path


@pytest.mark.parametrize("order", [None, StudyOrder("ward.csv", {"target": "fell", "repeats": 50})])
def test_a_rehearsal_runs_to_its_end_and_writes_nothing(folder, order):
    seen = []
    rehearse(order, lambda: seen.append([path.name for path in folder.iterdir()]) or True)
    assert len(seen) > 3 and all(names == ["ward.csv"] for names in seen)


def test_a_rehearsal_gives_way_to_a_study():
    answers = iter([True, True, False])
    with pytest.raises(InputError, match="Another order"):
        rehearse(None, lambda: next(answers))


def test_a_stopped_study_keeps_its_folds_in_its_own_folder_until_it_has_finished(folder):
    order = StudyOrder("ward.csv", {"target": "fell", "method": "kbest", "folds": 2, **QUICK})
    (study := folder / "study").mkdir()

    def stop_once_saved(_):
        if list(folder.rglob("*.pickle")):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_order(order, study / "result", stop_once_saved)
    assert all(study in path.parents for path in folder.rglob("*.pickle"))
    assert not run_order(order, study / "result", lambda _: None).questions
    assert [path.name for path in study.iterdir()] == ["result"]
