// How much of each cell and face is solid. A face is weighted by the share of it that is open (Batty and
// others, 2007), so slopes have no stairs.
#include "physics/liquid/flip.h"

// The least thickness of a stout collider.
static const double STOUT = 2 * FLIP_CELL;
static const float LEAST_OPENING = 0.02F;
// Four points this far out have the spread of a cell's kernel. A plain tangent would give a narrow vessel too
// much room, and so let its liquid shrink.
static const float KERNEL_RADIUS = 0.577F * FLIP_CELL;
// From a cell's centre to its faces.
static const float LOWER = -FLIP_CELL / 2, UPPER = FLIP_CELL / 2;

const Collider *flip_stout_collider(const Flip *flip, const Wall *wall) {
    if (wall->collider == TANK_WALL)
        return NULL;
    const Collider *collider = &flip->step->tick->colliders->items[wall->collider];
    const double thinnest = -2 * vec3_largest(vec3_scale(collider->half_size, -1));
    return thinnest >= STOUT * flip->step->liquid->space.spacing ? collider : NULL;
}

static const Movable *body_of(const Flip *flip, const Wall *wall) {
    return wall->collider == TANK_WALL ? NULL
                                       : flip->step->tick->colliders->items[wall->collider].frame.movable;
}

// The share of a kernel that lies before a plane at a distance: of a cube, or at the CENTER of the trilinear
// one.
LANES_INLINE Channels share_before(Channels distances) {
    const Channels cells = vclamp(distances * (1 / FLIP_CELL), -1, 1);
    return vclamp(0.5F + cells - (Channels){0, 0, 0, 0.5F} * cells * vabs(cells), 0, 1);
}

// A plane runs on past the edge of a body, which would make it float too high. So the body is asked again,
// and believed unless it answers from its far side.
static float ask_body(const Flip *flip, const Wall *wall, Float3 point, float distance) {
    if (fabsf(distance) >= WALL_REACH)
        return distance;
    Wall found[MOST_WALLS];
    if (!walls_of_collider(&flip->step->around, &flip->step->tick->colliders->items[wall->collider],
                           &flip->frames.items[wall->collider], point, found))
        return distance > -1.5F ? WALL_REACH : distance;
    return f3_dot(found->normal, wall->normal) > -0.3F ? float_max(found->distance, distance) : distance;
}

static Channels stout_share(const Flip *flip, const Collider *collider, const Affine *frame, Float3 center,
                            float side) {
    const Space *space = &flip->step->liquid->space;
    const Channels from = channels_of(f3_sub(center, space_point(space, frame->origin))),
                   half = channels_of(space_vector(space, collider->half_size));
    if (collider->kind == COLLIDER_SPHERE) {
        const Channels squared =
            channels_dot(from, from) + side * (2 * from + (Channels){side, side, side, 0});
        return share_before(vsqrt(vmax(squared, vsplat(0))) - half[0]);
    }
    const Vec3 axes[] = {frame->x, frame->y, frame->z};
    Channels inside = vsplat(1);
    for (int k = 0; k < 3; k++) {
        const Channels axis = channels_of(vec3_to_float(axes[k]));
        inside *= share_before(half[k] - vabs(channels_dot(from, axis) + side * axis));
    }
    return 1 - inside;
}

// Planes overlap in a corner, but not across a gap, and stout things lie beside what they touch.
LANES_INLINE Channels open_at(const Flip *flip, size_t index, const Wall *walls, float side,
                              Channels covers[MOST_WALLS]) {
    Channels open = vsplat(1), beside = {0};
    for (int k = 0; k < flip->cells.items[index].wall_count; k++) {
        const Wall *wall = &walls[k];
        const Collider *stout = flip_stout_collider(flip, wall);
        if (stout) {
            covers[k] = 1 - stout_share(flip, stout, &flip->frames.items[wall->collider],
                                        flip_center(flip, index), side);
            beside += covers[k];
            continue;
        }
        Channels distances = wall->distance + side * channels_of(wall->normal);
        for (int axis = 0; body_of(flip, wall) && axis < CENTER + (side == LOWER); axis++)
            distances[axis] =
                ask_body(flip, wall, f3_add(flip_center(flip, index), f3_along(axis, side)), distances[axis]);
        const Channels share = share_before(distances);
        bool faces_another = false;
        for (const Wall *old = walls; old < wall; old++)
            faces_another |= f3_dot(old->normal, wall->normal) < -0.7F && !flip_stout_collider(flip, old);
        open = faces_another ? vmax(open + share - 1, vsplat(0)) : open * share;
        covers[k] = 1 - share;
    }
    return vmax(open - beside, vsplat(0));
}

void flip_measure_walls(Flip *flip, size_t index) {
    CellWalls *own = &flip->walls.items[index];
    Wall walls[MOST_WALLS];
    for (int k = 0; k < flip->cells.items[index].wall_count; k++) {
        const Wall *wall = &own->items[k];
        const bool curved = wall->collider != TANK_WALL &&
                            flip->step->tick->colliders->items[wall->collider].kind == COLLIDER_MESH;
        walls[k] = curved ? wall_averaged(&flip->step->around, &flip->frames.items[wall->collider], *wall,
                                          flip_center(flip, index), KERNEL_RADIUS)
                          : *wall;
    }
    own->lower = open_at(flip, index, walls, LOWER, own->covers[0]);
    own->upper = open_at(flip, index, walls, UPPER, own->covers[1]);
    own->stirs = false;
    for (const Wall *wall = own->items; wall < own->items + flip->cells.items[index].wall_count; wall++)
        own->stirs |= body_of(flip, wall) || f3_squared(wall->velocity) > 0;
}

// The solids that a witness knows share what is not open by how much each covers. Of the bodies, only the
// chief one feels it.
static void share_cover(Flip *flip, size_t index, int axis, size_t witness) {
    const Step *step = flip->step;
    Cell *cell = &flip->cells.items[index];
    const CellWalls *walls = &flip->walls.items[witness];
    const Channels *covers = walls->covers[witness != index];
    const int count = flip->cells.items[witness].wall_count;
    const float bias = 1e-4F; // for a face that is shut though nothing covers it
    float total = 0;
    for (int k = 0; k < count; k++)
        total += covers[k][axis] + bias;
    for (int k = 0; k < count; k++) {
        const Wall *wall = &walls->items[k];
        const float share = (covers[k][axis] + bias) / total;
        const Movable *body = body_of(flip, wall);
        Float3 velocity = wall->velocity;
        if (body && body->inverse_mass > 0) {
            const Float3 point = f3_add(flip_center(flip, index), f3_along(axis, LOWER));
            velocity =
                liquid_body_velocity(step, wall, space_to_world(&step->liquid->space, point), step->end);
            Cover *cover = &flip->covers.items[index];
            const float covered = share * (1 - cell->open[axis]);
            if (cover->body[axis] == wall->collider)
                cover->share[axis] += covered;
            else if (covered > cover->share[axis])
                cover->body[axis] = wall->collider, cover->share[axis] = covered;
        }
        cell->solid[axis] += share * f3_axis(velocity, axis);
    }
}

// Two cells that know as many walls split the difference. Otherwise the one that sees more solid is believed.
void flip_measure_faces(Flip *flip, size_t index) {
    Cell *cell = &flip->cells.items[index];
    const Cell *cells = flip->cells.items;
    const CellWalls *walls = flip->walls.items;
    if (flip->step->liquid->contacts.count)
        flip->covers.items[index] = (Cover){{-1, -1, -1}};
    const Ints lower = {(int32_t)flip_neighbour(cell, 0), (int32_t)flip_neighbour(cell, 2),
                        (int32_t)flip_neighbour(cell, 4), -1},
               counts = {cells[lower[0]].wall_count, cells[lower[1]].wall_count, cells[lower[2]].wall_count,
                         -1};
    if (!cell->wall_count && !vany(counts > 0)) {
        cell->open = vkeep(lower != VOID_CELL, vsplat(1));
        return;
    }
    const Channels own = cell->wall_count ? walls[index].lower : vsplat(1);
    Channels other = vsplat(1);
    for (int axis = 0; axis < 3; axis++)
        other[axis] = counts[axis] ? walls[lower[axis]].upper[axis] : 1;
    const Channels open = vselect(counts == cell->wall_count, (own + other) * 0.5F, vmin(own, other));
    cell->open = vkeep(
        (open >= (Channels){LEAST_OPENING, LEAST_OPENING, LEAST_OPENING, 0}) & (lower != VOID_CELL), open);
    for (int axis = 0; axis < 3; axis++) {
        const size_t witness = other[axis] < own[axis] ? (size_t)lower[axis] : index;
        if (cells[witness].wall_count && walls[witness].stirs && cell->open[axis] < 1)
            share_cover(flip, index, axis, witness);
    }
}
