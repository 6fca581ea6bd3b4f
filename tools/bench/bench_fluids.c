// Times liquid and smoke on 2 threads, and then the same cases in Mantaflow if Blender is installed.
//
// The liquid is a dam break of 100,000 particles. Its frames are tiny, so the time is that of the simulation,
// the surface and the surface's BVH. The smoke has 128 cells a side and goes through `inspect`: a plume that
// rises round a ball, and the worst case, in which smoke fills the whole grid.
#include "base/file.h"
#include "workload.h"

#include <stdio.h>
#include <string.h>

#define DAM(method)                                                                                          \
    "{\"image\": {\"width\": 16, \"height\": 9}, \"render\": {\"quality\": \"unbiased\", \"spp\": 1},"       \
    "\"timeline\": {\"duration\": 4},"                                                                       \
    "\"objects\": [{\"type\": \"cylinder\", \"radius\": 0.06, \"position\": [0.9, 0.4, 0.25], "              \
    "\"collider\": true}],"                                                                                  \
    "\"simulators\": [{\"type\": \"liquid\", \"method\": \"" method "\", \"spacing\": 0.01,"                 \
    "\"domain\": [[0, 0, 0], [1.4, 1, 0.5]],"                                                                \
    "\"fill\": [{\"type\": \"box\", \"size\": [0.4, 0.5, 0.5], \"position\": [0.2, 0.25, 0.25]}]}]}"

#define SMOKE(keys)                                                                                          \
    "{\"timeline\": {\"duration\": 4}, \"objects\": [{\"type\": \"sphere\", \"radius\": 0.22, "              \
    "\"position\": [0, 1, 0], \"collider\": true}], \"simulators\": [{\"type\": \"smoke\", "                 \
    "\"preset\": \"plume\", \"domain\": [[-1.28, 0, -1.28], [1.28, 2.56, 1.28]], \"spacing\": 0.02" keys     \
    "}]}"

typedef struct Case {
    const char *name, *scene;
    const char *peer; // its name in mantaflow.py
    int frames;
    bool drawn;
    double allowed_seconds;
} Case;

// In order of memory.
static const Case CASES[] = {
    {"128^3 smoke, plume", SMOKE(""), "plume", 72, false, 1.5},
    {"100,000 particles, flip", DAM("flip"), "liquid", 24, true, 1},
    {"100,000 particles, pbf", DAM("pbf"), "liquid", 24, true, 1},
    {"128^3 smoke, full grid",
     SMOKE(", \"velocity\": [0, 2, 0], \"sources\": [{\"emitter\": {\"type\": \"box\", \"size\": 6}, "
           "\"smoke\": \"=t < 0.03\", \"temperature\": 293}]"),
     "full", 12, false, 1.5},
};

static bool measure(Workspace *workspace, const Case *one, WorkloadCost *cost, Error *error) {
    const char *scene = workspace_path(workspace, "scene.json"), *program = workload_program();
    char frames[32];
    snprintf(frames, sizeof frames, "1-%d", one->frames);
    const char *render[] = {program,     scene, "--frames", frames,
                            "--threads", "2",   "-o",       workspace_path(workspace, "%d.png"),
                            NULL},
               *inspect[] = {program, "inspect", scene, "--frames", frames, "--threads", "2", NULL};
    if (!file_write(scene, one->scene, strlen(one->scene), error) ||
        workload_run(one->drawn ? render : inspect, cost, NULL, error) != PROCESS_SUCCEEDED)
        return false;
    printf("%-24s %6.3f s, %6.3f CPU s a frame (target %g s), at most %.0f MB\n", one->name,
           cost->seconds / one->frames, cost->cpu_seconds / one->frames, one->allowed_seconds,
           cost->megabytes);
    return true;
}

// Of the bake alone, without Blender's start.
static ProcessEnd bake(const Case *one, WorkloadCost *cost, Error *error) {
    char frames[32];
    snprintf(frames, sizeof frames, "%d", one->frames);
    Text output = {0};
    ProcessEnd end =
        workload_run((const char *[]){"blender", "-b", "-t", "2", "--python-exit-code", "1", "-P",
                                      "tools/bench/mantaflow.py", "--", one->peer, frames, NULL},
                     cost, &output, error);
    const char *label = "baked in ",
               *found = end == PROCESS_SUCCEEDED && output.length ? strstr(output.bytes, label) : NULL;
    if (found) {
        char *rest;
        cost->seconds = strtod(found + strlen(label), &rest);
        cost->cpu_seconds = strtod(rest, NULL);
    } else if (end == PROCESS_SUCCEEDED) {
        (void)error_running(error, "Blender baked nothing");
        end = PROCESS_FAILED;
    }
    text_free(&output);
    return end;
}

static bool race(const WorkloadCost *ours, Error *error) {
    WorkloadCost peer;
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Case *one = &CASES[i];
        const ProcessEnd end =
            i && !strcmp(one->peer, one[-1].peer) ? PROCESS_SUCCEEDED : bake(one, &peer, error);
        if (end == PROCESS_MISSING)
            puts("Install blender to compare with Mantaflow.");
        if (end != PROCESS_SUCCEEDED)
            return end == PROCESS_MISSING;
        printf("%-24s %6.3f s, %6.3f CPU s in Mantaflow: our speed is %.2f and %.2f of its\n", one->name,
               peer.seconds / one->frames, peer.cpu_seconds / one->frames, peer.seconds / ours[i].seconds,
               peer.cpu_seconds / ours[i].cpu_seconds);
    }
    return true;
}

int main(void) {
    Workspace workspace;
    Error error;
    WorkloadCost costs[COUNT_OF(CASES)];
    bool sound = workspace_open(&workspace, &error);
    if (sound) {
        for (size_t i = 0; sound && i < COUNT_OF(CASES); i++)
            sound = measure(&workspace, &CASES[i], &costs[i], &error);
        workspace_close(&workspace);
    }
    if (sound && race(costs, &error))
        return 0;
    puts(error.message);
    return 1;
}
