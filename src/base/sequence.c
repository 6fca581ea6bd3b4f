#include "base/sequence.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

// The part of a name that stands for the number. Without one, `start` is NULL.
typedef struct Mark {
    const char *start, *end;
    int digits;
} Mark;

static Mark find_mark(const char *path) {
    for (const char *at = path_name(path); (at = strpbrk(at, "%#")); at++) {
        const size_t hashes = strspn(at, "#"), width = strspn(at + 1, "0123456789");
        if (hashes > 0 && hashes <= 99)
            return (Mark){at, at + hashes, (int)hashes};
        if (!hashes && width <= 2 && at[1 + width] == 'd')
            return (Mark){at, at + width + 2, (int)strtol(at + 1, NULL, 10)};
    }
    return (Mark){0};
}

bool sequence_is_pattern(const char *path) {
    return find_mark(path).start && access(path, F_OK) != 0;
}

const char *sequence_path(const FileSequence *sequence, long number, Text *path) {
    text_clear(path);
    text_printf(path, "%s%0*ld%s", sequence->prefix, sequence->digits, number, sequence->suffix);
    return path->bytes;
}

int sequence_number_at(const FileSequence *sequence, int first, double speed, bool loop, int frame) {
    const double rounding = 1e-6; // so that a speed of 0.1 reaches file 3 at frame 30
    const double count = sequence->last - sequence->first + 1.0;
    const double moved = isnan(speed) ? frame : trunc(frame * speed + copysign(rounding, speed));
    const double place = (first < 0 ? 0 : first - sequence->first) + moved;
    return sequence->first +
           (int)(loop ? place - count * floor(place / count) : fmin(fmax(place, 0), count - 1));
}

// Returns how many files match, or -1 if the folder cannot be read.
static long find_range(FileSequence *sequence, const char *pattern, Text *path) {
    path_beside(path, pattern, ".");
    DIR *folder = opendir(path->bytes);
    if (!folder)
        return -1;
    const size_t prefix = strlen(path_name(sequence->prefix));
    long count = 0;
    sequence->first = INT_MAX;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const long number = strlen(entry->d_name) > prefix ? strtol(entry->d_name + prefix, NULL, 10) : -1;
        if (number < 0 || number >= INT_MAX ||
            strcmp(path_name(sequence_path(sequence, number, path)), entry->d_name) != 0)
            continue;
        sequence->first = number < sequence->first ? (int)number : sequence->first;
        sequence->last = number > sequence->last ? (int)number : sequence->last;
        count++;
    }
    closedir(folder);
    return count;
}

// A gap is found now, since it would otherwise end a render halfway.
static bool survey(FileSequence *sequence, const char *pattern, Text *path, Error *error) {
    const long count = find_range(sequence, pattern, path);
    if (count < 0)
        return error_input(error, "cannot open the folder of \"%s\": %s", pattern, strerror(errno));
    if (count == 0)
        return error_input(error, "no file matches \"%s\"; check its name and its number of digits", pattern);
    for (long number = sequence->first; count <= sequence->last - sequence->first && number < sequence->last;
         number++)
        if (access(sequence_path(sequence, number, path), F_OK) != 0)
            return error_input(error,
                               "the files run from %d to %d, but \"%s\" is missing; add it, or renumber them",
                               sequence->first, sequence->last, path->bytes);
    return true;
}

static char *copy_string(const char *string, size_t length) {
    return memcpy(memory_zeroed(length + 1, 1), string, length);
}

bool sequence_open(FileSequence *sequence, const char *pattern, Error *error) {
    const Mark mark = find_mark(pattern);
    *sequence = (FileSequence){0};
    if (!mark.start)
        return error_input(error, "\"%s\" has no place for a number; add one, as in %%04d", pattern);
    *sequence = (FileSequence){copy_string(pattern, (size_t)(mark.start - pattern)),
                               copy_string(mark.end, strlen(mark.end)), mark.digits};
    Text path = {0};
    const bool sound = survey(sequence, pattern, &path, error);
    text_free(&path);
    return sound;
}

void sequence_free(FileSequence *sequence) {
    free(sequence->prefix);
    free(sequence->suffix);
    *sequence = (FileSequence){0};
}
