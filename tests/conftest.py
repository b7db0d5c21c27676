"""What all tests share: seeded examples for Hypothesis, and the public tables."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.needs import absent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_tables():
    """Return the folder of public tables, which their owners' terms keep out of this repository."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("LEANFIT_DATA", default))
    if not (folder / "heart.csv").exists():
        absent("the public tables are absent: set LEANFIT_DATA to their folder")
    return folder
