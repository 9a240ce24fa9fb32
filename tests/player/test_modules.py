"""The game's pure modules are tested with node's own runner."""

import shutil
import subprocess
from pathlib import Path

import pytest

NODE = shutil.which("node")
FILES = sorted(Path(__file__).with_name("js").glob("*.test.js"))


@pytest.mark.skipif(not NODE, reason="there is no node on PATH")
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_module(path):
    done = subprocess.run(
        [NODE, "--test", "--test-reporter=spec", path], capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
