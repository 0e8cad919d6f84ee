"""GDREG_TEST_START_METHOD=spawn runs these tests as Windows and macOS start processes."""

import os

import pytest

from gdreg.check.marking import batch


@pytest.fixture(scope="module", autouse=True)
def start_method():
    with pytest.MonkeyPatch.context() as patch:
        method = os.environ.get("GDREG_TEST_START_METHOD", batch.START_METHOD)
        patch.setattr(batch, "START_METHOD", method)
        yield
