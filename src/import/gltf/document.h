// Checked access to a glTF file's JSON and binary data. Private to gltf/.
// The first mistake is kept, with the path of its value. After it, everything here returns harmless defaults,
// so that readers need only test `failed` before they rely on a size or an index.
#pragma once

#include "import/model.h"

#include <cJSON.h>

// The lists at the top of the file, whose members are referred to by index.
typedef enum {
    GLTF_ACCESSORS,
    GLTF_ANIMATIONS,
    GLTF_BUFFERS,
    GLTF_VIEWS,
    GLTF_CAMERAS,
    GLTF_IMAGES,
    GLTF_MATERIALS,
    GLTF_MESHES,
    GLTF_NODES,
    GLTF_SAMPLERS,
    GLTF_SCENES,
    GLTF_SKINS,
    GLTF_TEXTURES,
    GLTF_LIGHTS,
} GltfListKind;
enum { GLTF_LIST_COUNT = GLTF_LIGHTS + 1 };

typedef struct GltfList {
    const char *name;
    const cJSON **items; // all are objects
    size_t count;
} GltfList;

typedef struct Bytes {
    const uint8_t *start;
    size_t length;
} Bytes;

typedef struct Gltf {
    const char *path;
    const cJSON *root;
    GltfList lists[GLTF_LIST_COUNT];
    Bytes chunk;    // a GLB's own buffer
    Bytes *buffers; // each is loaded when first used
    ARRAY(Text) files;
    int *node_places; // in the model, or MODEL_NONE for a node that the scene leaves out
    size_t allowance; // of memory, in proportion to the bytes read, since data can be referred to many times
    Model *model;
    Arena scratch;
    bool failed;
    Error *error;
} Gltf;

#define GLTF_COMPRESSED                                                                                      \
    "the geometry is compressed with %s, which is not read; convert it with \"gltf-transform copy in.glb "   \
    "out.glb\", or import it into Blender and export it without compression"

// About `key` of `json`, or about `json` itself if there is no such member.
void gltf_fail(Gltf *gltf, const cJSON *json, const char *key, const char *format, ...) PRINTF_LIKE(4);
// Takes memory from the allowance. Returns whether there was enough, and nothing has failed.
bool gltf_spend(Gltf *gltf, const cJSON *json, size_t count, size_t size);
void gltf_allow(Gltf *gltf, size_t bytes_read);

// `object` may be NULL in all of these, and an absent member gives NULL or the fallback.
const cJSON *gltf_member(const cJSON *object, const char *key);
// Returns the object, after failing unless it has the member.
const cJSON *gltf_require(Gltf *gltf, const cJSON *object, const char *key);
const cJSON *gltf_object(Gltf *gltf, const cJSON *object, const char *key);
const cJSON *gltf_array(Gltf *gltf, const cJSON *object, const char *key);
const cJSON *gltf_extension(Gltf *gltf, const cJSON *object, const char *name);
GltfList gltf_list(Gltf *gltf, const cJSON *object, const char *key);
const char *gltf_string(Gltf *gltf, const cJSON *object, const char *key, const char *fallback);
// A place in `words`, which ends with NULL. The first is the default.
int gltf_choice(Gltf *gltf, const cJSON *object, const char *key, const char *const *words);
bool gltf_bool(Gltf *gltf, const cJSON *object, const char *key);
double gltf_number(Gltf *gltf, const cJSON *object, const char *key, double fallback);
// Leaves them as they are if the member is absent.
void gltf_numbers(Gltf *gltf, const cJSON *object, const char *key, double *numbers, size_t count);
Vec3 gltf_vec3(Gltf *gltf, const cJSON *object, const char *key, Vec3 fallback);
size_t gltf_size(Gltf *gltf, const cJSON *object, const char *key, size_t fallback);
// A place in the list, or MODEL_NONE.
int gltf_index_value(Gltf *gltf, const cJSON *value, const GltfList *list);
int gltf_index(Gltf *gltf, const cJSON *object, const char *key, GltfListKind list);
// The member of the list that the index refers to.
const cJSON *gltf_follow(Gltf *gltf, const cJSON *object, const char *key, GltfListKind list);

#define GLTF_FOR_EACH(item, parent)                                                                          \
    for (const cJSON *(item) = (parent) ? (parent)->child : NULL; (item); (item) = (item)->next)

// The bytes of the view that the object's "bufferView" refers to.
Bytes gltf_view(Gltf *gltf, const cJSON *object);
// The bytes of the object's "uri", in the arena, if it is a data URI.
bool gltf_data_uri(Gltf *gltf, const cJSON *object, Arena *arena, Bytes *bytes);
// The file that the object's "uri" names. If there is none, `path` says where it should be.
bool gltf_find_file(Gltf *gltf, const cJSON *object, Text *path);

// Typed elements, all of which lie within their buffer. With a `count` of 0 it is absent, or has failed.
typedef struct Accessor {
    const cJSON *json;
    const uint8_t *start;
    size_t count, stride;
    int width, component; // numbers in an element; the glTF code of their type
    bool normalized;
} Accessor;

// The one that `key` refers to, whose elements must have from `least` to `most` numbers.
Accessor gltf_accessor(Gltf *gltf, const cJSON *object, const char *key, int least, int most);
// The first `width` numbers of the listed elements, or of the first `count` if `places` is NULL, for the
// caller to free. A number that is not finite is a mistake, or else 0 if `forgiving`. NULL after a failure.
float *gltf_floats(Gltf *gltf, const Accessor *accessor, const uint32_t *places, size_t count, int width,
                   bool forgiving);
// All elements of an accessor of indices, each below `limit`. NULL after a failure.
uint32_t *gltf_indices(Gltf *gltf, const Accessor *accessor, size_t limit);

// The stages, in order. Each fills in its part of the model.
void gltf_read_materials(Gltf *gltf);
void gltf_read_meshes(Gltf *gltf);
void gltf_read_nodes(Gltf *gltf);
void gltf_read_clips(Gltf *gltf);
