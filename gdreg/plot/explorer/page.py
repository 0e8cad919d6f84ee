"""`explore`: the page's files and its scene, joined into one HTML file."""

import base64
import json
import os
import zlib
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from gdreg.data.problem import as_problem
from gdreg.plot.explorer.scene import make_scene
from gdreg.support.errors import InputError
from gdreg.support.files import whole_file


@dataclass(frozen=True, repr=False)
class Explorer:
    """A web page that needs no kernel, server or network. A notebook shows it inline."""

    about: str  # the model and its rows
    html: str

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page as one HTML file."""
        if Path(path).suffix.lower() not in (".html", ".htm"):
            raise InputError(
                f"Cannot write {path}: this is a web page, so the name must end in .html or .htm."
            )
        with whole_file(path) as draft:
            draft.write_text(self.html, encoding="utf-8")

    def __repr__(self) -> str:
        return f"<Explorer: {self.about}. Use .save('page.html'), and open that in a browser.>"

    def _repr_html_(self) -> str:
        # A frame of its own keeps each page's names and styles from the notebook and other pages.
        return (
            '<iframe title="Gradient descent explorer" style="width:100%;height:720px;border:0" '
            f'srcdoc="{escape(self.html)}"></iframe>'
        )


def explore(X: Any, y: Any, *, intercept: bool = True) -> Explorer:
    """A page for trying gradient descent on (X, y) or (formula, table).

    >>> explore([0, 1, 2], [1, 3, 4])
    <Explorer: y on x1, 3 rows. Use .save('page.html'), and open that in a browser.>
    """
    problem = as_problem(X, y, intercept)
    scene = json.dumps(make_scene(problem), separators=(",", ":"), allow_nan=False)
    html = Template(_source("page.html")).substitute(
        title=escape(problem.describe()),
        style=_source("style.css"),
        script=_source("panels.js") + _source("controls.js"),
        scene=base64.b64encode(zlib.compress(scene.encode())).decode(),
    )
    return Explorer(problem.describe(), html)


def _source(name: str) -> str:
    return files("gdreg.plot.explorer").joinpath(name).read_text(encoding="utf-8")
