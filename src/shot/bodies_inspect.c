// What `inspect` says about bodies.
#include "shot/bodies_state.h"
#include "shot/inspect_text.h"

const char *bodies_name(const Bodies *bodies, int body) {
    const Node *nodes = bodies->scene->nodes.items;
    int node = bodies->world.bodies.items[body].tag;
    while (node != NO_NODE && !nodes[node].name)
        node = nodes[node].group;
    return node == NO_NODE ? NULL : nodes[node].name;
}

static void add_names(const Bodies *bodies, int first, int second, Text *text) {
    for (int side = 0; side < 2; side++) {
        const char *name = bodies_name(bodies, side ? second : first);
        text_add(text, side ? ", " : ", \"names\": [");
        if (name)
            text_add_quoted(text, name);
        else
            text_add(text, "null");
    }
    text_add(text, "]");
}

void bodies_inspect_object(const Bodies *bodies, int node, double share, Text *text) {
    if (bodies->rider_of[node] < 0)
        return;
    const size_t index = (size_t)bodies_member_at(bodies, node);
    const Member *member = &bodies->members.items[index];
    const RigidBody *body = &bodies->world.bodies.items[index];
    const RigidState *state = &body->state;
    // Halfway through a bounce is not a standstill.
    if (vec3_distance(member->earlier_velocity, state->velocity) > 0.25)
        share = round(share);
    inspect_add_vector(text,
                       ", \"velocity\": ", vec3_lerp(state->velocity, member->earlier_velocity, 1 - share));
    inspect_add_vector(
        text, ", \"angular_velocity\": ",
        vec3_scale(vec3_lerp(state->spin, member->earlier_spin, 1 - share), scalar_degrees(1)));
    double mass = 0;
    Vec3 moment = vec3_all(0);
    for (size_t i = index; i < bodies->members.count && bodies->members.items[i].owner == member->owner;
         i++) {
        const RigidBody *limb = &bodies->world.bodies.items[i];
        mass += limb->mass;
        moment = vec3_add_scaled(
            moment, vec3_lerp(limb->state.pose.position, limb->state.earlier.position, 1 - share),
            limb->mass);
    }
    inspect_add_number(text, ", \"mass\": ", mass);
    inspect_add_vector(text, ", \"center_of_mass\": ", vec3_scale(moment, 1 / mass));
    text_add(text, state->asleep ? ", \"asleep\": true" : "");
}

void bodies_inspect_contacts(const Bodies *bodies, double from, double to, Text *text) {
    // Two frames must agree on which has a moment at their boundary, however their times were rounded.
    const double nudge = 1e-9;
    from = scalar_max(from, 0); // what happens in the preroll is no part of the film
    bool any = false;
    text_add(text, ", \"contacts\": [");
    for (const RigidHit *hit = bodies->hits.items; hit && hit < bodies->hits.items + bodies->hits.count;
         hit++) {
        if (hit->time <= from - nudge || hit->time > to - nudge)
            continue;
        inspect_add_number(text, any ? ", {\"time\": " : "{\"time\": ", hit->time);
        add_names(bodies, hit->bodies[1], hit->bodies[0], text);
        inspect_add_number(text, ", \"impulse\": ", hit->impulse);
        inspect_add_number(text, ", \"speed\": ", hit->speed);
        inspect_add_vector(text, ", \"point\": ", hit->point);
        inspect_add_vector(text, ", \"normal\": ", hit->normal);
        text_add(text, "}");
        any = true;
    }
    text_add(text, "]");
    any = false;
    for (size_t i = 0; i < bodies->joint_count; i++) {
        const double time = rigid_joint_broke(&bodies->world, i);
        if (time <= from - nudge || time > to - nudge)
            continue;
        inspect_add_number(text, any ? ", {\"time\": " : ", \"breaks\": [{\"time\": ", time);
        text_printf(text, ", \"joint\": %zu", i);
        add_names(bodies, bodies->world.joints.items[i].bodies[1], bodies->world.joints.items[i].bodies[0],
                  text);
        text_add(text, "}");
        any = true;
    }
    text_add(text, any ? "]" : "");
}
