// Fractal mountains. Plain sums of noise look the same everywhere, so three things are added: folding the
// noise makes ridges (Musgrave's ridged multifractal), each octave is weighted by the height so far, which
// leaves valleys smooth and peaks rough, and a warp bends the ridges.
#include "geom/fields/relief.h"
#include "geom/fields/shapes.h"
#include "math/noise.h"

typedef struct Terrain {
    Relief relief;
    int resolution, seed;
    double roughness, ridges, peaks, island;
} Terrain;

static const Param PARAMS[] = {
    RELIEF_PARAMS("10", "2"),
    {PARAM(Terrain, resolution, INT, "384", "Points along the longer side"), RANGE(2, RELIEF_MAX_POINTS)},
    {PARAM(Terrain, seed, INT, "0", "Chooses the landscape"), NOT_NEGATIVE},
    {PARAM(Terrain, roughness, NUMBER, "0.5",
           "The height of each scale of detail over that of the one above"),
     RANGE(0, 1)},
    {PARAM(Terrain, ridges, NUMBER, "1", "From rolling hills (0) to sharp crests (1)"), RANGE(0, 1)},
    {PARAM(Terrain, peaks, NUMBER, "2.5", "About how many mountains fit along the longer side"),
     RANGE(0.1, 1000)},
    {PARAM(Terrain, island, NUMBER, "0",
           "How far the land sinks towards its edges: at 1 they are at level 0"),
     RANGE(0, 1)},
};

// `point` is in widths of a mountain. Octaves finer than `finest` would only alias.
static double elevation(const Terrain *terrain, Vec2 point, double finest) {
    const double warp = 0.22, lacunarity = 2.03;
    const uint32_t seed = (uint32_t)terrain->seed * 64;
    const Vec3 bent = {point.x * 1.3, 0.41, point.y * 1.3};
    Vec3 at = {point.x + warp * noise_gradient(bent, seed + 62, NULL), 0.37,
               point.y + warp * noise_gradient(bent, seed + 63, NULL)};
    double sum = 0, amplitude = 1, weight = 1, wavelength = 1;
    for (uint32_t octave = 0; octave == 0 || (wavelength > finest && octave < NOISE_MAX_OCTAVES); octave++) {
        const double value = noise_gradient(at, seed + octave, NULL);
        const double crest = 1 - sqrt(value * value + 1e-4); // rounded just enough not to saw the grid
        const double layer = scalar_lerp(0.5 + 0.7 * value, crest * crest * crest, terrain->ridges);
        sum += amplitude * weight * layer;
        weight = scalar_clamp(0.2 + 0.75 * sum, 0, 1) * scalar_lerp(1, scalar_clamp(0.55 + layer, 0, 1), 0.6);
        amplitude *= terrain->roughness;
        wavelength /= lacunarity;
        // Turning each octave hides the lattice.
        at = (Vec3){lacunarity * (0.8 * at.x - 0.6 * at.z) + 0.31, at.y,
                    lacunarity * (0.6 * at.x + 0.8 * at.z) + 0.57};
    }
    // Broad swells make some ranges tower over others.
    const double swell =
        noise_gradient((Vec3){point.x * 0.7 + 0.5, 0.63, point.y * 0.7 + 0.5}, seed + 61, NULL);
    return sum * (1 + 0.9 * swell);
}

// 1 in the middle, and 0 from the inscribed ellipse outwards.
static double inland(Vec2 place) {
    const double x = 2 * place.x - 1, z = 2 * place.y - 1, u = scalar_max(1 - x * x - z * z, 0);
    return scalar_smoothstep(u);
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Terrain *terrain = input->values;
    if (relief_is_empty(&terrain->relief))
        return true;
    const Vec2 size = terrain->relief.size;
    const double per_metre = terrain->peaks / scalar_max(size.x, size.y);
    Levels levels = levels_create(size, terrain->resolution);
    const size_t count = levels_count(&levels);
    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < count; i++) {
        const Vec2 at = levels_place(&levels, i);
        const Vec2 point = {(at.x - 0.5) * size.x * per_metre, (at.y - 0.5) * size.y * per_metre};
        levels.values[i] = (float)elevation(terrain, point, 2 * terrain->peaks / terrain->resolution);
        lowest = scalar_min(lowest, levels.values[i]);
    }
    for (size_t i = 0; i < count; i++) {
        // Raising low ground less than high ground flattens the valley floors.
        const double above = levels.values[i] - lowest;
        levels.values[i] =
            (float)(above * sqrt(above) * scalar_lerp(1, inland(levels_place(&levels, i)), terrain->island));
        highest = scalar_max(highest, levels.values[i]);
    }
    for (size_t i = 0; highest > 0 && i < count; i++)
        levels.values[i] = (float)(levels.values[i] / highest);
    geometry->mesh = relief_mesh(&terrain->relief, &levels);
    return true;
}

const ShapeType SHAPE_TERRAIN = {
    .params = {"terrain", "Fractal mountains", PARAM_TABLE(Terrain, PARAMS), .check = relief_check},
    .build = build};
