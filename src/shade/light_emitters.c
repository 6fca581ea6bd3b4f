// Turns glowing instances into lights.
#include "shade/light.h"

enum { MOST_LIGHTS = 1 << 23 };

typedef struct Emitter {
    LightSet *set;
    const Part *part;
    Affine place;
    Bounds sweep; // all that a moving instance covers; empty for one that stands still
    Light light;
} Emitter;

// `area` is the most that the light shows in any direction.
static void push(const Emitter *emitter, Bounds bounds, double area, Vec3 facing) {
    const bool moves = !bounds_is_empty(emitter->sweep);
    light_set_push_nearby(emitter->set, emitter->light, moves ? emitter->sweep : bounds, area,
                          moves ? vec3_all(1) : facing);
}

static void add_triangles(Emitter *emitter) {
    Light *light = &emitter->light;
    light->kind = LIGHT_triangle;
    for (size_t i = 0; i < emitter->part->count; i++) {
        Float3 corners[3];
        Vec3 p[3];
        Bounds bounds = bounds_empty();
        part_triangle(emitter->part, i, corners);
        for (int corner = 0; corner < 3; corner++) {
            p[corner] = affine_point(&emitter->place, vec3_from_float(corners[corner]));
            bounds = bounds_include(bounds, p[corner]);
        }
        light->a = corners[0], light->b = corners[1], light->c = corners[2];
        light->primitive = (int32_t)i;
        const Vec3 cross = vec3_cross(vec3_sub(p[1], p[0]), vec3_sub(p[2], p[0]));
        push(emitter, bounds, vec3_length(cross) / 2, vec3_abs(vec3_normalize(cross)));
    }
}

static void add_balls(Emitter *emitter, const Float3 *tints) {
    const Vec3 radiance = vec3_from_float(emitter->light.strength);
    const double area_scale = scalar_pow(fabs(affine_determinant(&emitter->place)), 2.0 / 3);
    Light *light = &emitter->light;
    light->kind = LIGHT_ball;
    for (size_t i = 0; i < emitter->part->count; i++) {
        light->a = part_center(emitter->part, i);
        light->size = part_radius(emitter->part, i);
        light->primitive = (int32_t)i;
        if (tints)
            light->strength = vec3_to_float(vec3_mul(radiance, vec3_from_float(tints[i])));
        Affine place = emitter->place;
        place.origin = affine_point(&place, vec3_from_float(light->a));
        push(emitter, affine_sphere_bounds(&place, light->size), PI * light->size * light->size * area_scale,
             vec3_all(1));
    }
}

static void add_solid(Emitter *emitter) {
    const Affine *place = &emitter->place;
    const Bounds bounds = emitter->part->bounds;
    const Vec3 size = bounds_size(bounds),
               edges = vec3_mul(size,
                                (Vec3){vec3_length(place->x), vec3_length(place->y), vec3_length(place->z)});
    emitter->light.kind = LIGHT_solid;
    emitter->light.a = vec3_to_float(bounds_center(bounds));
    emitter->light.b = vec3_to_float(vec3_add(vec3_scale(size, 0.5), vec3_all(1e-4 * vec3_largest(size))));
    push(emitter, affine_bounds(place, bounds),
         (edges.x * edges.y + edges.y * edges.z + edges.z * edges.x) / 4, vec3_all(1));
}

int light_set_add_emitter(LightSet *set, const World *world, int32_t instance, Float3 radiance,
                          const Float3 *tints, unsigned flags) {
    const Instance *placed = &world->instances.items[instance];
    const int first = (int)set->lights.count;
    Emitter emitter = {set,
                       placed->part,
                       affine_from_float(&placed->world_from_local),
                       placed->step_count ? world_instance_bounds(world, placed) : bounds_empty(),
                       {.strength = radiance, .flags = (uint16_t)flags, .instance = instance}};
    if (bounds_is_empty(placed->part->bounds) || set->lights.count + placed->part->count > MOST_LIGHTS)
        return -1;
    if (placed->part->kind == PART_TRIANGLES)
        add_triangles(&emitter);
    else if (placed->part->kind == PART_SPHERES)
        add_balls(&emitter, tints);
    else
        add_solid(&emitter);
    return first;
}
