"""Print each dependency of gdreg and of its `sklearn` extra, pinned to its lowest version."""

import tomllib
from pathlib import Path

text = (Path(__file__).parent.parent / "pyproject.toml").read_text(encoding="utf-8")
project = tomllib.loads(text)["project"]
for requirement in project["dependencies"] + project["optional-dependencies"]["sklearn"]:
    print(requirement.replace(">=", "=="))
