// Makes the grid's velocity free of divergence. The free surface lies where the particles' density is half
// that at rest, between cell centres (Gibou and others, 2002). Rigid bodies are unknowns of the same system
// (Batty and others, 2007), which keeps even the lightest stable. A second solve finds a move that evens out
// the density and changes no velocity (Kugelstadt and others, 2019), which keeps the volume.
//
// A pressure here is the change of velocity that its difference across a face makes.
#include "physics/liquid/flip.h"

enum { SPREADING_ROUNDS = 3, MOST_VISCOUS_ROUNDS = 48 };
static const float LEAST_MASS = 1e-3F, NEAREST_SURFACE = 0.05F;
// A cell with less room is mostly solid, and its density says too little.
static const float LEAST_ROOM = 0.4F;
// The share of an error in density that a step mends, and the most that it heeds.
static const float MENDING = 0.5F, MOST_ERROR = 0.3F;
// A trace of sink in each cell keeps liquid that is sealed in solvable.
static const float SEEPAGE = 2e-6F;

// The cell that owns a side's face. Cells of liquid have them all.
static Cell *owner_of(const Flip *flip, size_t index, int side) {
    int32_t owner = side % 2 ? flip->cells.items[index].beside[side] : (int32_t)index;
    if (owner == ACROSS_A_WALL)
        owner = cell_map_find(&flip->map, cell_step(flip->map.keys.items[index], side / 2, 1));
    return &flip->cells.items[owner == NO_CELL ? index : (size_t)owner];
}

static float opening(const Flip *flip, size_t index, int side) {
    return flip->cells.items[index].beside[side] >= 0 ? owner_of(flip, index, side)->open[side / 2] : 0;
}

// A face that no particle reached takes its neighbours' velocity.
static void fill_faces(Flip *flip, size_t index) {
    Cell *cell = &flip->cells.items[index];
    for (int axis = 0; axis < 3; axis++) {
        float sum = 0, mass = 0;
        for (int side = 0; side < 6 && cell->faces[axis].mass < LEAST_MASS; side++) {
            const FaceFlow *other =
                cell->beside[side] < 0 ? NULL : &flip->cells.items[cell->beside[side]].faces[axis];
            if (other && other->mass >= LEAST_MASS)
                sum += other->mass * other->velocity, mass += other->mass;
        }
        if (mass > 0)
            cell->faces[axis].velocity = sum / mass;
        else if (cell->faces[axis].mass == 0)
            cell->faces[axis].velocity = cell->solid[axis];
    }
    cell->judged = cell->room >= LEAST_ROOM;
    cell->fullness = cell->density / float_max(cell->room, 0.05F);
}

// A cell that is mostly solid is as full as the roomier ones beside it.
static void judge(Flip *flip, size_t index) {
    const Cell *cell = &flip->cells.items[index];
    float sum = 0, weight = 0;
    for (int side = 0; side < 6 && !cell->judged; side++) {
        const Cell *other = cell->beside[side] < 0 ? NULL : &flip->cells.items[cell->beside[side]];
        if (!other || !other->judged)
            continue;
        const float gain = float_max(other->room - cell->room, 1e-3F);
        sum += gain * gain * other->fullness, weight += gain * gain;
    }
    flip->scratch.items[index] = weight > 0 ? sum / weight : -1;
}

// A Jacobi round of implicit diffusion, in which solids hold the liquid still.
static void diffuse(Flip *flip, size_t index) {
    const Step *step = flip->step;
    const double size = FLIP_CELL * step->liquid->space.spacing;
    const float rate = (float)scalar_min(step->params->viscosity * step->length / (size * size), 1e6);
    const Cell *cell = &flip->cells.items[index];
    for (int axis = 0; axis < 3; axis++) {
        const FaceFlow *face = &cell->faces[axis];
        const float grip = 8 * rate * (1 - cell->open[axis]) * face->mass;
        float sum = grip * (cell->solid[axis] - face->velocity), weight = face->mass + grip;
        for (int side = 0; side < 6; side++) {
            if (cell->beside[side] < 0)
                continue;
            const Cell *next = &flip->cells.items[cell->beside[side]];
            const FaceFlow *other = &next->faces[axis];
            const float bond = rate * float_min(face->mass, other->mass) * next->open[axis],
                        hold = 2 * rate * face->mass * (1 - next->open[axis]);
            sum += bond * (other->velocity + other->change - face->velocity) +
                   hold * (next->solid[axis] - face->velocity);
            weight += bond + hold;
        }
        flip->scratch.items[3 * index + (size_t)axis] = weight > 0 ? sum / weight : 0;
    }
}

static void thicken(Flip *flip) {
    const double size = FLIP_CELL * flip->step->liquid->space.spacing;
    const double rate = flip->step->params->viscosity * flip->step->length / (size * size);
    const int rounds = rate < 1e-4 ? 0 : (int)scalar_min(1 + 16 * rate, MOST_VISCOUS_ROUNDS);
    for (int round = 0; round < rounds; round++) {
        flip_each_cell(flip, flip->map.keys.count, diffuse);
        for (size_t i = 0; i < 3 * flip->map.keys.count; i++)
            flip->cells.items[i / 3].faces[i % 3].change = flip->scratch.items[i];
    }
}

static void find_liquid(Flip *flip) {
    for (int round = 0; round < SPREADING_ROUNDS; round++) {
        flip_each_cell(flip, flip->map.keys.count, judge);
        for (size_t i = 0; i < flip->map.keys.count; i++)
            if (flip->scratch.items[i] >= 0)
                flip->cells.items[i].fullness = flip->scratch.items[i], flip->cells.items[i].judged = true;
    }
    poisson_begin(&flip->poisson);
    for (size_t i = 0; i < flip->bearing; i++) {
        bool liquid = flip->cells.items[i].fullness > 0.5F;
        for (int side = 0; side < 6 && i >= flip->occupied && !flip->walls.items[i].count; side++)
            liquid &= flip->cells.items[i].beside[side] != NO_CELL;
        float open = 0;
        for (int side = 0; side < 6 && liquid && open == 0; side++)
            open = opening(flip, i, side);
        const CellKey key = flip->map.keys.items[i];
        if (open > 0)
            flip->cells.items[i].unknown = (uint32_t)poisson_place(
                &flip->poisson, cell_coordinate(key, 0), cell_coordinate(key, 1), cell_coordinate(key, 2));
    }
    poisson_allocate(&flip->poisson);
}

// How many times steeper the pressure falls towards air than it would over a whole cell.
static float steepening(const Cell *liquid, const Cell *air) {
    const float inside = float_min(liquid->fullness, 1);
    return 1 / float_clamp((inside - 0.5F) / (inside - float_min(air->fullness, 0.5F)), NEAREST_SURFACE, 1);
}

static void write_equation(Flip *flip, size_t index) {
    const Cell *cell = &flip->cells.items[index];
    PoissonLevel *system = flip->poisson.levels;
    if (!cell->unknown)
        return;
    float outflow = 0, sink = SEEPAGE;
    for (int side = 0; side < 6; side++) {
        const int axis = side / 2;
        const Cell *owner = owner_of(flip, index, side);
        const float open = opening(flip, index, side);

        const FaceFlow *face = &owner->faces[axis];
        outflow += (side % 2 ? 1.0F : -1.0F) *
                   (open * (face->velocity + face->change) + (1 - open) * owner->solid[axis]);
        if (open == 0)
            continue;
        const Cell *other = &flip->cells.items[cell->beside[side]];
        if (!other->unknown)
            sink += open * steepening(cell, other);
        else if (side % 2)
            system->links[axis][cell->unknown] = open;
    }
    system->sinks[cell->unknown] = sink;
    system->sources[cell->unknown] = -outflow;
}

static void find_body_faces(Flip *flip) {
    const Colliders *colliders = flip->step->tick->colliders;
    flip->body_faces.count = 0;
    for (size_t i = 0; flip->step->liquid->contacts.count && i < flip->map.keys.count; i++)
        for (int axis = 0; axis < 3; axis++) {
            const Cell *cell = &flip->cells.items[i];
            if (cell->body[axis] < 0)
                continue;
            const int32_t lower = cell_map_find(&flip->map, cell_step(flip->map.keys.items[i], axis, -1));
            const BodyFace face = {
                colliders->items[cell->body[axis]].frame.movable,
                lower == NO_CELL ? 0 : flip->cells.items[lower].unknown,
                cell->unknown,
                cell->body[axis],
                axis,
                cell->covered[axis],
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

static void join_bodies(Flip *flip) {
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

// The first round takes the change from the pressure, and the second the shift.
static void take_gradient(Flip *flip, size_t index) {
    Cell *cell = &flip->cells.items[index];
    const float *pressures = flip->poisson.pressures;
    for (int axis = 0; axis < 3; axis++) {
        if (cell->open[axis] == 0 || cell->beside[2 * axis] < 0)
            continue;
        const Cell *lower = &flip->cells.items[cell->beside[2 * axis]];
        if (!cell->unknown && !lower->unknown)
            continue;
        const float fall = (pressures[lower->unknown] - pressures[cell->unknown]) *
                           (!lower->unknown  ? steepening(cell, lower)
                            : !cell->unknown ? steepening(lower, cell)
                                             : 1);
        if (flip->round == 0)
            cell->faces[axis].change += fall;
        else
            cell->faces[axis].shift = float_clamp(fall, -0.5F, 0.5F);
        cell->known[axis] = 1;
    }
}

// Near the surface some of the kernel is in the air. How full the cell beyond is tells how much.
static void write_crowding(Flip *flip, size_t index) {
    const Cell *cell = &flip->cells.items[index];
    if (!cell->unknown)
        return;
    float least = cell->room, open = 0;
    for (int side = 0; side < 6; side++) {
        const float share = opening(flip, index, side);
        const Cell *other = share > 0 ? &flip->cells.items[cell->beside[side]] : cell;
        const float dry = other->unknown ? 0 : 1 - sqrtf(float_clamp(2 * other->fullness, 0, 1));
        least *= 1 - dry * dry / 2;
        open += share;
    }
    const float error = cell->density - float_clamp(cell->density, least, cell->room);
    flip->poisson.levels[0].sources[cell->unknown] =
        MENDING * FLIP_CELL * float_clamp(error, -MOST_ERROR, MOST_ERROR) * float_min(2 * open, 1);
}

// Faces in air or in solids follow their neighbours in the liquid.
static void spread(Flip *flip, size_t index) {
    Cell *cell = &flip->cells.items[index];
    for (int axis = 0; axis < 3; axis++) {
        float change = 0, shift = 0, count = 0;
        for (int side = 0; side < 6 && !cell->known[axis] && cell->faces[axis].mass > 0; side++) {
            const Cell *other = cell->beside[side] < 0 ? NULL : &flip->cells.items[cell->beside[side]];
            if (other && other->known[axis])
                change += other->faces[axis].change, shift += other->faces[axis].shift, count++;
        }
        flip->scratch.items[3 * index + (size_t)axis] = count;
        if (count > 0)
            cell->faces[axis].change = change / count, cell->faces[axis].shift = shift / count;
    }
}

void flip_project(Flip *flip) {
    const Step *step = flip->step;
    const size_t count = flip->map.keys.count;
    Pool *pool = step->tick->pool;
    ARRAY_RESERVE(flip->scratch, 3 * count);
    flip_each_cell(flip, count, fill_faces);
    thicken(flip);
    find_liquid(flip);
    flip_each_cell(flip, count, write_equation);
    poisson_prepare(&flip->poisson, pool);
    join_bodies(flip);
    poisson_solve(&flip->poisson, 1e-4, 60, pool);
    for (size_t i = 0; i < flip->body_faces.count; i++) {
        const BodyFace *face = &flip->body_faces.items[i];
        movable_push(
            face->body, face->point,
            vec3_scale(face_impulse(flip, face, flip->poisson.pressures), step->liquid->space.spacing),
            (step->start + step->end) / 2);
    }
    flip->round = 0;
    flip_each_cell(flip, count, take_gradient);

    flip->poisson.couple = NULL;
    flip_each_cell(flip, count, write_crowding);
    poisson_solve(&flip->poisson, 0.02, 6, pool);
    flip->round = 1;
    flip_each_cell(flip, count, take_gradient);
    for (int round = 0; round < SPREADING_ROUNDS; round++) {
        flip_each_cell(flip, count, spread);
        for (size_t i = 0; i < 3 * count; i++)
            if (flip->scratch.items[i] > 0)
                flip->cells.items[i / 3].known[i % 3] = 2;
    }
}
