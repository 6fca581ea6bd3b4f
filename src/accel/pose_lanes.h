// Where instances are at the times of rays.
#pragma once

#include "accel/world.h"
#include "math/lanes_math.h"

typedef struct Poses {
    Matrices world_from_local, local_from_world;
    Floats3 origin;
    Floats determinant; // of world_from_local
} Poses;

LANES_INLINE Floats4 pose_blend(Floats4 still, const Records *before, size_t row, Mask moving, Floats share) {
    Floats4 a = vread(before, row * sizeof(float[4])),
            b = vread(before, sizeof(FloatAffine) + row * sizeof(float[4]));
    return (Floats4){v3_select(moving, v3_lerp(a.xyz, b.xyz, share), still.xyz),
                     vselect(moving, vlerp(a.w, b.w, share), still.w)};
}

LANES_INLINE Poses poses_at(const World *world, const Records *instances, Floats time) {
    Floats4 x = vread(instances, 0), y = vread(instances, sizeof(float[4])),
            z = vread(instances, sizeof(float[8]));
    if (world->poses.count) {
        Floats4 motion = vread(instances, offsetof(Instance, part));
        Ints steps = (Ints)motion.w & UINT16_MAX;
        Mask moving = steps != 0;
        Floats place = vclamp(time, 0, 1 - 0x1p-23F) * vto_float(steps);
        Ints step = vto_int(place);
        Records before = VRECORDS(world->poses.items, moving & ((Ints)motion.xyz.z + step));
        Floats share = place - vto_float(step);
        x = pose_blend(x, &before, 0, moving, share);
        y = pose_blend(y, &before, 1, moving, share);
        z = pose_blend(z, &before, 2, moving, share);
    }
    Floats3 a = v3_cross(y.xyz, z.xyz), b = v3_cross(z.xyz, x.xyz), c = v3_cross(x.xyz, y.xyz);
    Floats determinant = v3_dot(x.xyz, a), r = 1 / determinant;
    return (Poses){{x.xyz, y.xyz, z.xyz},
                   {{a.x * r, b.x * r, c.x * r}, {a.y * r, b.y * r, c.y * r}, {a.z * r, b.z * r, c.z * r}},
                   {x.w, y.w, z.w},
                   determinant};
}

_Static_assert(offsetof(Instance, step_count) == offsetof(Instance, part) + 12,
               "poses_at reads them together");

LANES_INLINE Floats3 poses_to_local(const Poses *poses, Floats3 point) {
    return v3_transform(&poses->local_from_world, v3_sub(point, poses->origin));
}

LANES_INLINE Floats3 poses_to_world(const Poses *poses, Floats3 point) {
    return v3_add(v3_transform(&poses->world_from_local, point), poses->origin);
}
