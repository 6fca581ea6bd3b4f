#include "import/model.h"

#include "base/table.h"

#include <string.h>

void model_free(Model *model) {
    for (size_t i = 0; i < model->primitives.count; i++)
        primitive_free(&model->primitives.items[i]);
    void *const arrays[] = {model->nodes.items,     model->meshes.items,  model->primitives.items,
                            model->materials.items, model->images.items,  model->skins.items,
                            model->cameras.items,   model->lights.items,  model->clips.items,
                            model->weights.items,   model->warnings.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    arena_free(&model->arena);
    *model = (Model){0};
}

ModelNode model_node(const char *name, int parent) {
    return (ModelNode){name,
                       parent,
                       .rest = {.rotation = quat_identity(), .scale = vec3_all(1)},
                       .mesh = MODEL_NONE,
                       .skin = MODEL_NONE,
                       .camera = MODEL_NONE,
                       .light = MODEL_NONE};
}

ModelMaterial model_material(const char *name) {
    static const double FACTORS[COAT_COUNT] = {
        [COAT_COLOR] = 1,      [COAT_OPACITY] = 1,  [COAT_ROUGHNESS] = 1,        [COAT_BUMP] = 1,
        [COAT_NORMAL_MAP] = 1, [COAT_SPECULAR] = 1, [COAT_SPECULAR_STRENGTH] = 1};
    ModelMaterial material = {name, .cutoff = NAN, .ior = 1.5};
    for (int i = 0; i < COAT_COUNT; i++)
        material.coats[i] =
            (Coat){vec3_all(FACTORS[i]), MODEL_NONE, "auto", "repeat", "repeat", .tiling = {1, 1}};
    return material;
}

void model_warn(Model *model, const char *format, ...) {
    enum { MOST_WARNINGS = 20 };
    Text raw = {0}, text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    text_add_printable(&text, raw.bytes);
    bool fresh = model->warnings.count < MOST_WARNINGS;
    for (size_t i = 0; i < model->warnings.count; i++)
        fresh &= strcmp(model->warnings.items[i], text.bytes) != 0;
    if (fresh)
        ARRAY_PUSH(model->warnings, arena_string(&model->arena, text.bytes));
    text_free(&raw);
    text_free(&text);
}

// What is not UTF-8 is taken to be Latin-1, as older programs write.
static void add_fit_name(Text *text, const char *name) {
    for (const unsigned char *at = (const unsigned char *)name; *at && text->length < MODEL_LONGEST_NAME;) {
        const size_t length = text_read_utf8((const char *)at, NULL);
        if (length > 1)
            text_append(text, at, length);
        else
            text_add_utf8(text, *at == '/' || *at < ' ' ? '_' : *at);
        at += length ? length : 1;
    }
}

// The first to have a name keeps it, and later ones are "name.1", "name.2".
static void make_unique(Model *model, Table *taken, const char **name, const char *kind, size_t index) {
    Text text = {0};
    add_fit_name(&text, *name ? *name : "");
    if (!text.length)
        text_printf(&text, "%s%zu", kind, index);
    const size_t stem = text.length;
    while (table_get(taken, text.bytes, text.length) != TABLE_ABSENT) {
        const int copies = ++*table_slot(taken, text.bytes, stem);
        text.length = stem;
        text_printf(&text, ".%d", copies);
    }
    *table_slot(taken, text.bytes, text.length) = 0;
    *name = arena_string(&model->arena, text.bytes);
    text_free(&text);
}

void model_finish(Model *model) {
    Table nodes = {0}, materials = {0}, clips = {0};
    for (size_t i = 0; i < model->nodes.count; i++) {
        make_unique(model, &nodes, &model->nodes.items[i].name, "node", i);
        model->nodes.items[i].end = (int)i + 1;
    }
    for (size_t i = model->nodes.count; i-- > 0;) {
        const ModelNode *node = &model->nodes.items[i];
        if (node->parent != MODEL_NONE && model->nodes.items[node->parent].end < node->end)
            model->nodes.items[node->parent].end = node->end;
    }
    for (size_t i = 0; i < model->materials.count; i++)
        make_unique(model, &materials, &model->materials.items[i].name, "material", i);
    for (size_t i = 0; i < model->clips.count; i++)
        make_unique(model, &clips, &model->clips.items[i].name, "clip", i);
    table_free(&nodes);
    table_free(&materials);
    table_free(&clips);
}
