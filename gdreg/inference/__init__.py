"""R's lm: standard errors, tests, intervals and influence, under R's and broom's names.

`estimates` computes the fit and its statistics, and `fit` is what a user holds. The other files
each serve one of its methods.
"""

from gdreg.inference.fit import Fit, lm

__all__ = ["Fit", "lm"]
