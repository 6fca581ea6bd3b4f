#include "physics/bounce.h"

enum { MOST_TOUCHES = 6 };

typedef struct Contact {
    const Touch *touch;
    Movable *body;
    double friction;
    double yield; // the ball's share of any change in their relative speed
} Contact;

// Coulomb's law at one instant: the velocity after a bounce, or the same if the two are parting.
static inline Vec3 respond(const Ball *ball, const Contact *contact, Vec3 velocity, double restitution,
                           Reactions *reactions) {
    const Touch *touch = contact->touch;
    const Vec3 relative = vec3_sub(velocity, touch->velocity);
    const double closing = -vec3_dot(relative, touch->normal);
    if (closing <= 0)
        return velocity;
    const Vec3 slip = vec3_add_scaled(relative, touch->normal, closing);
    const double rebound = (1 + restitution) * closing, grip = contact->friction * rebound,
                 squared = vec3_dot(slip, slip);
    const Vec3 change = vec3_scale(vec3_add_scaled(vec3_scale(touch->normal, rebound), slip,
                                                   squared > grip * grip ? -grip / sqrt(squared) : -1),
                                   contact->yield);
    if (contact->body)
        ARRAY_PUSH(*reactions,
                   (Reaction){contact->body, touch->point, touch->normal, vec3_scale(change, -ball->mass),
                              touch->share, closing, vec3_dot(velocity, touch->normal)});
    return vec3_add(velocity, change);
}

// Moves the ball to the touch, and sends it on from there. Returns whether it stays on the surface.
static inline bool rebound(Ball *ball, const Collider *collider, const Touch *touch, double step,
                           Reactions *reactions, double *speed) {
    Movable *body =
        collider->frame.movable && collider->frame.movable->inverse_mass > 0 ? collider->frame.movable : NULL;
    const Contact contact = {touch, body, contact_friction(ball->friction, collider->friction),
                             body ? 1 / (1 + ball->mass * movable_give(body, touch->point, touch->normal))
                                  : 1};
    const double rest = (1 - touch->share) * step;
    const Vec3 whole_gain = vec3_sub(ball->late, ball->early);
    const Vec3 gain = vec3_scale(whole_gain, ball->start < 1 ? (1 - touch->share) / (1 - ball->start) : 0);
    const Vec3 arriving = vec3_sub(ball->late, gain);
    *speed = vec3_dot(vec3_sub(touch->velocity, arriving), touch->normal);

    // A bounce that would be over within a tick or two is no bounce: this is what lets things come to rest.
    double restitution = contact_restitution(ball->restitution, collider->restitution);
    const bool rests = *speed * restitution <= -vec3_dot(whole_gain, touch->normal);
    ball->early = respond(ball, &contact, arriving, rests ? 0 : restitution, reactions);
    ball->late = vec3_add(ball->early, gain);
    if (rests && !body)
        ball->late = respond(ball, &contact, ball->late, 0, reactions);
    else if (rests) { // the body has yielded to the first blow, so both are taken as one
        reactions->count -= *speed > 0;
        ball->late = respond(ball, &contact, vec3_add(arriving, gain), 0, reactions);
    }

    // The skin outlasts rounding to floats, so that the next sweep starts on the right side.
    const double skin = 1e-4 * ball->radius + 4e-7 * vec3_largest(vec3_abs(touch->point)) + 1e-9;
    ball->from = vec3_add_scaled(touch->point, touch->normal, ball->radius + skin);
    Vec3 mean = vec3_scale(vec3_add(ball->early, ball->late), 0.5);
    const double sinking = vec3_dot(vec3_sub(touch->velocity, mean), touch->normal);
    if (sinking > 0)
        mean = vec3_add_scaled(mean, touch->normal, sinking);
    ball->to = vec3_add_scaled(ball->from, mean, rest);
    ball->start = touch->share;
    return rests;
}

void ball_find_colliders(const Ball *ball, const Colliders *colliders, ColliderList *near) {
    const Bounds reach =
        bounds_around(ball->from, vec3_all(ball->radius + 2 * vec3_distance(ball->from, ball->to)));
    colliders_near(colliders, reach, near);
    double travel = 0;
    for (size_t i = 0; i < near->count; i++)
        travel = scalar_max(travel, near->items[i]->travel);
    if (travel > 0)
        colliders_near(colliders, box_widen(reach, 2 * travel), near);
}

bool ball_bounce(Ball *ball, const ColliderList *near, double step, Reactions *reactions, Bounce *bounce) {
    for (int count = 0;; count++) {
        Touch touch;
        const Collider *collider =
            colliders_sweep(near, &(Sweep){ball->from, ball->to, ball->start, 1, ball->radius}, &touch);
        if (!collider)
            return count > 0;
        double speed;
        bounce->rests = rebound(ball, collider, &touch, step, reactions, &speed);
        if (!count)
            bounce->touch = touch, bounce->speed = speed;
        if (count == MOST_TOUCHES) { // wedged: it goes where the surface takes it
            ball->to = vec3_add_scaled(ball->from, touch.velocity, (1 - touch.share) * step);
            return true;
        }
    }
}

// Each ball met the body as it was before all the blows. One that the body has since outrun gives less, or a
// hail of them would send a light body off faster than they came.
void reactions_apply(Reactions *reactions) {
    for (size_t i = 0; i < reactions->count; i++) {
        const Reaction *reaction = &reactions->items[i];
        const double closing = vec3_dot(movable_velocity(reaction->body, reaction->point), reaction->normal) -
                               reaction->ball_speed;
        movable_push(reaction->body, reaction->point,
                     vec3_scale(reaction->impulse, scalar_clamp(closing / reaction->closing, 0, 1)),
                     reaction->share);
    }
    reactions->count = 0;
}
