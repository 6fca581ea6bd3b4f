#include "import/assimp.h"

#include "base/file.h"
#include "base/process.h"
#include "import/gltf/gltf.h"
#include "import/reading.h"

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

bool assimp_is_pivot(const ModelNode *node) {
    return strstr(node->name, "_$AssimpFbx$_") != NULL;
}

// When assimp animates a node itself, and not its pivots, the keys hold the whole transform. Version 5.2
// keeps the pivots all the same, which would turn each joint twice, so they are folded into its rest pose.
static void fold_pivots(Model *model) {
    ModelNode *nodes = model->nodes.items;
    bool *animated = memory_zeroed(model->nodes.count, sizeof *animated);
    for (size_t i = 0; i < model->clips.count; i++)
        for (size_t k = 0; k < model->clips.items[i].channel_count; k++)
            animated[model->clips.items[i].channels[k].node] |=
                model->clips.items[i].channels[k].kind == CHANNEL_ROTATION;
    for (size_t i = 0; i < model->nodes.count; i++) {
        JointPose *rest = &nodes[i].rest;
        for (int above = animated[i] && !assimp_is_pivot(&nodes[i]) ? nodes[i].parent : MODEL_NONE;
             above != MODEL_NONE && assimp_is_pivot(&nodes[above]) &&
             strncmp(nodes[above].name, nodes[i].name, strlen(nodes[i].name)) == 0;
             above = nodes[above].parent) {
            JointPose *pivot = &nodes[above].rest;
            const Affine parent_from_pivot = joint_pose_affine(pivot);
            *rest = (JointPose){affine_point(&parent_from_pivot, rest->translation),
                                quat_multiply(pivot->rotation, rest->rotation),
                                vec3_mul(pivot->scale, rest->scale)};
            *pivot = model_node(NULL, MODEL_NONE).rest;
        }
    }
    free(animated);
}

bool assimp_convert(const char *path, Model *model, Error *error) {
    Workspace workspace;
    if (!workspace_open(&workspace, error))
        return false;
    Text converted = {0};
    model->converted = true;
    bool done = run_assimp(path, workspace_path(&workspace, "converted.glb"), &converted, error);
    workspace_close(&workspace);
    done = done && gltf_parse(&converted, path, model, error);
    text_free(&converted);
    if (done)
        fold_pivots(model);
    return done;
}
