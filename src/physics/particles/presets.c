// Starting points for particle effects, at life size, in the order of PARTICLE_PRESET_NAMES.
#include "physics/particles/params.h"

#define JSON(...) #__VA_ARGS__

// clang-format off
const char *const PARTICLE_PRESETS[] = {
    JSON({ // fireworks
        "material": {"type": "glow", "emission_strength": 6},
        "rate": 1.2, "bursts": [{"count": 1}], "velocity": [0, 26, 0], "spread": 18, "life": 1.5, "drag": 0.2,
        "radius": 0.07, "trail": 0.3, "vary": {"speed": 0.15, "life": 0.1},
        "colors": [[1, 0.07, 0.03], [1, 0.45, 0.08], [0.1, 0.8, 0.12], [0.1, 0.25, 1], [0.8, 0.1, 0.8]],
        "children": [
            {"count": 300, "speed": 22, "inherit": 0.3, "life": 2.1, "drag": 1.6, "gravity": 0.45, "radius": 0.06,
             "trail": 0.55, "vary": {"speed": 0.12, "life": 0.25, "color": 0.4},
             "over_life": {"color": [1.6, 1.2, 1, 0.6, [0.4, 0.2, 0.1]], "opacity": [1, 1, 1, 0.6, 0]}},
            {"count": 90, "speed": 7, "inherit": 0.3, "life": 1.4, "drag": 1.7, "gravity": 0.45, "radius": 0.07,
             "color": [1, 0.75, 0.4], "vary": {"speed": 0.4, "life": 0.4}, "over_life": {"opacity": [1, 1, 0]}},
            {"when": "life", "count": 60, "speed": 1, "inherit": 0.1, "life": 0.6, "drag": 3, "radius": 0.04,
             "color": [1, 0.45, 0.12], "vary": {"life": 0.6}, "over_life": {"opacity": [0.7, 0]}}]
    }),
    JSON({ // fountain
        "material": {"color": [0.8, 0.9, 1], "roughness": 0.15},
        "emitter": {"type": "disk", "radius": 0.03},
        "rate": 14000, "velocity": [0, 6.2, 0], "spread": 8, "life": 1.7, "drag": 0.15, "radius": 0.004,
        "stretch": 0.012, "restitution": 0.2, "friction": 0.1, "opacity": 0.8,
        "vary": {"rate": 0.2, "speed": 0.12, "radius": 0.6, "life": 0.15},
        "over_life": {"radius": [1.5, 1, 1, 1, 0.4]}
    }),
    JSON({ // waterfall
        "material": {"color": [0.85, 0.93, 1], "roughness": 0.3},
        "emitter": {"type": "quad", "size": [1.5, 0.15], "position": [0, 3, 0]},
        "rate": 22000, "velocity": [0, 0, 1.3], "spread": 7, "life": 1.5, "drag": 0.1, "radius": 0.008,
        "stretch": 0.02, "die_on_collision": true, "opacity": 0.7, "vary": {"speed": 0.25, "radius": 0.6},
        "children": [
            {"when": "collision", "count": 0.7, "speed": 1.5, "inherit": 0.4, "life": 0.7, "drag": 2.5, "gravity": 0.5,
             "radius": 0.008, "vary": {"speed": 0.8, "life": 0.6, "radius": 0.6}, "over_life": {"opacity": [0.7, 0]}}]
    }),
    JSON({ // sparks
        "material": {"type": "glow", "emission_strength": 7},
        "rate": 700, "velocity": [0, 4, 0], "spread": 50, "life": 1.1, "drag": 0.6, "radius": 0.003,
        "stretch": 0.025, "restitution": 0.45, "friction": 0.2,
        "vary": {"rate": 0.5, "speed": 0.5, "life": 0.6, "radius": 0.4, "color": 0.6},
        "over_life": {"color": [[2, 1.4, 0.7], [1, 0.42, 0.08], [0.6, 0.14, 0.015], [0.1, 0.008, 0]]},
        "children": [
            {"when": "collision", "count": 1.2, "speed": 1.3, "life": 0.25, "radius": 0.0015, "stretch": 0.02,
             "vary": {"speed": 0.6, "life": 0.6}, "over_life": {"color": [[1, 0.5, 0.12], [0.2, 0.02, 0]]}}]
    }),
    JSON({ // explosion
        "material": {"type": "glow", "emission_strength": 1.2},
        "emitter": {"type": "sphere", "radius": 0.2}, "emit_from": "volume",
        "bursts": [{"count": 900}], "speed": 7, "life": 0.9, "drag": 5, "gravity": -0.5, "radius": 0.16,
        "vary": {"speed": 0.85, "life": 0.5, "radius": 0.6, "color": 0.7},
        "over_life": {"color": [[2, 1.4, 0.7], [1, 0.35, 0.05], [0.3, 0.05, 0.005], [0.04, 0.004, 0], 0],
                      "radius": [0.5, 1.2, 1.6, 1.9]},
        "forces": [{"type": "turbulence", "strength": 12, "size": 0.7}],
        "children": [
            {"when": "life", "count": 0.6, "speed": 6, "inherit": 1.2, "life": 0.9, "drag": 0.8, "radius": 0.006,
             "stretch": 0.03, "color": [30, 12, 2.5], "vary": {"speed": 0.6, "life": 0.6},
             "over_life": {"color": [1, [0.5, 0.25, 0.1], 0]}}]
    }),
    JSON({ // rain
        "material": {"color": [0.75, 0.82, 0.9], "roughness": 0.2},
        "emitter": {"type": "quad", "size": 10, "position": [0, 6, 0]},
        "rate": 12000, "velocity": [0, -8, 0], "life": 1.2, "drag": 1.2, "radius": 0.0025, "stretch": 0.025,
        "opacity": 0.6, "die_on_collision": true, "vary": {"speed": 0.15, "radius": 0.5},
        "children": [
            {"when": "collision", "count": 3, "speed": 0.9, "inherit": 0, "life": 0.2, "radius": 0.002,
             "stretch": 0.01, "opacity": 0.6, "die_on_collision": true, "vary": {"speed": 0.6}}]
    }),
    JSON({ // snow
        "material": {"type": "diffuse", "color": 0.95},
        "emitter": {"type": "quad", "size": 10, "position": [0, 6, 0]},
        "rate": 1500, "velocity": [0, -1, 0], "life": 10, "drag": 9, "radius": 0.012, "friction": 20,
        "restitution": 0, "vary": {"radius": 0.6}, "over_life": {"radius": [1, 1, 1, 1, 1, 1, 1, 0]},
        "forces": [{"type": "turbulence", "strength": 4.5, "size": 1.2, "period": 3}]
    }),
    JSON({ // leaves
        "material": {"color": 1, "roughness": 0.6},
        "emitter": {"type": "box", "size": [5, 1, 5], "position": [0, 5, 0]}, "emit_from": "volume",
        "shape": {"type": "mesh", "smooth": true,
                  "vertices": [[0, 0, -0.07], [0, -0.004, -0.03], [0, -0.004, 0.02], [0, 0.008, 0.085],
                               [0.032, 0.008, -0.045], [0.044, 0.012, -0.005], [0.028, 0.01, 0.04],
                               [-0.032, 0.008, -0.045], [-0.044, 0.012, -0.005], [-0.028, 0.01, 0.04]],
                  "faces": [[0, 1, 4], [1, 5, 4], [1, 2, 5], [2, 6, 5], [2, 3, 6],
                            [0, 7, 1], [1, 7, 8], [1, 8, 2], [2, 8, 9], [2, 9, 3]]},
        "rate": 60, "life": 20, "drag": 8, "radius": 0.012, "friction": 20, "restitution": 0, "spin": 240,
        "colors": [[0.7, 0.12, 0.02], [0.8, 0.3, 0.03], [0.8, 0.52, 0.06], [0.35, 0.1, 0.03]],
        "vary": {"radius": 0.3, "color": 0.25}, "over_life": {"radius": [1, 1, 1, 1, 1, 1, 1, 1, 1, 0]},
        "forces": [{"type": "turbulence", "strength": 8, "size": 0.8}]
    }),
};
// clang-format on
