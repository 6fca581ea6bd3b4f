// Marks the cells that colliders fill. The velocities of those that move go into the second spare array.
#include "base/hash.h"
#include "physics/smoke/smoke.h"

// What may be thinner than a cell takes all cells that it comes this near to, which leaves no holes in it.
static double skin_of(const Collider *collider, double spacing) {
    const Vec3 half = collider->half_size;
    const bool thin =
        collider->kind == COLLIDER_MESH ||
        (collider->kind == COLLIDER_BOX && scalar_min(half.x, scalar_min(half.y, half.z)) < spacing / 2);
    return thin ? 0.501 * spacing : 0;
}

uint64_t smoke_sign(uint64_t hash, const Collider *collider) {
    if (!hash || collider->travel > 0 || collider->frame.moves)
        return 0;
    hash = hash_combine(hash, (uint64_t)collider->node);
    hash = hash_combine(hash, hash_bytes(&collider->frame.after, sizeof(Affine)));
    hash = hash_combine(hash, hash_bytes(&collider->half_size, sizeof(Vec3)));
    return hash_combine(hash, collider->shell ? collider->shell->revision : 0);
}

static bool mark_collider(Smoke *smoke, CellBox box, const Collider *collider) {
    const Bounds bounds = smoke_cell_bounds(smoke, box);
    const double skin = skin_of(collider, smoke->spacing),
                 reach = vec3_length(bounds_size(bounds)) / 2 + skin;
    Touch touch;
    bool any = false;
    if (!collider_nearest(collider, bounds_center(bounds), 1, reach, &touch))
        return false;
    FOR_CELLS (smoke, box) {
        const Vec3 center = smoke_center(smoke, x, y, z);
        if (!boxes_meet(&collider->bounds,
                        &(Bounds){vec3_sub(center, vec3_all(skin)), vec3_add(center, vec3_all(skin))}) ||
            !collider_nearest(collider, center, 1, 2 * smoke->spacing, &touch) || touch.distance > skin)
            continue;
        smoke->cells[at] = vec3_dot(touch.velocity, touch.velocity) > 0 ? CELL_MOVING : CELL_SOLID;
        smoke->spares[1][at] = channels_of(vec3_to_float(touch.velocity));
        any = true;
    }
    return any;
}

static void mark_block(const SmokeStep *step, int32_t index, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    SmokeBlock *block = &smoke->blocks[index];
    const CellBox box = smoke_block_cells(smoke, index, false);
    ColliderList near = {0};
    colliders_near(step->tick->colliders, box_widen(smoke_cell_bounds(smoke, box), smoke->spacing), &near);
    uint64_t signature = 1;
    for (size_t i = 0; i < near.count; i++)
        signature = smoke_sign(signature, near.items[i]);
    if (!signature || signature != block->obstacles) {
        block->obstacles = signature;
        block->has_solid = false;
        FOR_CELLS (smoke, box)
            smoke->cells[at] = CELL_FLUID;
        for (size_t i = 0; i < near.count; i++)
            block->has_solid |= mark_collider(smoke, box, near.items[i]);
        FOR_CELLS (smoke, box) {
            if (smoke->cells[at] == CELL_FLUID)
                smoke->matter[at][BLOCKED] = 0;
            else
                smoke->matter[at] = (Channels){0, 0, 0, 1};
        }
    }
    free((void *)near.items);
}

void smoke_mark_obstacles(const SmokeStep *step) {
    smoke_for_blocks(step, &step->smoke->awake, mark_block);
}
