"""Figures saved as PNG, beside the bare matplotlib that an instructor would write by hand."""

import io
from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure

import gdreg
from benchmarks.timing import SIZES, Case, Contest, arrays, scratch, shape


def saved(drawn: object) -> None:
    getattr(drawn, "figure", drawn).savefig(io.BytesIO(), format="png", dpi=100)


def overview(rows: int, columns: int) -> Contest:
    X, y = arrays(rows, columns)
    run = gdreg.gradient_descent(X, y, alpha=0.01, steps=1000)

    def by_hand() -> None:
        data, history, bowl = Figure((13, 4.5), layout="constrained").subplots(1, 3)
        data.plot(run.predict(X), y, ".")
        history.plot(run.costs)
        rest, grid = y - X[:, 1:] @ run.theta[2:], np.linspace(-4, 4, 40)
        a, b = run.theta[:2, None] + grid
        bowl.contour(a, b, [[np.mean((i + j * X[:, 0] - rest) ** 2) / 2 for i in a] for j in b])
        bowl.plot(*run.thetas[:, :2].T)
        saved(data)

    return Contest(lambda: saved(gdreg.plot.overview(run)), {"matplotlib by hand": by_hand})


def diagnostics(rows: int, columns: int) -> Contest:
    fit = gdreg.lm(*arrays(rows, columns))

    def by_hand() -> None:
        table = fit.augment()
        fitted, standard = table[".fitted"], table[".std.resid"]
        normal = np.sort(np.random.default_rng(0).normal(size=rows))
        pairs = [
            (fitted, table[".resid"]), (normal, np.sort(standard)),
            (fitted, np.sqrt(np.abs(standard))), (table[".hat"], standard),
        ]  # fmt: skip
        figure = Figure((10, 8), layout="constrained")
        for ax, pair in zip(figure.subplots(2, 2).flat, pairs, strict=True):
            ax.plot(*pair, ".")
        saved(figure)

    return Contest(lambda: saved(gdreg.plot.diagnostics(fit)), {"matplotlib by hand": by_hand})


def animation(rows: int, columns: int) -> Contest:
    run = gdreg.gradient_descent(*arrays(rows, columns), alpha=0.01, steps=1000)
    path = scratch() / "descent.gif"

    def peer() -> None:
        """The same scene and the same frames."""
        movie = gdreg.plot.animate(run)
        scene = movie.scene()
        FuncAnimation(scene.figure, scene.move_to, movie.entries).save(path, writer="pillow")

    return Contest(lambda: gdreg.plot.animate(run).save(path), {"FuncAnimation": peer})


def cases() -> Iterator[Case]:
    yield Case("Animation, 60 frames", shape(300, 1), partial(animation, 300, 1), 5)
    for size in SIZES:
        yield Case("Figure: overview", shape(*size), partial(overview, *size))
        yield Case("Figure: diagnostics", shape(*size), partial(diagnostics, *size))
