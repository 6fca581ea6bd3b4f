"""What the scripts that make the example scenes' assets share."""

import struct
import zlib
from pathlib import Path

ASSETS = Path(__file__).resolve().parents[2] / "scenes" / "assets"


def png(width: int, channels: int, rows: list[bytes]) -> bytes:
    """Of 8-bit grey, RGB or RGBA rows, from the top."""
    header = struct.pack(">IIBBBBB", width, len(rows), 8, {1: 0, 3: 2, 4: 6}[channels], 0, 0, 0)
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows), 9), b"IEND"]
    body = b"".join(struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
                    for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + body
