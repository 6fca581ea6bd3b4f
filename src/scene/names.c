#include "scene/names.h"

#include <string.h>

enum { MOST_BYTES = 200 << 20, BYTES_PER_ENTRY = 80 };

static const char *next_ending(const char *ending) {
    const char *slash = strchr(ending, '/');
    return slash ? slash + 1 : NULL;
}

bool names_are_full(const Names *names) {
    return names->bytes > MOST_BYTES;
}

bool names_add(Names *names, const char *path, int node, Error *error) {
    if (names_are_full(names))
        return error_input(
            error, "the names in this scene take more than %d MB; leave the parts of prototypes unnamed",
            MOST_BYTES >> 20);
    int *slot = table_slot(&names->paths, path, strlen(path));
    if (*slot != NAME_UNKNOWN)
        return error_input(
            error, "the name \"%.200s\" is taken; choose another, or put the two in differently named groups",
            path);
    *slot = node;
    names->bytes += strlen(path) + BYTES_PER_ENTRY;
    for (const char *ending = next_ending(path); ending; ending = next_ending(ending)) {
        slot = table_slot(&names->endings, ending, strlen(ending));
        names->bytes += *slot == NAME_UNKNOWN ? strlen(ending) + BYTES_PER_ENTRY : 0;
        *slot = *slot == NAME_UNKNOWN ? node : NAME_AMBIGUOUS;
    }
    return true;
}

int names_find(const Names *names, const char *scope, const char *name) {
    Text path = {0};
    int node = NAME_UNKNOWN;
    for (size_t length = strlen(scope) + 1; node == NAME_UNKNOWN && length-- > 0;) {
        if (length && scope[length - 1] != '/')
            continue;
        text_clear(&path);
        text_append(&path, scope, length);
        text_add(&path, name);
        node = table_get(&names->paths, path.bytes, path.length);
    }
    text_free(&path);
    return node == NAME_UNKNOWN ? table_get(&names->endings, name, strlen(name)) : node;
}

const char *names_shortest(const Names *names, const char *path) {
    const char *shortest = path;
    for (const char *ending = next_ending(path); ending; ending = next_ending(ending)) {
        size_t length = strlen(ending);
        if (table_get(&names->paths, ending, length) != NAME_UNKNOWN ||
            table_get(&names->endings, ending, length) < 0)
            break;
        shortest = ending;
    }
    return shortest;
}

void names_free(Names *names) {
    table_free(&names->paths);
    table_free(&names->endings);
}
