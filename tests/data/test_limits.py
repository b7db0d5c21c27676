"""Memory limits are seen wherever Slurm, systemd or Docker puts them."""

import pytest

from leanfit.data import limits
from leanfit.data.limits import check_memory
from leanfit.errors import InputError

MB = 2**20
VERSIONS = [
    ("4:memory:", "memory", "limit_in_bytes", "usage_in_bytes", 2**63 - 4096),
    ("0::", "", "max", "current", "max"),
]


@pytest.mark.parametrize(("line", "mount", "limit", "usage", "unlimited"), VERSIONS)
def test_a_limit_on_the_job_binds_its_steps(
    tmp_path, monkeypatch, line, mount, limit, usage, unlimited
):
    cached = f"inactive_file {5 * MB}\ntotal_inactive_file {5 * MB}\n"
    for group, most in ("", unlimited), ("job", 100 * MB), ("job/step", unlimited):
        folder = tmp_path / "groups" / mount / group
        folder.mkdir(parents=True)
        (folder / f"memory.{limit}").write_text(f"{most}\n")
        (folder / f"memory.{usage}").write_text(f"{35 * MB}\n")
        (folder / "memory.stat").write_text(cached)
    (tmp_path / "cgroup").write_text(f"3:cpu,cpuacct:/other\n{line}/job/step\n")
    monkeypatch.setattr(limits, "OWN_CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(limits, "CGROUP_ROOT", tmp_path / "groups")

    assert limits.available_memory() == 70 * MB
    with pytest.raises(InputError, match="GB of memory"):
        check_memory(80 * MB)
