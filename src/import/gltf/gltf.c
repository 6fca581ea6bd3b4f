// The container, and what the file as a whole asks of its reader.
#include "import/gltf/gltf.h"

#include "base/bytes.h"
#include "import/gltf/document.h"

#include <string.h>

// A header, and then chunks that each start with their length and type.
static bool open_container(Gltf *gltf, Bytes file, Bytes *json) {
    enum { HEADER = 12, CHUNK_HEADER = 8 };
    if (file.length < HEADER)
        return error_input(gltf->error, "%s: the file ends within its header; was it cut short?", gltf->path);
    const size_t version = bytes_little_32(file.start + 4), length = bytes_little_32(file.start + 8);
    if (version != 2)
        return error_input(
            gltf->error, "%s: this is GLB version %zu, and only 2 is read; convert it with \"assimp export\"",
            gltf->path, version);
    if (length > file.length)
        return error_input(gltf->error,
                           "%s: the header says that it has %zu bytes, but it has %zu; was it cut short?",
                           gltf->path, length, file.length);
    *json = (Bytes){0};
    for (size_t at = HEADER; at + CHUNK_HEADER <= length;) {
        const Bytes chunk = {file.start + at + CHUNK_HEADER, bytes_little_32(file.start + at)};
        if (chunk.length > length - at - CHUNK_HEADER)
            return error_input(
                gltf->error,
                "%s: the chunk at byte %zu has %zu bytes, which runs past the end; the file is damaged",
                gltf->path, at, chunk.length);
        if (!json->start && memcmp(file.start + at + 4, "JSON", 4) == 0)
            *json = chunk;
        if (!gltf->chunk.start && memcmp(file.start + at + 4, "BIN", 4) == 0)
            gltf->chunk = chunk;
        at += CHUNK_HEADER + chunk.length;
    }
    return json->start ||
           error_input(gltf->error, "%s: there is no JSON chunk at byte %d; the file is damaged", gltf->path,
                       HEADER);
}

static cJSON *parse_json(Gltf *gltf, Bytes json) {
    const char *text = (const char *)json.start, *stop = text;
    cJSON *root = cJSON_ParseWithLengthOpts(text, json.length, &stop, false);
    if (root)
        return root;
    size_t line = 1, column = 1;
    for (; text < stop; text++) {
        column = *text == '\n' ? 1 : column + 1;
        line += *text == '\n';
    }
    error_format(gltf->error, ERROR_INPUT,
                 "%s:%zu:%zu: this is not valid JSON; was the file cut short, or is it not glTF?", gltf->path,
                 line, column);
    return NULL;
}

// Materials warn of their own extensions, required or not. Any other that is merely used has a fallback.
static void check_requirements(Gltf *gltf) {
    static const char *const KNOWN[] = {"KHR_lights_punctual",
                                        "KHR_mesh_quantization",
                                        "KHR_texture_transform",
                                        "KHR_texture_basisu",
                                        "EXT_texture_webp",
                                        "EXT_mesh_gpu_instancing",
                                        NULL};
    static const char *const COMPRESSIONS[] = {"KHR_draco_mesh_compression", "EXT_meshopt_compression",
                                               "KHR_meshopt_compression", NULL};
    const cJSON *asset = gltf_object(gltf, gltf_require(gltf, gltf->root, "asset"), "asset");
    const char *version = gltf_string(gltf, gltf_require(gltf, asset, "version"), "version", "");
    if (version[0] != '2')
        gltf_fail(gltf, asset, "version",
                  "this is glTF %.20s, and only 2.0 is read; convert it with \"assimp export\"", version);
    const cJSON *required = gltf_array(gltf, gltf->root, "extensionsRequired");
    GLTF_FOR_EACH (item, required) {
        const char *name = cJSON_IsString(item) ? item->valuestring : "";
        if (text_is_among(name, COMPRESSIONS))
            gltf_fail(gltf, item, NULL, GLTF_COMPRESSED, name);
        else if (!text_is_among(name, KNOWN) && !strstr(name, "_materials_"))
            gltf_fail(gltf, item, NULL,
                      "the extension \"%.60s\" is not supported; export the model without it", name);
    }
}

static void read_document(Gltf *gltf) {
    static const char *const NAMES[] = {"accessors", "animations", "buffers", "bufferViews", "cameras",
                                        "images",    "materials",  "meshes",  "nodes",       "samplers",
                                        "scenes",    "skins",      "textures"};
    static void (*const STAGES[])(Gltf *) = {gltf_read_materials, gltf_read_meshes, gltf_read_nodes,
                                             gltf_read_clips};
    check_requirements(gltf);
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        gltf->lists[i] = gltf_list(gltf, gltf->root, NAMES[i]);
    gltf->lists[GLTF_LIGHTS] =
        gltf_list(gltf, gltf_extension(gltf, gltf->root, "KHR_lights_punctual"), "lights");
    gltf->buffers = arena_alloc(&gltf->scratch, gltf->lists[GLTF_BUFFERS].count, sizeof(Bytes));
    for (size_t i = 0; i < COUNT_OF(STAGES) && !gltf->failed; i++)
        STAGES[i](gltf);
    if (!gltf->failed)
        model_finish(gltf->model);
}

bool gltf_parse(const Text *content, const char *path, Model *model, Error *error) {
    enum { LEAST_ALLOWANCE = 64 << 20 };
    Gltf gltf = {path, .allowance = LEAST_ALLOWANCE, .model = model, .error = error};
    Bytes json = {(const uint8_t *)text_string(content), content->length};
    gltf_allow(&gltf, content->length);
    if (strncmp(text_string(content), "glTF", 4) == 0 && !open_container(&gltf, json, &json))
        return false;
    cJSON *root = parse_json(&gltf, json);
    if (!root)
        return false;
    gltf.root = root;
    read_document(&gltf);
    for (size_t i = 0; i < gltf.files.count; i++)
        text_free(&gltf.files.items[i]);
    free(gltf.files.items);
    arena_free(&gltf.scratch);
    cJSON_Delete(root);
    return !gltf.failed;
}
