"""What all tests share: seeded examples for Hypothesis, a quick process, and the public tables."""

import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

from tests.needs import absent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def quick_process():
    """Spare the tests two costs that the command also avoids.

    On small matrices, further BLAS threads only spin. And the garbage collector need not go
    through the imported libraries again and again.
    """
    gc.freeze()
    gc.set_threshold(50_000)
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def public_tables():
    """Return the folder of public tables, which their owners' terms keep out of this repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("LEANFIT_DATA", default))
    if not (folder / "heart.csv").exists():
        absent("the public tables are absent: set LEANFIT_DATA to their folder")
    return folder
