#include "physics/elastic/surface.h"

#include "base/table.h"

bool surface_of(const Prop *prop, const char *key, Mesh *mesh, Complaint *complaint) {
    for (size_t i = 0; i < prop->piece_count; i++)
        if (prop->pieces[i].kind == COLLIDER_PLANE)
            return param_complain(complaint, key, "a plane has no end; use a quad or a disk");
    *mesh = prop_mesh(prop, 1);
    if (mesh_area(mesh) > 1e-12)
        return true;
    mesh_free(mesh);
    return param_complain(complaint, key, "this has no surface at the start; give it a shape with a size");
}

bool surface_changes(const Prop *prop) {
    for (size_t i = 0; i < prop->piece_count; i++)
        if (prop->pieces[i].frame.moves || (prop->pieces[i].shell && prop->pieces[i].shell->earlier))
            return true;
    return false;
}

bool surface_lost(const char *key, Error *error) {
    return error_input(
        error,
        "the triangles of its \"%s\" have changed; animate that with a transform, deformers or a "
        "skeleton, and not through its shape's own keys",
        key);
}

typedef struct Refiner {
    ARRAY(Float3) positions;
    ARRAY(Triangle) triangles;
    Edges *parents;
    Table middles;
    double longest;
    size_t most;
} Refiner;

static Float3 midway(Float3 a, Float3 b) {
    return (Float3){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2};
}

// Whether an edge is split depends on its ends alone, so both its triangles agree, even across a seam.
static void refine(Refiner *refiner, Triangle triangle) {
    int longest = 0;
    double lengths[3];
    for (int k = 0; k < 3; k++) {
        lengths[k] = vec3_distance(vec3_from_float(refiner->positions.items[triangle.corners[k]]),
                                   vec3_from_float(refiner->positions.items[triangle.corners[(k + 1) % 3]]));
        longest = lengths[k] > lengths[longest] ? k : longest;
    }
    if (lengths[longest] <= refiner->longest || refiner->triangles.count > refiner->most) {
        ARRAY_PUSH(refiner->triangles, triangle);
        return;
    }
    const uint32_t a = triangle.corners[longest], b = triangle.corners[(longest + 1) % 3];
    const Edge edge = {{a < b ? a : b, a < b ? b : a}};
    int *slot = table_slot(&refiner->middles, &edge, sizeof edge);
    if (*slot == TABLE_ABSENT) {
        const Float3 position = midway(refiner->positions.items[a], refiner->positions.items[b]);
        *slot = (int)refiner->positions.count;
        ARRAY_PUSH(refiner->positions, position);
        ARRAY_PUSH(*refiner->parents, edge);
    }
    const uint32_t middle = (uint32_t)*slot, tip = triangle.corners[(longest + 2) % 3];
    refine(refiner, (Triangle){{a, middle, tip}});
    refine(refiner, (Triangle){{middle, b, tip}});
}

bool surface_refine(Mesh *mesh, double longest, size_t most, Edges *parents) {
    const size_t first = mesh->vertex_count;
    // An edge of a few last digits could not be halved.
    const Bounds bounds = mesh_bounds(mesh, &(Affine){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
    longest = scalar_max(longest, 1e-6 * vec3_largest(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max))));
    Refiner refiner = {{mesh->positions, first, first}, .parents = parents, .longest = longest, .most = most};
    for (size_t i = 0; i < mesh->triangle_count; i++)
        refine(&refiner, mesh->triangles[i]);
    table_free(&refiner.middles);
    free(mesh->triangles);
    mesh->positions = refiner.positions.items;
    mesh->triangles = refiner.triangles.items;
    mesh->triangle_count = refiner.triangles.count;
    const size_t count = mesh->vertex_count = refiner.positions.count;
    mesh->source_count = mesh->source_count ? mesh->source_count : first;
    free(mesh->normals);
    mesh->normals = NULL;
    mesh->uvs = mesh->uvs ? memory_resize(mesh->uvs, count, sizeof *mesh->uvs) : NULL;
    mesh->colors = mesh->colors ? memory_resize(mesh->colors, count, sizeof *mesh->colors) : NULL;
    for (size_t i = first; i < count; i++) {
        const uint32_t a = parents->items[i - first].ends[0], b = parents->items[i - first].ends[1];
        if (mesh->uvs)
            mesh->uvs[i] =
                (Float2){(mesh->uvs[a].x + mesh->uvs[b].x) / 2, (mesh->uvs[a].y + mesh->uvs[b].y) / 2};
        if (mesh->colors)
            mesh->colors[i] = midway(mesh->colors[a], mesh->colors[b]);
    }
    return mesh->triangle_count <= most;
}

Vec3 anchor_blend(const Mesh *mesh, const Float3 *values, Anchor anchor) {
    const uint32_t *corners = mesh->triangles[anchor.triangle].corners;
    const Vec3 first = vec3_from_float(values[corners[0]]);
    const Vec3 partly = vec3_lerp(first, vec3_from_float(values[corners[1]]), anchor.u);
    return vec3_add_scaled(partly, vec3_sub(vec3_from_float(values[corners[2]]), first), anchor.v);
}

Affine anchor_frame(const Mesh *mesh, Anchor anchor) {
    Affine frame = affine_translation(anchor_blend(mesh, mesh->positions, anchor));
    const Vec3 face = mesh_face_vector(mesh, anchor.triangle);
    if (vec3_dot(face, face) > 0) {
        frame.y = vec3_normalize(face);
        frame.x = vec3_normalize(
            vec3_sub(mesh_corner(mesh, anchor.triangle, 1), mesh_corner(mesh, anchor.triangle, 0)));
        frame.z = vec3_cross(frame.x, frame.y);
    }
    return frame;
}
