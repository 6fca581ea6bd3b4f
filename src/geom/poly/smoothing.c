#include "geom/poly/smoothing.h"

#include "geom/normals.h"

bool smoothing_is_asked(const Smoothing *smoothing) {
    return smoothing->subdivide || !isnan(smoothing->sharp_angle) || !isnan(smoothing->crease_angle);
}

bool smoothing_apply(const Smoothing *smoothing, double usual_crease, bool shaded, const Mesh *cage,
                     const Faces *faces, Mesh *mesh, Complaint *complaint) {
    const double sharp = !isnan(smoothing->sharp_angle) ? smoothing->sharp_angle
                         : smoothing->subdivide         ? 180
                                                        : usual_crease;
    const double crease = scalar_or(smoothing->crease_angle, sharp);
    Error error;
    if (!smoothing->subdivide) {
        Mesh bare = *cage;
        bare.normals = NULL;
        *mesh = mesh_copy(&bare);
    } else if (!subdivide_mesh(cage, faces, smoothing->subdivide, sharp, mesh, &error)) {
        return param_complain(complaint, "subdivide", "%s", error.message);
    }
    return !shaded || crease == 0 || normals_generate(mesh, crease, &error) ||
           param_complain(complaint, "", "%s", error.message);
}
