// Points sorted into the cubic cells of an endless grid. Zero is empty.
#pragma once

#include "physics/grid/cell_map.h"
#include "physics/liquid/float3.h"

typedef struct Bins {
    float inverse_size;
    CellMap cells;          // those that hold points, in the order of their keys
    ARRAY(uint32_t) starts; // of each cell in `order`, and then its end
    ARRAY(uint32_t) order;  // the points' numbers, ascending within each cell
    ARRAY(uint32_t) homes;
    ARRAY(CellKey) unsorted;
} Bins;

static inline CellKey bins_key(const Bins *bins, Float3 point) {
    const Float3 scaled = f3_scale(point, bins->inverse_size);
    return cell_key(float_floor(scaled.x), float_floor(scaled.y), float_floor(scaled.z));
}

void bins_build(Bins *bins, const Float3 *points, size_t count, float size);
void bins_free(Bins *bins);

// Places in `order`.
typedef struct BinRun {
    uint32_t first, end;
} BinRun;

// The points of a cell and the 26 round it, in rows along x. Returns how many rows are not empty.
int bins_around(const Bins *bins, CellKey key, BinRun runs[9]);
