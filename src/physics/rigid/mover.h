// The solver's bodies one at a time, for joints and knocks.
#pragma once

#include "physics/rigid/batch.h"

static inline void mover_add(Float3 *sum, Vec3 change) {
    *sum = vec3_to_float(vec3_add(vec3_from_float(*sum), change));
}

static inline Affine mover_inverse_inertia(const Drive *drive) {
    const Float3 d = drive->inverse_inertia, p = drive->inverse_products;
    return (Affine){{d.x, p.z, p.y}, {p.z, d.y, p.x}, {p.y, p.x, d.z}};
}

// Since the start of the tick.
static inline Quat mover_rotation(const Drive *drive) {
    return quat_normalize((Quat){drive->change.x, drive->change.y, drive->change.z, drive->change_w});
}
