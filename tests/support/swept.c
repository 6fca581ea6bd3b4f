#include "swept.h"

#include "base/table.h"
#include "expect.h"
#include "geom/shape.h"
#include "studio.h"

__attribute__((format(printf, 2, 0))) static Mesh build(double tolerance, const char *object,
                                                        va_list arguments) {
    Text json = {0};
    text_vprintf(&json, object, arguments);
    // From this far, the mesh that opening the scene builds is a coarse one.
    Studio *studio = studio_open("{'image': {'width': 4, 'height': 4}, 'camera': {'position': [0, 0, 1000]},"
                                 " 'objects': [{'name': 'it', %s]}",
                                 json.bytes + 1);
    text_free(&json);
    const Entity *entity = studio->scene.nodes.items[studio_node(studio, "it")].entity;
    Geometry geometry = {0};
    Complaint complaint;
    if (!((const ShapeType *)entity->type)
             ->build(&(ShapeInput){entity->own.values, tolerance}, &geometry, &complaint))
        fail_msg("%s", complaint.error.message);
    studio_close(studio);
    return geometry.mesh;
}

Mesh swept_mesh(double tolerance, const char *object, ...) {
    va_list arguments;
    va_start(arguments, object);
    const Mesh mesh = build(tolerance, object, arguments);
    va_end(arguments);
    return mesh;
}

const char *swept_mistakes(const char *object) {
    return studio_mistakes("{'objects': [%s]}", object);
}

size_t swept_open_edges(const Mesh *mesh) {
    Table places = {0}, edges = {0};
    int *welded = memory_zeroed(mesh->vertex_count, sizeof *welded);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        int *slot = table_slot(&places, &mesh->positions[i], sizeof(Float3));
        welded[i] = *slot = *slot == TABLE_ABSENT ? (int)i : *slot;
    }
    size_t open = 0;
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i / 3].corners;
        const int from = welded[corners[i % 3]], to = welded[corners[(i + 1) % 3]];
        const int key[] = {from < to ? from : to, from < to ? to : from};
        int *balance = table_slot(&edges, key, sizeof key);
        open -= abs(*balance - TABLE_ABSENT);
        *balance += from < to ? 1 : -1;
        open += abs(*balance - TABLE_ABSENT);
    }
    table_free(&places);
    table_free(&edges);
    free(welded);
    return open;
}

void swept_expect_solid(const Mesh *mesh) {
    assert_true(mesh->triangle_count > 0);
    assert_int_equal(swept_open_edges(mesh), 0);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        expect_near(vec3_length(vec3_from_float(mesh->normals[i])), 1, 1e-6);
        expect_between(scalar_min(mesh->uvs[i].x, mesh->uvs[i].y), -1e-6, 1 + 1e-6);
    }
    double backward = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const Vec3 face = mesh_face_vector(mesh, i);
        for (int k = 0; k < 3; k++)
            if (vec3_dot(face, vec3_from_float(mesh->normals[mesh->triangles[i].corners[k]])) < 0)
                backward += vec3_length(face);
    }
    expect_between(backward / mesh_area(mesh), 0, 1e-5);
}

double swept_volume(double tolerance, const char *object, ...) {
    va_list arguments;
    va_start(arguments, object);
    Mesh mesh = build(tolerance, object, arguments);
    va_end(arguments);
    swept_expect_solid(&mesh);
    const double volume = mesh_volume(&mesh);
    mesh_free(&mesh);
    return volume;
}

Bounds swept_bounds(const char *object, ...) {
    va_list arguments;
    va_start(arguments, object);
    Mesh mesh = build(INFINITY, object, arguments);
    va_end(arguments);
    const Affine identity = affine_identity();
    const Bounds bounds = mesh_bounds(&mesh, &identity);
    mesh_free(&mesh);
    return bounds;
}
