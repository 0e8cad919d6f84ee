"""All that the page shows, as plain lists and text. Numbers that it prints are formatted here."""

from itertools import product

import numpy as np

from gdreg.comparison.measure import optimum_of
from gdreg.data.inputs import Array
from gdreg.data.problem import Problem
from gdreg.descent import Descent
from gdreg.objective import Objective, make_objective
from gdreg.plot import geometry, thinning
from gdreg.plot.explorer.layout import BowlView, DataView, HistoryView, Json
from gdreg.plot.explorer.runs import MOMENTUM, STEPS, Runner, Sweep, batch_sizes
from gdreg.support.display import counted

LISTED = 12  # coefficients in the table
NUMBERS = 56_000  # kept of all the runs on one scaling: this bounds the size of the page


@np.errstate(all="ignore")  # many of the runs overflow on purpose
def make_scene(problem: Problem) -> Json:
    scaled = make_objective(problem, True)
    objectives = {"scaled": scaled, "raw": scaled.rescaled(False)}
    notes = []
    if not 1e-290 < objectives["raw"].over_L(2) < 1e290:
        del objectives["raw"]
        notes.append("No float64 learning rate suits raw features of this size.")
    scalings = {name: _scaling(problem, objective) for name, objective in objectives.items()}
    if len(problem.names) > LISTED:
        notes.append(f"The table lists {LISTED} of the {len(problem.names):,} coefficients.")
    return {"scalings": scalings, "notes": " ".join(notes)}


def _scaling(problem: Problem, objective: Objective) -> Json:
    """The panels and the runs for raw features, or for scaled ones."""
    runner, sizes = Runner(problem, objective), batch_sizes(len(problem.y))
    sweeps = {
        f"{method} {switch}": runner.sweep(sizes[method], momentum)
        for method, (switch, momentum) in product(sizes, [("off", 0.0), ("on", MOMENTUM)])
    }
    batch = sweeps["batch off"].runs
    exact, least, _ = optimum_of(batch[0])
    sizes_of_slopes = np.abs(objective.factor.back_solve(objective.factor.effects))
    largest = np.argsort(-sizes_of_slopes[problem.intercept :], kind="stable")[:2]
    pair = [problem.names[j + problem.intercept] for j in sorted(largest)]
    plane = geometry.plane_through(batch[0], objective.scaled, pair if len(exact) > 2 else None)
    others = [j for j in range(len(exact)) if j not in plane.columns]
    shown = sorted([*plane.columns, *others][:LISTED])
    count = sum(len(sweep.runs) for sweep in sweeps.values())
    steps = kept_steps(min(NUMBERS // count // (len(shown) + 3), 135))
    every = int(np.argmax(np.diff(steps) > 1))
    data = DataView(problem, exact, shown, plane.columns[0])
    contours = BowlView(plane, _framed(sweeps))
    history = HistoryView(float(batch[0].costs[0]), least, STEPS)

    def drawn(run: Descent) -> Json:
        result = runner.verdict(run)
        kept = np.append(steps[steps < run.steps[-1]], run.steps[-1])
        thetas, costs = run.thetas[kept], run.costs[kept]
        return {
            "alpha": f"{run.alpha:g}", "last": int(kept[-1]), "end": history.across(kept[-1]),
            "options": f"{run.settings.describe()}, steps={STEPS}",
            "verdict": result.verdict, "reason": result.reason, "remedy": result.remedy,
            "thetas": [_digits(thetas[:, j]) for j in shown], "costs": _digits(costs),
            "heights": data.heights(thetas), "path": contours.path(thetas),
            "history": history.heights(costs),
        }  # fmt: skip

    return {
        "names": [problem.names[j] for j in shown],
        "exact": _digits(exact[shown]), "least": _digits(np.array([least]))[0],
        "note": f"The step slider has every step up to {every}, and fewer after that.",
        "steps": steps.tolist(), "across": history.across(steps),
        "data": data.drawn, "bowl": contours.drawn, "history": history.drawn,
        "sweeps": {
            key: {"runs": list(map(drawn, sweep.runs)), **_marks(sweep)}
            for key, sweep in sweeps.items()
        },
    }  # fmt: skip


def _framed(sweeps: dict[str, Sweep]) -> list[Descent]:
    """The well-behaved runs. A frame that held the wild ones would show little of these."""
    limit = sweeps["batch off"].limit
    runs = [run for run in sweeps["batch off"].runs if run.rates[0] < limit]
    runs += [run for run in sweeps["batch on"].runs if run.rates[0] < limit / 4]
    return runs + [sweep.runs[sweep.best] for key, sweep in sweeps.items() if key != "batch on"]


def kept_steps(count: int) -> thinning.Indices:
    """The steps on the slider: each early one, then ever fewer. The gaps are odd, or a path that
    swings from side to side would seem to keep to one side.

    >>> kept_steps(12).tolist()
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 31, 126, 500]
    """
    steps = np.arange(count)
    every = 3 * count // 4
    later = np.geomspace(every - 1, STEPS, count - every + 1)[1:].astype(np.intp)
    steps[every:] = later + (later - steps[every:]) % 2
    steps[-1] = STEPS
    return steps


def _marks(sweep: Sweep) -> Json:
    """Where the best rate and the limit are on the slider, and what they mean for this method."""
    runs = sweep.runs
    settings, limit = runs[0].settings, f"{sweep.limit:.4g}"
    rates = np.log([run.rates[0] for run in runs])
    at = float(np.interp(np.log(sweep.limit), rates, np.arange(len(runs))))
    if settings.batch_size is None:
        two = "2(1 + β)" if settings.momentum else "2"
        label, at = f"limit {limit}", np.floor(at) + 0.5
        words = (
            f"The best rate, {two}/(L + μ), is the fastest in the long run, and descent diverges "
            f"past {two}/L. L and μ are the bowl's steepest and flattest curvature."
        )
        if runs[0].objective.condition_number > 100:
            words += " In so narrow a valley, a lower rate does better over a short run."
    else:
        label = f"safe limit {limit}"
        words = (
            f"Each step uses {counted(settings.batch_size, 'row')}. The best rate is the one whose "
            "cost ended lowest. Past the safe limit, steps on some rows can overshoot and grow."
        )
    stable = max(i for i, run in enumerate(runs) if not i or run.status != "diverged")
    return {
        "best": {"at": sweep.best, "label": f"best {runs[sweep.best].alpha:g}"},
        "limit": {"at": at, "label": label, "rate": sweep.limit},
        "diverging": {"at": stable + 0.5},
        "marks": f"{words} The striped rates diverged.",
    }


def _digits(values: Array) -> list[str]:
    return [f"{value + 0:.5g}" for value in values.tolist()]
