"""The explorer on each kind of screen, in a notebook, and by keyboard."""

import io

import numpy as np
import pandas as pd
import pytest
from explorer_page import BUNDLED, PHONE, PROJECTOR
from PIL import Image

import gdreg

CARS = BUNDLED["cars"]
X, NOISE = np.random.default_rng(0).normal(size=(2, 40))


def in_sight(tab, part):
    """Whether all of it is in the window, with nothing on top of its middle."""
    return tab.locator(part).evaluate(
        """(part) => {
          const { top, bottom, left, right } = part.getBoundingClientRect();
          const found = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
          return top >= 0 && bottom <= innerHeight && right <= innerWidth && part.contains(found);
        }"""
    )


def test_a_projector_shows_the_panels_the_verdict_and_the_remedy(page):
    assert page.tab.viewport_size == PROJECTOR
    page.open(BUNDLED["wine_red"], "#scale=false&alpha=0.0001")
    for _ in range(2):
        assert all(in_sight(page.tab, part) for part in ("#contours", "#reason", "#remedy"))
        page.press("more")


def test_on_a_phone_every_control_can_be_seen_with_a_plot(page):
    page.tab.set_viewport_size(PHONE)
    page.open(CARS, "#alpha=3&method=nesterov")
    for part in ("#alpha", "#play", "#hide", "#ridge", "#last", "#remedy"):
        page.tab.focus(part)
        assert in_sight(page.tab, part) and in_sight(page.tab, "#contours")


def test_two_in_a_narrow_notebook_are_independent_and_compact(page):
    tab = page.tab
    tab.set_viewport_size({"width": 520, "height": 560})
    pages = [gdreg.plot.explore(*BUNDLED[name]) for name in ("cars", "penguins")]
    tab.set_content("".join(one._repr_html_() for one in pages))
    first, second = tab.main_frame.child_frames
    for frame in (first, second):
        frame.wait_for_selector("main")
    first.click("#forward")
    assert (first.inner_text("#step"), second.inner_text("#step")) == ("1", "0")
    first.wait_for_function("() => Math.abs(innerHeight - document.body.offsetHeight) < 5")
    plot, choices = (first.locator(part).bounding_box() for part in ("#contours", "#choices"))
    assert choices["y"] + choices["height"] - plot["y"] < 500
    assert "trust" not in tab.inner_text("body")
    tab.eval_on_selector_all("iframe", "(all) => all.forEach((frame) => frame.remove())")
    assert "trust the notebook" in tab.inner_text("body")


@pytest.mark.parametrize("media", [{"forced_colors": "active"}, {"color_scheme": "dark"}], ids=str)
def test_other_colours_keep_the_sliders_and_the_choice(page, media):
    page.tab.emulate_media(**media)
    page.open(CARS)
    image = np.asarray(Image.open(io.BytesIO(page.tab.screenshot())).convert("L"), dtype=int)

    def contrast(part, right, down):
        box = page.tab.locator(part).bounding_box()
        row, column = box["y"] + down * box["height"], box["x"] + right * box["width"]
        return abs(image[int(row), int(column)] - image[0, 0])

    assert (image[0, 0] < 50) == ("color_scheme" in media)
    assert contrast("#frame", 0.6, 0.5) > 40  # the track
    assert contrast("#frame", 0.04, 0.3) > 80  # the thumb
    assert contrast("[value=batch]", 0.05, 0.5) > 80
    assert contrast("[value=stochastic]", 0.03, 0.5) < 10


def test_by_keyboard_alone(page):
    def press(*keys):
        for key in keys:
            page.tab.keyboard.press(key)
        return page.read()

    page.open(CARS)
    _, intercept, slope = press("Tab", "ArrowUp").now  # lifts the line
    assert intercept > 0 == slope
    assert press("Tab", "ArrowUp").now[2] > 0  # moves the start on the contours
    assert "alpha=9," in press("Tab", "9", "Enter").call
    assert "alpha=8," in press("Tab", "ArrowLeft").call
    page.wait_for_advice()
    assert "alpha=1," in press("Tab", "Enter").call  # the good rate
    assert press("Tab", "ArrowRight", "ArrowRight").step == 2
    assert press("Tab", "Space").step == 0  # Restart
    assert press("Tab", "Tab", "Tab", "Enter", "Enter").step == 2  # Step
    assert "batch_size=12" in press("Tab", "ArrowRight").call
    assert "momentum=0.9" in press("Tab", "ArrowRight").call
    assert "scale=False" in press("Tab", "ArrowLeft").call
    press("Tab", "Space", "Tab", "Tab", "Space")  # Pin, and More settings
    assert page.tab.is_visible("p.pinned")
    assert "nesterov" in press("Tab", "ArrowDown").call
    press("Shift+Tab", "Space")
    page.wait_for_advice()
    assert press("Tab", "Enter").verdict == "agrees"
    assert page.tab.evaluate("document.activeElement.id") == "heading"


def test_names_have_no_backticks_and_levels_use_their_room(page):
    subjects = ["Chemistry", "Genetics", "Geology", "Law", "Music", "Physics", "Physiology", "Zoo"]
    table = pd.DataFrame({"a b": X, "y": NOISE, "c d": [f"School of {s}" for s in subjects] * 5})
    table["area"] = ["North Heights", "Old Town", "South Bank", "Docks"] * 10
    for formula in ("y ~ `a b`", "y ~ `c d`"):
        page.open((formula, table))
        words = page.tab.locator("h1, th, svg text").all_text_contents()
        assert formula[5:-1] in words
        assert "`" not in "".join(words)
    assert len(set(page.tab.locator("#data .ticks text").all_text_contents()[:8])) == 8
    assert page.tab.locator("#data .tick[d$=v4]").count() == 8
    page.open(("y ~ area", table))
    assert set(page.tab.locator("#data text").all_text_contents()) > set(table["area"])


def test_names_stay_text(page):
    name, response = '</script><b class="made">$title', "größe & <i class='made'>"
    page.open((pd.DataFrame({name: X}), pd.Series(X + NOISE, name=response)), intercept=False)
    assert page.tab.locator("#thetas th").all_inner_texts() == ["cost J", name]
    for text in (page.tab.title(), page.tab.inner_text("h1"), page.tab.text_content("#data")):
        assert name in text and response in text
    assert page.tab.locator(".made").count() == 0


def test_a_noisy_path_leaves_the_contours_and_its_point_on_top(page):
    page.open(CARS, alpha=0.05, scale=True, batch_size=1, momentum=0.9, steps=400)
    page.to_end()
    assert len(page.points("contours", "behind")) == 25
    kinds = page.tab.eval_on_selector_all(
        "#contours svg svg path", "(all) => all.map((p) => p.classList[0])"
    )
    assert kinds.index("earlier") < kinds.index("contour")
    assert kinds[-1] == "head"
