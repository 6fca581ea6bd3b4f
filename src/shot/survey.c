#include "shot/survey.h"

#include "scene/model.h"
#include "shot/simulation.h"

// Frames to look at, spread over the timeline. Building shapes costs far more than moving them.
enum { SHAPE_SAMPLES = 7, POSE_SAMPLES = 1000, POSE_BUDGET = 2000000, MOST_EYES = 100000 };

static const double TOLERANCE_IN_PIXELS = 0.25;
// A camera may pass through a shape's box without touching the shape, so it counts as at least this share
// of the box's diagonal away.
static const double NEAREST_SHARE = 0.1;

typedef struct Survey {
    Stage *stage;
    Bounds *reach;   // for each shape: all that it ever covers, in its own space
    double distance; // from what it looks at, at which the camera would hold all of a model
} Survey;

static bool sample_timeline(Survey *survey, long most, bool with_shapes, void (*look)(Survey *survey),
                            Report *report) {
    const Scene *scene = survey->stage->scene;
    const long samples = scene->frame_count < most ? scene->frame_count : most;
    for (long i = 0; i < samples; i++) {
        const double time = scene_time(scene, (int)(i ? i * (scene->frame_count - 1) / (samples - 1) : 0));
        if (!(with_shapes ? stage_set_time : stage_pose)(survey->stage, time, report))
            return false;
        look(survey);
    }
    return true;
}

static void note_reach(Survey *survey) {
    const Shapes *shapes = &survey->stage->shapes;
    for (size_t i = 0; i < shapes->list.count; i++) {
        const Shape *shape = &shapes->list.items[i];
        survey->reach[i] = bounds_union(survey->reach[i], shape->bounds);
        for (size_t k = 0; k < shape->geometry.copies.count; k++)
            survey->reach[i] = bounds_include(survey->reach[i], shape->geometry.copies.items[k].origin);
    }
}

static Bounds world_reach(const Survey *survey, int node, const Shape *shape) {
    return affine_bounds(&survey->stage->world_from_node[node],
                         survey->reach[shape - survey->stage->shapes.list.items]);
}

static void note_subject(Survey *survey) {
    Stage *stage = survey->stage;
    const Node *nodes = stage->scene->nodes.items;
    for (int i = 0; i < stage->scene->drawn_count;) {
        const Shape *shape = shapes_of_node(&stage->shapes, &nodes[i]);
        if (shape && stage->visible[i].camera)
            stage->subject = bounds_union(stage->subject, world_reach(survey, i, shape));
        i = shape && shape->type->children != CHILDREN_NONE ? nodes[i].end : i + 1;
    }
}

static void note_tolerances(Survey *survey) {
    const Stage *stage = survey->stage;
    const Vec3 camera = stage->world_from_node[stage->camera_node].origin;
    for (int i = 0; i < (int)stage->scene->nodes.count; i++) {
        Shape *shape = shapes_of_node(&stage->shapes, &stage->scene->nodes.items[i]);
        if (!shape || !shape->type->tessellated)
            continue;
        const Affine *place = &stage->world_from_node[i];
        Affine shape_from_world;
        if (shape->type->graded && shape->eyes.count < MOST_EYES && affine_invert(place, &shape_from_world))
            ARRAY_PUSH(shape->eyes, affine_point(&shape_from_world, camera));
        const Bounds bounds = world_reach(survey, i, shape);
        const double pixel = camera_view_height(&stage->camera, camera, bounds,
                                                NEAREST_SHARE * vec3_length(bounds_size(bounds))) /
                             stage->root->image.height;
        const double tolerance =
            TOLERANCE_IN_PIXELS * pixel /
            vec3_largest((Vec3){vec3_length(place->x), vec3_length(place->y), vec3_length(place->z)});
        if (!bounds_is_empty(bounds) && tolerance > 0)
            shape->tolerance = scalar_min(tolerance, shape->tolerance);
    }
}

// The vertices that matter are so far apart, and move so little in a few frames, that the margin covers those
// that are skipped.
enum { MODEL_SAMPLES = 48, MODEL_MOST_FRAMES = 8 * MODEL_SAMPLES, MODEL_CORNERS = 8192 };

static void note_distance(Survey *survey) {
    const double margin = 1.12;
    const Stage *stage = survey->stage;
    const Affine *view = &stage->world_from_node[stage->camera_node];
    const double slope = scalar_tan(scalar_radians(stage->camera.fov / 2)) / margin;
    for (int i = 0; i < stage->scene->drawn_count; i++) {
        const Shape *shape = shapes_of_node(&stage->shapes, &stage->scene->nodes.items[i]);
        if (!shape)
            continue;
        const Mesh *mesh = &shape->geometry.mesh;
        if (!mesh->triangle_count || shape->geometry.copies.count)
            survey->distance = INFINITY;
        const size_t corners = 3 * mesh->triangle_count;
        for (size_t k = 0; k < corners; k += corners / MODEL_CORNERS | 1) {
            const Vec3 offset =
                vec3_sub(affine_point(&stage->world_from_node[i], mesh_corner(mesh, k / 3, (int)(k % 3))),
                         stage->camera.look_at);
            const double half = scalar_max(fabs(vec3_dot(offset, view->x)) / stage_aspect(stage),
                                           fabs(vec3_dot(offset, view->y)));
            survey->distance = scalar_max(vec3_dot(offset, view->z) + half / slope, survey->distance);
        }
    }
}

// The box round a figure that moves or turns is mostly air. Where a model is all that there is, the box
// shrinks about its middle until the camera that frames it just holds the model itself.
static bool close_in_on_model(Survey *survey, Report *report) {
    Stage *stage = survey->stage;
    const Scene *scene = stage->scene;
    const Node *first = scene->nodes.items; // a camera follows the objects
    if (first->entity->type != &MODEL_TYPE || first[first->end].family == FAMILY_OBJECT ||
        stage->simulation || scene->frame_count > MODEL_MOST_FRAMES ||
        json_member(scene->document.root, "camera") || json_member(scene->document.root, "cameras") ||
        json_member(scene->document.root, "cuts"))
        return true;
    if (!sample_timeline(survey, MODEL_SAMPLES, true, note_distance, report))
        return false;
    const double share = survey->distance / vec3_distance(stage->camera.position, stage->camera.look_at);
    if (share > 0 && share < 1)
        stage->subject =
            bounds_around(bounds_center(stage->subject), vec3_scale(bounds_size(stage->subject), share / 2));
    stage_forget_poses(stage);
    return true;
}

bool survey_timeline(Stage *stage, Report *report) {
    const Scene *scene = stage->scene;
    bool framing = false;
    for (size_t i = 0; i < scene->nodes.count; i++)
        framing |= scene_frames_subject(&scene->nodes.items[i]);
    bool tessellating = false;
    for (size_t i = 0; i < stage->shapes.list.count; i++)
        tessellating |= stage->shapes.list.items[i].type->tessellated;
    if (!framing && !tessellating)
        return true;

    Survey survey = {stage, memory_zeroed(stage->shapes.list.count, sizeof(Bounds))};
    for (size_t i = 0; i < stage->shapes.list.count; i++)
        survey.reach[i] = bounds_empty();
    stage->subject = simulation_extent(stage->simulation);
    const long poses = (long)scalar_clamp(POSE_BUDGET / (double)scene->nodes.count, 2, POSE_SAMPLES);
    bool sound = sample_timeline(&survey, SHAPE_SAMPLES, true, note_reach, report) &&
                 (!framing || sample_timeline(&survey, poses, false, note_subject, report));
    stage_forget_poses(stage); // the camera has only now learnt its place
    sound = sound && (!framing || close_in_on_model(&survey, report));
    sound = sound && (!tessellating || sample_timeline(&survey, poses, false, note_tolerances, report));
    free(survey.reach);
    return sound && stage_pose(stage, 0, report);
}
