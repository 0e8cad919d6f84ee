"""Gradient descent. loop.py is the definition; nothing here looks at the closed form."""

from gdreg.descent.gradient_descent import gradient_descent
from gdreg.descent.record import Descent

__all__ = ["Descent", "gradient_descent"]
