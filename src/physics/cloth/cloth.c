// Cloth: a grid, or the surface of any object. Stiffnesses and masses are per unit of width or area, so the
// same fabric drapes alike at any resolution.
#include "physics/cloth/pattern.h"
#include "physics/elastic/pins.h"
#include "physics/elastic/simulators.h"

#include "geom/shape.h"

enum { MODEL_SPRINGS, MODEL_FEM };
#define SHORTEST_SUBSTEP (1.0 / 7680) // unless it carries a load

typedef struct ClothParams {
    LooseParams loose;
    Vec2 size, resolution;
    NodeRef shape;
    int model;
    double density, thickness, stretch, shear, bend, drag, lift;
    double restitution;
} ClothParams;

static const Param CLOTH_PARAMS[] = {
    {PARAM(ClothParams, size, VEC2, NULL, "Of a sheet in y = 0, along X and Z; by default 1"),
     RANGE(1e-3, 1e4), .flags = PARAM_FIXED | PARAM_UNIFORM, .unit = "m"},
    {PARAM(ClothParams, resolution, VEC2, NULL,
           "Points along each side, by default about 2500 in all; or the fewest across a shape"),
     RANGE(2, ELASTIC_MAX_POINTS), .flags = PARAM_FIXED | PARAM_UNIFORM},
    {PARAM(ClothParams, shape, NODE, NULL, "An object whose surface is the cloth, in place of a sheet"),
     .family = &OBJECT_FAMILY},
    {PARAM(ClothParams, model, ENUM, "\"springs\"",
           "Springs along the mesh's edges, or a finite-element membrane"),
     CHOICES("springs", "fem")},
    {PARAM(ClothParams, density, NUMBER, "0.2", "Silk has 0.05, and denim 0.4"), RANGE(1e-4, 1e4),
     .flags = PARAM_FIXED, .unit = "kg/m^2"},
    {PARAM(ClothParams, thickness, NUMBER, NULL,
           "How far it stays from colliders and between layers; by default 1/300 of its size"),
     RANGE(1e-6, 1e3), .unit = "m"},
    {PARAM(ClothParams, stretch, NUMBER, "20000", "Stiffness along the threads"), RANGE(0, 1e9),
     .unit = "N/m"},
    {PARAM(ClothParams, shear, NUMBER, "30", "Stiffness against skewing the weave"), RANGE(0, 1e9),
     .unit = "N/m"},
    {PARAM(ClothParams, bend, NUMBER, "0.0001", "Stiffness against folding: 1e-6 is silk, and 0.003 leather"),
     RANGE(0, 1e6), .unit = "N m"},
    {PARAM(ClothParams, drag, NUMBER, "1", "Multiplies the wind's push along its flow"), RANGE(0, 100)},
    {PARAM(ClothParams, lift, NUMBER, "1", "Multiplies the wind's push across its flow"), RANGE(0, 100)},
    RESTITUTION_PARAM(ClothParams),
    LOOSE_PARAMS,
    ELASTIC_PARAMS("0.02", "0.5", "true"),
};

static bool check_cloth(const void *values, Complaint *complaint) {
    const ClothParams *params = values;
    const Vec2 resolution = params->resolution;
    if (params->shape.name && !isnan(params->size.x))
        return param_complain(complaint, "size",
                              "the \"shape\" has a size of its own; remove one of the two");
    if (resolution.x > floor(resolution.x) || resolution.y > floor(resolution.y))
        return param_complain(complaint, "resolution", "expected whole numbers");
    if (resolution.x * resolution.y > ELASTIC_MAX_POINTS)
        return param_complain(complaint, "resolution", "that is %.0f points, and the limit is %d; lower it",
                              resolution.x * resolution.y, ELASTIC_MAX_POINTS);
    return true;
}

typedef struct Cloth {
    Elastic elastic;
    Pattern pattern;
    double size;
} Cloth;

static bool prepare_cloth(Elastic *elastic, const Tick *tick, Error *error) {
    (void)error;
    const ClothParams *params = tick->values;
    // The fastest ripple has a period of about spacing^2 sqrt(density / bend). Stiffer hinges than the
    // substeps can follow would only rattle.
    const double squared = elastic->skin.spacing * elastic->skin.spacing;
    const double shortest =
        params->loose.elastic.substeps > 0 ? tick->step / params->loose.elastic.substeps : SHORTEST_SUBSTEP;
    const double followed = 0.25 * squared / shortest,
                 bend = scalar_min(params->bend, params->density * followed * followed);
    elastic->moduli = (Moduli){(float)params->stretch, (float)params->shear, (float)bend, 0, 1};
    elastic->drag = params->drag;
    elastic->lift = params->lift;
    elastic->skin.clearance = scalar_or(params->thickness, ((Cloth *)elastic)->size / 300);
    elastic->skin.radius = elastic->skin.clearance / 2;

    elastic->hinge_step = scalar_min(0.07 * squared * sqrt(params->density / bend), 1.0 / 480);
    elastic->substep = scalar_min(scalar_clamp(elastic->bearing, 1.0 / 3840, 1.0 / 2400),
                                  scalar_max(elastic->hinge_step, SHORTEST_SUBSTEP));
    elastic->restitution = params->restitution;
    pins_hold(elastic, tick);
    return true;
}

static double triangle_area(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_length(vec3_cross(vec3_sub(b, a), vec3_sub(c, a))) / 2;
}

// The weights make the energies those of a continuous sheet. An edge that faces two right angles is the
// diagonal of a cell of the weave: it only resists shear, as does the other diagonal.
static void add_edge(const Vec3 *positions, const Wings *wings, bool springs, TrussDraft *draft) {
    const uint32_t a = wings->ends[0], b = wings->ends[1], *tips = wings->tips;
    const double length = vec3_distance(positions[a], positions[b]), squared = length * length;
    const bool inner = tips[1] != NO_TIP && tips[1] != tips[0];
    bool diagonal = inner;
    double area = 0;
    for (int k = 0; k < 1 + inner; k++) {
        const Vec3 to_a = vec3_sub(positions[a], positions[tips[k]]),
                   to_b = vec3_sub(positions[b], positions[tips[k]]);
        area += triangle_area(positions[a], positions[b], positions[tips[k]]);
        diagonal &= fabs(vec3_dot(vec3_normalize(to_a), vec3_normalize(to_b))) < 0.25 &&
                    length > scalar_max(vec3_length(to_a), vec3_length(to_b));
    }
    const float slenderness = (float)scalar_clamp(squared / area, 0.01, 100);
    if (inner)
        ARRAY_PUSH(draft->of_kind[CONSTRAINT_HINGE], (Constraint){{a, b, tips[0], tips[1]}, slenderness});
    if (springs && diagonal) {
        ARRAY_PUSH(draft->of_kind[CONSTRAINT_BRACE], (Constraint){{a, b}, slenderness / 2});
        ARRAY_PUSH(draft->of_kind[CONSTRAINT_BRACE], (Constraint){{tips[0], tips[1]}, slenderness / 2});
    } else if (springs) {
        ARRAY_PUSH(draft->of_kind[CONSTRAINT_SPRING], (Constraint){{a, b}, 1 / slenderness});
    }
}

static void weave(Cloth *cloth, const ClothParams *params, TrussDraft *draft) {
    Elastic *elastic = &cloth->elastic;
    const Pattern *pattern = &cloth->pattern;
    const Vec3 *positions = elastic->positions;
    for (size_t i = 0; i < pattern->mesh.triangle_count; i++) {
        Triangle triangle = pattern->mesh.triangles[i];
        uint32_t *corners = triangle.corners;
        for (int k = 0; k < 3; k++)
            corners[k] = pattern->numbering[corners[k]];
        if (corners[0] == corners[1] || corners[1] == corners[2] || corners[2] == corners[0])
            continue;
        const double area =
            triangle_area(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
        for (int k = 0; k < 3; k++)
            elastic->masses[corners[k]] += (float)(params->density * area / 3);
        ARRAY_PUSH(elastic->skin.triangles, triangle);
        if (params->model == MODEL_FEM)
            ARRAY_PUSH(draft->of_kind[CONSTRAINT_PATCH],
                       (Constraint){{corners[0], corners[1], corners[2]}, (float)area});
    }
    Wings *wings = skin_add_edges(&elastic->skin);
    for (size_t i = 0; i < elastic->skin.edges.count; i++)
        add_edge(positions, &wings[i], params->model == MODEL_SPRINGS, draft);
    free(wings);
    // A point much lighter than its neighbours could not hold them together.
    double mean = 0;
    for (size_t i = 0; i < elastic->count; i++)
        mean += elastic->masses[i] / (double)elastic->count;
    for (size_t i = 0; i < elastic->count; i++)
        elastic->masses[i] = (float)scalar_max(elastic->masses[i], mean / 10);
}

static void destroy_cloth(void *simulator) {
    Cloth *cloth = simulator;
    elastic_release(&cloth->elastic);
    pattern_free(&cloth->pattern);
    free(cloth);
}

static void *create_cloth(const Setup *setup, Complaint *complaint) {
    const ClothParams *params = setup->values;
    const Prop *shape = setup->watch(setup, params->shape, true);
    const Affine *frame = shape ? &shape->frame.after : &setup->place->frame.after;
    if (!params->loose.pins.count) // which would follow its own place
        setup_warn_if_placed(setup, params->shape, "shape");
    Cloth *cloth = memory_zeroed(1, sizeof *cloth);
    Elastic *elastic = &cloth->elastic;
    Pattern *pattern = &cloth->pattern;
    if (shape ? !pattern_of_shape(pattern, shape, scalar_max(params->resolution.x, params->resolution.y),
                                  complaint)
              : !pattern_of_sheet(pattern, params->size, params->resolution, frame, complaint)) {
        destroy_cloth(cloth);
        return NULL;
    }
    elastic_allocate(elastic, pattern->points.count, 0);
    for (size_t i = 0; i < elastic->count; i++)
        elastic->positions[i] = pattern->points.items[i];
    TrussDraft draft = {0};
    weave(cloth, params, &draft);
    elastic_complete(elastic, &draft, vec3_normalize(frame->x), setup->isa);
    elastic->prepare = prepare_cloth;
    elastic->density = 1300; // of fibres
    cloth->size = sqrt(elastic->mass / params->density);
    elastic->skin.clearance = scalar_or(params->thickness, cloth->size / 300);
    // Hanging, it stretches by about g h^2 times its size over the square of its spacing.
    elastic->bearing = elastic->skin.spacing * sqrt(0.004 / (ELASTIC_GRAVITY * cloth->size));

    const PinLayout layout = {*frame, pattern->numbering, pattern->mesh.source_count};
    if (pins_create(elastic, &layout, setup, complaint))
        return cloth;
    destroy_cloth(cloth);
    return NULL;
}

static void read_cloth(const void *simulator, const Moment *moment, Reading *reading) {
    const Cloth *cloth = simulator;
    for (size_t i = 0; i < cloth->pattern.mesh.source_count; i++)
        elastic_read_point(&cloth->elastic, cloth->pattern.numbering[i], moment, reading);
    reading->kinetic_energy = elastic_energy(&cloth->elastic);
}

static void draw_cloth(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Cloth *cloth = simulator;
    const Elastic *elastic = &cloth->elastic;
    Vec3 *normals = memory_zeroed(elastic->count, sizeof *normals);
    for (size_t i = 0; i < elastic->skin.triangles.count; i++) {
        const uint32_t *corners = elastic->skin.triangles.items[i].corners;
        const Vec3 first = elastic_position(elastic, corners[0], moment->share);
        const Vec3 face = vec3_cross(vec3_sub(elastic_position(elastic, corners[1], moment->share), first),
                                     vec3_sub(elastic_position(elastic, corners[2], moment->share), first));
        for (int k = 0; k < 3; k++)
            normals[corners[k]] = vec3_add(normals[corners[k]], face);
    }
    Mesh *mesh = &geometry->mesh;
    *mesh = mesh_copy(&cloth->pattern.mesh);
    mesh->rest_positions = memory_copy(mesh->positions, mesh->vertex_count, sizeof *mesh->positions);
    mesh->normals = memory_zeroed(mesh->vertex_count, sizeof *mesh->normals);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const uint32_t point = cloth->pattern.numbering[i];
        mesh->positions[i] = vec3_to_float(elastic_position(elastic, point, moment->share));
        mesh->normals[i] = drawn_normal(normals[point]);
    }
    free(normals);
}

const SimulatorType SIMULATOR_CLOTH = {.params = {"cloth", "Fabric that drapes, folds and flies",
                                                  PARAM_TABLE(ClothParams, CLOTH_PARAMS),
                                                  .check = check_cloth},
                                       .create = create_cloth,
                                       .destroy = destroy_cloth,
                                       .archive = elastic_archive,
                                       .read = read_cloth,
                                       .draw = draw_cloth,
                                       ELASTIC_FUNCTIONS};
