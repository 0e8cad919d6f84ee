"""The first cell of a notebook that installs gdreg for itself, as it must on Colab."""

import json
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from gdreg.support.errors import InputError

_CELL = """\
# This cell installs gdreg if it is missing. On Colab, run it in each new session.
import importlib.util
import os
import subprocess
import sys

installed = importlib.util.find_spec("gdreg")
if installed is None or installed.origin is None:
{choose_source}
    command = [sys.executable, "-m", "pip", "install", source]
    pip = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if pip.returncode != 0:
        raise RuntimeError(f"gdreg could not be installed from {{source}}.\\n{{pip.stderr}}")
    importlib.invalidate_caches()
    print("Installed gdreg.")"""

_FROM_WHEEL = """\
    wheel = {wheel}
    name = {name}
    source = name if os.path.isfile(name) else wheel
    if not os.path.isfile(source):
        raise FileNotFoundError(f"Put {{name}} beside this notebook (on Colab: Files, Upload).")"""


class Installer(NamedTuple):
    cell: str
    wheel: Path | None  # if the source is a file and not a URL


def installer(source: str) -> Installer:
    """For a URL that pip can install from, or the path of a wheel."""
    source = source.strip()
    if "://" in source:
        _refuse_unfit_url(source)
        cell = _CELL.format(choose_source=f"    source = {json.dumps(source)}")
        return Installer(cell.replace("import os\n", ""), None)
    if not source.endswith(".whl"):
        raise InputError(
            f"--install-from takes a URL or a .whl file; got {source!r}. gdreg is not on PyPI, so "
            "its name alone would fail, or fetch someone else's package."
        )
    wheel = Path(source).expanduser()
    lines = _FROM_WHEEL.format(wheel=repr(source), name=repr(wheel.name))
    return Installer(_CELL.format(choose_source=lines), wheel)


def _refuse_unfit_url(url: str) -> None:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"--install-from was given a broken URL: {error}.") from error
    if parts.password or (parts.username and "ssh" not in parts.scheme):
        raise InputError(
            "The URL for --install-from has a user name, password or token in it, which every "
            "student would get. Use a public URL, or hand out the wheel."
        )
    if not parts.scheme.startswith("git+") and not parts.path.endswith((".whl", ".tar.gz", ".zip")):
        raise InputError(
            f"pip cannot install from {url}. Give the URL of a .whl file, or put git+ in front of "
            "a repository's URL."
        )
