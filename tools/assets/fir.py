#!/usr/bin/env python3
"""Draws the fir tree that scenes/terrain.json puts on billboards: its colours, depth and normals.

The tree is a stack of ragged cones on a trunk, seen from the side. Run this to remake the three PNG files.
"""
import math
from collections.abc import Callable, Sequence

from common import ASSETS, png

Triple = tuple[float, float, float]

WIDTH, HEIGHT, TIERS = 32, 64, 6


def surface(x: float, y: float) -> tuple[Triple, float, Triple] | None:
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


def write_png(name: str, channels: int, paint: Callable[[Triple, float, Triple], Sequence[float]]) -> None:
    def pixel(column: int, row: int) -> bytes:
        point = surface(2 * (column + 0.5) / WIDTH - 1, 1 - (row + 0.5) / HEIGHT)
        return bytes(round(255 * value) for value in paint(*point)) if point else bytes(channels)

    rows = [b"".join(pixel(column, row) for column in range(WIDTH)) for row in range(HEIGHT)]
    (ASSETS / name).write_bytes(png(WIDTH, channels, rows))


write_png("fir.png", 4, lambda color, z, normal: (*color, 1))
write_png("fir_depth.png", 1, lambda color, z, normal: [0.5 + z / 2])
write_png("fir_normals.png", 3, lambda color, z, normal: [0.5 + n / 2 for n in normal])
