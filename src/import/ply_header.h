// The header of a PLY file, which declares the layout of the rest.
#pragma once

#include "base/memory.h"
#include "import/scanner.h"

enum { PLY_MAX_ELEMENTS = 256, PLY_MAX_PROPERTIES = 4096 };

typedef enum { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } PlyEncoding;

typedef enum {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_INT64,
    PLY_UINT64,
    PLY_FLOAT32,
    PLY_FLOAT64,
} PlyType;

// What a property means to us. Those before PLY_CORNERS are single numbers of a vertex; the last two are
// lists of a face.
typedef enum {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_U,
    PLY_V,
    PLY_CORNERS,
    PLY_CORNER_UVS,
    PLY_UNUSED,
} PlyRole;

typedef struct PlyProperty {
    PlyRole role;
    PlyType type, length_type;
    bool is_list;
} PlyProperty;

typedef struct PlyElement {
    Word name;
    size_t count, line;
    ARRAY(PlyProperty) properties;
    unsigned roles; // a bit for each role but PLY_UNUSED; no two properties share one
} PlyElement;

// Its words point into the file's bytes.
typedef struct PlyHeader {
    PlyEncoding encoding;
    ARRAY(PlyElement) elements;
    size_t vertex_count;
    Word picture; // from "comment TextureFile"
} PlyHeader;

static inline size_t ply_type_size(PlyType type) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

static inline bool ply_has(const PlyElement *element, PlyRole role) {
    return element->roles >> role & 1;
}

// Fills in a zeroed header and leaves the scanner at the data, which is then known to be long enough for the
// counts. After a failure the scanner's line is that of the mistake. Free the header in either case.
bool ply_header_read(Scanner *scanner, PlyHeader *header, Error *error);
void ply_header_free(PlyHeader *header);
