#include "physics/elastic/contact.h"

#define OVERLAP_SHARE 0.5 // that opens in one tick
#define OVERLAP_SPEED 0.5 // at most, in m/s

#define GENTLE_ACCELERATION 50.0 // the most, in m/s^2, with which a gentle contact opens

static const Quad XYZ = {1, 1, 1, 0};

ContactList *contacts_extend(Contacts *contacts, size_t tasks) {
    while (contacts->lists.count < contacts->used + tasks)
        ARRAY_PUSH(contacts->lists, (ContactList){0});
    ContactList *lists = contacts->lists.items + contacts->used;
    for (size_t i = 0; i < tasks; i++)
        lists[i].count = 0;
    contacts->used += tasks;
    return lists;
}

size_t contacts_count(const Contacts *contacts) {
    size_t count = 0;
    for (size_t i = 0; i < contacts->used; i++)
        count += contacts->lists.items[i].count;
    return count;
}

void contacts_free(Contacts *contacts) {
    for (size_t i = 0; i < contacts->lists.count; i++)
        free(contacts->lists.items[i].items);
    free(contacts->lists.items);
}

Vec3 movable_offset(const Movable *movable, Vec3 arm, double share) {
    const double rest = (1 - share) * movable->step;
    return vec3_add(vec3_add_scaled(movable->shift, movable->kick, -rest),
                    vec3_cross(vec3_add_scaled(movable->turn, movable->spin_kick, -rest), arm));
}

void movable_nudge(Movable *movable, Vec3 arm, Vec3 push, double start, double end) {
    const Vec3 center = vec3_add_scaled(movable->center, movable->velocity, (start - 1) * movable->step);
    movable_push(movable, vec3_add(center, arm), vec3_scale(push, 1 / ((end - start) * movable->step)),
                 start);
}

void contact_add(ContactList *list, Contact contact, double step) {
    for (int k = 0; k < contact.count; k++)
        contact.give += contact.weights[k] * contact.weights[k] * (*contact.slots[k])[3];
    float largest = 0;
    for (int k = 0; k < contact.count; k++)
        largest = (*contact.slots[k])[3] > largest ? (*contact.slots[k])[3] : largest;
    // Next to a driven point, the lever would throw a free one far.
    if (!contact.movable && !(contact.give > 0.02F * largest))
        return;
    if (contact.gap < 0) {
        contact.opening = (float)scalar_max(contact.gap * OVERLAP_SHARE, -OVERLAP_SPEED * step);
        contact.gap = 0;
    }
    if (contact.movable) { // the pushes so far are already in the gap and the motion
        const Quad early = quad_of(movable_offset(contact.movable, vec3_from_float(contact.arm), 0));
        contact.motion -= quad_of(movable_offset(contact.movable, vec3_from_float(contact.arm), 1)) - early;
        contact.gap += quad_dot(contact.normal, early);
        contact.anchor = -early;
    }
    ARRAY_PUSH(*list, contact);
}

static inline void push_slots(const Contact *contact, Quad push) {
    for (int k = 0; k < contact->count; k++)
        *contact->slots[k] += push * (contact->weights[k] * (*contact->slots[k])[3]);
}

// As against a fixed thing, but the body gives way too, and by more in some directions than in others.
static void press_body(Contact *contact, Quad separation, float depth, Quad slip, double start, double end) {
    Movable *body = contact->movable;
    const Vec3 arm = vec3_from_float(contact->arm), point = vec3_add(body->center, arm);
    const Vec3 normal = quad_vec3(contact->normal), tangent = vec3_normalize(quad_vec3(slip));
    const double pressure = depth / (contact->give + movable_give(body, point, normal));
    const double give = contact->give + movable_give(body, point, tangent);
    const double grip = scalar_min(sqrtf(quad_dot(slip, slip)) / give, contact->friction * pressure);
    const Vec3 push = vec3_add_scaled(vec3_scale(normal, pressure), tangent, -grip);
    push_slots(contact, quad_of(push));
    movable_nudge(body, arm, vec3_scale(push, -1), start, end);
    contact->anchor = separation + contact->normal * depth - quad_of(vec3_scale(tangent, grip * give));
}

static inline void solve(Contact *contact, double start, double end, float gentle_depth) {
    const float share = (float)end;
    Quad separation = *contact->slots[0] * contact->weights[0] - contact->motion * share;
    for (int k = 1; k < contact->count; k++)
        separation += *contact->slots[k] * contact->weights[k];
    separation *= XYZ;
    if (contact->movable)
        separation -= quad_of(movable_offset(contact->movable, vec3_from_float(contact->arm), end));
    const float sunk = -(contact->gap + quad_dot(contact->normal, separation));
    float depth = sunk - contact->opening * share;
    if (contact->gentle && depth > gentle_depth)
        depth = sunk > gentle_depth ? sunk : gentle_depth;
    if (!(depth > 0)) {
        contact->anchor = separation;
        return;
    }
    contact->struck = true;
    Quad slip = separation - contact->anchor;
    slip -= contact->normal * quad_dot(slip, contact->normal);
    if (contact->movable) {
        press_body(contact, separation, depth, slip, start, end);
        return;
    }
    const float squared = quad_dot(slip, slip), grip = contact->friction * depth;
    if (squared > grip * grip)
        slip *= grip / sqrtf(squared);
    const Quad correction = contact->normal * depth - slip;
    contact->anchor = separation + correction;
    push_slots(contact, correction * (1 / contact->give));
}

void contacts_solve(Contacts *contacts, double start, double end, double substep) {
    const float gentle_depth = (float)(GENTLE_ACCELERATION * substep * substep);
    for (size_t i = 0; i < contacts->used; i++) {
        const ContactList list = contacts->lists.items[i];
        for (size_t c = 0; c < list.count; c++)
            solve(&list.items[c], start, end, gentle_depth);
    }
}

void contacts_rebound(const Contacts *contacts, const Quad *moves, Quad *velocities, double step) {
    for (size_t i = 0; i < contacts->used; i++) {
        const ContactList list = contacts->lists.items[i];
        for (size_t c = 0; c < list.count; c++) {
            const Contact *contact = &list.items[c];
            if (!contact->struck || contact->rebound == 0)
                continue;
            Quad *velocity = &velocities[contact->slots[0] - moves];
            const float wanted =
                (contact->rebound + quad_dot(contact->normal, contact->motion)) / (float)step;
            const float lacking = wanted - quad_dot(contact->normal, *velocity);
            if (lacking > 0)
                *velocity += contact->normal * lacking;
        }
    }
}
