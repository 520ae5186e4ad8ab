"""Models and properties, which may be gzipped."""

import gzip
import zlib
from io import BytesIO
from pathlib import Path

from uaproof.errors import InvalidInput, TooLarge
from uaproof.reading import limits
from uaproof.reading.files import disk


def ending(path: Path) -> str:
    """The ending that says what the file holds."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path) -> bytes:
    content = disk.read_bytes(path)
    if path.suffix.lower() != ".gz":
        return content
    try:
        content = gzip.GzipFile(fileobj=BytesIO(content)).read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InvalidInput("it is not a valid gzip file", str(path)) from None
    if len(content) > limits.FILE_BYTES:
        raise TooLarge(f"it unpacks to more than {limits.FILE_BYTES >> 20} MB", str(path))
    return content


def read_text(path: Path) -> str:
    return disk.utf8(read_bytes(path), path)
