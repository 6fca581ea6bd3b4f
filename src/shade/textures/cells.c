// Space divided among scattered points (Worley, "A Cellular Texture Basis Function", 1996), one to a unit
// cube.
#include "base/hash.h"
#include "shade/textures/node.h"

enum { PATTERN_DISTANCE, PATTERN_EDGES, PATTERN_FLAT };
enum { NEIGHBOURS = 27 };

typedef struct Cells {
    List colors;
    double size, jitter;
    int pattern, seed;
} Cells;

static const Param PARAMS[] = {
    TWO_COLORS(Cells, "[0, 1]", "At the lowest and at the highest"),
    FEATURE_SIZE(Cells, "0.3", "The mean width of a cell"),
    {PARAM(Cells, pattern, ENUM, "\"edges\"",
           "Rises with the distance from a cell's centre or from its edges, or is one random value for each "
           "cell"),
     CHOICES("distance", "edges", "flat")},
    {PARAM(Cells, jitter, NUMBER, "1", "How irregular the cells are; at 0 they are cubes"), RANGE(0, 1)},
    PATTERN_SEED(Cells),
};

typedef struct Centres {
    Vec3 offsets[NEIGHBOURS]; // from the point
    int nearest;
    uint64_t nearest_hash;
} Centres;

static void find_centres(const Cells *cells, Vec3 point, Centres *centres) {
    const uint64_t strides[] = {0x9e3779b97f4a7c15U, 0xc2b2ae3d27d4eb4fU, 0x165667b19e3779f9U};
    // Keeping centres off the walls of their cubes makes one from beyond the 27 very seldom the nearest.
    const double spread = 0.9 * cells->jitter;
    const Vec3 first = {floor(point.x) - 1, floor(point.y) - 1, floor(point.z) - 1};
    const Vec3 corner = vec3_add(vec3_sub(first, point), vec3_all(0.5 - spread / 2));
    const uint64_t start = hash_mix((uint64_t)cells->seed) + (uint64_t)(int64_t)first.x * strides[0] +
                           (uint64_t)(int64_t)first.y * strides[1] + (uint64_t)(int64_t)first.z * strides[2];
    double least = INFINITY;
    int index = 0;
    for (unsigned z = 0; z < 3; z++) {
        for (unsigned y = 0; y < 3; y++) {
            for (unsigned x = 0; x < 3; x++, index++) {
                const uint64_t hash = hash_mix(start + x * strides[0] + y * strides[1] + z * strides[2]);
                const Vec3 random = {(uint16_t)hash, (uint16_t)(hash >> 16), (uint16_t)(hash >> 32)};
                const Vec3 offset =
                    vec3_add_scaled(vec3_add(corner, (Vec3){x, y, z}), random, spread / 65535);
                const double squared = vec3_dot(offset, offset);
                centres->offsets[index] = offset;
                if (squared < least) {
                    least = squared;
                    centres->nearest = index;
                    centres->nearest_hash = hash;
                }
            }
        }
    }
}

// To the nearest of the planes that lie halfway between the nearest centre and the others.
static double distance_to_edge(const Centres *centres) {
    const Vec3 own = centres->offsets[centres->nearest];
    double least_squared = 1;
    for (int i = 0; i < NEIGHBOURS; i++) {
        const Vec3 apart = vec3_sub(centres->offsets[i], own);
        const double reach = vec3_dot(vec3_add(centres->offsets[i], own), apart) / 2,
                     squared = vec3_dot(apart, apart);
        if (reach * reach < least_squared * squared)
            least_squared = reach * reach / squared;
    }
    return sqrt(least_squared);
}

static double pattern_at(const Cells *cells, Vec3 point) {
    Centres centres = {0};
    find_centres(cells, point, &centres);
    if (cells->pattern == PATTERN_FLAT)
        return (double)(centres.nearest_hash >> 48) / 65535;
    if (cells->pattern == PATTERN_DISTANCE)
        return scalar_min(vec3_length(centres.offsets[centres.nearest]), 1);
    const double rest = 1 - scalar_min(4 * distance_to_edge(&centres), 1);
    return 1 - rest * rest;
}

// Measured for regular and for fully jittered cells.
static double pattern_mean(const Cells *cells) {
    static const double MEANS[][2] = {{0.480, 0.515}, {0.613, 0.621}, {0.5, 0.5}};
    return scalar_lerp(MEANS[cells->pattern][0], MEANS[cells->pattern][1], cells->jitter);
}

static Vec3 evaluate(const TextureNode *node, const Lookup *lookup) {
    const Cells *cells = node->values;
    const Site site = node_site(node, lookup->point, cells->size);
    const double kept = detail_kept(vec3_largest(site_widths(&site, lookup->point)));
    const double value = kept > 0 ? pattern_at(cells, site.position) : 0;
    return lookup_between(lookup, cells->colors, scalar_lerp(pattern_mean(cells), value, kept));
}

const TextureType TEXTURE_TYPE_CELLS = {
    .params = {"cells", "Irregular cells, for scales, cobbles and cracks", PARAM_TABLE(Cells, PARAMS)},
    .evaluate = evaluate};
