"""Changes that get a run to the exact answer, in words and as options.

Every step count here is a forecast for the very options that come with it.
"""

import math
from typing import Any

from gdreg.descent import Descent
from gdreg.descent.plan import round_down
from gdreg.objective import Bowl, Forecast, make_bowl, make_forecast

Remedy = tuple[str, dict[str, Any]]

HOPELESS = 1e9  # at this condition number, rounding in ∇J is as large as the gap that agrees


def length_of(run: Descent, steps: float | None) -> dict[str, Any]:
    """The options that set a new length, in place of the old one."""
    return {"steps": steps} | ({"epochs": None} if run.settings.in_epochs else {})


def planned_run(run: Descent) -> Remedy:
    words = (
        "leave out alpha, scale, steps and epochs, and gdreg will scale the features and plan a "
        "safe rate that decays."
    )
    return words, {"alpha": None, "scale": None} | length_of(run, None)


def better_run(run: Descent) -> Remedy:
    """Batch options that arrive: in the run's own coordinates, unless scaled ones do better."""
    bowl = run.bowl
    usable = 1e-300 < bowl.alpha_limit() < 1e300
    if usable and bowl.condition_number <= 1000:
        return run_with(recipe(run, bowl))
    words, options = scaled_run(run, scaled_bowl(run))
    if usable and not run.scaled and run.status == "diverged":
        words += f" Unscaled, alpha={round_down(bowl.alpha_limit() / 2):g} is stable, but slow."
    return words, options


def scaled_run(run: Descent, scaled: Bowl) -> Remedy:
    if scaled.condition_number < HOPELESS:
        return run_with(recipe(run, scaled))
    words = (
        "no descent in float64 can resolve so narrow a valley. Drop a column that nearly repeats "
        "others, centre a feature before taking its powers, or use normal_equation."
    )
    return words, {}


def recipe(run: Descent, bowl: Bowl) -> dict[str, Any]:
    """A good rate and enough steps; with momentum, if the valley is narrow even when scaled."""
    alpha, beta = good_rate(bowl), 0.0
    if bowl.scaled and bowl.condition_number > 100:
        beta = round(1 - round_down(3 / math.sqrt(bowl.condition_number)), 12)
    steps = enough_steps(make_forecast(bowl, run.thetas[0]), alpha, beta, 0)
    options = {"alpha": alpha, "scale": bowl.scaled} | length_of(run, steps)
    options |= {"momentum": beta} if beta or run.settings.momentum else {}
    return options | ({"batch_size": None} if run.settings.batch_size else {})


def scaled_bowl(run: Descent) -> Bowl:
    return run.bowl if run.scaled else make_bowl(run.problem, True, run.bowl.factor)


def good_rate(bowl: Bowl) -> float:
    """Near the best rate, 2 / (L + μ), but clear of the limit."""
    share = min(0.9, 1 / (1 + 1 / bowl.condition_number))
    return round_down(min(share * bowl.alpha_limit(), 1e300))


def enough_steps(forecast: Forecast, alpha: float, momentum: float, taken: int) -> float:
    """A round number of steps after which the run agrees, also if momentum makes it swing."""
    steps = max(forecast.steps_needed(alpha, momentum), taken + 1)
    while steps < 1e15:
        steps = round_up(steps, 2)
        if forecast.agrees(alpha, momentum, steps):
            break
        steps += 1
    return steps


def round_up(steps: float, digits: int) -> int:
    """
    >>> round_up(7061, 2), round_up(34, 3)
    (7100, 34)
    """
    whole = math.ceil(steps)
    unit = 10 ** max(len(str(whole)) - digits, 0)
    return -(-whole // unit) * unit


def run_with(options: dict[str, Any]) -> Remedy:
    return f"run it with {spelled(options)}.", options


def spelled(options: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())
