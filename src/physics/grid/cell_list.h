// Cells in the order of their keys. A caller that walks in that order finds neighbours without hashing, since
// each is just past the last one's.
#pragma once

#include "physics/grid/cell_map.h"

// Follows the last key, and is not counted.
#define CELL_LIST_END UINT64_MAX

typedef ARRAY(CellKey) CellList;

// The first place at which the key is no less than `key`.
size_t cell_list_search(const CellList *list, size_t hint, CellKey key);

// The same, but quick if that is at the hint or just after it.
static inline size_t cell_list_seek(const CellList *list, size_t hint, CellKey key) {
    const CellKey *keys = list->items;
    hint += keys[hint] < key;
    hint += keys[hint] < key;
    return keys[hint] >= key && (!hint || keys[hint - 1] < key) ? hint : cell_list_search(list, hint, key);
}

// Appends the cells of a list, and those on either side of them along an axis.
void cell_list_widen(const CellList *list, int axis, CellList *wider);
