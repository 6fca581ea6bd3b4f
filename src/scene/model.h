// The `model` object. Its nodes are the joints of one skeleton, and what they hold becomes ordinary shapes,
// materials, textures, lights and cameras, so that the rest of the program need not know about files.
#pragma once

#include "anim/skeleton.h"
#include "scene/scene.h"

struct Reader;

extern const ParamType MODEL_TYPE;
extern const Rigging MODEL_RIGGING;

// Gives a sound model its parts, lights and cameras. It adds entities, so the scene's lists may move.
bool model_expand(struct Reader *reader, Entity *entity);
// For `inspect`: appends `, "clips": ...` and the like, or nothing if it is no model.
void model_describe(const Entity *entity, Text *text);
// The JSON of a scene that shows the file, or NULL after a failure.
Json *model_as_scene(Scene *scene, const char *path, Error *error);
