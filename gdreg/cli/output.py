"""What the commands write: files that are whole or absent, safe CSV, and valid JSON."""

from __future__ import annotations

import contextlib
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gdreg
from gdreg.cli.data import say
from gdreg.support.display import listed
from gdreg.support.errors import InputError
from gdreg.support.files import spreadsheet_text, whole_file

if TYPE_CHECKING:
    import pandas as pd

FIGURE = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
CSV = (".csv", ".txt")
PAGE = (".html", ".htm")


def check_outputs(
    inputs: Iterable[str | None], outputs: Iterable[tuple[str | None, tuple[str, ...]]]
) -> None:
    """Before any work: each output is not an input, has one of its endings, and has a folder."""
    sources = [found for name in inputs if name is not None and (found := _identity(name))]
    seen = set()
    for name, endings in outputs:
        if name is None:
            continue
        path = Path(os.path.realpath(os.path.expanduser(name)))
        if name != "-" and _identity(name) in sources:
            raise InputError(f"Cannot write {name}: it is the input. Choose another name.")
        if path.suffix.lower() not in endings:
            raise InputError(f"Cannot write {name}: the name must end in {' or '.join(endings)}.")
        if not os.path.isdir(path.parent):
            raise InputError(f"Cannot write {name}: there is no folder {path.parent}.")
        if path in seen:
            raise InputError(f"Cannot write {name} twice. Give each output its own name.")
        seen.add(path)


def _identity(name: str) -> tuple[int, int] | None:
    """The same for every name of one file: through a link, or redirected to standard input."""
    try:
        status = os.fstat(sys.stdin.fileno()) if name == "-" else os.stat(os.path.expanduser(name))
    except (OSError, ValueError, AttributeError):
        return None
    return status.st_dev, status.st_ino


def write_files(writers: Iterable[tuple[str | None, Callable[[Path], object]]]) -> None:
    """Write every file that has a name, or none of them."""
    written = []
    with contextlib.ExitStack() as drafts:
        for name, write in writers:
            if name is not None:
                write(drafts.enter_context(whole_file(name)))
                written.append(name)
    if written:
        say(f"Wrote {listed(written)}.")


def write_figure(name: str, result: Any, path: Path) -> None:
    """Draw `gdreg.plot.NAME(result)` with no window, so that no toolkit such as Tk starts."""
    import matplotlib

    matplotlib.use("agg")
    getattr(gdreg.plot, name)(result).savefig(path)


def write_csv(table: pd.DataFrame, path: Path, labels: bool) -> None:
    """Text from the user's file stays text when a spreadsheet opens the result."""

    def safe(cell: Any) -> Any:
        return spreadsheet_text(cell) if isinstance(cell, str) else cell

    table = table.apply(lambda column: column.map(safe) if column.dtype.kind == "O" else column)
    table = table.rename(columns=safe, index=safe if table.index.dtype.kind == "O" else None)
    table.to_csv(path, index=labels, encoding="utf-8", lineterminator="\r\n")


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps(_plain(result), indent=2, allow_nan=False))


def _plain(value: Any) -> Any:
    """JSON has no NaN and no infinity, and knows nothing of NumPy."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
