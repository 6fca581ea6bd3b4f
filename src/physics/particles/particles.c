// The `particles` simulator: its keys, and the order of its tick.
#include "geom/shape.h"
#include "physics/particles/swarm.h"

#include <stdio.h>

#define SHARE RANGE(0, 1)

static const Param VARIATION_PARAMS[] = {
    {PARAM(Variation, rate, NUMBER, "0",
           "Of the rate from one tenth of a second to the next, or of a child's count"),
     SHARE},
    {PARAM(Variation, life, NUMBER, "0", "Of the life"), SHARE},
    {PARAM(Variation, radius, NUMBER, "0", "Of the size"), SHARE},
    {PARAM(Variation, mass, NUMBER, "0", "Of the mass"), SHARE, .flags = PARAM_FIXED},
    {PARAM(Variation, speed, NUMBER, "0", "Of the speed at birth"), SHARE},
    {PARAM(Variation, color, NUMBER, "0", "Of the brightness"), SHARE},
};

static const ParamType VARIATION_TYPE = {
    "vary", "The share by which each particle may differ from the mean, either way",
    PARAM_TABLE(Variation, VARIATION_PARAMS)};

static const Param OVER_LIFE_PARAMS[] = {
    {PARAM(OverLife, color, LIST, "[]", "Multiplies the colour"), ITEMS(COLOR, NOT_NEGATIVE)},
    {PARAM(OverLife, opacity, LIST, "[]", "Multiplies the opacity"), ITEMS(NUMBER, SHARE)},
    {PARAM(OverLife, radius, LIST, "[]",
           "Multiplies the radius that is drawn, and not the one that collides"),
     ITEMS(NUMBER, RANGE(0, 1e6))},
};

static const ParamType OVER_LIFE_TYPE = {"over_life", "Factors at evenly spaced ages, from birth to death",
                                         PARAM_TABLE(OverLife, OVER_LIFE_PARAMS)};

// clang-format off
#define SPECIES_PARAMS(inherit_default)                                                                      \
    {PARAM(Species, life, NUMBER, "2", "From birth to death"), POSITIVE, .unit = "s"},                       \
    {PARAM(Species, velocity, VEC3, "[0, 0, 0]", "At birth; it turns with the emitter"), .unit = "m/s"},     \
    {PARAM(Species, speed, NUMBER, "0",                                                                      \
           "Added to that: out of the emitter's shape, or from a point in any direction"), .unit = "m/s"},   \
    {PARAM(Species, spread, NUMBER, "0", "The most that the direction strays at birth"),                     \
     RANGE(0, 180), .unit = "degrees"},                                                                      \
    {PARAM(Species, inherit, NUMBER, inherit_default,                                                        \
           "The share that it takes of its emitter's or parent's velocity"), RANGE(-10, 10)},                \
    {PARAM(Species, radius, NUMBER, "0.02", "At birth"), RANGE(0, 1e9), .unit = "m"},                        \
    {PARAM(Species, mass, NUMBER, NULL, "By default, that of a ball of water"),                              \
     NOT_NEGATIVE, .flags = PARAM_FIXED | PARAM_ABOVE_MIN, .unit = "kg"},                                    \
    {PARAM(Species, charge, NUMBER, "0", "For the forces `charge` and `magnetic`"), .unit = "C"},            \
    {PARAM(Species, vary, BLOCK, "{}", "Random differences"), .block = &VARIATION_TYPE,                      \
     .flags = PARAM_UNIFORM},                                                                                \
    {PARAM(Species, gravity, NUMBER, "1", "The share of physics.gravity that it feels"), RANGE(-1e3, 1e3)},  \
    {PARAM(Species, drag, NUMBER, "0", "How fast it takes on the air's velocity, whatever its mass"),        \
     NOT_NEGATIVE, .unit = "1/s"},                                                                           \
    {PARAM(Species, friction, NUMBER, "0.5", "Against colliders and each other"), RANGE(0, 100)},            \
    {PARAM(Species, restitution, NUMBER, "0.3", "The share of speed that a bounce keeps"), SHARE},           \
    {PARAM(Species, die_on_collision, BOOL, "false", "Whether it ends at the first collider it meets")},     \
    {PARAM(Species, self_collision, BOOL, "false", "Whether those of its kind bounce off each other")},      \
    {PARAM(Species, color, COLOR, NULL,                                                                      \
           "At birth; multiplies the material's colour and emission. By default white, or its parent's"),    \
     RANGE(0, 6e4)},                                                                                         \
    {PARAM(Species, colors, LIST, "[]", "In place of `color`, each takes one of these at random"),           \
     ITEMS(COLOR, RANGE(0, 6e4))},                                                                           \
    {PARAM(Species, opacity, NUMBER, "1", "Multiplies the material's"), SHARE},                              \
    {PARAM(Species, over_life, BLOCK, "{}", "How its look changes with age"), .block = &OVER_LIFE_TYPE},     \
    {PARAM(Species, stretch, NUMBER, "0", "It is drawn as long as the way that it goes in this time"),       \
     RANGE(0, 1e3), .unit = "s"},                                                                            \
    {PARAM(Species, trail, NUMBER, "0", "It leaves a fading line along the path of this much time"),         \
     RANGE(0, 1e3), .flags = PARAM_FIXED, .unit = "s"}
// clang-format on

static const Param CHILD_PARAMS[] = {
    {PARAM(ChildParams, when, ENUM, "\"death\"", "When a parent gives them; `life` is all the while"),
     CHOICES("death", "collision", "life")},
    {PARAM(ChildParams, count, NUMBER, "10", "From each death or collision, or in each second of life"),
     RANGE(0, PARTICLES_MAX)},
    {PARAM(
         ChildParams, of, INT, NULL,
         "The position of an earlier child that is the parent; by default it is the emitter's own particles"),
     RANGE(0, PARTICLES_MAX_CHILDREN)},
    SPECIES_PARAMS("0.5"),
};

static const ParamType CHILD_TYPE = {"child", "Particles that other particles give off",
                                     PARAM_TABLE(ChildParams, CHILD_PARAMS)};

static const Param BURST_PARAMS[] = {
    {PARAM(Burst, t, NUMBER, "0", "When"), .flags = PARAM_FIXED, .unit = "s"},
    {PARAM(Burst, count, NUMBER, "100", "How many, on average"), RANGE(0, PARTICLES_MAX),
     .flags = PARAM_FIXED},
    {PARAM(Burst, variance, NUMBER, "0", "The count is up to this much more or less"),
     RANGE(0, PARTICLES_MAX), .flags = PARAM_FIXED},
};

static const ParamType BURST_TYPE = {"burst", "Many particles at one instant",
                                     PARAM_TABLE(Burst, BURST_PARAMS)};

static const Param PARTICLES_PARAMS[] = {
    {PARAM(ParticlesParams, preset, ENUM, NULL, "Fills in the keys that are left out, the material too"),
     CHOICES(PARTICLE_PRESET_NAMES)},
    {PARAM(ParticlesParams, emitter, NODE, NULL,
           "A `point` or a shape, which is not drawn, or the name of an object; by default the simulator's "
           "position"),
     .family = &OBJECT_FAMILY},
    {PARAM(ParticlesParams, emit_from, ENUM, "\"surface\"", "Where on a shape they are born"),
     CHOICES("surface", "volume", "vertices")},
    {PARAM(ParticlesParams, rate, NUMBER, NULL, "Births per second; 100 if there is no other source"),
     NOT_NEGATIVE, .unit = "1/s"},
    {PARAM(ParticlesParams, screen_rate, NUMBER, "0",
           "More births per second if the emitter fills the picture, and fewer by its area there"),
     NOT_NEGATIVE, .unit = "1/s"},
    {PARAM(ParticlesParams, bursts, LIST, "[]", "Births at given times"), ITEMS(BLOCK, .block = &BURST_TYPE),
     RANGE(0, 100000)},
    SPECIES_PARAMS("0"),
    {PARAM(ParticlesParams, children, LIST, "[]", "Particles that these give off, drawn in the same way"),
     ITEMS(BLOCK, .block = &CHILD_TYPE), RANGE(0, PARTICLES_MAX_CHILDREN)},
    {PARAM(ParticlesParams, integrator, ENUM, "\"auto\"",
           "`auto` is leapfrog, which is exact under gravity and stable under any drag"),
     INTEGRATOR_CHOICES},
    {PARAM(ParticlesParams, draw, ENUM, "\"auto\"",
           "`auto` is copies if there is a `shape`, and otherwise spheres"),
     CHOICES("auto", "spheres", "copies", "billboards", "metaballs")},
    {PARAM(ParticlesParams, shape, NODE, NULL, "The object to draw copies of, at its own size"),
     .family = &OBJECT_FAMILY},
    {PARAM(ParticlesParams, sprite, NODE, "{\"type\": \"quad\", \"size\": 2}",
           "What a billboard of radius 1 is; its +Y turns to the camera"),
     .family = &OBJECT_FAMILY},
    {PARAM(ParticlesParams, orient, ENUM, "\"random\"",
           "Of copies and billboards: any way, with +Z along the motion, or as they are"),
     CHOICES("random", "velocity", "fixed")},
    {PARAM(ParticlesParams, spin, NUMBER, "0", "Of copies and billboards, until they land"),
     .flags = PARAM_FIXED, .unit = "degrees/s"},
};

static bool check_species(const ParticlesParams *params, size_t kind, Complaint *complaint) {
    const Species *species = particles_species(params, kind);
    const DrawAs as = particles_draw_as(params);
    const char *key = NULL, *problem = NULL;
    if (kind && particles_child(params, kind)->of + 1 >= (int)kind)
        key = "of",
        problem =
            "must be the position of an earlier child, from 0; leave it out for the emitter's own particles";
    else if (species->trail > 0 && as != DRAW_SPHERES)
        key = "trail", problem = "only spheres leave trails; set it to 0, or use \"stretch\"";
    else if (species->trail > 0 && species->stretch > 0)
        key = "stretch", problem = "a trail takes the place of a stretch; set \"trail\" or \"stretch\" to 0";
    else if (as == DRAW_METABALLS && (species->opacity < 1 || species->over_life.opacity.count))
        key = "opacity", problem = "metaballs cannot fade one by one; give the material an opacity, or "
                                   "shrink them with over_life.radius";
    if (!key)
        return true;
    char path[48];
    snprintf(path, sizeof path, "children[%zu].%s", kind - 1, key);
    return param_complain(complaint, kind ? path : key, "%s", problem);
}

static bool check_particles(const void *values, Complaint *complaint) {
    const ParticlesParams *params = values;
    if (params->draw == DRAW_COPIES && !params->shape.name)
        return param_complain(complaint, "draw", "there is nothing to copy; add a \"shape\"");
    if (params->preset < 0 && params->shape.name && particles_draw_as(params) != DRAW_COPIES)
        return param_complain(complaint, "shape", "is drawn only as copies; remove it or \"draw\"");
    const bool turns = particles_draw_as(params) == DRAW_COPIES || params->draw == DRAW_BILLBOARDS;
    if (params->preset < 0 && !turns && (params->spin != 0 || params->orient != ORIENT_RANDOM))
        return param_complain(complaint, params->spin != 0 ? "spin" : "orient",
                              "only copies and billboards turn; add a \"shape\", or remove this");
    for (size_t kind = 0; kind <= params->children.count; kind++)
        if (!check_species(params, kind, complaint))
            return false;
    return true;
}

// From the values at the start, as if every burst lived at once and every particle struck something once.
static void estimate(Swarm *swarm, const Setup *setup) {
    const ParticlesParams *params = setup->values;
    double rates[1 + PARTICLES_MAX_CHILDREN] = {particles_rate(params) + params->screen_rate},
                     bursts[1 + PARTICLES_MAX_CHILDREN] = {0};
    for (size_t b = 0; b < params->bursts.count; b++)
        bursts[0] += ((const Burst *)params->bursts.items)[b].count;
    double bytes = 0;
    for (size_t k = 0; k < swarm->kind_count; k++) {
        const Species *species = particles_species(params, k);
        if (k) {
            const ChildParams *child = particles_child(params, k);
            const size_t parent = (size_t)child->of + 1;
            const double each =
                child->count * (child->when == CHILD_ON_LIFE ? particles_species(params, parent)->life : 1);
            rates[k] = rates[parent] * each, bursts[k] = bursts[parent] * each;
        }
        // The state and two checkpoints of it, and what is drawn.
        bytes += scalar_min(rates[k] * species->life + bursts[k], PARTICLES_MAX) * 4 *
                 (double)(sizeof(Particle) + (species->trail > 0 ? sizeof(Trail) : 0));
    }
    swarm->memory = (size_t)bytes;

    const Species *species = &params->species;
    const Affine *frame = &swarm->emitter->frame.after;
    const Bounds source = bounds_include(prop_bounds(swarm->emitter, 1), frame->origin);
    const double speed = vec3_length(species->velocity),
                 wide = fabs(species->speed) +
                        speed * scalar_sin(scalar_radians(scalar_min(species->spread, 90)));
    const Vec3 velocity = vec3_scale(vec3_normalize(affine_vector(frame, species->velocity)), speed);
    swarm->extent = source;
    for (int i = 1; i <= 16; i++) {
        const double time = scalar_min(species->life, 10) * i / 16,
                     slowed = time / (1 + species->drag * time / 2);
        const Vec3 offset = vec3_add_scaled(vec3_scale(velocity, slowed), setup->gravity,
                                            species->gravity * time * slowed / 2);
        if (source.min.y + offset.y < scalar_min(source.min.y, 0) - 0.5 &&
            i > 1) // most scenes have their floor at y = 0
            break;
        swarm->extent = bounds_union(
            swarm->extent, box_widen((Bounds){vec3_add(source.min, offset), vec3_add(source.max, offset)},
                                     0.7 * wide * slowed + species->radius));
    }
    for (size_t k = 1; k < swarm->kind_count; k++) {
        const Species *child = particles_species(params, k);
        swarm->extent = box_widen(swarm->extent, 0.3 * fabs(child->speed) * scalar_min(child->life, 1));
    }
}

static void destroy_particles(void *simulator) {
    Swarm *swarm = simulator;
    for (size_t k = 0; k < swarm->kind_count; k++) {
        free(swarm->kinds[k].particles.items);
        free(swarm->kinds[k].trails.items);
    }
    for (size_t i = 0; i < swarm->outcomes.count; i++) {
        free(swarm->outcomes.items[i].events.items);
        free(swarm->outcomes.items[i].reactions.items);
        free(swarm->outcomes.items[i].pairs.items);
    }
    for (size_t i = 0; i < swarm->workers.count; i++) {
        free(swarm->workers.items[i].motes.items);
        free((void *)swarm->workers.items[i].near.items);
        worksheet_free(&swarm->workers.items[i].worksheet);
    }
    neighbours_free(&swarm->neighbours);
    void *arrays[] = {swarm->piece_sums.items, swarm->triangle_sums.items, swarm->first_triangles.items,
                      swarm->events.items,     swarm->outcomes.items,      swarm->workers.items,
                      swarm->points.items,     swarm->living.items,        swarm};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}

static bool check_bursts(const Setup *setup, Complaint *complaint) {
    const ParticlesParams *params = setup->values;
    for (size_t b = 0; b < params->bursts.count; b++) {
        char key[48];
        snprintf(key, sizeof key, "bursts[%zu].t", b);
        if (((const Burst *)params->bursts.items)[b].t < setup->time - TIME_SLACK)
            return param_complain(complaint, key,
                                  "is before the simulation starts, at %g s; lengthen physics.preroll",
                                  setup->time);
    }
    return true;
}

static void *create_particles(const Setup *setup, Complaint *complaint) {
    const ParticlesParams *params = setup->values;
    Swarm *swarm = memory_zeroed(1, sizeof *swarm);
    swarm->kind_count = 1 + params->children.count;
    swarm->seed = setup->seed;
    swarm->owed = 0.5;
    swarm->start_time = setup->time;
    swarm->began = -INFINITY;
    swarm->ended = setup->time + TIME_SLACK;
    swarm->nominal_radius = params->species.radius;
    swarm->emitter = params->emitter.name ? setup->watch(setup, params->emitter, true) : setup->place;
    for (size_t k = 0; k < swarm->kind_count; k++)
        swarm->kinds[k].trail_stride =
            (int64_t)ceil(particles_species(params, k)->trail / setup->step / (TRAIL_SAMPLES - 3));
    complaint->key[0] = 0;
    if (!check_bursts(setup, complaint) || !swarm_check_emitter(swarm, params, complaint) ||
        !swarm_emit(swarm, &(Tick){.time = setup->time, .values = params}, &complaint->error)) {
        destroy_particles(swarm);
        return NULL;
    }
    setup_warn_if_placed(setup, params->emitter, "emitter");
    estimate(swarm, setup);
    return swarm;
}

// A child comes after its parent, so one that is born in this tick also moves in it.
static bool step_particles(void *simulator, const Tick *tick, Error *error) {
    Swarm *swarm = simulator;
    if (swarm->ticks++ == 0 && ((const ParticlesParams *)tick->values)->species.inherit != 0) {
        // Those of the start are born again, now that the emitter's velocity is known.
        swarm->kinds->particles.count = swarm->kinds->trails.count = swarm->next_id = 0;
        swarm->ended = -INFINITY;
    }
    swarm->began = swarm->ended;
    swarm->ended = tick->time + tick->step + TIME_SLACK;
    swarm->events.count = 0;
    for (size_t kind = 0; kind < swarm->kind_count; kind++)
        if (!(kind ? swarm_emit_children(swarm, kind, tick, error) : swarm_emit(swarm, tick, error)) ||
            !swarm_move(swarm, kind, tick, error))
            return false;
    return true;
}

static void archive_particles(void *simulator, Archive *archive) {
    Swarm *swarm = simulator;
    for (Kind *kind = swarm->kinds; kind < swarm->kinds + swarm->kind_count; kind++) {
        ARCHIVE_ARRAY(archive, kind->particles);
        ARCHIVE_ARRAY(archive, kind->trails);
        ARCHIVE_VALUE(archive, kind->spent);
    }
    ARCHIVE_VALUE(archive, swarm->next_id);
    ARCHIVE_VALUE(archive, swarm->owed);
    ARCHIVE_VALUE(archive, swarm->ended);
    ARCHIVE_VALUE(archive, swarm->ticks);
}

static void read_particles(const void *simulator, const Moment *moment, Reading *reading) {
    const Swarm *swarm = simulator;
    const double start = moment->time - moment->share * moment->step;
    for (size_t k = 0; k < swarm->kind_count; k++) {
        const Species *species = particles_species(moment->values, k);
        for (size_t i = 0; i < swarm->kinds[k].particles.count; i++) {
            const Particle *particle = &swarm->kinds[k].particles.items[i];
            if (particle_lives(particle, moment->time))
                reading_add(reading, particle_position(particle, start, moment->step, moment->share),
                            vec3_from_float(particle->velocity), particle_mass(swarm, species, particle));
        }
    }
}

static NodeRef copied_by_particles(const void *values) {
    const ParticlesParams *params = values;
    return particles_draw_as(params) == DRAW_BILLBOARDS ? params->sprite : params->shape;
}

static size_t particles_memory(const void *simulator) {
    return ((const Swarm *)simulator)->memory;
}

static Bounds particles_extent(const void *simulator) {
    return ((const Swarm *)simulator)->extent;
}

const SimulatorType SIMULATOR_PARTICLES = {.params = {"particles",
                                                      "Many small things that are born, fly, bounce and die",
                                                      PARAM_TABLE(ParticlesParams, PARTICLES_PARAMS),
                                                      .check = check_particles, .presets = PARTICLE_PRESETS},
                                           .create = create_particles,
                                           .destroy = destroy_particles,
                                           .step = step_particles,
                                           .archive = archive_particles,
                                           .read = read_particles,
                                           .draw = swarm_draw,
                                           .copied = copied_by_particles,
                                           .memory = particles_memory,
                                           .extent = particles_extent,
                                           .feels_pairs = true};
