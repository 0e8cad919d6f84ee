"""Imports run one way, and heavy libraries wait until they are needed."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import gdreg

LAYERS = [
    {"support"},
    {"data"},
    {"model", "objective"},
    {"closed_form", "validation"},
    {"descent", "inference"},
    {"comparison"},
    {"plot", "check", "course", "sklearn", "rules", "old_pickles"},
    {"cli", "__main__"},
]
FORBIDDEN = {("descent", "closed_form"), ("descent", "inference")}
PACKAGE = Path(gdreg.__file__).parent
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                top, _, rest = (prefix + alias.name).partition(".")
                if top == "gdreg" and rest != "__version__":
                    yield rest.partition(".")[0]


def test_imports_run_one_way():
    layer = {part: i for i, parts in enumerate(LAYERS) for part in parts}
    for path in PACKAGE.rglob("*.py"):
        home = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if home not in ("__init__", "cli"):
            for part in imported_parts(path):
                # A public name, or the whole package, counts as the top layer.
                assert layer.get(part, 6) <= layer[home], f"{path} imports {part}"
                assert (home, part) not in FORBIDDEN, f"{path} imports {part}"


def imported_modules(path):
    """The modules of gdreg that a file imports, anywhere in it but for type checking."""
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [
        n for n in tree.body if not (isinstance(n, ast.If) and "TYPE_CH" in ast.dump(n.test))
    ]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.partition(".")[0] == "gdreg":
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def test_no_module_is_in_an_import_circle():
    graph = {name: set(imported_modules(path)) - {name} for name, path in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_no_text_is_multiplied_by_a_condition():
    for path in MODULES.values():
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
                words = getattr(node.left, "value", None)
                has_words = isinstance(words, str) and any(map(str.isalpha, words))
                has_words = has_words or isinstance(node.left, ast.JoinedStr)
                assert not has_words, f"{path}, line {node.lineno}"


def test_arrays_need_only_numpy():
    code = (
        "import sys, gdreg\n"
        "print(gdreg.compare(gdreg.gradient_descent([0, 1, 3], [1, 2, 2])).agrees)\n"
        "print({'scipy', 'pandas', 'matplotlib', 'tqdm', 'formulaic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [
        "True",
        "set()",
    ]


def test_every_public_name_loads():
    assert all(getattr(gdreg, name) is not None for name in gdreg.__all__)
