"""The manual's commands that need PyTorch or llama.cpp, which the test docs-commands skips."""

import os
import pathlib
import shutil
import sys

import pytest

ROOT = pathlib.Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "tutorial-python.md", "operators.md"])
def test_a_page_shows_the_real_output(folder, page):
    done = folder.run(sys.executable, ROOT / "tests/docs/commands.py", ROOT,
                      pathlib.Path(shutil.which("tracelet")).parent, sys.executable,
                      os.environ["PYTHONPATH"], page)
    assert "Skipped" not in done.stdout
