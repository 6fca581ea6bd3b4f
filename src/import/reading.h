// What the readers of mesh formats have in common.
#pragma once

#include "base/param.h"
#include "base/text.h"
#include "geom/polygons.h"
#include "import/scanner.h"

#define READING_MAX_BYTES ((size_t)4000 << 20)

typedef struct MaterialRun {
    Word material;
    size_t first_triangle;
} MaterialRun;

// What a file has besides its faces. The words point into its content. Zero is empty.
typedef struct Dressing {
    ARRAY(Word) libraries;
    ARRAY(MaterialRun) runs;
    Word picture;      // for the whole surface
    Indices line_ends; // positions, in pairs
} Dressing;

void dressing_free(Dressing *dressing);

// Adds a file's faces to an empty table. An error starts with `name` and the place in the file.
typedef bool PolygonParser(const Text *content, const char *name, Polygons *polygons, Dressing *dressing,
                           Error *error);

// For the format that the extension names, or NULL.
PolygonParser *reading_parser(const char *path);

// Files keep to the same range as numbers in a scene.
static inline bool reading_narrow(double number, float *narrow, Error *error) {
    if (!(fabs(number) <= PARAM_LARGEST))
        return error_input(error, "expected a finite number of at most %g in size, but found %g",
                           PARAM_LARGEST, number);
    *narrow = (float)number;
    return true;
}

// Makes the table's colours linear, from sRGB values that run up to `white`. Formats seldom state it, and
// a `white` of 0 takes it to be 1, unless some value reaches 2, and then 255. Infinity stands for white.
void reading_decode_colors(Polygons *polygons, double white);

// Reads a file into an empty table, in the format that its extension names. Free the table in either case.
bool reading_load(const char *path, Polygons *polygons, Error *error);
