#include "physics/collider.h"
#include "physics/frame.h"
#include "physics/shell.h"

static const Param COLLIDER_PARAMS[] = {
    {PARAM(ColliderParams, friction, NUMBER, "0.5", "A contact has the geometric mean of its two sides'"),
     RANGE(0, 100)},
    {PARAM(ColliderParams, restitution, NUMBER, "0.3",
           "The share of speed that a bounce keeps; a contact has the lower of its two sides'"),
     RANGE(0, 1)},
};

const ParamType COLLIDER_TYPE = {"collider", "Makes all that is simulated bounce off an object",
                                 PARAM_TABLE(ColliderParams, COLLIDER_PARAMS)};

// With fewer, testing each is faster than a tree.
enum { FEWEST_IN_TREE = 24 };

static bool is_bounded(const Collider *collider) {
    return collider->kind != COLLIDER_PLANE;
}

static Bounds collider_box(const void *context, size_t index) {
    const Collider *collider = &((const Colliders *)context)->items[index];
    const Vec3 origin = collider->frame.after.origin;
    return is_bounded(collider) && !bounds_is_empty(collider->bounds) ? collider->bounds
                                                                      : (Bounds){origin, origin};
}

void colliders_index(Colliders *colliders, bool afresh, Pool *pool) {
    if (colliders->count < FEWEST_IN_TREE)
        return;
    colliders->endless.count = 0;
    for (size_t i = 0; i < colliders->count; i++)
        if (!is_bounded(&colliders->items[i]))
            ARRAY_PUSH(colliders->endless, (uint32_t)i);
    if (afresh || !colliders->tree.bvh.memory)
        box_tree_build(&colliders->tree, colliders->count, collider_box, colliders, pool);
    else
        box_tree_refit(&colliders->tree, collider_box, colliders);
}

void colliders_free(Colliders *colliders) {
    box_tree_free(&colliders->tree);
    free(colliders->endless.items);
}

static int compare_addresses(const void *a, const void *b) {
    const Collider *first = *(const Collider *const *)a, *second = *(const Collider *const *)b;
    return (first > second) - (first < second);
}

static void offer(const Collider *collider, const Bounds *box, ColliderList *list) {
    if (boxes_meet(&collider->bounds, box) && !bounds_is_empty(collider->bounds))
        ARRAY_PUSH(*list, collider);
}

void colliders_near(const Colliders *colliders, Bounds box, ColliderList *list) {
    list->count = 0;
    if (!colliders->tree.bvh.memory) {
        for (size_t i = 0; i < colliders->count; i++)
            offer(&colliders->items[i], &box, list);
        return;
    }
    for (size_t i = 0; i < colliders->endless.count; i++)
        offer(&colliders->items[colliders->endless.items[i]], &box, list);
    BoxSearch search;
    box_search_start(&search, &colliders->tree, box);
    for (uint32_t index; box_search_next(&search, &index);)
        if (is_bounded(&colliders->items[index]))
            offer(&colliders->items[index], &box, list);
    if (list->count > 1)
        qsort((void *)list->items, list->count, sizeof(const Collider *), compare_addresses);
}

const Collider *colliders_deepest(const Colliders *colliders, Vec3 point, double reach, ColliderList *near) {
    const Collider *deepest = NULL;
    colliders_near(colliders, bounds_around(point, vec3_all(scalar_max(reach, 0))), near);
    for (size_t i = 0; i < near->count; i++) {
        Touch touch;
        if (collider_nearest(near->items[i], point, 0, INFINITY, &touch) && touch.distance < reach) {
            reach = touch.distance;
            deepest = near->items[i];
        }
    }
    return deepest;
}

const Collider *colliders_sweep(const ColliderList *list, const Sweep *sweep, Touch *touch) {
    const Bounds box = box_widen((Bounds){vec3_min(sweep->from, sweep->to), vec3_max(sweep->from, sweep->to)},
                                 sweep->radius);
    const Collider *first = NULL;
    for (size_t i = 0; i < list->count; i++) {
        Touch candidate;
        if (!boxes_meet(&list->items[i]->bounds, &box) || !collider_sweep(list->items[i], sweep, &candidate))
            continue;
        if (!first || candidate.share < touch->share ||
            (candidate.share == touch->share && candidate.distance < touch->distance)) {
            first = list->items[i];
            *touch = candidate;
        }
    }
    return first;
}

static void append_piece(Mesh *mesh, const Collider *piece, double share) {
    const Shell *shell = piece->shell;
    const Affine frame = passage_at(&piece->frame, share);
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (size_t i = 0; i < shell->mesh.triangle_count; i++) {
        const uint32_t *corners = shell->mesh.triangles[i].corners;
        mesh->triangles[mesh->triangle_count++] =
            (Triangle){{first + corners[0], first + corners[1], first + corners[2]}};
    }
    for (size_t i = 0; i < shell->mesh.vertex_count; i++, mesh->vertex_count++) {
        Vec3 position = vec3_from_float(shell->mesh.positions[i]);
        if (shell->earlier && share < 1)
            position = vec3_lerp(vec3_from_float(shell->earlier[i]), position, share);
        mesh->positions[first + i] = vec3_to_float(affine_point(&frame, position));
        if (mesh->normals)
            mesh->normals[first + i] =
                vec3_to_float(affine_vector(&frame, vec3_from_float(shell->mesh.normals[i])));
        if (mesh->uvs)
            mesh->uvs[first + i] = shell->mesh.uvs[i];
        if (mesh->colors)
            mesh->colors[first + i] = shell->mesh.colors ? shell->mesh.colors[i] : (Float3){1, 1, 1};
    }
}

static bool has_triangles(const Collider *piece) {
    return piece->shell && !bounds_is_empty(piece->bounds);
}

Mesh prop_mesh(const Prop *prop, double share) {
    size_t vertices = 0, triangles = 0;
    bool normals = true, uvs = true, colors = false;
    for (size_t i = 0; i < prop->piece_count; i++) {
        if (!has_triangles(&prop->pieces[i]))
            continue;
        const Mesh *part = &prop->pieces[i].shell->mesh;
        vertices += part->vertex_count, triangles += part->triangle_count;
        normals &= part->normals != NULL, uvs &= part->uvs != NULL, colors |= part->colors != NULL;
    }
    Mesh mesh = {.positions = memory_zeroed(vertices, sizeof(Float3)),
                 .normals = normals ? memory_zeroed(vertices, sizeof(Float3)) : NULL,
                 .uvs = uvs ? memory_zeroed(vertices, sizeof(Float2)) : NULL,
                 .colors = colors ? memory_zeroed(vertices, sizeof(Float3)) : NULL,
                 .triangles = memory_zeroed(triangles, sizeof(Triangle))};
    for (size_t i = 0; i < prop->piece_count; i++)
        if (has_triangles(&prop->pieces[i]))
            append_piece(&mesh, &prop->pieces[i], share);
    if (prop->piece_count == 1 && has_triangles(prop->pieces))
        mesh.source_count = prop->pieces->shell->mesh.source_count;
    return mesh;
}

Bounds prop_bounds(const Prop *prop, double share) {
    Bounds bounds = bounds_empty();
    for (const Collider *piece = prop->pieces; piece < prop->pieces + prop->piece_count; piece++) {
        const Affine frame = passage_at(&piece->frame, share);
        if (piece->kind == COLLIDER_SPHERE)
            bounds = bounds_union(bounds, bounds_around(frame.origin, piece->half_size));
        else if (has_triangles(piece))
            bounds = bounds_union(bounds, mesh_bounds(&piece->shell->mesh, &frame));
    }
    return bounds;
}

// Its surface counts as inside.
static bool piece_contains(const Collider *piece, Vec3 point, double share) {
    if (piece->kind == COLLIDER_MESH) {
        if (!piece->shell->closed)
            return false;
        const Affine frame = passage_at(&piece->frame, share);
        if (shell_contains(piece->shell, frame_local_point(&frame, point), share))
            return true;
    }
    Touch touch;
    return collider_nearest(piece, point, share, 0, &touch);
}

bool prop_contains(const Prop *prop, Vec3 point, double share) {
    for (const Collider *piece = prop->pieces; piece < prop->pieces + prop->piece_count; piece++)
        if (boxes_meet(&piece->bounds, &(Bounds){point, point}) && piece_contains(piece, point, share))
            return true;
    return false;
}
