// A box of samples, each at the centre of its cell, blended trilinearly.
#include "base/bytes.h"
#include "geom/fields/volume.h"
#include "shade/textures/node.h"

enum { FORMAT_UINT8, FORMAT_UINT16, FORMAT_FLOAT32 };

typedef struct Grid {
    const void *file; // a Text
    List values, dimensions;
    int format;
    Vec3 size;
} Grid;

static const Param PARAMS[] = {
    {PARAM(Grid, file, FILE, NULL, "Raw little-endian samples, in which x runs fastest, then y, then z"),
     .file = &RAW_FILE},
    {PARAM(Grid, values, LIST, NULL, "Samples in the same order, in place of a file"),
     RANGE(1, VOLUME_MAX_SAMPLES), ITEMS(NUMBER, NOT_NEGATIVE)},
    {PARAM(Grid, dimensions, LIST, NULL, "Samples along x, y and z"), RANGE(3, 3),
     ITEMS(INT, RANGE(1, VOLUME_MAX_SIDE)), .flags = PARAM_REQUIRED},
    {PARAM(Grid, format, ENUM, NULL,
           "The file's type of sample; uint8 unless given. Whole numbers run from 0 to 1"),
     CHOICES("uint8", "uint16", "float32")},
    {PARAM(Grid, size, VEC3, "1", "Full edge lengths of its box about the origin; outside that it is 0"),
     RANGE(1e-9, PARAM_LARGEST), .flags = PARAM_UNIFORM, .unit = "m"},
};

static double sample_at(const Grid *grid, size_t index) {
    if (!grid->file)
        return ((const double *)grid->values.items)[index];
    const uint8_t *bytes = (const uint8_t *)((const Text *)grid->file)->bytes;
    if (grid->format == FORMAT_UINT16)
        return bytes_little_16(bytes + 2 * index) * (1.0 / 65535);
    if (grid->format != FORMAT_FLOAT32)
        return bytes[index] * (1.0 / 255);
    return bytes_as_float(bytes_little_32(bytes + 4 * index));
}

static size_t sample_count(const Grid *grid) {
    const int *sides = grid->dimensions.items;
    return (size_t)sides[0] * (size_t)sides[1] * (size_t)sides[2];
}

static bool check(const void *values, Complaint *complaint) {
    const Grid *grid = values;
    const size_t count = sample_count(grid);
    if (!grid->file == !grid->values.count)
        return param_complain(complaint, "",
                              "a grid takes its samples from \"file\" or from \"values\"; give one of them");
    if (!grid->file && grid->format >= 0)
        return param_complain(complaint, "format", "this describes a raw \"file\"; add one, or remove it");
    if (!grid->file)
        return grid->values.count == count ||
               param_complain(complaint, "values",
                              "has %zu numbers, but \"dimensions\" makes %zu cells; give one for each",
                              grid->values.count, count);
    const size_t width = (size_t)1 << (grid->format < 0 ? 0 : grid->format),
                 length = ((const Text *)grid->file)->length;
    return length == count * width ||
           param_complain(
               complaint, "file",
               "has %zu bytes, but %zu samples of %zu bits make %zu; check \"dimensions\" and \"format\"",
               length, count, 8 * width, count * width);
}

// Not part of `check`, which runs for every frame when the size is animated. The node keeps the sound file.
static bool prepare(TextureNode *node, int frame, Complaint *complaint) {
    (void)frame;
    const Grid *grid = node->values;
    if (grid->format != FORMAT_FLOAT32 || node->kept == grid->file)
        return true;
    for (size_t i = 0, count = sample_count(grid); i < count; i++)
        if (!(fabs(sample_at(grid, i)) <= PARAM_LARGEST))
            return param_complain(complaint, "file",
                                  "sample %zu is %g; check that the file holds little-endian 32-bit floats",
                                  i, sample_at(grid, i));
    node->kept = (void *)grid->file;
    return true;
}

static Vec3 evaluate(const TextureNode *node, const Lookup *lookup) {
    const double slack = 1e-4; // so that the faces of a box of the same size count as inside
    const Grid *grid = node->values;
    const int *sides = grid->dimensions.items;
    const Vec3 position = node_site(node, lookup->point, 1).position;
    size_t first = 0, stride = 1, steps[3];
    double shares[3];
    for (int axis = 0; axis < 3; axis++) {
        const double unit = vec3_axis(position, axis) / vec3_axis(grid->size, axis);
        if (fabs(unit) > 0.5 + slack)
            return vec3_all(0);
        const double place = scalar_clamp((unit + 0.5) * sides[axis] - 0.5, 0, sides[axis] - 1);
        const int whole = (int)place;
        shares[axis] = place - whole;
        steps[axis] = whole + 1 < sides[axis] ? stride : 0;
        first += (size_t)whole * stride;
        stride *= (size_t)sides[axis];
    }
    double rows[4];
    for (size_t row = 0; row < 4; row++) {
        const size_t index = first + (row & 1) * steps[1] + (row >> 1) * steps[2];
        rows[row] = scalar_lerp(sample_at(grid, index), sample_at(grid, index + steps[0]), shares[0]);
    }
    return vec3_all(scalar_lerp(scalar_lerp(rows[0], rows[1], shares[1]),
                                scalar_lerp(rows[2], rows[3], shares[1]), shares[2]));
}

const TextureType TEXTURE_TYPE_GRID = {.params = {"grid",
                                                  "Numbers that fill a box, such as the density of smoke",
                                                  PARAM_TABLE(Grid, PARAMS), .check = check},
                                       .evaluate = evaluate,
                                       .prepare = prepare};
