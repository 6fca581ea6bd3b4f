#include "physics/springs/network.h"

enum { MOST_NEWTON_STEPS = 8, MOST_CG_STEPS = 500 };

// How a spring's impulse over the span answers a change in the relative velocity of its ends.
typedef struct LinkSlope {
    Vec3 direction;
    double along, across;
} LinkSlope;

void network_free(Network *network) {
    free(network->motes);
    free(network->inverse_masses);
    free(network->pinned);
    free(network->links);
    free(network->vectors.items);
    free(network->slopes.items);
}

// The pull on the first end.
static double link_tension(const Link *link, const Mote *motes, Vec3 *direction, double *length) {
    const Mote *a = &motes[link->ends[0]], *b = &motes[link->ends[1]];
    const Vec3 between = vec3_sub(b->position, a->position);
    *length = vec3_length(between);
    *direction = vec3_scale(between, *length > 0 ? 1 / *length : 0);
    return link->stiffness * (*length - link->length) +
           link->damping * vec3_dot(vec3_sub(b->velocity, a->velocity), *direction);
}

static void hold_pins(const void *context, const Mote *motes, Push *pushes) {
    (void)motes;
    const Network *network = context;
    for (size_t i = 0; i < network->count; i++)
        if (network->pinned[i])
            pushes[i] = (Push){0};
}

static void add_springs(const void *context, const Mote *motes, Push *pushes) {
    const Network *network = context;
    hold_pins(network, motes, pushes);
    for (const Link *link = network->links; link < network->links + network->link_count; link++) {
        Vec3 direction;
        double length;
        const double tension = link_tension(link, motes, &direction, &length);
        for (int end = 0; end < 2; end++) {
            Push *push = &pushes[link->ends[end]];
            push->acceleration =
                vec3_add_scaled(push->acceleration, direction,
                                (end ? -tension : tension) * network->inverse_masses[link->ends[end]]);
        }
    }
}

System network_system(const Network *network, const Forces *forces, bool with_springs, Pool *pool) {
    return (System){network->motes, network->count, forces, with_springs ? add_springs : hold_pins,
                    network,        .pool = pool};
}

// Gershgorin's circles bound the highest frequency and the fastest decay by sums at each mass.
double network_stable_span(Network *network) {
    Vec3 *sums = ARRAY_RESERVE(network->vectors, network->count);
    for (size_t i = 0; i < network->count; i++)
        sums[i] = vec3_all(0);
    for (const Link *link = network->links; link < network->links + network->link_count; link++)
        for (int end = 0; end < 2; end++)
            sums[link->ends[end]] =
                vec3_add(sums[link->ends[end]], (Vec3){link->stiffness, link->damping, 0});
    double fastest = 0;
    for (size_t i = 0; i < network->count; i++) {
        const double scale = 2 * network->inverse_masses[i];
        fastest = scalar_max(fastest, sqrt(scale * sums[i].x) + scale * sums[i].y);
    }
    return fastest > 0 ? 1 / fastest : INFINITY;
}

// The linear system of one Newton step, for the change in each velocity. It is never stored as a matrix.
typedef struct Solve {
    Network *network;
    const Push *outside;
    double span;
    Vec3 *start, *free_velocity;
    Vec3 *change, *residual, *search, *product, *diagonal;
} Solve;

static double inertia(const Solve *solve, size_t i) {
    const double inverse_mass = solve->network->inverse_masses[i];
    return inverse_mass > 0 ? (1 + solve->span * solve->outside[i].damping) / inverse_mass : 1;
}

static void multiply(const Solve *solve) {
    const Network *network = solve->network;
    for (size_t i = 0; i < network->count; i++)
        solve->product[i] = vec3_scale(solve->search[i], inertia(solve, i));
    for (size_t k = 0; k < network->link_count; k++) {
        const uint32_t *ends = network->links[k].ends;
        const LinkSlope *slope = &network->slopes.items[k];
        const Vec3 relative = vec3_sub(solve->search[ends[0]], solve->search[ends[1]]);
        const Vec3 impulse =
            vec3_add_scaled(vec3_scale(relative, slope->across), slope->direction,
                            (slope->along - slope->across) * vec3_dot(relative, slope->direction));
        solve->product[ends[0]] = vec3_add(solve->product[ends[0]], impulse);
        solve->product[ends[1]] = vec3_sub(solve->product[ends[1]], impulse);
    }
}

// Leaves the impulse that each mass lacks in `residual`, and the inverse of the system's diagonal in
// `diagonal`. A squeezed spring gets no sideways term, which would make the system indefinite.
static void linearize(const Solve *solve) {
    Network *network = solve->network;
    const double span = solve->span;
    for (size_t i = 0; i < network->count; i++) {
        solve->residual[i] =
            vec3_scale(vec3_sub(solve->free_velocity[i], network->motes[i].velocity), inertia(solve, i));
        solve->diagonal[i] = vec3_all(inertia(solve, i));
    }
    for (size_t k = 0; k < network->link_count; k++) {
        const Link *link = &network->links[k];
        LinkSlope *slope = &network->slopes.items[k];
        double length;
        const double impulse = span * link_tension(link, network->motes, &slope->direction, &length);
        slope->along = span * (span * link->stiffness + link->damping);
        slope->across =
            span * span * link->stiffness * (length > link->length ? 1 - link->length / length : 0);
        const Vec3 diagonal =
            vec3_add_scaled(vec3_all(slope->across), vec3_mul(slope->direction, slope->direction),
                            slope->along - slope->across);
        for (int end = 0; end < 2; end++) {
            const uint32_t i = link->ends[end];
            solve->residual[i] =
                vec3_add_scaled(solve->residual[i], slope->direction, end ? -impulse : impulse);
            solve->diagonal[i] = vec3_add(solve->diagonal[i], diagonal);
        }
    }
    for (size_t i = 0; i < network->count; i++) {
        const Vec3 d = solve->diagonal[i];
        solve->diagonal[i] = network->inverse_masses[i] > 0 ? vec3_div(vec3_all(1), d) : vec3_all(0);
    }
}

static double residual_size(const Solve *solve) {
    double sum = 0;
    for (size_t i = 0; i < solve->network->count; i++)
        sum += vec3_dot(solve->residual[i], vec3_mul(solve->residual[i], solve->diagonal[i]));
    return sum;
}

// Preconditioned by the diagonal, whose zeros keep pinned masses out.
static void conjugate_gradients(const Solve *solve, double size) {
    const size_t count = solve->network->count;
    const double enough = 1e-12 * size;
    for (size_t i = 0; i < count; i++) {
        solve->change[i] = vec3_all(0);
        solve->search[i] = vec3_mul(solve->residual[i], solve->diagonal[i]);
    }
    for (int step = 0; step < MOST_CG_STEPS && size > enough; step++) {
        multiply(solve);
        double curvature = 0;
        for (size_t i = 0; i < count; i++)
            curvature += vec3_dot(solve->search[i], solve->product[i]);
        if (!(curvature > 0))
            return;
        for (size_t i = 0; i < count; i++) {
            solve->change[i] = vec3_add_scaled(solve->change[i], solve->search[i], size / curvature);
            solve->residual[i] = vec3_add_scaled(solve->residual[i], solve->product[i], -size / curvature);
        }
        const double previous = size;
        size = residual_size(solve);
        for (size_t i = 0; i < count; i++)
            solve->search[i] = vec3_add_scaled(vec3_mul(solve->residual[i], solve->diagonal[i]),
                                               solve->search[i], size / previous);
    }
}

void network_implicit(Network *network, const Push *outside, double span) {
    const size_t count = network->count;
    Vec3 *memory = ARRAY_RESERVE(network->vectors, 7 * count);
    ARRAY_RESERVE(network->slopes, network->link_count);
    const Solve solve = {network,
                         outside,
                         span,
                         memory,
                         memory + count,
                         memory + 2 * count,
                         memory + 3 * count,
                         memory + 4 * count,
                         memory + 5 * count,
                         memory + 6 * count};
    for (size_t i = 0; i < count; i++) {
        Mote *mote = &network->motes[i];
        solve.start[i] = mote->position;
        solve.free_velocity[i] = vec3_add(mote->velocity, push_change(&outside[i], span));
        mote->position = vec3_add_scaled(mote->position, mote->velocity, span);
    }
    double enough = 0;
    for (int step = 0; step < MOST_NEWTON_STEPS; step++) {
        linearize(&solve);
        const double size = residual_size(&solve);
        if (!(size > enough))
            break;
        enough = step ? enough : 1e-8 * size;
        conjugate_gradients(&solve, size);
        for (size_t i = 0; i < count; i++) {
            Mote *mote = &network->motes[i];
            mote->velocity = vec3_add(mote->velocity, solve.change[i]);
            mote->position = vec3_add_scaled(solve.start[i], mote->velocity, span);
        }
    }
}

static void relax_link(Network *network, const Link *link, double span) {
    const double give = network->inverse_masses[link->ends[0]] + network->inverse_masses[link->ends[1]];
    Vec3 direction;
    double length;
    link_tension(link, network->motes, &direction, &length);
    for (int end = 0; give > 0 && end < 2; end++) {
        Mote *mote = &network->motes[link->ends[end]];
        const double move =
            (end ? -1 : 1) * (length - link->length) * network->inverse_masses[link->ends[end]] / give;
        mote->position = vec3_add_scaled(mote->position, direction, move);
        mote->velocity = vec3_add_scaled(mote->velocity, direction, move / span);
    }
}

void network_relax(Network *network, int rounds, double span) {
    for (int round = 0; round < rounds; round++)
        for (size_t k = 0; k < network->link_count; k++)
            relax_link(network, &network->links[round % 2 ? network->link_count - 1 - k : k], span);
}
