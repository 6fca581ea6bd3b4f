#include "shade/textures/node.h"

// Keeps whole parts within 64 bits. Doubles have no fraction left out there anyway.
static const double FARTHEST = 1e15;

static Vec3 gradient_in_object(const TextureNode *node, const TexturePoint *point, Vec3 row) {
    const Affine *world = point->world_from_object;
    if (node->space == SPACE_UV)
        return vec3_add_scaled(vec3_scale(point->u_gradient, row.x), point->v_gradient, row.y);
    if (node->space == SPACE_WORLD && world)
        return (Vec3){vec3_dot(row, world->x), vec3_dot(row, world->y), vec3_dot(row, world->z)};
    return row;
}

Site node_site(const TextureNode *node, const TexturePoint *point, double size) {
    const Vec3 position = node->space == SPACE_UV      ? (Vec3){point->uv.x, point->uv.y, 0}
                          : node->space == SPACE_WORLD ? point->world_position
                                                       : point->position;
    const Vec3 offset = vec3_sub(position, node->origin);
    const double frequency = 1 / size;
    Site site;
    double coordinates[3];
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 row = vec3_scale(node->rows[axis], frequency);
        coordinates[axis] = scalar_clamp(vec3_dot(row, offset), -FARTHEST, FARTHEST);
        site.gradients[axis] = gradient_in_object(node, point, row);
    }
    site.position = (Vec3){coordinates[0], coordinates[1], coordinates[2]};
    return site;
}

// The footprint is a disc, drawn out along its stretch. In a volume it is a ball.
static double covariance(const TexturePoint *point, Vec3 a, Vec3 b) {
    const double round = point->footprint * point->footprint,
                 length = vec3_dot(point->stretch, point->stretch);
    const double sum = round * (vec3_dot(a, b) - vec3_dot(a, point->normal) * vec3_dot(b, point->normal));
    return length > round
               ? sum + (1 - round / length) * vec3_dot(a, point->stretch) * vec3_dot(b, point->stretch)
               : sum;
}

Spread footprint_spread(const TexturePoint *point, Vec3 first, Vec3 second) {
    const double most = FARTHEST * FARTHEST;
    return (Spread){scalar_clamp(covariance(point, first, first), 0, most),
                    scalar_clamp(covariance(point, first, second), -most, most),
                    scalar_clamp(covariance(point, second, second), 0, most)};
}

double footprint_along(const TexturePoint *point, Vec3 gradient) {
    return scalar_min(sqrt(scalar_max(covariance(point, gradient, gradient), 0)), FARTHEST);
}

double lookup_level(const Lookup *lookup, const Level *level) {
    if (!level->texture)
        return level->value;
    const Lookup steering = {lookup->nodes, lookup->point, TEXTURE_DATA, lookup->for_slope, NULL};
    return color_level(lookup_texture(&steering, level->texture));
}

Vec3 lookup_blend(const Lookup *lookup, const Paint *first, const Paint *second, double share) {
    if (!(share > 0))
        return lookup_paint(lookup, first);
    if (share >= 1)
        return lookup_paint(lookup, second);
    const Vec3 from = lookup_paint(lookup, first);
    return vec3_lerp(from, lookup_paint(lookup, second), share);
}
