#include "shot/simulation_scenery.h"

#include "math/quat.h"
#include "shot/bodies.h"

#include <assert.h>
#include <string.h>

enum { MOST_PIECES = 2000000, UPDATES_BETWEEN_REBUILDS = 64 };

typedef struct Piece {
    int owner;        // the node whose `collider` it has, or NO_NODE
    int holder, copy; // the node that draws it at its copies, and which; or NO_NODE
    bool wants_shell, owns_shell, changes, driven, live;
    KeptShell *shell;
    ShellKey key;
} Piece;

typedef struct KeptProp {
    Prop prop;
    PieceSet set;
    Watching watching;
} KeptProp;

static const Node *node_at(const Scenery *scenery, int node) {
    return &scenery->stage->scene->nodes.items[node];
}

static const ObjectCommon *common_of(const Node *node) {
    return node->family == FAMILY_OBJECT ? node->entity->common.values : NULL;
}

// Of the body that the node is, or is carried by.
static Movable *movable_of(const Scenery *scenery, int node) {
    while (node != NO_NODE && !node_at(scenery, node)->simulated)
        node = node_at(scenery, node)->parent;
    Movable *movable = node != NO_NODE && scenery->bodies ? bodies_movable(scenery->bodies, node) : NULL;
    if (movable)
        movable->step = scenery->step;
    return movable;
}

// Splits a transform into a rigid frame and what is left. Rounding the rest to floats keeps a turning
// object's shell the same from tick to tick.
static Affine split_transform(const Affine *transform, double factor, float stretch[6]) {
    const Affine frame = quat_to_affine(quat_from_affine(transform), vec3_all(1), transform->origin);
    const double entries[] = {vec3_dot(frame.x, transform->x), vec3_dot(frame.x, transform->y),
                              vec3_dot(frame.y, transform->y), vec3_dot(frame.x, transform->z),
                              vec3_dot(frame.y, transform->z), vec3_dot(frame.z, transform->z)};
    const double noise = 1e-12 * (fabs(entries[0]) + fabs(entries[2]) + fabs(entries[5]));
    for (int i = 0; i < 6; i++)
        stretch[i] = fabs(entries[i]) > noise ? (float)(entries[i] * factor) : 0;
    return frame;
}

static bool is_ball(const ShellKey *key) {
    const float *s = key->stretch;
    return key->version == SHELL_OF_BALL && s[1] == 0 && s[3] == 0 && s[4] == 0 && s[0] == s[2] &&
           s[0] == fabsf(s[5]);
}

static bool needs_shell(const Piece *piece, const ShellKey *key) {
    return piece->wants_shell || !(is_ball(key) || key->version == SHELL_OF_PLANE);
}

static bool refuse_triangles(const Scenery *scenery, int node, Report *report) {
    return report_add(
        report, node_at(scenery, node)->entity->source,
        "physics is past its limit of %d triangles, in which a shape counts again for each scale "
        "of it; use fewer scales, or simpler shapes",
        SHELL_STORE_MOST_TRIANGLES);
}

// Gives the piece a shell of its own when it first changes, which starts as the one that it had. False if
// that makes too many triangles.
static bool change_shell(Scenery *scenery, Piece *piece, const ShellKey *key, const Geometry *geometry) {
    ShellStore *store = &scenery->shells;
    if (!piece->owns_shell) {
        if (!shell_store_reserve_own(store, key, geometry))
            return false;
        const Mesh first = piece->shell ? mesh_copy(&piece->shell->shell.mesh)
                                        : shell_store_mesh(store, &piece->key, geometry);
        piece->shell = memory_zeroed(1, sizeof(KeptShell));
        piece->owns_shell = true;
        shell_set(piece->shell, first, scenery->pool);
    }
    shell_set(piece->shell, shell_store_mesh(store, key, geometry), scenery->pool);
    return true;
}

static Bounds plane_bounds(const Passage *frame) {
    Bounds bounds = {vec3_all(-INFINITY), vec3_all(INFINITY)};
    if (!frame->moves && frame->after.y.x == 0 && frame->after.y.z == 0 && frame->after.y.y > 0)
        bounds.max.y = frame->after.origin.y;
    return bounds;
}

// Chooses the kind and finds the bounds, from the frame and the shell.
static void classify(const Piece *piece, Collider *collider) {
    const Passage *frame = &collider->frame;
    const Shell *shell = piece->shell ? &piece->shell->shell : NULL;
    collider->shell = shell;
    collider->half_size = vec3_all(0);
    collider->travel = vec3_distance(frame->before.origin, frame->after.origin) + (shell ? shell->travel : 0);
    Bounds own = shell ? shell->bounds : bounds_empty();
    if (piece->key.version == SHELL_OF_PLANE) {
        collider->kind = COLLIDER_PLANE;
        collider->bounds = plane_bounds(frame);
        return;
    }
    if (is_ball(&piece->key) && !(shell && shell->earlier)) {
        collider->kind = COLLIDER_SPHERE;
        collider->half_size = vec3_all(piece->key.stretch[0]);
        collider->shell = piece->wants_shell ? shell : NULL;
        own = bounds_around(vec3_all(0), collider->half_size);
    } else {
        assert(piece->shell);
        collider->half_size = piece->shell->box;
        collider->kind = collider->half_size.x > 0 ? COLLIDER_BOX : COLLIDER_MESH;
    }
    if (bounds_is_empty(own) || (collider->shell && !shell->mesh.triangle_count) ||
        vec3_largest(bounds_size(own)) == 0) {
        collider->bounds = bounds_empty();
        return;
    }
    collider->bounds = affine_bounds(&frame->after, own);
    if (frame->moves) { // with room for the arc between the two poses, and for pushes
        const double reach = vec3_length(vec3_max(vec3_abs(own.min), vec3_abs(own.max)));
        const double turn =
            vec3_distance(frame->before.x, frame->after.x) + vec3_distance(frame->before.y, frame->after.y);
        collider->travel += reach * turn;
        collider->bounds = box_widen(bounds_union(collider->bounds, affine_bounds(&frame->before, own)),
                                     reach * (turn * turn / 4 + (frame->movable ? 0.02 : 0)));
    }
}

static Affine piece_transform(const Scenery *scenery, const Piece *piece, int node) {
    const Affine *world_from_node = scenery->stage->world_from_node;
    if (piece->holder == NO_NODE)
        return world_from_node[node];
    const Geometry *holder = &shapes_of_node(&scenery->shapes, node_at(scenery, piece->holder))->geometry;
    Affine holder_from_world;
    if ((size_t)piece->copy >= holder->copies.count ||
        !affine_invert(&world_from_node[piece->holder], &holder_from_world))
        return (Affine){0};
    const Affine world_from_copy =
        affine_multiply(&world_from_node[piece->holder], &holder->copies.items[piece->copy]);
    const Affine holder_from_node = affine_multiply(&holder_from_world, &world_from_node[node]);
    return affine_multiply(&world_from_copy, &holder_from_node);
}

static void set_after(Passage *passage, const Affine *after) {
    passage->after = *after;
    passage->moves =
        passage->movable || memcmp(&passage->before, after, sizeof *after) != 0; // NOLINT: bits suffice
}

static void read_surface(Scenery *scenery, const Piece *piece, Collider *collider) {
    if (piece->owner == NO_NODE)
        return;
    const Node *owner = node_at(scenery, piece->owner);
    ColliderParams surface;
    if (owner->simulated)
        bodies_surface(scenery->bodies, piece->owner, &surface);
    else
        surface = *((const ObjectCommon *)stage_values(scenery->stage, &owner->entity->common))->collider;
    collider->friction = surface.friction;
    collider->restitution = surface.restitution;
}

// Brings the collider's geometry and its place up to date, and splits that into a frame and a key.
static bool locate(Scenery *scenery, const Piece *piece, Collider *collider, bool first, Affine *frame,
                   ShellKey *key, Report *report) {
    if ((first || piece->changes) &&
        !shapes_update_node(&scenery->shapes, piece->holder == NO_NODE ? collider->node : piece->holder,
                            scenery->stage->time, report))
        return false;
    const Shape *shape = shapes_of_node(&scenery->shapes, node_at(scenery, collider->node));
    const Geometry *geometry = collider->geometry = &shape->geometry;
    collider->world_from_shape = piece_transform(scenery, piece, collider->node);
    key->version = geometry->kind == GEOMETRY_SPHERE  ? SHELL_OF_BALL
                   : geometry->kind == GEOMETRY_PLANE ? SHELL_OF_PLANE
                                                      : shape->version;
    Affine transform = collider->world_from_shape;
    if (geometry->kind == GEOMETRY_PLANE) { // only its normal matters
        transform.y = affine_normal(&transform, (Vec3){0, 1, 0});
        transform.x = vec3_normalize(transform.x);
        transform.z = vec3_cross(transform.x, transform.y);
    }
    *frame =
        split_transform(&transform, geometry->kind == GEOMETRY_SPHERE ? geometry->radius : 1, key->stretch);
    return true;
}

static bool update_piece(Scenery *scenery, Piece *piece, Collider *collider, bool first, Report *report) {
    Affine frame;
    ShellKey key;
    if (!locate(scenery, piece, collider, first, &frame, &key, report))
        return false;
    if (first) {
        collider->frame.before = frame;
        if (needs_shell(piece, &key))
            piece->shell = shell_store_share(&scenery->shells, &key, collider->geometry, scenery->pool);
    } else if (memcmp(&key, &piece->key, sizeof key) != 0 && // NOLINT: bits suffice
               !change_shell(scenery, piece, &key, collider->geometry)) {
        return refuse_triangles(scenery, collider->node, report);
    }
    piece->key = key;
    set_after(&collider->frame, &frame);
    read_surface(scenery, piece, collider);
    classify(piece, collider);
    return true;
}

typedef struct Gathering {
    Scenery *scenery;
    PieceSet *set; // NULL to reserve the triangles only, so that too many are refused at once
    int root;
    Piece pattern;
    bool whole; // it takes in the bodies and colliders below the root
    Report *report;
} Gathering;

static bool reserve_piece(const Gathering *gathering, int index, int holder, int copy) {
    Scenery *scenery = gathering->scenery;
    Piece piece = gathering->pattern;
    piece.holder = holder, piece.copy = copy;
    Collider collider = {.node = index};
    Affine frame;
    ShellKey key;
    return locate(scenery, &piece, &collider, true, &frame, &key, gathering->report) &&
           (!needs_shell(&piece, &key) || shell_store_reserve(&scenery->shells, &key, collider.geometry) ||
            refuse_triangles(scenery, gathering->root, gathering->report));
}

static bool add_piece(const Gathering *gathering, int index, int holder, int copy) {
    Scenery *scenery = gathering->scenery;
    const Node *node = node_at(scenery, index);
    if (gathering->set->pieces.count == MOST_PIECES)
        return report_add(gathering->report, node->entity->source,
                          "physics is past its limit of %d shapes; use fewer", MOST_PIECES);
    Piece piece = gathering->pattern;
    piece.holder = holder, piece.copy = copy;
    piece.changes = shapes_node_changes(&scenery->shapes, holder == NO_NODE ? index : holder);
    piece.driven = node->driven || (piece.changes && scenery->joints_driven);
    piece.live = piece.changes || node->moves || node->driven ||
                 (piece.owner != NO_NODE && animated_changes(&node_at(scenery, piece.owner)->entity->common));
    Collider collider = {.node = index, .step = scenery->step, .frame.movable = movable_of(scenery, index)};
    if (!update_piece(scenery, &piece, &collider, true, gathering->report))
        return false;
    ARRAY_PUSH(gathering->set->pieces, piece);
    ARRAY_PUSH(gathering->set->colliders, collider);
    return true;
}

// Of an `lod`, only the finest level counts. Copies of copies are left out.
static bool gather(const Gathering *gathering, int index, int holder, int copy) {
    const Node *node = node_at(gathering->scenery, index);
    const ObjectCommon *common = common_of(node);
    if (index != gathering->root && common && !gathering->whole && (node->simulated || common->collider))
        return true;
    const Shape *shape = shapes_of_node(&gathering->scenery->shapes, node);
    if (shape && !(gathering->set ? add_piece : reserve_piece)(gathering, index, holder, copy))
        return false;
    const size_t rounds = !shape ? 1 : holder == NO_NODE ? shape->geometry.copies.count : 0;
    for (size_t round = 0; round < rounds; round++) {
        for (int child = index + 1; child < node->end; child = node_at(gathering->scenery, child)->end) {
            if (!gather(gathering, child, shape ? index : holder, shape ? (int)round : copy))
                return false;
            if (node->entity->type == &LOD_TYPE)
                break;
        }
    }
    return true;
}

static void index_colliders(Scenery *scenery, Colliders *colliders, size_t count) {
    colliders->items = scenery->solid.colliders.items;
    colliders->count = count;
    colliders->fixed_count = scenery->fixed.count;
    colliders_index(colliders, true, scenery->pool);
}

static void note_driven(Scenery *scenery, const PieceSet *set) {
    for (size_t i = 0; i < set->pieces.count; i++)
        scenery->driven |= set->pieces.items[i].driven;
}

bool scenery_open(Scenery *scenery, Stage *stage, double step, Report *report) {
    *scenery = (Scenery){.stage = stage, .step = step};
    for (size_t i = 0; i < stage->scene->nodes.count; i++)
        scenery->joints_driven |=
            node_at(scenery, (int)i)->family == FAMILY_JOINT && node_at(scenery, (int)i)->driven;
    shapes_open(&scenery->shapes, stage->scene);
    return shapes_bind(&scenery->shapes, stage->world_from_node, report);
}

static bool add_solids(Scenery *scenery, bool bodies, Report *report) {
    for (int i = 0; i < (int)scenery->stage->scene->nodes.count; i++) {
        const Node *node = node_at(scenery, i);
        const ObjectCommon *common = common_of(node);
        if (common && (bodies ? node->simulated : common->collider && !node->simulated) &&
            !gather(&(Gathering){scenery, &scenery->solid, i, {.owner = i}, false, report}, i, NO_NODE, 0))
            return false;
    }
    note_driven(scenery, &scenery->solid);
    return true;
}

static bool reserve_solids(Scenery *scenery, Report *report) {
    for (int i = 0; i < (int)scenery->stage->scene->nodes.count; i++) {
        const Node *node = node_at(scenery, i);
        const ObjectCommon *common = common_of(node);
        if (common && (node->simulated || common->collider) &&
            !gather(&(Gathering){scenery, NULL, i, .report = report}, i, NO_NODE, 0))
            return false;
    }
    return true;
}

bool scenery_add_colliders(Scenery *scenery, Report *report) {
    if (!reserve_solids(scenery, report) || !add_solids(scenery, false, report))
        return false;
    index_colliders(scenery, &scenery->fixed, scenery->solid.colliders.count);
    return true;
}

static void free_set(PieceSet *set) {
    for (Piece *piece = set->pieces.items; piece < set->pieces.items + set->pieces.count; piece++) {
        if (piece->owns_shell) {
            shell_free(piece->shell);
            free(piece->shell);
        }
    }
    free(set->pieces.items);
    free(set->colliders.items);
}

bool scenery_add_bodies(Scenery *scenery, Bodies *bodies, bool as_colliders, Report *report) {
    scenery->bodies = bodies;
    size_t kept = 0;
    for (size_t i = 0; i < scenery->props.count; i++) {
        KeptProp *prop = scenery->props.items[i];
        if (prop->watching == WATCH_BODY) {
            free_set(&prop->set);
            free(prop);
        } else {
            scenery->props.items[kept++] = prop;
        }
    }
    scenery->props.count = kept;
    table_free(&scenery->prop_numbers);
    if (bodies && as_colliders && !add_solids(scenery, true, report))
        return false;
    scenery->fixed.items = scenery->solid.colliders.items;
    index_colliders(scenery, &scenery->all, scenery->solid.colliders.count);
    return true;
}

const Prop *scenery_watch(Scenery *scenery, int node, Watching watching, Report *report) {
    const int key[] = {node, (int)watching};
    int *number = table_slot(&scenery->prop_numbers, key, sizeof key);
    if (*number != TABLE_ABSENT)
        return &scenery->props.items[*number]->prop;
    *number = (int)scenery->props.count;
    KeptProp *kept = memory_zeroed(1, sizeof *kept);
    ARRAY_PUSH(scenery->props, kept);
    kept->watching = watching;
    kept->prop =
        (Prop){node, {.before = scenery->stage->world_from_node[node], .movable = movable_of(scenery, node)}};
    set_after(&kept->prop.frame, &kept->prop.frame.before);
    if (watching != WATCH_FRAME) {
        const Piece pattern = {.owner = NO_NODE, .wants_shell = watching == WATCH_SHAPES};
        Gathering gathering = {scenery, NULL, node, pattern, watching == WATCH_SHAPES, report};
        if (watching == WATCH_BODY || gather(&gathering, node, NO_NODE, 0)) { // bodies have been reserved
            gathering.set = &kept->set;
            gather(&gathering, node, NO_NODE, 0);
        }
    }
    kept->prop.pieces = kept->set.colliders.items;
    kept->prop.piece_count = kept->set.colliders.count;
    if (watching != WATCH_BODY) {
        scenery->driven |= node_at(scenery, node)->driven;
        note_driven(scenery, &kept->set);
    }
    return &kept->prop;
}

void scenery_close(Scenery *scenery) {
    for (size_t i = 0; i < scenery->props.count; i++) {
        free_set(&scenery->props.items[i]->set);
        free(scenery->props.items[i]);
    }
    shell_store_free(&scenery->shells);
    free_set(&scenery->solid);
    free((void *)scenery->props.items);
    table_free(&scenery->prop_numbers);
    colliders_free(&scenery->fixed);
    colliders_free(&scenery->all);
    shapes_close(&scenery->shapes);
    *scenery = (Scenery){0};
}

static void settle_passage(Passage *passage) {
    passage->before = passage->after;
    passage->moves = passage->movable != NULL;
}

static void settle_set(Scenery *scenery, PieceSet *set) {
    for (size_t i = 0; i < set->pieces.count; i++) {
        Piece *piece = &set->pieces.items[i];
        if (!piece->live)
            continue;
        settle_passage(&set->colliders.items[i].frame);
        if (piece->owns_shell)
            shell_settle(piece->shell, scenery->pool);
        if (piece->driven) // the bodies may meet it before it is next updated
            classify(piece, &set->colliders.items[i]);
    }
}

void scenery_settle(Scenery *scenery) {
    settle_set(scenery, &scenery->solid);
    for (size_t i = 0; i < scenery->props.count; i++) {
        settle_passage(&scenery->props.items[i]->prop.frame);
        settle_set(scenery, &scenery->props.items[i]->set);
    }
}

static bool update_set(Scenery *scenery, PieceSet *set, bool driven, bool *any, Report *report) {
    for (size_t i = 0; i < set->pieces.count; i++) {
        Piece *piece = &set->pieces.items[i];
        if (!piece->live || piece->driven != driven)
            continue;
        if (!update_piece(scenery, piece, &set->colliders.items[i], false, report))
            return false;
        *any = true;
    }
    return true;
}

bool scenery_update(Scenery *scenery, bool driven, Report *report) {
    bool moved = false, unused = false;
    if (!update_set(scenery, &scenery->solid, driven, &moved, report))
        return false;
    if (moved || scenery->driven) {
        const bool afresh = ++scenery->updates % UPDATES_BETWEEN_REBUILDS == 0;
        colliders_index(&scenery->fixed, afresh, scenery->pool);
        colliders_index(&scenery->all, afresh, scenery->pool);
    }
    for (size_t i = 0; i < scenery->props.count; i++) {
        KeptProp *kept = scenery->props.items[i];
        if (node_at(scenery, kept->prop.node)->driven == driven)
            set_after(&kept->prop.frame, &scenery->stage->world_from_node[kept->prop.node]);
        if (!update_set(scenery, &kept->set, driven, &unused, report))
            return false;
    }
    return true;
}

size_t scenery_memory(const Scenery *scenery) {
    return scenery->solid.pieces.count * (sizeof(Piece) + sizeof(Collider)) +
           shell_store_memory(&scenery->shells);
}
