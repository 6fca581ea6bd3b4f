#include "physics/elastic/outer_forces.h"

#define FACE_DRAG 1.2 // of a flat plate, or a cylinder, across the flow
#define SKIN_DRAG 0.02

typedef struct Airing {
    Elastic *elastic;
    const Tick *tick;
    double air_density;
    // Of each point: a sheet's normal times its area, or a strand's direction times its length.
    Quad *extents;
} Airing;

static Quad *measure_extents(const Elastic *elastic) {
    const Skin *skin = &elastic->skin;
    Quad *extents = memory_aligned_zeroed(elastic->count, sizeof *extents);
    for (size_t i = 0; i < skin->triangles.count; i++) {
        const uint32_t *corners = skin->triangles.items[i].corners;
        const Vec3 first = elastic->positions[corners[0]];
        const Quad area = quad_of(vec3_cross(vec3_sub(elastic->positions[corners[1]], first),
                                             vec3_sub(elastic->positions[corners[2]], first)));
        for (int k = 0; k < 3; k++)
            extents[corners[k]] += area * (1.0F / 6);
    }
    for (size_t i = 0; i < skin->edges.count && skin->triangles.count == 0; i++) {
        const uint32_t *ends = skin->edges.items[i].ends;
        for (int k = 0; k < 2; k++)
            extents[ends[k]] +=
                quad_of(vec3_sub(elastic->positions[ends[1]], elastic->positions[ends[0]])) * 0.5F;
    }
    return extents;
}

// The change of velocity in a tick. Each part slows the flow implicitly, so that it never overshoots.
static Vec3 air_change(const Airing *airing, size_t point, Vec3 flow) {
    const Elastic *elastic = airing->elastic;
    const Vec3 extent = quad_vec3(airing->extents[point]), axis = vec3_normalize(extent);
    const bool sheet = elastic->skin.triangles.count > 0;
    const double area = vec3_length(extent) * (sheet ? 1 : elastic->air_width), speed = vec3_length(flow);
    const double rate = 0.5 * airing->air_density * area * airing->tick->step / elastic->masses[point];
    const double rubbing = rate * SKIN_DRAG * elastic->drag * speed;
    const Vec3 rubbed = vec3_scale(flow, rubbing / (1 + rubbing));
    flow = vec3_sub(flow, rubbed);
    const Vec3 axial = vec3_scale(axis, vec3_dot(flow, axis));
    if (!sheet) {
        const Vec3 across = vec3_sub(flow, axial);
        const double pressing = rate * FACE_DRAG * elastic->drag * vec3_length(across);
        return vec3_add_scaled(rubbed, across, pressing / (1 + pressing));
    }
    // A sheet is pressed along its normal. The part of that along the flow is drag, and the rest is lift.
    const Vec3 heading = vec3_normalize(flow), drag = vec3_scale(heading, vec3_dot(axial, heading));
    const Vec3 both = vec3_add_scaled(vec3_scale(drag, elastic->drag), vec3_sub(axial, drag), elastic->lift);
    const double pressing = rate * FACE_DRAG * speed;
    return vec3_add_scaled(rubbed, both,
                           pressing / (1 + pressing * scalar_max(elastic->drag, elastic->lift)));
}

static void batch_task(void *context, size_t batch, int worker) {
    (void)worker;
    const Airing *airing = context;
    Elastic *elastic = airing->elastic;
    const size_t first = batch * FORCES_BATCH;
    const size_t count = elastic->count - first < FORCES_BATCH ? elastic->count - first : FORCES_BATCH;
    Mote motes[FORCES_BATCH] = {0};
    Push pushes[FORCES_BATCH];
    Vec3 air[FORCES_BATCH];
    for (size_t i = 0; i < count; i++) {
        const double mass = elastic->masses[first + i], share = mass / elastic->mass;
        motes[i] =
            (Mote){elastic->positions[first + i],     quad_vec3(elastic->velocities[first + i]), mass, share,
                   .area = share * elastic->air_area, .volume = mass / elastic->density};
    }
    forces_evaluate(airing->tick->forces, motes, count, pushes);
    if (airing->extents)
        forces_air(airing->tick->forces, elastic->positions + first, count, air);
    for (size_t i = 0; i < count; i++) {
        Vec3 change = push_change(&pushes[i], airing->tick->step);
        if (airing->extents)
            change = vec3_add(change, air_change(airing, first + i, vec3_sub(air[i], motes[i].velocity)));
        elastic->gains[first + i] = quad_of(vec3_scale(change, 1 / airing->tick->step));
    }
}

void outer_forces_find(Elastic *elastic, const Tick *tick) {
    if (tick->forces->count == 0) {
        for (size_t i = 0; i < elastic->count; i++)
            elastic->gains[i] = quad_of(tick->forces->gravity);
    } else {
        Airing airing = {elastic, tick, forces_air(tick->forces, NULL, 0, NULL)};
        if (airing.air_density > 0 && !elastic->skin.solid)
            airing.extents = measure_extents(elastic);
        pool_for(elastic->count > 8 * FORCES_BATCH ? tick->pool : NULL,
                 (elastic->count + FORCES_BATCH - 1) / FORCES_BATCH, batch_task, &airing);
        free(airing.extents);
    }
    // By itself it slows things by exactly exp(-damping t), and it does not change where they come to rest.
    const double damping = ((const ElasticParams *)tick->values)->damping;
    const float rate = (float)((1 - scalar_exp(-damping * tick->step)) / tick->step);
    for (size_t i = 0; i < elastic->count; i++) {
        const Quad velocity = elastic->velocities[i];
        const Quad gain = elastic->gains[i] - velocity * rate;
        elastic->gains[i] = velocity[3] > 0 ? gain * (Quad){1, 1, 1, 0} : (Quad){0};
    }
}
