#include "physics/elastic/elastic.h"

void elastic_allocate(Elastic *elastic, size_t count, size_t rider_count) {
    const size_t room = count + rider_count + truss_spare_count(count);
    elastic->count = count;
    elastic->rider_count = rider_count;
    elastic->positions = memory_zeroed(room, sizeof(Vec3));
    elastic->masses = memory_zeroed(count, sizeof(float));
    elastic->riders = memory_zeroed(rider_count, sizeof(Rider));
    elastic->crowds = memory_zeroed(count, sizeof(float));
    Quad **arrays[] = {&elastic->velocities, &elastic->moves,   &elastic->gains,
                       &elastic->travels,    &elastic->strides, &elastic->predicted};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        *arrays[i] = memory_aligned_zeroed(room, sizeof(Quad));
    elastic->moduli.lengthening = 1;
    elastic->bearing = INFINITY;
}

void elastic_complete(Elastic *elastic, TrussDraft *draft, Vec3 warp, Isa isa) {
    for (size_t i = 0; i < elastic->count; i++) {
        elastic->masses[i] = (float)scalar_clamp(elastic->masses[i], 1e-15, 1e15);
        elastic->mass += elastic->masses[i];
    }
    for (const Rider *rider = elastic->riders; rider < elastic->riders + elastic->rider_count; rider++)
        for (size_t k = 0; k < COUNT_OF(rider->nodes); k++)
            elastic->crowds[rider->nodes[k]] += rider->weights[k];
    if (!elastic->starts)
        elastic->starts = memory_copy(elastic->positions, elastic_total(elastic), sizeof(Vec3));
    elastic->truss = truss_build(draft, elastic->count, elastic_total(elastic), isa);
    truss_set_rest(&elastic->truss, elastic->positions, warp);
    skin_complete(&elastic->skin, elastic->starts, elastic_total(elastic), isa);
}

void elastic_release(Elastic *elastic) {
    void *arrays[] = {elastic->positions,   elastic->velocities,   elastic->moves,     elastic->starts,
                      elastic->masses,      elastic->riders,       elastic->crowds,    elastic->gains,
                      elastic->travels,     elastic->strides,      elastic->predicted, elastic->ties.items,
                      elastic->holds.items, elastic->excuses.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    truss_free(&elastic->truss);
    skin_free(&elastic->skin);
    contacts_free(&elastic->obstacles);
    contacts_free(&elastic->pairs);
}

void elastic_drive(Elastic *elastic, uint32_t point, Vec3 target, double step) {
    elastic->velocities[point] = quad_of(vec3_scale(vec3_sub(target, elastic->positions[point]), 1 / step));
}

void elastic_carry_riders(const Elastic *elastic, Quad *values) {
    for (size_t i = 0; i < elastic->rider_count; i++) {
        const Rider *rider = &elastic->riders[i];
        Quad sum = {0};
#pragma GCC unroll 8
        for (int k = 0; k < 8; k++)
            sum += values[rider->nodes[k]] * rider->weights[k];
        sum[3] = values[elastic->count + i][3];
        values[elastic->count + i] = sum;
    }
}

void elastic_archive(void *simulator, Archive *archive) {
    Elastic *elastic = simulator;
    ARCHIVE_ITEMS(archive, elastic->positions, elastic_total(elastic));
    ARCHIVE_ITEMS(archive, elastic->velocities, elastic_total(elastic));
    ARCHIVE_ITEMS(archive, elastic->moves, elastic_total(elastic));
    ARCHIVE_ITEMS(archive, elastic->skin.snagged, elastic->count);
    for (size_t i = 0; i < elastic->excuses.count; i++)
        ARCHIVE_VALUE(archive, elastic->skin.ignored[elastic->excuses.items[i].point]);
    truss_archive(&elastic->truss, archive);
}

double elastic_energy(const Elastic *elastic) {
    double energy = 0;
    for (size_t i = 0; i < elastic->count; i++)
        energy += 0.5 * elastic->masses[i] * quad_dot(elastic->velocities[i], elastic->velocities[i]);
    return energy;
}

void elastic_read_point(const Elastic *elastic, size_t point, const Moment *moment, Reading *reading) {
    reading_add(reading, elastic_position(elastic, point, moment->share),
                quad_vec3(elastic->velocities[point]), 0);
}

void elastic_read(const void *simulator, const Moment *moment, Reading *reading) {
    const Elastic *elastic = simulator;
    for (size_t i = elastic->skin.first; i < elastic_total(elastic); i++)
        elastic_read_point(elastic, i, moment, reading);
    reading->kinetic_energy = elastic_energy(elastic);
}

size_t elastic_memory(const void *simulator) {
    const Elastic *elastic = simulator;
    enum { BYTES_PER_POINT = 200, CONTACTS_PER_EDGE = 2 };
    return elastic_total(elastic) * BYTES_PER_POINT + truss_bytes(&elastic->truss) +
           elastic->skin.edges.count * (3 * sizeof(Cluster) / BATCH + CONTACTS_PER_EDGE * sizeof(Contact));
}
