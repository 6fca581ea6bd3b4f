// Times a simulated second of particles, boids and gravitating points through `inspect`, on 2 threads, each
// at two sizes ten times apart.
#include "workload.h"

#include <stdio.h>

#define COLLIDERS                                                                                            \
    "{\"type\": \"plane\", \"collider\": {\"restitution\": 0.7}},"                                           \
    "{\"type\": \"sphere\", \"position\": [-1.5, 1, 0], \"collider\": {\"restitution\": 0.7}},"              \
    "{\"type\": \"box\", \"size\": 1.5, \"position\": [1.5, 1, 0], \"rotation\": [20, 30, 0], "              \
    "\"collider\": true},"                                                                                   \
    "{\"type\": \"torus\", \"major_radius\": 0.8, \"minor_radius\": 0.2, \"position\": [0, 0.8, 2], "        \
    "\"collider\": true}"

typedef struct Case {
    const char *name, *before_count, *after_count;
    int count, seconds;
    double allowed_seconds, allowed_megabytes; // 0: no target
} Case;

// In order of memory, since the system reports only the largest child so far.
static const Case CASES[] = {
    {"boids", "{\"type\": \"flock\", \"position\": [-8, 8, 0], \"target\": [0, 3, 0], \"count\": ", "}",
     10000, 5, 1, 0},
    {"gravitating points",
     "{\"type\": \"particles\", \"emitter\": {\"type\": \"sphere\", \"position\": [0, 9, 0]}, \"emit_from\": "
     "\"volume\", \"gravity\": 0,"
     "\"mass\": 1e-5, \"forces\": [{\"type\": \"gravitation\"}], \"bursts\": [{\"count\": ",
     "}]}", 5000, 1, 0, 0},
    {"bouncing particles",
     "{\"type\": \"particles\", \"emitter\": {\"type\": \"quad\", \"size\": 8, \"position\": [0, 3, 0]}, "
     "\"velocity\": [0, -2, 0],"
     "\"spread\": 30, \"vary\": {\"speed\": 1}, \"life\": 9, \"radius\": 0.005, \"restitution\": 0.7, "
     "\"bursts\": [{\"count\": ",
     "}]}", 1000000, 2, 5, 200},
};

// Returns the CPU seconds for each simulated second, or NaN.
static double measure(const Case *one, int count, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        return NAN;
    fprintf(file,
            "{\"timeline\": {\"duration\": %d.04}, \"objects\": [" COLLIDERS "], \"simulators\": [%s%d%s]}",
            one->seconds, one->before_count, count, one->after_count);
    fclose(file);
    WorkloadCost cost;
    Error error;
    if (workload_run((const char *[]){workload_program(), "inspect", path, "--threads", "2", NULL}, &cost,
                     NULL, &error) != PROCESS_SUCCEEDED) {
        puts(error.message);
        return NAN;
    }
    const double cpu = cost.cpu_seconds / one->seconds;
    printf("%8d %-19s %6.3f s, %6.3f CPU s a simulated second", count, one->name, cost.seconds / one->seconds,
           cpu);
    if (count == one->count && one->allowed_megabytes > 0)
        printf(", %.0f MB (target %g)", cost.megabytes, one->allowed_megabytes);
    if (count == one->count && one->allowed_seconds > 0)
        printf(" (target %g s)", one->allowed_seconds);
    puts("");
    return cpu;
}

int main(void) {
    Workspace workspace;
    Error error;
    if (!workspace_open(&workspace, &error)) {
        puts(error.message);
        return 1;
    }
    const char *path = workspace_path(&workspace, "scene.json");
    bool sound = true;
    for (const Case *one = CASES; sound && one < CASES + COUNT_OF(CASES); one++) {
        const double few = measure(one, one->count / 10, path), many = measure(one, one->count, path);
        printf("         ten times as many cost %.1f times as much\n", many / few);
        sound = !isnan(many / few);
    }
    workspace_close(&workspace);
    return !sound;
}
