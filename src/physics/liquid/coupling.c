// What liquid and rigid bodies do to each other. The bodies have taken their tick, contacts and all, before
// the liquid pushes them.
#include "physics/liquid/liquid.h"

// A body that stands on something must not seem to yield to the liquid that it holds, so for the liquid it
// gains this many times that liquid's mass.
static const double BALLAST = 4, SUPPORT_TIME = 0.05;

// Each body is dealt with once, at its first collider.
static Movable *first_of_body(const Colliders *colliders, size_t index) {
    Movable *body = colliders->items[index].frame.movable;
    return body && body->inverse_mass > 0 && !(index && colliders->items[index - 1].frame.movable == body)
               ? body
               : NULL;
}

static double body_volume(const Colliders *colliders, size_t first) {
    double volume = 0;
    for (const Collider *one = colliders->items + first;
         one < colliders->items + colliders->count &&
         one->frame.movable == colliders->items[first].frame.movable;
         one++)
        volume += one->shell ? mesh_volume(&one->shell->mesh)
                             : 4 * PI / 3 * one->half_size.x * one->half_size.y * one->half_size.z;
    return volume;
}

void liquid_meet_bodies(Liquid *liquid, const Tick *tick) {
    const Colliders *colliders = tick->colliders;
    const Vec3 fall = vec3_scale(tick->forces->gravity, tick->step);
    while (liquid->bearings.count < colliders->count)
        ARRAY_PUSH(liquid->bearings, (Bearing){.final_velocity = vec3_all(NAN)});
    Movable *saved = ARRAY_RESERVE(liquid->saved_bodies, colliders->count);
    for (size_t i = 0; i < colliders->count; i++) {
        Bearing *bearing = &liquid->bearings.items[i];
        Movable *body = first_of_body(colliders, i);
        if (!body) {
            *bearing = i && colliders->items[i].frame.movable ? bearing[-1] : *bearing;
            continue;
        }
        saved[i] = *body;
        if (isnan(bearing->final_velocity.x))
            bearing->buoyant = body_volume(colliders, i) * ((const LiquidParams *)tick->values)->density *
                                   body->inverse_mass >
                               1;
        const double gained = vec3_dot(vec3_sub(body->velocity, bearing->final_velocity), fall);
        bearing->falling = gained < 0.5 * vec3_dot(fall, fall) ? 0 : 1;
        bearing->support = bearing->falling > 0 ? bearing->support - tick->step : SUPPORT_TIME;
        const double scale =
            bearing->support <= 0 ? 1 : 1 / (1 + BALLAST * bearing->burden * body->inverse_mass);
        Affine *inertia = &body->inverse_inertia;
        body->inverse_mass *= scale;
        *inertia = (Affine){vec3_scale(inertia->x, scale), vec3_scale(inertia->y, scale),
                            vec3_scale(inertia->z, scale)};
    }
}

void liquid_leave_bodies(Liquid *liquid, const Tick *tick) {
    const Vec3 fall = vec3_scale(tick->forces->gravity, tick->step);
    for (size_t i = 0; i < tick->colliders->count; i++) {
        Movable *body = first_of_body(tick->colliders, i);
        if (!body)
            continue;
        const Movable *saved = &liquid->saved_bodies.items[i];
        Bearing *bearing = &liquid->bearings.items[i];
        const double weight =
            vec3_dot(vec3_sub(body->kick, saved->kick), fall) / (vec3_dot(fall, fall) + 1e-30);
        const double most = liquid->mass * (double)liquid->drops.count;
        const double burden = scalar_clamp(weight / body->inverse_mass, 0, most);
        bearing->burden = scalar_lerp(bearing->burden, burden,
                                      burden > bearing->burden ? 0.5 : scalar_min(2 * tick->step, 0.5));
        bearing->final_velocity = vec3_add(body->velocity, body->kick);
        body->inverse_mass = saved->inverse_mass;
        body->inverse_inertia = saved->inverse_inertia;
    }
}

// A falling body has had all of the tick's gravity before the liquid bears any of it.
Float3 liquid_body_velocity(const Step *step, const Wall *wall, Vec3 point, double share) {
    const Movable *body = step->tick->colliders->items[wall->collider].frame.movable;
    const double falling = step->liquid->bearings.items[wall->collider].falling;
    return space_vector(&step->liquid->space,
                        vec3_add_scaled(movable_velocity(body, point), step->tick->forces->gravity,
                                        falling * (share - 1) * step->tick->step));
}

static const Wall *find_floor(const Liquid *liquid, size_t particle, const Wall *own) {
    const Wall *walls = wall_list(&liquid->walls, particle);
    for (const Wall *wall = walls; wall < walls + liquid->walls.counts.items[particle]; wall++)
        if (wall->collider != own->collider && wall->distance < 1 &&
            fabsf(f3_dot(wall->normal, own->normal)) < 0.7F)
            return wall;
    return NULL;
}

void liquid_find_contacts(const Step *step) {
    Liquid *liquid = step->liquid;
    const Colliders *colliders = step->tick->colliders;
    liquid->contacts.count = 0;
    double *loads = ARRAY_RESERVE(liquid->loads, colliders->count);
    bool any_bodies = false;
    for (size_t k = 0; k < colliders->count; k++) {
        loads[k] = 0;
        any_bodies |= colliders->items[k].frame.movable != NULL;
    }
    for (size_t i = 0; any_bodies && i < liquid->drops.count; i++)
        for (Wall *wall = wall_list(&liquid->walls, i), *end = wall + liquid->walls.counts.items[i];
             wall < end; wall++) {
            Movable *body =
                wall->collider == TANK_WALL ? NULL : colliders->items[wall->collider].frame.movable;
            if (!body || body->inverse_mass == 0)
                continue;
            const Vec3 point = space_to_world(
                &liquid->space, f3_add_scaled(liquid->starts.items[i], wall->normal, -wall->distance));
            wall->velocity = liquid_body_velocity(step, wall, point, step->start);
            if (wall->distance < 1)
                loads[wall->collider] +=
                    liquid->mass * movable_give(body, point, vec3_from_float(wall->normal));
            ARRAY_PUSH(liquid->contacts, (BodyContact){body, wall, i, point, find_floor(liquid, i, wall)});
        }
    for (size_t i = 0; i < liquid->contacts.count; i++)
        liquid->contacts.items[i].load = loads[liquid->contacts.items[i].wall->collider];
}

// No particle fits under a body that lies on a floor, but water would seep in and lift it. Each particle on
// the seam adds its pressure over the triangle between it and the middle.
static void seep(const Step *step, const BodyContact *contact, double share) {
    const Liquid *liquid = step->liquid;
    const Vec3 up = vec3_from_float(contact->floor->normal);
    Vec3 arm = vec3_sub(contact->point, contact->body->center);
    arm = vec3_add_scaled(arm, up, -vec3_dot(arm, up));
    const double lift = liquid->mass * scalar_max(vec3_dot(vec3_from_float(contact->wall->blow), arm), 0) / 2;
    const Vec3 point = vec3_add_scaled(contact->point, arm, -1.0 / 3);
    movable_push(contact->body, point, vec3_scale(up, lift), share);
    Movable *under = contact->floor->collider == TANK_WALL
                         ? NULL
                         : step->tick->colliders->items[contact->floor->collider].frame.movable;
    if (under)
        movable_push(under, point, vec3_scale(up, -lift), share);
}

void liquid_push_bodies(const Step *step, double share, bool sudden) {
    const Liquid *liquid = step->liquid;
    const BodyContact *contacts = liquid->contacts.items;
    for (size_t i = 0; i < liquid->contacts.count; i++) {
        const double mass = liquid->mass / (sudden ? 1 + contacts[i].load / 3 : 1);
        if (f3_squared(contacts[i].wall->blow) > 0)
            movable_push(contacts[i].body, contacts[i].point,
                         vec3_scale(vec3_from_float(contacts[i].wall->blow), -mass * liquid->space.spacing),
                         share);
        if (contacts[i].floor && !sudden)
            seep(step, &contacts[i], share);
        contacts[i].wall->blow = (Float3){0};
    }
    for (size_t i = 0; i < liquid->contacts.count; i++)
        contacts[i].wall->velocity = liquid_body_velocity(step, contacts[i].wall, contacts[i].point, share);
}
