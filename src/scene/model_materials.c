// Writes a file's materials as the JSON that a person would have typed.
#include "scene/model_object.h"
#include "shade/material.h"

#include <string.h>

static const struct {
    const char *key;
    bool is_color;
} KEYS[COAT_COUNT] = {
    [COAT_COLOR] = {"color", true},
    [COAT_OPACITY] = {"opacity"},
    [COAT_METALLIC] = {"metallic"},
    [COAT_ROUGHNESS] = {"roughness"},
    [COAT_EMISSION] = {"emission", true},
    [COAT_NORMAL_MAP] = {"normal_map"},
    [COAT_BUMP] = {"bump"},
    [COAT_TRANSMISSION] = {"transmission"},
    [COAT_CLEARCOAT] = {"clearcoat"},
    [COAT_CLEARCOAT_ROUGHNESS] = {"clearcoat_roughness"},
    [COAT_SHEEN] = {"sheen", true},
    [COAT_SHEEN_ROUGHNESS] = {"sheen_roughness"},
    [COAT_SPECULAR] = {"specular", true},
    [COAT_SPECULAR_STRENGTH] = {"specular_strength"},
};

static void add_image(Text *json, const Coat *coat, bool is_color, bool with_alpha) {
    text_printf(
        json,
        "{\"type\": \"image\", \"file\": %d, \"channel\": \"%s\", \"color_space\": \"%s\", \"alpha\": %s",
        coat->image, coat->channel, is_color ? "auto" : "linear", with_alpha ? "true" : "false");
    text_printf(json, ", \"wrap\": \"%s\", \"wrap_v\": \"%s\", \"filter\": \"%s\"", coat->wrap_u,
                coat->wrap_v, coat->nearest ? "nearest" : "smooth");
    text_printf(json, ", \"tiling\": [%.17g, %.17g], \"offset\": [%.17g, %.17g], \"turn\": %.17g}",
                coat->tiling.x, coat->tiling.y, scalar_clamp(coat->offset.x, -PARAM_LARGEST, PARAM_LARGEST),
                scalar_clamp(coat->offset.y, -PARAM_LARGEST, PARAM_LARGEST), coat->turn);
}

static void add_product(Text *json, const ModelMaterial *material, CoatKind kind) {
    const Coat *coat = &material->coats[kind];
    const Vec3 f = coat->factor;
    const bool pictured = coat->image != MODEL_NONE, scaled = vec3_distance(f, vec3_all(1)) != 0;
    const bool with_alpha = kind == COAT_OPACITY || strcmp(coat->channel, "alpha") == 0 ||
                            (kind == COAT_COLOR && material->coats[COAT_OPACITY].image == coat->image);
    text_add(json, pictured && scaled ? "{\"type\": \"mix\", \"mode\": \"multiply\", \"colors\": [" : "");
    if (pictured)
        add_image(json, coat, KEYS[kind].is_color, with_alpha);
    text_add(json, pictured && scaled ? ", " : "");
    if ((scaled || !pictured) && KEYS[kind].is_color)
        text_printf(json, "[%.17g, %.17g, %.17g]", f.x, f.y, f.z);
    else if (scaled || !pictured)
        text_add_number(json, f.x);
    text_add(json, pictured && scaled ? "]}" : "");
}

static void add_coat(Text *json, const ModelMaterial *material, CoatKind kind) {
    text_printf(json, ", \"%s\": ", KEYS[kind].key);
    add_product(json, material, kind);
}

static void add_opacity(Text *json, const ModelMaterial *material) {
    const Coat *coat = &material->coats[COAT_OPACITY];
    if (isnan(material->cutoff)) {
        add_coat(json, material, COAT_OPACITY);
    } else if (coat->image == MODEL_NONE || material->cutoff <= 0) {
        model_add_number(json, "opacity", coat->factor.x >= material->cutoff);
    } else {
        text_add(json, ", \"opacity\": {\"type\": \"ramp\", \"interpolation\": \"step\", \"input\": ");
        add_product(json, material, COAT_OPACITY);
        text_printf(json, ", \"stops\": [{\"value\": 0, \"color\": 0}, {\"value\": %.17g, \"color\": 1}]}",
                    material->cutoff);
    }
}

// MTL gives a bump no unit, so its height goes by the size of the model.
static void add_relief(Text *json, const ModelMaterial *material, Asset *asset) {
    const double bump_share = 0.002;
    const Coat *bump = &material->coats[COAT_BUMP], *normals = &material->coats[COAT_NORMAL_MAP];
    if (bump->image != MODEL_NONE && asset_is_normal_map(asset, bump->image)) {
        normals = normals->image == MODEL_NONE ? bump : normals;
    } else if (bump->image != MODEL_NONE) {
        if (bounds_is_empty(asset->staging->bounds))
            asset->staging->bounds = model_bounds(&asset->model);
        text_add(json, ", \"bump\": ");
        add_image(json, bump, false, false);
        model_add_number(
            json, "bump_height",
            scalar_clamp(bump->factor.x * bump_share * vec3_largest(bounds_size(asset->staging->bounds)),
                         -PARAM_LARGEST, PARAM_LARGEST));
    }
    if (normals->image == MODEL_NONE)
        return;
    text_add(json, ", \"normal_map\": ");
    add_image(json, normals, false, false);
    model_add_number(json, "normal_strength", normals->factor.x);
}

static bool is_matte(const ModelMaterial *material) {
    static const CoatKind SHINY[] = {COAT_METALLIC, COAT_TRANSMISSION, COAT_CLEARCOAT, COAT_SHEEN,
                                     COAT_SPECULAR_STRENGTH};
    for (size_t i = 0; i < COUNT_OF(SHINY); i++)
        if (vec3_largest(material->coats[SHINY[i]].factor) > 0)
            return false;
    return true;
}

static void add_lit(Text *json, const ModelMaterial *material, Asset *asset) {
    text_printf(json, "{\"type\": \"%s\"", is_matte(material) ? "diffuse" : "pbr");
    add_coat(json, material, COAT_COLOR);
    add_coat(json, material, COAT_EMISSION);
    add_relief(json, material, asset);
    if (is_matte(material))
        return;
    for (CoatKind kind = COAT_METALLIC; kind <= COAT_SPECULAR_STRENGTH; kind++)
        if (kind < COAT_EMISSION || kind > COAT_BUMP)
            add_coat(json, material, kind);
    model_add_number(json, "ior", material->ior);
    if (material->coats[COAT_TRANSMISSION].factor.x > 0 && material->thin)
        text_add(json, ", \"thin\": true");
    else if (material->coats[COAT_TRANSMISSION].factor.x > 0)
        model_add_vec3(json, "absorption", material->absorption);
}

static void add_unlit(Text *json, const ModelMaterial *material) {
    text_add(json, "{\"type\": \"diffuse\", \"color\": 0, \"emission\": {\"type\": \"mix\", \"mode\": "
                   "\"multiply\", \"colors\": [");
    add_product(json, material, COAT_COLOR);
    text_add(json, ", {\"type\": \"vertex_color\"}]}");
}

int model_material_entity(Reader *reader, const Json *source, Asset *asset, int index) {
    int *entity = &asset->staging->materials[index];
    if (*entity != NO_ENTITY)
        return *entity;
    const ModelMaterial *material = &asset->model.materials.items[index];
    for (int kind = 0; kind < COAT_COUNT; kind++) {
        Error error;
        if (material->coats[kind].image == MODEL_NONE ||
            asset_decode(asset, material->coats[kind].image, &error))
            continue;
        report_format(reader->report, json_follow(source, "file"), "%s: material \"%s\": %s", asset->path,
                      material->name, error.message);
        return NO_ENTITY;
    }
    Text json = {0};
    if (material->unlit)
        add_unlit(&json, material);
    else
        add_lit(&json, material, asset);
    add_opacity(&json, material);
    text_add(&json, material->one_sided ? ", \"backface\": false}" : "}");
    return *entity = model_read_entity(reader, &MATERIAL_FAMILY, source, asset, &json);
}
