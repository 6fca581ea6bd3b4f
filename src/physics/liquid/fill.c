// The liquid that is there at the start, on a lattice.
#include "math/random.h"
#include "physics/liquid/liquid.h"

#include <stdio.h>

// In spacings: a particle starts no nearer to a wall; a thin wall cannot pass between two sites that are
// farther from it; and how far particles stray from the lattice, which would otherwise flow in ranks.
static const double START_CLEARANCE = 0.4, FREE_DISTANCE = 0.65, JITTER = 0.015;
static const double MOST_SITES = 8.0 * LIQUID_MAX_PARTICLES;

typedef struct Lattice {
    Vec3 first, step;
    int size[3];
} Lattice;

typedef struct Filling {
    Liquid *liquid;
    const Setup *setup;
    Surroundings around;
    TankSides open_sides;
    Lattice lattice;
    ColliderList near, earlier; // the second has the solids that are filled already
    ARRAY(float) depths, clearances, overlaps;
    Random random;
} Filling;

// It is stretched a little to fit between walls, and each site keeps a volume of one spacing cubed.
static bool lay_lattice(Filling *filling, Bounds box, int margin, double volume, Complaint *complaint) {
    const Liquid *liquid = filling->liquid;
    const double spacing = liquid->space.spacing;
    const Vec3 size = vec3_scale(bounds_size(box), 1 / spacing), middle = bounds_center(box);
    const double across = scalar_max(round(size.x), 1), deep = scalar_max(round(size.z), 1);
    Vec3 step = {across < 4 ? 1 : size.x / across, 0, deep < 4 ? 1 : size.z / deep};
    step.y = 1 / (step.x * step.z);
    const double high = scalar_max(round(size.y / step.y), 1),
                 wanted = volume / (spacing * spacing * spacing);
    const double excess = scalar_max(((double)liquid->drops.count + wanted) / LIQUID_MAX_PARTICLES,
                                     (across + 2) * (high + 2) * (deep + 2) / MOST_SITES);
    if (!(excess <= 1))
        return param_complain(complaint, "spacing",
                              "the fill needs about %.3g particles, and the limit is %d in a box %g times as "
                              "large; raise \"spacing\" to %.2g",
                              wanted, LIQUID_MAX_PARTICLES, MOST_SITES / LIQUID_MAX_PARTICLES,
                              1.1 * spacing * scalar_pow(excess, 1.0 / 3));
    if (vec3_largest(vec3_max(vec3_sub(box.max, liquid->space.origin),
                              vec3_sub(liquid->space.origin, box.min))) > LIQUID_REACH * spacing)
        return param_complain(complaint, "fill", "reaches over more than %d spacings; raise \"spacing\"",
                              LIQUID_REACH);
    step = vec3_scale(step, spacing);
    filling->lattice =
        (Lattice){{middle.x - step.x * ((across - 1) / 2 + margin),
                   box.min.y + (high > 1 ? step.y / 2 : size.y * spacing / 2) - step.y * margin,
                   middle.z - step.z * ((deep - 1) / 2 + margin)},
                  step,
                  {(int)across + 2 * margin, (int)high + margin, (int)deep + 2 * margin}};
    return true;
}

static Vec3 site(const Lattice *lattice, int x, int y, int z) {
    return vec3_add(lattice->first, vec3_mul(lattice->step, (Vec3){x, y, z}));
}

// The distance in spacings from each site of a row to the nearest of some solids, negative inside. Beyond two
// spacings it may be too small, which spares most queries.
static void scan_row(const Filling *filling, const ColliderList *solids, int y, int z, float *distances) {
    const Lattice *lattice = &filling->lattice;
    const double spacing = filling->liquid->space.spacing, step = lattice->step.x / spacing;
    const Bounds row =
        box_widen((Bounds){site(lattice, 0, y, z), site(lattice, lattice->size[0], y, z)}, spacing);
    for (int x = 0; x < lattice->size[0]; x++)
        distances[x] = INFINITY;
    for (size_t i = 0; i < solids->count; i++) {
        Touch touch = {0};
        double distance = 0;
        for (int x = 0; boxes_meet(&solids->items[i]->bounds, &row) && x < lattice->size[0]; x++) {
            if (fabs(distance) > 2 + step)
                distance -= copysign(step, distance);
            else
                distance = collider_nearest(solids->items[i], site(lattice, x, y, z), 1, INFINITY, &touch)
                               ? touch.distance / spacing
                               : INFINITY;
            distances[x] = float_min(distances[x], (float)distance);
        }
    }
}

static const float *scan_clearances(Filling *filling, int y, int z) {
    float *clearances = ARRAY_RESERVE(filling->clearances, (size_t)filling->lattice.size[0]);
    scan_row(filling, &filling->near, y, z, clearances);
    const TankSides *sides = &filling->around.sides;
    for (int x = 0; x < filling->lattice.size[0]; x++) {
        const Float3 point = space_point(&filling->liquid->space, site(&filling->lattice, x, y, z));
        for (const Wall *side = sides->sides; side < sides->sides + sides->count; side++)
            clearances[x] = float_min(clearances[x], side->distance + f3_dot(side->normal, point));
    }
    return clearances;
}

static bool place_drop(Filling *filling, Vec3 point, Complaint *complaint) {
    Liquid *liquid = filling->liquid;
    if (tank_excludes(&filling->open_sides, space_point(&liquid->space, point), 0))
        return true;
    if (liquid->drops.count == LIQUID_MAX_PARTICLES)
        return param_complain(complaint, "spacing",
                              "the fill passes the limit of %d particles; raise \"spacing\"",
                              LIQUID_MAX_PARTICLES);
    const LiquidParams *params = filling->setup->values;
    liquid_add_drop(liquid, vec3_add(point, random_in_cube(&filling->random, JITTER * liquid->space.spacing)),
                    affine_vector(&liquid->place->frame.after, params->velocity));
    return true;
}

static Bounds within_tank(const Liquid *liquid, Bounds box) {
    if (!liquid->tank.place)
        return box;
    return bounds_overlap(box, affine_bounds(&liquid->place->frame.after, liquid->tank.box));
}

static double box_volume(Bounds box) {
    const Vec3 size = bounds_size(box);
    return size.x * size.y * size.z;
}

static bool fill_pieces(Filling *filling, const ColliderList *pieces, Complaint *complaint) {
    const Lattice *lattice = &filling->lattice;
    float *depths = ARRAY_RESERVE(filling->depths, (size_t)lattice->size[0]);
    float *overlaps = ARRAY_RESERVE(filling->overlaps, (size_t)lattice->size[0]);
    for (int z = 0; z < lattice->size[2]; z++)
        for (int y = 0; y < lattice->size[1]; y++) {
            scan_row(filling, pieces, y, z, depths);
            scan_row(filling, &filling->earlier, y, z, overlaps);
            const float *clearances = scan_clearances(filling, y, z);
            for (int x = 0; x < lattice->size[0]; x++)
                if (depths[x] <= 0 && clearances[x] >= START_CLEARANCE && overlaps[x] >= START_CLEARANCE &&
                    !place_drop(filling, site(lattice, x, y, z), complaint))
                    return false;
        }
    return true;
}

static bool fill_solid(Filling *filling, NodeRef name, const char *key, Complaint *complaint) {
    const Setup *setup = filling->setup;
    const Prop *prop = setup->watch(setup, name, true);
    Bounds box = prop_bounds(prop, 1);
    double volume = 0;
    for (const Collider *piece = prop->pieces; piece < prop->pieces + prop->piece_count; piece++) {
        if (piece->kind == COLLIDER_PLANE && !filling->liquid->tank.place)
            return param_complain(complaint, key,
                                  "a plane is endless; give the liquid a \"domain\", or use a box");
        if (piece->kind == COLLIDER_MESH && !piece->shell->closed && piece->shell->mesh.triangle_count)
            return param_complain(complaint, key, "has no inside; use a closed shape");
        box = piece->kind == COLLIDER_PLANE ? bounds_union(box, piece->bounds) : box;
        volume += piece->kind == COLLIDER_PLANE ? INFINITY : mesh_volume(&piece->shell->mesh);
    }
    box = within_tank(filling->liquid, box);
    const size_t before = filling->liquid->drops.count;
    if (!bounds_is_empty(box)) {
        if (!lay_lattice(filling, box, 0, scalar_min(volume, box_volume(box)), complaint))
            return false;
        colliders_near(setup->colliders, box_widen(box, filling->liquid->space.spacing), &filling->near);
        ColliderList pieces = {0};
        for (size_t i = 0; i < prop->piece_count; i++)
            ARRAY_PUSH(pieces, &prop->pieces[i]);
        const bool sound = fill_pieces(filling, &pieces, complaint);
        for (size_t i = 0; i < prop->piece_count; i++)
            ARRAY_PUSH(filling->earlier, &prop->pieces[i]);
        free((void *)pieces.items);
        if (!sound)
            return false;
    }
    if (filling->liquid->drops.count == before) {
        Complaint warning;
        param_format_complaint(&warning, key,
                               "gets no liquid: it is thinner than \"spacing\", outside the \"domain\", or "
                               "inside a collider or an earlier fill");
        setup->warn(setup, &warning);
    }
    return true;
}

typedef enum { SITE_SOLID, SITE_CRAMPED, SITE_MARGIN, SITE_HELD, SITE_SPILT } SiteKind;

// Liquid spills from a site that it can leave sideways or downward without meeting a wall.
static void find_spills(const Lattice *lattice, uint8_t *layer, bool lowest) {
    const int width = lattice->size[0], depth = lattice->size[2], area = width * depth;
    ARRAY(int) pending = {0};
    for (int i = 0; i < area; i++)
        if (lowest || i % width == 0 || i % width == width - 1 || i < width || i >= area - width ||
            layer[i - area] == SITE_SPILT)
            ARRAY_PUSH(pending, i);
    while (pending.count) {
        const int i = pending.items[--pending.count], others[] = {i - 1, i + 1, i - width, i + width};
        if (layer[i] != SITE_HELD)
            continue;
        layer[i] = SITE_SPILT;
        for (int k = 0; k < 4; k++)
            if (others[k] >= 0 && others[k] < area && layer[others[k]] == SITE_HELD)
                ARRAY_PUSH(pending, others[k]);
    }
    free(pending.items);
}

static uint8_t *survey_vessel(Filling *filling) {
    const Lattice *lattice = &filling->lattice;
    const size_t area = (size_t)lattice->size[0] * (size_t)lattice->size[2];
    uint8_t *kinds = memory_zeroed(area, (size_t)lattice->size[1]), *kind = kinds;
    for (int y = 0; y < lattice->size[1]; y++) {
        for (int z = 0; z < lattice->size[2]; z++) {
            const float *clearances = scan_clearances(filling, y, z);
            for (int x = 0; x < lattice->size[0]; x++)
                *kind++ = clearances[x] <= 0                ? SITE_SOLID
                          : clearances[x] < START_CLEARANCE ? SITE_CRAMPED
                          : clearances[x] < FREE_DISTANCE   ? SITE_MARGIN
                                                            : SITE_HELD;
        }
        find_spills(lattice, kind - area, y == 0);
    }
    return kinds;
}

// A site beside a wall is in the vessel if the site that lies farther from the wall is.
static bool is_held(Filling *filling, const uint8_t *kinds, SiteKind kind, Vec3 point) {
    if (kind != SITE_CRAMPED && kind != SITE_MARGIN)
        return kind == SITE_HELD;
    const Lattice *lattice = &filling->lattice;
    Float3 moved = space_point(&filling->liquid->space, point);
    Wall walls[1][MOST_WALLS];
    uint8_t count;
    walls_find(&filling->around, &moved, 1, &filling->near, walls, &count);
    for (int k = 0; k < count; k++)
        moved = f3_add_scaled(moved, walls[0][k].normal, float_max(1.6F - walls[0][k].distance, 0));
    const Vec3 offset = vec3_sub(space_to_world(&filling->liquid->space, moved), lattice->first);
    size_t at[3];
    for (int axis = 0; axis < 3; axis++)
        at[axis] = (size_t)scalar_clamp(round(vec3_axis(offset, axis) / vec3_axis(lattice->step, axis)), 0,
                                        lattice->size[axis] - 1);
    return kinds[(at[1] * (size_t)lattice->size[2] + at[2]) * (size_t)lattice->size[0] + at[0]] == SITE_HELD;
}

// The volume of the sites that are too near a wall goes on top, so that the liquid settles at the level.
static bool fill_layers(Filling *filling, const uint8_t *kinds, double level, Complaint *complaint) {
    const Lattice *lattice = &filling->lattice;
    const uint8_t *kind = kinds;
    ARRAY(Vec3) usable = {0};
    double owed = 0;
    bool sound = true;
    for (int y = 0; sound && y < lattice->size[1]; y++) {
        const double wet = scalar_clamp((level - site(lattice, 0, y, 0).y) / lattice->step.y + 0.5, 0, 1);
        if (wet == 0 && owed < 1)
            break;
        usable.count = 0;
        for (int z = 0; z < lattice->size[2]; z++)
            for (int x = 0; x < lattice->size[0]; x++, kind++) {
                const bool held = is_held(filling, kinds, *kind, site(lattice, x, y, z));
                owed += held * wet;
                if (held && *kind != SITE_CRAMPED)
                    ARRAY_PUSH(usable, site(lattice, x, y, z));
            }
        // A top layer that is partly full would show as lumps.
        if (owed < 0.5 * (double)usable.count)
            break;
        owed -= (double)usable.count;
        for (size_t i = 0; sound && i < usable.count; i++)
            sound = place_drop(filling, usable.items[i], complaint);
    }
    free(usable.items);
    return sound;
}

static bool fill_vessel(Filling *filling, const FillLevel *fill, Complaint *complaint) {
    const Setup *setup = filling->setup;
    const Prop *vessel = setup->watch(setup, fill->inside, true);
    bool collides = false;
    for (size_t i = 0; i < setup->colliders->count; i++)
        for (size_t k = 0; !collides && k < vessel->piece_count; k++)
            collides = setup->colliders->items[i].node == vessel->pieces[k].node;
    if (!collides)
        return param_complain(complaint, "fill.inside",
                              "the liquid would fall through it; give it \"collider\": true");
    const Bounds whole = prop_bounds(vessel, 1), box = within_tank(filling->liquid, whole);
    if (!bounds_is_empty(box)) {
        if (!lay_lattice(filling, box, 1, 0.7 * fill->level * box_volume(box), complaint))
            return false;
        colliders_near(setup->colliders, box_widen(box, 3 * filling->liquid->space.spacing), &filling->near);
        uint8_t *kinds = survey_vessel(filling);
        const bool sound =
            fill_layers(filling, kinds, scalar_lerp(whole.min.y, whole.max.y, fill->level), complaint);
        free(kinds);
        if (!sound)
            return false;
    }
    return filling->liquid->drops.count ||
           param_complain(complaint, "fill.inside",
                          "holds no liquid below this level; it needs a floor, walls all round, and a hollow "
                          "wider than twice \"spacing\"");
}

bool liquid_fill(Liquid *liquid, const Setup *setup, Complaint *complaint) {
    const Variant *fill = &((const LiquidParams *)setup->values)->fill;
    Filling filling = {liquid,
                       setup,
                       {liquid->space, setup->colliders, &liquid->tank,
                        tank_sides(&liquid->tank, &liquid->space, 1, false), 1, setup->step},
                       tank_sides(&liquid->tank, &liquid->space, 1, true),
                       .random = {setup->seed}};
    bool sound = fill->type != &FILL_LEVEL || fill_vessel(&filling, fill->values, complaint);
    const List *solids =
        fill->type == &FILL_SOLIDS ? &((const FillSolids *)fill->values)->solids : &(List){0};
    for (size_t i = 0; sound && i < solids->count; i++) {
        char key[32];
        snprintf(key, sizeof key, "fill[%zu]", i);
        sound = fill_solid(&filling, ((const NodeRef *)solids->items)[i], key, complaint);
    }
    void *arrays[] = {(void *)filling.near.items, (void *)filling.earlier.items, filling.depths.items,
                      filling.clearances.items, filling.overlaps.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    return sound;
}
