"""Text that is drawn as it is written, and the room that a panel has for it."""

from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.text import Text

from gdreg.plot.canvas import has_layout
from gdreg.plot.theme import font_size
from gdreg.plot.ticks import tick

LETTER = 0.54  # the width of an average letter, as a share of the font's size


def as_written(text: Text) -> Text:
    """Keep a `$` from starting mathematics, and find a font for each letter."""
    words, families = text.get_text(), list(text.get_fontfamily())
    if "$" in words:
        text.set_parse_math(False)
    font = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
    for letter in sorted(set(words) - {"\n"}):
        if font.get_char_index(ord(letter)):
            continue
        family = _family_with(letter)
        if family is None:  # its code tells names apart, which an empty box would not
            words = words.replace(letter, letter.encode("unicode_escape").decode())
        elif family not in families:
            families.append(family)
    text.set(text=words, fontfamily=families)
    return text


@cache
def _family_with(letter: str) -> str | None:
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda e: e.name != "DejaVu Sans"):
        usual = (entry.weight, entry.style, entry.stretch) == (400, "normal", "normal")
        if usual and not entry.name.startswith("Last Resort"):
            with suppress(OSError, RuntimeError):  # it has gone since matplotlib listed it
                if font_manager.get_font(entry.fname).get_char_index(ord(letter)):
                    return entry.name
    return None


def letters_across(ax: Axes, size: float = 1.0) -> int:
    """About how many letters, of this share of the usual size, fit in the width of the panel."""
    return max(int(panel_width(ax) / (LETTER * font_size(size))), 12)


def panel_width(ax: Axes) -> float:
    """In points, once the figure is laid out."""
    cell, figure = ax.get_subplotspec(), ax.figure
    whole = figure.bbox.width * 72 / figure.dpi
    if not (cell and has_layout(ax)):
        return float(ax.get_position(original=True).width * whole)
    # The panel is yet to grow into its cell, where it leaves room for its ticks and its name.
    digits = max((len(tick(value)) for value in ax.get_yticks()), default=0)
    share = len(cell.colspan) / cell.get_gridspec().ncols
    return float(whole * share - font_size(4 + 0.55 * digits))
