// The JSON of a scene, with the place that each node came from.
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <cJSON.h>

typedef cJSON Json;

#define JSON_FOR_EACH(item, parent) for (const Json *(item) = (parent)->child; (item); (item) = (item)->next)

// A file, or an option on the command line.
typedef struct Source {
    char *name;
    bool is_file;
    Text text;
    size_t base; // places from here on, up to the next source's, are offsets into this text
} Source;

// Zero is an empty document.
typedef struct Document {
    Json *root;
    ARRAY(Source) sources;
} Document;

// These return a tree for the caller to attach or delete, or NULL with an error that names the place.
// The path "-" stands for standard input.
Json *document_parse_file(Document *document, const char *path, Error *error);
Json *document_parse_option(Document *document, const char *option, const char *json, Error *error);

void document_free(Document *document);

const Source *document_source(const Document *document, const Json *node);
// Of a string, relative to the file that holds it. Backslashes from Windows count as slashes unless such a
// file exists.
void document_resolve_path(const Document *document, const Json *node, Text *path);
// Makes `node` count as written where `origin` was.
void document_copy_place(Json *node, const Json *origin);

// Remembers the last place found, so that going through a file in order takes one pass. Start it at zero.
typedef struct PlaceCursor {
    size_t place, line, column;
} PlaceCursor;

// Appends "file:line:column", or the option.
void document_add_place(const Document *document, const Json *node, PlaceCursor *cursor, Text *text);

// The member with exactly this name, or NULL. `object` may be anything.
const Json *json_member(const Json *object, const char *name);
// Follows a path such as "faces[2][0]" as far as it leads.
const Json *json_follow(const Json *node, const char *path);
// The item at a position, unless `repeat` has made the list's `count` differ from what is written.
const Json *json_item_or_list(const Json *list, size_t position, size_t count);
size_t json_length(const Json *node);
// Such as "a list", for messages.
const char *json_kind_name(const Json *node);
