#include "import/model_read.h"

#include "base/file.h"
#include "base/process.h"
#include "base/sequence.h"
#include "import/gltf/gltf.h"
#include "import/mocap.h"
#include "import/surface_model.h"

static bool has_extension(const char *path, const char *const *extensions) {
    while (*extensions && strcasecmp(path_extension(path), *extensions) != 0)
        extensions++;
    return *extensions != NULL;
}

static const char *const GLTF[] = {"gltf", "glb", "vrm", NULL}, *const MOCAP[] = {"bvh", NULL};
static const char *const CONVERTED[] = {"fbx", "dae", "zae", "3ds", "3mf",     "blend", "x",   "x3d", "off",
                                        "lwo", "lws", "md2", "md3", "md5mesh", "ms3d",  "b3d", "iqm", "smd",
                                        "pmx", "ase", "ac",  "amf", "dxf",     "ifc",   NULL};

bool model_is_file(const char *path) {
    return reading_parser(path) || has_extension(path, GLTF) || has_extension(path, MOCAP) ||
           has_extension(path, CONVERTED);
}

// It reads the file where it is, to find its pictures. -gs scales to metres, where the format has a unit.
static bool run_assimp(const char *path, const char *output, Text *converted, Error *error) {
    enum { MOST_SECONDS = 600 };
    Text input = {0}, printed = {0};
    text_printf(&input, "%s%s", path[0] == '/' ? "" : "./", path);
    const char *const arguments[] = {"assimp", "export", input.bytes, output, "-fglb2", "-gs", NULL};
    const ProcessEnd end = process_run(arguments, MOST_SECONDS, &printed, error);
    const bool done = end == PROCESS_SUCCEEDED && file_read(output, READING_MAX_BYTES, converted, error);
    if (end == PROCESS_MISSING) {
        error_format(error, ERROR_INPUT,
                     "%s: this is not a glTF, OBJ, PLY, STL or BVH file; to read it, install assimp (the "
                     "package assimp-utils), or export it as glTF",
                     path);
    } else if (!done) {
        error_prefix(error, "%s: assimp could not convert it; is it damaged, or not a model? ", path);
        error->kind = ERROR_INPUT;
    }
    text_free(&input);
    text_free(&printed);
    return done;
}

static bool convert(const char *path, Model *model, Error *error) {
    Workspace workspace;
    if (!workspace_open(&workspace, error))
        return false;
    Text converted = {0};
    model->converted = true;
    bool done = run_assimp(path, workspace_path(&workspace, "converted.glb"), &converted, error);
    workspace_close(&workspace);
    done = done && gltf_parse(&converted, path, model, error);
    text_free(&converted);
    return done;
}

bool model_read(const char *path, Model *model, Error *error) {
    PolygonParser *parse = reading_parser(path);
    if (parse && sequence_is_pattern(path))
        return error_input(error, "%s: for numbered files, use the type \"mesh\" or \"points\"", path);
    Text content = {0};
    bool done = file_read(path, READING_MAX_BYTES, &content, error);
    if (done && !content.length)
        done = error_input(error, "%s: the file is empty; copy or export it again", path);
    else if (done && strncmp(content.bytes, "version https://git-lfs", 23) == 0)
        done = error_input(error, "%s: this is a Git LFS pointer, not the model; run \"git lfs pull\"", path);
    else if (done && (has_extension(path, GLTF) || strncmp(content.bytes, "glTF", 4) == 0))
        done = gltf_parse(&content, path, model, error);
    else if (done && has_extension(path, MOCAP))
        done = mocap_parse(&content, path, model, error);
    else if (done)
        done = parse ? surface_model_parse(parse, &content, path, model, error) : convert(path, model, error);
    text_free(&content);
    return done;
}
