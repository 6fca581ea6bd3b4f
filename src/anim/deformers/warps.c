// The warps that need no axis or lattice: noise, wave, transform and bulge.
#include "anim/deformer.h"

#include "math/noise.h"

typedef struct Noise {
    Deformer common;
    Vec3 amplitude, offset;
    double size;
    int octaves, seed;
} Noise;

static const Param NOISE_PARAMS[] = {
    {PARAM(Noise, amplitude, VEC3, NULL,
           "The most that a point moves along each axis; by default 0.3 of the size"),
     .flags = PARAM_UNIFORM, .unit = "m"},
    {PARAM(Noise, size, NUMBER, NULL, "Of the largest lumps; by default a quarter of the object's"),
     RANGE(1e-9, PARAM_LARGEST), .unit = "m"},
    {PARAM(Noise, octaves, INT, "1", "Layers of noise, each half as large and as strong"), RANGE(1, 12)},
    {PARAM(Noise, offset, VEC3, "[0, 0, 0]",
           "Slides the lumps through the object; animate it to make them flow"),
     .unit = "m"},
    {PARAM(Noise, seed, INT, "0", "Chooses the pattern")},
    DEFORMER_PARAMS("96"),
};

static const void *prepare_noise(const WarpInput *input, Arena *arena, Complaint *complaint) {
    (void)complaint;
    Noise *noise = arena_copy(arena, input->values, sizeof *noise);
    if (isnan(noise->size))
        noise->size = scalar_max(vec3_largest(bounds_size(input->bounds)) / 4, 1e-9);
    if (isnan(noise->amplitude.x))
        noise->amplitude = vec3_all(0.3 * noise->size);
    return noise;
}

// How far a point moves along one axis. `slope` gets the gradient of that.
static double noise_along(const Noise *noise, Vec3 point, int axis, Vec3 *slope) {
    // The octaves' weights sum to the amplitude.
    double weight = vec3_axis(noise->amplitude, axis) / (2 - ldexp(2, -noise->octaves)),
           frequency = 1 / noise->size, sum = 0;
    *slope = vec3_all(0);
    for (int octave = 0; weight != 0 && vec3_is_finite(point) && octave < noise->octaves; octave++) {
        // Noise is 0 at whole coordinates, so each layer has its lattice somewhere else.
        const int layer = 3 * octave + axis + 1;
        const Vec3 at = vec3_add_scaled(vec3_scale((Vec3){0.31, 0.43, 0.23}, layer),
                                        vec3_sub(point, noise->offset), frequency);
        Vec3 gradient;
        sum += weight * noise_gradient(at, 64 * (uint32_t)noise->seed + (uint32_t)layer, &gradient);
        *slope = vec3_add_scaled(*slope, gradient, weight * frequency);
        weight /= 2;
        frequency *= 2;
    }
    return sum;
}

static Affine linearize_noise(const void *prepared, Vec3 point) {
    Vec3 x, y, z;
    const Vec3 shift = {noise_along(prepared, point, 0, &x), noise_along(prepared, point, 1, &y),
                        noise_along(prepared, point, 2, &z)};
    return (Affine){{1 + x.x, y.x, z.x}, {x.y, 1 + y.y, z.y}, {x.z, y.z, 1 + z.z}, vec3_add(point, shift)};
}

static Vec3 move_by_noise(const void *prepared, Vec3 point) {
    return linearize_noise(prepared, point).origin;
}

const DeformerType DEFORMER_NOISE = {
    {"noise", "Pushes it about by smooth random amounts", PARAM_TABLE(Noise, NOISE_PARAMS)},
    prepare_noise,
    move_by_noise,
    linearize_noise};

typedef struct Wave {
    Deformer common;
    Vec3 amplitude, direction;
    double wavelength, phase;
} Wave;

static const Param WAVE_PARAMS[] = {
    {PARAM(Wave, amplitude, VEC3, "[0, 0.1, 0]", "How far, and which way, a crest is moved"), .unit = "m"},
    {PARAM(Wave, direction, VEC3, "[1, 0, 0]", "The way that the wave runs"), .flags = PARAM_NONZERO},
    {PARAM(Wave, wavelength, NUMBER, "1", "From crest to crest"), RANGE(1e-9, PARAM_LARGEST), .unit = "m"},
    {PARAM(Wave, phase, NUMBER, "0", "How far it has run; \"=360 * t\" is a wavelength each second"),
     .unit = "degrees"},
    DEFORMER_PARAMS("96"),
};

static const void *prepare_wave(const WarpInput *input, Arena *arena, Complaint *complaint) {
    (void)complaint;
    Wave *wave = arena_copy(arena, input->values, sizeof *wave);
    wave->direction = vec3_scale(vec3_normalize(wave->direction), 360 / wave->wavelength);
    return wave;
}

static Vec3 move_by_wave(const void *prepared, Vec3 point) {
    const Wave *wave = prepared;
    double sine, cosine;
    scalar_sincos_degrees(vec3_dot(point, wave->direction) - wave->phase, &sine, &cosine);
    return vec3_add_scaled(point, wave->amplitude, sine);
}

const DeformerType DEFORMER_WAVE = {
    {"wave", "Runs a sine wave through it", PARAM_TABLE(Wave, WAVE_PARAMS)}, prepare_wave, move_by_wave};

typedef struct Transform {
    Deformer common;
    Vec3 offset, rotation, scale, pivot;
} Transform;

static const Param TRANSFORM_PARAMS[] = {
    {PARAM(Transform, offset, VEC3, "[0, 0, 0]", "Applied last"), .unit = "m"},
    {PARAM(Transform, rotation, VEC3, "[0, 0, 0]", "About the fixed X, then Y, then Z axes"),
     .unit = "degrees"},
    {PARAM(Transform, scale, VEC3, "1", "Applied first"), NOT_NEGATIVE, .flags = PARAM_UNIFORM},
    {PARAM(Transform, pivot, VEC3, NULL,
           "What scale and rotation leave in place; by default the center of \"within\""),
     .unit = "m"},
    DEFORMER_PARAMS("64"),
};

static const void *prepare_transform(const WarpInput *input, Arena *arena, Complaint *complaint) {
    (void)complaint;
    const Transform *transform = input->values;
    const Vec3 usual = transform->common.within ? transform->common.within->center : vec3_all(0);
    const Affine place = affine_place(transform->offset, transform->rotation, transform->scale,
                                      isnan(transform->pivot.x) ? usual : transform->pivot);
    return arena_copy(arena, &place, sizeof place);
}

static Vec3 move_by_transform(const void *prepared, Vec3 point) {
    return affine_point(prepared, point);
}

const DeformerType DEFORMER_TRANSFORM = {{"transform", "Moves, turns or scales the part that is \"within\"",
                                          PARAM_TABLE(Transform, TRANSFORM_PARAMS)},
                                         prepare_transform,
                                         move_by_transform};

static const Param BULGE_PARAMS[] = {
    {PARAM(Bulge, muscle, NODE, NULL, "The muscle under the skin"), .flags = PARAM_REQUIRED},
    {PARAM(Bulge, reach, NUMBER, "3", "How far from its axis it is felt, in its own radii"),
     RANGE(1.5, 1000)},
    DEFORMER_PARAMS("64"),
};

typedef struct Swelling {
    Vec3 middle, axis;
    double half, rest_radius, reach;
    double gain; // of the area of a section through the muscle, as a share
} Swelling;

static const void *prepare_bulge(const WarpInput *input, Arena *arena, Complaint *complaint) {
    (void)complaint;
    const Spindle *spindle = &input->spindle;
    const Vec3 span = vec3_sub(spindle->to, spindle->from);
    const double ratio = spindle->rest_radius > 0 ? spindle->radius / spindle->rest_radius : 1;
    const Swelling swelling = {vec3_lerp(spindle->from, spindle->to, 0.5),
                               vec3_normalize(span),
                               vec3_length(span) / 2,
                               spindle->rest_radius,
                               ((const Bulge *)input->values)->reach * spindle->rest_radius,
                               ratio * ratio - 1};
    return arena_copy(arena, &swelling, sizeof swelling);
}

// Each ring about the axis grows by the area that the muscle has gained inside it, as if flesh kept its
// volume.
static Vec3 move_by_bulge(const void *prepared, Vec3 point) {
    const Swelling *swelling = prepared;
    const Vec3 offset = vec3_sub(point, swelling->middle);
    const double along = vec3_dot(offset, swelling->axis), s = along / swelling->half;
    const Vec3 across = vec3_add_scaled(offset, swelling->axis, -along);
    const double distance = vec3_length(across);
    if (!(fabs(s) < 1 && distance > 0 && distance < swelling->reach))
        return point;
    const double filled = scalar_min(swelling->rest_radius * (1 - s * s) / distance, 1);
    const double near =
        scalar_min((swelling->reach - distance) / (swelling->reach - swelling->rest_radius), 1);
    return vec3_add_scaled(point, across,
                           (sqrt(1 + swelling->gain * filled * filled) - 1) * scalar_smoothstep(near));
}

const DeformerType DEFORMER_BULGE = {
    {"bulge", "Swells it over a muscle", PARAM_TABLE(Bulge, BULGE_PARAMS)}, prepare_bulge, move_by_bulge};
