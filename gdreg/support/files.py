"""Writing files so that nothing is lost, and keeping the user's text the text it was."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gdreg.support.errors import InputError

WINDOWS = os.name == "nt"


@contextmanager
def whole_file(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Give a draft path of the same name, and move it to `path` only if the block succeeds."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is not an ordinary file.")
    try:
        with _draft_folder(target.parent) as folder:
            draft = folder / target.name
            yield draft
            if target.exists() and not WINDOWS:
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


@contextmanager
def _draft_folder(parent: Path) -> Iterator[Path]:
    """Not tempfile's. On Windows that tries name after name for ever where it may not write.

    There, too, a file made in a private folder stays private after it has moved out.
    """
    folder = parent / f".gdreg-{os.urandom(8).hex()}"
    folder.mkdir(mode=0o777 if WINDOWS else 0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def make_folder(folder: str | os.PathLike[str]) -> None:
    """Make a folder, with any above it, unless it is there already."""
    try:
        Path(folder).expanduser().mkdir(parents=True, exist_ok=True)
    except FileExistsError as error:
        raise InputError(f"Cannot make the folder {folder}: a file has that name.") from error
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error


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
