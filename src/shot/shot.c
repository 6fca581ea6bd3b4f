#include "shot/shot.h"

#include "base/file.h"
#include "render/renderer.h"
#include "shot/contents.h"
#include "shot/layers.h"
#include "shot/linger.h"

typedef struct Run {
    const Shot *shot;
    Capture capture;
    Renderer *renderer;
    Image image;
    Lingering lingering;
    Passes passes;
    Report *report;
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

static ImageEncoding choose_encoding(const ImageSettings *image, ImageFormat format) {
    const Window window = settings_window(image);
    return (ImageEncoding){.format = format,
                           .exposure = image->exposure,
                           .tonemap = image->tonemap,
                           .bit_depth = image->bit_depth,
                           .dither = image->dither,
                           .jpeg_quality = image->jpeg_quality,
                           .exr_float = image->exr_precision == EXR_FLOAT,
                           .left = window.left,
                           .top = window.top,
                           .frame_width = image->width,
                           .frame_height = image->height};
}

static bool draw_frame(void *context, int frame, Image *picture) {
    Run *run = context;
    const Shot *shot = run->shot;
    Stage *stage = shot->stage;
    Report *report = run->report;
    Error error;
    if ((!stage->scene->watched_throughout && !scene_check_frame(stage->scene, frame, report)) ||
        !stage_pose(stage, scene_time(stage->scene, frame), report))
        return false;
    if (!capture_update(&run->capture, stage, shot->pool, report))
        return false;

    const ImageSettings *image = &stage->root->image;
    const RenderRequest request = {&run->capture.snapshot,
                                   image,
                                   &stage->root->render,
                                   frame,
                                   note_progress,
                                   run,
                                   contents_hash(&run->capture, stage, frame)};
    RenderTally tally;
    if (!renderer_draw(run->renderer, &request, picture, &tally, &error))
        return error.kind == ERROR_RUNNING
                   ? fail(report, &error)
                   : report_add(report, json_follow(stage->scene->document.root, "render.integrator"), "%s",
                                error.message);
    run->status.dropped_samples = tally.dropped_samples;
    return true;
}

static bool render_frame(Run *run, int frame, Report *report) {
    const Shot *shot = run->shot;
    Stage *stage = shot->stage;
    Error error;
    destination_path(shot->destination, frame, &run->path);
    if (!file_prepare(run->path.bytes, &error))
        return fail(report, &error);
    run->status =
        (ShotStatus){.frame = frame, .finished = run->status.finished, .total = shot->frames->count};
    if (!lingering_draw(&run->lingering, stage->scene, frame, draw_frame, run, &run->image) ||
        !layers_draw(&run->passes, stage->root->image.passes, &run->capture, stage, frame, shot->pool,
                     shot->isa, report))
        return false;

    const ImageEncoding encoding = choose_encoding(&stage->root->image, shot->destination->format);
    if (!layers_write(&run->passes, &run->image, &encoding, run->path.bytes, shot->pool, &error))
        return fail(report, &error);
    run->status.finished++;
    run->status.path = run->path.bytes;
    note_progress(run, 0);
    return true;
}

bool shot_render(const Shot *shot, Report *report) {
    const SceneRoot *root = shot->stage->scene->root.values;
    const ImageSettings *image = &root->image;
    if (image->transparent && !image_format_has_alpha(shot->destination->format))
        return report_add(report, json_follow(shot->stage->scene->document.root, "image.transparent"),
                          "the output's format has no alpha; write .png or .exr files, or set this to false");
    Run run = {.shot = shot,
               .report = report,
               .renderer = renderer_create(shot->pool, shot->isa),
               .image = renderer_create_image(image)};
    Error error;
    bool sound = renderer_prepare(run.renderer, &root->render, &error) || fail(report, &error);
    for (size_t i = 0; sound && i < shot->frames->count; i++)
        sound = render_frame(&run, shot->frames->items[i], report);
    renderer_destroy(run.renderer);
    capture_free(&run.capture);
    lingering_free(&run.lingering);
    passes_free(&run.passes);
    image_free(&run.image);
    text_free(&run.path);
    return sound;
}
