"""Changes that get a run to the exact answer, in words and as options.

A step count here is a forecast for the very options that come with it. Where there is no forecast,
or rounding could spoil it, the options are tried on the objective's few rows before they are given.
"""

import math
from typing import Any

from gdreg.comparison.measure import Measured, errors_at
from gdreg.descent import Descent, rules
from gdreg.descent.choice import make_method
from gdreg.descent.method import Method
from gdreg.descent.plan import plan
from gdreg.descent.settings import Settings
from gdreg.descent.shortcuts import can_square
from gdreg.descent.stepping import take_steps
from gdreg.objective import AGREEMENT, Forecast, Objective, Response, make_forecast
from gdreg.support.display import round_down, round_up

Remedy = tuple[str, dict[str, Any]]

DOUBTFUL = 1e8  # from this condition number, rounding in ∇J nears the gap that agrees
TRIAL_STEPS = 30_000  # the most that a trial takes one by one


def run_with(options: dict[str, Any]) -> Remedy:
    return f"run it with {_spelled(options)}.", options


def planned_run(run: Descent) -> Remedy:
    """Stochastic descent as gdreg would plan it, on shuffled rows."""
    words = (
        "leave out alpha, scale, steps and epochs, and gdreg will scale the features and plan a "
        "safe rate that decays."
    )
    options = {"alpha": None, "scale": None} | _length(run, None)
    if run.settings.shuffle:
        return words, options
    return f"shuffle the rows with shuffle=True; {words}", options | {"shuffle": True}


def plan_would_help(measured: Measured) -> bool:
    """Whether gdreg's plan for stochastic descent can be counted on to end nearer."""
    near = measured.excess < 0.005 * measured.optimum.cost
    return not near and measured.run.objective.rescaled(True).condition_number <= 1000


def less_noise(measured: Measured) -> Remedy:
    """The planned run, if it would do better than this one. If not, batch descent."""
    run, settings = measured.run, measured.run.settings
    if not settings.planned and plan_would_help(measured):
        words, options = planned_run(run)
        return f"decay the rate or enlarge the batch; {words}", options
    words, options = scaled_run(measured) if settings.linear else same_method(measured)
    if not options:
        return words, options
    first = "decay the rate"
    if settings.chose_alpha:
        first = "run more epochs, so that the rate decays more slowly,"
    return f"for less noise, {first} or enlarge the batch. For none, {words}", options


def better_run(measured: Measured) -> Remedy:
    """Batch options that arrive: in the run's own coordinates, unless scaled ones do better."""
    run, objective = measured.run, measured.run.objective
    usable = 1e-300 < objective.over_L(2) < 1e300
    if usable and objective.condition_number <= 1000:
        return run_with(_linear_options(run, objective))
    words, options = scaled_run(measured)
    if usable and not run.scaled and run.status == "diverged":
        words += f" Unscaled, alpha={round_down(objective.over_L(1)):g} is stable, but slow."
    return words, options


def scaled_run(measured: Measured) -> Remedy:
    """Batch descent by a linear rule on standardised features."""
    run, scaled = measured.run, measured.run.objective.rescaled(True)
    if scaled.condition_number < DOUBTFUL:
        return run_with(_linear_options(run, scaled))
    if scaled.condition_number < 1e15:
        options = _linear_options(run, scaled)
        if not run.settings.shortcuts:
            options["shortcuts"] = True
        method = _linear_method(run, scaled)
        for stretch in (1, 2):  # rounding can use up the forecast's small margin
            options["steps"] *= stretch
            trial = Settings(method, options["alpha"], True, options["steps"])
            if options["steps"] < 1e15 and _arrives(measured, scaled, trial):
                return run_with(options)
        if _arrives(measured, scaled, Settings(rules.gd(), scaled=True)):
            defaults = {"method": "gd", "momentum": 0.0, "tolerance": 1e-10, "shortcuts": True}
            options = {"alpha": None, "scale": True} | _length(run, None) | _all_rows(run)
            return run_with(options | defaults)
    words = (
        "the valley is so narrow that rounding in the gradient hides its bottom, and gdreg found "
        "no rate and momentum that arrive. Drop a column that nearly repeats others, centre a "
        "feature before taking its powers, or use normal_equation."
    )
    return words, {}


def more_steps(measured: Measured, needed: float) -> Remedy:
    """The same run, for longer; and standardised features too, if they would be much faster."""
    run, settings = measured.run, measured.run.settings
    forecast = make_forecast(run.objective, run.thetas[0])
    steps = _enough_steps(forecast, settings.first_rate, settings.response, int(run.steps[-1]))
    if steps >= 1e15:
        return better_run(measured)
    words, options = run_with(_length(run, steps))
    if not run.scaled:
        faster = _linear_options(run, run.objective.rescaled(True))
        if needed > 10 * faster["steps"]:
            words += f" Faster, with standardised features: {_spelled(faster)}."
    return words, options


def same_method(measured: Measured) -> Remedy:
    """For a rule with no forecast: batch descent by that rule, with gdreg's choices, if it arrives.

    If it does not, the remedy is another method.
    """
    run, scaled = measured.run, measured.run.objective.rescaled(True)
    settings, method = run.settings, run.settings.method
    options = {"scale": True} | _length(run, None) | _all_rows(run)
    if method.family != "search":
        options = {"alpha": None} | options
    if settings.tolerance != 1e-10:
        options["tolerance"] = 1e-10
    if scaled.condition_number < DOUBTFUL:
        for name in dict.fromkeys([method.name, "conjugate_gradient"]):
            tried = make_method(name, method.settings, scaled)
            if _arrives(measured, scaled, Settings(tried, scaled=True)):
                if name != method.name:
                    return run_with({"method": name} | options)
                words, _ = run_with(options)
                if method.family == "adaptive":
                    words += " gdreg then chooses a rate that suits this rule."
                return words, options
    return scaled_run(measured)


def good_rate(objective: Objective) -> float:
    """For plain descent: near the best rate, 2 / (L + μ), but clear of the limit."""
    share = min(0.9, 1 / (1 + 1 / objective.condition_number))
    return round_down(min(share * objective.over_L(2), 1e300))


def _linear_method(run: Descent, objective: Objective) -> Method:
    """The run's rule if it is linear. It gets momentum if the valley is narrow even when scaled."""
    method = run.settings.method if run.settings.linear else rules.gd()
    if "momentum" not in method.settings:
        return method
    momentum = 0.0 if method.name == "gd" else 0.5
    if objective.scaled and objective.condition_number > 100:
        momentum = round(1 - round_down(3 / math.sqrt(objective.condition_number)), 12)
    return make_method(method.name, {**method.settings, "momentum": momentum}, objective)


def _linear_options(run: Descent, objective: Objective) -> dict[str, Any]:
    """A good rate, and enough steps."""
    method = _linear_method(run, objective)
    response, alpha = method.response(), good_rate(objective)
    if response.limit < 2:
        alpha = round_down(min(objective.over_L(0.7 * response.limit), 1e300))
    steps = _enough_steps(make_forecast(objective, run.thetas[0]), alpha, response, 0)
    options = {"alpha": alpha, "scale": objective.scaled} | _length(run, steps)
    if not run.settings.linear and not run.settings.from_path:
        options = {"method": method.name} | options
    if response.momentum or run.settings.momentum or method.name != "gd":
        options |= {name: value for name, value in method.settings.items() if name == "momentum"}
    return options | _all_rows(run)


def _arrives(measured: Measured, objective: Objective, settings: Settings) -> bool:
    """Run these settings from the run's own start, and see whether the end agrees."""
    run = measured.run
    start = objective.from_raw(run.thetas[0])
    settings = plan(settings, run.problem, objective, start)
    if settings.until_converged and not can_square(settings, objective):
        # A step on p rows costs p² operations, so wide problems get fewer.
        settings = settings._replace(steps=int(TRIAL_STEPS / (1 + objective.R.size / 20_000)))
    path = take_steps(run.problem, objective, settings, start, progress=False)
    if path.overflowed or (settings.until_converged and path.steps[-1] == settings.steps):
        return False
    errors = errors_at(run, objective.to_raw(path.thetas[-1]), measured.optimum.theta)
    return bool(objective.gap(errors, objective.z) <= 0.99 * AGREEMENT)


def _enough_steps(forecast: Forecast, alpha: float, response: Response, taken: int) -> float:
    """A round number of steps after which the run agrees, also if momentum makes it swing."""
    steps = max(forecast.steps_needed(alpha, response), taken + 1)
    while steps < 1e15:
        steps = round_up(steps, 2)
        if forecast.agrees(alpha, response, steps):
            break
        steps += 1
    return steps


def _length(run: Descent, steps: float | None) -> dict[str, Any]:
    """The options that set a new length, in place of the old one."""
    return {"steps": steps, "epochs": None} if run.settings.in_epochs else {"steps": steps}


def _all_rows(run: Descent) -> dict[str, Any]:
    return {"batch_size": None} if run.settings.batch_size else {}


def _spelled(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())
