// A scene as read and checked. Nothing in it changes afterwards, so any thread may read it.
#pragma once

#include "scene/format.h"
#include "scene/override.h"
#include "scene/report.h"
#include "value/animated.h"

enum { SCENE_MAX_NODES = 10000000, NO_NODE = -1 };

// An object, material, light or camera, as defined once in the file.
typedef struct Entity {
    const ParamType *type;
    Animated common, own; // the structs of its family's table and of its type's
    const Json *source;
    bool sound; // it was read without a mistake
} Entity;

static inline bool entity_changes(const Entity *entity) {
    return animated_changes(&entity->common) || animated_changes(&entity->own);
}

// An entity in its place in the world. The entities of a prototype have a node in each instance.
typedef struct Node {
    const Entity *entity;
    Family family;
    int parent;   // whose space it is placed in, or NO_NODE
    int end;      // the nodes after it, up to this one, are its children and theirs
    int material; // its own or its group's
    Visibility visible;
    bool moves;       // its transform changes with time
    const char *name; // the shortest unique ending of its path, or NULL
} Node;

typedef struct LoadedFile {
    const FileKind *kind;
    void *content; // NULL if it failed to load
    const char *problem;
} LoadedFile;

typedef struct Scene {
    Animated root; // a SceneRoot
    double fps;
    int frame_count;
    bool lacks_timeline; // though it has keys after time 0
    ARRAY(Entity) entities[FAMILY_COUNT];
    int default_material;

    ARRAY(Node) nodes;
    int *order; // of all nodes, with each after its parent
    int camera_node;
    int focus_node; // what the camera keeps sharp, or NO_NODE

    Document document;
    ARRAY(Json *) defaults; // the trees that defaults were read from
    ARRAY(LoadedFile) files;
    Arena arena;
} Scene;

// Fills in a zeroed scene, which must be freed even if this fails: the report points into its document.
bool scene_load(Scene *scene, const char *path, const Override *overrides, size_t override_count,
                Report *report);
void scene_free(Scene *scene);

static inline double scene_time(const Scene *scene, int frame) {
    return frame / scene->fps;
}
