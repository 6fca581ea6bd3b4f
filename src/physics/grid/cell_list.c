#include "physics/grid/cell_list.h"

size_t cell_list_search(const CellList *list, size_t hint, CellKey key) {
    const CellKey *keys = list->items;
    size_t low = 0, high = hint;
    for (size_t stride = 1; keys[high] < key; stride *= 2) {
        low = high + 1;
        high = high + stride < list->count ? high + stride : list->count;
    }
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const bool before = keys[middle] < key;
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    return low;
}

// Merges three shifted copies. The one that is shifted upwards runs out last.
void cell_list_widen(const CellList *list, int axis, CellList *wider) {
    const CellKey step = cell_step(0, axis, 1), *end = list->items + list->count;
    CellKey *next = ARRAY_RESERVE(*wider, wider->count + 3 * list->count + 1) + wider->count;
    for (const CellKey *lower = list->items, *own = lower, *upper = lower; upper < end;) {
        const CellKey below = *lower - step, above = *upper + step, least = below < *own ? below : *own;
        const CellKey key = *next++ = least < above ? least : above;
        lower += below == key, own += *own == key, upper += above == key;
    }
    *next = CELL_LIST_END;
    wider->count = (size_t)(next - wider->items);
}
