#include "shot/placements.h"

typedef struct Walk {
    const Stage *stage;
    PlacementVisitor *visitor;
    void *context;
    Visibility visible;    // of what the nodes are copies in
    const CopyState *copy; // may be NULL
} Walk;

// Inside a copy, `shift` takes nodes from where the hierarchy has them to where the copy is.
static Affine place_of(const Stage *stage, int node, const Affine *shift) {
    return shift ? affine_multiply(shift, &stage->world_from_node[node]) : stage->world_from_node[node];
}

static Affine face_camera(const Stage *stage, const Affine *place, Facing facing) {
    const Affine *camera = &stage->world_from_node[stage->camera_node];
    const Vec3 up = vec3_normalize(facing == FACING_UPRIGHT ? place->y : camera->y);
    const Vec3 to_camera = stage->camera.projection == PROJECTION_ORTHOGRAPHIC
                               ? camera->z
                               : vec3_sub(camera->origin, place->origin);
    Vec3 right = vec3_normalize(vec3_cross(up, to_camera));
    if (vec3_length(right) == 0) // seen from straight above
        return *place;
    const Vec3 front = facing == FACING_UPRIGHT ? vec3_cross(right, up) : vec3_normalize(to_camera);
    return (Affine){vec3_scale(right, copysign(vec3_length(place->x), affine_determinant(place))),
                    vec3_scale(vec3_cross(front, right), vec3_length(place->y)),
                    vec3_scale(front, vec3_length(place->z)), place->origin};
}

// The diameter of the first child over the height of the view there. It ignores which way the child is
// turned.
static double share_of_view(const Stage *stage, int lod, const Affine *shift) {
    const Node *nodes = stage->scene->nodes.items;
    const Affine place = place_of(stage, lod, shift);
    Affine lod_from_world;
    if (!affine_invert(&stage->world_from_node[lod], &lod_from_world))
        return 0;
    Bounds bounds = bounds_empty();
    for (int i = lod + 1; i < nodes[lod + 1].end; i++) {
        const Shape *shape = shapes_of_node(&stage->shapes, &nodes[i]);
        if (!shape)
            continue;
        const Affine lod_from_shape = affine_multiply(&lod_from_world, &stage->world_from_node[i]);
        bounds = bounds_union(bounds, affine_bounds(&lod_from_shape, shape->bounds));
        i = nodes[i].end - 1;
    }
    if (bounds_is_empty(bounds))
        return INFINITY;
    const Vec3 center = affine_point(&place, bounds_center(bounds));
    const Vec3 size = vec3_mul(bounds_size(bounds),
                               (Vec3){vec3_length(place.x), vec3_length(place.y), vec3_length(place.z)});
    return vec3_largest(size) / camera_view_height(&stage->camera,
                                                   stage->world_from_node[stage->camera_node].origin,
                                                   (Bounds){center, center}, 0);
}

// The node of the child to show, or NO_NODE.
static int choose_level(const Stage *stage, int lod, const Affine *shift) {
    const Node *nodes = stage->scene->nodes.items;
    if (nodes[lod].end == lod + 1)
        return NO_NODE;
    Arena scratch = {0};
    const Lod *values = animated_at(&nodes[lod].entity->own, stage->time, &scratch);
    const double *sizes = values->sizes.items, share = share_of_view(stage, lod, shift);
    const size_t size_count = sizes ? values->sizes.count : values->children.count - 1;
    int child = lod + 1;
    for (size_t level = 0;
         level < size_count && share < (sizes ? sizes[level] : scalar_pow(0.25, (double)level + 1)); level++)
        child = nodes[child].end;
    arena_free(&scratch);
    return child < nodes[lod].end ? child : NO_NODE;
}

static bool visit(const Walk *walk, int first, int end, const Affine *shift);

static Visibility visibility_of(const Walk *walk, int node) {
    const Visibility own = walk->stage->visible[node];
    return (Visibility){own.camera && walk->visible.camera, own.shadow && walk->visible.shadow};
}

static bool visit_shape(const Walk *walk, int node, Shape *shape, const Affine *shift) {
    const Stage *stage = walk->stage;
    const Geometry *geometry = &shape->geometry;
    Placement placement = {node, shape, place_of(stage, node, shift), visibility_of(walk, node), walk->copy};
    if (geometry->facing != FACING_NONE)
        placement.world_from_shape = face_camera(stage, &placement.world_from_shape, geometry->facing);
    if (!walk->visitor(walk->context, &placement))
        return false;

    Affine shape_from_world;
    if (!geometry->copies.count || !affine_invert(&stage->world_from_node[node], &shape_from_world))
        return true;
    for (size_t i = 0; i < geometry->copies.count; i++) {
        const Affine world_from_copy =
            affine_multiply(&placement.world_from_shape, &geometry->copies.items[i]);
        const Affine copy_shift = affine_multiply(&world_from_copy, &shape_from_world);
        if (!visit(walk, node + 1, stage->scene->nodes.items[node].end, &copy_shift))
            return false;
    }
    return true;
}

static bool visit(const Walk *walk, int first, int end, const Affine *shift) {
    const Node *nodes = walk->stage->scene->nodes.items;
    for (int i = first; i < end;) {
        Shape *shape = shapes_of_node(&walk->stage->shapes, &nodes[i]);
        const bool lod = nodes[i].entity->type == &LOD_TYPE;
        const int level = lod ? choose_level(walk->stage, i, shift) : NO_NODE;
        if ((shape && !visit_shape(walk, i, shape, shift)) ||
            (level != NO_NODE && !visit(walk, level, nodes[level].end, shift)))
            return false;
        i = (shape && shape->type->children != CHILDREN_NONE) || lod ? nodes[i].end : i + 1;
    }
    return true;
}

bool placements_visit(const Stage *stage, int first, int end, PlacementVisitor *visitor, void *context) {
    if (first < stage->scene->drawn_count && end > stage->scene->drawn_count)
        end = stage->scene->drawn_count;
    return visit(&(Walk){stage, visitor, context, {true, true}}, first, end, NULL);
}

static bool grow_bounds(void *context, const Placement *placement) {
    Bounds *bounds = context;
    *bounds =
        bounds_union(*bounds, geometry_bounds(&placement->shape->geometry, &placement->world_from_shape));
    return true;
}

Bounds placements_bounds(const Stage *stage, int node) {
    Bounds bounds = bounds_empty();
    placements_visit(stage, node, stage->scene->nodes.items[node].end, grow_bounds, &bounds);
    return bounds;
}
