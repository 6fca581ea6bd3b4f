#include "physics/elastic/burial.h"

// In spacings: a point that is no deeper lies on the collider, and a contact can ease it out.
static const double SHALLOW = 0.25;

static void excuse(Elastic *elastic, size_t point, int node, double until) {
    int *ignored = &elastic->skin.ignored[point];
    if (*ignored != node && isfinite(until))
        ARRAY_PUSH(elastic->excuses, (Excuse){(uint32_t)point, *ignored, until});
    *ignored = node;
}

static void excuse_held(Elastic *elastic, double *until, const Colliders *colliders, ColliderList *near) {
    for (size_t i = elastic->skin.first; i < elastic_total(elastic); i++) {
        for (int k = 0; k < 8 && i >= elastic->count; k++)
            until[i] = scalar_max(until[i], until[elastic->riders[i - elastic->count].nodes[k]]);
        if (until[i] == -INFINITY)
            continue;
        const Collider *collider =
            colliders_deepest(colliders, elastic->positions[i], elastic->skin.clearance, near);
        if (collider)
            excuse(elastic, i, collider->node, until[i]);
    }
}

// Along the edges. A point that has a time has been looked at.
static void spread_excuses(Elastic *elastic, double *until, const Colliders *colliders, ColliderList *near) {
    const Skin *skin = &elastic->skin;
    for (bool spreading = true; spreading;) {
        spreading = false;
        for (size_t i = 0; i < 2 * skin->edges.count; i++) {
            const uint32_t from = skin->edges.items[i / 2].ends[i % 2],
                           to = skin->edges.items[i / 2].ends[1 - i % 2];
            if (skin->ignored[from] == SKIN_IGNORES_NOTHING || until[from] == -INFINITY ||
                until[to] > -INFINITY)
                continue;
            until[to] = until[from];
            const Collider *collider = colliders_deepest(colliders, elastic->positions[to], 0, near);
            if (collider && collider->node == skin->ignored[from]) {
                excuse(elastic, to, collider->node, until[to]);
                spreading = true;
            }
        }
    }
}

static void warn_of_burial(const Elastic *elastic, const Setup *setup, ColliderList *near) {
    enum { SAMPLES = 500 };
    const Skin *skin = &elastic->skin;
    const size_t stride = 1 + (elastic_total(elastic) - skin->first) / SAMPLES;
    for (size_t i = skin->first; i < elastic_total(elastic); i += stride) {
        const Vec3 point = elastic->positions[i];
        if (skin->ignored[i] == SKIN_IGNORES_NOTHING &&
            colliders_deepest(setup->colliders, point, -0.5 * skin->spacing, near)) {
            Complaint complaint;
            param_format_complaint(&complaint, "",
                                   "it starts inside a collider, at [%.3g, %.3g, %.3g], and may stay caught "
                                   "there; move it clear",
                                   point.x, point.y, point.z);
            setup->warn(setup, &complaint);
            break;
        }
    }
}

void burial_start(Elastic *elastic, double *held_until, const Setup *setup) {
    ColliderList near = {0};
    excuse_held(elastic, held_until, setup->colliders, &near);
    spread_excuses(elastic, held_until, setup->colliders, &near);
    warn_of_burial(elastic, setup, &near);
    free((void *)near.items);
}

// One that is on its way out is left alone, since easing it out would shove a body that has just been
// dropped.
static bool needs_excuse(const Elastic *elastic, uint32_t point, const Colliders *colliders,
                         ColliderList *near) {
    const Vec3 position = elastic->positions[point];
    const Collider *collider = colliders_deepest(colliders, position, elastic->skin.clearance, near);
    Touch touch;
    if (!collider || collider->node != elastic->skin.ignored[point] ||
        !collider_nearest(collider, position, 0, INFINITY, &touch))
        return false;
    return touch.distance < -SHALLOW * elastic->skin.spacing ||
           vec3_dot(vec3_sub(quad_vec3(elastic->velocities[point]), touch.velocity), touch.normal) >= 0;
}

void burial_update(Elastic *elastic, const Tick *tick) {
    ColliderList near = {0};
    for (size_t i = 0; i < elastic->excuses.count; i++) {
        const Excuse *own = &elastic->excuses.items[i];
        int *ignored = &elastic->skin.ignored[own->point];
        if (*ignored != own->afterwards && tick->time + tick->step / 2 > own->until &&
            !needs_excuse(elastic, own->point, tick->colliders, &near))
            *ignored = own->afterwards;
    }
    free((void *)near.items);
}
