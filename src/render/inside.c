#include "render/inside.h"

#include "render/snapshot.h"

#include <string.h>

void inside_copy(Inside *copy, const Inside *inside) {
    memcpy(copy, inside, offsetof(Inside, items) + (size_t)inside->count * sizeof(Enclosure));
}

// The place of the instance's last entry, or -1.
static int find(const Inside *inside, int32_t instance) {
    int i = inside->count - 1;
    while (i >= 0 && inside->items[i].instance != instance)
        i--;
    return i;
}

void inside_cross(Inside *inside, Enclosure solid, bool entering) {
    const int place = entering ? -1 : find(inside, solid.instance);
    if (entering && inside->count < INSIDE_MOST)
        inside->items[inside->count++] = solid;
    else if (place >= 0)
        inside->items[place] = inside->items[--inside->count];
}

bool inside_outranks(const Snapshot *snapshot, Enclosure a, Enclosure b) {
    const Material *materials = snapshot->materials.list.items;
    const int a_priority = materials[a.material].common->priority,
              b_priority = materials[b.material].common->priority;
    const float a_size = snapshot->appearances.items[a.instance].size,
                b_size = snapshot->appearances.items[b.instance].size;
    return a_priority != b_priority ? a_priority > b_priority
           : a_size != b_size       ? a_size < b_size
                                    : a.instance <= b.instance;
}

static const Enclosure *top_except(const Snapshot *snapshot, const Inside *inside, int skipped) {
    const Enclosure *top = NULL;
    for (int i = 0; i < inside->count; i++) {
        const Enclosure *solid = &inside->items[i];
        if (i != skipped && snapshot->materials.list.items[solid->material].kind != MATERIAL_volume &&
            (!top || inside_outranks(snapshot, *solid, *top)))
            top = solid;
    }
    return top;
}

const Enclosure *inside_top(const Snapshot *snapshot, const Inside *inside) {
    return top_except(snapshot, inside, -1);
}

float inside_outer_ior(const Snapshot *snapshot, const Inside *inside, Enclosure solid, bool entering) {
    const Enclosure *other = top_except(snapshot, inside, entering ? -1 : find(inside, solid.instance));
    if (!other)
        return 1;
    // A solid that overlaps itself has no wall inside.
    const bool hidden = other->instance == solid.instance || inside_outranks(snapshot, *other, solid);
    return hidden ? 0 : snapshot->materials.list.items[other->material].ior;
}

double inside_surfacing(const Snapshot *snapshot, const Inside *inside, Vec3 origin, Vec3 direction) {
    const Enclosure *top = inside_top(snapshot, inside);
    if (!top || snapshot->materials.list.items[top->material].kind != MATERIAL_water)
        return INFINITY;
    const Instance *instance = &snapshot->world.instances.items[top->instance];
    const Affine place = affine_from_float(&instance->world_from_local);
    const Vec3 up = vec3_scale(vec3_cross(place.z, place.x), 1 / affine_determinant(&place));
    const double rise = vec3_dot(up, direction),
                 depth = instance->part->bounds.max.y - vec3_dot(up, vec3_sub(origin, place.origin));
    return instance->part->kind == PART_TRIANGLES && rise > 0 ? scalar_max(depth / rise, 0) : INFINITY;
}

bool inside_is_turbid(const Snapshot *snapshot, const Inside *inside) {
    for (int i = 0; i < inside->count; i++)
        if (snapshot->materials.list.items[inside->items[i].material].traits & TRAIT_TURBID)
            return true;
    return false;
}
