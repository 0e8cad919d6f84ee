"""`overview`: the fit, the cost history and the path on the contours, side by side."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gdreg.descent import Descent
from gdreg.plot.arguments import one_run
from gdreg.plot.canvas import new_figure
from gdreg.plot.captions import model_name, run_names
from gdreg.plot.contours import draw_contours
from gdreg.plot.costs import draw_costs
from gdreg.plot.headings import align_headings, heading, headline
from gdreg.plot.legends import legend, make_room_for_legends
from gdreg.plot.lines import Trace
from gdreg.plot.models import models_of
from gdreg.plot.names import short
from gdreg.plot.paths import Subject, subject_of_runs
from gdreg.plot.results import draw_results, shown_theta
from gdreg.support.display import counted

SIZE = (12.0, 4.7)  # inches, in print
SHAPE = 0.9  # about a panel's height over its width


def overview(
    run: Descent,
    *,
    coefficients: Sequence[str] | None = None,
    scaled: bool | None = None,
    style: str = "print",
) -> Figure:
    """`fit`, `convergence` and `contour` of a run, together. The options are `contour`'s."""
    subject = subject_of_runs([one_run(run, "overview")], coefficients, scaled)
    title = run_title(run)
    if len(run.steps) > 1 or not run.settings.from_path:  # a lone θ has no outcome
        title += f": {run.status} after {counted(int(run.steps[-1]), 'step')}"
    with new_figure(*SIZE, style) as figure:
        left, middle, right = figure.subplots(1, 3)
        draw_results(left, [run], models_of([run.problem], [shown_theta(run)]))
        draw_histories(middle, right, subject)
        align_headings(figure.axes)
        make_room_for_legends(figure)
        headline(figure, title)
    return figure


def draw_histories(middle: Axes, right: Axes, subject: Subject) -> list[list[Trace]]:
    """The panels of the costs and of the paths. Gives the lines of each run, its path last."""
    runs, several = subject.runs, len(subject.runs) > 1
    costs = draw_costs(middle, runs, subject.names if several else ["descent"])
    legend(middle, costs.keys)
    heading(middle, "Cost during descent", *costs.notes)
    contours = draw_contours(right, subject if several else subject._replace(names=["path"]), SHAPE)
    legend(right, contours.keys[len(runs) :] if several else contours.keys)  # names go in once
    heading(right, contours.title, *contours.notes)
    return [[*lines, path] for lines, path in zip(costs.traces, contours.traces, strict=True)]


def run_title(run: Descent) -> str:
    return f"{short(model_name(run.problem), 44)}  ({run_names([run])[0]})"
