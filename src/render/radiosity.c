// Radiosity (Goral et al., "Modeling the Interaction of Light Between Diffuse Surfaces", 1984).
// With D the direct light that a side of a patch reflects, its radiance is B = D + albedo * F B. A row of the
// form factors F is kept as the sides that evenly spread rays from it hit, and Jacobi's method adds a bounce
// at a time. Pixels get their direct light afresh, so that shadows are sharp, and only F B from the patches.
#include "render/radiosity.h"

#include "base/table.h"
#include "math/random.h"

enum { LIGHT_SAMPLES = 32, FEWEST_RAYS = 16, MOST_RAYS = 512, RAY_BUDGET = 12000000, SIDES_PER_TASK = 256 };
static const double CONVERGED = 1e-4; // the last bounce's share of all the light

// A part of a patch that something covers this closely, in patch widths, is left out. Otherwise its darkness,
// or the glare behind a lamp on a ceiling, would spread to the part that can be seen.
static const double COVERED = 0.08;
enum { RAY_COVERED = -1 };

static Integrator *const PATH_FOLLOWERS[] = ISA_VERSIONS(path_follow);

typedef struct Solver {
    const Patches *patches;
    FrameJob job;
    Workers *workers;
    size_t sides, rays; // rays from each side
    int32_t *seen;      // the side that each ray hits, or `sides` for none, or RAY_COVERED
    float *open;        // the share of each side that is not covered
    Float3 *direct, *albedo, *leaving, *arriving;
} Solver;

static Vec3 side_normal(const Patches *patches, size_t side) {
    return vec3_scale(vec3_normalize(patches_face_vector(patches, side / 2)), side % 2 ? -1 : 1);
}

// The k-th of a well-spread sequence (Roberts's R2), lifted by `gap` and by more than any rounding.
static Vec3 point_above(const Patches *patches, size_t side, size_t k, Vec3 normal, double gap) {
    const Float3 *corners = &patches->corners.items[side / 2 * 3];
    double u = 0.5 + 0.7548776662466927 * (double)k, v = 0.5 + 0.5698402909980532 * (double)k;
    u -= floor(u), v -= floor(v);
    if (u + v > 1)
        u = 1 - u, v = 1 - v;
    const Vec3 a = vec3_from_float(corners[0]), ab = vec3_sub(vec3_from_float(corners[1]), a),
               ac = vec3_sub(vec3_from_float(corners[2]), a);
    const double rounding = 1e-5 * (vec3_dot(vec3_abs(a), vec3_abs(normal)) + vec3_length(ab));
    return vec3_add_scaled(vec3_add_scaled(vec3_add_scaled(a, ab, u), ac, v), normal, gap + rounding);
}

static void add_ray(Rays *rays, Vec3 origin, Vec3 direction, double reach, int32_t ignore) {
    const size_t i = rays->count++;
    column_set(&rays->origin, i, vec3_to_float(origin));
    column_set(&rays->direction, i, vec3_to_float(direction));
    rays->reach[i] = (float)reach;
    rays->time[i] = 0;
    rays->ignore[i] = ignore;
    rays->from_instance[i] = NO_HIT;
}

static int32_t side_hit(const Patches *patches, const Batch *batch, size_t ray) {
    const int32_t patch = batch->hits.primitive[ray];
    return 2 * patch + (vec3_dot(patches_face_vector(patches, (size_t)patch),
                                 vec3_from_float(column_get(&batch->rays.direction, ray))) > 0);
}

static void find_form_factors(void *context, size_t task, int worker) {
    Solver *solver = context;
    Batch *batch = workers_batch(solver->workers, worker);
    const size_t first = task * (BATCH_SIZE / solver->rays);
    batch->rays.count = 0;
    for (size_t side = first; side < solver->sides && batch->rays.count < BATCH_SIZE; side++) {
        Random random = {side};
        const Vec3 normal = side_normal(solver->patches, side), x = vec3_perpendicular(normal),
                   y = vec3_cross(normal, x);
        const double jitter = random_unit(&random), turn = 360 * random_unit(&random),
                     golden_angle = 137.50776405003785;
        for (size_t k = 0; k < solver->rays; k++) {
            const double square = ((double)k + jitter) / (double)solver->rays;
            double sine, cosine;
            scalar_sincos_degrees(turn + golden_angle * (double)k, &sine, &cosine);
            const Vec3 outward = vec3_scale(vec3_add_scaled(vec3_scale(x, cosine), y, sine), sqrt(square));
            add_ray(&batch->rays, point_above(solver->patches, side, k, normal, 0),
                    vec3_add_scaled(outward, normal, sqrt(1 - square)), RAY_ENDLESS, 0);
        }
    }
    trace_closest(batch->tracer, &solver->patches->world, &batch->rays, &batch->hits);
    for (size_t i = 0; i < batch->rays.count; i++) {
        const size_t side = first + i / solver->rays;
        int32_t seen =
            batch->hits.instance[i] == NO_HIT ? (int32_t)solver->sides : side_hit(solver->patches, batch, i);
        const double distance = batch->hits.distance[i] / COVERED;
        if (batch->hits.instance[i] != NO_HIT &&
            distance * distance < vec3_length(patches_face_vector(solver->patches, side / 2)))
            seen = RAY_COVERED;
        solver->seen[first * solver->rays + i] = seen;
        solver->open[side] += seen == RAY_COVERED ? 0 : 1 / (float)solver->rays;
    }
}

typedef struct Mean {
    Vec3 sum;
    double weight;
} Mean;

static void mean_add(Mean *mean, Float3 value, double weight) {
    *mean = (Mean){vec3_add_scaled(mean->sum, vec3_from_float(value), weight), mean->weight + weight};
}

static Float3 mean_value(const Mean *mean) {
    return vec3_to_float(vec3_scale(mean->sum, mean->weight > 0 ? 1 / mean->weight : 0));
}

// The path tracer looks straight down at each side, and so finds its direct light and albedo with all
// textures.
static void find_direct_light(void *context, size_t task, int worker) {
    Solver *solver = context;
    Batch *batch = workers_batch(solver->workers, worker);
    Paths *paths = &batch->paths;
    const size_t first = task * (BATCH_SIZE / LIGHT_SAMPLES);
    batch->rays.count = 0;
    for (size_t i = 0; i < BATCH_SIZE && first + i / LIGHT_SAMPLES < solver->sides; i++) {
        const size_t side = first + i / LIGHT_SAMPLES;
        const Vec3 normal = side_normal(solver->patches, side);
        const double gap = solver->patches->gaps[solver->patches->instances.items[side / 2]];
        add_ray(&batch->rays,
                point_above(solver->patches, side, i % LIGHT_SAMPLES % solver->rays, normal, gap),
                vec3_scale(normal, -1), RAY_ENDLESS, HIDDEN_FROM_SHADOWS | INSTANCE_LAMP);
        column_set(&paths->throughput, i, (Float3){1, 1, 1});
        column_set(&batch->radiance, i, (Float3){0, 0, 0});
        paths->pdf[i] = paths->travelled[i] = 0;
        paths->sample[i] = (int32_t)i;
        paths->seed[i] = (int32_t)(uint32_t)hash_mix(side);
        paths->reversed_index[i] = (int32_t)(uint32_t)(i % LIGHT_SAMPLES * ((1ULL << 32) / LIGHT_SAMPLES));
        paths->medium[i] = NO_MEDIUM;
        paths->state[i] = PATH_UNSEEING;
        batch->insides[i].count = 0;
    }
    const size_t count = batch->count = batch->rays.count;
    batch->any_caught = false;
    PATH_FOLLOWERS[solver->workers->isa](&solver->job, batch);
    batch->count = 0;
    for (size_t start = 0; start < count; start += LIGHT_SAMPLES) {
        const size_t side = first + start / LIGHT_SAMPLES;
        Mean direct = {0}, albedo = {0};
        for (size_t i = start; i < start + LIGHT_SAMPLES; i++) {
            const double weight =
                solver->seen[side * solver->rays + (i - start) % solver->rays] == RAY_COVERED ? 1e-6 : 1;
            if (vec3_is_finite(vec3_from_float(column_get(&batch->radiance, i))))
                mean_add(&direct, column_get(&batch->radiance, i), weight);
            mean_add(&albedo,
                     batch->gathering.instance[i] == NO_HIT ? (Float3){0, 0, 0}
                                                            : column_get(&batch->gathering.weight, i),
                     weight);
        }
        solver->direct[side] = mean_value(&direct);
        solver->albedo[side] = vec3_to_float(vec3_min(vec3_from_float(mean_value(&albedo)), vec3_all(1)));
    }
}

static void gather(void *context, size_t task, int worker) {
    (void)worker;
    Solver *solver = context;
    for (size_t side = task * SIDES_PER_TASK; side < (task + 1) * SIDES_PER_TASK && side < solver->sides;
         side++) {
        Vec3 sum = vec3_all(0);
        const int32_t *seen = &solver->seen[side * solver->rays];
        for (size_t k = 0; k < solver->rays; k++)
            if (seen[k] != RAY_COVERED)
                sum = vec3_add(sum, vec3_from_float(solver->leaving[seen[k]]));
        solver->arriving[side] = mean_value(&(Mean){sum, solver->open[side] * (double)solver->rays});
    }
}

static size_t tasks_for(size_t count, size_t each) {
    return (count + each - 1) / each;
}

static void iterate(Solver *solver) {
    double last_total = 0;
    for (int bounce = 1; bounce < solver->job.render->max_bounces; bounce++) {
        double total = 0;
        for (size_t side = 0; side < solver->sides; side++) {
            const Vec3 reflected =
                vec3_mul(vec3_from_float(solver->albedo[side]), vec3_from_float(solver->arriving[side]));
            const Vec3 leaving = vec3_add(vec3_from_float(solver->direct[side]), reflected);
            solver->leaving[side] = vec3_to_float(leaving);
            total += leaving.x + leaving.y + leaving.z;
        }
        if (total - last_total <= CONVERGED * total)
            break;
        last_total = total;
        pool_for(solver->workers->pool, tasks_for(solver->sides, SIDES_PER_TASK), gather, solver);
    }
}

// A corner takes the mean of the sides that meet there and face much the same way.
static void smooth(const Solver *solver, Radiosity *radiosity, size_t instance_count) {
    const Patches *patches = solver->patches;
    int *next = memory_zeroed(patches->corners.count, sizeof *next),
        *vertex = memory_zeroed(patches->corners.count, sizeof *vertex);
    // For each vertex, the end of a chain of the corners there.
    int *last = memory_zeroed(patches->corners.count, sizeof *last), vertex_count = 0;
    Table known = {0};
    for (size_t i = 0; i < patches->corners.count; i++) {
        const Float3 at = patches->corners.items[i];
        const int32_t instance = patches->instances.items[i / 3];
        const float key[4] = {at.x + 0.0F, at.y + 0.0F, at.z + 0.0F, (float)instance};
        int *slot = table_slot(&known, key, sizeof key);
        if (*slot == TABLE_ABSENT) {
            *slot = vertex_count++;
            last[*slot] = -1;
        }
        vertex[i] = *slot;
        next[i] = last[*slot];
        last[*slot] = (int)i;
    }
    table_free(&known);

    enum { MOST_NEIGHBOURS = 256 };
    Mean *instances = memory_zeroed(instance_count, sizeof *instances);
    for (size_t side = 0; side < solver->sides; side++) {
        const Vec3 normal = side_normal(patches, side);
        mean_add(&instances[patches->instances.items[side / 2]], solver->arriving[side], 1);
        for (size_t corner = 0; corner < 3; corner++) {
            Mean mean = {0};
            mean_add(&mean, solver->arriving[side], 1e-30);
            for (int other = last[vertex[side / 2 * 3 + corner]], n = 0; other >= 0 && n < MOST_NEIGHBOURS;
                 other = next[other], n++) {
                const Vec3 face = patches_face_vector(patches, (size_t)other / 3);
                const double facing = vec3_dot(face, normal), area = vec3_length(face);
                const int neighbour = other / 3 * 2 + (facing < 0);
                if (fabs(facing) > 0.75 * area)
                    mean_add(&mean, solver->arriving[neighbour], area * solver->open[neighbour]);
            }
            radiosity->at_corners[3 * side + corner] = mean_value(&mean);
        }
    }
    for (size_t i = 0; i < instance_count; i++)
        radiosity->by_instance[i] = mean_value(&instances[i]);
    free(instances);
    free(last);
    free(next);
    free(vertex);
}

bool radiosity_solve(Radiosity *radiosity, const FrameJob *job, Workers *workers, Error *error) {
    radiosity_free(radiosity);
    if (!patches_build(&radiosity->patches, job->snapshot, job->render->patch_size, workers->pool, error))
        return false;
    Solver solver = {&radiosity->patches, *job, workers, 2 * radiosity->patches.instances.count, MOST_RAYS};
    solver.job.guided = false;
    solver.job.beam_width = solver.job.beam_spread = 0;
    while (solver.rays > FEWEST_RAYS && solver.rays * solver.sides > RAY_BUDGET)
        solver.rays /= 2;
    solver.seen = memory_zeroed(solver.sides * solver.rays, sizeof *solver.seen);
    solver.open = memory_zeroed(solver.sides, sizeof *solver.open);
    Float3 **const columns[] = {&solver.direct, &solver.albedo, &solver.leaving, &solver.arriving};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        *columns[i] = memory_zeroed(solver.sides + 1, sizeof(Float3));

    pool_for(workers->pool, tasks_for(solver.sides, BATCH_SIZE / solver.rays), find_form_factors, &solver);
    pool_for(workers->pool, tasks_for(solver.sides, BATCH_SIZE / LIGHT_SAMPLES), find_direct_light, &solver);
    iterate(&solver);
    radiosity->at_corners = memory_zeroed(3 * solver.sides, sizeof(Float3));
    radiosity->by_instance = memory_zeroed(job->snapshot->appearances.count, sizeof(Float3));
    smooth(&solver, radiosity, job->snapshot->appearances.count);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        free(*columns[i]);
    free(solver.seen);
    free(solver.open);
    return true;
}

// A point's patch is found by a short ray from just behind it, which no neighbouring object can get in front
// of.
void radiosity_add(const Radiosity *radiosity, Batch *batch) {
    const Patches *patches = &radiosity->patches;
    const Gathering *gathering = &batch->gathering;
    batch->rays.count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (gathering->instance[i] == NO_HIT)
            continue;
        const Vec3 point = vec3_from_float(column_get(&gathering->point, i)),
                   normal = vec3_from_float(column_get(&gathering->normal, i));
        const double gap =
            patches->gaps[gathering->instance[i]] + 8 * gathering->clearance[i] + 1e-6 * vec3_length(point);
        batch->paths.sample[batch->rays.count] = (int32_t)i;
        add_ray(&batch->rays, vec3_add_scaled(point, normal, -gap), normal, 2 * gap, 0);
    }
    trace_closest(batch->tracer, &patches->world, &batch->rays, &batch->hits);
    for (size_t ray = 0; ray < batch->rays.count; ray++) {
        const size_t i = (size_t)batch->paths.sample[ray];
        Vec3 arriving = vec3_from_float(radiosity->by_instance[gathering->instance[i]]);
        if (batch->hits.instance[ray] != NO_HIT) {
            const Float3 *corners = &radiosity->at_corners[3 * (side_hit(patches, batch, ray) ^ 1)];
            const double u = batch->hits.u[ray], v = batch->hits.v[ray];
            arriving = vec3_add_scaled(vec3_add_scaled(vec3_scale(vec3_from_float(corners[0]), 1 - u - v),
                                                       vec3_from_float(corners[1]), u),
                                       vec3_from_float(corners[2]), v);
        }
        column_set(
            &batch->radiance, i,
            vec3_to_float(vec3_add(vec3_from_float(column_get(&batch->radiance, i)),
                                   vec3_mul(arriving, vec3_from_float(column_get(&gathering->weight, i))))));
    }
}

void radiosity_free(Radiosity *radiosity) {
    patches_free(&radiosity->patches);
    free(radiosity->at_corners);
    free(radiosity->by_instance);
    *radiosity = (Radiosity){0};
}
