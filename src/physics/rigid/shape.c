#include "physics/rigid/shape.h"

#include "physics/rigid/gap.h"

enum { RING_RODS = 32, WRAP_DIRECTIONS = 400 };

void rigid_shape_add_convex(RigidShape *shape, const Convex *convex) {
    ARRAY_PUSH(shape->pieces, *convex);
    moments_add_convex(&shape->moments, convex);
}

void rigid_shape_add_ring(RigidShape *shape, const Affine *frame, double major, double minor) {
    moments_add_ring(&shape->moments, frame, major, minor);
    shape->rim = (Convex){CONVEX_CONE,     .frame = *frame, .half = {major, 1e-9 * major, major},
                          .radius = minor, .bottom = 1,     .top = 1};
    double half_sine, half_cosine;
    scalar_sincos_degrees(180.0 / RING_RODS, &half_sine, &half_cosine);
    const double corner =
        2 * major / (1 + half_cosine); // as far outside the circle as the middles are inside
    for (int k = 0; k < RING_RODS; k++) {
        double sine, cosine;
        scalar_sincos_degrees(360.0 * k / RING_RODS, &sine, &cosine);
        const Vec3 out = {cosine, 0, sine}, along = {-sine, 0, cosine};
        const Convex rod = {
            CONVEX_ROD, .frame = {out, along, vec3_cross(out, along), vec3_scale(out, corner * half_cosine)},
            .half = {0, corner * half_sine, 0}, .radius = minor};
        ARRAY_PUSH(shape->pieces, convex_placed(&rod, frame));
    }
}

static Convex hull_piece(const Polytope *hull) {
    return (Convex){CONVEX_HULL, .frame = affine_identity(), .hull = hull};
}

static const Polytope *hull_of(RigidShape *shape, PointList *points) {
    return polytope_thin_out(points, POLYTOPE_MAX_VERTICES) ? polytope_build(points, &shape->arena) : NULL;
}

bool rigid_shape_add_hull(RigidShape *shape, PointList *points) {
    const Polytope *hull = hull_of(shape, points);
    if (!hull)
        return false;
    ARRAY_PUSH(shape->pieces, hull_piece(hull));
    moments_add_hull(&shape->moments, hull);
    return true;
}

static void add_to_shell(Shell *shell, const Mesh *mesh, bool closed, const Affine *frame) {
    Mesh *all = &shell->mesh;
    shell->closed = closed && (shell->closed || !all->triangle_count);
    all->positions = memory_resize(all->positions, all->vertex_count + mesh->vertex_count, sizeof(Float3));
    all->triangles =
        memory_resize(all->triangles, all->triangle_count + mesh->triangle_count, sizeof(Triangle));
    const uint32_t first = (uint32_t)all->vertex_count, flip = mesh_volume(mesh) < 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *c = mesh->triangles[i].corners;
        all->triangles[all->triangle_count++] = (Triangle){{first + c[flip], first + c[!flip], first + c[2]}};
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        all->positions[all->vertex_count++] =
            vec3_to_float(affine_point(frame, vec3_from_float(mesh->positions[i])));
}

void rigid_shape_add_mesh(RigidShape *shape, const Mesh *mesh, bool closed, const Affine *frame,
                          const Chunks *chunks, const Affine *from_chunks) {
    PointList points = {0};
    for (size_t c = 0; c < chunks->hulls.count; c++) {
        const PointList *corners = &chunks->hulls.items[c];
        const size_t first = points.count;
        for (size_t i = 0; i < corners->count; i++)
            ARRAY_PUSH(points, vec3_to_float(affine_point(from_chunks, vec3_from_float(corners->items[i]))));
        const Polytope *hull =
            polytope_build(&(PointList){points.items + first, corners->count}, &shape->arena);
        if (hull && chunks->convex)
            ARRAY_PUSH(shape->pieces, hull_piece(hull));
        else if (hull)
            ARRAY_PUSH(shape->chunks, hull_piece(hull));
    }
    const Polytope *whole = closed ? NULL : hull_of(shape, &points);
    if (whole)
        moments_add_hull(&shape->moments, whole);
    if (closed && points.count)
        moments_add_mesh(&shape->moments, mesh, frame);
    if (!chunks->convex)
        add_to_shell(&shape->own_shell, mesh, closed, frame);
    free(points.items);
}

static void join_chunks(RigidShape *shape) {
    for (size_t i = 0; i < shape->chunks.count; i++)
        ARRAY_PUSH(shape->pieces, shape->chunks.items[i]);
    shape->chunks.count = 0;
}

static void add_outline(const Convex *piece, PointList *points) {
    for (int i = 0; piece->kind == CONVEX_HULL && i < piece->hull->vertex_count; i++)
        ARRAY_PUSH(*points, vec3_to_float(piece->hull->vertices[i]));
    for (int i = 0; piece->kind != CONVEX_HULL && i < WRAP_DIRECTIONS; i++) {
        const double y = 1 - (2.0 * i + 1) / WRAP_DIRECTIONS, across = sqrt(1 - y * y);
        double sine, cosine;
        scalar_sincos_degrees(137.50776 * i, &sine, &cosine); // the golden angle spreads them evenly
        const Vec3 way = {across * cosine, y, across * sine};
        ARRAY_PUSH(*points, vec3_to_float(vec3_add_scaled(convex_support(piece, way), way, piece->radius)));
    }
}

void rigid_shape_wrap(RigidShape *shape) {
    join_chunks(shape);
    mesh_free(&shape->own_shell.mesh);
    shape->own_shell = (Shell){0};
    if (shape->pieces.count < 2)
        return;
    PointList points = {0};
    for (size_t i = 0; i < shape->pieces.count; i++)
        add_outline(&shape->pieces.items[i], &points);
    const Polytope *hull = hull_of(shape, &points);
    free(points.items);
    if (hull) {
        shape->pieces.count = 1;
        shape->pieces.items[0] = hull_piece(hull);
    }
}

static Bounds piece_box(const void *shape, size_t item) {
    return convex_bounds(&((const RigidShape *)shape)->pieces.items[item]);
}

// How far the core is from the origin at most.
static double core_reach(const Convex *piece) {
    double reach = 0;
    for (int i = 0; piece->kind == CONVEX_HULL && i < piece->hull->vertex_count; i++)
        reach = scalar_max(reach, vec3_length(affine_point(&piece->frame, piece->hull->vertices[i])));
    for (int i = 0; piece->kind != CONVEX_HULL && i < 8; i++)
        reach =
            scalar_max(reach, vec3_length(affine_point(
                                  &piece->frame, bounds_corner(bounds_around(vec3_all(0), piece->half), i))));
    return reach;
}

void rigid_shape_finish_fixed(RigidShape *shape) {
    shape->bounds = bounds_empty();
    shape->thickness = 0;
    for (size_t i = 0; i < shape->pieces.count; i++) {
        const Convex *piece = &shape->pieces.items[i];
        const double reach = core_reach(piece);
        shape->bounds = bounds_union(shape->bounds, convex_bounds(piece));
        shape->swing = scalar_max(shape->swing, reach);
        shape->radius = scalar_max(shape->radius, reach + piece->radius);
        shape->thickness += convex_thickness(piece) / (double)shape->pieces.count;
    }
    // A foil needs no finer tolerances than this.
    shape->thickness = scalar_max(shape->thickness, vec3_length(bounds_size(shape->bounds)) / 400);
    if (shape->pieces.count > 1)
        box_tree_build(&shape->tree, shape->pieces.count, piece_box, shape, NULL);
    if (!shape->shell)
        shape->exact_count = shape->pieces.count;
}

bool rigid_shape_finish(RigidShape *shape) {
    shape->exact_count = shape->pieces.count;
    join_chunks(shape);
    if (!shape->pieces.count || !(shape->moments.volume > 0))
        return false;
    shape->placement = moments_principal(&shape->moments, &shape->inertia);
    shape->ball_radius = scalar_pow(shape->moments.volume * 3 / (4 * PI), 1.0 / 3);
    const RigidPose origin = rigid_pose_identity(), back = rigid_relative(&shape->placement, &origin);
    const Affine from_parts = rigid_affine(&back);
    for (size_t i = 0; i < shape->pieces.count; i++)
        shape->pieces.items[i] = convex_placed(&shape->pieces.items[i], &from_parts);
    shape->rim = shape->pieces.count == RING_RODS ? convex_placed(&shape->rim, &from_parts) : (Convex){0};
    Mesh *mesh = &shape->own_shell.mesh;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        mesh->positions[i] = vec3_to_float(affine_point(&from_parts, vec3_from_float(mesh->positions[i])));
    if (mesh->triangle_count) {
        box_tree_of_mesh(&shape->own_shell.tree, mesh, NULL);
        shape->shell = &shape->own_shell;
    }
    rigid_shape_finish_fixed(shape);
    return true;
}

void rigid_shape_free(RigidShape *shape) {
    free(shape->pieces.items);
    free(shape->chunks.items);
    free(shape->samples.items);
    box_tree_free(&shape->tree);
    mesh_free(&shape->own_shell.mesh);
    box_tree_free(&shape->own_shell.tree);
    arena_free(&shape->arena);
}

RigidShape rigid_shape_of_plane(void) {
    RigidShape shape = {
        .exact_count = 1, .bounds = bounds_around(vec3_all(0), vec3_all(INFINITY)), .thickness = INFINITY};
    ARRAY_PUSH(shape.pieces, (Convex){CONVEX_PLANE, .frame = affine_identity()});
    return shape;
}

RigidShape rigid_shape_of_shell(const Shell *shell) {
    const double radius = vec3_length(vec3_max(vec3_abs(shell->bounds.min), vec3_abs(shell->bounds.max)));
    return (RigidShape){
        .shell = shell, .bounds = shell->bounds, .radius = radius, .swing = radius, .thickness = INFINITY};
}

Bounds rigid_shape_bounds(const RigidShape *shape, const RigidPose *pose) {
    const Affine frame = rigid_affine(pose);
    const Convex *only = shape->pieces.count == 1 ? shape->pieces.items : NULL;
    if (only && (only->kind != CONVEX_HULL || only->hull->vertex_count <= 32)) {
        const Convex placed = convex_placed(only, &frame);
        return convex_bounds(&placed);
    }
    const Bounds box = affine_bounds(&frame, shape->bounds),
                 ball = bounds_around(pose->position, vec3_all(shape->radius));
    return bounds_overlap(box, ball);
}

bool rigid_shapes_near(const RigidShape *a, const RigidPose *pose_a, const RigidShape *b,
                       const RigidPose *pose_b) {
    const RigidPose pose = rigid_relative(pose_a, pose_b);
    const Affine frame = rigid_affine(&pose);
    const double near = scalar_min(a->thickness, b->thickness) / 3;
    for (size_t j = 0; j < b->pieces.count; j++) {
        const Convex placed = convex_placed(&b->pieces.items[j], &frame);
        for (size_t i = 0; i < a->pieces.count; i++)
            if (gap_between(&a->pieces.items[i], &placed, vec3_all(0), near).distance < near)
                return true;
    }
    return false;
}

static bool contains(const RigidShape *shape, Vec3 point) {
    const Convex probe = {CONVEX_BALL, .frame = affine_translation(point), .radius = 1e-3 * shape->thickness};
    for (size_t i = 0; i < shape->pieces.count; i++)
        if (gap_between(&shape->pieces.items[i], &probe, vec3_all(0), 0).distance < 0)
            return true;
    return false;
}

// The middle of what the shape fills of a cell, weighted by how much that is.
static void sample_cell(RigidShape *shape, Vec3 corner, Vec3 size) {
    enum { SIDE = 3 };
    RigidSample sample = {0};
    for (int k = 0; k < SIDE * SIDE * SIDE; k++) {
        const int place[] = {k % SIDE, k / SIDE % SIDE, k / (SIDE * SIDE)};
        const Vec3 point = vec3_add_scaled(
            corner, vec3_mul(size, (Vec3){place[0] + 0.5, place[1] + 0.5, place[2] + 0.5}), 1.0 / SIDE);
        if (contains(shape, point))
            sample = (RigidSample){vec3_add(sample.point, point), sample.share + 1};
    }
    if (sample.share > 0)
        ARRAY_PUSH(shape->samples, (RigidSample){vec3_scale(sample.point, 1 / sample.share), sample.share});
}

void rigid_shape_sample(RigidShape *shape) {
    if (shape->samples.count)
        return;
    // Cells as near to cubes as their number allows.
    const Vec3 size = bounds_size(shape->bounds);
    int cells[] = {1, 1, 1};
    Vec3 cell = size;
    while (cells[0] * cells[1] * cells[2] < RIGID_MAX_SAMPLES / 2) {
        cells[cell.x >= cell.y && cell.x >= cell.z ? 0 : cell.y >= cell.z ? 1 : 2]++;
        cell = (Vec3){size.x / cells[0], size.y / cells[1], size.z / cells[2]};
    }
    for (int k = 0; k < cells[0] * cells[1] * cells[2]; k++) {
        const int place[] = {k % cells[0], k / cells[0] % cells[1], k / (cells[0] * cells[1])};
        sample_cell(shape, vec3_add(shape->bounds.min, vec3_mul(cell, (Vec3){place[0], place[1], place[2]})),
                    cell);
    }
    if (!shape->samples.count)
        ARRAY_PUSH(shape->samples, (RigidSample){.share = 1});
    // Their centre must be the centre of mass, or gravity would turn it.
    RigidSample all = {0}, *samples = shape->samples.items;
    for (size_t i = 0; i < shape->samples.count; i++)
        all = (RigidSample){vec3_add_scaled(all.point, samples[i].point, samples[i].share),
                            all.share + samples[i].share};
    for (size_t i = 0; i < shape->samples.count; i++)
        samples[i] = (RigidSample){vec3_add_scaled(samples[i].point, all.point, -1 / all.share),
                                   samples[i].share / all.share};
}
