"""Regression code in any convention: right code passes, and a slip is given its line."""

import ast
import itertools
import linecache
import re
from contextlib import suppress
from pathlib import Path

import pytest

from gdreg.check.reviewing import review_file
from gdreg.check.running import hushed

_, *BLOCKS = Path(__file__).with_name("programs.txt").read_text(encoding="utf-8").split("\n#### ")
PROGRAMS = dict(block.split("\n", 1) for block in BLOCKS)
SLIP = re.compile(r"  # (.+) =>(?: (.*))?$")
_numbers = itertools.count()


def reviewed(source):
    """The verdicts and the notes on a file with this source, below a line that imports NumPy."""
    name, source = f"<program {next(_numbers)}>", f"import numpy as np\n{source}"
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    namespace, verdicts = {"__name__": "program"}, {}
    nodes = [(name, node) for node in ast.parse(source).body]
    for _, node in nodes:
        with hushed(), suppress(Exception):
            exec(compile(ast.Module([node], []), name, "exec"), namespace)
    notes = review_file(namespace, verdicts.__setitem__, nodes)
    return verdicts, notes


def slips():
    for title, source in PROGRAMS.items():
        lines = [SLIP.sub("", line) for line in source.split("\n")]
        for i, line in enumerate(source.split("\n")):
            if found := SLIP.search(line):
                changed = lines[i].replace(found[1], found[2] or "", 1)
                assert changed != lines[i]
                wrong = "\n".join([*lines[:i], changed, *lines[i + 1 :]])
                yield pytest.param(wrong, i + 2, id=f"{title.split(':')[0]}: {changed.strip()}")


@pytest.mark.parametrize("title", PROGRAMS)
def test_a_right_program_passes_and_is_told_how_it_was_read(title):
    verdicts, _ = reviewed(PROGRAMS[title])
    assert {verdict.status for verdict in verdicts.values()} == {"passed"}, verdicts
    assert any(title.split(": ")[1] in verdict.reading for verdict in verdicts.values()), verdicts


@pytest.mark.parametrize(("source", "line"), list(slips()))
def test_a_slip_fails_one_function_at_its_line(source, line):
    verdicts, _ = reviewed(source)
    assert [each.line for each in verdicts.values() if each.status == "failed"] == [line], verdicts
