// Turns snapshots into pictures. The result depends on neither the threads nor the instruction set.
#pragma once

#include "base/cpu.h"
#include "image/image.h"
#include "render/settings.h"
#include "render/snapshot.h"

// Keeps each thread's working memory from frame to frame.
typedef struct Renderer Renderer;

typedef struct RenderRequest {
    const Snapshot *snapshot;
    const ImageSettings *image;
    const RenderSettings *render;
    int frame;
    // Optional. Called now and then on the calling thread, with the share of the frame that is done.
    void (*progress)(void *context, double done);
    void *context;
} RenderRequest;

Renderer *renderer_create(Pool *pool, Isa isa);
void renderer_destroy(Renderer *renderer);

// Of the size of the crop, if there is one, and with alpha if the settings ask for it.
Image renderer_create_image(const ImageSettings *settings);

// Fills such an image. Returns how many samples were dropped for not being finite.
size_t renderer_draw(Renderer *renderer, const RenderRequest *request, Image *image);
