"""One offline web page that takes the steps of gradient descent itself, for any setting.

scene.py gathers what the page needs of the data, opening.py checks the caller's options, and
page.py joins them to page.html, style.css and the scripts. The scripts in engine/ restate the
Python engine, and the tests hold them to it. Those in ui/ are the page's own.
"""

from gdreg.plot.explorer.page import Explorer, explore

__all__ = ["Explorer", "explore"]
