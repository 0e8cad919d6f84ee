"""The checks that functions and operators make on their arguments."""

from typing import NamedTuple

import numpy as np

from gdreg.data.formula import mistakes
from gdreg.data.formula.scope import Scope
from gdreg.data.formula.values import Value, categories
from gdreg.support.errors import InputError


class Call(NamedTuple):
    """One use of a function or an operator. Its `label` is how messages name it."""

    scope: Scope
    label: str

    def numbers(self, value: Value) -> np.ndarray:
        return mistakes.numbers(self.scope, value, self.label)

    def setting(self, value: Value) -> float:
        if value.data.ndim or not np.isfinite(self.numbers(value)):
            raise InputError(f"In {self.label}, {value.label} must be one number, TRUE or FALSE.")
        return float(value.data)

    def level(self, value: Value) -> str:
        if value.data.ndim or value.missing:
            raise InputError(f"In {self.label}, {value.label} must be one level, in quotes.")
        value = self.categories(value)
        return value.levels[int(value.data)]

    def categories(self, value: Value) -> Value:
        if value.kind != "date":
            mistakes.refuse_unusable(value)
        return categories(value)

    def column(self, value: Value) -> Value:
        if not value.data.ndim:
            raise InputError(f"{self.label} needs a column, and {value.label} is a single value.")
        return value

    def sample(self, value: Value) -> np.ndarray:
        """A column's numbers without the missing ones, to learn something from."""
        present = self.numbers(self.column(value))[~value.missing]
        self.scope.refuse_infinite(value)
        if not len(present):
            raise InputError(f"{self.label} cannot be computed: {value.label} is all missing.")
        return present
