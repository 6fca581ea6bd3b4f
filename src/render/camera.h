// Cameras: their parameters, and the flat form that the renderer reads.
#pragma once

#include "base/param.h"
#include "math/affine.h"

typedef enum { PROJECTION_PERSPECTIVE, PROJECTION_ORTHOGRAPHIC, PROJECTION_PANORAMA } Projection;

extern const ParamFamily CAMERA_FAMILY;

// Earlier frames that show through.
typedef struct Linger {
    int frames;
    double fade;
} Linger;

// The keys that every type has.
typedef struct CameraCommon {
    const char *name, *parent;
    Vec3 position, look_at, up;
    double shutter;
    const Linger *linger; // may be NULL
} CameraCommon;

// Each type's table names the fields that it uses; the rest stay zero.
typedef struct CameraParams {
    double fov, focal_length, height;
    double aperture, f_stop, focus_distance;
    const char *focus;
} CameraParams;

// A camera with nothing left to default.
typedef struct Camera {
    Projection projection;
    Vec3 position, look_at, up;
    double fov;            // vertical, in degrees
    double height;         // of an orthographic view
    double aperture;       // the lens's diameter
    double focus_distance; // in the world; NaN for that of `look_at`
    double shutter;        // as a share of a frame
} Camera;

// Whatever the scene left out is chosen so that `subject` fills a picture of this width over height.
Camera camera_complete(const ParamType *type, const CameraCommon *common, const CameraParams *params,
                       Bounds subject, double aspect);
bool camera_needs_subject(const ParamType *type, const CameraCommon *common, const CameraParams *params);

// X is to the right, Y up, and the camera looks along -Z. Fails if it looks at its own position.
bool camera_frame(const Camera *camera, Affine *parent_from_camera);

// Along the line of sight, in the world.
double camera_focus_distance(const Camera *camera, const Affine *world_from_camera);

typedef struct CameraView {
    Projection projection;
    Float3 position, forward;
    Float3 right, up; // from the picture's centre to its edges, at distance 1
    Float3 unit_right, unit_up;
    float lens_radius, focus_distance;
} CameraView;

CameraView camera_view(const Camera *camera, const Affine *world_from_camera, double aspect);

// Where a point shows, from -1 to 1 across the picture, to the right and up. `offset` leads to it from the
// camera's position. Fails for a point behind a perspective camera.
bool camera_project(const CameraView *camera, Vec3 offset, Vec2 *place);

// The width of a pixel where its ray leaves the camera, in metres, and what it gains per metre.
void camera_pixel_cone(const CameraView *camera, int image_height, float *width, float *spread);

// The height of the view, in metres, at the point of `bounds` that is nearest to the camera but no nearer
// than `least`.
double camera_view_height(const Camera *camera, Vec3 position, Bounds bounds, double least);
