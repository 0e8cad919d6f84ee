import warnings

import matplotlib.pyplot as plt
import pytest

import gdreg

plt.switch_backend("agg")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def descend():
    """gradient_descent, for runs that may diverge on purpose."""

    def run(*data, **options):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", gdreg.DescentWarning)
            return gdreg.gradient_descent(*data, **options)

    return run


@pytest.fixture(scope="session")
def cars():
    return "dist ~ speed", gdreg.load("cars")


@pytest.fixture(scope="session")
def mtcars():
    return gdreg.load("mtcars")
