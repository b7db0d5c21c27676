"""The zip for Windows needs Wine and minutes, so this only keeps its scripts in step."""

import runpy
from pathlib import Path

import pytest


@pytest.mark.parametrize("script", ["build.py", "test_zip.py"])
def test_the_script_can_be_imported(script):
    runpy.run_path(str(Path(__file__).parents[1] / "packaging" / "windows" / script))
