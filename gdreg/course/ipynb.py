"""A notebook's source as a Jupyter file, for students or with the answers."""

import ast
import json
from pathlib import Path
from typing import Any

from gdreg.course.source import Code, Task, Text, read

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def notebook(source: Path, *, answers: bool, first_cell: str = "") -> str:
    """The text of the .ipynb file. It has no outputs."""
    cells = [_code_cell(first_cell)] if first_cell else []
    for cell in read(source):
        match cell:
            case Text(markdown) if answers or not cell.is_answer:
                cells.append({"cell_type": "markdown", "metadata": {}, "source": _lines(markdown)})
            case Code(code, tags):
                cells.append(_code_cell(code, tags))
            case Task():
                work = cell.solution if answers else _blanks(cell)
                cells.append(_code_cell(exercise_code(cell, work), ("exercise",)))
    named = [{"id": f"cell-{i}", **cell} for i, cell in enumerate(cells)]
    whole = {"cells": named, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(whole, indent=1, ensure_ascii=False) + "\n"


def exercise_code(task: Task, work: str) -> str:
    """An exercise's whole cell: what is given, the work, and the call that checks it."""
    arguments = [f'"{task.number}"', *(f"{name}={name}" for name in task.asked)]
    check = f"gdreg.check.answer({', '.join(arguments)})"
    if len(check) > 100:
        check = "\n".join(["gdreg.check.answer(", *(f"    {each}," for each in arguments), ")"])
    return _joined([task.given, work, check])


def functions(task: Task) -> dict[str, ast.FunctionDef]:
    """The solution's definitions of the functions that are asked for."""
    defined = [node for node in ast.parse(task.solution).body if isinstance(node, ast.FunctionDef)]
    return {node.name: node for node in defined if node.name in task.asked}


def _blanks(task: Task) -> str:
    stubs = []
    for name, node in functions(task).items():
        node.body[1:] = ast.parse(f"raise NotImplementedError('Write {name}.')").body
        stubs.append(ast.unparse(node))  # the signature and the docstring stay
    values = [f"{name} = ...  # {asked.about}" for name, asked in task.asked.items() if asked.about]
    return _joined([*stubs, "\n".join(values)])


def _joined(parts: list[str]) -> str:
    """With a blank line between the parts, or two beside a function."""
    text, *others = (part for part in parts if part)
    for part in others:
        beside_function = part.startswith("def ") or text.splitlines()[-1].startswith(" ")
        text += "\n\n\n" if beside_function else "\n\n"
        text += part
    return text


def _code_cell(code: str, tags: tuple[str, ...] = ()) -> dict[str, Any]:
    return {
        "cell_type": "code",
        "execution_count": None,
        "metadata": {"tags": list(tags)} if tags else {},
        "outputs": [],
        "source": _lines(code),
    }


def _lines(text: str) -> list[str]:
    return text.splitlines(keepends=True)
