#include "render/snapshot.h"

// Nearly upwards, but missing the edges of regular shapes.
static const Vec3 ASKEW = {0.003137, 0.8713, 0.003773};

// Leavings less enterings along a ray.
static int winding(const Mesh *mesh, Vec3 point, double way) {
    const Vec3 direction = vec3_scale(ASKEW, way);
    int total = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const Vec3 a = vec3_sub(mesh_corner(mesh, i, 0), point), b = vec3_sub(mesh_corner(mesh, i, 1), point),
                   c = vec3_sub(mesh_corner(mesh, i, 2), point);
        const Vec3 ab = vec3_cross(a, b);
        const double side = vec3_dot(ab, c);
        if (side * vec3_dot(ab, direction) > 0 && side * vec3_dot(vec3_cross(b, c), direction) > 0 &&
            side * vec3_dot(vec3_cross(c, a), direction) > 0)
            total += side > 0 ? 1 : -1;
    }
    return total;
}

// The piece that holds the point, or -1.
static int piece_at(const Geometry *geometry, Vec3 point, bool bottomless) {
    if (geometry->kind == GEOMETRY_MESH) // an open sheet lies on one side only
        return winding(&geometry->mesh, point, 1) > 0 &&
                       (bottomless || winding(&geometry->mesh, point, -1) > 0)
                   ? 0
                   : -1;
    if (geometry->kind == GEOMETRY_SPHERE)
        return vec3_length(point) < geometry->radius ? 0 : -1;
    if (geometry->kind == GEOMETRY_PLANE)
        return point.y < 0 ? 0 : -1;
    const Solid *solid = &geometry->solid;
    const Line line = {point, ASKEW};
    Crossing crossing;
    if (geometry->kind != GEOMETRY_SOLID || !solid->closed ||
        !solid->type->cross(solid->data, &line, 0, INFINITY, &crossing, 1) || crossing.entering)
        return -1;
    SurfacePoint surface = {.color = vec3_all(1)};
    solid->type->describe(solid->data, &line, &crossing, &surface);
    return surface.piece;
}

static bool holds(Bounds bounds, Vec3 point) {
    return vec3_largest(vec3_max(vec3_sub(bounds.min, point), vec3_sub(point, bounds.max))) < 0;
}

void inside_find(const Snapshot *snapshot, Vec3 point, Inside *inside) {
    *inside = (Inside){0};
    for (size_t i = 0; snapshot->traits & TRAIT_ENCLOSES && i < snapshot->appearances.count; i++) {
        const Appearance *appearance = &snapshot->appearances.items[i];
        const Instance *instance = &snapshot->world.instances.items[i];
        const bool pieces = appearance->kind == GEOMETRY_SOLID;
        const Affine place = affine_from_float(&instance->world_from_local);
        Affine inverse;
        if (!(pieces || snapshot->materials.list.items[appearance->material].traits & TRAIT_ENCLOSES) ||
            instance->flags & HIDDEN_FROM_CAMERA || !world_has(&snapshot->world, i, 0) ||
            !affine_invert(&place, &inverse))
            continue;
        const Vec3 local = affine_point(&inverse, point);
        const bool bottomless = snapshot->materials.list.items[appearance->material].kind == MATERIAL_water;
        Bounds bounds = instance->part->bounds;
        bounds.min.y = bottomless ? -INFINITY : bounds.min.y;
        const int piece = instance->part->endless || holds(bounds, local)
                              ? piece_at(appearance->geometry, local, bottomless)
                              : -1;
        if (piece < 0)
            continue;
        const int material =
            pieces ? snapshot->piece_materials.items[appearance->first_piece + piece] : appearance->material;
        const Material *filling = &snapshot->materials.list.items[material];
        if (filling->traits & TRAIT_ENCLOSES && filling->kind != MATERIAL_mix &&
            filling->kind != MATERIAL_subsurface)
            inside_cross(inside, (Enclosure){(int32_t)i, material}, true);
    }
}
