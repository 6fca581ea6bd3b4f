// All that the renderer sees of one frame: flat, and read-only while it is rendered.
// Its space is the scene's, shifted to be centred near the camera.
#pragma once

#include "accel/world.h"
#include "geom/shape.h"
#include "render/camera.h"
#include "render/inside.h"
#include "shade/light.h"
#include "shade/material.h"

// The flags of instances: the kinds of ray that pass through. Scattered rays look for light just as shadow
// rays do, so what casts no shadow is hidden from both, and shows only to the camera and in mirrors.
// Each instance also has one of the last three, by what it does to shadow rays.
enum {
    HIDDEN_FROM_CAMERA = 1,
    HIDDEN_FROM_SHADOWS = 2,
    INSTANCE_LAMP = 4,
    INSTANCE_SEE_THROUGH = 8,
    INSTANCE_OPAQUE = 16
};

// Multiplies a material's colour, emission and opacity.
typedef struct Tint {
    Float3 color;
    float opacity;
} Tint;

// What shading needs to know of an instance.
typedef struct Appearance {
    alignas(16) int32_t first_piece; // in the snapshot's `piece_materials`; only a solid has more than one
    int32_t material;                // of the first piece
    int32_t first_light;             // of the lights that its primitives are, or -1
    int32_t kind;                    // a GeometryKind
    Tint tint;
    const Geometry *geometry; // its positions and normals have as many sets as its part's
    int32_t piece_count;
    float size; // the volume of its box in the world
} Appearance;

typedef struct Snapshot {
    World world;
    ARRAY(Appearance) appearances; // one for each instance
    ARRAY(int32_t) piece_materials;
    MaterialSet materials;
    unsigned traits; // of all materials in use
    LightSet lights;
    CameraView camera;             // as the shutter opens
    ARRAY(CameraView) camera_path; // evenly spread over the shutter; empty if the camera keeps still
    double time, exposure;         // in seconds; there is no exposure if nothing moves
    bool tinted;                   // an instance has a tint that is not plain
    size_t largest_part;           // in primitives
    Inside around_camera;
    Vec3 center; // in the scene's space
} Snapshot;

void snapshot_free(Snapshot *snapshot);
