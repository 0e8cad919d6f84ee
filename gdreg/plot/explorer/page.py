"""`explore`: the page's files and its scene, joined into one HTML file."""

import base64
import json
import os
import zlib
from dataclasses import dataclass, replace
from html import escape
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from gdreg.data.inputs import flag, whole_number
from gdreg.data.problem import as_problem, with_cost
from gdreg.descent.choice import choose_method
from gdreg.descent.settings import Settings, checked_batch_size, checked_length, checked_rate
from gdreg.objective import make_objective
from gdreg.plot.explorer.opening import fixed_arguments, opening_setting
from gdreg.plot.explorer.scene import Json, make_scene
from gdreg.plot.names import unquoted
from gdreg.support.errors import InputError
from gdreg.support.files import whole_file
from gdreg.support.pickling import Stored

# They become one script, in this order.
SCRIPTS = {
    "engine": "algebra objective rules shuffle descent forecast verdict",
    "ui": "numbers scene setting address advice reasons chart data_panel plane contour_panel "
    "cost_panel controls results player main",
}


@dataclass(frozen=True, repr=False)
class Explorer(Stored):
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
        # A notebook that is not trusted removes the frame, and so uncovers the sentence.
        return (
            "<style>iframe.gdreg-explorer + p { display: none }</style>"
            '<iframe class="gdreg-explorer" title="Gradient descent explorer" '
            f'style="width:100%;height:720px;border:0" srcdoc="{escape(self.html)}"></iframe>'
            "<p>The gradient descent explorer needs JavaScript, which is not run in a preview or "
            "in a notebook that is not trusted. Run this cell again, or trust the notebook.</p>"
        )


def explore(
    X: Any,
    y: Any,
    *,
    alpha: float | None = None,
    scale: bool | None = None,
    steps: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    method: str = "gd",
    momentum: float | None = None,
    start: Any = None,
    shuffle: bool = True,
    seed: int = 0,
    loss: str = "half_mse",
    ridge: float = 0.0,
    ridge_scaled: bool = False,
    weights: Any = None,
    intercept: bool = True,
) -> Explorer:
    """A page for trying gradient descent on (X, y) or (formula, table). It holds the rows.

    The options are those of `gradient_descent`, and give the setting that the page opens with.
    If the rate and the length are left out, the page chooses a run that arrives.

    >>> explore([0, 1, 2], [1, 3, 4])
    <Explorer: y on x1, 3 rows. Use .save('page.html'), and open that in a browser.>
    """
    problem = with_cost(as_problem(X, y, intercept, weights), loss, ridge, ridge_scaled)
    unpenalised = replace(problem, ridge=0.0)
    objective, m = make_objective(unpenalised, True), len(problem.y)
    settings = Settings(
        method=choose_method(method, momentum, objective),
        alpha=checked_rate(alpha),
        scaled=alpha is None if scale is None else flag(scale, "scale"),
        batch_size=checked_batch_size(batch_size, m),
        shuffle=flag(shuffle, "shuffle"),
        seed=whole_number(seed, "seed", 0),
    )
    settings = settings._replace(steps=checked_length(steps, epochs, settings.per_epoch(m)))
    start = np.zeros(len(problem.names)) if start is None else problem.coefficients(start, "start")
    with np.errstate(all="ignore"):  # features can be too large to use raw
        scene = {
            "given": opening_setting(problem, objective, settings, start),
            "momentumGiven": momentum is not None,
            "call": fixed_arguments(problem, settings.seed),
            "cost": unpenalised.describe_cost(),
            **make_scene(unpenalised, objective, settings.seed),
        }
    return Explorer(problem.describe(), _page(unquoted(problem.describe()), scene))


def _page(title: str, scene: Json) -> str:
    text = json.dumps(scene, separators=(",", ":"), allow_nan=False)
    scripts = [f"{folder}/{name}.js" for folder, names in SCRIPTS.items() for name in names.split()]
    return Template(_source("page.html")).substitute(
        title=escape(title),
        style=_source("style.css"),
        script="\n".join(map(_source, scripts)),
        scene=base64.b64encode(zlib.compress(text.encode(), level=4)).decode(),
    )


def _source(name: str) -> str:
    return files("gdreg.plot.explorer").joinpath(name).read_text(encoding="utf-8")
