"""One app serves all of these tests, and one finished study is shared among them."""

import pytest

from tests.app.server import QUICK, Server
from tests.app.tables import ward
from tests.report.page.conftest import browser  # noqa: F401


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("app") / "studies") as started:
        yield started


@pytest.fixture(scope="session")
def finished(server):
    """The id of a study that has run."""
    study = server.asked(ward(), "fell", "my ward.csv")
    costs = ("prices.csv", b"variable,cost\nage,1\n*,2\n")
    fields = {"drop": "stay", "tolerance": "10%", **QUICK}
    server.post(
        f"study/{study}/wishes", {"field": list(fields), "go": "run", **fields}, costs=costs
    )
    return server.finished(study)
