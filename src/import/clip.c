#include "import/clip.h"

static Quat as_quat(const double *value) {
    return (Quat){value[0], value[1], value[2], value[3]};
}

static Vec3 as_vec3(const double *value) {
    return (Vec3){value[0], value[1], value[2]};
}

// The last key that is not after the time, or the first. Keys are floats, so the time is rounded as they
// were: a step at 0.1 s must have happened in the frame at 0.1 s.
static size_t find_key(const Channel *channel, double time) {
    const float rounded = (float)scalar_clamp(time, -1e30, 1e30);
    size_t low = 0;
    for (size_t high = channel->count; high - low > 1;) {
        const size_t middle = (low + high) / 2;
        *(channel->times[middle] <= rounded ? &low : &high) = middle;
    }
    return low;
}

// Writes `width` numbers. The first and last keys hold before and after. A rotation has unit length.
static void channel_sample(const Channel *channel, double time, double *value) {
    const size_t key = find_key(channel, time), width = channel->width;
    const bool cubic = channel->curve == CHANNEL_CUBIC;
    const size_t stride = cubic ? 3 * width : width;
    const bool held =
        key + 1 == channel->count || time <= channel->times[key] || channel->curve == CHANNEL_STEP;
    const float *from = channel->values + key * stride + (cubic ? width : 0),
                *to = held ? from : from + stride;
    const double span = held ? 0 : (double)channel->times[key + 1] - channel->times[key];
    const double u = span > 0 ? (time - channel->times[key]) / span : 0;
    for (size_t i = 0; i < width; i++) {
        value[i] = scalar_lerp(from[i], to[i], cubic ? scalar_smoothstep(u) : u);
        if (cubic && !held)
            value[i] += span * u * (1 - u) * ((1 - u) * from[width + i] - u * (to - width)[i]);
    }
    if (channel->kind != CHANNEL_ROTATION)
        return;
    const Quat turn = cubic || held ? quat_from_numbers(value)
                                    : quat_slerp(quat_normalize((Quat){from[0], from[1], from[2], from[3]}),
                                                 quat_normalize((Quat){to[0], to[1], to[2], to[3]}), u);
    value[0] = turn.x, value[1] = turn.y, value[2] = turn.z, value[3] = turn.w;
}

static void blend_weights(const Channel *channel, double time, double share, double *weights) {
    double *value = memory_zeroed(channel->width, sizeof *value);
    channel_sample(channel, time, value);
    for (size_t i = 0; i < channel->width; i++)
        weights[i] = share < 1 ? scalar_lerp(weights[i], value[i], share) : value[i];
    free(value);
}

void clip_blend(const Model *model, const Clip *clip, double time, double share, JointPose *poses,
                double *weights) {
    for (const Channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++) {
        if (channel->kind == CHANNEL_WEIGHTS) {
            if (weights)
                blend_weights(channel, time, share, weights + model->nodes.items[channel->node].first_weight);
            continue;
        }
        JointPose *pose = &poses[channel->node];
        Vec3 *vector = channel->kind == CHANNEL_SCALE ? &pose->scale : &pose->translation;
        double value[4] = {0};
        channel_sample(channel, time, value);
        if (channel->kind == CHANNEL_ROTATION)
            pose->rotation = share < 1 ? quat_slerp(pose->rotation, as_quat(value), share) : as_quat(value);
        else
            *vector = share < 1 ? vec3_lerp(*vector, as_vec3(value), share) : as_vec3(value);
    }
}

JointPose *model_rest_poses(const Model *model) {
    JointPose *poses = memory_zeroed(model->nodes.count, sizeof *poses);
    for (size_t i = 0; i < model->nodes.count; i++)
        poses[i] = model->nodes.items[i].rest;
    return poses;
}

Affine *model_places(const Model *model, const JointPose *poses) {
    Affine *places = memory_zeroed(model->nodes.count, sizeof *places);
    for (size_t i = 0; i < model->nodes.count; i++) {
        const ModelNode *node = &model->nodes.items[i];
        const Affine parent_from_node = joint_pose_affine(poses ? &poses[i] : &node->rest);
        places[i] = node->parent == MODEL_NONE ? parent_from_node
                                               : affine_multiply(&places[node->parent], &parent_from_node);
    }
    return places;
}

static Vec3 place_vertex(const Model *model, const Affine *places, size_t index, const Primitive *primitive,
                         size_t vertex) {
    const ModelNode *node = &model->nodes.items[index];
    Vec3 point = vec3_from_float(primitive->mesh.positions[vertex]), sum = vec3_all(0);
    for (size_t i = 0; i < primitive->target_count; i++)
        if (primitive->targets[i].positions)
            point = vec3_add_scaled(point, vec3_from_float(primitive->targets[i].positions[vertex]),
                                    model->weights.items[node->first_weight + i]);
    if (node->skin == MODEL_NONE || !primitive->influences)
        return affine_point(&places[index], point);
    const ModelSkin *skin = &model->skins.items[node->skin];
    for (size_t i = 0; i < primitive->per_vertex; i++) {
        const Influence influence = primitive->influences[vertex * primitive->per_vertex + i];
        const Vec3 in_bone = affine_point(&skin->bone_from_mesh[influence.bone], point);
        sum = vec3_add_scaled(sum, affine_point(&places[skin->joints[influence.bone]], in_bone),
                              influence.weight);
    }
    return sum;
}

static Bounds primitive_bounds(const Model *model, const Affine *places, size_t node,
                               const Primitive *primitive) {
    const Mesh *mesh = &primitive->mesh;
    bool *used = memory_zeroed(mesh->vertex_count, sizeof *used);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        used[mesh->triangles[i / 3].corners[i % 3]] = true;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (used[i] || !mesh->triangle_count)
            bounds = bounds_include(bounds, place_vertex(model, places, node, primitive, i));
    free(used);
    return bounds;
}

Bounds model_bounds(const Model *model) {
    Affine *places = model_places(model, NULL);
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < model->nodes.count; i++) {
        const int mesh = model->nodes.items[i].mesh;
        for (size_t k = 0; mesh != MODEL_NONE && k < model->meshes.items[mesh].primitive_count; k++)
            bounds = bounds_union(
                bounds,
                primitive_bounds(model, places, i,
                                 &model->primitives.items[model->meshes.items[mesh].first_primitive + k]));
    }
    free(places);
    return bounds;
}

static bool channel_varies(const Channel *channel) {
    const double noise = 1e-4;
    const size_t stride = channel->curve == CHANNEL_CUBIC ? 3 : 1;
    const Float3 *keys = (const Float3 *)channel->values + stride / 2;
    for (size_t i = 1; i < channel->count; i++)
        if (vec3_distance(vec3_from_float(keys[i * stride]), vec3_from_float(keys[0])) >
            noise * vec3_length(vec3_from_float(keys[0])))
            return true;
    return false;
}

Stride clip_stride(const Model *model, const Clip *clip, Vec3 up) {
    const Channel *top = NULL;
    for (const Channel *channel = clip->channels; channel < clip->channels + clip->channel_count; channel++)
        if (channel->kind == CHANNEL_TRANSLATION && (!top || channel->node < top->node) &&
            channel_varies(channel))
            top = channel;
    if (!top)
        return (Stride){MODEL_NONE};
    double first[4] = {0}, last[4] = {0};
    channel_sample(top, 0, first);
    channel_sample(top, clip->duration, last);
    Affine *places = model_places(model, NULL), parent_from_model;
    const int parent = model->nodes.items[top->node].parent;
    if (parent != MODEL_NONE && affine_invert(&places[parent], &parent_from_model))
        up = vec3_normalize(affine_vector(&parent_from_model, up));
    free(places);
    const Vec3 offset = vec3_sub(as_vec3(last), as_vec3(first));
    return (Stride){top->node, vec3_across(offset, up)};
}
