#include "physics/strands/spline.h"

void spline_sample(const Elastic *elastic, size_t first, size_t count, double share, Vec3 *samples,
                   size_t sample_count) {
    for (size_t i = 0; i < sample_count; i++) {
        const double place = (double)(i * (count - 1)) / (double)(sample_count - 1);
        const size_t span = i + 1 < sample_count ? (size_t)place : count - 2;
        const double t = place - (double)span;
        const Vec3 from = elastic_position(elastic, first + span, share);
        const Vec3 chord = vec3_sub(elastic_position(elastic, first + span + 1, share), from);
        const Vec3 before =
            span > 0 ? vec3_sub(from, elastic_position(elastic, first + span - 1, share)) : chord;
        const Vec3 after = span + 2 < count ? vec3_sub(elastic_position(elastic, first + span + 2, share),
                                                       vec3_add(from, chord))
                                            : chord;
        const Vec3 bulge = vec3_lerp(vec3_sub(before, chord), vec3_sub(chord, after), t);
        samples[i] = vec3_add_scaled(vec3_add_scaled(from, chord, t), bulge, t * (1 - t) / 2);
    }
}

void spline_allocate(Geometry *geometry, size_t curves, size_t vertices_each) {
    geometry->kind = GEOMETRY_POINTS;
    geometry->mesh.vertex_count = curves * vertices_each;
    geometry->mesh.positions = memory_zeroed(geometry->mesh.vertex_count, sizeof(Float3));
    geometry->mesh.uvs = memory_zeroed(geometry->mesh.vertex_count, sizeof(Float2));
    geometry->segments = memory_zeroed(curves * (vertices_each - 1), sizeof *geometry->segments);
    for (size_t curve = 0; curve < curves; curve++)
        for (size_t i = 0; i + 1 < vertices_each; i++)
            geometry->segments[geometry->segment_count++] = (uint32_t)(curve * vertices_each + i);
}
