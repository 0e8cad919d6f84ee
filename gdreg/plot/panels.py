"""`overview`: the fit, the cost history and the path on the contours, side by side."""

from collections.abc import Sequence
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.figure import Figure

from gdreg.descent import Descent
from gdreg.plot.canvas import new_sheet, styled
from gdreg.plot.contours import draw_map, make_map, shared_plane
from gdreg.plot.costs import draw_costs
from gdreg.plot.fitted import Picture
from gdreg.plot.geometry import Plane
from gdreg.plot.lettering import heading, legend, level_headings, plain
from gdreg.plot.names import short
from gdreg.plot.runs import Trace, one_run, run_names
from gdreg.support.display import counted

SIZE = (12.0, 4.7)  # inches, in print
SHAPE = 0.9  # about a panel's height over its width


class Panels(NamedTuple):
    picture: Picture
    cost: Trace
    path: Trace


def overview(
    run: Descent,
    *,
    coefficients: Sequence[str] | None = None,
    scaled: bool | None = None,
    style: str = "print",
) -> Figure:
    """`fit`, `convergence` and `contour` of a run, together. The options are `contour`'s."""
    plane = shared_plane([one_run(run, "overview")], coefficients, scaled)
    figure = new_sheet(*SIZE, style)
    with styled(style):
        draw_panels(figure, run, plane)
        outcome = f": {run.status} after {counted(int(run.steps[-1]), 'step')}"
        guess = run.alpha is None and len(run.steps) == 1
        headline(figure, run_title(run) + outcome * (not guess))
    return figure


def draw_panels(figure: Figure, run: Descent, plane: Plane, still: bool = True) -> Panels:
    """An animation is not `still`: it shows one line at a time, without the earlier ones."""
    axes = left, middle, right = figure.subplots(1, 3)
    picture = Picture(left, run.problem)
    keys = picture.draw_run(run, earlier=still)[1]
    legend(left, keys if still else [(keys[0][0], "this step"), *keys[1:]])
    (cost,), keys = draw_costs(middle, [run], ["descent"])
    legend(middle, keys)
    heading(middle, "Cost during descent")
    (path,), keys = draw_map(right, make_map([run], plane, SHAPE), ["path"])
    legend(right, keys)
    level_headings(axes)
    return Panels(picture, cost, path)


def run_title(run: Descent) -> str:
    model = run.problem.formula or run.problem.describe()
    return f"{short(model, 44)}  ({run_names([run])[0]})"


def headline(figure: Figure, words: str, share: float = 1.0) -> None:
    """A title for the whole figure, within this share of its width."""
    size = mpl.rcParams["font.size"]
    title = plain(figure.suptitle(words, x=0.01, ha="left", fontsize=1.3 * size))
    for _ in range(20):
        if title.get_window_extent().width > 0.97 * share * figure.bbox.width:
            title.set_fontsize(0.94 * float(title.get_fontsize()))
