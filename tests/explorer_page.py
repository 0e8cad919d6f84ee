"""The explorer as its tests use it: through its controls, its address and what it shows."""

import re
import warnings
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np

import gdreg

PHONE, PROJECTOR = {"width": 320, "height": 640}, {"width": 1280, "height": 720}
BUNDLED = {
    "anscombe": ("y1 ~ x1", gdreg.load("anscombe")),
    "cars": ("dist ~ speed", gdreg.load("cars")),
    "mtcars": ("mpg ~ hp + I(hp^2)", gdreg.load("mtcars")),
    "penguins": ("body_mass_g ~ species + flipper_length_mm", gdreg.load("penguins")),
    "wine_red": ("quality ~ .", gdreg.load("wine_red")),
    "wine_white": ("quality ~ .", gdreg.load("wine_white")),
}

READ = """() => {
  const text = (id) => document.getElementById(id).textContent;
  const column = (kind) => [...document.querySelectorAll(`td.${kind}`)].map((td) => +td.title);
  const step = +text("step").replaceAll(",", "");
  return [text("call"), text("verdict"), step, column("now"), column("answer")];
}"""
# The event is sent by hand, because a browser allows only a few real changes of address a second.
VISIT = f"""(address) => {{
  dispatchEvent(new HashChangeEvent("hashchange", {{ newURL: new URL(address, location) }}));
  return ({READ})();
}}"""


class Shown(NamedTuple):
    call: str
    verdict: str
    step: int
    now: list  # J, and then θ
    exact: list  # the same, at the optimum


def descend(data, **options):
    with warnings.catch_warnings(action="ignore", category=gdreg.DescentWarning):
        return gdreg.gradient_descent(*data, **options)


def address(setting):
    """The setting, at the end of its run."""
    texts = {name: str(value).strip("[]").lower() for name, value in setting.items()}
    return "#" + urlencode(texts | {"step": setting.get("steps", 100_000)})


def random_setting(random, data, method, **cost):
    """Rates from far too small to past the limit, with every other control the method takes."""

    def chance(share):
        return bool(random.random() < share)

    def between(low, high):
        return float(f"{np.exp(random.uniform(np.log(low), np.log(high))):.3g}")

    scale, ridge = chance(0.65), between(0.01, 1000) if chance(0.25) else 0
    setting = {"method": method, "scale": scale, "ridge": ridge, "momentum": 0}
    objective = descend(data, scale=scale, ridge=ridge, steps=0, **cost).objective
    if chance(0.3):
        start = objective.to_raw(random.normal(size=objective.R.shape[1]) / objective.root_L)
        setting["start"] = start.tolist()
    if method in ("line_search", "conjugate_gradient"):
        return setting | {"steps": int(between(1, 300))}
    setting["steps"] = int(between(1, 3000)) if chance(0.4) else int(between(200, 2000))
    if method in ("gd", "nesterov"):
        setting["alpha"] = objective.over_L(between(0.003, 1) if chance(0.5) else between(0.5, 3))
        setting["momentum"] = float(random.choice([0, 0, 0.5, 0.9, 0.99]))
    else:
        setting["alpha"] = between(3e-4, 3) * float(np.abs(objective.z).max())
    if chance(0.45):
        setting |= {"batch_size": int(between(1, 64)), "shuffle": chance(0.75)}
    if chance(0.25):
        setting |= {"half_life": int(between(3, 500)), "hold": int(random.choice([0, 20]))}
        setting["last"] = setting["alpha"] / 100 if chance(0.3) else 0
    return setting


def as_options(setting):
    """The setting for `gradient_descent`, written without the page's help."""
    options = dict(setting)
    if "half_life" in options:
        half_life, hold, last = map(options.pop, ("half_life", "hold", "last"))
        first = setting["alpha"]
        options["alpha"] = lambda t: max(first / 2 ** (max(t - hold, 0) / half_life), last)
    return options


class Page:
    def __init__(self, tab, folder):
        self.tab, self.folder, self.count = tab, folder, 0

    def open(self, data, fragment="", **options):
        self.data, self.weights, self.count = data, options.get("weights"), self.count + 1
        self.path = self.folder / f"page{self.count}.html"
        gdreg.plot.explore(*data, **options).save(self.path)
        self.tab.goto(self.path.as_uri() + fragment)
        self.tab.wait_for_selector("main")
        return self.read()

    def read(self):
        return Shown(*self.tab.evaluate(READ))

    def visit(self, setting):
        return Shown(*self.tab.evaluate(VISIT, address(setting)))

    def type(self, **fields):
        for name, value in fields.items():
            if not self.tab.is_visible(f"#{name}"):
                self.tab.click("#more")
            self.tab.fill(f"#{name}", str(value))
            self.tab.keyboard.press("Enter")

    def press(self, name):
        """A button, pressed at once. It need not be in sight."""
        self.tab.evaluate("(id) => document.getElementById(id).click()", name)
        return self.read()

    def choose(self, *values):
        for value in values:
            self.tab.locator(f"input[value={value}]").dispatch_event("click")

    def to_end(self):
        self.tab.press("#frame", "End")
        return self.read()

    def wait_for_advice(self):
        self.tab.wait_for_selector("#results:not([aria-busy])")

    def rerun(self, shown=None):
        """The run that the printed call gives."""
        X, y = self.data
        names = {"gdreg": gdreg, "X": X, "y": y, "table": y, "weights": self.weights}
        with warnings.catch_warnings(action="ignore", category=gdreg.DescentWarning):
            return eval((shown or self.read()).call, names)

    def points(self, panel, kind):
        """A path's points, in pixels of its panel."""
        return _points(self.tab.get_attribute(f"#{panel} .{kind}:not(.pinned)", "d"))

    def drawn(self, panel, kind, log=False):
        """The same in the data's units, read off the axes' ticks as a viewer would."""
        ticks = self.tab.eval_on_selector_all(
            f"#{panel} .tick",
            "all => all.map(t => [t.getAttribute('d'), t.nextSibling.textContent])",
        )
        pixels, columns = self.points(panel, kind), []
        for axis, stroke in enumerate("vh"):
            at = [_points(d)[0, axis] for d, _ in ticks if stroke in d]
            values = np.array([float(text.replace(",", "")) for d, text in ticks if stroke in d])
            values = (np.log1p, np.log)[axis](values) if log else values
            found = np.polyval(np.polyfit(at, values, 1), pixels[:, axis])
            columns.append((np.expm1, np.exp)[axis](found) if log else found)
        return np.column_stack(columns)

    def on_screen(self, panel, right, down):
        """Where these shares of a panel's frame are in the window."""
        box = self.tab.locator(f"#{panel} .border").bounding_box()
        return box["x"] + right * box["width"], box["y"] + down * box["height"]


def _points(d):
    return np.array(re.findall(r"[ML]([-\d.e]+) ([-\d.e]+)", d), dtype=float)
