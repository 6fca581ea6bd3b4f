#include "anim/deformer.h"

typedef struct Twist {
    double angle;
} Twist;

static const Param TWIST_PARAMS[] = {
    {PARAM(Twist, angle, NUMBER, "90", "How far the top is turned against the bottom"), .unit = "degrees"},
};

static Vec3 twist(const void *values, Bounds bounds, Vec3 point) {
    const double share = scalar_clamp((point.y - bounds.min.y) / bounds_size(bounds).y, 0, 1);
    double sine, cosine;
    scalar_sincos_degrees(((const Twist *)values)->angle * share, &sine, &cosine);
    return (Vec3){point.x * cosine + point.z * sine, point.y, point.z * cosine - point.x * sine};
}

static const DeformerType TWIST = {{"twist", "Wrings it about Y", PARAM_TABLE(Twist, TWIST_PARAMS)}, twist};

static const ParamType *const TYPES[] = {&TWIST.params, NULL};
const ParamFamily DEFORMER_FAMILY = {"deformer", TYPES};
