"""The figure of an animation: its background, and the parts of it that move."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from gdreg.data.inputs import Array
from gdreg.descent import Descent
from gdreg.plot import run_curves, scales, scatter
from gdreg.plot.canvas import figure_options
from gdreg.plot.captions import model_name
from gdreg.plot.headings import align_headings, heading, headline
from gdreg.plot.legends import legend, make_room_for_legends
from gdreg.plot.lines import Trace
from gdreg.plot.models import models_of
from gdreg.plot.names import short
from gdreg.plot.panels import SIZE, draw_histories, run_title
from gdreg.plot.paths import Subject
from gdreg.plot.scatter import Predictions
from gdreg.plot.theme import colours, line_width, styled
from gdreg.plot.thinning import Indices
from gdreg.plot.ticks import number


class GrowingLine:
    """A line that is drawn up to some entry of its run. One that `leads` ends in a dot."""

    def __init__(self, trace: Trace, leads: bool) -> None:
        self.line, self.entries = trace
        self.points = np.array(self.line.get_xydata())
        self.marks: Any = self.line.get_markevery()
        ax: Any = self.line.axes
        look = {"color": self.line.get_color(), "mec": colours().page, "ms": line_width(5.5)}
        (self.head,) = ax.plot([], [], "o", scalex=False, scaley=False, zorder=7, **look)
        self.leads = leads

    def grow_to(self, entry: int, point: Array | None) -> None:
        """`point` is where the entry lies. It is needed if the thinned line has left it out."""
        count = int(self.entries.searchsorted(entry, side="right"))
        shown = self.points[:count]
        if point is not None and self.entries[count - 1] < entry < self.entries[-1]:
            shown = np.vstack([shown, point])
        self.line.set_data(*shown.T)
        if self.marks is not None:
            self.line.set_markevery([mark for mark in self.marks if mark < count])
        self.head.set_data(*shown[-1:].T)
        self.head.set_visible(self.leads and entry <= self.entries[-1])


class Scene:
    def __init__(self, subject: Subject, last: Indices, style: str, page: str) -> None:
        """`last` holds each run's entry in the last frame."""
        self.subject, self.last, runs = subject, last, subject.runs
        self.clocks = scales.progress_of(runs)[0]
        self.figure = Figure(dpi=100, **figure_options(*SIZE, style, page))
        FigureCanvasAgg(self.figure)
        with styled(style, page):
            left, middle, right = self.figure.subplots(1, 3)
            self.predictions = _draw_data(left, runs)
            self.lines = [  # for each run: its cost, any running mean, and its path
                [GrowingLine(trace, trace in (traces[0], traces[-1])) for trace in traces]
                for traces in draw_histories(middle, right, subject)
            ]
            align_headings(self.figure.axes)
            make_room_for_legends(self.figure)
            title = run_title(runs[0]) if len(runs) == 1 else short(model_name(subject.problem), 70)
            headline(self.figure, title, share=0.68)
            self.counter = self.figure.text(0.99, 0.98, "", ha="right", va="top", size="large")
        # The arrow and the word "diverged" of each panel, by the colour of their run.
        self.outcomes = [t for ax in (middle, right) for t in ax.texts if t.get_gid() == "outcome"]
        growing = [line for lines in self.lines for line in lines]
        self.moving = [
            *(artist for drawn in self.predictions for artist in drawn.artists),
            *sorted((each.line for each in growing), key=lambda line: line.get_zorder()),
            *(line for line in right.lines if line.get_label() in ("start", "optimum")),
            *(each.head for each in growing),
            *self.outcomes,
            self.counter,
        ]
        for artist in self.moving:
            artist.set_animated(True)
        self.figure.canvas.draw()
        self.figure.set_layout_engine("none")
        self.outcomes = [text for text in self.outcomes if text.get_visible()]
        self.counter.set_animated(False)  # or a saved frame would leave it out

    def move_to(self, entries: Indices) -> None:
        """Show each run at one entry of its history."""
        runs, ended = self.subject.runs, set()
        for i, (run, entry) in enumerate(zip(runs, entries, strict=True)):
            theta, cost = run.thetas[entry], run.costs[entry]
            with np.errstate(all="ignore"):
                self.predictions[i].show(theta)
            history, *means, path = self.lines[i]
            history.grow_to(entry, np.array([self.clocks[i][entry], cost]))
            for mean in means:
                mean.grow_to(entry, None)
            point = self.subject.plane.project(theta)
            path.grow_to(entry, np.append(point, cost) if len(point) == 1 else point)
            if entry == self.last[i]:
                ended.add(path.line.get_color())
        for text in self.outcomes:
            text.set_visible(text.get_color() in ended)
        self.counter.set_text(self._progress(entries))

    def _progress(self, entries: Indices) -> str:
        runs = self.subject.runs
        now = max(clock[entry] for clock, entry in zip(self.clocks, entries, strict=True))
        if scales.by_passes(runs):
            return f"passes over the data: {number(now, 3)}"
        if len(runs) > 1:
            return f"step {now:,.0f}"
        return f"step {now:,.0f}    J = {number(runs[0].costs[entries[0]], 5)}"


def _draw_data(ax: Axes, runs: Sequence[Descent]) -> list[Predictions]:
    """The left panel. Its frame holds every step, but for those of a rival that diverges."""
    alone, reached = len(runs) == 1, list(map(run_curves.thetas_so_far, runs))
    if any(run.status != "diverged" for run in runs):
        reached = [
            thetas[:1] if run.status == "diverged" else thetas
            for run, thetas in zip(runs, reached, strict=True)
        ]
    models = models_of([run.problem for run in runs], [thetas[-1] for thetas in reached])
    dots = scatter.draw_data(ax, models, by_group=alone)
    drawn = [
        Predictions(ax, model, thetas[-1], "this step", None if alone else i)
        for i, (model, thetas) in enumerate(zip(models, reached, strict=True))
    ]
    keys = drawn[0].keys(dots) if alone else []
    keys += scatter.frame_predictions(ax, models, reached)
    legend(ax, keys + run_curves.draw_optimum(ax, models, runs))
    heading(ax, scatter.panel_title(models[0]), *scatter.rows_notes(models[0]))
    return drawn
