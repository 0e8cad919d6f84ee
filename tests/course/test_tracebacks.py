"""Under IPython, gdreg's errors show the student's lines and the message, and nothing else."""

import subprocess
import sys

SESSION = """
import sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance(colors="nocolor")
for cell in sys.argv[1:]:
    shell.run_cell(cell)
    print("=====")
"""


def test_only_the_students_lines_are_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cells = [
        "import gdreg\ndef fit(y):\n    return gdreg.normal_equation([1, 2, 3], y)\nfit([1, 2])",
        "def cost(theta, X, y):\n    return 1.0\ngdreg.check.cost(cost)",
        "gdreg.check.answer('1.1', paper_cost=5)",
    ]
    shown = subprocess.check_output([sys.executable, "-c", SESSION, *cells], text=True)
    refused, failed, wrong, _ = (part.strip().splitlines() for part in shown.split("====="))
    assert refused[:2] == [
        "Line 4:  fit([1, 2])",
        "Line 3, in fit:  return gdreg.normal_equation([1, 2, 3], y)",
    ]
    assert len(refused) == 3 and refused[2].startswith("InputError: ")
    assert failed[0] == "Line 3:  gdreg.check.cost(cost)"
    assert failed[1].startswith("CheckFailed: cost: ")
    assert wrong[1] == "CheckFailed: Exercise 1.1 is not right yet."
