// A node's place is kept in its `valueint`, which cJSON fills in but never reads.
#include "scene/document.h"

#include "base/file.h"
#include "scene/decode.h"
#include "scene/syntax.h"

#include <string.h>
#include <unistd.h>

enum { LARGEST_FILE = 256 << 20, LARGEST_TOTAL = 1 << 30 };

static void add_place(const Source *source, size_t place, PlaceCursor *cursor, Text *text) {
    text_add(text, source->name);
    if (!source->is_file)
        return;
    if (!cursor->line || cursor->place > place || cursor->place < source->base)
        *cursor = (PlaceCursor){source->base, 1, 1};
    for (; cursor->place < place; cursor->place++) {
        const char *at = source->text.bytes + (cursor->place - source->base);
        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            *cursor = (PlaceCursor){cursor->place, cursor->line + 1, 1};
        else
            cursor->column += (*at & 0xc0) != 0x80; // columns count characters, not bytes
    }
    text_printf(text, ":%zu:%zu", cursor->line, cursor->column);
}

static const uint32_t *assign_places(Json *node, const uint32_t *starts, size_t base) {
    node->valueint = (int)(base + *starts++);
    for (Json *child = node->child; child; child = child->next)
        starts = assign_places(child, starts, base);
    return starts;
}

// Takes over the text.
static Json *parse(Document *document, const char *name, bool is_file, Text text, Error *error) {
    Source source = {memory_string(name), is_file, text};
    if (document->sources.count) {
        const Source last = document->sources.items[document->sources.count - 1];
        source.base = last.base + last.text.length + 1;
    }
    ARRAY_PUSH(document->sources, source);
    if (source.base + text.length > LARGEST_TOTAL) {
        error_format(error, ERROR_INPUT,
                     "%s: the scene's files come to more than %d MB; move meshes into mesh files", name,
                     LARGEST_TOTAL >> 20);
        return NULL;
    }

    Text plain = {0};
    text_append(&plain, text.bytes, text.length);
    Syntax syntax = {0};
    Json *tree = NULL;
    if (syntax_check(&plain, &syntax)) {
        tree = cJSON_Parse(plain.bytes);
        if (tree)
            assign_places(tree, syntax.starts.items, source.base);
        else
            error_format(error, ERROR_RUNNING, "%s: there is not enough memory to read it", name);
    } else {
        text_clear(&plain);
        add_place(&source, source.base + syntax.error_offset, &(PlaceCursor){0}, &plain);
        *error = syntax.error;
        error_prefix(error, "%s: ", plain.bytes);
    }
    free(syntax.starts.items);
    text_free(&plain);
    return tree;
}

Json *document_parse_file(Document *document, const char *path, Error *error) {
    Text text = {0};
    const bool piped = strcmp(path, "-") == 0;
    if (!(piped ? file_read_standard_input(LARGEST_FILE, &text, error)
                : file_read(path, LARGEST_FILE, &text, error))) {
        text_free(&text);
        return NULL;
    }
    decode_text(&text);
    return parse(document, piped ? "<stdin>" : path, true, text, error);
}

Json *document_parse_option(Document *document, const char *option, const char *json, Error *error) {
    Text text = {0};
    text_add(&text, json);
    return parse(document, option, false, text, error);
}

void document_free(Document *document) {
    cJSON_Delete(document->root);
    for (size_t i = 0; i < document->sources.count; i++) {
        free(document->sources.items[i].name);
        text_free(&document->sources.items[i].text);
    }
    free(document->sources.items);
    *document = (Document){0};
}

const Source *document_source(const Document *document, const Json *node) {
    size_t i = document->sources.count - 1;
    while (i && document->sources.items[i].base > (size_t)node->valueint)
        i--;
    return &document->sources.items[i];
}

void document_resolve_path(const Document *document, const Json *node, Text *path) {
    const Source *source = document_source(document, node);
    path_beside(path, source->is_file ? source->name : "", node->valuestring);
    if (strcmp(path->bytes, "-") == 0) { // which would be standard input
        text_clear(path);
        text_add(path, "./-");
    }
    if (access(path->bytes, F_OK) != 0)
        for (char *slash = path->bytes; (slash = strchr(slash, '\\'));)
            *slash = '/';
}

void document_copy_place(Json *node, const Json *origin) {
    node->valueint = origin->valueint;
    for (Json *child = node->child; child; child = child->next)
        document_copy_place(child, origin);
}

void document_add_place(const Document *document, const Json *node, PlaceCursor *cursor, Text *text) {
    add_place(document_source(document, node), (size_t)node->valueint, cursor, text);
}

const Json *json_member(const Json *object, const char *name) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
}

const Json *json_follow(const Json *node, const char *path) {
    while (*(path += strspn(path, ".]"))) {
        const Json *next = NULL;
        size_t length = 1 + strcspn(path + 1, ".[]");
        if (*path == '[' && cJSON_IsArray(node))
            next = cJSON_GetArrayItem(node, (int)strtol(path + 1, NULL, 10));
        for (const Json *member = cJSON_IsObject(node) ? node->child : NULL; member && !next;
             member = member->next)
            if (strlen(member->string) == length && strncmp(member->string, path, length) == 0)
                next = member;
        if (!next)
            break;
        node = next;
        path += length;
    }
    return node;
}

const Json *json_item_or_list(const Json *list, size_t position, size_t count) {
    return json_length(list) == count ? cJSON_GetArrayItem(list, (int)position) : list;
}

size_t json_length(const Json *node) {
    return (size_t)cJSON_GetArraySize(node);
}

const char *json_kind_name(const Json *node) {
    if (cJSON_IsBool(node))
        return cJSON_IsTrue(node) ? "true" : "false";
    if (cJSON_IsNumber(node))
        return "a number";
    if (cJSON_IsString(node))
        return "a string";
    if (cJSON_IsArray(node))
        return "a list";
    return cJSON_IsObject(node) ? "a {...} block" : "null";
}
