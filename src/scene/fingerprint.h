// Digests of what a scene means. They ignore its layout, comments, encoding and the order of its keys, and
// take the files that it names by their content.
#pragma once

#include "scene/scene.h"

// Of all that goes into its frames.
uint64_t fingerprint_picture(const Scene *scene);
// Of all that its simulation can depend on: not materials, the picture's settings, or what physics never
// meets.
uint64_t fingerprint_physics(const Scene *scene);

// For the reader: the node means more than is written in it, such as a file's content or a random seed.
void fingerprint_note(Scene *scene, const Json *json, uint64_t meaning);
// Likewise, for a block whose members count in their order.
void fingerprint_note_order(Scene *scene, const Json *block);
// Loads a file, and gives the digest of all that was read for it, or will be if it is a numbered sequence.
void *fingerprint_load(const FileKind *kind, const char *path, uint64_t *digest, Error *error);
