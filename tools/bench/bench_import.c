// Times the loading of a million triangles beside assimp's, each as a whole process, in CPU seconds.
// First both only read; then both also make normals, as they do unless told.
#include "base/file.h"
#include "geom/mesh.h"
#include "workload.h"

#include <stdio.h>

enum { SIDE = 708, ROUNDS = 3 };
typedef enum { OBJ, TEXT_PLY, BINARY_PLY } Format;

#define ALLOWED_RATIO 0.5

static void add_terrain(Format format, Text *file) {
    const int points = SIDE + 1;
    if (format != OBJ)
        text_printf(
            file,
            "ply\nformat %s 1.0\nelement vertex %d\nproperty float x\nproperty float y\nproperty float z\n"
            "element face %d\nproperty list uchar int vertex_indices\nend_header\n",
            format == TEXT_PLY ? "ascii" : "binary_little_endian", points * points, 2 * SIDE * SIDE);
    for (int i = 0; i < points * points; i++) {
        const int row = i / points;
        const double x = (double)(i % points) / SIDE, z = (double)row / SIDE;
        const Float3 p = vec3_to_float((Vec3){x, 0.05 * scalar_sin(20 * x) * scalar_cos(17 * z), z});
        if (format == BINARY_PLY)
            text_append(file, &p, sizeof p);
        else
            text_printf(file, "%s%f %f %f\n", format == OBJ ? "v " : "", p.x, p.y, p.z);
    }
    for (int i = 0; i < 2 * SIDE * SIDE; i++) {
        const int first = i / 2 / SIDE * points + i / 2 % SIDE + (format == OBJ);
        const int corners[] = {first + i % 2 * (points + 1), first + (i % 2 ? 1 : points),
                               first + (i % 2 ? points : 1)};
        if (format == BINARY_PLY) {
            text_append(file, "\3", 1);
            text_append(file, corners, sizeof corners);
        } else {
            text_printf(file, "%s %d %d %d\n", format == OBJ ? "f" : "3", corners[0], corners[1], corners[2]);
        }
    }
}

// The best of a few runs, or NaN if it fails.
static double time_program(int rounds, const char *const arguments[]) {
    double best = INFINITY;
    for (int round = 0; round < rounds; round++) {
        WorkloadCost cost;
        Error error;
        if (workload_run(arguments, &cost, NULL, &error) != PROCESS_SUCCEEDED) {
            fprintf(stderr, "%s\n", error.message);
            return NAN;
        }
        best = scalar_min(best, cost.cpu_seconds);
    }
    return best;
}

static bool compare(Workspace *workspace, const char *name, bool raw) {
    const char *program = workload_program();
    const char *path = workspace_path(workspace, name), *scene = workspace_path(workspace, "scene.json");
    Text json = {0};
    Error error;
    text_printf(&json, "{\"objects\": [{\"type\": %s, \"name\": \"m\", \"file\": \"%s\"}]}",
                raw ? "\"mesh\", \"smooth\": false" : "\"model\"", name);
    const bool written = file_write(scene, json.bytes, json.length, &error);
    text_free(&json);
    const double ours = time_program(ROUNDS, (const char *const[]){program, "inspect", scene, NULL});
    const double theirs =
        time_program(raw ? ROUNDS : 1,
                     (const char *const[]){"assimp", "info", path, "--silent", raw ? "--raw" : NULL, NULL});
    printf("%-10s %-12s %.3f s, assimp %.3f s, ratio %.2f\n", name, raw ? "read only" : "with normals", ours,
           theirs, ours / theirs);
    return written && !isnan(ours) && !(ours > ALLOWED_RATIO * theirs);
}

int main(void) {
    static const char *const NAMES[] = {"text.obj", "text.ply", "binary.ply"};
    Workspace workspace;
    Error error;
    if (!workspace_open(&workspace, &error))
        return 1;
    bool fast = true;
    for (Format format = OBJ; format <= BINARY_PLY; format++) {
        Text file = {0};
        add_terrain(format, &file);
        fast &= file_write(workspace_path(&workspace, NAMES[format]), file.bytes, file.length, &error);
        text_free(&file);
        fast &= compare(&workspace, NAMES[format], true);
        fast &= compare(&workspace, NAMES[format], false);
    }
    workspace_close(&workspace);
    return !fast;
}
