import numpy as np
import pytest

import gdreg
from gdreg import InputError, plot


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def textbook(table, alpha, steps):
    X, y = np.c_[np.ones(len(table)), table.speed], table.dist.to_numpy()
    thetas = [np.zeros(2)]
    for _ in range(steps):
        thetas.append(thetas[-1] - alpha * X.T @ (X @ thetas[-1] - y) / len(y))
    return thetas, [np.mean((X @ theta - y) ** 2) / 2 for theta in thetas]


def test_a_students_path_is_drawn_with_the_optimum(cars):
    thetas, costs = textbook(cars[1], 0.001, 30)
    ax = plot.convergence(gdreg.Descent.from_path(thetas, *cars))
    curve, optimum = ax.lines
    np.testing.assert_allclose(curve.get_xydata(), np.c_[range(31), costs])
    assert optimum.get_ydata()[0] == pytest.approx(11353.52 / 100)  # R's deviance, over 2m
    assert legend(ax) == ["α = 0.001", "optimum J* = 113.5"]
    assert ax.get_xlabel() == "step"


def test_mixed_batch_sizes_are_drawn_by_passes(cars, descend):
    ax = plot.convergence([descend(*cars, epochs=3, batch_size=size) for size in (None, 1)])
    assert ax.get_xlabel().startswith("passes")
    np.testing.assert_allclose(ax.lines[0].get_xdata(), [0, 1, 2, 3])
    np.testing.assert_allclose(ax.lines[1].get_xdata(), np.arange(151) / 50)


def test_a_batch_run_holds_level_until_its_first_update():
    wine = "quality ~ alcohol", gdreg.load("wine_red")
    batch = gdreg.gradient_descent(*wine)
    ax = plot.convergence(batch, gdreg.gradient_descent(*wine, batch_size=1))
    corners = [[0, batch.costs[0]], [1, batch.costs[0]], [1, batch.costs[1]]]
    np.testing.assert_allclose(ax.lines[0].get_path().vertices[:3], corners)
    assert ax.get_xscale() == "symlog"
    assert {0, 1} <= set(ax.get_xticks())


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("alpha", [0.008, 10.0])
def test_a_diverging_run_leaves_the_frame_and_flattens_nothing(cars, descend, alpha, log):
    good, bad = (descend(*cars, alpha=rate, steps=500) for rate in (0.001, alpha))
    ax = plot.convergence(good, bad, log=log, labels=["good", "bad"])
    ax.figure.canvas.draw()
    top = ax.get_ylim()[1]
    assert top < good.costs[0] * (200 if log else 2)
    (line,) = [line for line in ax.lines if line.get_label() == "bad (diverged)"]
    assert line.get_ydata()[-1] > top
    (word,) = [text for text in ax.texts if text.get_text() == "diverged"]
    assert word.xy[1] == pytest.approx(top)


def test_a_lone_explosion_is_shown_on_a_log_scale(cars, descend):
    ax = plot.convergence(descend(*cars, alpha=1.0, steps=50))
    assert ax.get_yscale() == "log"
    np.testing.assert_allclose(ax.lines[0].get_ydata()[:6], textbook(cars[1], 1.0, 5)[1])
    assert ax.lines[0].get_ydata()[5] < ax.get_ylim()[1]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"momentum": 0.8, "start": [5, 1, 0]},
        {"method": "nesterov", "loss": "mse", "ridge": 4.0, "weights": "qsec"},
    ],
)
def test_the_predicted_curve_is_the_whole_run(mtcars, options):
    run = gdreg.gradient_descent("mpg ~ wt + hp", mtcars, alpha=0.1, scale=True, **options)
    ax = plot.convergence(run, log=True)
    (_, excess), (x, predicted) = (line.get_data() for line in ax.lines)
    assert excess[3] == pytest.approx(run.costs[3] - gdreg.compare(run).least_cost)
    assert excess[-1] < 1e-15  # beyond what subtracting costs could show
    np.testing.assert_array_equal(x, run.steps)
    np.testing.assert_allclose(predicted, excess, rtol=1e-4, atol=1e-18)


def test_the_predicted_rate_is_the_slope_of_the_tail(mtcars):
    ax = plot.convergence(
        gdreg.gradient_descent("mpg ~ wt + hp", mtcars, alpha=0.3, scale=True), log=True
    )
    excess = ax.lines[0].get_ydata()
    assert legend(ax)[1].endswith(f"× {excess[61] / excess[60]:.2g} a step")


def test_long_runs_are_thinned_to_true_points(cars):
    run = gdreg.gradient_descent(*cars, alpha=1e-4, steps=10**6)
    ax = plot.convergence(run)
    x, y = ax.lines[0].get_data()
    assert len(x) <= 1200
    assert (x[0], x[-1], ax.get_xlabel()) == (0, 10**6, "step (log scale)")
    np.testing.assert_array_equal(y, run.costs[run.steps.searchsorted(x)])


@pytest.mark.parametrize("formula", ["mpg ~ wt", "mpg ~ .", "scale(mpg) ~ scale(wt)"])
@pytest.mark.parametrize("scale", [False, True])
def test_four_rates_are_picked_from_the_curvature(mtcars, formula, scale):
    ax = plot.learning_rates(formula, mtcars, scale=scale)
    fates = [label.split(": ")[1].split(",")[0] for label in legend(ax)[:4]]
    assert fates == ["too small", "good", "oscillates", "diverges"]
    small, good, _, diverging = (line.get_ydata() for line in ax.lines[:4])
    assert good[-1] < small[-1] < small[0] < ax.get_ylim()[1] < diverging[-1]


def test_given_rates_are_run_as_given_and_labelled_by_outcome(cars):
    ax = plot.learning_rates(*cars, alphas=[0.1, 0.007, 1e-5], steps=20)
    assert legend(ax)[:3] == ["α = 0.1: diverges", "α = 0.007: oscillates", "α = 10⁻⁵: too small"]
    np.testing.assert_allclose(ax.lines[1].get_ydata(), textbook(cars[1], 0.007, 20)[1])
    assert ax.collections[1].get_offsets()[:, 0].tolist() == list(range(1, 21, 2))


def test_features_that_no_rate_suits_are_scaled():
    x, y = [1e200, 2e200, 4e200], [1, 2, 3]
    assert any("Scaled" in text.get_text() for text in plot.learning_rates(x, y).texts)
    with pytest.raises(InputError, match="scale=True"):
        plot.learning_rates(x, y, scale=False)


@pytest.mark.parametrize("alphas", [[], [-1], ["fast"], [float("nan")]])
def test_bad_rates_are_refused(cars, alphas):
    with pytest.raises(InputError, match="alphas"):
        plot.learning_rates(*cars, alphas=alphas)


def test_each_method_is_named_with_a_rate_only_if_it_has_one(cars, descend):
    def halved(gradient, state, alpha):
        return -alpha * gradient / 2, None

    methods = ["gd", "adam", halved]
    runs = [descend(*cars, method=method, alpha=0.001, steps=9) for method in methods]
    runs += [
        descend(*cars, method=name, scale=False) for name in ("line_search", "conjugate_gradient")
    ]
    assert legend(plot.convergence(runs, log=True)) == [
        "plain descent, α = 0.001",
        "predicted; in the long run, halves in 3,400 steps",
        "Adam, α = 0.001",
        "halved, α = 0.001",
        "line search",
        "conjugate gradient",
    ]


def test_runs_with_different_costs_each_have_their_optimum(cars):
    runs = [
        gdreg.gradient_descent(*cars, loss=loss, alpha=1e-5, steps=9) for loss in ("mse", "sse")
    ]
    assert legend(plot.convergence(runs)) == [
        "α = 10⁻⁵, MSE", "α = 10⁻⁵, SSE", "optimum J* = 227.1", "optimum J* = 11,350",
    ]  # fmt: skip


@pytest.mark.parametrize("log", [False, True])
def test_a_noisy_cost_is_faint_with_its_running_mean_and_floor(log):
    wine = "quality ~ alcohol", gdreg.load("wine_red")
    run = gdreg.gradient_descent(*wine, alpha=0.02, scale=True, batch_size=1, epochs=5, loss="mse")
    result = gdreg.compare(run)
    base = result.least_cost if log else 0
    cost, mean, floor = plot.convergence(run, log=log).lines[:3]
    assert cost.get_alpha() < 0.3
    assert mean.get_alpha() is None
    for step, height in mean.get_xydata():
        near = np.abs(run.steps - step) <= min(step / 5, 7995 / 20)
        assert base + height == pytest.approx(run.costs[near].mean())
    assert base + floor.get_ydata()[0] == pytest.approx(result.least_cost + result.noise_floor)


def test_no_floor_is_marked_where_none_is_known(cars):
    run = gdreg.gradient_descent(*cars, alpha=0.02, scale=True, batch_size=1, epochs=5)
    assert not any("floor" in name for name in legend(plot.convergence(run)))


@pytest.mark.parametrize("formula", [True, False])
def test_held_out_cost_is_drawn_with_the_step_to_stop_at(mtcars, formula):
    train, test = mtcars[::2], mtcars[1::2]
    X, y = test.drop(columns="mpg"), test.mpg
    data = ("mpg ~ .", train) if formula else (train.drop(columns="mpg"), train.mpg)
    run = gdreg.gradient_descent(*data, alpha=0.05, scale=True, steps=900, loss="mse", ridge=0.01)
    ax = plot.convergence(run, test=test if formula else (X, y))
    expected = np.mean((run.thetas @ np.c_[np.ones(16), X].T - y.to_numpy()) ** 2, axis=1)
    best = expected.argmin()
    training, held_out, _, star = ax.lines
    np.testing.assert_allclose(training.get_ydata(), run.costs)
    np.testing.assert_allclose(held_out.get_ydata(), expected)
    np.testing.assert_allclose(star.get_xydata(), [[best, expected[best]]])
    assert 0 < best < 900
    assert legend(ax)[-1].startswith(f"stop at step {best}:")
    assert ax.viewLim.contains(best, expected[best]) and ax.viewLim.contains(900, run.costs[-1])


def test_no_early_stop_is_advised_for_rounding(cars):
    ax = plot.convergence(gdreg.gradient_descent(*cars, steps=500), test=cars[1])
    assert "least at the last step" in legend(ax)[-1]
