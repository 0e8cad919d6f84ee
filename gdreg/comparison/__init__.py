"""Descent against the closed form: the verdict, the reason and the remedy."""

from gdreg.comparison.compare import Comparison, compare

__all__ = ["Comparison", "compare"]
