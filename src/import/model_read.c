#include "import/model_read.h"

#include "base/file.h"
#include "base/sequence.h"
#include "import/assimp.h"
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
        done = parse ? surface_model_parse(parse, &content, path, model, error)
                     : assimp_convert(path, model, error);
    text_free(&content);
    return done;
}
