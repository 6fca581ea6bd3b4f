// Which parts of the grid are worked on.
#include "physics/smoke/smoke.h"

static void block_coordinates(const Smoke *smoke, int32_t block, int coordinates[3]) {
    for (int axis = 0; axis < 3; axis++) {
        coordinates[axis] = block % smoke->block_counts[axis];
        block /= smoke->block_counts[axis];
    }
}

static SmokeBlock *block_at(const Smoke *smoke, int x, int y, int z) {
    return &smoke->blocks[(z * smoke->block_counts[1] + y) * smoke->block_counts[0] + x];
}

CellBox smoke_block_cells(const Smoke *smoke, int32_t block, bool rim) {
    CellBox box;
    block_coordinates(smoke, block, box.low);
    for (int axis = 0; axis < 3; axis++) {
        const int before = box.low[axis] * SMOKE_BLOCK, size = smoke->size[axis];
        box.low[axis] = before + 1 - (rim && !before);
        box.high[axis] = before + SMOKE_BLOCK < size ? before + SMOKE_BLOCK : size + rim;
    }
    return box;
}

CellBox smoke_cells_within(const Smoke *smoke, Bounds bounds) {
    const Vec3 low = vec3_sub(bounds.min, smoke->origin), high = vec3_sub(bounds.max, smoke->origin);
    CellBox box;
    for (int axis = 0; axis < 3; axis++) {
        const int size = smoke->size[axis];
        box.low[axis] = (int)ceil(scalar_clamp(vec3_axis(low, axis) / smoke->spacing, 1, size + 1));
        box.high[axis] = (int)scalar_clamp(vec3_axis(high, axis) / smoke->spacing, 0, size);
        if (box.low[axis] > box.high[axis])
            return (CellBox){{1, 1, 1}, {0, 0, 0}};
    }
    return box;
}

Bounds smoke_cell_bounds(const Smoke *smoke, CellBox box) {
    return (Bounds){smoke_center(smoke, box.low[0] - 0.5, box.low[1] - 0.5, box.low[2] - 0.5),
                    smoke_center(smoke, box.high[0] + 0.5, box.high[1] + 0.5, box.high[2] + 0.5)};
}

// Blocks that lie side by side share cache lines, so a task takes a run of them.
enum { BLOCKS_PER_TASK = 16 };

typedef struct BlockJob {
    const SmokeStep *step;
    const BlockList *list;
    BlockTask *task;
} BlockJob;

static void run_blocks(void *context, size_t index, int worker) {
    (void)worker;
    const BlockJob *job = context;
    for (size_t i = index * BLOCKS_PER_TASK; i < (index + 1) * BLOCKS_PER_TASK && i < job->list->count; i++)
        job->task(job->step, job->list->items[i], i);
}

void smoke_for_blocks(const SmokeStep *step, const BlockList *list, BlockTask *task) {
    pool_for(step->tick->pool, (list->count + BLOCKS_PER_TASK - 1) / BLOCKS_PER_TASK, run_blocks,
             &(BlockJob){step, list, task});
}

// Raises the next state of the blocks that hold the cells, and of their neighbours.
static void rouse(const Smoke *smoke, CellBox cells, SmokeBlockState state) {
    CellBox box;
    for (int axis = 0; axis < 3; axis++) {
        const int first = (cells.low[axis] - 1) / SMOKE_BLOCK, last = (cells.high[axis] - 1) / SMOKE_BLOCK;
        box.low[axis] = first - (first > 0);
        box.high[axis] = last + (last + 1 < smoke->block_counts[axis]);
    }
    for (int z = box.low[2]; z <= box.high[2]; z++)
        for (int y = box.low[1]; y <= box.high[1]; y++)
            for (int x = box.low[0]; x <= box.high[0]; x++) {
                SmokeBlock *block = block_at(smoke, x, y, z);
                block->next_state = block->next_state > state ? block->next_state : (uint8_t)state;
            }
}

static void clear_block(Smoke *smoke, int32_t block) {
    const CellBox box = smoke_block_cells(smoke, block, false);
    FOR_CELLS (smoke, box)
        smoke->matter[at] = vsplat(0);
}

static void fill_with_air(Smoke *smoke, CellBox box, Float3 wind, SmokeCell kind) {
    FOR_CELLS (smoke, box) {
        smoke->flow[at] = channels_of(wind);
        smoke->matter[at] = (Channels){0, 0, 0, kind == CELL_SOLID};
        smoke->cells[at] = (uint8_t)kind;
    }
}

// Still has its old state.
static void prepare_block(const SmokeStep *step, int32_t index, size_t slot) {
    (void)slot;
    Smoke *smoke = step->smoke;
    SmokeBlock *block = &smoke->blocks[index];
    const CellBox inner = smoke_block_cells(smoke, index, false),
                  outer = smoke_block_cells(smoke, index, true);
    const Vec3 center = bounds_center(smoke_cell_bounds(smoke, inner));
    Vec3 wind = vec3_all(0);
    forces_air(step->tick->forces, &center, 1, &wind);
    block->wind = vec3_to_float(wind);
    if (block->state != BLOCK_AWAKE || block->next_state != BLOCK_AWAKE) {
        fill_with_air(smoke, inner, block->wind, CELL_AIR);
        block->obstacles = 0;
        block->has_solid = false;
    }
    for (int side = 0; side < SMOKE_SIDES; side++) {
        const int axis = side / 2, layer = side % 2 ? smoke->size[axis] + 1 : 0;
        CellBox rim = outer;
        rim.low[axis] = rim.high[axis] = layer;
        if (outer.low[axis] <= layer && layer <= outer.high[axis])
            fill_with_air(smoke, rim, smoke->open[side] ? block->wind : (Float3){0},
                          smoke->open[side] ? CELL_AIR : CELL_SOLID);
    }
}

static int32_t block_count(const Smoke *smoke) {
    return smoke->block_counts[0] * smoke->block_counts[1] * smoke->block_counts[2];
}

void smoke_wake(const SmokeStep *step) {
    Smoke *smoke = step->smoke;
    for (size_t i = 0; i < smoke->awake.count; i++)
        if (smoke->blocks[smoke->awake.items[i]].occupied)
            rouse(smoke, smoke_block_cells(smoke, smoke->awake.items[i], false), BLOCK_AWAKE);
    for (size_t i = 0; i <= step->params->sources.count; i++) {
        const CellBox box = smoke->outlets[i].box;
        if (box.high[0])
            rouse(smoke, box, BLOCK_AWAKE);
    }
    smoke->awake.count = smoke->fringe.count = 0;
    const int32_t count = block_count(smoke);
    for (int32_t i = 0; i < count; i++)
        if (smoke->blocks[i].next_state == BLOCK_AWAKE) {
            ARRAY_PUSH(smoke->awake, i);
            rouse(smoke, smoke_block_cells(smoke, i, false), BLOCK_FRINGE);
        }
    for (int32_t i = 0; i < count; i++) {
        if (smoke->blocks[i].next_state == BLOCK_FRINGE)
            ARRAY_PUSH(smoke->fringe, i);
        else if (smoke->blocks[i].next_state == BLOCK_ASLEEP && smoke->blocks[i].state == BLOCK_AWAKE)
            clear_block(smoke, i);
    }
    smoke_for_blocks(step, &smoke->awake, prepare_block);
    smoke_for_blocks(step, &smoke->fringe, prepare_block);
    for (SmokeBlock *block = smoke->blocks; block < smoke->blocks + count; block++) {
        block->state = block->next_state;
        block->next_state = BLOCK_ASLEEP;
    }
}

void smoke_archive_blocks(Smoke *smoke, Archive *archive) {
    for (size_t i = 0; archive->restoring && i < smoke->awake.count; i++) {
        clear_block(smoke, smoke->awake.items[i]);
        smoke->blocks[smoke->awake.items[i]] = (SmokeBlock){0};
    }
    ARCHIVE_ARRAY(archive, smoke->awake);
    for (size_t i = 0; i < smoke->awake.count; i++) {
        SmokeBlock *block = &smoke->blocks[smoke->awake.items[i]];
        if (archive->restoring)
            *block = (SmokeBlock){.state = BLOCK_AWAKE};
        ARCHIVE_VALUE(archive, block->occupied);
        const CellBox box = smoke_block_cells(smoke, smoke->awake.items[i], false);
        const size_t width = (size_t)box.high[0] + 1 - (size_t)box.low[0];
        for (int z = box.low[2]; z <= box.high[2]; z++)
            for (int y = box.low[1]; y <= box.high[1]; y++) {
                ARCHIVE_ITEMS(archive, smoke->matter + smoke_index(smoke, box.low[0], y, z), width);
                ARCHIVE_ITEMS(archive, smoke->flow + smoke_index(smoke, box.low[0], y, z), width);
            }
    }
}
