// Fills in a snapshot's textures, materials and lights, in the order given here.
#pragma once

#include "render/snapshot.h"
#include "shot/tracks.h"

// What the fog's material is made from. It must outlive the frame.
typedef struct FogMaterial {
    MaterialCommon common;
    MaterialParams params;
    int material; // its place in the list, or -1 in clear air
} FogMaterial;

bool shading_add_materials(Snapshot *snapshot, Stage *stage, FogMaterial *fog, Report *report);
// Area lights are left in the set's `lamps`, to be added as instances.
void shading_add_lights(Snapshot *snapshot, Stage *stage, const Tracks *tracks, Pool *pool);
// What an instance with these pieces does to shadow rays: one of the INSTANCE flags. A faint one has an
// opacity of its own.
unsigned shading_note_pieces(Snapshot *snapshot, const int32_t *materials, size_t count, bool faint);
// Once the world is built: makes lights of the instances that glow.
void shading_finish(Snapshot *snapshot);
