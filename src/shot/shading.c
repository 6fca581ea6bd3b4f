#include "shot/shading.h"

#include "render/medium.h"
#include "render/site.h"

static bool add_textures(TextureSet *textures, Stage *stage, Report *report) {
    const Entity *entities = stage->scene->entities[FAMILY_TEXTURE].items;
    textures->list.count = 0;
    for (size_t i = 0; i < stage->scene->entities[FAMILY_TEXTURE].count; i++)
        ARRAY_PUSH(textures->list, (Texture){entities[i].type, stage_values(stage, &entities[i].common),
                                             stage_values(stage, &entities[i].own)});
    size_t failed = 0;
    Complaint complaint;
    if (texture_set_prepare(textures, (int)round(stage->time * stage->scene->fps), &failed, &complaint))
        return true;
    report_complaint(report, entities[failed].source, &complaint);
    return false;
}

static void add_fog(MaterialSet *set, const Fog *settings, FogMaterial *fog) {
    *fog = (FogMaterial){.common = {.emission = {settings->emission},
                                    .opacity = {1},
                                    .emission_strength = 1,
                                    .priority = -1000,
                                    .backface = true},
                         .params = {.absorption = settings->absorption,
                                    .scattering = settings->scattering,
                                    .anisotropy = settings->anisotropy,
                                    .density = {1}},
                         .material = -1};
    if (vec3_largest(vec3_add(vec3_add(settings->absorption, settings->scattering), settings->emission)) >
        0) {
        fog->material = (int)set->list.count;
        material_set_add(set, MATERIAL_FAMILY.types[MATERIAL_volume], &fog->common, &fog->params);
    }
}

bool shading_add_materials(Snapshot *snapshot, Stage *stage, FogMaterial *fog, Report *report) {
    // A shape's pieces are its node and those below it.
    for (size_t i = snapshot->piece_materials.count; i < stage->scene->nodes.count; i++)
        ARRAY_PUSH(snapshot->piece_materials, stage->scene->nodes.items[i].material);
    MaterialSet *set = &snapshot->materials;
    if (!add_textures(&set->textures, stage, report))
        return false;
    set->list.count = 0;
    for (size_t i = 0; i < stage->scene->entities[FAMILY_MATERIAL].count; i++) {
        const Entity *entity = &stage->scene->entities[FAMILY_MATERIAL].items[i];
        material_set_add(set, entity->type, stage_values(stage, &entity->common),
                         stage_values(stage, &entity->own));
    }
    add_fog(set, &stage->root->fog, fog);
    material_set_finish(set);
    snapshot->traits = 0;
    return true;
}

void shading_add_lights(Snapshot *snapshot, Stage *stage, const Tracks *tracks, Pool *pool) {
    light_set_clear(&snapshot->lights);
    for (size_t i = 0; i < stage->scene->nodes.count; i++) {
        const Node *node = &stage->scene->nodes.items[i];
        if (node->family != FAMILY_LIGHT)
            continue;
        Affine place = stage_parent_transform(stage, node);
        place.origin = vec3_sub(place.origin, snapshot->center);
        const PoseTrack track = tracks_of_node(tracks, stage, (int)i);
        Affine *places =
            track.step_count ? arena_alloc(&stage->scratch, track.step_count + 1, sizeof *places) : NULL;
        for (size_t step = 0; places && step <= track.step_count; step++) {
            places[step] = track.poses[step];
            places[step].origin = vec3_sub(places[step].origin, snapshot->center);
        }
        light_set_add(&snapshot->lights, node->entity->type, stage_values(stage, &node->entity->common),
                      (LightInput){stage_values(stage, &node->entity->own), .world_from_parent = place,
                                   .places = places, .step_count = track.step_count, .pool = pool});
    }
}

unsigned shading_note_pieces(Snapshot *snapshot, const int32_t *materials, size_t count, bool faint) {
    unsigned any = faint ? TRAIT_SEE_THROUGH : 0, all = ~0U;
    for (size_t i = 0; i < count; i++) {
        const Material *material = &snapshot->materials.list.items[materials[i]];
        any |= material->traits;
        all &= material->kind == MATERIAL_mix ? 0 : material->traits;
    }
    if (any & ~all & TRAIT_LAMP)
        any |= TRAIT_SEE_THROUGH;
    snapshot->traits |= any;
    return all & TRAIT_LAMP          ? INSTANCE_LAMP
           : any & TRAIT_SEE_THROUGH ? INSTANCE_SEE_THROUGH
                                     : INSTANCE_OPAQUE;
}

// The radiance of the surface, or for one that varies a guess that is not zero.
static Vec3 typical_radiance(const MaterialSet *set, int index) {
    const Material *material = &set->list.items[index];
    if (!(material->traits & TRAIT_GLOWS))
        return vec3_all(0);
    Vec3 radiance = vec3_from_float(material->emission);
    for (size_t i = 0; material->kind == MATERIAL_mix && i < material->params->materials.count; i++)
        radiance = vec3_add_scaled(
            radiance, typical_radiance(set, ((const int *)material->params->materials.items)[i]), 0.5);
    return vec3_scale(radiance, material->opacity);
}

typedef struct Tinting {
    const Appearance *appearance;
    bool colored;
} Tinting;

// Never zero for a segment that glows anywhere.
static Vec3 primitive_tint(const void *context, size_t primitive) {
    const Tinting *tinting = context;
    const Tint tint = site_tint(tinting->appearance, (int32_t)primitive, 0.5F);
    return vec3_scale(tinting->colored ? vec3_from_float(tint.color) : vec3_all(1), tint.opacity);
}

static void add_emitter(Snapshot *snapshot, int32_t instance) {
    Appearance *appearance = &snapshot->appearances.items[instance];
    const unsigned traits = snapshot->materials.list.items[appearance->material].traits,
                   kinds = snapshot->world.instances.items[instance].flags;
    Vec3 radiance = typical_radiance(&snapshot->materials, appearance->material);
    for (int piece = 1; piece < appearance->piece_count; piece++)
        radiance = vec3_max(
            radiance, typical_radiance(&snapshot->materials,
                                       snapshot->piece_materials.items[appearance->first_piece + piece]));
    if (!(vec3_largest(radiance) > 0))
        return;
    const Geometry *geometry = appearance->geometry;
    const bool varies = traits & TRAIT_VARIES || appearance->piece_count > 1 ||
                        (geometry->segments && (geometry->mesh.colors || geometry->opacities));
    const unsigned flags = (kinds & HIDDEN_FROM_SHADOWS ? LIGHT_HIDDEN : 0) |
                           (kinds & INSTANCE_LAMP ? LIGHT_ONE_SIDED : 0) | (varies ? LIGHT_VARIES : 0);
    const Glow glow = {radiance, flags, primitive_tint, &(Tinting){appearance, traits & TRAIT_TINTED}};
    appearance->first_light = light_set_add_emitter(&snapshot->lights, &snapshot->world, instance, &glow);
}

void shading_finish(Snapshot *snapshot) {
    for (size_t i = 0; snapshot->traits & TRAIT_GLOWS && i < snapshot->appearances.count; i++)
        add_emitter(snapshot, (int32_t)i);
    medium_add_flames(snapshot);
    light_set_finish(&snapshot->lights);
    inside_find(snapshot, vec3_from_float(snapshot->camera.position), &snapshot->around_camera);
}
