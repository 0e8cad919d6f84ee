"""Analysis of variance: how much of the sum of squares a group of columns explains."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np
import pandas as pd

from gdreg.data.problem import Problem
from gdreg.inference.estimates import Estimates, f_test, weighted
from gdreg.objective.factor import factorise
from gdreg.support.display import listed
from gdreg.support.errors import InputError, refuse_oversize
from gdreg.validation.held_out import length


def sequential(fit: Estimates) -> pd.DataFrame:
    """What each term adds to the terms before it. A wholly aliased term has no row."""
    terms = [fit.problem.terms[j] for j in fit.factor.kept]
    effects = np.zeros(fit.rank) if fit.constant_y else fit.effects
    rows = []
    for term, group in groupby(range(fit.problem.intercept, fit.rank), key=terms.__getitem__):
        columns = list(group)
        df, explained = len(columns), length(effects[columns])
        sumsq = explained * explained
        rows.append((term, df, sumsq, sumsq / df, *f_test(fit, explained, df)))
    rows.append(("Residuals", fit.df_residual, fit.sse, fit.sigma * fit.sigma, math.nan, math.nan))
    return pd.DataFrame(rows, columns=["term", "df", "sumsq", "meansq", "statistic", "p.value"])


def nested(fits: Sequence[Estimates]) -> pd.DataFrame:
    """From the smallest fit up, the F test of whether each one's further columns explain anything.

    As in R, every test takes its σ from the largest fit.
    """
    fits = sorted(fits, key=lambda fit: fit.rank)
    tests = [(math.nan, math.nan, math.nan, math.nan)]
    for small, large in pairwise(fits):
        _refuse_different_rows(small.problem, large.problem)
        _refuse_not_nested(small, large)
        df = large.rank - small.rank
        # By Pythagoras this is √(SSE of the smaller − SSE of the larger), with no digits cancelled.
        gain = length(weighted(large.problem, small.residuals - large.residuals)) if df else 0.0
        tests.append((df, gain * gain, *f_test(fits[-1], gain, df)))
    rows = [
        (model_text(fit.problem), fit.df_residual, fit.sse, *test)
        for fit, test in zip(fits, tests, strict=True)
    ]
    columns = ["term", "df.residual", "rss", "df", "sumsq", "statistic", "p.value"]
    return pd.DataFrame(rows, columns=columns)


def model_text(problem: Problem) -> str:
    """The formula, or for arrays the one that R would need. It is for reading, never parsed."""
    terms = problem.names[1:] if problem.intercept else ("0", *problem.names)
    return problem.formula or f"{problem.response} ~ {' + '.join(terms) or 1}"


def _refuse_different_rows(a: Problem, b: Problem) -> None:
    labelled = not isinstance(a.labels, range) and not isinstance(b.labels, range)
    if len(a.y) != len(b.y) or (labelled and not pd.Index(a.labels).equals(pd.Index(b.labels))):
        advice = " Drop the rows with missing values first." if a.dropped or b.dropped else ""
        raise InputError(
            f"The fits use different rows: {a.describe()}; and {b.describe()}. The F test needs "
            f"the same rows in the same order.{advice}"
        )
    if not np.array_equal(a.y, b.y):
        raise InputError(
            f"The fits have different values of the response ({a.response} and {b.response}). "
            "The F test needs the same response on the same rows."
        )
    weights = [np.ones(len(a.y)) if p.weights is None else p.weights for p in (a, b)]
    if not np.array_equal(weights[0], weights[1]):
        raise InputError("The fits have different weights. The F test needs the same in both.")


def _refuse_not_nested(small: Estimates, large: Estimates) -> None:
    """Nested means that no column of the smaller fit is new to the larger, whatever its name."""
    problem, width = large.problem, len(large.theta)
    refuse_oversize(len(problem.y), width + len(small.theta), "Both fits' columns together")
    both = replace(problem, features=np.column_stack([problem.features, small.problem.X]))
    if both.weights is not None:
        both = both.keep_rows(both.weights > 0)
    if new := [small.problem.names[j - width] for j in factorise(both).kept if j >= width]:
        raise InputError(
            f"The fits are not nested: {model_text(small.problem)} has {listed(new)}, which the "
            f"terms of {model_text(problem)} cannot reproduce. Compare them by AIC, in glance()."
        )
