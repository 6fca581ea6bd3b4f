#include "render/site.h"

int site_material(const Snapshot *snapshot, const Site *site) {
    const Appearance *appearance = &snapshot->appearances.items[site->instance];
    return appearance->kind == GEOMETRY_SOLID
               ? snapshot->piece_materials.items[appearance->first_piece + site->primitive]
               : appearance->material;
}

// The gradient in a plane of what changes by `along_a` over the edge a and by `along_b` over b.
static Vec3 gradient(Vec3 a, Vec3 b, double along_a, double along_b) {
    const Vec3 normal = vec3_cross(a, b);
    const double square = vec3_dot(normal, normal);
    return square > 0
               ? vec3_scale(vec3_cross(vec3_sub(vec3_scale(b, along_a), vec3_scale(a, along_b)), normal),
                            1 / square)
               : vec3_all(0);
}

Vec3 site_mesh_color(const Mesh *mesh, int32_t triangle, float u, float v) {
    const uint32_t *corners = mesh->triangles[triangle].corners;
    const Vec3 color = vec3_scale(vec3_from_float(mesh->colors[corners[0]]), 1 - u - v);
    return vec3_add_scaled(vec3_add_scaled(color, vec3_from_float(mesh->colors[corners[1]]), u),
                           vec3_from_float(mesh->colors[corners[2]]), v);
}

static void on_triangle(const Mesh *mesh, const Site *site, bool with_uv, TexturePoint *point) {
    const uint32_t *corners = mesh->triangles[site->primitive].corners;
    if (mesh->colors)
        point->vertex_color = site_mesh_color(mesh, site->primitive, site->u, site->v);
    if (!with_uv)
        return;
    Vec3 p[3];
    Float2 uv[3];
    for (int i = 0; i < 3; i++) { // a mesh without UVs takes them from x and y
        const Float3 position = mesh->positions[corners[i]];
        p[i] = vec3_from_float(position);
        uv[i] = mesh->uvs ? mesh->uvs[corners[i]] : (Float2){position.x, position.y};
    }
    const Vec2 first = {(double)uv[1].x - uv[0].x, (double)uv[1].y - uv[0].y},
               second = {(double)uv[2].x - uv[0].x, (double)uv[2].y - uv[0].y};
    point->uv = (Vec2){uv[0].x + site->u * first.x + site->v * second.x,
                       uv[0].y + site->u * first.y + site->v * second.y};
    point->u_gradient = gradient(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0]), first.x, second.x);
    point->v_gradient = gradient(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0]), first.y, second.y);
}

// The middle of a picture faces +Z.
static void on_sphere(double radius, TexturePoint *point) {
    const Vec3 n = point->normal;
    const double ring = scalar_max(sqrt(n.x * n.x + n.z * n.z), 1e-6);
    const Vec3 east = {n.z / ring, 0, -n.x / ring};
    point->uv = (Vec2){0.5 + scalar_atan2(n.x, n.z) / (2 * PI), 0.5 + scalar_atan2(n.y, ring) / PI};
    point->u_gradient = vec3_scale(east, 1 / (2 * PI * radius * ring));
    point->v_gradient = vec3_scale(vec3_cross(n, east), 1 / (PI * radius));
}

// A solid gives its UVs but not their slopes, so two points beside this one are asked for theirs.
static void on_solid(const Part *part, const Site *site, TexturePoint *point) {
    const double step = 3e-4 * (part->endless ? 1 : vec3_largest(bounds_size(part->bounds)));
    const Vec3 first = vec3_perpendicular(point->normal), ways[2] = {first, vec3_cross(point->normal, first)};
    Vec2 slopes[2] = {{0, 0}, {0, 0}};
    point->uv = (Vec2){site->u, site->v};
    for (int attempt = 0; attempt < 4; attempt++) { // the other way, if one is over an edge or a seam
        const double offset = attempt % 2 ? -step : step;
        const Vec3 above =
            vec3_add_scaled(vec3_add_scaled(point->position, ways[attempt / 2], offset), point->normal, step);
        CustomHit hit;
        if (part->intersect(part->custom, above, vec3_scale(point->normal, -1), 2 * step, &hit) == INFINITY ||
            fabsf(hit.uv.x - site->u) + fabsf(hit.uv.y - site->v) > 0.2F)
            continue;
        slopes[attempt / 2] = (Vec2){(hit.uv.x - site->u) / offset, (hit.uv.y - site->v) / offset};
        attempt |= 1;
    }
    point->u_gradient = vec3_add_scaled(vec3_scale(ways[0], slopes[0].x), ways[1], slopes[1].x);
    point->v_gradient = vec3_add_scaled(vec3_scale(ways[0], slopes[0].y), ways[1], slopes[1].y);
}

TexturePoint site_describe(const Snapshot *snapshot, const Site *site, Float3 world_position,
                           double footprint, unsigned traits, Affine *place) {
    const Instance *instance = &snapshot->world.instances.items[site->instance];
    const Geometry *geometry = snapshot->appearances.items[site->instance].geometry;
    *place = affine_from_float(&instance->world_from_local);
    const bool with_uv = traits & TRAIT_READS_UV;
    TexturePoint point = {.position = vec3_from_float(site->point),
                          .normal = vec3_normalize(vec3_from_float(site->normal)),
                          .world_position = vec3_add(vec3_from_float(world_position), snapshot->center),
                          .vertex_color = vec3_all(1),
                          .world_from_object = place};
    // The transform stretches areas on the surface by the length of the normal's image under its cofactors.
    const Affine cofactors = {vec3_cross(place->y, place->z), vec3_cross(place->z, place->x),
                              vec3_cross(place->x, place->y)};
    const double stretch = vec3_length(affine_vector(&cofactors, point.normal));
    point.footprint = stretch > 0 ? footprint / sqrt(stretch) : 0;
    switch (geometry->kind) {
    case GEOMETRY_MESH:
        on_triangle(&geometry->mesh, site, with_uv, &point);
        break;
    case GEOMETRY_SPHERE:
    case GEOMETRY_POINTS:
        if (geometry->mesh.colors)
            point.vertex_color = vec3_from_float(geometry->mesh.colors[site->primitive]);
        if (with_uv)
            on_sphere(part_radius(instance->part, (size_t)site->primitive), &point);
        break;
    case GEOMETRY_PLANE: // as on a quad of size 1, and repeated
        point.uv = (Vec2){0.5 + point.position.x, 0.5 - point.position.z};
        point.u_gradient = (Vec3){1, 0, 0};
        point.v_gradient = (Vec3){0, 0, -1};
        break;
    case GEOMETRY_SOLID:
        point.vertex_color = vec3_from_float(site->color);
        if (with_uv && stretch > 0)
            on_solid(instance->part, site, &point);
        break;
    }
    return point;
}

Float3 site_emission(const Snapshot *snapshot, const Site *site, Float3 world_position, double random) {
    const int index = site_material(snapshot, site);
    Material material = snapshot->materials.list.items[index];
    if (material.traits & TRAIT_VARIES) {
        Affine place;
        const TexturePoint point = site_describe(snapshot, site, world_position, 0, material.traits, &place);
        material_at(&snapshot->materials, index, &point, random, &material, NULL);
    }
    const Geometry *geometry = snapshot->appearances.items[site->instance].geometry;
    Vec3 emission = vec3_from_float(material.emission);
    if (geometry->kind == GEOMETRY_POINTS && geometry->mesh.colors && material.traits & TRAIT_TINTED)
        emission = vec3_mul(emission, vec3_from_float(geometry->mesh.colors[site->primitive]));
    return vec3_to_float(vec3_scale(emission, material.traits & TRAIT_GLOWS ? material.opacity : 0));
}
