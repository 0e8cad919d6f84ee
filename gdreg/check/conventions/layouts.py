"""Seeded data, and the shapes in which it can be handed to a function."""

import re
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gdreg.check.answers import numbers
from gdreg.check.reference import Array
from gdreg.check.samples import Sample
from gdreg.check.static import names
from gdreg.check.static.pieces import Piece


class Layout(NamedTuple):
    features: int = 0  # how many the code is written for; 0 for any number
    ones: str = "given"  # in X by the caller; or the intercept is dealt with "inside", or "none"
    intercept: str = "first"  # or "last", in θ and among the columns
    X: str = "rows"  # each example is one of its "rows" or "columns"; or it is "flat", or "single"
    y: str = "flat"  # or "column" or "row"
    theta: str = "flat"  # or "column", "row", "number" (for one slope) or "keys" (a dictionary)
    container: str = "array"  # or "list", "matrix" or "pandas"
    target_first: bool = False  # in a table that holds both X and y
    integers: tuple[str, ...] = ()  # the meanings of the arguments that hold integers
    predicted: str = ""  # the shape of the predictions, if it is not that of y

    def words(self) -> list[str]:
        """What sets it apart from the plainest layout."""
        said = [_WORDS.get((name, getattr(self, name))) for name in self._fields]
        return list(dict.fromkeys(filter(None, said)))


_WORDS: dict[tuple[str, Any], str] = {
    ("features", 1): "one feature",
    ("features", 2): "two features",
    ("ones", "none"): "no intercept",
    ("intercept", "last"): "intercept last",
    ("X", "columns"): "each example a column",
    ("X", "single"): "one example at a time",
    ("y", "column"): "y a column",
    ("y", "row"): "y a row",
    ("theta", "column"): "coefficients in a column",
    ("theta", "row"): "coefficients in a row",
    ("container", "list"): "lists",
    ("container", "matrix"): "np.matrix",
    ("container", "pandas"): "a data frame",
}


def layouts(piece: Piece, role: str, meanings: set[str], file: str) -> list[tuple[float, Layout]]:
    """Those worth a trial, each with a doubt. `file` is the text of all the student's code."""
    found = []
    for (a, features), (b, container) in product(
        _feature_counts(piece, role, meanings), _containers(piece, meanings, file)
    ):
        for (c, X), (d, ones, intercept) in product(
            _orientations(piece, role, features, meanings, container),
            _intercepts(piece, role, meanings),
        ):
            if X == "flat" and ones == "given" and meanings & {"X"}:
                continue
            for e, y, theta in _vectors(piece, meanings, features, X, container):
                layout = Layout(features, ones, intercept, X, y, theta, container)
                found.append((a + b + c + d + e, layout))
                if "table" in meanings:
                    found.append((a + b + c + d + e + 2, layout._replace(target_first=True)))
    # A table's target comes last, unless the code picks its columns by name.
    return [each for each in found if not each[1].target_first or piece.keys]


def _feature_counts(piece: Piece, role: str, meanings: set[str]) -> list[tuple[float, int]]:
    if piece.clues.features is not None:
        return [(0, piece.clues.features)]
    if "degree" in meanings or meanings & {"w", "b"} == {"w"}:
        return [(0, 1)]
    if meanings & {"w2", "X2"}:
        return [(0, 2)]
    if not meanings & {"X", "table"} and not piece.fitted:
        return [(0, 0)]
    if "table" in meanings and "X" not in meanings and len(piece.keys) > 1:
        return [(0, len(piece.keys) - 1), (1, 1), (2, 0)]
    if piece.hints.claims_many:
        is_seen_narrow = all(
            np.shape(v)[1:] in ((), (1,)) for v in piece.seen.values() if hasattr(v, "shape")
        )
        may_be_narrow = is_seen_narrow if piece.seen else not piece.hints.has_vectors
        return [(0, 0), (1, 1)] if may_be_narrow else [(0, 0)]
    if piece.hints.claims_few:
        return [(0.5, 0), (0, 1), (1, 2), (3, 3)]
    if (piece.clues.may_be_narrow or not piece.hints.has_vectors) and role != "scale":
        return [(2, 0), (0, 1)]
    return [(0, 0), (0.5, 1)]


def _containers(piece: Piece, meanings: set[str], file: str) -> Iterator[tuple[float, str]]:
    yield 0, "array"
    yield (2.5 if "np." in piece.code else 0.4), "list"
    frames = r"iloc|\bloc\b|to numpy|iter(rows|tuples)|columns|\bdrop|\bpd\b|\bdf\b|assign"
    is_seen = any(hasattr(value, "iloc") for value in piece.seen.values())
    if (
        is_seen
        or piece.mentions(frames)
        or ".values" in piece.code
        or ("table" in meanings and piece.keys)
    ):
        yield 0.2, "pandas"
    elif "pandas" in file or ".insert(" in piece.code:
        yield 3, "pandas"
    # `*` is a product of matrices only for np.matrix, so that must not excuse a plain slip.
    if any(sign in file for sign in ("matrix(", "mat(", "np.multiply(", ".I ", ".getA")):
        yield (0.2 if "matrix(" in file else 1.5), "matrix"
    elif re.search(r"\bX \* \w+\.T\b", file) and not re.search(r" @ |dot\(|matmul\(", file):
        yield 1.5, "matrix"  # its idiom, in a file that has no other kind of product


def _orientations(
    piece: Piece, role: str, features: int, meanings: set[str], container: str
) -> Iterator[tuple[float, str]]:
    yield (0.3 if features == 1 and "X" in meanings else 0), "rows"
    if "X" in meanings and (features == 1 or "X2" in meanings) and container != "matrix":
        yield 0, "flat"
    is_plausible = role != "scale" or piece.clues.may_be_transposed  # or else it is the wrong axis
    if "X" in meanings and container in ("array", "matrix") and is_plausible:
        is_likely = piece.clues.may_be_transposed or re.search(r"\bm = \w+\.shape\[1\]", piece.code)
        yield (-0.1 if is_likely else 3), "columns"
    is_by_row = role == "cost" and not re.search("cost|mse|mean", piece.name, re.IGNORECASE)
    if (role in ("predict", "gradient") or is_by_row) and container in ("array", "list"):
        yield (2 if role == "predict" else 3.5), "single"


def _intercepts(piece: Piece, role: str, meanings: set[str]) -> Iterator[tuple[float, str, str]]:
    if meanings & {"w", "b"} == {"w"}:
        yield 0.5, "none", "first"
        return
    if piece.clues.ones == "given" and "X" in meanings and "b" not in meanings:
        yield 0, "given", "first"
        return
    apart = "b" in meanings or not meanings & {"X", "table"}
    adds = piece.mentions(r"\b(ones|insert|hstack|column stack|concatenate|bias|intercept)\b")
    first = apart or adds or piece.owner or role == "scale" or "table" in meanings
    yield (0 if first else 0.6), "inside", "first"
    hints = piece.hints
    takes_columns = hints.has_vectors or hints.claims_many or "theta" in meanings or role == "scale"
    has_own = hints.claims_intercept or hints.adds_ones or not takes_columns
    if "X" in meanings and not apart and not has_own:
        yield (0.6 if first else 0), "given", "first"
        if "-1]" in piece.code:
            yield 3, "given", "last"
    has_any = hints.claims_intercept or hints.adds_ones or hints.claims_few
    if "table" in meanings and not (apart or has_any or piece.keys or "X" in meanings):
        yield 3, "given", "first"
    if "theta" in meanings and not apart:
        yield 2.5, "inside", "last"


def _vectors(
    piece: Piece, meanings: set[str], features: int, X: str, container: str
) -> list[tuple[float, str, str]]:
    """The shapes of y and of the coefficients."""
    pairs = [(0.0, "flat", "flat"), (0.3, "column", "column"), (0.8, "column", "row")]
    pairs += [
        (1.5, "flat", "column"),
        (1.5, "column", "flat"),
        (2, "flat", "row"),
        (2.5, "row", "row"),
    ]
    if not meanings & {"X", "table"}:
        pairs += [(-0.1 if "shape[1]" in piece.code else 2, "row", "flat")]
    if X == "columns":
        pairs += [(0, "row", "column"), (0.3, "row", "row")]
    is_flat = piece.hints.promises_flat_targets
    is_flat |= piece.clues.has_flat_targets and "X" in meanings
    if is_flat and not piece.seen and container != "matrix":
        pairs = [pair for pair in pairs if pair[1] == "flat"]
    if container == "matrix":
        pairs = [pair for pair in pairs if "flat" not in pair]
    elif container == "list" or X == "single":
        pairs = pairs[:1]
    if "w" in meanings and (features == 1 or "w2" in meanings):
        pairs = [(doubt + 1, y, theta) for doubt, y, theta in pairs]
        pairs += [(0, "flat", "number"), (0.8, "column", "number")]
    if "theta" in meanings and piece.keys and "table" not in meanings:
        pairs = [(0, "flat", "keys"), (0.3, "column", "keys"), *pairs]
    has_y, has_theta = meanings & {"y", "errors"}, meanings & {"theta", "w"}
    least: dict[tuple[str, str], float] = {}
    for doubt, y, theta in sorted(pairs):
        least.setdefault((y if has_y else "flat", theta if has_theta else "flat"), doubt)
    return [(doubt, y, theta) for (y, theta), doubt in least.items()]


def is_like(layout: Layout, other: Layout, meanings: set[str]) -> bool:
    """Whether they agree about everything that a function with these parameters is given."""
    if not meanings & {"theta", "w"}:
        other = other._replace(theta=layout.theta)
    if "y" not in meanings:
        other = other._replace(y=layout.y)
    return layout[:7] == other[:7]


def as_seen(layout: Layout, seen: Mapping[str, Any]) -> Layout:
    """The layout with the shapes of the arrays that the file's own call passed, by meaning."""
    changes: dict[str, Any] = {}
    arrays = {key: value for key, value in seen.items() if isinstance(value, np.ndarray)}
    for meaning, field in (
        ("y", "y"),
        ("predicted", "predicted"),
        ("theta", "theta"),
        ("w", "theta"),
    ):
        shape: Any = arrays[meaning].shape if meaning in arrays else ()
        if len(shape) == 1:
            changes[field] = "flat"
        elif len(shape) == 2 and 1 in shape:
            changes[field] = "column" if shape[1] == 1 else "row"
    if changes.get("predicted") == changes.get("y", layout.y):
        del changes["predicted"]
    if any(isinstance(arrays.get(meaning), np.matrix) for meaning in ("X", "theta")):
        changes["container"] = "matrix"
    elif "X" in arrays:
        changes["container"] = "array"
    elif hasattr(seen.get("X"), "iloc"):
        changes["container"] = "pandas"
    if (data := seen_features(layout, arrays)) is not None and "theta" in arrays:
        missing = arrays["theta"].size - data.shape[1]  # columns, beside the coefficients
        if missing in (0, 1) and len(data) > 1 and layout.X != "flat":
            changes["ones"] = "inside" if missing else "given"
    integers = tuple(
        key for key in ("theta", "w", "X") if key in arrays and arrays[key].dtype.kind == "i"
    )
    return layout._replace(**changes, integers=integers)


def seen_features(layout: Layout, seen: Mapping[str, Any]) -> Array | None:
    """The X of the file's own call, with an example in each row."""
    values = numbers(seen.get("X"))
    if values is None or values.ndim not in (1, 2):
        return None
    if values.ndim == 1:
        second = numbers(seen.get("X2"))
        return values[:, None] if second is None else np.column_stack([values, second])
    return values.T if layout.X == "columns" else values


def argument(meaning: str, layout: Layout, data: Sample, piece: Piece, meanings: set[str]) -> Any:
    """The value for a parameter that takes data or coefficients."""
    if "table" in meanings and meaning in ("X", "y"):  # these then name its columns
        *features, target = _column_names(layout, data, piece)
        if meaning == "y":
            return target
        return features[0] if layout.X == "flat" else features
    if meaning in ("X", "X2"):
        return _features(layout, data, meaning, "X2" in meanings)
    if meaning == "table":
        rows = np.column_stack([data.design if layout.ones == "given" else data.features, data.y])
        if layout.X == "single":
            return _contained(rows[0], layout)
        return _contained(rows, layout, _column_names(layout, data, piece))
    if meaning in ("y", "predicted", "errors"):
        values = getattr(data, meaning)
        shape = layout.predicted if meaning == "predicted" and layout.predicted else layout.y
        return float(values[0]) if layout.X == "single" else _vector(values, shape, layout)
    if meaning in ("b", "w2") or layout.theta == "number":
        return float(data.theta[("b", "w", "w2").index(meaning)])
    if layout.theta == "keys":
        slopes = data.theta[1] if layout.features == 1 else _shaped(data.theta[1:], layout.y)
        return {key: data.theta[0] if "b" in names.meanings(key) else slopes for key in piece.keys}
    values = data.theta[1:] if meaning == "w" else arranged(data.theta, layout)
    if meaning in layout.integers:
        values = values.astype(int)
    plain = layout._replace(container="array") if layout.container == "pandas" else layout
    return _vector(values, layout.theta, plain)


def arranged(values: Array, layout: Layout) -> Array:
    """Coefficients or columns that have the intercept first, in the layout's order."""
    return np.roll(values, -1, axis=-1) if layout.intercept == "last" else values


def _column_names(layout: Layout, data: Sample, piece: Piece) -> list[str]:
    """Those of the features, then that of the target."""
    n, keys = data.features.shape[1], piece.keys
    if layout.target_first:
        keys = [*keys[1:], *keys[:1]]
    numbered = [f"x{j + 1}" for j in range(n)]
    return [*numbered, *(keys or ["y"])][-n - 1 :]


def _features(layout: Layout, data: Sample, meaning: str, apart: bool) -> Any:
    if data.is_powers:
        data = data._replace(features=data.features[:, :1])
    values = arranged(data.design, layout) if layout.ones == "given" else data.features
    if "X" in layout.integers:
        values = values.astype(int)
    if layout.X == "flat" or apart:
        return _contained(values[:, int(meaning == "X2")], layout)
    if layout.X == "single":
        return float(values[0, 0]) if values.shape[1] == 1 else _contained(values[0], layout)
    return _contained(values.T if layout.X == "columns" else values, layout)


def _shaped(values: Array, shape: str) -> Array:
    return values.reshape({"flat": (-1,), "column": (-1, 1), "row": (1, -1)}[shape]).copy()


def _vector(values: Array, shape: str, layout: Layout) -> Any:
    return _contained(_shaped(values, shape), layout)


def _contained(values: Array, layout: Layout, columns: list[str] | None = None) -> Any:
    if layout.container == "list":
        return values.tolist()
    if layout.container == "pandas":
        import pandas as pd

        if values.ndim == 1:
            return pd.Series(values.copy())
        columns = columns or [f"x{j + 1}" for j in range(values.shape[1])]
        return pd.DataFrame(values.copy(), columns=columns)
    return values.copy().view(np.matrix) if layout.container == "matrix" else values.copy()
