import numpy as np
import pytest

import gdreg
from gdreg import plot

DEGREES = [f"mpg ~ poly(hp, {degree})" for degree in (1, 2, 3, 10)]


def named(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


@pytest.mark.parametrize("ridges", [[10, 0, 0.01, 1000], [0, 1, 2, 3], [1e-6, 1, 1e6]])
def test_errors_by_penalty_are_in_order_and_in_view(mtcars, ridges):
    result = gdreg.cross_validate("mpg ~ .", mtcars, ridge=ridges)
    ax, table = plot.validation(result), result.table().sort_values("ridge")
    lines = named(ax)
    np.testing.assert_array_equal(lines["training"], table[["ridge", "train_mse"]])
    np.testing.assert_array_equal(lines["held out"], table[["ridge", "test_mse"]])
    np.testing.assert_array_equal(lines["best"], [[result.best.ridge, table.test_mse.min()]])
    assert all(ax.viewLim.contains(*point) for point in lines["held out"])
    band = ax.collections[0].get_paths()[0].vertices
    assert band[:, 1].max() == (table.test_mse + table.std_error).max()


def test_a_wild_model_does_not_flatten_the_others(mtcars):
    result = gdreg.cross_validate(DEGREES, mtcars)
    ax = plot.validation(result)
    assert [text.get_text() for text in ax.get_xticklabels()] == ["1", "2", "3", "10"]
    assert (ax.get_xlabel(), ax.get_yscale()) == ("mpg ~ poly(hp, n)", "log")
    assert ax.get_ylim()[1] < 1000 * result.best.test_mse < result.table().test_mse.max()
    assert "above the frame: 1." in " ".join(ax.texts[0].get_text().split())


def test_each_other_setting_has_its_pair_of_lines(mtcars):
    result = gdreg.learning_curve(DEGREES[:2], mtcars[::2], test=mtcars[1::2], ridge=[0, 1])
    ax, table = plot.validation(result), result.table()
    part = table[(table.model == DEGREES[1]) & (table.ridge == 1)]
    lines = named(ax)
    np.testing.assert_array_equal(lines["poly(hp, 2), λ = 1: held out"], part[["rows", "test_mse"]])
    assert len(lines) == 2 * 4 + 1
    assert not ax.collections  # one held-out set has no standard error
