import signal
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import credence

# A shell's background job starts with Ctrl-C ignored, and the tests that send it would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Each test works in an empty folder, which is also that for temporary files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.fixture
def trial():
    """Simulated: 12 people over 8 days."""
    random = np.random.default_rng(1)
    person, day = np.divmod(np.arange(96), 8)
    score = 10 + random.normal(size=12)[person] + 0.5 * day + random.normal(size=96)
    return pd.DataFrame({"person": [f"p{number}" for number in person], "day": day, "score": score,
                         "treated": person % 2 == 0})


@pytest.fixture
def command():
    def call(*arguments, text=None):
        program = Path(credence.__file__).parent / "bin/credence"
        return subprocess.run([program, *arguments], input=text, capture_output=True, text=True, check=False)
    return call
