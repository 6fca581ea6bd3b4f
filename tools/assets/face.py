#!/usr/bin/env python3
"""Models the head that scenes/face.json animates: a neutral cage, and four expressions with the same vertices.

The cage is rings round the mouth, from the throat, over the lips, to the back of the head. Run this to remake it.
"""
import math
from collections.abc import Sequence

from common import ASSETS

SIDES, HALF_WIDTH, MOUTH_PITCH = 24, 0.16, math.radians(27)
SKIN, LIPS, THROAT = (1, 1, 1), (0.9, 0.45, 0.45), (0.2, 0.03, 0.04)
# For each ring: how far it is from the slit, in elliptic coordinates; its height above the skull; its colour.
RINGS = [(0.5, -0.45, THROAT), (0.6, -0.12, THROAT), (0.05, -0.05, THROAT), (0.01, 0.005, LIPS), (0.1, 0.045, LIPS)]
RINGS += [(0.24, 0.03, LIPS), (0.32, 0.004, SKIN)]
RINGS += [(away, 0, SKIN) for away in (0.55, 0.85, 1.15, 1.45, 1.75, 2.05, 2.35, 2.7, 3.1, 3.6, 4.4)]


def bump(distance: float, width: float) -> float:
    return math.exp(-((distance / width) ** 2))


def vertex(away: float, height: float, turn: float, expression: str) -> tuple[float, ...]:
    """The face is a plane, with the mouth at its origin, that is wrapped round a ball."""
    x, y = HALF_WIDTH * math.cosh(away) * math.cos(turn), HALF_WIDTH * math.sinh(away) * math.sin(turn)
    near, corner = bump(math.hypot(x, y), 0.3), (x / HALF_WIDTH) ** 2 * bump(math.hypot(x, y), 0.2)
    cheek = bump(math.hypot(abs(x) - 0.27, y - 0.11), 0.13)
    height += 0.03 * cheek
    drop = 0.0
    if expression == "smile":
        x, y = x * (1 + 0.4 * near), y + 0.12 * corner + 0.02 * near * (math.sin(turn) - 1)
        height += 0.08 * cheek
    elif expression == "frown":
        height += 0.05 * bump(math.hypot(x, y + 0.04), 0.09)
        y += 0.025 * near - 0.13 * corner
    elif expression == "open":
        x, y = x * (1 - 0.15 * near), y + 0.035 * near * math.sin(turn)
        drop = 0.2 * max(0, -math.sin(turn)) * bump(math.hypot(x, y), 0.7)
    elif expression == "pucker":
        x, y = x * (1 - 0.6 * near), y + 0.018 * near * math.sin(turn)
        height += 0.2 * bump(math.hypot(x, y), 0.13) - 0.04 * cheek
    square = x * x + y * y
    x, y, z = (value * (1 + height) / (1 + square) for value in (2 * x, 2 * y, 1 - square))
    y, z = y * math.cos(MOUTH_PITCH) - z * math.sin(MOUTH_PITCH), y * math.sin(MOUTH_PITCH) + z * math.cos(MOUTH_PITCH)
    return x * (0.93 + 0.04 * y), 1.06 * y - drop, 0.95 * z - 0.2 * drop


for name in ("neutral", "smile", "frown", "open", "pucker"):
    lines = ["# Made by tools/assets/face.py"]
    for away, height, color in RINGS:
        for side in range(SIDES):
            point = vertex(away, height, 2 * math.pi * side / SIDES, name)
            values = point + color if name == "neutral" else point
            lines.append("v " + " ".join(f"{round(value, 3):g}" for value in values))
    faces: list[Sequence[int]] = [range(SIDES), range(SIDES * len(RINGS) - 1, SIDES * (len(RINGS) - 1) - 1, -1)]
    for start in range(0, SIDES * (len(RINGS) - 1), SIDES):
        for side in range(SIDES):
            here, ahead = start + side, start + (side + 1) % SIDES
            faces.append((here, here + SIDES, ahead + SIDES, ahead))
    lines += ["f " + " ".join(str(corner + 1) for corner in face) for face in faces]
    (ASSETS / "face" / f"{name}.obj").write_text("\n".join(lines) + "\n")
