#include "shot/linger.h"

#include <string.h>

typedef struct Afterimage {
    int frame;
    Image image;
} Afterimage;

static int camera_of(const Scene *scene, int frame) {
    return scene_camera_at(scene, scene_time(scene, frame));
}

static Linger settings_of(const Scene *scene, int frame) {
    Arena scratch = {0};
    const CameraCommon *camera = animated_at(&scene->nodes.items[camera_of(scene, frame)].entity->common,
                                             scene_time(scene, frame), &scratch);
    const Linger settings = camera->linger ? *camera->linger : (Linger){0};
    arena_free(&scratch);
    return settings;
}

static const Image *find(const Lingering *lingering, int frame) {
    for (size_t i = 0; i < lingering->kept.count; i++)
        if (lingering->kept.items[i].frame == frame)
            return &lingering->kept.items[i].image;
    return NULL;
}

static void keep_only(Lingering *lingering, int first, int end) {
    size_t count = 0;
    for (size_t i = 0; i < lingering->kept.count; i++) {
        Afterimage *after = &lingering->kept.items[i];
        if (after->frame >= first && after->frame < end)
            lingering->kept.items[count++] = *after;
        else
            image_free(&after->image);
    }
    lingering->kept.count = count;
}

static void keep(Lingering *lingering, int frame, const Image *image) {
    const size_t count = (size_t)image->width * (size_t)image->height;
    ARRAY_PUSH(lingering->kept,
               (Afterimage){frame,
                            {image->width, image->height, memory_copy(image->pixels, count, sizeof(Float3)),
                             image->alpha ? memory_copy(image->alpha, count, sizeof(float)) : NULL}});
}

// Leaves what is the same in both exactly as it is.
static void mix_in(float *values, const float *others, size_t count, float share) {
    for (size_t i = 0; values && i < count; i++)
        values[i] += (others[i] - values[i]) * share;
}

bool lingering_draw(Lingering *lingering, const Scene *scene, int frame, FrameDrawer *draw, void *context,
                    Image *image) {
    const Linger settings = settings_of(scene, frame);
    int first = frame;
    while (first > 0 && frame - first < settings.frames &&
           camera_of(scene, first - 1) == camera_of(scene, frame))
        first--;
    keep_only(lingering, first, frame);
    for (int earlier = first; earlier <= frame; earlier++) {
        if (find(lingering, earlier))
            continue;
        if (!draw(context, earlier, image))
            return false;
        if (settings.frames)
            keep(lingering, earlier, image);
    }
    const size_t count = (size_t)image->width * (size_t)image->height;
    double weight = 1, total = 1;
    for (int earlier = frame - 1; earlier >= first; earlier--) {
        weight *= 1 - settings.fade;
        total += weight;
        const Image *after = find(lingering, earlier);
        mix_in((float *)image->pixels, (const float *)after->pixels, 3 * count, (float)(weight / total));
        mix_in(image->alpha, after->alpha, count, (float)(weight / total));
    }
    return true;
}

void lingering_free(Lingering *lingering) {
    keep_only(lingering, 0, 0);
    free(lingering->kept.items);
    *lingering = (Lingering){0};
}
