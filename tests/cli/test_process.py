"""What only a real process shows."""

import os
import subprocess
import sys

import pytest

import gdreg

GDREG = [sys.executable, "-m", "gdreg"]


def test_version():
    done = subprocess.run([*GDREG, "--version"], capture_output=True, check=True)
    assert done.stdout.split() == [b"gdreg", gdreg.__version__.encode()]


@pytest.mark.parametrize("command", [[], ["fit"], ["summary"], ["explore"]])
def test_help_has_examples_and_loads_no_numerical_library(command):
    argv = [sys.executable, "-X", "importtime", *GDREG[1:], *command, "--help"]
    done = subprocess.run(argv, capture_output=True, check=True)
    assert b"examples:" in done.stdout
    assert b"argparse" in done.stderr and b"numpy" not in done.stderr


def test_a_terminal_that_cannot_show_a_name():
    done = subprocess.run(
        [*GDREG, "fit", "-"], input="größe,y\n1,2\n2,5\n3,6\n".encode(), capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"}, check=True,
    )  # fmt: skip
    assert b"gr\\xf6\\xdfe" in done.stdout


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe in another way")
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        done = subprocess.run(
            [*GDREG, "fit", "cars", "dist ~ speed"], stdout=closed, stderr=subprocess.PIPE
        )
    assert done.returncode == 141 and done.stderr.count(b"\n") == 1
