// The kinds of curve that a scene can name, for use through PARAM_VARIANT.
#pragma once

#include "base/param.h"
#include "math/curve.h"

enum { CURVE_MAX_POINTS = 65536, CURVE_MAX_SEGMENTS = 4096 };

// The values of every kind. Those that a kind has no key for are zero.
typedef struct CurveValues {
    List points, tangents; // Vec3, or Vec2 in the flat form
    List knots, weights;   // doubles
    double tension;
    int degree;
    int segments; // of the flat form, for whoever flattens it
    bool closed;
} CurveValues;

// In space, where a level circle is a kind too. A plain list of points is a polyline.
extern const ParamFamily CURVE_FAMILY;

// The same kinds in the plane, for families of flat outlines to list among their own.
#define CURVE_KINDS(X)                                                                                       \
    X(POLYLINE) X(BEZIER) X(HERMITE) X(CATMULL_ROM) X(CARDINAL) X(NATURAL) X(BSPLINE) X(NURBS)
#define DECLARE_FLAT_CURVE(kind) extern const ParamType FLAT_CURVE_##kind;
CURVE_KINDS(DECLARE_FLAT_CURVE)

bool curve_is_type(const ParamType *type);
// From either form. A complaint is at a key of the curve, and leaves nothing to free.
bool curve_build(Variant variant, Curve *curve, Complaint *complaint);
