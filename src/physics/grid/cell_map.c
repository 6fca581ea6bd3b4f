#include "physics/grid/cell_map.h"

#include <string.h>

static void empty_slots(CellMap *map) {
    if (map->slots.count)
        memset(map->slots.items, 0xff, map->slots.count * sizeof(int32_t));
}

void cell_map_clear(CellMap *map) {
    map->keys.count = 0;
    empty_slots(map);
}

void cell_map_free(CellMap *map) {
    free(map->keys.items);
    free(map->slots.items);
    *map = (CellMap){0};
}

static void grow(CellMap *map) {
    map->shift = map->slots.count ? map->shift - 1 : 58;
    map->slots.count = (size_t)1 << (64 - map->shift);
    ARRAY_RESERVE(map->slots, map->slots.count);
    empty_slots(map);
    for (size_t i = 0; i < map->keys.count; i++)
        map->slots.items[cell_map_slot(map, map->keys.items[i])] = (int32_t)i;
}

int32_t cell_map_add(CellMap *map, CellKey key) {
    if (3 * map->keys.count >= map->slots.count)
        grow(map);
    int32_t *slot = &map->slots.items[cell_map_slot(map, key)];
    if (*slot == NO_CELL) {
        *slot = (int32_t)map->keys.count;
        ARRAY_PUSH(map->keys, key);
    }
    return *slot;
}
