// The top of the scene format, and the keys that place objects. All other tables hang from these.
#pragma once

#include "geom/shape.h"
#include "render/settings.h"

enum { SCENE_MAX_FRAMES = 10000000 };

typedef struct Timeline {
    double fps, duration;
} Timeline;

typedef struct SceneRoot {
    int version;
    Timeline timeline;
    ImageSettings image;
    RenderSettings render;
    int camera;
    List objects, lights; // of entities
} SceneRoot;

typedef struct Visibility {
    bool camera, shadow;
} Visibility;

typedef struct ObjectCommon {
    const char *name, *parent;
    Vec3 position, rotation, scale, pivot;
    int material;
    Visibility visible;
} ObjectCommon;

typedef struct Group {
    List children; // of entities
} Group;

typedef struct Lod {
    List children; // of entities
    List sizes;    // of doubles
} Lod;

typedef struct Reuse {
    int of;
} Reuse;

extern const ParamType SCENE_TYPE, GROUP_TYPE, INSTANCE_TYPE, LOD_TYPE;

// The families whose members are entities.
typedef enum { FAMILY_OBJECT, FAMILY_MATERIAL, FAMILY_TEXTURE, FAMILY_LIGHT, FAMILY_CAMERA } Family;
enum { FAMILY_COUNT = FAMILY_CAMERA + 1 };
extern const ParamFamily *const SCENE_FAMILIES[FAMILY_COUNT];
Family format_family(const ParamFamily *family);

// NULL for an object type that has no geometry of its own.
const ShapeType *format_shape(const ParamType *object_type);
