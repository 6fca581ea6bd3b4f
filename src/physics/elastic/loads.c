#include "physics/elastic/loads.h"

#define TYPICAL_GIVE 0.1 // m
#define MOST_LOSS 0.6    // a share of the push of one tick

static int compare_loads(const void *a, const void *b) {
    const uintptr_t first = (uintptr_t)((const Load *)a)->movable,
                    second = (uintptr_t)((const Load *)b)->movable;
    return (first > second) - (first < second);
}

static void add(Loads *loads, Movable *movable, double *heaviest) {
    *heaviest = scalar_max(*heaviest, 1 / movable->inverse_mass);
    if (loads->count == 0 || loads->items[loads->count - 1].movable != movable)
        ARRAY_PUSH(*loads, (Load){movable, movable->kick, movable->spin_kick});
}

double loads_add(Loads *loads, const Elastic *elastic) {
    double heaviest = 0;
    for (size_t i = 0; i < elastic->ties.count; i++)
        add(loads, elastic->ties.items[i].movable, &heaviest);
    for (size_t i = 0; i < elastic->obstacles.used; i++) {
        const ContactList *list = &elastic->obstacles.lists.items[i];
        for (size_t c = 0; c < list->count; c++)
            if (list->items[c].movable)
                add(loads, list->items[c].movable, &heaviest);
    }
    if (loads->count > 1)
        qsort(loads->items, loads->count, sizeof(Load), compare_loads);
    size_t kept = 0;
    for (size_t i = 0; i < loads->count; i++)
        if (kept == 0 || loads->items[kept - 1].movable != loads->items[i].movable)
            loads->items[kept++] = loads->items[i];
    loads->count = kept;
    return heaviest;
}

// Dashpots between light points cannot slow a heavy body, which would bounce as on a trampoline. So the force
// on it falls as it is thrown back, and rises as it sinks in (Hunt and Crossley, 1975). The pins take up the
// difference. A swing, being across the force, loses nothing.
bool loads_calm(const Loads *loads, const Elastic *elastic, double viscosity) {
    Vec3 of_pins = {0};
    double count = 0;
    for (size_t i = 0; i < elastic->holds.count; i++) {
        const uint32_t point = elastic->holds.items[i].point;
        if (elastic->moves[point][3] == 0)
            of_pins = vec3_lerp(of_pins, quad_vec3(elastic->velocities[point]), 1 / ++count);
    }
    if (count == 0 || elastic->skin.solid)
        return false;
    for (const Load *load = loads->items; load < loads->items + loads->count; load++) {
        Movable *body = load->movable;
        const Vec3 kick = vec3_sub(body->kick, load->kick),
                   spin_kick = vec3_sub(body->spin_kick, load->spin_kick);
        const double speed =
            vec3_dot(vec3_sub(vec3_add(body->velocity, body->kick), of_pins), vec3_normalize(kick));
        // It may stop the body, but not send it back.
        const double most = scalar_min(MOST_LOSS, fabs(speed) / vec3_length(kick));
        const double loss = speed == 0 ? 0 : scalar_clamp(speed * viscosity / TYPICAL_GIVE, -most, most);
        body->kick = vec3_add_scaled(body->kick, kick, -loss);
        body->spin_kick = vec3_add_scaled(body->spin_kick, spin_kick, -loss);
    }
    return true;
}
