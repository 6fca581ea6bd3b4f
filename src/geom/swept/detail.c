#include "geom/swept/detail.h"

double detail_tolerance(const Detail *detail, double size) {
    return scalar_max(detail->tolerance, 1e-5 * size) * detail->coarseness;
}

// A chord over the angle a strays r a^2 / 8 from its circle.
double detail_step(const Detail *detail, double radius) {
    return scalar_min(scalar_degrees(sqrt(8 * detail_tolerance(detail, 2 * radius) / radius)),
                      detail->degrees);
}

int detail_arc(const Detail *detail, double radius, double degrees, int segments) {
    if (segments > 0)
        return segments;
    const double per_turn = 4 * ceil(90 / detail_step(detail, radius));
    return (int)scalar_clamp(ceil(per_turn * fabs(degrees) / 360), 1, SWEPT_MAX_VERTICES);
}

Flattening detail_flattening(const Detail *detail, double size, int segments) {
    return (Flattening){detail_tolerance(detail, size), detail->degrees, segments, OUTLINE_MAX_POINTS};
}

bool detail_exceed(Detail *detail, const char *what, int limit, Complaint *complaint) {
    detail->exceeded = true;
    return param_complain(complaint, "",
                          "this needs more than the limit of %d %s; simplify it, split it up or set fewer "
                          "\"segments\"",
                          limit, what);
}

bool detail_build(MeshBuilder *build, const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    // Each step about halves the pieces along a curve. A circle keeps its 64 sides for as long as it can.
    static const struct {
        double coarseness, sides;
    } ATTEMPTS[] = {{1, 64}, {4, 64}, {16, 64}, {64, 64}, {256, 32}, {INFINITY, 16}};
    for (size_t i = 0; i < COUNT_OF(ATTEMPTS); i++) {
        Detail detail = {scalar_max(input->tolerance, 1e-30), ATTEMPTS[i].coarseness,
                         360 / ATTEMPTS[i].sides};
        if (build(input->values, &detail, &geometry->mesh, complaint))
            return true;
        mesh_free(&geometry->mesh);
        if (!detail.exceeded)
            break;
    }
    return false;
}
