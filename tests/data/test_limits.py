"""A table that is too large is refused with a way out."""

import gzip

import numpy as np
import pytest

from leanfit.data import limits
from leanfit.data.limits import check_memory
from leanfit.errors import InputError
from tests.data.plain import clean, dataset

MB = 2**20
VERSIONS = [
    ("4:memory:", "memory", "limit_in_bytes", "usage_in_bytes", 2**63 - 4096),
    ("0::", "", "max", "current", "max"),
]


@pytest.mark.parametrize(("line", "mount", "limit", "usage", "unlimited"), VERSIONS)
def test_a_limit_on_the_job_binds_its_steps(
    tmp_path, monkeypatch, line, mount, limit, usage, unlimited
):
    """Memory limits are seen wherever Slurm, systemd or Docker puts them."""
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


@pytest.mark.parametrize("form", ["frame", "csv", "gz", "xlsx", "parquet", "dta"])
@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [
        ("MAX_ROWS", 50, "more than 50 rows.*sample"),
        ("MAX_COLUMNS", 3, "4 columns, and the limit is 3"),
        ("available_memory", lambda: 1000, "GB of memory.*sample"),
    ],
)
def test_limits_name_the_way_out(tmp_path, monkeypatch, form, limit, value, message):
    path = tmp_path / f"table.{form}"
    writer = {"xlsx": "to_excel", "parquet": "to_parquet", "dta": "to_stata"}.get(form, "to_csv")
    getattr(clean(), writer)(path, **{"write_index" if form == "dta" else "index": False})
    monkeypatch.setattr(limits, "_UNCHECKED_BYTES", 0)  # This table stands for a large one.
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        dataset(clean() if form == "frame" else path)


def test_a_packed_file_is_refused_by_its_unpacked_size(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="once unpacked"):
        dataset(saved(gzip.compress(b"x,y\n" + b"1,0\n" * 30_000)))


def test_too_many_levels():
    with pytest.raises(InputError, match="1,001 levels, and the limit is 1,000"):
        dataset(clean(1001, x=np.arange(1001)), categorical="x")
    with pytest.raises(InputError, match="x gives 200 subgroups"):
        dataset(clean(200, x=[f"w{row}" for row in range(200)]), by="x")


def test_a_blank_column_is_not_said_to_have_too_many_subgroups():
    with pytest.raises(InputError, match="x is blank in every row, so it gives no subgroups"):
        dataset(clean(x=np.nan), by="x")
