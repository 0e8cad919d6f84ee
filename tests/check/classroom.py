"""Students' files, as folders and archives, and what gdreg check says of them."""

import contextlib
import io
import json
import zipfile

from gdreg.cli import main

HYPOTHESIS = "def hypothesis(theta, X):\n    return X @ theta\n"
COST = "def cost(theta, X, y):\n    return np.mean((hypothesis(theta, X) - y) ** 2) / 2\n"
GOOD = f"import numpy as np\n{HYPOTHESIS}{COST}"
HALF = GOOD.replace(" / 2", "")  # the cost is wrong
SOLUTION = f"""import numpy as np
import gdreg
@gdreg.check.exercise(points=1.5)
{HYPOTHESIS}
@gdreg.check.exercise(points=4)
{COST}"""


def notebook(*cells):
    code = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Homework"}, *code]})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return str(folder)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def entries(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        status = main(["check", *map(str, arguments), "--json"])
    assert status != 2
    return json.loads(printed.getvalue())


def students(*arguments):
    found = entries(*arguments, "--assignment", "solution.py")
    by_name = {entry["student"]: entry for entry in found}
    assert len(by_name) == len(found)
    return by_name


def marks(found):
    return {name: entry["marks"] for name, entry in found.items()}


def notes(entry):
    return " ".join(entry.get("notes", []))
