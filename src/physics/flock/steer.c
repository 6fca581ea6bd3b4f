// What each boid wants. Its urges are accelerations in proportion to its cruising speed, so that a flock
// looks the same at any scale. Keeping clear of obstacles comes first, and the other urges share what agility
// is left.
#include "math/noise.h"
#include "physics/flock/flock.h"

// In a crush a boid heeds only a sample of this many, so that its cost stays bounded.
enum { MOST_HEEDED = 600 };

typedef struct Steering {
    Flock *flock;
    const FlockParams *params;
    const Tick *tick;
    Forces forces;
    Vec3 target;
    double sight, range, agility;
    float view_cosine;
} Steering;

static Vec3 limit(Vec3 vector, double most) {
    const double length = vec3_length(vector);
    return length > most ? vec3_scale(vector, most / length) : vector;
}

typedef struct Company {
    Float3 offset, velocity, crowding;
    int count;
} Company;

static inline void heed(const Steering *steering, Company *company, Float3 gap, float squared, Float3 heading,
                        uint32_t other) {
    const float distance = sqrtf(squared), spacing = (float)steering->params->spacing;
    if (distance < spacing) {
        const float push = (1 - distance / spacing) / distance;
        company->crowding = (Float3){company->crowding.x - gap.x * push, company->crowding.y - gap.y * push,
                                     company->crowding.z - gap.z * push};
    }
    if (gap.x * heading.x + gap.y * heading.y + gap.z * heading.z < steering->view_cosine * distance)
        return;
    const Float3 velocity = steering->flock->sorted_velocities[other];
    company->offset =
        (Float3){company->offset.x + gap.x, company->offset.y + gap.y, company->offset.z + gap.z};
    company->velocity = (Float3){company->velocity.x + velocity.x, company->velocity.y + velocity.y,
                                 company->velocity.z + velocity.z};
    company->count++;
}

static Company look_around(const Steering *steering, Float3 position, Float3 heading) {
    const Neighbours *grid = &steering->flock->neighbours;
    const float sight_squared = (float)(steering->sight * steering->sight);
    NeighbourRun runs[NEIGHBOUR_RUNS];
    const int run_count = neighbours_runs(grid, position, runs);
    uint32_t total = 0;
    for (int r = 0; r < run_count; r++)
        total += runs[r].end - runs[r].first;
    // Those in sight are listed without a branch, since it is a toss-up for each.
    uint32_t seen[MOST_HEEDED + NEIGHBOUR_RUNS + 1] = {0}, count = 0;
    for (int r = 0; r < run_count; r++) {
        for (uint32_t k = runs[r].first; k < runs[r].end; k += total / MOST_HEEDED + 1) {
            const Float3 other = grid->points.items[k],
                         gap = {other.x - position.x, other.y - position.y, other.z - position.z};
            const float squared = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
            seen[count] = k;
            count += (uint32_t)(squared < sight_squared) & (uint32_t)(squared > 0);
        }
    }
    Company company = {0};
    for (uint32_t i = 0; i < count; i++) {
        const Float3 other = grid->points.items[seen[i]],
                     gap = {other.x - position.x, other.y - position.y, other.z - position.z};
        heed(steering, &company, gap, gap.x * gap.x + gap.y * gap.y + gap.z * gap.z, heading, seen[i]);
    }
    return company;
}

static Vec3 social_urge(const Steering *steering, Float3 position, Vec3 velocity) {
    const FlockParams *params = steering->params;
    const Company company = look_around(steering, position, vec3_to_float(vec3_normalize(velocity)));
    Vec3 urge = vec3_scale(vec3_from_float(company.crowding), 8 * params->speed * params->separation);
    if (!company.count)
        return urge;
    urge = vec3_add_scaled(urge, vec3_from_float(company.offset),
                           0.8 * params->speed * params->cohesion / (steering->sight * company.count));
    const Vec3 mismatch =
        vec3_add_scaled(vec3_scale(velocity, -1), vec3_from_float(company.velocity), 1.0 / company.count);
    return vec3_add_scaled(urge, mismatch, 3 * params->alignment);
}

// Turns towards a direction, and leaves the speed alone.
static Vec3 turn_towards(Vec3 direction, Vec3 heading) {
    const double along = vec3_dot(direction, heading);
    const Vec3 across = vec3_add_scaled(direction, heading, -along);
    if (along >= 0)
        return across;
    return vec3_dot(across, across) > 0 ? vec3_normalize(across) : vec3_perpendicular(heading);
}

static Vec3 own_urge(const Steering *steering, uint32_t boid, Vec3 position, Vec3 velocity) {
    const FlockParams *params = steering->params;
    const Vec3 heading = vec3_normalize(velocity), to_target = vec3_sub(steering->target, position);
    const double straying = scalar_clamp(vec3_length(to_target) / steering->range - 1, 0, 1);
    Vec3 urge = vec3_scale(turn_towards(vec3_normalize(to_target), heading),
                           1.2 * params->speed * params->seek * straying),
         whim;
    noise_gradient((Vec3){0.7 * steering->tick->time, 0.37, 0.71}, (uint32_t)steering->flock->seed + boid,
                   &whim);
    urge = vec3_add_scaled(urge, whim, params->speed * params->wander);
    for (size_t i = 0; i < params->flee.count; i++) {
        const Threat *threat = (const Threat *)params->flee.items + i;
        const Prop *prop = steering->flock->threats[i];
        const Vec3 away = vec3_sub(position, prop ? prop->frame.after.origin : threat->position.point);
        const double fear = scalar_max(1 - vec3_length(away) / threat->radius, 0);
        urge =
            vec3_add_scaled(urge, turn_towards(vec3_normalize(away), heading), 4 * steering->agility * fear);
    }
    return urge;
}

// Local rules alone round a flock off like a drop. Real ones are thin, uneven sheets. So neighbours share
// slow currents as large as the flock: one turns them, one hurries or slows them, and one folds their sheet.
static Vec3 billowing(const Steering *steering, Vec3 position, Vec3 velocity) {
    const FlockParams *params = steering->params;
    if (params->billow == 0)
        return vec3_all(0);
    const double size = scalar_max(2.8 * steering->flock->start_radius, 3 * params->speed);
    const uint32_t seed = (uint32_t)(steering->flock->seed >> 32);
    const Vec3 offset = vec3_scale(vec3_sub(position, steering->target), 1 / size),
               heading = vec3_normalize(velocity);
    const double drift = 0.3 * steering->tick->time + 0.41;
    Vec3 current;
    const double haste = noise_gradient(vec3_add(offset, (Vec3){drift, 0.37, -drift}), seed, &current);
    const double height =
        noise_gradient((Vec3){0.8 * offset.x + 0.3, drift, 0.8 * offset.z + 0.6}, seed + 1, NULL);
    Vec3 urge = vec3_scale(turn_towards(current, heading), 0.4);
    urge = vec3_add_scaled(urge, heading, 2.5 * haste);
    urge.y += 3 * params->climb * scalar_clamp(5 * (0.8 * height - offset.y), -1, 1);
    return vec3_scale(urge, params->speed * params->billow);
}

static Vec3 avoidance(const Steering *steering, Vec3 position, Vec3 velocity, ColliderList *near) {
    const FlockParams *params = steering->params;
    if (params->foresight == 0 || !steering->tick->colliders->count)
        return vec3_all(0);
    const Sweep ahead = {position, vec3_add_scaled(position, velocity, params->foresight), 1, 1,
                         params->radius + params->spacing / 2};
    colliders_near(steering->tick->colliders,
                   box_widen(bounds_include((Bounds){position, position}, ahead.to), ahead.radius), near);
    Vec3 urge = {0};
    for (size_t i = 0; i < near->count; i++) {
        Touch touch;
        if (!collider_sweep(near->items[i], &ahead, &touch))
            continue;
        const double room = scalar_max(vec3_distance(touch.point, position) - ahead.radius, 0);
        const double urgency = 1 - scalar_min(room / (vec3_distance(ahead.to, position) + 1e-30), 1);
        urge = vec3_add_scaled(urge, turn_towards(touch.normal, vec3_normalize(velocity)),
                               1.5 * steering->agility * urgency);
    }
    return urge;
}

// Over the time until its next decision.
static Vec3 outside_push(const Steering *steering, Vec3 position, Vec3 velocity) {
    if (!steering->forces.count)
        return vec3_all(0);
    const double span = steering->tick->step * (double)steering->flock->ticks_per_decision;
    Mote mote = {position, velocity, steering->params->mass, 1};
    mote_set_radius(&mote, steering->params->radius);
    Push push;
    forces_evaluate(&steering->forces, &mote, 1, &push);
    return vec3_scale(push_change(&push, span), 1 / span);
}

static void steer_some(void *context, size_t task, int worker) {
    const Steering *steering = context;
    const FlockParams *params = steering->params;
    Flock *flock = steering->flock;
    const double span = steering->tick->step * (double)flock->ticks_per_decision;
    for (size_t place = task * BOIDS_PER_TASK; place < (task + 1) * BOIDS_PER_TASK && place < flock->count;
         place++) {
        const uint32_t index = flock->neighbours.order.items[place];
        const Vec3 position = vec3_from_float(flock->positions[index]),
                   velocity = vec3_from_float(flock->sorted_velocities[place]);
        const Vec3 dodge =
            limit(avoidance(steering, position, velocity, &flock->near.items[worker]), steering->agility);
        Vec3 urge = vec3_add(social_urge(steering, flock->positions[index], velocity),
                             own_urge(steering, index, position, velocity));
        urge = vec3_add(urge, billowing(steering, position, velocity));
        urge.y -= 2 * (1 - params->climb) * velocity.y;
        urge = vec3_add(dodge, limit(urge, steering->agility - 0.8 * vec3_length(dodge)));
        urge = vec3_add_scaled(urge, vec3_normalize(velocity),
                               scalar_min(4, 1 / span) * (params->speed - vec3_length(velocity)));
        urge = vec3_add(urge, outside_push(steering, position, velocity));
        if (params->climb == 0)
            urge.y = -velocity.y / span;
        flock->boids[index].steering = vec3_to_float(limit(urge, 1e15));
    }
}

void flock_steer(Flock *flock, const Tick *tick) {
    const FlockParams *params = tick->values;
    Steering steering = {flock,
                         params,
                         tick,
                         *tick->forces,
                         .target = flock->target                   ? flock->target->frame.after.origin
                                   : isnan(params->target.point.x) ? flock->home->frame.after.origin
                                                                   : params->target.point,
                         .sight = scalar_max(scalar_or(params->sight, 2 * params->spacing), params->spacing),
                         .range = scalar_or(params->range, 2 * flock->start_radius),
                         .agility = scalar_or(params->agility, 4 * params->speed),
                         .view_cosine = (float)scalar_cos(scalar_radians(params->view / 2))};
    steering.forces.gravity = vec3_all(0);
    neighbours_build(&flock->neighbours, flock->positions, flock->count, steering.sight, tick->pool);
    for (size_t place = 0; place < flock->count; place++)
        flock->sorted_velocities[place] = flock->boids[flock->neighbours.order.items[place]].velocity;
    pool_for(tick->pool, flock->reactions.count, steer_some, &steering);
}
