"""The summary of a fit: R's layout as text, and tables in a notebook."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gdreg.inference import r_format
from gdreg.inference.estimates import Estimates, f_test, t_tests, weighted
from gdreg.support.display import Block, Report, Table, as_text
from gdreg.support.pickling import Stored

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
LEGEND = "Signif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


@dataclass(frozen=True, repr=False)
class Summary(Report, Stored):
    """The parts of the summary, already as text."""

    call: str
    residuals_title: str
    residuals: Table | str
    coefficients_title: str
    coefficients: Table
    overall: str
    notes: tuple[str, ...]

    @property
    def _starred(self) -> bool:
        return self.coefficients.header[-1] == ""

    def __repr__(self) -> str:
        if isinstance(self.residuals, str):
            residuals = [self.residuals]
        else:
            residuals = r_format.named_values(self.residuals.header, self.residuals.rows[0])
        legend = ["---", LEGEND] if self._starred else []
        parts = [
            ["Call:", self.call],
            [self.residuals_title, *residuals],
            [self.coefficients_title, *r_format.matrix(self.coefficients), *legend],
            [self.overall],
            *([as_text(note)] for note in self.notes),
        ]
        return "\n" + "\n\n".join("\n".join(lines) for lines in parts) + "\n"

    def _blocks(self) -> Sequence[Block]:
        legend = [LEGEND] if self._starred else []
        return [
            f"Call: {self.call}", self.residuals_title, self.residuals, self.coefficients_title,
            self.coefficients, *legend, self.overall, *self.notes,
        ]  # fmt: skip


def summarise(fit: Estimates, call: str, notes: Sequence[str]) -> Summary:
    weights, aliased = fit.problem.weights, len(fit.theta) - fit.rank
    title = "Coefficients:"
    if aliased:
        title += f" ({aliased} not defined because of singularities)"
    return Summary(
        call,
        "Weighted Residuals:" if weights is not None and np.ptp(weights) else "Residuals:",
        _residuals(fit),
        title,
        _coefficients(fit),
        _overall(fit),
        tuple(f"Note: {note}" for note in notes),
    )


def _residuals(fit: Estimates) -> Table | str:
    """Their quartiles; or all of them, if there are few degrees of freedom."""
    if not fit.df_residual:
        return f"ALL {fit.rank} residuals are 0: no residual degrees of freedom!"
    residuals = weighted(fit.problem, fit.residuals)
    size = np.abs(residuals).max()
    if fit.df_residual <= 5:
        residuals = np.where(np.abs(residuals) > 1e-12 * size, residuals, 0.0)  # not just rounding
        labels = [str(label) for label in fit.problem.labels]
        return Table(labels, [r_format.together(residuals.tolist())], left=0)
    quartiles = np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1]).tolist()
    places = max(0, math.floor(5.5 - math.log10(size))) if size else 0
    cells = r_format.together(round(value, places) for value in quartiles)
    return Table(["Min", "1Q", "Median", "3Q", "Max"], [cells], left=0)


def _coefficients(fit: Estimates) -> Table:
    errors, t, p = (values.tolist() for values in t_tests(fit))
    shared = _estimates_and_errors(fit.theta.tolist() + errors)
    columns = {
        "Estimate": shared[: len(t)],
        "Std. Error": shared[len(t) :],
        "t value": r_format.together(round(value, 3) for value in t),
        "Pr(>|t|)": r_format.p_values(p, digits=3),
    }
    for j in np.flatnonzero(np.isnan(fit.theta)):
        for cells in columns.values():
            cells[j] = "NA"
    if any(value < 0.1 for value in p):
        marks = [next((mark for limit, mark in STARS if value <= limit), "") for value in p]
        width = max(map(len, marks))
        columns[""] = [mark.ljust(width) for mark in marks]
    return Table(["", *columns], list(zip(fit.problem.names, *columns.values(), strict=True)))


def _estimates_and_errors(values: list[float]) -> list[str]:
    """Both columns share their decimals: enough for four digits of the smallest value."""
    sizes = [abs(value) for value in values if value and math.isfinite(value)]
    places = max(1, 3 - math.floor(math.log10(min(sizes, default=1))))
    return r_format.together(round(value, places) for value in values)


def _overall(fit: Estimates) -> str:
    df, dropped = fit.df_residual, fit.problem.dropped
    lines = [f"Residual standard error: {r_format.alone(fit.sigma)} on {df} degrees of freedom"]
    if dropped:
        noun = "observation" if dropped == 1 else "observations"
        lines.append(f"  ({dropped} {noun} deleted due to missingness)")
    if fit.df_model:
        statistic, p = f_test(fit, fit.explained, fit.df_model)
        p_text = "NA" if math.isnan(p) else r_format.p_values([p], digits=4)[0]
        lines += [
            f"Multiple R-squared:  {r_format.general(fit.r_squared)},\t"
            f"Adjusted R-squared:  {r_format.general(fit.adjusted_r_squared)} ",
            f"F-statistic: {r_format.general(statistic)} on {fit.df_model} and {df} DF,  "
            f"p-value: {p_text}",
        ]
    return "\n".join(lines)
