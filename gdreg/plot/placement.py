"""Labels inside a panel that keep clear of each other, of the edges, and of what is drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from gdreg.data.inputs import Array
from gdreg.plot.geometry import Frame, until_exit
from gdreg.plot.text import as_written
from gdreg.plot.theme import colours, font_size

_AROUND = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]


class Labels(Artist):
    """Chooses the places each time the panel is drawn, since only then are the sizes known."""

    zorder = -1  # before the labels themselves

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self._ax = ax
        self._labels: list[tuple[Annotation, Array, bool]] = []
        self._exits: list[tuple[Array, Annotation, Array]] = []
        self._obstacles = [np.empty((0, 2))]
        self._marks: list[tuple[Array, float]] = []
        self.set_in_layout(False)
        ax.add_artist(self)

    def avoid(self, points: Array, joined: bool = False) -> None:
        """Keep off these points, or off the line through them."""
        self._obstacles.append(points)
        if joined and len(points) > 1:
            # The longest segments need points between their ends.
            moves, spans = np.diff(points, axis=0), np.ptp(points, axis=0)
            lengths = np.abs(moves / np.where(spans > 0, spans, 1)).max(axis=1)
            longest, shares = np.argsort(-lengths)[:60], np.linspace(0, 1, 50)[:, None, None]
            self._obstacles.append((points[longest] + shares * moves[longest]).reshape(-1, 2))

    def avoid_marks(self, points: Array, size: float) -> None:
        """Keep off the whole of a marker, `size` points wide, at each of these points."""
        self._marks += [(point, size) for point in points]

    def beside(self, point: Sequence[float] | Array, words: str, **look: Any) -> None:
        """Next to the point; further off, with a pointer, where it is crowded."""
        pointer = {"arrowstyle": "-", "linewidth": 0.6, "color": "grey", "shrinkA": 0, "shrinkB": 3}
        self._add(np.array([point]), words, True, arrowprops=pointer, **look)

    def diverging(self, line: Array, colour: Any) -> None:
        """An arrowhead and a word where the line leaves the panel, or else where it ends."""
        if len(line) > 1:
            head = {
                "arrowstyle": "-|>",
                "color": colour,
                "shrinkA": 0,
                "shrinkB": 0,
                "linewidth": 0,
            }
            arrow = self._ax.annotate(
                "",
                (0, 0),
                (0, 0),
                textcoords="offset points",
                arrowprops=head,
                gid="outcome",
                color=colour,
                fontsize=font_size(2),
                annotation_clip=False,
                in_layout=False,
            )
            self.beside(line[0], "diverged", color=colour, gid="outcome")
            self._exits.append((line, arrow, self._labels[-1][1]))

    def on(self, points: Array, words: str, **look: Any) -> None:
        """On the first of these points that has room, or nowhere."""
        if len(points):
            self._add(points, words, False, **look)

    def _add(self, points: Array, words: str, beside: bool, **look: Any) -> None:
        page = colours().page
        backing = {"boxstyle": "round,pad=0.12", "facecolor": page, "linewidth": 0, "alpha": 0.8}
        look = {"fontsize": font_size(0.85), "bbox": backing, **look}
        label = self._ax.annotate(
            words,
            tuple(points[0]),
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            annotation_clip=False,
            in_layout=False,
            zorder=9 if beside else 2.5,
            **look,
        )
        as_written(label)
        self._labels.append((label, points, beside))

    def _point_arrows(self) -> list[Array]:
        """Also gives the pixels of each line's last segment, for the labels to keep off."""
        to_pixels, box, segments = self._ax.transData, self._ax.bbox, []
        frame = Frame(np.array(box.min), np.array(box.max), False)
        for line, arrow, anchor in self._exits:
            inside = until_exit(to_pixels.transform(line), frame)[0]
            tip, back = np.clip(inside[-1], box.min, box.max), inside[-2] - inside[-1]
            anchor[0] = to_pixels.inverted().transform(tip)
            arrow.xy = tuple(anchor[0])
            arrow.set_position(tuple(back / (np.hypot(*back) or 1.0)))
            segments.append(np.linspace(tip, tip + back, 100))
        return segments

    def draw(self, renderer: Any) -> None:
        ax, point = self._ax, renderer.points_to_pixels(1.0)
        to_pixels, key = ax.transData.transform, ax.get_legend()
        obstacles = np.vstack([to_pixels(np.vstack(self._obstacles)), *self._point_arrows()])
        named = [to_pixels(points[0]) for _, points, beside in self._labels if beside]
        taken = [key.get_window_extent(renderer)] if key else []
        for at, size in self._marks:
            taken.append(Bbox([to_pixels(at)] * 2).padded(size * point / 2))
        exits: list[Array] = []
        for label, points, beside in sorted(self._labels, key=lambda entry: not entry[2]):
            if label.get_gid() == "outcome":
                exits.append(to_pixels(points[0]))
                if any(np.hypot(*other - exits[-1]) < 15 * point for other in exits[:-1]):
                    label.set_visible(False)  # one word will do for runs that leave together
                    continue
            label.set_visible(label.get_visible() or not beside)
            half = np.array(Text.get_window_extent(label, renderer).size) / 2 + 1.5 * point
            centres = anchors = to_pixels(points)
            penalty = np.zeros(len(anchors))
            if beside:
                unit = float(label.get_fontsize()) * point
                centres, penalty = _around(anchors[0], half, unit, np.array(named), taken)
            low, high = centres - half, centres + half
            blocked = ((low < ax.bbox.min + point) | (high > ax.bbox.max - point)).any(axis=1)
            for box in taken:
                blocked |= ((low < box.max) & (high > box.min)).all(axis=1)
            hidden = _count_within(obstacles, centres, half + 2 * point)
            best = int(np.argmin(np.where(blocked, 100, 0) + 1.6 * np.minimum(hidden, 2) + penalty))
            if not beside and (blocked[best] or hidden[best]):
                label.set_visible(False)
                continue
            taken.append(Bbox([low[best], high[best]]))
            label.xy = tuple(points[0 if beside else best])
            if beside and label.arrow_patch:
                label.set_position(tuple((centres[best] - anchors[0]) / point))
                label.arrow_patch.set_visible(best >= len(_AROUND))
                obstacles = np.vstack([obstacles, np.linspace(anchors[0], centres[best], 20)])


def _count_within(points: Array, centres: Array, half: Array) -> Any:
    """How many of the points lie in a box about each centre. `half` is half the box's size."""
    across = np.abs(points[:, 0] - centres[:, :1]) < half[0]
    up = np.abs(points[:, 1] - centres[:, 1:]) < half[1]
    return np.count_nonzero(across & up, axis=1)


def _around(
    anchor: Array, half: Array, unit: float, named: Array, taken: list[Bbox]
) -> tuple[Array, Array]:
    """Places for a label in rings about its point, and a penalty for each."""
    gaps = np.array([0.4, 1.1, 2.4, 4.0, 6.0]) * unit
    centres = anchor + np.vstack([(half + gap) * _AROUND for gap in gaps])
    penalty = np.repeat(np.arange(len(gaps), dtype=np.float64), len(_AROUND))
    # The first ring has no pointer, so there it must be plain which point is meant.
    rivals = (np.abs(named - centres[:, None]) < half + 1.8 * unit).all(axis=2).sum(axis=1) > 1
    penalty[(penalty == 0) & rivals] = 9
    # A pointer should cross no other label, and pass no other named point.
    pointers = np.linspace(anchor, centres, 30)
    others = [
        Bbox([at - unit / 3, at + unit / 3]) for at in named if np.hypot(*at - anchor) > unit / 2
    ]
    for box in taken + others:
        crosses = ((box.min < pointers) & (pointers < box.max)).all(axis=2).any(axis=0)
        penalty[crosses] += 8
    return centres, penalty
