#include "base/signals.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "scene/describe.h"
#include "scene/schema.h"
#include "shot/inspect.h"
#include "shot/simulation.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char VERSION[] = "0.1.0";

static void out_of_memory(size_t bytes) {
    fprintf(stderr,
            "animrender: out of memory when asking for %zu more bytes; use a smaller scene or picture, or "
            "allow more memory\n",
            bytes);
    _exit(ERROR_RUNNING);
}

// As the first process of a container, the program would ignore a signal that it has no handler for.
static void stop(int number) {
    raise(number);
    _exit(128 + number);
}

static void handle_signals(void) {
    static const int STOPS[] = {STOP_SIGNALS};
    for (size_t i = 0; i < COUNT_OF(STOPS); i++) {
        struct sigaction inherited;
        if (sigaction(STOPS[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN) // as under nohup
            sigaction(STOPS[i],
                      &(struct sigaction){.sa_handler = stop, .sa_flags = SA_RESETHAND | SA_NODEFER}, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); // so that a limit on file size is reported like a full disk
}

static bool print_data(const Text *text, Error *error) {
    if (fwrite(text_string(text), 1, text->length, stdout) == text->length && fflush(stdout) == 0)
        return true;
    return error_running(error, "cannot write to standard output: %s", strerror(errno));
}

// A command that works on a scene. Its mistakes go to `report`, and other failures to `error`.
typedef struct Job {
    const Options *options;
    Scene scene;
    Stage stage;
    Frames frames;
    Report report;
    Pool *pool;
    Error *error;
} Job;

static bool render(Job *job) {
    const Options *options = job->options;
    Destination destination = {0};
    Progress progress = progress_start(options->quiet);
    Shot shot = {.stage = &job->stage,
                 .frames = &job->frames,
                 .destination = &destination,
                 .pool = job->pool,
                 .progress = progress_update,
                 .context = &progress};
    bool done = cpu_choose_isa(&shot.isa, job->error) &&
                destination_parse(&destination, options->output, job->frames.count, job->error);
    done = done && shot_render(&shot, &job->report);
    progress_clear(&progress);
    destination_free(&destination);
    return done;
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
    fputs(text_string(&text), stderr);
    text_free(&text);
}

static bool run_job(Job *job) {
    const Options *options = job->options;
    if (!scene_load(&job->scene, options->subject, options->overrides.items, options->overrides.count,
                    &job->report) ||
        !frames_select(options->frames, job->scene.frame_count, &job->frames, job->error) ||
        !stage_open(&job->stage, &job->scene, &job->report))
        return false;
    print_report(job);
    job->pool = job->stage.shapes.pool =
        pool_create(options->threads ? options->threads : cpu_thread_count());
    if (job->stage.simulation)
        simulation_attach(job->stage.simulation, job->pool, NULL, NULL);
    job->stage.live &= options->command != COMMAND_CHECK;
    const char *name = job->scene.document.sources.items[0].name;
    if (job->scene.lacks_timeline && !options->quiet)
        fprintf(stderr, "%s: note: it has keys but no \"timeline\", so it is one still\n", name);
    if (options->command == COMMAND_RENDER)
        return render(job);
    if (!walk_frames(job, options->command == COMMAND_INSPECT))
        return false;
    if (options->command == COMMAND_CHECK && !options->quiet)
        fprintf(stderr, "%s: no mistakes in %zu frame%s\n", name, job->frames.count,
                job->frames.count == 1 ? "" : "s");
    return true;
}

// Returns the kind of the mistakes that it printed.
static ErrorKind run_on_scene(const Options *options, Error *error) {
    Job job = {.options = options, .error = error};
    run_job(&job);
    print_report(&job);
    const ErrorKind kind = job.report.kind;

    report_free(&job.report);
    free(job.frames.items);
    stage_close(&job.stage);
    scene_free(&job.scene);
    pool_destroy(job.pool);
    return kind;
}

static ErrorKind run(const Options *options, Error *error) {
    Text text = {0};
    switch (options->command) {
    case COMMAND_RENDER:
    case COMMAND_CHECK:
    case COMMAND_INSPECT:
        return run_on_scene(options, error);
    case COMMAND_DESCRIBE:
        if (options->markdown)
            describe_markdown(&text);
        else if (options->subject)
            describe_topic(options->subject, &text, error);
        else
            describe_index(&text);
        break;
    case COMMAND_SCHEMA:
        schema_write(&text);
        break;
    case COMMAND_HELP:
        options_help(&text);
        break;
    case COMMAND_VERSION:
        text_printf(&text, "animrender %s (%s)\n", VERSION, cpu_isa_name(cpu_best_isa()));
        break;
    }
    print_data(&text, error);
    text_free(&text);
    return ERROR_NONE;
}

int main(int count, char **arguments) {
    memory_set_exhausted_handler(out_of_memory);
    handle_signals();

    Options options = {0};
    Error error = {0};
    ErrorKind status = options_parse(&options, count, arguments, &error) ? run(&options, &error) : ERROR_NONE;
    options_free(&options);
    if (error.kind == ERROR_NONE)
        return (int)status;
    fprintf(stderr, "animrender: %s\n", error.message);
    return (int)error.kind;
}
