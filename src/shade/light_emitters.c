// Turns glowing instances into lights.
#include "accel/curves.h"
#include "shade/light.h"

enum {
    MOST_LIGHTS = 1 << 23,
    MOST_SWEEPS = 1 << 20, // primitives times poses; beyond it, all share the instance's bounds
};

typedef struct Emitter {
    LightSet *set;
    const World *world;
    const Instance *instance;
    Affine place;
    Bounds sweep; // if not empty, it stands for the bounds of every light
    Light light;
} Emitter;

// What the light tree needs to know of a light.
typedef struct Extent {
    Bounds bounds;
    double area; // the most that it shows in any direction
    Vec3 facing;
} Extent;

void light_fit_emitter(Light *light, const Part *part, Phase phase) {
    const size_t primitive = (size_t)light->primitive;
    if (part->kind == PART_TRIANGLES) {
        Float3 corners[3];
        part_triangle_at(part, primitive, phase, corners);
        light->a = corners[0], light->b = corners[1], light->c = corners[2];
    } else if (part->kind == PART_SPHERES) {
        light->a = part_position_at(part, primitive, phase);
        light->size = part_radius_at(part, primitive, phase);
    } else if (part->kind == PART_CURVES) {
        const Segment segment = curves_segment(part, primitive, phase);
        const Vec3 span = vec3_sub(segment.ends[1], segment.ends[0]);
        const double radius = 1.001 * scalar_max(segment.radii[0], segment.radii[1]);
        light->a = vec3_to_float(vec3_add_scaled(segment.ends[0], span, 0.5));
        light->b = vec3_to_float((Vec3){radius, radius, radius + vec3_length(span) / 2});
        light->c = vec3_length(span) > 0 ? vec3_to_float(vec3_normalize(span)) : (Float3){0, 0, 1};
    } else {
        const Vec3 size = bounds_size(part->bounds);
        light->a = vec3_to_float(bounds_center(part->bounds));
        light->b = vec3_to_float(vec3_add(vec3_scale(size, 0.5), vec3_all(1e-4 * vec3_largest(size))));
        light->c = (Float3){0, 0, 1};
    }
}

static Extent extent_of(const Light *light, const Affine *place) {
    const Vec3 a = affine_point(place, vec3_from_float(light->a)), half = vec3_from_float(light->b);
    const Vec3 scales = {vec3_length(place->x), vec3_length(place->y), vec3_length(place->z)};
    if (light->kind == LIGHT_triangle) {
        const Vec3 b = affine_point(place, half), c = affine_point(place, vec3_from_float(light->c));
        const Vec3 cross = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
        return (Extent){bounds_include(bounds_include((Bounds){a, a}, b), c), vec3_length(cross) / 2,
                        vec3_abs(vec3_normalize(cross))};
    }
    Affine centered = *place;
    centered.origin = a;
    if (light->kind == LIGHT_solid) {
        const Vec3 edges = vec3_mul(half, scales);
        return (Extent){affine_bounds(&centered, bounds_around(vec3_all(0), half)),
                        edges.x * edges.y + edges.y * edges.z + edges.z * edges.x, vec3_all(1)};
    }
    const bool ball = light->kind == LIGHT_ball;
    const double radius = ball ? light->size : half.x, reach = ball ? 0 : half.z - half.x;
    const Vec3 along = vec3_abs(affine_vector(place, vec3_scale(vec3_from_float(light->c), reach)));
    const Bounds middle = affine_sphere_bounds(&centered, radius);
    const double area_scale = (scales.x * scales.y + scales.y * scales.z + scales.z * scales.x) / 3;
    return (Extent){{vec3_sub(middle.min, along), vec3_add(middle.max, along)},
                    (PI * radius + 4 * reach) * radius * area_scale,
                    vec3_all(1)};
}

// All that the light covers while the shutter is open, and the largest that it gets.
static Extent swept_extent(const Emitter *emitter) {
    const Instance *instance = emitter->instance;
    const Affine identity = affine_identity();
    Extent swept = {bounds_empty(), 0, vec3_all(1)};
    Light light = emitter->light;
    for (uint32_t step = 0; step <= instance->part->step_count; step++) {
        light_fit_emitter(&light, instance->part, (Phase){step, 0});
        swept.bounds = bounds_union(swept.bounds, extent_of(&light, &identity).bounds);
        swept.area = scalar_max(swept.area, extent_of(&light, &emitter->place).area);
    }
    const Bounds local = swept.bounds;
    swept.bounds = bounds_union(emitter->sweep, affine_bounds(&emitter->place, local));
    for (size_t step = 0;
         instance->step_count && bounds_is_empty(emitter->sweep) && step <= instance->step_count; step++) {
        const Affine pose = affine_from_float(&emitter->world->poses.items[instance->first_pose + step]);
        swept.bounds = bounds_union(swept.bounds, affine_bounds(&pose, local));
    }
    return swept;
}

static double share_of_shutter(Lifetime lifetime) {
    return scalar_clamp(lifetime.death, 0, 1) - scalar_clamp(lifetime.birth, 0, 1);
}

static void add_light(Emitter *emitter, size_t primitive) {
    const Part *part = emitter->instance->part;
    emitter->light.primitive = (int32_t)primitive;
    light_fit_emitter(&emitter->light, part, (Phase){0, 0});
    Extent extent = emitter->instance->step_count || part->step_count
                        ? swept_extent(emitter)
                        : extent_of(&emitter->light, &emitter->place);
    if (part->lifetimes && !(share_of_shutter(part->lifetimes[primitive]) > 0))
        extent.area = 0;
    light_set_push_nearby(emitter->set, emitter->light, extent.bounds, extent.area, extent.facing);
}

int light_set_add_emitter(LightSet *set, const World *world, int32_t instance, const Glow *glow) {
    static const LightKind KINDS[] = {[PART_TRIANGLES] = LIGHT_triangle,
                                      [PART_SPHERES] = LIGHT_ball,
                                      [PART_CURVES] = LIGHT_segment,
                                      [PART_CUSTOM] = LIGHT_solid};
    const Instance *placed = &world->instances.items[instance];
    const Part *part = placed->part;
    const size_t count = part->kind == PART_CUSTOM ? 1 : part->count;
    if (bounds_is_empty(part->bounds) || set->lights.count + count > MOST_LIGHTS)
        return -1;
    const bool changes =
        part->step_count || !world_has(world, (size_t)instance, 0) || !world_has(world, (size_t)instance, 1);
    Emitter emitter = {set,
                       world,
                       placed,
                       affine_from_float(&placed->world_from_local),
                       count * placed->step_count > MOST_SWEEPS ? world_instance_bounds(world, placed)
                                                                : bounds_empty(),
                       {.kind = (uint16_t)KINDS[part->kind],
                        .flags = (uint16_t)(glow->flags | (changes ? LIGHT_CHANGES : 0)),
                        .instance = instance}};
    const int first = (int)set->lights.count;
    for (size_t i = 0; i < count; i++) {
        const Vec3 tint = glow->tint ? glow->tint(glow->context, i) : vec3_all(1);
        emitter.light.strength = vec3_to_float(vec3_mul(glow->radiance, tint));
        add_light(&emitter, i);
    }
    return first;
}
