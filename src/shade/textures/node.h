// What the types of texture share. Private to shade/texture.c and this folder.
#pragma once

#include "shade/texture.h"
#include "shade/textures/mipmap.h"

#define TEXTURE_TYPES(X)                                                                                     \
    X(IMAGE)                                                                                                 \
    X(CHECKER)                                                                                               \
    X(NOISE)                                                                                                 \
    X(TURBULENCE)                                                                                            \
    X(MARBLE) X(WOOD) X(CELLS) X(GRADIENT) X(MANDELBROT) X(RAMP) X(MIX) X(VERTEX_COLOR) X(GRID) X(MORPH)

typedef enum { SPACE_UNSTATED = -1, SPACE_OBJECT, SPACE_WORLD, SPACE_UV } TextureSpace;

typedef struct TextureCommon {
    int space;
    Vec3 position, rotation, scale;
} TextureCommon;

// A texture, ready for one frame.
typedef struct TextureNode {
    const struct TextureType *type;
    const void *values;
    TextureSpace space;
    Vec3 origin, rows[3]; // a coordinate of its own is a row times the offset from the origin
    void *kept;           // the type's, from frame to frame
} TextureNode;

typedef struct Lookup {
    const TextureNode *nodes;
    const TexturePoint *point;
    TextureUse use;
    bool for_slope;        // the result should have a continuous derivative
    Vec3 *image_gradients; // if not NULL, an image leaves the gradients of its two coordinates here
} Lookup;

typedef struct TextureType {
    ParamType params; // first, so that the two types convert
    Vec3 (*evaluate)(const TextureNode *node, const Lookup *lookup);
    bool placeless; // it has no use for the shared keys
    // The rest are optional.
    bool (*follows_uv)(const void *values); // whatever its space
    int (*picture_number)(const void *values, int frame);
    bool (*prepare)(TextureNode *node, int frame, Complaint *complaint);
    void (*release)(void *kept);
} TextureType;

#define DECLARE_TEXTURE(name) extern const TextureType TEXTURE_TYPE_##name;
TEXTURE_TYPES(DECLARE_TEXTURE)

// A point in a texture's own coordinates.
typedef struct Site {
    Vec3 position;     // finite
    Vec3 gradients[3]; // of each coordinate, in the object's space
} Site;

// In units of `size`.
Site node_site(const TextureNode *node, const TexturePoint *point, double size);

// How two coordinates with these gradients vary together across the point's footprint.
Spread footprint_spread(const TexturePoint *point, Vec3 first, Vec3 second);
// How much one of them changes across it.
double footprint_along(const TexturePoint *point, Vec3 gradient);

static inline Vec3 site_widths(const Site *site, const TexturePoint *point) {
    return (Vec3){footprint_along(point, site->gradients[0]), footprint_along(point, site->gradients[1]),
                  footprint_along(point, site->gradients[2])};
}

static inline Vec3 lookup_texture(const Lookup *lookup, int texture) {
    const TextureNode *node = &lookup->nodes[texture - 1];
    return node->type->evaluate(node, lookup);
}

static inline Vec3 lookup_paint(const Lookup *lookup, const Paint *paint) {
    return paint->texture ? lookup_texture(lookup, paint->texture) : paint->value;
}

// A colour that stands for a number gives the mean of its components, which is exact for a grey.
static inline double color_level(Vec3 color) {
    return color.x + ((color.y - color.x) + (color.z - color.x)) / 3;
}

// For an input that steers a texture, and so is data whatever the texture is used for.
double lookup_level(const Lookup *lookup, const Level *level);
// Looks up only the paints that have a share, which is clamped to [0, 1].
Vec3 lookup_blend(const Lookup *lookup, const Paint *first, const Paint *second, double share);

// The table entry of a List of two paints, and their blend.
#define TWO_COLORS(Struct, initial, help)                                                                    \
    { PARAM(Struct, colors, LIST, initial, help), RANGE(2, 2), ITEMS(COLOR, .flags = PARAM_TEXTURED) }

static inline Vec3 lookup_between(const Lookup *lookup, List colors, double share) {
    const Paint *paints = colors.items;
    return lookup_blend(lookup, &paints[0], &paints[1], share);
}

#define FEATURE_SIZE(Struct, initial, help)                                                                  \
    { PARAM(Struct, size, NUMBER, initial, help), RANGE(1e-9, PARAM_LARGEST), .unit = "m" }

#define PATTERN_SEED(Struct)                                                                                 \
    { PARAM(Struct, seed, INT, "0", "Chooses another pattern of the same kind") }

static inline double smooth_step(double low, double high, double x) {
    return scalar_smoothstep(scalar_clamp((x - low) / (high - low), 0, 1));
}

// How much is left of detail whose features are 1 apart, when a footprint is this wide.
static inline double detail_kept(double width) {
    return 1 - smooth_step(0.4, 1, width);
}
