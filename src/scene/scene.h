// A scene as read and checked. Nothing in it changes afterwards, so any thread may read it.
#pragma once

#include "scene/format.h"
#include "scene/override.h"
#include "scene/report.h"
#include "value/animated.h"

enum { SCENE_MAX_NODES = 10000000, SCENE_MAX_ENTITIES = 2000000, NO_NODE = -1 };

// What a NodeRef's slot stands for, before it is resolved.
typedef struct Reference {
    const char *name;
    const Json *source;
    int object;       // the entity that is defined in its place, or NO_ENTITY
    bool posed_first; // before the holder's joints if it has any, or else before the holder
    bool with_parts;  // and so are its children
    bool steers;      // it is in a constraint, and so comes before the holder in any case
} Reference;

// An object, material, light, camera or simulator, as defined in the file. The copies of a `repeat` share
// one, unless it uses their index.
typedef struct Entity {
    const ParamType *type;
    Animated common, own; // the structs of its family's table and of its type's
    Animated steering;    // a Steering, for what can be a node
    const Json *source;
    const char *name, *parent;
    List references; // of Reference, by slot
    int material;    // what its type is made of unless it is told, or NO_ENTITY
    NodeRef focus;   // of a camera
    // Entities that a model puts below an object, as lists of ints.
    List parts, lights, cameras;
    int joint; // of such a part, the model's joint that it hangs on
    bool repeated;
    bool sound; // it was read without a mistake
} Entity;

static inline bool entity_changes(const Entity *entity) {
    return animated_changes(&entity->common) || animated_changes(&entity->own);
}

// An entity in its place in the world. The entities of a prototype have a node in each instance.
// A skeleton's node is followed by one for each joint, which has the skeleton's entity.
typedef struct Node {
    const Entity *entity;
    Family family;
    int parent;         // whose space it is placed in, or NO_NODE
    int end;            // the nodes after it, up to this one, are its children and theirs
    int material;       // its own or its group's
    Visibility visible; // at any time at all; the stage knows about now
    bool moves;         // its transform may change with time
    bool simulated;     // it has a body
    bool driven;        // it has a body, or follows something that has
    int group;          // the node that it is a child of, or NO_NODE
    int copy;           // its index in a `repeat`
    int first_link;
    int sowing;       // counts the repeats that are set on a surface, for their random places
    int ground_nodes; // how many make up the surfaces that it is set on
    const char *name; // the shortest unique ending of its path, or NULL
} Node;

// Values that change with time, and so must be checked at each frame: an expression, or else a block.
typedef struct Watch {
    const Json *source;
    const struct Formula *formula;
    const ParamType *type;
    const Animated *block;
} Watch;

typedef struct LoadedFile {
    const FileKind *kind;
    void *content; // NULL if it failed to load
    const char *problem;
    uint64_t digest;
} LoadedFile;

typedef struct Scene {
    Animated root; // a SceneRoot
    double fps;
    int frame_count;
    bool lacks_timeline; // though it has keys after time 0
    ARRAY(Entity) entities[FAMILY_COUNT];
    int default_material;

    ARRAY(Node) nodes;
    int *order;       // of all nodes, with each after those that it depends on
    int drawn_count;  // the nodes from here on were defined inside references, and are not drawn
    ARRAY(int) links; // the node of each reference; those of the top level come first
    List references;  // of the top level, its materials and its textures
    int camera_node;  // the one in use before any cut
    bool visibility_changes;
    ARRAY(Watch) watches;
    bool watched_throughout; // or else there were too many to check at every frame while loading

    Document document;
    ARRAY(Json *) defaults; // the trees that defaults were read from
    ARRAY(LoadedFile) files;
    // For its fingerprints: what some JSON nodes mean beyond their text, and the files that none of them
    // names.
    ARRAY(uint64_t) meanings;
    Table meaning_of;
    uint64_t unnamed_files;
    Arena arena;
} Scene;

// Fills in a zeroed scene, which must be freed even if this fails: the report points into its document.
bool scene_load(Scene *scene, const char *path, const Override *overrides, size_t override_count,
                Report *report);
void scene_free(Scene *scene);

static inline double scene_time(const Scene *scene, int frame) {
    return frame / scene->fps;
}

// The nodes that a node's NodeRefs stand for, by slot. The holder is NO_NODE for the top level, materials and
// textures.
static inline const int *scene_links(const Scene *scene, int holder) {
    return scene->links.items + (holder == NO_NODE ? 0 : scene->nodes.items[holder].first_link);
}

// NO_NODE if the reference is absent.
static inline int scene_linked(const Scene *scene, int holder, NodeRef reference) {
    return reference.name ? scene_links(scene, holder)[reference.slot] : NO_NODE;
}

static inline int scene_joint_node(int skeleton_node, int joint) {
    return skeleton_node + 1 + joint;
}

// What must be posed before a node: each `which` below the count gives a node or NO_NODE.
size_t scene_dependency_count(const Scene *scene, int node);
int scene_dependency(const Scene *scene, int node, size_t which);

// The node of the camera that the cuts choose.
int scene_camera_at(const Scene *scene, double time);
// Whether physics meets it without being told its name. Both the ticks and the cache's key start from these.
bool scene_is_physical(const Node *node);
// Whether its path or its constraints turn it.
bool scene_aims_camera(const Entity *camera);
// Whether it is a camera that places itself by the objects.
bool scene_frames_subject(const Node *node);
// Reports the values that are out of range or clash at this frame.
bool scene_check_frame(const Scene *scene, int frame, Report *report);
