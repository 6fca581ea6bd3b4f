#include "physics/integrator.h"

enum { MOST_STAGES = 6, MOST_ADAPTIVE_TRIES = 20000 };

// An explicit Runge-Kutta method. With an `error` row it estimates its own error.
typedef struct Tableau {
    int stages;
    double inner[MOST_STAGES][MOST_STAGES], weights[MOST_STAGES], error[MOST_STAGES];
} Tableau;

static const Tableau EULER = {1, {{0}}, {1}};
static const Tableau HEUN = {2, {{0}, {1}}, {0.5, 0.5}};
static const Tableau MIDPOINT = {2, {{0}, {0.5}}, {0, 1}};
static const Tableau RK4 = {4, {{0}, {0.5}, {0, 0.5}, {0, 0, 1}}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}};
// Cash and Karp, "A variable order Runge-Kutta method", 1990: fifth order, checked against a fourth.
static const Tableau CASH_KARP = {
    6,
    {{0},
     {1.0 / 5},
     {3.0 / 40, 9.0 / 40},
     {3.0 / 10, -9.0 / 10, 6.0 / 5},
     {-11.0 / 54, 5.0 / 2, -70.0 / 27, 35.0 / 27},
     {1631.0 / 55296, 175.0 / 512, 575.0 / 13824, 44275.0 / 110592, 253.0 / 4096}},
    {37.0 / 378, 0, 250.0 / 621, 125.0 / 594, 0, 512.0 / 1771},
    {37.0 / 378 - 2825.0 / 27648, 0, 250.0 / 621 - 18575.0 / 48384, 125.0 / 594 - 13525.0 / 55296,
     -277.0 / 14336, 512.0 / 1771 - 1.0 / 4}};

void worksheet_free(Worksheet *worksheet) {
    free(worksheet->pushes.items);
    free(worksheet->slopes.items);
    free(worksheet->pairs.items);
    *worksheet = (Worksheet){0};
}

const Push *system_pushes(const System *system, Worksheet *worksheet) {
    Push *pushes = ARRAY_RESERVE(worksheet->pushes, system->count);
    forces_evaluate(system->forces, system->motes, system->count, pushes);
    if (forces_have_pairs(system->forces)) {
        Vec3 *pairs = ARRAY_RESERVE(worksheet->pairs, system->count);
        for (size_t i = 0; i < system->count; i++)
            pairs[i] = pushes[i].acceleration;
        forces_add_pairs(system->forces, system->motes, system->count, pairs, system->pool);
        for (size_t i = 0; i < system->count; i++)
            pushes[i].acceleration = pairs[i];
    }
    if (system->amend)
        system->amend(system->context, system->motes, pushes);
    return pushes;
}

// Each mote has a row in `slopes`: its position and velocity at the start, and then their rates at each
// stage.
static size_t row_length(const Tableau *tableau) {
    return 2 + 2 * (size_t)tableau->stages;
}

static void set_state(const System *system, const Vec3 *slopes, size_t row, const double *weights, int stages,
                      double span) {
    for (size_t i = 0; i < system->count; i++, slopes += row) {
        Vec3 move = {0}, change = {0};
        for (int k = 0; k < stages; k++) {
            move = vec3_add_scaled(move, slopes[2 + 2 * k], weights[k]);
            change = vec3_add_scaled(change, slopes[3 + 2 * k], weights[k]);
        }
        system->motes[i].position = vec3_add_scaled(slopes[0], move, span);
        system->motes[i].velocity = vec3_add_scaled(slopes[1], change, span);
    }
}

static void runge_kutta(const System *system, const Tableau *tableau, double span, Worksheet *worksheet) {
    const size_t row = row_length(tableau);
    Vec3 *slopes = ARRAY_RESERVE(worksheet->slopes, row * system->count);
    for (size_t i = 0; i < system->count; i++) {
        slopes[row * i] = system->motes[i].position;
        slopes[row * i + 1] = system->motes[i].velocity;
    }
    for (int stage = 0; stage < tableau->stages; stage++) {
        if (stage)
            set_state(system, slopes, row, tableau->inner[stage], stage, span);
        const Push *pushes = system_pushes(system, worksheet);
        for (size_t i = 0; i < system->count; i++) {
            slopes[row * i + 2 + 2 * (size_t)stage] = system->motes[i].velocity;
            slopes[row * i + 3 + 2 * (size_t)stage] = pushes[i].acceleration;
        }
    }
    set_state(system, slopes, row, tableau->weights, tableau->stages, span);
}

// Of the step just taken, over what is allowed. An error in speed counts by how far it leads in a tick.
static double step_error(const System *system, const Vec3 *slopes, double span, double tick) {
    double worst = 0;
    for (size_t i = 0; i < system->count; i++, slopes += row_length(&CASH_KARP)) {
        Vec3 move = {0}, change = {0};
        for (int k = 0; k < CASH_KARP.stages; k++) {
            move = vec3_add_scaled(move, slopes[2 + 2 * k], CASH_KARP.error[k]);
            change = vec3_add_scaled(change, slopes[3 + 2 * k], CASH_KARP.error[k]);
        }
        const double error = span * (vec3_length(move) + tick * vec3_length(change)) /
                             (system->tolerance * scalar_max(1, vec3_length(slopes[0])));
        worst = isnan(error) ? INFINITY : scalar_max(worst, error);
    }
    return worst;
}

static bool adaptive(const System *system, double tick, Worksheet *worksheet) {
    double left = tick, span = tick;
    for (int tries = 0; left > 0; tries++) {
        if (tries == MOST_ADAPTIVE_TRIES)
            return false;
        span = scalar_min(span, left);
        runge_kutta(system, &CASH_KARP, span, worksheet);
        const double error = step_error(system, worksheet->slopes.items, span, tick);
        if (error <= 1)
            left -= span;
        else
            set_state(system, worksheet->slopes.items, row_length(&CASH_KARP), CASH_KARP.weights, 0, 0);
        span *= 0.9 * scalar_pow(scalar_clamp(error, 1e-3, 1e4), -0.2);
    }
    return true;
}

static void drift(const System *system, double span) {
    for (Mote *mote = system->motes; mote < system->motes + system->count; mote++)
        mote->position = vec3_add_scaled(mote->position, mote->velocity, span);
}

static void kick(const System *system, double span, bool stable, Worksheet *worksheet) {
    const Push *pushes = system_pushes(system, worksheet);
    for (size_t i = 0; i < system->count; i++)
        system->motes[i].velocity =
            vec3_add(system->motes[i].velocity,
                     stable ? push_change(&pushes[i], span) : vec3_scale(pushes[i].acceleration, span));
}

// The second force sees a velocity carried to the end of the step, which keeps the order at 2 under drag.
static void velocity_verlet(const System *system, double span, Worksheet *worksheet) {
    Vec3 *halfway = ARRAY_RESERVE(worksheet->slopes, system->count);
    const Push *pushes = system_pushes(system, worksheet);
    for (size_t i = 0; i < system->count; i++) {
        Mote *mote = &system->motes[i];
        halfway[i] = vec3_add_scaled(mote->velocity, pushes[i].acceleration, span / 2);
        mote->position = vec3_add_scaled(mote->position, halfway[i], span);
        mote->velocity = vec3_add_scaled(mote->velocity, pushes[i].acceleration, span);
    }
    pushes = system_pushes(system, worksheet);
    for (size_t i = 0; i < system->count; i++)
        system->motes[i].velocity = vec3_add_scaled(halfway[i], pushes[i].acceleration, span / 2);
}

bool integrate(const System *system, Integrator integrator, double span, Worksheet *worksheet) {
    static const Tableau *const TABLEAUS[] = {[INTEGRATOR_EULER] = &EULER,
                                              [INTEGRATOR_HEUN] = &HEUN,
                                              [INTEGRATOR_MIDPOINT] = &MIDPOINT,
                                              [INTEGRATOR_RK4] = &RK4};
    switch (integrator) {
    case INTEGRATOR_EULER:
    case INTEGRATOR_HEUN:
    case INTEGRATOR_MIDPOINT:
    case INTEGRATOR_RK4:
        runge_kutta(system, TABLEAUS[integrator], span, worksheet);
        break;
    case INTEGRATOR_ADAPTIVE:
        return adaptive(system, span, worksheet);
    case INTEGRATOR_SYMPLECTIC:
    case INTEGRATOR_IMPLICIT:
    case INTEGRATOR_RELAXED:
        kick(system, span, integrator != INTEGRATOR_SYMPLECTIC, worksheet);
        drift(system, span);
        break;
    case INTEGRATOR_VERLET:
        velocity_verlet(system, span, worksheet);
        break;
    case INTEGRATOR_AUTO:
    case INTEGRATOR_LEAPFROG:
        drift(system, span / 2);
        kick(system, span, true, worksheet);
        drift(system, span / 2);
        break;
    }
    return true;
}
