// Random scenes from the parameter tables. They may be refused, but nothing may crash or give NaN.
// COMBINATIONS=first,count tries other seeds, and prints each scene before it is rendered.
#include "physics/simulator.h"
#include "render/renderer.h"
#include "shot/capture.h"
#include "support/expect.h"
#include "support/invent.h"
#include "support/scratch.h"

#include <stdio.h>
#include <string.h>

enum { ATTEMPTS = 12 };

#define ANCHOR "{'type': 'box', 'name': 'anchor', 'position': [0, -0.5, 0], 'collider': true}"

static const char *write_scene(const char *json) {
    Text text = {0};
    text_add(&text, json);
    for (char *quote = text.bytes; (quote = strchr(quote, '\''));)
        *quote = '"';
    const char *path = scratch_write("scene.json", text.bytes);
    text_free(&text);
    return path;
}

static bool loads(const char *json) {
    Scene scene = {0};
    Report report = {0};
    const bool sound = scene_load(&scene, write_scene(json), NULL, 0, &report);
    report_free(&report);
    scene_free(&scene);
    return sound;
}

// Adds a member that is right by itself, if one turns up.
static void add_member(Inventor *inventor, const ParamFamily *family, const char *key, Text *list) {
    Text trial = {0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        text_clear(&inventor->json);
        invent_member(inventor, family, "");
        text_clear(&trial);
        if (family == &OBJECT_FAMILY)
            text_printf(&trial, "{'objects': [" ANCHOR ", %s]}", inventor->json.bytes);
        else
            text_printf(&trial, "{'objects': [" ANCHOR "], '%s': [%s]}", key, inventor->json.bytes);
        if (loads(trial.bytes)) {
            text_printf(list, "%s, ", inventor->json.bytes);
            break;
        }
    }
    text_free(&trial);
}

static void invent_scene(uint64_t seed, Text *scene) {
    static const char *const INTEGRATORS[] = {"path", "path", "path", "whitted", "preview"};
    Inventor inventor = {{seed}, 0.3};
    text_printf(scene,
                "{'timeline': {'duration': 1}, 'image': {'width': 8, 'height': 6}, 'render': {'spp': 2, "
                "'max_bounces': 4, 'integrator': '%s'},"
                " 'camera': {'position': [3, 3, 9], 'look_at': [0, 0, 0], 'shutter': %g}, 'objects': [" ANCHOR
                ", ",
                INTEGRATORS[seed % COUNT_OF(INTEGRATORS)], seed % 3 ? 0 : 0.5);
    add_member(&inventor, &OBJECT_FAMILY, "objects", scene);
    add_member(&inventor, &OBJECT_FAMILY, "objects", scene);
    text_add(scene, "], 'lights': [{'type': 'sun'}, ");
    add_member(&inventor, &LIGHT_FAMILY, "lights", scene);
    text_add(scene, "], 'simulators': [");
    if (seed % 2)
        add_member(&inventor, &SIMULATOR_FAMILY, "simulators", scene);
    text_add(scene, "]}");
    text_free(&inventor.json);
}

static bool render(Stage *stage, Report *report, const char *json) {
    Capture capture = {0};
    Renderer *renderer = renderer_create(NULL, cpu_best_isa());
    Image image = image_create(8, 6);
    RenderTally tally = {0};
    Error error = {0};
    const bool drawn =
        stage_set_time(stage, scene_time(stage->scene, 1), report) &&
        capture_update(&capture, stage, NULL, report) &&
        renderer_draw(renderer,
                      &(RenderRequest){&capture.snapshot, &stage->root->image, &stage->root->render, 1},
                      &image, &tally, &error);
    bool finite = !tally.dropped_samples;
    for (int i = 0; i < 8 * 6; i++)
        finite &= vec3_is_finite(vec3_from_float(image.pixels[i]));
    image_free(&image);
    renderer_destroy(renderer);
    capture_free(&capture);
    if (!finite || (!drawn && report->kind == ERROR_NONE && error.kind == ERROR_NONE))
        fail_msg("this scene is not finite, or fails without a word: %s", json);
    return drawn;
}

TEST(random_scenes_render_or_say_why_not) {
    const char *range = getenv("COMBINATIONS");
    char *comma = NULL;
    const uint64_t first = range ? strtoul(range, &comma, 10) : 0,
                   count = comma && *comma ? strtoul(comma + 1, NULL, 10) : 60;
    uint64_t rendered = 0;
    for (uint64_t seed = first; seed < first + count; seed++) {
        Text json = {0};
        invent_scene(seed, &json);
        if (range)
            fprintf(stderr, "%llu %s\n", (unsigned long long)seed, json.bytes);
        Scene scene = {0};
        Stage stage = {0};
        Report report = {0};
        rendered += scene_load(&scene, write_scene(json.bytes), NULL, 0, &report) &&
                    stage_open(&stage, &scene, &report) && render(&stage, &report, json.bytes);
        report_free(&report);
        stage_close(&stage);
        scene_free(&scene);
        text_free(&json);
    }
    assert_in_range(rendered, count / 3, count);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_scenes_render_or_say_why_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
