#include "render/camera_lanes.h"

void camera_aim(const CameraView *camera, Floats x, Floats y, const SobolPoint *lens, Floats3 *origin,
                Floats3 *direction) {
    (void)lens;
    Floats3 across = v3_add_scaled(v3_scale(v3_splat(camera->right), x), v3_splat(camera->up), y);
    *origin = v3_splat(camera->position);
    *direction = v3_splat(camera->forward);
    switch (camera->projection) {
    case PROJECTION_PERSPECTIVE:
        *direction = v3_normalize(v3_add(*direction, across));
        break;
    case PROJECTION_ORTHOGRAPHIC:
        *origin = v3_add(*origin, across);
        break;
    }
}
