"""Folders and zip archives, without what tools leave in them: environments, caches, dot files."""

import os
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gdreg.check.marking.students import upload
from gdreg.support.errors import InputError

_CLUTTER = {
    "__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini", "node_modules", "site-packages", "venv",
}  # fmt: skip
_SIGNS_OF_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}
_PARTS_OF_ENVIRONMENT = _SIGNS_OF_ENVIRONMENT | {
    "bin", "etc", "include", "Include", "lib", "Lib", "lib64", "man", "Scripts", "share",
}  # fmt: skip
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800  # flags on a member of a zip archive

Parts = tuple[str, ...]  # of a path inside an archive


class Limit(NamedTuple):
    files: int
    megabytes: int


CLASS_LIMIT = Limit(files=20_000, megabytes=2_000)
STUDENT_LIMIT = Limit(files=2_000, megabytes=200)


class Entry(NamedTuple):
    """A file or a folder. `shown` is its path for the user, which may lead into an archive."""

    path: Path
    shown: Path

    @property
    def name(self) -> str:
        return self.shown.name

    @property
    def suffix(self) -> str:
        return self.shown.suffix.lower()

    @property
    def is_folder(self) -> bool:
        return os.path.isdir(self.path)

    @property
    def size(self) -> int:
        return self.path.stat().st_size if os.path.isfile(self.path) else 0

    def children(self) -> list["Entry"]:
        names = _names_in(self.path)
        found = [
            Entry(self.path / name, self.shown / name)
            for name in sorted(names)
            if not _is_clutter(name, names)
        ]
        return [each for each in found if not _is_only_environment(each.name, _names_in(each.path))]

    def files(self, prefix: str = "") -> dict[str, "Entry"]:
        """The files of a folder at any depth, by their paths inside it."""
        found = {}
        for child in self.children():
            if not child.is_folder:
                found[prefix + child.name] = child
            elif not child.path.is_symlink():  # which could lead in a circle
                found |= child.files(f"{prefix}{child.name}/")
        return found


def _names_in(folder: Path) -> set[str]:
    with suppress(OSError):
        return set(os.listdir(folder))
    return set()


def _is_clutter(name: str, siblings: Collection[str]) -> bool:
    """An environment may have been made in the student's own folder, so it goes part by part."""
    if name in _PARTS_OF_ENVIRONMENT and any(sign in siblings for sign in _SIGNS_OF_ENVIRONMENT):
        return True
    if name.startswith("."):  # as a student's name may, in a download from Moodle
        return name.startswith("._") or not upload(name)
    return name in _CLUTTER


def _is_only_environment(folder: str, names: Collection[str]) -> bool:
    if upload(folder):
        return False
    if "conda-meta" in names:
        return True
    return "pyvenv.cfg" in names and all(_is_clutter(name, names) for name in names)


def unpack(archive: Entry, staging: Path, limit: Limit, held: Collection[Entry] = ()) -> Entry:
    """Unpack into a new folder under `staging`. The files already `held` count to the limit."""
    folder = Path(tempfile.mkdtemp(dir=staging))
    try:
        with zipfile.ZipFile(archive.path) as opened:
            members, emptied = _members(opened)
            _refuse_unsafe(members.values(), len(emptied), limit, held)
            for parts in emptied:
                folder.joinpath(*parts).mkdir(parents=True, exist_ok=True)
            for parts, member in members.items():
                target = folder.joinpath(*parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                # zipfile reads no more of a member than the size that was declared.
                with opened.open(member) as source, target.open("wb") as copy:
                    shutil.copyfileobj(source, copy)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise InputError("it is damaged, or is not a zip archive") from error
    except OSError as error:
        raise InputError(error.strerror or str(error)) from error
    return Entry(folder, archive.shown)


def _members(archive: zipfile.ZipFile) -> tuple[dict[Parts, zipfile.ZipInfo], set[Parts]]:
    """The files to unpack, and the folders with none, each of which may still be a student's."""
    members = {_safe_parts(each): each for each in archive.infolist()}
    listings: dict[Parts, set[str]] = defaultdict(set)
    for parts in members:
        for depth, name in enumerate(parts):
            listings[parts[:depth]].add(name)
    files, folders = {}, set()
    for parts, member in members.items():
        clutter = (i for i, name in enumerate(parts) if _is_clutter(name, listings[parts[:i]]))
        kept = parts[: next(clutter, None)]
        if kept and kept == parts and not member.is_dir():
            files[parts] = member
        elif kept:
            folders.add(kept)
    folders -= {parts[:depth] for parts in files for depth in range(len(parts) + 1)}
    return files, {each for each in folders if not _is_only_environment(each[-1], listings[each])}


def _safe_parts(member: zipfile.ZipInfo) -> Parts:
    """A member's path with no root, drive or "..", so that it stays inside the folder."""
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode("utf-8")
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", unicodedata.normalize("NFC", name))
    parts = [part for part in re.split(r"[/\\]", name) if part.strip(". ")]
    return tuple(os.fsdecode(part.encode()) for part in parts)


def _refuse_unsafe(
    members: Collection[zipfile.ZipInfo], folders: int, limit: Limit, held: Collection[Entry]
) -> None:
    count = len(members) + folders + len(held)
    size = sum(each.file_size for each in members) + sum(each.size for each in held)
    if count > limit.files:
        raise InputError(f"it would make {count:,} files, and the limit is {limit.files:,}")
    if size > limit.megabytes * 10**6:
        raise InputError(
            f"it would fill {size / 1e6:,.0f} MB, and the limit is {limit.megabytes:,} MB"
        )
    if any(each.flag_bits & _ENCRYPTED for each in members):
        raise InputError("it has a password")
    # zipfile expands the other methods in memory, with no bound.
    if any(
        each.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for each in members
    ):
        raise InputError("it is compressed by a method other than the usual one, deflate")
