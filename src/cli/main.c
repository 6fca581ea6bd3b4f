// Sets the process up, and picks the command.
#include "base/signals.h"
#include "base/version.h"
#include "cli/job.h"
#include "scene/describe.h"
#include "scene/schema.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// How the message for exhausted memory starts and ends, prepared while there is memory to do it with.
static Text memory_lead;
static const char *memory_ending = "";

static void out_of_memory(size_t bytes) {
    fprintf(stderr,
            "%sout of memory when asking for %zu more bytes; use a smaller scene or picture, or allow more "
            "memory%s\n",
            memory_lead.length ? memory_lead.bytes : "animrender: ", bytes, memory_ending);
    _exit(ERROR_RUNNING);
}

static void prepare_memory_message(const Options *options) {
    Text lead = {0};
    text_printf(&lead, "animrender: %s%s", options->subject ? options->subject : "",
                options->subject ? ": " : "");
    if (options->progress != PROGRESS_JSON) {
        memory_lead = lead;
        return;
    }
    text_add(&memory_lead, "{\"event\": \"error\", \"message\": ");
    text_add_quoted(&memory_lead, lead.bytes);
    memory_lead.bytes[--memory_lead.length] = '\0'; // the string goes on
    memory_ending = "\"}";
    text_free(&lead);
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

static ErrorKind run(const Options *options, Progress *progress, Error *error) {
    Text answer = {0};
    ErrorKind mistakes = ERROR_NONE;
    switch (options->command) {
    case COMMAND_RENDER:
    case COMMAND_CHECK:
    case COMMAND_INSPECT:
    case COMMAND_BAKE:
    case COMMAND_SUBMIT:
        mistakes = run_on_scene(options, progress, &answer, error);
        break;
    case COMMAND_ENCODE:
        run_encode(options, progress, error);
        break;
    case COMMAND_INIT:
        run_init(options, progress, error);
        break;
    case COMMAND_DESCRIBE:
        if (options->markdown)
            describe_markdown(&answer);
        else if (options->subject)
            describe_topic(options->subject, &answer, error);
        else
            describe_index(&answer);
        break;
    case COMMAND_SCHEMA:
        schema_write(&answer);
        break;
    case COMMAND_MANUAL:
        usage_manual(&answer);
        break;
    case COMMAND_COMPLETION:
        usage_completion(&answer);
        break;
    case COMMAND_HELP:
        usage_help(&answer);
        break;
    case COMMAND_VERSION:
        text_printf(&answer, "animrender " VERSION " (%s)\n", cpu_isa_name(cpu_best_isa()));
        break;
    }
    if (answer.length)
        print_data(&answer, error);
    text_free(&answer);
    return mistakes;
}

int main(int count, char **arguments) {
    memory_set_exhausted_handler(out_of_memory);
    handle_signals();

    Options options = {0};
    Error error = {0};
    const bool understood = options_parse(&options, count, arguments, &error);
    Progress progress = progress_start(options.progress, options.quiet);
    prepare_memory_message(&options);
    const ErrorKind mistakes = understood ? run(&options, &progress, &error) : ERROR_NONE;
    options_free(&options);
    if (error.kind == ERROR_NONE)
        return (int)mistakes;
    error_prefix(&error, "animrender: ");
    progress_say(&progress, "error", error.message);
    return (int)error.kind;
}
