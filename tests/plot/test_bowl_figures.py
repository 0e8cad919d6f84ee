import matplotlib.pyplot as plt
import numpy as np
import pytest

import gdreg
from gdreg import InputError, plot


def line(ax, label):
    (found,) = [each for each in ax.lines if each.get_label().startswith(label)]
    return found


def note(ax):
    return " ".join(" ".join(text.get_text() for text in ax.texts).split())


def rings(ax):
    return next(each for each in ax.collections if each.get_gid() == "contours").get_segments()


def in_view(ax, points):
    ax.figure.canvas.draw()
    return all(ax.viewLim.contains(*point) for point in points)


@pytest.mark.parametrize("panels", [None, {}, {"sharex": True, "sharey": True}])
def test_steps_cross_the_contours_at_right_angles_on_the_page(mtcars, panels):
    run = gdreg.gradient_descent("mpg ~ wt", mtcars, alpha=0.15, steps=100)
    ax = plot.contour(run, ax=None if panels is None else plt.subplots(1, 2, **panels)[1][0])
    np.testing.assert_array_equal(line(ax, "α").get_xydata(), run.thetas)
    np.testing.assert_allclose(line(ax, "optimum").get_xydata(), [[37.2851, -5.3445]], rtol=1e-4)
    assert in_view(ax, [*run.thetas, (37.2851, -5.3445)])
    X = np.c_[np.ones(32), mtcars.wt]
    gradient = X.T @ (X @ run.thetas[5] - mtcars.mpg.to_numpy())
    tangent = run.thetas[5] + [-gradient[1], gradient[0]]
    here, onward, along = ax.transData.transform([*run.thetas[5:7], tangent])
    step, side = onward - here, along - here
    assert abs(step @ side) < 0.01 * np.hypot(*step) * np.hypot(*side)
    assert "distorted" not in note(ax)


def test_unequal_axes_are_owned_up_to():
    run = gdreg.gradient_descent([900, 2000, 4000], [2e5, 3e5, 6e5], alpha=1e-7, steps=50)
    ax = plot.contour(run)
    assert ax.get_aspect() == "auto"
    assert "right angles are distorted" in note(ax)


def test_a_scaled_run_can_be_shown_in_either_coordinates(cars):
    run, table = gdreg.gradient_descent(*cars), cars[1]
    ax = plot.contour(run)
    end = [table.dist.mean(), 3.932409 * table.speed.std(ddof=0)]
    np.testing.assert_allclose(line(ax, "α").get_xydata()[-1], end, rtol=1e-6)
    assert ax.get_ylabel() == "θ₁: speed (scaled)"
    raw = plot.contour(run, scaled=False)
    np.testing.assert_array_equal(line(raw, "α").get_xydata(), run.thetas)
    assert "Steps taken on scaled features" in note(raw)


def test_many_coefficients_give_a_named_plane_through_the_optimum(mtcars):
    run = gdreg.gradient_descent("mpg ~ wt + hp + qsec", mtcars, steps=50)
    ax = plot.contour(run, coefficients=("qsec", "wt"), scaled=False)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("θ₃: qsec", "θ₁: wt")
    assert "other 2 coefficients held there. Paths are projections" in note(ax)
    np.testing.assert_array_equal(line(ax, "α").get_xydata(), run.thetas[:, [3, 1]])
    X, y = np.c_[np.ones(32), mtcars[["wt", "hp", "qsec"]]], mtcars.mpg.to_numpy()
    best = np.linalg.lstsq(X, y, rcond=None)[0]
    for ring in rings(ax):
        thetas = np.tile(best, (len(ring), 1))
        thetas[:, [3, 1]] = ring
        costs = np.mean((thetas @ X.T - y) ** 2, axis=1)
        np.testing.assert_allclose(costs, costs[0])


def test_contour_labels_give_the_cost_where_they_stand(cars):
    ax, table = plot.contour(gdreg.gradient_descent(*cars, alpha=0.001, steps=9)), cars[1]
    ax.figure.canvas.draw()
    labels = [text for text in ax.texts if text.get_visible() and text.get_text()]
    assert len(labels) >= 3
    for label in labels:
        cost = np.mean((label.xy[0] + label.xy[1] * table.speed - table.dist) ** 2) / 2
        assert float(label.get_text().replace(",", "")) == pytest.approx(cost)


def test_a_diverging_path_leaves_the_frame_once(cars, descend):
    run = descend(*cars, alpha=0.009, steps=2000)
    ax = plot.contour(run)
    path = line(ax, "α").get_xydata()
    np.testing.assert_array_equal(path, run.thetas[: len(path)])
    assert in_view(ax, path[:-1])
    assert np.ptp(ax.get_xlim()) < 100
    assert "diverged" in note(ax)


@pytest.mark.parametrize("own", [False, True])
def test_a_stochastic_path_is_thinned_and_goes_under_the_contours(cars, own):
    run = gdreg.gradient_descent(*cars, batch_size=1)
    ax = plot.contour(gdreg.Descent.from_path(run.thetas, *cars) if own else run)
    path = line(ax, "own path" if own else "stochastic")
    assert len(path.get_xdata()) == 200
    assert path.get_zorder() < ax.collections[1].get_zorder()


def test_one_coefficient_is_drawn_on_its_parabola(cars):
    run = gdreg.gradient_descent("dist ~ speed - 1", cars[1], alpha=0.001, steps=9)
    path = line(plot.contour(run), "α").get_xydata()
    np.testing.assert_allclose(path, np.c_[run.thetas, run.costs])
    with pytest.raises(InputError, match="two coefficients"):
        plot.surface(run)


def test_the_path_lies_on_the_surface(cars):
    run = gdreg.gradient_descent(*cars, alpha=0.001, steps=20)
    path = np.transpose(line(plot.surface(run), "α").get_data_3d())
    np.testing.assert_allclose(path, np.c_[run.thetas, run.costs])


@pytest.mark.parametrize("names", ["speed", ("speed", "speed"), ("speed", "mass"), (0, 1)])
def test_wrong_names_are_answered_with_the_real_ones(cars, names):
    with pytest.raises(InputError, match=r"\(Intercept\) and speed"):
        plot.contour(gdreg.gradient_descent(*cars), coefficients=names)


def test_runs_must_share_their_data_but_not_its_form(cars):
    run, table = gdreg.gradient_descent(*cars), cars[1]
    ax = plot.contour(run, gdreg.gradient_descent(table.speed[::-1], table.dist[::-1]))
    np.testing.assert_allclose(ax.lines[0].get_xydata(), ax.lines[1].get_xydata())
    for x, y in [(table.speed + 1, table.dist), (table.speed, 2 * table.dist)]:
        with pytest.raises(InputError, match="Runs 1 and 2 differ"):
            plot.contour(run, gdreg.gradient_descent(x, y))


def test_by_default_many_coefficients_go_on_the_principal_directions(mtcars):
    run = gdreg.gradient_descent("mpg ~ wt + hp", mtcars, alpha=7e-5, steps=300)
    ax = plot.contour(run)
    X, y = np.c_[np.ones(32), mtcars[["wt", "hp"]]], mtcars.mpg.to_numpy()
    curvatures, vectors = np.linalg.eigh(X.T @ X / 32)
    errors = (run.thetas - np.linalg.lstsq(X, y, rcond=None)[0]) @ vectors[:, [0, -1]]
    np.testing.assert_allclose(np.abs(line(ax, "α").get_xydata()), np.abs(errors), atol=1e-7)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("flattest direction", "steepest direction")
    assert f"valley is {round(np.sqrt(curvatures[-1] / curvatures[0]), -1):.0f} times" in note(ax)


def test_a_start_that_the_plane_hides_is_owned_up_to():
    run = gdreg.gradient_descent("quality ~ .", gdreg.load("wine_red"), steps=5)
    assert "under 1% of the start's excess cost" in note(plot.contour(run))


def test_data_alone_gives_the_contours_of_the_callers_cost(cars):
    x, y = cars[1].speed.to_numpy(), cars[1].dist.to_numpy()
    w = x / 100
    options = {"loss": "sse", "ridge": 300, "weights": w}
    ax = plot.contour(x, y, **options)
    ax.figure.canvas.draw()
    labels = [text for text in ax.texts if text.get_visible() and text.get_gid() != "note"]
    assert len(labels) >= 3
    for label in labels:
        a, b = label.xy
        cost = w @ (a + b * x - y) ** 2 + 300 * b**2
        assert float(label.get_text().replace(",", "")) == pytest.approx(cost)
    assert "sum of squared errors, weighted, with a ridge penalty of 300" in note(ax)
    assert [each.get_label() for each in ax.lines] == ["optimum"]
    (a, b, height) = np.ravel(line(plot.surface(x, y, **options), "optimum").get_data_3d())
    X = np.c_[np.ones(50), x]
    np.testing.assert_allclose(
        [a, b], np.linalg.solve(X.T * w @ X + np.diag([0, 300]), X.T * w @ y)
    )
    assert height == pytest.approx(w @ (a + b * x - y) ** 2 + 300 * b**2)
