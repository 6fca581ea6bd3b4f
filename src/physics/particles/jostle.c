// Particles against each other. Pairs are found in parallel and solved in order, with equal and opposite
// impulses.
#include "physics/particles/swarm.h"

enum { POINTS_PER_TASK = 1024, MOST_PARTNERS = 32, ROUNDS = 4 };
// Pairs are sought as far as particles move relative to the mean in a tick, up to this many of the largest
// radius.
static const double MOST_LOOKAHEAD = 6;

typedef struct Pairing {
    Swarm *swarm;
    Particle *particles;
    const Species *species;
    const Tick *tick;
} Pairing;

// From the second to the first: at the start of the tick, and how that changes in it.
typedef struct Approach {
    Vec3 from, move;
    double reach;
} Approach;

static inline Approach approach_of(const Particle *a, const Particle *b) {
    const Vec3 from = vec3_sub(vec3_from_float(a->previous), vec3_from_float(b->previous));
    return (Approach){from,
                      vec3_sub(vec3_sub(vec3_from_float(a->position), vec3_from_float(b->position)), from),
                      (double)a->radius + b->radius};
}

static inline bool comes_near(const Approach *approach) {
    const double share = scalar_clamp(
        -vec3_dot(approach->from, approach->move) / vec3_dot(approach->move, approach->move), 0, 1);
    const Vec3 nearest = vec3_add_scaled(approach->from, approach->move, share);
    return vec3_dot(nearest, nearest) < 1.2 * approach->reach * approach->reach;
}

static void find_pairs(void *context, size_t task, int worker) {
    (void)worker;
    const Pairing *pairing = context;
    const Neighbours *grid = &pairing->swarm->neighbours;
    const uint32_t *living = pairing->swarm->living.items;
    Outcome *outcome = &pairing->swarm->outcomes.items[task];
    for (uint32_t place = (uint32_t)task * POINTS_PER_TASK;
         place < (task + 1) * POINTS_PER_TASK && place < grid->order.count; place++) {
        const uint32_t own = living[grid->order.items[place]];
        NeighbourRun runs[NEIGHBOUR_RUNS];
        const int run_count = neighbours_runs(grid, grid->points.items[place], runs);
        int partners = 0;
        for (int r = 0; r < run_count; r++) {
            for (uint32_t k = runs[r].first > place ? runs[r].first : place + 1;
                 k < runs[r].end && partners < MOST_PARTNERS; k++) {
                const uint32_t other = living[grid->order.items[k]];
                const Approach approach = approach_of(&pairing->particles[own], &pairing->particles[other]);
                if (!comes_near(&approach))
                    continue;
                ARRAY_PUSH(outcome->pairs, own);
                ARRAY_PUSH(outcome->pairs, other);
                partners++;
            }
        }
    }
}

static void nudge(Float3 *value, Vec3 change, double share) {
    *value = vec3_to_float(vec3_add_scaled(vec3_from_float(*value), change, share));
}

static void solve_pair(const Pairing *pairing, Particle *a, Particle *b) {
    const Approach approach = approach_of(a, b);
    const double along = vec3_dot(approach.from, approach.move),
                 squared = vec3_dot(approach.move, approach.move);
    const double outside = vec3_dot(approach.from, approach.from) - approach.reach * approach.reach;
    const double discriminant = along * along - squared * outside;
    if (outside > 0 && (along >= 0 || discriminant <= 0))
        return;
    const double share = outside > 0 ? outside / (sqrt(discriminant) - along) : 0;
    Vec3 normal = vec3_normalize(vec3_add_scaled(approach.from, approach.move, share));
    if (vec3_dot(normal, normal) == 0) {
        Random random = {hash_combine(a->id, b->id)};
        normal = random_direction(&random);
    }
    const double depth = approach.reach - vec3_dot(vec3_add(approach.from, approach.move), normal);
    if (share > 1 || depth <= 0)
        return;

    const Species *species = pairing->species;
    const double step = pairing->tick->step;
    const double mass_a = particle_mass(pairing->swarm, species, a),
                 mass_b = particle_mass(pairing->swarm, species, b);
    const Vec3 relative = vec3_sub(vec3_from_float(a->velocity), vec3_from_float(b->velocity));
    const double closing = scalar_max(-vec3_dot(relative, normal), 0);
    const double restitution =
        closing > 4 * vec3_length(pairing->tick->forces->gravity) * step ? species->restitution : 0;
    const Vec3 slip = vec3_across(relative, normal);
    const double grip =
        scalar_min(species->friction * (1 + restitution) * closing / (vec3_length(slip) + 1e-30), 1);
    const Vec3 change = vec3_add_scaled(vec3_scale(normal, (1 + restitution) * closing), slip, -grip);
    const double rest = (1 - share) * step;
    const Vec3 move =
        vec3_add_scaled(vec3_scale(normal, depth + restitution * closing * rest), slip, -grip * rest);
    const double share_a = mass_b / (mass_a + mass_b);
    nudge(&a->velocity, change, share_a);
    nudge(&b->velocity, change, share_a - 1);
    nudge(&a->position, move, share_a);
    nudge(&b->position, move, share_a - 1);
}

void swarm_jostle(Swarm *swarm, size_t kind, const Tick *tick) {
    Pairing pairing = {swarm, swarm->kinds[kind].particles.items, particles_species(tick->values, kind),
                       tick};
    double radius = 0;
    Bounds moves = bounds_empty();
    swarm->points.count = swarm->living.count = 0;
    for (uint32_t i = 0; i < swarm->kinds[kind].particles.count; i++) {
        const Particle *particle = &pairing.particles[i];
        if (particle_death(particle) <= swarm->ended)
            continue;
        const Vec3 from = vec3_from_float(particle->previous), to = vec3_from_float(particle->position);
        ARRAY_PUSH(swarm->living, i);
        ARRAY_PUSH(swarm->points, vec3_to_float(vec3_lerp(from, to, 0.5)));
        radius = scalar_max(radius, particle->radius);
        moves = bounds_include(moves, vec3_sub(to, from));
    }
    if (radius == 0)
        return;
    const double reach =
        2.2 * radius + scalar_min(vec3_length(bounds_size(moves)) / 2, MOST_LOOKAHEAD * radius);
    neighbours_build(&swarm->neighbours, swarm->points.items, swarm->points.count, reach, tick->pool);
    const size_t tasks = (swarm->points.count + POINTS_PER_TASK - 1) / POINTS_PER_TASK;
    const Outcome *outcomes = swarm_outcomes(swarm, tasks);
    pool_for(tick->pool, tasks, find_pairs, &pairing);
    for (int round = 0; round < ROUNDS; round++)
        for (const Outcome *outcome = outcomes; outcome < outcomes + tasks; outcome++)
            for (size_t i = 0; i < outcome->pairs.count; i += 2)
                solve_pair(&pairing, &pairing.particles[outcome->pairs.items[i]],
                           &pairing.particles[outcome->pairs.items[i + 1]]);
}
