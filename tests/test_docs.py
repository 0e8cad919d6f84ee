"""The examples in the README and docs/ run, and print what they show. Links lead somewhere."""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=[page.name for page in pages])


@pages_with("pycon")
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # doctest ends an output at a blank line, and reports have blank lines in them.
    text = re.sub(r"\n+", "\n", "".join(blocks(page, "pycon")))
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(examples)
    assert attempted and not failed


@pages_with("console")
def test_shell_examples(page, tmp_path):
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = example.replace("\\\n", "").partition("\n")
        done = subprocess.run(
            [sys.executable, "-m", *shlex.split(command)], cwd=tmp_path, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        )  # fmt: skip
        assert doctest.OutputChecker().check_output(shown, done.stdout, FLAGS), done.stdout


def test_no_python_example_escapes_the_tests():
    assert not [page.name for page in PAGES if blocks(page, "python")]


def test_links_resolve():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


def test_the_readmes_broken_code_gets_the_answer_that_it_shows(tmp_path):
    [code], [shown] = blocks(ROOT / "README.md", "py"), blocks(ROOT / "README.md", "text")
    (tmp_path / "my_code.py").write_text(code, encoding="utf-8")
    command = [sys.executable, "-m", "gdreg", "check", "my_code.py"]
    done = subprocess.run(command, cwd=tmp_path, text=True, capture_output=True)
    assert done.stdout.split() == shown.partition("\n")[2].split()
