"""The explorer as a lecturer uses it."""

import numpy as np
import pytest
from explorer_page import BUNDLED, descend

import gdreg
from gdreg.descent import rules
from gdreg.descent.schedules import Decay

CARS = BUNDLED["cars"]
each_set = pytest.mark.parametrize("data", BUNDLED.values(), ids=BUNDLED)

# Presses Play, and runs its timers without the wait. Returns the milliseconds they asked for.
PLAY = """() => {
  const [real, due] = [setTimeout, []];
  let total = 0;
  window.setTimeout = (work, wait) => due.push([work, wait]);
  document.getElementById("play").click();
  for (const [work, wait] of due) {
    if (work.name !== "writeAddress") total += wait;
    work();
  }
  window.setTimeout = real;
  return total;
}"""


def assert_arrived(page, shown):
    assert shown.verdict == "agrees", shown.call
    run = page.rerun(shown)
    assert gdreg.compare(run).agrees
    assert shown.step == run.steps[-1]
    assert shown.now[1:] == pytest.approx(run.theta, rel=1e-4)


@each_set
def test_play_a_typed_rate_a_reload_and_a_guess(page, data):
    tab = page.tab
    opening = page.open(data)
    assert (opening.step, any(opening.now[1:])) == (0, False)
    assert 3 < tab.evaluate(PLAY) / 1000 < 25
    assert_arrived(page, page.read())
    assert page.press("restart") == opening

    start = np.arange(len(opening.now) - 1) / 4
    page.choose("raw")
    page.type(alpha=0.01, steps=7, start=", ".join(map(str, start)))
    typed = page.to_end()
    run = descend(data, alpha=0.01, steps=7, start=start)
    assert typed.now[1:] == pytest.approx(run.theta, rel=1e-9)

    tab.click("#hide")
    tab.reload()
    tab.wait_for_selector("main")
    assert page.read() == typed
    answers = (
        "#limit, #good, #diverging, #verdict, #reason, #remedy, .star, #costs .exact, td.answer"
    )
    assert tab.locator(answers).locator("visible=true").count() == 0
    assert not tab.is_visible("#contours .ahead")
    assert "diverged" not in tab.inner_text("body") + tab.get_attribute("body", "class")
    page.press("hide")
    limit = gdreg.curvature(*data).alpha_limit
    assert float(tab.inner_text("#limit").split()[1]) == pytest.approx(limit, rel=0.005)
    assert tab.inner_text("#verdict") == gdreg.compare(run).verdict


@each_set
def test_the_remedy_arrives_and_the_good_rate_is_good(page, data):
    page.open(data)
    troubles = [
        {"alpha": 0.01, "scale": False},
        {"alpha": 0.1, "steps": 5, "ridge": 3},
        {"alpha": 0.01, "batch_size": 1, "momentum": 0.9, "half_life": 50},
        *({"method": name, "alpha": 30, "steps": 1, "scale": False} for name in rules.METHODS[1:]),
        *({"method": name, "steps": 1, "scale": False} for name in rules.SEARCHES),
    ]
    for trouble in troubles:
        before = page.visit({"steps": 200} | trouble)
        assert before.verdict != "agrees"
        after = page.press("remedy")
        assert_arrived(page, after)
        assert after.exact == pytest.approx(before.exact)
        assert page.tab.input_value("#method") == trouble.get("method", "gd")

    for scale, momentum in [(False, 0), (True, 0.9)]:
        page.visit({"scale": scale, "momentum": momentum, "alpha": 100, "steps": 500})
        good = page.rerun(page.press("good"))
        assert good.costs.max() <= good.costs[0] + good.costs.min()
        options = {"scale": scale, "momentum": momentum, "steps": 500}
        limit = good.objective.over_L(good.settings.response.limit)
        for share in (0.001, 0.01, 0.1, 0.9999):
            assert (
                good.costs[-1] <= 1.000001 * descend(data, alpha=share * limit, **options).costs[-1]
            )
        assert "off the chart" not in page.tab.text_content("#panels")


@pytest.mark.parametrize("name", ["mtcars", "penguins", "wine_red", "wine_white"])
def test_with_many_coefficients_the_path_goes_downhill(page, name):
    page.open(BUNDLED[name])
    run = page.rerun(page.visit({"steps": 30}))
    shape = gdreg.curvature(*BUNDLED[name], scale=True)
    directions, best = (
        shape.directions[:, [-1, 0]],
        run.objective.from_raw(gdreg.compare(run).exact),
    )
    directions = directions * np.sign(best @ directions)
    drawn, star = page.drawn("contours", "behind"), best @ directions
    expected = run.objective.from_raw(run.thetas) @ directions
    assert drawn == pytest.approx(expected, abs=0.002 * star.max())
    heights = (drawn - star) ** 2 @ shape.eigenvalues[[-1, 0]]
    assert np.diff(heights).max() < 1e-3 * heights[0]
    assert heights[-1] < heights[0] / 2


@pytest.mark.parametrize("scale", [False, True])
def test_the_panels_draw_the_step_shown(page, scale):
    page.open(CARS, alpha=0.003, momentum=0.9, scale=scale, steps=20)
    run = page.rerun(page.to_end())
    speed, (a, b) = CARS[1]["speed"].to_numpy(), run.thetas.T
    assert page.drawn("data", "dots") == pytest.approx(CARS[1][["speed", "dist"]].values, abs=0.1)
    x, y = page.drawn("data", "line").T
    assert y == pytest.approx(a[-1] + b[-1] * x, abs=0.1)
    if scale:
        a, b = a + b * speed.mean(), b * speed.std()
    assert page.drawn("contours", "behind") == pytest.approx(np.column_stack([a, b]), abs=0.05)
    history = np.column_stack([run.steps, run.costs])
    assert page.drawn("costs", "behind", log=True) == pytest.approx(history, 0.01, 0.01)
    ring = page.tab.locator("#contours .contour").nth(5)
    ring.evaluate("(ring) => ring.classList.add('chosen')")
    costs = [
        gdreg.cost(theta, *CARS) for theta in run.objective.to_raw(page.drawn("contours", "chosen"))
    ]
    assert np.ptp(costs) < 0.01 * np.mean(costs)


def test_several_features_are_drawn_at_their_predictions(page):
    page.open(BUNDLED["wine_red"], alpha=0.1, scale=True, steps=9)
    run = page.rerun(page.to_end())
    expected = np.column_stack([run.problem.X @ run.theta, run.problem.y])
    assert page.drawn("data", "moving") == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("name", ["cars", "penguins"])
def test_a_drag_on_the_contours_chooses_the_start(page, name):
    page.open(BUNDLED[name], "#step=9")
    mouse = page.tab.mouse
    mouse.move(*page.on_screen("contours", 0.3, 0.3))
    mouse.down()
    mouse.move(*page.on_screen("contours", 0.8, 0.15), steps=2)
    mouse.up()
    box = page.tab.locator("#contours .border").evaluate(
        "(b) => [b.width, b.height].map((x) => x.baseVal.value)"
    )
    assert page.points("contours", "head")[0] == pytest.approx(np.multiply(box, [0.8, 0.15]), abs=2)
    shown = page.read()
    assert shown.step == 0
    assert shown.now[1:] == page.rerun().thetas[0].tolist()
    assert any(shown.now[1:])


def test_dragging_the_line_moves_its_residuals_its_cost_and_its_point(page):
    page.open(CARS, scale=False, alpha=0.001, steps=10)
    mouse = page.tab.mouse
    for right, down in [(0.85, 0.4), (0.15, 0.8)]:
        mouse.move(*page.on_screen("data", right, 0.9))
        mouse.down()
        mouse.move(*page.on_screen("data", right, down))
        mouse.up()
    height = float(page.tab.get_attribute("#data .border", "height"))
    assert page.points("data", "grips")[:, 1] == pytest.approx([0.8 * height, 0.4 * height], abs=3)
    cost, *theta = page.read().now
    assert cost == pytest.approx(gdreg.cost(theta, *CARS))
    assert page.drawn("contours", "head")[0] == pytest.approx(theta, abs=0.05)
    ends = page.drawn("data", "residuals")[:, 1]
    residuals = CARS[1]["dist"] - theta[0] - theta[1] * CARS[1]["speed"]
    assert ends[::2] - ends[1::2] == pytest.approx(residuals.values, abs=0.15)


def test_a_pinned_run_stays_beside_the_next(page):
    page.open(CARS, "#step=5")
    first = page.press("pin")
    page.type(alpha=0.5)
    page.tab.reload()
    page.tab.wait_for_selector("main")
    assert page.read().now != first.now
    cells = page.tab.eval_on_selector_all("td.pinned", "(all) => all.map((td) => +td.title)")
    assert cells == first.now
    assert page.tab.inner_text("p.pinned").strip() == "Pinned: α = 0.1: agrees"
    assert page.tab.locator("path.head.pinned").count() == 2
    page.press("pin")
    assert page.tab.locator("path.head.pinned").count() == 0


def test_a_damaged_address_gives_the_opening_view(page):
    opening = page.open(CARS)
    damage = [
        "alpha=", "alpha=-1", "alpha=1e999", "alpha=0.1x", "method=constructor", "steps=1e9",
        "%E0%A4%A", "start=1", "start=1e300,1e300", "momentum=1", "scale=no", "__proto__=1",
        "pin.step=2", "step=1.5",
    ]  # fmt: skip
    for part in damage:
        page.tab.goto(f"{page.path.as_uri()}#ridge=3")
        page.tab.wait_for_function("() => document.getElementById('ridge').value === '3'")
        page.tab.goto(f"{page.path.as_uri()}#ridge=3&{part}")
        page.tab.wait_for_function("() => document.getElementById('ridge').value === '0'")
        assert page.read() == opening
    assert page.open(CARS, "#alpha=0.3&ste") == opening


def test_a_bad_entry_is_named_and_changes_nothing(page):
    opening = page.open(CARS)
    for name, text, words in [
        ("alpha", "fast", "above 0"),
        ("steps", 2.5, "whole"),
        ("start", 1, "2 numbers"),
    ]:
        page.type(**{name: text})
        assert words in page.tab.inner_text("#fault")
        assert page.read() == opening
    page.type(alpha="0,05", steps="1,000", start="[−1 2]")
    assert "alpha=0.05, scale=True, steps=1000, start=[-1, 2]" in page.read().call
    assert not page.tab.inner_text("#fault")


def test_every_slider_and_choice_sets_its_option(page):
    page.open(CARS)
    page.press("more")
    for name, value in {
        "steps": 20,
        "momentum": 10,
        "ridge": 10,
        "batch_size": 4,
        "half_life": 10,
    }.items():
        page.tab.fill(f"#{name}-slider", str(value))
    page.tab.select_option("#method", "nesterov")
    page.tab.uncheck("#shuffle")
    page.type(hold=3, last=0.02)
    shown = page.to_end()
    run = descend(
        CARS, method="nesterov", momentum=0.5, ridge=1, batch_size=5, shuffle=False, scale=True,
        alpha=Decay(0.1, 3, 10, 0.02), steps=shown.step,
    )  # fmt: skip
    assert shown.step > 20
    assert shown.now[1:] == pytest.approx(run.theta, rel=1e-9)


def test_the_options_are_the_opening_setting(page):
    cases = [
        {"alpha": 0.002, "steps": 40, "momentum": 0.5, "start": [1, 2], "ridge": 4, "loss": "mse"},
        {"alpha": Decay(0.1, 2, 9, 0.01), "scale": True, "batch_size": 7, "epochs": 3, "seed": 5},
        {"method": "line_search", "scale": False, "steps": 6},
    ]
    for options in cases:
        assert page.open(CARS, **options).step == 0
        assert page.to_end().now[1:] == pytest.approx(descend(CARS, **options).theta, rel=1e-9)
    for method in (*rules.METHODS[1:], *rules.SEARCHES):
        assert f"method='{method}'" in page.open(BUNDLED["mtcars"], method=method).call
        assert_arrived(page, page.to_end())
