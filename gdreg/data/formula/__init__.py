"""R's formulas and conditions, turned into arrays.

`syntax` reads the text, `terms` has formulaic expand the right side, `evaluation` computes each
variable, and `coding` and `matrix` lay out the columns. No text is ever run as Python.
"""

from gdreg.data.formula.columns import column
from gdreg.data.formula.conditions import where
from gdreg.data.formula.matrix import Design, Recipe, design
from gdreg.data.formula.terms import last_on_rest

__all__ = ["Design", "Recipe", "column", "design", "last_on_rest", "where"]
