import subprocess
import sys

import numpy as np
import pytest

import gdreg
from gdreg.plot import geometry, thinning


def test_geometry_and_the_package_load_without_matplotlib():
    code = "import sys, gdreg.plot.geometry; assert 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("size, offset", [(1, 0), (1, 10), (1000, 2000), (1e-6, 0), (1, 1e4)])
def test_rings_are_contours_of_the_cost_and_some_cross_the_frame(size, offset):
    rng = np.random.default_rng(0)
    z = rng.normal(size=30)
    x, y = offset + size * z, 3 + 2 * z + rng.normal(size=30)
    run = gdreg.gradient_descent(x, y)
    plane = geometry.plane_through(run, scaled=False)
    frame = geometry.frame_around(plane, run.thetas)
    assert frame.holds(np.vstack([run.thetas, np.polyfit(x, y, 1)[::-1]])).all()
    levels = geometry.contour_levels(plane, frame)
    rings = [geometry.ring(plane, frame, level) for level in levels]
    assert sum(frame.holds(ring).any() for ring in rings) >= 7
    for level, ring in zip(levels, rings, strict=True):
        costs = [np.mean((a + b * x - y) ** 2) / 2 for a, b in ring]
        np.testing.assert_allclose(costs, plane.least + level, rtol=1e-6)


def test_of_many_optima_the_one_that_descent_heads_for_is_marked():
    x = np.arange(6.0)
    run = gdreg.gradient_descent(np.c_[x, 2 * x], 1 + 5 * x, alpha=0.01, start=[0, 1, -1])
    np.testing.assert_allclose(geometry.optimum_of(run)[0], run.theta, atol=1e-6)


def test_a_path_is_cut_where_it_first_leaves():
    frame = geometry.Frame(np.zeros(2), np.ones(2), True)
    path, left = geometry.until_exit(np.array([[0.5, 0.5], [2.5, 1.5], [0.1, 0.1]]), frame)
    assert left
    assert path.tolist() == [[0.5, 0.5], [1.0, 0.75]]


@pytest.mark.parametrize("most", [2, 3, 60])
def test_spaced_entries_run_from_first_to_last_without_repeats(most):
    steps = np.unique(np.geomspace(1, 1e12, 500).astype(np.int64)) - 1
    chosen = thinning.spaced(steps, most)
    assert (len(chosen), chosen[0], chosen[-1]) == (most, 0, len(steps) - 1)
    assert (np.diff(chosen) > 0).all()


def test_thinning_keeps_spikes_and_outliers():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    y[[54_321, 777]] = 30, 15
    for kept in (thinning.outline(y), thinning.scattered(x, y)):
        assert {54_321, 777} <= set(kept)
        assert len(kept) <= 5004


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("cost", [{}, {"loss": "sse", "ridge": 3.0, "weights": "qsec"}])
def test_stable_descent_never_climbs_the_principal_plane(mtcars, scale, cost):
    data, options = ("mpg ~ wt + hp", mtcars), {"scale": scale, **cost}
    shape = gdreg.curvature(*data, **options)
    run = gdreg.gradient_descent(*data, alpha=0.9 * shape.alpha_limit, steps=60, **options)
    plane = geometry.make_plane(run.problem, run.objective)
    heights = plane.least + plane.excess(plane.project(run.thetas))
    assert (np.diff(heights) < 0).all()
    assert (heights <= run.costs * (1 + 1e-12)).all()
    np.testing.assert_allclose(np.diag(plane.R) ** 2, [shape.mu, shape.L])
    for names in (None, ("hp", "wt")):
        plane, point = geometry.make_plane(run.problem, run.objective, names), np.array([2, -0.5])
        theta = plane.objective.to_raw(plane.origin + plane.basis @ point)
        np.testing.assert_allclose(plane.project(theta), point)
        assert gdreg.cost(theta, *data, **cost) == pytest.approx(plane.least + plane.excess(point))
