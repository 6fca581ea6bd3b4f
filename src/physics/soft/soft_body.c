#include "physics/soft/soft_body.h"

#include "geom/shape.h"
#include "physics/elastic/pins.h"
#include "physics/elastic/simulators.h"

enum { MODEL_SPRINGS, MODEL_FEM };
enum { MOST_TRIANGLES = 5000000 };
// Of any isotropic lattice whose forces act along its springs.
static const double SPRINGS_POISSON = 0.25;

typedef struct SoftParams {
    LooseParams loose;
    NodeRef shape;
    int model, resolution;
    double young, poisson, density, layer;
} SoftParams;

static const Param SOFT_PARAMS[] = {
    {PARAM(SoftParams, shape, NODE, NULL, "A closed object"), .family = &OBJECT_FAMILY,
     .flags = PARAM_REQUIRED},
    {PARAM(SoftParams, model, ENUM, "\"fem\"", "A lattice of springs, or tetrahedral finite elements"),
     CHOICES("springs", "fem")},
    {PARAM(SoftParams, young, NUMBER, NULL,
           "Young's modulus; by default it sags by about 4% under its own weight"),
     RANGE(1e-3, 1e12), .unit = "Pa"},
    {PARAM(SoftParams, poisson, NUMBER, "0.4",
           "How much it bulges when squeezed; the springs bulge as 0.25 does at the least"),
     RANGE(0, 0.499)},
    {PARAM(SoftParams, density, NUMBER, "1000", "Mass over volume"), RANGE(1e-2, 1e6), .flags = PARAM_FIXED,
     .unit = "kg/m^3"},
    {PARAM(SoftParams, resolution, INT, NULL,
           "Cells along its longest side; by default its box holds about 1000"),
     RANGE(1, 64)},
    {PARAM(SoftParams, layer, NUMBER, NULL,
           "Makes it flesh, which follows the shape's animation and is soft only to this depth"),
     RANGE(1e-5, 1e4), .flags = PARAM_FIXED, .unit = "m"},
    LOOSE_PARAMS,
    ELASTIC_PARAMS("0.008", "0.5", "true"),
};

static double smallest(Vec3 size) {
    return -vec3_largest(vec3_scale(size, -1));
}

static bool prepare_soft(Elastic *elastic, const Tick *tick, Error *error) {
    SoftBody *body = (SoftBody *)elastic;
    const SoftParams *params = tick->values;
    const bool springs = params->model == MODEL_SPRINGS;
    const Lattice *lattice = &body->lattice;
    const double size = vec3_largest(
        vec3_mul(lattice->cell_size, (Vec3){lattice->counts[0], lattice->counts[1], lattice->counts[2]}));
    const double height = body->tendons ? scalar_min(params->layer, size) : size;
    const double young = scalar_or(params->young, 12 * params->density * ELASTIC_GRAVITY * height);
    const double poisson = springs ? scalar_max(params->poisson, SPRINGS_POISSON) : params->poisson;
    const double mu = young / (2 * (1 + poisson)), lambda = 2 * mu * poisson / (1 - 2 * poisson);
    elastic->moduli =
        (Moduli){(float)mu, (float)mu, 0, (float)(springs ? scalar_max(lambda - mu, 0) : lambda), 1};
    // Sound should cross only a part of a cell in a substep.
    const double cell = smallest(lattice->cell_size), sound = sqrt((lambda + 2 * mu) / params->density);
    elastic->substep = scalar_clamp(0.3 * cell / sound, 1.0 / 7680, 1.0 / 1440);
    if (body->tendons && !flesh_follow(body, tick, sqrt(mu / params->density) / height / 2, error))
        return false;
    // Cells that all strive for their volume at once find it by twisting, and jam. Their shape alone untwists
    // them.
    const double crushed = lattice_crushed_share(lattice, elastic->positions);
    elastic->crushed = crushed > 0;
    elastic->moduli.bulk *= (float)scalar_clamp(1.5 - 5 * crushed, 0, 1);
    pins_hold(elastic, tick);
    return true;
}

static void free_posture(Posture *posture) {
    free(posture->positions);
    free(posture->normals);
    free(posture->goals);
}

static void destroy_soft(void *simulator) {
    SoftBody *body = simulator;
    elastic_release(&body->elastic);
    lattice_free(&body->lattice);
    mesh_free(&body->mesh);
    free(body->parents.items);
    free_posture(&body->posture);
    free_posture(&body->earlier);
    free(body->tendons);
    free(body);
}

static Posture copy_posture(const SoftBody *body, const Mesh *source) {
    return (Posture){memory_copy(source->positions, source->vertex_count, sizeof(Float3)),
                     memory_copy(source->normals, source->vertex_count, sizeof(Float3)),
                     memory_copy(body->lattice.nodes.items, body->lattice.nodes.count, sizeof(Vec3))};
}

static void assemble(SoftBody *body, const Setup *setup) {
    const SoftParams *params = setup->values;
    const Lattice *lattice = &body->lattice;
    Elastic *elastic = &body->elastic;
    soft_make_skin(body);
    double fills = 0;
    for (size_t i = 0; i < lattice->cells.count; i++)
        fills += lattice->cells.items[i].fill;
    const double cell_volume = lattice->cell_size.x * lattice->cell_size.y * lattice->cell_size.z;
    const double volume = scalar_max(lattice->volume, 0.1 * fills * cell_volume);
    for (const Cell *cell = lattice->cells.items; cell < lattice->cells.items + lattice->cells.count; cell++)
        for (int k = 0; k < 8; k++)
            elastic->masses[cell->nodes[k]] += (float)(params->density * volume * cell->fill / (8 * fills));
    TrussDraft draft = {0};
    lattice_connect(lattice, params->model == MODEL_SPRINGS, &draft);
    elastic_complete(elastic, &draft, vec3_all(0), setup->isa);
    elastic->prepare = prepare_soft;
    elastic->density = params->density;
    elastic->air_area = mesh_area(&body->mesh) / 4; // the mean shadow of a convex shape
    elastic->skin.clearance = 0.005 * smallest(lattice->cell_size);
    elastic->skin.radius = 0.02 * smallest(lattice->cell_size);
}

static bool build(SoftBody *body, const Mesh *source, const Setup *setup, Complaint *complaint) {
    const SoftParams *params = setup->values;
    const Prop *shape = body->shape;
    for (const Collider *piece = shape->pieces; piece < shape->pieces + shape->piece_count; piece++)
        if (piece->kind == COLLIDER_MESH && piece->shell->mesh.triangle_count > 0 && !piece->shell->closed)
            return param_complain(
                complaint, "shape",
                "this surface is open, and has no inside; close it, or make it a \"cloth\"");
    body->source_vertices = source->vertex_count;
    body->source_triangles = source->triangle_count;
    body->mesh = mesh_copy(source);
    lattice_fit(&body->lattice, source, &shape->frame.after, params->resolution);
    if (!surface_refine(&body->mesh, 0.5 * vec3_largest(body->lattice.cell_size), MOST_TRIANGLES,
                        &body->parents))
        return param_complain(complaint, "shape",
                              "this takes more than %d triangles; use a coarser mesh or resolution",
                              MOST_TRIANGLES);
    lattice_fill(&body->lattice, &body->mesh, shape, setup->pool);
    body->posture = copy_posture(body, source);
    body->earlier = copy_posture(body, source);
    assemble(body, setup);
    if (!isnan(params->layer))
        flesh_attach(body, source, params->layer, setup->pool);
    return pins_create(&body->elastic, &(PinLayout){body->lattice.frame}, setup, complaint);
}

static void warn_of_poisson(const Setup *setup) {
    const SoftParams *params = setup->values;
    if (params->model != MODEL_SPRINGS || params->poisson >= SPRINGS_POISSON)
        return;
    Complaint complaint;
    param_format_complaint(&complaint, "poisson",
                           "springs bulge as %g does at the least; set \"model\" to \"fem\" for less",
                           SPRINGS_POISSON);
    setup->warn(setup, &complaint);
}

static void *create_soft(const Setup *setup, Complaint *complaint) {
    const SoftParams *params = setup->values;
    const Prop *shape = setup->watch(setup, params->shape, true);
    Mesh source;
    if (!surface_of(shape, "shape", &source, complaint))
        return NULL;
    soft_give_normals(&source);
    warn_of_poisson(setup);
    if (!params->loose.pins.count) // which would follow its own place
        setup_warn_if_placed(setup, params->shape, "shape");
    SoftBody *body = memory_zeroed(1, sizeof *body);
    body->shape = shape;
    const bool built = build(body, &source, setup, complaint);
    mesh_free(&source);
    if (built)
        return body;
    destroy_soft(body);
    return NULL;
}

static void archive_soft(void *simulator, Archive *archive) {
    SoftBody *body = simulator;
    elastic_archive(simulator, archive);
    for (int k = 0; k < 2 && body->tendons; k++) {
        const Posture *posture = k ? &body->earlier : &body->posture;
        ARCHIVE_ITEMS(archive, posture->positions, body->source_vertices);
        ARCHIVE_ITEMS(archive, posture->normals, body->source_vertices);
        ARCHIVE_ITEMS(archive, posture->goals, body->elastic.count);
    }
}

const SimulatorType SIMULATOR_SOFT_BODY = {
    .params = {"soft_body", "Jelly, rubber or flesh in the form of any closed object",
               PARAM_TABLE(SoftParams, SOFT_PARAMS)},
    .create = create_soft,
    .destroy = destroy_soft,
    .archive = archive_soft,
    .read = elastic_read,
    .draw = soft_draw,
    ELASTIC_FUNCTIONS};
