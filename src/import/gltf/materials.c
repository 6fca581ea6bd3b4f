// Materials, with their textures, samplers and images.
#include "import/gltf/document.h"

#include "base/param.h"

#include <string.h>

// Where each property is, and what it is when its block is there but its factor is not.
static const struct {
    const char *extension; // "" for the material itself, NULL for its metallic-roughness block
    CoatKind kind;
    const char *factor, *texture, *channel;
    double fallback;
} PROPERTIES[] = {
    {NULL, COAT_METALLIC, "metallicFactor", "metallicRoughnessTexture", "blue", 1},
    {NULL, COAT_ROUGHNESS, "roughnessFactor", "metallicRoughnessTexture", "green", 1},
    {"", COAT_EMISSION, "emissiveFactor", "emissiveTexture", "rgb", 0},
    {"KHR_materials_transmission", COAT_TRANSMISSION, "transmissionFactor", "transmissionTexture", "red", 0},
    {"KHR_materials_clearcoat", COAT_CLEARCOAT, "clearcoatFactor", "clearcoatTexture", "red", 0},
    {"KHR_materials_clearcoat", COAT_CLEARCOAT_ROUGHNESS, "clearcoatRoughnessFactor",
     "clearcoatRoughnessTexture", "green", 0},
    {"KHR_materials_sheen", COAT_SHEEN, "sheenColorFactor", "sheenColorTexture", "rgb", 0},
    {"KHR_materials_sheen", COAT_SHEEN_ROUGHNESS, "sheenRoughnessFactor", "sheenRoughnessTexture", "alpha",
     0},
    {"KHR_materials_specular", COAT_SPECULAR, "specularColorFactor", "specularColorTexture", "rgb", 1},
    {"KHR_materials_specular", COAT_SPECULAR_STRENGTH, "specularFactor", "specularTexture", "alpha", 1},
};

static const char GLOSSINESS[] = "KHR_materials_pbrSpecularGlossiness";

// Images keep their places in the file's list, and are loaded when a material first uses them.
static int load_image(Gltf *gltf, int index) {
    Model *model = gltf->model;
    ModelImage *image = &model->images.items[index];
    if (image->name)
        return index;
    const cJSON *json = gltf->lists[GLTF_IMAGES].items[index];
    Text name = {0};
    Bytes bytes = {0};
    bool found = true;
    if (gltf_member(json, "bufferView")) {
        bytes = gltf_view(gltf, json);
        bytes.start = gltf_spend(gltf, json, bytes.length, 1)
                          ? arena_copy(&model->arena, bytes.start, bytes.length)
                          : NULL;
    } else if (!gltf_data_uri(gltf, gltf_require(gltf, json, "uri"), &model->arena, &bytes)) {
        found = gltf_find_file(gltf, json, &name);
    }
    if (bytes.start) {
        const char *type = strchr(gltf_string(gltf, json, "mimeType", ""), '/');
        text_printf(&name, "%s: images[%d]%s%.8s", gltf->path, index, type ? "." : "", type ? type + 1 : "");
    }
    if (found)
        *image = (ModelImage){arena_string(&model->arena, text_string(&name)), bytes.start, bytes.length};
    else if (gltf->model->converted)
        model_warn(model, "cannot find the picture \"%.300s\", so it is left out", text_string(&name));
    else
        gltf_fail(gltf, json, "uri", "cannot find \"%.300s\"; keep it beside the model", text_string(&name));
    text_free(&name);
    return found ? index : MODEL_NONE;
}

static const char *wrap_word(Gltf *gltf, const cJSON *sampler, const char *key) {
    enum { REPEAT = 10497, CLAMP = 33071, MIRROR = 33648 };
    const size_t code = gltf_size(gltf, sampler, key, REPEAT);
    if (code != REPEAT && code != CLAMP && code != MIRROR)
        gltf_fail(gltf, sampler, key, "unknown mode %zu; glTF has %d, %d and %d", code, REPEAT, CLAMP,
                  MIRROR);
    return code == CLAMP ? "clamp" : code == MIRROR ? "mirror" : "repeat";
}

// glTF's coordinates run down from the top left, and ours up from the bottom left.
static void read_transform(Gltf *gltf, const cJSON *transform, Coat *coat) {
    double offset[] = {0, 0}, scale[] = {1, 1};
    gltf_numbers(gltf, transform, "offset", offset, 2);
    gltf_numbers(gltf, transform, "scale", scale, 2);
    const double turn = fmod(gltf_number(gltf, transform, "rotation", 0), 2 * PI);
    coat->turn = scalar_degrees(turn);
    coat->tiling = (Vec2){scale[0], scale[1]};
    coat->offset =
        (Vec2){offset[0] + scalar_sin(turn) * scale[1], 1 - offset[1] - scalar_cos(turn) * scale[1]};
}

static void read_texture(Gltf *gltf, const cJSON *block, const char *key, const char *channel, Coat *coat) {
    enum { NEAREST = 9728, MOST_SETS = 100 };
    const cJSON *info = gltf_object(gltf, block, key);
    const cJSON *texture = gltf_follow(gltf, gltf_require(gltf, info, "index"), "index", GLTF_TEXTURES);
    const cJSON *holder =
        gltf_member(texture, "source") ? texture : gltf_extension(gltf, texture, "EXT_texture_webp");
    const int image = gltf_index(gltf, holder, "source", GLTF_IMAGES);
    if (texture && image == MODEL_NONE)
        model_warn(gltf->model, "textures with no PNG, JPEG or WebP picture are left out; \"gltf-transform "
                                "ktxdecompress\" converts KTX2");
    if (image == MODEL_NONE)
        return;
    const cJSON *sampler = gltf_follow(gltf, texture, "sampler", GLTF_SAMPLERS);
    const cJSON *transform = gltf_extension(gltf, info, "KHR_texture_transform");
    coat->image = load_image(gltf, image);
    coat->channel = channel;
    coat->wrap_u = wrap_word(gltf, sampler, "wrapS");
    coat->wrap_v = wrap_word(gltf, sampler, "wrapT");
    coat->nearest = gltf_size(gltf, sampler, "magFilter", 0) == NEAREST;
    const size_t set = gltf_size(gltf, transform, "texCoord", gltf_size(gltf, info, "texCoord", 0));
    coat->uv_set = set < MOST_SETS ? (int)set : MOST_SETS;
    read_transform(gltf, transform, coat);
}

static void read_base_color(Gltf *gltf, const cJSON *json, const cJSON *block, const char *factor_key,
                            const char *texture_key, ModelMaterial *material) {
    enum { OPAQUE, MASK, BLEND };
    const int mode = gltf_choice(gltf, json, "alphaMode", STRINGS("OPAQUE", "MASK", "BLEND"));
    double factor[] = {1, 1, 1, 1};
    gltf_numbers(gltf, block, factor_key, factor, 4);
    material->coats[COAT_COLOR].factor = vec3_clamp((Vec3){factor[0], factor[1], factor[2]}, 0, 1);
    read_texture(gltf, block, texture_key, "rgb", &material->coats[COAT_COLOR]);
    if (mode == OPAQUE)
        return;
    material->coats[COAT_OPACITY].factor = vec3_clamp(vec3_all(factor[3]), 0, 1);
    read_texture(gltf, block, texture_key, "alpha", &material->coats[COAT_OPACITY]);
    material->cutoff = mode == MASK ? gltf_number(gltf, json, "alphaCutoff", 0.5) : NAN;
}

static void read_properties(Gltf *gltf, const cJSON *json, const cJSON *base, ModelMaterial *material) {
    for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++) {
        const char *extension = PROPERTIES[i].extension, *key = PROPERTIES[i].factor;
        const cJSON *block = !extension ? base : *extension ? gltf_extension(gltf, json, extension) : json;
        const CoatKind kind = PROPERTIES[i].kind;
        const Vec3 factor = strcmp(PROPERTIES[i].channel, "rgb") == 0
                                ? gltf_vec3(gltf, block, key, vec3_all(PROPERTIES[i].fallback))
                                : vec3_all(gltf_number(gltf, block, key, PROPERTIES[i].fallback));
        material->coats[kind].factor =
            vec3_clamp(factor, 0, kind == COAT_EMISSION || kind == COAT_SPECULAR ? PARAM_LARGEST : 1);
        if (vec3_largest(factor) > 0)
            read_texture(gltf, block, PROPERTIES[i].texture, PROPERTIES[i].channel, &material->coats[kind]);
    }
    Coat *normals = &material->coats[COAT_NORMAL_MAP], *emission = &material->coats[COAT_EMISSION];
    normals->factor = vec3_all(gltf_number(gltf, gltf_object(gltf, json, "normalTexture"), "scale", 1));
    read_texture(gltf, json, "normalTexture", "rgb", normals);
    const double strength = gltf_number(gltf, gltf_extension(gltf, json, "KHR_materials_emissive_strength"),
                                        "emissiveStrength", 1);
    emission->factor = vec3_clamp(vec3_scale(emission->factor, strength), 0, PARAM_LARGEST);
}

// The thickness only says whether there is a volume: rays find its true extent.
static void read_volume(Gltf *gltf, const cJSON *json, ModelMaterial *material) {
    const double faintest = 1e-9;
    const cJSON *volume = gltf_extension(gltf, json, "KHR_materials_volume");
    const double ior = gltf_number(gltf, gltf_extension(gltf, json, "KHR_materials_ior"), "ior", 1.5);
    material->ior = ior == 0 ? 10 : scalar_clamp(ior, 1, 10); // 0 stands for infinity
    material->thin = !(gltf_number(gltf, volume, "thicknessFactor", 0) > 0);
    const cJSON *given = gltf_member(volume, "attenuationDistance"); // exporters write huge ones for none
    const double distance = cJSON_IsNumber(given) ? given->valuedouble : INFINITY;
    const Vec3 left = vec3_max(gltf_vec3(gltf, volume, "attenuationColor", vec3_all(1)), vec3_all(faintest));
    if (!material->thin && distance > 0)
        material->absorption = vec3_clamp(
            vec3_scale((Vec3){scalar_log(left.x), scalar_log(left.y), scalar_log(left.z)}, -1 / distance), 0,
            PARAM_LARGEST);
}

static void warn_of_extensions(Gltf *gltf, const cJSON *json) {
    static const char *const OTHERS[] = {"KHR_materials_emissive_strength", "KHR_materials_ior",
                                         "KHR_materials_unlit", "KHR_materials_volume", NULL};
    const cJSON *extensions = gltf_object(gltf, json, "extensions");
    GLTF_FOR_EACH (extension, extensions) {
        bool known = text_is_among(extension->string, OTHERS);
        for (size_t i = 0; i < COUNT_OF(PROPERTIES); i++)
            known |= PROPERTIES[i].extension && strcmp(extension->string, PROPERTIES[i].extension) == 0;
        if (!known)
            model_warn(gltf->model, "%.60s is not supported, so %s is used", extension->string,
                       strcmp(extension->string, GLOSSINESS) == 0 ? "the nearest base material"
                                                                  : "the base material");
    }
}

static ModelMaterial read_material(Gltf *gltf, const cJSON *json) {
    ModelMaterial material = model_material(gltf_string(gltf, json, "name", NULL));
    const cJSON *base = gltf_object(gltf, json, "pbrMetallicRoughness");
    // Files of this older model often have no base at all, and would be bare white metal.
    const cJSON *glossy = base ? NULL : gltf_extension(gltf, json, GLOSSINESS);
    read_base_color(gltf, json, glossy ? glossy : base, glossy ? "diffuseFactor" : "baseColorFactor",
                    glossy ? "diffuseTexture" : "baseColorTexture", &material);
    read_properties(gltf, json, base, &material);
    read_volume(gltf, json, &material);
    if (glossy) {
        const double gloss = gltf_number(gltf, glossy, "glossinessFactor", 1) *
                             (gltf_member(glossy, "specularGlossinessTexture") ? 0.5 : 1);
        material.coats[COAT_METALLIC].factor = vec3_all(0);
        material.coats[COAT_ROUGHNESS].factor = vec3_clamp(vec3_all(1 - gloss), 0, 1);
    }
    material.unlit = gltf_extension(gltf, json, "KHR_materials_unlit") != NULL;
    material.one_sided = !gltf_bool(gltf, json, "doubleSided") && material.thin && !gltf->model->converted;
    if (!gltf->model->converted)
        warn_of_extensions(gltf, json);
    return material;
}

void gltf_read_materials(Gltf *gltf) {
    const GltfList *materials = &gltf->lists[GLTF_MATERIALS];
    for (size_t i = 0; i < gltf->lists[GLTF_IMAGES].count; i++)
        ARRAY_PUSH(gltf->model->images, (ModelImage){0});
    for (size_t i = 0;
         i < materials->count && gltf_spend(gltf, materials->items[i], 1, sizeof(ModelMaterial)); i++)
        ARRAY_PUSH(gltf->model->materials, read_material(gltf, materials->items[i]));
}
