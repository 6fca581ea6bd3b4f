// A particle's tick: free flight, then the colliders, then whatever its children wait for.
#include "math/lanes.h"
#include "physics/force_type.h"
#include "physics/particles/swarm.h"

enum { PARTICLES_PER_TASK = 2048, MOST_COLLIDERS_TRIED_BY_ALL = 8 };
static const double ADAPTIVE_TOLERANCE = 1e-8;

// A box in the first three lanes.
typedef struct Guard {
    Floats min, max;
} Guard;

typedef struct Moving {
    Swarm *swarm;
    size_t kind_index;
    Kind *kind;
    const Species *species;
    const Tick *tick;
    Forces forces; // with the species' own gravity and drag
    bool plain;    // they come to the two below, for every particle and everywhere
    Vec3 pull;
    double drag;
    bool has_children;
    double began;
    size_t per_task;
    ColliderList all;                          // if there are few
    int trail_slot;                            // that this tick fills, or -1
    Guard guards[MOST_COLLIDERS_TRIED_BY_ALL]; // together they hold all the colliders
    size_t guard_count;
} Moving;

Outcome *swarm_outcomes(Swarm *swarm, size_t count) {
    while (swarm->outcomes.count < count)
        ARRAY_PUSH(swarm->outcomes, (Outcome){0});
    for (Outcome *outcome = swarm->outcomes.items; outcome < swarm->outcomes.items + count; outcome++) {
        outcome->events.count = outcome->reactions.count = outcome->pairs.count = outcome->spent = 0;
        outcome->failed = false;
    }
    return swarm->outcomes.items;
}

static Event event_at(const Moving *moving, const Particle *particle, double time, size_t kind) {
    const Tick *tick = moving->tick;
    return (Event){particle_position(particle, tick->time, tick->step, (time - tick->time) / tick->step),
                   vec3_from_float(particle->velocity), .time = time, .color = particle->color,
                   .kind = (uint32_t)kind};
}

static void shed_children(const Moving *moving, const Particle *particle, size_t kind, Outcome *outcome) {
    const Tick *tick = moving->tick;
    const double rate = particles_child(tick->values, kind)->count;
    Random random = swarm_random(moving->swarm, STREAM_CHILDREN, particle->id);
    const double phase = random_unit(&random), age = tick->time - particle->birth;
    const int64_t last = (int64_t)(phase + rate * scalar_min(age + tick->step, particle->life));
    for (int64_t n = (int64_t)(phase + rate * scalar_max(age, 0)) + 1; n <= last; n++)
        ARRAY_PUSH(outcome->events,
                   event_at(moving, particle, particle->birth + ((double)n - phase) / rate, kind));
}

// `blow` is NULL unless it struck something.
static void note_events(const Moving *moving, const Particle *particle, const Event *blow, Outcome *outcome) {
    const Tick *tick = moving->tick;
    for (size_t kind = moving->kind_index + 1; kind < moving->swarm->kind_count; kind++) {
        const ChildParams *child = particles_child(tick->values, kind);
        if (child->of + 1 != (int)moving->kind_index)
            continue;
        const bool dies = particle_death(particle) <= moving->swarm->ended;
        if (child->when == CHILD_ON_LIFE) {
            shed_children(moving, particle, kind, outcome);
        } else if (blow && (child->when == CHILD_ON_COLLISION || moving->species->die_on_collision)) {
            ARRAY_PUSH(outcome->events, *blow);
            outcome->events.items[outcome->events.count - 1].kind = (uint32_t)kind;
        } else if (child->when == CHILD_ON_DEATH && dies) {
            ARRAY_PUSH(outcome->events, event_at(moving, particle, particle_death(particle), kind));
        }
    }
}

// Returns whether it struck something, as against lying on it.
static bool collide(const Moving *moving, Particle *particle, Ball *ball, const ColliderList *near,
                    Outcome *outcome, Event *blow) {
    const Species *species = moving->species;
    const Tick *tick = moving->tick;
    ball->mass = particle_mass(moving->swarm, species, particle);
    ball->friction = species->friction;
    ball->restitution = species->restitution;
    const Vec3 free_end = ball->to, gain = vec3_sub(ball->late, ball->early);
    Bounce bounce;
    if (!ball_bounce(ball, near, tick->step, &outcome->reactions, &bounce))
        return false;
    const double time = tick->time + bounce.touch.share * tick->step;
    if (bounce.rests && isinf(particle->landed) && bounce.touch.normal.y > 0.5)
        particle->landed = (float)(time - particle->birth);
    const bool fatal = species->die_on_collision && bounce.speed > 0;
    if (time > particle_death(particle) ||
        !(fatal || (moving->has_children && bounce.speed > 4 * vec3_length(gain))))
        return false;
    *blow = (Event){vec3_add_scaled(bounce.touch.point, bounce.touch.normal, 1.01 * ball->radius), ball->late,
                    bounce.touch.normal, time, particle->color};
    if (fatal) { // it is last seen on its way there
        particle->life = (float)(time - particle->birth);
        if (particle->life > time - particle->birth)
            particle->life = nextafterf(particle->life, -INFINITY);
        ball->to = free_end;
    }
    return true;
}

static inline bool may_touch(const ColliderList *colliders, const Ball *ball) {
    const Bounds box =
        box_widen((Bounds){vec3_min(ball->from, ball->to), vec3_max(ball->from, ball->to)}, ball->radius);
    for (size_t i = 0; i < colliders->count; i++)
        if (boxes_meet(&colliders->items[i]->bounds, &box))
            return true;
    return false;
}

static inline void store(Particle *particle, const Ball *ball) {
    particle->position = vec3_to_float(ball->to);
    particle->velocity = vec3_to_float(ball->late);
}

static inline void leave_traces(const Moving *moving, const Particle *particle, const Event *blow,
                                Outcome *outcome) {
    if (moving->has_children)
        note_events(moving, particle, blow, outcome);
    if (moving->trail_slot >= 0)
        moving->kind->trails.items[particle - moving->kind->particles.items].samples[moving->trail_slot] =
            particle->position;
}

// Ends a particle's tick, given its free flight.
static inline void land(const Moving *moving, Particle *particle, Ball *ball, Worker *worker,
                        Outcome *outcome) {
    if (simulator_is_wild(ball->to) || simulator_is_wild(ball->late)) {
        outcome->failed = true;
        return;
    }
    const bool many = moving->tick->colliders->count > MOST_COLLIDERS_TRIED_BY_ALL;
    if (many)
        ball_find_colliders(ball, moving->tick->colliders, &worker->near);
    const ColliderList *near = many ? &worker->near : &moving->all;
    Event blow;
    const bool struck = may_touch(near, ball) && collide(moving, particle, ball, near, outcome, &blow);
    store(particle, ball);
    leave_traces(moving, particle, struck ? &blow : NULL, outcome);
}

static inline Ball take_off(const Moving *moving, Particle *particle) {
    particle->previous = particle->position;
    return (Ball){.from = vec3_from_float(particle->position),
                  .early = vec3_from_float(particle->velocity),
                  .start = particle_start(particle, moving->tick->time, moving->tick->step),
                  .radius = particle->radius};
}

// Exact under a steady acceleration.
static inline void coast(Ball *ball, Vec3 change, double span) {
    ball->late = vec3_add(ball->early, change);
    ball->to = vec3_add_scaled(ball->from, vec3_add(ball->early, ball->late), span / 2);
}

static inline void finish(const Moving *moving, Particle *particle, Ball *ball, Worker *worker,
                          Outcome *outcome) {
    if (moving->species->self_collision && !simulator_is_wild(ball->to) && !simulator_is_wild(ball->late))
        store(particle, ball);
    else
        land(moving, particle, ball, worker, outcome);
}

static inline bool is_active(const Moving *moving, const Particle *particle) {
    return particle_death(particle) > moving->began || particle->birth > moving->began;
}

static Floats to_lanes(Vec3 vector, float fourth) {
    return (Floats){(float)vector.x, (float)vector.y, (float)vector.z, fourth};
}

static void add_guard(Moving *moving, Bounds bounds) {
    const Vec3 low = vec3_add_scaled(bounds.min, vec3_abs(bounds.min), -1e-6),
               high = vec3_add_scaled(bounds.max, vec3_abs(bounds.max), 1e-6);
    moving->guards[moving->guard_count++] = (Guard){to_lanes(low, -INFINITY), to_lanes(high, INFINITY)};
}

// Where there are many colliders, one guard holds all the planes and one all the rest.
static void set_guards(Moving *moving) {
    const Colliders *colliders = moving->tick->colliders;
    Bounds unions[2] = {bounds_empty(), bounds_empty()};
    for (const Collider *collider = colliders->items; collider < colliders->items + colliders->count;
         collider++) {
        if (bounds_is_empty(collider->bounds))
            continue;
        if (colliders->count <= MOST_COLLIDERS_TRIED_BY_ALL) {
            ARRAY_PUSH(moving->all, collider);
            add_guard(moving, collider->bounds);
        } else {
            unions[collider->kind == COLLIDER_PLANE] =
                bounds_union(unions[collider->kind == COLLIDER_PLANE], collider->bounds);
        }
    }
    for (int i = 0; i < 2; i++)
        if (!bounds_is_empty(unions[i]))
            add_guard(moving, unions[i]);
}

// Most particles pass most ticks far from any collider. This is that tick, with one branch; the fourth lane
// holds whatever follows each vector in memory, and is masked.
static inline bool glide(const Moving *moving, Particle *particle, Floats gain, float keep, float half_step) {
    const Mask three = vfirst(3);
    const Floats from =
        vkeep(three, vload((const float *)((const char *)particle + offsetof(Particle, position))));
    const Floats early =
        vkeep(three, vload((const float *)((const char *)particle + offsetof(Particle, velocity))));
    const Floats late = early * keep + gain, to = from + (early + late) * half_step;
    const Floats min = vmin(from, to) - particle->radius, max = vmax(from, to) + particle->radius;
    unsigned blocked = vbits(vabs(to) + vabs(late) < 1e11F) != 15;
    for (size_t i = 0; i < moving->guard_count; i++)
        blocked |= vbits((min <= moving->guards[i].max) & (max >= moving->guards[i].min)) == 15;
    if (blocked)
        return false;
    particle->previous = (Float3){from[0], from[1], from[2]};
    particle->position = (Float3){to[0], to[1], to[2]};
    particle->velocity = (Float3){late[0], late[1], late[2]};
    return true;
}

static void fly_plainly(const Moving *moving, Particle *first, Particle *end, Worker *worker,
                        Outcome *outcome) {
    const double step = moving->tick->step, drag = moving->drag, whole = step / (1 + drag * step);
    const Vec3 gravity = moving->pull;
    const Floats gain = to_lanes(vec3_scale(gravity, whole), 0);
    for (Particle *particle = first; particle < end; particle++) {
        if (!is_active(moving, particle))
            continue;
        if (particle->birth <= moving->began && !moving->species->self_collision &&
            glide(moving, particle, gain, (float)(1 - drag * whole), (float)(step / 2))) {
            leave_traces(moving, particle, NULL, outcome);
            continue;
        }
        Ball ball = take_off(moving, particle);
        const double span = (1 - ball.start) * step;
        coast(&ball,
              vec3_scale(vec3_add_scaled(gravity, ball.early, -drag),
                         ball.start > 0 ? span / (1 + drag * span) : whole),
              span);
        finish(moving, particle, &ball, worker, outcome);
    }
}

static Mote mote_of(const Moving *moving, const Particle *particle) {
    Mote mote = {vec3_from_float(particle->position), vec3_from_float(particle->velocity),
                 particle_mass(moving->swarm, moving->species, particle), 1,
                 .charge = moving->species->charge};
    mote_set_radius(&mote, particle->radius);
    return mote;
}

// Those that are there all through the tick go through the integrator together. A newborn coasts.
static void fly_by_forces(const Moving *moving, Particle *first, Particle *end, Worker *worker,
                          Outcome *outcome, Pool *pool) {
    const Tick *tick = moving->tick;
    worker->motes.count = 0;
    for (const Particle *particle = first; particle < end; particle++)
        if (is_active(moving, particle) && particle_start(particle, tick->time, tick->step) == 0)
            ARRAY_PUSH(worker->motes, mote_of(moving, particle));
    const System system = {worker->motes.items, worker->motes.count, &moving->forces,
                           .tolerance = ADAPTIVE_TOLERANCE, .pool = pool};
    if (system.count && !integrate(&system, (Integrator)((const ParticlesParams *)tick->values)->integrator,
                                   tick->step, &worker->worksheet)) {
        outcome->failed = true;
        return;
    }
    size_t next = 0;
    for (Particle *particle = first; particle < end; particle++) {
        if (!is_active(moving, particle))
            continue;
        Ball ball = take_off(moving, particle);
        if (ball.start == 0) {
            ball.to = system.motes[next].position;
            ball.late = system.motes[next++].velocity;
        } else {
            const Mote mote = mote_of(moving, particle);
            Push push;
            forces_evaluate(&moving->forces, &mote, 1, &push);
            coast(&ball, push_change(&push, (1 - ball.start) * tick->step), (1 - ball.start) * tick->step);
        }
        finish(moving, particle, &ball, worker, outcome);
    }
}

static Particle *task_start(const Moving *moving, size_t task) {
    const size_t index = task * moving->per_task, count = moving->kind->particles.count;
    return moving->kind->particles.items + (index < count ? index : count);
}

static void fly(void *context, size_t task, int worker_index) {
    const Moving *moving = context;
    Particle *first = task_start(moving, task), *end = task_start(moving, task + 1);
    Worker *worker = &moving->swarm->workers.items[worker_index];
    Outcome *outcome = &moving->swarm->outcomes.items[task];
    if (moving->plain) {
        fly_plainly(moving, first, end, worker, outcome);
    } else if (forces_have_pairs(&moving->forces)) { // the only task, so the pool is free
        fly_by_forces(moving, first, end, worker, outcome, moving->tick->pool);
    } else {
        for (Particle *from = first; from < end; from += FORCES_BATCH)
            fly_by_forces(moving, from, end - from > FORCES_BATCH ? from + FORCES_BATCH : end, worker,
                          outcome, NULL);
    }
    const double gone = moving->began - moving->species->trail;
    size_t spent = 0;
    for (const Particle *particle = first; particle < end; particle++)
        spent += particle_death(particle) <= gone && particle->birth <= gone;
    outcome->spent = spent;
}

// After the particles have met each other.
static void land_all(void *context, size_t task, int worker_index) {
    const Moving *moving = context;
    for (Particle *particle = task_start(moving, task), *end = task_start(moving, task + 1); particle < end;
         particle++) {
        if (!is_active(moving, particle))
            continue;
        Ball ball = {vec3_from_float(particle->previous), vec3_from_float(particle->position),
                     .late = vec3_from_float(particle->velocity),
                     .start = particle_start(particle, moving->tick->time, moving->tick->step),
                     .radius = particle->radius};
        ball.early =
            vec3_add_scaled(ball.late, moving->forces.gravity, -(1 - ball.start) * moving->tick->step);
        land(moving, particle, &ball, &moving->swarm->workers.items[worker_index],
             &moving->swarm->outcomes.items[task]);
    }
}

static bool gather_outcomes(Swarm *swarm, size_t tasks, size_t *spent) {
    bool sound = true;
    for (Outcome *outcome = swarm->outcomes.items; outcome < swarm->outcomes.items + tasks; outcome++) {
        for (size_t i = 0; i < outcome->events.count; i++)
            ARRAY_PUSH(swarm->events, outcome->events.items[i]);
        reactions_apply(&outcome->reactions);
        *spent += outcome->spent;
        sound &= !outcome->failed;
    }
    return sound;
}

static void clear_spent(Kind *kind, double gone) {
    size_t kept = 0;
    for (size_t i = 0; i < kind->particles.count; i++) {
        const Particle *particle = &kind->particles.items[i];
        if (particle_death(particle) <= gone && particle->birth <= gone)
            continue;
        if (kind->trail_stride)
            kind->trails.items[kept] = kind->trails.items[i];
        kind->particles.items[kept++] = *particle;
    }
    kind->particles.count = kept;
    kind->trails.count = kind->trail_stride ? kept : 0;
    kind->spent = 0;
}

static bool run_tasks(Moving *moving) {
    Swarm *swarm = moving->swarm;
    const Tick *tick = moving->tick;
    const size_t tasks = (moving->kind->particles.count + moving->per_task - 1) / moving->per_task;
    moving->kind->spent = 0;
    swarm_outcomes(swarm, tasks);
    pool_for(tick->pool, tasks, fly, moving);
    if (!gather_outcomes(swarm, tasks, &moving->kind->spent))
        return false;
    if (!moving->species->self_collision)
        return true;
    swarm_jostle(swarm, moving->kind_index, tick);
    swarm_outcomes(swarm, tasks);
    pool_for(tick->pool, tasks, land_all, moving);
    return gather_outcomes(swarm, tasks, &moving->kind->spent);
}

// Fails if any force goes by a particle's place, speed or size.
static bool sum_even_forces(Moving *moving) {
    const Species *species = moving->species;
    const bool one_mass = !isnan(species->mass) && species->vary.mass == 0;
    for (size_t i = 0; i < moving->forces.count; i++) {
        const Force *force = &moving->forces.items[i];
        const Drag *drag = force->type == &FORCE_DRAG ? force->values : NULL;
        if (drag ? drag->quadratic > 0 || (drag->linear > 0 && !one_mass) : force->type != &FORCE_GRAVITY)
            return false;
    }
    Push push;
    forces_evaluate(&moving->forces, &(Mote){.mass = one_mass ? species->mass : 1, .share = 1}, 1, &push);
    moving->pull = push.acceleration;
    moving->drag = push.damping;
    return true;
}

bool swarm_move(Swarm *swarm, size_t kind_index, const Tick *tick, Error *error) {
    const ParticlesParams *params = tick->values;
    const Species *species = particles_species(params, kind_index);
    Kind *kind = &swarm->kinds[kind_index];
    if (!kind->particles.count)
        return true;
    for (size_t k = 1; k < swarm->kind_count; k++) {
        const ChildParams *child = particles_child(params, k);
        if (child->of + 1 == (int)kind_index && child->when == CHILD_ON_LIFE &&
            !swarm_has_room(swarm, (double)kind->particles.count * child->count * tick->step, error))
            return false;
    }
    Moving moving = {swarm,           kind_index, kind, species, tick, *tick->forces, .began = swarm->began,
                     .trail_slot = -1};
    moving.forces.gravity = vec3_scale(moving.forces.gravity, species->gravity);
    moving.per_task = forces_have_pairs(tick->forces) ? kind->particles.count : PARTICLES_PER_TASK;
    Force *forces = memory_zeroed(moving.forces.count + 1, sizeof *forces);
    for (size_t i = 0; i < moving.forces.count; i++)
        forces[i] = moving.forces.items[i];
    const Drag drag = {.rate = species->drag};
    if (drag.rate > 0)
        forces[moving.forces.count++] = (Force){&FORCE_DRAG, &drag};
    moving.forces.items = forces;
    moving.plain = (params->integrator == INTEGRATOR_AUTO || params->integrator == INTEGRATOR_LEAPFROG) &&
                   sum_even_forces(&moving);
    for (size_t k = 1; k < swarm->kind_count; k++)
        moving.has_children |= particles_child(params, k)->of + 1 == (int)kind_index;
    if (kind->trail_stride && swarm->ticks % kind->trail_stride == 0)
        moving.trail_slot = (int)(swarm->ticks / kind->trail_stride % TRAIL_SAMPLES);
    set_guards(&moving);
    while (swarm->workers.count < (size_t)pool_size(tick->pool))
        ARRAY_PUSH(swarm->workers, (Worker){0});

    const bool sound = run_tasks(&moving);
    free(forces);
    free((void *)moving.all.items);
    if (kind->spent > kind->particles.count / 8)
        clear_spent(kind, moving.began - species->trail);
    return sound ||
           simulator_blew_up(
               error, params->integrator == INTEGRATOR_AUTO
                          ? "weaken the forces, or shorten physics.step"
                          : "set \"integrator\" to \"auto\", weaken the forces, or shorten physics.step");
}
