"""A second outcome's time and status, which both give the target away."""

from tests.checker.case import Case
from tests.data.checking.tables import two_outcomes

OPTIONS = {"target": "OS_STATUS", "time": "OS_MONTHS", "method": "stepwise"}


def registry(_):
    return two_outcomes("DFS_MONTHS", "DFS_STATUS")


def uses_the_receptor_instead(study):
    names = study.model().names
    assert [name for name in names if name.endswith(("_STATUS", "_MONTHS"))] == ["ER_STATUS"]


def uses_the_relapse(study):
    assert {"DFS_MONTHS", "DFS_STATUS"} & set(study.model().names)


ANSWERS = (uses_the_receptor_instead, uses_the_relapse)
CASES = [
    Case("a second outcome", "follow-up", registry, OPTIONS, ANSWERS),
    Case("its status alone", "follow-up", registry, {"drop": "DFS_MONTHS", **OPTIONS}, ANSWERS),
]
