// Entering an instance costs about as much as testing a leaf. So spheres and small meshes that stand
// still are copied into the world's own tree, and only the rest are entered. Where such meshes are
// few, as floors and walls are, they are left loose: a vector of rays tests them all sooner than each ray
// would find its way to one, and most rays then have no need of the tree.
#include "accel/world.h"

#include "accel/leaf.h"
#include "base/cpu.h"

enum {
    SMALL_MESH = 64,            // triangles
    COPIED_TRIANGLES = 1 << 16, // in all, since the world's tree is rebuilt whenever anything moves
    FEW_LOOSE_TRIANGLES = 16,   // may be loose even beside a large tree, which would find them at little cost
    MANY_MOVING = 32,           // with this many moving instances, the world's boxes move too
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
    return part->kind == PART_SPHERES && part->count == 1 && !part->positions && !part->radii;
}

static Bounds bounds_at(const World *world, const Instance *instance, size_t step) {
    const Part *part = instance->part;
    const Affine place =
        affine_from_float(instance->step_count ? &world->poses.items[instance->first_pose + step]
                                               : &instance->world_from_local);
    return is_one_sphere(part) ? affine_sphere_bounds(&place, part->radius)
                               : affine_bounds(&place, part->bounds);
}

Bounds world_instance_bounds(const World *world, const Instance *instance) {
    Bounds bounds = bounds_empty();
    for (size_t step = 0; step <= instance->step_count; step++)
        bounds = bounds_union(bounds, bounds_at(world, instance, step));
    return bounds;
}

// On the way from the box at the shutter's opening (0) to that at its close (1), both widened until every box
// between holds the instance at its time.
static Bounds travelling_bounds(const World *world, const Instance *instance, double time) {
    const Bounds first = bounds_at(world, instance, 0),
                 last = bounds_at(world, instance, instance->step_count);
    Vec3 below = vec3_all(0), above = vec3_all(0);
    for (size_t step = 1; step < instance->step_count; step++) {
        const double share = (double)step / instance->step_count;
        const Bounds bounds = bounds_at(world, instance, step);
        below = vec3_max(below, vec3_sub(vec3_lerp(first.min, last.min, share), bounds.min));
        above = vec3_max(above, vec3_sub(bounds.max, vec3_lerp(first.max, last.max, share)));
    }
    // Poses are blended with errors that grow with the whole way travelled.
    const Vec3 rounding = vec3_scale(vec3_abs(vec3_sub(last.min, first.min)), 0x1p-20);
    return (Bounds){vec3_sub(vec3_lerp(first.min, last.min, time), vec3_add(below, rounding)),
                    vec3_add(vec3_lerp(first.max, last.max, time), vec3_add(above, rounding))};
}

// What was copied into the tree stands still, so only instances differ between its two frames.
static size_t refill_world(const void *context, size_t frame, BvhRef ref, void *leaf,
                           BvhItem items[BVH_WIDTH]) {
    const World *world = context;
    const BvhKind kind = ref & BVH_KIND_MASK;
    if (kind == BVH_INSTANCE) {
        const Instance *instance = &world->instances.items[ref >> BVH_OFFSET_SHIFT];
        items[0] = leaf_box_item(0, kind, travelling_bounds(world, instance, (double)frame));
        return 1;
    }
    const LeafIds *ids = leaf_ids(leaf, kind);
    size_t slot = 0;
    for (; slot < BVH_WIDTH && ids->primitive[slot] >= 0; slot++) {
        const Instance *instance = &world->instances.items[ids->owner[slot] % WORLD_MAX_INSTANCES];
        if (kind == BVH_TRIANGLES) {
            Float3 corners[3];
            copied_triangle(instance, (uint32_t)ids->primitive[slot], corners);
            items[slot] = leaf_triangle_item(0, corners);
        }
        items[slot] = leaf_box_item(
            0, kind, kind == BVH_TRIANGLES ? leaf_item_bounds(&items[slot]) : bounds_at(world, instance, 0));
    }
    return slot;
}

static bool stands_still(const World *world, size_t index) {
    const Instance *instance = &world->instances.items[index];
    return !instance->step_count && !instance->part->step_count && world_has(world, index, 0) &&
           world_has(world, index, 1);
}

static bool is_small_mesh(const Instance *instance) {
    return instance->part->kind == PART_TRIANGLES && instance->part->count <= SMALL_MESH;
}

static bool is_round_sphere(const Instance *instance) {
    Affine place = affine_from_float(&instance->world_from_local);
    return is_one_sphere(instance->part) && affine_is_even(&place, 0x1p-22);
}

static bool has_many_moving(const World *world) {
    size_t moving = 0;
    for (size_t i = 0; world->poses.count && i < world->instances.count; i++)
        moving += world->instances.items[i].step_count > 0;
    return moving >= MANY_MOVING;
}

static uint32_t add_copy(Gathering *gathering, uint32_t instance, uint32_t primitive) {
    ARRAY_PUSH(gathering->copies, (Copy){instance, primitive});
    return (uint32_t)gathering->copies.count - 1;
}

// Narrower vectors break even sooner. No hit depends on the choice.
static bool leaves_meshes_loose(const World *world) {
    static const size_t MOST[] = {[ISA_BASELINE] = 20, [ISA_AVX2] = 40, [ISA_AVX512] = LOOSE_TRIANGLES};
    size_t triangles = 0, others = 0;
    for (size_t i = 0; i < world->instances.count && triangles <= LOOSE_TRIANGLES; i++) {
        const Instance *instance = &world->instances.items[i];
        if (is_small_mesh(instance) && stands_still(world, i))
            triangles += instance->part->count;
        else
            others++;
    }
    return triangles <= (others <= BVH_WIDTH ? MOST[cpu_best_isa()] : FEW_LOOSE_TRIANGLES);
}

// Corners in the same place become one vertex.
static void add_loose(World *world, uint32_t index) {
    const Instance *instance = &world->instances.items[index];
    LooseMesh mesh = {(int32_t)index, instance->flags, 0, (int)instance->part->count};
    for (uint32_t triangle = 0; triangle < instance->part->count; triangle++) {
        Float3 corners[3];
        copied_triangle(instance, triangle, corners);
        for (int corner = 0; corner < 3; corner++) {
            const Float3 point = mesh.vertices[mesh.vertex_count] = corners[corner], *same = mesh.vertices;
            while (same < mesh.vertices + mesh.vertex_count &&
                   (same->x != point.x || same->y != point.y || same->z != point.z))
                same++;
            mesh.corners[triangle][corner] = (uint16_t)(same - mesh.vertices);
            mesh.vertex_count += same == mesh.vertices + mesh.vertex_count;
        }
    }
    ARRAY_PUSH(world->loose, mesh);
}

static void set_box(World *world, Bounds bounds) {
    const BvhItem box = leaf_box_item(0, BVH_NODE, bounds);
    world->box[0] = (Float3){box.min[0], box.min[1], box.min[2]};
    world->box[1] = (Float3){box.max[0], box.max[1], box.max[2]};
}

void world_build(World *world, Accelerator accelerator, Pool *pool) {
    Gathering gathering = {.world = world};
    size_t copied = 0;
    const bool travels = accelerator == ACCELERATOR_BVH && has_many_moving(world);
    const bool loose = accelerator == ACCELERATOR_BVH && leaves_meshes_loose(world);
    world->blends = travels;
    world->endless.count = world->loose.count = 0;
    for (uint32_t i = 0; i < world->instances.count; i++) {
        const Instance *instance = &world->instances.items[i];
        const bool still = stands_still(world, i);
        world->blends |= instance->part->step_count > 0;
        if (instance->part->endless) {
            ARRAY_PUSH(world->endless, (int32_t)i);
        } else if (still && is_small_mesh(instance) && loose) {
            add_loose(world, i);
        } else if (still && is_small_mesh(instance) && copied < COPIED_TRIANGLES) {
            copied += instance->part->count;
            for (uint32_t primitive = 0; primitive < instance->part->count; primitive++) {
                Float3 corners[3];
                copied_triangle(instance, primitive, corners);
                ARRAY_PUSH(gathering.items, leaf_triangle_item(add_copy(&gathering, i, primitive), corners));
            }
        } else if (still && is_round_sphere(instance)) {
            ARRAY_PUSH(gathering.items, leaf_box_item(add_copy(&gathering, i, 0), BVH_SPHERES,
                                                      world_instance_bounds(world, instance)));
        } else if (!bounds_is_empty(instance->part->bounds)) {
            ARRAY_PUSH(gathering.items, leaf_box_item(i, BVH_INSTANCE,
                                                      travels ? travelling_bounds(world, instance, 0.5)
                                                              : world_instance_bounds(world, instance)));
        }
    }
    bvh_free(&world->bvh);
    world->bvh = bvh_build(&(BvhInput){gathering.items.items, gathering.items.count, false, fill_copies,
                                       &gathering, accelerator},
                           pool);
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < gathering.items.count; i++)
        bounds = bounds_union(bounds, leaf_item_bounds(&gathering.items.items[i]));
    if (travels)
        bounds = bvh_refit(&world->bvh, &(BvhRefit){1, refill_world, world, accelerator}, pool).bounds;
    if (gathering.items.count)
        set_box(world, bounds);
    free(gathering.items.items);
    free(gathering.copies.items);
}

void world_free(World *world) {
    bvh_free(&world->bvh);
    free(world->instances.items);
    free(world->poses.items);
    free(world->lifetimes.items);
    free(world->endless.items);
    free(world->loose.items);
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
