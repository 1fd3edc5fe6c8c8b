import json
from pathlib import Path

import pytest

from rlike import par


@pytest.fixture(scope="session")
def r():
    """What R drew: see record.R."""
    return json.loads(Path(__file__).with_name("drawn_by_r.json").read_text())


@pytest.fixture(autouse=True)
def _restore_par():
    before = par(no_readonly=True)
    yield
    par(before)
