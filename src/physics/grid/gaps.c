#include "physics/grid/gaps.h"

// In spacings: the least gap that a fluid flows through freely.
static const double LEAST_GAP = 2;
enum { GAP_SAMPLES = 4000 };

// The width of the gap in front of a triangle if that is narrow, or 0.
static double gap_before(const Colliders *colliders, Bounds arena, double spacing, const Collider *collider,
                         size_t triangle, ColliderList *near, Vec3 *where) {
    const Mesh *mesh = &collider->shell->mesh;
    const Vec3 normal =
        affine_vector(&collider->frame.after, vec3_normalize(mesh_face_vector(mesh, triangle)));
    const Vec3 sum = vec3_add(vec3_add(mesh_corner(mesh, triangle, 0), mesh_corner(mesh, triangle, 1)),
                              mesh_corner(mesh, triangle, 2));
    *where = affine_point(&collider->frame.after, vec3_scale(sum, 1.0 / 3));
    const Sweep ray = {vec3_add_scaled(*where, normal, 0.05 * spacing),
                       vec3_add_scaled(*where, normal, LEAST_GAP * spacing), 1, 1};
    if (!boxes_meet(&arena, &(Bounds){*where, *where}))
        return 0;
    colliders_near(colliders, bounds_around(*where, vec3_all(LEAST_GAP * spacing)), near);
    while (near->count && near->items[near->count - 1]->frame.movable) // a body will not stay there
        near->count--;
    Touch touch;
    if (!colliders_sweep(near, &ray, &touch) || touch.distance < -1e-3 * spacing ||
        vec3_dot(touch.normal, normal) > -0.995)
        return 0;
    const double gap = vec3_distance(touch.point, *where);
    return gap > 0.25 * spacing ? gap : 0; // less is taken for a contact
}

void gaps_warn(const Setup *setup, Bounds arena, double spacing) {
    const Colliders *colliders = setup->colliders;
    size_t triangles = 0, seen = 0;
    for (size_t i = 0; i < colliders->fixed_count; i++)
        triangles += colliders->items[i].shell ? colliders->items[i].shell->mesh.triangle_count : 0;
    ColliderList near = {0};
    double gap = 0;
    Vec3 where = {0};
    for (const Collider *one = colliders->items; gap == 0 && one < colliders->items + colliders->fixed_count;
         one++)
        for (size_t i = 0; gap == 0 && one->shell && i < one->shell->mesh.triangle_count; i++)
            if (seen++ % (triangles / GAP_SAMPLES + 1) == 0)
                gap = gap_before(colliders, arena, spacing, one, i, &near, &where);
    free((void *)near.items);
    if (gap == 0)
        return;
    Complaint warning;
    param_format_complaint(&warning, "spacing",
                           "the gap of %.2g m between colliders at [%.3g, %.3g, %.3g] is too small for the "
                           "spacing; if anything is to flow through it, lower \"spacing\" to %.2g",
                           gap, where.x, where.y, where.z, gap / 3);
    setup->warn(setup, &warning);
}
