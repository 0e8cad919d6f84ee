"""What only a real process shows."""

import json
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


def test_accents_in_arguments_survive_an_ascii_locale():
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [*GDREG, "summary", "-", "y ~ `größe`", "--where", "g != 'Süd'", "--json"],
        input="g,größe,y\nSüd,1,2\nNord,2,5\nNord,3,6\nOst,5,7\n".encode(), capture_output=True,
        env=os.environ | locale, check=True,
    )  # fmt: skip
    assert json.loads(done.stdout)["nobs"] == 3


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_one_message():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*GDREG, "fit", "cars"], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"Traceback" not in done.stderr
