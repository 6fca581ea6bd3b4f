// The Mandelbrot set, shaded by a continuous count of the steps that a point takes to escape.
#include "shade/textures/node.h"

typedef struct Mandelbrot {
    List colors;
    Paint inside_color;
    Vec2 center;
    double zoom;
    int iterations;
} Mandelbrot;

static const Param PARAMS[] = {
    TWO_COLORS(Mandelbrot, "[[0.01, 0.03, 0.2], [1, 0.75, 0.25]]", "Far from the set, and at its edge"),
    {PARAM(Mandelbrot, inside_color, COLOR, "0", "Of the set itself"), .flags = PARAM_TEXTURED},
    {PARAM(Mandelbrot, center, VEC2, "[-0.7, 0]", "The complex number in the middle")},
    {PARAM(Mandelbrot, zoom, NUMBER, "1", "At 1 the whole set fits a unit square"),
     RANGE(1e-6, PARAM_LARGEST)},
    {PARAM(Mandelbrot, iterations, INT, "100", "Steps after which a point counts as inside"),
     RANGE(1, 10000)},
};

// The cardioid and the disc beside it hold nine tenths of the set.
static bool is_in_main_bulbs(Vec2 c) {
    const double x = c.x - 0.25, q = x * x + c.y * c.y;
    return q * (q + x) <= c.y * c.y / 4 || (c.x + 1) * (c.x + 1) + c.y * c.y <= 1.0 / 16;
}

// Negative for a point that stays.
static double steps_to_escape(Vec2 c, int iterations) {
    const double escape_squared = 65536;
    Vec2 z = c;
    for (int step = is_in_main_bulbs(c) ? iterations : 0; step < iterations; step++) {
        const double squared = z.x * z.x + z.y * z.y;
        if (squared > escape_squared) {
            const double overshoot =
                scalar_log(scalar_log(squared) / scalar_log(escape_squared)) / scalar_log(2);
            return scalar_max(step + 1 - overshoot, 0);
        }
        z = (Vec2){z.x * z.x - z.y * z.y + c.x, 2 * z.x * z.y + c.y};
    }
    return -1;
}

static Vec3 evaluate(const TextureNode *node, const Lookup *lookup) {
    const double width_of_set = 3;
    const Mandelbrot *set = node->values;
    const Vec3 p = node_site(node, lookup->point, 1).position;
    const Vec2 flat = node->space == SPACE_UV ? (Vec2){p.x - 0.5, p.y - 0.5} : (Vec2){p.x, -p.z};
    const double span = width_of_set / set->zoom;
    const double steps = steps_to_escape((Vec2){set->center.x + flat.x * span, set->center.y + flat.y * span},
                                         set->iterations);
    if (steps < 0)
        return lookup_paint(lookup, &set->inside_color);
    return lookup_between(lookup, set->colors, smooth_step(0.04, 0.3, steps / set->iterations));
}

const TextureType TEXTURE_TYPE_MANDELBROT = {
    .params = {"mandelbrot", "The Mandelbrot set, seen from above and running along Y",
               PARAM_TABLE(Mandelbrot, PARAMS)},
    .evaluate = evaluate};
