// Hands the joints of the stage to skins: those of files, and those of deformers.
#include "shot/deformation.h"

#include "anim/deformers/morph.h"
#include "anim/deformers/skin.h"
#include "anim/posture.h"
#include "base/hash.h"

#include <string.h>

// The file's weights for this mesh's targets, but where a morph deformer names one.
static const double *morph_weights(Deforming *job) {
    const Deformation *deformation = job->deformation;
    const Binding *binding = deformation->binding;
    const Entity *rig = job->shapes->scene->nodes.items[deformation->rig_node].entity;
    const Posture posture =
        posture_forward(format_rigging(rig->type), animated_at(&rig->own, job->time, &job->scratch),
                        job->time, &job->scratch);
    double *weights = posture.weights + binding->first_weight;
    const char *const *names = posture.skeleton.weight_names + binding->first_weight;
    for (size_t s = 0; s < deformation->steps.count; s++) {
        const Morph *morph = deformation->steps.items[s].targets ? deformation->steps.items[s].values : NULL;
        for (size_t k = 0; morph && k < morph->targets.count; k++) {
            const char *name = ((const MorphKey *)morph->targets.items)[k].name;
            for (size_t i = 0; name && i < binding->target_count; i++)
                weights[i] = names[i] && strcmp(names[i], name) == 0 ? morph_weight(morph, k) : weights[i];
        }
    }
    return weights;
}

static void normalize_span(void *context, size_t first, size_t end) {
    const Sheet *sheet = context;
    for (size_t i = first; i < end; i++) {
        const Vec3 sum = vec3_from_float(sheet->normals[i]);
        sheet->normals[i] = sheet->rest.normals[i];
        set_normal(&sheet->normals[i], sum);
    }
}

static void take_spare(Sheet *sheet) {
    Float3 *old = sheet->positions;
    sheet->positions = sheet->spare;
    sheet->spare = old;
}

// Where a target in use has no normals, they follow the surface instead.
static void apply_targets(Deforming *job, Sheet *sheet) {
    const Binding *binding = job->deformation->binding;
    const double *weights = morph_weights(job);
    MorphTerm *moves = arena_alloc(&job->scratch, binding->target_count, sizeof *moves);
    MorphTerm *turns = arena_alloc(&job->scratch, binding->target_count, sizeof *turns);
    size_t move_count = 0, turn_count = 0;
    bool has_normals = sheet->normals != NULL;
    for (size_t i = 0; i < binding->target_count; i++) {
        const MorphTarget *target = &binding->targets[i];
        has_normals &= target->normals || !target->positions;
        if (weights[i] != 0 && target->positions)
            moves[move_count++] = (MorphTerm){target->positions, weights[i]};
        if (weights[i] != 0 && target->normals)
            turns[turn_count++] = (MorphTerm){target->normals, weights[i]};
    }
    morph_sum(sheet->positions, moves, move_count, sheet->spare, sheet->count, sheet->pool);
    if (!has_normals) {
        sheet_commit(sheet);
        return;
    }
    take_spare(sheet);
    morph_sum(sheet->normals, turns, turn_count, sheet->normals, sheet->count, sheet->pool);
    spans_for(sheet->pool, sheet->count, normalize_span, sheet);
}

static void apply_skin(Deforming *job, Sheet *sheet) {
    const Deformation *deformation = job->deformation;
    const Skin *skin = &deformation->binding->skin;
    const Affine *world_from_node = job->shapes->world_from_node;
    Affine shape_from_world;
    if (!affine_invert(&world_from_node[job->shape->node], &shape_from_world))
        return;
    SkinMethod method = SKIN_LINEAR;
    for (size_t i = 0; i < deformation->steps.count; i++)
        if (deformation->steps.items[i].type == &DEFORMER_SKIN && !deformation->steps.items[i].rest)
            method = ((const Skinning *)deformation->steps.items[i].values)->method;
    Affine *motions = arena_alloc(&job->scratch, skin->bone_count, sizeof *motions);
    for (size_t i = 0; i < skin->bone_count; i++) {
        const Affine shape_from_bone = affine_multiply(
            &shape_from_world, &world_from_node[scene_joint_node(deformation->rig_node, skin->joints[i])]);
        motions[i] = affine_multiply(&shape_from_bone, &skin->bone_from_mesh[i]);
    }
    skin_sheet(skin, motions, method, true, sheet);
    take_spare(sheet);
}

void binding_apply(Deforming *job) {
    Sheet *sheet = &job->deformation->bound;
    if (!sheet->positions)
        sheet_open(sheet, &job->deformation->source.mesh, NULL);
    sheet->pool = job->shapes->pool;
    sheet_reset(sheet);
    if (job->deformation->binding->target_count)
        apply_targets(job, sheet);
    if (job->deformation->binding->skin.bone_count)
        apply_skin(job, sheet);
}

static bool weigh(Deforming *job, Step *step, const Skeleton *skeleton, Sheet *sheet) {
    const Deformation *deformation = job->deformation;
    const Skinning *skinning = step->values;
    if (skinning->weights.count) {
        if (deformation->layers.items[step->layer].node != job->shape->node || deformation->copies.count)
            return param_complain(
                &job->complaint, "weights",
                "these are for the vertices of one mesh; put the deformer on that, or leave them out");
        if (!step->influences)
            step->influences = skin_take_weights(skeleton, skinning->weights, &deformation->coarse.rest,
                                                 sheet == &deformation->fine ? deformation->splitting : NULL,
                                                 &job->complaint);
        return step->influences != NULL;
    }
    const uint64_t hash = hash_bytes(sheet->positions, sheet->count * sizeof(Float3));
    if (!step->influences || step->weighed != hash) {
        free(step->influences);
        step->influences = skin_weigh(skeleton, step->rest, skinning->softness, sheet);
        step->weighed = hash;
    }
    return true;
}

bool skin_step(Deforming *job, Step *step, Sheet *sheet) {
    const Shapes *shapes = job->shapes;
    const Skinning *skinning = step->values;
    const int holder = job->deformation->layers.items[step->layer].node;
    const int root = scene_linked(shapes->scene, holder, skinning->skeleton);
    const Entity *entity = shapes->scene->nodes.items[root].entity;
    const Skeleton skeleton =
        rigging_skeleton(format_rigging(entity->type), entity->own.values, &job->scratch);
    Affine layer_from_world;
    if (!affine_invert(&shapes->world_from_node[holder], &layer_from_world))
        return true;
    if (!weigh(job, step, &skeleton, sheet))
        return false;
    Affine *motions = arena_alloc(&job->scratch, skeleton.count, sizeof *motions);
    for (int i = 0; i < (int)skeleton.count; i++) {
        Affine bone_from_layer;
        const Affine layer_from_bone =
            affine_multiply(&layer_from_world, &shapes->world_from_node[scene_joint_node(root, i)]);
        motions[i] = affine_invert(&step->rest[i], &bone_from_layer)
                         ? affine_multiply(&layer_from_bone, &bone_from_layer)
                         : affine_identity();
    }
    const Skin skin = {
        .bone_count = skeleton.count, .per_vertex = SKIN_PER_VERTEX, .influences = step->influences};
    skin_sheet(&skin, motions, skinning->method, false, sheet);
    deformer_commit(&skinning->common, sheet);
    return true;
}
