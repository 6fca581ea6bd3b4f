// Pictures, and the ways of wrapping them round an object.
#include "shade/textures/footage.h"
#include "shade/textures/node.h"

typedef enum { MAPPING_UV, MAPPING_PLANAR, MAPPING_CYLINDRICAL, MAPPING_SPHERICAL, MAPPING_BOX } Mapping;
enum { COLOR_SPACE_AUTO, COLOR_SPACE_SRGB, COLOR_SPACE_LINEAR };
enum { CHANNEL_AUTO, CHANNEL_RGB, CHANNEL_RED, CHANNEL_GREEN, CHANNEL_BLUE, CHANNEL_ALPHA };

typedef struct ImageTexture {
    const void *file; // a Footage
    int mapping;
    Vec2 tiling, offset;
    double turn;
    int wrap, wrap_v, filter, color_space, channel;
    bool alpha;
    int first, loop;
    double speed;
} ImageTexture;

static const Param PARAMS[] = {
    {PARAM(ImageTexture, file, FILE, NULL, "A picture, or numbered pictures as in \"clip/%04d.png\""),
     .file = &FOOTAGE_FILE, .flags = PARAM_REQUIRED},
    {PARAM(ImageTexture, mapping, ENUM, "\"uv\"", "How it is laid on the surface"),
     CHOICES("uv", "planar", "cylindrical", "spherical", "box")},
    {PARAM(ImageTexture, tiling, VEC2, "1", "How many times it fits across and up"), .flags = PARAM_UNIFORM},
    {PARAM(ImageTexture, turn, NUMBER, "0", "Turns the coordinates counter-clockwise, after tiling"),
     .unit = "degrees"},
    {PARAM(ImageTexture, offset, VEC2, "[0, 0]", "Added to the coordinates after tiling and turning"),
     .unit = "pictures"},
    {PARAM(ImageTexture, wrap, ENUM, "\"repeat\"", "What lies beyond its edges; black has no alpha either"),
     CHOICES("repeat", "clamp", "mirror", "black")},
    {PARAM(ImageTexture, wrap_v, ENUM, NULL, "The same above and below it; as wrap unless given"),
     CHOICES("repeat", "clamp", "mirror", "black")},
    {PARAM(ImageTexture, filter, ENUM, "\"smooth\"", "How its pixels look from close by"),
     CHOICES("smooth", "nearest")},
    {PARAM(ImageTexture, color_space, ENUM, "\"auto\"",
           "Of 8- and 16-bit samples; auto is sRGB for a colour, and linear for a number or a normal map"),
     CHOICES("auto", "srgb", "linear")},
    {PARAM(ImageTexture, channel, ENUM, "\"auto\"",
           "auto is alpha for opacity, if it has any, and otherwise rgb"),
     CHOICES("auto", "rgb", "red", "green", "blue", "alpha")},
    {PARAM(ImageTexture, alpha, BOOL, "true",
           "Whether its alpha counts; if not, the colours of clear pixels show")},
    {PARAM(ImageTexture, first, INT, NULL, "The number of the picture at frame 0; the lowest unless given"),
     NOT_NEGATIVE},
    {PARAM(ImageTexture, speed, NUMBER, NULL,
           "Pictures per frame; 1 unless given, and negative to go backwards"),
     RANGE(-1e6, 1e6), .flags = PARAM_FIXED},
    {PARAM(ImageTexture, loop, ENUM, NULL, "Whether it starts again; otherwise the last picture holds"),
     CHOICES("none", "repeat"), .flags = PARAM_SWITCH},
};

static bool check_color_space(const ImageTexture *image, const Mipmap *mipmap, Complaint *complaint) {
    return image->color_space != COLOR_SPACE_SRGB || mipmap->srgb.decoded ||
           param_complain(complaint, "color_space",
                          "this file's format holds linear values, never sRGB; remove this key");
}

static bool check(const void *values, Complaint *complaint) {
    const ImageTexture *image = values;
    const Footage *footage = image->file;
    if (!image->alpha && image->channel == CHANNEL_ALPHA)
        return param_complain(complaint, "channel",
                              "is alpha, but \"alpha\" is false; remove one of the two");
    if (!footage->picture)
        return image->first < 0 ||
               (image->first >= footage->sequence.first && image->first <= footage->sequence.last) ||
               param_complain(complaint, "first", "is %d, but the pictures run from %d to %d", image->first,
                              footage->sequence.first, footage->sequence.last);
    const char *given = image->first >= 0      ? "first"
                        : !isnan(image->speed) ? "speed"
                        : image->loop >= 0     ? "loop"
                                               : NULL;
    if (given)
        return param_complain(
            complaint, given,
            "this is for numbered pictures; write \"file\" as in \"clip/%%04d.png\", or remove it");
    return check_color_space(image, footage->picture, complaint);
}

static bool follows_uv(const void *values) {
    return ((const ImageTexture *)values)->mapping == MAPPING_UV;
}

static int picture_number(const void *values, int frame) {
    const ImageTexture *image = values;
    const Footage *footage = image->file;
    return footage->picture
               ? 0
               : sequence_number_at(&footage->sequence, image->first, image->speed, image->loop > 0, frame);
}

typedef struct Kept {
    Showing showing;
    Vec2 turn; // its cosine and sine
} Kept;

static bool prepare(TextureNode *node, int frame, Complaint *complaint) {
    const ImageTexture *image = node->values;
    if (!node->kept)
        node->kept = memory_zeroed(1, sizeof(Kept));
    Kept *kept = node->kept;
    scalar_sincos_degrees(image->turn, &kept->turn.y, &kept->turn.x);
    Error error;
    if (!showing_set(&kept->showing, image->file, picture_number(image, frame), &error))
        return param_complain(complaint, "file", "%s", error.message);
    return check_color_space(image, kept->showing.picture, complaint);
}

static void release(void *kept) {
    showing_free(&((Kept *)kept)->showing);
    free(kept);
}

// A place in the picture, with the gradients of its coordinates by those of the site.
typedef struct Mapped {
    Vec2 point;
    Vec3 right, top;
} Mapped;

// The picture covers a unit square about the origin.
static Mapped project(Vec3 position, Vec3 right, Vec3 top) {
    return (Mapped){{vec3_dot(position, right) + 0.5, vec3_dot(position, top) + 0.5}, right, top};
}

// The middle of the picture faces +Z.
static Mapped wrap_round(Vec3 p, bool spherical) {
    const double squared = scalar_max(p.x * p.x + p.z * p.z, 1e-60), radius = sqrt(squared);
    Mapped mapped = {{0.5 + scalar_atan2(p.x, p.z) / (2 * PI), p.y + 0.5},
                     vec3_scale((Vec3){p.z, 0, -p.x}, 1 / (2 * PI * squared)),
                     {0, 1, 0}};
    if (spherical) {
        mapped.point.y = 0.5 + scalar_atan2(p.y, radius) / PI;
        mapped.top =
            vec3_scale((Vec3){-p.x * p.y, squared, -p.z * p.y}, 1 / (PI * radius * (squared + p.y * p.y)));
    }
    return mapped;
}

// Each side is upright and unmirrored from outside, as on the box shape.
static Mapped project_on_box(const Site *site, Vec3 normal) {
    const Vec3 *g = site->gradients;
    const Vec3 axes[] = {vec3_cross(g[1], g[2]), vec3_cross(g[2], g[0]), vec3_cross(g[0], g[1])};
    Vec3 facing =
        vec3_scale((Vec3){vec3_dot(normal, axes[0]), vec3_dot(normal, axes[1]), vec3_dot(normal, axes[2])},
                   vec3_dot(g[0], axes[0]) < 0 ? -1 : 1);
    if (vec3_dot(facing, facing) == 0)
        facing = site->position;
    // A face at 45 degrees keeps to one side, however its normal is rounded.
    const Vec3 size = vec3_mul(vec3_abs(facing), (Vec3){1, 1.002, 1.001});
    if (size.y >= size.x && size.y >= size.z)
        return project(site->position, (Vec3){1, 0, 0}, (Vec3){0, 0, facing.y < 0 ? 1 : -1});
    const Vec3 right =
        size.z >= size.x ? (Vec3){facing.z < 0 ? -1 : 1, 0, 0} : (Vec3){0, 0, facing.x < 0 ? 1 : -1};
    return project(site->position, right, (Vec3){0, 1, 0});
}

static Mapped map_site(Mapping mapping, const Site *site, Vec3 normal) {
    switch (mapping) {
    case MAPPING_PLANAR:
        return project(site->position, (Vec3){1, 0, 0}, (Vec3){0, 0, -1});
    case MAPPING_CYLINDRICAL:
    case MAPPING_SPHERICAL:
        return wrap_round(site->position, mapping == MAPPING_SPHERICAL);
    case MAPPING_BOX:
        return project_on_box(site, normal);
    case MAPPING_UV:
        break;
    }
    return (Mapped){{site->position.x, site->position.y}, {1, 0, 0}, {0, 1, 0}};
}

static Mapped tile(const ImageTexture *image, Vec2 turn, Mapped mapped) {
    const Vec2 across = {turn.x * image->tiling.x, -turn.y * image->tiling.y},
               up = {turn.y * image->tiling.x, turn.x * image->tiling.y};
    return (Mapped){{across.x * mapped.point.x + across.y * mapped.point.y + image->offset.x,
                     up.x * mapped.point.x + up.y * mapped.point.y + image->offset.y},
                    vec3_add_scaled(vec3_scale(mapped.right, across.x), mapped.top, across.y),
                    vec3_add_scaled(vec3_scale(mapped.right, up.x), mapped.top, up.y)};
}

static Vec3 evaluate(const TextureNode *node, const Lookup *lookup) {
    const ImageTexture *image = node->values;
    const Kept *kept = node->kept;
    const Mipmap *mipmap = kept->showing.picture;
    const Site site = node_site(node, lookup->point, 1);
    const Mapped mapped = tile(image, kept->turn, map_site(image->mapping, &site, lookup->point->normal));
    const Affine chain = {site.gradients[0], site.gradients[1], site.gradients[2]};
    const Vec3 right = affine_vector(&chain, mapped.right), top = affine_vector(&chain, mapped.top);
    if (lookup->image_gradients) {
        lookup->image_gradients[0] = right;
        lookup->image_gradients[1] = top;
    }

    const bool alpha = image->channel == CHANNEL_ALPHA ||
                       (image->channel == CHANNEL_AUTO && lookup->use == TEXTURE_OPACITY &&
                        mipmap->channels == 4 && image->alpha);
    const bool srgb = image->color_space == COLOR_SPACE_AUTO ? lookup->use == TEXTURE_COLOR
                                                             : image->color_space == COLOR_SPACE_SRGB;
    const Sampler sampler = {!srgb || alpha ? READING_LINEAR
                             : image->alpha ? READING_SRGB
                                            : READING_OPAQUE,
                             {image->wrap, image->wrap_v < 0 ? image->wrap : image->wrap_v},
                             lookup->for_slope && image->filter == MAGNIFY_LINEAR ? MAGNIFY_QUADRATIC
                                                                                  : image->filter};
    const Texel texel =
        mipmap_sample(mipmap, &sampler, mapped.point, footprint_spread(lookup->point, right, top));
    if (alpha)
        return vec3_all(texel.alpha);
    return image->channel >= CHANNEL_RED ? vec3_all(vec3_axis(texel.color, image->channel - CHANNEL_RED))
                                         : texel.color;
}

const TextureType TEXTURE_TYPE_IMAGE = {.params = {"image", "A picture, or a numbered sequence of them",
                                                   PARAM_TABLE(ImageTexture, PARAMS), .check = check},
                                        .evaluate = evaluate,
                                        .follows_uv = follows_uv,
                                        .picture_number = picture_number,
                                        .prepare = prepare,
                                        .release = release};
