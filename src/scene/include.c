#include "scene/include.h"

#include "base/file.h"
#include "scene/format.h"

#include <limits.h>
#include <string.h>

enum { MOST_FILES = 1000, MOST_DEPTH = 64 };

typedef struct Including {
    Document *document;
    Report *report;
    Table seen; // by real path: its depth while it is open, and then DONE
    const char *open[MOST_DEPTH];
    int depth;
} Including;

enum { DONE = -2 };

static void merge(const ParamType *type, Json *winner, Json *loser);

static void put_in_front(Json *list, Json *earlier) {
    while (earlier->child) {
        Json *last = cJSON_DetachItemViaPointer(earlier, earlier->child->prev);
        cJSON_InsertItemInArray(list, 0, last);
    }
}

// Only the tables can tell a list of things from one value that is made of numbers, as a vector or a crop is.
static bool is_joined(const Param *param) {
    return param->kind == PARAM_LIST && param->item->kind != PARAM_INT && param->item->kind != PARAM_NUMBER;
}

static void merge_member(const Param *param, Json *winner, Json *loser) {
    const bool blocks = cJSON_IsObject(winner) && cJSON_IsObject(loser);
    const Json *type = json_member(winner, "type");
    if (is_joined(param) && cJSON_IsArray(winner) && cJSON_IsArray(loser))
        put_in_front(winner, loser);
    else if (blocks && param->kind == PARAM_BLOCK)
        merge(param->block, winner, loser);
    else if (blocks && (param->kind == PARAM_MAP || param->kind == PARAM_LIST ||
                        (param->kind == PARAM_ENTITY &&
                         (!type || cJSON_Compare(type, json_member(loser, "type"), false)))))
        merge(NULL, winner, loser);
}

static void merge(const ParamType *type, Json *winner, Json *loser) {
    ARRAY(Json *) members = {0};
    Table names = {0};
    for (Json *member = winner->child; member; member = member->next) {
        *table_slot(&names, member->string, strlen(member->string)) = (int)members.count;
        ARRAY_PUSH(members, member);
    }
    for (Json *member = loser->child, *next; member; member = next) {
        next = member->next;
        const int rival = table_get(&names, member->string, strlen(member->string));
        const Param *param = param_find(type, member->string);
        if (rival == TABLE_ABSENT || !members.items) // its key stays with it
            cJSON_AddItemToArray(winner, cJSON_DetachItemViaPointer(loser, member));
        else if (param)
            merge_member(param, members.items[rival], member);
    }
    free(members.items);
    table_free(&names);
}

// Said at once, since the JSON that it points to is dropped.
static bool fail(Including *including, const Json *name, const char *problem) {
    Text place = {0};
    document_add_place(including->document, name, &(PlaceCursor){0}, &place);
    report_format(including->report, NULL, "%s: include: %s", place.bytes, problem);
    text_free(&place);
    return false;
}

static bool fail_loop(Including *including, const Json *name, int first) {
    Text problem = {0};
    text_add(&problem, "files include each other in a loop, ");
    for (int i = first; i < including->depth; i++)
        text_printf(&problem, "%s -> ", path_name(including->open[i]));
    text_printf(&problem, "%s; remove one \"include\"", path_name(including->open[first]));
    fail(including, name, problem.bytes);
    text_free(&problem);
    return false;
}

static int *state_of(Including *including, const char *path) {
    char real[PATH_MAX];
    const char *key = realpath(path, real) ? real : path;
    return table_slot(&including->seen, key, strlen(key));
}

static bool expand(Including *including, Json *root, const char *path);

// `gathered` holds the files before this one, which lose to it.
static bool include_one(Including *including, const Json *name, const char *path, Json **gathered) {
    const int state = *state_of(including, path);
    if (state != TABLE_ABSENT)
        return state == DONE || fail_loop(including, name, state);
    Error error;
    if (including->depth == MOST_DEPTH || including->seen.count > MOST_FILES) {
        error_format(&error, ERROR_INPUT, "passes the limit of %d files, nested %d deep; join some",
                     MOST_FILES, MOST_DEPTH);
        return fail(including, name, error.message);
    }
    const size_t sources = including->document->sources.count;
    Json *root = document_parse_file(including->document, path, &error);
    if (!root && including->document->sources.count == sources)
        return fail(including, name, error.message);
    if (!root) {
        report_error(including->report, &error);
        return false;
    }
    const bool sound =
        cJSON_IsObject(root)
            ? expand(including, root, path)
            : fail(including, name, "the file must hold a block, such as {\"objects\": [...]}");
    if (sound && *gathered)
        merge(&SCENE_TYPE, root, *gathered);
    cJSON_Delete(*gathered);
    *gathered = root;
    return sound;
}

static bool expand(Including *including, Json *root, const char *path) {
    Json *names = cJSON_DetachItemFromObjectCaseSensitive(root, "include"), *gathered = NULL;
    *state_of(including, path) = including->depth;
    including->open[including->depth++] = path;
    bool sound = !json_member(root, "include") || fail(including, json_member(root, "include"),
                                                       "this key is given twice; list the files in one");
    for (const Json *name = cJSON_IsArray(names) ? names->child : names; name && sound; name = name->next) {
        Text inner = {0};
        sound = (cJSON_IsString(name) && *name->valuestring) ||
                fail(including, name, "expected the path of a scene file, or a list of them");
        if (sound) {
            document_resolve_path(including->document, name, &inner);
            sound = include_one(including, name, inner.bytes, &gathered);
        }
        text_free(&inner);
    }
    if (sound && gathered)
        merge(&SCENE_TYPE, root, gathered);
    including->depth--;
    *state_of(including, path) = DONE;
    cJSON_Delete(gathered);
    cJSON_Delete(names);
    return sound;
}

bool include_files(Document *document, const char *path, Report *report) {
    Including including = {document, report};
    const bool sound = expand(&including, document->root, path);
    table_free(&including.seen);
    return sound;
}
