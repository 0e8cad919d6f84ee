"""One quantity as the student's function gives it and as it should be, over several problems."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import close
from gdreg.check.diagnosis.quantities import Quantities


class Evidence(NamedTuple):
    kind: str  # what it ought to be, which decides the wrong formulas that are tried
    noun: str  # what a message calls it, at the start of a sentence
    got: Sequence[Any]  # NaN where the student's code gives no numbers
    expected: Sequence[Any]
    rows: Sequence[int]  # of the data in each problem
    known: Sequence[Quantities] = ()  # for each problem, if gdreg knows what its arguments mean

    def equals(self, values: Sequence[Any]) -> bool:
        """Both may be undefined in the same places, if most problems leave numbers to compare."""
        compared = 0
        for got, other in zip(map(np.squeeze, self.got), map(np.squeeze, values), strict=True):
            finite = np.isfinite(got)
            if not np.array_equal(finite, np.isfinite(other)):
                return False
            if finite.any() and not close(got[finite], other[finite]):
                return False
            compared += finite.any()
        return compared >= min(3, len(values))

    @property
    def is_right(self) -> bool:
        return self.equals(self.expected)

    @property
    def has_right_shape(self) -> bool:
        return list(map(np.shape, self.got)) == list(map(np.shape, self.expected))

    def part(self, kind: str, noun: str, index: Any) -> "Evidence":
        """The same evidence, narrowed to some entries of each answer."""
        got, expected = ([each[index] for each in side] for side in (self.got, self.expected))
        return self._replace(kind=kind, noun=noun, got=got, expected=expected)
