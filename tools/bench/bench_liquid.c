// Times a second of a dam break with 100,000 particles by each method, on 2 threads. The frames are tiny, so
// the time is that of the simulation, the surface and the surface's BVH.
#include "base/cpu.h"
#include "base/process.h"
#include "workload.h"

#include <stdio.h>
#include <sys/resource.h>

enum { FRAMES = 24 };

#define SCENE                                                                                                \
    "{\"timeline\": {\"duration\": 1.04}, \"image\": {\"width\": 16, \"height\": 9},"                        \
    "\"render\": {\"quality\": \"unbiased\", \"spp\": 1},"                                                   \
    "\"objects\": [{\"type\": \"cylinder\", \"radius\": 0.06, \"position\": [0.9, 0.4, 0.25], "              \
    "\"collider\": true}],"                                                                                  \
    "\"simulators\": [{\"type\": \"liquid\", \"method\": \"%s\", \"spacing\": 0.01,"                         \
    "\"domain\": [[0, 0, 0], [1.4, 1, 0.5]],"                                                                \
    "\"fill\": [{\"type\": \"box\", \"size\": [0.4, 0.5, 0.5], \"position\": [0.2, 0.25, 0.25]}]}]}"

static bool measure(Workspace *workspace, const char *method, double *cpu_so_far, Error *error) {
    const char *scene = workspace_path(workspace, "scene.json"), *program = getenv("ANIMRENDER");
    FILE *file = fopen(scene, "w");
    if (!file)
        return error_running(error, "cannot write %s", scene);
    fprintf(file, SCENE, method);
    fclose(file);
    const char *command[] = {program ? program : "./animrender",
                             scene,
                             "-o",
                             workspace_path(workspace, "%d.png"),
                             "--threads",
                             "2",
                             "--quiet",
                             NULL};
    const double start = cpu_seconds();
    Text output = {0};
    const bool sound = process_run(command, 1200, &output, error) == PROCESS_SUCCEEDED;
    text_free(&output);
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    const double cpu = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                       1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    if (sound)
        printf(
            "100,000 particles, %-4s %6.3f s, %6.3f CPU s a frame (target 1 s), %ld MB at the most so far\n",
            method, (cpu_seconds() - start) / FRAMES, (cpu - *cpu_so_far) / FRAMES, usage.ru_maxrss / 1024);
    *cpu_so_far = cpu;
    return sound;
}

int main(void) {
    Workspace workspace;
    Error error;
    double cpu = 0;
    bool sound = workspace_open(&workspace, &error);
    if (sound) {
        sound = measure(&workspace, "flip", &cpu, &error) && measure(&workspace, "pbf", &cpu, &error);
        workspace_close(&workspace);
    }
    if (!sound)
        puts(error.message);
    return !sound;
}
