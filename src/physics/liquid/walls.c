#include "physics/liquid/walls.h"

#include "base/hash.h"
#include "physics/frame.h"
#include "physics/grid/cell_map.h"
#include "physics/grid/channels.h"

#include <stdatomic.h>

enum { MEMO_PLANES = 3, MEMO_PROBES = 8, FEW_POINTS = 4, EMPTY = 0, BEING_WRITTEN = 1 };
// The fine lattice's nearest point is on the same side of a wall as any particle that keeps its clearance.
// The coarse one only tells where there is nothing near.
static const double FINE_VOXEL = 0.5, COARSE_VOXEL = 2;
// How far in front of a wall its shape is asked for, so that the answer does not come from its far side.
static const float STANDOFF = 0.7F;

typedef struct Planes {
    int count;
    struct {
        Float3 normal;
        float distance; // from the point that was asked about
    } items[MEMO_PLANES];
} Planes;

typedef struct MemoEntry {
    _Atomic uint64_t key;
    Planes planes;
} MemoEntry;

TankSides tank_sides(const Tank *tank, const Space *space, double share, bool open) {
    TankSides found = {0};
    if (!tank->place)
        return found;
    const Affine frame = passage_at(&tank->place->frame, share);
    for (int side = 0; side < 6; side++) {
        const Vec3 inward = vec3_from_float(f3_along(side / 2, side % 2 ? -1 : 1));
        const Vec3 normal = affine_normal(&frame, inward),
                   corner = affine_point(&frame, side % 2 ? tank->box.max : tank->box.min);
        if (tank->open[side] == open)
            found.sides[found.count++] =
                (Wall){vec3_to_float(normal),
                       (float)(vec3_dot(normal, vec3_sub(space->origin, corner)) / space->spacing),
                       .collider = TANK_WALL};
    }
    return found;
}

TankSides tank_sides_near(const TankSides *sides, Float3 low, Float3 high, float reach) {
    TankSides near;
    near.count = 0;
    for (const Wall *side = sides->sides; side < sides->sides + sides->count; side++) {
        const Channels normal = channels_of(side->normal);
        if (side->distance + channels_dot(normal, vselect(normal > 0, channels_of(low), channels_of(high))) <
            reach)
            near.sides[near.count++] = *side;
    }
    return near;
}

bool tank_excludes(const TankSides *sides, Float3 point, float margin) {
    for (const Wall *side = sides->sides; side < sides->sides + sides->count; side++)
        if (side->distance + f3_dot(side->normal, point) < margin)
            return true;
    return false;
}

void wall_memo_prepare(WallMemo *memo, size_t particles) {
    if (2 * memo->used < memo->capacity)
        return;
    // Past its greatest size it forgets, since the liquid has moved on.
    memo->capacity =
        !memo->capacity ? 4096 : memo->capacity * (memo->capacity < 4 * particles + 50000 ? 2 : 1);
    free(memo->entries);
    memo->entries = memory_aligned_zeroed(memo->capacity, sizeof(MemoEntry));
    memo->used = 0;
}

void wall_memo_free(WallMemo *memo) {
    free(memo->entries);
}

// A collider in its own frame, where queries need not work out its pose.
typedef struct Placed {
    Collider still;
    const Collider *collider;
    Affine frame;
    bool remembered;
    uint64_t name;
} Placed;

// Each further plane is the nearest surface once the point has backed away from those before it.
static Planes probe(const Placed *placed, const Surroundings *around, Vec3 point, double reach, int most,
                    Vec3 *velocity) {
    const double spacing = around->space.spacing;
    Planes planes = {0};
    Touch touch;
    for (Vec3 at = point; planes.count < most; reach -= 0.05) {
        if (!collider_nearest(&placed->still, at, around->share, reach * spacing, &touch))
            break;
        const double distance = vec3_dot(touch.normal, vec3_sub(point, touch.point)) / spacing;
        if (planes.count && distance < 0) // it has backed into the far side of a narrow gap
            break;
        *velocity = planes.count ? *velocity : touch.velocity;
        planes.items[planes.count].normal = vec3_to_float(touch.normal);
        planes.items[planes.count++].distance = (float)distance;
        at = vec3_add_scaled(at, touch.normal, reach * spacing - touch.distance);
    }
    return planes;
}

typedef struct Voxel {
    uint64_t key;
    Vec3 middle;
    bool fine;
} Voxel;

static inline Voxel voxel_at(const Placed *placed, const Surroundings *around, Vec3 point, bool fine) {
    const double size = (fine ? FINE_VOXEL : COARSE_VOXEL) * around->space.spacing;
    const Ints at = channels_floor(channels_of(vec3_to_float(vec3_scale(point, 1 / size))));
    // Eight neighbours lie together in memory.
    const uint64_t block = hash_mix(placed->name + fine + 2 * cell_key(at[0] & ~1, at[1] & ~1, at[2] & ~1));
    return (Voxel){block << 3 | (vbits((at & 1) != 0) & 7) | (uint64_t)1 << 63,
                   vec3_scale((Vec3){at[0] + 0.5, at[1] + 0.5, at[2] + 0.5}, size), fine};
}

// The planes round the middle of the voxel, with their distances from the point.
static Planes recall(const Placed *placed, const Surroundings *around, Voxel voxel, Vec3 point) {
    const uint64_t key = voxel.key;
    WallMemo *memo = around->memo;
    MemoEntry *entry = &memo->entries[key & (memo->capacity - 1)];
    uint64_t seen = atomic_load_explicit(&entry->key, memory_order_acquire);
    for (uint64_t i = 1; i < MEMO_PROBES && seen != key && seen != EMPTY; i++) {
        entry = &memo->entries[(key + 9 * i) & (memo->capacity - 1)];
        seen = atomic_load_explicit(&entry->key, memory_order_acquire);
    }
    Vec3 unused = {0};
    Planes planes = seen == key
                        ? entry->planes
                        : probe(placed, around, voxel.middle, WALL_REACH + (voxel.fine ? 0 : COARSE_VOXEL),
                                voxel.fine ? MEMO_PLANES : 1, &unused);
    if (seen == EMPTY && atomic_compare_exchange_strong(&entry->key, &seen, BEING_WRITTEN)) {
        entry->planes = planes;
        atomic_store_explicit(&entry->key, key, memory_order_release);
        memo->used++;
    }
    const Float3 offset = space_vector(&around->space, vec3_sub(point, voxel.middle));
    for (int k = 0; k < planes.count; k++)
        planes.items[k].distance += f3_dot(planes.items[k].normal, offset);
    return planes;
}

static Placed place(const Collider *collider, const Affine *frame, const Surroundings *around) {
    Placed placed = {*collider, collider, *frame};
    placed.still.frame = (Passage){affine_identity(), affine_identity()};
    const Shell *shell = collider->shell;
    placed.remembered = around->memo && collider->kind == COLLIDER_MESH && !shell->earlier &&
                        vec3_largest(vec3_max(vec3_abs(shell->bounds.min), vec3_abs(shell->bounds.max))) <
                            0.25 * CELL_REACH * around->space.spacing;
    placed.name = placed.remembered ? hash_combine((uintptr_t)shell, shell->revision) : 0;
    return placed;
}

// Adds a wall to a list, unless a nearer one faces much the same way or the list is full of nearer ones.
static inline int walls_add(Wall walls[MOST_WALLS], int count, const Wall *wall) {
    int rival = count < MOST_WALLS ? count : 0;
    for (int k = 0; k < count; k++) {
        if (walls_are_alike(&walls[k], wall)) {
            rival = k;
            break;
        }
        rival = count == MOST_WALLS && walls[k].distance > walls[rival].distance ? k : rival;
    }
    if (rival == count || wall->distance < walls[rival].distance)
        walls[rival] = *wall;
    return count + (rival == count);
}

static Vec3 passage_velocity(const Passage *passage, Vec3 local, double tick_length) {
    return vec3_scale(vec3_sub(affine_point(&passage->after, local), affine_point(&passage->before, local)),
                      1 / tick_length);
}

// A point that a collider may be near.
typedef struct Inquiry {
    size_t point;
    Vec3 local;
    Voxel voxel; // if the collider is remembered
} Inquiry;

static int add_planes(const Placed *placed, const Surroundings *around, const Inquiry *inquiry, Wall *walls,
                      int count) {
    const Collider *collider = placed->collider;
    const Vec3 local = inquiry->local;
    Vec3 velocity = {0};
    const Planes planes = placed->remembered
                              ? recall(placed, around, inquiry->voxel, local)
                              : probe(placed, around, local, WALL_REACH,
                                      collider->kind == COLLIDER_MESH ? MEMO_PLANES : 1, &velocity);
    if (planes.count && (collider->frame.moves || !placed->remembered))
        velocity = vec3_add(affine_vector(&placed->frame, velocity),
                            passage_velocity(&collider->frame, local, around->tick_length));
    for (int k = 0; k < planes.count; k++) {
        const Wall wall = {
            vec3_to_float(affine_vector(&placed->frame, vec3_from_float(planes.items[k].normal))),
            planes.items[k].distance, space_vector(&around->space, velocity),
            (int32_t)(collider - around->colliders->items)};
        count = walls_add(walls, count, &wall);
    }
    return count;
}

// For up to POINTS_PER_SEARCH. The memo is far larger than the caches, so all their entries are sent for
// before any is read.
static void add_collider(const Placed *placed, const Surroundings *around, const Float3 *points, size_t count,
                         Wall (*walls)[MOST_WALLS], uint8_t *counts) {
    const Bounds reach = box_widen(placed->collider->bounds, WALL_REACH * around->space.spacing);
    const Channels low = channels_of(space_point(&around->space, reach.min)),
                   high = channels_of(space_point(&around->space, reach.max));
    Inquiry inquiries[POINTS_PER_SEARCH], *next = inquiries;
    for (size_t i = 0; i < count; i++) {
        if (channels_any_xyz((channels_of(points[i]) < low) | (channels_of(points[i]) > high)))
            continue;
        next->point = i;
        next->local = frame_local_point(&placed->frame, space_to_world(&around->space, points[i]));
        if (placed->remembered) {
            // Sifting pays only for a crowd, most of which shares its coarse voxels.
            if (count > FEW_POINTS &&
                !recall(placed, around, voxel_at(placed, around, next->local, false), next->local).count)
                continue;
            next->voxel = voxel_at(placed, around, next->local, true);
            __builtin_prefetch(&around->memo->entries[next->voxel.key & (around->memo->capacity - 1)]);
        }
        next++;
    }
    for (const Inquiry *one = inquiries; one < next; one++)
        counts[one->point] = (uint8_t)add_planes(placed, around, one, walls[one->point], counts[one->point]);
}

static int add_tank(const Surroundings *around, const TankSides *sides, const Affine *tank_from_world,
                    Float3 point, Wall *walls) {
    int count = 0;
    for (const Wall *side = sides->sides; side < sides->sides + sides->count; side++) {
        const float distance = side->distance + f3_dot(side->normal, point);
        if (distance >= WALL_REACH)
            continue;
        Wall wall = {side->normal, distance, .collider = TANK_WALL};
        if (tank_from_world) {
            const Vec3 local = affine_point(tank_from_world, space_to_world(&around->space, point));
            wall.velocity = space_vector(
                &around->space, passage_velocity(&around->tank->place->frame, local, around->tick_length));
        }
        count = walls_add(walls, count, &wall);
    }
    return count;
}

void walls_find(const Surroundings *around, const Float3 *points, size_t count, ColliderList *near,
                Wall (*walls)[MOST_WALLS], uint8_t *counts) {
    Affine tank_from_world;
    bool tank_moves = around->sides.count && around->tank->place->frame.moves;
    if (tank_moves) {
        const Affine frame = passage_at(&around->tank->place->frame, around->share);
        tank_moves = affine_invert(&frame, &tank_from_world);
    }
    Channels low = vsplat(INFINITY), high = vsplat(-INFINITY);
    for (size_t i = 0; i < count; i++)
        low = vmin(low, channels_of(points[i])), high = vmax(high, channels_of(points[i]));
    const TankSides sides =
        tank_sides_near(&around->sides, channels_xyz(low), channels_xyz(high), WALL_REACH);
    for (size_t i = 0; i < count; i++)
        counts[i] =
            (uint8_t)add_tank(around, &sides, tank_moves ? &tank_from_world : NULL, points[i], walls[i]);
    colliders_near(around->colliders,
                   space_bounds(&around->space, channels_xyz(low), channels_xyz(high), WALL_REACH), near);
    for (size_t k = 0; k < near->count; k++) {
        const Affine frame = passage_at(&near->items[k]->frame, around->share);
        const Placed placed = place(near->items[k], &frame, around);
        add_collider(&placed, around, points, count, walls, counts);
    }
}

void wall_lists_reserve(WallLists *lists, size_t points) {
    ARRAY_RESERVE(lists->walls, points * MOST_WALLS);
    ARRAY_RESERVE(lists->firsts, points);
    ARRAY_RESERVE(lists->counts, points);
}

void wall_lists_find(WallLists *lists, const Surroundings *around, const Float3 *points, size_t first,
                     size_t end, ColliderList *near) {
    uint32_t next = (uint32_t)first * MOST_WALLS;
    for (; first < end; first += POINTS_PER_SEARCH) {
        const size_t count = end - first < POINTS_PER_SEARCH ? end - first : POINTS_PER_SEARCH;
        Wall walls[POINTS_PER_SEARCH][MOST_WALLS];
        uint8_t *counts = lists->counts.items + first;
        walls_find(around, points + first, count, near, walls, counts);
        for (size_t i = 0; i < count; i++) {
            lists->firsts.items[first + i] = next;
            for (int k = 0; k < counts[i]; k++)
                lists->walls.items[next++] = walls[i][k];
        }
    }
}

void wall_lists_free(WallLists *lists) {
    free(lists->walls.items);
    free(lists->firsts.items);
    free(lists->counts.items);
}

int walls_of_collider(const Surroundings *around, const Collider *collider, const Affine *frame, Float3 point,
                      Wall walls[MOST_WALLS]) {
    const Placed placed = place(collider, frame, around);
    uint8_t count = 0;
    add_collider(&placed, around, &point, 1, (Wall(*)[MOST_WALLS])walls, &count);
    return count;
}

Wall wall_averaged(const Surroundings *around, const Affine *frame, Wall wall, Float3 point, float radius) {
    const Placed placed = place(&around->colliders->items[wall.collider], frame, around);
    const Float3 front = f3_add_scaled(point, wall.normal, STANDOFF - wall.distance);
    const Channels normal = channels_of(wall.normal),
                   across =
                       channels_of(vec3_to_float(vec3_perpendicular(vec3_from_float(wall.normal)))) * radius,
                   along = channels_cross(normal, across), offsets[] = {across, -across, along, -along};
    Float3 points[COUNT_OF(offsets)], normals = {0};
    for (size_t i = 0; i < COUNT_OF(offsets); i++)
        points[i] = f3_add(front, channels_xyz(offsets[i]));
    Wall found[COUNT_OF(offsets)][MOST_WALLS];
    uint8_t counts[COUNT_OF(offsets)] = {0};
    add_collider(&placed, around, points, COUNT_OF(offsets), found, counts);
    float distances = 0;
    for (size_t i = 0; i < COUNT_OF(offsets); i++) {
        Wall best = {wall.normal, STANDOFF};
        for (int k = counts[i]; k-- > 0;)
            best = f3_dot(found[i][k].normal, wall.normal) > 0.5F ? found[i][k] : best;
        normals = f3_add(normals, best.normal), distances += best.distance;
    }
    wall.normal = f3_normalize(normals);
    wall.distance = distances / 4 + f3_dot(wall.normal, f3_sub(point, front));
    return wall;
}

void walls_hold(Wall *walls, int count, Float3 *position, Float3 *velocity) {
    // In a wedge, one wall pushes it into another. In a gap too narrow for it, half pushes leave it midway.
    for (int round = 0; round < (count > 1 ? 3 : 1); round++)
        for (Wall *wall = walls; wall < walls + count; wall++) {
            float depth = WALL_CLEARANCE - wall->distance;
            if (depth <= 0)
                continue;
            for (const Wall *other = walls; other < walls + count; other++)
                if (f3_dot(other->normal, wall->normal) < -0.8F)
                    depth = float_min(depth, float_max((other->distance - wall->distance) / 2, 0));
            const Float3 move = f3_scale(wall->normal, depth);
            *position = f3_add(*position, move);
            walls_follow(walls, count, move);
            const float closing = float_max(f3_dot(wall->normal, f3_sub(wall->velocity, *velocity)), 0);
            *velocity = f3_add_scaled(*velocity, wall->normal, closing);
            wall->blow = f3_add_scaled(wall->blow, wall->normal, closing);
        }
}
