// Loads a scene for a command, and runs the quick ones: check and inspect.
#include "cli/job.h"

#include "shot/inspect.h"
#include "shot/simulation.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool print_data(const Text *text, Error *error) {
    if (fwrite(text_string(text), 1, text->length, stdout) == text->length && fflush(stdout) == 0)
        return true;
    return error_running(error, "cannot write to standard output: %s", strerror(errno));
}

// Poses every frame, which finds the mistakes that only show at some time, and prints it if asked.
static bool walk_frames(Job *job, bool print) {
    Text line = {0};
    bool sound = true;
    for (size_t i = 0; sound && i < job->frames.count; i++) {
        const int frame = job->frames.items[i];
        sound = stage_set_time(&job->stage, scene_time(&job->scene, frame), &job->report);
        if (sound && print) {
            text_clear(&line);
            inspect_frame(&job->stage, frame, job->options->points, &line);
            sound = print_data(&line, job->error);
        }
    }
    text_free(&line);
    return sound;
}

static void print_report(Job *job) {
    Text text = {0};
    report_print(&job->report, &job->scene.document, &text);
    progress_say(job->progress, job->report.count ? "error" : "warning", text_string(&text));
    text_free(&text);
}

static const char *scene_name(const Job *job) {
    return job->scene.document.sources.items[0].name;
}

static bool check(Job *job, Text *answer) {
    job->stage.live = false;
    if (!walk_frames(job, false))
        return false;
    progress_note(job->progress, "%s: no mistakes in %zu frame%s", scene_name(job), job->frames.count,
                  job->frames.count == 1 ? "" : "s");
    if (job->stage.simulation)
        progress_note(job->progress, "%s: its simulation needs about %.0f MB of memory", scene_name(job),
                      ceil((double)simulation_memory(job->stage.simulation) / 1e6));
    job->stage.live = job->stage.simulation != NULL;
    return !job->options->estimate || job_estimate(job, answer);
}

static bool open_job(Job *job) {
    const Options *options = job->options;
    if (!scene_load(&job->scene, options->subject, options->overrides.items, options->overrides.count,
                    &job->report) ||
        !frames_select(options->frames, job->scene.frame_count, &job->frames, job->error) ||
        !stage_open(&job->stage, &job->scene, &job->report))
        return false;
    print_report(job);
    job->frames_in_all_shards = job->frames.count;
    frames_take_shard(&job->frames, options->shard);
    job->pool = job->stage.shapes.pool =
        pool_create(options->threads ? options->threads : cpu_thread_count());
    simulation_attach(job->stage.simulation, job->pool, NULL, NULL);
    if (job->scene.lacks_timeline)
        progress_note(job->progress, "%s: note: it is animated but has no \"timeline\", so it is one still",
                      scene_name(job));
    if (!job->frames.count)
        progress_note(job->progress, "note: there are more shards than frames, and this one has none");
    job->load_seconds = cpu_seconds() - job->progress->start;
    return !options->cache || options->command == COMMAND_SUBMIT ||
           cache_open(&job->cache, options->cache, &job->stage, options->command == COMMAND_BAKE, job->error);
}

static bool run_job(Job *job, Text *answer) {
    const Command command = job->options->command;
    if (!open_job(job))
        return false;
    return command == COMMAND_RENDER   ? job_render(job)
           : command == COMMAND_BAKE   ? job_bake(job)
           : command == COMMAND_SUBMIT ? job_submit(job, answer)
           : command == COMMAND_CHECK  ? check(job, answer)
                                       : walk_frames(job, true);
}

ErrorKind run_on_scene(const Options *options, Progress *progress, Text *answer, Error *error) {
    Job job = {.options = options, .progress = progress, .error = error};
    if (!run_job(&job, answer))
        text_clear(answer);
    print_report(&job);
    const ErrorKind kind = job.report.kind;

    report_free(&job.report);
    free(job.frames.items);
    stage_close(&job.stage);
    cache_free(&job.cache);
    scene_free(&job.scene);
    pool_destroy(job.pool);
    return kind;
}
