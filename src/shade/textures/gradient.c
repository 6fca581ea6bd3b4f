// A steady change along a line, or outward from a point or an axis.
#include "shade/textures/node.h"

enum { GRADIENT_LINEAR, GRADIENT_RADIAL, GRADIENT_SPHERICAL };

typedef struct Gradient {
    List colors;
    int kind;
    Vec2 range;
} Gradient;

static const Param PARAMS[] = {
    TWO_COLORS(Gradient, "[0, 1]", "At the two ends of the range, and beyond them"),
    {PARAM(Gradient, kind, ENUM, "\"linear\"",
           "It follows y, the distance from the Y axis, or that from the origin"),
     CHOICES("linear", "radial", "spherical")},
    {PARAM(Gradient, range, VEC2, "[0, 1]", "Where it starts and ends"), .unit = "m"},
};

static Vec3 evaluate(const TextureNode *node, const Lookup *lookup) {
    const Gradient *gradient = node->values;
    const Vec3 p = node_site(node, lookup->point, 1).position;
    const double place = gradient->kind == GRADIENT_LINEAR   ? p.y
                         : gradient->kind == GRADIENT_RADIAL ? sqrt(p.x * p.x + p.z * p.z)
                                                             : vec3_length(p);
    const double length = gradient->range.y - gradient->range.x;
    return lookup_between(lookup, gradient->colors,
                          length != 0 ? (place - gradient->range.x) / length : place >= gradient->range.x);
}

const TextureType TEXTURE_TYPE_GRADIENT = {
    .params = {"gradient", "A steady change from one colour to the other", PARAM_TABLE(Gradient, PARAMS)},
    .evaluate = evaluate};
