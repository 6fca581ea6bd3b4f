// Flat regions, bounded by loops of straight edges that remember the tangents of the curves they came from.
// Points are Vec3 with z = 0, as flat curves give them.
#pragma once

#include "geom/swept/detail.h"

enum { OUTLINE_MAX_LOOPS = 10000 };

// At least 3 points. The last is joined to the first.
typedef struct Loop {
    uint32_t first, count;
    bool hole;
} Loop;

// Owns its arrays; zero is empty. In a tidy outline no loops cross, the inside is to the left of each edge,
// and each outer loop is followed by its holes. Those together are a piece.
typedef struct Outline {
    CurveSamples points;
    ARRAY(Loop) loops;
} Outline;

// Positive if `point` is left of the line from a to b.
static inline double flat_side(Vec3 a, Vec3 b, Vec3 point) {
    return (b.x - a.x) * (point.y - a.y) - (b.y - a.y) * (point.x - a.x);
}

static inline bool flat_equal(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y;
}

// A quarter turn counter-clockwise.
static inline Vec3 flat_left(Vec3 a) {
    return (Vec3){-a.y, a.x, 0};
}

// `turn` is the cosine and sine of the angle.
static inline Vec3 flat_rotate(Vec3 a, Vec3 turn) {
    return (Vec3){a.x * turn.x - a.y * turn.y, a.x * turn.y + a.y * turn.x, 0};
}

static inline Vec3 flat_direction(double degrees) {
    Vec3 direction = {0};
    scalar_sincos_degrees(degrees, &direction.y, &direction.x);
    return direction;
}

// These take and give positions in the outline's points.
static inline uint32_t loop_next(const Loop *loop, uint32_t index) {
    return index + 1 < loop->first + loop->count ? index + 1 : loop->first;
}

static inline uint32_t loop_previous(const Loop *loop, uint32_t index) {
    return (index > loop->first ? index : loop->first + loop->count) - 1;
}

void outline_free(Outline *outline);
// Where the points that belong to no loop yet begin.
size_t outline_loose_start(const Outline *outline);
// Adds a loose point, and a straight line to it from the one before.
void outline_line_to(Outline *outline, Vec3 position);
// Makes a loop of the loose points, with a straight line if their ends are apart. Too few are dropped.
void outline_close(Outline *outline);
void outline_append(Outline *outline, const Outline *other, size_t first_loop, size_t loop_count);
// The number of loops in the piece that starts with this one.
size_t outline_piece_size(const Outline *outline, size_t first_loop);

// Positive if it runs counter-clockwise.
double outline_loop_area(const Outline *outline, const Loop *loop);
double outline_loop_length(const Outline *outline, const Loop *loop);
Bounds outline_loop_bounds(const Outline *outline, const Loop *loop);
Bounds outline_bounds(const Outline *outline);
// The furthest that a point is from the origin.
double outline_reach(const Outline *outline);

// Each loop keeps its first point.
void outline_reverse(Outline *outline);
// Scales along each axis, by anything but 0, and then moves. A mirror leaves the loops running the other way.
void outline_transform(Outline *outline, Vec2 scale, Vec2 offset);
// A place on the edge between two points, with a tangent between theirs.
CurveSample outline_between(const CurveSample *from, const CurveSample *to, double share);
// Divides the edges of outlines that match point for point, until none is longer than `length`. Fails at
// OUTLINE_MAX_POINTS.
bool outlines_subdivide(Outline *outlines, size_t count, double length);
// Gives outlines that have the same number of loops matching points, for blending one into another. Fails at
// OUTLINE_MAX_POINTS, counting them all.
bool outlines_match(Outline *outlines, size_t count);
