// UVs for flat faces. Seen from outside an image is upright, and on a top face its top is towards -Z.
#pragma once

#include "geom/polygons.h"

// Projects along the axis nearest to the normal, so that an image fills each side of the box.
Vec2 face_uv_in_box(Bounds box, Vec3 point, Vec3 normal);

// These give each corner of a table that has no UVs its own.
void face_uvs_from_box(Polygons *polygons);
// Each face shows the middle of the image, as large as fits.
void face_uvs_fitted(Polygons *polygons);
