import numpy as np
import pytest

from leanfit.data.reading.formats import delimited
from tests.data.plain import clean


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def frame():
    """A small table with one blank number and one blank level."""
    frame = clean(30)
    frame.loc[3, "dose"] = frame.loc[4, "site"] = np.nan
    return frame


@pytest.fixture(params=["short", "long"])
def either_length(request, monkeypatch):
    """Long files take a quicker way, which must give the same table."""
    if request.param == "long":
        monkeypatch.setattr(delimited, "LONG_FILE_LINES", 0)
