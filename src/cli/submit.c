// Hands a shot to Slurm: a bake, an array of shards that waits for it, and an encode that waits for those.
// Every task resumes, so Slurm may requeue any of them, and submitting again does only what is left.
#include "base/file.h"
#include "base/process.h"
#include "cli/job.h"
#include "shot/video.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_TASKS = 100, MOST_SECONDS = 300 };

typedef enum { STEP_BAKE, STEP_RENDER, STEP_ENCODE, STEP_COUNT } Step;
static const char *const STEP_NAMES[STEP_COUNT] = {"bake", "render", "encode"};

typedef struct Submission {
    Job *job;
    const char *program, *folder;              // absolute: ours, and the current one
    const char *frames, *cache, *video, *logs; // the cache and the video may be NULL
    size_t tasks;
    Words ids; // of the jobs so far
    Arena strings;
} Submission;

// With "=", a value that starts with a dash stays a value.
static void add_flag(Submission *submission, Text *script, const char *name, const char *value) {
    if (value)
        options_quote(script, arena_printf(&submission->strings, "%s=%s", name, value));
}

// Slurm reads directives only up to the first command, so no name can become one.
static void write_script(Submission *submission, Step step, Text *script) {
    const Options *options = submission->job->options;
    text_add(script, "#!/bin/sh\nset -eu\ncd");
    options_quote(script, submission->folder);
    text_add(script, "\nexec");
    options_quote(script, submission->program);
    text_printf(script, " %s", STEP_NAMES[step]);
    add_flag(submission, script, "--frames", options->frames);
    if (step == STEP_ENCODE) {
        add_flag(submission, script, "--output", submission->video);
    } else {
        for (size_t i = 0; i < options->scene_flags.count; i++)
            options_quote(script, options->scene_flags.items[i]);
        add_flag(submission, script, "--cache", submission->cache);
        text_printf(script, options->threads ? " --threads=%d" : " --threads=\"${SLURM_CPUS_ON_NODE:-%d}\"",
                    options->threads ? options->threads : 1);
    }
    if (step == STEP_RENDER) {
        add_flag(submission, script, "--output", submission->frames);
        text_printf(script, " --resume --checkpoint=%g --shard=\"$SLURM_ARRAY_TASK_ID/%zu\"",
                    options->checkpoint_seconds, submission->tasks);
    }
    text_add(script, " --");
    options_quote(script, step == STEP_ENCODE ? submission->frames : options->subject);
    text_add(script, "\n");
}

// In a log's name, Slurm replaces what follows a percent sign, and drops backslashes.
static const char *log_option(Submission *submission, Step step) {
    Text option = {0};
    const bool literal = strchr(submission->logs, '\\');
    text_add(&option, "--output=");
    for (const char *at = submission->logs; *at; at++) {
        if (*at == (literal ? '\\' : '%'))
            text_append(&option, at, 1);
        text_append(&option, at, 1);
    }
    const char *kept = arena_printf(&submission->strings, "%s%s%s.log", option.bytes, STEP_NAMES[step],
                                    literal               ? ""
                                    : step == STEP_RENDER ? "-%A_%a"
                                                          : "-%j");
    text_free(&option);
    return kept;
}

// The user's options come last, and so win.
static Words sbatch_command(Submission *submission, Step step) {
    static const char *const COMMON[] = {"sbatch", "--parsable", "--requeue", "--open-mode=append",
                                         "--nodes=1"};
    const Options *options = submission->job->options;
    Words words = {0};
    for (size_t i = 0; i < COUNT_OF(COMMON); i++)
        ARRAY_PUSH(words, COMMON[i]);
    ARRAY_PUSH(words, arena_printf(&submission->strings, "--job-name=animrender-%s", STEP_NAMES[step]));
    ARRAY_PUSH(words, log_option(submission, step));
    if (step == STEP_RENDER)
        ARRAY_PUSH(words, arena_printf(&submission->strings, "--array=1-%zu", submission->tasks));
    if (options->threads)
        ARRAY_PUSH(words, arena_printf(&submission->strings, "--cpus-per-task=%d", options->threads));
    for (size_t i = 0; i < options->sbatch.count; i++)
        ARRAY_PUSH(words, options->sbatch.items[i]);
    if (submission->ids.count) { // after the user's, whose own dependency is then for the first job alone
        ARRAY_PUSH(words, arena_printf(&submission->strings, "--dependency=afterok:%s",
                                       submission->ids.items[submission->ids.count - 1]));
        ARRAY_PUSH(words, "--kill-on-invalid-dep=yes");
    }
    return words;
}

// It prints "ID" or "ID;CLUSTER", perhaps among warnings.
static const char *find_id(Submission *submission, const char *printed) {
    for (const char *line = printed; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        const size_t digits = strspn(line, "0123456789");
        if (digits && strchr(";\n", line[digits]))
            return arena_printf(&submission->strings, "%.*s", (int)digits, line);
    }
    return NULL;
}

static const char *run_sbatch(Submission *submission, Words *command, const Text *script) {
    Error *error = submission->job->error;
    Workspace workspace;
    if (!workspace_open(&workspace, error))
        return NULL;
    const char *path = workspace_path(&workspace, "job.sh"), *id = NULL;
    ARRAY_PUSH(*command, path);
    ARRAY_PUSH(*command, NULL);
    Text printed = {0};
    const ProcessEnd end = file_write(path, script->bytes, script->length, error)
                               ? process_run(command->items, MOST_SECONDS, &printed, error)
                               : PROCESS_FAILED;
    if (end == PROCESS_MISSING)
        error_format(
            error, ERROR_RUNNING,
            "sbatch is not installed; run this on a Slurm cluster, or share the frames out with --shard");
    if (end == PROCESS_SUCCEEDED && !(id = find_id(submission, text_string(&printed))))
        error_format(error, ERROR_RUNNING, "sbatch gave no job's number, but: %.300s", text_string(&printed));
    text_free(&printed);
    workspace_close(&workspace);
    return id;
}

static void print_script(const Words *command, const Text *script, Text *answer) {
    Text line = {0};
    for (size_t i = 0; i < command->count; i++)
        options_quote(&line, command->items[i]);
    const size_t first_line = strcspn(script->bytes, "\n");
    text_printf(answer, "%s%.*s\n# For:", answer->length ? "\n" : "", (int)first_line, script->bytes);
    text_add_printable(answer, text_string(&line));
    text_add(answer, script->bytes + first_line);
    text_free(&line);
}

static bool submit_step(Submission *submission, Step step, Text *answer) {
    Text script = {0};
    write_script(submission, step, &script);
    Words command = sbatch_command(submission, step);
    const bool dry = submission->job->options->dry_run;
    const char *id = dry ? arena_printf(&submission->strings, "ID_OF_%s", STEP_NAMES[step])
                         : run_sbatch(submission, &command, &script);
    if (dry)
        print_script(&command, &script, answer);
    else if (id)
        text_printf(answer, "%s %s\n", STEP_NAMES[step], id);
    if (id)
        ARRAY_PUSH(submission->ids, id);
    free((void *)command.items);
    text_free(&script);
    return id != NULL;
}

// Half a chain would use the cluster for nothing.
static void cancel_jobs(const Submission *submission) {
    Text printed = {0};
    Error ignored;
    for (size_t i = 0; i < submission->ids.count; i++)
        process_run((const char *[]){"scancel", submission->ids.items[i], NULL}, MOST_SECONDS, &printed,
                    &ignored);
    text_free(&printed);
}

static void choose_paths(Submission *submission, const Outputs *outputs) {
    const Job *job = submission->job;
    const Options *options = job->options;
    Text text = {0};
    outputs_add_frames(&outputs->frames, &text);
    submission->frames = arena_string(&submission->strings, text.bytes);
    text_clear(&text);
    path_beside(&text, text_string(&outputs->frames.before), "");
    submission->logs =
        arena_printf(&submission->strings, "%s%s%slogs/", text.bytes[0] == '/' ? "" : submission->folder,
                     text.bytes[0] == '/' ? "" : "/", text.bytes);
    if (job->stage.simulation)
        submission->cache =
            options->cache ? options->cache : arena_printf(&submission->strings, "%scache/", text.bytes);
    text_clear(&text);
    outputs_add_video(&outputs->frames, &text);
    submission->video = outputs->video;
    if (options->video)
        submission->video = strcmp(options->video, "none") == 0 ? NULL : options->video;
    else if (!outputs->video && job->frames.count > 1 && destination_is_developed(&outputs->frames))
        submission->video = arena_string(&submission->strings, text.bytes);
    text_free(&text);
}

static bool plan(Submission *submission, const Outputs *outputs) {
    const Job *job = submission->job;
    const Options *options = job->options;
    if (!file_is_regular(options->subject))
        return error_input(job->error,
                           "the nodes read the scene for themselves; save it in a file, and name that");
    if (options->video && outputs->video)
        return error_input(job->error, "-o already names the video; remove --video, or give -o a folder");
    char path[PATH_MAX];
    if (!realpath("/proc/self/exe", path))
        return error_running(job->error, "cannot find this program's own path: %s", strerror(errno));
    submission->program = arena_string(&submission->strings, path);
    if (!getcwd(path, sizeof path))
        return error_running(job->error, "cannot find the current folder: %s", strerror(errno));
    submission->folder = arena_string(&submission->strings, path);
    choose_paths(submission, outputs);
    const size_t tasks = options->tasks ? (size_t)options->tasks : USUAL_TASKS;
    submission->tasks = tasks < job->frames.count ? tasks : job->frames.count;
    if (submission->video && !outputs->frames.numbered)
        return error_input(job->error, "a video is made of numbered frames; give -o a folder");
    // The nodes may have an ffmpeg that this machine lacks.
    return (!submission->video || video_check(submission->video, &outputs->frames, job->error)) &&
           (options->dry_run ||
            file_prepare(arena_printf(&submission->strings, "%slog", submission->logs), job->error));
}

bool job_submit(Job *job, Text *answer) {
    Submission submission = {job};
    Outputs outputs;
    const bool done = outputs_choose(&outputs, job->options, job->frames.count, job->error) &&
                      plan(&submission, &outputs) &&
                      (!submission.cache || submit_step(&submission, STEP_BAKE, answer)) &&
                      submit_step(&submission, STEP_RENDER, answer) &&
                      (!submission.video || submit_step(&submission, STEP_ENCODE, answer));
    if (!done)
        cancel_jobs(&submission);
    else if (!job->options->dry_run)
        progress_note(job->progress, "%zu task%s will render into %s; the logs go to %s", submission.tasks,
                      submission.tasks == 1 ? "" : "s", submission.frames, submission.logs);
    destination_free(&outputs.frames);
    free((void *)submission.ids.items);
    arena_free(&submission.strings);
    return done;
}
