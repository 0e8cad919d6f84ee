"""Descent against the closed form: the verdict, the reason and the remedy.

`measure` says how far a run is from the exact answer. `diagnosis` hands that to the file for the
run's kind of method, which finds the cause, and takes a remedy from `remedies`.
"""

from gdreg.comparison.compare import Comparison, compare

__all__ = ["Comparison", "compare"]
