"""From a path or an upload to its bytes and its text, within the limit on size."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...agents.errors import InputError
from .. import limits
from ..sources import Source

CHUNK = 1 << 24


def unpack(source: str | Path | Source, size_limit: int) -> Source:
    """The file's content, gunzipped if need be."""
    if not isinstance(source, Source):
        source = Source.read(source)
    require_size(source.name, len(source.content), size_limit)
    if not source.content.startswith(b"\x1f\x8b"):
        return source
    unpacked = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(source.content)) as stream:
            # The size that a gzip file states cannot be trusted, so count what comes out.
            while chunk := stream.read(min(CHUNK, size_limit + 1)):
                unpacked.write(chunk)
                require_size(f"{source.name}, unpacked so far,", unpacked.tell(), size_limit)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{source.name} is a damaged gzip file: {error}.") from None
    return Source(source.name, unpacked.getvalue())


def require_size(name: str, size: int, size_limit: int) -> None:
    limits.require(f"The size of {name} in bytes", size, min(size_limit, limits.BYTES))
    limits.require_memory(f"Reading {name}", 4 * size)


def utf8(source: Source, encoding: str) -> bytes:
    """A text file's content in UTF-8, with Unix line ends and no byte-order mark."""
    if source.content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16" if encoding == "utf-8" else encoding  # Excel's "Unicode Text"
    try:
        text = source.content.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeError as error:
        line = source.content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"{source.name}, line {line} is not {encoding} text. Save the file as UTF-8 or xlsx, "
            'or name its encoding, such as encoding = "cp1252".'
        ) from None
    if (position := text.find(b"\0")) >= 0:
        line = text.count(b"\n", 0, position) + 1
        raise InputError(f"{source.name}, line {line} holds a NUL byte. Save it as UTF-8 text.")
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Report a library's failure to parse a file as bad input.

    Readers answer a malformed file with almost any exception, from KeyError to RecursionError.
    """
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = re.sub(r"^Error at \S+ | -- .*", "", str(error).partition("\n")[0])  # from igraph
        cause = cause[:200].rstrip(".") or type(error).__name__
        raise InputError(f"Cannot read {name} as {kind}: {cause}.") from None
