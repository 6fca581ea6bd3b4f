// Lights: their parameters, and the flat form that the renderer reads.
#pragma once

#include "accel/world.h"
#include "base/param.h"
#include "shade/light_tree.h"

// One line for each type. Its file defines its parameters and how it is sampled.
#define LIGHT_TYPES(X) X(point) X(spot) X(area) X(sun) X(environment) X(sky) X(ambient)
// The lights that glowing objects become.
#define EMITTER_TYPES(X) X(triangle) X(ball) X(segment) X(solid)

#define LIGHT_KIND(name) LIGHT_##name,
typedef enum { LIGHT_TYPES(LIGHT_KIND) EMITTER_TYPES(LIGHT_KIND) } LightKind;
#undef LIGHT_KIND

extern const ParamFamily LIGHT_FAMILY;

// The keys that every type has.
typedef struct LightCommon {
    const char *name, *parent;
    Vec3 color;
    double intensity, temperature;
} LightCommon;

// Memory that one of the scene's lights keeps from frame to frame. Zero at first.
typedef struct LightCache {
    void *data;
    void (*release)(void *data);
} LightCache;

// One of the scene's lights at one moment.
typedef struct LightInput {
    const void *params; // the struct of its type's table
    Vec3 strength;      // colour times intensity
    Affine world_from_parent;
    // For a light that moves: its places, as from light_place, evenly spread over the shutter.
    const Affine *places;
    uint32_t step_count;
    LightCache *cache;
    Pool *pool;
} LightInput;

enum {
    LIGHT_HIDDEN = 1 << 0,    // scattered rays pass through it, so only sampling finds it
    LIGHT_VARIES = 1 << 1,    // its strength is an estimate, and the radiance must be looked up at the Site
    LIGHT_ONE_SIDED = 1 << 2, // it shines from its outside alone
    LIGHT_CHANGES = 1 << 3,   // an emitter that deforms, or comes or goes, while the shutter is open
    LIGHT_MOVES = 1 << 4,     // one of the scene's lights that does
    LIGHT_BULB = 1 << 5,      // it is among the set's `bulbs`
};

enum { LIGHT_MOST_BULBS = 64, LIGHT_MOST_BEAMS = 32 };

// In groups of four words, which the vector units read together.
typedef struct Light {
    alignas(16) Float3 strength; // colour times intensity, or an emitter's radiance
    uint16_t kind, flags;
    // A triangle's corners in its instance's space, or else whatever the type needs.
    Float3 a;
    float size;
    Float3 b;
    union {
        int32_t instance;    // of an emitter
        int32_t first_place; // of one that moves, in the set's `places`
    };
    Float3 c;
    union {
        float chance;      // of a distant light: its share of the picks among those
        int32_t primitive; // of an emitter
    };
    union {
        float beam[4];    // of a point or a spot
        const void *data; // such as a map, in the light's cache
    };
} Light;

// A point on an instance, in the instance's space.
typedef struct Site {
    int32_t instance, primitive;
    float u, v; // on a triangle, the weights of its second and third corners; on a curve, how far along; on a
                // solid, its UVs
    Float3 point, normal;
    Float3 color; // of a solid
} Site;

// An area light: the unit square in y = 0, shining towards +Y. Whoever makes the world adds it as an emitter.
typedef struct Lamp {
    Affine world_from_lamp;
    Vec3 radiance;
    const Affine *places; // see LightInput
    uint32_t step_count;
} Lamp;

// Each is four words, which the vector units read together.
typedef struct LightPlace {
    alignas(16) Float3 position;
    float step_count;
    alignas(16) Float3 axis;
} LightPlace;

// How an instance glows.
typedef struct Glow {
    Vec3 radiance;
    unsigned flags;
    Vec3 (*tint)(const void *context, size_t primitive); // multiplies the radiance; may be NULL
    const void *context;
} Glow;

// Add the lights, then call light_set_finish. Zero is an empty set.
typedef struct LightSet {
    ARRAY(Light) lights;
    ARRAY(int32_t) distant; // the lights that a ray can meet by leaving the scene
    // The first narrow spots. A tree knows nothing of beams, and would pick them from outside.
    int32_t beams[LIGHT_MOST_BEAMS];
    int beam_count;
    LightTree tree; // over the others
    // The first point and spot lights, whose shafts in fog are sampled apart.
    int32_t bulbs[LIGHT_MOST_BULBS];
    int bulb_count;
    float distant_irradiance;
    int32_t last_distant; // of those that are sampled
    bool any_sampled;
    Vec3 ambient;
    ARRAY(Lamp) lamps;
    ARRAY(LightPlace) places;
    ARRAY(LightCache) caches; // one for each of the scene's lights
    size_t scene_lights;      // added since the set was cleared
} LightSet;

void light_set_clear(LightSet *set);
// Where a light is: a panel's transform, or a position with its axis as y. Fails for a type that has no
// place.
bool light_place(const ParamType *type, const void *params, const Affine *world_from_parent, Affine *place);
// The scene's lights must come in the same order in every frame. The input's strength and cache are filled
// in.
void light_set_add(LightSet *set, const ParamType *type, const LightCommon *common, LightInput input);
// For a type's `add`: makes the light follow the input's places, if it has any. Returns their bounds.
Bounds light_set_move(LightSet *set, const LightInput *input, Light *light);
// For a type's `add`. A distant light comes with the luminance of the irradiance that it gives a surface
// facing it, roughly; with 0 it is never sampled, and only scattered rays find it.
void light_set_push_distant(LightSet *set, Light light, double irradiance);
// Its strength times `area` is its intensity. `facing` is as in LightCluster.
void light_set_push_nearby(LightSet *set, Light light, Bounds bounds, double area, Vec3 facing);
// Adds a light for each primitive of the instance, or one for a custom part. Returns the first light, or -1
// if it is endless or the set is full; scattered rays still find it then.
int light_set_add_emitter(LightSet *set, const World *world, int32_t instance, const Glow *glow);
// Gives an emitter's light the shape of its primitive.
void light_fit_emitter(Light *light, const Part *part, Phase phase);
void light_set_finish(LightSet *set);
void light_set_free(LightSet *set);
