// Damped least squares (Wampler, 1986): step = W J' (J W J' + d I)^-1 e, where W holds how readily each
// freedom gives. The damping d grows with the error as the curvature of the problem does (after Sugihara,
// 2011), so a target out of reach settles without a line search, whose choices would make the pose jump.
#include "anim/ik/chain.h"

#include <string.h>

enum { MOST_ROUNDS = 4 }; // of leaving out the freedoms that press on their limits

typedef struct Freedom {
    int place; // of its joint in the reach
    Vec3 axis; // in the joint's space
    double weight, step;
    bool at_min, at_max;
    double *column; // how the tips move with it
} Freedom;

typedef struct System {
    const Reach *reach;
    int rows, count;
    Freedom *freedoms;
    double *columns, *error, *matrix, *solution;
    double curvature;
} System;

static Link *link_at(const System *system, int place) {
    return &system->reach->posture->links[system->reach->joints[place]];
}

static void add_freedom(System *system, int place, Vec3 axis, double value, double min, double max) {
    const double slack = 1e-9;
    const Reach *reach = system->reach;
    const Link *link = link_at(system, place);
    const bool slides = link->type == LINK_PRISMATIC;
    double *column = system->columns + (size_t)system->count * (size_t)system->rows, lever = 0;
    for (size_t c = 0; c < (size_t)reach->chain_count; c++) {
        Vec3 motion = vec3_all(0);
        if (reach->moves[(size_t)place * (size_t)reach->chain_count + c])
            motion = affine_vector(&link->frame,
                                   slides ? axis
                                          : vec3_cross(axis, link_local(link, chain_tip(&reach->chains[c]))));
        memcpy(column + 3 * c, &motion, sizeof motion);
        lever = scalar_max(lever, vec3_length(motion));
    }
    if (lever == 0)
        return;
    // Sliding by half the chain's length counts as a radian.
    const double unit = slides ? reach->length / (2 * lever) : 1;
    system->curvature += slides ? 0 : link->give * lever * (link->type == LINK_BALL ? 0.5 : 1);
    system->freedoms[system->count++] = (Freedom){
        place, axis, link->give * unit * unit, 0, value <= min + slack, value >= max - slack, column};
}

// A ball's freedoms are twist, swing away from the middle of its cone, and swing round it.
static void add_ball(System *system, int place) {
    const Link *link = link_at(system, place);
    const Vec3 middle = quat_rotate(quat_conjugate(link->turn), link->axis),
               normal = vec3_cross(middle, link->axis);
    const Vec3 outward = vec3_length(normal) > 1e-9 ? vec3_normalize(normal) : vec3_perpendicular(link->axis);
    const double swing = scalar_atan2(vec3_length(normal), vec3_dot(middle, link->axis));
    add_freedom(system, place, link->axis, twist_about(link->turn, link->axis), link->min, link->max);
    add_freedom(system, place, outward, swing, -link->cone, link->cone);
    add_freedom(system, place, vec3_cross(link->axis, outward), 0, -link->cone, link->cone);
}

static void linearize(System *system) {
    system->count = 0;
    system->curvature = 0;
    for (int place = 0; place < system->reach->joint_count; place++) {
        const Link *link = link_at(system, place);
        if (link->give > 0 && link->type == LINK_BALL)
            add_ball(system, place);
        else if (link->give > 0)
            add_freedom(system, place, link->axis, link->amount, link->min, link->max);
    }
}

// By Cholesky's method, from the lower triangle, which it overwrites. The right side becomes the solution.
static void solve_symmetric(double *matrix, double *side, size_t size) {
    for (size_t i = 0; i < size; i++) {
        double *row = matrix + i * size;
        for (size_t j = 0; j <= i; j++) {
            const double *other = matrix + j * size;
            for (size_t k = 0; k < j; k++)
                row[j] -= row[k] * other[k];
            row[j] = j < i ? row[j] / other[j] : sqrt(scalar_max(row[j], 1e-300));
        }
        for (size_t k = 0; k < i; k++)
            side[i] -= row[k] * side[k];
        side[i] /= row[i];
    }
    for (size_t i = size; i-- > 0;) {
        for (size_t k = i + 1; k < size; k++)
            side[i] -= matrix[k * size + i] * side[k];
        side[i] /= matrix[i * size + i];
    }
}

// Returns whether all the steps keep to the limits. Those that do not are left out from then on.
static bool find_steps(System *system, double error) {
    const size_t rows = (size_t)system->rows;
    const Freedom *end = system->freedoms + system->count;
    double trace = 0;
    memset(system->matrix, 0, rows * rows * sizeof(double));
    for (const Freedom *freedom = system->freedoms; freedom < end; freedom++)
        for (size_t i = 0; i < rows; i++)
            for (size_t j = 0; freedom->column[i] != 0 && j <= i; j++)
                system->matrix[i * rows + j] += freedom->weight * freedom->column[i] * freedom->column[j];
    for (size_t i = 0; i < rows; i++)
        trace += system->matrix[i * rows + i];
    for (size_t i = 0; i < rows; i++)
        system->matrix[i * rows + i] += error * system->curvature + 1e-9 * trace + 1e-100;
    memcpy(system->solution, system->error, rows * sizeof(double));
    solve_symmetric(system->matrix, system->solution, rows);
    bool allowed = true;
    for (Freedom *freedom = system->freedoms; freedom < end; freedom++) {
        freedom->step = 0;
        for (size_t i = 0; i < rows; i++)
            freedom->step += freedom->weight * freedom->column[i] * system->solution[i];
        if ((freedom->at_min && freedom->step < 0) || (freedom->at_max && freedom->step > 0))
            freedom->weight = freedom->step = 0, allowed = false;
    }
    return allowed;
}

// Returns a bound on how far the tips moved.
static double take_steps(const System *system) {
    double moved = 0;
    for (int i = 0; i < system->count;) {
        const int place = system->freedoms[i].place;
        Link *link = link_at(system, place);
        Vec3 step = vec3_all(0);
        for (; i < system->count && system->freedoms[i].place == place; i++)
            step = vec3_add_scaled(step, system->freedoms[i].axis, system->freedoms[i].step);
        link_step(link, step);
        moved += vec3_length(step) * (link->type == LINK_PRISMATIC ? 1 : system->reach->length);
    }
    reach_place(system->reach);
    return moved;
}

void ik_jacobian(const Reach *reach, Arena *arena) {
    const size_t rows = 3 * (size_t)reach->chain_count, most = 3 * (size_t)reach->joint_count;
    System system = {.reach = reach,
                     .rows = (int)rows,
                     .freedoms = arena_alloc(arena, most, sizeof(Freedom)),
                     .columns = arena_alloc(arena, most * rows, sizeof(double)),
                     .error = arena_alloc(arena, rows, sizeof(double)),
                     .matrix = arena_alloc(arena, rows * rows, sizeof(double)),
                     .solution = arena_alloc(arena, rows, sizeof(double))};
    for (int iteration = 0; iteration < reach->iterations; iteration++) {
        double error = 0;
        for (size_t c = 0; c < (size_t)reach->chain_count; c++) {
            const Vec3 gap = vec3_sub(reach->chains[c].target, chain_tip(&reach->chains[c]));
            memcpy(system.error + 3 * c, &gap, sizeof gap);
            error += vec3_length(gap);
        }
        if (error <= IK_TOLERANCE * reach->length)
            return;
        linearize(&system);
        for (int round = 0; round < MOST_ROUNDS && !find_steps(&system, error); round++)
            continue;
        if (take_steps(&system) <= IK_TOLERANCE * reach->length)
            return;
    }
}
