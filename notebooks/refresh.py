"""Run the notebooks and store their outputs in place:  python notebooks/refresh.py [NOTEBOOK ...]

No dates or paths are stored, so a notebook changes only if its results do.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from traitlets.config import Config

from gdreg.support.files import whole_file

NOTEBOOKS = sorted(Path(__file__).parent.glob("*.ipynb"))
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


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
    one_thread = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with TemporaryDirectory() as folder:
        client.execute(cwd=folder, env=os.environ | one_thread)
    notebook.metadata = nbformat.from_dict(METADATA)


def complaints(notebook: NotebookNode) -> str:
    """What the cells wrote to stderr. A warning there would also store a path on this computer."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(output.text for output in outputs if output.get("name") == "stderr")


def refresh(path: Path) -> None:
    """A notebook that fails or warns is left as it was."""
    notebook = nbformat.read(path, as_version=4)
    try:
        execute(notebook)
        trouble = complaints(notebook)
    except CellExecutionError as error:
        trouble = str(error)
    if trouble:
        raise SystemExit(f"{path.name} was not refreshed:\n{trouble}")
    with whole_file(path) as draft:
        draft.write_bytes(f"{nbformat.writes(notebook)}\n".encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Run notebooks and store their outputs in place.")
    parser.add_argument("notebooks", nargs="*", type=Path, default=NOTEBOOKS, help="default: all")
    for path in parser.parse_args().notebooks:
        refresh(path)
        print(f"Refreshed {path.name}")
