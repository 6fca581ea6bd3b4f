// Follows points and copies by their ids through the opening, the middle and the close of the shutter. Where
// one is not there, it goes on in a straight line, and its lifetime hides it.
#include "base/hash.h"
#include "shot/figure.h"
#include "shot/tracks.h"

#include <assert.h>

enum { STEPS = 2, ABSENT = -1 };

// Where one thing is in each moment's arrays.
typedef struct Traveller {
    int32_t index[STEPS + 1];
    uint32_t id;
} Traveller;

typedef ARRAY(Traveller) Roll;

typedef struct Ids {
    const char *first; // NULL if there are none
    size_t count, stride;
} Ids;

// In the order of their first appearance.
static Roll call_roll(const Ids ids[STEPS + 1]) {
    size_t total = 0, capacity = 2;
    for (int step = 0; step <= STEPS; step++)
        total += ids[step].count;
    while (capacity < total + total / 2 + 1)
        capacity *= 2;
    uint32_t *slots = memory_zeroed(capacity, sizeof *slots); // places in the roll, from 1
    Roll roll = {memory_zeroed(1, sizeof(Traveller)), 0, 1};
    for (int step = 0; step <= STEPS; step++) {
        for (size_t i = 0; ids[step].first && i < ids[step].count; i++) {
            const uint32_t id = *(const uint32_t *)(ids[step].first + i * ids[step].stride);
            size_t slot = hash_mix(id) & (capacity - 1);
            while (slots[slot] && roll.items[slots[slot] - 1].id != id)
                slot = (slot + 1) & (capacity - 1);
            if (!slots[slot]) {
                ARRAY_PUSH(roll, (Traveller){{ABSENT, ABSENT, ABSENT}, id});
                slots[slot] = (uint32_t)roll.count;
            }
            roll.items[slots[slot] - 1].index[step] = (int32_t)i;
        }
    }
    free(slots);
    return roll;
}

// Of the moments at which it is there.
static int nearest(const Traveller *traveller, int step) {
    for (int away = 0; away < STEPS; away++) {
        if (step >= away && traveller->index[step - away] != ABSENT)
            return step - away;
        if (step + away <= STEPS && traveller->index[step + away] != ABSENT)
            return step + away;
    }
    return STEPS - step;
}

// In shutters, from what the first and last moments that show it say. They may not see its end coming.
static Lifetime lifetime_of(const Traveller *traveller, const Lifetime *early, const Lifetime *late,
                            double exposure) {
    const int first = nearest(traveller, 0), last = nearest(traveller, STEPS);
    const double age = early ? -early->birth * STEPS / exposure : INFINITY,
                 left = late ? late->death * STEPS / exposure : INFINITY;
    return (Lifetime){first ? (float)((first - (age < 1.001 ? age : 0.5)) / STEPS) : 0,
                      last < STEPS ? (float)((last + (left < 1.001 ? left : 0.5)) / STEPS) : INFINITY};
}

static void pick_moments(const Samples *samples, const Geometry *at[STEPS + 1]) {
    for (uint32_t step = 0; step <= STEPS; step++)
        at[step] = samples->at[step * samples->step_count / STEPS];
}

static void place_point(const Geometry *source, size_t index, double lead, Geometry *merged, size_t place) {
    const Vec3 velocity = source->velocities ? vec3_from_float(source->velocities[index]) : vec3_all(0);
    merged->mesh.positions[place] =
        vec3_to_float(vec3_add_scaled(vec3_from_float(source->mesh.positions[index]), velocity, lead));
    merged->radii[place] = source->radii ? source->radii[index] : (float)source->radius;
    if (source->stretches)
        merged->stretches[place] = source->stretches[index];
}

void figure_follow_points(const Samples *samples, Slice *slice, Arena *memory) {
    const Geometry *at[STEPS + 1];
    pick_moments(samples, at);
    Ids ids[STEPS + 1];
    bool colored = false, faint = false, stretched = false;
    for (int step = 0; step <= STEPS; step++) {
        ids[step] = (Ids){(const char *)at[step]->ids, at[step]->mesh.vertex_count, sizeof(uint32_t)};
        colored |= at[step]->mesh.colors != NULL, faint |= at[step]->opacities != NULL,
            stretched |= at[step]->stretches != NULL;
    }
    const Roll roll = call_roll(ids);
    const size_t count = roll.count, total = count * (STEPS + 1);
    Lifetime *lifetimes = arena_alloc(memory, count, sizeof *lifetimes);
    Geometry *merged = &slice->geometry;
    *merged = (Geometry){GEOMETRY_POINTS,
                         {.positions = arena_alloc(memory, total, sizeof(Float3)),
                          .colors = colored ? arena_alloc(memory, count, sizeof(Float3)) : NULL,
                          .vertex_count = count},
                         .radii = arena_alloc(memory, total, sizeof(float)),
                         .opacities = faint ? arena_alloc(memory, count, sizeof(float)) : NULL,
                         .stretches = stretched ? arena_alloc(memory, total, sizeof(Float3)) : NULL};
    for (size_t i = 0; i < count; i++) {
        const Traveller *point = &roll.items[i];
        for (int step = 0; step <= STEPS; step++) {
            const int known = nearest(point, step);
            place_point(at[known], (size_t)point->index[known], (step - known) * samples->exposure / STEPS,
                        merged, (size_t)step * count + i);
        }
        const int first = nearest(point, 0), middle = nearest(point, STEPS / 2), last = nearest(point, STEPS);
        if (colored)
            merged->mesh.colors[i] =
                at[middle]->mesh.colors ? at[middle]->mesh.colors[point->index[middle]] : (Float3){1, 1, 1};
        if (faint)
            merged->opacities[i] = at[middle]->opacities ? at[middle]->opacities[point->index[middle]] : 1;
        lifetimes[i] = lifetime_of(
            point, at[first]->lifetimes ? &at[first]->lifetimes[point->index[first]] : NULL,
            at[last]->lifetimes ? &at[last]->lifetimes[point->index[last]] : NULL, samples->exposure);
    }
    slice->part = (Part){.step_count = STEPS, .radii_move = true, .lifetimes = lifetimes};
    free(roll.items);
}

static CopyTracks follow_by_ids(const Geometry *const at[STEPS + 1], const Ids ids[STEPS + 1],
                                double exposure, Arena *memory) {
    const Roll roll = call_roll(ids);
    Affine *poses = arena_alloc(memory, roll.count * (STEPS + 1), sizeof *poses);
    CopyState *states = arena_alloc(memory, roll.count, sizeof *states);
    for (size_t i = 0; i < roll.count; i++) {
        const Traveller *copy = &roll.items[i];
        const CopyState *known[STEPS + 1];
        for (int step = 0; step <= STEPS; step++) {
            const int source = nearest(copy, step);
            Affine *pose = &poses[i * (STEPS + 1) + (size_t)step];
            assert(at[source]->copy_states); // or it would not be on the roll
            known[step] = &at[source]->copy_states[copy->index[source]];
            *pose = at[source]->copies.items[copy->index[source]];
            pose->origin = vec3_add_scaled(pose->origin, vec3_from_float(known[step]->velocity),
                                           (step - source) * exposure / STEPS);
        }
        states[i] = *known[STEPS / 2];
        states[i].lifetime = lifetime_of(copy, &known[0]->lifetime, &known[STEPS]->lifetime, exposure);
    }
    free(roll.items);
    return (CopyTracks){roll.count, STEPS, poses, states};
}

// Copies that have no ids go by their order, for as long as their number stays the same.
CopyTracks figure_follow_copies(const Samples *samples, Arena *memory) {
    const Geometry *at[STEPS + 1];
    pick_moments(samples, at);
    const size_t count = at[0]->copies.count;
    Ids ids[STEPS + 1];
    bool named = false, steady = count > 0;
    for (int step = 0; step <= STEPS; step++) {
        const CopyState *states = at[step]->copy_states;
        ids[step] = (Ids){states ? (const char *)&states->id : NULL, at[step]->copies.count, sizeof *states};
        named |= states != NULL;
        steady &= at[step]->copies.count == count;
    }
    if (samples->step_count && named)
        return follow_by_ids(at, ids, samples->exposure, memory);
    if (!samples->step_count || !steady)
        return (CopyTracks){count, 0, at[0]->copies.items, at[0]->copy_states};
    Affine *poses = arena_alloc(memory, count * (STEPS + 1), sizeof *poses);
    for (size_t i = 0; i < count; i++) {
        Affine *own = &poses[i * (STEPS + 1)];
        double lengths[STEPS];
        for (int step = 0; step <= STEPS; step++)
            own[step] = at[step]->copies.items[i];
        for (int step = 0; step < STEPS; step++)
            lengths[step] = vec3_distance(own[step].origin, own[step + 1].origin);
        if (track_jumps(lengths, STEPS, 0) || track_jumps(lengths, STEPS, 1))
            own[2] = own[1] = own[0];
    }
    return (CopyTracks){count, STEPS, poses};
}
