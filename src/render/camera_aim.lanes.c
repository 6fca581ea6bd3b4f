#include "math/lanes_math.h"
#include "render/camera_lanes.h"

LANES_INLINE void sincos_signed(Floats turns, Floats *sine, Floats *cosine) {
    vsincos_turns(vabs(turns), sine, cosine);
    *sine = vflip(*sine, turns);
}

// From the middle of the lens to an evenly spread point on it.
LANES_INLINE Floats3 lens_offset(const CameraView *camera, const SobolPoint *lens) {
    Floats sine, cosine, radius = vsqrt(vunit(lens->x)) * camera->lens_radius;
    vsincos_turns(vunit(lens->y), &sine, &cosine);
    return v3_add_scaled(v3_scale(v3_splat(camera->unit_right), radius * cosine), v3_splat(camera->unit_up),
                         radius * sine);
}

LANES_INLINE Floats3 panorama_direction(const CameraView *camera, Floats x, Floats y) {
    Floats right, ahead, up, level;
    sincos_signed(x * 0.5F, &right, &ahead);
    sincos_signed(y * 0.25F, &up, &level);
    Floats3 heading =
        v3_add_scaled(v3_scale(v3_splat(camera->forward), ahead), v3_splat(camera->unit_right), right);
    return v3_normalize(v3_add_scaled(v3_scale(heading, level), v3_splat(camera->unit_up), up));
}

void camera_aim(const CameraView *camera, Floats x, Floats y, const SobolPoint *lens, Floats3 *origin,
                Floats3 *direction) {
    Floats3 across = v3_add_scaled(v3_scale(v3_splat(camera->right), x), v3_splat(camera->up), y);
    *origin = v3_splat(camera->position);
    *direction = v3_splat(camera->forward);
    switch (camera->projection) {
    case PROJECTION_PERSPECTIVE:
        if (camera->lens_radius > 0) { // all of a lens's rays meet the pinhole's on the plane of focus
            Floats3 offset = lens_offset(camera, lens);
            *origin = v3_add(*origin, offset);
            across = v3_add_scaled(across, offset, vsplat(-1 / camera->focus_distance));
        }
        *direction = v3_normalize(v3_add(*direction, across));
        break;
    case PROJECTION_ORTHOGRAPHIC:
        *origin = v3_add(*origin, across);
        break;
    case PROJECTION_PANORAMA:
        *direction = panorama_direction(camera, x, y);
        break;
    }
}
