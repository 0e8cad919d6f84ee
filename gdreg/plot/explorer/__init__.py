"""One offline web page on which to try learning rates, methods, momentum and scaling.

runs.py takes every step, layout.py lays out the panels, and scene.py gathers what the page shows.
The page (page.html, style.css, panels.js and controls.js) only draws it.
"""

from gdreg.plot.explorer.page import Explorer, explore

__all__ = ["Explorer", "explore"]
