"""The explorer: the page's size, the time to build it, and the time to redraw it in Chromium.

python -m benchmarks.explorer
"""

import shutil
import statistics
from functools import partial
from typing import Any

from playwright.sync_api import sync_playwright

import gdreg
from benchmarks.timing import arrays, best_times, scratch, shape

# Each is made from the opening view, by moving a slider through these stops.
CHANGES = {
    "Rate": ("", "alpha-slider", range(30, 45)),
    "Rate, batches of 16": ("batch_size=16", "alpha-slider", range(20, 35)),
    "Rate, Adam": ("method=adam", "alpha-slider", range(20, 35)),
    "Ridge": ("", "ridge-slider", range(1, 16)),
    "Step": ("", "frame", range(1, 16)),
}
# From the event, through the run, its verdict and the panels, to the end of the layout.
MOVE = """([id, stop]) => {
  const [slider, began] = [document.getElementById(id), performance.now()];
  slider.value = stop;
  slider.dispatchEvent(new Event("input"));
  document.body.getBoundingClientRect();
  return performance.now() - began;
}"""


def redraws(tab: Any, address: str) -> list[float]:
    """The median milliseconds for each change."""
    medians = []
    for setting, slider, stops in CHANGES.values():
        tab.goto(f"{address}#{setting}")
        tab.wait_for_selector("#results:not([aria-busy])")
        medians.append(statistics.median(tab.evaluate(MOVE, [slider, stop]) for stop in stops))
    return medians


def main() -> None:
    sets = {
        "cars": ("dist ~ speed", gdreg.load("cars")),
        "wine_red": ("quality ~ .", gdreg.load("wine_red")),
        **{shape(*size): arrays(*size) for size in [(25_000, 11), (1_000_000, 11), (2_000, 100)]},
    }
    print(f"| Data | Page | Build | {' | '.join(CHANGES)} |\n|---|{'--:|' * (2 + len(CHANGES))}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        tab = browser.new_page(viewport={"width": 1280, "height": 720}, offline=True)
        for number, (name, data) in enumerate(sets.items()):
            path = scratch() / f"page{number}.html"
            gdreg.plot.explore(*data).save(path)
            (build,) = best_times([partial(gdreg.plot.explore, *data)])
            times = " | ".join(f"{ms:.0f} ms" for ms in [1e3 * build, *redraws(tab, path.as_uri())])
            print(f"| {name} | {path.stat().st_size / 1e3:,.0f} kB | {times} |", flush=True)
        browser.close()


if __name__ == "__main__":
    main()
