// Textures: colours and numbers that vary over a surface or through space.
#pragma once

#include "base/memory.h"
#include "base/param.h"
#include "math/affine.h"

// The fields of PARAM_TEXTURED colours and numbers. `texture` is one more than a texture's place in the
// scene's list, or 0 for none; with a texture the value means nothing.
typedef struct Paint {
    Vec3 value;
    int texture;
} Paint;

typedef struct Level {
    double value;
    int texture;
} Level;

extern const ParamFamily TEXTURE_FAMILY;

// The point to be textured.
typedef struct TexturePoint {
    Vec3 position, normal; // in the object's own space; the unit normal is outward, and zero in a volume
    Vec3 world_position;
    Vec2 uv;
    Vec3 u_gradient, v_gradient; // how u and v change with the position; zero if the surface has no UVs
    Vec3 vertex_color;
    double footprint; // the width that one sample stands for, in the object's units
    // Its axes orient the filtering and bump of textures in world space. NULL if it only translates.
    const Affine *world_from_object;
    Vec3 stretch; // the footprint's long axis, where the surface is seen aslant; zero if it is round
} TexturePoint;

// What a texture's values mean decides whether an image's samples are sRGB.
typedef enum { TEXTURE_COLOR, TEXTURE_OPACITY, TEXTURE_DATA } TextureUse;

// A texture's parameters at one moment. One with no type is left out, and may not be looked up.
typedef struct Texture {
    const ParamType *type;
    const void *common, *own;
} Texture;

// The scene's textures, in the order of its list. Zero is an empty set.
typedef struct TextureSet {
    ARRAY(Texture) list;
    struct TextureCache *cache; // whatever is worth keeping from frame to frame
} TextureSet;

// Call after filling in the list for a frame. On failure, `*failed` is the place of the texture to blame.
bool texture_set_prepare(TextureSet *set, int frame, size_t *failed, Complaint *complaint);
void texture_set_free(TextureSet *set);

// A point of the frame, for a texture that fills it: u and v run from 0 to 1 from the bottom left, and the
// position lies in y = 0 as on a quad that is 1 high.
TexturePoint texture_frame_point(Vec2 uv, int width, int height);

// These are thread-safe, allocate nothing and give finite results. `texture` is as in Paint, and not 0.
Vec3 texture_color(const TextureSet *set, int texture, const TexturePoint *point);
// For TEXTURE_OPACITY, an image with an alpha channel gives that.
double texture_number(const TextureSet *set, int texture, const TexturePoint *point, TextureUse use);
// Both tilt an outward unit shading normal in the object's space. `height` is the bump's, in the object's
// units, where the texture is 1.
Vec3 texture_bump(const TextureSet *set, int texture, const TexturePoint *point, Vec3 normal, double height);
Vec3 texture_normal_map(const TextureSet *set, int texture, const TexturePoint *point, Vec3 normal,
                        double strength);
// Whether it, or any texture inside it, reads the point's UVs or its vertex colour.
bool texture_reads_uv(const TextureSet *set, int texture);
bool texture_reads_vertex_color(const TextureSet *set, int texture);

// The rest need no prepared set.

// Whether the keys that all textures share suit this one's type.
bool texture_check(const Texture *texture, Complaint *complaint);
// Visits each texture that this one's parameters name.
void texture_visit_inputs(const Texture *texture, void (*visit)(void *context, int input), void *context);
// These two are about the texture itself, without its inputs.
bool texture_is_in_world(const Texture *texture);
// Frames with the same number, and the same parameters, look the same.
int texture_picture_number(const Texture *texture, int frame);
