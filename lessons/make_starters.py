"""Write each lesson's starter.py from its solution.py:  python lessons/make_starters.py

Every function but main keeps its signature and docstring and loses its body. Everything from
the line "# Answers" on is left out.
"""

import ast
from pathlib import Path


def starter(solution: str) -> str:
    lines = solution.partition("\n# Answers")[0].rstrip().split("\n")
    for node in reversed(ast.parse(solution).body):  # from the end, so that line numbers hold
        if isinstance(node, ast.FunctionDef) and node.name != "main":
            if not ast.get_docstring(node):
                raise SystemExit(f"{node.name} needs a docstring: it is all that students get.")
            stub = f'    raise NotImplementedError("Write {node.name}.")'
            lines[node.body[0].end_lineno : node.end_lineno] = [stub]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    for source in sorted(Path(__file__).parent.glob("*/solution.py")):
        text = starter(source.read_text(encoding="utf-8"))
        source.with_name("starter.py").write_text(text, encoding="utf-8", newline="\n")
        print(f"Wrote {source.parent.name}/starter.py")
