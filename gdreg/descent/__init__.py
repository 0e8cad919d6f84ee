"""Gradient descent. Read loop.py and rules.py; nothing here looks at the closed form."""

from gdreg.descent import rules
from gdreg.descent.gradient_descent import gradient_descent
from gdreg.descent.record import Descent

__all__ = ["Descent", "gradient_descent", "rules"]
