#!/usr/bin/env python3
"""Draws cat.png and owl.png, the two pictures of scenes/textures.json."""

from collections.abc import Callable
from math import hypot

from common import ASSETS, png

WIDTH, HEIGHT = 640, 360

# About the signed distance from an edge. x is measured from the middle, and mirrored.
Shape = Callable[[float, float], float]


def ellipse(cx: float, cy: float, rx: float, ry: float) -> Shape:
    return lambda x, y: (hypot((x - cx) / rx, (y - cy) / ry) - 1) * min(rx, ry)


def polygon(*points: tuple[float, float]) -> Shape:
    edges = list(zip(points, points[1:] + points[:1]))
    return lambda x, y: max(((x - a) * (d - b) - (y - b) * (c - a)) / hypot(c - a, d - b) for (a, b), (c, d) in edges)


def stroke(a: float, b: float, c: float, d: float, radius: float) -> Shape:
    def distance(x: float, y: float) -> float:
        along = min(max(((x - a) * (c - a) + (y - b) * (d - b)) / ((c - a) ** 2 + (d - b) ** 2), 0), 1)
        return hypot(x - a - along * (c - a), y - b - along * (d - b)) - radius

    return distance


CAT = "bfe0e6", [
    ("e08a3c", polygon((120, 30), (135, 170), (30, 120))),
    ("f3b9a8", polygon((112, 60), (120, 140), (60, 120))),
    ("e8964a", ellipse(0, 205, 150, 110)),
    ("fff3e0", ellipse(24, 250, 38, 30)),
    ("b5dc5a", ellipse(62, 180, 27, 20)),
    ("201810", ellipse(62, 180, 7, 18)),
    ("d9607a", polygon((-17, 218), (17, 218), (0, 240))),
    ("70482c", stroke(0, 240, 0, 262, 1.5)),
    ("70482c", stroke(50, 244, 125, 232, 1)),
    ("70482c", stroke(50, 254, 122, 262, 1)),
]
OWL = "34406b", [
    ("6b4a32", polygon((150, 55), (115, 140), (40, 85))),
    ("7d593c", ellipse(0, 195, 130, 135)),
    ("ead9b8", ellipse(52, 160, 58, 60)),
    ("f5a623", ellipse(55, 158, 36, 36)),
    ("15100c", ellipse(55, 158, 21, 21)),
    ("e8b23c", polygon((-16, 192), (16, 192), (0, 248))),
    ("a88460", ellipse(22, 280, 12, 16)),
    ("a88460", ellipse(62, 258, 12, 16)),
]


def draw(name: str, background: str, shapes: list[tuple[str, Shape]]) -> None:
    rows = []
    for y in range(HEIGHT):
        half = []
        for x in range(WIDTH // 2):
            color = bytes.fromhex(background)
            for paint, shape in shapes:
                cover = min(0.5 - shape(x + 0.5, y + 0.5), 1)
                if cover > 0:
                    color = bytes(round(old + (new - old) * cover) for old, new in zip(color, bytes.fromhex(paint)))
            half.append(color)
        rows.append(b"".join(half[::-1] + half))
    (ASSETS / name).write_bytes(png(WIDTH, 3, rows))


draw("cat.png", *CAT)
draw("owl.png", *OWL)
