#include "program.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/signals.h"
#include "expect.h"
#include "scratch.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIME_LIMIT = 300, LONGEST_OUTPUT = 64 << 20, CANNOT_RUN = 127 };

static Arena outputs;

static void export_path(const char *variable, const char *path) {
    char absolute[PATH_MAX];
    if (!path || !realpath(path, absolute))
        fail_msg("set %s to an existing path, as \"make test\" does", variable);
    setenv(variable, absolute, 1);
}

__attribute__((format(printf, 2, 0))) static pid_t start(const char *lead, const char *format,
                                                         va_list arguments) {
    export_path("ANIMRENDER", getenv("ANIMRENDER"));
    export_path("PROJECT", ".");
    Text command = {0};
    text_printf(&command, "exec </dev/null >.stdout 2>.stderr; %s", lead);
    text_vprintf(&command, format, arguments);
    const char *folder = scratch_path("");
    const pid_t child = fork();
    if (child == 0) {
        // The tests may themselves run in the background, where some of these are ignored.
        static const int STOPS[] = {STOP_SIGNALS};
        for (size_t i = 0; i < sizeof STOPS / sizeof *STOPS; i++)
            signal(STOPS[i], SIG_DFL);
        alarm(TIME_LIMIT);
        if (chdir(folder) == 0)
            execl("/bin/sh", "sh", "-c", command.bytes, (char *)NULL);
        _exit(CANNOT_RUN);
    }
    text_free(&command);
    assert_true(child > 0);
    return child;
}

static const char *read_output(const char *name) {
    Text content = {0};
    Error error;
    if (!file_read(scratch_path(name), LONGEST_OUTPUT, &content, &error))
        fail_msg("%s", error.message);
    const char *kept = arena_string(&outputs, text_string(&content));
    text_free(&content);
    return kept;
}

Outcome shell_wait(pid_t child) {
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return (Outcome){WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status),
                     read_output(".stdout"), read_output(".stderr")};
}

pid_t shell_start(const char *command, ...) {
    va_list arguments;
    va_start(arguments, command);
    const pid_t child = start("", command, arguments);
    va_end(arguments);
    return child;
}

Outcome shell_run(const char *command, ...) {
    va_list arguments;
    va_start(arguments, command);
    const pid_t child = start("", command, arguments);
    va_end(arguments);
    return shell_wait(child);
}

Outcome program_run(const char *arguments, ...) {
    va_list values;
    va_start(values, arguments);
    const pid_t child = start("exec \"$ANIMRENDER\" ", arguments, values);
    va_end(values);
    return shell_wait(child);
}

Outcome expect_outcome_at(Outcome outcome, int status, const char *part, const char *file, int line) {
    if (outcome.status != status) {
        print_error("the status is %d, not %d, after\n%.400s%s\n", outcome.status, status, outcome.out,
                    outcome.err);
        _fail(file, line);
    }
    expect_contains_at(outcome.err, part, file, line);
    return outcome;
}
