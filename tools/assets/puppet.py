#!/usr/bin/env python3
"""Builds the assets of scenes/models.json. Run this to remake them.

puppet.glb  a skinned figure in an A pose, in metres, with a picture, a morph target and two clips
jacks.bvh   jumping jacks by a skeleton of other names and proportions, in a T pose, in centimetres
drum.obj    a round platform with Z up, in millimetres, and its two materials in drum.mtl
"""
import json
import math
import struct
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from common import ASSETS, png

Vector = Sequence[float]
Pose = tuple[dict[str, Vector], float]  # each joint's quaternion, and the height of the hips
Link = tuple[str | None, Vector]
Limb = tuple[str | None, Vector, list["Limb"]]

SIDES = (("Left", 1), ("Right", -1))

# name: (parent, position in the model)
JOINTS: dict[str, Link] = {"Hips": (None, (0, 0.8, 0)), "Spine": ("Hips", (0, 0.95, 0)),
                           "Chest": ("Spine", (0, 1.12, 0)), "Head": ("Chest", (0, 1.3, 0))}
for side, x in SIDES:
    JOINTS |= {side + "Arm": ("Chest", (0.19 * x, 1.2, 0)), side + "ForeArm": (side + "Arm", (0.35 * x, 1.01, 0)),
               side + "Hand": (side + "ForeArm", (0.49 * x, 0.84, 0)), side + "UpLeg": ("Hips", (0.09 * x, 0.76, 0)),
               side + "Leg": (side + "UpLeg", (0.1 * x, 0.42, 0)), side + "Foot": (side + "Leg", (0.11 * x, 0.08, 0))}
NAMES = list(JOINTS)


def mix(a: Vector, b: Vector, share: float) -> Vector:
    return tuple(p + (q - p) * share for p, q in zip(a, b))


def unit(v: Vector) -> Vector:
    return tuple(c / math.hypot(*v) for c in v)


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


class Piece:
    """The vertices and triangles of one material."""

    def __init__(self) -> None:
        self.positions: list[Vector] = []
        self.normals: list[Vector] = []
        self.uvs: list[Vector] = []
        self.joints: list[Vector] = []
        self.weights: list[Vector] = []
        self.indices: list[Vector] = []

    def capsule(self, start: Vector, end: Vector, radius: float, bones: list[str], rings: int = 1, sides: int = 12,
                cap: int = 4) -> None:
        """Passes from one of the bones to the next at even steps along its length."""
        axis = unit(tuple(q - p for p, q in zip(start, end)))
        across = unit(cross(axis, (0.01, 0, 1)))
        depth = cross(axis, across)
        rows = [(0.0, (i / cap - 1) * math.pi / 2) for i in range(cap)] + [(i / rings, 0.0) for i in range(rings + 1)]
        rows += [(1, (i + 1) / cap * math.pi / 2) for i in range(cap)]
        first = len(self.positions)
        for row, (along, tilt) in enumerate(rows):
            place = min(max(along * len(bones) - 0.5, 0), len(bones) - 1)
            low, share = int(place), min(max((place % 1 - 0.5) * 2 + 0.5, 0), 1)
            for column in range(sides + 1):
                turn = 2 * math.pi * column / sides
                normal = [math.cos(tilt) * (a * math.cos(turn) + d * math.sin(turn)) + x * math.sin(tilt)
                          for a, d, x in zip(across, depth, axis)]
                self.positions.append([c + radius * n for c, n in zip(mix(start, end, along), normal)])
                self.normals.append(normal)
                self.uvs.append([column / sides, self.positions[-1][1] * 9])
                self.joints.append([NAMES.index(bones[low]), NAMES.index(bones[low + 1]) if share else 0, 0, 0])
                self.weights.append([255 - round(255 * share), round(255 * share), 0, 0])
                if row and column:
                    d = first + row * (sides + 1) + column
                    self.indices += [[i] for i in (d - sides - 2, d - sides - 1, d, d - sides - 2, d, d - 1)]


class Glb:
    def __init__(self) -> None:
        self.data = b""
        self.json: dict[str, Any] = {"asset": {"version": "2.0"}, "bufferViews": [], "accessors": []}

    def view(self, data: bytes) -> int:
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)})
        self.data += data + bytes(-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def add(self, rows: Sequence[Vector], code: str = "f", limits: bool = False, **more: object) -> int:
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        if limits:
            more |= {"min": [min(c) for c in zip(*rows)], "max": [max(c) for c in zip(*rows)]}
        kind = {1: "SCALAR", 16: "MAT4"}.get(len(rows[0]), f"VEC{len(rows[0])}")
        self.json["accessors"].append({"bufferView": self.view(data), "count": len(rows), "type": kind,
                                       "componentType": {"B": 5121, "H": 5123, "f": 5126}[code], **more})
        return len(self.json["accessors"]) - 1

    def save(self, path: Path) -> None:
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.data)}]}, separators=(",", ":")).encode()
        text += b" " * (-len(text) % 4)
        body = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def stripes() -> bytes:
    return png(1, 3, [b"\xf0\xea\xdc" if y < 8 else b"\x1c\x46\x8c" for y in range(16)])


def turn(axis: str, degrees: float) -> Vector:
    half = math.radians(degrees) / 2
    return [math.sin(half) * (axis == name) for name in "xyz"] + [math.cos(half)]


def walk(phase: float) -> Pose:
    pose = {"Hips": turn("y", 5 * math.sin(phase)), "Chest": turn("y", -10 * math.sin(phase))}
    for side, x in SIDES:
        swing, lift = x * math.sin(phase), max(x * math.cos(phase + 0.5), 0) ** 2
        pose |= {side + "UpLeg": turn("x", -24 * swing - 12 * lift), side + "Leg": turn("x", 4 + 52 * lift),
                 side + "Arm": unit((0.2 * swing, 0, -0.22 * x, 1)), side + "ForeArm": turn("x", 10 * swing - 22)}
    return pose, 0.785 + 0.015 * math.cos(2 * phase)


def wave(phase: float) -> Pose:
    pose = {name: turn("x", 0) for name in walk(0)[0]}
    pose |= {"Chest": turn("z", -5), "LeftArm": turn("z", -24), "RightArm": turn("z", -75),
             "RightForeArm": turn("z", -55 + 25 * math.sin(phase))}
    return pose, 0.8


def clip(glb: Glb, name: str, motion: Callable[[float], Pose], seconds: float, keys: int = 13) -> dict[str, Any]:
    times = glb.add([[seconds * i / (keys - 1)] for i in range(keys)], limits=True)
    poses, heights = zip(*(motion(2 * math.pi * i / (keys - 1)) for i in range(keys)))
    tracks = [(joint, "rotation", [pose[joint] for pose in poses]) for joint in poses[0]]
    tracks.append(("Hips", "translation", [[0, height, 0] for height in heights]))
    return {"name": name, "samplers": [{"input": times, "output": glb.add(values)} for _, _, values in tracks],
            "channels": [{"sampler": i, "target": {"node": NAMES.index(joint), "path": path}}
                         for i, (joint, path, _) in enumerate(tracks)]}


def puppet() -> None:
    shirt, trousers, skin, dark = pieces = [Piece() for _ in range(4)]
    shirt.capsule((0, 0.87, 0), (0, 1.13, 0), 0.165, ["Hips", "Spine", "Chest"], rings=6, sides=16)
    skin.capsule((0, 1.43, 0), (0, 1.47, 0), 0.16, ["Head"], sides=16, cap=5)
    for side, x in SIDES:
        hand, foot = JOINTS[side + "Hand"][1], JOINTS[side + "Foot"][1]
        shirt.capsule(JOINTS[side + "Arm"][1], hand, 0.052, [side + "Arm", side + "ForeArm"], rings=8, cap=3)
        skin.capsule(hand, mix(hand, JOINTS[side + "ForeArm"][1], -0.25), 0.062, [side + "Hand"], cap=3)
        trousers.capsule(JOINTS[side + "UpLeg"][1], mix(foot, JOINTS[side + "Leg"][1], 0.15), 0.068,
                         [side + "UpLeg", side + "Leg"], rings=8, cap=3)
        dark.capsule((foot[0], 0.065, -0.01), (foot[0], 0.065, 0.11), 0.065, [side + "Foot"], cap=3)
        dark.capsule((0.055 * x, 1.46, 0.142), (0.055 * x, 1.485, 0.142), 0.018, ["Head"], sides=8, cap=2)
    glb = Glb()
    primitives: list[dict[str, Any]] = []
    for index, piece in enumerate(pieces):
        attributes = {"POSITION": glb.add(piece.positions, limits=True), "NORMAL": glb.add(piece.normals),
                      "JOINTS_0": glb.add(piece.joints, "B"), "WEIGHTS_0": glb.add(piece.weights, "B", normalized=True)}
        primitives.append({"attributes": attributes, "indices": glb.add(piece.indices, "H"), "material": index})
    primitives[0]["attributes"]["TEXCOORD_0"] = glb.add(shirt.uvs)
    closing = [[0, (1.47 - y) * 0.85 * (y > 1), 0] for _, y, _ in dark.positions]
    primitives[3]["targets"] = [{"POSITION": glb.add(closing, limits=True)}]

    nodes: list[dict[str, Any]] = [
        {"name": name, "translation": [p - q for p, q in zip(at, JOINTS[parent][1] if parent else (0, 0, 0))]}
        for name, (parent, at) in JOINTS.items()]
    for index, (parent, _) in enumerate(JOINTS.values()):
        if parent:
            nodes[NAMES.index(parent)].setdefault("children", []).append(index)
    binds = [[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -x, -y, -z, 1] for _, (x, y, z) in JOINTS.values()]
    paints: dict[str, dict[str, Any]] = {
        "Shirt": {"baseColorTexture": {"index": 0}, "roughnessFactor": 0.9},
        "Trousers": {"baseColorFactor": [0.5, 0.06, 0.04, 1], "roughnessFactor": 0.8},
        "Wood": {"baseColorFactor": [0.8, 0.52, 0.28, 1], "roughnessFactor": 0.45},
        "Lacquer": {"baseColorFactor": [0.015, 0.015, 0.02, 1], "roughnessFactor": 0.2}}
    glb.json |= {
        "scene": 0, "scenes": [{"nodes": [0, len(nodes)]}], "nodes": nodes + [{"name": "Body", "mesh": 0, "skin": 0}],
        "meshes": [{"primitives": primitives, "extras": {"targetNames": ["blink"]}}],
        "skins": [{"joints": list(range(len(nodes))), "inverseBindMatrices": glb.add(binds)}],
        "materials": [{"name": name, "pbrMetallicRoughness": paint | {"metallicFactor": 0}}
                      for name, paint in paints.items()],
        "textures": [{"source": 0}], "images": [{"bufferView": glb.view(stripes()), "mimeType": "image/png"}],
        "animations": [clip(glb, "Walk", walk, 1), clip(glb, "Wave", wave, 0.75)]}
    glb.save(ASSETS / "puppet.glb")


def jacks(frames: int = 25) -> None:
    def chain(*links: Link) -> Limb:
        (name, offset), rest = links[0], links[1:]
        return (name, offset, [chain(*rest)] if rest else [])

    arms = [chain((s + "Collar", (3 * x, 22, 0)), (s + "Shoulder", (15 * x, 0, 0)), (s + "Elbow", (30 * x, 0, 0)),
                  (s + "Wrist", (26 * x, 0, 0)), (None, (10 * x, 0, 0))) for s, x in SIDES]
    legs = [chain((s + "Hip", (9 * x, -4, 0)), (s + "Knee", (0, -45, 0)), (s + "Ankle", (0, -43, 0)),
                  (None, (0, -3, 15))) for s, x in SIDES]
    chest = ("Chest", (0, 24, 0), arms + [chain(("Neck", (0, 25, 0)), ("Head", (0, 10, 0)), (None, (0, 14, 0)))])
    lines, order = ["HIERARCHY"], []

    def write(name: str | None, offset: Vector, children: list[Limb], indent: str = "") -> None:
        lines.extend([indent + (f"{'JOINT' if indent else 'ROOT'} {name}" if name else "End Site"), indent + "{",
                      f"{indent} OFFSET {offset[0]} {offset[1]} {offset[2]}"])
        if name:
            order.append(name)
            lead = "3" if indent else "6 Xposition Yposition Zposition"
            lines.append(f"{indent} CHANNELS {lead} Zrotation Xrotation Yrotation")
        for child in children:
            write(*child, indent + " ")
        lines.append(indent + "}")

    write("Hips", (0, 0, 0), [chest] + legs)
    lines += ["MOTION", f"Frames: {frames}", f"Frame Time: {1 / (frames - 1):.7f}"]
    for frame in range(frames):
        phase = 2 * math.pi * frame / (frames - 1)
        spread, squat = 0.5 - 0.5 * math.cos(phase), 26 * math.cos(phase) ** 4
        angles: dict[str, tuple[float, float]] = {}
        for s, x in SIDES:
            angles |= {s + "Shoulder": (x * (125 * spread - 72), 0), s + "Elbow": (x * 22 * spread, 0),
                       s + "Hip": (x * 17 * spread, -squat), s + "Knee": (0, 2 * squat),
                       s + "Ankle": (-x * 17 * spread, -squat)}
        legs_high = 88 * math.cos(math.radians(squat)) * math.cos(math.radians(17 * spread))
        row = [0, 11 + legs_high + 12 * math.sin(phase) ** 4, 0]
        row += [a for name in order for a in (*angles.get(name, (0, 0)), 0)]
        lines.append(" ".join(f"{round(number, 2) + 0:g}" for number in row))
    (ASSETS / "jacks.bvh").write_text("\n".join(lines) + "\n")


def drum(sides: int = 48) -> None:
    rings = ((600, 0), (600, 170), (570, 200))
    turns = [2 * math.pi * i / sides for i in range(sides)]
    lines = ["mtllib drum.mtl"]
    lines += [f"v {r * math.cos(a):.1f} {r * math.sin(a):.1f} {z}" for r, z in rings for a in turns]
    lines.append("usemtl Brass")
    for ring in range(2):
        for i in range(sides):
            a, b = ring * sides + i + 1, ring * sides + (i + 1) % sides + 1
            lines.append(f"f {a} {b} {b + sides} {a + sides}")
    lines += ["usemtl Felt", "f " + " ".join(str(2 * sides + i + 1) for i in range(sides))]
    (ASSETS / "drum.obj").write_text("\n".join(lines) + "\n")
    (ASSETS / "drum.mtl").write_text("newmtl Brass\nKd 0.9 0.65 0.3\nPm 1\nPr 0.3\n\n"
                                     "newmtl Felt\nKd 0.04 0.2 0.16\nillum 1\n")


puppet()
jacks()
drum()
