// Lays out the cells, which learn of solids from the walls of their particles. Since a wall is a half space,
// the cells behind a thin one serve the liquid in front of it; where there is liquid on both sides, each cell
// takes one side and the faces between them are shut.
#include "physics/liquid/flip.h"

enum { CELLS_PER_TASK = 512 };

typedef struct Visiting {
    Flip *flip;
    size_t first, end;
    FlipVisit *visit;
} Visiting;

static void visit_task(void *context, size_t task, int worker) {
    (void)worker;
    const Visiting *visiting = context;
    const size_t first = visiting->first + task * CELLS_PER_TASK, end = first + CELLS_PER_TASK;
    visiting->visit(visiting->flip, first, end < visiting->end ? end : visiting->end);
}

void flip_each(Flip *flip, size_t first, size_t end, FlipVisit *visit) {
    const size_t tasks = (end - first + CELLS_PER_TASK - 1) / CELLS_PER_TASK;
    pool_for(tasks > 4 ? flip->step->tick->pool : NULL, tasks, visit_task,
             &(Visiting){flip, first, end, visit});
}

static void reserve_cells(Flip *flip) {
    const size_t count = flip->keys.count;
    ARRAY_RESERVE(flip->cells, count);
    ARRAY_RESERVE(flip->loads, count);
    ARRAY_RESERVE(flip->flows, count);
    ARRAY_RESERVE(flip->walls, count);
    ARRAY_RESERVE(flip->covers, count);
}

static void list_cells(Flip *flip) {
    flip->keys.count = flip->spare_keys.count = 0;
    cell_list_widen(&flip->step->liquid->bins.cells, 0, &flip->keys);
    cell_list_widen(&flip->keys, 1, &flip->spare_keys);
    flip->keys.items[VOID_CELL] = 0;
    flip->keys.count = 1;
    cell_list_widen(&flip->spare_keys, 2, &flip->keys);
    reserve_cells(flip);
    flip->cells.items[VOID_CELL] = (Cell){{0}};
    flip->loads.items[VOID_CELL] = (Load){{0}};
    flip->flows.items[VOID_CELL] = (Flow){{0}};
}

static void link_cells(Flip *flip, size_t first, size_t end) {
    const CellKey *keys = flip->keys.items;
    size_t places[6] = {first - 1, first, 0, first, 0, first};
    for (size_t index = first; index < end; index++) {
        Cell *cell = &flip->cells.items[index];
        *cell = (Cell){.open = {0}};
        flip->loads.items[index] = (Load){{0}};
        _Pragma("GCC unroll 6") for (int side = 0; side < 6; side++) {
            const CellKey key = cell_step(keys[index], side / 2, side % 2 ? 1 : -1);
            places[side] = side == 0   ? index - 1
                           : side == 1 ? index + 1
                                       : cell_list_seek(&flip->keys, places[side], key);
            cell->beside[side] = (uint32_t)places[side] * (keys[places[side]] == key);
        }
    }
}

// Whether a wall, whose distance is from `point`, tells a cell nothing that an older one has not.
static bool is_old_news(const Flip *flip, const CellWalls *own, const Wall *old, Float3 center,
                        const Wall *wall, Float3 point) {
    if (old->collider != wall->collider)
        return false;
    const float distance = wall->distance + f3_dot(wall->normal, f3_sub(own->anchor, point));
    const Float3 foot = f3_add_scaled(own->anchor, wall->normal, -distance);
    return flip_stout_collider(flip, old) || old->distance + f3_dot(old->normal, f3_sub(foot, center)) <= 0;
}

// Takes in the walls of a point, if they are news and the anchor is in front of them.
LANES_INLINE void adopt(Flip *flip, size_t index, const Wall *walls, int count, Float3 point) {
    Cell *cell = &flip->cells.items[index];
    CellWalls *own = &flip->walls.items[index];
    for (const Wall *wall = walls; wall < walls + count && cell->wall_count < MOST_WALLS; wall++) {
        bool news = true;
        for (int k = 0; k < cell->wall_count; k++)
            news &= !walls_are_alike(&own->items[k], wall);
        if (!news)
            continue;
        const Float3 center = flip_center(flip, index), away = f3_sub(own->anchor, point);
        news = wall->distance + f3_dot(wall->normal, away) > 0 || f3_squared(away) == 0;
        for (int k = 0; news && k < cell->wall_count; k++)
            news = !is_old_news(flip, own, &own->items[k], center, wall, point);
        if (!news)
            continue;
        cell->two_sided |= wall->collider != TANK_WALL &&
                           flip->step->tick->colliders->items[wall->collider].kind != COLLIDER_PLANE;
        own->items[cell->wall_count] = *wall;
        walls_follow(&own->items[cell->wall_count++], 1, f3_sub(center, point));
    }
}

static void take_own_walls(Flip *flip, size_t bin) {
    const Liquid *liquid = flip->step->liquid;
    Block *block = &flip->blocks.items[bin];
    const size_t index = block_own(block);
    const Float3 center = flip_center(flip, index), *points = liquid->starts.items;
    const uint8_t *counts = liquid->walls.counts.items;
    const uint32_t first = liquid->bins.starts.items[bin], end = liquid->bins.starts.items[bin + 1];
    uint32_t nearest = first;
    float least = INFINITY;
    int walled = 0;
    for (uint32_t i = first; i < end; i++) {
        const float squared = f3_squared(f3_sub(points[i], center));
        nearest += (i - nearest) * (squared < least);
        least = float_min(squared, least);
        walled |= counts[i];
        flip->homes.items[i] = (uint32_t)bin;
    }
    block->anchor = points[nearest];
    if (!walled)
        return;
    flip->walls.items[index].anchor = block->anchor;
    adopt(flip, index, wall_list(&liquid->walls, nearest), counts[nearest], points[nearest]);
    for (uint32_t i = first; i < end; i++)
        adopt(flip, index, wall_list(&liquid->walls, i), counts[i], points[i]);
    flip_measure_walls(flip, index);
}

static void occupy(Flip *flip, size_t first, size_t end) {
    const Cell *cells = flip->cells.items;
    size_t own = 0;
    for (size_t bin = first; bin < end; bin++) {
        Block *block = &flip->blocks.items[bin];
        own = cell_list_seek(&flip->keys, own, flip->step->liquid->bins.cells.items[bin]);
        const uint32_t layers[] = {cells[own].beside[4], (uint32_t)own, cells[own].beside[5]};
        for (size_t z = 0; z < 3; z++) {
            block->rows[3 * z] = cells[layers[z]].beside[2];
            block->rows[3 * z + 1] = layers[z];
            block->rows[3 * z + 2] = cells[layers[z]].beside[3];
        }
        block->parted = 0;
        flip->cells.items[own].role = CELL_OCCUPIED;
        take_own_walls(flip, bin);
    }
}

// Returns whether there are walls that may have liquid behind them.
static bool mark_borrowers(Flip *flip) {
    Cell *cells = flip->cells.items;
    bool two_sided = false;
    for (size_t bin = 0; bin < flip->step->liquid->bins.cells.count; bin++) {
        const Block *block = &flip->blocks.items[bin];
        two_sided |= cells[block_own(block)].two_sided;
        for (int row = 0; row < 9 * (cells[block_own(block)].wall_count > 0); row++)
            for (Cell *cell = &cells[block->rows[row] - 1]; cell <= &cells[block->rows[row] + 1]; cell++)
                cell->role |= (cell->role == CELL_EMPTY) * CELL_BORROWING;
    }
    return two_sided;
}

// An empty cell takes the walls of its neighbours with particles, and the side of the nearest.
static void borrow_walls(Flip *flip, size_t first, size_t end) {
    Vicinity vicinity = {0};
    for (size_t index = first; index < end; index++) {
        if (flip->cells.items[index].role != CELL_BORROWING)
            continue;
        bins_look_round(&flip->step->liquid->bins, flip->keys.items[index], &vicinity);
        uint32_t lenders[27 + 3] = {0}, count = 0, nearest = 0;
        for (int row = 0; row < 9; row++) {
            for (uint32_t x = 0; x < 3; x++)
                lenders[count + x] = vicinity.rows[row].first + x;
            count += vicinity.rows[row].end - vicinity.rows[row].first;
        }
        const Float3 center = flip_center(flip, index);
        float least = INFINITY;
        for (uint32_t k = 0; k < count; k++) {
            const float squared = f3_squared(f3_sub(flip->blocks.items[lenders[k]].anchor, center));
            nearest += (k - nearest) * (squared < least);
            least = float_min(squared, least);
        }
        flip->walls.items[index].anchor = flip->blocks.items[lenders[nearest]].anchor;
        for (uint32_t k = 0; k < count; k++) {
            const size_t lender = block_own(&flip->blocks.items[lenders[!k             ? nearest
                                                                        : k == nearest ? 0
                                                                                       : k]]);
            adopt(flip, index, flip->walls.items[lender].items, flip->cells.items[lender].wall_count,
                  flip_center(flip, lender));
        }
        flip_measure_walls(flip, index);
    }
}

// Whether a wall of a point hides it from a cell's anchor while one of the cell's hides it back.
static bool is_walled_off(const Flip *flip, size_t index, const Wall *walls, int count, Float3 origin,
                          Float3 point) {
    const CellWalls *own = &flip->walls.items[index];
    for (const Wall *mine = own->items; mine < own->items + flip->cells.items[index].wall_count; mine++)
        for (const Wall *wall = walls; wall < walls + count; wall++)
            if (f3_dot(mine->normal, wall->normal) < -0.5F &&
                wall->distance + f3_dot(wall->normal, f3_sub(own->anchor, origin)) < 0 &&
                mine->distance + f3_dot(mine->normal, f3_sub(point, flip_center(flip, index))) < 0)
                return true;
    return false;
}

static bool are_parted(const Flip *flip, size_t index, size_t other) {
    const Cell *cells = flip->cells.items;
    const CellWalls *far = &flip->walls.items[other];
    return cells[index].two_sided && cells[other].two_sided &&
           is_walled_off(flip, index, far->items, cells[other].wall_count, flip_center(flip, other),
                         far->anchor);
}

// The nearest bin round a point that is across a wall from its own.
static uint32_t find_home(const Flip *flip, size_t bin, Float3 point) {
    const Bins *bins = &flip->step->liquid->bins;
    Vicinity vicinity = {0};
    bins_look_round(bins, bins->cells.items[bin], &vicinity);
    uint32_t home = NO_HOME;
    float least = 1.5F * FLIP_CELL * 1.5F * FLIP_CELL;
    for (int row = 0; row < 9; row++)
        for (uint32_t other = vicinity.rows[row].first; other < vicinity.rows[row].end; other++) {
            const float squared = f3_squared(f3_sub(cell_center(bins->cells.items[other], FLIP_CELL), point));
            if (squared < least &&
                are_parted(flip, block_own(&flip->blocks.items[bin]), block_own(&flip->blocks.items[other])))
                least = squared, home = other;
        }
    return home;
}

// A particle that shares its cell with the liquid beyond a wall deals with the next cell on its own side.
static void part_blocks(Flip *flip, size_t first, size_t end) {
    const Liquid *liquid = flip->step->liquid;
    for (size_t bin = first; bin < end; bin++) {
        Block *block = &flip->blocks.items[bin];
        if (!flip->cells.items[block_own(block)].two_sided)
            continue;
        for (uint32_t i = liquid->bins.starts.items[bin]; i < liquid->bins.starts.items[bin + 1]; i++) {
            const Float3 point = liquid->starts.items[i];
            if (is_walled_off(flip, block_own(block), wall_list(&liquid->walls, i),
                              liquid->walls.counts.items[i], point, point))
                flip->homes.items[i] = find_home(flip, bin, point);
        }
        for (uint32_t k = 0; k < 27; k++)
            block->parted |= (uint32_t)are_parted(flip, block_own(block), block->rows[k / 3] + k % 3 - 1)
                             << k;
    }
}

static void finish_cells(Flip *flip, size_t first, size_t end) {
    for (size_t index = first; index < end; index++) {
        Cell *cell = &flip->cells.items[index];
        for (int side = 0; side < 6 && cell->two_sided; side++) // both cells of a face ask the same way
            cell->parted |= (side % 2 ? are_parted(flip, cell->beside[side], index)
                                      : are_parted(flip, index, cell->beside[side]))
                            << side;
        flip_measure_faces(flip, index);
    }
}

void flip_build_cells(Flip *flip) {
    const Step *step = flip->step;
    const Colliders *colliders = step->tick->colliders;
    const size_t bins = step->liquid->bins.cells.count;
    ARRAY_RESERVE(flip->frames, colliders->count);
    for (size_t i = 0; i < colliders->count; i++)
        flip->frames.items[i] = passage_at(&colliders->items[i].frame, step->start);
    ARRAY_RESERVE(flip->homes, step->liquid->drops.count);
    ARRAY_RESERVE(flip->blocks, bins);
    list_cells(flip);
    flip_each(flip, 1, flip->keys.count, link_cells);
    flip_each(flip, 0, bins, occupy);
    const bool two_sided = mark_borrowers(flip);
    flip_each(flip, 1, flip->keys.count, borrow_walls);
    if (two_sided)
        flip_each(flip, 0, bins, part_blocks);
    flip_each(flip, 1, flip->keys.count, finish_cells);
}

// The new cell is linked to this one alone, so another may stand in the same place.
void flip_add_owner(Flip *flip, size_t index, int axis) {
    const size_t owner = flip->keys.count;
    const CellKey key = cell_step(flip->keys.items[index], axis, 1);
    ARRAY_PUSH(flip->keys, key);
    reserve_cells(flip);
    Cell *cells = flip->cells.items;
    cells[owner] = (Cell){.wall_count = cells[index].wall_count};
    cells[owner].beside[2 * axis] = (uint32_t)index;
    cells[index].beside[2 * axis + 1] = (uint32_t)owner;
    flip->walls.items[owner] = flip->walls.items[index];
    walls_follow(flip->walls.items[owner].items, cells[owner].wall_count, f3_along(axis, FLIP_CELL));
    flip_measure_walls(flip, owner);
    flip_measure_faces(flip, owner);
    flip->loads.items[owner] = (Load){{0}};
    flip->flows.items[owner] = (Flow){cells[owner].solid};
}
