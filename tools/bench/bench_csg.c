// Times the first hit and its description on each exact shape, and on plates with few and with many holes.
#include "geom/exact/csg.h"
#include "geom/exact/shapes.h"
#include "math/random.h"
#include "workload.h"

#include <stdio.h>

enum { RAYS = 100000, ROUNDS = 5, FEW_HOLES = 10, MANY_HOLES = 1000 };

#define ALLOWED_RATIO 3.0

// From all sides, at points within `target`.
static Line *aim_at(Bounds target) {
    Line *lines = memory_zeroed(RAYS, sizeof *lines);
    Random random = {1};
    for (Line *line = lines; line < lines + RAYS; line++) {
        Vec3 offset = vec3_mul(random_in_cube(&random, 0.5), bounds_size(target));
        line->direction = random_direction(&random);
        line->origin = vec3_add_scaled(vec3_add(bounds_center(target), offset), line->direction, -5);
    }
    return lines;
}

// Nanoseconds for each ray.
static double time_rays(const Solid *solid, const Line *lines) {
    const double start = workload_cpu_seconds();
    for (const Line *line = lines; line < lines + RAYS; line++) {
        Crossing first;
        SurfacePoint point = {.color = {1, 1, 1}};
        if (solid->type->cross(solid->data, line, 0, INFINITY, &first, 1))
            solid->type->describe(solid->data, line, &first, &point);
    }
    return (workload_cpu_seconds() - start) * 1e9 / RAYS;
}

// The values are the fields of the shape's parameters, in order.
static Geometry make(const ShapeType *type, const double *values) {
    Geometry geometry = {0};
    Complaint complaint;
    type->build(&(ShapeInput){values, INFINITY}, &geometry, &complaint);
    return geometry;
}

static void time_shape(const char *name, const ShapeType *type, const double *values) {
    Geometry geometry = make(type, values);
    Line *lines = aim_at(geometry.solid.bounds);
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++)
        best = scalar_min(best, time_rays(&geometry.solid, lines));
    printf("%-24s %5.0f ns a ray\n", name, best);
    free(lines);
    geometry_free(&geometry);
}

static Geometry combine(CsgOperation operation, const Operand *operands, size_t count) {
    Geometry geometry = {0};
    Complaint complaint;
    csg_build(operation, &(ShapeInput){NULL, INFINITY, operands, count, count}, &geometry, &complaint);
    return geometry;
}

// The holes take the same share of the plate, however many they are. `holes` receives the nested union.
static Geometry drill(const Geometry *plate, const Geometry *rod, int count, Geometry *holes) {
    Operand *operands = memory_zeroed((size_t)count + 1, sizeof *operands);
    const int columns = count == FEW_HOLES ? 5 : 40, rows = count / columns;
    const double radius = 0.55 / sqrt(count);
    operands[0] = (Operand){plate, affine_identity()};
    for (int i = 0; i < count; i++) {
        const int column = i % columns, row = i / columns;
        const Vec3 at = {(2.0 * column + 1) / columns - 1, 0, (2.0 * row + 1) / rows - 1};
        operands[i + 1] =
            (Operand){rod, affine_place(at, vec3_all(0), (Vec3){radius, 1, radius}, vec3_all(0)), i + 1};
    }
    if (holes) {
        *holes = combine(CSG_UNION, operands + 1, (size_t)count);
        operands[1] = (Operand){holes, affine_identity(), 1};
    }
    Geometry drilled = combine(CSG_DIFFERENCE, operands, holes ? 2 : (size_t)count + 1);
    free(operands);
    return drilled;
}

static bool compare_plates(bool nested) {
    Geometry plate = make(&SHAPE_BOX, (double[]){2, 0.1, 2}),
             rod = make(&SHAPE_CYLINDER, (double[4]){1, 0.3});
    Geometry holes[2] = {0}, drilled[2];
    double best[2] = {INFINITY, INFINITY};
    for (int i = 0; i < 2; i++)
        drilled[i] = drill(&plate, &rod, i ? MANY_HOLES : FEW_HOLES, nested ? &holes[i] : NULL);
    Line *lines = aim_at(drilled[0].solid.bounds);
    for (int round = 0; round < 2 * ROUNDS; round++)
        best[round % 2] = scalar_min(best[round % 2], time_rays(&drilled[round % 2].solid, lines));
    printf("%-24s %5.0f ns a ray with %d holes, %.0f with %d   ratio %.2f\n",
           nested ? "plate less a union" : "plate less each hole", best[0], FEW_HOLES, best[1], MANY_HOLES,
           best[1] / best[0]);
    free(lines);
    for (int i = 0; i < 2; i++) {
        geometry_free(&drilled[i]);
        geometry_free(&holes[i]);
    }
    geometry_free(&plate);
    geometry_free(&rod);
    return best[1] <= ALLOWED_RATIO * best[0];
}

int main(void) {
    time_shape("ellipsoid", &SHAPE_ELLIPSOID, (double[]){1, 0.5, 0.75});
    time_shape("cylinder", &SHAPE_CYLINDER, (double[4]){1, 2});
    time_shape("capsule", &SHAPE_CAPSULE, (double[]){0.5, 2});
    time_shape("torus", &SHAPE_TORUS, (double[]){1, 0.25});
    time_shape("superellipsoid 0.4, 0.4", &SHAPE_SUPERELLIPSOID, (double[]){1, 1, 1, 0.4, 0.4});
    time_shape("superellipsoid 2.5, 1", &SHAPE_SUPERELLIPSOID, (double[]){1, 1, 1, 2.5, 1});
    bool scales = compare_plates(false);
    scales &= compare_plates(true);
    return !scales;
}
