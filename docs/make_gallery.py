"""Draw the pictures of gallery.md, by running the examples in it.

    python docs/make_gallery.py

Each picture is the last figure that the example above it made, or else its `movie`.
"""

import doctest
import re
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from PIL import Image

DOCS = Path(__file__).parent
PICTURE = re.compile(r"!\[[^]]*\]\((gallery/[^)]+)\)")


def main() -> None:
    plt.switch_backend("agg")
    (DOCS / "gallery").mkdir(exist_ok=True)
    parts = PICTURE.split((DOCS / "gallery.md").read_text(encoding="utf-8"))
    names: dict[str, Any] = {}
    for text, picture in zip(parts[::2], parts[1::2], strict=False):
        for example in doctest.DocTestParser().get_examples(text):
            exec(example.source, names)
        path = DOCS / picture
        if path.suffix == ".gif":
            names["movie"].save(path)
        else:
            plt.gcf().savefig(path, dpi=130 if path.stem == "overview" else 100)
            with Image.open(path) as image:
                small = image.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
            palette, page = small.getpalette() or [], 3 * small.tobytes()[0]
            palette[page : page + 3] = [255] * 3  # or the page is averaged with near whites
            small.putpalette(palette)
            small.save(path, optimize=True)
        plt.close("all")
        print(f"Wrote {path}")


if __name__ == "__main__":
    main()
