// Times whole frames of a million triangles that keep still, move and deform, on one thread.
#include "base/file.h"
#include "render/renderer.h"
#include "shot/capture.h"
#include "workload.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_TIMED = 2, FRAMES = 7 };

#define ALLOWED_RATIO 1.5

typedef struct Trial {
    const char *name;
    double shutter;
    const char *keys; // of the mesh
    Scene scene;
    Stage stage;
    Capture capture;
    double capture_time, draw_time; // the best
    int refits;
} Trial;

static bool write_mesh(const char *path, Error *error) {
    Mesh mesh = workload_knot(2500, 200);
    Text file = {0};
    text_printf(&file,
                "ply\nformat binary_little_endian 1.0\nelement vertex %zu\nproperty float x\nproperty float "
                "y\nproperty float z\n"
                "element face %zu\nproperty list uchar uint vertex_indices\nend_header\n",
                mesh.vertex_count, mesh.triangle_count);
    text_append(&file, mesh.positions, mesh.vertex_count * sizeof(Float3));
    for (size_t i = 0; i < mesh.triangle_count; i++) {
        text_append(&file, "\3", 1);
        text_append(&file, &mesh.triangles[i], sizeof(Triangle));
    }
    const bool written = file_write(path, file.bytes, file.length, error);
    text_free(&file);
    mesh_free(&mesh);
    return written;
}

static bool open_trial(Trial *trial, const char *path, Report *report) {
    Text json = {0};
    Error error;
    text_printf(&json,
                "{\"timeline\": {\"duration\": 1}, \"image\": {\"width\": 320, \"height\": 240}, \"render\": "
                "{\"quality\": \"unbiased\", \"spp\": 16},"
                " \"camera\": {\"position\": [0, 5, 6], \"look_at\": [0, 0, 0], \"shutter\": %g},"
                " \"lights\": [{\"type\": \"sun\", \"angle\": 5}, {\"type\": \"environment\"}],"
                " \"objects\": [{\"type\": \"mesh\", \"file\": \"knot.ply\", \"material\": {\"type\": "
                "\"diffuse\"}%s}]}",
                trial->shutter, trial->keys);
    const bool written = file_write(path, json.bytes, json.length, &error);
    text_free(&json);
    if (!written)
        report_error(report, &error);
    trial->capture_time = trial->draw_time = INFINITY;
    return written && scene_load(&trial->scene, path, NULL, 0, report) &&
           stage_open(&trial->stage, &trial->scene, report);
}

static bool time_frame(Trial *trial, Renderer *renderer, int frame, Report *report) {
    const double start = workload_cpu_seconds();
    if (!stage_pose(&trial->stage, scene_time(&trial->scene, frame), report) ||
        !capture_update(&trial->capture, &trial->stage, NULL, report))
        return false;
    if (frame < FIRST_TIMED)
        return true;
    const double captured = workload_cpu_seconds();
    const SceneRoot *root = trial->stage.root;
    Image image = renderer_create_image(&root->image);
    const bool drawn = renderer_draw(
        renderer, &(RenderRequest){&trial->capture.snapshot, &root->image, &root->render, frame}, &image,
        &(RenderTally){0}, &(Error){0});
    trial->draw_time = scalar_min(trial->draw_time, workload_cpu_seconds() - captured);
    trial->capture_time = scalar_min(trial->capture_time, captured - start);
    const int node = trial->capture.snapshot.appearances.items[0].first_piece;
    trial->refits += figures_get(&trial->capture.figures, node, ACCELERATOR_BVH, NULL)->refitted;
    image_free(&image);
    return drawn;
}

// The trials take turns, so that all meet the same disturbances.
static bool run(Trial *trials, size_t count, const char *path, Isa isa) {
    Renderer *renderer = renderer_create(NULL, isa);
    bool sound = true;
    for (int frame = -1; frame < FRAMES && sound; frame++) {
        for (Trial *trial = trials; trial < trials + count && sound; trial++) {
            Report report = {0};
            Text printed = {0};
            sound =
                frame < 0 ? open_trial(trial, path, &report) : time_frame(trial, renderer, frame, &report);
            report_print(&report, &trial->scene.document, &printed);
            fputs(text_string(&printed), stderr);
            text_free(&printed);
            report_free(&report);
        }
    }
    renderer_destroy(renderer);
    return sound;
}

#define TWIST ", \"deformers\": [{\"type\": \"twist\", \"angle\": \"=40 * t\", \"resolution\": 0}]"

int main(void) {
    static Trial trials[] = {
        {"still", 0, ""},
        {"moving, blurred", 0.5,
         ", \"position\": [\"=3 * t - 0.5\", 0, 0], \"rotation\": [0, \"=180 * t\", 0]"},
        {"deforming", 0, TWIST},
        {"deforming, blurred", 0.5, TWIST},
    };
    Workspace workspace;
    Isa isa = ISA_BASELINE;
    Error error;
    const bool opened = cpu_choose_isa(&isa, &error) && workspace_open(&workspace, &error);
    const bool ready = opened && write_mesh(workspace_path(&workspace, "knot.ply"), &error);
    if (!ready)
        fprintf(stderr, "%s\n", error.message);
    const bool sound = ready && run(trials, COUNT_OF(trials), workspace_path(&workspace, "scene.json"), isa);
    if (opened)
        workspace_close(&workspace);
    if (!sound)
        return 1;

    printf("1000000 triangles, 320 x 240 at 16 samples, one thread, %s, best of %d frames\n",
           cpu_isa_name(isa), FRAMES - FIRST_TIMED);
    const double still = trials[0].capture_time + trials[0].draw_time;
    for (const Trial *trial = trials; trial < trials + COUNT_OF(trials); trial++)
        printf("%-19s %.3f s to prepare, %.3f s to draw   %.2f times the still   %d frames refitted\n",
               trial->name, trial->capture_time, trial->draw_time,
               (trial->capture_time + trial->draw_time) / still, trial->refits);
    return trials[1].capture_time + trials[1].draw_time > ALLOWED_RATIO * still || !trials[2].refits ||
           !trials[3].refits;
}
