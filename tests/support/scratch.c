#include "scratch.h"

#include "base/arena.h"
#include "base/file.h"
#include "base/memory.h"
#include "expect.h"

#include <dirent.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Text folder;
static Arena paths;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder.bytes, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_path(const char *name) {
    if (!folder.length) {
        const char *parent = getenv("TMPDIR");
        text_printf(&folder, "%s/animrender-test-XXXXXX", parent ? parent : "/tmp");
        assert_non_null(mkdtemp(folder.bytes));
        atexit(remove_folder);
    }
    Text path = {0};
    text_printf(&path, "%s/%s", folder.bytes, name);
    const char *kept = arena_string(&paths, path.bytes);
    text_free(&path);
    return kept;
}

const char *scratch_write_bytes(const char *name, const void *bytes, size_t length) {
    const char *path = scratch_path(name);
    Error error;
    if (!file_prepare(path, &error) || !file_write(path, bytes, length, &error))
        fail_msg("%s", error.message);
    return path;
}

const char *scratch_write(const char *name, const char *content) {
    return scratch_write_bytes(name, content, strlen(content));
}

const char *scratch_write_json(const char *name, const char *json) {
    char *text = memory_copy(json, strlen(json) + 1, 1);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = scratch_write(name, text);
    free(text);
    return path;
}

int scratch_count(const char *name) {
    DIR *listing = opendir(scratch_path(name));
    if (!listing)
        return 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}
