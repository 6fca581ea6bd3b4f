#include "base/process.h"

#include "base/cpu.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT = 1 << 20, LONGEST_QUOTE = 300, POLL_MILLISECONDS = 20 };

// Returns 0 or the cause of the failure. The child does not inherit the signals that we hold.
static int spawn(const char *const arguments[], int output, pid_t *child) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int cause = posix_spawnp(child, arguments[0], &files, &attributes, (char **)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

// Waits briefly for output, and says whether any came. At its end, the stream is set to be skipped.
static bool collect(struct pollfd *stream, Text *output) {
    char bytes[4096];
    if (poll(stream, 1, stream->fd < 0 ? 1 : POLL_MILLISECONDS) <= 0)
        return false;
    const ssize_t got = read(stream->fd, bytes, sizeof bytes);
    if (got == 0)
        stream->fd = -1;
    if (got > 0 && output->length < MOST_OUTPUT)
        text_append(output, bytes, (size_t)got);
    return got > 0;
}

// False if the child had to be killed.
static bool await(pid_t child, int pipe_end, double seconds, Text *output, int *status) {
    const double start = cpu_seconds();
    struct pollfd stream = {pipe_end, POLLIN};
    while (waitpid(child, status, WNOHANG) == 0) {
        if (signals_pending() || (seconds > 0 && cpu_seconds() - start > seconds)) {
            kill(child, SIGKILL);
            while (waitpid(child, status, 0) < 0 && errno == EINTR) {
            }
            return false;
        }
        collect(&stream, output);
    }
    while (output->length < MOST_OUTPUT && collect(&stream, output)) {
    }
    return true;
}

// Quotes the first line that speaks of an error, or else the last line.
static void add_reason(Text *message, const char *output) {
    const char *line = strcasestr(output, "error");
    if (!line)
        for (line = output + strlen(output); line > output && (unsigned char)*line <= ' ';)
            line--;
    while (line > output && line[-1] != '\n')
        line--;
    const size_t length = strcspn(line, "\r\n");
    Text quote = {0};
    text_append(&quote, line, length < LONGEST_QUOTE ? length : LONGEST_QUOTE);
    text_add(message, length ? ": " : "");
    text_add_printable(message, text_string(&quote));
    text_free(&quote);
}

ProcessEnd process_run(const char *const arguments[], double seconds, Text *output, Error *error) {
    int ends[2], status = 0;
    pid_t child = 0;
    if (pipe2(ends, O_CLOEXEC) != 0) {
        error_format(error, ERROR_RUNNING, "cannot start %s: %s", arguments[0], strerror(errno));
        return PROCESS_FAILED;
    }
    // If whoever started us ignored SIGCHLD, the system would drop the child's status, and we would see
    // success.
    signal(SIGCHLD, SIG_DFL);
    const int cause = spawn(arguments, ends[1], &child);
    close(ends[1]);
    const bool finished = !cause && await(child, ends[0], seconds, output, &status);
    close(ends[0]);
    if (finished && status == 0)
        return PROCESS_SUCCEEDED;

    Text message = {0};
    if (cause == ENOENT)
        text_printf(&message, "%s is not installed", arguments[0]);
    else if (cause)
        text_printf(&message, "cannot start %s: %s", arguments[0], strerror(cause));
    else if (!finished && signals_pending())
        text_printf(&message, "%s was interrupted", arguments[0]);
    else if (!finished)
        text_printf(&message, "%s did not finish in %g s", arguments[0], seconds);
    else if (WIFSIGNALED(status))
        text_printf(&message, "%s was ended by signal %d", arguments[0], WTERMSIG(status));
    else
        text_printf(&message, "%s failed with status %d", arguments[0], WEXITSTATUS(status));
    add_reason(&message, text_string(output));
    error_format(error, ERROR_RUNNING, "%s", text_string(&message));
    text_free(&message);
    return cause == ENOENT ? PROCESS_MISSING : PROCESS_FAILED;
}

bool workspace_open(Workspace *workspace, Error *error) {
    const char *chosen = getenv("TMPDIR"), *parent = chosen && *chosen ? chosen : "/tmp";
    *workspace = (Workspace){.previous_mask = signals_hold()};
    char *absolute = realpath(parent, NULL);
    workspace->folder =
        absolute ? mkdtemp(arena_printf(&workspace->paths, "%s/animrender-XXXXXX", absolute)) : NULL;
    if (workspace->folder) {
        workspace->digest_of_reads = file_digest_reads(NULL);
    } else {
        error_format(
            error, ERROR_RUNNING,
            "cannot make a temporary folder in \"%s\": %s; set TMPDIR to a folder that you can write", parent,
            strerror(errno));
        arena_free(&workspace->paths);
        signals_release(&workspace->previous_mask);
    }
    free(absolute);
    return workspace->folder != NULL;
}

const char *workspace_path(Workspace *workspace, const char *name) {
    return arena_printf(&workspace->paths, "%s/%s", workspace->folder, name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void workspace_close(Workspace *workspace) {
    enum { OPEN_FOLDERS = 8 };
    nftw(workspace->folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    arena_free(&workspace->paths);
    workspace->folder = NULL;
    file_digest_reads(workspace->digest_of_reads);
    signals_release(&workspace->previous_mask);
}
