// A solid chequerboard: the product of three square waves, each of which has an exact mean over a box.
#include "shade/textures/node.h"

typedef struct Checker {
    List colors;
    double size;
} Checker;

static const Param PARAMS[] = {
    TWO_COLORS(Checker, "[0.8, 0.1]", "Of alternate cells"),
    FEATURE_SIZE(Checker, "0.5", "The edge of a cell"),
};

// The integral of a wave that is 1 from 0 to 1, and -1 from there to 2.
static double triangle_wave(double x) {
    return 1 - fabs(x - 2 * floor(x / 2) - 1);
}

static double square_wave(double x, double width) {
    const double phase = x - 2 * floor(x / 2);
    if (width < 1e-9)
        return phase < 1 ? 1 : -1;
    // A box that is wider than a cell lets ever fainter ghosts through, so those are faded out.
    const double fade = scalar_clamp(2 - width, 0, 1);
    return fade * (triangle_wave(phase + width / 2) - triangle_wave(phase - width / 2)) / width;
}

static Vec3 evaluate(const TextureNode *node, const Lookup *lookup) {
    const Checker *checker = node->values;
    const TexturePoint *point = lookup->point;
    const Site site = node_site(node, point, checker->size);
    // A face that lies between two cells takes the one inside it, whichever way its points were rounded.
    const double depth = scalar_min(1e-3 + 4e-6 * vec3_largest(vec3_abs(site.position)), 0.25);
    double product = 1;
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 gradient = site.gradients[axis];
        const double rise = vec3_dot(gradient, point->normal);
        const bool level = rise * rise >= 0.9999 * vec3_dot(gradient, gradient);
        product *= square_wave(vec3_axis(site.position, axis) - (!level     ? 0
                                                                 : rise < 0 ? -depth
                                                                            : depth),
                               footprint_along(point, gradient));
    }
    return lookup_between(lookup, checker->colors, (1 + product) / 2);
}

const TextureType TEXTURE_TYPE_CHECKER = {
    .params = {"checker", "Cubes of two colours", PARAM_TABLE(Checker, PARAMS)}, .evaluate = evaluate};
