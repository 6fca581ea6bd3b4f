// Moves between lanes and the columns of a batch.
#pragma once

#include "accel/rays.h"
#include "math/lanes_vec.h"

LANES_INLINE Floats3 column_load(const Column3 *column, size_t first) {
    return (Floats3){vload(column->x + first), vload(column->y + first), vload(column->z + first)};
}

LANES_INLINE void column_store(Column3 *column, size_t first, Floats3 values) {
    vstore(column->x + first, values.x);
    vstore(column->y + first, values.y);
    vstore(column->z + first, values.z);
}

LANES_INLINE void column_pack(Column3 *column, size_t first, unsigned bits, Floats3 values) {
    vpack(column->x + first, bits, values.x);
    vpack(column->y + first, bits, values.y);
    vpack(column->z + first, bits, values.z);
}

typedef struct RayLanes {
    Floats3 origin, direction;
    Floats reach, time;
    Ints ignore, from_instance, from_primitive;
} RayLanes;

LANES_INLINE RayLanes rays_load(const Rays *rays, size_t first) {
    return (RayLanes){column_load(&rays->origin, first),
                      column_load(&rays->direction, first),
                      vload(rays->reach + first),
                      vload(rays->time + first),
                      vload_int(rays->ignore + first),
                      vload_int(rays->from_instance + first),
                      vload_int(rays->from_primitive + first)};
}

// Adds the chosen lanes to the end of the batch.
LANES_INLINE void rays_append(Rays *rays, unsigned bits, const RayLanes *lanes) {
    size_t end = rays->count;
    column_pack(&rays->origin, end, bits, lanes->origin);
    column_pack(&rays->direction, end, bits, lanes->direction);
    vpack(rays->reach + end, bits, lanes->reach);
    vpack(rays->time + end, bits, lanes->time);
    vpack_int(rays->ignore + end, bits, lanes->ignore);
    vpack_int(rays->from_instance + end, bits, lanes->from_instance);
    vpack_int(rays->from_primitive + end, bits, lanes->from_primitive);
    rays->count = end + vcount_bits(bits);
}
