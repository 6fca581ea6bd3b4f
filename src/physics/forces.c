#include "physics/force_type.h"

#include <string.h>

#define PARAMS_OF(name) &FORCE_##name.params,
static const ParamType *const TYPES[] = {FORCE_TYPES(PARAMS_OF) NULL};

const ParamFamily FORCE_FAMILY = {"force", TYPES};

// About that of a ball, and of most things that tumble.
static const double DRAG_COEFFICIENT = 0.5;

NodeRef force_named(const Variant *force) {
    for (const Param *param = force->type->params; param < force->type->params + force->type->count;
         param++) {
        const void *field = (const char *)force->values + param->offset;
        if (param->kind == PARAM_NODE)
            return *(const NodeRef *)field;
        if (param->flags & PARAM_OR_NODE)
            return ((const Spot *)field)->node;
    }
    return (NodeRef){0};
}

double forces_air(const Forces *forces, const Vec3 *positions, size_t count, Vec3 *velocities) {
    double density = 0;
    bool any = false;
    for (const Force *force = forces->items; force < forces->items + forces->count; force++) {
        if (!force->type->blow)
            continue;
        if (!any && count)
            memset(velocities, 0, count * sizeof *velocities);
        any = true;
        density = scalar_max(density, force->type->blow(force, forces->time, positions, count, velocities));
    }
    return density;
}

static void evaluate_batch(const Forces *forces, const Mote *motes, size_t count, Push *pushes) {
    Vec3 positions[FORCES_BATCH], air[FORCES_BATCH];
    if (!count)
        return;
    bool feels_air = false;
    for (size_t i = 0; i < forces->count; i++)
        feels_air |= forces->items[i].type == &FORCE_DRAG;
    for (size_t i = 0; i < count; i++) {
        positions[i] = motes[i].position;
        air[i] = vec3_all(0);
        feels_air |= motes[i].area > 0;
        pushes[i] = (Push){.acceleration = forces->gravity};
    }
    const double density = feels_air ? forces_air(forces, positions, count, air) : 0;
    for (size_t i = 0; density > 0 && i < count; i++) {
        const Vec3 relative = vec3_sub(motes[i].velocity, air[i]);
        push_drag(&pushes[i], relative,
                  DRAG_COEFFICIENT / 2 * density * motes[i].area * vec3_length(relative) / motes[i].mass);
    }
    for (const Force *force = forces->items; force < forces->items + forces->count; force++)
        if (force->type->add)
            force->type->add(force, &(ForceBatch){forces, motes, air, count, pushes});
}

void forces_evaluate(const Forces *forces, const Mote *motes, size_t count, Push *pushes) {
    for (size_t done = 0; done < count; done += FORCES_BATCH)
        evaluate_batch(forces, motes + done, count - done < FORCES_BATCH ? count - done : FORCES_BATCH,
                       pushes + done);
}

bool forces_have_liquid(const Forces *forces) {
    for (size_t i = 0; i < forces->count; i++)
        if (forces->items[i].type == &FORCE_BUOYANCY)
            return true;
    return false;
}

bool forces_have_pairs(const Forces *forces) {
    for (size_t i = 0; i < forces->count; i++)
        if (forces->items[i].type->add_pairs)
            return true;
    return false;
}

void forces_add_pairs(const Forces *forces, const Mote *motes, size_t count, Vec3 *accelerations,
                      Pool *pool) {
    for (const Force *force = forces->items; force < forces->items + forces->count; force++)
        if (force->type->add_pairs)
            force->type->add_pairs(force, motes, count, accelerations, pool);
}
