// Vertices that keep their topology are blended, those that have velocities are carried along, and those that
// have ids are followed. Any other geometry that changes is shown moment by moment, each for its slice of the
// shutter.
#include "shot/figure.h"

#include "shot/tracks.h"

#include <string.h>

enum { JUMP_STEPS = 8 }; // with fewer, a short quick motion would pass for a jump

typedef enum { MOTION_NONE, MOTION_CARRIED, MOTION_FOLLOWED, MOTION_BLENDED, MOTION_SLICED } Motion;

bool figure_is_carried(const Geometry *geometry) {
    return geometry->velocities && !geometry->ids && !geometry->copies.count;
}

static bool same_items(const void *a, const void *b, size_t count, size_t size) {
    return a == b || !count || (a && b && memcmp(a, b, count * size) == 0);
}

static bool same_topology(const Geometry *a, const Geometry *b) {
    return a->kind == b->kind && a->kind != GEOMETRY_SOLID && a->mesh.vertex_count == b->mesh.vertex_count &&
           a->mesh.triangle_count == b->mesh.triangle_count && a->segment_count == b->segment_count &&
           !a->mesh.normals == !b->mesh.normals && !a->stretches == !b->stretches &&
           same_items(a->mesh.triangles, b->mesh.triangles, a->mesh.triangle_count, sizeof(Triangle)) &&
           same_items(a->segments, b->segments, a->segment_count, sizeof(uint32_t));
}

static Motion motion_of(const Samples *samples) {
    bool followed = false, carried = false, blended = true, differs = false;
    for (uint32_t step = 0; step <= samples->step_count; step++) {
        followed |= samples->at[step]->ids && !samples->at[step]->segments;
        carried |= samples->at[step]->velocities != NULL;
        differs |= samples->signatures[step] != samples->signatures[0];
    }
    if (followed && samples->step_count)
        return MOTION_FOLLOWED;
    if (carried || !differs)
        return samples->at[0]->velocities && samples->exposure != 0 ? MOTION_CARRIED : MOTION_NONE;
    for (uint32_t step = 1; step <= samples->step_count && blended; step++)
        blended = same_topology(samples->at[0], samples->at[step]);
    return blended ? MOTION_BLENDED : MOTION_SLICED;
}

// A sphere counts as one vertex.
static size_t vertex_count(const Geometry *geometry) {
    return geometry->kind == GEOMETRY_SPHERE ? 1 : geometry->mesh.vertex_count;
}

static float radius_of(const Geometry *geometry, size_t vertex) {
    return geometry->radii ? geometry->radii[vertex] : (float)geometry->radius;
}

// The farthest that a vertex or its radius is from a blend of two other moments.
static double stray(const Geometry *geometry, const Geometry *early, const Geometry *late, float share) {
    const Float3 *p = geometry->mesh.positions, *a = early->mesh.positions, *b = late->mesh.positions;
    double most = 0;
    for (size_t i = 0; i < geometry->mesh.vertex_count; i++) {
        const Vec3 offset =
            vec3_sub(vec3_from_float(p[i]), vec3_lerp(vec3_from_float(a[i]), vec3_from_float(b[i]), share));
        most = scalar_max(most, vec3_dot(offset, offset));
    }
    for (size_t i = 0; geometry->kind != GEOMETRY_MESH && i < vertex_count(geometry); i++) {
        const double offset =
            radius_of(geometry, i) - scalar_lerp(radius_of(early, i), radius_of(late, i), share);
        most = scalar_max(most, offset * offset);
    }
    return sqrt(most);
}

// How blended vertices move.
typedef struct Gait {
    double lengths[FIGURE_MOST_STEPS];
    double tolerance;
    unsigned jumps; // a bit for each step
    bool moves;     // in a step that is no jump
} Gait;

static Gait gait_of(const Samples *samples) {
    const double share_of_way = 0.005, share_of_size = 5e-4;
    const Affine identity = affine_identity();
    const Bounds bounds = geometry_bounds(samples->at[0], &identity);
    Gait gait = {.tolerance = bounds_is_empty(bounds) ? 0 : share_of_size * vec3_length(bounds_size(bounds))};
    for (uint32_t step = 0; step < samples->step_count; step++)
        gait.lengths[step] = stray(samples->at[step + 1], samples->at[step], samples->at[step], 0);
    double way = 0;
    for (uint32_t step = 0; step < samples->step_count; step++) {
        const bool jumps =
            gait.lengths[step] > gait.tolerance && track_jumps(gait.lengths, samples->step_count, step);
        gait.jumps |= (unsigned)jumps << step;
        way += jumps ? 0 : gait.lengths[step];
    }
    gait.moves = way > 0;
    gait.tolerance = scalar_max(gait.tolerance, share_of_way * way);
    return gait;
}

// Whether every `stride`th sample alone would do.
static bool can_skip(const Samples *samples, uint32_t stride, double tolerance) {
    for (uint32_t step = 1; step < samples->step_count; step++) {
        const Geometry *const *before = &samples->at[step - step % stride];
        if (step % stride && stray(samples->at[step], before[0], before[stride],
                                   (float)(step % stride) / (float)stride) > tolerance)
            return false;
    }
    return true;
}

bool figure_wants_steps(const Samples *samples) {
    const Motion motion = motion_of(samples);
    if (motion != MOTION_BLENDED)
        return motion == MOTION_SLICED;
    const Gait gait = gait_of(samples);
    // Steps of twice the length stray four times as far.
    return gait.jumps ? samples->step_count < JUMP_STEPS : !can_skip(samples, 2, 4 * gait.tolerance);
}

// From each jump on, the sets lose what it added.
static void remove_jumps(float *sets, size_t set_floats, uint32_t step_count, unsigned jumps) {
    for (uint32_t step = 0; sets && step < step_count; step++) {
        for (size_t i = 0; jumps >> step & 1 && i < set_floats; i++) {
            const float before = sets[step * set_floats + i], after = sets[(step + 1) * set_floats + i];
            for (uint32_t later = step + 1; later <= step_count; later++)
                sets[later * set_floats + i] = before + (sets[later * set_floats + i] - after);
        }
    }
}

// One set for each step of the vertices' array at `offset` in the geometry, or NULL if there is none.
static Float3 *gather_sets(const Samples *samples, size_t offset, unsigned jumps, Arena *memory) {
    const size_t count = samples->at[0]->mesh.vertex_count;
    if (!*(Float3 *const *)((const char *)samples->at[0] + offset))
        return NULL;
    Float3 *sets = arena_alloc(memory, count * (samples->step_count + 1), sizeof *sets);
    for (uint32_t step = 0; step <= samples->step_count; step++)
        memcpy(sets + step * count, *(Float3 *const *)((const char *)samples->at[step] + offset),
               count * sizeof *sets);
    remove_jumps(&sets->x, 3 * count, samples->step_count, jumps);
    return sets;
}

static void blend(const Samples *all, Slice *slice, Arena *memory) {
    const Gait gait = gait_of(all);
    if (!gait.moves)
        return;
    uint32_t stride = gait.jumps ? 1 : all->step_count;
    while (stride > 1 && !can_skip(all, stride, gait.tolerance))
        stride /= 2;
    Samples samples = {.step_count = all->step_count / stride};
    for (uint32_t step = 0; step <= samples.step_count; step++)
        samples.at[step] = all->at[step * stride];
    Geometry *geometry = &slice->geometry;
    geometry->mesh.positions = gather_sets(&samples, offsetof(Geometry, mesh.positions), gait.jumps, memory);
    geometry->mesh.normals = gather_sets(&samples, offsetof(Geometry, mesh.normals), gait.jumps, memory);
    geometry->stretches = gather_sets(&samples, offsetof(Geometry, stretches), gait.jumps, memory);
    slice->part.step_count = samples.step_count;
    if (geometry->kind == GEOMETRY_MESH)
        return;
    const size_t count = vertex_count(geometry), total = count * (samples.step_count + 1);
    geometry->radii = arena_alloc(memory, total, sizeof(float));
    for (size_t i = 0; i < total; i++)
        geometry->radii[i] = radius_of(samples.at[i / count], i % count);
    remove_jumps(geometry->radii, count, samples.step_count, gait.jumps);
    for (size_t i = 0; gait.jumps && i < total; i++)
        geometry->radii[i] = fmaxf(geometry->radii[i], 0);
    slice->part.radii_move = true;
}

static void carry(const Samples *first, Slice *slice, Arena *memory) {
    const Samples twice = {{first->at[0], first->at[0]}, .step_count = 1};
    Geometry *geometry = &slice->geometry;
    const size_t count = geometry->mesh.vertex_count;
    Float3 *positions = geometry->mesh.positions =
        gather_sets(&twice, offsetof(Geometry, mesh.positions), 0, memory);
    geometry->mesh.normals = gather_sets(&twice, offsetof(Geometry, mesh.normals), 0, memory);
    geometry->stretches = gather_sets(&twice, offsetof(Geometry, stretches), 0, memory);
    for (size_t i = 0; positions && i < count; i++)
        positions[count + i] = vec3_to_float(vec3_add_scaled(
            vec3_from_float(positions[i]), vec3_from_float(geometry->velocities[i]), first->exposure));
    slice->part.step_count = 1;
    if (!geometry->lifetimes || geometry->kind != GEOMETRY_POINTS)
        return;
    const size_t primitives = geometry->segments ? geometry->segment_count : count;
    Lifetime *lifetimes = arena_alloc(memory, primitives, sizeof *lifetimes);
    for (size_t i = 0; i < primitives; i++) {
        const float death = geometry->lifetimes[geometry->segments ? geometry->segments[i] : i].death;
        lifetimes[i] = (Lifetime){0, (float)scalar_min(death / first->exposure, 2)};
    }
    slice->part.lifetimes = lifetimes;
}

static void *doubled(const void *items, size_t count, size_t size, Arena *memory) {
    char *pairs = items ? arena_alloc(memory, 2 * count, size) : NULL;
    for (size_t i = 0; items && i < 2 * count; i++)
        memcpy(pairs + i * size, (const char *)items + i / 2 * size, size);
    return pairs;
}

// Turns each ball into a segment of its own.
static void stretch(Slice *slice, Arena *memory) {
    Geometry *geometry = &slice->geometry;
    Mesh *mesh = &geometry->mesh;
    const size_t count = mesh->vertex_count, total = count * (slice->part.step_count + 1);
    mesh->positions = doubled(mesh->positions, total, sizeof(Float3), memory);
    for (size_t i = 0; i < total; i++)
        mesh->positions[2 * i + 1] = vec3_to_float(
            vec3_add(vec3_from_float(mesh->positions[2 * i]), vec3_from_float(geometry->stretches[i])));
    mesh->colors = doubled(mesh->colors, count, sizeof(Float3), memory);
    mesh->uvs = doubled(mesh->uvs, count, sizeof(Float2), memory);
    geometry->opacities = doubled(geometry->opacities, count, sizeof(float), memory);
    geometry->radii = doubled(geometry->radii, slice->part.radii_move ? total : count, sizeof(float), memory);
    geometry->segments = arena_alloc(memory, count, sizeof(uint32_t));
    for (size_t i = 0; i < count; i++)
        geometry->segments[i] = 2 * (uint32_t)i;
    geometry->segment_count = count;
    mesh->vertex_count = 2 * count;
}

// Each sample stands for the time that is nearest to it. The one before a jump lasts to the end.
static void cut_slices(Figure *figure, const Samples *samples) {
    double changes[FIGURE_MOST_STEPS];
    for (uint32_t step = 0; step < samples->step_count; step++)
        changes[step] = samples->signatures[step] != samples->signatures[step + 1];
    for (uint32_t step = 0; step < samples->step_count && !track_jumps(changes, samples->step_count, step);
         step++) {
        if (changes[step] == 0)
            continue;
        const float time = ((float)step + 0.5F) / (float)samples->step_count;
        figure->slices.items[figure->slices.count - 1].lifetime.death = time;
        ARRAY_PUSH(figure->slices, (Slice){*samples->at[step + 1], .lifetime = {time, INFINITY}});
    }
}

static void free_parts(Figure *figure) {
    for (size_t i = 0; i < figure->slices.count; i++)
        part_free(&figure->slices.items[i].part);
    figure->slices.count = 0;
    arena_free(&figure->memory);
}

void figure_make(Figure *figure, const Samples *samples, Accelerator accelerator, Pool *pool) {
    Part earlier = {0};
    if (figure->slices.count) {
        earlier = figure->slices.items[0].part;
        figure->slices.items[0].part = (Part){0};
    }
    free_parts(figure);
    ARRAY_PUSH(figure->slices, (Slice){*samples->at[0], .lifetime = {0, INFINITY}});
    switch (motion_of(samples)) {
    case MOTION_CARRIED:
        carry(samples, figure->slices.items, &figure->memory);
        break;
    case MOTION_FOLLOWED:
        figure_follow_points(samples, figure->slices.items, &figure->memory);
        break;
    case MOTION_BLENDED:
        blend(samples, figure->slices.items, &figure->memory);
        break;
    case MOTION_SLICED:
        cut_slices(figure, samples);
        break;
    case MOTION_NONE:
        break;
    }
    figure->copies = figure_follow_copies(samples, &figure->memory);

    for (Slice *slice = figure->slices.items; slice < figure->slices.items + figure->slices.count; slice++) {
        if (slice->geometry.stretches && !slice->geometry.segments)
            stretch(slice, &figure->memory);
        const Part motion = slice->part;
        Part *part = &slice->part;
        *part = geometry_part(&slice->geometry);
        part->radii = slice->geometry.radii;
        part->step_count = motion.step_count;
        part->set_size = vertex_count(&slice->geometry);
        part->radii_move = motion.radii_move;
        part->lifetimes = motion.lifetimes;
        figure->refitted = part_rebuild(part, &earlier, accelerator, pool);
        earlier = (Part){0};
    }
}

void figure_free(Figure *figure) {
    free_parts(figure);
    free(figure->slices.items);
    *figure = (Figure){0};
}
