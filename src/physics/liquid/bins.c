// A radix sort on the cells' ranks within the points' box. One pass is enough unless they are far-flung.
#include "physics/liquid/bins.h"

#include "physics/grid/channels.h"

#include <string.h>

enum { LEAST_DIGIT_BITS = 8, MOST_DIGIT_BITS = 20 };

// Returns how many cells the box has.
static uint64_t find_ranks(Bins *bins, const Float3 *points, size_t count) {
    Channels low = channels_of(points[0]), high = low;
    for (size_t i = 1; i < count; i++)
        low = vmin(low, channels_of(points[i])), high = vmax(high, channels_of(points[i]));
    const Ints first = channels_floor(low * bins->inverse_size),
               size = channels_floor(high * bins->inverse_size) - first + 1;
    const uint64_t row = (uint64_t)size[0], layer = row * (uint64_t)size[1];
    uint64_t *ranks = ARRAY_RESERVE(bins->ranks, count);
    for (size_t i = 0; i < count; i++) {
        const Ints cell = channels_floor(channels_of(points[i]) * bins->inverse_size) - first;
        ranks[i] = (uint64_t)cell[0] + row * (uint64_t)cell[1] + layer * (uint64_t)cell[2];
    }
    return layer * (uint64_t)size[2];
}

// By `(rank >> shift) & mask`, which is below `digits`.
static void sort_by_digit(Bins *bins, size_t count, int shift, uint64_t mask, size_t digits) {
    const uint64_t *ranks = bins->ranks.items;
    uint32_t *counts = memset(ARRAY_RESERVE(bins->counts, digits + 1), 0, (digits + 1) * sizeof *counts);
    for (size_t i = 0; i < count; i++)
        counts[(ranks[i] >> shift & mask) + 1]++;
    for (size_t digit = 1; digit < digits; digit++)
        counts[digit] += counts[digit - 1];
    const uint32_t *earlier = bins->order.items;
    uint32_t *order = ARRAY_RESERVE(bins->spare_order, count);
    for (size_t i = 0; i < count; i++) {
        const uint32_t point = shift ? earlier[i] : (uint32_t)i;
        order[counts[ranks[point] >> shift & mask]++] = point;
    }
    const __typeof__(bins->order) sorted = bins->spare_order;
    bins->spare_order = bins->order;
    bins->order = sorted;
}

static void sort_points(Bins *bins, const Float3 *points, size_t count) {
    int bits = LEAST_DIGIT_BITS;
    while (bits < MOST_DIGIT_BITS && (size_t)1 << bits < 2 * count)
        bits++;
    const uint64_t last = find_ranks(bins, points, count) - 1, mask = ((uint64_t)1 << bits) - 1;
    for (int shift = 0; !shift || (shift < 64 && last >> shift); shift += bits)
        sort_by_digit(bins, count, shift, mask, (last >> shift < mask ? last >> shift : mask) + 1);
}

void bins_build(Bins *bins, const Float3 *points, size_t count, float size) {
    bins->inverse_size = 1 / size;
    if (count)
        sort_points(bins, points, count);
    uint32_t *starts = ARRAY_RESERVE(bins->starts, count + 1);
    size_t cells = 0;
    uint64_t last = UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const uint64_t rank = bins->ranks.items[bins->order.items[i]];
        starts[cells] = (uint32_t)i;
        cells += rank != last;
        last = rank;
    }
    starts[cells] = (uint32_t)count;
    CellKey *keys = ARRAY_RESERVE(bins->cells, cells + 1);
    for (size_t cell = 0; cell < cells; cell++)
        keys[cell] = bins_key(bins, points[bins->order.items[starts[cell]]]);
    keys[bins->cells.count = cells] = CELL_LIST_END;
}

void bins_free(Bins *bins) {
    void *arrays[] = {bins->cells.items,       bins->starts.items, bins->order.items,
                      bins->spare_order.items, bins->counts.items, bins->ranks.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

size_t bins_holding(const Bins *bins, size_t place) {
    size_t low = 0, high = bins->cells.count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(bins->starts.items[middle] <= place ? &low : &high) = middle;
    }
    return low;
}

void bins_look_round(const Bins *bins, CellKey key, Vicinity *vicinity) {
    const CellKey *keys = bins->cells.items;
    _Pragma("GCC unroll 9") for (int row = 0; row < 9; row++) {
        const CellKey middle = cell_offset(key, 0, row % 3 - 1, row / 3 - 1);
        size_t at = cell_list_seek(&bins->cells, vicinity->rows[row].first, middle - 1);
        vicinity->rows[row].first = (uint32_t)at;
        at += keys[at] <= middle + 1;
        at += keys[at] <= middle + 1;
        at += keys[at] <= middle + 1;
        vicinity->rows[row].end = (uint32_t)at;
    }
}
