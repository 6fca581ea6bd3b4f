// The shapes of bodies and colliders. Those that can roll keep their exact curves.
#include "geom/exact/shapes.h"
#include "shot/bodies_state.h"

#include "base/hash.h"

#include <string.h>

// Sizes, in metres, that single precision can follow.
static const double THINNEST = 1e-5, LARGEST = 1e5;

// The chunks of a geometry, which serve it at any scale.
typedef struct Cutting {
    Chunks chunks;
    Affine shape_from_chunks;
} Cutting;

static Affine frame_from_shape(const Collider *piece) {
    const Affine *frame = &piece->frame.after, *shape = &piece->world_from_shape;
    return (Affine){frame_local(frame, shape->x), frame_local(frame, shape->y), frame_local(frame, shape->z)};
}

static double number_of(const Entity *entity, const char *key) {
    double number;
    memcpy(&number, (const char *)entity->own.values + param_find(entity->type, key)->offset, sizeof number);
    return number;
}

static bool is_type(const Entity *entity, const ShapeType *type) {
    return entity->type == &type->params;
}

// Adds the piece if it has an exact form.
static bool add_exact(const Scene *scene, const Collider *piece, const Affine *frame, RigidShape *shape) {
    if (piece->kind != COLLIDER_MESH) {
        const bool ball = piece->kind == COLLIDER_SPHERE;
        rigid_shape_add_convex(shape, &(Convex){ball ? CONVEX_BALL : CONVEX_BOX, .frame = *frame,
                                                .half = ball ? vec3_all(0) : piece->half_size,
                                                .radius = ball ? piece->half_size.x : 0});
        return true;
    }
    const Entity *entity = scene->nodes.items[piece->node].entity;
    const Affine stretch = frame_from_shape(piece);
    const Vec3 scale = vec3_abs((Vec3){stretch.x.x, stretch.y.y, stretch.z.z}),
               half = piece->shell->bounds.max;
    if ((piece->geometry->kind != GEOMETRY_SOLID && piece->geometry->kind != GEOMETRY_SPHERE) ||
        animated_changes(&entity->own) || piece->shell->earlier || !piece->shell->closed ||
        fabs(stretch.y.x) + fabs(stretch.z.x) + fabs(stretch.z.y) > 1e-6 * vec3_largest(scale))
        return false;
    Convex convex = {CONVEX_CONE, .frame = *frame, .half = half, .bottom = 1, .top = 1};
    const bool even = affine_is_even(&stretch, 1e-6);
    if (piece->geometry->kind == GEOMETRY_SPHERE || is_type(entity, &SHAPE_ELLIPSOID)) {
        convex.kind = CONVEX_ELLIPSOID;
    } else if (is_type(entity, &SHAPE_CONE)) {
        const double bottom = number_of(entity, "radius"), top = number_of(entity, "top_radius");
        convex.bottom = bottom / scalar_max(bottom, top);
        convex.top = top / scalar_max(bottom, top);
    } else if (is_type(entity, &SHAPE_CAPSULE) && even && half.y >= half.x) {
        convex = (Convex){CONVEX_ROD, .frame = *frame, .half = {0, half.y - half.x, 0}, .radius = half.x};
    } else if (is_type(entity, &SHAPE_TORUS) && even &&
               number_of(entity, "minor_radius") <= number_of(entity, "major_radius")) {
        const double minor =
            half.x / (1 + number_of(entity, "major_radius") / number_of(entity, "minor_radius"));
        rigid_shape_add_ring(shape, frame, half.x - minor, minor);
        return true;
    } else if (!is_type(entity, &SHAPE_CYLINDER)) {
        return false;
    }
    rigid_shape_add_convex(shape, &convex);
    return true;
}

static void add_mesh(ShapeShelf *shelf, const Collider *piece, const Affine *frame, bool wrapped,
                     RigidShape *shape) {
    const Affine stretch = frame_from_shape(piece);
    Affine inverse;
    if (!affine_invert(&stretch, &inverse))
        return;
    const uintptr_t key[] = {(uintptr_t)piece->geometry, wrapped};
    int *place = table_slot(&shelf->cuts, key, sizeof key);
    if (*place == TABLE_ABSENT) {
        *place = (int)shelf->cuttings.count;
        ARRAY_PUSH(shelf->cuttings,
                   (Cutting){chunks_cut(&piece->shell->mesh, piece->shell->closed, wrapped ? 1 : CHUNKS_MAX),
                             inverse});
    }
    const Cutting *cutting = &shelf->cuttings.items[*place];
    const Affine from_shape = affine_multiply(frame, &stretch),
                 from_chunks = affine_multiply(&from_shape, &cutting->shape_from_chunks);
    rigid_shape_add_mesh(shape, &piece->shell->mesh, piece->shell->closed, frame, &cutting->chunks,
                         &from_chunks);
}

static Affine piece_frame(const Collider *piece, const RigidPose *frame) {
    const RigidPose pose = rigid_pose_of(&piece->frame.after), own = rigid_relative(frame, &pose);
    return rigid_affine(&own);
}

// Rounded, so that copies of a group in different places are alike.
static void add_to_key(Text *key, const Collider *piece, const Affine *frame) {
    const Vec3 vectors[] = {frame->x, frame->y, frame->origin};
    for (int i = 0; i < 9; i++) {
        const double rounded = round(vec3_axis(vectors[i / 3], i % 3) * 1e9) + 0.0;
        text_append(key, &rounded, sizeof rounded);
    }
    const uintptr_t form[] = {piece->kind, piece->kind == COLLIDER_MESH ? (uintptr_t)piece->shell : 0};
    text_append(key, form, sizeof form);
    text_append(key, &piece->half_size, sizeof piece->half_size);
}

static bool is_endless(const Collider *piece) {
    return piece->kind == COLLIDER_PLANE ||
           (piece->geometry->kind == GEOMETRY_SOLID && !bounds_is_empty(piece->geometry->solid.bounds) &&
            !vec3_is_finite(bounds_size(piece->geometry->solid.bounds)));
}

RigidShape *bodies_new_shape(Bodies *bodies) {
    ARRAY_PUSH(bodies->shapes, memory_zeroed(1, sizeof(RigidShape)));
    return bodies->shapes.items[bodies->shapes.count - 1];
}

static const char *build_shape(const Scene *scene, ShapeShelf *shelf, const Prop *prop,
                               const RigidPose *frame, bool wrapped, RigidShape *shape) {
    for (const Collider *piece = prop->pieces; piece < prop->pieces + prop->piece_count; piece++) {
        if (is_endless(piece))
            return "an endless shape cannot be a body; use a box, or write \"collider\": true";
        const Affine own = piece_frame(piece, frame);
        if (!bounds_is_empty(piece->bounds) && !add_exact(scene, piece, &own, shape))
            add_mesh(shelf, piece, &own, wrapped, shape);
    }
    if (wrapped)
        rigid_shape_wrap(shape);
    if (!rigid_shape_finish(shape))
        return "a body needs a volume, and this has none; give it a thickness, or write \"collider\": true";
    return shape->thickness < THINNEST || shape->radius > LARGEST
               ? "a body must be at least 0.02 mm thick and at most 200 km across; scale the scene"
               : NULL;
}

RigidShape *bodies_shape_of(Bodies *bodies, ShapeShelf *shelf, const Prop *prop, const RigidPose *frame,
                            Report *report) {
    const ObjectCommon *common = bodies->scene->nodes.items[prop->node].entity->common.values;
    const bool wrapped = common->body->collision == BODY_COLLIDE_HULL;
    Text key = {0};
    text_append(&key, &wrapped, sizeof wrapped);
    for (size_t i = 0; i < prop->piece_count; i++) {
        const Affine own = piece_frame(&prop->pieces[i], frame);
        add_to_key(&key, &prop->pieces[i], &own);
    }
    int *place = table_slot(&shelf->shapes, key.bytes, key.length);
    text_free(&key);
    if (*place == TABLE_ABSENT) {
        const char *problem =
            build_shape(bodies->scene, shelf, prop, frame, wrapped, bodies_new_shape(bodies));
        if (problem) {
            report_format(report, bodies_source(bodies->scene, prop->node, "body"), "%s", problem);
            return NULL;
        }
        *place = (int)bodies->shapes.count - 1;
    }
    return bodies->shapes.items[*place];
}

void bodies_clear_shelf(ShapeShelf *shelf) {
    for (size_t i = 0; i < shelf->cuttings.count; i++)
        chunks_free(&shelf->cuttings.items[i].chunks);
    free(shelf->cuttings.items);
    table_free(&shelf->shapes);
    table_free(&shelf->cuts);
}

static uint64_t hash_collider(const Collider *collider) {
    const Shell *shell = collider->shell;
    if (collider->kind != COLLIDER_MESH)
        return hash_combine(hash_bytes(&collider->half_size, sizeof collider->half_size), collider->kind);
    return hash_combine(hash_bytes(&shell->bounds, sizeof shell->bounds),
                        shell->version + (shell->earlier != NULL));
}

const RigidShape *bodies_fit_fixture(const Scene *scene, Fixture *fixture, const Collider *collider) {
    const uint64_t hash = hash_collider(collider);
    RigidShape *shape = &fixture->shape;
    const bool empty = bounds_is_empty(collider->bounds);
    if (hash != fixture->built) {
        fixture->built = hash;
        rigid_shape_free(shape);
        *shape = collider->kind == COLLIDER_PLANE ? rigid_shape_of_plane() : (RigidShape){0};
        const Affine identity = affine_identity();
        if (!empty && collider->kind != COLLIDER_PLANE && add_exact(scene, collider, &identity, shape))
            rigid_shape_finish_fixed(shape);
    }
    if (!empty && !shape->pieces.count)
        *shape = rigid_shape_of_shell(collider->shell);
    return empty ? NULL : shape;
}
