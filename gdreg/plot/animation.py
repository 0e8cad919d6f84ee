"""`animate`: the line, the cost curve and the path on the contours, moving together."""

import base64
import io
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image

from gdreg.data.inputs import number_in, whole_number
from gdreg.descent import Descent
from gdreg.plot import movies
from gdreg.plot.arguments import checked_runs
from gdreg.plot.costs import EXPLOSION
from gdreg.plot.geometry import worth_framing
from gdreg.plot.panels import SHAPE
from gdreg.plot.paths import Subject, frame_and_paths, subject_of_runs
from gdreg.plot.scales import progress_of
from gdreg.plot.scene import Scene
from gdreg.plot.theme import colours_on, page_colour, sizes
from gdreg.plot.thinning import Indices, spaced
from gdreg.support.errors import InputError
from gdreg.support.files import whole_file

MOST_FRAMES = 1000


def animate(
    *runs: Descent,
    frames: int = 60,
    fps: float = 8,
    coefficients: Sequence[str] | None = None,
    scaled: bool | None = None,
    labels: Sequence[str] | None = None,
    style: str = "print",
) -> "Animation":
    """`overview` in motion. It plays as the last line of a notebook cell, and has `.save(path)`.

    Several runs race, step for step, or pass for pass if their batch sizes differ.
    frames: at most this many. The first steps are all shown, and later ones ever wider apart.
    fps: frames a second.
    """
    subject = subject_of_runs(checked_runs(runs, "animate"), coefficients, scaled, labels)
    if whole_number(frames, "frames", 2) > MOST_FRAMES:
        raise InputError(f"frames must be {MOST_FRAMES:,} or fewer; got {frames!r}.")
    sizes(style)  # a wrong style is refused now, and not when it is played
    fps = number_in(fps, "fps", 0.1, 51, closed=True)
    return Animation(subject, _entries(subject, int(frames)), fps, style, page_colour())


def _entries(subject: Subject, most: int) -> Indices:
    """A row for each frame, with the entry of its history that each run has reached by then."""
    clocks = []
    for clock, path in zip(
        progress_of(subject.runs)[0], frame_and_paths(subject, SHAPE)[1], strict=True
    ):
        if path.run.status == "diverged":  # once it has left every panel, nothing more is seen
            clock = clock[: max(worth_framing(path.run).sum() + EXPLOSION, path.entries[-1] + 1)]
        clocks.append(clock)
    times = np.unique(np.concatenate(clocks))
    if len(times) > most:
        times = times[spaced(np.round(times / times[1]), most)]
    return np.column_stack([clock.searchsorted(times, side="right") - 1 for clock in clocks])


@dataclass(frozen=True, eq=False, repr=False)
class Animation:
    subject: Subject
    entries: Indices  # a row for each frame, and a column for each run
    fps: float
    style: str
    page: str  # the colour of the background

    @property
    def steps(self) -> list[int]:
        """The step that each frame shows. In a race, the highest that any run has reached."""
        columns = zip(self.subject.runs, self.entries.T, strict=True)
        return list(np.max([run.steps[entries] for run, entries in columns], axis=0).tolist())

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
        elif kind == ".gif":
            with whole_file(target) as draft:
                self._write_gif(draft)
        elif kind == ".mp4":
            with whole_file(target) as draft:
                movies.write_mp4(self._images(), self.fps, draft)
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
                scene = self.scene()
                for draft, entries in zip(drafts, self.entries, strict=True):
                    scene.move_to(entries)
                    scene.figure.savefig(draft, facecolor=self.page)

    def scene(self) -> Scene:
        """A new figure, which can be moved to any row of `entries`."""
        return Scene(self.subject, self.entries[-1], self.style, self.page)

    def _images(self) -> Iterator[Image.Image]:
        """The background is drawn once, and each frame only adds what moves."""
        scene = self.scene()
        canvas: Any = scene.figure.canvas
        background = canvas.copy_from_bbox(scene.figure.bbox)
        for entries in self.entries:
            scene.move_to(entries)
            canvas.restore_region(background)
            for artist in scene.moving:
                scene.figure.draw_artist(artist)
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")

    def _write_gif(self, file: Path | BinaryIO) -> None:
        colours = colours_on(self.page)
        inks = [colours.ink, *colours.series[: len(self.subject.runs)]]
        movies.write_gif(self._images(), self.fps, file, inks)

    def _repr_html_(self) -> str:
        self._write_gif(gif := io.BytesIO())
        source = f"data:image/gif;base64,{base64.b64encode(gif.getvalue()).decode('ascii')}"
        return f'<img src="{source}" alt="Gradient descent, step by step" style="max-width:100%">'

    def __repr__(self) -> str:
        return f"<Animation of steps 0 to {self.steps[-1]:,}. Use .save('descent.gif') to keep it.>"
