"""The exact answer: the θ at which the gradient is zero."""

from gdreg.closed_form.solver import Solution, normal_equation, solve

__all__ = ["Solution", "normal_equation", "solve"]
