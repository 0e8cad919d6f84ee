"""The title of a panel with the note under it, and the title of a whole figure."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Affine2D, Bbox, offset_copy

from gdreg.plot.text import as_written, letters_across
from gdreg.plot.theme import colours, font_size


def heading(ax: Any, title: str, *notes: str) -> None:
    """A title, with any notes under it in smaller text. A title of the caller's takes its place."""
    for earlier in _headings(ax):
        earlier.remove()
    note = " ".join(filter(None, notes))
    lines = textwrap.wrap(note, letters_across(ax, 0.85), break_on_hyphens=False)
    place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    text = ax.annotate("\n".join(lines), (0, 1), (0, 0), va="top", gid="note", **place)
    as_written(text).set(fontsize=font_size(0.85), color=colours().grey, linespacing=1.25)
    words = None
    if not any(each.get_text() for each in _titles(ax)):
        wrapped = _wrapped_evenly(title, letters_across(ax, 1.1))
        look = {"fontsize": font_size(1.15), "color": colours().ink, "ha": "left"}
        ax.set_title(wrapped, loc="center", y=1, **look).set_y(1)
        words = as_written(ax.title).get_text()
    ax.add_artist(_Heading(text, words)).set_clip_on(False)  # a layout asks only unclipped artists
    align_headings([ax])


def align_headings(axes: Sequence[Any]) -> None:
    """Put the titles of panels that stand side by side at one height, above the longest note."""
    headings = [_headings(ax)[-1] for ax in axes]
    lines = max(len(each.note.get_text().splitlines()) for each in headings)
    for each in headings:
        each.note.set_position((0, font_size(0.4 + 1.08 * lines)))
        each.baseline = font_size(0.85 + 1.08 * lines)
        each.place_titles()


def headline(figure: Figure, words: str, share: float = 1.0) -> None:
    """A title for the whole figure, within this share of its width."""
    title = as_written(figure.suptitle(words, x=0.01, ha="left", fontsize=font_size(1.3)))
    for _ in range(20):
        if title.get_window_extent().width > 0.97 * share * figure.bbox.width:
            title.set_fontsize(0.94 * float(title.get_fontsize()))


class _Heading(Artist):
    """Keeps the panel's title above its note. `set_title` may be called at any time, and puts the
    title back on the panel's edge, so this is checked each time that the panel is drawn.
    """

    zorder = -1  # before the titles

    def __init__(self, note: Annotation, words: str | None) -> None:
        """`words` is the title that gdreg gave the panel, if it had none."""
        super().__init__()
        self.note, self.words = note, words
        self.baseline = 0.0  # of the title, in points above the panel

    def place_titles(self) -> None:
        ax: Any = self.axes
        above = offset_copy(ax.transAxes, ax.figure, y=self.baseline, units="points")
        titles = [title for title in _titles(ax) if title.get_text()]
        for title in titles:
            if title is not ax.title or title.get_text() != self.words:
                height = title.get_transform().transform(title.get_position())[1]
                if self.note.get_text() and height < above.transform((0, 1))[1]:
                    title.set(transform=above, y=1)
            elif len(titles) > 1:
                title.set_text("")
            elif title.get_horizontalalignment() == "left":
                # It is moved to the left by its transform, which `set_title` resets.
                title.set_transform(Affine2D().translate(-0.5, 0) + above)

    def draw(self, renderer: Any) -> None:
        self.place_titles()

    def get_tightbbox(self, renderer: Any = None) -> Bbox:
        """Ask the layout for the height that the titles need."""
        ax: Any = self.axes
        self.place_titles()
        tops = [title.get_window_extent(renderer).y1 for title in _titles(ax) if title.get_text()]
        return Bbox([ax.bbox.min, (ax.bbox.x1, max([ax.bbox.y1, *tops]))])

    def remove(self) -> None:
        ax: Any = self.axes
        if ax.title.get_text() == self.words:
            ax.title.set_text("")
        if self.note in ax.texts:
            self.note.remove()
        super().remove()


def _headings(ax: Any) -> list[_Heading]:
    return [artist for artist in ax.artists if isinstance(artist, _Heading)]


def _titles(ax: Any) -> list[Text]:
    """The panel's three titles: left, centre and right. They are its only texts not in `texts`."""
    others = set(ax.texts)
    return [each for each in ax.get_children() if isinstance(each, Text) and each not in others]


def _wrapped_evenly(words: str, most: int) -> str:
    """Lines of about one length, so that no word is left alone on the last."""
    count = len(textwrap.wrap(words, most))
    fills = (textwrap.fill(words, n, break_long_words=False) for n in range(1, most + 1))
    return next(text for text in fills if text.count("\n") < count)
