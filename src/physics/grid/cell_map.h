// Numbers the cells of a sparse, endless grid in the order in which they are added. Zero is empty.
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

// Coordinates lie strictly within this, either side of 0.
enum { CELL_REACH = 1 << 20, NO_CELL = -1 };

// Keys ascend with x, then y, then z.
typedef uint64_t CellKey;

static inline CellKey cell_key(int x, int y, int z) {
    return (CellKey)(x + CELL_REACH) | (CellKey)(y + CELL_REACH) << 21 | (CellKey)(z + CELL_REACH) << 42;
}

static inline int cell_coordinate(CellKey key, int axis) {
    return (int)(key >> 21 * axis & (2 * CELL_REACH - 1)) - CELL_REACH;
}

static inline CellKey cell_step(CellKey key, int axis, int steps) {
    return key + ((CellKey)(int64_t)steps << 21 * axis);
}

static inline CellKey cell_offset(CellKey key, int x, int y, int z) {
    return cell_step(cell_step(cell_step(key, 0, x), 1, y), 2, z);
}

typedef struct CellMap {
    ARRAY(CellKey) keys; // by number
    ARRAY(int32_t) slots;
    int shift;
} CellMap;

// Keeps the memory.
void cell_map_clear(CellMap *map);
void cell_map_free(CellMap *map);
// The cell's number, old or new.
int32_t cell_map_add(CellMap *map, CellKey key);

// Where the key is in `slots`, or would be.
static inline size_t cell_map_slot(const CellMap *map, CellKey key) {
    size_t slot = (size_t)(key * 0x9e3779b97f4a7c15U >> map->shift);
    while (map->slots.items[slot] != NO_CELL && map->keys.items[map->slots.items[slot]] != key)
        slot = (slot + 1) & (map->slots.count - 1);
    return slot;
}

// The cell's number, or NO_CELL. Thread-safe.
static inline int32_t cell_map_find(const CellMap *map, CellKey key) {
    return map->slots.count ? map->slots.items[cell_map_slot(map, key)] : NO_CELL;
}
