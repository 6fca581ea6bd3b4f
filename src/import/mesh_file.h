// The file of a mesh or a cloud: one, or a numbered sequence with a file for each frame.
#pragma once

#include "base/sequence.h"
#include "geom/polygons.h"
#include "geom/shape.h"
#include "import/placing.h"

typedef struct Cage {
    Mesh mesh;
    Faces faces;
} Cage;

void cage_free(Cage *cage);

// The keys that both shapes have. It comes first in their structs.
typedef struct MeshSource {
    const struct MeshFile *file;
    Placing placing;
    int first, loop;
    double speed;
} MeshSource;

extern const FileKind MESH_FILE, CLOUD_FILE;

#define MESH_SOURCE_PARAMS(kind, file_help)                                                                  \
    {PARAM(MeshSource, file, FILE, NULL, file_help), .file = &(kind)}, PLACING_PARAMS(MeshSource),           \
        {PARAM(MeshSource, first, INT, NULL, "The number of the file at frame 0; the lowest unless given"),  \
         NOT_NEGATIVE},                                                                                      \
        {PARAM(MeshSource, speed, NUMBER, NULL,                                                              \
               "Files per frame; 1 unless given, and negative to go backwards"),                             \
         RANGE(-1e6, 1e6), .flags = PARAM_FIXED},                                                            \
    {                                                                                                        \
        PARAM(MeshSource, loop, ENUM, NULL, "Whether it starts again; otherwise the last file holds"),       \
            CHOICES("none", "repeat"), .flags = PARAM_SWITCH                                                 \
    }

bool mesh_source_check(const MeshSource *source, Complaint *complaint);
// Whether the shape, whose struct starts with a MeshSource, is a sequence.
bool mesh_source_is_timed(const void *values);
// How many vertices the file has, or the first one that has any.
size_t mesh_source_count(const MeshSource *source);
// What the file shows at the frame: the loaded one itself, or else `own`, which the caller frees. NULL after
// a failure.
const Cage *mesh_source_at(const MeshSource *source, double frame, Cage *own, Complaint *complaint);
