// A shape that finds for itself where lines cross its surface, in double precision and in its own space.
// Its functions run on many threads at once, and allocate nothing.
#pragma once

#include "geom/mesh.h"

// The points origin + t * direction. The direction has any length but zero.
typedef struct Line {
    Vec3 origin, direction;
} Line;

static inline Vec3 line_at(const Line *line, double t) {
    return vec3_add_scaled(line->origin, line->direction, t);
}

typedef struct Crossing {
    double t;
    bool entering;    // it goes against the outward normal
    uint32_t operand; // for a solid made of others, which the rest leave 0
    uint64_t face;    // whatever `describe` needs
} Crossing;

typedef struct SurfacePoint {
    Vec3 normal;         // outward, of any length but zero
    Vec3 shading_normal; // zero if it is the same
    Vec2 uv;
    Vec3 color; // multiplies the material's
    int piece;  // which material it has: see Operand
} SurfacePoint;

typedef struct SolidType {
    // Writes the first crossings with after < t <= before, in order and at most `room`, and returns how many.
    // Either limit may be infinite. A crossing's t does not depend on the limits, so a caller can go on from
    // the last one. On a closed solid they enter and leave in turn; a graze gives two or none.
    size_t (*cross)(const void *data, const Line *line, double after, double before, Crossing *crossings,
                    size_t room);
    // The point arrives white, and otherwise zero.
    void (*describe)(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point);
    // Optional: tight bounds after a transform.
    Bounds (*bounds)(const void *data, const Affine *transform);
    // Optional: a mesh that strays no further than `tolerance`. Without it, one is traced from crossings.
    Mesh (*mesh)(const void *data, double tolerance);
    void (*release)(void *data);
} SolidType;

typedef struct Solid {
    const SolidType *type;
    void *data;
    Bounds bounds;    // infinite on the sides where it is endless
    bool closed;      // it has an inside
    double precision; // how far from the surface a crossing may be, if more than a float's rounding
    bool convex;      // it is known to be; false is always safe
} Solid;
