"""Cancel, a killed study, a killed server and Quit lose nothing and leave no process behind."""

import os
import shlex
import shutil
import stat
import subprocess
import sys
from pathlib import Path

from tests.app.server import QUICK, Server, have_ended, until
from tests.app.tables import ward
from tests.command import LEANFIT

ENDLESS = {"repeats": "200", "jobs": "2"}
STORED = Path(__file__).with_name("stored")


def processes_once_fitting(server, study):
    until(lambda: b"Fitting" in server.get(f"study/{study}/progress").body)
    return server.children()


def test_a_cancelled_study_gives_way_and_a_killed_one_can_be_run_again(server):
    cancelled, killed = (server.asked(ward(seed=seed), "fell") for seed in (2, 3))
    server.fill(cancelled, "wishes", "run", **ENDLESS)
    assert "Waiting for another study" in server.fill(killed, "wishes", "run", **ENDLESS).text
    processes = processes_once_fitting(server, cancelled)
    assert "The study was stopped" in server.post(f"study/{cancelled}/cancel").text
    until(lambda: have_ended(processes))
    assert 'value="200"' in server.get(f"study/{cancelled}/wishes").html

    processes = processes_once_fitting(server, killed)
    processes[0].kill()
    until(lambda: "the memory ran out" in server.get(f"study/{killed}/run").text)
    until(lambda: have_ended(processes))
    server.fill(killed, "wishes", "run", method="kbest", **QUICK)
    server.finished(killed)


def test_a_killed_server_loses_nothing_and_the_next_opens_privately_and_quits(tmp_path):
    folder, told, table = tmp_path / "studies", tmp_path / "told", tmp_path / "ward.csv"
    with Server(folder) as killed:
        study = killed.asked(ward(), "fell")
        killed.fill(study, "wishes", "run", **ENDLESS)
        processes = processes_once_fitting(killed, study)
        killed.process.kill()
        until(lambda: have_ended(processes))

    ward().to_csv(table, index=False)
    script = f"import sys; open({str(told)!r}, 'w').write(sys.argv[1])"
    env = os.environ | {"BROWSER": f"{shlex.join([sys.executable, '-c', script])} %s"}
    with Server(folder, str(table), env=env) as server:
        assert server.token != killed.token
        assert "Stopped before its end" in server.get("").text
        assert "Run it again" in server.get(f"study/{study}/").text
        assert 'value="200"' in server.get(f"study/{study}/wishes").html

        assert "240 rows" in server.get(server.printed.removeprefix(server.origin)).text
        opener = folder / "app-open.html"
        assert until(lambda: told.exists() and told.read_text()) == opener.as_uri()
        assert server.printed in opener.read_text()
        assert os.name != "posix" or stat.S_IMODE(opener.stat().st_mode) == 0o600

        again = [*LEANFIT, "app", "--folder", str(folder), "--no-browser"]
        assert (
            server.home in subprocess.run(again, capture_output=True, text=True, check=True).stdout
        )

        processes = server.children()
        assert "has ended" in server.post("quit").text
        assert server.process.wait() == 0 and have_ended(processes)
    assert not any(server.token in path.read_text() for path in folder.glob("app*"))


def test_a_study_of_format_1_still_opens_whole(server):
    """The stored example must never be rewritten. Its result was cut down, to save room."""
    (stored,) = STORED.iterdir()
    shutil.copytree(stored, server.folder / stored.name)
    study = f"study/{stored.name}"
    assert "trial.csv · predicting CNSR" in server.get("").text
    assert server.get(f"{study}/").path.endswith("/result")
    check = server.get(f"{study}/check").text
    assert "Is this the study that you mean?" in check and "CNSR = 0 is the event" in check
    assert "--positive 0" in server.get(f"{study}/downloads").text
    assert "Download 2 scored rows" in server.get(f"{study}/use").text
    sooner = server.fill(stored.name, "use", "", horizon="300").text
    assert "300" in sooner.partition("It gives")[2].partition("It needs")[0]


def test_a_study_of_a_later_format_is_listed_and_left_alone(server):
    record = server.folder / "2099-01-01-00000000" / "study.json"
    record.parent.mkdir(mode=0o700)
    record.write_text('{"format": 99}')
    assert "from a later release" in server.get("").text
    assert server.fill(record.parent.name, "wishes", "wishes", folds="3").status == 400
    assert record.read_text() == '{"format": 99}'
