// The `springs` simulator: masses and springs as the scene lists them, in double precision.
#include "base/table.h"
#include "physics/bounce.h"
#include "physics/simulator.h"
#include "physics/springs/network.h"

#include <stdio.h>

enum { MOST_MASSES = 1000000, MOST_SPRINGS = 10000000, MOST_COILS = 1000000, MOST_AUTO_SUBSTEPS = 64 };

typedef struct MassParams {
    Vec3 position, velocity, color;
    double mass, radius, charge;
    bool pinned;
    NodeRef parent;
} MassParams;

static const Param MASS_PARAMS[] = {
    {PARAM(MassParams, position, VEC3, "[0, 0, 0]", "At the start; that of a pinned mass may be animated"),
     .unit = "m"},
    {PARAM(MassParams, velocity, VEC3, "[0, 0, 0]", "At the start"), .flags = PARAM_FIXED, .unit = "m/s"},
    {PARAM(MassParams, mass, NUMBER, "1", "Its inertia"), RANGE(1e-12, 1e12), .flags = PARAM_FIXED,
     .unit = "kg"},
    {PARAM(MassParams, pinned, BOOL, "false", "Whether it is held in place")},
    {PARAM(
        MassParams, parent, NODE, NULL,
        "The name of something in whose space `position` is; a pinned mass follows it, and pulls on a body")},
    {PARAM(MassParams, radius, NUMBER, NULL, "Of its ball; by default the simulator's"), NOT_NEGATIVE,
     .unit = "m"},
    {PARAM(MassParams, charge, NUMBER, "0", "For the forces `charge` and `magnetic`"), .unit = "C"},
    {PARAM(MassParams, color, COLOR, "1", "Multiplies the material's"), NOT_NEGATIVE},
};

static bool check_mass(const void *values, Complaint *complaint) {
    const MassParams *mass = values;
    return !mass->pinned || vec3_length(mass->velocity) == 0 ||
           param_complain(complaint, "velocity",
                          "a pinned mass goes where its \"position\" does; animate that, and remove this");
}

static const ParamType MASS_TYPE = {"mass", "A point of a spring network",
                                    PARAM_TABLE(MassParams, MASS_PARAMS), .check = check_mass};

typedef struct SpringParams {
    List ends;
    double stiffness, damping, length;
} SpringParams;

static const Param SPRING_PARAMS[] = {
    {PARAM(SpringParams, ends, LIST, NULL, "Two positions in `masses`, from 0"),
     ITEMS(INT, RANGE(0, MOST_MASSES)), RANGE(2, 2), .flags = PARAM_REQUIRED},
    {PARAM(SpringParams, stiffness, NUMBER, "100", "The pull for each metre of stretch"), NOT_NEGATIVE,
     .unit = "N/m"},
    {PARAM(SpringParams, damping, NUMBER, "0", "Resists changes of length alone"), NOT_NEGATIVE,
     .unit = "N s/m"},
    {PARAM(SpringParams, length, NUMBER, NULL, "At rest; by default, as it starts"), NOT_NEGATIVE,
     .unit = "m"},
};

static const ParamType SPRING_TYPE = {"spring", "A spring between two masses",
                                      PARAM_TABLE(SpringParams, SPRING_PARAMS)};

typedef struct SpringsParams {
    List masses, springs;
    int integrator, iterations, coils;
    double tolerance, radius, thickness, friction, restitution;
} SpringsParams;

static const Param SPRINGS_PARAMS[] = {
    {PARAM(SpringsParams, masses, LIST, NULL, "The points"), ITEMS(BLOCK, .block = &MASS_TYPE),
     RANGE(1, MOST_MASSES), .flags = PARAM_REQUIRED},
    {PARAM(SpringsParams, springs, LIST, "[]", "What joins them"), ITEMS(BLOCK, .block = &SPRING_TYPE),
     RANGE(0, MOST_SPRINGS)},
    {PARAM(SpringsParams, integrator, ENUM, "\"auto\"",
           "`auto` is stable at any stiffness; `relaxed` makes the springs rods"),
     INTEGRATOR_CHOICES},
    {PARAM(SpringsParams, tolerance, NUMBER, "1e-8", "The error that `adaptive` allows in a step"),
     RANGE(1e-14, 1), .unit = "m"},
    {PARAM(SpringsParams, iterations, INT, "20", "The passes that `relaxed` makes in a tick"),
     RANGE(1, 10000)},
    {PARAM(SpringsParams, radius, NUMBER, "0.05", "Of the masses, as they are drawn and collide"),
     NOT_NEGATIVE, .unit = "m"},
    {PARAM(SpringsParams, thickness, NUMBER, "0.015", "Of the springs' wire; 0 hides them"), NOT_NEGATIVE,
     .unit = "m"},
    {PARAM(SpringsParams, coils, INT, "0", "The turns that each spring is drawn with"), RANGE(0, 100)},
    {PARAM(SpringsParams, friction, NUMBER, "0.5", "Against colliders"), RANGE(0, 100)},
    {PARAM(SpringsParams, restitution, NUMBER, "0.3", "Against colliders"), RANGE(0, 1)},
};

static bool check_springs(const void *values, Complaint *complaint) {
    const SpringsParams *params = values;
    for (size_t i = 0; i < params->springs.count; i++) {
        const int *ends = ((const SpringParams *)params->springs.items)[i].ends.items;
        const size_t last = (size_t)(ends[0] > ends[1] ? ends[0] : ends[1]);
        if (last < params->masses.count && ends[0] != ends[1])
            continue;
        char key[48];
        snprintf(key, sizeof key, "springs[%zu].ends", i);
        return param_complain(complaint, key, "must be two different masses, numbered from 0 to %zu",
                              params->masses.count - 1);
    }
    return true;
}

typedef struct Earlier {
    Vec3 position, velocity;
} Earlier;

// A mass that is pinned to a rigid body. Within a tick it stands in for the body, so that any integrator is
// as stable as it would be without one, and the body then takes over what the springs did to it.
typedef struct Tether {
    size_t mass;
    int crowd;               // how many are pinned to this body; each stands for its share
    Vec3 position, velocity; // at the end of the tick, if no spring pulled
} Tether;

typedef struct Springs {
    Network network;
    ARRAY(Tether) tethers;
    Earlier *earlier;    // before the last tick
    const Prop **frames; // that each mass's position is given in
    double *rest_lengths;
    double size; // of the network at the start
    Worksheet worksheet;
    ColliderList near;
    Reactions reactions;
} Springs;

static double mass_radius(const SpringsParams *params, size_t index) {
    const double own = ((const MassParams *)params->masses.items)[index].radius;
    return scalar_or(own, params->radius);
}

static void find_tethers(Springs *springs) {
    Table crowds = {0};
    for (size_t i = 0; i < springs->network.count; i++) {
        const uintptr_t body = (uintptr_t)springs->frames[i]->frame.movable;
        if (!springs->network.pinned[i] || !body)
            continue;
        ARRAY_PUSH(springs->tethers, (Tether){i});
        int *crowd = table_slot(&crowds, &body, sizeof body);
        *crowd = *crowd == TABLE_ABSENT ? 1 : *crowd + 1;
    }
    for (size_t k = 0; k < springs->tethers.count; k++) {
        const uintptr_t body = (uintptr_t)springs->frames[springs->tethers.items[k].mass]->frame.movable;
        springs->tethers.items[k].crowd = table_get(&crowds, &body, sizeof body);
    }
    table_free(&crowds);
}

static void *create_springs(const Setup *setup, Complaint *complaint) {
    const SpringsParams *params = setup->values;
    const size_t count = params->masses.count, link_count = params->springs.count;
    if (link_count * (size_t)params->coils > MOST_COILS) {
        param_format_complaint(complaint, "coils", "makes more than the limit of %d turns in all; use fewer",
                               MOST_COILS);
        return NULL;
    }
    Springs *springs = memory_zeroed(1, sizeof *springs);
    Network *network = &springs->network;
    *network = (Network){memory_zeroed(count, sizeof(Mote)),      memory_zeroed(count, sizeof(double)),
                         memory_zeroed(count, sizeof(bool)),      count,
                         memory_zeroed(link_count, sizeof(Link)), link_count};
    springs->earlier = memory_zeroed(count, sizeof(Earlier));
    springs->frames = (const Prop **)memory_zeroed(count, sizeof(const Prop *));
    springs->rest_lengths = memory_zeroed(link_count, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        const MassParams *mass = (const MassParams *)params->masses.items + i;
        springs->frames[i] = mass->parent.name ? setup->watch(setup, mass->parent, false) : setup->place;
        const Affine *frame = &springs->frames[i]->frame.after;
        network->motes[i] =
            (Mote){affine_point(frame, mass->position),
                   mass->pinned ? vec3_all(0) : affine_vector(frame, mass->velocity), mass->mass, 1};
        network->pinned[i] = mass->pinned;
        network->inverse_masses[i] = mass->pinned ? 0 : 1 / mass->mass;
        springs->earlier[i] = (Earlier){network->motes[i].position, network->motes[i].velocity};
    }
    for (size_t k = 0; k < link_count; k++) {
        const int *ends = ((const SpringParams *)params->springs.items)[k].ends.items;
        network->links[k] = (Link){{(uint32_t)ends[0], (uint32_t)ends[1]}};
        springs->rest_lengths[k] =
            vec3_distance(network->motes[ends[0]].position, network->motes[ends[1]].position);
        springs->size = scalar_max(springs->size, springs->rest_lengths[k]);
    }
    find_tethers(springs);
    return springs;
}

static void destroy_springs(void *simulator) {
    Springs *springs = simulator;
    network_free(&springs->network);
    worksheet_free(&springs->worksheet);
    free(springs->tethers.items);
    free(springs->earlier);
    free((void *)springs->frames);
    free(springs->rest_lengths);
    free((void *)springs->near.items);
    free(springs->reactions.items);
    free(springs);
}

// Takes this tick's values, and aims the pinned masses at where they must be at its end.
static void begin_tick(Springs *springs, const Tick *tick) {
    const SpringsParams *params = tick->values, *final = tick->final_values;
    Network *network = &springs->network;
    for (size_t i = 0; i < network->count; i++) {
        Mote *mote = &network->motes[i];
        springs->earlier[i] = (Earlier){mote->position, mote->velocity};
        mote_set_radius(mote, mass_radius(params, i));
        mote->charge = ((const MassParams *)params->masses.items)[i].charge;
        if (network->pinned[i]) {
            const Vec3 target = affine_point(&springs->frames[i]->frame.after,
                                             ((const MassParams *) final->masses.items)[i].position);
            mote->velocity = vec3_scale(vec3_sub(target, mote->position), 1 / tick->step);
        }
    }
    for (size_t k = 0; k < network->link_count; k++) {
        const SpringParams *spring = (const SpringParams *)params->springs.items + k;
        Link *link = &network->links[k];
        link->stiffness = spring->stiffness;
        link->damping = spring->damping;
        link->length = scalar_or(spring->length, springs->rest_lengths[k]);
    }
}

// Each yields at least as readily as its body does in any direction.
static void load_tethers(Springs *springs, double step) {
    for (size_t k = 0; k < springs->tethers.count; k++) {
        Tether *tether = &springs->tethers.items[k];
        const Mote *mote = &springs->network.motes[tether->mass];
        const Movable *body = springs->frames[tether->mass]->frame.movable;
        tether->position = vec3_add_scaled(mote->position, mote->velocity, step);
        tether->velocity = mote->velocity;
        const double give = movable_give(body, tether->position, (Vec3){1, 0, 0}) +
                            movable_give(body, tether->position, (Vec3){0, 1, 0}) +
                            movable_give(body, tether->position, (Vec3){0, 0, 1}) - 2 * body->inverse_mass;
        springs->network.inverse_masses[tether->mass] = body->inverse_mass > 0 ? tether->crowd * give : 0;
    }
}

// One blow at the start of the tick and one at its end give the body both the move and the change of speed.
static void unload_tethers(Springs *springs, const Tick *tick) {
    for (size_t k = 0; k < springs->tethers.count; k++) {
        const Tether *tether = &springs->tethers.items[k];
        const Mote *mote = &springs->network.motes[tether->mass];
        const double give = springs->network.inverse_masses[tether->mass];
        if (give == 0)
            continue;
        Movable *body = springs->frames[tether->mass]->frame.movable;
        const Vec3 whole = vec3_scale(vec3_sub(mote->velocity, tether->velocity), 1 / give),
                   early = vec3_scale(vec3_sub(mote->position, tether->position), 1 / (give * tick->step));
        movable_push(body, springs->earlier[tether->mass].position, early, 0);
        movable_push(body, tether->position, vec3_sub(whole, early), 1);
    }
    const MassParams *masses = ((const SpringsParams *)tick->final_values)->masses.items;
    for (size_t k = 0; k < springs->tethers.count; k++) {
        const size_t i = springs->tethers.items[k].mass;
        const Affine frame = passage_at(&springs->frames[i]->frame, 1);
        Mote *mote = &springs->network.motes[i];
        mote->position = affine_point(&frame, masses[i].position);
        mote->velocity = vec3_scale(vec3_sub(mote->position, springs->earlier[i].position), 1 / tick->step);
    }
}

static bool advance(Springs *springs, const Tick *tick, Integrator integrator, double span) {
    const SpringsParams *params = tick->values;
    Network *network = &springs->network;
    System system =
        network_system(network, tick->forces,
                       integrator != INTEGRATOR_IMPLICIT && integrator != INTEGRATOR_RELAXED, tick->pool);
    system.tolerance = params->tolerance;
    if (integrator == INTEGRATOR_IMPLICIT) {
        network_implicit(network, system_pushes(&system, &springs->worksheet), span);
        return true;
    }
    if (!integrate(&system, integrator, span, &springs->worksheet))
        return false;
    if (integrator == INTEGRATOR_RELAXED)
        network_relax(network, params->iterations, span);
    return true;
}

static void meet_colliders(Springs *springs, const Tick *tick) {
    const SpringsParams *params = tick->values;
    for (size_t i = 0; tick->colliders->count && i < springs->network.count; i++) {
        Mote *mote = &springs->network.motes[i];
        if (springs->network.pinned[i])
            continue;
        Ball ball = {springs->earlier[i].position,
                     mote->position,
                     springs->earlier[i].velocity,
                     mote->velocity,
                     0,
                     mass_radius(params, i),
                     mote->mass,
                     params->friction,
                     params->restitution};
        Bounce bounce;
        ball_find_colliders(&ball, tick->colliders, &springs->near);
        if (ball_bounce(&ball, &springs->near, tick->step, &springs->reactions, &bounce)) {
            mote->position = ball.to;
            mote->velocity = ball.late;
            reactions_apply(&springs->reactions);
        }
    }
}

// Long before the numbers overflow, a spring that is running away throws its ends many times its length in a
// tick.
static bool has_blown_up(const Springs *springs, double step, bool explicit) {
    const Network *network = &springs->network;
    for (size_t i = 0; i < network->count; i++)
        if (simulator_is_wild(network->motes[i].position) || simulator_is_wild(network->motes[i].velocity))
            return true;
    for (const Link *link = network->links; explicit && link < network->links + network->link_count; link++) {
        const double size = scalar_max(scalar_max(springs->size, link->length), 0.01);
        const double stretch =
            vec3_distance(network->motes[link->ends[0]].position, network->motes[link->ends[1]].position);
        const double give = network->inverse_masses[link->ends[0]] + network->inverse_masses[link->ends[1]];
        if (stretch * scalar_min(link->stiffness * give * step * step, 1) > 100 * size)
            return true;
    }
    return false;
}

static bool step_springs(void *simulator, const Tick *tick, Error *error) {
    Springs *springs = simulator;
    const Integrator chosen = (Integrator)((const SpringsParams *)tick->values)->integrator;
    begin_tick(springs, tick);
    load_tethers(springs, tick->step);
    // Leapfrog keeps energy best. Springs too stiff for it ring far faster than any frame shows, so nothing
    // is lost when backward Euler damps them.
    const double wanted =
        chosen == INTEGRATOR_AUTO ? ceil(tick->step / network_stable_span(&springs->network)) : 1;
    const Integrator integrator = wanted > MOST_AUTO_SUBSTEPS ? INTEGRATOR_IMPLICIT : chosen;
    const int substeps = wanted > MOST_AUTO_SUBSTEPS ? 4 : (int)scalar_max(wanted, 1);
    for (int i = 0; i < substeps; i++)
        if (!advance(springs, tick, integrator, tick->step / substeps))
            return simulator_blew_up(
                error,
                "it is too stiff for \"adaptive\"; use \"implicit\" or \"auto\", or raise \"tolerance\"");
    const bool explicit =
        chosen != INTEGRATOR_AUTO && chosen != INTEGRATOR_IMPLICIT && chosen != INTEGRATOR_RELAXED;
    if (has_blown_up(springs, tick->step, explicit))
        return simulator_blew_up(error, explicit ? "set \"integrator\" to \"implicit\" or \"auto\", shorten "
                                                   "physics.step, or soften the springs"
                                                 : "weaken the forces, or shorten physics.step");
    unload_tethers(springs, tick);
    meet_colliders(springs, tick);
    return true;
}

static void archive_springs(void *simulator, Archive *archive) {
    Springs *springs = simulator;
    ARCHIVE_ITEMS(archive, springs->network.motes, springs->network.count);
    ARCHIVE_ITEMS(archive, springs->earlier, springs->network.count);
}

static Vec3 blend(Vec3 earlier, Vec3 later, double share) {
    return share < 1 ? vec3_lerp(earlier, later, share) : later;
}

static Vec3 position_at(const Springs *springs, size_t i, double share) {
    return blend(springs->earlier[i].position, springs->network.motes[i].position, share);
}

static void read_springs(const void *simulator, const Moment *moment, Reading *reading) {
    const Springs *springs = simulator;
    for (size_t i = 0; i < springs->network.count; i++)
        reading_add(reading, position_at(springs, i, moment->share),
                    blend(springs->earlier[i].velocity, springs->network.motes[i].velocity, moment->share),
                    springs->network.motes[i].mass);
}

static void add_vertex(Geometry *geometry, Vec3 position, double radius, Vec3 color, bool starts_segment) {
    const size_t vertex = geometry->mesh.vertex_count++;
    geometry->mesh.positions[vertex] = vec3_to_float(position);
    geometry->mesh.colors[vertex] = vec3_to_float(color);
    geometry->radii[vertex] = (float)radius;
    if (starts_segment && geometry->segments)
        geometry->segments[geometry->segment_count++] = (uint32_t)vertex;
}

// A helix that narrows to its axis at both ends.
static void add_wire(Geometry *geometry, const SpringsParams *params, Vec3 from, Vec3 to, size_t points) {
    const Vec3 axis = vec3_normalize(vec3_sub(to, from)), side = {0.2113, 0.0917, 0.9731};
    const Vec3 u = vec3_normalize(vec3_cross(axis, side)), v = vec3_cross(axis, u);
    for (size_t k = 0; k < points; k++) {
        const double share = (double)k / (double)(points - 1);
        const double width =
            params->coils
                ? 3 * params->thickness * scalar_min(1, 2 * params->coils * scalar_min(share, 1 - share))
                : 0;
        double sine, cosine;
        scalar_sincos_degrees(360 * params->coils * share, &sine, &cosine);
        const Vec3 point =
            vec3_add_scaled(vec3_add_scaled(vec3_lerp(from, to, share), u, width * cosine), v, width * sine);
        add_vertex(geometry, point, params->thickness / 2, vec3_all(1), k + 1 < points);
    }
}

// Among curves, a ball is a segment of no length.
static void draw_springs(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Springs *springs = simulator;
    const SpringsParams *params = moment->values;
    const Network *network = &springs->network;
    const size_t wires = params->thickness > 0 ? network->link_count : 0,
                 wire_points = 2 + 16 * (size_t)params->coils;
    const size_t vertices = (wires ? 2 : 1) * network->count + wires * wire_points;
    *geometry = (Geometry){.kind = GEOMETRY_POINTS,
                           .mesh = {.positions = memory_zeroed(vertices, sizeof(Float3)),
                                    .colors = memory_zeroed(vertices, sizeof(Float3))},
                           .radii = memory_zeroed(vertices, sizeof(float)),
                           .segments = wires ? memory_zeroed(vertices, sizeof(uint32_t)) : NULL};
    for (size_t i = 0; i < network->count; i++)
        for (int end = 0; end < (wires ? 2 : 1); end++)
            add_vertex(geometry, position_at(springs, i, moment->share), mass_radius(params, i),
                       ((const MassParams *)params->masses.items)[i].color, !end);
    for (const Link *link = network->links; link < network->links + wires; link++)
        add_wire(geometry, params, position_at(springs, link->ends[0], moment->share),
                 position_at(springs, link->ends[1], moment->share), wire_points);
}

static Bounds springs_extent(const void *simulator) {
    const Springs *springs = simulator;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < springs->network.count; i++)
        bounds = bounds_include(bounds, springs->network.motes[i].position);
    return box_widen(bounds, 0.5 * vec3_largest(bounds_size(bounds)) + 0.2);
}

const SimulatorType SIMULATOR_SPRINGS = {.params = {"springs", "Point masses, free or joined by springs",
                                                    PARAM_TABLE(SpringsParams, SPRINGS_PARAMS),
                                                    .check = check_springs},
                                         .create = create_springs,
                                         .destroy = destroy_springs,
                                         .step = step_springs,
                                         .archive = archive_springs,
                                         .read = read_springs,
                                         .draw = draw_springs,
                                         .extent = springs_extent,
                                         .feels_pairs = true};
