#include "render/camera.h"

static const Param LINGER_PARAMS[] = {
    {PARAM(Linger, frames, INT, "8", "How many earlier frames show"), RANGE(0, 100)},
    {PARAM(Linger, fade, NUMBER, "0.3", "The share of its weight that a frame loses with each one after it"),
     RANGE(0, 1)},
};

static const ParamType LINGER = {"linger", "Leaves fading trails behind what moves",
                                 PARAM_TABLE(Linger, LINGER_PARAMS)};

static const Param COMMON_PARAMS[] = {
    {PARAM(CameraCommon, name, STRING, NULL, "For others to name as their parent")},
    {PARAM(CameraCommon, parent, STRING, NULL,
           "The name of something whose motion it follows, and in whose space it is placed")},
    {PARAM(CameraCommon, position, VEC3, NULL,
           "Where it is; by default, far enough away to see the whole scene"),
     .unit = "m"},
    {PARAM(CameraCommon, look_at, VEC3, NULL,
           "The point in the middle of the picture; by default the scene's centre, or the parent's origin"),
     .unit = "m"},
    {PARAM(CameraCommon, up, VEC3, NULL,
           "The direction that is upright in the picture; by default +Y, or -Z when looking straight down")},
    {PARAM(CameraCommon, shutter, NUMBER, "0",
           "Blurs what moves: the share of a frame for which it stays open, from the frame's time. Films use "
           "0.5"),
     RANGE(0, 1)},
    {PARAM(CameraCommon, linger, BLOCK, NULL, "A stylised blur, in which earlier frames linger and fade"),
     .block = &LINGER, .flags = PARAM_OPTIONAL},
};

static bool is_given(Vec3 value) {
    return !isnan(value.x);
}

static bool are_parallel(Vec3 a, Vec3 b) {
    return !(vec3_length(vec3_cross(vec3_normalize(a), vec3_normalize(b))) > 1e-9);
}

static bool check_common(const void *values, Complaint *complaint) {
    const CameraCommon *camera = values;
    if (camera->parent && !is_given(camera->position))
        return param_complain(complaint, "parent",
                              "a camera with a parent needs a \"position\" in the parent's space");
    if (vec3_length(camera->up) == 0)
        return param_complain(complaint, "up",
                              "points nowhere; leave it out, or give a direction such as [0, 1, 0]");
    Vec3 sight = vec3_sub(camera->look_at, camera->position);
    if (vec3_length(sight) == 0)
        return param_complain(complaint, "look_at", "is where the camera stands; move one of the two");
    if (is_given(sight) && is_given(camera->up) && are_parallel(sight, camera->up))
        return param_complain(complaint, "up",
                              "lies along the line of sight; leave it out, or give a direction across it");
    return true;
}

static const ParamType COMMON = {"camera", "The point of view", PARAM_TABLE(CameraCommon, COMMON_PARAMS),
                                 .check = check_common};

static const double DEFAULT_FOV = 40;
static const double SENSOR_WIDTH = 36, SENSOR_HEIGHT = 24; // full frame, in mm
static const double NEAREST_FOCUS = 1e-6;                  // keeps the slopes of rays within a float's range

static const Param PERSPECTIVE_PARAMS[] = {
    {PARAM(CameraParams, fov, NUMBER, NULL,
           "Field of view from the bottom of the picture to the top; by default 40"),
     RANGE(0, 179), .flags = PARAM_ABOVE_MIN, .unit = "degrees"},
    {PARAM(CameraParams, focal_length, NUMBER, NULL, "In place of fov: of a lens on a 36 x 24 mm sensor"),
     RANGE(0.2, 1e6), .unit = "mm"},
    {PARAM(CameraParams, aperture, NUMBER, NULL,
           "The lens's diameter; a wider one blurs more of what is out of focus. By default all is sharp"),
     NOT_NEGATIVE, .unit = "m"},
    {PARAM(CameraParams, f_stop, NUMBER, NULL, "In place of aperture: the focal length over the diameter"),
     RANGE(0.001, 1e6)},
    {PARAM(CameraParams, focus_distance, NUMBER, NULL,
           "To the plane that is sharp; by default that of look_at"),
     POSITIVE, .unit = "m"},
    {PARAM(CameraParams, focus, STRING, NULL,
           "In place of focus_distance: the name of something whose position is kept sharp")},
};

static bool check_perspective(const void *values, Complaint *complaint) {
    const CameraParams *camera = values;
    if (!isnan(camera->fov) && !isnan(camera->focal_length))
        return param_complain(complaint, "focal_length", "sets the view, and so does \"fov\"; remove one");
    if (!isnan(camera->aperture) && !isnan(camera->f_stop))
        return param_complain(complaint, "f_stop",
                              "sets the lens's width, and so does \"aperture\"; remove one");
    if (camera->focus && !isnan(camera->focus_distance))
        return param_complain(complaint, "focus",
                              "sets what is sharp, and so does \"focus_distance\"; remove one");
    if ((camera->focus || !isnan(camera->focus_distance)) && isnan(camera->aperture) && isnan(camera->f_stop))
        return param_complain(complaint, camera->focus ? "focus" : "focus_distance",
                              "without a lens all is sharp; add \"f_stop\" or \"aperture\"");
    return true;
}

static const Param ORTHOGRAPHIC_PARAMS[] = {
    {PARAM(CameraParams, height, NUMBER, NULL, "Of the view; by default, enough for the whole scene"),
     POSITIVE, .unit = "m"},
};

static const ParamType PERSPECTIVE = {"perspective", "Sees from one point",
                                      PARAM_TABLE(CameraParams, PERSPECTIVE_PARAMS),
                                      .check = check_perspective};
static const ParamType ORTHOGRAPHIC = {"orthographic", "Sees along parallel lines",
                                       PARAM_TABLE(CameraParams, ORTHOGRAPHIC_PARAMS)};
static const ParamType PANORAMA = {"panorama", "Sees all round, by longitude and latitude",
                                   sizeof(CameraParams)};

// In the order of Projection.
static const ParamType *const TYPES[] = {&PERSPECTIVE, &ORTHOGRAPHIC, &PANORAMA, NULL};

const ParamFamily CAMERA_FAMILY = {"camera", TYPES, .default_type = "perspective", .common = &COMMON};

bool camera_needs_subject(const ParamType *type, const CameraCommon *common, const CameraParams *params) {
    return !is_given(common->position) || (!is_given(common->look_at) && !common->parent) ||
           (type == &ORTHOGRAPHIC && isnan(params->height));
}

static double half_tangent(double degrees) {
    return scalar_tan(scalar_radians(degrees / 2));
}

// Of the smallest view that holds the subject: its distance, or an orthographic one's half height.
static double framing_size(const Camera *camera, Vec3 backward, Bounds subject, double aspect) {
    const double margin = 1.15;
    Camera trial = *camera;
    trial.position = backward;
    trial.look_at = vec3_all(0);
    Affine frame = affine_identity();
    camera_frame(&trial, &frame);
    const double slope = camera->projection == PROJECTION_PANORAMA ? 1 : half_tangent(camera->fov);
    double size = 0;
    for (int corner = 0; corner < 8; corner++) {
        Vec3 offset = vec3_sub(bounds_corner(subject, corner), camera->look_at);
        double half =
            margin * scalar_max(fabs(vec3_dot(offset, frame.x)) / aspect, fabs(vec3_dot(offset, frame.y)));
        size = scalar_max(size, camera->projection == PROJECTION_ORTHOGRAPHIC
                                    ? half
                                    : vec3_dot(offset, frame.z) + half / slope);
    }
    return size > 0 ? size : 1;
}

// The picture is the largest of its shape that fits on the sensor.
static void fit_lens(Camera *camera, const CameraParams *params, double aspect) {
    const double half_sensor = scalar_min(SENSOR_HEIGHT, SENSOR_WIDTH / aspect) / 2;
    double focal_length = params->focal_length;
    if (isnan(focal_length)) {
        camera->fov = isnan(params->fov) ? DEFAULT_FOV : params->fov;
        focal_length = half_sensor / half_tangent(camera->fov);
    } else {
        camera->fov = 2 * scalar_degrees(scalar_atan2(half_sensor, focal_length));
    }
    if (!isnan(params->f_stop))
        camera->aperture = scalar_min(focal_length / 1000 / params->f_stop, PARAM_LARGEST);
    else if (!isnan(params->aperture))
        camera->aperture = params->aperture;
    camera->focus_distance = params->focus_distance;
}

Camera camera_complete(const ParamType *type, const CameraCommon *common, const CameraParams *params,
                       Bounds subject, double aspect) {
    Camera camera = {param_type_index(&CAMERA_FAMILY, type),
                     common->position,
                     common->look_at,
                     common->up,
                     .height = params->height,
                     .focus_distance = NAN,
                     .shutter = common->shutter};
    if (camera.projection == PROJECTION_PERSPECTIVE)
        fit_lens(&camera, params, aspect);
    const bool parallel = camera.projection == PROJECTION_ORTHOGRAPHIC;
    if (bounds_is_empty(subject))
        subject = bounds_around(vec3_all(0), vec3_all(1));
    if (!is_given(camera.up))
        camera.up = (Vec3){0, 1, 0};
    if (!is_given(camera.look_at)) {
        camera.look_at = common->parent ? vec3_all(0) : bounds_center(subject);
        if (vec3_distance(camera.look_at, camera.position) == 0)
            camera.look_at.z -= 1;
    }
    if (!is_given(camera.position)) {
        const Vec3 backward = vec3_normalize((Vec3){0.45, 0.4, 1});
        double clear =
            vec3_distance(camera.look_at, bounds_center(subject)) + vec3_length(bounds_size(subject));
        camera.position =
            vec3_add_scaled(camera.look_at, backward,
                            parallel && clear > 0 ? clear : framing_size(&camera, backward, subject, aspect));
    }
    if (parallel && isnan(camera.height))
        camera.height = 2 * framing_size(&camera, vec3_sub(camera.position, camera.look_at), subject, aspect);
    return camera;
}

bool camera_frame(const Camera *camera, Affine *parent_from_camera) {
    Vec3 backward = vec3_normalize(vec3_sub(camera->position, camera->look_at)), up = camera->up;
    if (!(vec3_length(backward) > 0))
        return false;
    if (are_parallel(backward, up))
        up = fabs(backward.y) > 0.5 ? (Vec3){0, 0, -backward.y} : (Vec3){0, 1, 0};
    Vec3 right = vec3_normalize(vec3_cross(up, backward));
    *parent_from_camera = (Affine){right, vec3_cross(backward, right), backward, camera->position};
    return true;
}

double camera_focus_distance(const Camera *camera, const Affine *world_from_camera) {
    return scalar_max(isnan(camera->focus_distance) ? vec3_distance(camera->position, camera->look_at) *
                                                          vec3_length(world_from_camera->z)
                                                    : camera->focus_distance,
                      NEAREST_FOCUS);
}

// Half the height of the view, at distance 1 unless it is orthographic.
static double half_height(const Camera *camera) {
    switch (camera->projection) {
    case PROJECTION_ORTHOGRAPHIC:
        return camera->height / 2;
    case PROJECTION_PANORAMA:
        return PI / 2;
    case PROJECTION_PERSPECTIVE:
        break;
    }
    return half_tangent(camera->fov);
}

CameraView camera_view(const Camera *camera, const Affine *world_from_camera, double aspect) {
    // A parent's scale moves the camera but does not distort its picture.
    const Vec3 backward = vec3_normalize(world_from_camera->z);
    const Vec3 right = vec3_normalize(vec3_cross(world_from_camera->y, backward));
    const Vec3 up = vec3_cross(backward, right);
    const double half = half_height(camera);
    return (CameraView){.projection = camera->projection,
                        .position = vec3_to_float(world_from_camera->origin),
                        .forward = vec3_to_float(vec3_scale(backward, -1)),
                        .right = vec3_to_float(vec3_scale(right, half * aspect)),
                        .up = vec3_to_float(vec3_scale(up, half)),
                        .unit_right = vec3_to_float(right),
                        .unit_up = vec3_to_float(up),
                        .lens_radius = (float)(camera->aperture / 2),
                        .focus_distance = (float)camera_focus_distance(camera, world_from_camera)};
}

bool camera_project(const CameraView *camera, Vec3 offset, Vec2 *place) {
    const double right = vec3_dot(offset, vec3_from_float(camera->unit_right)),
                 up = vec3_dot(offset, vec3_from_float(camera->unit_up)),
                 ahead = vec3_dot(offset, vec3_from_float(camera->forward));
    if (camera->projection == PROJECTION_PANORAMA) {
        *place = (Vec2){scalar_atan2(right, ahead) / PI,
                        scalar_atan2(up, sqrt(right * right + ahead * ahead)) / (PI / 2)};
        return true;
    }
    const double depth = camera->projection == PROJECTION_ORTHOGRAPHIC ? 1 : ahead;
    *place = (Vec2){right / (depth * vec3_length(vec3_from_float(camera->right))),
                    up / (depth * vec3_length(vec3_from_float(camera->up)))};
    return depth > 0;
}

void camera_pixel_cone(const CameraView *camera, int image_height, float *width, float *spread) {
    const float pixel = (float)(2 * vec3_length(vec3_from_float(camera->up)) / image_height);
    *width = camera->projection == PROJECTION_ORTHOGRAPHIC ? pixel : 0;
    *spread = camera->projection == PROJECTION_ORTHOGRAPHIC ? 0 : pixel;
}

double camera_view_height(const Camera *camera, Vec3 position, Bounds bounds, double least) {
    if (camera->projection == PROJECTION_ORTHOGRAPHIC)
        return camera->height;
    const double distance = vec3_distance(position, vec3_min(vec3_max(position, bounds.min), bounds.max));
    return 2 * half_height(camera) * scalar_max(distance, least);
}
