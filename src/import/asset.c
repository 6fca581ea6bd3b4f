#include "import/asset.h"

#include "import/assimp.h"
#include "import/clip.h"
#include "import/mesh_shape.h"
#include "import/model_read.h"
#include "shade/textures/footage.h"

static void sample(const Recording *recording, double time, JointPose *poses) {
    const Model *model = &((const Asset *)recording)->model;
    if (model->clips.count)
        clip_blend(model, model->clips.items, time, 1, poses, NULL);
}

static void make_skeletons(Asset *asset) {
    Model *model = &asset->model;
    const size_t count = model->nodes.count;
    Joint *plain = arena_alloc(&model->arena, count, sizeof *plain),
          *rooted = arena_alloc(&model->arena, count + 1, sizeof *rooted);
    const char **weight_names = arena_alloc(&model->arena, model->weights.count, sizeof *weight_names);
    rooted[0] = (Joint){NULL, NO_JOINT, model_node(NULL, MODEL_NONE).rest};
    for (size_t i = 0; i < count; i++) {
        const ModelNode *node = &model->nodes.items[i];
        const bool lends_name = node->camera != MODEL_NONE || node->light != MODEL_NONE;
        const char *name = assimp_is_pivot(node) ? NULL : node->name;
        plain[i] = (Joint){name, node->parent, node->rest};
        rooted[i + 1] = (Joint){lends_name && !node->is_joint ? NULL : name, node->parent + 1, node->rest};
        for (size_t k = 0; node->mesh != MODEL_NONE && k < model->meshes.items[node->mesh].target_count; k++)
            weight_names[node->first_weight + k] = model->meshes.items[node->mesh].target_names[k];
    }
    asset->skin_joints = arena_alloc(&model->arena, model->skins.count, sizeof(int *));
    for (size_t i = 0; i < model->skins.count; i++) {
        asset->skin_joints[i] = arena_alloc(&model->arena, model->skins.items[i].count, sizeof(int));
        for (size_t k = 0; k < model->skins.items[i].count; k++)
            asset->skin_joints[i][k] = model->skins.items[i].joints[k] + 1;
    }
    asset->recording =
        (Recording){{plain, count}, model->clips.count ? model->clips.items[0].duration : 0, sample};
    asset->skeleton = (Skeleton){rooted, count + 1, weight_names, model->weights.count};
}

static void release(void *loaded) {
    Asset *asset = loaded;
    for (size_t i = 0; asset->pictures && i < asset->model.images.count; i++)
        if (asset->pictures[i])
            FOOTAGE_FILE.release(asset->pictures[i]);
    model_free(&asset->model);
    free(asset);
}

static void *load(const char *path, Error *error) {
    Asset *asset = memory_zeroed(1, sizeof *asset);
    Model *model = &asset->model;
    if (!model_read(path, model, error)) {
        release(asset);
        return NULL;
    }
    asset->path = arena_string(&model->arena, path);
    asset->pictures = arena_alloc(&model->arena, model->images.count, sizeof(Footage *));
    make_skeletons(asset);
    return asset;
}

const FileKind MODEL_FILE = {load, release};

bool asset_decode(Asset *asset, int image, Error *error) {
    const ModelImage *source = &asset->model.images.items[image];
    if (!asset->pictures[image])
        asset->pictures[image] = source->bytes
                                     ? footage_decode(source->bytes, source->length, source->name, error)
                                     : FOOTAGE_FILE.load(source->name, error);
    return asset->pictures[image] != NULL;
}

// On average such a picture is lilac.
bool asset_is_normal_map(const Asset *asset, int image) {
    const Vec3 mean =
        mipmap_sample(asset->pictures[image]->picture, &(Sampler){0}, (Vec2){0.5, 0.5}, (Spread){1, 0, 1})
            .color;
    return mean.z > 0.75 && fabs(mean.x - 0.5) < 0.15 && fabs(mean.y - 0.5) < 0.15;
}

AssetPart asset_part(Asset *asset, const ModelNode *node, const Primitive *primitive) {
    Model *model = &asset->model;
    const bool skinned = node->skin != MODEL_NONE && primitive->influences;
    if (!skinned && !primitive->target_count)
        return (AssetPart){primitive};
    MorphTarget *targets = arena_alloc(&model->arena, primitive->target_count, sizeof *targets);
    for (size_t i = 0; i < primitive->target_count; i++)
        targets[i] = (MorphTarget){model->meshes.items[node->mesh].target_names[i],
                                   primitive->targets[i].positions, primitive->targets[i].normals};
    Binding binding = {
        .targets = targets, .target_count = primitive->target_count, .first_weight = node->first_weight};
    if (skinned) {
        const ModelSkin *skin = &model->skins.items[node->skin];
        binding.skin = (Skin){skin->count, asset->skin_joints[node->skin], skin->bone_from_mesh,
                              primitive->per_vertex, primitive->influences};
    }
    return (AssetPart){primitive, arena_copy(&model->arena, &binding, sizeof binding)};
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    geometry->mesh = ((const AssetPart *)input->values)->primitive->mesh;
    geometry->borrowed = true;
    if (!geometry->mesh.triangle_count) {
        geometry->kind = GEOMETRY_POINTS;
        geometry->radius = points_usual_radius(&geometry->mesh);
    }
    return true;
}

static const Binding *binding(const void *values) {
    return ((const AssetPart *)values)->binding;
}

const ShapeType ASSET_PART = {
    .params = {"model", "One piece of a model", sizeof(AssetPart)}, .build = build, .binding = binding};
