// The "points" shape: a cloud of balls, from a file or written out.
#include "import/mesh_file.h"
#include "import/mesh_shape.h"
#include "math/random.h"

typedef struct Cloud {
    MeshSource source;
    List points, colors, radii;
    double radius;
} Cloud;

static const Param PARAMS[] = {
    MESH_SOURCE_PARAMS(
        CLOUD_FILE,
        "An OBJ, PLY or STL file, or numbered ones, whose vertices stand in place of points and colors"),
    {PARAM(Cloud, points, LIST, NULL, "The centres of the balls; by default the corners of a unit cube"),
     RANGE(1, MESH_MAX_VERTICES), ITEMS(VEC3, .unit = "m")},
    {PARAM(Cloud, colors, LIST, NULL, "A colour for each point, which multiplies the material's"),
     ITEMS(COLOR, .flags = 0)},
    {PARAM(Cloud, radius, NUMBER, NULL, "Of every ball; by default half the usual spacing of the points"),
     NOT_NEGATIVE, .unit = "m"},
    {PARAM(Cloud, radii, LIST, NULL, "A radius for each point, in place of radius"),
     ITEMS(NUMBER, NOT_NEGATIVE, .unit = "m")},
};

static List points_of(const Cloud *cloud) {
    static const Vec3 CUBE[] = {{-0.5, -0.5, -0.5}, {0.5, -0.5, -0.5}, {-0.5, 0.5, -0.5}, {0.5, 0.5, -0.5},
                                {-0.5, -0.5, 0.5},  {0.5, -0.5, 0.5},  {-0.5, 0.5, 0.5},  {0.5, 0.5, 0.5}};
    return cloud->points.count ? cloud->points : (List){CUBE, COUNT_OF(CUBE)};
}

static bool check(const void *values, Complaint *complaint) {
    const Cloud *cloud = values;
    const char *listed = cloud->points.count ? "points" : cloud->colors.count ? "colors" : NULL;
    if (!mesh_source_check(&cloud->source, complaint))
        return false;
    if (cloud->radii.count && mesh_source_is_timed(cloud))
        return param_complain(complaint, "radii",
                              "numbered files may differ in their points; use \"radius\"");
    if (cloud->source.file && listed)
        return param_complain(complaint, listed, "a cloud cannot have both \"file\" and \"%s\"; remove one",
                              listed);
    if (cloud->radii.count && !isnan(cloud->radius))
        return param_complain(complaint, "radii",
                              "a cloud cannot have both \"radius\" and \"radii\"; remove one");
    const size_t count = cloud->source.file ? mesh_source_count(&cloud->source) : points_of(cloud).count;
    return param_check_one_each(complaint, "colors", cloud->colors, count, "points") &&
           param_check_one_each(complaint, "radii", cloud->radii, count, "points");
}

// Keeps the `count` least values, in order.
static void keep_if_low(double *lowest, size_t count, double value) {
    size_t place = count;
    for (; place > 0 && value < lowest[place - 1]; place--)
        if (place < count)
            lowest[place] = lowest[place - 1];
    if (place < count)
        lowest[place] = value;
}

// The median, over a sample of the points, of the distance to a near neighbour. In a large cloud that is the
// fourth nearest, which is the same on a grid, and sees past the clumps of a scan. 0 if all points coincide.
static double usual_spacing(const Mesh *mesh) {
    enum { SAMPLES = 63, RANK = 4 };
    const size_t count = mesh->vertex_count, samples = count < SAMPLES ? count : SAMPLES;
    const size_t rank = count > SAMPLES ? RANK : 1;
    Vec3 centers[SAMPLES] = {0};
    double nearest[SAMPLES][RANK], spacings[SAMPLES];
    Random random = {1};
    for (size_t i = 0; i < SAMPLES; i++) {
        centers[i] =
            vec3_from_float(mesh->positions[count > SAMPLES ? random_below(&random, count) : i % count]);
        spacings[i] = INFINITY;
        for (size_t k = 0; k < RANK; k++)
            nearest[i][k] = INFINITY;
    }
    for (size_t point = 0; point < count; point++) {
        for (size_t i = 0; i < samples; i++) {
            const Vec3 offset = vec3_sub(vec3_from_float(mesh->positions[point]), centers[i]);
            const double squared = vec3_dot(offset, offset);
            if (squared < nearest[i][rank - 1] && squared > 0)
                keep_if_low(nearest[i], rank, squared);
        }
    }
    for (size_t i = 0; i < samples; i++)
        keep_if_low(spacings, samples, sqrt(nearest[i][rank - 1]));
    return isfinite(spacings[samples / 2]) ? spacings[samples / 2] : 0;
}

double points_usual_radius(const Mesh *mesh) {
    const double lone_radius = 0.05, spacing = usual_spacing(mesh);
    return spacing > 0 ? spacing / 2 : lone_radius;
}

static Float3 *narrowed(List list) {
    Float3 *items = list.count ? memory_zeroed(list.count, sizeof *items) : NULL;
    for (size_t i = 0; i < list.count; i++)
        items[i] = vec3_to_float(((const Vec3 *)list.items)[i]);
    return items;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const Cloud *cloud = input->values;
    if ((float)cloud->radius == 0)
        return true;
    Cage own = {0};
    if (!cloud->source.file)
        own.mesh = (Mesh){.positions = narrowed(points_of(cloud)),
                          .colors = narrowed(cloud->colors),
                          .vertex_count = points_of(cloud).count};
    const Cage *cage =
        cloud->source.file ? mesh_source_at(&cloud->source, input->frame, &own, complaint) : &own;
    if (!cage || !cage->mesh.vertex_count) {
        cage_free(&own);
        return cage != NULL;
    }
    faces_free(&own.faces);
    geometry->kind = GEOMETRY_POINTS;
    geometry->borrowed = cage != &own;
    geometry->mesh = cage->mesh;
    if (cloud->radii.count) {
        geometry->radii = memory_zeroed(cloud->radii.count, sizeof(float));
        for (size_t i = 0; i < cloud->radii.count; i++)
            geometry->radii[i] = (float)((const double *)cloud->radii.items)[i];
    } else if (isnan(cloud->radius)) {
        geometry->radius = points_usual_radius(&geometry->mesh);
    } else {
        geometry->radius = cloud->radius;
    }
    return true;
}

const ShapeType SHAPE_POINTS = {.params = {"points", "A cloud of small balls, from a file or written out",
                                           PARAM_TABLE(Cloud, PARAMS), check},
                                .build = build,
                                .timed = mesh_source_is_timed};
