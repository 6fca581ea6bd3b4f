// UVs for tables of flat faces, with images the way up that geom/uv.h has them.
#pragma once

#include "geom/polygons.h"

// These give each corner of a table that has no UVs its own.
void face_uvs_from_box(Polygons *polygons);
// Each face shows the middle of the image, as large as fits.
void face_uvs_fitted(Polygons *polygons);
