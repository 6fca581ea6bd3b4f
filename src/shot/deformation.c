// Takes a shape from its source through its deformers.
#include "shot/deformation.h"

#include "anim/deformers/morph.h"
#include "anim/deformers/skin.h"
#include "geom/normals.h"
#include "geom/tessellate.h"

#include <string.h>

// For the deformers whose usual resolution depends on what they are given, and for solids that none splits.
enum { SKIN_RESOLUTION = 96, PROJECTION_RESOLUTION = 128, SOLID_RESOLUTION = 64 };

// An edge may be the diagonal of a cell. The number is not a round one, since a round length would then be
// split less often than the diagonal beside it, which leaves slivers.
static const double EDGE_IN_CELLS = 1.513;
// How much longer than the limit an edge may grow, in a shape that is split as it was at time 0.
static const double MOST_STRETCH = 4;
// A copy is carried by its origin and by points this share of the way along its axes.
static const double COPY_REACH = 1.0 / 16;

static void drop_meshes(Deformation *deformation) {
    sheet_free(&deformation->coarse);
    sheet_free(&deformation->fine);
    sheet_free(&deformation->copies);
    mesh_free(&deformation->made);
    mesh_free(&deformation->refined);
    mesh_free(&deformation->corners);
    refine_free(&deformation->refinement);

    for (size_t i = 0; i < deformation->steps.count; i++) {
        Step *step = &deformation->steps.items[i];
        morph_step_forget(step);
        free(step->influences);
        step->influences = NULL;
    }
    deformation->prepared = false;
}

void deformation_drop_source(Deformation *deformation) {
    drop_meshes(deformation);
    sheet_free(&deformation->bound);
    geometry_free(&deformation->source);
    deformation->source_built = false;
}

// Some only choose how a file's skin and morphs are applied.
static bool acts(const Step *step) {
    if (step->type == &DEFORMER_SKIN)
        return step->rest != NULL;
    if (step->type != &DEFORMER_MORPH)
        return true;
    const List targets = ((const Morph *)step->values)->targets;
    for (size_t i = 0; i < targets.count; i++)
        if (!((const MorphKey *)targets.items)[i].name)
            return true;
    return false;
}

static double step_fineness(const Deforming *job, const Step *step) {
    int resolution = ((const Deformer *)step->values)->resolution;
    const bool weighs = step->rest && !((const Skinning *)step->values)->weights.count;
    if (resolution < 0)
        resolution = weighs                                            ? SKIN_RESOLUTION
                     : step->targets && morph_step_projects(job, step) ? PROJECTION_RESOLUTION
                                                                       : 0;
    return resolution * job->deformation->layers.items[step->layer].share;
}

static double edge_limit(Bounds bounds, double fineness) {
    return fineness > 0 ? EDGE_IN_CELLS * vec3_largest(bounds_size(bounds)) / fineness : INFINITY;
}

// Leaves `made` empty where the source's own mesh will do. Flat faces that are to bend need normals.
static bool make_coarse(const Geometry *source, Bounds bounds, double fineness, Mesh *made, Error *error) {
    if (source->kind == GEOMETRY_SPHERE || source->kind == GEOMETRY_SOLID) {
        const double cells = fineness > 0 ? fineness : SOLID_RESOLUTION;
        *made = geometry_tessellate(source, vec3_largest(bounds_size(bounds)) / (cells * cells));
    }
    const Mesh *mesh = made->vertex_count ? made : &source->mesh;
    if (mesh->normals || !(refine_longest_edge(mesh) > edge_limit(bounds, fineness)))
        return true;
    if (!made->vertex_count)
        *made = mesh_copy(mesh);
    return normals_generate(made, 0, error);
}

static Bounds source_bounds(const Geometry *source) {
    const Affine identity = affine_identity();
    Geometry bounded = *source;
    bounded.endless = false;
    Bounds bounds = geometry_bounds(&bounded, &identity);
    for (size_t i = 0; i < source->copies.count; i++)
        bounds = bounds_include(bounds, source->copies.items[i].origin);
    return bounds;
}

static void make_model(const Deforming *job) {
    Deformation *deformation = job->deformation;
    if (deformation->model_fineness == deformation->fineness &&
        deformation->model_tolerance == job->shape->tolerance)
        return;
    deformation->model_fineness = deformation->fineness;
    deformation->model_tolerance = job->shape->tolerance;
    mesh_free(&deformation->model);
    refine_free(&deformation->model_refinement);
    Geometry first = {0};
    Complaint unheard; // without a model, each moment is split afresh
    if (shapes_build(job->shapes, job->shape, NULL, 0, &first, &unheard) && first.kind != GEOMETRY_PLANE) {
        const Bounds bounds = source_bounds(&first);
        Mesh *model = &deformation->model;
        const bool made = !bounds_is_empty(bounds) &&
                          make_coarse(&first, bounds, deformation->fineness, model, &unheard.error);
        if (made && !model->vertex_count)
            *model = mesh_copy(&first.mesh);
        if (!made || !refine_plan(model, edge_limit(bounds, deformation->fineness),
                                  &deformation->model_refinement, &unheard.error))
            mesh_free(model);
    }
    geometry_free(&first);
}

static const Refinement *refinement_in_use(const Deformation *deformation) {
    return deformation->refinement.splits.count ? &deformation->refinement : &deformation->model_refinement;
}

// Shapes that are built from other things cannot be built for another time, so they have no model.
static bool refine_like_model(const Deforming *job, const Mesh *coarse, double limit) {
    Deformation *deformation = job->deformation;
    if (job->shape->type->children == CHILDREN_OPERANDS || job->shape->rest_places ||
        rig_joint_count(job->shapes->scene, job->shape->node) ||
        !shapes_source_changes(job->shapes, job->shape))
        return false;
    make_model(job);
    const Mesh *model = &deformation->model;
    if (model->vertex_count != coarse->vertex_count || model->triangle_count != coarse->triangle_count ||
        memcmp(model->triangles, coarse->triangles, coarse->triangle_count * sizeof(Triangle)) != 0)
        return false;
    if (deformation->model_refinement.splits.count)
        deformation->refined = refine_mesh(&deformation->model_refinement, coarse);
    if (refine_longest_edge(deformation->refined.vertex_count ? &deformation->refined : coarse) <=
        MOST_STRETCH * limit)
        return true;
    mesh_free(&deformation->refined);
    return false;
}

static void prepare_copies(Deformation *deformation, Pool *pool) {
    const size_t count = deformation->source.copies.count;
    Mesh *corners = &deformation->corners;
    *corners = (Mesh){.positions = memory_zeroed(4 * count, sizeof(Float3)), .vertex_count = 4 * count};
    for (size_t i = 0; i < 4 * count; i++) {
        const Vec3 corner = {i % 4 == 1, i % 4 == 2, i % 4 == 3};
        corners->positions[i] = vec3_to_float(
            affine_point(&deformation->source.copies.items[i / 4], vec3_scale(corner, COPY_REACH)));
    }

    sheet_open(&deformation->copies, corners, pool);
}

static bool check_source(Deforming *job) {
    const Geometry *source = &job->deformation->source;
    const Node *nodes = job->shapes->scene->nodes.items, *node = &nodes[job->shape->node];
    if (source->kind == GEOMETRY_PLANE ||
        (source->kind == GEOMETRY_SOLID && !vec3_is_finite(bounds_size(source->solid.bounds)) &&
         !bounds_is_empty(source->solid.bounds)))
        return param_complain(
            &job->complaint, "",
            "the %s is endless, so it cannot be deformed; use a bounded shape, such as a \"quad\"",
            node->entity->type->name);
    for (int i = job->shape->node + 1; source->kind == GEOMETRY_SOLID && i < node->end; i++)
        if (nodes[i].material != node->material)
            return param_complain(
                &job->complaint, "",
                "a deformed %s has one material; give it to the whole, or deform the parts instead",
                node->entity->type->name);
    return true;
}

static bool prepare(Deforming *job, double fineness) {
    Deformation *deformation = job->deformation;
    const Geometry *source = &deformation->source;
    Pool *pool = job->shapes->pool;
    Error error;
    drop_meshes(deformation);
    geometry_free(&job->shape->geometry);
    deformation->fineness = fineness;
    deformation->bounds = source_bounds(source);
    if (!check_source(job))
        return false;
    const bool empty = bounds_is_empty(deformation->bounds);
    if (!empty && !make_coarse(source, deformation->bounds, fineness, &deformation->made, &error))
        return param_complain(&job->complaint, "resolution", "%s", error.message);
    const Mesh *coarse = deformation->made.vertex_count ? &deformation->made : &source->mesh;
    const double limit = edge_limit(deformation->bounds, fineness);
    if (coarse->triangle_count && fineness > 0 && !refine_like_model(job, coarse, limit)) {
        if (!refine_plan(coarse, limit, &deformation->refinement, &error))
            return param_complain(&job->complaint, "resolution", "%s", error.message);
        if (deformation->refinement.splits.count)
            deformation->refined = refine_mesh(&deformation->refinement, coarse);
    }
    if (deformation->refined.vertex_count) {
        deformation->splitting = refinement_in_use(deformation);
        sheet_open(&deformation->fine, &deformation->refined, pool);
    }
    sheet_open(&deformation->coarse, coarse, pool);
    if (source->copies.count)
        prepare_copies(deformation, pool);
    return deformation->prepared = true;
}

static void start_coarse(Deformation *deformation) {
    Sheet *coarse = &deformation->coarse;
    const Sheet *bound = &deformation->bound;
    if (deformation->binding && !deformation->made.vertex_count) {
        memcpy(coarse->positions, bound->positions, coarse->count * sizeof(Float3));
        if (coarse->normals)
            memcpy(coarse->normals, bound->normals, coarse->count * sizeof(Float3));
        return;
    }
    sheet_reset(coarse);
    if (deformation->binding) {
        for (size_t i = 0; i < coarse->count; i++)
            coarse->spare[i] = bound->positions[mesh_original(&coarse->rest, i)];
        sheet_commit(coarse);
    }
}

static void start_fine(Deformation *deformation, bool at_rest) {
    const Sheet *coarse = &deformation->coarse;
    Sheet *fine = &deformation->fine;
    if (at_rest) {
        sheet_reset(fine);
        return;
    }
    memcpy(fine->positions, coarse->positions, coarse->count * sizeof(Float3));
    refine_spread(deformation->splitting, fine->positions, coarse->count, false);
    if (fine->normals) {
        memcpy(fine->normals, coarse->normals, coarse->count * sizeof(Float3));
        refine_spread(deformation->splitting, fine->normals, coarse->count, true);
    }
}

static Spindle spindle_under(Deforming *job, int holder, const Bulge *bulge) {
    const Shapes *shapes = job->shapes;
    const int index = scene_linked(shapes->scene, holder, bulge->muscle);
    const Node *node = &shapes->scene->nodes.items[index];
    size_t count;
    const Affine *places = rig_places(shapes, shapes_of_node(shapes, node), &count, &job->scratch);
    Affine layer_from_world;
    if (!places || !affine_invert(&shapes->world_from_node[holder], &layer_from_world))
        return (Spindle){0};
    const Affine transform = affine_multiply(&layer_from_world, &shapes->world_from_node[index]);
    const Spindle own = muscle_spindle(animated_at(&node->entity->own, job->time, &job->scratch), places);
    const double scale = scalar_pow(fabs(affine_determinant(&transform)), 1.0 / 3);
    return (Spindle){affine_point(&transform, own.from), affine_point(&transform, own.to), own.radius * scale,
                     own.rest_radius * scale};
}

static bool apply_step(Deforming *job, Step *step, Sheet *sheet) {
    const Deformation *deformation = job->deformation;
    const Layer *layer = &deformation->layers.items[step->layer];
    WarpInput input = {step->values, layer->node == job->shape->node ? deformation->bounds : layer->bounds};
    const bool copies = sheet == &deformation->copies;
    if (!acts(step) || !sheet->count || bounds_is_empty(input.bounds))
        return true;
    if (step->type == &DEFORMER_MORPH || step->type == &DEFORMER_DISPLACE) {
        if (copies || (step->type == &DEFORMER_DISPLACE && !sheet->rest.triangle_count))
            return param_complain(&job->complaint, "",
                                  "this cannot move %s; use \"noise\", or another deformer of space",
                                  copies ? "the copies that the shape carries" : "loose points");
        const double edge =
            edge_limit(input.bounds, ((const Deformer *)step->values)->resolution) / EDGE_IN_CELLS;
        return step->targets ? morph_step(job, step, sheet)
                             : displace_step(job, step, isfinite(edge) ? edge : 0, sheet);
    }
    if (step->type == &DEFORMER_SKIN)
        return skin_step(job, step, sheet);
    if (step->type == &DEFORMER_BULGE)
        input.spindle = spindle_under(job, layer->node, step->values);
    const void *prepared = step->type->prepare(&input, &job->scratch, &job->complaint);
    if (prepared)
        warp_sheet(step->type, &input, prepared, sheet);
    // What changes may be flat only for a moment, as it grows from nothing.
    return prepared || (layer->node == job->shape->node && shapes_source_changes(job->shapes, job->shape));
}

// Returns the step that failed, or NULL.
static Step *apply_steps(Deforming *job, size_t first, Sheet *sheet) {
    const Deformation *deformation = job->deformation;
    for (size_t i = first, end = first; i < deformation->steps.count; i = end) {
        const size_t layer = deformation->steps.items[i].layer;
        while (end < deformation->steps.count && deformation->steps.items[end].layer == layer)
            end++;
        const bool own = deformation->layers.items[layer].node == job->shape->node;
        Affine there, back;
        if (!layer_from_shape(job->shapes, &deformation->layers.items[layer], job->shape->node, job->time,
                              &there) ||
            !affine_thicken(&there) || !affine_invert(&there, &back))
            continue;
        if (!own)
            sheet_transform(sheet, &there);
        for (; i < end; i++)
            if (!apply_step(job, &deformation->steps.items[i], sheet))
                return &deformation->steps.items[i];
        if (!own)
            sheet_transform(sheet, &back);
    }
    return NULL;
}

// Returns the step that failed, or NULL.
static Step *run(Deforming *job, Sheet **result) {
    Deformation *deformation = job->deformation;
    Step *steps = deformation->steps.items, *finest = steps;
    double fineness = 0;
    for (size_t i = 0; i < deformation->steps.count; i++)
        if (step_fineness(job, &steps[i]) > fineness)
            fineness = step_fineness(job, finest = &steps[i]);
    if ((!deformation->prepared || deformation->fineness != fineness) && !prepare(job, fineness))
        return finest;
    deformation->coarse.pool = deformation->fine.pool = deformation->copies.pool = job->shapes->pool;
    *result = &deformation->coarse;
    start_coarse(deformation);
    // Morphing the coarse mesh keeps the normals smooth across the faces that are then split.
    size_t first = 0;
    for (; first < deformation->steps.count && steps[first].targets &&
           !morph_step_projects(job, &steps[first]) && !((const Deformer *)steps[first].values)->within;
         first++)
        if (!apply_step(job, &steps[first], *result))
            return &steps[first];
    if (deformation->fine.count) {
        start_fine(deformation, !first && !deformation->binding);
        *result = &deformation->fine;
    }
    Step *failed = apply_steps(job, first, *result);
    if (failed || !deformation->copies.count)
        return failed;
    sheet_reset(&deformation->copies);
    return apply_steps(job, 0, &deformation->copies);
}

// Fails if a point has gone too far.
static bool find_bounds(const Sheet *sheet, Bounds *bounds) {
    Float3 low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};
    bool within = true;
    for (size_t i = 0; i < sheet->count; i++) {
        const Float3 p = sheet->positions[i];
        within &= fabsf(p.x) + fabsf(p.y) + fabsf(p.z) <= (float)(4 * PARAM_LARGEST);
        low = (Float3){p.x < low.x ? p.x : low.x, p.y < low.y ? p.y : low.y, p.z < low.z ? p.z : low.z};
        high =
            (Float3){p.x > high.x ? p.x : high.x, p.y > high.y ? p.y : high.y, p.z > high.z ? p.z : high.z};
    }
    *bounds = (Bounds){vec3_from_float(low), vec3_from_float(high)};
    return within;
}

static void *copy_of(const void *items, size_t count, size_t size) {
    return items ? memory_copy(items, count, size) : NULL;
}

// All but what deforming changes.
static Geometry copy_of_rest(const Geometry *source, const Mesh *rest) {
    Geometry geometry = {.mesh = mesh_copy(rest), .facing = source->facing, .endless = source->endless};
    const size_t count = rest->vertex_count;
    if (!geometry.mesh.rest_positions)
        geometry.mesh.rest_positions = copy_of(rest->positions, count, sizeof(Float3));
    geometry.copy_states = copy_of(source->copy_states, source->copies.count, sizeof(CopyState));
    if (source->kind == GEOMETRY_POINTS) {
        geometry.kind = GEOMETRY_POINTS;
        geometry.radius = source->radius;
        geometry.radii = copy_of(source->radii, count, sizeof(float));
        geometry.opacities = copy_of(source->opacities, count, sizeof(float));
        geometry.segments = copy_of(source->segments, source->segment_count, sizeof(uint32_t));
        geometry.segment_count = source->segment_count;
    }
    return geometry;
}

// Writes over the last moment's geometry, unless that has been taken or the rest has changed.
static bool publish(Shape *shape, const Sheet *sheet) {
    const Deformation *deformation = shape->deformation;
    Geometry *geometry = &shape->geometry;
    if (!geometry->mesh.vertex_count) {
        geometry_free(geometry);
        *geometry = copy_of_rest(&deformation->source, &sheet->rest);
    }
    if (sheet->count)
        memcpy(geometry->mesh.positions, sheet->positions, sheet->count * sizeof(Float3));
    if (sheet->normals)
        memcpy(geometry->mesh.normals, sheet->normals, sheet->count * sizeof(Float3));
    geometry->copies.count = 0;
    for (size_t i = 0; i < deformation->copies.count; i += 4) {
        const Vec3 origin = vec3_from_float(deformation->copies.positions[i]);
        Vec3 axes[3];
        for (size_t k = 0; k < 3; k++)
            axes[k] = vec3_scale(vec3_sub(vec3_from_float(deformation->copies.positions[i + 1 + k]), origin),
                                 1 / COPY_REACH);
        ARRAY_PUSH(geometry->copies, (Affine){axes[0], axes[1], axes[2], origin});
    }
    Bounds unused;
    const bool within = find_bounds(sheet, &shape->bounds) && find_bounds(&deformation->copies, &unused);
    shape->bounds = geometry->endless ? bounds_empty() : shape->bounds;
    return within;
}

// Gives each step its values at a time, or with no arena back those that last.
static void set_values(const Shapes *shapes, Deformation *deformation, double time, Arena *arena) {
    const ObjectCommon *common = NULL;
    for (size_t i = 0; i < deformation->steps.count; i++) {
        Step *step = &deformation->steps.items[i];
        const Animated *animated =
            &shapes->scene->nodes.items[deformation->layers.items[step->layer].node].entity->common;
        if (!common || step->layer != step[-1].layer)
            common = arena ? animated_at(animated, time, arena) : animated->values;
        step->values = ((const Variant *)common->deformers.items)[step->index].values;
    }
}

bool deformation_apply(Shapes *shapes, Shape *shape, double time, Report *report) {
    Deformation *deformation = shape->deformation;
    Deforming job = {shapes, shape, deformation, time};
    set_values(shapes, deformation, time, &job.scratch);
    bool more = false;
    for (size_t i = 0; i < deformation->steps.count; i++)
        more |= acts(&deformation->steps.items[i]) || !deformation->binding;
    if (deformation->binding)
        binding_apply(&job);
    Sheet *sheet = &deformation->bound;
    const Step *failed = more ? run(&job, &sheet) : NULL;
    set_values(shapes, deformation, 0, NULL);
    arena_free(&job.scratch);
    if (failed)
        return deformer_fail(shapes->scene, deformation->layers.items[failed->layer].node, failed->index,
                             &job.complaint, report);
    return publish(shape, sheet) ||
           report_add(report, shapes->scene->nodes.items[shape->node].entity->source,
                      "at %g s deforming it moves a point past the limit of %g m; deform it less", time,
                      PARAM_LARGEST);
}
