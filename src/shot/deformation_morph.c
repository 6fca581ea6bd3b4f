// Turns a morph's targets into an offset for each vertex.
#include "shot/deformation.h"

#include "anim/deformers/morph.h"

#include <string.h>

static size_t own_vertices(const Mesh *mesh) {
    return mesh->source_count ? mesh->source_count : mesh->vertex_count;
}

static const Geometry *undeformed(const Shape *shape) {
    return shape->deformation ? &shape->deformation->source : &shape->geometry;
}

static int target_node(const Deforming *job, const MorphKey *key) {
    return scene_linked(job->shapes->scene, job->shape->node, key->shape);
}

static const Shape *target_shape(const Deforming *job, const MorphKey *key) {
    return shapes_of_node(job->shapes, &job->shapes->scene->nodes.items[target_node(job, key)]);
}

static bool vertices_match(const Shape *a, const Shape *b) {
    const Geometry *first = undeformed(a), *second = undeformed(b);
    return a->type == b->type && first->kind == second->kind && first->mesh.vertex_count &&
           own_vertices(&first->mesh) == own_vertices(&second->mesh);
}

bool morph_step_projects(const Deforming *job, const Step *step) {
    const Morph *morph = step->values;
    const MorphKey *keys = morph->targets.items;
    for (size_t i = 0; i < morph->targets.count; i++)
        if (keys[i].shape.name && !vertices_match(job->shape, target_shape(job, &keys[i])))
            return true;
    return false;
}

void morph_step_forget(Step *step) {
    for (size_t i = 0; step->targets && i < ((const Morph *)step->values)->targets.count; i++) {
        free(step->targets[i].offsets);
        step->targets[i] = (Target){0};
    }
}

// `goals` has a place for each of the source's own vertices. Copies and new vertices follow those.
static void spread_goals(const Deformation *deformation, const Vec3 *goals, size_t goal_count,
                         const Sheet *sheet, Float3 *offsets) {
    const Mesh *coarse = &deformation->coarse.rest;
    for (size_t i = 0; i < coarse->vertex_count; i++) {
        const size_t original = mesh_original(coarse, i);
        offsets[i] = original < goal_count
                         ? vec3_to_float(vec3_sub(goals[original], vec3_from_float(coarse->positions[i])))
                         : (Float3){0};
    }
    if (sheet == &deformation->fine)
        refine_spread(deformation->splitting, offsets, coarse->vertex_count, false);
}

static Vec3 *goals_of_mesh(const Mesh *mesh, size_t count, const Affine *transform, Arena *arena) {
    Vec3 *goals = arena_alloc(arena, count, sizeof *goals);
    for (size_t i = 0; i < count; i++)
        goals[i] = affine_point(transform, vec3_from_float(mesh->positions[i]));
    return goals;
}

// Where the key puts some vertices that are at `start`.
static const Vec3 *listed_goals(Deforming *job, const MorphKey *key, const Vec3 *start, size_t count) {
    if (key->vertices.count) {
        if (key->vertices.count == count)
            return key->vertices.items;
        param_format_complaint(&job->complaint, "vertices",
                               "there are %zu here, and the shape has %zu; give one for each",
                               key->vertices.count, count);
        return NULL;
    }
    Vec3 *goals = arena_copy(&job->scratch, start, count * sizeof *goals);
    const VertexOffset *offsets = key->offsets.items;
    for (size_t i = 0; i < key->offsets.count; i++) {
        if ((size_t)offsets[i].index >= count) {
            param_format_complaint(&job->complaint, "offsets",
                                   "index %d is out of range; the vertices run from 0 to %zu",
                                   offsets[i].index, count - 1);
            return NULL;
        }
        goals[offsets[i].index] = vec3_add(goals[offsets[i].index], offsets[i].value);
    }
    return goals;
}

// A subdivided mesh is morphed by the vertices that the scene lists, so the target is subdivided likewise.
static const Vec3 *written_goals(Deforming *job, const MorphKey *key, size_t count) {
    const Entity *entity = job->shapes->scene->nodes.items[job->shape->node].entity;
    const Affine identity = affine_identity();
    const Param *param = param_find(entity->type, "vertices");
    char *values =
        arena_copy(&job->scratch, animated_at(&entity->own, job->time, &job->scratch), entity->own.size);
    List *cage = param && param->kind == PARAM_LIST ? (List *)(values + param->offset) : NULL;
    if (!cage || !cage->count || cage->count == count)
        return listed_goals(
            job, key, goals_of_mesh(&job->deformation->coarse.rest, count, &identity, &job->scratch), count);
    cage->items = listed_goals(job, key, cage->items, cage->count);
    Geometry built = {0};
    const bool sound =
        cage->items && shapes_build(job->shapes, job->shape, values, job->time, &built, &job->complaint) &&
        (own_vertices(&built.mesh) == count ||
         param_complain(&job->complaint, "",
                        "it has other vertices than the shape once it is built; keep its faces sound"));
    const Vec3 *goals = sound ? goals_of_mesh(&built.mesh, count, &identity, &job->scratch) : NULL;
    geometry_free(&built);
    return goals;
}

// One that is defined in place keeps its position, rotation and scale. One that is named may be parked
// anywhere.
static Affine target_place(Deforming *job, const MorphKey *key) {
    if (*key->shape.name)
        return affine_identity();
    const ObjectCommon *common = animated_at(
        &job->shapes->scene->nodes.items[target_node(job, key)].entity->common, job->time, &job->scratch);
    return affine_place(common->position, common->rotation, common->scale, common->pivot);
}

static bool update_target(Deforming *job, const MorphKey *key, const MorphKey *lasting, const Sheet *sheet,
                          Target *target) {
    const Shape *shape = key->shape.name ? target_shape(job, key) : NULL;
    const Target wanted = {target->offsets, sheet->count, shape ? shape->version : 0,
                           shape ? target_place(job, key) : affine_identity()};
    // Lists that change are fresh copies.
    if (target->count == wanted.count && target->version == wanted.version &&
        !memcmp((const void *)&target->place, (const void *)&wanted.place,
                sizeof(Affine)) && // NOLINT: a miss only costs time
        key->vertices.items == lasting->vertices.items &&
        key->offsets.items == lasting->offsets.items)
        return true;
    *target = (Target){memory_resize(target->offsets, sheet->count, sizeof(Float3))};
    const size_t count = own_vertices(&job->deformation->coarse.rest);
    if (shape && !vertices_match(job->shape, shape)) {
        strcpy(job->complaint.key, "shape");
        if (!morph_project(&sheet->rest, &shape->geometry, &wanted.place, target->offsets, sheet->pool,
                           &job->complaint.error))
            return false;
    } else {
        const Vec3 *goals = shape ? goals_of_mesh(&shape->geometry.mesh, count, &wanted.place, &job->scratch)
                                  : written_goals(job, key, count);
        if (!goals)
            return false;
        spread_goals(job->deformation, goals, count, sheet, target->offsets);
    }
    *target = (Target){target->offsets, wanted.count, wanted.version, wanted.place};
    return true;
}

bool morph_step(Deforming *job, Step *step, Sheet *sheet) {
    const Morph *morph = step->values;
    const List deformers = deformers_of(job->shapes->scene->nodes.items[job->shape->node].entity);
    const Morph *lasting = ((const Variant *)deformers.items)[step->index].values;
    const MorphKey *keys = morph->targets.items;
    MorphTerm *terms = arena_alloc(&job->scratch, morph->targets.count, sizeof *terms);
    size_t count = 0;
    for (size_t i = 0; i < morph->targets.count; i++) {
        if (!update_target(job, &keys[i], (const MorphKey *)lasting->targets.items + i, sheet,
                           &step->targets[i]))
            return param_complaint_within(&job->complaint, "targets[%zu]", i);
        if (morph_weight(morph, i) != 0)
            terms[count++] = (MorphTerm){step->targets[i].offsets, morph_weight(morph, i)};
    }
    morph_sum(sheet->positions, terms, count, sheet->spare, sheet->count, sheet->pool);
    deformer_commit(&morph->common, sheet);
    return true;
}
