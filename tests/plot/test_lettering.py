"""Ticks, titles and labels say what is so, and give way to matplotlib's usual calls."""

import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy.ndimage import binary_dilation

import gdreg
from gdreg import plot
from gdreg.plot.names import distinct

X, Z, NOISE = np.random.default_rng(0).normal(size=(3, 135))
HOUSES = np.c_[85 + 25 * X, Z], 3.2e5 + 7e4 * X - 1.3e4 * Z + 2.5e4 * NOISE


def ticks(axis):
    axis.figure.canvas.draw()
    return [text.get_text() for text in axis.get_ticklabels()]


def titles(ax):
    return [title for title in map(ax.get_title, ("left", "center", "right")) if title]


@pytest.mark.parametrize(
    "names",
    [
        ["Physiotherapy", "Physiology", "Physics"],
        [f"{'a' * 20}{i}{'z' * 20}" for i in range(12)],
        ["very good", "very good indeed"],
        ["a b", "a  b"],
    ],
)
@pytest.mark.parametrize("most", [5, 8, 18])
def test_shortened_names_differ(names, most):
    cut = distinct(names, most)
    assert len(set(cut)) == len(names)
    assert max(map(len, cut)) <= most


@pytest.mark.parametrize(("base", "unit"), [(1e9, 1), (-1e11, 1), (1, 1e-11), (3e5, 1e5)])
def test_each_tick_reads_as_its_value_on_both_axes(base, unit):
    values = base + unit * np.array([0, 0.2, 0.3, 0.6])
    ax = plot.fit(gdreg.lm(np.c_[[1, 2, 3, 4], [0, 1, 1, 0]], values))
    for axis in (ax.xaxis, ax.yaxis):
        words = ticks(axis)
        read = [float(word.replace(",", "").replace("−", "-")) for word in words]
        assert len(read) > 1
        np.testing.assert_allclose(read, axis.get_ticklocs(), rtol=0, atol=unit / 1000)
        assert all(("," in word) == (abs(base) > 1e4) for word in words)


def test_ticks_take_the_usual_calls():
    ax = plot.fit(gdreg.lm(X, 1e9 * NOISE))
    before = len(ticks(ax.xaxis))
    ax.locator_params(nbins=2)
    assert len(ticks(ax.xaxis)) < before
    assert "×10⁹" in "".join(ticks(ax.yaxis))
    ax.ticklabel_format(style="plain")
    assert all(word == "0" or word.endswith(",000,000") for word in ticks(ax.yaxis))
    ax.ticklabel_format(style="sci", scilimits=(0, 0), axis="y")
    assert max(map(len, ticks(ax.yaxis))) < 5
    assert ax.yaxis.get_offset_text().get_text() == "1e9"


@pytest.mark.parametrize("place", [{}, {"loc": "left"}, {"loc": "center"}, {"loc": "right"}])
def test_your_title_replaces_the_heading_and_clears_the_note(cars, place):
    fit = gdreg.lm(*cars)
    after, before = pickle.loads(pickle.dumps(plot.fit(fit))), plt.subplots()[1]
    assert titles(after) == ["Data and fit"]
    assert "set_title" not in vars(after)
    mine = [after.set_title("Mine", **place), before.set_title("Mine", **place)]
    for ax, title in zip([after, plot.fit(fit, ax=before)], mine, strict=True):
        ax.figure.canvas.draw()
        assert titles(ax) == ["Mine"]
        assert title.get_window_extent().y0 >= ax.texts[-1].get_window_extent().y1 - 1
        assert title.get_window_extent().x0 >= ax.bbox.x0 - 1
    assert mine[0].get_window_extent().y1 <= after.figure.bbox.y1


def test_a_wrapped_title_leaves_no_word_alone():
    run = gdreg.gradient_descent(*HOUSES)
    for width in np.arange(2, 3.2, 0.1):
        ax = plot.contour(run, ax=plt.subplots(figsize=(width, 3))[1])
        (title,) = titles(ax)
        assert all(" " in line for line in title.splitlines())


@pytest.mark.parametrize("style", ["print", "slides"])
def test_a_surfaces_ticks_keep_clear_of_its_names(style):
    ax = plot.surface(gdreg.gradient_descent(HOUSES[0][:, 0], HOUSES[1]), style=style)
    ax.tick_params(labelcolor="#ff0000")
    for axis in (ax.xaxis, ax.yaxis, ax.zaxis):
        axis.label.set_color("#00ff00")
    ax.figure.canvas.draw()
    red, green, blue, _ = np.asarray(ax.figure.canvas.buffer_rgba()).astype(int).T
    numbers, names = (red - green > 120) & (blue < 99), (green - red > 120) & (blue < 99)
    assert numbers.any() and names.any()
    assert not (binary_dilation(names, iterations=6) & numbers).any()


@pytest.mark.parametrize("size", [3, 4, 5, 6])
def test_no_contour_label_lies_under_the_start_or_the_optimum(size):
    _, ax = plt.subplots(figsize=(size + 1, size))
    plot.contour(gdreg.gradient_descent(*HOUSES), ax=ax, style="slides").figure.canvas.draw()
    boxes = [t.get_window_extent() for t in ax.texts if t.get_visible() and t.get_gid() != "note"]
    assert boxes
    for mark in ax.lines[-2:]:
        assert not mark.get_window_extent().count_overlaps(boxes)


@pytest.mark.parametrize("miss", [1, 2, 2.5, 3, 4, 9])
def test_cooks_distance_is_in_view_when_the_note_names_it(miss):
    y = np.append(miss, (-1.0) ** np.arange(99))  # the largest distance runs from 0.02 to 0.9
    ax = plot.diagnostics(gdreg.lm(np.arange(100), y)).axes[3]
    assert any("Cook's" in text.get_text() for text in ax.texts)
    curves = [line.get_xydata() for line in ax.lines if line.get_label().startswith("Cook")]
    assert ax.viewLim.count_contains(np.vstack(curves)) > 5


def test_a_single_theta_is_called_what_it_is(cars):
    guess = gdreg.Descent.from_path([[0, 3]], *cars)
    for run, name in [(guess, "given θ"), (gdreg.gradient_descent(*cars, steps=0), "starting θ")]:
        assert plot.fit(run).get_legend().get_texts()[0].get_text() == name
    figure = plot.overview(guess)
    assert figure.get_suptitle() == "dist ~ speed  (given θ)"
    assert figure.axes[1].lines[0].get_marker() == "o"


@pytest.mark.parametrize("figure", ["fit", "contour", "surface"])
@pytest.mark.parametrize("places", [[], list(range(10))])
def test_ticks_placed_by_hand_are_kept(figure, places, cars):
    ax = plt.figure().add_subplot(projection="3d" if figure == "surface" else None)
    ax.set_yticks(places)
    ax.xaxis.set_major_locator(every_five := plt.MultipleLocator(5))
    getattr(plot, figure)(gdreg.gradient_descent(*cars), ax=ax).figure.canvas.draw()
    assert list(ax.get_yticks()) == places
    assert ax.xaxis.get_major_locator() is every_five


def test_a_fit_can_be_drawn_on_a_log_scale(cars):
    ax = plt.figure().add_subplot(xscale="log")
    assert "10" in ticks(plot.fit(gdreg.lm(*cars), ax=ax).xaxis)
