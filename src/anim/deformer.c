#include "anim/deformer.h"

#define PARAMS_OF(name) &DEFORMER_##name.params,
static const ParamType *const TYPES[] = {DEFORMERS(PARAMS_OF) NULL};
const ParamFamily DEFORMER_FAMILY = {"deformer", TYPES};

static const Param REGION_PARAMS[] = {
    {PARAM(Region, center, VEC3, "[0, 0, 0]", "In the object's space, after the deformers before"),
     .unit = "m"},
    {PARAM(Region, radius, VEC3, "1", "Beyond it nothing moves; three numbers make an ellipsoid"),
     NOT_NEGATIVE, .flags = PARAM_UNIFORM | PARAM_ABOVE_MIN, .unit = "m"},
    {PARAM(Region, softness, NUMBER, "1", "The share of the radius over which the effect fades"),
     RANGE(0, 1)},
};

const ParamType REGION_TYPE = {"within", "A ball with a soft edge", PARAM_TABLE(Region, REGION_PARAMS)};

// How much of a deformer's effect a point gets, from 0 to 1.
static double deformer_share(const Deformer *deformer, Vec3 point) {
    const Region *region = deformer->within;
    if (!region)
        return 1;
    const double depth = 1 - vec3_length(vec3_div(vec3_sub(point, region->center), region->radius));
    return scalar_smoothstep(scalar_clamp(depth / region->softness, 0, 1));
}

double warp_margin(Bounds bounds) {
    return 2e-6 * vec3_largest(bounds_size(bounds)) +
           2e-7 * vec3_largest(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max)));
}

typedef struct Warping {
    const DeformerType *type;
    const void *prepared;
    const Deformer *deformer;
    double nudge;
    Sheet *sheet;
} Warping;

// Where a point goes that is a small step from one at which the warp may have been linearized.
static inline Vec3 warp_point(const Warping *warping, Vec3 start, const Affine *linear, Vec3 step) {
    const Vec3 point = vec3_add(start, step);
    const double share = deformer_share(warping->deformer, point);
    if (share == 0)
        return point;
    const Vec3 moved = linear ? affine_point(linear, step) : warping->type->move(warping->prepared, point);
    return share == 1 ? moved : vec3_lerp(point, moved, share);
}

static void warp_span(void *context, size_t first, size_t end) {
    const Warping *warping = context;
    Float3 *positions = warping->sheet->positions, *normals = warping->sheet->normals;
    Affine room;
    const Affine *linear = normals && warping->type->linearize ? &room : NULL;
    for (size_t i = first; i < end; i++) {
        const Vec3 point = vec3_from_float(positions[i]);
        if (linear)
            room = warping->type->linearize(warping->prepared, point);
        const Vec3 moved = warp_point(warping, point, linear, vec3_all(0));
        positions[i] = vec3_to_float(moved);
        if (!normals)
            continue;
        // Two tangents whose cross product is the normal (Duff and others, 2017).
        const Vec3 n = vec3_from_float(normals[i]);
        const double sign = copysign(1, n.z), a = -1 / (sign + n.z), b = n.x * n.y * a;
        const Vec3 u = {1 + sign * n.x * n.x * a, sign * b, -sign * n.x}, v = {b, sign + n.y * n.y * a, -n.y};
        set_normal(
            &normals[i],
            vec3_cross(vec3_sub(warp_point(warping, point, linear, vec3_scale(u, warping->nudge)), moved),
                       vec3_sub(warp_point(warping, point, linear, vec3_scale(v, warping->nudge)), moved)));
    }
}

void warp_sheet(const DeformerType *type, const WarpInput *input, const void *prepared, Sheet *sheet) {
    Warping warping = {type, prepared, input->values, warp_margin(input->bounds) / 10, sheet};
    spans_for(sheet->pool, sheet->count, warp_span, &warping);
}

void deformer_commit(const Deformer *deformer, Sheet *sheet) {
    for (size_t i = 0; deformer->within && i < sheet->count; i++) {
        const Vec3 point = vec3_from_float(sheet->positions[i]);
        sheet->spare[i] = vec3_to_float(
            vec3_lerp(point, vec3_from_float(sheet->spare[i]), deformer_share(deformer, point)));
    }
    sheet_commit(sheet);
}
