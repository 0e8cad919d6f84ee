import pytest
from check.classroom import SOLUTION, write


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The instructor's folder, with a solution worth 1.5 + 4."""
    monkeypatch.chdir(write(tmp_path, {"solution.py": SOLUTION}))
    return tmp_path
