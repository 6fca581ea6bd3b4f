// Times each kind of deformer on a mesh of a million triangles, on one thread.
#include "shot/stage.h"
#include "workload.h"

#include <stdio.h>

enum { FRAMES = 5 };

static const char SCENE[] =
    "{\"timeline\": {}, \"camera\": {\"position\": [0, 0, 9], \"look_at\": [0, 0, 0]}, \"objects\": ["
    "{\"type\": \"box\", \"size\": [0.7, 2, 0.7], \"deformers\": [{%s, \"resolution\": 512}]},"
    "{\"type\": \"skeleton\", \"name\": \"bones\", \"radius\": 0, \"joints\": [{\"name\": \"a\", \"offset\": "
    "[0, -1, 0]},"
    "{\"name\": \"b\", \"parent\": \"a\", \"offset\": [0, 1, 0], \"value\": \"=90 * t\"},"
    "{\"name\": \"c\", \"parent\": \"b\", \"offset\": [0, 1, 0]}]}]}";

static const char *const CASES[][2] = {
    {"bend", "\"type\": \"bend\", \"angle\": \"=9 + t\""},
    {"twist", "\"type\": \"twist\", \"angle\": \"=9 + t\""},
    {"ffd", "\"type\": \"ffd\", \"offsets\": [{\"index\": [1, 1, 2], \"value\": [\"=t\", 0, 0]}]"},
    {"noise", "\"type\": \"noise\", \"offset\": [\"=t\", 0, 0]"},
    {"morph", "\"type\": \"morph\", \"amount\": \"=t\", \"targets\": [{\"shape\": {\"type\": \"sphere\"}}]"},
    {"skin, linear", "\"type\": \"skin\", \"skeleton\": \"bones\""},
    {"skin, dual quaternions",
     "\"type\": \"skin\", \"skeleton\": \"bones\", \"method\": \"dual_quaternion\""},
    {"displace", "\"type\": \"displace\", \"height\": \"=t\", \"texture\": {\"type\": \"checker\"}"},
};

static bool time_case(const char *name, const char *json) {
    Scene scene = {0};
    Stage stage = {0};
    Report report = {0};
    double start = workload_cpu_seconds(), best = INFINITY;
    bool sound = workload_load(&scene, json, &report) && stage_open(&stage, &scene, &report) &&
                 stage_set_time(&stage, 0, &report);
    const double first = workload_cpu_seconds() - start;
    for (int frame = 1; sound && frame <= FRAMES; frame++) {
        start = workload_cpu_seconds();
        sound = stage_set_time(&stage, scene_time(&scene, frame), &report);
        best = scalar_min(best, workload_cpu_seconds() - start);
    }
    if (sound)
        printf("%-24s %zu triangles: first frame %4.0f ms, later ones %3.0f ms\n", name,
               stage_shape(&stage, 0)->geometry.mesh.triangle_count, 1000 * first, 1000 * best);
    else
        printf("%s: the scene has a mistake\n", name);
    stage_close(&stage);
    scene_free(&scene);
    report_free(&report);
    return sound;
}

int main(void) {
    bool sound = true;
    for (size_t i = 0; sound && i < COUNT_OF(CASES); i++) {
        Text json = {0};
        text_printf(&json, SCENE, CASES[i][1]);
        sound = time_case(CASES[i][0], json.bytes);
        text_free(&json);
    }
    return !sound;
}
