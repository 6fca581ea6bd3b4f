#include "render/portal_lanes.h"

#include "math/random.h"

// The first scouts only tell a room from open country. The rest are at most a share of the frame's samples.
enum { FIRST_SCOUTS = 256, MOST_PARTIES = 16, SAMPLES_PER_SCOUT = 64 };
// After these, roulette would have gone another way with a portal.
enum { JUDGED_BOUNCES = 2 };
enum { FACE_CELLS = PORTAL_CELLS * PORTAL_CELLS, CELL_COUNT = 6 * FACE_CELLS };
// If more paths than this end after one bounce, the BSDF's own samples find the sky well enough.
static const double OPEN_SHARE = 0.25;
// This share of the bounces may lie beyond each face, since some are outdoors. The margin is a share of the
// size.
static const double STRAY_SHARE = 0.03, MARGIN = 0.01;
// A portal is used if it leaves the samples of bounced light at most this large, which is about what it
// leaves of their variance.
static const double WORTHWHILE = 0.8;

static Integrator *const PATH_TRACERS[] = ISA_VERSIONS(path_trace);

// A party of scouts is one batch.
typedef struct Scouting {
    FrameJob job;
    Workers *workers;
    size_t party_count, party_size;
    Sightings parties[MOST_PARTIES];
} Scouting;

static float light_of(const Batch *batch, int32_t sample) {
    const float light = batch_luminance(column_get(&batch->radiance, (size_t)sample));
    return light < 1e15F ? light : 0;
}

void portal_settle_sightings(const Batch *batch) {
    Sightings *sightings = batch->sightings;
    for (; sightings->settled < sightings->count; sightings->settled++)
        sightings->items[sightings->settled].before =
            light_of(batch, sightings->items[sightings->settled].sample);
}

static void link_sightings(const Batch *batch, const Sightings *sightings) {
    size_t nexts[BATCH_SIZE] = {0};
    for (size_t i = sightings->count; i-- > 0;) {
        Sighting *own = &sightings->items[i];
        own->next = nexts[own->sample];
        own->total = fmaxf(light_of(batch, own->sample) - own->before, 0);
        own->gain = own->next ? fmaxf(sightings->items[own->next].before - own->before, 0) : own->total;
        nexts[own->sample] = i;
    }
}

static void send_party(void *context, size_t party, int worker) {
    Scouting *scouting = context;
    const ImageSettings *image = scouting->job.image;
    Batch *batch = workers_batch(scouting->workers, worker);
    Random random = {party};
    for (batch->count = 0; batch->count < scouting->party_size; batch->count++) {
        batch->x[batch->count] = (int32_t)random_below(&random, (uint32_t)image->width);
        batch->y[batch->count] = (int32_t)random_below(&random, (uint32_t)image->height);
        batch->index[batch->count] = (int32_t)(party * BATCH_SIZE + batch->count);
    }
    batch->sightings = &scouting->parties[party];
    batch->sightings->count = batch->sightings->settled = 0;
    PATH_TRACERS[scouting->workers->isa](&scouting->job, batch);
    link_sightings(batch, batch->sightings);
    batch->sightings = NULL;
    batch->count = 0;
}

static bool is_indoors(Scouting *scouting) {
    scouting->party_size = FIRST_SCOUTS;
    send_party(scouting, 0, 0);
    const Sightings *party = &scouting->parties[0];
    bool seen[FIRST_SCOUTS] = {0};
    int paths = 0, short_paths = 0;
    for (const Sighting *own = party->items; own < party->items + party->count; own++) {
        paths += !seen[own->sample];
        short_paths += !seen[own->sample] && !own->next;
        seen[own->sample] = true;
    }
    return short_paths < OPEN_SHARE * paths;
}

// Four times the angle of a wall's normal is the same for all walls of a square room.
static void align_with_walls(Portal *portal, const Sightings *sightings) {
    Vec2 sum = {0, 0};
    for (size_t i = 0; i < sightings->count; i++) {
        const Float3 normal = sightings->items[i].normal;
        const Vec2 twice = {normal.x * normal.x - normal.z * normal.z, 2 * normal.x * normal.z};
        sum = (Vec2){sum.x + twice.x * twice.x - twice.y * twice.y, sum.y + 2 * twice.x * twice.y};
    }
    const double angle = scalar_atan2(sum.y, sum.x) / 4;
    portal->cosine = (float)scalar_cos(angle);
    portal->sine = (float)scalar_sin(angle);
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

// Returns whether the box has an inside. A path's last bounce is left out, as most of those outdoors are.
static bool fit_box(Portal *portal, const Sightings *sightings) {
    enum { MOST_POINTS = 4096 };
    align_with_walls(portal, sightings);
    const Vec3 axes[3] = {{portal->cosine, 0, portal->sine}, {0, 1, 0}, {-portal->sine, 0, portal->cosine}};
    Vec3 center = {0};
    float halves[3], places[MOST_POINTS];
    for (int axis = 0; axis < 3; axis++) {
        size_t count = 0;
        for (size_t i = 0; i < sightings->count; i += sightings->count / MOST_POINTS + 1)
            if (sightings->items[i].next)
                places[count++] = (float)vec3_dot(axes[axis], vec3_from_float(sightings->items[i].origin));
        if (!count)
            return false;
        qsort(places, count, sizeof *places, compare_floats);
        const size_t strays = (size_t)(STRAY_SHARE * (double)count);
        const double low = places[strays], high = places[count - 1 - strays];
        if (!(high - low > 1e-9 && high - low < 1e9))
            return false;
        center = vec3_add_scaled(center, axes[axis], (low + high) / 2);
        halves[axis] = (float)((0.5 + MARGIN) * (high - low));
    }
    portal->center = vec3_to_float(center);
    portal->half_size = (Float3){halves[0], halves[1], halves[2]};
    return true;
}

// Of the light that rays brought from a cell.
typedef struct Tally {
    double rays, light, squares;
} Tally;

// A cell is credited with all the light from beyond it, but with only the direct light of a surface inside.
static void tally_party(const Portal *portal, const Sightings *party, Tally tallies[CELL_COUNT]) {
    for (const Sighting *own = party->items; own < party->items + party->count; own++) {
        const PortalExit exit = portal_exit(portal, v3_splat(own->origin), v3_splat(own->direction));
        if (!exit.inside[0])
            continue;
        const bool leaves =
            !own->next ||
            v3_largest(v3_abs(portal_place(portal, v3_splat(party->items[own->next].origin))))[0] > 1;
        const double light = leaves ? own->total : own->gain;
        Tally *tally = &tallies[exit.cell[0]];
        *tally = (Tally){tally->rays + 1, tally->light + light, tally->squares + light * light};
    }
}

// The cells around count too, so that chance leaves no holes in a window. Light that all rays found counts in
// full, and that of one lucky ray hardly at all.
static double cell_weight(const Tally tallies[CELL_COUNT], int cell) {
    const int column = cell % PORTAL_CELLS, row = cell / PORTAL_CELLS % PORTAL_CELLS;
    Tally sum = {0};
    for (int dy = row ? -1 : 0; dy <= 1 && row + dy < PORTAL_CELLS; dy++) {
        for (int dx = column ? -1 : 0; dx <= 1 && column + dx < PORTAL_CELLS; dx++) {
            const Tally *near = &tallies[cell + dy * PORTAL_CELLS + dx];
            const double share = (dx ? 1 : 2) * (dy ? 1 : 2);
            sum = (Tally){sum.rays + share * near->rays, sum.light + share * near->light,
                          sum.squares + share * near->squares};
        }
    }
    return sum.squares > 0 ? sum.light * (sum.light * sum.light / (sum.rays * sum.squares)) : 0;
}

static void find_focuses(Portal *portal, const float chances[CELL_COUNT]) {
    for (int face = 0; face < 6; face++) {
        Vec3 sum = {0};
        double chance = 0;
        for (int cell = face * FACE_CELLS; cell < (face + 1) * FACE_CELLS; cell++) {
            const Floats3 middle = portal_point(portal, vsplat_int(cell / PORTAL_CELLS), vsplat(0.5F),
                                                vsplat_int(cell % PORTAL_CELLS), vsplat(0.5F));
            sum = vec3_add_scaled(sum, vec3_from_float(v3_lane(middle, 0)), chances[cell]);
            chance += chances[cell];
        }
        portal->face_chances[face] = (float)chance;
        portal->focuses[face] = vec3_to_float(vec3_scale(sum, chance > 0 ? 1 / chance : 0));
    }
}

static void weigh_cells(Portal *portal, const Tally tallies[CELL_COUNT]) {
    float *weights = portal->densities;
    for (int cell = 0; cell < CELL_COUNT; cell++)
        portal->columns.starts[cell + cell / PORTAL_CELLS] = weights[cell] =
            (float)cell_weight(tallies, cell);
    for (size_t row = 0; row < PORTAL_ROWS; row++)
        portal->rows.starts[row] =
            (float)choices_accumulate(&portal->columns, row * (PORTAL_CELLS + 1), PORTAL_CELLS);
    const double total = choices_accumulate(&portal->rows, 0, PORTAL_ROWS);
    for (int cell = 0; total > 0 && cell < CELL_COUNT; cell++)
        weights[cell] = (float)(weights[cell] / total);
    find_focuses(portal, weights);
    const Vec3 edges = vec3_scale(vec3_from_float(portal->half_size), 2.0 / PORTAL_CELLS);
    for (int cell = 0; cell < CELL_COUNT; cell++)
        portal->densities[cell] *=
            (float)(vec3_axis(edges, cell / (2 * FACE_CELLS)) / (edges.x * edges.y * edges.z));
}

// Adds up the bounced light (x), and the same times how much larger the portal would have made its samples
// (y).
static void replay_party(const Portal *portal, const Sightings *party, Vec2 *light) {
    double factors[BATCH_SIZE];
    int bounces[BATCH_SIZE] = {0};
    for (size_t i = 0; i < BATCH_SIZE; i++)
        factors[i] = 1;
    for (const Sighting *own = party->items; own < party->items + party->count; own++) {
        if (own->total == 0 || ++bounces[own->sample] > JUDGED_BOUNCES)
            continue;
        const Floats3 origin = v3_splat(own->origin);
        const double chance = own->matte ? portal_chance(portal, origin, v3_splat(own->normal))[0] : 0;
        factors[own->sample] *=
            own->pdf / scalar_lerp(own->pdf, portal_pdf(portal, origin, v3_splat(own->direction))[0], chance);
        light->x += own->gain;
        light->y += own->gain * factors[own->sample];
    }
}

// Half of the parties teach it and the others judge it. If it passes, it learns from those as well.
static bool learn(Portal *portal, const Scouting *scouting) {
    Tally *tallies = memory_zeroed(CELL_COUNT, sizeof *tallies);
    portal->densities = memory_zeroed(CELL_COUNT, sizeof *portal->densities);
    portal->rows = choices_create(PORTAL_ROWS + 1);
    portal->columns = choices_create((size_t)PORTAL_ROWS * (PORTAL_CELLS + 1));
    for (size_t party = 0; party < scouting->party_count; party += 2)
        tally_party(portal, &scouting->parties[party], tallies);
    weigh_cells(portal, tallies);
    Vec2 light = {0, 0};
    for (size_t party = 1; party < scouting->party_count; party += 2) {
        replay_party(portal, &scouting->parties[party], &light);
        tally_party(portal, &scouting->parties[party], tallies);
    }
    weigh_cells(portal, tallies);
    free(tallies);
    return light.y < WORTHWHILE * light.x;
}

bool portal_find(Portal *portal, const FrameJob *job, Workers *workers) {
    portal_free(portal);
    const double samples = (double)job->image->width * job->image->height * job->render->spp;
    Scouting scouting = {*job, workers,
                         (size_t)scalar_min(samples / (SAMPLES_PER_SCOUT * BATCH_SIZE), MOST_PARTIES)};
    if (scouting.party_count < 2 || job->render->integrator != INTEGRATOR_PATH || job->bsdf_favor != 1 ||
        !job->snapshot->lights.distant.count)
        return false;
    scouting.job.guided = false;
    scouting.job.seed = (uint32_t)hash_mix(job->seed);
    scouting.job.sample_bits = sample_bits_for(MOST_PARTIES * BATCH_SIZE);
    bool found = is_indoors(&scouting);
    if (found) {
        scouting.party_size = BATCH_SIZE;
        pool_for(workers->pool, scouting.party_count, send_party, &scouting);
        found = fit_box(portal, &scouting.parties[0]) && learn(portal, &scouting);
    }
    for (size_t party = 0; party < scouting.party_count; party++)
        free(scouting.parties[party].items);
    return found;
}

void portal_free(Portal *portal) {
    choices_free(&portal->rows);
    choices_free(&portal->columns);
    free(portal->densities);
    *portal = (Portal){0};
}
