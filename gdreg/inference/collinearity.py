"""Variance inflation: how much less certain a term's coefficients are for the other terms."""

import numpy as np
import pandas as pd

from gdreg.data.inputs import Array
from gdreg.inference.estimates import Estimates
from gdreg.support.errors import InputError


def inflation(fit: Estimates) -> pd.Series | pd.DataFrame:
    """For a term with the columns t, and the centred XᵀX called S:  det(S[t, t])·det(S⁻¹[t, t]).

    For one column that is 1 / (1 − R²), with the R² of that column on the others.
    """
    problem, factor = fit.problem, fit.factor
    if fit.rank < len(fit.theta):
        raise InputError(
            f"The variance inflation is infinite: {factor.dependencies(problem.names)}. "
            "Drop what is redundant."
        )
    if not fit.df_model:
        raise InputError("The model has only an intercept, so there is no variance inflation.")
    first = int(problem.intercept)
    R, inverse = factor.R[first:, first:], factor.inverse[first:, first:]  # S is RᵀR
    terms = np.array(problem.terms[first:])
    names = pd.Index(list(dict.fromkeys(problem.terms[first:])), name="term")
    columns = [terms == name for name in names]
    gvif = np.exp([_log_det_gram(R[:, t]) + _log_det_gram(inverse[t].T) for t in columns])
    df = np.sum(columns, axis=1)
    if df.max() == 1:
        return pd.Series(gvif, names, name="VIF")
    return pd.DataFrame({"GVIF": gvif, "Df": df, "GVIF^(1/(2*Df))": gvif ** (0.5 / df)}, names)


def _log_det_gram(A: Array) -> float:
    """log det(AᵀA), without the loss of digits that forming AᵀA brings."""
    return 2 * float(np.log(np.abs(np.diagonal(np.linalg.qr(A, mode="r")))).sum())
