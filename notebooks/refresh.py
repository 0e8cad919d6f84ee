"""Make these notebooks from their sources, and run them:  python notebooks/refresh.py [NUMBER ...]

They are the instructor's versions, stored with their outputs so that they can be read on the web.
No dates or paths are stored, so a notebook changes only if its results do.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib as mpl
import matplotlib.font_manager  # builds the font cache, which a kernel would announce
import nbformat
from matplotlib.ft2font import __freetype_version__
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from traitlets.config import Config

from gdreg.course import ipynb
from gdreg.course.source import sources
from gdreg.support.files import whole_file

# Two pictures can be compared pixel by pixel only if this is the same for both.
DRAWN_WITH = f"matplotlib {mpl.__version__}, FreeType {__freetype_version__}, {sys.platform}"


def stored_path(source: Path) -> Path:
    return Path(__file__).with_name(f"{source.stem}.ipynb")


def unexecuted(source: Path, answers: bool = True) -> NotebookNode:
    return nbformat.reads(ipynb.notebook(source, answers=answers), as_version=4)


def execute(notebook: NotebookNode) -> None:
    """Replace the outputs with those of a new kernel, started in an empty folder."""
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=120,
        record_timing=False,
        coalesce_streams=True,
        config=Config(KernelManager={"transport_encryption": "auto"}),
    )
    # Threads of linear algebra stall one another on a busy computer, and spoil the timed cells.
    settings = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    inherited = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    with TemporaryDirectory() as folder:
        client.execute(cwd=folder, env=inherited | settings)
    notebook.metadata = nbformat.from_dict(ipynb.METADATA | {"drawn_with": DRAWN_WITH})


def outputs(notebook: NotebookNode) -> list[NotebookNode]:
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def complaints(notebook: NotebookNode) -> str:
    """What the cells wrote to stderr. A warning there would also store a path on this computer."""
    return "".join(output.text for output in outputs(notebook) if output.get("name") == "stderr")


def refresh(source: Path, target: Path) -> None:
    """If the notebook fails or warns, the target is left as it was."""
    notebook = unexecuted(source)
    try:
        execute(notebook)
        trouble = complaints(notebook)
    except CellExecutionError as error:
        trouble = str(error)
    if trouble:
        raise SystemExit(f"{target.name} was not refreshed:\n{trouble}")
    for output in outputs(notebook):
        if output.get("data", {}).get("text/html", "").startswith("<iframe"):
            del output.data["text/html"]  # the explorer is large, and a web viewer will not run it
    with whole_file(target) as draft:
        draft.write_bytes(f"{nbformat.writes(notebook)}\n".encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the notebooks, and store their outputs.")
    parser.add_argument("numbers", nargs="*", type=int, metavar="NUMBER", help="default: all")
    numbers = parser.parse_args().numbers
    for number, source in enumerate(sources(), 1):
        if not numbers or number in numbers:
            refresh(source, stored_path(source))
            print(f"Refreshed {stored_path(source).name}")
