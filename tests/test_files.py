"""Output files: whole or absent, with ordinary access, and made with no window."""

import os
import subprocess
import sys

import pytest

from gdreg import InputError
from gdreg.support import files


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    target = tmp_path / "marks.csv"
    target.write_bytes(b"old")
    with pytest.raises(ZeroDivisionError), files.whole_file(target) as draft:
        draft.write_bytes(b"new")
        raise ZeroDivisionError
    assert list(tmp_path.iterdir()) == [target] and target.read_bytes() == b"old"


def test_an_unwritable_folder_is_tried_once(tmp_path, monkeypatch):
    tries = []

    def denied(path, *_):
        tries.append(path)
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(os, "mkdir", denied)
    with pytest.raises(InputError, match="Access is denied"), files.whole_file(tmp_path / "a.csv"):
        pass
    assert len(tries) == 1


def test_on_windows_the_draft_folder_is_not_owner_only(tmp_path, monkeypatch):
    """Python gives a folder made with mode 0o700 an access list, which its files then keep."""
    modes, mkdir = [], os.mkdir
    monkeypatch.setattr(files, "WINDOWS", True)
    monkeypatch.setattr(os, "mkdir", lambda path, mode: (modes.append(mode), mkdir(path, mode)))
    with files.whole_file(tmp_path / "a.csv") as draft:
        draft.touch()
    assert modes == [0o777]


@pytest.mark.skipif(os.name == "nt", reason="Windows has access lists, not modes")
def test_a_new_file_has_the_usual_mode_and_an_old_one_keeps_its_own(tmp_path):
    usual, new, private = (tmp_path / name for name in ("usual", "new", "private"))
    usual.touch()
    private.touch(0o600)
    for target in (new, private):
        with files.whole_file(target) as draft:
            draft.touch()
    assert new.stat().st_mode == usual.stat().st_mode
    assert private.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("command", ["fit", "summary"])
def test_plot_starts_no_window_toolkit(command, tmp_path):
    argv = [sys.executable, "-X", "importtime", "-m", "gdreg", command, "cars", "--plot", "a.svg"]
    environment = os.environ | {"MPLBACKEND": "tkagg"}
    done = subprocess.run(argv, cwd=tmp_path, env=environment, capture_output=True, check=True)
    assert (tmp_path / "a.svg").stat().st_size and b"tkinter" not in done.stderr
