// Draws chains of points as smooth curves.
#pragma once

#include "physics/elastic/elastic.h"

// Evenly along the Catmull-Rom spline through `count` points from `first`. Both counts are at least 2.
void spline_sample(const Elastic *elastic, size_t first, size_t count, double share, Vec3 *samples,
                   size_t sample_count);
// Makes the geometry so many curves of equally many vertices, with room for positions and uvs.
void spline_allocate(Geometry *geometry, size_t curves, size_t vertices_each);
