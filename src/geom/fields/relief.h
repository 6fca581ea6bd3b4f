// What height fields and terrains share: the mesh over a grid of heights.
#pragma once

#include "geom/fields/ramp.h"
#include "geom/geometry.h"

enum { RELIEF_MAX_POINTS = 4097 }; // along a side

typedef struct Relief {
    Vec2 size;
    double height, base;
    List colors;
    Vec3 cliff_color;
    double cliff_angle;
} Relief;

// The table entries, for a struct that starts with a Relief. The defaults are JSON.
// clang-format off
#define RELIEF_PARAMS(size_, height_) \
    {PARAM(Relief, size, VEC2, size_, "Full lengths along x and z"), NOT_NEGATIVE, .flags = PARAM_UNIFORM, \
     .unit = "m"}, \
    {PARAM(Relief, height, NUMBER, height_, "How far level 1 is above level 0, which is at y = 0"), \
     NOT_NEGATIVE, .unit = "m"}, \
    {PARAM(Relief, base, NUMBER, "0", "The thickness of a block below that closes it; 0 leaves it open"), \
     NOT_NEGATIVE, .unit = "m"}, \
    {PARAM(Relief, colors, LIST, NULL, "Colours by level, from 0 to 1"), RAMP_ITEMS}, \
    {PARAM(Relief, cliff_color, COLOR, NULL, "A colour for steep ground and for the base")}, \
    {PARAM(Relief, cliff_angle, NUMBER, "45", "The slope at which half of the cliff colour shows"), \
     RANGE(0, 90), .unit = "degrees"}
// clang-format on

// By rows from -Z, with at least 2 points each way.
typedef struct Levels {
    int columns, rows;
    float *values;
} Levels;

// Zeroed, in about square cells, with `resolution` points along the longer side of `extent`.
Levels levels_create(Vec2 extent, int resolution);
// Where a point is, from 0 to 1 along x and z.
Vec2 levels_place(const Levels *levels, size_t index);

static inline size_t levels_count(const Levels *levels) {
    return (size_t)levels->columns * (size_t)levels->rows;
}

// The `check` of any such struct.
bool relief_check(const void *values, Complaint *complaint);
bool relief_is_empty(const Relief *relief);
// Frees the levels. The grid's points are the first vertices, in its order.
Mesh relief_mesh(const Relief *relief, Levels *levels);
