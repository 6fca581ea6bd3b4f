#include "physics/shell.h"

#include "base/hash.h"
#include "geom/tessellate.h"

// How far the triangles of a curved shape may stray, as a share of its size.
static const double FINENESS = 5e-4;

void shell_triangle(const Shell *shell, uint32_t triangle, double share, Vec3 corners[3]) {
    for (int k = 0; k < 3; k++) {
        const uint32_t vertex = shell->mesh.triangles[triangle].corners[k];
        corners[k] = vec3_from_float(shell->mesh.positions[vertex]);
        if (shell->earlier && share < 1)
            corners[k] = vec3_lerp(vec3_from_float(shell->earlier[vertex]), corners[k], share);
    }
}

static void flip(Mesh *mesh) {
    for (Triangle *triangle = mesh->triangles; triangle < mesh->triangles + mesh->triangle_count; triangle++)
        *triangle = (Triangle){{triangle->corners[0], triangle->corners[2], triangle->corners[1]}};
}

Mesh shell_tessellate(const Geometry *geometry) {
    const Affine identity = affine_identity();
    const Bounds bounds =
        geometry->kind == GEOMETRY_MESH ? bounds_empty() : geometry_bounds(geometry, &identity);
    const double size = bounds_is_empty(bounds) ? 0 : vec3_largest(bounds_size(bounds));
    return geometry_tessellate(geometry, size > 0 ? FINENESS * size : INFINITY);
}

Mesh shell_mesh(const Mesh *unscaled, const Affine *frame_from_shape) {
    Mesh mesh = mesh_copy(unscaled);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
        mesh.positions[i] = vec3_to_float(affine_point(frame_from_shape, vec3_from_float(mesh.positions[i])));
        if (mesh.normals)
            mesh.normals[i] =
                vec3_to_float(affine_normal(frame_from_shape, vec3_from_float(mesh.normals[i])));
    }
    if (affine_determinant(frame_from_shape) < 0)
        flip(&mesh);
    return mesh;
}

static uint64_t hash_position(Float3 p) {
    const float canonical[] = {p.x + 0.0F, p.y + 0.0F, p.z + 0.0F}; // without negative zeros
    return hash_bytes(canonical, sizeof canonical);
}

// Each edge, by position, is run as often one way as the other if the hashes of the two ways cancel.
static bool is_closed(const Mesh *mesh) {
    uint64_t balance = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint64_t ends[3];
        for (int k = 0; k < 3; k++)
            ends[k] = hash_position(mesh->positions[mesh->triangles[i].corners[k]]);
        for (int k = 0; k < 3; k++)
            balance += hash_combine(ends[k], ends[(k + 1) % 3]) - hash_combine(ends[(k + 1) % 3], ends[k]);
    }
    return balance == 0;
}

// 1 for a closed mesh, -1 if it is inside out, and 0 for a sheet.
static int find_winding(const Mesh *mesh) {
    const double volume = mesh->triangle_count && is_closed(mesh) ? mesh_volume(mesh) : 0;
    return (volume > 0) - (volume < 0);
}

static Bounds triangle_box(const void *context, size_t triangle) {
    const Shell *shell = context;
    Bounds box = bounds_empty();
    for (int k = 0; k < 3; k++) {
        const uint32_t vertex = shell->mesh.triangles[triangle].corners[k];
        box = bounds_include(box, vec3_from_float(shell->mesh.positions[vertex]));
        if (shell->earlier)
            box = bounds_include(box, vec3_from_float(shell->earlier[vertex]));
    }
    return box;
}

static Vec3 find_box(const Shell *shell) {
    const Vec3 half = shell->bounds.max;
    const double volume = 8 * half.x * half.y * half.z;
    if (!shell->closed || shell->earlier || shell->mesh.triangle_count != 12 ||
        vec3_length(vec3_add(shell->bounds.min, half)) > 0 || mesh_volume(&shell->mesh) < volume * (1 - 1e-6))
        return vec3_all(0);
    return half;
}

static void index_triangles(KeptShell *kept, Pool *pool) {
    Shell *shell = &kept->shell;
    const bool set_aside = kept->first_tree.bvh.memory != NULL;
    if (shell->version == kept->first_version && shell->tree.bvh.memory) {
        if (set_aside) {
            box_tree_free(&shell->tree);
            shell->tree = kept->first_tree;
            kept->first_tree = (BoxTree){0};
        }
        box_tree_refit(&shell->tree, triangle_box, shell);
    } else {
        if (!set_aside) {
            kept->first_tree = shell->tree;
            shell->tree = (BoxTree){0};
        }
        box_tree_build(&shell->tree, shell->mesh.triangle_count, triangle_box, shell, pool);
    }
    shell->bounds = bounds_empty();
    shell->travel = 0;
    for (size_t i = 0; i < shell->mesh.vertex_count; i++) {
        shell->bounds = bounds_include(shell->bounds, vec3_from_float(shell->mesh.positions[i]));
        if (!shell->earlier)
            continue;
        shell->bounds = bounds_include(shell->bounds, vec3_from_float(shell->earlier[i]));
        shell->travel = scalar_max(shell->travel, vec3_distance(vec3_from_float(shell->earlier[i]),
                                                                vec3_from_float(shell->mesh.positions[i])));
    }
    kept->box = find_box(shell);
}

void shell_set(KeptShell *kept, Mesh mesh, Pool *pool) {
    Shell *shell = &kept->shell;
    const bool first = !shell->tree.bvh.memory;
    const uint64_t version =
        hash_combine(hash_bytes(mesh.triangles, mesh.triangle_count * sizeof(Triangle)), mesh.vertex_count);
    if (first)
        kept->first_version = version, kept->first_winding = find_winding(&mesh);
    const int winding = version == kept->first_version ? kept->first_winding : find_winding(&mesh);
    shell->closed = winding != 0;
    if (winding < 0)
        flip(&mesh);

    Float3 *earlier = shell->earlier;
    if (!earlier) {
        earlier = shell->mesh.positions;
        shell->mesh.positions = NULL;
    }
    if (first || version != shell->version || !mesh.vertex_count ||
        memcmp(earlier, mesh.positions, mesh.vertex_count * sizeof *earlier) == 0) { // NOLINT: bits suffice
        free(earlier);
        earlier = NULL;
    }
    mesh_free(&shell->mesh);
    shell->mesh = mesh;
    shell->earlier = earlier;
    shell->version = version;
    shell->revision++;
    index_triangles(kept, pool);
}

void shell_settle(KeptShell *kept, Pool *pool) {
    if (!kept->shell.earlier)
        return;
    free(kept->shell.earlier);
    kept->shell.earlier = NULL;
    index_triangles(kept, pool);
}

void shell_free(KeptShell *kept) {
    mesh_free(&kept->shell.mesh);
    free(kept->shell.earlier);
    box_tree_free(&kept->shell.tree);
    box_tree_free(&kept->first_tree);
    *kept = (KeptShell){0};
}

// Which way a triangle faces a ray from the origin along +z: 1, -1, or 0 if the ray misses. A ray through an
// edge or a corner counts as just beside it, on the same side for all triangles, so it crosses only one.
static int crossing(const Vec3 corners[3]) {
    int sides = 0;
    double depth = 0;
    for (int k = 0; k < 3; k++) {
        const Vec3 a = corners[(k + 1) % 3], b = corners[(k + 2) % 3];
        const double area = a.x * b.y - a.y * b.x;
        const double side = area != 0 ? area : a.y != b.y ? a.y - b.y : b.x - a.x;
        sides += (side > 0) - (side < 0);
        depth += area * corners[k].z;
    }
    return sides * depth > 0 ? sides / 3 : 0;
}

// The ray takes the shortest way across the bounds, on which it meets the fewest triangles.
bool shell_contains(const Shell *shell, Vec3 point, double share) {
    const Vec3 size = bounds_size(shell->bounds), far = vec3_max(point, shell->bounds.max);
    const int axis = size.x < size.y && size.x < size.z ? 0 : size.y < size.z ? 1 : 2;
    const Vec3 end = {axis == 0 ? far.x : point.x, axis == 1 ? far.y : point.y, axis == 2 ? far.z : point.z};
    BoxSearch search;
    box_search_start(&search, &shell->tree, (Bounds){point, end});
    int winding = 0;
    for (uint32_t triangle; box_search_next(&search, &triangle);) {
        Vec3 corners[3];
        shell_triangle(shell, triangle, share, corners);
        for (int k = 0; k < 3; k++) {
            const Vec3 offset = vec3_sub(corners[k], point);
            corners[k] = (Vec3){vec3_axis(offset, (axis + 1) % 3), vec3_axis(offset, (axis + 2) % 3),
                                vec3_axis(offset, axis)};
        }
        winding += crossing(corners);
    }
    return winding != 0;
}
