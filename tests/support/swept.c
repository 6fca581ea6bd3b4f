#include "swept.h"

#include "expect.h"
#include "geom/shape.h"
#include "studio.h"
#include "topology.h"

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

void swept_expect_solid(const Mesh *mesh) {
    assert_true(mesh->triangle_count > 0);
    assert_int_equal(topology_open_edges(mesh), 0);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        expect_near(vec3_length(vec3_from_float(mesh->normals[i])), 1, 1e-6);
        expect_between(mesh->uvs[i].x, -1e-6, 1 + 1e-6);
        expect_between(mesh->uvs[i].y, -1e-6, 1 + 1e-6);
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
