#include "physics/liquid/pbf.h"

#include "math/lanes_vec.h"

// Particles nearer than this push apart whatever the density, so that they don't pair up at the surface.
static const float ELBOW_ROOM = 0.9F;

static int list_one(const Pbf *pbf, const BinRun *runs, int run_count, uint32_t own, int32_t *found) {
    const float *x = pbf->middles[0].items, *y = pbf->middles[1].items, *z = pbf->middles[2].items;
    const Floats3 center = v3_splat((Float3){x[own], y[own], z[own]});
    unsigned count = 0;
    for (const BinRun *run = runs; run < runs + run_count; run++)
        for (uint32_t at = run->first; at < run->end && count < PBF_MOST_NEIGHBOURS; at += LANES) {
            const Floats3 gap = v3_sub((Floats3){vload(x + at), vload(y + at), vload(z + at)}, center);
            const Ints numbers = vlane_numbers() + (int32_t)at;
            const unsigned bits = vbits((v3_dot(gap, gap) < PBF_CELL * PBF_CELL) &
                                        (numbers < (int32_t)run->end) & (numbers != (int32_t)own));
            vpack_int(found + count, bits, numbers);
            count += vcount_bits(bits);
        }
    return count < PBF_MOST_NEIGHBOURS ? (int)count : PBF_MOST_NEIGHBOURS;
}

static bool is_hidden(const Liquid *liquid, size_t from, size_t other) {
    const Float3 gap = f3_sub(liquid->starts.items[other], liquid->starts.items[from]);
    for (const Wall *wall = liquid->walls[from]; wall < liquid->walls[from] + liquid->wall_counts.items[from];
         wall++)
        if (wall->distance + f3_dot(wall->normal, gap) < 0)
            return true;
    return false;
}

// Leaves out those across a thin wall. Both must agree, so that their forces stay equal.
static int keep_visible(const Liquid *liquid, size_t own, int32_t *found, int count) {
    bool near_collider = false;
    for (int k = 0; k < liquid->wall_counts.items[own]; k++)
        near_collider |= liquid->walls[own][k].collider != TANK_WALL;
    if (!near_collider)
        return count;
    int kept = 0;
    for (int k = 0; k < count; k++)
        if (!is_hidden(liquid, own, (size_t)found[k]) || !is_hidden(liquid, (size_t)found[k], own))
            found[kept++] = found[k];
    return kept;
}

void LANES_NAME(pbf_list)(const Liquid *liquid, size_t first, size_t end) {
    Pbf *pbf = liquid->pbf;
    const Bins *bins = &liquid->bins;
    const uint32_t far = (uint32_t)liquid->drops.count;
    BinRun runs[9];
    int run_count = 0;
    CellKey last = UINT64_MAX;
    for (size_t start = first; start < end; start += PBF_GROUP) {
        PbfGroup *group = &pbf->groups.items[start / PBF_GROUP];
        int counts[PBF_GROUP] = {0}, longest = 0;
        for (size_t i = start; i < start + PBF_GROUP && i < end; i++) {
            const CellKey key = bins->cells.keys.items[bins->homes.items[bins->order.items[i]]];
            if (key != last)
                run_count = bins_around(bins, last = key, runs);
            int32_t found[PBF_MOST_NEIGHBOURS + LANES];
            const int count = counts[i - start] =
                keep_visible(liquid, i, found, list_one(pbf, runs, run_count, (uint32_t)i, found));
            for (int k = 0; k < count; k++)
                group->neighbours[k][i - start] = (uint32_t)found[k] * (uint32_t)sizeof(Point4);
            longest = count > longest ? count : longest;
        }
        for (int lane = 0; lane < PBF_GROUP; lane++)
            for (int k = counts[lane]; k < longest; k++)
                group->neighbours[k][lane] = far * (uint32_t)sizeof(Point4);
        group->longest = longest;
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
    uint32_t offsets[LANES];
    FOR_LANES (i)
        offsets[i] = (uint32_t)((start + (size_t)(lane + i)) * sizeof(Point4));
    const bool has_values = kind == PBF_FLOW || kind == PBF_CURL || kind == PBF_SLOPE;
    const Floats4 own = fetch(sum->points, offsets),
                  own_value = has_values ? fetch(sum->values, offsets) : own;
    Floats4 total = {0};
    for (int k = 0; k < group->longest; k++) {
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
