#include "physics/liquid/pbf.h"

#include "math/lanes_vec.h"

// Particles nearer than this push apart whatever the density, so that they don't pair up at the surface.
static const float ELBOW_ROOM = 0.9F;

// The particles that may be near those of one bin. More than fit are too dense to be liquid.
enum { MOST_CANDIDATES = 1024 };

typedef struct Candidates {
    float x[MOST_CANDIDATES + 2 * LANES], y[MOST_CANDIDATES + 2 * LANES], z[MOST_CANDIDATES + 2 * LANES];
    int32_t numbers[MOST_CANDIDATES + 2 * LANES];
    unsigned count;
} Candidates;

LANES_INLINE Floats4 fetch_run(const Point4 *first) {
    Records records;
    FOR_LANES (lane)
        records.at[lane] = first + lane;
    return vread(&records, 0);
}

static void find_candidates(const Liquid *liquid, size_t bin, Vicinity *vicinity, Candidates *found) {
    const Bins *bins = &liquid->bins;
    const CellKey key = bins->cells.items[bin];
    const Floats3 center = v3_splat(cell_center(key, PBF_CELL));
    bins_look_round(bins, key, vicinity);
    unsigned count = 0;
    for (int row = 0; row < 9; row++) {
        const uint32_t end = bins->starts.items[vicinity->rows[row].end];
        for (uint32_t at = bins->starts.items[vicinity->rows[row].first]; at < end && count < MOST_CANDIDATES;
             at += LANES) {
            const Floats3 point = fetch_run(liquid->pbf->middles.items + at).xyz,
                          away = v3_abs(v3_sub(point, center));
            const Floats3 outside = {vmax(away.x - PBF_CELL / 2, vsplat(0)),
                                     vmax(away.y - PBF_CELL / 2, vsplat(0)),
                                     vmax(away.z - PBF_CELL / 2, vsplat(0))};
            const unsigned bits =
                vbits((v3_dot(outside, outside) < 1.02F * PBF_CELL * PBF_CELL) & vfirst(end - at));
            vpack(found->x + count, bits, point.x);
            vpack(found->y + count, bits, point.y);
            vpack(found->z + count, bits, point.z);
            vpack_int(found->numbers + count, bits, vlane_numbers() + (int32_t)at);
            count += vcount_bits(bits);
        }
    }
    found->count = count = count < MOST_CANDIDATES ? count : MOST_CANDIDATES;
    vstore(found->x + count, vsplat(INFINITY));
    vstore(found->y + count, vsplat(0));
    vstore(found->z + count, vsplat(0));
    vstore_int(found->numbers + count, vsplat_int(0));
}

LANES_INLINE int list_one(const Candidates *candidates, Float3 point, int32_t own, int32_t *found) {
    const Floats3 center = v3_splat(point);
    unsigned count = 0;
    for (unsigned at = 0; at < candidates->count; at += LANES) {
        const Floats3 gap =
            v3_sub((Floats3){vload(candidates->x + at), vload(candidates->y + at), vload(candidates->z + at)},
                   center);
        const Ints numbers = vload_int(candidates->numbers + at);
        const unsigned bits = vbits(v3_dot(gap, gap) < PBF_CELL * PBF_CELL) & vbits(numbers != own);
        vpack_int(found + count, bits, numbers);
        count += vcount_bits(bits);
    }
    return count < PBF_MOST_NEIGHBOURS ? (int)count : PBF_MOST_NEIGHBOURS;
}

static bool is_hidden(const Liquid *liquid, size_t from, size_t other) {
    const Float3 gap = f3_sub(liquid->starts.items[other], liquid->starts.items[from]);
    const Wall *walls = wall_list(&liquid->walls, from);
    for (const Wall *wall = walls; wall < walls + liquid->walls.counts.items[from]; wall++)
        if (wall->distance + f3_dot(wall->normal, gap) < 0)
            return true;
    return false;
}

// Leaves out those across a thin wall. Both must agree, so that their forces stay equal.
static int keep_visible(const Liquid *liquid, size_t own, int32_t *found, int count) {
    bool near_collider = false;
    for (int k = 0; k < liquid->walls.counts.items[own]; k++)
        near_collider |= wall_list(&liquid->walls, own)[k].collider != TANK_WALL;
    if (!near_collider)
        return count;
    int kept = 0;
    for (int k = 0; k < count; k++)
        if (!is_hidden(liquid, own, (size_t)found[k]) || !is_hidden(liquid, (size_t)found[k], own))
            found[kept++] = found[k];
    return kept;
}

// From a list for each particle, `stride` apart.
LANES_INLINE void interleave(const int32_t *lists, size_t stride, int longest, PbfGroup *group) {
    group->longest = longest;
    for (int lane = 0; lane < PBF_GROUP; lane += LANES) {
        Records records;
        FOR_LANES (i)
            records.at[i] = lists + (size_t)(lane + i) * stride;
        for (int k = 0; k < longest; k += 4) {
            const Floats4 four = vread(&records, (size_t)k * sizeof *lists);
            const Floats rows[] = {four.xyz.x, four.xyz.y, four.xyz.z, four.w};
            _Pragma("GCC unroll 4") for (int i = 0; i < 4; i++) vstore_int(
                (int32_t *)group->neighbours[k + i] + lane, (Ints)rows[i] * (int32_t)sizeof(Point4));
        }
    }
}

void LANES_NAME(pbf_list)(const Liquid *liquid, size_t first, size_t end) {
    Pbf *pbf = liquid->pbf;
    const Ints far = vsplat_int((int32_t)liquid->drops.count);
    size_t bin = bins_holding(&liquid->bins, first);
    Vicinity vicinity = {0};
    Candidates candidates;
    find_candidates(liquid, bin, &vicinity, &candidates);
    for (size_t start = first; start < end; start += PBF_GROUP) {
        int32_t found[PBF_GROUP][MOST_CANDIDATES + PBF_MOST_NEIGHBOURS];
        int longest = 0;
        for (size_t i = start; i < start + PBF_GROUP; i++) {
            if (i < end && i == liquid->bins.starts.items[bin + 1])
                find_candidates(liquid, ++bin, &vicinity, &candidates);
            int32_t *own = found[i - start];
            const int count =
                i < end ? keep_visible(liquid, i, own,
                                       list_one(&candidates, pbf->middles.items[i].xyz, (int32_t)i, own))
                        : 0;
            for (int k = 0; k < PBF_MOST_NEIGHBOURS; k += LANES)
                vstore_int(own + count + k, far);
            longest = count > longest ? count : longest;
        }
        interleave(found[0], COUNT_OF(found[0]), longest, &pbf->groups.items[start / PBF_GROUP]);
    }
}

LANES_INLINE Floats4 fetch(const Point4 *points, const uint32_t *offsets) {
    Records records;
    FOR_LANES (lane)
        records.at[lane] = (const char *)points + offsets[lane];
    return vread(&records, 0);
}

LANES_INLINE Floats4 add_up(const PbfSum *sum, PbfSumKind kind, const PbfGroup *group, size_t start,
                            int lane) {
    const bool has_values = kind == PBF_FLOW || kind == PBF_CURL || kind == PBF_SLOPE;
    const Floats4 own = fetch_run(sum->points + start + lane),
                  own_value = has_values ? fetch_run(sum->values + start + lane) : own;
    Floats4 total = {0};
    for (int k = 0; k < group->longest; k++) {
        __builtin_prefetch(group[1].neighbours[k]); // the lists are far larger than the caches
        const Floats4 other = fetch(sum->points, group->neighbours[k] + lane);
        const Floats4 value = has_values ? fetch(sum->values, group->neighbours[k] + lane) : other;
        const Floats3 away = v3_sub(own.xyz, other.xyz), difference = v3_sub(value.xyz, own_value.xyz);
        const Floats distance = vsqrt(v3_dot(away, away) + 1e-12F),
                     near = vmax(1 - 0.5F * distance, vsplat(0));
        const Floats cube = near * near * near, kernel = cube * near * (1 + 2 * distance);
        const Floats steepness = cube * (5 / PBF_REST_SUM); // of the kernel, over the distance
        switch (kind) {
        case PBF_DENSITY:
            total.w += kernel;
            break;
        case PBF_PRESSURE:
            total.xyz = v3_add_scaled(total.xyz, away,
                                      (own.w + other.w) * steepness +
                                          sum->factor * vmax(ELBOW_ROOM / distance - 1, vsplat(0)));
            break;
        case PBF_FLOW:
            total.xyz = v3_add_scaled(total.xyz, difference, kernel * (1 / PBF_REST_SUM));
            break;
        case PBF_COHESION:
            total.xyz = v3_add_scaled(total.xyz, away,
                                      vmin((1 - distance) * (PBF_CELL - distance), vsplat(0)) / distance);
            break;
        case PBF_CURL:
            total.xyz = v3_add_scaled(total.xyz, v3_cross(difference, away), steepness);
            break;
        case PBF_SLOPE:
            total.xyz = v3_add_scaled(total.xyz, away, (own_value.w - value.w) * steepness);
            break;
        }
    }
    total.w *= 1 / PBF_REST_SUM;
    return total;
}

void LANES_NAME(pbf_add_up)(const PbfSum *sum, const Pbf *pbf, size_t group, Point4 results[PBF_GROUP]) {
    for (int lane = 0; lane < PBF_GROUP; lane += LANES) {
        Floats4 total = {0};
#define CASE(kind)                                                                                           \
    case kind:                                                                                               \
        total = add_up(sum, kind, &pbf->groups.items[group], group * PBF_GROUP, lane);                       \
        break;
        switch (sum->kind) {
            CASE(PBF_DENSITY)
            CASE(PBF_PRESSURE)
            CASE(PBF_FLOW)
            CASE(PBF_COHESION)
            CASE(PBF_CURL)
            CASE(PBF_SLOPE)
        }
        void *targets[LANES];
        FOR_LANES (i)
            targets[i] = &results[lane + i];
        vwrite(targets, 0, total.xyz, total.w);
    }
}
