#include "shot/grounds.h"

#include "anim/water/sea.h"
#include "anim/water/shapes.h"
#include "geom/tessellate.h"
#include "shot/ground.h"

enum { MOST_PIECES = 1000 };

// Of a shape's size: how far its mesh may stray.
static const double TOLERANCE_SHARE = 1e-4;

typedef struct Kept {
    Ground ground;
    size_t pose; // the last that it was brought up to
} Kept;

typedef struct Grounds {
    Stage rest; // at time 0, where nothing rides or is scattered
    Shapes shapes;
    Table places; // by node
    ARRAY(Kept *) kept;
} Grounds;

void grounds_free(Grounds *grounds) {
    if (!grounds)
        return;
    for (size_t i = 0; i < grounds->kept.count; i++) {
        ground_free(&grounds->kept.items[i]->ground);
        free(grounds->kept.items[i]);
    }
    free((void *)grounds->kept.items);
    table_free(&grounds->places);
    shapes_close(&grounds->shapes);
    stage_close(&grounds->rest);
    free(grounds);
}

static bool grounds_open(Stage *stage, Report *report) {
    Grounds *grounds = stage->grounds = memory_zeroed(1, sizeof *grounds);
    stage_open_poses(&grounds->rest, stage->scene);
    grounds->rest.groundless = true;
    shapes_open(&grounds->shapes, stage->scene);
    return stage_pose(&grounds->rest, 0, report) &&
           shapes_bind(&grounds->shapes, grounds->rest.world_from_node, report);
}

static bool is_endless(const Shape *shape) {
    return bounds_is_empty(shape->bounds) || !vec3_is_finite(bounds_size(shape->bounds));
}

static Mesh mesh_of(const Shape *shape) {
    return geometry_tessellate(&shape->geometry, shape->tolerance);
}

// A first rough build gives the size, which sets the detail for good.
static bool gather_pieces(Grounds *grounds, int surface, Ground *ground, Report *report,
                          Complaint *complaint) {
    const Node *nodes = grounds->rest.scene->nodes.items;
    grounds->shapes.world_from_node = grounds->rest.world_from_node;
    if (!shapes_update_node(&grounds->shapes, surface, 0, report))
        return false;
    for (int i = surface; i < nodes[surface].end;) {
        Shape *shape = shapes_of_node(&grounds->shapes, &nodes[i]);
        if (shape && !shape->type->graded && !is_endless(shape) && isinf(shape->tolerance))
            shape->tolerance = TOLERANCE_SHARE * vec3_length(bounds_size(shape->bounds)) + 1e-30;
        if (shape)
            ARRAY_PUSH(ground->pieces,
                       (GroundPiece){.node = i, .rest_from_piece = grounds->rest.world_from_node[i]});
        i = shape && shape->type->children != CHILDREN_NONE ? nodes[i].end : i + 1;
    }
    if (!ground->pieces.count || ground->pieces.count > MOST_PIECES)
        return param_complain(complaint, "", "the surface has %zu shapes; name an object that has 1 to %d",
                              ground->pieces.count, MOST_PIECES);
    if (!shapes_update_node(&grounds->shapes, surface, 0, report))
        return false;
    for (size_t i = 0; i < ground->pieces.count; i++) {
        GroundPiece *piece = &ground->pieces.items[i];
        const Shape *shape = shapes_of_node(&grounds->shapes, &nodes[piece->node]);
        piece->rest = mesh_of(shape);
        piece->mesh = mesh_copy(&piece->rest);
        piece->version = shape->version;
        piece->endless = is_endless(shape) && piece->rest.triangle_count;
    }
    return true;
}

static bool bring_up(Stage *stage, int surface, Ground *ground, Report *report) {
    const Entity *entity = stage->scene->nodes.items[surface].entity;
    if (entity->type == &SHAPE_WATER.params &&
        !((const ObjectCommon *)entity->common.values)->deformers.count) {
        free(ground->sea);
        ground->sea = sea_create(stage_values(stage, &entity->own), stage->time);
        ground->pieces.items[0].world_from_piece = stage->world_from_node[surface];
        return true;
    }
    Shapes *shapes = &stage->grounds->shapes;
    shapes->world_from_node = stage->world_from_node;
    if (!shapes_update_node(shapes, surface, stage->time, report))
        return false;
    for (size_t i = 0; i < ground->pieces.count; i++) {
        GroundPiece *piece = &ground->pieces.items[i];
        const Shape *shape = shapes_of_node(shapes, &stage->scene->nodes.items[piece->node]);
        piece->world_from_piece = stage->world_from_node[piece->node];
        if (piece->version == shape->version)
            continue;
        mesh_free(&piece->mesh);
        piece->mesh = mesh_of(shape);
        piece->version = shape->version;
        piece->has_tree = false;
    }
    return true;
}

static Ground *open_ground(void *context, int surface, Complaint *complaint) {
    Stage *stage = ((GroundContext *)context)->stage;
    Report *report = ((GroundContext *)context)->report;
    *complaint->error.message = '\0';
    if (!stage->grounds && !grounds_open(stage, report))
        return NULL;
    Grounds *grounds = stage->grounds;
    int *place = table_slot(&grounds->places, &surface, sizeof surface);
    if (*place == TABLE_ABSENT) {
        *place = (int)grounds->kept.count;
        ARRAY_PUSH(grounds->kept, memory_zeroed(1, sizeof(Kept)));
        if (!gather_pieces(grounds, surface, &grounds->kept.items[*place]->ground, report, complaint))
            return NULL;
    }
    Kept *kept = grounds->kept.items[*place];
    if (kept->pose != stage->pose_count && !bring_up(stage, surface, &kept->ground, report))
        return NULL;
    kept->pose = stage->pose_count;
    return &kept->ground;
}

const GroundCalls GROUND_CALLS = {open_ground, ground_drop, ground_nearest, ground_site};
