// Times smoke on a grid of 128 cells a side through `inspect`, on 2 threads: a plume that rises round a ball,
// and the worst case, in which smoke fills the whole grid.
#include "base/cpu.h"
#include "base/process.h"
#include "workload.h"

#include <stdio.h>
#include <sys/resource.h>

typedef struct Case {
    const char *name, *keys;
    int frames;
} Case;

// In order of memory, since the system reports only the largest child so far.
static const Case CASES[] = {
    {"plume", "", 72},
    {"full grid",
     ", \"velocity\": [0, 2, 0], \"sources\": [{\"emitter\": {\"type\": \"box\", \"size\": 6}, "
     "\"smoke\": \"=t < 0.03\", \"temperature\": 293}]",
     12},
};

static double children_seconds(double *megabytes) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    *megabytes = (double)usage.ru_maxrss / 1024;
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

static bool measure(const Case *one, const char *path) {
    FILE *file = fopen(path, "w");
    if (!file)
        return false;
    fprintf(
        file,
        "{\"timeline\": {\"duration\": 4}, \"objects\": [{\"type\": \"sphere\", \"radius\": 0.22, "
        "\"position\": [0, 1, 0], \"collider\": true}], \"simulators\": [{\"type\": \"smoke\", "
        "\"preset\": \"plume\", \"domain\": [[-1.28, 0, -1.28], [1.28, 2.56, 1.28]], \"spacing\": 0.02%s}]}",
        one->keys);
    fclose(file);
    const char *program = getenv("ANIMRENDER");
    char frames[32];
    snprintf(frames, sizeof frames, "1-%d", one->frames);
    double megabytes;
    const double wall_before = cpu_seconds(), cpu_before = children_seconds(&megabytes);
    Text output = {0};
    Error error;
    const ProcessEnd end = process_run((const char *[]){program ? program : "./animrender", "inspect", path,
                                                        "--frames", frames, "--threads", "2", NULL},
                                       600, &output, &error);
    text_free(&output);
    if (end != PROCESS_SUCCEEDED) {
        puts(error.message);
        return false;
    }
    const double cpu = children_seconds(&megabytes) - cpu_before;
    printf("128^3 smoke, %-9s %6.3f s, %6.3f CPU s a frame over %d frames, %.0f MB (targets 1.5 s, 300 MB)\n",
           one->name, (cpu_seconds() - wall_before) / one->frames, cpu / one->frames, one->frames, megabytes);
    return true;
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
    for (const Case *one = CASES; sound && one < CASES + COUNT_OF(CASES); one++)
        sound = measure(one, path);
    workspace_close(&workspace);
    return !sound;
}
