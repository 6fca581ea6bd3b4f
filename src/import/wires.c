#include "import/wires.h"

static void shape_rod(Mesh *mesh, uint32_t first, double radius) {
    Float3 *corners = mesh->positions + first;
    const Vec3 axis = vec3_normalize(vec3_sub(vec3_from_float(corners[3]), vec3_from_float(corners[0])));
    if (vec3_length(axis) == 0)
        return;
    const Vec3 side = vec3_perpendicular(axis), other = vec3_cross(axis, side);
    for (uint32_t i = 0; i < 3; i++) {
        double sine, cosine;
        scalar_sincos_degrees(120.0 * i, &sine, &cosine);
        const Vec3 outward = vec3_add_scaled(vec3_scale(side, cosine), other, sine);
        for (uint32_t k = i; k < WIRE_VERTICES; k += 3)
            corners[k] = vec3_to_float(vec3_add_scaled(vec3_from_float(corners[k]), outward, radius));
        const uint32_t a = first + i, b = first + (i + 1) % 3;
        mesh->triangles[mesh->triangle_count++] = (Triangle){{a, b, b + 3}};
        mesh->triangles[mesh->triangle_count++] = (Triangle){{a, b + 3, a + 3}};
    }
}

void wires_make(Primitive *primitive, const uint32_t *ends, size_t line_count) {
    const double radius_share = 1e-3;
    const size_t count = line_count * WIRE_VERTICES;
    uint32_t *sources = memory_zeroed(count, sizeof *sources);
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < count; i++) {
        sources[i] = ends[i / 3];
        bounds = bounds_include(bounds, vec3_from_float(primitive->mesh.positions[sources[i]]));
    }
    Primitive rods = primitive_gather(primitive, sources, count);
    free(rods.mesh.normals);
    rods.mesh.normals = NULL;
    rods.mesh.triangles = memory_zeroed(line_count, WIRE_TRIANGLES * sizeof(Triangle));
    for (size_t i = 0; i < count; i += WIRE_VERTICES)
        shape_rod(&rods.mesh, (uint32_t)i, radius_share * vec3_largest(bounds_size(bounds)));
    free(sources);
    primitive_free(primitive);
    *primitive = rods;
}
