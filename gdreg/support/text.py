"""A file's bytes as text."""

import codecs

from gdreg.support.errors import InputError


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, without its byte-order mark, and the name of its encoding.

    With no `encoding`, it is what a byte-order mark says, or else UTF-8, or else cp1252.

    >>> decode("Zoë".encode("utf-16"))[0], decode("5 €".encode("cp1252"))
    ('Zoë', ('5 €', 'cp1252'))
    """
    if data in (b"", codecs.BOM_UTF8):  # UnicodeDammit takes an empty result for a failure.
        return "", "utf-8"
    if encoding is None:
        from bs4 import UnicodeDammit  # Imported here because it takes a while.

        # Any bytes are valid Latin-1, so it never goes on to guess with whichever detector happens
        # to be installed, and a file reads the same on every computer.
        found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
        if found.original_encoding == "latin-1":
            raise InputError("It is not text in UTF-8, UTF-16 or cp1252.")
        return found.unicode_markup or "", found.original_encoding or "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff"), encoding
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"Line {line} is not {encoding} text.") from None
