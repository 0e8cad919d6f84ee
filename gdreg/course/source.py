"""Reading a notebook's source, which is Markdown. docs/course.md describes the format."""

import re
import tomllib
from pathlib import Path
from typing import Any, NamedTuple

from gdreg.course import NOTEBOOKS

_PART = re.compile(
    r"^```python(?P<tags>[a-z ]*)\n(?P<code>.*?)\n```$"
    r"(?:\s+^```toml\n(?P<asked>.*?)^```$)?"
    r"|^<details>$.*?^</details>$",
    re.MULTILINE | re.DOTALL,
)


class Text(NamedTuple):
    markdown: str

    @property
    def is_answer(self) -> bool:
        return self.markdown.startswith("<details>")


class Code(NamedTuple):
    code: str
    tags: tuple[str, ...] = ()


class Asked(NamedTuple):
    """One value or function that an exercise asks for."""

    about: str = ""  # what the value is, for a comment beside the student's blank
    right: Any = None
    within: float = 0.005  # how far off a number may be, as a share of the right one
    hints: Any = ()  # pairs of a likely wrong value and what to say to it
    examples: str = ""  # for a function: code that makes one call's arguments from `rng`


class Task(NamedTuple):
    """The code cell of an exercise."""

    number: str  # "3.2" is the second exercise of notebook 3
    given: str  # the lines that students start from
    solution: str
    asked: dict[str, Asked]


Cell = Text | Code | Task


def sources() -> list[Path]:
    return sorted(NOTEBOOKS.glob("[0-9][0-9]_*.md"))


def read(path: Path) -> list[Cell]:
    text = path.read_text(encoding="utf-8")
    cells: list[Cell] = []
    end = 0
    for part in _PART.finditer(text):
        cells.append(Text(text[end : part.start()].strip()))
        end = part.end()
        if part["code"] is None:
            cells.append(Text(part[0]))
        elif part["asked"] is None:
            cells.append(Code(part["code"], tuple(part["tags"].split())))
        else:
            exercise = re.findall(r"\*\*Exercise (\d+)", text[:end])[-1]
            given, solution = part["code"].split("# Answer\n")
            asked = {name: Asked(**each) for name, each in tomllib.loads(part["asked"]).items()}
            cells.append(Task(f"{int(path.name[:2])}.{exercise}", given.strip(), solution, asked))
    cells.append(Text(text[end:].strip()))
    return [cell for cell in cells if cell != Text("")]


def tasks(path: Path) -> list[Task]:
    return [cell for cell in read(path) if isinstance(cell, Task)]
