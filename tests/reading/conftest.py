import pytest


@pytest.fixture
def save(tmp_path):
    """Write text (exactly as given, line ends too) or bytes, and return the path."""

    def save(content, encoding="utf-8", name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
