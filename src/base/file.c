#include "base/file.h"

#include "base/digest.h"
#include "base/memory.h"
#include "base/signals.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const char TEMPORARY_ENDING[] = ".animrender.tmp";

static _Thread_local uint64_t *digest_of_reads;

uint64_t *file_digest_reads(uint64_t *digest) {
    uint64_t *last = digest_of_reads;
    digest_of_reads = digest;
    return last;
}

static bool read_all(int file, const char *path, size_t limit, Text *content, Error *error) {
    enum { STEP = 1 << 16 };
    struct stat status;
    size_t start = content->length;
    size_t expected = fstat(file, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    for (size_t room = expected + STEP; expected <= limit && content->length - start <= limit; room = 1) {
        content->bytes = memory_reserve(content->bytes, &content->capacity, content->length + room + 1, 1);
        content->bytes[content->length] = '\0';
        ssize_t got = read(file, content->bytes + content->length, content->capacity - content->length - 1);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return error_input(error, "cannot read \"%s\": %s", path, strerror(errno));
        content->length += got > 0 ? (size_t)got : 0;
    }
    return error_input(error, "\"%s\" is larger than the limit of %zu MB", path, limit >> 20);
}

bool file_read(const char *path, size_t limit, Text *content, Error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_input(error, "cannot open \"%s\": %s", path, strerror(errno));
    const size_t start = content->length;
    bool done = read_all(file, path, limit, content, error);
    close(file);
    if (done && digest_of_reads)
        *digest_of_reads = digest_bytes(*digest_of_reads, content->bytes + start, content->length - start);
    return done;
}

bool file_read_standard_input(size_t limit, Text *content, Error *error) {
    return read_all(STDIN_FILENO, "standard input", limit, content, error);
}

static void add_host(Text *text) {
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    text_printf(text, ".%s.", host);
}

const char *path_hidden(Text *hidden, const char *path, const char *extension) {
    text_clear(hidden);
    path_beside(hidden, path, "");
    text_printf(hidden, ".%.240s.%s", path_name(path), extension);
    return hidden->bytes;
}

// Hidden, and named after its writer, so that machines that share a folder keep out of each other's way.
const char *path_temporary(Text *temporary, const char *path) {
    text_clear(temporary);
    path_beside(temporary, path, "");
    text_printf(temporary, ".%.128s", path_name(path));
    add_host(temporary);
    text_printf(temporary, "%ld%s", (long)getpid(), TEMPORARY_ENDING);
    return temporary->bytes;
}

// Whether a process on another machine lives cannot be known, so its files are left for a day. Our own number
// was that of an earlier process, as is usual in containers.
static bool is_abandoned(DIR *folder, const char *name, const Text *host) {
    enum { DAY = 24 * 60 * 60 };
    const size_t length = strlen(name), ending = strlen(TEMPORARY_ENDING);
    if (name[0] != '.' || length <= ending || strcmp(name + length - ending, TEMPORARY_ENDING) != 0)
        return false;
    const char *number = name + length - ending;
    while (number[-1] >= '0' && number[-1] <= '9')
        number--;
    const pid_t writer = (pid_t)strtol(number, NULL, 10);
    if (writer > 0 && (size_t)(number - name) >= host->length &&
        memcmp(number - host->length, host->bytes, host->length) == 0 &&
        (writer == getpid() || (kill(writer, 0) != 0 && errno == ESRCH)))
        return true;
    struct stat status;
    return fstatat(dirfd(folder), name, &status, 0) == 0 && time(NULL) - status.st_mtime > DAY;
}

void file_sweep(const char *path) {
    Text name = {0}, host = {0};
    path_beside(&name, path, ".");
    add_host(&host);
    DIR *folder = opendir(name.bytes);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (is_abandoned(folder, entry->d_name, &host))
            unlinkat(dirfd(folder), entry->d_name, 0);
    if (folder)
        closedir(folder);
    text_free(&name);
    text_free(&host);
}

// Returns 0 or the cause of the failure.
static int write_and_close(int file, const char *bytes, size_t length) {
    enum { LONGEST_WRITE = 4 << 20 };
    int cause = 0;
    while (length && !cause) {
        ssize_t written = write(file, bytes, length < LONGEST_WRITE ? length : LONGEST_WRITE);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno != EINTR) {
            cause = errno;
        }
        if (length && signals_pending())
            cause = EINTR;
    }
    if (close(file) != 0 && !cause)
        cause = errno;
    return cause;
}

static bool write_temporary(const char *path, const void *bytes, size_t length, bool keep, Error *error) {
    Text temporary = {0};
    const sigset_t mask = signals_hold();
    int file = open(path_temporary(&temporary, path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int cause = file < 0 ? errno : write_and_close(file, bytes, length);
    if (!cause && keep && rename(temporary.bytes, path) != 0)
        cause = errno;
    if (cause || !keep)
        unlink(temporary.bytes);
    signals_release(&mask);
    text_free(&temporary);
    return !cause || error_running(error, "cannot write \"%s\": %s", path, strerror(cause));
}

bool file_write(const char *path, const void *bytes, size_t length, Error *error) {
    return write_temporary(path, bytes, length, true, error);
}

bool file_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_regular(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool make_folders_above(const char *path, Error *error) {
    char *folder = memory_string(path);
    bool made = true;
    for (char *slash = strchr(folder, '/'); slash && made; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        int cause = slash == folder || mkdir(folder, 0777) == 0 ? 0 : errno;
        if (cause && !file_is_folder(folder))
            made = error_running(error, "cannot make the folder \"%s\": %s", folder,
                                 cause == EEXIST ? "a file has that name" : strerror(cause));
        *slash = '/';
    }
    free(folder);
    return made;
}

bool file_prepare(const char *path, Error *error) {
    if (!make_folders_above(path, error))
        return false;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno == ENAMETOOLONG)
        return error_running(error, "cannot write \"%s\": %s", path, strerror(errno));
    if (exists && !S_ISREG(status.st_mode))
        return error_running(error, "cannot write \"%s\": a folder or device has that name", path);
    return write_temporary(path, "", 1, false, error);
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot + 1 : "";
}

void path_beside(Text *path, const char *from, const char *relative) {
    if (relative[0] != '/')
        text_append(path, from, (size_t)(path_name(from) - from));
    text_add(path, relative);
}
