#include "render/site.h"

#include "accel/curves.h"

int site_material(const Snapshot *snapshot, const Site *site) {
    const Appearance *appearance = &snapshot->appearances.items[site->instance];
    return appearance->kind == GEOMETRY_SOLID
               ? snapshot->piece_materials.items[appearance->first_piece + site->primitive]
               : appearance->material;
}

Tint site_tint(const Appearance *appearance, int32_t primitive, float along) {
    const Geometry *geometry = appearance->geometry;
    Tint tint = appearance->tint;
    if (geometry->kind != GEOMETRY_POINTS)
        return tint;
    const size_t first = geometry->segments ? geometry->segments[primitive] : (size_t)primitive,
                 last = first + (geometry->segments != NULL);
    const Float3 *colors = geometry->mesh.colors;
    if (colors)
        tint.color = vec3_to_float(
            vec3_mul(vec3_from_float(tint.color),
                     vec3_lerp(vec3_from_float(colors[first]), vec3_from_float(colors[last]), along)));
    if (geometry->opacities)
        tint.opacity *= (float)scalar_clamp(
            scalar_lerp(geometry->opacities[first], geometry->opacities[last], along), 0, 1);
    return tint;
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

static Vec3 blend_corners(const Float3 *values, const uint32_t corners[3], float u, float v) {
    const Vec3 first = vec3_scale(vec3_from_float(values[corners[0]]), 1 - u - v);
    return vec3_add_scaled(vec3_add_scaled(first, vec3_from_float(values[corners[1]]), u),
                           vec3_from_float(values[corners[2]]), v);
}

Vec3 site_mesh_color(const Mesh *mesh, int32_t triangle, float u, float v) {
    return blend_corners(mesh->colors, mesh->triangles[triangle].corners, u, v);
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
        const Float3 position = (mesh->rest_positions ? mesh->rest_positions : mesh->positions)[corners[i]];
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

// Without UVs of its own, u runs round the curve and v along each segment.
static void on_segment(const Part *part, const Float2 *uvs, const Site *site, TexturePoint *point) {
    const Segment segment = curves_segment(part, (size_t)site->primitive, (Phase){0, 0});
    const Vec3 span = vec3_sub(segment.ends[1], segment.ends[0]), axis = vec3_normalize(span);
    const double length = vec3_length(span),
                 radius = scalar_lerp(segment.radii[0], segment.radii[1], site->u);
    const Vec3 slope = length > 0 ? vec3_scale(axis, 1 / length) : vec3_all(0);
    if (uvs) {
        const Float2 a = uvs[part->corners[site->primitive]], b = uvs[part->corners[site->primitive] + 1];
        point->uv = (Vec2){scalar_lerp(a.x, b.x, site->u), scalar_lerp(a.y, b.y, site->u)};
        point->u_gradient = vec3_scale(slope, (double)b.x - a.x);
        point->v_gradient = vec3_scale(slope, (double)b.y - a.y);
    } else if (length > 0 && radius > 0) {
        const Vec3 front = vec3_perpendicular(axis), side = vec3_cross(axis, front);
        point->uv = (Vec2){0.5 + scalar_atan2(vec3_dot(point->normal, side), vec3_dot(point->normal, front)) /
                                     (2 * PI),
                           site->u};
        point->u_gradient = vec3_scale(vec3_cross(axis, point->normal), 1 / (2 * PI * radius));
        point->v_gradient = slope;
    }
}

// Where the site was as the shutter opened, so that solid textures move with it.
static Vec3 opening_position(const Part *part, const Site *site, Vec3 normal) {
    const size_t primitive = (size_t)site->primitive;
    if (part->kind == PART_SPHERES)
        return vec3_add_scaled(vec3_from_float(part_center(part, primitive)), normal,
                               part_radius(part, primitive));
    if (part->kind == PART_CURVES) {
        const Segment segment = curves_segment(part, primitive, (Phase){0, 0});
        return vec3_add_scaled(vec3_lerp(segment.ends[0], segment.ends[1], site->u), normal,
                               scalar_lerp(segment.radii[0], segment.radii[1], site->u));
    }
    Float3 corners[3];
    part_triangle(part, primitive, corners);
    return blend_corners(corners, (const uint32_t[]){0, 1, 2}, site->u, site->v);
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

static Vec3 edge_of(const Float3 *positions, const uint32_t corners[3], int end) {
    return vec3_sub(vec3_from_float(positions[corners[end]]), vec3_from_float(positions[corners[0]]));
}

static Affine frame_of(Vec3 normal, Vec3 edge) {
    const Vec3 z = vec3_normalize(normal), y = vec3_normalize(vec3_cross(z, edge));
    return (Affine){vec3_cross(y, z), y, z};
}

bool site_turn_from_rest(const Snapshot *snapshot, const Site *site, Affine *turn) {
    const Geometry *geometry = snapshot->appearances.items[site->instance].geometry;
    const Mesh *mesh = &geometry->mesh;
    if (geometry->kind != GEOMETRY_MESH || !mesh->rest_positions)
        return false;
    const uint32_t *corners = mesh->triangles[site->primitive].corners;
    const Vec3 edge = edge_of(mesh->rest_positions, corners, 1);
    const Affine rest = frame_of(vec3_cross(edge, edge_of(mesh->rest_positions, corners, 2)), edge),
                 posed = frame_of(vec3_from_float(site->normal), edge_of(mesh->positions, corners, 1));
    Affine inverse;
    if (!affine_invert(&rest, &inverse) || !(affine_determinant(&posed) > 0.5))
        return false;
    *turn = affine_multiply(&posed, &inverse);
    return true;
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
    if (instance->part->step_count)
        point.position = opening_position(instance->part, site, point.normal);
    Affine turn;
    if (site_turn_from_rest(snapshot, site, &turn)) {
        point.position = blend_corners(geometry->mesh.rest_positions,
                                       geometry->mesh.triangles[site->primitive].corners, site->u, site->v);
        point.normal = site_turn_back(&turn, point.normal);
        *place = affine_multiply(place, &turn);
    }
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
        if (with_uv && geometry->segments)
            on_segment(instance->part, geometry->mesh.uvs, site, &point);
        else if (with_uv)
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
    const Tint tint = site_tint(&snapshot->appearances.items[site->instance], site->primitive, site->u);
    point.vertex_color = vec3_mul(point.vertex_color, vec3_from_float(tint.color));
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
    const Tint tint = site_tint(&snapshot->appearances.items[site->instance], site->primitive, site->u);
    Vec3 emission = vec3_scale(vec3_from_float(material.emission), tint.opacity);
    if (material.traits & TRAIT_TINTED)
        emission = vec3_mul(emission, vec3_from_float(tint.color));
    return vec3_to_float(vec3_scale(emission, material.traits & TRAIT_GLOWS ? material.opacity : 0));
}
