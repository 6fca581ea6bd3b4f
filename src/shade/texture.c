#include "shade/texture.h"

#include "shade/textures/node.h"

static const double SMALLEST_SCALE = 1e-12;

static const Param COMMON_PARAMS[] = {
    {PARAM(TextureCommon, space, ENUM, NULL,
           "What it is fixed to; the object unless given. In uv space a point is [u, v, 0]"),
     CHOICES("object", "world", "uv")},
    {PARAM(TextureCommon, position, VEC3, "[0, 0, 0]", "Of its origin, in that space"), .unit = "m"},
    {PARAM(TextureCommon, rotation, VEC3, "[0, 0, 0]", "About the fixed X, then Y, then Z axes"),
     .unit = "degrees"},
    {PARAM(TextureCommon, scale, VEC3, "1", "Enlarges the pattern, as it would an object"),
     .flags = PARAM_UNIFORM},
};

static bool check_common(const void *values, Complaint *complaint) {
    const Vec3 scale = vec3_abs(((const TextureCommon *)values)->scale);
    return scalar_min(scale.x, scalar_min(scale.y, scale.z)) >= SMALLEST_SCALE ||
           param_complain(complaint, "scale", "shrinks the pattern to nothing; keep each factor away from 0");
}

static const ParamType COMMON = {"texture", "A colour or number that varies from place to place",
                                 PARAM_TABLE(TextureCommon, COMMON_PARAMS), .check = check_common};

#define PARAMS_OF(name) &TEXTURE_TYPE_##name.params,
static const ParamType *const TYPES[] = {TEXTURE_TYPES(PARAMS_OF) NULL};

const ParamFamily TEXTURE_FAMILY = {"texture", TYPES, .common = &COMMON, .map = "textures"};

typedef struct TextureCache {
    size_t count;
    TextureNode nodes[];
} TextureCache;

static const TextureType *type_of(const Texture *texture) {
    return (const TextureType *)texture->type;
}

static bool follows_uv(const Texture *texture) {
    return type_of(texture)->follows_uv && type_of(texture)->follows_uv(texture->own);
}

static TextureSpace space_of(const Texture *texture) {
    const TextureSpace stated = ((const TextureCommon *)texture->common)->space;
    return follows_uv(texture) ? SPACE_UV : stated == SPACE_UNSTATED ? SPACE_OBJECT : stated;
}

bool texture_check(const Texture *texture, Complaint *complaint) {
    const TextureCommon *common = texture->common;
    if (follows_uv(texture) && common->space != SPACE_UNSTATED && common->space != SPACE_UV)
        return param_complain(
            complaint, "space",
            "this picture follows the surface's UVs; remove this key, or give an image another "
            "\"mapping\", such as \"planar\"");
    const char *given = common->space != SPACE_UNSTATED                 ? "space"
                        : vec3_length(common->position) > 0             ? "position"
                        : vec3_length(common->rotation) > 0             ? "rotation"
                        : vec3_distance(common->scale, vec3_all(1)) > 0 ? "scale"
                                                                        : NULL;
    return !given || !type_of(texture)->placeless ||
           param_complain(
               complaint, given,
               "\"%s\" has no pattern of its own to place; remove this key, or move it to an input",
               texture->type->name);
}

typedef struct Visitor {
    void (*visit)(void *context, int input);
    void *context;
} Visitor;

static void visit_block(const ParamType *type, const char *values, const Visitor *visitor);

static void visit_field(const Param *param, const void *field, const Visitor *visitor) {
    if (param->flags & PARAM_TEXTURED) {
        const int input =
            param->kind == PARAM_COLOR ? ((const Paint *)field)->texture : ((const Level *)field)->texture;
        if (input)
            visitor->visit(visitor->context, input);
    } else if (param->kind == PARAM_BLOCK) {
        visit_block(param->block, field, visitor);
    } else if (param->kind == PARAM_LIST && (param->item->block || param->item->flags & PARAM_TEXTURED)) {
        const List *list = field;
        const size_t stride = param->item->block                 ? param->item->block->size
                              : param->item->kind == PARAM_COLOR ? sizeof(Paint)
                                                                 : sizeof(Level);
        for (size_t i = 0; i < list->count; i++)
            visit_field(param->item, (const char *)list->items + i * stride, visitor);
    }
}

static void visit_block(const ParamType *type, const char *values, const Visitor *visitor) {
    for (size_t i = 0; i < type->count; i++)
        visit_field(&type->params[i], values + type->params[i].offset, visitor);
}

void texture_visit_inputs(const Texture *texture, void (*visit)(void *context, int input), void *context) {
    visit_block(texture->type, texture->own, &(Visitor){visit, context});
}

bool texture_is_in_world(const Texture *texture) {
    return space_of(texture) == SPACE_WORLD;
}

int texture_picture_number(const Texture *texture, int frame) {
    return type_of(texture)->picture_number ? type_of(texture)->picture_number(texture->own, frame) : 0;
}

typedef struct Needs {
    const TextureSet *set;
    bool uv, vertex_color;
} Needs;

static void add_needs(void *context, int input) {
    Needs *needs = context;
    const Texture *texture = &needs->set->list.items[input - 1];
    needs->uv |= space_of(texture) == SPACE_UV;
    needs->vertex_color |= type_of(texture) == &TEXTURE_TYPE_VERTEX_COLOR;
    texture_visit_inputs(texture, add_needs, needs);
}

bool texture_reads_uv(const TextureSet *set, int texture) {
    Needs needs = {set};
    add_needs(&needs, texture);
    return needs.uv;
}

bool texture_reads_vertex_color(const TextureSet *set, int texture) {
    Needs needs = {set};
    add_needs(&needs, texture);
    return needs.vertex_color;
}

static void release_node(TextureNode *node) {
    if (node->kept && node->type->release)
        node->type->release(node->kept);
    *node = (TextureNode){0};
}

static void release_cache(TextureCache *cache) {
    for (size_t i = 0; cache && i < cache->count; i++)
        release_node(&cache->nodes[i]);
    free(cache);
}

static void place_node(TextureNode *node, const TextureCommon *common) {
    const Affine turn = affine_place(vec3_all(0), common->rotation, vec3_all(1), vec3_all(0));
    const Vec3 axes[] = {turn.x, turn.y, turn.z};
    node->origin = common->position;
    for (int axis = 0; axis < 3; axis++) {
        const double scale = vec3_axis(common->scale, axis); // checked at frames, but not between them
        node->rows[axis] =
            vec3_scale(axes[axis], 1 / (fabs(scale) < SMALLEST_SCALE ? SMALLEST_SCALE : scale));
    }
}

bool texture_set_prepare(TextureSet *set, int frame, size_t *failed, Complaint *complaint) {
    if (!set->cache || set->cache->count != set->list.count) {
        release_cache(set->cache);
        set->cache = memory_zeroed(1, sizeof(TextureCache) + set->list.count * sizeof(TextureNode));
        set->cache->count = set->list.count;
    }
    for (size_t i = 0; i < set->list.count; i++) {
        const Texture *texture = &set->list.items[i];
        TextureNode *node = &set->cache->nodes[i];
        if (node->type != type_of(texture))
            release_node(node);
        if (!texture->type)
            continue;
        node->type = type_of(texture);
        node->values = texture->own;
        node->space = space_of(texture);
        place_node(node, texture->common);
        if (node->type->prepare && !node->type->prepare(node, frame, complaint)) {
            *failed = i;
            return false;
        }
    }
    return true;
}

void texture_set_free(TextureSet *set) {
    release_cache(set->cache);
    free(set->list.items);
    *set = (TextureSet){0};
}

TexturePoint texture_frame_point(Vec2 uv, int width, int height) {
    const double aspect = (double)width / height;
    const Vec3 position = {(uv.x - 0.5) * aspect, 0, 0.5 - uv.y};
    return (TexturePoint){.position = position,
                          .normal = {0, 1, 0},
                          .world_position = position,
                          .uv = uv,
                          .u_gradient = {1 / aspect, 0, 0},
                          .v_gradient = {0, 0, -1},
                          .vertex_color = {1, 1, 1},
                          .footprint = 1.0 / height};
}

Vec3 texture_color(const TextureSet *set, int texture, const TexturePoint *point) {
    return lookup_texture(&(Lookup){set->cache->nodes, point, TEXTURE_COLOR}, texture);
}

double texture_number(const TextureSet *set, int texture, const TexturePoint *point, TextureUse use) {
    return color_level(lookup_texture(&(Lookup){set->cache->nodes, point, use}, texture));
}

static TexturePoint point_moved(const TexturePoint *point, Vec3 step) {
    TexturePoint moved = *point;
    moved.position = vec3_add(point->position, step);
    moved.world_position =
        vec3_add(point->world_position,
                 point->world_from_object ? affine_vector(point->world_from_object, step) : step);
    moved.uv.x += vec3_dot(point->u_gradient, step);
    moved.uv.y += vec3_dot(point->v_gradient, step);
    return moved;
}

static Vec3 unit_or(Vec3 direction, Vec3 fallback) {
    const double length = vec3_length(direction);
    return length > 1e-100 && length < INFINITY ? vec3_scale(direction, 1 / length) : fallback;
}

// The slope is that of the plane through three heights round the point, so it needs no UVs.
Vec3 texture_bump(const TextureSet *set, int texture, const TexturePoint *point, Vec3 normal, double height) {
    static const Vec2 CORNERS[] = {{1, 0}, {-0.5, 0.8660254037844386}, {-0.5, -0.8660254037844386}};
    const double reach = point->footprint / 4 + 1e-7 * vec3_largest(vec3_abs(point->position)) + 1e-8;
    const Vec3 tangent = vec3_perpendicular(normal), bitangent = vec3_cross(normal, tangent);
    double heights[3];
    for (int i = 0; i < 3; i++) {
        const TexturePoint corner =
            point_moved(point, vec3_add_scaled(vec3_scale(tangent, reach * CORNERS[i].x), bitangent,
                                               reach * CORNERS[i].y));
        heights[i] =
            color_level(lookup_texture(&(Lookup){set->cache->nodes, &corner, TEXTURE_DATA, true}, texture));
    }
    const double along = (heights[0] - (heights[1] + heights[2]) / 2) / 1.5,
                 across = (heights[1] - heights[2]) / (2 * CORNERS[1].y);
    const Vec3 rise = vec3_add_scaled(vec3_scale(tangent, along), bitangent, across);
    return unit_or(vec3_add_scaled(normal, rise, -height / reach), normal);
}

// Red points along the line on which v stays the same, and green across it to the side where v grows.
Vec3 texture_normal_map(const TextureSet *set, int texture, const TexturePoint *point, Vec3 normal,
                        double strength) {
    const double least_rise = 1e-3; // keeps the result outward, whatever the picture holds
    Vec3 gradients[] = {point->u_gradient, point->v_gradient};
    const Vec3 color =
        lookup_texture(&(Lookup){set->cache->nodes, point, TEXTURE_DATA, false, gradients}, texture);
    const Vec3 level_line = unit_or(vec3_cross(gradients[1], normal), vec3_all(0));
    const double right = (2 * color.x - 1) * (vec3_dot(level_line, gradients[0]) < 0 ? -1 : 1);
    const Vec3 tilt =
        vec3_add_scaled(vec3_scale(level_line, right), vec3_cross(normal, level_line), 2 * color.y - 1);
    return unit_or(
        vec3_add_scaled(vec3_scale(normal, scalar_max(2 * color.z - 1, least_rise)), tilt, strength), normal);
}
