# The cases of bench_fluids.c in Blender's Mantaflow, with the same cells and its default steps.
#   blender -b -t 2 -P tools/bench/mantaflow.py -- liquid|plume|full FRAMES
import sys
import tempfile
import time
from typing import Any

import bpy  # type: ignore[import]  # it exists only inside Blender


def add_fluid(kind: str, scale: tuple[float, float, float] = (1, 1, 1)) -> Any:
    bpy.context.object.scale = scale
    modifier = bpy.context.object.modifiers.new("fluid", "FLUID")
    modifier.fluid_type = kind
    return modifier


def dam_break() -> Any:
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0.2, 0.25, 0.25))
    add_fluid("FLOW", (0.4, 0.5, 0.5)).flow_settings.flow_type = "LIQUID"
    bpy.ops.mesh.primitive_cylinder_add(radius=0.06, depth=1, location=(0.9, 0.25, 0.4))
    add_fluid("EFFECTOR")
    bpy.ops.mesh.primitive_cube_add(size=1, location=(0.7, 0.25, 0.5))
    domain = add_fluid("DOMAIN", (1.4, 0.5, 1)).domain_settings
    domain.domain_type = "LIQUID"
    domain.resolution_max = 70  # with 8 particles in a cell
    domain.use_mesh = True
    return domain


def smoke(full: bool) -> Any:
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.12, location=(0, 0, 0.15))
    source = add_fluid("FLOW").flow_settings
    source.flow_behavior = "INFLOW"
    source.use_initial_velocity = full
    source.velocity_coord = (0, 0, 2)
    bpy.ops.mesh.primitive_uv_sphere_add(radius=0.22, location=(0, 0, 1))
    add_fluid("EFFECTOR")
    bpy.ops.mesh.primitive_cube_add(size=2.56, location=(0, 0, 1.28))
    domain = add_fluid("DOMAIN").domain_settings
    domain.resolution_max = 128
    domain.use_collision_border_bottom = True
    domain.use_adaptive_domain = not full  # without it, every cell is worked on
    return domain


def main(case: str, frames: int) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    domain = dam_break() if case == "liquid" else smoke(case == "full")
    domain.cache_type = "ALL"
    domain.cache_frame_end = frames
    with tempfile.TemporaryDirectory() as domain.cache_directory:
        wall, cpu = time.monotonic(), time.process_time()
        bpy.ops.fluid.bake_all()
        print(f"baked in {time.monotonic() - wall:.3f} {time.process_time() - cpu:.3f}")


main(sys.argv[-2], int(sys.argv[-1]))
