// What the files that make up the `model` object share.
#pragma once

#include "import/asset.h"
#include "import/clip.h"
#include "import/placing.h"
#include "scene/reader.h"

// One clip as the scene plays it.
typedef struct Layer {
    const char *clip;
    const Asset *motion;
    List map; // of NamedString
    double start, end, fade, weight, speed, offset, time;
    bool loop;
    int travel;
} Layer;

typedef struct NamedString {
    const char *name, *value;
} NamedString;

typedef struct NamedMaterial {
    const char *name;
    int material;
} NamedMaterial;

// A clip that has been found, and fitted to the model.
typedef struct Cue {
    int layer; // a place in `clips`, or -1 for the object's own keys
    const Clip *clip;
    Stride stride;
} Cue;

typedef struct ModelObject {
    Controls controls;
    Asset *file;
    Placing placing;
    Layer own;
    List clips;     // of Layer
    List materials; // of NamedMaterial
    double light_strength;

    // Worked out by model_expand.
    JointPose root;
    List cues;
} ModelObject;

// What all objects with the same file share.
typedef struct Staging {
    int *materials;            // entities, made on first use; NO_ENTITY until then
    AssetPart **parts;         // by node, and then by primitive
    Bounds bounds;             // empty until some object is fitted
    struct Borrowed *borrowed; // clips from other files
} Staging;

#define LAYER_ENTRY(base, field, kind_, initial_, help_)                                                     \
    .name = #field, .kind = PARAM_##kind_, .offset = (base) + offsetof(Layer, field), .initial = (initial_), \
    .help = (help_)

// Table entries for a Layer that is `base` bytes into its struct.
#define LAYER_PARAMS(base)                                                                                   \
    {LAYER_ENTRY(base, clip, STRING, NULL,                                                                   \
                 "The name of the clip, or \"all\" or \"none\"; by default the first")},                     \
        {LAYER_ENTRY(base, motion, FILE, NULL,                                                               \
                     "A BVH or another model's file to take the clip from, fitted to this model's joints"),  \
         .file = &MODEL_FILE},                                                                               \
        {LAYER_ENTRY(base, map, LIST, NULL,                                                                  \
                     "For joints of the motion, by name, the model's that follow them; others are matched "  \
                     "by shape and name"),                                                                   \
         .flags = PARAM_NAMED, ITEMS(STRING, .flags = 0)},                                                   \
        {LAYER_ENTRY(base, start, NUMBER, "0", "When the clip begins"), .flags = PARAM_FIXED, .unit = "s"},  \
        {LAYER_ENTRY(base, offset, NUMBER, NULL,                                                             \
                     "The time in the clip at its start; by default 0, or its end if it goes backwards"),    \
         .flags = PARAM_FIXED, .unit = "s"},                                                                 \
        {LAYER_ENTRY(base, speed, NUMBER, "1", "Seconds of the clip per second; negative to go backwards"),  \
         RANGE(-1e6, 1e6), .flags = PARAM_FIXED},                                                            \
        {LAYER_ENTRY(base, time, NUMBER, NULL,                                                               \
                     "In place of offset and speed: the time in the clip, as keys or an expression"),        \
         .unit = "s"},                                                                                       \
        {LAYER_ENTRY(base, loop, BOOL, "false",                                                              \
                     "Whether it repeats; if not, its first and last poses hold")},                          \
    {                                                                                                        \
        LAYER_ENTRY(                                                                                         \
            base, travel, ENUM, "\"recorded\"",                                                              \
            "How it moves along the ground: as recorded, not at all, or onward from one loop to the next"),  \
            CHOICES("recorded", "in_place", "onward")                                                        \
    }

extern const ParamType LAYER_TYPE;

// model_clips.c
bool model_cue_clips(Reader *reader, const Json *source, ModelObject *object);
bool model_is_timed(const void *values);
void model_play(const void *values, double time, JointPose *poses, double *weights);

// model_materials.c. The entity of one of the file's materials, or NO_ENTITY after a mistake.
int model_material_entity(Reader *reader, const Json *source, Asset *asset, int index);

// Reads JSON that we wrote as if it stood at `source`, and frees the text. A number as the value of a "file"
// stands for that picture of the asset. NO_ENTITY after a mistake.
int model_read_entity(Reader *reader, const ParamFamily *family, const Json *source, Asset *asset,
                      Text *json);
// A node that the reader takes for a file that is already loaded.
Json *model_loaded_file(const void *content);
// These append `, "key": value`.
void model_add_number(Text *json, const char *key, double number);
void model_add_vec3(Text *json, const char *key, Vec3 value);
