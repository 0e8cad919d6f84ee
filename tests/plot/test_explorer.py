"""The explorer: its scene against the public engine, and the page itself in Chromium."""

import os
import pickle
import re
import shutil
import subprocess
import sys
import warnings
from itertools import product

import numpy as np
import pandas as pd
import pytest

import gdreg
from gdreg.data.problem import as_problem
from gdreg.plot.explorer import explore
from gdreg.plot.explorer.scene import make_scene

CARS = ("dist ~ speed", gdreg.load("cars"))
WINE = ("quality ~ .", gdreg.load("wine_red"))
PENGUINS = ("body_mass_g ~ species + flipper_length_mm", gdreg.load("penguins"))
X, NOISE = np.random.default_rng(0).normal(size=(2, 40))
AWKWARD = {
    "tiny features": (X * 1e-200, X + NOISE),
    "timestamps": (1.7e9 + 60 * np.arange(40), np.arange(40) / 10 + NOISE),
    "dependent columns": (np.column_stack([X, 2 * X]), X + NOISE),
    "more coefficients than rows": (np.random.default_rng(1).normal(size=(10, 20)), X[:10]),
    "a factor": ("mpg ~ factor(cyl)", gdreg.load("mtcars")),
    "a curve": ("mpg ~ hp + I(hp^2)", gdreg.load("mtcars")),
    "one coefficient": ("dist ~ 0 + speed", CARS[1]),
    "no feature": ("dist ~ 1", CARS[1]),
    "a perfect fit": ([0, 1, 2], [1, 3, 5]),
    "all zeros": ([0, 1, 2], [0, 0, 0]),
    "nothing to explain": ([-1, 0, 1], [0.6, -1.2, 0.6]),
    "one row": ([2], [3]),
    "huge features": (X * 1e200, X + NOISE),
}
CHOICES = list(product(["batch", "mini-batch", "stochastic"], ["off", "on"], ["raw", "scaled"]))
PHONE, PROJECTOR = {"width": 320, "height": 640}, {"width": 1280, "height": 720}


def rerun(data, options):
    """The run that the page names, made through the public interface."""
    with warnings.catch_warnings(action="ignore", category=gdreg.DescentWarning):
        return gdreg.gradient_descent(*data, **eval(f"dict({options})"))


def digits(values):
    return [f"{value + 0:.5g}" for value in values]


def sweeps(data):
    for scaling in make_scene(as_problem(*data))["scalings"].values():
        for sweep in scaling["sweeps"].values():
            yield scaling, sweep


def tall(rows):
    random = np.random.default_rng(2)
    features = random.normal(size=(rows, 2)) + 1
    return features, features @ [2, -1] + 3 + random.normal(size=rows)


@pytest.mark.parametrize("data", [PENGUINS, tall(35_001)], ids=["small", "large"])
def test_every_run_is_the_engines(data):
    for scaling, sweep in sweeps(data):
        for shown in sweep["runs"]:
            run = rerun(data, shown["options"])
            steps = [*scaling["steps"][: len(shown["costs"]) - 1], shown["last"]]
            assert shown["last"] == run.steps[-1]
            assert shown["thetas"] == [digits(column) for column in run.thetas[steps].T]
            assert shown["costs"] == digits(run.costs[steps])
            result = gdreg.compare(run)
            said = shown["verdict"], shown["reason"], shown["remedy"]
            assert said == (result.verdict, result.reason, result.remedy)


def test_the_marks_fit_the_method():
    scene = make_scene(as_problem(*CARS))["scalings"]["raw"]["sweeps"]
    design = np.column_stack([np.ones(50), CARS[1]["speed"]])
    mu, L = np.linalg.eigvalsh(design.T @ design / 50)
    limits = {"batch off": 2 / L, "batch on": 3.8 / L, "stochastic off": 2 / (1 + 25**2)}
    for key, limit in limits.items():
        assert scene[key]["limit"]["label"].endswith(f"limit {limit:.4g}")
    for key, two in [("batch off", 2), ("batch on", 3.8)]:
        best = scene[key]["runs"][scene[key]["best"]["at"]]
        assert float(best["alpha"]) == pytest.approx(two / (L + mu), rel=1e-3)
    for key, sweep in scene.items():
        past = [float(run["alpha"]) > sweep["limit"]["rate"] for run in sweep["runs"]]
        diverged = [run["verdict"] == "diverged" for run in sweep["runs"]]
        stops = range(len(past))
        assert past == [stop > sweep["limit"]["at"] for stop in stops]
        assert diverged == [stop > sweep["diverging"]["at"] for stop in stops]
        assert diverged[-1] and not diverged[sweep["best"]["at"]]
        assert sum(diverged) == sum(past) if key.startswith("batch") else sum(diverged) <= sum(past)


def test_the_page_is_small_and_pickles():
    page = explore(*WINE)
    assert len(page.html.encode()) < 900_000
    assert pickle.loads(pickle.dumps(page)) == page


def test_a_failed_save_and_bad_data_are_refused(tmp_path):
    with pytest.raises(gdreg.InputError, match="Cannot write"):
        explore([2], [3]).save(tmp_path / "absent" / "page.html")
    with pytest.raises(gdreg.InputError):
        explore([1, 2, np.nan], [1, 2, 3])


def test_only_a_web_page_is_written(tmp_path):
    page, grades = explore([2], [3]), tmp_path / "grades.xlsx"
    grades.write_bytes(b"marks")
    for name in ("grades.xlsx", "x.png", "page"):
        with pytest.raises(gdreg.InputError, match=r"end in \.html or \.htm"):
            page.save(tmp_path / name)
    page.save(tmp_path / "a.HTM")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.HTM", "grades.xlsx"]
    assert grades.read_bytes() == b"marks"


def test_it_needs_no_matplotlib():
    code = "import sys, gdreg; gdreg.plot.explore([2], [3]); print('matplotlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"False"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not on PATH.")
    from playwright.sync_api import sync_playwright

    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=path, args=[f"--disable-{feature}" for feature in quiet]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab that must end with no script error, and having asked for nothing but its own file."""
    tab, faults, requests = browser.new_page(viewport=PROJECTOR, offline=True), [], []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: faults.append(message.text))
    tab.on("request", lambda request: requests.append(request.url))
    yield tab
    tab.close()
    assert not faults
    assert all(url.startswith(("file:", "blob:")) for url in requests)


@pytest.fixture
def show(page, tmp_path):
    def show(*data, **options):
        explore(*data, **options).save(tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        page.wait_for_selector("main")

    return show


def test_axes_have_no_backticks_and_levels_stay_distinct(page, show):
    subjects = ["Chemistry", "Genetics", "Geology", "Law", "Music", "Physics", "Physiology", "Zoo"]
    table = pd.DataFrame({"a b": X, "y": NOISE, "c d": [f"School of {s}" for s in subjects] * 5})
    for formula in ("y ~ `a b`", "y ~ `c d`"):
        show(formula, table)
        words = page.locator("svg text").all_text_contents()
        assert formula[5:-1] in words
        assert "`" not in "".join(words)
    shown = [word.strip("…") for word in words if word.startswith("…")]
    assert len(set(shown)) == 8
    assert all(s.startswith(word.split("…")[0]) for s, word in zip(subjects, shown, strict=True))


def choose(page, *values):
    for value in values:
        page.locator(f"input[value={value}]").dispatch_event("click")


def slide(page, name, share):
    page.fill(name, str(round(share * int(page.get_attribute(name, "max")))))


def assert_shows_pythons(page, data):
    """Returns the run, and the step that is shown."""
    run, step = rerun(data, page.inner_text("#options")), int(page.inner_text("#step"))
    names = page.locator("#thetas th").all_inner_texts()
    theta = [run.thetas[step, run.problem.names.index(name)] for name in names]
    assert len(names) == min(len(run.theta), 12)
    assert page.locator("#thetas td:nth-child(2)").all_inner_texts() == digits(theta)
    assert [page.inner_text("#cost")] == digits([run.costs[step]])
    assert page.inner_text("#verdict") == gdreg.compare(run).verdict
    assert float(page.inner_text("#alpha")) == run.alpha
    return run, step


def drawn(page, panel, kind, log=False):
    """A path's points in the data's units, read off the axes' ticks as a viewer would."""

    def points(d):
        return np.array(re.findall(r"[ML]([-\d.e]+) ([-\d.e]+)", d), dtype=float)

    ticks = page.eval_on_selector_all(
        f"#{panel} .tick", "all => all.map(t => [t.getAttribute('d'), t.nextSibling.textContent])"
    )
    pixels, columns = points(page.get_attribute(f"#{panel} .{kind}", "d")), []
    for axis, stroke in enumerate("vh"):
        at = [points(d)[0, axis] for d, _ in ticks if stroke in d]
        values = np.array([float(text) for d, text in ticks if stroke in d])
        values = (np.log1p, np.log)[axis](values) if log else values
        found = np.polyval(np.polyfit(at, values, 1), pixels[:, axis])
        columns.append((np.expm1, np.exp)[axis](found) if log else found)
    return np.column_stack(columns)


def test_every_choice_shows_pythons_theta(page, show):
    show(*CARS)
    for method, momentum, features in CHOICES:
        choose(page, method, momentum, features)
        for rate, frame in [(0.5, 0.9), (1, 1)]:
            slide(page, "#rate", rate)
            slide(page, "#frame", frame)
            run, _ = assert_shows_pythons(page, CARS)
        assert run.status == "diverged"
        assert run.settings.batch_size == {"mini-batch": 12, "stochastic": 1}.get(method)
        assert (run.settings.momentum > 0, run.scaled) == (momentum == "on", features == "scaled")


@pytest.mark.parametrize("features", ["raw", "scaled"])
def test_the_panels_draw_the_step_shown(page, show, features):
    show(*CARS)
    choose(page, "on", features)
    run, step = assert_shows_pythons(page, CARS)
    speed, (a, b) = CARS[1]["speed"].to_numpy(), run.thetas[: step + 1].T
    assert drawn(page, "data", "dots") == pytest.approx(CARS[1][["speed", "dist"]].values, abs=0.2)
    x, y = drawn(page, "data", "line").T
    assert y == pytest.approx(a[-1] + b[-1] * x, abs=0.4)
    if features == "scaled":
        a, b = a + b * speed.mean(), b * speed.std()
    assert drawn(page, "bowl", "behind") == pytest.approx(np.column_stack([a, b]), abs=0.15)
    history = np.column_stack([np.arange(step + 1), run.costs[: step + 1]])
    assert drawn(page, "history", "behind", log=True) == pytest.approx(history, 0.01, 0.01)


def test_several_features_are_drawn_at_their_predictions(page, show):
    show(*WINE)
    run, step = assert_shows_pythons(page, WINE)
    expected = np.column_stack([run.problem.X @ run.thetas[step], run.problem.y])
    assert drawn(page, "data", "dots") == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("data", AWKWARD.values(), ids=AWKWARD)
def test_awkward_data_on_a_phone(page, show, data):
    page.set_viewport_size(PHONE)
    show(*data)
    for choices, rate in [((), 1), (("raw", "stochastic", "on"), 0.3)]:
        choose(page, *(one for one in choices if page.is_enabled(f"input[value={one}]")))
        slide(page, "#rate", rate)
        assert_shows_pythons(page, data)
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        assert not re.search("NaN|undefined|Infinity", page.inner_html("main"))


def test_a_projector_shows_panels_and_results_at_once(page, show):
    show(*CARS)
    choose(page, "raw")
    for part in ("#panels", "table", "#remedy"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= PROJECTOR["height"]


def test_by_keyboard_alone(page, show):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
        return assert_shows_pythons(page, CARS)

    page.clock.install()
    show(*CARS)
    run, _ = press("Tab", "ArrowLeft", "Tab", "ArrowRight", "Tab", "ArrowLeft", "Tab", "End")
    assert (run.settings.batch_size, run.settings.momentum, run.scaled) == (1, 0.9, False)
    assert run.status == "diverged"
    assert press("Home", "Tab", "Home", "ArrowRight")[1] == 1
    assert press("Tab", "Tab", "Tab", "Enter", "Enter")[1] == 3  # Step
    assert press("Shift+Tab", "Shift+Tab", "Space")[1] == 2  # Back
    page.keyboard.press("Tab")  # Play
    page.keyboard.press("Space")
    page.clock.run_for(1000)
    _, paused = press("Space")
    page.clock.run_for(1000)
    assert press()[1] == paused > 2
    page.keyboard.press("Space")
    page.clock.run_for(20_000)
    assert (press()[1], page.inner_text("#play")) == (500, "Play")


def test_trying_another_method_keeps_the_rate(page, show):
    show(*CARS)
    slide(page, "#rate", 0.75)
    alpha = page.inner_text("#alpha")
    choose(page, "stochastic", "on", "raw", "batch", "off", "scaled")
    assert page.inner_text("#alpha") == alpha


def test_names_stay_text(page, show):
    name, response = '</script><b class="made">$title', "größe & <i class='made'>"
    show(pd.DataFrame({name: X}), pd.Series(X + NOISE, name=response), intercept=False)
    assert page.locator("#thetas th").all_inner_texts() == [name]
    for text in (page.title(), page.inner_text("h1"), page.text_content("#data")):
        assert name in text and response in text
    assert page.locator(".made").count() == 0


def test_a_sample_of_rows_is_declared(page, show):
    data = tall(60_000)
    show(*data)
    assert_shows_pythons(page, data)
    assert f"A sample of {len(drawn(page, 'data', 'dots')):,} rows" in page.inner_text("#data")


def test_two_in_one_notebook_page_are_independent(page):
    page.set_content("".join(explore(*data)._repr_html_() for data in (CARS, PENGUINS)))
    first, second = page.main_frame.child_frames
    for frame in (first, second):
        frame.wait_for_selector("main")
    first.click("#forward")
    assert assert_shows_pythons(first, CARS)[1] == 11
    assert assert_shows_pythons(second, PENGUINS)[1] == 10
    first.wait_for_function("() => Math.abs(innerHeight - document.body.offsetHeight) < 5")
