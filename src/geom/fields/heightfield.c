// A surface whose heights come from a picture or from noise.
#include "geom/fields/relief.h"
#include "geom/fields/shapes.h"
#include "image/decode.h"
#include "math/noise.h"

enum { NOISE_RESOLUTION = 256 };

typedef struct Heightfield {
    Relief relief;
    const void *file; // a Picture
    int resolution, seed, octaves;
    double wavelength;
    Vec3 offset;
} Heightfield;

static const Param PARAMS[] = {
    {PARAM(Heightfield, file, FILE, NULL, "A picture of levels, black 0 and white 1; without it, noise"),
     .file = &PICTURE_FILE},
    RELIEF_PARAMS("2", "0.5"),
    {PARAM(Heightfield, resolution, INT, NULL,
           "Points along the longer side; unless given, one for each pixel, or 256 for noise"),
     RANGE(2, RELIEF_MAX_POINTS)},
    {PARAM(Heightfield, seed, INT, NULL, "Chooses the noise"), NOT_NEGATIVE},
    {PARAM(Heightfield, octaves, INT, NULL, "Layers of ever finer noise; 4 unless given"),
     RANGE(1, NOISE_MAX_OCTAVES)},
    {PARAM(Heightfield, wavelength, NUMBER, NULL,
           "The width of the largest bumps of noise; a third of the longer side unless given"),
     RANGE(1e-9, PARAM_LARGEST), .unit = "m"},
    {PARAM(Heightfield, offset, VEC3, NULL,
           "Where in the noise it lies: x and z scroll it, and y evolves it"),
     .unit = "m"},
};

static bool check(const void *values, Complaint *complaint) {
    const Heightfield *field = values;
    const Picture *picture = field->file;
    const char *of_noise = field->seed >= 0            ? "seed"
                           : field->octaves >= 0       ? "octaves"
                           : !isnan(field->wavelength) ? "wavelength"
                           : !isnan(field->offset.x)   ? "offset"
                                                       : NULL;
    if (picture && of_noise)
        return param_complain(complaint, of_noise,
                              "this is for noise, and \"file\" replaces that; remove one");
    if (picture && field->resolution < 0 &&
        (picture->width > RELIEF_MAX_POINTS || picture->height > RELIEF_MAX_POINTS))
        return param_complain(
            complaint, "file",
            "the picture is %dx%d, but a side can have at most %d points; add \"resolution\"", picture->width,
            picture->height, RELIEF_MAX_POINTS);
    return relief_check(values, complaint);
}

// Blends the four nearest pixels. The centres of the outer ones lie on the edge.
static double level_between_pixels(const Picture *picture, Vec2 place) {
    const double x = place.x * (picture->width - 1), y = place.y * (picture->height - 1);
    const int left = (int)x, right = (int)ceil(x), top = (int)y, bottom = (int)ceil(y);
    return scalar_lerp(
        scalar_lerp(picture_level(picture, left, top), picture_level(picture, right, top), x - left),
        scalar_lerp(picture_level(picture, left, bottom), picture_level(picture, right, bottom), x - left),
        y - top);
}

static Levels levels_of_picture(const Picture *picture, int resolution) {
    const Vec2 spans = {scalar_max(picture->width - 1, 1), scalar_max(picture->height - 1, 1)};
    Levels levels = levels_create(spans, resolution > 0 ? resolution : (int)scalar_max(spans.x, spans.y) + 1);
    for (size_t i = 0; i < levels_count(&levels); i++)
        levels.values[i] = (float)level_between_pixels(picture, levels_place(&levels, i));
    return levels;
}

static Levels levels_of_noise(const Heightfield *field) {
    const Vec2 size = field->relief.size;
    const Fractal fractal = {field->seed < 0 ? 0 : (uint32_t)field->seed,
                             field->octaves < 0 ? 4 : field->octaves, .lacunarity = 2, .gain = 0.5};
    const double wavelength = scalar_or(field->wavelength, scalar_max(size.x, size.y) / 3);
    const Vec3 offset = isnan(field->offset.x) ? vec3_all(0) : field->offset;
    Levels levels = levels_create(size, field->resolution > 0 ? field->resolution : NOISE_RESOLUTION);
    for (size_t i = 0; i < levels_count(&levels); i++) {
        const Vec2 at = levels_place(&levels, i);
        const Vec3 point = vec3_add(offset, (Vec3){(at.x - 0.5) * size.x, 0, (at.y - 0.5) * size.y});
        // Noise seldom passes half its range. This curve spreads that half, and still keeps within 0 and 1.
        const double value = noise_fractal(&fractal, vec3_scale(point, 1 / wavelength));
        levels.values[i] = (float)(0.5 + value / (1 + value * value));
    }
    return levels;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const Heightfield *field = input->values;
    if (relief_is_empty(&field->relief))
        return true;
    Levels levels = field->file ? levels_of_picture(field->file, field->resolution) : levels_of_noise(field);
    for (size_t i = 0; i < levels_count(&levels); i++) {
        const double level = levels.values[i];
        if (fabs(level) > PARAM_LARGEST) {
            free(levels.values);
            return param_complain(complaint, "file", "the picture holds a level of %g; keep them within %g",
                                  level, PARAM_LARGEST);
        }
    }
    geometry->mesh = relief_mesh(&field->relief, &levels);
    return true;
}

const ShapeType SHAPE_HEIGHTFIELD = {.params = {"heightfield", "A surface raised by a picture or by noise",
                                                PARAM_TABLE(Heightfield, PARAMS), .check = check},
                                     .build = build};
