// Animations.
#include "import/gltf/document.h"

#include <string.h>

// In the model's arena. NULL after a failure.
static const float *keep_floats(Gltf *gltf, const Accessor *accessor) {
    float *numbers = gltf_floats(gltf, accessor, NULL, accessor->count, accessor->width, false);
    const float *kept = numbers ? arena_copy(&gltf->model->arena, numbers,
                                             accessor->count * (size_t)accessor->width * sizeof(float))
                                : NULL;
    free(numbers);
    return kept;
}

static bool read_keys(Gltf *gltf, const cJSON *sampler, Channel *channel) {
    static const ChannelCurve CURVES[] = {CHANNEL_LINEAR, CHANNEL_STEP, CHANNEL_CUBIC};
    channel->curve =
        CURVES[gltf_choice(gltf, sampler, "interpolation", STRINGS("LINEAR", "STEP", "CUBICSPLINE"))];
    const int width = channel->kind == CHANNEL_WEIGHTS ? 1 : (int)channel->width;
    const Accessor times = gltf_accessor(gltf, gltf_require(gltf, sampler, "input"), "input", 1, 1);
    const Accessor values =
        gltf_accessor(gltf, gltf_require(gltf, sampler, "output"), "output", width, width);
    const size_t needed =
        times.count * (channel->width / (size_t)width) * (channel->curve == CHANNEL_CUBIC ? 3 : 1);
    if (values.count != needed)
        gltf_fail(gltf, sampler, "output", "has %zu elements, but %zu keys need %zu; the file is damaged",
                  values.count, times.count, needed);
    channel->count = times.count;
    channel->times = keep_floats(gltf, &times);
    channel->values = keep_floats(gltf, &values);
    for (size_t i = 1; channel->times && i < channel->count && !gltf->failed; i++)
        if (channel->times[i] < channel->times[i - 1])
            gltf_fail(gltf, sampler, "input",
                      "key %zu is at %g s, before the one at %g s; the file is damaged", i, channel->times[i],
                      channel->times[i - 1]);
    return channel->times && channel->values && !gltf->failed;
}

// Returns whether it moves anything in the scene.
static bool read_channel(Gltf *gltf, const cJSON *json, const GltfList *samplers, Channel *channel) {
    static const char *const PATHS[] = {"translation", "rotation", "scale", "weights", NULL};
    const Model *model = gltf->model;
    const cJSON *target = gltf_object(gltf, gltf_require(gltf, json, "target"), "target");
    const int sampler =
        gltf_index_value(gltf, gltf_member(gltf_require(gltf, json, "sampler"), "sampler"), samplers);
    const int index = gltf_index(gltf, target, "node", GLTF_NODES);
    if (strcmp(gltf_string(gltf, target, "path", ""), "pointer") == 0)
        model_warn(gltf->model, "KHR_animation_pointer is not supported, so what it animates stands still");
    if (gltf->failed || index == MODEL_NONE || gltf->node_places[index] == MODEL_NONE)
        return false;
    *channel = (Channel){gltf->node_places[index],
                         gltf_choice(gltf, gltf_require(gltf, target, "path"), "path", PATHS)};
    const int mesh = model->nodes.items[channel->node].mesh;
    channel->width = channel->kind == CHANNEL_ROTATION ? 4 : 3;
    if (channel->kind == CHANNEL_WEIGHTS)
        channel->width = mesh == MODEL_NONE ? 0 : model->meshes.items[mesh].target_count;
    return channel->width && read_keys(gltf, samplers->items[sampler], channel);
}

static Clip read_clip(Gltf *gltf, const cJSON *json) {
    const GltfList channels = gltf_list(gltf, json, "channels"), samplers = gltf_list(gltf, json, "samplers");
    Clip clip = {gltf_string(gltf, json, "name", NULL),
                 .channels = arena_alloc(&gltf->model->arena, channels.count, sizeof(Channel))};
    for (size_t i = 0; i < channels.count; i++) {
        Channel *channel = &clip.channels[clip.channel_count];
        if (!read_channel(gltf, channels.items[i], &samplers, channel))
            continue;
        clip.duration = scalar_max(clip.duration, channel->times[channel->count - 1]);
        clip.channel_count++;
    }
    return clip;
}

void gltf_read_clips(Gltf *gltf) {
    const GltfList *animations = &gltf->lists[GLTF_ANIMATIONS];
    for (size_t i = 0; i < animations->count && !gltf->failed; i++)
        ARRAY_PUSH(gltf->model->clips, read_clip(gltf, animations->items[i]));
}
