// Rigid bodies are unknowns of the pressure's system (Batty and others, 2007), which keeps even the lightest
// stable.
#include "physics/liquid/flip.h"

static void find_body_faces(Flip *flip) {
    const Colliders *colliders = flip->step->tick->colliders;
    flip->body_faces.count = 0;
    for (size_t i = 1; flip->step->liquid->contacts.count && i < flip->keys.count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const Cell *cell = &flip->cells.items[i];
            const Cover *cover = &flip->covers.items[i];
            if (cover->body[axis] < 0)
                continue;
            const BodyFace face = {
                colliders->items[cover->body[axis]].frame.movable,
                flip->cells.items[cell->beside[2 * axis]].unknown,
                cell->unknown,
                cover->body[axis],
                axis,
                cover->share[axis],
                space_to_world(&flip->step->liquid->space,
                               f3_add(flip_center(flip, i), f3_along(axis, -FLIP_CELL / 2)))};
            if (face.lower || face.upper)
                ARRAY_PUSH(flip->body_faces, face);
        }
}

// In kilograms times spacings a second.
static Vec3 face_impulse(const Flip *flip, const BodyFace *face, const float *pressures) {
    const double cell_mass = FLIP_CELL * FLIP_CELL * FLIP_CELL * flip->step->liquid->mass;
    const float push = face->covered * (pressures[face->lower] - pressures[face->upper]);
    return vec3_scale(vec3_from_float(f3_along(face->axis, push)), cell_mass);
}

// The room that the bodies would make by yielding to these pressures. The shapes of one body add up under
// the first that is met.
static void couple_bodies(void *context, const float *pressures, float *product) {
    Flip *flip = context;
    const BodyFace *faces = flip->body_faces.items, *end = faces + flip->body_faces.count;
    for (const BodyFace *face = faces; face < end; face++)
        flip->pushes.items[face->collider] = (BodyPush){0};
    for (const BodyFace *face = faces; face < end; face++) {
        BodyPush *push = &flip->pushes.items[face->collider];
        const Vec3 impulse = face_impulse(flip, face, pressures);
        push->force = vec3_add(push->force, impulse);
        push->torque = vec3_add(push->torque, vec3_cross(vec3_sub(face->point, face->body->center), impulse));
    }
    for (const BodyFace *face = faces; face < end; face++) {
        const BodyPush *push = &flip->pushes.items[face->collider];
        const Vec3 spin = affine_vector(&face->body->inverse_inertia, push->torque);
        const Vec3 velocity = vec3_add_scaled(vec3_cross(spin, vec3_sub(face->point, face->body->center)),
                                              push->force, face->body->inverse_mass);
        const float flux = face->covered * (float)vec3_axis(velocity, face->axis);
        product[face->lower] += face->lower ? flux : 0;
        product[face->upper] -= face->upper ? flux : 0;
    }
}

void flip_join_bodies(Flip *flip) {
    const Collider *colliders = flip->step->tick->colliders->items;
    find_body_faces(flip);
    ARRAY_RESERVE(flip->pushes, flip->step->tick->colliders->count);
    for (size_t i = 0; i < flip->body_faces.count; i++) {
        BodyFace *face = &flip->body_faces.items[i];
        while (face->collider > 0 && colliders[face->collider - 1].frame.movable == face->body)
            face->collider--;
    }
    flip->poisson.couple = flip->body_faces.count ? couple_bodies : NULL;
    flip->poisson.context = flip;
}

void flip_push_bodies(const Flip *flip) {
    const Step *step = flip->step;
    for (const BodyFace *face = flip->body_faces.items;
         face < flip->body_faces.items + flip->body_faces.count; face++)
        movable_push(
            face->body, face->point,
            vec3_scale(face_impulse(flip, face, flip->poisson.pressures), step->liquid->space.spacing),
            (step->start + step->end) / 2);
}
