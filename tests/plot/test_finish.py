"""What holds for every figure: it is legible, quiet, small, and leaves matplotlib as it was."""

import io
import pickle
from itertools import combinations

import IPython
import matplotlib as mpl
import matplotlib.pyplot as plt
import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from PIL import Image

import gdreg
from gdreg import InputError, plot

X, NOISE = np.random.default_rng(0).normal(size=(2, 30))
Y = 2 + 3 * X + NOISE
RUNS = {
    "one feature": (("quality ~ alcohol", gdreg.load("wine_red")), {"alpha": 0.01, "steps": 1500}),
    "many features": (("mpg ~ .", gdreg.load("mtcars")), {}),
    "diverged": ((X + 5, Y), {"alpha": 1.0}),
    "stochastic": ((X, Y), {"batch_size": 1, "epochs": 20}),
    "badly scaled": ((2500 + 800 * X, 1e5 * Y), {"alpha": 1e-7, "steps": 999}),
    "house prices": ((np.c_[X, X**2], 4.5e5 + 4e4 * Y), {"batch_size": 1}),
    "timestamps": ((1.7e9 + 1e4 * X, Y), {}),
    "tiny": ((1e-200 * X, Y), {"alpha": 0.1, "steps": 20}),
    "not unique": ((np.full(30, 2.0), Y), {}),
    "Adam with ridge": (
        ("mpg ~ wt * factor(cyl)", gdreg.load("mtcars")),
        {"method": "adam", "loss": "sse", "ridge": 3, "ridge_scaled": True, "weights": "qsec"},
    ),
    "no steps, perfect": (([1, 2], [0, 0]), {"steps": 0}),
}


def clashes(figure, monkeypatch):
    """Each text that is cut off, and each pair that overlaps."""
    boxes, draw = {}, Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            boxes[text] = Text.get_window_extent(text, renderer).padded(-1)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.canvas.draw()
    assert len(boxes) > 5
    cut = [
        t for t, box in boxes.items() if (box.min < 0).any() or (box.max > figure.bbox.max).any()
    ]
    return cut + [(a, b) for a, b in combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]


@pytest.mark.parametrize("kind", RUNS)
def test_no_label_overlaps_or_is_cut_off(kind, descend, monkeypatch):
    data, options = RUNS[kind]
    style = "slides" if kind in ("many features", "diverged") else "print"
    assert not clashes(plot.overview(descend(*data, **options), style=style), monkeypatch)
    assert not clashes(plot.diagnostics(gdreg.lm(*data), style=style), monkeypatch)


@pytest.mark.parametrize("kind", ["many features", "diverged", "house prices", "no steps, perfect"])
def test_no_label_of_a_single_panel_overlaps_or_is_cut_off(kind, descend, monkeypatch):
    data, options = RUNS[kind]
    run, test = descend(*data, **options), data[1] if isinstance(data[0], str) else data
    validation = gdreg.cross_validate(*data, folds=2, ridge=[0, 1e-5, 1, 100])
    for ax in (
        plot.convergence(run, test=test, style="slides"),
        plot.coefficients(run),
        plot.directions(run, style="slides"),
        plot.validation(validation, style="slides"),
        plot.coefficients(validation),
    ):
        assert not clashes(ax.figure, monkeypatch)


def test_on_a_dark_page_nothing_is_white_and_all_text_is_light(cars, tmp_path):
    run = gdreg.gradient_descent(*cars, alpha=0.1, scale=True, steps=20)
    own = plt.figure(facecolor="#102030").add_subplot(facecolor="#102030")
    with plt.style.context("dark_background"):
        movie = plot.animate(run, frames=2)
        figures = [plot.overview(run), plot.surface(run).figure, plot.diagnostics(gdreg.lm(*cars))]
    for figure in [*figures, plot.contour(run, ax=own).figure]:
        figure.canvas.draw()
        assert (np.asarray(figure.canvas.buffer_rgba())[..., :3].min(axis=2) > 200).mean() < 0.02
        for ax in figure.axes:
            texts = [ax.title, ax.xaxis.label, *ax.get_yticklabels(), *ax.texts]
            texts += ax.get_legend().get_texts() if ax.get_legend() else []
            assert all(min(to_rgb(text.get_color())) > 0.6 for text in texts)
    movie.save(tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        assert gif.convert("RGB").getpixel((0, 0)) == (0, 0, 0)


@pytest.mark.parametrize("style", ["print", "slides"])
def test_long_legends_fit(cars, descend, monkeypatch, style):
    runs = [descend(*cars, alpha=a, steps=99, momentum=0.5) for a in (1e-4, 1e-3, 0.02, 0.03)]
    for ax in (
        plot.contour(*runs, style=style),
        plot.convergence(*runs, log=True, style=style),
        plot.learning_rates(X, Y + 1e9, style=style),
    ):
        assert not clashes(ax.figure, monkeypatch)


@pytest.mark.parametrize("width", [2.2, 6.4])
@pytest.mark.parametrize("pattern", ["Department of {}", "{} and its many applications", "{}"])
def test_levels_stay_distinct_and_readable(pattern, width, monkeypatch):
    subjects = ["Economics", "Genetics", "Linguistics", "Mathematics", "Physics", "Statistics"]
    table = pd.DataFrame({"g": [pattern.format(subject) for subject in subjects] * 5, "y": Y})
    _, ax = plt.subplots(figsize=(width, 4.5), layout="constrained")
    plot.fit(gdreg.lm("y ~ g", table), ax=ax).ticklabel_format(style="plain")
    found, texts = clashes(ax.figure, monkeypatch), ax.get_xticklabels()
    assert all(subject in text.get_text() for subject, text in zip(subjects, texts, strict=True))
    if texts[0].get_rotation() == 45:  # the upright boxes round slanting lines do overlap
        gap = np.ptp(ax.transData.transform([(0, 0), (1, 0)])[:, 0]) * 72 / ax.figure.dpi
        assert gap / np.sqrt(2) > texts[0].get_fontsize()
        found = [pair for pair in found if not set(np.atleast_1d(pair)) <= set(texts)]
    assert not found


def test_names_stay_text():
    name, response = "_cost in $ per $x^", "$\\frac{$ 价"
    data = pd.DataFrame({name: X}), pd.Series(Y, name=response)
    run = gdreg.gradient_descent(*data)
    fit = gdreg.lm(*(part.rename(index=lambda i: f"${i}^$") for part in data))
    plot.diagnostics(fit).canvas.draw()  # as mathematics, these names would not parse
    plot.surface(run).figure.canvas.draw()
    figure = plot.overview(run)
    figure.canvas.draw()
    assert figure.axes[0].get_xlabel() == name
    ax = plot.convergence(run, labels=[name])
    ax.figure.canvas.draw()
    assert ax.get_legend().get_texts()[0].get_text() == name


def test_runs_differ_in_more_than_colour(cars):
    runs = [gdreg.gradient_descent(*cars, alpha=k * 1e-4, steps=9) for k in range(1, 6)]
    lines = plot.convergence(*runs).lines[:5]
    assert len({line.get_color() for line in lines}) == 5
    assert len({line.get_marker() for line in lines}) == 5


def test_slides_are_larger_and_no_setting_changes(cars, monkeypatch):
    monkeypatch.setattr(plt, "show", lambda *_, **__: pytest.fail("show was called"))
    before, run = dict(mpl.rcParams), gdreg.gradient_descent(*cars)
    small, large = (plot.convergence(run, style=style) for style in ("print", "slides"))
    assert dict(mpl.rcParams) == before
    assert large.xaxis.label.get_size() > 1.5 * small.xaxis.label.get_size()
    assert large.get_yticklabels()[-1].get_size() > 1.5 * small.get_yticklabels()[-1].get_size()
    assert large.lines[0].get_linewidth() > 1.5 * small.lines[0].get_linewidth()


def test_given_axes_are_used_and_figures_pickle(cars):
    run = gdreg.gradient_descent(*cars)
    figure, axes = plt.subplots(1, 3)
    for ax, draw in zip(axes, (plot.fit, plot.convergence, plot.contour), strict=True):
        assert draw(run, ax=ax) is ax
    assert plt.get_fignums() == [figure.number]
    copy = pickle.loads(pickle.dumps(figure))
    np.testing.assert_array_equal(copy.axes[1].lines[0].get_ydata(), run.costs)


def test_many_rows_make_small_vector_files():
    x, noise = np.random.default_rng(0).normal(size=(2, 200_000))
    ax = plot.fit(gdreg.lm(x, x + noise), residuals=True)
    assert any("of 200,000 rows are drawn" in text.get_text() for text in ax.texts)
    for figure in (ax.figure, plot.diagnostics(gdreg.lm(x, x + noise))):
        for kind, start in [("svg", b"<?xml"), ("pdf", b"%PDF")]:
            figure.savefig(file := io.BytesIO(), format=kind)
            assert file.getvalue().startswith(start)
            assert len(file.getvalue()) < 400_000


def test_a_refusal_names_the_cause_and_leaves_no_figure(cars):
    run, fit = gdreg.gradient_descent(*cars), gdreg.lm(*cars)
    for call, words in [
        (lambda: plot.convergence(), "got none"),
        (lambda: plot.contour(run.thetas), "from_path"),
        (lambda: plot.overview(fit), "got Fit"),
        (lambda: plot.diagnostics(run), "result of lm"),
        (lambda: plot.fit(cars[1]), "got DataFrame"),
        (lambda: plot.fit(run, style="poster"), '"print" or "slides"'),
        (lambda: plot.fit(run, theta=[0, 1]), "theta= goes with data"),
        (lambda: plot.fit(*cars, theta=[1]), "has 2 coefficients"),
        (lambda: plot.fit(*cars, theta=[0, 1e200]), "so large"),
        (lambda: plot.fit(*cars, residuals=True), "need a line"),
        (lambda: plot.fit(fit, gdreg.lm("speed ~ dist", cars[1])), "differ in their response"),
        (lambda: plot.fit(run, ridge=1), "ridge cannot be given"),
        (lambda: plot.contour(*cars, labels=["a"]), "only data"),
        (lambda: plot.contour(run, fit), "got Fit"),
        (lambda: plot.convergence(run, test=([1], [2])), "one table"),
        (lambda: plot.directions(fit), "got Fit"),
        (lambda: plot.validation(run), "cross_validate"),
        (lambda: plot.coefficients(fit), "got Fit"),
        (lambda: plot.coefficients(gdreg.cross_validate(*cars)), "one value of ridge"),
        (lambda: plot.animate(run, gdreg.gradient_descent(*cars, ridge=9)), "Runs 1 and 2 differ"),
        (lambda: plot.fit(run, ax=[]), "one matplotlib Axes"),
        (lambda: plot.convergence(run, labels=["a", "b"]), "got 2 for 1"),
    ]:
        with pytest.raises(InputError, match=words):
            call()
    assert not plt.get_fignums()
    with pytest.raises(InputError, match="3-D"):
        plot.surface(run, ax=plt.gca())


@pytest.mark.skipif(
    mpl.__version_info__ < (3, 9) and IPython.version_info >= (9,),
    reason="this matplotlib is too old for this IPython: even plt.plot does not show at first",
)
def test_each_figure_shows_once_in_a_real_kernel(monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    setup = (
        "import gdreg; from gdreg import plot; data = 'dist ~ speed', gdreg.load('cars')\n"
        "run, fit = gdreg.gradient_descent(*data), gdreg.lm(*data)\n"
    )
    cells = [
        setup + "plot.overview(run)", "plot.convergence(run)", "plot.contour(run)",
        "plot.surface(run)", "plot.fit(fit)", "plot.learning_rates(*data)", "plot.diagnostics(fit)",
        "figure = plot.overview(run)", "figure", "plot.animate(run, frames=3)",
    ]  # fmt: skip
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbclient.NotebookClient(book, timeout=300).execute()
    for cell in book.cells:
        assert not [output for output in cell.outputs if output.output_type == "stream"]
        shown = [output.data for output in cell.outputs]
        pictures = [d for d in shown if "image/png" in d or "image/gif" in d.get("text/html", "")]
        assert len(pictures) == 1, cell.source
