"""`lm`, and the `Fit` that it returns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from gdreg.data.inputs import Array, as_frame, column_names, flag, number_in
from gdreg.data.problem import as_problem
from gdreg.inference import anova, prediction, refit
from gdreg.inference.collinearity import inflation
from gdreg.inference.estimates import Estimates, estimate, f_test, t_multiplier, t_tests
from gdreg.inference.influence import dffits, influence, studentised
from gdreg.inference.summary import Summary, summarise
from gdreg.support.display import Block, Report, Table
from gdreg.support.errors import InputError
from gdreg.support.pickling import Stored


def lm(X: Any, y: Any, *, weights: Any = None, intercept: bool = True) -> "Fit":
    """Fit a linear model as R's lm does. Takes (formula, table) or (X, y).

    `weights` is a column's name, or a number for each row; the fit then minimises Σw(y − h)².

    >>> fit = lm("y ~ x", {"x": [1, 2, 3, 4], "y": [2, 1, 4, 5]})
    >>> fit.theta.round(6).tolist(), round(fit.r_squared, 6)
    ([0.0, 1.2], 0.72)
    """
    problem, rows = as_problem(X, y, intercept, weights), None
    if problem.formula is not None:
        table = as_frame(y)
        rows = table.take(problem.positions) if problem.dropped else table.copy()
    call = f"formula = {anova.model_text(problem)}"
    if weights is not None:
        call += f", weights = {problem.weights_name or '<array>'}"
    if problem.formula and not intercept:
        call += ", intercept = False"
    return Fit(**vars(estimate(problem.snapshot())), _call=f"lm({call})", _rows=rows)


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Estimates, Report, Stored):
    """A fitted linear model. Its tables are data frames, with broom's names for the columns.

    `theta`, `residuals` and `fitted` are arrays; `sse`, `sst`, `r_squared` and `sigma` are numbers.
    """

    _call: str
    _rows: pd.DataFrame | None  # a copy of the rows used, if there was a table
    _before: "Fit | None" = None  # the fit that `without` was called on
    _left_out: tuple[str, ...] = ()  # the labels given to it, and to any earlier `without`

    def summary(self) -> Summary:
        """What R's summary(fit) prints."""
        left_out = [f"Fitted without {refit.left_out(self._left_out)}."] if self._left_out else []
        return summarise(self, self._call, left_out + self.notes)

    def tidy(self, level: float = 0.95) -> pd.DataFrame:
        """A row for each coefficient, with its t test and confidence interval."""
        errors, t, p = t_tests(self)
        reach = t_multiplier(self, level) * errors
        return pd.DataFrame(
            {
                "term": self.problem.names,
                "estimate": self.theta,
                "std.error": errors,
                "statistic": t,
                "p.value": p,
                "conf.low": self.theta - reach,
                "conf.high": self.theta + reach,
            }
        )

    def glance(self) -> pd.DataFrame:
        """One row about the fit as a whole. AIC and BIC count σ as a parameter, as R's do."""
        statistic, p = f_test(self, self.explained, self.df_model)
        log_likelihood, parameters = self.log_likelihood, self.rank + 1
        row = {
            "r.squared": self.r_squared,
            "adj.r.squared": self.adjusted_r_squared,
            "sigma": self.sigma,
            "statistic": statistic,
            "p.value": p,
            "df": self.df_model or math.nan,
            "logLik": log_likelihood,
            "AIC": 2 * parameters - 2 * log_likelihood,
            "BIC": math.log(self.nobs) * parameters - 2 * log_likelihood,
            "deviance": self.sse,
            "df.residual": self.df_residual,
            "nobs": self.nobs,
        }
        return pd.DataFrame([row])

    def augment(self) -> pd.DataFrame:
        """The rows used, with their fitted values, residuals and measures of influence."""
        problem, rows = self.problem, self._rows
        if rows is None:
            names = [*problem.names[problem.intercept :], problem.response]
            values = np.column_stack([problem.features, problem.y])
            rows = pd.DataFrame(values, problem.labels, names, copy=False)
            rows.columns = column_names(rows)  # a feature may be called y too
        added = pd.DataFrame(influence(self), index=rows.index)
        if rows.columns.isin(added.columns).any():  # the table came from an earlier augment()
            rows = rows.drop(columns=added.columns, errors="ignore")
        return pd.concat([rows, added], axis=1)

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Lower and upper bounds by term, headed as in R: "2.5 %" and "97.5 %"."""
        bounds = self.tidy(level).set_index("term")[["conf.low", "conf.high"]]
        tails = (50 * (1 + side * float(level)) for side in (-1, 1))
        return bounds.set_axis([f"{tail:.10g} %" for tail in tails], axis=1)

    def coef(self) -> pd.Series:
        """The coefficients by name."""
        return pd.Series(self.theta, pd.Index(self.problem.names, name="term"), copy=True)

    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the coefficients, σ²(XᵀX)⁻¹. An aliased one has NaN."""
        root, aliased = self._covariance_root, np.isnan(self.theta)
        matrix = np.where(aliased | aliased[:, None], np.nan, root.T @ root)
        return pd.DataFrame(matrix, list(self.problem.names), list(self.problem.names))

    def vif(self) -> pd.Series | pd.DataFrame:
        """Each term's variance inflation factor, as the R package car gives it.

        If a term has several columns, the result is a table of the generalised factors, GVIF.
        """
        return inflation(self)

    def rstudent(self) -> pd.Series:
        """Each row's residual in standard errors, with σ estimated from the other rows."""
        return pd.Series(studentised(self), self.problem.labels)

    def dffits(self) -> pd.Series:
        """How many standard errors each row's fitted value moves when that row is left out."""
        return pd.Series(dffits(self), self.problem.labels)

    def predict(
        self, new: Any, interval: str | None = None, level: float = 0.95, se_fit: bool = False
    ) -> Any:
        """An array of predictions; or, with an interval, a table of `fit`, `lwr` and `upr`.

        A "confidence" interval is for the mean of y at each row, a "prediction" interval for one
        new y there. With `se_fit`, the result is a table that also has each prediction's standard
        error, as `se.fit`.
        """
        level, se_fit = number_in(level, "level", 0, 1), flag(se_fit, "se_fit")
        features = self.problem.recipe.features(new)
        labels = prediction.new_labels(new, len(features))
        prediction.refuse_undetermined(self, features, labels)
        if interval is not None:
            weights: Array | float = 1.0
            if interval == "prediction":
                weights = prediction.weights_to_predict(self, new)
            table = self._interval_at(features, interval, level, weights)
        elif se_fit:
            table = pd.DataFrame({"fit": prediction.predictions(self, features)})
        else:
            return prediction.predictions(self, features)
        if se_fit:
            table["se.fit"] = prediction.standard_errors(self, features)
        return table.set_axis(labels)

    def _interval_at(
        self, features: Array, kind: str, level: float = 0.95, weights: Array | float = 1.0
    ) -> pd.DataFrame:
        """`fit`, `lwr` and `upr` for rows like those of `problem.features`; NaN if undetermined."""
        return prediction.intervals(self, features, kind, level, weights)

    def anova(self, smaller_fit: "Fit | None" = None, *more_fits: "Fit") -> pd.DataFrame:
        """Each term's sum of squares, in order; or F tests between this fit and nested ones.

        The fits may come in any order. The table has the smallest first.
        """
        if smaller_fit is None and not more_fits:
            return anova.sequential(self)
        fits = [self]
        for other in (smaller_fit, *more_fits):
            if not isinstance(other, Fit):
                raise InputError(
                    "anova takes a fit from lm, or several, as in fit.anova(a, b); "
                    f"got {type(other).__name__}."
                )
            fits.append(other)
        return anova.nested(fits)

    def without(self, rows: Any) -> "Fit":
        """The refit without the rows of these labels. It prints beside this fit.

        It keeps this fit's columns (the same levels, the same poly() and scale()), so that the
        coefficients can be compared.
        """
        keep = refit.rows_to_keep(self.problem, rows)
        labels = tuple(map(str, pd.Index(self.problem.labels)[~keep]))
        return replace(
            self,
            **vars(estimate(self.problem.keep_rows(keep))),
            _rows=None if self._rows is None else self._rows[keep],
            _before=self._before or self,
            _left_out=self._left_out + labels,
        )

    def _blocks(self) -> Sequence[Block]:
        notes = [f"Note: {note}" for note in self.notes]
        kind = "Least squares" if self.problem.weights is None else "Weighted least squares"
        if self._before is not None:
            title = f"{kind}: {self._before.problem.describe()}"
            title += f"\nBefore and after leaving out {refit.left_out(self._left_out)}:"
            return [title, *refit.side_by_side(self._before, self), *notes]
        columns = (self.problem.names, self.theta, self.standard_errors)
        rows = [[name, *map(refit.number, values)] for name, *values in zip(*columns, strict=True)]
        return [
            f"{kind}: {self.problem.describe()}",
            Table(["term", "estimate", "std.error"], rows),
            f"R-squared {refit.number(self.r_squared)}, residual standard error "
            f"{refit.number(self.sigma)}. summary() has the tests.",
            *notes,
        ]
