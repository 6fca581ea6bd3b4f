#include "geom/exact/form.h"
#include "geom/exact/shapes.h"
#include "geom/exact/turning.h"

typedef struct Disk {
    double radius, inner_radius;
} Disk;

static void solve(const void *data, const Line *line, Roots *roots) {
    const Disk *disk = data;
    const double t = -line->origin.y / line->direction.y;
    const Vec3 at = line_at(line, t);
    const double square = at.x * at.x + at.z * at.z;
    if (square <= 1 && square >= disk->inner_radius * disk->inner_radius)
        roots->items[roots->count++] = (Root){t, line->direction.y < 0, FACE_TOP};
}

static double support(const void *data, Vec3 direction) {
    (void)data;
    return sqrt(direction.x * direction.x + direction.z * direction.z);
}

static Mesh mesh(const void *data, Vec3 scale, double tolerance) {
    Stations profile = {0};
    turning_add_cap(&profile, 1, ((const Disk *)data)->inner_radius, 0);
    return turning_mesh(profile, turning_circle(turning_sides(scale.x, tolerance)), scale);
}

static const Form DISK = {solve, NULL, support, mesh, sizeof(Disk), .open = true};

static const Param PARAMS[] = {
    {PARAM(Disk, radius, NUMBER, "1", "Distance from the centre to the rim"), NOT_NEGATIVE, .unit = "m"},
    {PARAM(Disk, inner_radius, NUMBER, "0",
           "Of a hole in the middle; nothing is left once it reaches radius"),
     NOT_NEGATIVE, .unit = "m"},
};

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Disk *disk = input->values;
    return disk->inner_radius >= disk->radius ||
           form_build(&DISK, &(Disk){1, disk->inner_radius / disk->radius}, vec3_all(disk->radius), geometry);
}

const ShapeType SHAPE_DISK = {
    .params = {"disk", "A flat disk or ring in y = 0, facing +Y", PARAM_TABLE(Disk, PARAMS)}, .build = build};
