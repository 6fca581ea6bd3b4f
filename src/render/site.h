// What textures need to know of a point on a surface. Only materials that vary pay for it.
#pragma once

#include "render/snapshot.h"

// The instance's material at the site's piece, before any texture.
int site_material(const Snapshot *snapshot, const Site *site);

// That of the instance, times that of its ball, or of its segment this far along.
Tint site_tint(const Appearance *appearance, int32_t primitive, float along);

// The mesh must have colours.
Vec3 site_mesh_color(const Mesh *mesh, int32_t triangle, float u, float v);

// Textures see a deformed mesh as it was at rest. This is the turn from there to the site, if it has one.
bool site_turn_from_rest(const Snapshot *snapshot, const Site *site, Affine *turn);

static inline Vec3 site_turn_back(const Affine *turn, Vec3 vector) {
    return (Vec3){vec3_dot(turn->x, vector), vec3_dot(turn->y, vector), vec3_dot(turn->z, vector)};
}

// `footprint` and `world_position` are in the snapshot's space. UVs are found only if the traits ask for
// them. The result points to `place`, which is filled in.
TexturePoint site_describe(const Snapshot *snapshot, const Site *site, Float3 world_position,
                           double footprint, unsigned traits, Affine *place);

// The radiance that a light's sample finds there.
Float3 site_emission(const Snapshot *snapshot, const Site *site, Float3 world_position, double random);
