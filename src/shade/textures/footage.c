#include "shade/textures/footage.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

static char *copy_string(const char *string, size_t length) {
    return memcpy(memory_zeroed(length + 1, 1), string, length);
}

static bool parse_pattern(const char *path, Footage *footage) {
    for (const char *mark = path_name(path); (mark = strpbrk(mark, "%#")); mark++) {
        const size_t hashes = strspn(mark, "#"), width = strspn(mark + 1, "0123456789");
        if (hashes > 99 || (!hashes && (width > 2 || mark[1 + width] != 'd')))
            continue;
        const char *suffix = mark + (hashes ? hashes : width + 2);
        footage->prefix = copy_string(path, (size_t)(mark - path));
        footage->suffix = copy_string(suffix, strlen(suffix));
        footage->digits = hashes ? (int)hashes : (int)strtol(mark + 1, NULL, 10);
        return true;
    }
    return false;
}

static const char *numbered_path(const Footage *footage, long number, Text *path) {
    text_clear(path);
    text_printf(path, "%s%0*ld%s", footage->prefix, footage->digits, number, footage->suffix);
    return path->bytes;
}

// Returns how many files match, or -1 if the folder cannot be read.
static long find_range(Footage *footage, const char *pattern, Text *path) {
    path_beside(path, pattern, ".");
    DIR *folder = opendir(path->bytes);
    if (!folder)
        return -1;
    const size_t prefix = strlen(path_name(footage->prefix));
    long count = 0;
    footage->first = INT_MAX;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const long number = strlen(entry->d_name) > prefix ? strtol(entry->d_name + prefix, NULL, 10) : -1;
        if (number < 0 || number >= INT_MAX ||
            strcmp(path_name(numbered_path(footage, number, path)), entry->d_name) != 0)
            continue;
        footage->first = number < footage->first ? (int)number : footage->first;
        footage->last = number > footage->last ? (int)number : footage->last;
        count++;
    }
    closedir(folder);
    return count;
}

// A gap is found now, since it would otherwise end a render halfway.
static bool survey_sequence(Footage *footage, const char *pattern, Text *path, Error *error) {
    const long count = find_range(footage, pattern, path);
    if (count < 0)
        return error_input(error, "cannot open the folder of \"%s\": %s", pattern, strerror(errno));
    if (count == 0)
        return error_input(error, "no file matches \"%s\"; check its name and its number of digits", pattern);
    for (long number = footage->first; count <= footage->last - footage->first && number < footage->last;
         number++)
        if (access(numbered_path(footage, number, path), F_OK) != 0)
            return error_input(
                error, "the pictures run from %d to %d, but \"%s\" is missing; add it, or renumber them",
                footage->first, footage->last, path->bytes);
    return true;
}

Mipmap *footage_read(const Footage *footage, int number, Error *error) {
    Text path = {0};
    Mipmap *mipmap = mipmap_read(numbered_path(footage, number, &path), error);
    text_free(&path);
    return mipmap;
}

static void release(void *loaded) {
    Footage *footage = loaded;
    mipmap_free(footage->picture);
    free(footage->prefix);
    free(footage->suffix);
    free(footage);
}

static void *load(const char *path, Error *error) {
    Footage *footage = memory_zeroed(1, sizeof *footage);
    footage->sequence = access(path, F_OK) != 0 && parse_pattern(path, footage);
    if (!footage->sequence)
        footage->picture = mipmap_read(path, error);
    Text scratch = {0};
    const bool sound =
        footage->sequence ? survey_sequence(footage, path, &scratch, error) : footage->picture != NULL;
    text_free(&scratch);
    if (sound)
        return footage;
    release(footage);
    return NULL;
}

const FileKind FOOTAGE_FILE = {load, release};
