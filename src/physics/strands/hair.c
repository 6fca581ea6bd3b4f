#include "physics/strands/hair.h"

#include "geom/shape.h"
#include "physics/elastic/simulators.h"

#include <string.h>

enum { DEFAULT_GUIDES = 400 };

#define FIXED(low, high) RANGE(low, high), .flags = PARAM_FIXED

// The two types differ only in their defaults: PICK chooses hair's or grass's.
// clang-format off
#define HAIR_TABLE(PICK)                                                                                     \
    {PARAM(HairParams, surface, NODE, NULL, "The object that it grows on, follows and collides with"),       \
     .family = &OBJECT_FAMILY, .flags = PARAM_REQUIRED},                                                     \
    {PARAM(HairParams, facing, VEC3, "[0, 1, 0]", "With angle: a direction in that object's own axes"),      \
     .flags = PARAM_FIXED | PARAM_NONZERO},                                                                  \
    {PARAM(HairParams, angle, NUMBER, PICK("180", "60"), "It grows where the surface is within this of facing"), \
     FIXED(0, 180), .unit = "degrees"},                                                                      \
    {PARAM(HairParams, inside, NODE, NULL, "It grows only inside this object"), .family = &OBJECT_FAMILY},   \
    {PARAM(HairParams, count, INT, "10000", "Of the strands that are drawn"), RANGE(1, 5000000)},            \
    {PARAM(HairParams, guides, INT, NULL, "Of the strands that are simulated; by default up to 400"),        \
     RANGE(1, 100000)},                                                                                      \
    {PARAM(HairParams, segments, INT, PICK("8", "4"), "Of each guide"), RANGE(1, 64)},                       \
    {PARAM(HairParams, length, NUMBER, PICK("0.25", "0.2"), "Of the longest strands"), RANGE(1e-4, 1e3),     \
     .unit = "m"},                                                                                           \
    {PARAM(HairParams, vary, NUMBER, PICK("0.2", "0.6"), "The share by which a strand may be shorter"), \
     RANGE(0, 1)},                                                                                           \
    {PARAM(HairParams, radius, NUMBER, PICK("0.0004", "0.002"), "At the root"), RANGE(1e-6, 10), .unit = "m"}, \
    {PARAM(HairParams, taper, NUMBER, PICK("0.3", "0.1"), "The radius at the tip, over that at the root"),   \
     RANGE(0, 10)},                                                                                          \
    {PARAM(HairParams, stiffness, NUMBER, PICK("0.005", "0.6"),                                              \
           "Against its own weight: at 1 a level strand droops by an eighth, and below 0.13 none stands up"), \
     RANGE(0, 1000)},                                                                                        \
    {PARAM(HairParams, density, NUMBER, PICK("1300", "300"), "Of a strand; light ones blow about more"),     \
     FIXED(1e-2, 1e5), .unit = "kg/m^3"},                                                                    \
    {PARAM(HairParams, drag, NUMBER, "1", "Multiplies the wind's push"), RANGE(0, 100)},                     \
    {PARAM(HairParams, comb, VEC3, "[0, 0, 0]",                                                              \
           "Leans the roots this way, in the object's own axes; a length of 1 gives 45 degrees"),            \
     .flags = PARAM_FIXED},                                                                                  \
    {PARAM(HairParams, frizz, NUMBER, PICK("0.03", "0.45"), "How far tips stray, over the length"), RANGE(0, 1)}, \
    {PARAM(HairParams, clump, NUMBER, PICK("0.3", "0"), "How far tips gather into locks"), RANGE(0, 1)},     \
    {PARAM(HairParams, curl, NUMBER, "0", "The radius of curls"), RANGE(0, 100), .unit = "m"},               \
    {PARAM(HairParams, turns, NUMBER, "0", "Of the curls along a strand"), FIXED(0, 30)},                    \
    {PARAM(HairParams, root_color, COLOR, PICK("1", "0.5"), "Multiplies the material's colour at the root")}, \
    {PARAM(HairParams, tip_color, COLOR, "1", "The same at the tip")},                                       \
    {PARAM(HairParams, mottle, NUMBER, PICK("0.2", "0.4"), "The share by which a strand may be darker"),     \
     RANGE(0, 1)},                                                                                           \
    ELASTIC_PARAMS(PICK("0.1", "0.02"), "0.3", PICK("true", "false"))
// clang-format on

#define FIRST(hair, grass) hair
#define SECOND(hair, grass) grass
static const Param HAIR_PARAMS[] = {HAIR_TABLE(FIRST)}, GRASS_PARAMS[] = {HAIR_TABLE(SECOND)};

static bool check_hair(const void *values, Complaint *complaint) {
    const HairParams *params = values;
    if (params->guides > params->count)
        return param_complain(complaint, "guides",
                              "there are only %d strands; lower this, or raise \"count\"", params->count);
    if ((double)params->guides * (params->segments + 2) > ELASTIC_MAX_POINTS)
        return param_complain(complaint, "guides", "the guides would have more than %d points; lower this",
                              ELASTIC_MAX_POINTS);
    if ((double)params->count * (double)hair_drawn_vertices(params) > HAIR_MAX_VERTICES)
        return param_complain(complaint, "count",
                              "at %zu vertices each, the strands would pass the limit of %d; lower this",
                              hair_drawn_vertices(params), HAIR_MAX_VERTICES);
    if (params->curl > 0 && params->turns == 0)
        return param_complain(complaint, "curl", "say how many \"turns\" the curls make, such as 4");
    return true;
}

// Of the point so many segments from a guide's root, if it were straight.
static Vec3 straight_point(const Hair *hair, size_t guide, double segments, double length) {
    const double reach = segments * length / (double)(hair->points_per_guide - 2);
    return affine_point(&hair->frames[guide], vec3_scale(hair->guides[guide].direction, reach));
}

static bool follow_host(Hair *hair, Error *error) {
    memcpy(hair->earlier_frames, hair->frames, hair->guide_count * sizeof *hair->frames);
    if (!surface_changes(hair->elastic.host))
        return true;
    Mesh mesh = prop_mesh(hair->elastic.host, 1);
    const bool same = mesh.triangle_count == hair->triangle_count;
    for (size_t i = 0; i < hair->guide_count && same; i++)
        hair->frames[i] = anchor_frame(&mesh, hair->guides[i].anchor);
    mesh_free(&mesh);
    return same || surface_lost("surface", error);
}

static bool prepare_hair(Elastic *elastic, const Tick *tick, Error *error) {
    Hair *hair = (Hair *)elastic;
    const HairParams *params = tick->values;
    if (!follow_host(hair, error))
        return false;
    for (size_t i = 0; i < hair->guide_count; i++)
        for (int k = 0; k < 2; k++)
            elastic_drive(elastic, (uint32_t)(i * hair->points_per_guide + k),
                          straight_point(hair, i, k - 1, params->length), tick->step);
    const double length = hair->length, segment = length / params->segments;
    const double weight = ELASTIC_GRAVITY * elastic->mass / (double)hair->guide_count;
    elastic->moduli = (Moduli){.stretch = (float)(1e5 * weight),
                               .bend = (float)(params->stiffness * weight * length * length),
                               .lengthening = (float)(params->length / length)};
    elastic->air_width = 2 * params->radius;
    elastic->drag = params->drag;
    elastic->skin.clearance = 0.2 * params->length / params->segments;
    elastic->skin.radius = scalar_min(0.25 * hair->spacing, 2 * elastic->skin.clearance);
    const double wobble =
        segment * segment / sqrt(16 * ELASTIC_GRAVITY * params->stiffness * length * length * length);
    const double bearing = segment * sqrt(0.004 / (ELASTIC_GRAVITY * length));
    elastic->substep = scalar_clamp(scalar_min(bearing, wobble / 2), 1.0 / 7680, 1.0 / 960);
    return true;
}

static void grow(Hair *hair, const Setup *setup) {
    const HairParams *params = setup->values;
    Elastic *elastic = &hair->elastic;
    const uint32_t each = (uint32_t)hair->points_per_guide;
    const double segment = params->length / params->segments, bow = 1 / (segment * segment * segment);
    // A guide weighs as one strand, so that `count` changes only the look.
    const double mass = params->density * PI * params->radius * params->radius * segment;
    elastic_allocate(elastic, hair->guide_count * each, 0);
    TrussDraft draft = {0};
    for (uint32_t i = 0; i < elastic->count; i++) {
        const uint32_t k = i % each;
        elastic->positions[i] = straight_point(hair, i / each, k - 1.0, params->length);
        elastic->masses[i] = (float)(k == 0 ? 1e-6 * mass : k == 1 || k == each - 1 ? mass / 2 : mass);
        if (k < 2)
            continue;
        ARRAY_PUSH(elastic->skin.edges, (Edge){{i - 1, i}});
        ARRAY_PUSH(draft.of_kind[CONSTRAINT_SPRING], (Constraint){{i - 1, i}, (float)(1 / segment)});
        // The bend at the root is spread over only half a segment.
        ARRAY_PUSH(draft.of_kind[CONSTRAINT_BOW],
                   (Constraint){{i - 2, i - 1, i}, (float)(k == 2 ? 2 * bow : bow)});
    }
    elastic_complete(elastic, &draft, vec3_all(0), setup->isa);
    for (size_t i = 0; i < elastic->count; i += each)
        elastic->skin.ignored[i] = elastic->skin.ignored[i + 1] = SKIN_IGNORES_ALL;
    elastic->prepare = prepare_hair;
    elastic->density = params->density;
}

static void destroy_hair(void *simulator) {
    Hair *hair = simulator;
    elastic_release(&hair->elastic);
    free(hair->guides);
    free(hair->frames);
    free(hair->earlier_frames);
    free(hair->strands);
    free(hair);
}

static void *create_hair(const Setup *setup, Complaint *complaint) {
    const HairParams *params = setup->values;
    const Prop *host = setup->watch(setup, params->surface, true);
    Mesh mesh;
    if (!surface_of(host, "surface", &mesh, complaint))
        return NULL;
    setup_warn_if_placed(setup, params->surface, "surface");
    Hair *hair = memory_zeroed(1, sizeof *hair);
    const int guides = params->guides > 0               ? params->guides
                       : params->count < DEFAULT_GUIDES ? params->count
                                                        : DEFAULT_GUIDES;
    *hair = (Hair){.elastic.host = host,
                   .guide_count = (size_t)guides,
                   .points_per_guide = (size_t)params->segments + 2,
                   .strand_count = (size_t)params->count,
                   .triangle_count = mesh.triangle_count,
                   .length = params->length,
                   .seed = setup->seed};
    const bool planted = hair_plant(hair, &mesh, setup, complaint);
    mesh_free(&mesh);
    if (!planted) {
        destroy_hair(hair);
        return NULL;
    }
    hair->earlier_frames = memory_copy(hair->frames, hair->guide_count, sizeof *hair->frames);
    grow(hair, setup);
    return hair;
}

static void archive_hair(void *simulator, Archive *archive) {
    Hair *hair = simulator;
    elastic_archive(simulator, archive);
    ARCHIVE_ITEMS(archive, hair->frames, hair->guide_count);
    ARCHIVE_ITEMS(archive, hair->earlier_frames, hair->guide_count);
}

static void read_hair(const void *simulator, const Moment *moment, Reading *reading) {
    const Hair *hair = simulator;
    for (size_t i = 0; i < hair->elastic.count; i++)
        if (i % hair->points_per_guide > 0)
            elastic_read_point(&hair->elastic, i, moment, reading);
    reading->kinetic_energy = elastic_energy(&hair->elastic);
}

#define HAIR_TYPE(name, help, table)                                                                         \
    {                                                                                                        \
        .params = {name, help, PARAM_TABLE(HairParams, table), .check = check_hair}, .create = create_hair,  \
        .destroy = destroy_hair, .archive = archive_hair, .read = read_hair, .draw = hair_draw,              \
        ELASTIC_FUNCTIONS                                                                                    \
    }

const SimulatorType SIMULATOR_HAIR = HAIR_TYPE("hair", "Hair or fur that grows on an object", HAIR_PARAMS);
const SimulatorType SIMULATOR_GRASS = HAIR_TYPE("grass", "Hair with the defaults of grass", GRASS_PARAMS);
