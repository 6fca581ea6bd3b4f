// One tick of all elastic things. Each finds its forces and contacts, and those that touch each other then
// take their substeps side by side.
#include "physics/elastic/loads.h"
#include "physics/elastic/obstacles.h"
#include "physics/elastic/outer_forces.h"

// A heavy load shortens the substeps, but to no less than this for each point.
#define LEAST_SUBSTEP_PER_POINT 2e-8

enum { TICKS_PER_SNAG_SEARCH = 4 };

typedef struct Pass {
    Elastic *elastic;
    Sweeping sweeping;
    int phase;
} Pass;

// What the last substep's constraints moved a point by stays in its stride. Keeping that apart from the move
// lets a gain count that is far below the move's last digit.
static void predict(Elastic *elastic, size_t block) {
    const size_t size = elastic->truss.block_size, first = block * size;
    const size_t end = first + size < elastic->count ? first + size : elastic->count;
    Quad *restrict moves = elastic->moves, *restrict predicted = elastic->predicted;
    Quad *restrict strides = elastic->strides;
    const Quad *restrict gains = elastic->gains;
    for (size_t i = first; i < end; i++) {
        strides[i] += moves[i] - predicted[i] + gains[i];
        predicted[i] = moves[i] += strides[i];
    }
}

static void pass_task(void *context, size_t task, int worker) {
    (void)worker;
    const Pass *pass = context;
    Elastic *elastic = pass->elastic;
    if (pass->sweeping.damping)
        truss_take_edges(&elastic->truss, pass->phase, task, elastic->positions);
    else if (pass->phase == 0)
        predict(elastic, task);
    if (pass->sweeping.scale > 0)
        truss_project(&elastic->truss, pass->phase, task, &pass->sweeping);
}

static void run_pass(Elastic *elastic, Sweeping sweeping, Pool *pool) {
    Pass pass = {elastic, sweeping};
    for (; pass.phase < TRUSS_PHASES; pass.phase++) {
        const size_t tasks = truss_task_count(&elastic->truss, pass.phase);
        pool_for(pass.phase == 0 || tasks > 8 ? pool : NULL, tasks, pass_task, &pass);
    }
}

// A rider weighs as little as its share of each corner, so that all may push at once and none overshoots.
static void weigh_riders(Elastic *elastic) {
    for (size_t i = 0; i < elastic->rider_count; i++) {
        const Rider *rider = &elastic->riders[i];
        float give = 0;
        for (int k = 0; k < 8; k++)
            give += rider->weights[k] * elastic->crowds[rider->nodes[k]] *
                    elastic->velocities[rider->nodes[k]][3];
        elastic->velocities[elastic->count + i][3] = give;
    }
}

static bool prepare(Elastic *elastic, const Tick *tick, Error *error) {
    for (size_t i = 0; i < elastic->count; i++)
        elastic->velocities[i][3] = 1 / elastic->masses[i];
    elastic->ties.count = elastic->pairs.used = 0;
    elastic->friction = ((const ElasticParams *)tick->values)->friction;
    return elastic->prepare(elastic, tick, error);
}

// Leaves all that the search for contacts needs, and returns a box round where the skin may go.
static Bounds begin(Elastic *elastic, const Tick *tick) {
    const ElasticParams *params = tick->values;
    const float step = (float)tick->step;
    run_pass(elastic,
             (Sweeping){elastic->velocities, elastic->moduli, (float)params->viscosity * step, true, 1},
             tick->pool);
    outer_forces_find(elastic, tick);
    weigh_riders(elastic);
    for (size_t i = 0; i < elastic->count; i++)
        elastic->travels[i] = (elastic->velocities[i] + elastic->gains[i] * (step / 2)) * step;
    elastic_carry_riders(elastic, elastic->travels);
    Bounds bounds = bounds_empty();
    float fastest = 0;
    for (size_t i = 0; i < elastic_total(elastic); i++) {
        elastic->predicted[i] = elastic->moves[i] = (Quad){0, 0, 0, elastic->velocities[i][3]};
        bounds = bounds_include(bounds, elastic->positions[i]);
        const float squared = quad_dot(elastic->travels[i], elastic->travels[i]);
        fastest = squared <= fastest || isnan(fastest) ? fastest : squared;
    }
    return box_widen(bounds, elastic->skin.radius + elastic->skin.spacing + 1.5 * sqrtf(fastest));
}

static int choose_substeps(const Elastic *elastic, double load, const Tick *tick) {
    const ElasticParams *params = tick->values;
    if (params->substeps > 0)
        return params->substeps;
    double substep = elastic->substep;
    if (load > 0)
        substep = scalar_clamp(elastic->bearing / sqrt(1 + load / elastic->mass),
                               LEAST_SUBSTEP_PER_POINT * (double)elastic->count, substep);
    return (int)scalar_clamp(ceil(tick->step / substep - 1e-6), 1, ELASTIC_MAX_SUBSTEPS);
}

static void solve_tie(Elastic *elastic, const Tie *tie, double start, double end) {
    Movable *body = tie->movable;
    Quad *move = &elastic->moves[tie->point];
    const Vec3 arm = vec3_sub(tie->to, body->center), hold = vec3_lerp(tie->from, tie->to, end);
    const Vec3 error =
        vec3_sub(vec3_add(vec3_sub(hold, elastic->positions[tie->point]), movable_offset(body, arm, end)),
                 quad_vec3(*move));
    const Vec3 push =
        vec3_scale(error, 1 / ((*move)[3] + movable_give(body, tie->to, vec3_normalize(error))));
    *move += quad_of(push) * (*move)[3];
    movable_nudge(body, arm, vec3_scale(push, -1), start, end);
}

// Hands what the contacts did to the riders on to the points that carry them.
static void unload_riders(Elastic *elastic) {
    for (size_t i = 0; i < elastic->rider_count; i++) {
        const Rider *rider = &elastic->riders[i];
        const Quad move = elastic->moves[elastic->count + i],
                   change = move - elastic->predicted[elastic->count + i];
        if (quad_dot(change, change) == 0)
            continue;
        for (int k = 0; k < 8; k++) {
            Quad *node = &elastic->moves[rider->nodes[k]];
            *node += change * (rider->weights[k] * (*node)[3] / move[3]);
        }
    }
}

// Cuts the substeps into even runs that are no longer than the hinges allow, and gives the length of the run
// that starts at this one, if any.
static int hinge_substeps(const Elastic *elastic, int number, int substeps, double step) {
    const int runs = (int)scalar_clamp(ceil(step / elastic->hinge_step), 1, substeps);
    const int run = (number * runs + substeps - 1) / substeps;
    return run * substeps / runs == number ? (run + 1) * substeps / runs - number : 0;
}

static void run_substep(Elastic *const *group, size_t count, int number, int substeps, bool touching,
                        const Tick *tick) {
    const double start = (double)number / substeps, end = (double)(number + 1) / substeps,
                 substep = tick->step / substeps;
    for (size_t i = 0; i < count; i++) {
        Elastic *elastic = group[i];
        run_pass(elastic,
                 (Sweeping){elastic->moves, elastic->moduli, (float)(substep * substep), false,
                            hinge_substeps(elastic, number, substeps, tick->step)},
                 tick->pool);
        for (size_t t = 0; t < elastic->ties.count; t++)
            solve_tie(elastic, &elastic->ties.items[t], start, end);
        if (touching) {
            elastic_carry_riders(elastic, elastic->moves);
            for (size_t r = elastic->count; r < elastic_total(elastic); r++)
                elastic->predicted[r] = elastic->moves[r];
        }
    }
    for (size_t i = 0; i < count && touching; i++)
        contacts_solve(&group[i]->pairs, start, end, substep);
    for (size_t i = 0; i < count && touching; i++) {
        contacts_solve(&group[i]->obstacles, start, end, substep);
        unload_riders(group[i]);
    }
}

static void run_substeps(Elastic *const *group, size_t count, int substeps, const Tick *tick) {
    const float substep = (float)(tick->step / substeps);
    bool touching = false;
    for (size_t g = 0; g < count; g++) {
        Elastic *elastic = group[g];
        touching |= contacts_count(&elastic->pairs) + contacts_count(&elastic->obstacles) > 0;
        for (size_t i = 0; i < elastic->count; i++) {
            elastic->strides[i] = elastic->velocities[i] * (Quad){substep, substep, substep, 0};
            elastic->gains[i] *= substep * substep;
        }
    }
    for (int s = 0; s < substeps; s++)
        run_substep(group, count, s, substeps, touching, tick);
    for (size_t g = 0; g < count; g++) {
        Elastic *elastic = group[g];
        for (size_t i = 0; i < elastic->count; i++)
            elastic->velocities[i] =
                (elastic->strides[i] + (elastic->moves[i] - elastic->predicted[i])) / substep;
        if (elastic->restitution > 0)
            contacts_rebound(&elastic->obstacles, elastic->moves, elastic->velocities, tick->step);
        elastic_carry_riders(elastic, elastic->velocities);
        elastic_carry_riders(elastic, elastic->moves);
        for (size_t i = 0; i < elastic->count; i++)
            elastic->positions[i] = vec3_add(elastic->positions[i], quad_vec3(elastic->moves[i]));
        for (size_t i = 0; i < elastic->rider_count; i++) {
            Vec3 *position = &elastic->positions[elastic->count + i];
            const Rider *rider = &elastic->riders[i];
            const Vec3 first = *position = elastic->positions[rider->nodes[0]];
            for (int k = 1; k < 8; k++)
                *position = vec3_add_scaled(*position, vec3_sub(elastic->positions[rider->nodes[k]], first),
                                            rider->weights[k]);
        }
    }
}

typedef struct Member {
    Elastic *elastic;
    Bounds bounds;
    size_t leader; // the first of those that it touches, directly or through others
    bool placed;
} Member;

static void meet(Member *members, size_t count, size_t a, size_t b, const Tick *tick) {
    for (int k = 0; k < 2; k++) {
        Member *member = &members[k ? b : a];
        if (!member->placed)
            skin_place(member->elastic, members[0].elastic->positions[0], tick->pool);
        member->placed = true;
    }
    if (a == b && tick->index % TICKS_PER_SNAG_SEARCH == 0)
        skin_find_snags(members[a].elastic, tick->pool);
    if (!skin_meet(members[a].elastic, members[b].elastic, tick->step, tick->pool))
        return;
    const size_t one = members[a].leader, another = members[b].leader;
    for (size_t i = 0; i < count && one != another; i++)
        if (members[i].leader == one || members[i].leader == another)
            members[i].leader = one < another ? one : another;
}

static bool is_sane(const Elastic *elastic) {
    Quad sum = {0};
    for (size_t i = 0; i < elastic->count; i++)
        sum += elastic->velocities[i] * elastic->velocities[i] * (Quad){1, 1, 1, 0};
    return sum[0] + sum[1] + sum[2] < 1e12 * (double)elastic->count;
}

static void step_members(Member *members, const Tick *ticks, size_t count) {
    for (size_t a = 0; a < count; a++) {
        obstacles_find(members[a].elastic, &ticks[a]);
        if (((const ElasticParams *)ticks[a].values)->self_collision && !members[a].elastic->crushed)
            meet(members, count, a, a, ticks);
        for (size_t b = a + 1; b < count; b++)
            if (boxes_meet(&members[a].bounds, &members[b].bounds))
                meet(members, count, a, b, ticks);
    }
    Elastic **group = memory_zeroed(count, sizeof(Elastic *));
    Loads loads = {0};
    for (size_t leader = 0; leader < count; leader++) {
        loads.count = 0;
        size_t size = 0;
        int substeps = 1;
        for (size_t i = leader; i < count; i++) {
            if (members[i].leader != leader)
                continue;
            const int wanted =
                choose_substeps(members[i].elastic, loads_add(&loads, members[i].elastic), &ticks[i]);
            substeps = wanted > substeps ? wanted : substeps;
            group[size++] = members[i].elastic;
        }
        run_substeps(group, size, substeps, ticks);
        for (size_t i = leader; i < count && loads.count; i++)
            if (members[i].leader == leader &&
                loads_calm(&loads, members[i].elastic, ((const ElasticParams *)ticks[i].values)->viscosity))
                break;
    }
    free(loads.items);
    free((void *)group);
}

bool elastic_step(void *const *simulators, const Tick *ticks, size_t count, size_t *culprit, Error *error) {
    for (*culprit = 0; *culprit < count; ++*culprit)
        if (!prepare(simulators[*culprit], &ticks[*culprit], error))
            return false;
    Member *members = memory_zeroed(count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        members[i] = (Member){simulators[i], begin(simulators[i], &ticks[i]), i};
        if (simulator_is_wild(bounds_size(members[i].bounds)))
            *culprit = i;
    }
    if (*culprit == count)
        step_members(members, ticks, count);
    free(members);
    for (size_t i = 0; i < count && *culprit == count; i++)
        if (!is_sane(simulators[i]))
            *culprit = i;
    return *culprit == count ||
           simulator_blew_up(error, "weaken the forces on it, or slow down what it is pinned to");
}
