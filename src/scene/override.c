#include "scene/override.h"

#include "scene/syntax.h"

#include <string.h>

static Json *parse_value(Document *document, const Override *override, Error *error) {
    Json *value = document_parse_option(document, override->option, override->value, error);
    if (value || (*override->value && strchr("[{\"", *override->value)))
        return value;
    Text quoted = {0};
    text_add_quoted(&quoted, override->value);
    value = document_parse_option(document, override->option, quoted.bytes, error);
    text_free(&quoted);
    return value;
}

static Json *list_item(Json *list, const char *step) {
    if (!step[strspn(step, "0123456789")])
        return strlen(step) < 10 ? cJSON_GetArrayItem(list, (int)strtol(step, NULL, 10)) : NULL;
    for (Json *item = list->child; item; item = item->next) {
        const char *name = cJSON_GetStringValue(json_member(item, "name"));
        if (name && strcmp(name, step) == 0)
            return item;
    }
    return NULL;
}

static bool is_number(const char *step) {
    return *step >= '0' && *step <= '9';
}

// Takes over the value if it succeeds. `steps` is cut up.
static bool attach(Json *node, char *steps, Json *value, Error *error) {
    char *rest = NULL;
    const char *step = strtok_r(steps, ".[]", &rest), *holder = "the scene";
    for (int depth = 0; step && depth < SYNTAX_MAX_DEPTH; depth++) {
        const char *next = strtok_r(NULL, ".[]", &rest);
        if (!cJSON_IsObject(node) && !cJSON_IsArray(node))
            return error_input(error, "%s is %s, which has no \"%s\"; set the whole of it", holder,
                               json_kind_name(node), step);
        Json *child =
            cJSON_IsArray(node) ? list_item(node, step) : cJSON_GetObjectItemCaseSensitive(node, step);
        if (!child && cJSON_IsArray(node))
            return error_input(error, "%s has no item \"%s\"; give an item's name, or a position below %zu",
                               holder, step, json_length(node));
        if (!child && next && is_number(next))
            return error_input(error, "%s has no list \"%s\"; set the whole of it", holder, step);
        if (!child) {
            child = cJSON_AddObjectToObject(node, step);
            if (!child)
                return error_running(error, "there is not enough memory");
            document_copy_place(child, value);
        }
        if (!next) {
            value->string = child->string;
            child->string = NULL;
            return cJSON_ReplaceItemViaPointer(node, child, value);
        }
        node = child;
        holder = step;
        step = next;
    }
    return error_input(error, "write a key path and a value, such as render.spp=16");
}

bool override_apply(Document *document, const Override *override, Error *error) {
    Json *value = parse_value(document, override, error);
    if (!value)
        return false;
    char *steps = memory_copy(override->path, strlen(override->path) + 1, 1);
    bool attached = attach(document->root, steps, value, error);
    free(steps);
    if (!attached) {
        cJSON_Delete(value);
        error_prefix(error, "%s: ", override->option);
    }
    return attached;
}
