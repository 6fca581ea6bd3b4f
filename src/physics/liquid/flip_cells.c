// The cells learn of solids from the walls of their particles. A face is weighted by the share of it that is
// open (Batty and others, 2007), so slopes have no stairs. Since a wall is a half space, the cells behind a
// thin one serve the liquid in front of it; where there is liquid on both sides, each cell takes one side and
// the faces between them are shut.
#include "physics/liquid/flip.h"

// A box or ball that is at least this thick is measured as it is, corners and all.
static const double STOUT = 2 * FLIP_CELL;
static const float LEAST_OPENING = 0.02F;

typedef struct Visiting {
    Flip *flip;
    size_t end;
    CellVisit *visit;
} Visiting;

static void visit_task(void *context, size_t task, int worker) {
    (void)worker;
    const Visiting *visiting = context;
    for (size_t cell = task * CELLS_PER_TASK; cell < (task + 1) * CELLS_PER_TASK && cell < visiting->end;
         cell++)
        visiting->visit(visiting->flip, cell);
}

void flip_each_cell(Flip *flip, size_t end, CellVisit *visit) {
    const size_t tasks = (end + CELLS_PER_TASK - 1) / CELLS_PER_TASK;
    pool_for(tasks > 8 ? flip->step->tick->pool : NULL, tasks, visit_task, &(Visiting){flip, end, visit});
}

static CellKey in_block(CellKey key, int k) {
    return cell_offset(key, k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1);
}

static void add_cells(Flip *flip) {
    const CellMap *bins = &flip->step->liquid->bins.cells;
    const CellKey *keys = bins->keys.items;
    flip->occupied = bins->keys.count;
    cell_map_clear(&flip->map);
    for (size_t cell = 0; cell < flip->occupied; cell++)
        cell_map_add(&flip->map, keys[cell]);
    int32_t *block = ARRAY_RESERVE(flip->blocks, 27 * flip->occupied);
    for (size_t cell = 0; cell < flip->occupied; cell++, block += 27) {
        const bool follows = cell && keys[cell - 1] + 1 == keys[cell];
        for (int k = 0; k < 27; k++)
            block[k] =
                follows && k % 3 < 2 ? block[k - 26] : cell_map_add(&flip->map, in_block(keys[cell], k));
    }
    ARRAY_RESERVE(flip->walls, flip->map.keys.count);
}

static const Collider *stout_collider(const Flip *flip, const Wall *wall) {
    if (wall->collider == TANK_WALL)
        return NULL;
    const Collider *collider = &flip->step->tick->colliders->items[wall->collider];
    const double thinnest = -2 * vec3_largest(vec3_scale(collider->half_size, -1));
    return thinnest >= STOUT * flip->step->liquid->space.spacing ? collider : NULL;
}

// Takes in the walls of a point, if they are news and the anchor is in front of them.
static void adopt(const Flip *flip, CellWalls *own, Float3 center, const Wall *walls, int count,
                  Float3 point) {
    for (const Wall *wall = walls; wall < walls + count && own->count < MOST_WALLS; wall++) {
        const Float3 foot = f3_sub(f3_add_scaled(own->anchor, wall->normal, -wall->distance),
                                   f3_scale(wall->normal, f3_dot(wall->normal, f3_sub(own->anchor, point))));
        bool news = wall->distance + f3_dot(wall->normal, f3_sub(own->anchor, point)) > 0 ||
                    f3_squared(f3_sub(own->anchor, point)) == 0;
        for (const Wall *old = own->items; news && old < own->items + own->count; old++)
            news = !walls_are_alike(old, wall) &&
                   (old->collider != wall->collider ||
                    (!stout_collider(flip, old) &&
                     old->distance + f3_dot(old->normal, f3_sub(foot, center)) > 0));
        if (!news)
            continue;
        own->two_sided |= wall->collider != TANK_WALL &&
                          flip->step->tick->colliders->items[wall->collider].kind != COLLIDER_PLANE;
        own->items[own->count] = *wall;
        walls_follow(&own->items[own->count++], 1, f3_sub(center, point));
    }
}

static void take_own_walls(Flip *flip, size_t cell) {
    const Liquid *liquid = flip->step->liquid;
    const Float3 center = flip_center(flip, cell), *points = liquid->starts.items;
    const uint32_t first = liquid->bins.starts.items[cell], end = liquid->bins.starts.items[cell + 1];
    uint32_t nearest = first;
    for (uint32_t i = first + 1; i < end; i++)
        nearest =
            f3_squared(f3_sub(points[i], center)) < f3_squared(f3_sub(points[nearest], center)) ? i : nearest;
    CellWalls *own = &flip->walls.items[cell];
    own->count = 0, own->two_sided = false;
    own->anchor = points[nearest];
    adopt(flip, own, center, liquid->walls[nearest], liquid->wall_counts.items[nearest], points[nearest]);
    for (uint32_t i = first; i < end; i++)
        adopt(flip, own, center, liquid->walls[i], liquid->wall_counts.items[i], points[i]);
}

// An empty cell takes the walls of its neighbours with particles, and the side of the nearest.
static void borrow_walls(Flip *flip, size_t cell) {
    if (cell < flip->occupied)
        return;
    const Float3 center = flip_center(flip, cell);
    CellWalls *own = &flip->walls.items[cell];
    int32_t lenders[27], count = 0;
    float least = INFINITY;
    own->count = 0, own->two_sided = false;
    for (int k = 0; k < 27; k++) {
        const int32_t other =
            cell_map_find(&flip->step->liquid->bins.cells, in_block(flip->map.keys.items[cell], k));
        if (other == NO_CELL)
            continue;
        const float squared = f3_squared(f3_sub(flip->walls.items[other].anchor, center));
        lenders[count++] = other;
        if (squared < least) {
            least = squared;
            own->anchor = flip->walls.items[other].anchor;
            lenders[count - 1] = lenders[0];
            lenders[0] = other;
        }
    }
    for (int k = 0; k < count; k++) {
        const CellWalls *lender = &flip->walls.items[lenders[k]];
        adopt(flip, own, center, lender->items, lender->count, flip_center(flip, (size_t)lenders[k]));
    }
}

// A cell in a solid bears pressure too, and so needs the cells that own its upper faces.
static void add_owners(Flip *flip) {
    flip->bearing = flip->map.keys.count;
    for (size_t cell = flip->occupied; cell < flip->bearing; cell++)
        for (int axis = 0; axis < 3 && flip->walls.items[cell].count; axis++) {
            const size_t owner = flip->map.keys.count;
            if ((size_t)cell_map_add(&flip->map, cell_step(flip->map.keys.items[cell], axis, 1)) != owner)
                continue;
            CellWalls *walls = ARRAY_RESERVE(flip->walls, owner + 1);
            walls[owner] = walls[cell];
            walls_follow(walls[owner].items, walls[owner].count, f3_along(axis, FLIP_CELL));
        }
    ARRAY_RESERVE(flip->cells, flip->map.keys.count);
}

// The wall of a point that hides it from a cell's anchor while one of the cell's hides it back, or NULL.
static const Wall *wall_between(const Flip *flip, size_t cell, const Wall *walls, int count, Float3 origin,
                                Float3 point) {
    const CellWalls *own = &flip->walls.items[cell];
    for (const Wall *mine = own->items; mine < own->items + own->count; mine++)
        for (const Wall *wall = walls; wall < walls + count; wall++)
            if (f3_dot(mine->normal, wall->normal) < -0.5F &&
                wall->distance + f3_dot(wall->normal, f3_sub(own->anchor, origin)) < 0 &&
                mine->distance + f3_dot(mine->normal, f3_sub(point, flip_center(flip, cell))) < 0)
                return wall;
    return NULL;
}

static inline bool are_parted(const Flip *flip, size_t cell, size_t other) {
    const CellWalls *far = &flip->walls.items[other];
    return flip->walls.items[cell].two_sided && far->two_sided &&
           wall_between(flip, cell, far->items, far->count, flip_center(flip, other), far->anchor);
}

// A particle that shares its cell with the liquid beyond a wall deals with the next cell on its own side.
static void find_homes(Flip *flip, size_t cell) {
    const Liquid *liquid = flip->step->liquid;
    int32_t *block = flip->blocks.items + 27 * cell;
    for (uint32_t i = liquid->bins.starts.items[cell]; i < liquid->bins.starts.items[cell + 1]; i++) {
        const Float3 point = liquid->starts.items[i];
        const Wall *wall =
            flip->walls.items[cell].two_sided
                ? wall_between(flip, cell, liquid->walls[i], liquid->wall_counts.items[i], point, point)
                : NULL;
        flip->homes.items[i] = wall ? NO_CELL : (int32_t)cell;
        float least = 1.5F * FLIP_CELL * 1.5F * FLIP_CELL;
        for (int k = 0; wall && k < 27; k++) {
            const size_t other = (size_t)block[k];
            const float squared = f3_squared(f3_sub(flip_center(flip, other), point));
            if (other < flip->occupied && squared < least && are_parted(flip, cell, other))
                least = squared, flip->homes.items[i] = block[k];
        }
    }
    for (int k = 0; flip->walls.items[cell].two_sided && k < 27; k++)
        block[k] = are_parted(flip, cell, (size_t)block[k]) ? (int32_t)cell : block[k];
}

// The share of a kernel that lies before a plane at a distance: of a cube, or of the trilinear one.
static float share_before(float distance, bool trilinear) {
    const float cells = float_clamp(distance / FLIP_CELL, -1, 1);
    return trilinear ? 0.5F + cells - 0.5F * cells * fabsf(cells) : float_clamp(0.5F + cells, 0, 1);
}

// A plane runs on past the edge of a body, which would make it float too high. So the body is asked again,
// and believed unless it answers from its far side.
static float wall_distance(const Flip *flip, const Wall *wall, Float3 center, Float3 offset) {
    const float distance = wall->distance + f3_dot(wall->normal, offset);
    const Collider *collider =
        wall->collider == TANK_WALL ? NULL : &flip->step->tick->colliders->items[wall->collider];
    if (!collider || !collider->frame.movable || fabsf(distance) >= WALL_REACH)
        return distance;
    Wall found[MOST_WALLS];
    const int count = walls_of_collider(&flip->step->around, collider, &flip->frames.items[wall->collider],
                                        f3_add(center, offset), found);
    if (!count)
        return distance > -1.5F ? WALL_REACH : distance;
    return f3_dot(found->normal, wall->normal) > -0.3F ? float_max(found->distance, distance) : distance;
}

static float open_share(const Flip *flip, const Wall *wall, Float3 center, Float3 offset, bool trilinear) {
    const Collider *collider = stout_collider(flip, wall);
    if (!collider)
        return share_before(wall_distance(flip, wall, center, offset), trilinear);
    const Space *space = &flip->step->liquid->space;
    const Affine *frame = &flip->frames.items[wall->collider];
    const Float3 from = f3_sub(f3_add(center, offset), space_point(space, frame->origin)),
                 half = space_vector(space, collider->half_size);
    if (collider->kind == COLLIDER_SPHERE)
        return share_before(sqrtf(f3_squared(from)) - half.x, trilinear);
    return 1 - share_before(half.x - fabsf(f3_dot(from, vec3_to_float(frame->x))), trilinear) *
                   share_before(half.y - fabsf(f3_dot(from, vec3_to_float(frame->y))), trilinear) *
                   share_before(half.z - fabsf(f3_dot(from, vec3_to_float(frame->z))), trilinear);
}

// Planes overlap in a corner, but not across a gap, and stout things lie beside what they touch.
static float open_at(const Flip *flip, size_t cell, Float3 offset, bool trilinear, float covers[MOST_WALLS]) {
    const CellWalls *own = &flip->walls.items[cell];
    float open = 1, stout = 0;
    for (int k = 0; k < own->count; k++) {
        const Wall *wall = &own->items[k];
        const float share = open_share(flip, wall, flip_center(flip, cell), offset, trilinear);
        bool faces_another = false;
        for (const Wall *old = own->items; old < wall; old++)
            faces_another |= f3_dot(old->normal, wall->normal) < -0.7F && !stout_collider(flip, old);
        if (stout_collider(flip, wall))
            stout += 1 - share;
        else
            open = faces_another ? float_max(open + share - 1, 0) : open * share;
        covers[k] = 1 - share;
    }
    return float_max(open - stout, 0);
}

// The solids share what is not open by how much each covers. Of the bodies, only the chief one feels it.
static void share_cover(Flip *flip, size_t index, int axis, const CellWalls *walls, const float *covers) {
    const Step *step = flip->step;
    Cell *cell = &flip->cells.items[index];
    const float bias = 1e-4F; // for a face that is shut though nothing covers it
    float total = 0;
    for (int k = 0; k < walls->count; k++)
        total += covers[k] + bias;
    for (int k = 0; k < walls->count; k++) {
        const Wall *wall = &walls->items[k];
        const float share = (covers[k] + bias) / total;
        const Movable *body =
            wall->collider == TANK_WALL ? NULL : step->tick->colliders->items[wall->collider].frame.movable;
        Float3 velocity = wall->velocity;
        if (body && body->inverse_mass > 0) {
            const Float3 point = f3_add(flip_center(flip, index), f3_along(axis, -FLIP_CELL / 2));
            velocity =
                liquid_body_velocity(step, wall, space_to_world(&step->liquid->space, point), step->end);
            const float covered = share * (1 - cell->open[axis]);
            if (cell->body[axis] == wall->collider)
                cell->covered[axis] += covered;
            else if (covered > cell->covered[axis])
                cell->body[axis] = wall->collider, cell->covered[axis] = covered;
        }
        cell->solid[axis] += share * f3_axis(velocity, axis);
    }
}

// Two cells that know as many walls split the difference. Otherwise the one that sees more solid is believed.
static void measure_face(Flip *flip, size_t index, int axis, int32_t lower) {
    Cell *cell = &flip->cells.items[index];
    float covers[2][MOST_WALLS];
    const float own = open_at(flip, index, f3_along(axis, -FLIP_CELL / 2), false, covers[0]);
    const float other =
        lower < 0 ? 1 : open_at(flip, (size_t)lower, f3_along(axis, FLIP_CELL / 2), false, covers[1]);
    const bool equals = lower >= 0 && flip->walls.items[lower].count == flip->walls.items[index].count;
    const float open = equals ? (own + other) / 2 : float_min(own, other);
    cell->open[axis] = open < LEAST_OPENING || lower < 0 ? 0 : open;
    cell->body[axis] = -1;
    if (cell->open[axis] < 1)
        share_cover(flip, index, axis, &flip->walls.items[other < own ? (size_t)lower : index],
                    covers[other < own]);
}

static void measure(Flip *flip, size_t index) {
    Cell *cell = &flip->cells.items[index];
    float covers[MOST_WALLS];
    *cell = (Cell){.room = open_at(flip, index, (Float3){0}, true, covers)};
    for (int side = 0; side < 6; side++) {
        const int32_t other =
            cell_map_find(&flip->map, cell_step(flip->map.keys.items[index], side / 2, side % 2 ? 1 : -1));
        const bool parted = other != NO_CELL && (side % 2 ? are_parted(flip, (size_t)other, index)
                                                          : are_parted(flip, index, (size_t)other));
        cell->beside[side] = parted ? ACROSS_A_WALL : other;
    }
    for (int axis = 0; axis < 3; axis++)
        measure_face(flip, index, axis, cell->beside[2 * axis]);
}

void flip_build_cells(Flip *flip) {
    const Step *step = flip->step;
    const Colliders *colliders = step->tick->colliders;
    ARRAY_RESERVE(flip->frames, colliders->count);
    for (size_t i = 0; i < colliders->count; i++)
        flip->frames.items[i] = passage_at(&colliders->items[i].frame, step->start);
    ARRAY_RESERVE(flip->homes, step->liquid->drops.count);
    add_cells(flip);
    flip_each_cell(flip, flip->occupied, take_own_walls);
    flip_each_cell(flip, flip->map.keys.count, borrow_walls);
    add_owners(flip);
    flip_each_cell(flip, flip->occupied, find_homes);
    flip_each_cell(flip, flip->map.keys.count, measure);
}
