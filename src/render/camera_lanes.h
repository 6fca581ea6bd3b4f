// The rays that a camera sends out.
#pragma once

#include "math/lanes_sobol.h"
#include "math/lanes_vec.h"
#include "render/snapshot.h"

// `x` and `y` run from -1 to 1 across the picture, to the right and up. The direction has unit length.
// Without `lens`, rays leave from its middle.
#define camera_aim LANES_NAME(camera_aim)
void camera_aim(const Snapshot *snapshot, Floats x, Floats y, Floats time, const SobolPoint *lens,
                Floats3 *origin, Floats3 *direction);
