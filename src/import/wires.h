// Lines have no surface for a ray to hit, so they become thin rods.
#pragma once

#include "import/model.h"

enum { WIRE_VERTICES = 6, WIRE_TRIANGLES = 6 };

// Replaces the primitive with a rod between each pair of its vertices, 1/500 of their whole extent thick.
void wires_make(Primitive *primitive, const uint32_t *ends, size_t line_count);
