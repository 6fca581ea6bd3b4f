#include "shade/material.h"

#include "shade/bsdf_lanes.h"

#define TEXTURED .flags = PARAM_TEXTURED

static const Param COMMON_PARAMS[] = {
    {PARAM(MaterialCommon, emission, COLOR, "0",
           "Radiance that the surface gives off, from both sides; for a volume, from each metre of it"),
     TEXTURED},
    {PARAM(MaterialCommon, emission_strength, NUMBER, "1",
           "Multiplies the emission, so that a named colour or a picture can be bright"),
     NOT_NEGATIVE},
    {PARAM(MaterialCommon, opacity, NUMBER, "1",
           "The share of the surface that is there; the rest lets rays straight through. It thins a volume"),
     RANGE(0, 1), TEXTURED},
    {PARAM(MaterialCommon, bump, NUMBER, "0", "A texture whose slopes tilt the surface's normal"), TEXTURED},
    {PARAM(MaterialCommon, bump_height, NUMBER, "0.01", "How high the bump is where its texture is 1"),
     .unit = "m"},
    {PARAM(MaterialCommon, normal_map, COLOR, "[0.5, 0.5, 1]",
           "A picture of normals in tangent space, with green up"),
     TEXTURED},
    {PARAM(MaterialCommon, normal_strength, NUMBER, "1", "Multiplies the normal map's slopes")},
    {PARAM(MaterialCommon, priority, INT, "0",
           "Where clear solids overlap, the higher one is there; between equals, the smaller"),
     RANGE(-1000, 1000)},
    {PARAM(MaterialCommon, backface, BOOL, "true",
           "Whether the camera sees the back of a surface, or looks through it")},
};

static bool check_common(const void *values, Complaint *complaint) {
    const MaterialCommon *common = values;
    if (!common->bump.texture && common->bump.value != 0)
        return param_complain(complaint, "bump",
                              "a constant has no slopes; give a texture such as {\"type\": \"noise\"}, and "
                              "its size in \"bump_height\"");
    if (!common->normal_map.texture && vec3_distance(common->normal_map.value, (Vec3){0.5, 0.5, 1}) != 0)
        return param_complain(complaint, "normal_map",
                              "must be a texture, such as {\"type\": \"image\", \"file\": \"normals.png\"}");
    return true;
}

static const ParamType COMMON = {"material", "How a surface scatters and gives off light",
                                 PARAM_TABLE(MaterialCommon, COMMON_PARAMS), .check = check_common};

#define PARAMS_OF(name) &LANES_NAME(material_##name).params,
static const ParamType *const TYPES[] = {MATERIAL_TYPES(PARAMS_OF) NULL};

const ParamFamily MATERIAL_FAMILY = {"material", TYPES, .default_type = "pbr", .common = &COMMON,
                                     .map = "materials"};

// Turns parameters into their values at a point. With no point, it notes what their textures need instead.
typedef struct Painter {
    const TextureSet *textures;
    const TexturePoint *point;
    unsigned traits;
    bool reads_vertex_color;
} Painter;

static void note_texture(Painter *painter, int texture) {
    if (!texture)
        return;
    painter->traits |= TRAIT_VARIES | (texture_reads_uv(painter->textures, texture) ? TRAIT_READS_UV : 0);
    painter->reads_vertex_color |= texture_reads_vertex_color(painter->textures, texture);
}

static Vec3 paint(Painter *painter, const Paint *field, double most) {
    if (!field->texture)
        return field->value;
    if (painter->point)
        return vec3_clamp(texture_color(painter->textures, field->texture, painter->point), 0, most);
    note_texture(painter, field->texture);
    return vec3_all(0.5);
}

static float level(Painter *painter, const Level *field, TextureUse use) {
    if (!field->texture)
        return (float)field->value;
    if (painter->point)
        return (float)scalar_clamp(texture_number(painter->textures, field->texture, painter->point, use), 0,
                                   1);
    note_texture(painter, field->texture);
    return 0.5F;
}

static Material flatten(Painter *painter, const Material *source) {
    const MaterialCommon *common = source->common;
    const MaterialParams *params = source->params;
    Material material = {
        .kind = source->kind, .traits = source->traits, .boost = 1, .common = common, .params = params};
    material.emission = vec3_to_float(
        vec3_scale(paint(painter, &common->emission, PARAM_LARGEST), common->emission_strength));
    material.opacity = level(painter, &common->opacity, TEXTURE_OPACITY);
    material.color = material.ambient = vec3_to_float(paint(painter, &params->color, 1));
    material.roughness = level(painter, &params->roughness, TEXTURE_DATA);
    material.absorption = vec3_to_float(params->absorption);
    material.ior = (float)params->ior;
    material.scattering = vec3_to_float(params->scattering);
    material.anisotropy = (float)params->anisotropy;
    material.sheen = vec3_to_float(paint(painter, &params->sheen, 1));
    material.sheen_roughness = level(painter, &params->sheen_roughness, TEXTURE_DATA);
    material.specular_strength = level(painter, &params->specular_strength, TEXTURE_DATA);
    material.metallic = level(painter, &params->metallic, TEXTURE_DATA);
    material.transmission = level(painter, &params->transmission, TEXTURE_DATA);
    material.clearcoat = level(painter, &params->clearcoat, TEXTURE_DATA);
    material.clearcoat_roughness = level(painter, &params->clearcoat_roughness, TEXTURE_DATA);
    material.specular = vec3_to_float(paint(painter, &params->specular, 1));
    material.shininess = (float)params->shininess;
    material.reflection = level(painter, &params->reflection, TEXTURE_DATA);
    const Vec3 ambient = paint(painter, &params->ambient, 1);
    if ((material.kind == MATERIAL_phong || material.kind == MATERIAL_blinn_phong) && !isnan(ambient.x))
        material.ambient = vec3_to_float(ambient);
    if (material_types[material.kind]->finish)
        material_types[material.kind]->finish(&material);
    return material;
}

void material_set_add(MaterialSet *set, const ParamType *type, const MaterialCommon *common,
                      const MaterialParams *params) {
    ARRAY_PUSH(set->list, (Material){.kind = (uint16_t)param_type_index(&MATERIAL_FAMILY, type),
                                     .common = common,
                                     .params = params});
}

static void prepare(MaterialSet *set, Material *material) {
    Painter painter = {.textures = &set->textures};
    *material = flatten(&painter, material);
    note_texture(&painter, material->common->bump.texture);
    note_texture(&painter, material->common->normal_map.texture);
    note_texture(&painter, material->params->amount.texture);
    material->traits |= painter.traits | (painter.reads_vertex_color || material->kind == MATERIAL_glass ||
                                                  material->kind == MATERIAL_water
                                              ? 0
                                              : TRAIT_TINTED);
    material->traits |= (material->opacity < 1 ? TRAIT_SEE_THROUGH : 0) |
                        (material->common->normal_map.texture ? TRAIT_READS_UV : 0);
    if (!material->common->backface && !(material->traits & TRAIT_ENCLOSES))
        material->traits |= TRAIT_CULLED;
    if (material->kind != MATERIAL_volume && vec3_largest(vec3_from_float(material->emission)) > 0)
        material->traits |= TRAIT_GLOWS;

    // Even a smooth one may need them, as ripples too fine to see make it rough.
    const MaterialKind kind = material->kind;
    if (kind == MATERIAL_pbr || kind == MATERIAL_metal || kind == MATERIAL_subsurface)
        albedo_prepare_reflection(&set->albedos);
    if (kind == MATERIAL_glass || kind == MATERIAL_water ||
        (kind == MATERIAL_pbr && material->transmission > 0))
        albedo_prepare_glass(&set->albedos);
}

// A mixture has the traits of all that it may turn out to be. Returns whether it gained any.
static bool inherit_traits(const MaterialSet *set, Material *mix) {
    const uint16_t before = mix->traits;
    for (size_t i = 0; i < mix->params->materials.count; i++)
        mix->traits |= set->list.items[((const int *)mix->params->materials.items)[i]].traits;
    return mix->traits != before;
}

void material_set_finish(MaterialSet *set) {
    for (size_t i = 0; i < set->list.count; i++)
        prepare(set, &set->list.items[i]);
    for (bool gained = true; gained;) {
        gained = false;
        for (size_t i = set->list.count; i-- > 0;)
            gained |= inherit_traits(set, &set->list.items[i]);
    }
}

int material_set_add_lamp(MaterialSet *set, Vec3 radiance) {
    ARRAY_PUSH(set->list, (Material){.emission = vec3_to_float(radiance),
                                     .kind = MATERIAL_glow,
                                     .traits = TRAIT_LAMP | TRAIT_GLOWS,
                                     .opacity = 1});
    return (int)set->list.count - 1;
}

void material_set_free(MaterialSet *set) {
    free(set->list.items);
    texture_set_free(&set->textures);
    *set = (MaterialSet){0};
}

int material_at(const MaterialSet *set, int material, const TexturePoint *point, double random,
                Material *result, Vec3 *normal) {
    const Material *source = &set->list.items[material];
    if (!(source->traits & TRAIT_VARIES)) {
        *result = *source;
        return material;
    }
    Painter painter = {&set->textures, point};
    const MaterialCommon *common = source->common;
    if (normal && common->normal_map.texture)
        *normal = texture_normal_map(&set->textures, common->normal_map.texture, point, *normal,
                                     common->normal_strength);
    if (normal && common->bump.texture)
        *normal = texture_bump(&set->textures, common->bump.texture, point, *normal, common->bump_height);
    const Material own = flatten(&painter, source);
    if (source->kind != MATERIAL_mix) {
        *result = own;
        return material;
    }

    const double amount = level(&painter, &source->params->amount, TEXTURE_DATA);
    const bool second = random < amount;
    material = material_at(set, ((const int *)source->params->materials.items)[second], point,
                           second ? random / amount : (random - amount) / (1 - amount), result, normal);
    if (result->kind != MATERIAL_volume) {
        result->emission =
            vec3_to_float(vec3_add(vec3_from_float(result->emission), vec3_from_float(own.emission)));
        result->traits |= source->traits & TRAIT_GLOWS;
        result->opacity *= own.opacity;
    }
    return material;
}
