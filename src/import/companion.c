#include "import/companion.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <string.h>
#include <unistd.h>

// Appends the folder's entry that has the name in any letter case; of several, the first in byte order.
static bool add_entry(Text *path, const char *name, size_t length) {
    const size_t folder_length = path->length;
    text_append(path, name, length);
    if (access(path->bytes, F_OK) == 0)
        return true;
    path->bytes[path->length = folder_length] = '\0';
    DIR *folder = opendir(folder_length ? path->bytes : ".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        if (strlen(entry->d_name) != length || strncasecmp(entry->d_name, name, length) != 0 ||
            (path->length > folder_length && strcmp(entry->d_name, path->bytes + folder_length) > 0))
            continue;
        path->length = folder_length;
        text_add(path, entry->d_name);
    }
    if (folder)
        closedir(folder);
    return path->length > folder_length;
}

static bool add_entries(Text *path, const char *relative) {
    while (*(relative += strspn(relative, "/\\"))) {
        const size_t length = strcspn(relative, "/\\");
        if (!add_entry(path, relative, length))
            return false;
        relative += length;
        text_add(path, *relative ? "/" : "");
    }
    return true;
}

static bool search(const char *from, const char *written, Text *path) {
    static const char *const FOLDERS[] = {"", "textures/", "../textures/"};
    for (size_t i = 0; i < COUNT_OF(FOLDERS); i++) {
        for (const char *ending = written; ending; ending = strpbrk(ending + 1, "/\\")) {
            text_clear(path);
            path_beside(path, from, "");
            if (add_entries(path, FOLDERS[i]) && add_entries(path, ending) &&
                file_is_regular(text_string(path)))
                return true;
        }
    }
    return false;
}

bool companion_find(const char *from, const char *written, Text *path) {
    enum { LONGEST_SEARCHED = 512 };
    text_clear(path);
    path_beside(path, from, written);
    if (file_is_regular(text_string(path)) ||
        (*written && strlen(written) < LONGEST_SEARCHED && search(from, written, path)))
        return true;
    text_clear(path);
    path_beside(path, from, written);
    return false;
}
