// Lights: their parameters, and the flat form that the renderer reads.
#pragma once

#include "accel/world.h"
#include "base/param.h"

// One line for each type. Its file defines its parameters and how it is sampled.
#define LIGHT_TYPES(X) X(point) X(sun) X(environment) X(sky)
// The lights that glowing objects become.
#define EMITTER_TYPES(X) X(triangle) X(ball) X(solid)

#define LIGHT_KIND(name) LIGHT_##name,
typedef enum { LIGHT_TYPES(LIGHT_KIND) EMITTER_TYPES(LIGHT_KIND) } LightKind;
#undef LIGHT_KIND

extern const ParamFamily LIGHT_FAMILY;

// The keys that every type has.
typedef struct LightCommon {
    const char *name, *parent;
    Vec3 color;
    double intensity;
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
    LightCache *cache;
    Pool *pool;
} LightInput;

// In groups of four words, which the vector units read together.
typedef struct Light {
    alignas(16) Float3 strength; // colour times intensity, or an emitter's radiance
    uint16_t kind;
    uint16_t hidden; // scattered rays pass through it, so only sampling finds it
    // A triangle's corners in its instance's space, or else whatever the type needs.
    Float3 a;
    union {
        float size;
        int32_t first_piece; // of a solid, in the set's `pieces`
    };
    Float3 b;
    int32_t instance; // of an emitter
    Float3 c;
    float chance;     // of being picked
    const void *data; // such as a map, in the light's cache
} Light;

// Add the lights, then call light_set_finish. Zero is an empty set.
typedef struct LightSet {
    ARRAY(Light) lights;
    ARRAY(int32_t) distant;     // the lights that a ray can meet by leaving the scene
    ARRAY(uint32_t) thresholds; // light i is picked by random numbers from thresholds[i] to the next
    ARRAY(Float3) pieces;       // the radiance of each piece of each solid
    ARRAY(LightCache) caches;   // one for each of the scene's lights
    size_t scene_lights;        // added since the set was cleared
    bool any_sampled;
} LightSet;

void light_set_clear(LightSet *set);
// The scene's lights must come in the same order in every frame.
void light_set_add(LightSet *set, const ParamType *type, const LightCommon *common, const void *params,
                   const Affine *world_from_parent, Pool *pool);
// For a type's `add`. A distant light comes with the luminance of the irradiance that it gives a surface
// facing it, roughly; with 0 it is never sampled, and only scattered rays find it.
void light_set_push_distant(LightSet *set, Light light, double irradiance);
void light_set_push(LightSet *set, Light light, double importance);
// Adds a light for each triangle or sphere of the instance, or one for a custom part, whose pieces each have
// a radiance. Returns the first light, or -1 if it is endless or the set is full; scattered rays still find
// it then.
int light_set_add_emitter(LightSet *set, const World *world, int32_t instance, const Float3 *radiances,
                          size_t piece_count, bool hidden);
void light_set_finish(LightSet *set);
void light_set_free(LightSet *set);
