"""The one place where a file that a user names is opened."""

import os
import stat
from pathlib import Path

from uaproof.errors import InvalidInput, TooLarge
from uaproof.reading import limits


def read_bytes(path: Path) -> bytes:
    """The contents of a regular file. A device or a pipe is never opened."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InvalidInput("it is not a regular file", str(path))
        if status.st_size > limits.FILE_BYTES:
            raise TooLarge(f"it is larger than {limits.FILE_BYTES >> 20} MB", str(path))
        with open(path, "rb") as file:
            return file.read(status.st_size)
    except InvalidInput:
        raise
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or "it is no file name"
        raise InvalidInput(cause.lower(), str(path)) from None


def table_text(content: bytes) -> str:
    """The text of a table: in the encoding of its byte order mark, UTF-8 or Windows-1252."""
    from bs4.dammit import UnicodeDammit  # slow to import

    found = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text = found.unicode_markup
    if text is None or (text and found.contains_replacement_characters) or "\0" in text:
        raise InvalidInput("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return text


def read_text(path: Path) -> str:
    return utf8(read_bytes(path), path)


def utf8(content: bytes, path: Path) -> str:
    """Formulas must be in UTF-8: read in another code page, π would be the variable ð."""
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InvalidInput("it is not UTF-8 text; save it as UTF-8", str(path), line) from None
