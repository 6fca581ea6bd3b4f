#include "scene/override.h"

#include "scene/format.h"
#include "scene/syntax.h"

#include <stdio.h>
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

static bool is_position(const char *step) {
    return !step[strspn(step, "0123456789")];
}

static const char *name_of(const Json *parent, const Json *child) {
    return cJSON_IsObject(parent) ? child->string : cJSON_GetStringValue(json_member(child, "name"));
}

static Json *find_child(Json *parent, const char *step) {
    if (cJSON_IsArray(parent) && is_position(step))
        return strlen(step) < 10 ? cJSON_GetArrayItem(parent, (int)strtol(step, NULL, 10)) : NULL;
    for (Json *child = parent->child; child; child = child->next)
        if (name_of(parent, child) && strcmp(name_of(parent, child), step) == 0)
            return child;
    return NULL;
}

// One step along a key path.
typedef struct Step {
    Json *node;
    const char *holder; // the path of the node, for messages
    const char *name, *next;
} Step;

static bool reject_missing(const Step *step, Error *error) {
    Guess guess = {.typed = step->name};
    JSON_FOR_EACH (child, step->node)
        if (name_of(step->node, child) && !is_position(step->name))
            guess_offer(&guess, name_of(step->node, child));
    if (guess.best)
        return error_input(error, "%s has no \"%s\"; did you mean \"%s\"?", step->holder, step->name,
                           guess.best);
    if (cJSON_IsArray(step->node))
        return error_input(error, "%s has no item \"%s\"; give an item's name, or a position below %zu",
                           step->holder, step->name, json_length(step->node));
    return error_input(error, "%s has no \"%s\"; set the whole of it", step->holder, step->name);
}

// Plain blocks are made on the way. Lists and named definitions are not: a mistyped name would define a
// material that nothing uses, and so change nothing.
static bool may_create(const Document *document, const Step *step) {
    if (cJSON_IsArray(step->node))
        return false;
    if (!step->next)
        return true;
    const Param *inner = step->node == document->root ? param_find(&SCENE_TYPE, step->name) : NULL;
    const Param *outer = param_find(&SCENE_TYPE, step->holder);
    return !is_position(step->next) && !(inner && inner->kind == PARAM_LIST) &&
           !(outer && outer->kind == PARAM_MAP);
}

static Json *take_step(const Document *document, const Step *step, const Json *value, Error *error) {
    Json *node = step->node;
    const bool keyed = json_member(node, "keys") && is_position(step->name);
    if (keyed || (!cJSON_IsObject(node) && !cJSON_IsArray(node))) {
        error_format(error, ERROR_INPUT, "%s is %s, which has no \"%s\"; set the whole of it", step->holder,
                     keyed ? "a block of keys" : json_kind_name(node), step->name);
        return NULL;
    }
    Json *child = find_child(node, step->name);
    if (child || (!may_create(document, step) && !reject_missing(step, error)))
        return child;
    child = cJSON_AddObjectToObject(node, step->name);
    if (child)
        document_copy_place(child, value);
    else
        error_format(error, ERROR_RUNNING, "there is not enough memory");
    return child;
}

// Takes over the value if it succeeds. `steps` is a copy of the path to cut up.
static bool attach(Document *document, const char *path, char *steps, Json *value, Error *error) {
    char *rest = NULL, holder[200] = "the scene";
    Step step = {document->root, holder, strtok_r(steps, ".[]", &rest)};
    if (step.name && strcmp(step.name, "include") == 0)
        return error_input(error,
                           "the files are merged before anything is set; write \"include\" in the scene");
    for (int depth = 0; step.name && depth < SYNTAX_MAX_DEPTH; depth++) {
        step.next = strtok_r(NULL, ".[]", &rest);
        Json *child = take_step(document, &step, value, error);
        if (!child)
            return false;
        if (!step.next) {
            value->string = child->string;
            child->string = NULL;
            return cJSON_ReplaceItemViaPointer(step.node, child, value);
        }
        snprintf(holder, sizeof holder, "%.*s", (int)(step.next - steps - 1), path);
        step = (Step){child, holder, step.next};
    }
    return error_input(error, "write a key path and a value, such as render.spp=16");
}

bool override_apply(Document *document, const Override *override, Error *error) {
    Json *value = parse_value(document, override, error);
    if (!value)
        return false;
    char *steps = memory_string(override->path);
    bool attached = attach(document, override->path, steps, value, error);
    free(steps);
    if (!attached) {
        cJSON_Delete(value);
        error_prefix(error, "%s: ", override->option);
    }
    return attached;
}
