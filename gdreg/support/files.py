"""Writing files so that nothing is lost, and keeping the user's text the text it was."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gdreg.support.errors import InputError


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft path of the same name, and move it to `path` only if the block succeeds."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".gdreg-") as folder:
            draft = Path(folder) / target.name
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def typed(text: str) -> str:
    """An argument or a file name as it was typed, where an ASCII locale has escaped its bytes.

    >>> typed("S\\udcc3\\udcbcd")
    'Süd'
    """
    return text.encode(errors="surrogateescape").decode(errors="replace")


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> spreadsheet_text("=1+1"), spreadsheet_text("Fiat 128")
    ("'=1+1", 'Fiat 128')
    """
    risky = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r"))
    return "'" + text if risky else text
