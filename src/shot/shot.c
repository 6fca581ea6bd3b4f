#include "shot/shot.h"

#include "base/file.h"
#include "render/renderer.h"
#include "shot/capture.h"

typedef struct Run {
    const Shot *shot;
    Capture capture;
    Renderer *renderer;
    Image image;
    Text path;
    ShotStatus status;
} Run;

static void note_progress(void *context, double done) {
    Run *run = context;
    run->status.frame_done = done;
    run->shot->progress(run->shot->context, &run->status);
}

static bool fail(Report *report, const Error *error) {
    report_error(report, error);
    return false;
}

static bool render_frame(Run *run, int frame, Report *report) {
    const Shot *shot = run->shot;
    Stage *stage = shot->stage;
    Error error;
    if (!stage_set_time(stage, scene_time(stage->scene, frame), report))
        return false;
    destination_path(shot->destination, frame, &run->path);
    if (!file_prepare(run->path.bytes, &error))
        return fail(report, &error);
    if (!capture_update(&run->capture, stage, shot->pool, report))
        return false;

    const ImageSettings *image = &stage->root->image;
    run->status =
        (ShotStatus){.frame = frame, .finished = run->status.finished, .total = shot->frames->count};
    const RenderRequest request = {&run->capture.snapshot, image, &stage->root->render, frame,
                                   note_progress,          run};
    run->status.dropped_samples = renderer_draw(run->renderer, &request, &run->image);

    const ImageEncoding encoding = {shot->destination->format, image->exposure, image->tonemap,
                                    image->bit_depth,          image->dither,   image->jpeg_quality};
    if (!image_write(&run->image, &encoding, run->path.bytes, shot->pool, &error))
        return fail(report, &error);
    run->status.finished++;
    run->status.path = run->path.bytes;
    note_progress(run, 0);
    return true;
}

bool shot_render(const Shot *shot, Report *report) {
    const ImageSettings *image = &((const SceneRoot *)shot->stage->scene->root.values)->image;
    Run run = {.shot = shot,
               .renderer = renderer_create(shot->pool, shot->isa),
               .image = image_create(image->width, image->height)};
    bool sound = true;
    for (size_t i = 0; sound && i < shot->frames->count; i++)
        sound = render_frame(&run, shot->frames->items[i], report);
    renderer_destroy(run.renderer);
    capture_free(&run.capture);
    image_free(&run.image);
    text_free(&run.path);
    return sound;
}
