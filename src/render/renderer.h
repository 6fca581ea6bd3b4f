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
    // Differs from the last request's if anything but the camera has changed. 0 counts as a change.
    uint64_t contents;
    // Optional: a frame that takes long hands over its state at these intervals, in seconds. With that state
    // in `resumed`, the same request carries on to the same picture. A state of the wrong size is ignored.
    void (*checkpoint)(void *context, const void *state, size_t size);
    double checkpoint_interval;
    const void *resumed;
    size_t resumed_size;
} RenderRequest;

Renderer *renderer_create(Pool *pool, Isa isa);
void renderer_destroy(Renderer *renderer);

// Finds what these settings need and the machine lacks, before any time is spent.
bool renderer_prepare(Renderer *renderer, const RenderSettings *render, Error *error);

// Of the size of the crop, if there is one, and with alpha if the settings ask for it.
Image renderer_create_image(const ImageSettings *settings);

typedef struct RenderTally {
    size_t dropped_samples; // for not being finite
    size_t samples, rays;
    double denoise_seconds;
    bool solved; // radiosity was worked out, not reused
} RenderTally;

// Fills such an image. Fails if the integrator cannot draw the scene.
bool renderer_draw(Renderer *renderer, const RenderRequest *request, Image *image, RenderTally *tally,
                   Error *error);
