// Points sorted into the cubic cells of an endless grid. Zero is empty.
#pragma once

#include "physics/grid/cell_list.h"
#include "physics/liquid/float3.h"

typedef struct Bins {
    float inverse_size;
    CellList cells;                     // those that hold points
    ARRAY(uint32_t) starts;             // of each cell in `order`, and then its end
    ARRAY(uint32_t) order, spare_order; // the points' numbers, ascending within each cell
    ARRAY(uint32_t) counts;
    ARRAY(uint64_t) ranks;
} Bins;

static inline CellKey bins_key(const Bins *bins, Float3 point) {
    const Float3 scaled = f3_scale(point, bins->inverse_size);
    return cell_key(float_floor(scaled.x), float_floor(scaled.y), float_floor(scaled.z));
}

// In cells.
static inline Float3 cell_corner(CellKey key) {
    return (Float3){(float)cell_coordinate(key, 0), (float)cell_coordinate(key, 1),
                    (float)cell_coordinate(key, 2)};
}

static inline Float3 cell_center(CellKey key, float size) {
    return f3_scale(f3_add(cell_corner(key), (Float3){0.5F, 0.5F, 0.5F}), size);
}

void bins_build(Bins *bins, const Float3 *points, size_t count, float size);
void bins_free(Bins *bins);

// The bin of the point at a place in `order`.
size_t bins_holding(const Bins *bins, size_t place);

// The bins of a cell and the 26 round it, as a run of bins for each row along x. Zero is a valid start.
typedef struct Vicinity {
    struct {
        uint32_t first, end;
    } rows[9];
} Vicinity;

// It is quickest for keys that ascend.
void bins_look_round(const Bins *bins, CellKey key, Vicinity *vicinity);
