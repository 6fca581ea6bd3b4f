// The commands that take long, and what they say afterwards.
#include "cli/job.h"
#include "shot/contact_sheet.h"
#include "shot/estimate.h"
#include "shot/reel.h"
#include "shot/simulation.h"
#include "shot/video.h"

#include <stdio.h>

static const double MEGABYTE = 1e6;

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

// Building is what is left of the loop: posing, shapes, trees, textures and passes.
static void print_stats(Job *job, const ShotTally *tally, double loop_seconds, double encode_seconds) {
    const SimulationTally simulated = simulation_tally(job->stage.simulation);
    const double others =
        simulated.seconds + tally->render_seconds + tally->denoise_seconds + tally->write_seconds;
    const struct {
        const char *name;
        double seconds;
    } stages[] = {{"load", job->load_seconds},
                  {"simulate", simulated.seconds},
                  {"build", scalar_max(loop_seconds - others, 0)},
                  {"render", tally->render_seconds},
                  {"denoise", tally->denoise_seconds},
                  {"write", tally->write_seconds},
                  {"encode", encode_seconds},
                  {"total", cpu_seconds() - job->progress->start}};
    const struct {
        const char *name;
        size_t count;
    } counts[] = {{"rendered", tally->rendered},      {"kept", tally->kept},
                  {"samples", tally->samples},        {"rays", tally->rays},
                  {"ticks", simulated.ticks},         {"cache_reads", job->cache.reads},
                  {"cache_writes", job->cache.writes}};
    const bool json = job->progress->style == PROGRESS_JSON;
    Text text = {0};
    text_add(&text, json ? "{\"event\": \"stats\", \"seconds\": {" : "");
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (json)
            text_printf(&text, "%s\"%s\": %.4f", i ? ", " : "", stages[i].name, stages[i].seconds);
        else
            text_printf(&text, "%-13s %12.3f s\n", stages[i].name, stages[i].seconds);
    }
    text_add(&text, json ? "}" : "");
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        text_printf(&text, json ? ", \"%s\": %zu" : "%-13s %12zu\n", counts[i].name, counts[i].count);
    if (json)
        text_printf(&text, ", \"peak_memory\": %zu}\n", estimate_peak_memory());
    else
        text_printf(&text, "%-13s %12.1f MB\n", "peak memory", (double)estimate_peak_memory() / MEGABYTE);
    progress_clear(job->progress);
    fputs(text.bytes, stderr);
    text_free(&text);
}

static void suggest_encoding(Job *job, const Destination *frames) {
    if (job->frames_in_all_shards < 2 || !destination_is_developed(frames))
        return;
    Text word = {0}, command = {0};
    outputs_add_frames(frames, &word);
    options_quote(&command, word.bytes);
    if (job->options->frames) {
        text_add(&command, " --frames");
        options_quote(&command, job->options->frames);
    }
    text_clear(&word);
    outputs_add_video(frames, &word);
    text_add(&command, " -o");
    options_quote(&command, word.bytes);
    progress_note(job->progress, "for a video%s: animrender encode%s",
                  job->options->shard.count > 1 ? ", once all shards are done" : "", command.bytes);
    text_free(&word);
    text_free(&command);
}

static bool prepare_shot(Job *job, Shot *shot) {
    *shot = (Shot){.stage = &job->stage,
                   .frames = &job->frames,
                   .pool = job->pool,
                   .progress = progress_update,
                   .context = job->progress,
                   .resume = job->options->resume,
                   .checkpoint_seconds = job->options->checkpoint_seconds};
    return cpu_choose_isa(&shot->isa, job->error);
}

static bool render_to(Job *job, const Outputs *outputs) {
    const Options *options = job->options;
    Shot shot;
    if (!prepare_shot(job, &shot) ||
        (outputs->video && !video_prepare(outputs->video, &outputs->frames, job->error)) ||
        (outputs->sheet && !contact_sheet_prepare(outputs->sheet, job->error)))
        return false;
    if (outputs->scratch && !outputs->video)
        frames_thin(&job->frames, CONTACT_SHEET_MOST_FRAMES);
    shot.destination = &outputs->frames;
    ShotTally tally = {0};
    const double start = cpu_seconds();
    if (!shot_render(&shot, &tally, &job->report))
        return false;
    const double rendered = cpu_seconds();
    if (options->resume)
        progress_note(job->progress, "kept %zu frame%s, and rendered %zu", tally.kept, plural(tally.kept),
                      tally.rendered);
    if (!outputs_finish(outputs, &job->frames, job->progress, job->error))
        return false;
    // With --resume they will serve the next run, and passes are worth nothing without them.
    if (outputs->scratch && !options->resume &&
        !((const SceneRoot *)job->scene.root.values)->image.passes.count)
        reel_remove(&outputs->frames, &job->frames);
    if (options->stats)
        print_stats(job, &tally, rendered - start, cpu_seconds() - rendered);
    if (!outputs->scratch)
        suggest_encoding(job, &outputs->frames);
    return true;
}

bool job_render(Job *job) {
    Outputs outputs;
    const bool done = outputs_choose(&outputs, job->options, job->frames_in_all_shards, job->error) &&
                      render_to(job, &outputs);
    destination_free(&outputs.frames);
    return done;
}

bool job_bake(Job *job) {
    const double start = cpu_seconds();
    if (!job->stage.simulation)
        progress_note(job->progress, "nothing is simulated, so there is nothing to bake");
    else if (cache_bake(&job->cache, &job->frames, progress_update, job->progress, &job->report))
        progress_note(job->progress, "added %zu state%s to %s", job->cache.writes, plural(job->cache.writes),
                      job->cache.folder);
    else
        return false;
    if (job->options->stats)
        print_stats(job, &(ShotTally){0}, cpu_seconds() - start, 0);
    return true;
}

bool job_estimate(Job *job, Text *answer) {
    Shot shot;
    Estimate estimate;
    if (!job->frames.count || !prepare_shot(job, &shot) || !estimate_shot(&shot, &estimate, &job->report))
        return false;
    const size_t count = job->frames.count;
    text_add(answer, "time: about ");
    progress_add_duration(answer, job->load_seconds + estimate.simulation_seconds +
                                      (double)count * estimate.frame_seconds);
    text_printf(answer, " on %d thread%s (%zu frame%s of %.2f s", pool_size(job->pool),
                plural((size_t)pool_size(job->pool)), count, plural(count), estimate.frame_seconds);
    if (job->stage.simulation)
        text_printf(answer, ", and %.1f s of simulation", estimate.simulation_seconds);
    text_printf(answer, ")\nmemory: about %.0f MB\n", (double)estimate.memory / MEGABYTE);
    return true;
}
