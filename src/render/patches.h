// A snapshot's surfaces as one mesh of small triangles, for radiosity. Private to render/.
#pragma once

#include "render/snapshot.h"

enum { PATCHES_MOST = 4000000 };

// Each patch has two sides: side 2 * patch faces along its normal, and the next faces away. Zero is empty.
typedef struct Patches {
    ARRAY(Float3) corners; // three for each patch, in the snapshot's space
    ARRAY(int32_t) instances;
    float *gaps; // for each instance, the furthest that its patches lie from its true surface
    uint32_t *indices;
    Part part;
    World world;
} Patches;

// No edge is longer than `size`, except far out on what is endless. With NaN the size suits the scene.
bool patches_build(Patches *patches, const Snapshot *snapshot, double size, Pool *pool, Error *error);
void patches_free(Patches *patches);

// Along the normal, and as long as twice the area.
static inline Vec3 patches_face_vector(const Patches *patches, size_t patch) {
    const Float3 *corners = &patches->corners.items[3 * patch];
    const Vec3 first = vec3_from_float(corners[0]);
    return vec3_cross(vec3_sub(vec3_from_float(corners[1]), first),
                      vec3_sub(vec3_from_float(corners[2]), first));
}
