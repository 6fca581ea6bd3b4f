// Colliders as a particle of liquid sees them: a few planes near it, found at the start of a step. A plane
// has only a front, so a wall holds however thin it is.
//
// Like all that the liquid stores, walls are measured in spacings from its origin, and in seconds.
#pragma once

#include "physics/collider.h"
#include "physics/liquid/float3.h"

enum { MOST_WALLS = 4, TANK_WALL = -1, POINTS_PER_SEARCH = 64 };
// Farther walls are left out. A particle's centre keeps the clearance, a little under half a spacing so that
// liquid at rest is borne by its pressure.
#define WALL_REACH 2.0F
#define WALL_CLEARANCE 0.45F

typedef struct Space {
    Vec3 origin;
    double spacing;
} Space;

static inline Vec3 space_to_world(const Space *space, Float3 point) {
    return vec3_add_scaled(space->origin, vec3_from_float(point), space->spacing);
}

static inline Float3 space_vector(const Space *space, Vec3 vector) {
    return vec3_to_float(vec3_scale(vector, 1 / space->spacing));
}

static inline Float3 space_point(const Space *space, Vec3 point) {
    return space_vector(space, vec3_sub(point, space->origin));
}

// The box between two corners and a margin round it, in the world.
static inline Bounds space_bounds(const Space *space, Float3 low, Float3 high, double margin) {
    return box_widen((Bounds){space_to_world(space, low), space_to_world(space, high)},
                     margin * space->spacing);
}

typedef struct Wall {
    Float3 normal;
    float distance;
    Float3 velocity;
    int32_t collider; // its position among all, or TANK_WALL
    Float3 blow;      // the velocity that it has given the particle, and not yet felt itself
} Wall;

// The `domain`, in the simulator's frame.
typedef struct Tank {
    const Prop *place; // NULL if there is none
    Bounds box;
    bool open[6]; // the lower and upper sides along x, then y, then z
} Tank;

// Its six sides at a moment, with their distances from the origin.
typedef struct TankSides {
    Wall sides[6];
    int count;
} TankSides;

TankSides tank_sides(const Tank *tank, const Space *space, double share, bool open);
// Those that come within `reach` of a box.
TankSides tank_sides_near(const TankSides *sides, Float3 low, Float3 high, float reach);
// Whether the point is behind any.
bool tank_excludes(const TankSides *sides, Float3 point, float margin);

// Remembers the planes round the points of a fine lattice in each mesh's own frame. An entry depends on the
// mesh alone, so threads share them and they are no part of the state. Zero is empty.
typedef struct WallMemo {
    struct MemoEntry *entries;
    size_t capacity;
    _Atomic size_t used;
} WallMemo;

// Call between steps.
void wall_memo_prepare(WallMemo *memo, size_t particles);
void wall_memo_free(WallMemo *memo);

// What is solid at one moment of a tick.
typedef struct Surroundings {
    Space space;
    const Colliders *colliders;
    const Tank *tank;
    TankSides sides; // the closed ones
    double share, tick_length;
    WallMemo *memo; // without it, each answer is worked out exactly
} Surroundings;

// For up to POINTS_PER_SEARCH points that lie near each other. `near` is scratch.
void walls_find(const Surroundings *around, const Float3 *points, size_t count, ColliderList *near,
                Wall (*walls)[MOST_WALLS], uint8_t *counts);

// The walls of many points. Those of the points that were found together are packed, for the caches' sake.
typedef struct WallLists {
    ARRAY(Wall) walls;
    ARRAY(uint32_t) firsts;
    ARRAY(uint8_t) counts;
} WallLists;

static inline Wall *wall_list(const WallLists *lists, size_t point) {
    return lists->walls.items + lists->firsts.items[point];
}

void wall_lists_reserve(WallLists *lists, size_t points);
// For the points from `first` to `end`. Other threads may do others at the same time.
void wall_lists_find(WallLists *lists, const Surroundings *around, const Float3 *points, size_t first,
                     size_t end, ColliderList *near);
void wall_lists_free(WallLists *lists);

// Those of one collider, whose frame at the moment is known, nearest first. Returns how many.
int walls_of_collider(const Surroundings *around, const Collider *collider, const Affine *frame, Float3 point,
                      Wall walls[MOST_WALLS]);
// The plane that a curved wall amounts to within about `radius` of the place nearest to a point, from which
// the wall's distance is. It is the mean of the planes at four places round there.
Wall wall_averaged(const Surroundings *around, const Affine *frame, Wall wall, Float3 point, float radius);

static inline bool walls_are_alike(const Wall *a, const Wall *b) {
    return f3_dot(a->normal, b->normal) > 0.8F;
}

static inline bool walls_are_touched(const Wall *walls, int count) {
    bool touched = false;
    for (int k = 0; k < count; k++)
        touched |= walls[k].distance < WALL_CLEARANCE;
    return touched;
}

// Moves a point to the front of its walls, whose distances must be its own, and stops it closing on them.
void walls_hold(Wall *walls, int count, Float3 *position, Float3 *velocity);

static inline void walls_follow(Wall *walls, int count, Float3 move) {
    for (int k = 0; k < count; k++)
        walls[k].distance += f3_dot(walls[k].normal, move);
}
