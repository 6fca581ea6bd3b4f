// A block is solved exactly for its free rows, by L D L^T within the matrix's envelope. Rows that pass a
// bound are then held at it, and held rows that pull away from theirs are freed, for a few rounds.
#include "physics/rigid/linkage.h"

enum { MOST_ROUNDS = 8, FREEING_ROUNDS = 4 };
// Every row gives way by this share of its diagonal, so that joints may repeat what others hold.
static const double GIVE = 1e-7;

static double *impulse_of(const Row *row) {
    return &row->link->state->impulses[row - row->link->rows];
}

static double speed_of(const Row *row, const Substep *substep) {
    const Mover *a = &substep->movers[row->link->joint->bodies[0]],
                *b = &substep->movers[row->link->joint->bodies[1]];
    return vec3_dot(row->linear, vec3_sub(vec3_from_float(b->velocity), vec3_from_float(a->velocity))) +
           vec3_dot(row->angular[1], vec3_from_float(b->spin)) -
           vec3_dot(row->angular[0], vec3_from_float(a->spin));
}

static void apply(const Row *row, double impulse, const Substep *substep) {
    for (int side = 0; side < 2 && impulse != 0; side++) {
        const int body = row->link->joint->bodies[side];
        const double inverse_mass = substep->drives[body].inverse_mass,
                     signed_impulse = side ? impulse : -impulse;
        if (inverse_mass > 0) {
            mover_add(&substep->movers[body].velocity,
                      vec3_scale(row->linear, signed_impulse * inverse_mass));
            mover_add(&substep->movers[body].spin, vec3_scale(row->response[side], signed_impulse));
        }
    }
}

static void set_impulse(Row *row, double impulse, const Substep *substep) {
    apply(row, impulse - *impulse_of(row), substep);
    *impulse_of(row) = impulse;
}

// The speed that a unit impulse of one row gives another.
static double coupling(const Row *p, const Row *q, const Substep *substep) {
    double sum = 0;
    for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) {
            const int body = p->link->joint->bodies[i];
            if (body != q->link->joint->bodies[j])
                continue;
            const double both = substep->drives[body].inverse_mass * vec3_dot(p->linear, q->linear) +
                                vec3_dot(p->response[i], q->angular[j]);
            sum += i == j ? both : -both;
        }
    return sum;
}

static void list_free_rows(const Linkage *linkage, Block *block) {
    block->count = 0;
    for (const Link *link = linkage->links + block->first; link < linkage->links + block->end; link++) {
        size_t start = block->count;
        while (start && block->rows[start - 1] >= linkage->links[link->neighbour].rows)
            start--;
        for (Row *row = link->rows; row < link->rows + link->row_count; row++)
            if (row->free) {
                block->rows[block->count] = row;
                block->starts[block->count++] = start;
            }
    }
}

static void factor(const Linkage *linkage, Block *block, const Substep *substep) {
    list_free_rows(linkage, block);
    const size_t *starts = block->starts;
    double *own = block->factors, *inverses = block->values;
    for (size_t i = 0; i < block->count; i++) {
        const size_t start = starts[i];
        const double *other = own;
        for (size_t j = i; j-- > start;)
            other -= j - starts[j] + 1;
        for (size_t j = start; j < i; other += j - starts[j] + 1, j++) {
            double sum = coupling(block->rows[i], block->rows[j], substep);
            for (size_t k = start > starts[j] ? start : starts[j]; k < j; k++)
                sum -= own[k - start] * other[k - starts[j]];
            own[j - start] = sum;
        }
        const double diagonal = block->rows[i]->diagonal;
        double pivot = diagonal;
        for (size_t j = start; j < i; j++) {
            const double scaled = own[j - start] * inverses[j];
            pivot -= scaled * own[j - start];
            own[j - start] = scaled;
        }
        own[i - start] = inverses[i] = 1 / (scalar_max(pivot, 0) + GIVE * diagonal);
        own += i - start + 1;
    }
    block->factored = true;
}

// Turns `values` from the speeds that the free rows lack into the impulses that give them.
static void substitute(Block *block) {
    const double *own = block->factors;
    double *values = block->values;
    for (size_t i = 0; i < block->count; own += i - block->starts[i] + 1, i++)
        for (size_t j = block->starts[i]; j < i; j++)
            values[i] -= own[j - block->starts[i]] * values[j];
    const double *last = block->factors;
    for (size_t i = 0; i < block->count; i++) {
        last += i - block->starts[i] + 1;
        values[i] *= last[-1];
    }
    for (size_t i = block->count; i-- > 0;) {
        own -= i - block->starts[i] + 1;
        for (size_t j = block->starts[i]; j < i; j++)
            values[j] -= own[j - block->starts[i]] * values[i];
    }
}

static double shortfall(const Row *row, LinkPass pass, const Substep *substep) {
    if (pass == LINKS_SHARE)
        return row->kept - speed_of(row, substep);
    return (pass == LINKS_SOLVE ? row->wanted : row->kept) - speed_of(row, substep) -
           GIVE * row->diagonal * *impulse_of(row);
}

static void add_load(const Row *row, double impulse, Vec3 *force, Vec3 *torque) {
    if (vec3_dot(row->linear, row->linear) > 0)
        *force = vec3_add_scaled(*force, row->linear, impulse);
    else
        *torque = vec3_add_scaled(*torque, row->angular[1], impulse);
}

static bool can_break(const Link *link) {
    return isinf(link->state->broke) &&
           (isfinite(link->joint->break_force) || isfinite(link->joint->break_torque));
}

// Above 1 if the impulses are more than a tick at its strength allows.
static double strain(const Link *link, Vec3 force, Vec3 torque, const LinkMoment *moment) {
    return scalar_max(vec3_length(force) / link->joint->break_force,
                      vec3_length(torque) / link->joint->break_torque) /
           moment->tick->step;
}

// Breaks the link that the impulses in `values` would strain most, before they pass through it.
static bool break_weakest(const Linkage *linkage, Block *block, LinkPass pass, const LinkMoment *moment) {
    Link *weakest = NULL;
    double most = 1;
    size_t i = 0;
    for (Link *link = linkage->links + block->first; link < linkage->links + block->end; link++) {
        Vec3 force = link->force, torque = link->torque;
        for (int k = 0; can_break(link) && k < link->row_count; k++)
            add_load(&link->rows[k], pass == LINKS_SHARE ? 0 : link->state->impulses[k], &force, &torque);
        for (; i < block->count && block->rows[i]->link == link; i++)
            add_load(block->rows[i], block->values[i], &force, &torque);
        if (can_break(link) && strain(link, force, torque, moment) > most)
            most = strain(link, force, torque, moment), weakest = link;
    }
    if (!weakest)
        return false;
    weakest->state->broke = moment->tick->time + moment->substep->elapsed;
    for (Row *row = weakest->rows; row < weakest->rows + weakest->row_count; row++) {
        if (pass != LINKS_SHARE)
            set_impulse(row, 0, moment->substep);
        *impulse_of(row) = row->low = row->high = 0;
        row->free = false;
    }
    block->factored = false;
    return true;
}

static void find_impulses(const Linkage *linkage, Block *block, LinkPass pass, const LinkMoment *moment) {
    if (!block->factored)
        factor(linkage, block, moment->substep);
    for (size_t i = 0; i < block->count; i++)
        block->values[i] = shortfall(block->rows[i], pass, moment->substep);
    substitute(block);
}

static bool hold_rows(Block *block, const Substep *substep) {
    for (size_t i = 0; i < block->count; i++) {
        Row *row = block->rows[i];
        const double impulse = *impulse_of(row) + block->values[i];
        if (impulse < row->low || impulse > row->high) {
            set_impulse(row, scalar_clamp(impulse, row->low, row->high), substep);
            row->free = block->factored = false;
        }
    }
    return !block->factored;
}

static bool free_rows(const Linkage *linkage, Block *block, LinkPass pass, const Substep *substep) {
    const Link *last = &linkage->links[block->end - 1];
    for (Row *row = linkage->links[block->first].rows; row < last->rows + last->row_count; row++) {
        if (row->free || row->apart || row->low == row->high)
            continue;
        const double lack = shortfall(row, pass, substep);
        if (fabs(lack) > 1e-5 && (lack > 0 ? *impulse_of(row) < row->high : *impulse_of(row) > row->low))
            row->free = true, block->factored = false;
    }
    return !block->factored;
}

static void solve_block(const Linkage *linkage, Block *block, LinkPass pass, const LinkMoment *moment) {
    const Substep *substep = moment->substep;
    for (int round = 0;; round++) {
        find_impulses(linkage, block, pass, moment);
        if (pass != LINKS_SHARE && hold_rows(block, substep)) {
            if (round < MOST_ROUNDS)
                continue;
            // Out of rounds: what is still bounded stays as it is, so that the joints themselves hold.
            for (size_t i = 0; i < block->count; i++)
                block->rows[i]->free &= isinf(block->rows[i]->low) && isinf(block->rows[i]->high);
            continue;
        }
        if (break_weakest(linkage, block, pass, moment))
            continue;
        for (size_t i = 0; i < block->count; i++) {
            Row *row = block->rows[i];
            Link *link = &linkage->links[row->link - linkage->links];
            apply(row, block->values[i], substep);
            if (pass == LINKS_SHARE)
                add_load(row, block->values[i], &link->force, &link->torque);
            else
                *impulse_of(row) += block->values[i];
        }
        if (pass == LINKS_SHARE || round >= FREEING_ROUNDS || !free_rows(linkage, block, pass, substep))
            return;
    }
}

// Explicit while that is stable, which keeps its energy; the stiffer it is, the more implicit.
static void pull_spring(Link *link, const LinkMoment *moment) {
    const RigidJointControls *c = &link->joint->controls;
    const Row *row = &link->spring;
    const double h = moment->substep->length;
    const double drag =
        h * (c->damping + c->stiffness * h * scalar_min(4 * c->stiffness * h * h * row->diagonal, 1));
    const double impulse = -(h * c->stiffness * link->stretch + drag * speed_of(row, moment->substep)) /
                           (1 + drag * row->diagonal);
    add_load(row, impulse, &link->force, &link->torque);
    apply(row, impulse, moment->substep);
}

static void run_link(Link *link, LinkPass pass, const LinkMoment *moment) {
    if (pass == LINKS_PREPARE)
        link->force = link->torque = vec3_all(0);
    if (pass == LINKS_PREPARE || pass == LINKS_RELAX)
        link_build(link, moment);
    if (pass != LINKS_SOLVE)
        return;
    for (int k = 0; k < link->row_count; k++)
        apply(&link->rows[k], link->state->impulses[k], moment->substep);
    if (link->joint->kind == JOINT_SPRING && isinf(link->state->broke))
        pull_spring(link, moment);
}

void linkage_run(const Linkage *linkage, size_t assembly, LinkPass pass, const LinkMoment *moment) {
    const Assembly *whole = &linkage->assemblies.items[assembly];
    if (!whole->moves)
        return;
    Block *first = linkage->blocks.items + whole->first, *end = linkage->blocks.items + whole->end;
    Link *links = linkage->links + first->first, *links_end = linkage->links + end[-1].end;
    for (Link *link = links; link < links_end; link++)
        run_link(link, pass, moment);
    const Row *rows_end = links_end[-1].rows + links_end[-1].row_count;
    for (Row *row = links->rows; (pass == LINKS_SOLVE || pass == LINKS_RELAX) && row < rows_end; row++)
        if (row->apart && row->high > 0)
            set_impulse(row,
                        scalar_clamp(*impulse_of(row) + shortfall(row, pass, moment->substep) / row->diagonal,
                                     row->low, row->high),
                        moment->substep);
    for (Block *block = first; block < end; block++) {
        block->factored &= pass != LINKS_PREPARE && pass != LINKS_RELAX;
        if (pass != LINKS_PREPARE)
            solve_block(linkage, block, pass, moment);
    }
    for (Link *link = links; pass == LINKS_RELAX && link < links_end; link++)
        for (int k = 0; can_break(link) && k < link->row_count; k++)
            add_load(&link->rows[k], link->state->impulses[k], &link->force, &link->torque);
}
