"""From a path or an open file to UTF-8 bytes, refusing what is too large or is not a table."""

import os
import re
from codecs import BOM_UTF8
from pathlib import Path
from typing import IO, Any

from gdreg.data.reading.options import option
from gdreg.support.errors import InputError
from gdreg.support.text import decode

SIZE_LIMIT = 10**9  # bytes

Source = str | os.PathLike[str] | IO[Any]

# How each kind of file starts, and the call that loads it.
_OTHER_FORMATS = [
    ("a MATLAB 7.3", rb"MATLAB 7\.3 MAT", "h5py.File(path)"),
    ("a MATLAB", rb"MATLAB 5\.0 MAT", "scipy.io.loadmat(path)"),
    ("a NumPy", rb"(?s)\x93NUMPY|PK\x03\x04.{26}[^\0]{1,99}\.npy", "numpy.load(path)"),
    ("a Stata", rb"<stata_dta>|[f-s][\x01\x02]\x01", "pandas.read_stata(path)"),
    ("a SAS", rb"\0{12}\xc2\xea\x81\x60", 'pandas.read_sas(path, format="sas7bdat")'),
    ("a SAS transport", rb"HEADER RECORD\*{7}LIB", 'pandas.read_sas(path, format="xport")'),
    ("an SPSS", rb"\$FL[23]", "pandas.read_spss(path)"),
    ("an R data", rb"RD[ABX]\d\n|X\n\0\0\0", "pyreadr.read_r(path)"),
]
_DOCUMENT = rb'(?i)%PDF|\{\\rtf|\s*(<([!?]|html|table|head|body|div)|\{\s*"|\[\s*[\[{])'


def read_bytes(source: Source) -> bytes | str:
    """Everything in the file. Only a file that was opened as text gives a string."""
    try:
        if isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            if path.is_dir():
                raise InputError("It is a folder. Name a file inside it.")
            refuse_size(path.stat().st_size)
            if path.is_file():
                return path.read_bytes()
            with path.open("rb") as pipe:
                return read_bytes(pipe)
        data: bytes | str = source.read(SIZE_LIMIT + 1)
    except FileNotFoundError:
        address = re.match(r"\w\w+://", str(source))
        raise InputError(
            "Download it first: gdreg reads only local files." if address else "No such file."
        ) from None
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read it: {getattr(error, 'strerror', '') or error}.") from error
    refuse_size(len(data))
    return data


def refuse_size(size: int) -> None:
    if size > SIZE_LIMIT:
        raise InputError(f"It holds more than the limit of {SIZE_LIMIT / 1e9:g} GB.")


def as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> bytes:
    """The text as the parser takes it: the very same object, if nothing had to change."""
    data = data.removesuffix(b"\x1a")  # MS-DOS ends files so.
    try:
        text, name = decode(data, encoding)
    except InputError as error:
        raise InputError(
            f"{error} Save it as CSV in UTF-8, or name its encoding, such as "
            f"{option('encoding', 'gbk')}."
        ) from None
    data = data.removeprefix(BOM_UTF8) if name == "utf-8" else text.encode(errors="replace")
    if name != "utf-8" and not encoding:
        notes.append(f"encoding {name}")
    if re.search(rb"\r[^\n]", data[:100_000]):
        data = re.sub(rb"\r+\n|\r", b"\n", data) if b"\n" in data else data.replace(b"\r", b"\n")
    if data.endswith((b"\n\n", b"\n\r\n")):
        data = data.rstrip(b"\r\n")
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise InputError(
            f"Line {line} holds a zero byte, so this is not a table of plain text. If it is "
            f"UTF-16 with no byte-order mark, set {option('encoding', 'utf-16-le')}."
        )
    return data


def refuse_other_formats(raw: bytes) -> None:
    head = raw[:1000].removeprefix(BOM_UTF8)
    for kind, start, call in _OTHER_FORMATS:
        if re.match(start, head):
            raise InputError(
                f"It is {kind} file. In Python, load it with {call} and give gdreg the table or "
                "the arrays. For the command, save them as CSV."
            )
    if re.match(rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ", head):
        raise InputError(
            "It is compressed, as R data files are. Load an .rds or .RData file in Python with "
            "pyreadr.read_r(path). Unpack any other first."
        )
    if re.match(_DOCUMENT, head):
        raise InputError("It is HTML, JSON, PDF or RTF, not a table. Save the data as CSV or xlsx.")
