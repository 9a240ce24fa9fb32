"""What FFmpeg does not tell of an Ogg file's pages (RFC 3533)."""

import re
import zlib
from itertools import pairwise

CAPTURE = b"OggS\0"
MAX_PAGE_BYTES = 65_307
_HEADER_BYTES = 27
_FIRST_PAGE, _LAST_PAGE = 2, 4
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def links(data: bytes) -> list[bytes]:
    """The files that were joined to make this one."""
    starts = [0]
    for found in re.finditer(CAPTURE + bytes([_FIRST_PAGE]), data):
        # Streams that play together (a song and its picture) have their first pages in a row.
        before = data.rfind(CAPTURE, 0, found.start())
        if before >= 0 and not data[before + 5] & _FIRST_PAGE:
            starts.append(found.start())
    return [data[start:end] for start, end in pairwise([*starts, len(data)])]


def ends_whole(tail: bytes) -> bool:
    """Whether the last page is all there, and is marked as the last."""
    start = tail.rfind(CAPTURE)
    if start < 0 or start + _HEADER_BYTES > len(tail):
        return False
    return bool(tail[start + 5] & _LAST_PAGE) and _page_end(tail, start) <= len(tail)


def page_number(data: bytes, start: int) -> int:
    return int.from_bytes(data[start + 18 : start + 22], "little")


def with_serial(data: bytes, serial: int) -> bytes:
    """The same stream under another serial number."""
    pages, start = [], 0
    while start < len(data):
        page = bytearray(data[start : _page_end(data, start)])
        page[14:18] = serial.to_bytes(4, "little")
        page[22:26] = bytes(4)
        # Ogg's checksum is zlib's with the bits in the other order, and nothing inverted.
        mirrored = zlib.crc32(page.translate(_REVERSED_BITS), 0xFFFFFFFF) ^ 0xFFFFFFFF
        page[22:26] = mirrored.to_bytes(4, "big").translate(_REVERSED_BITS)
        pages.append(page)
        start += len(page)
    return b"".join(pages)


def _page_end(data: bytes, start: int) -> int:
    table = start + _HEADER_BYTES
    body = table + data[table - 1]
    return body + sum(data[table:body])
