// What the exact shapes share. A form is a shape of about unit size at the origin. It sees only lines that
// start at their nearest point to the origin and have unit speed, so its arithmetic is the same at any scale
// and from any distance.
#pragma once

#include "geom/exact/clip.h"
#include "geom/geometry.h"
#include "geom/uv.h"

enum { FORM_MAX_ROOTS = 16 };

// Faces below FACE_CURVED are a Clip's flat ones.
enum { FACE_BOTTOM = 2, FACE_TOP = 3, FACE_CURVED = 6 };

typedef struct Root {
    double t;
    bool entering;
    int face;
} Root;

typedef struct Roots {
    double after, before; // roots outside these may be left out
    double enough;        // the caller wants only the first root beyond this
    int count;
    Root items[FORM_MAX_ROOTS];
} Roots;

typedef struct Form {
    // Adds roots in order.
    void (*solve)(const void *shape, const Line *line, Roots *roots);
    // Sets the normal and UV on a curved face, if it has any.
    void (*describe)(const void *shape, Vec3 at, int face, SurfacePoint *point);
    // The most that dot(direction, p) reaches on the shape.
    double (*support)(const void *shape, Vec3 direction);
    // Optional. It is the scaled shape's, and `scale` is given for that.
    Mesh (*mesh)(const void *shape, Vec3 scale, double tolerance);
    size_t size;
    bool open;
    bool (*is_convex)(const void *shape); // optional
} Form;

// Copies the shape. Each scale must be above 0.
Solid form_solid(const Form *form, const void *shape, Vec3 scale);
// Leaves the geometry empty if the shape is, or if a scale is 0. Returns true, for a `build` to end with.
bool form_build(const Form *form, const void *shape, Vec3 scale, Geometry *geometry);

// For forms whose roots are costly. They should stop once they are past `before`, which this may lower.
static inline void roots_add(Roots *roots, Root root) {
    roots->items[roots->count++] = root;
    if (root.t > roots->enough) // but for one so near that the two may cancel
        roots->before = scalar_min(roots->before, root.t + 1e-6);
}

static inline void roots_add_span(Roots *roots, Clip span) {
    if (!(span.from < span.to))
        return;
    roots->items[roots->count++] = (Root){span.from, true, span.from_face};
    roots->items[roots->count++] = (Root){span.to, false, span.to_face};
}

// Adds the parts of the clip where a t^2 + 2 half_b t + c is negative.
void roots_add_quadric(Roots *roots, double a, double half_b, double c, Clip clip);

// Of unit length. Where the surface has no normal, as at a tip, it faces along the line.
Vec3 normal_or_facing(Vec3 normal, const Line *line, const Crossing *crossing);
