#include "workload.h"

#include "base/cpu.h"
#include "base/file.h"

#include <string.h>
#include <sys/resource.h>
#include <time.h>

static Vec3 spine(double angle) {
    double reach = 2 + scalar_cos(3 * angle);
    return (Vec3){reach * scalar_cos(2 * angle), scalar_sin(3 * angle), reach * scalar_sin(2 * angle)};
}

Mesh workload_knot(uint32_t along, uint32_t around) {
    Mesh mesh = {.vertex_count = (size_t)along * around, .triangle_count = 2 * (size_t)along * around};
    mesh.positions = memory_zeroed(mesh.vertex_count, sizeof *mesh.positions);
    mesh.triangles = memory_zeroed(mesh.triangle_count, sizeof *mesh.triangles);
    for (uint32_t i = 0; i < along; i++) {
        double u = 2 * PI * i / along;
        Vec3 center = spine(u), tangent = vec3_normalize(vec3_sub(spine(u + 1e-4), center));
        Vec3 side = vec3_normalize(vec3_cross(tangent, (Vec3){0, 1, 0})), up = vec3_cross(tangent, side);
        for (uint32_t k = 0; k < around; k++) {
            double v = 2 * PI * k / around, radius = 0.5 + 0.06 * scalar_sin(80 * u) * scalar_sin(6 * v);
            Vec3 outward = vec3_add_scaled(vec3_scale(side, scalar_cos(v)), up, scalar_sin(v));
            uint32_t here = i * around + k, beside = i * around + (k + 1) % around;
            uint32_t ahead = (here + around) % mesh.vertex_count,
                     across = (beside + around) % mesh.vertex_count;
            mesh.positions[here] = vec3_to_float(vec3_add_scaled(center, outward, radius));
            mesh.triangles[2 * here] = (Triangle){{here, beside, across}};
            mesh.triangles[2 * here + 1] = (Triangle){{here, across, ahead}};
        }
    }
    return mesh;
}

bool workload_load(Scene *scene, const char *json, Report *report) {
    Workspace workspace;
    Error error;
    bool written = workspace_open(&workspace, &error), loaded = false;
    if (written) {
        const char *path = workspace_path(&workspace, "scene.json");
        written = file_write(path, json, strlen(json), &error);
        loaded = written && scene_load(scene, path, NULL, 0, report);
        workspace_close(&workspace);
    }
    if (!written)
        report_error(report, &error);
    return loaded;
}

double workload_cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

const char *workload_program(void) {
    const char *program = getenv("ANIMRENDER");
    return program ? program : "./animrender";
}

static WorkloadCost children_so_far(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (WorkloadCost){cpu_seconds(),
                          (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                              (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6,
                          (double)usage.ru_maxrss / 1024};
}

ProcessEnd workload_run(const char *const arguments[], WorkloadCost *cost, Text *output, Error *error) {
    Text unwanted = {0};
    const WorkloadCost before = children_so_far();
    const ProcessEnd end = process_run(arguments, 0, output ? output : &unwanted, error);
    *cost = children_so_far();
    cost->seconds -= before.seconds, cost->cpu_seconds -= before.cpu_seconds;
    text_free(&unwanted);
    return end;
}
