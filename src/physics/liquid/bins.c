#include "physics/liquid/bins.h"

#include <string.h>

static int compare_keys(const void *a, const void *b) {
    const CellKey first = *(const CellKey *)a, second = *(const CellKey *)b;
    return (first > second) - (first < second);
}

// Numbers the cells anew, in order.
static void sort_cells(Bins *bins) {
    const size_t count = bins->cells.keys.count;
    CellKey *keys = bins->cells.keys.items;
    memcpy(ARRAY_RESERVE(bins->unsorted, count), keys, count * sizeof *keys);
    qsort(keys, count, sizeof *keys, compare_keys);
    cell_map_clear(&bins->cells);
    for (size_t i = 0; i < count; i++)
        cell_map_add(&bins->cells, bins->cells.keys.items[i]);
    for (size_t i = 0; i < count; i++)
        bins->unsorted.items[i] = (CellKey)cell_map_find(&bins->cells, bins->unsorted.items[i]);
}

void bins_build(Bins *bins, const Float3 *points, size_t count, float size) {
    bins->inverse_size = 1 / size;
    cell_map_clear(&bins->cells);
    if (!count)
        return;
    uint32_t *homes = ARRAY_RESERVE(bins->homes, count), *order = ARRAY_RESERVE(bins->order, count);
    for (size_t i = 0; i < count; i++)
        homes[i] = (uint32_t)cell_map_add(&bins->cells, bins_key(bins, points[i]));
    sort_cells(bins);
    const size_t cells = bins->cells.keys.count;
    uint32_t *starts = memset(ARRAY_RESERVE(bins->starts, cells + 2), 0, (cells + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        homes[i] = (uint32_t)bins->unsorted.items[homes[i]];
        starts[homes[i] + 2]++;
    }
    for (size_t cell = 2; cell < cells + 2; cell++)
        starts[cell] += starts[cell - 1];
    for (size_t i = 0; i < count; i++)
        order[starts[homes[i] + 1]++] = (uint32_t)i;
}

void bins_free(Bins *bins) {
    cell_map_free(&bins->cells);
    free(bins->starts.items);
    free(bins->order.items);
    free(bins->homes.items);
    free(bins->unsorted.items);
}

int bins_around(const Bins *bins, CellKey key, BinRun runs[9]) {
    int count = 0;
    for (int row = 0; row < 9; row++) {
        const CellKey last = cell_offset(key, 1, row % 3 - 1, row / 3 - 1);
        int32_t first = NO_CELL;
        for (int back = 2; back >= 0 && first == NO_CELL; back--)
            first = cell_map_find(&bins->cells, cell_step(last, 0, -back));
        if (first == NO_CELL)
            continue;
        size_t end = (size_t)first + 1;
        while (end < bins->cells.keys.count && bins->cells.keys.items[end] <= last)
            end++;
        runs[count++] = (BinRun){bins->starts.items[first], bins->starts.items[end]};
    }
    return count;
}
