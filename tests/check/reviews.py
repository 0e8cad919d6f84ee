"""Reviewing a program given as text, and making the slips that its comments describe."""

import ast
import itertools
import linecache
import re
from contextlib import suppress
from pathlib import Path

from check.submissions import load

from gdreg.check.isolation import output_hidden
from gdreg.check.reviewing import review_file

_SLIP = re.compile(r"  # (.+) =>(?: (.*))?$")
_numbers = itertools.count()


def programs(file):
    _, *blocks = Path(__file__).with_name(file).read_text(encoding="utf-8").split("\n#### ")
    return dict(block.split("\n", 1) for block in blocks)


PROGRAMS = programs("programs.txt") | programs("update_rules.txt") | programs("scripts.txt")


def reviewed(source):
    """The verdicts and the notes on a file with this source, below a line that imports NumPy."""
    name, source = f"<program {next(_numbers)}>", f"import numpy as np\n{source}"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    namespace, verdicts = {"__name__": "program"}, {}
    nodes = [(name, node) for node in ast.parse(source).body]
    for _, node in nodes:
        with output_hidden(), suppress(Exception):
            exec(compile(ast.Module([node], []), name, "exec"), namespace)
    notes = review_file(namespace, verdicts.__setitem__, nodes)
    return verdicts, notes


def statuses(source):
    return {name: verdict.status for name, verdict in reviewed(source)[0].items()}


def assert_passes(source):
    load(source)  # a review goes on past a statement that raises, which would hide it
    verdicts, _ = reviewed(source)
    assert {verdict.status for verdict in verdicts.values()} == {"passed"}, verdicts
    return verdicts


def failures(source):
    return {name: each for name, each in reviewed(source)[0].items() if each.status == "failed"}


def failed_lines(source):
    return [each.line for each in failures(source).values()]


def right_and_wrong(source):
    """The program without its `# old => new` comments, and for each of them the program with that
    slip made and the line that a review must give."""
    lines, variants = [_SLIP.sub("", line) for line in source.split("\n")], []
    for i, line in enumerate(source.split("\n")):
        if found := _SLIP.search(line):
            changed = lines[i].replace(found[1], found[2] or "", 1)
            assert changed != lines[i]
            variants.append(("\n".join([*lines[:i], changed, *lines[i + 1 :]]), i + 2))
    return "\n".join(lines), variants
