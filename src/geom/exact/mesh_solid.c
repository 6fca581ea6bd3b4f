#include "geom/exact/mesh_solid.h"

#include "accel/leaf.h"
#include "accel/part.h"
#include "accel/walk.h"
#include "base/hash.h"
#include "geom/exact/compound.h"
#include "geom/exact/form.h"
#include "geom/tessellate.h"

typedef struct MeshSolid {
    Compound compound;
    Bvh bvh;
    Geometry geometry; // borrowed
} MeshSolid;

// Shears space so that the line runs along z through (0, 0), with z equal to t (Woop, Benthin and Wald,
// "Watertight Ray/Triangle Intersection", 2013). A vertex lands on the same point for all its triangles.
typedef struct Shear {
    int x, y, z;
    double origin[3], x_per_z, y_per_z, t_per_z;
} Shear;

static Shear shear_along(const Line *line) {
    const Vec3 d = line->direction, size = vec3_abs(d);
    int z = size.x > size.y && size.x > size.z ? 0 : size.y > size.z ? 1 : 2;
    double t_per_z = 1 / vec3_axis(d, z);
    int x = (z + (t_per_z < 0 ? 2 : 1)) % 3, y = 3 - x - z; // keeps the handedness
    return (Shear){x,
                   y,
                   z,
                   {line->origin.x, line->origin.y, line->origin.z},
                   vec3_axis(d, x) * t_per_z,
                   vec3_axis(d, y) * t_per_z,
                   t_per_z};
}

static inline Vec3 sheared(const Shear *shear, const TriangleLeaf *leaf, int corner, int slot) {
    double z = leaf->corners[shear->z][corner][slot] - shear->origin[shear->z];
    return (Vec3){leaf->corners[shear->x][corner][slot] - shear->origin[shear->x] - shear->x_per_z * z,
                  leaf->corners[shear->y][corner][slot] - shear->origin[shear->y] - shear->y_per_z * z,
                  z * shear->t_per_z};
}

static inline double edge_area(Vec3 a, Vec3 b) {
    return a.x * b.y - a.y * b.x;
}

// The side of an edge that the line is on, exactly. A line on the edge is taken to be moved a hair along x
// and far less along y, so it falls in just one of the triangles that share an edge or a vertex.
static int edge_side(Vec3 a, Vec3 b) {
    double side = edge_area(a, b);
    if (side == 0)
        side = fma(a.x, b.y, -(a.x * b.y)) - fma(a.y, b.x, -(a.y * b.x));
    if (side == 0)
        side = a.y != b.y ? a.y - b.y : b.x - a.x;
    return (side > 0) - (side < 0);
}

static void gather_leaf(const TriangleLeaf *leaf, const Shear *shear, Gathering *gathering) {
    for (int slot = 0; slot < BVH_WIDTH && leaf->ids.primitive[slot] >= 0; slot++) {
        Vec3 a = sheared(shear, leaf, 0, slot), b = sheared(shear, leaf, 1, slot),
             c = sheared(shear, leaf, 2, slot);
        Vec3 weights = {edge_area(b, c), edge_area(c, a), edge_area(a, b)};
        if (vec3_largest(weights) * vec3_largest(vec3_scale(weights, -1)) > 0)
            continue; // the signs differ
        int side = edge_side(a, b);
        if (!side || side != edge_side(b, c) || side != edge_side(c, a))
            continue;
        double sum = weights.x + weights.y + weights.z;
        double t = sum == 0 ? a.z : a.z + (weights.y * (b.z - a.z) + weights.z * (c.z - a.z)) / sum;
        uint32_t triangle = (uint32_t)leaf->ids.primitive[slot];
        gathering_add(gathering, &(Event){{t, side < 0, 0, triangle}, triangle});
    }
}

static void gather_triangles(const void *data, const Line *line, Gathering *gathering) {
    const MeshSolid *solid = data;
    const Shear shear = shear_along(line);
    Walk walk;
    walk_start(&walk, &solid->bvh, line->origin, line->direction);
    // The winding number needs every face behind the start too.
    for (BvhRef leaf; (leaf = walk_next(&walk, -INFINITY, gathering->until.t)) != BVH_END;)
        gather_leaf((const TriangleLeaf *)(solid->bvh.memory + bvh_offset(leaf)), &shear, gathering);
}

static Vec3 blend(const Float3 *values, const uint32_t *corners, Vec3 weights) {
    Affine columns = {vec3_from_float(values[corners[0]]), vec3_from_float(values[corners[1]]),
                      vec3_from_float(values[corners[2]])};
    return affine_vector(&columns, weights);
}

static void describe_triangle(const void *data, const Line *line, const Crossing *crossing,
                              SurfacePoint *point) {
    const Mesh *mesh = &((const MeshSolid *)data)->geometry.mesh;
    const uint32_t *corners = mesh->triangles[crossing->face].corners;
    Vec3 first = mesh_corner(mesh, crossing->face, 0), face = mesh_face_vector(mesh, crossing->face);
    Vec3 offset = vec3_sub(line_at(line, crossing->t), first);
    double square = vec3_dot(face, face);
    Vec3 to_second = vec3_sub(mesh_corner(mesh, crossing->face, 1), first);
    Vec3 to_third = vec3_sub(mesh_corner(mesh, crossing->face, 2), first);
    double u = scalar_clamp(vec3_dot(vec3_cross(offset, to_third), face) / square, 0, 1);
    double v = scalar_clamp(vec3_dot(vec3_cross(to_second, offset), face) / square, 0, 1 - u);
    Vec3 weights = {1 - u - v, u, v};

    Vec3 normal = vec3_normalize(square > 0 ? face : line->direction);
    point->normal =
        vec3_scale(normal, (vec3_dot(normal, line->direction) < 0) == crossing->entering ? 1 : -1);
    if (mesh->normals) {
        Vec3 smooth = blend(mesh->normals, corners, weights);
        point->shading_normal = vec3_scale(smooth, vec3_dot(smooth, point->normal) < 0 ? -1 : 1);
    }
    if (mesh->colors)
        point->color = blend(mesh->colors, corners, weights);
    for (int corner = 0; mesh->uvs && corner < 3; corner++) {
        point->uv.x += vec3_axis(weights, corner) * mesh->uvs[corners[corner]].x;
        point->uv.y += vec3_axis(weights, corner) * mesh->uvs[corners[corner]].y;
    }
}

static Bounds triangle_bounds(const void *data, const Affine *transform) {
    return mesh_bounds(&((const MeshSolid *)data)->geometry.mesh, transform);
}

static Mesh tessellate(const void *data, double tolerance) {
    return geometry_tessellate(&((const MeshSolid *)data)->geometry, tolerance);
}

static void release(void *data) {
    bvh_free(&((MeshSolid *)data)->bvh);
    free(data);
}

static const SolidType MESH_TYPE = {compound_cross, describe_triangle, triangle_bounds, tessellate, release};

// Edges are matched by the positions of their ends, since creases and seams repeat vertices.
static uint64_t corner_hash(const Mesh *mesh, size_t triangle, int corner) {
    Float3 position = mesh->positions[mesh->triangles[triangle].corners[corner]];
    const float unsigned_zeros[] = {position.x + 0.0F, position.y + 0.0F, position.z + 0.0F};
    return hash_bytes(unsigned_zeros, sizeof unsigned_zeros);
}

// The same from either end, and 0 for an edge of no length.
static uint64_t edge_hash(uint64_t from, uint64_t to) {
    return from == to ? 0 : hash_mix(from + to);
}

enum { EDGE_BUCKETS = 1024 };

// Sums of hashes in which matched edges cancel. They take no memory, however large the mesh.
typedef struct EdgeSums {
    uint64_t directed, unpaired[EDGE_BUCKETS];
} EdgeSums;

static void sum_edges(const Mesh *mesh, EdgeSums *sums) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint64_t ends[] = {corner_hash(mesh, i, 0), corner_hash(mesh, i, 1), corner_hash(mesh, i, 2)};
        for (int corner = 0; corner < 3; corner++) {
            uint64_t from = ends[corner], to = ends[(corner + 1) % 3], hash = edge_hash(from, to);
            sums->directed += from < to ? hash : 0 - hash;
            sums->unpaired[hash % EDGE_BUCKETS] ^= hash;
        }
    }
}

#define HOW_TO_CLOSE "fill its holes and merge vertices that should coincide, or use a closed shape"

static bool report_open_edge(const Mesh *mesh, const EdgeSums *sums, Error *error) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        for (int corner = 0; corner < 3; corner++) {
            uint64_t hash = edge_hash(corner_hash(mesh, i, corner), corner_hash(mesh, i, (corner + 1) % 3));
            if (!hash || sums->unpaired[hash % EDGE_BUCKETS] != hash)
                continue;
            Vec3 a = mesh_corner(mesh, i, corner), b = mesh_corner(mesh, i, (corner + 1) % 3);
            return error_input(error,
                               "the mesh is open along the edge from [%g, %g, %g] to [%g, %g, %g], so it has "
                               "no inside; " HOW_TO_CLOSE,
                               a.x, a.y, a.z, b.x, b.y, b.z);
        }
    }
    return error_input(error, "the mesh is open along many edges, so it has no inside; " HOW_TO_CLOSE);
}

// Whether no face has vertices on both sides of it, beyond their rounding. Large meshes are not tried.
static bool is_convex(const Mesh *mesh, Bounds bounds) {
    enum { MOST_PAIRS = 100000 };
    const double rounding = 2e-7 * vec3_largest(bounds_size(bounds));
    if (mesh->triangle_count * mesh->vertex_count > MOST_PAIRS)
        return false;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const Vec3 normal = vec3_normalize(mesh_face_vector(mesh, i)), corner = mesh_corner(mesh, i, 0);
        bool above = false, below = false;
        for (size_t k = 0; k < mesh->vertex_count; k++) {
            const double height = vec3_dot(vec3_sub(vec3_from_float(mesh->positions[k]), corner), normal);
            above |= height > rounding;
            below |= height < -rounding;
        }
        if (above && below)
            return false;
    }
    return true;
}

static Solid finish(MeshSolid *data, const SolidType *type) {
    const Affine identity = affine_identity();
    data->compound.solid = (Solid){type, data, type->bounds(data, &identity), .closed = true};
    data->compound.margin = solid_margin(&data->compound.solid);
    return data->compound.solid;
}

bool solid_of_mesh(const Mesh *mesh, Solid *solid, Error *error) {
    EdgeSums sums = {0};
    sum_edges(mesh, &sums);
    for (int bucket = 0; bucket < EDGE_BUCKETS; bucket++)
        if (sums.unpaired[bucket])
            return report_open_edge(mesh, &sums, error);

    MeshSolid *data = memory_zeroed(1, sizeof *data);
    data->compound =
        (Compound){.gather = gather_triangles, .rule = sums.directed ? INSIDE_ODD : INSIDE_NONZERO};
    data->geometry.mesh = *mesh;
    data->bvh =
        part_of_triangles(mesh->positions, (const uint32_t *)mesh->triangles, mesh->triangle_count, NULL).bvh;
    *solid = finish(data, &MESH_TYPE);
    solid->convex = is_convex(mesh, solid->bounds);
    return true;
}

static double ball_radius(const Geometry *points, size_t ball) {
    return points->radii ? points->radii[ball] : points->radius;
}

static void gather_balls(const void *data, const Line *line, Gathering *gathering) {
    const MeshSolid *solid = data;
    const double per_square = 1 / vec3_dot(line->direction, line->direction);
    Walk walk;
    walk_start(&walk, &solid->bvh, line->origin, line->direction);
    for (BvhRef leaf; (leaf = walk_next(&walk, gathering->after, gathering->until.t)) != BVH_END;) {
        uint32_t ball = walk_item(leaf);
        Vec3 offset = vec3_sub(line->origin, vec3_from_float(solid->geometry.mesh.positions[ball]));
        double middle = -vec3_dot(offset, line->direction) * per_square;
        double radius = ball_radius(&solid->geometry, ball);
        Vec3 nearest = vec3_add_scaled(offset, line->direction, middle);
        double half = sqrt(scalar_max((radius * radius - vec3_dot(nearest, nearest)) * per_square, 0));
        if (!(middle - half < middle + half))
            continue;
        gathering_add(gathering, &(Event){{middle - half, true, 0, ball}, ball});
        gathering_add(gathering, &(Event){{middle + half, false, 0, ball}, ball});
    }
}

static void describe_ball(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point) {
    const Mesh *mesh = &((const MeshSolid *)data)->geometry.mesh;
    Vec3 outward = vec3_sub(line_at(line, crossing->t), vec3_from_float(mesh->positions[crossing->face]));
    point->normal = normal_or_facing(outward, line, crossing);
    point->uv = uv_on_globe(point->normal);
    if (mesh->colors)
        point->color = vec3_from_float(mesh->colors[crossing->face]);
}

static Bounds ball_bounds(const void *data, const Affine *transform) {
    const Geometry *points = &((const MeshSolid *)data)->geometry;
    const Affine linear = {transform->x, transform->y, transform->z};
    const Vec3 reach = affine_sphere_bounds(&linear, 1).max;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < points->mesh.vertex_count; i++) {
        Vec3 center = affine_point(transform, vec3_from_float(points->mesh.positions[i]));
        bounds = bounds_union(bounds, bounds_around(center, vec3_scale(reach, ball_radius(points, i))));
    }
    return bounds;
}

static const SolidType POINTS_TYPE = {compound_cross, describe_ball, ball_bounds, tessellate, release};

Solid solid_of_points(const Geometry *points) {
    const size_t count = points->mesh.vertex_count;
    BvhItem *items = memory_aligned(count, sizeof *items);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 center = vec3_from_float(points->mesh.positions[i]);
        items[i] = leaf_box_item(i, BVH_INSTANCE, bounds_around(center, vec3_all(ball_radius(points, i))));
    }
    MeshSolid *data = memory_zeroed(1, sizeof *data);
    *data = (MeshSolid){{.gather = gather_balls, .rule = INSIDE_ENOUGH, .needed = 1},
                        bvh_build(&(BvhInput){items, count}, NULL),
                        *points};
    free(items);
    return finish(data, &POINTS_TYPE);
}
