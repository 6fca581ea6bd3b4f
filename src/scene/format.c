#include "scene/format.h"

#include "anim/deformer.h"
#include "anim/shapes.h"
#include "anim/water/shapes.h"
#include "geom/exact/shapes.h"
#include "geom/fields/shapes.h"
#include "geom/plants/shapes.h"
#include "geom/poly/shapes.h"
#include "geom/swept/shapes.h"
#include "import/mesh_shape.h"
#include "physics/rigid/body.h"
#include "physics/simulator.h"
#include "render/camera.h"
#include "scene/model.h"
#include "shade/light.h"
#include "shade/material.h"
#include "shade/texture.h"

static const Param GROUP_PARAMS[] = {
    {PARAM(Group, children, LIST, "[]", "Objects that share its transform and material"),
     ITEMS(ENTITY, .family = &OBJECT_FAMILY, .flags = PARAM_INLINE)},
};

const ParamType GROUP_TYPE = {"group", "Objects that move as one", PARAM_TABLE(Group, GROUP_PARAMS)};

const ParamType POINT_TYPE = {"point", "A place with no shape, to emit from, aim at or hang things on"};

static const Param INSTANCE_PARAMS[] = {
    {PARAM(Reuse, of, ENTITY, NULL, "The name of a prototype"), .family = &OBJECT_FAMILY,
     .flags = PARAM_REQUIRED | PARAM_BY_NAME},
};

const ParamType INSTANCE_TYPE = {"instance", "A copy of a prototype, which shares its geometry",
                                 PARAM_TABLE(Reuse, INSTANCE_PARAMS)};

static const Param LOD_PARAMS[] = {
    {PARAM(Lod, children, LIST, "[]", "Versions of one thing, the finest first"),
     ITEMS(ENTITY, .family = &OBJECT_FAMILY, .flags = PARAM_INLINE)},
    {PARAM(Lod, sizes, LIST, NULL,
           "For each child, the least share of the picture's height at which it is used; the last may have "
           "none. By default 1/4, 1/16, ..."),
     ITEMS(NUMBER, NOT_NEGATIVE)},
};

static bool check_lod(const void *values, Complaint *complaint) {
    const Lod *lod = values;
    const double *sizes = lod->sizes.items;
    if (sizes && lod->sizes.count != lod->children.count && lod->sizes.count + 1 != lod->children.count)
        return param_complain(complaint, "sizes",
                              "has %zu sizes for %zu children; give one for each, or leave out the last",
                              lod->sizes.count, lod->children.count);
    for (size_t i = 1; sizes && i < lod->sizes.count; i++)
        if (sizes[i] > sizes[i - 1])
            return param_complain(complaint, "sizes",
                                  "must fall from the finest child to the coarsest; put the largest first");
    return true;
}

const ParamType LOD_TYPE = {"lod", "Shows one of its children, chosen by its size in the picture",
                            PARAM_TABLE(Lod, LOD_PARAMS), .check = check_lod};

#define ALL_SHAPES(X)                                                                                        \
    BASIC_SHAPES(X)                                                                                          \
    EXACT_SHAPES(X)                                                                                          \
    IMPORTED_SHAPES(X)                                                                                       \
    POLY_SHAPES(X) SWEPT_SHAPES(X) FIELD_SHAPES(X) PLANT_SHAPES(X) ANIM_SHAPES(X) WATER_SHAPES(X)
#define PARAMS_OF(name) &SHAPE_##name.params,
static const ParamType *const OBJECT_TYPES[] = {&GROUP_TYPE, &POINT_TYPE, &INSTANCE_TYPE,
                                                &LOD_TYPE,   &MODEL_TYPE, ALL_SHAPES(PARAMS_OF) NULL};

const ShapeType *format_shape(const ParamType *object_type) {
    return object_type == &GROUP_TYPE || object_type == &POINT_TYPE || object_type == &INSTANCE_TYPE ||
                   object_type == &LOD_TYPE || object_type == &MODEL_TYPE
               ? NULL
               : (const ShapeType *)object_type;
}

static const Param VISIBILITY_PARAMS[] = {
    {PARAM(Visibility, camera, BOOL, "true", "Whether the camera sees it directly"), .flags = PARAM_KEYED},
    {PARAM(Visibility, shadow, BOOL, "true",
           "Whether it blocks light; if not, it bounces none on to matte surfaces either"),
     .flags = PARAM_KEYED},
};

static const ParamType VISIBILITY = {"visible",
                                     "Where an object and its children show. With both false, it is gone",
                                     PARAM_TABLE(Visibility, VISIBILITY_PARAMS)};

static const Param OBJECT_PARAMS[] = {
    {PARAM(ObjectCommon, name, STRING, NULL, "For inspect, and for others to name as their parent")},
    {PARAM(ObjectCommon, parent, STRING, NULL,
           "The name of something whose motion it follows, in place of its group's")},
    {PARAM(ObjectCommon, position, VEC3, "[0, 0, 0]", "Applied last"), .unit = "m"},
    {PARAM(
         ObjectCommon, rotation, VEC3, "[0, 0, 0]",
         "About the fixed X, then Y, then Z axes; keyed angles may pass 360. Four numbers are a quaternion"),
     .unit = "degrees"},
    {PARAM(ObjectCommon, scale, VEC3, "1", "Applied first; a negative factor mirrors"),
     .flags = PARAM_UNIFORM},
    {PARAM(ObjectCommon, pivot, VEC3, "[0, 0, 0]",
           "The point of the object that scale and rotation leave in place"),
     .unit = "m"},
    {PARAM(ObjectCommon, material, ENTITY, NULL, "By default its group's, or a matte light grey"),
     .family = &MATERIAL_FAMILY},
    {PARAM(ObjectCommon, visible, BLOCK, "true", "As a whole, or to the camera and in shadows apart"),
     .block = &VISIBILITY, .flags = PARAM_UNIFORM},
    {PARAM(ObjectCommon, deformers, LIST, "[]", "They change its shape, in their order"),
     ITEMS(VARIANT, .family = &DEFORMER_FAMILY), RANGE(0, DEFORMERS_MAX)},
    {PARAM(ObjectCommon, collider, BLOCK, NULL,
           "It follows its own animation, and all that is simulated bounces off it"),
     .block = &COLLIDER_TYPE, .flags = PARAM_OPTIONAL},
    {PARAM(ObjectCommon, body, BLOCK, NULL, "Makes it a rigid body, which physics moves"),
     .block = &BODY_TYPE, .flags = PARAM_OPTIONAL},
};

static const ParamType OBJECT_COMMON = {"object", "Something in the scene",
                                        PARAM_TABLE(ObjectCommon, OBJECT_PARAMS)};

const ParamFamily OBJECT_FAMILY = {"object", OBJECT_TYPES, .common = &OBJECT_COMMON, .map = "prototypes"};

static const Param TIMELINE_PARAMS[] = {
    {PARAM(Timeline, fps, NUMBER, "24", "Frames per second; frame n shows the time n / fps"),
     RANGE(1e-6, 1e6), .flags = PARAM_FIXED},
    {PARAM(Timeline, duration, NUMBER, NULL,
           "There are round(duration * fps) frames; by default it lasts until the last key, or 1 s"),
     NOT_NEGATIVE, .flags = PARAM_FIXED | PARAM_ABOVE_MIN, .unit = "s"},
};

static const ParamType TIMELINE = {"timeline", "Which frames there are. Without it the scene is one still",
                                   PARAM_TABLE(Timeline, TIMELINE_PARAMS)};

static const Param REPEAT_PARAMS[] = {
    {PARAM(RepeatValues, count, INT, NULL, "How many copies there are"), RANGE(0, 10000000),
     .flags = PARAM_REQUIRED},
    {PARAM(RepeatValues, index, STRING, NULL,
           "A name for the index in place of i, such as row; the count is then row_count in place of n")},
};

const ParamType REPEAT_TYPE = {
    "repeat", "A key of any block in a list, which then stands for many. It is a count, or this block",
    PARAM_TABLE(RepeatValues, REPEAT_PARAMS)};

static const Param CUT_PARAMS[] = {
    {PARAM(Cut, t, NUMBER, NULL, "When the camera takes over"), .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(Cut, frame, NUMBER, NULL, "The same as a frame number, in place of t"), .flags = PARAM_FIXED},
    {PARAM(Cut, camera, NODE, NULL, "The name of a camera"), .flags = PARAM_REQUIRED},
};

static bool check_cut(const void *values, Complaint *complaint) {
    const Cut *cut = values;
    return isnan(cut->t) != isnan(cut->frame) ||
           param_complain(complaint, "", "a cut has one time; give \"t\" in seconds, or \"frame\"");
}

static const ParamType CUT = {"cut", "A change of camera", PARAM_TABLE(Cut, CUT_PARAMS), .check = check_cut};

#define STUDIO_LIGHTS                                                                                        \
    "[{\"type\": \"environment\", \"intensity\": 0.35}, {\"type\": \"sun\", \"direction\": [0.5, -1, "       \
    "-0.6], \"angle\": 20, \"intensity\": 2.5}]"

// Keys are read in this order, and keyframes need the frame rate.
static const Param SCENE_PARAMS[] = {
    {PARAM(SceneRoot, version, INT, "1", "Of the scene format"), RANGE(1, 1)},
    {PARAM(SceneRoot, include, LIST, NULL,
           "Scene files to merge into this one, or just one; lists are joined, and this file wins elsewhere"),
     ITEMS(STRING, )},
    {.name = "vars", .kind = PARAM_MAP, .help = "Values that expressions can name, and --set can change"},
    {PARAM(SceneRoot, timeline, BLOCK, "{}", "Frame rate and length"), .block = &TIMELINE},
    {PARAM(SceneRoot, image, BLOCK, "{}", "Size, filter and tone map"), .block = &IMAGE_SETTINGS_TYPE},
    {PARAM(SceneRoot, render, BLOCK, "{}", "Samples and bounces"), .block = &RENDER_SETTINGS_TYPE},
    {PARAM(SceneRoot, camera, ENTITY, NULL, "By default, one that frames the scene"),
     .family = &CAMERA_FAMILY, .flags = PARAM_INLINE},
    {PARAM(SceneRoot, cameras, LIST, "[]", "Cameras to cut between, as a list or as a block of names"),
     ITEMS(ENTITY, .family = &CAMERA_FAMILY, .flags = PARAM_INLINE)},
    {PARAM(SceneRoot, cuts, LIST, "[]",
           "Which camera is in use from when; until the first, the first camera is"),
     ITEMS(BLOCK, .block = &CUT), RANGE(0, 100000)},
    {.name = "textures",
     .kind = PARAM_MAP,
     .help = "Textures that materials can name",
     .family = &TEXTURE_FAMILY},
    {.name = "materials",
     .kind = PARAM_MAP,
     .help = "Materials that objects can name",
     .family = &MATERIAL_FAMILY},
    {.name = "prototypes",
     .kind = PARAM_MAP,
     .help = "Objects that instances can name",
     .family = &OBJECT_FAMILY},
    {PARAM(SceneRoot, objects, LIST, "[]", "What is in the scene"),
     ITEMS(ENTITY, .family = &OBJECT_FAMILY, .flags = PARAM_INLINE)},
    {PARAM(SceneRoot, lights, LIST, STUDIO_LIGHTS,
           "By default a neutral studio light; [] leaves only what glows"),
     ITEMS(ENTITY, .family = &LIGHT_FAMILY, .flags = PARAM_INLINE)},
    {PARAM(SceneRoot, fog, BLOCK, "{}", "Even fog throughout the scene"), .block = &FOG_TYPE},
    {PARAM(SceneRoot, physics, BLOCK, "{}", "Gravity, forces, joints and the clock"),
     .block = &PHYSICS_SETTINGS_TYPE},
    {PARAM(SceneRoot, simulators, LIST, "[]", "Particles, cloth and the like"),
     ITEMS(ENTITY, .family = &SIMULATOR_FAMILY, .flags = PARAM_INLINE)},
};

const ParamType SCENE_TYPE = {"scene", "The top level of a scene file", PARAM_TABLE(SceneRoot, SCENE_PARAMS)};

const ParamFamily *const SCENE_FAMILIES[FAMILY_COUNT] = {&OBJECT_FAMILY, &MATERIAL_FAMILY, &TEXTURE_FAMILY,
                                                         &LIGHT_FAMILY,  &CAMERA_FAMILY,   &SIMULATOR_FAMILY};

Family format_family(const ParamFamily *family) {
    Family index = FAMILY_OBJECT;
    while (index + 1 < FAMILY_COUNT && SCENE_FAMILIES[index] != family)
        index++;
    return index;
}

const Rigging *format_rigging(const ParamType *object_type) {
    return object_type == &SHAPE_SKELETON.params ? &SKELETON_RIGGING
           : object_type == &MODEL_TYPE          ? &MODEL_RIGGING
                                                 : NULL;
}

bool format_has_nodes(const ParamFamily *family) {
    return family == &OBJECT_FAMILY || family == &LIGHT_FAMILY || family == &CAMERA_FAMILY ||
           family == &SIMULATOR_FAMILY;
}
