#include "math/lanes_math.h"
#include "render/camera_lanes.h"

// The vectors of a CameraView, at each lane's time.
typedef struct Eye {
    Floats3 position, forward, right, up, unit_right, unit_up;
} Eye;

LANES_INLINE Floats3 blend_views(const Records *views, size_t offset, Floats share) {
    return v3_lerp(vread(views, offset).xyz, vread(views, sizeof(CameraView) + offset).xyz, share);
}

LANES_INLINE Eye eye_at(const Snapshot *snapshot, Floats time) {
    const CameraView *camera = &snapshot->camera;
    if (!snapshot->camera_path.count)
        return (Eye){v3_splat(camera->position), v3_splat(camera->forward),    v3_splat(camera->right),
                     v3_splat(camera->up),       v3_splat(camera->unit_right), v3_splat(camera->unit_up)};
    const Floats place = vclamp(time, 0, 1 - 0x1p-23F) * (float)(snapshot->camera_path.count - 1),
                 share = place - vto_float(vto_int(place));
    const Records views = VRECORDS(snapshot->camera_path.items, vto_int(place));
    Eye eye = {blend_views(&views, offsetof(CameraView, position), share),
               v3_normalize(blend_views(&views, offsetof(CameraView, forward), share)),
               blend_views(&views, offsetof(CameraView, right), share),
               blend_views(&views, offsetof(CameraView, up), share)};
    eye.unit_right = v3_normalize_any(eye.right);
    eye.unit_up = v3_normalize_any(eye.up);
    return eye;
}

LANES_INLINE void sincos_signed(Floats turns, Floats *sine, Floats *cosine) {
    vsincos_turns(vabs(turns), sine, cosine);
    *sine = vflip(*sine, turns);
}

// From the middle of the lens to an evenly spread point on it.
LANES_INLINE Floats3 lens_offset(const Eye *eye, float lens_radius, const SobolPoint *lens) {
    Floats sine, cosine, radius = vsqrt(vunit(lens->x)) * lens_radius;
    vsincos_turns(vunit(lens->y), &sine, &cosine);
    return v3_add_scaled(v3_scale(eye->unit_right, radius * cosine), eye->unit_up, radius * sine);
}

LANES_INLINE Floats3 panorama_direction(const Eye *eye, Floats x, Floats y) {
    Floats right, ahead, up, level;
    sincos_signed(x * 0.5F, &right, &ahead);
    sincos_signed(y * 0.25F, &up, &level);
    Floats3 heading = v3_add_scaled(v3_scale(eye->forward, ahead), eye->unit_right, right);
    return v3_normalize(v3_add_scaled(v3_scale(heading, level), eye->unit_up, up));
}

void camera_aim(const Snapshot *snapshot, Floats x, Floats y, Floats time, const SobolPoint *lens,
                Floats3 *origin, Floats3 *direction) {
    const CameraView *camera = &snapshot->camera;
    const Eye eye = eye_at(snapshot, time);
    Floats3 across = v3_add_scaled(v3_scale(eye.right, x), eye.up, y);
    *origin = eye.position;
    *direction = eye.forward;
    switch (camera->projection) {
    case PROJECTION_PERSPECTIVE:
        if (lens &&
            camera->lens_radius > 0) { // all of a lens's rays meet the pinhole's on the plane of focus
            Floats3 offset = lens_offset(&eye, camera->lens_radius, lens);
            *origin = v3_add(*origin, offset);
            across = v3_add_scaled(across, offset, vsplat(-1 / camera->focus_distance));
        }
        *direction = v3_normalize(v3_add(*direction, across));
        break;
    case PROJECTION_ORTHOGRAPHIC:
        *origin = v3_add(*origin, across);
        break;
    case PROJECTION_PANORAMA:
        *direction = panorama_direction(&eye, x, y);
        break;
    }
}
