// noise_gradient for textures, which call it far more often than anything else does: the same pattern to
// about a millionth, from floats, with four corners of a cell to a vector.
#pragma once

#include "math/vec.h"

#include <stdint.h>

double quick_noise(Vec3 point, uint32_t seed);
