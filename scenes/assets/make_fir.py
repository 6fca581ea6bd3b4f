#!/usr/bin/env python3
"""Draws the fir tree that scenes/terrain.json puts on billboards: its colours, depth and normals.

The tree is a stack of ragged cones on a trunk, seen from the side. Run this to remake the three PNG files.
"""
import math
import pathlib
import struct
import zlib

WIDTH, HEIGHT, TIERS = 32, 64, 6


def surface(x, y):
    """The colour, nearness and normal at x (-1 to 1) and y (0 to 1), or None off the tree."""
    for tier in range(TIERS):
        foot = 0.12 + 0.135 * tier + 0.012 * math.sin(17 * x + 2 * tier)
        rise = (y - foot) / (0.3 - 0.02 * tier)
        radius = (0.97 - 0.125 * tier) * (1 - rise)
        if 0 <= rise < 1 and abs(x) < radius:
            z = math.sqrt(radius * radius - x * x)
            light = 1 - 0.45 * rise + 0.1 * math.sin(29 * x + 5 * tier)
            return (0.22 * light, 0.4 * light, 0.2 * light), z, (0.8 * x / radius, 0.6, 0.8 * z / radius)
    if abs(x) < 0.1 and y < 0.2:
        z = math.sqrt(0.01 - x * x)
        return (0.33, 0.24, 0.17), z, (10 * x, 0, 10 * z)
    return None


def write_png(name, kind, channels, paint):
    def chunk(tag, data):
        return struct.pack(">I", len(data)) + tag + data + struct.pack(">I", zlib.crc32(tag + data))

    rows = bytearray()
    for row in range(HEIGHT):
        rows.append(0)
        for column in range(WIDTH):
            point = surface(2 * (column + 0.5) / WIDTH - 1, 1 - (row + 0.5) / HEIGHT)
            rows.extend(round(255 * value) for value in (paint(*point) if point else [0] * channels))
    header = struct.pack(">IIBBBBB", WIDTH, HEIGHT, 8, kind, 0, 0, 0)
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")
    pathlib.Path(__file__).with_name(name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


write_png("fir.png", 6, 4, lambda color, z, normal: (*color, 1))
write_png("fir_depth.png", 0, 1, lambda color, z, normal: [0.5 + z / 2])
write_png("fir_normals.png", 2, 3, lambda color, z, normal: [0.5 + n / 2 for n in normal])
