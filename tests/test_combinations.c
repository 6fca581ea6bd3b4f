// Random scenes from the parameter tables. They may be refused, but nothing may crash or give NaN.
// COMBINATIONS=first,count tries other seeds, and prints each scene before it is rendered.
#include "physics/simulator.h"
#include "shade/light.h"
#include "support/expect.h"
#include "support/invent.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <stdio.h>

enum { ATTEMPTS = 12 };

#define ANCHOR "{'type': 'box', 'name': 'anchor', 'position': [0, -0.5, 0], 'collider': true}"

static bool loads(const char *json) {
    Scene scene = {0};
    Report report = {0};
    const bool sound = scene_load(&scene, scratch_write_json("scene.json", json), NULL, 0, &report);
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

static bool renders(const char *json) {
    Studio *studio = studio_try_open(json);
    if (!studio)
        return false;
    Image image;
    const bool drawn = studio_try_render(studio, 1, &image);
    image_free(&image);
    studio_close(studio);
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
        rendered += renders(json.bytes);
        text_free(&json);
    }
    assert_in_range(rendered, count / 3, count);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_scenes_render_or_say_why_not)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
