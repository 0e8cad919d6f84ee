"""`animate`: the line, the cost curve and the path on the contours, moving together."""

import base64
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from gdreg.data.inputs import number_in, whole_number
from gdreg.descent import Descent
from gdreg.plot import geometry, movies, thinning
from gdreg.plot.canvas import BLUE, points, sheet_options, styled
from gdreg.plot.contours import make_map, shared_plane
from gdreg.plot.costs import EXPLOSION
from gdreg.plot.geometry import Plane
from gdreg.plot.panels import SHAPE, SIZE, draw_panels, headline, run_title
from gdreg.plot.runs import one_run
from gdreg.plot.thinning import Indices
from gdreg.plot.ticks import number
from gdreg.support.errors import InputError
from gdreg.support.files import whole_file

MOST_FRAMES = 1000


def animate(
    run: Descent,
    *,
    frames: int = 60,
    fps: float = 8,
    coefficients: Sequence[str] | None = None,
    scaled: bool | None = None,
    style: str = "print",
) -> "Animation":
    """`overview` in motion. It plays as the last line of a notebook cell, and has `.save(path)`.

    frames: at most this many. The first steps are all shown, and later ones ever wider apart.
    fps: frames a second.
    """
    plane = shared_plane([one_run(run, "animate")], coefficients, scaled)
    if whole_number(frames, "frames", 2) > MOST_FRAMES:
        raise InputError(f"frames must be {MOST_FRAMES:,} or fewer; got {frames!r}.")
    sheet_options(*SIZE, style)  # a wrong style is refused now, and not when it is played
    end = len(run.steps)
    if run.status == "diverged":  # once it has left every panel, there is nothing more to see
        (path,) = make_map([run], plane, SHAPE).paths
        end = max(int(geometry.worth_framing(run).sum()) + EXPLOSION, path.entries[-1] + 1)
    entries = thinning.spaced(run.steps[:end], int(frames))
    return Animation(run, plane, entries, number_in(fps, "fps", 0.1, 51, closed=True), style)


@dataclass(frozen=True, eq=False, repr=False)
class Animation:
    run: Descent
    plane: Plane
    entries: Indices  # of the run's history, one for each frame
    fps: float
    style: str

    @property
    def steps(self) -> list[int]:
        """The step that each frame shows."""
        return list(self.run.steps[self.entries].tolist())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write "name.gif" or "name.mp4", or numbered frames for slides.

        "name.png" writes name-000.png, name-001.png and so on; so do .pdf and .svg. The name of a
        folder gets frame-000.png and so on inside it.
        """
        target = Path(path).expanduser()
        if target.is_dir() or not target.suffix:
            try:
                target.mkdir(exist_ok=True)
            except OSError as error:
                raise InputError(f"Cannot write {path}: {error.strerror}.") from error
            target /= "frame.png"
        kind = target.suffix.lower()
        if kind in (".png", ".pdf", ".svg"):
            self._save_frames(target)
        elif kind in (".gif", ".mp4"):
            write = movies.write_gif if kind == ".gif" else movies.write_mp4
            with whole_file(target) as draft:
                write(self._images(), self.fps, draft)
        else:
            raise InputError(
                f"Cannot write {path}: the name must end in .gif or .mp4, or in .png, .pdf or "
                ".svg for numbered frames."
            )

    def _save_frames(self, target: Path) -> None:
        """All of them, or none."""
        with ExitStack() as stack:
            drafts = [
                stack.enter_context(whole_file(target.with_stem(f"{target.stem}-{i:03}")))
                for i in range(len(self.entries))
            ]
            if target.suffix.lower() == ".png":
                for draft, image in zip(drafts, self._images(), strict=True):
                    image.save(draft, compress_level=3)
            else:
                scene = Scene(self)
                for draft, entry in zip(drafts, self.entries, strict=True):
                    scene.move_to(entry)
                    scene.figure.savefig(draft)

    def _images(self) -> Iterator[Image.Image]:
        """The background is drawn once, and each frame only adds what moves."""
        scene = Scene(self)
        canvas: Any = scene.figure.canvas
        background = canvas.copy_from_bbox(scene.figure.bbox)
        for entry in self.entries:
            scene.move_to(entry)
            canvas.restore_region(background)
            for artist in scene.moving:
                scene.figure.draw_artist(artist)
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    def _repr_html_(self) -> str:
        movies.write_gif(self._images(), self.fps, gif := io.BytesIO())
        source = f"data:image/gif;base64,{base64.b64encode(gif.getvalue()).decode('ascii')}"
        return f'<img src="{source}" alt="Gradient descent, step by step" style="max-width:100%">'

    def __repr__(self) -> str:
        return f"<Animation of steps 0 to {self.steps[-1]:,}. Use .save('descent.gif') to keep it.>"


class Scene:
    """The figure with its background drawn, and the parts of it that move."""

    def __init__(self, animation: Animation) -> None:
        self.run, self.plane, self.last = animation.run, animation.plane, animation.entries[-1]
        self.figure = Figure(dpi=100, **sheet_options(*SIZE, animation.style))
        FigureCanvasAgg(self.figure)
        with styled(animation.style):
            self.picture, *self.traces = draw_panels(self.figure, self.run, self.plane, still=False)
            headline(self.figure, run_title(self.run), share=0.68)
            self.counter = self.figure.text(0.99, 0.98, "", ha="right", va="top", size="large")
            look: dict[str, Any] = {"color": BLUE, "mec": "white", "ms": points(5.5), "zorder": 7}
            axes = self.figure.axes[1:]
            self.heads = [
                ax.plot([], [], "o", scalex=False, scaley=False, **look)[0] for ax in axes
            ]
        self.whole = [np.array(trace.line.get_xydata()) for trace in self.traces]
        self.marks = self.traces[1].line.get_markevery()
        self.outcome = [text for ax in axes for text in ax.texts if text.get_gid() == "outcome"]
        ends = [line for line in axes[1].lines if line.get_label() in ("start", "optimum")]
        lines = [trace.line for trace in self.traces]
        self.moving = [self.picture.moving, *lines, *ends, *self.heads, *self.outcome, self.counter]
        for artist in self.moving:
            artist.set_animated(True)
        self.figure.canvas.draw()
        self.figure.set_layout_engine("none")
        self.counter.set_animated(False)  # or a saved frame would leave it out

    def move_to(self, entry: int) -> None:
        run = self.run
        step, cost, theta = run.steps[entry], run.costs[entry], run.thetas[entry]
        with np.errstate(all="ignore"):
            self.picture.show(theta)
        place = np.append(self.plane.project(theta), cost)[:2]  # J is upright if θ is one number
        for trace, whole, head, now in zip(
            self.traces, self.whole, self.heads, np.array([(step, cost), place]), strict=True
        ):
            count = int(trace.entries.searchsorted(entry, side="right"))
            between = count < len(whole) and trace.entries[count - 1] < entry
            shown = np.vstack([whole[:count], now]) if between else whole[:count]
            trace.line.set_data(*shown.T)
            head.set_data(*shown[-1:].T)
            head.set_visible(entry <= trace.entries[-1])
        marks: Any = self.marks
        self.traces[1].line.set_markevery([mark for mark in marks if mark < count])
        for text in self.outcome:
            text.set_visible(entry == self.last)
        self.counter.set_text(f"step {step:,}    J = {number(cost, 5)}")
