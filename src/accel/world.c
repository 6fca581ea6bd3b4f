// Entering an instance costs about as much as testing a leaf. So spheres and small meshes that stand
// still are copied into the world's own tree, and only the rest are entered.
#include "accel/world.h"

#include "accel/leaf.h"

enum {
    SMALL_MESH = 64,            // triangles
    COPIED_TRIANGLES = 1 << 16, // in all, since the world's tree is rebuilt whenever anything moves
};

// A primitive of an instance, in the world's own tree.
typedef struct Copy {
    uint32_t instance, primitive;
} Copy;

typedef struct Gathering {
    const World *world;
    ARRAY(BvhItem) items;
    ARRAY(Copy) copies;
} Gathering;

static void copied_triangle(const Instance *instance, uint32_t primitive, Float3 corners[3]) {
    Affine world_from_local = affine_from_float(&instance->world_from_local);
    part_triangle(instance->part, primitive, corners);
    for (int corner = 0; corner < 3; corner++)
        corners[corner] = vec3_to_float(affine_point(&world_from_local, vec3_from_float(corners[corner])));
}

static void fill_copies(const void *context, const BvhItem *items, size_t count, void *leaf) {
    const Gathering *gathering = context;
    leaf_clear(leaf, items[0].kind);
    for (size_t slot = 0; slot < count; slot++) {
        Copy copy = gathering->copies.items[items[slot].id];
        const Instance *instance = &gathering->world->instances.items[copy.instance];
        uint32_t owner = copy.instance | (uint32_t)instance->flags << LEAF_FLAG_SHIFT;
        if (items[0].kind == BVH_TRIANGLES) {
            Float3 corners[3];
            copied_triangle(instance, copy.primitive, corners);
            leaf_set_triangle(leaf, slot, corners, copy.primitive, owner);
        } else {
            Affine place = affine_from_float(&instance->world_from_local);
            leaf_set_sphere(leaf, slot, vec3_to_float(place.origin),
                            (float)(instance->part->radius * vec3_length(place.x)), 0, owner);
        }
    }
}

static bool is_one_sphere(const Part *part) {
    return part->kind == PART_SPHERES && part->count == 1 && !part->positions;
}

Bounds world_instance_bounds(const World *world, const Instance *instance) {
    const Part *part = instance->part;
    Bounds bounds = bounds_empty();
    for (size_t step = 0; step <= instance->step_count; step++) {
        Affine place = affine_from_float(step ? &world->poses.items[instance->first_pose + step]
                                              : &instance->world_from_local);
        bounds = bounds_union(bounds, is_one_sphere(part) ? affine_sphere_bounds(&place, part->radius)
                                                          : affine_bounds(&place, part->bounds));
    }
    return bounds;
}

static bool is_small_mesh(const Instance *instance) {
    return !instance->step_count && instance->part->kind == PART_TRIANGLES &&
           instance->part->count <= SMALL_MESH;
}

static bool is_round_sphere(const Instance *instance) {
    Affine place = affine_from_float(&instance->world_from_local);
    return !instance->step_count && is_one_sphere(instance->part) && affine_is_even(&place, 0x1p-22);
}

static uint32_t add_copy(Gathering *gathering, uint32_t instance, uint32_t primitive) {
    ARRAY_PUSH(gathering->copies, (Copy){instance, primitive});
    return (uint32_t)gathering->copies.count - 1;
}

void world_build(World *world, Accelerator accelerator, Pool *pool) {
    Gathering gathering = {.world = world};
    size_t copied = 0;
    world->endless.count = 0;
    for (uint32_t i = 0; i < world->instances.count; i++) {
        const Instance *instance = &world->instances.items[i];
        if (instance->part->endless) {
            ARRAY_PUSH(world->endless, (int32_t)i);
        } else if (is_small_mesh(instance) && copied < COPIED_TRIANGLES) {
            copied += instance->part->count;
            for (uint32_t primitive = 0; primitive < instance->part->count; primitive++) {
                Float3 corners[3];
                copied_triangle(instance, primitive, corners);
                ARRAY_PUSH(gathering.items, leaf_triangle_item(add_copy(&gathering, i, primitive), corners));
            }
        } else if (is_round_sphere(instance)) {
            ARRAY_PUSH(gathering.items, leaf_box_item(add_copy(&gathering, i, 0), BVH_SPHERES,
                                                      world_instance_bounds(world, instance)));
        } else if (!bounds_is_empty(instance->part->bounds)) {
            ARRAY_PUSH(gathering.items,
                       leaf_box_item(i, BVH_INSTANCE, world_instance_bounds(world, instance)));
        }
    }
    bvh_free(&world->bvh);
    world->bvh = bvh_build(&(BvhInput){gathering.items.items, gathering.items.count, false, fill_copies,
                                       &gathering, accelerator},
                           pool);
    free(gathering.items.items);
    free(gathering.copies.items);
}

void world_free(World *world) {
    bvh_free(&world->bvh);
    free(world->instances.items);
    free(world->poses.items);
    free(world->endless.items);
    *world = (World){0};
}

bool instance_equals(const Instance *a, const Instance *b) {
    bool equal = a->part == b->part && a->first_pose == b->first_pose && a->step_count == b->step_count &&
                 a->flags == b->flags;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            equal &= a->world_from_local.rows[row][column] == b->world_from_local.rows[row][column];
    return equal;
}
