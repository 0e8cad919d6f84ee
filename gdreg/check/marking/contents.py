"""What a file holds, going by its text: whether it is code, and which files beside it it uses."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress

from gdreg.check.marking.folders import Entry
from gdreg.check.submission import source_of

CODE = (".py", ".ipynb")
# What is handed in by mistake, as against the data and the output that lie beside code.
DOCUMENTS = (
    ".7z", ".doc", ".docx", ".gz", ".heic", ".htm", ".html", ".m", ".odt", ".pages", ".pdf",
    ".pyc", ".r", ".rar", ".rmd", ".rtf", ".tar", ".tgz", ".zip",
)  # fmt: skip
_DATA = (".csv", ".dat", ".data", ".json", ".mat", ".npy", ".npz", ".tsv", ".txt", ".xlsx")
_SMALL = 10**6  # bytes
_MOST_UNMENTIONED = 50

_LOOKS_LIKE_CODE = re.compile(
    rb'\A\W*\{\s*"(cells|metadata|nbformat\w*)"\s*:|^(\xef\xbb\xbf)?(def \w+\(|class \w+.*:\s*$)',
    re.MULTILINE,
)
_IMPORT = re.compile(
    r"(?:^|[;:]|%time )[ \t]*(?:from +([\w.]+) +)?import +\(?([\w., *]*)", re.MULTILINE
)
_RUN = re.compile(r"^%run +(?:-\w +)*(\w+)", re.MULTILINE)


def is_named_as_code(file: Entry) -> bool:
    return file.name.lower().removesuffix(".txt").endswith(CODE)


def is_code(file: Entry) -> bool:
    """True also for code saved under the wrong name: hw.py.txt, or a notebook with no ending."""
    if file.is_folder:
        return False
    if is_named_as_code(file):
        return True
    if file.suffix in (".txt", ".json") or not file.suffix[1:].isalpha():
        with suppress(OSError):
            if file.size:  # a pipe has none, and would never end
                with file.path.open("rb") as stream:
                    start = stream.read(20_000)
                is_json = file.suffix == ".json"
                return bool(_LOOKS_LIKE_CODE.search(start)) and (not is_json or b"cell" in start)
    return False


def text_of(entry: Entry) -> str:
    """The code in a file, or in all the modules of a folder."""
    if entry.is_folder:
        return "\n".join(text_of(each) for each in entry.files().values() if each.suffix == ".py")
    return source_of(entry.path)


def defined(text: str, names: Collection[str]) -> set[str]:
    return set(re.findall(r"^[ \t]*(?:def|class) +(\w+)", text, re.MULTILINE)) & set(names)


def modules(text: str) -> set[str]:
    """What the code may import, as paths with no ending.

    >>> sorted(modules("import os, numpy as np\\nfrom lib.a import b  # from bob"))
    ['lib', 'lib/a', 'lib/a/b', 'numpy', 'os']
    """
    found = set(_RUN.findall(text))
    for package, names in _IMPORT.findall(text):
        for name in names.split(","):
            parts = re.findall(r"\w+", f"{package}.{name.split(' as ')[0]}")
            found |= {"/".join(parts[:end]) for end in range(1, len(parts) + 1)}
    return found


def imported_by(name: str, texts: Mapping[str, str]) -> list[str]:
    """The files among `texts` that the file `name` imports, directly or through one another."""
    reached = [name]
    for importer in reached:
        for module in sorted(modules(texts[importer])):
            beside = posixpath.join(posixpath.dirname(importer), module)
            for path in (f"{beside}.py", f"{beside}/__init__.py", f"{module}.py"):
                if path in texts and path not in reached:
                    reached.append(path)
    return reached[1:]


def is_quoted(name: str, text: str) -> bool:
    """Whether a string in the code is this name, or a relative path that begins with it."""
    pattern = rf"""["'}}]\.?[/\\]*{re.escape(name)}["'/\\]"""
    return name in text and bool(re.search(pattern, text))


def module_name(entry: Entry) -> str | None:
    if entry.is_folder:
        return entry.name
    return entry.shown.stem if entry.suffix == ".py" else None


def used_by(text: str, entries: Iterable[Entry]) -> dict[str, Entry]:
    """The files that the code imports or names, among the `entries` beside it."""
    found: dict[str, Entry] = {}
    unused, texts = list(entries), [text]
    for code in texts:
        imports = modules(code)
        used = [e for e in unused if module_name(e) in imports or is_quoted(e.name, code)]
        unused = [entry for entry in unused if entry not in used]
        for entry in used:
            found |= entry.files(f"{entry.name}/") if entry.is_folder else {entry.name: entry}
            if module_name(entry) in imports:
                texts.append(text_of(entry))
    return found


def small_data(entries: Iterable[Entry]) -> dict[str, Entry]:
    """Data files that code may open without spelling out their names."""
    found = [each for each in entries if each.suffix in _DATA and 0 < each.size <= _SMALL]
    return {each.name: each for each in found[:_MOST_UNMENTIONED]}
