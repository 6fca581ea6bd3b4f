# The dam break of bench_liquid.c in Blender's Mantaflow, with the same cells and 8 particles in each.
#   blender -b -t 2 -P tools/bench/mantaflow_liquid.py
import tempfile
import time
from typing import Any

import bpy  # type: ignore[import]  # it exists only inside Blender

FRAMES = 24


def add_fluid(kind: str, scale: tuple[float, float, float] = (1, 1, 1)) -> Any:
    bpy.context.object.scale = scale
    modifier = bpy.context.object.modifiers.new("fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.mesh.primitive_cube_add(size=1, location=(0.2, 0.25, 0.25))
add_fluid("FLOW", (0.4, 0.5, 0.5)).flow_settings.flow_type = "LIQUID"
bpy.ops.mesh.primitive_cylinder_add(radius=0.06, depth=1, location=(0.9, 0.25, 0.4))
add_fluid("EFFECTOR")
bpy.ops.mesh.primitive_cube_add(size=1, location=(0.7, 0.25, 0.5))
domain = add_fluid("DOMAIN", (1.4, 0.5, 1)).domain_settings
domain.domain_type = "LIQUID"
domain.resolution_max = 70
domain.use_mesh = True
domain.cache_type = "ALL"
domain.cache_frame_end = FRAMES
with tempfile.TemporaryDirectory() as domain.cache_directory:
    wall, cpu = time.monotonic(), time.process_time()
    bpy.ops.fluid.bake_all()
    wall, cpu = time.monotonic() - wall, time.process_time() - cpu
    print(f"Mantaflow {wall / FRAMES:.3f} s, {cpu / FRAMES:.3f} CPU s a frame")
