"""Whether an uploaded file could name someone. It is quick, needs no table reader, and errs towards yes."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterable
from io import BytesIO

# A withdrawal waits for the search.
MOST_BYTES_SEARCHED = 20 * 10**6


def may_mention(content: bytes, names: Iterable[str]) -> bool:
    try:
        unpacked = _unpacked(content)
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile):
        return True
    if unpacked is None:
        return True
    # Without its zero bytes, UTF-16 spells digits and plain letters as other encodings do.
    text = unpacked.replace(b"\0", b"").lower()
    return any(_plain_part(name) in text for name in names if name)


def _plain_part(name: str) -> bytes:
    """Return the longest run of characters that no file format escapes."""
    runs: list[bytes] = re.findall(rb"[a-z0-9-]+", name.encode().lower())
    return max(runs, key=len, default=b"")


def _unpacked(content: bytes) -> bytes | None:
    """Return None if it is too large to search, or is packed more than once."""
    if content.startswith(b"\x1f\x8b"):
        content = gzip.GzipFile(fileobj=BytesIO(content)).read(MOST_BYTES_SEARCHED + 1)
    if len(content) > MOST_BYTES_SEARCHED:
        return None
    if not content.startswith(b"PK\x03\x04"):
        return content
    with zipfile.ZipFile(BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_BYTES_SEARCHED:
            return None
        members = [archive.open(member).read(member.file_size) for member in archive.infolist()]
    if any(member.startswith((b"\x1f\x8b", b"PK\x03\x04")) for member in members):
        return None
    return b"".join(members)
