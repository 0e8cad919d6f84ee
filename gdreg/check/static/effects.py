"""Leaving out the statements that draw or sleep, which are slow and prove nothing, and those that
would change the student's files at every trial."""

import ast
import re
from typing import Any

from gdreg.check.diagnosis.syntax import text
from gdreg.check.static.flow import free_names, names_set

_LIBRARIES = ("plt", "pyplot", "pylab", "sns", "matplotlib")
# Those that do not go through `open`. For the others, see `isolation`.
_CHANGES_FILES = r"(os|shutil|subprocess)\.|.*\b(savetxt|tofile|unlink|to_sql|to_parquet)\("


def drop_effects(tree: Any) -> None:
    """Put `pass` in place of each, and of each that uses what a plotting library has made."""
    if isinstance(tree.body, list):
        _drop_from(tree.body, set(_LIBRARIES))


def _drop_from(block: list[Any], drawing: set[str]) -> None:
    for i, node in enumerate(block):
        draws = isinstance(node, ast.Expr | ast.Assign) and free_names(node) & drawing
        if draws:
            drawing |= names_set(node) - free_names(node)  # such as fig and ax
        is_over_axes = isinstance(node, ast.For) and free_names(node.iter) & drawing
        changes_files = isinstance(node, ast.Expr) and re.match(_CHANGES_FILES, text(node))
        sleeps = isinstance(node, ast.Expr) and re.match(r"(time\.)?sleep\(", text(node))
        if draws or is_over_axes or changes_files or sleeps:
            block[i] = ast.copy_location(ast.Pass(), node)
        else:
            _drop_from(getattr(node, "body", []), drawing)
            _drop_from(getattr(node, "orelse", []), drawing)
