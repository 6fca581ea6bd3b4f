// No key is accepted and then ignored: for each there is a setting of the others in which two of its values
// differ in the picture or in what `inspect` prints.
#include "anim/deformer.h"
#include "base/hash.h"
#include "physics/simulator.h"
#include "render/renderer.h"
#include "shot/capture.h"
#include "shot/inspect.h"
#include "support/expect.h"
#include "support/invent.h"
#include "support/scratch.h"

#include <string.h>

enum { ATTEMPTS = 24, WIDTH = 16, HEIGHT = 12, FRAME = 5 };

#define ANCHOR                                                                                               \
    "{'type': 'box', 'name': 'anchor', 'size': [3, 1, 3], 'position': [0, -0.8, 0], 'collider': true}"
#define VIEW "'camera': {'position': [2, 2, 4], 'look_at': [0, 0, 0]}, "

// What goes before and after a member of the family.
typedef struct Setting {
    const ParamFamily *family;
    const char *before, *after;
} Setting;

static uint64_t hash_frame(Stage *stage, Report *report) {
    Capture capture = {0};
    Renderer *renderer = renderer_create(NULL, cpu_best_isa());
    Image image = image_create(WIDTH, HEIGHT);
    Text line = {0};
    uint64_t hash = 0;
    if (stage_set_time(stage, scene_time(stage->scene, FRAME), report)) {
        inspect_frame(stage, FRAME, true, &line);
        if (capture_update(&capture, stage, NULL, report) &&
            renderer_draw(renderer,
                          &(RenderRequest){&capture.snapshot, &stage->root->image, &stage->root->render},
                          &image, &(RenderTally){0}, &(Error){0}))
            hash = hash_combine(hash_bytes(line.bytes, line.length),
                                hash_bytes(image.pixels, sizeof(Float3[WIDTH * HEIGHT])));
    }
    text_free(&line);
    image_free(&image);
    renderer_destroy(renderer);
    capture_free(&capture);
    return hash;
}

// 0 if the scene is refused.
static uint64_t outcome(const Setting *setting, const ParamType *type, const char *keys) {
    Text json = {0};
    text_printf(&json,
                "{'timeline': {'duration': 1}, 'image': {'width': %d, 'height': %d}, 'render': {'quality': "
                "'unbiased', 'spp': 1, 'max_bounces': 3}, %s{'type': '%s', %s}%s}",
                WIDTH, HEIGHT, setting->before, type->name, keys, setting->after);
    for (char *quote = json.bytes; (quote = strchr(quote, '\''));)
        *quote = '"';
    Scene scene = {0};
    Stage stage = {0};
    Report report = {0};
    const bool sound = scene_load(&scene, scratch_write("scene.json", json.bytes), NULL, 0, &report) &&
                       stage_open(&stage, &scene, &report);
    const uint64_t hash = sound ? hash_frame(&stage, &report) : 0;
    report_free(&report);
    stage_close(&stage);
    scene_free(&scene);
    text_free(&json);
    return hash;
}

// Other keys that a type, or one of its keys, needs before it can matter.
static const char *const CONTEXTS[][2] = {
    {"sweep.smooth", "'profile': {'type': 'star'}, "},
    {"text.line_spacing", "'text': 'a\\nb', "},
    {"text.bevel", "'size': 60, 'depth': 9, "},
    {"terrain.roughness", "'resolution': 65, 'size': 3, "},
    {"voxels.", "'size': 2, 'resolution': 16, "},
    {"lsystem.angle", "'axiom': 'F+F', "},
    {"lsystem.step", "'axiom': 'F+F', "},
    {"ffd.", "'offsets': [{'index': [0, 1, 1], 'value': [1, 1, 0]}], "},
    {"wood.", "'size': 1, "},
    {"repeller.", "'position': [0.3, 0.1, 0.01], "},
    {"particles.", "'rate': 60, 'radius': 0.3, 'speed': 6, 'spread': 180, "},
    {"hair.", "'count': 150, 'radius': 0.03, 'guides': 8, "},
    {"liquid.", "'fill': [{'type': 'box', 'position': [0, 0.3, 0]}], 'spacing': 0.2, "},
    {"rope.restitution", "'velocity': [0, -6, 0], "},
    {"smoke.spacing", "'domain': [[-1, 0, -1], [1, 2, 1]], "},
    {"smoke.",
     "'spacing': 0.25, 'domain': [[-1, 0, -1], [1, 2, 1]], 'fuel': 1, 'temperature': 900, 'reach': 0.5, "},
    {"springs.", "'masses': [{'position': [0, 1, 0]}, {'position': [1, 0, 1]}], 'springs': [{'ends': [0, 1], "
                 "'length': 0.5}], "},
};

static const char *context_of(const char *name, const Param *param) {
    for (size_t i = 0; i < COUNT_OF(CONTEXTS); i++) {
        const char *found = strstr(CONTEXTS[i][1], param->name);
        if (strncmp(name, CONTEXTS[i][0], strlen(CONTEXTS[i][0])) == 0 &&
            !(found && found[-1] == '\'' && found[strlen(param->name)] == '\''))
            return CONTEXTS[i][1];
    }
    return "";
}

typedef enum { KEY_UNTRIED, KEY_IGNORED, KEY_USED } Verdict;

static Verdict try_key(const Setting *setting, const ParamType *type, const Param *param,
                       const char *context) {
    Verdict verdict = KEY_UNTRIED;
    for (int attempt = 0; attempt < ATTEMPTS && verdict != KEY_USED; attempt++) {
        Inventor inventor = {{hash_bytes(param->name, strlen(param->name)) + (uint64_t)attempt},
                             attempt % 4 * 0.25,
                             .plain = true,
                             .depth = 1,
                             .given = context};
        text_add(&inventor.json, context);
        invent_keys(&inventor, type, param);
        const size_t shared = inventor.json.length;
        uint64_t hashes[2] = {0, 0};
        Text first = {0};
        for (int i = 0; i < 2 && (!i || hashes[0]); i++) {
            inventor.json.length = shared;
            text_printf(&inventor.json, "'%s': ", param->name);
            invent_value(&inventor, param);
            if (strcmp(text_string(&first), inventor.json.bytes) != 0)
                hashes[i] = outcome(setting, type, inventor.json.bytes);
            text_add(&first, inventor.json.bytes);
        }
        if (hashes[1])
            verdict = hashes[0] == hashes[1] ? KEY_IGNORED : KEY_USED;
        text_free(&first);
        text_free(&inventor.json);
    }
    return verdict;
}

// These matter only with a file, with many elements, or in a longer shot.
static const char NEEDS_MORE[] =
    " bezier_surface.degree voxels.cutaway voxels.colors ffd.falloff environment.rotation "
    "gravitation.opening charge.opening"
    " particles.inherit particles.charge particles.children particles.spin springs.tolerance "
    "springs.restitution rope.self_collision hair.self_collision"
    " grass.friction grass.self_collision cloth.self_collision soft_body.pins soft_body.self_collision "
    "hair.facing liquid.spacing liquid.inflows liquid.drains ";

// The sanitizers get a sample, as they are ten times slower.
#ifdef __SANITIZE_ADDRESS__
enum { EVERY = 9 };
#else
enum { EVERY = 1 };
#endif

static void examine(const Setting *setting) {
    Text ignored = {0}, name = {0};
    int used = 0, turn = 0;
    for (const ParamType *const *type = setting->family->types; *type; type++) {
        for (const Param *param = (*type)->params; param != (*type)->params + (*type)->count; param++) {
            text_clear(&name);
            text_printf(&name, " %s.%s ", (*type)->name, param->name);
            const Verdict verdict =
                turn++ % EVERY == 0 && invent_can(param) && !strstr(NEEDS_MORE, name.bytes)
                    ? try_key(setting, *type, param, context_of(name.bytes + 1, param))
                    : KEY_UNTRIED;
            used += verdict == KEY_USED;
            if (verdict == KEY_IGNORED)
                text_add(&ignored, name.bytes);
        }
    }
    assert_string_equal(text_string(&ignored), "");
    assert_in_range(used, 1 + 5 / EVERY, 10000);
    text_free(&ignored);
    text_free(&name);
}

TEST(of_shapes) {
    examine(&(Setting){&OBJECT_FAMILY,
                       VIEW "'objects': [" ANCHOR ", {'type': 'group', 'name': 'it', 'children': [", "]}]"});
}

TEST(of_deformers) {
    examine(&(Setting){
        &DEFORMER_FAMILY,
        VIEW "'objects': [" ANCHOR ", {'type': 'box', 'name': 'it', 'size': 1.5, 'deformers': [", "]}]"});
}

TEST(of_materials) {
    examine(&(Setting){
        &MATERIAL_FAMILY,
        VIEW
        "'lights': [{'type': 'sun', 'direction': [0, -1, 0.5]}, {'type': 'ambient'}], 'objects': [" ANCHOR
        ", {'type': 'sphere', 'position': [0, 0.8, 0], 'material': ",
        "}]"});
}

TEST(of_textures) {
    examine(
        &(Setting){&TEXTURE_FAMILY, VIEW "'objects': [{'type': 'sphere', 'material': {'emission': ", "}}]"});
}

TEST(of_lights) {
    examine(&(Setting){&LIGHT_FAMILY, VIEW "'objects': [" ANCHOR "], 'lights': [", "]"});
}

TEST(of_cameras) {
    examine(&(Setting){&CAMERA_FAMILY, "'objects': [" ANCHOR "], 'camera': ", ""});
}

TEST(of_forces) {
    examine(&(Setting){
        &FORCE_FAMILY,
        VIEW "'objects': [" ANCHOR
             "], 'simulators': [{'type': 'springs', 'name': 'it', 'masses': [{'position': [0.3, 0.1, 0], "
             "'velocity': [0, 1, 1], 'charge': 1}, {'position': [0, 0.4, 0.2], 'charge': 1}], 'forces': [",
        "]}]"});
}

TEST(of_simulators) {
    examine(&(Setting){&SIMULATOR_FAMILY,
                       VIEW "'physics': {'step': 0.02, 'forces': [{'type': 'wind'}]}, 'objects': [" ANCHOR
                            "], 'simulators': [",
                       "]"});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_shapes),   cmocka_unit_test(of_deformers),  cmocka_unit_test(of_materials),
        cmocka_unit_test(of_textures), cmocka_unit_test(of_lights),     cmocka_unit_test(of_cameras),
        cmocka_unit_test(of_forces),   cmocka_unit_test(of_simulators),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
