#include "shot/shot.h"

#include "base/digest.h"
#include "base/file.h"
#include "base/saved.h"
#include "base/version.h"
#include "render/renderer.h"
#include "scene/fingerprint.h"
#include "shot/contents.h"
#include "shot/layers.h"
#include "shot/linger.h"
#include "shot/outbox.h"
#include "shot/simulation.h"

#include <string.h>
#include <unistd.h>

// A slower frame is written at once: that takes a trifle of its time, and a full disk shows before the next.
static const double QUICK_FRAME_SECONDS = 5;

typedef struct Run {
    const Shot *shot;
    ShotTally *tally;
    Report *report;
    Capture capture;
    Renderer *renderer;
    Image image;
    Lingering lingering;
    Passes passes;
    Stamp stamp;
    Text path, checkpoint_path, swept_folder;
    ShotStatus status;
    Outbox outbox;
    ShotStatus posted; // of the frame in the outbox
    bool failed;       // in a callback, which cannot say so
} Run;

static bool fail(Report *report, const Error *error) {
    report_error(report, error);
    return false;
}

static void announce(Run *run, ShotStatus status, ShotEvent event) {
    status.event = event;
    status.finished = run->tally->rendered + run->tally->kept + run->outbox.full;
    status.kept = run->tally->kept;
    status.total = run->shot->frames->count;
    run->shot->progress(run->shot->context, &status);
}

static void finish_frame(Run *run, ShotStatus status, const char *path, ShotEvent event) {
    Text checkpoint = {0};
    unlink(path_hidden(&checkpoint, path, "checkpoint"));
    text_free(&checkpoint);
    ++*(event == SHOT_KEPT ? &run->tally->kept : &run->tally->rendered);
    status.path = path;
    status.frame_done = status.frame == run->status.frame ? 0 : run->status.frame_done;
    announce(run, status, event);
}

static bool deliver(Run *run) {
    if (!run->outbox.full)
        return !run->failed;
    const double start = cpu_seconds();
    Error error;
    const bool written = outbox_deliver(&run->outbox, &error) || fail(run->report, &error);
    run->tally->write_seconds += cpu_seconds() - start;
    if (written)
        finish_frame(run, run->posted, run->outbox.path.bytes, SHOT_WRITTEN);
    run->failed |= !written;
    return !run->failed;
}

static void note_rendering(void *context, double done) {
    Run *run = context;
    if (outbox_is_ready(&run->outbox))
        deliver(run);
    run->status.frame_done = done;
    announce(run, run->status, SHOT_RENDERING);
}

static void note_simulating(void *context, double time, double target) {
    (void)target;
    Run *run = context;
    if (outbox_is_ready(&run->outbox))
        deliver(run);
    run->status.simulated_time = time;
    announce(run, run->status, SHOT_SIMULATING);
}

static uint64_t checkpoint_key(const Run *run) {
    return digest_word(digest_string(run->stamp.recipe, SOURCE_SUM), (uint64_t)run->status.frame);
}

// The frame is worth more than its checkpoint, and may fit where that does not.
static void save_checkpoint(void *context, const void *state, size_t size) {
    Run *run = context;
    Error error;
    ShotStatus status = run->status;
    if (saved_write(run->checkpoint_path.bytes, checkpoint_key(run), state, size, &error))
        return;
    status.warning = error.message;
    announce(run, status, SHOT_WARNING);
}

static ImageEncoding choose_encoding(const ImageSettings *image, ImageFormat format, const Stamp *stamp) {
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
                           .frame_height = image->height,
                           .stamp = stamp};
}

bool shot_report_drawing(const Scene *scene, const Error *error, Report *report) {
    return error->kind == ERROR_RUNNING
               ? fail(report, error)
               : report_add(report, json_follow(scene->document.root, "render.integrator"), "%s",
                            error->message);
}

bool shot_capture(Capture *capture, Stage *stage, int frame, Pool *pool, Report *report) {
    return (stage->scene->watched_throughout || scene_check_frame(stage->scene, frame, report)) &&
           stage_pose(stage, scene_time(stage->scene, frame), report) &&
           capture_update(capture, stage, pool, report);
}

static bool draw_frame(void *context, int frame, Image *picture) {
    Run *run = context;
    const Shot *shot = run->shot;
    Stage *stage = shot->stage;
    if (!shot_capture(&run->capture, stage, frame, shot->pool, run->report))
        return false;

    const bool own = frame == run->status.frame; // and not one that lingers in it
    Text resumed = {0};
    if (own && shot->resume)
        run->status.resumed = saved_read(run->checkpoint_path.bytes, checkpoint_key(run), &resumed);
    const RenderRequest request = {.snapshot = &run->capture.snapshot,
                                   .image = &stage->root->image,
                                   .render = &stage->root->render,
                                   .frame = frame,
                                   .progress = note_rendering,
                                   .context = run,
                                   .contents = contents_hash(&run->capture, stage, frame),
                                   .checkpoint = own && shot->checkpoint_seconds > 0 ? save_checkpoint : NULL,
                                   .checkpoint_interval = shot->checkpoint_seconds,
                                   .resumed = resumed.bytes,
                                   .resumed_size = resumed.length};
    RenderTally tally;
    Error error;
    const double start = cpu_seconds() - run->tally->write_seconds;
    const bool drawn = renderer_draw(run->renderer, &request, picture, &tally, &error);
    text_free(&resumed);
    if (!drawn)
        return shot_report_drawing(stage->scene, &error, run->report);
    run->status.dropped_samples = tally.dropped_samples;
    run->tally->render_seconds += cpu_seconds() - run->tally->write_seconds - start - tally.denoise_seconds;
    run->tally->denoise_seconds += tally.denoise_seconds;
    run->tally->samples += tally.samples;
    run->tally->rays += tally.rays;
    return true;
}

static bool is_current(const char *path, const Stamp *wanted) {
    Stamp found;
    return stamp_read(path, &found) == STAMP_WHOLE && found.recipe == wanted->recipe &&
           found.frame == wanted->frame;
}

static bool can_keep(const Run *run) {
    const List *passes = &((const SceneRoot *)run->shot->stage->scene->root.values)->image.passes;
    const ImageFormat format = run->shot->destination->format;
    bool current = is_current(run->path.bytes, &run->stamp);
    Text beside = {0};
    for (size_t i = 0; current && format != IMAGE_EXR && i < passes->count; i++)
        current = is_current(layers_path(((const int *)passes->items)[i], format, run->path.bytes, &beside),
                             &run->stamp);
    text_free(&beside);
    return current;
}

static void sweep_once(Run *run) {
    const size_t length = (size_t)(path_name(run->path.bytes) - run->path.bytes);
    Text *swept = &run->swept_folder;
    if (swept->bytes && swept->length == length && memcmp(swept->bytes, run->path.bytes, length) == 0)
        return;
    text_clear(swept);
    text_append(swept, run->path.bytes, length);
    file_sweep(run->path.bytes);
}

// EXR files are compressed by the whole pool, which is sooner done than by one thread in the background.
static bool write_frame(Run *run, bool is_last) {
    const Shot *shot = run->shot;
    const ImageSettings *settings = &shot->stage->root->image;
    const ImageEncoding encoding = choose_encoding(settings, shot->destination->format, &run->stamp);
    if (!is_last && pool_size(shot->pool) > 1 && run->status.seconds < QUICK_FRAME_SECONDS &&
        encoding.format != IMAGE_EXR && !settings->passes.count) {
        outbox_post(&run->outbox, &run->image, &encoding, run->path.bytes);
        run->posted = run->status;
        return true;
    }
    const double start = cpu_seconds();
    Error error;
    if (!layers_write(&run->passes, &run->image, &encoding, run->path.bytes, shot->pool, &error))
        return fail(run->report, &error);
    run->tally->write_seconds += cpu_seconds() - start;
    finish_frame(run, run->status, run->path.bytes, SHOT_WRITTEN);
    return true;
}

static bool render_frame(Run *run, int frame, bool is_last) {
    const Shot *shot = run->shot;
    Stage *stage = shot->stage;
    const double start = cpu_seconds();
    run->status = (ShotStatus){.frame = frame};
    run->stamp.frame = frame;
    destination_path(shot->destination, frame, &run->path);
    path_hidden(&run->checkpoint_path, run->path.bytes, "checkpoint");
    sweep_once(run);
    if (shot->resume && can_keep(run)) {
        if (!deliver(run))
            return false;
        finish_frame(run, run->status, run->path.bytes, SHOT_KEPT);
        return true;
    }
    Error error;
    if (!file_prepare(run->path.bytes, &error))
        return fail(run->report, &error);
    if (!lingering_draw(&run->lingering, stage->scene, frame, draw_frame, run, &run->image) ||
        !layers_draw(&run->passes, stage->root->image.passes, &run->capture, stage, frame, shot->pool,
                     shot->isa, run->report) ||
        !deliver(run))
        return false;
    run->status.seconds = cpu_seconds() - start;
    return write_frame(run, is_last);
}

bool shot_render(const Shot *shot, ShotTally *tally, Report *report) {
    const Scene *scene = shot->stage->scene;
    const SceneRoot *root = scene->root.values;
    const ImageSettings *image = &root->image;
    if (image->transparent && !image_format_has_alpha(shot->destination->format))
        return report_add(report, json_follow(scene->document.root, "image.transparent"),
                          "the output's format has no alpha; write .png or .exr files, or set this to false");
    const Window window = settings_window(image);
    Run run = {.shot = shot,
               .tally = tally,
               .report = report,
               .renderer = renderer_create(shot->pool, shot->isa),
               .image = renderer_create_image(image),
               .stamp = {fingerprint_picture(scene), 0, scene->frame_count, scene->fps, window.width,
                         window.height, image->transparent,
                         .apart = shot->resume || shot->destination->numbered}};
    simulation_attach(shot->stage->simulation, shot->pool, note_simulating, &run);
    Error error;
    bool sound = renderer_prepare(run.renderer, &root->render, &error) || fail(report, &error);
    for (size_t i = 0; sound && i < shot->frames->count; i++)
        sound = render_frame(&run, shot->frames->items[i], i + 1 == shot->frames->count);
    sound &= deliver(&run);
    simulation_attach(shot->stage->simulation, shot->pool, NULL, NULL);
    renderer_destroy(run.renderer);
    outbox_free(&run.outbox);
    capture_free(&run.capture);
    lingering_free(&run.lingering);
    passes_free(&run.passes);
    image_free(&run.image);
    text_free(&run.path);
    text_free(&run.checkpoint_path);
    text_free(&run.swept_folder);
    return sound;
}
