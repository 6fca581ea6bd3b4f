// The names of nodes. A name is a path through the named groups and instances around it, and any ending
// of the path that fits no other will do. Private to scene/. Zero is an empty set.
#pragma once

#include "base/table.h"
#include "base/text.h"

enum { NAME_UNKNOWN = TABLE_ABSENT, NAME_AMBIGUOUS = -2 };

typedef struct Names {
    Table paths, endings; // to nodes
    size_t bytes;
} Names;

// Fails if the path is taken, or the names have outgrown their limit.
bool names_add(Names *names, const char *path, int node, Error *error);
bool names_are_full(const Names *names);
// A whole path wins over an ending. Inside the scope, which is a path that ends in a slash or is empty,
// names are first looked for there and then in each scope around it.
int names_find(const Names *names, const char *scope, const char *name);
// Points into `path`.
const char *names_shortest(const Names *names, const char *path);
void names_free(Names *names);
