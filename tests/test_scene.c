#include "base/file.h"
#include "math/random.h"
#include "scene/reader.h"
#include "scene/topics.h"
#include "shade/material.h"
#include "shot/placements.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <uchar.h>

static Text printed;

// Loads the bytes as they are, and poses the last frame. What `check` would print goes to `printed`.
static bool load(Scene *scene, const void *bytes, size_t length) {
    Report report = {0};
    Stage stage = {0};
    const bool sound = scene_load(scene, scratch_write_bytes("raw.json", bytes, length), NULL, 0, &report) &&
                       stage_open(&stage, scene, &report) &&
                       stage_set_time(&stage, scene_time(scene, scene->frame_count - 1), &report);
    text_clear(&printed);
    report_print(&report, &scene->document, &printed);
    assert_int_equal(report.kind, sound ? ERROR_NONE : ERROR_INPUT);
    stage_close(&stage);
    report_free(&report);
    return sound;
}

static const char *mistakes_in(const void *bytes, size_t length) {
    Scene scene = {0};
    load(&scene, bytes, length);
    scene_free(&scene);
    return printed.bytes;
}

static int count_lines(const char *text) {
    int count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void expect_one(const char *mistakes, const char *part) {
    expect_contains(mistakes, part);
    if (count_lines(mistakes) != 1)
        fail_msg("expected one mistake, but got\n%s", mistakes);
}

static Vec3 position_of(const Studio *studio, const char *name) {
    return studio->stage.world_from_node[studio_node(studio, name)].origin;
}

TEST(syntax_errors_have_a_line_a_column_and_advice) {
    static const char *const CASES[][2] = {
        {" // nothing", ":1:1: there is nothing here"},
        {"{\n  \"a\": 1\n  \"b\": 2}", ":2:9: a comma is missing"},
        {"{\r\n\r\n \"a\" 1}", ":3:6: expected a colon"},
        {"{\r\r\"é€\": x}", ":3:7: a word needs double quotes: \"x\""},
        {"{/* one\ntwo */ a: 1}", ":2:8: a key needs double quotes: \"a\""},
        {"{\"a\": [1,\n[2]", ":1:7: this [ is never closed"},
        {"{\"a\": ", ":1:7: the text ends where a value should be"},
        {"{\"a\": [1}", ":1:9: expected a comma or ], but found }"},
        {"{\"a\": [1,,]}", ":1:10: expected a value, but found ,"},
        {"{\"a\": [{\"b\": 1, {}]}",
         ":1:17: expected a key in double quotes, but found {; a } may be missing"},
        {"{} }", ":1:4: text follows the last closing bracket"},
        {"{} /* ", ":1:4: this comment never ends"},
        {"{\"a\": \"b}\n", ":1:7: this string does not end"},
        {"{\"a\": \"C:\\models\"}", ":1:10: a backslash starts an escape"},
        {"{\"a\": \"\\ud800\"}", ":1:8: \\ud800 is not a character"},
        {"{\"a\": \"\\u0000\"}", ":1:8: \\u0000 is not a character"},
        {"{'a': 1}", ":1:2: strings take straight double quotes"},
        {"{“a”: 1}", ":1:2: strings take straight double quotes"},
        {"{\"a\": True}", ":1:7: write True in lower case"},
        {"{\"a\": NaN}", ":1:7: NaN is not a finite number"},
        {"{\"a\": 2cm}", ":1:7: write a number like"},
        {"{\"a\": .5}", ":1:7: write a number like"},
        {"{\"a\": 1,5}", ":1:8: numbers take a decimal point"},
        {"{\"a\": −1}", ":1:7: this is a typeset minus sign"},
        {"{\"a\": ×}", ":1:7: expected a value, but found ×;"},
        {"{\"a\": (1, 2)}", ":1:7: lists take square brackets"},
        {"{\"a\": #fff}", ":1:7: comments start with //"},
        {"{\n<<<<<<< HEAD", ":2:1: a merge left this conflict marker"},
        {"```json\n{}\n```", ":1:1: this is Markdown's code fence"},
        {"\n[]", ":2:1: a scene is a block"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_one(mistakes_in(CASES[i][0], strlen(CASES[i][0])), CASES[i][1]);
    expect_one(mistakes_in("{ }\0\0", 5), ":1:4: this is a zero byte");
}

TEST(mistaken_values_have_a_key_path_and_advice) {
    static const char *const CASES[][2] = {
        {"'raduis': 1", "raduis: unknown key; did you mean \"radius\"?"},
        {"'center': [1, 2, 3]", "center: unknown key; did you mean \"position\"?"},
        {"'color': 1", "color: unknown key here; move it into \"material\""},
        {"'flavour': 1", "flavour: unknown key; \"sphere\" takes radius, "},
        {"'a\\nb': 1", "a\\u000ab: unknown key"},
        {"'radius': 1, 'radius': 1", "radius: this key is given twice"},
        {"'radius': -1", "radius: is -1, but must be at least 0"},
        {"'radius': 2e12", "radius: is 2e+12, but must be at most 1e+12"},
        {"'radius': 1e999", "radius: is too large to be a number"},
        {"'radius': '2.5'", "write 2.5, with no quotes"},
        {"'radius': null", "leave a key out to get its default"},
        {"'position': 1", "position: expected a list of 3 numbers, but found a number"},
        {"'position': [1, 2]", "position: expected a list of 3 numbers, but this list has 2"},
        {"'position': [1, true, 3]", "position[1]: expected a number, but found true"},
        {"'position': {'x': 1, 'y': 2, 'z': 3}", "position: expected a list of 3 numbers"},
        {"'visible': 0", "visible: expected true or false"},
        {"'material': 'glass'", "write {\"type\": \"glass\"}"},
        {"'material': 'red'", "write {\"color\": \"red\"}"},
        {"'material': 'brsas'", "material: \"materials\" has no \"brsas\"; did you mean \"brass\"?"},
        {"'material': {'type': 'mirror'}", "unknown material type \"mirror\"; did you mean \"metal\"?"},
        {"'material': {'color': 'purpel'}",
         "material.color: unknown colour \"purpel\"; did you mean \"purple\"?"},
        {"'material': {'color': [255, 0, 0]}",
         "color[0]: is 255, but must be at most 1; for 0 to 255, write"},
        {"'radius': [{'t': 0, 'value': 1}]", "radius: a list of keys goes in a block"},
        {"'radius': {'keys': []}", "radius.keys: has 0 items, but takes at least 1"},
        {"'radius': {'keys': [{'t': 0}]}", "keys[0]: add the key \"value\""},
        {"'radius': {'keys': [{'value': 1}]}", "keys[0]: a key needs its time"},
        {"'radius': {'keys': [{'t': 0, 'frame': 0, 'value': 1}]}", "keys[0].frame: a key has one time"},
        {"'radius': {'keys': [{'t': 0, 'value': -1}]}", "keys[0].value: is -1, but must be at least 0"},
        {"'radius': {'keys': [{'t': 0, 'value': {'keys': []}}]}", "keys[0].value: cannot change with time"},
        {"'radius': {'keys': [{'t': 1, 'value': 1}, {'frame': 24, 'value': 1}]}", "keys[1]: is at 1 s, but"},
        {"'radius': {'keys': [{'t': 0, 'value': 1}], 'interpolation': 'liner'}", "did you mean \"linear\"?"},
        {"'name': 'a/b'", "name: a name takes 1 to 200 characters, and no slash"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_one(
            studio_mistakes("{'materials': {'brass': {}}, 'objects': [{'type': 'sphere', %s}]}", CASES[i][0]),
            CASES[i][1]);
    expect_one(studio_mistakes("{'objects': [{'type': 'torus', 'radius': 2}]}"), "major_radius");
    expect_one(studio_mistakes("{'fps': 30}"), "fps: unknown key here; move it into \"timeline\"");
    expect_one(studio_mistakes("{'objects': [{'type': 'sun'}]}"), "move it into \"lights\"");
}

TEST(cuts_are_out_of_order_only_if_their_times_are_known) {
    static const char *const CASES[][3] = {
        {"24", "{'frame': 1, 'camera': 'c'}", "cuts[1]: is at 0.0416667 s, but the cut before it"},
        {"0", "{'frame': 3, 'camera': 'c'}", "timeline.fps: is 0"},
        {"24", "7", "cuts[1]: expected a {...} block"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_one(
            studio_mistakes(
                "{'timeline': {'fps': %s}, 'cameras': {'c': {}}, 'cuts': [{'frame': 2, 'camera': 'c'}, %s]}",
                CASES[i][0], CASES[i][1]),
            CASES[i][2]);
}

TEST(one_run_reports_all_mistakes_in_the_order_of_the_file) {
    assert_string_equal(
        studio_mistakes("{'objects': [{'type': 'shpere', 'name': 'ball', 'scale': [1]}, // [{\n"
                        "  {'type': 'box', 'parent': 'bal'}, {'type': 'box', 'parent': 'ball'},\n"
                        "  {'type': 'instance', 'of': 'p'}, {'type': 'instance', 'of': 'p'},],\n"
                        " 'prototypes': {'p': {'type': 'box', 'parent': 'bell'}, 'p': {}},\n"
                        " 'render': {'spp': 1.5}}"),
        "scene.json:1:15: objects[0].type: unknown object type \"shpere\"; did you mean \"sphere\"? (in "
        "\"ball\")\n"
        "scene.json:1:49: objects[0].scale: expected one number or a list of 3, but this list has 1 (in "
        "\"ball\")\n"
        "scene.json:2:19: objects[1].parent: nothing is named \"bal\"; did you mean \"ball\"?\n"
        "scene.json:4:38: prototypes.p.parent: nothing is named \"bell\"; did you mean \"ball\"?\n"
        "scene.json:4:57: prototypes.p: this name is defined twice; rename or remove one\n"
        "scene.json:5:13: render.spp: is 1.5, but must be a whole number\n");
}

static void expect_camera_name(const void *bytes, size_t length, const char *name) {
    Scene scene = {0};
    load(&scene, bytes, length);
    assert_string_equal(printed.bytes, "");
    assert_string_equal(scene.nodes.items[scene.camera_node].name, name);
    scene_free(&scene);
}

#define NAMED(name) "{\"camera\": {\"name\": \"" name "\"}}"

TEST(text_is_read_as_editors_save_it) {
    static const char *const CASES[][2] = {
        {"\xef\xbb\xbf" NAMED("é😀") "\r\n", "é😀"},
        {NAMED("\\u00e9\\ud83d\\ude00"), "é😀"},
        {NAMED("\xe9"), "é"},
        {"\xef\xbb\xbf" NAMED("€\xe9"), "€é"},
        {NAMED("\xed\xa0\xbd\xc0\xaf"), "í\u00a0½À¯"}, // a surrogate and an overlong slash are not UTF-8
        {"\u00a0\u200b\t// \"\r/* // */" NAMED("*,]") "//", "*,]"},
        {"{\"$schema\": \"a//b\", \"comment\": [1,], \"_x\": {}, \"camera\": {\"type\": \"Perspective\", "
         "\"name\": \"c\",},}",
         "c"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_camera_name(CASES[i][0], strlen(CASES[i][0]), CASES[i][1]);

    static const char16_t WIDE[] = u"\ufeff" NAMED("é😀");
    unsigned char bytes[sizeof WIDE - 2];
    for (size_t big_endian = 0; big_endian < 2; big_endian++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (unsigned char)(WIDE[i / 2] >> 8 * (i % 2 ^ big_endian));
        expect_camera_name(bytes, sizeof bytes, "é😀");
        expect_camera_name(bytes + 2, sizeof bytes - 2, "é😀");
    }
}

TEST(files_are_found_beside_the_scene_and_loaded_once) {
    scratch_write("models/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    Studio *studio = studio_open("{'objects': [{'type': 'mesh', 'file': 'models/a.obj'},"
                                 "{'type': 'mesh', 'file': 'models\\\\..\\\\models\\\\a.obj'}]}");
    assert_int_equal(studio->scene.files.count, 1);
    studio_close(studio);
    expect_one(studio_mistakes("{'objects': [{'type': 'mesh', 'file': 'gone.obj'}]}"),
               "file: cannot open \"gone.obj\"");
    expect_one(studio_mistakes("{'objects': [{'type': 'mesh', 'file': 'models\\new.obj'}]}"),
               "a backslash in this path");
}

TEST(the_timeline_counts_frames) {
    static const struct {
        const char *timeline;
        double last_key;
        int frames;
    } CASES[] = {{"", 3, 1},
                 {"'timeline': {},", 0, 24},
                 {"'timeline': {'fps': 10},", 3, 30},
                 {"'timeline': {'duration': 2},", 3, 48},
                 {"'timeline': {'fps': 29.97, 'duration': 10},", 0, 300}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = studio_open("{%s 'camera': {'fov': {'keys': [{'t': %g, 'value': 9}]}}}",
                                     CASES[i].timeline, CASES[i].last_key);
        assert_int_equal(studio->scene.frame_count, CASES[i].frames);
        assert_int_equal(studio->scene.lacks_timeline, i == 0);
        studio_close(studio);
    }
    expect_one(studio_mistakes("{'timeline': {'duration': 0.01}}"),
               "timeline.duration: is less than one frame");
    expect_one(studio_mistakes("{'timeline': {'fps': {'keys': []}}}"),
               "timeline.fps: cannot change with time");
}

TEST(keys_step_interpolate_and_hold_their_ends) {
    Studio *studio = studio_open(
        "{'objects': [{'type': 'box', 'name': 'whole', 'position': {'keys': [{'t': 0.5, 'value': [0, 0, 8]},"
        "  {'t': 1.5, 'value': [4, -4, 8], 'interpolation': 'step'}, {'frame': 8, 'value': [1, 1, 1]}]}},"
        " {'type': 'box', 'name': 'parts', 'position': [7,"
        "  {'keys': [{'t': -1, 'value': 0}, {'t': 3, 'value': 16}]},"
        "  {'interpolation': 'step', 'keys': [{'t': 0, 'value': 1}, {'frame': 3, 'value': 2, "
        "'interpolation': 'linear'},"
        "                                     {'frame': 5, 'value': 4}]}]}],"
        " 'timeline': {'fps': 4, 'duration': 3}}");
    static const Vec3 WHOLE[] = {{0, 0, 8},  {0, 0, 8},  {0, 0, 8},  {1, -1, 8}, {2, -2, 8},
                                 {3, -3, 8}, {4, -4, 8}, {4, -4, 8}, {1, 1, 1},  {1, 1, 1}};
    static const double STEPPED[] = {1, 1, 1, 2, 3, 4, 4, 4, 4, 4};
    for (int i = 0; i < 10; i++) {
        const int frame = i * 7 % 10; // in no order
        studio_set_frame(studio, frame);
        expect_vec3(position_of(studio, "whole"), 0, WHOLE[frame]);
        expect_vec3(position_of(studio, "parts"), 0, (Vec3){7, 4 + frame, STEPPED[frame]});
    }
    studio_close(studio);
}

TEST(keys_reach_shapes_lists_and_colours) {
    Studio *studio =
        studio_open("{'timeline': {'fps': 2}, 'materials': {'m': {'emission': {'keys': [{'t': 0, 'value': "
                    "'red'}, {'t': 1, 'value': 3}]}}},"
                    " 'objects': [{'type': 'sphere', 'name': 's', 'material': 'm', 'radius': {'keys': [{'t': "
                    "0, 'value': 0}, {'t': 1, 'value': 3}]}},"
                    "  {'type': 'mesh', 'name': 'm', 'faces': [[0, 1, 2]], 'vertices': [[0, 0, 0], [1, 0, 0],"
                    "   [0, {'keys': [{'t': 0, 'value': 1}, {'t': 1, 'value': 5}]}, 0]]}]}");
    studio_set_frame(studio, 1);
    expect_vec3(placements_bounds(&studio->stage, studio_node(studio, "s")).max, 1e-6, vec3_all(1.5));
    expect_vec3(placements_bounds(&studio->stage, studio_node(studio, "m")).max, 1e-6, (Vec3){1, 3, 0});
    const Scene *scene = &studio->scene;
    const Entity *material =
        &scene->entities[FAMILY_MATERIAL].items[scene->nodes.items[studio_node(studio, "s")].material];
    const MaterialCommon *common = stage_values(&studio->stage, &material->common);
    expect_vec3(common->emission.value, 0, (Vec3){2, 1.5, 1.5});
    studio_close(studio);
}

TEST(clashes_between_keys_are_found_before_rendering) {
    expect_one(studio_mistakes("{'timeline': {'fps': 10}, 'camera': {'look_at': [0, 0, 0], 'position': [0, 0,"
                               " {'keys': [{'t': 0, 'value': 1}, {'t': 1, 'value': -1}]}]}}"),
               "camera.look_at: at frame 5: is where the camera stands");
}

TEST(children_inherit_transforms_materials_and_visibility) {
    Studio *studio = studio_open(
        "{'materials': {'a': {}, 'b': {}}, 'objects': ["
        " {'type': 'group', 'name': 'arm', 'position': [10, 0, 0], 'rotation': [0, 0, 90], 'scale': 2, "
        "'material': 'a',"
        "  'visible': {'shadow': false}, 'children': [{'type': 'box', 'name': 'hand', 'position': [1, 0, 0]},"
        "   {'type': 'box', 'name': 'ring', 'material': 'b', 'visible': {'camera': false}}]},"
        " {'type': 'box', 'name': 'door', 'size': [2, 1, 1], 'pivot': [-1, 0, 0], 'rotation': [0, 90, 0], "
        "'position': [0, 5, 0]}]}");
    expect_vec3(position_of(studio, "hand"), 0, (Vec3){10, 2, 0});
    expect_vec3(placements_bounds(&studio->stage, studio_node(studio, "arm")).max, 1e-6, (Vec3){11, 3, 1});
    expect_vec3(position_of(studio, "door"), 0, (Vec3){-1, 5, -1});
    const Node *nodes = studio->scene.nodes.items;
    const Node *hand = &nodes[studio_node(studio, "hand")], *ring = &nodes[studio_node(studio, "ring")];
    assert_int_equal(hand->material, 0);
    assert_int_equal(ring->material, 1);
    assert_int_equal(nodes[studio_node(studio, "door")].material, studio->scene.default_material);
    assert_true(hand->visible.camera && !hand->visible.shadow && !ring->visible.camera);
    studio_close(studio);
}

TEST(parents_may_come_later_and_carry_lights_and_cameras) {
    Studio *studio = studio_open("{'timeline': {'fps': 1, 'duration': 2}, 'camera': {'name': 'eye', "
                                 "'parent': 'lamp', 'position': [0, 0, 5]},"
                                 " 'lights': [{'type': 'point', 'name': 'lamp', 'parent': 'moon', "
                                 "'position': [1, 0, 0]}], 'objects': ["
                                 "  {'type': 'group', 'position': [99, 0, 0], 'children': [{'type': 'box', "
                                 "'name': 'moon', 'parent': 'earth', 'position': [2, 0, 0]}]},"
                                 "  {'type': 'box', 'name': 'earth', 'rotation': [0, {'keys': [{'t': 0, "
                                 "'value': 0}, {'t': 1, 'value': 450}]}, 0]}]}");
    expect_vec3(position_of(studio, "eye"), 0, (Vec3){3, 0, 5});
    studio_set_frame(studio, 1);
    expect_vec3(position_of(studio, "moon"), 0, (Vec3){0, 0, -2});
    expect_vec3(position_of(studio, "lamp"), 0, (Vec3){0, 0, -3});
    expect_vec3(position_of(studio, "eye"), 0, (Vec3){5, 0, -3});
    studio_close(studio);
}

#define CARS                                                                                                 \
    "{'prototypes': {'car': {'type': 'group', 'children': [{'type': 'box', 'name': 'wheel', 'position': "    \
    "[0, 1, 0]},"                                                                                            \
    " {'type': 'box', 'name': 'cap', 'parent': 'wheel', 'position': [0, 0, 1]}]}}, 'objects': ["             \
    " {'type': 'group', 'name': 'town', 'children': [{'type': 'instance', 'of': 'car', 'name': 'taxi', "     \
    "'position': [10, 0, 0]}]},"                                                                             \
    " {'type': 'instance', 'of': 'car', 'position': [20, 0, 0]}, {'type': 'box', 'name': 'tag', 'parent': "  \
    "'%s'}]}"

TEST(names_are_paths_and_any_unique_ending_will_do) {
    static const struct {
        const char *parent;
        Vec3 position;
    } CASES[] = {{"town/taxi/cap", {10, 1, 1}},
                 {"taxi/wheel", {10, 1, 0}},
                 {"taxi", {10, 0, 0}},
                 {"car[0]/cap", {20, 1, 1}}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = studio_open(CARS, CASES[i].parent);
        expect_vec3(position_of(studio, "tag"), 0, CASES[i].position);
        expect_vec3(position_of(studio, "taxi/cap"), 0, (Vec3){10, 1, 1});
        studio_close(studio);
    }
    expect_one(studio_mistakes(CARS, "wheel"),
               "several things are named \"wheel\"; give more of the path, as in \"taxi/wheel\"");
    expect_one(studio_mistakes(CARS, "axi/wheel"), "nothing is named \"axi/wheel\"");
    expect_one(studio_mistakes("{'camera': {'name': 'a'}, 'objects': [{'type': 'box', 'name': 'a'}]}"),
               "the name \"a\" is taken");
}

TEST(loops_are_mistakes) {
    expect_one(studio_mistakes(CARS, "tag"), "parents form a loop, tag -> tag");
    expect_one(studio_mistakes("{'objects': [{'type': 'group', 'name': 'a', 'parent': 'b', 'children': "
                               "[{'type': 'box', 'name': 'b'}]}]}"),
               "objects[0].parent: parents form a loop, a -> b -> a");
    expect_one(studio_mistakes("{'prototypes': {'a': {'type': 'instance', 'of': 'b'},"
                               " 'b': {'type': 'group', 'children': [{'type': 'instance', 'of': 'a'}]}}}"),
               "prototypes.b.children[0].of: the prototype \"a\" contains itself");
}

// Each prototype holds `width` instances of the one before.
static const char *mistakes_in_tower(int levels, int width) {
    Text text = {0};
    for (int level = 1; level <= levels; level++) {
        text_printf(&text, ", 'p%d': {'type': 'group', 'children': [", level);
        for (int i = 0; i < width; i++)
            text_printf(&text, "{'type': 'instance', 'of': 'p%d'},", level - 1);
        text_add(&text, "]}");
    }
    const char *mistakes = studio_mistakes(
        "{'prototypes': {'p0': {'type': 'box'} %s}, 'objects': [{'type': 'instance', 'of': 'p%d'}]}",
        text.bytes, levels);
    text_free(&text);
    return mistakes;
}

TEST(limits_are_stated_before_anything_is_allocated) {
    assert_string_equal(mistakes_in_tower(90, 1), "");
    expect_one(mistakes_in_tower(1000, 1), "nest more than 400 deep");
    expect_one(mistakes_in_tower(70, 2), "past the limit of 10000000 objects");
    expect_one(studio_mistakes("{'timeline': {'duration': 1e9}}"), "past the limit of 10000000");
    expect_one(studio_mistakes("{'image': {'width': 30000, 'height': 30000}}"), "past the limit");
    expect_one(
        studio_mistakes(
            "{'objects': [{'type': 'group', 'scale': 1e9, 'children': [{'type': 'box', 'scale': 1e9}]}]}"),
        "past the limit of 1e+12");
    expect_one(studio_mistakes("{'_': 0.%070d}", 1), "more than 60 characters");
    char brackets[10000];
    expect_one(mistakes_in(memset(brackets, '[', sizeof brackets), sizeof brackets),
               ":1:201: brackets nest more than 200 deep");
}

TEST(a_flood_of_mistakes_is_cut_short) {
    Text text = {0};
    for (int i = 0; i < REPORT_MAX_MISTAKES + 50; i++)
        text_add(&text, "{'type': 'instance', 'of': 'x'},");
    const char *mistakes =
        studio_mistakes("{'prototypes': {'%0100000d': {'type': 'box'}}, 'objects': [%s]}", 0, text.bytes);
    assert_int_equal(count_lines(mistakes), REPORT_MAX_MISTAKES + 1);
    expect_contains(mistakes, "there are more mistakes than these");
    expect_between((double)strlen(mistakes), 0, 400 * REPORT_MAX_MISTAKES);
    text_free(&text);
}

static const char RICH_SCENE[] =
    "{'timeline': {'fps': 2, 'duration': 1}, 'image': {'width': 8, 'tonemap': 'none'}, // a comment\n"
    " 'camera': {'name': 'eye', 'parent': 'ball', 'position': [0, 1, 5], 'fov': 30},\n"
    " 'vars': {'k': 2, 'lift': '=k * sin(t)', 'way': [[0, 0, 0], [1, 2, 0], [3, 0, 1]]}, 'cuts': [{'t': 1, "
    "'camera': 'eye'}],\n"
    " 'materials': {'gold': {'type': 'metal', 'color': '#e0a040'}},\n"
    " 'prototypes': {'pair': {'type': 'group', 'children': [{'type': 'box', 'name': 'left', 'size': [1, 2, "
    "3]},\n"
    "   {'type': 'mesh', 'parent': 'left', 'vertices': [[0, 0, 0], [1, 0, 0], [0, 1, 0]], 'faces': [[0, 1, "
    "2]]}]}},\n"
    " 'lights': [{'type': 'sun', 'direction': [0, -1, {'keys': [{'t': 0, 'value': 0}, {'frame': 1, 'value': "
    "1}]}]}],\n"
    " 'objects': [{'type': 'instance', 'of': 'pair', 'material': 'gold', 'visible': {'camera': false}},\n"
    "   {'type': 'quad', 'name': 'q', 'position': {'path': '=way', 'orient': true, 'bank': '=lift', 'ease': "
    "'bounce'}},\n"
    "   {'type': 'box', 'name': 'b', 'repeat': {'count': '=k', 'index': 'j'}, 'look_at': 'ball', "
    "'constraints': [\n"
    "     {'type': 'scatter', 'surface': 'q'}, {'type': 'ride', 'surface': 'q'}], 'rotation': {'loop': "
    "true,\n"
    "     'interpolation': 'natural', 'keys': [{'t': '=j', 'value': [0, 0, 0, 1]}, {'t': 3, 'value': [9, 0, "
    "0]}]}},\n"
    "   {'type': 'sphere', 'name': 'ball', 'scale': {'keys': [{'t': 0, 'value': 1}, {'t': 1, 'value': [1, 2, "
    "3]}]}}]}";

// Sound or not, a scene must end in a verdict, and each mistake must have its place. True if it is sound.
static bool survives(const char *text, size_t length) {
    const char *mistakes = mistakes_in(text, length), *name = scratch_path("raw.json:");
    for (const char *line = mistakes; *line; line = strchr(line, '\n') + 1)
        if (strncmp(line, name, strlen(name)) != 0)
            fail_msg("%s\ngave\n%s", text, mistakes);
    return !*mistakes;
}

static Text rich_scene(void) {
    Text text = {0};
    for (const char *c = RICH_SCENE; *c; c++)
        text_append(&text, *c == '\'' ? "\"" : c, 1);
    return text;
}

TEST(damaged_text_never_crashes) {
    static const char BYTES[] = "{}[]\",:\\/*-+.e019 \n\tu\x01\x80\xc3\xe2\xff";
    Random random = {1};
    int sound = 0;
    for (int trial = 0; trial < 600; trial++) {
        Text text = rich_scene();
        if (trial % 6 == 0)
            text.bytes[text.length = 1 + random_below(&random, (uint32_t)text.length)] = '\0';
        for (int i = 0; i < trial % 3; i++) {
            const uint32_t place = random_below(&random, (uint32_t)text.length);
            text.bytes[place] = BYTES[random_below(&random, sizeof BYTES)];
        }
        sound += survives(text.bytes, text.length);
        text_free(&text);
    }
    expect_between(sound, 100, 300);
}

typedef ARRAY(Json *) JsonList;

static void list_containers(Json *node, JsonList *list) {
    for (Json *child = node->child; child; child = child->next) {
        ARRAY_PUSH(*list, node); // once for each child, so that all values are equally likely
        list_containers(child, list);
    }
}

static Json *random_child(const Json *parent, Random *random) {
    return cJSON_GetArrayItem(parent, (int)random_below(random, (uint32_t)json_length(parent)));
}

// Removes a value, or replaces it with an extreme one or with another part of the scene.
static void mutate(Json *root, Random *random) {
    static const char *const VALUES[] = {"0",    "-1",       "1e12",     "1e-300",  "0.5",
                                         "3",    "null",     "true",     "[]",      "{}",
                                         "\"\"", "\"pair\"", "\"ball\"", "\"eye\"", "\"group\""};
    JsonList containers = {0};
    list_containers(root, &containers);
    if (!containers.count)
        return;
    Json *parent = containers.items[random_below(random, (uint32_t)containers.count)];
    const Json *donor = containers.items[random_below(random, (uint32_t)containers.count)];
    Json *child = random_child(parent, random);
    free(containers.items);
    const uint32_t choice = random_below(random, 2 * COUNT_OF(VALUES));
    if (choice >= COUNT_OF(VALUES) && choice % 2) {
        cJSON_Delete(cJSON_DetachItemViaPointer(parent, child));
        return;
    }
    Json *value = choice < COUNT_OF(VALUES) ? cJSON_Parse(VALUES[choice])
                                            : cJSON_Duplicate(random_child(donor, random), true);
    if (cJSON_IsObject(parent))
        cJSON_ReplaceItemInObjectCaseSensitive(parent, child->string, value);
    else
        cJSON_ReplaceItemViaPointer(parent, child, value);
}

TEST(mutated_scenes_never_crash) {
    Text text = rich_scene();
    assert_true(survives(text.bytes, text.length));
    cJSON_Minify(text.bytes);
    Random random = {2};
    int sound = 0;
    for (int trial = 0; trial < 1200; trial++) {
        Json *root = cJSON_Parse(text.bytes);
        for (int i = 0; i <= trial % 3; i++)
            mutate(root, &random);
        char *mutant = cJSON_PrintUnformatted(root);
        sound += survives(mutant, strlen(mutant));
        free(mutant);
        cJSON_Delete(root);
    }
    expect_between(sound, 50, 600);
    text_free(&text);
}

static void expect_sound_table(const ParamType *type, const ParamType *common) {
    for (size_t i = 0; i < type->count; i++) {
        const Param *param = &type->params[i];
        Json *initial = param->initial ? cJSON_ParseWithOpts(param->initial, NULL, true) : NULL;
        if (!param->help || (param->initial && !initial) || param->offset + param_size(param) > type->size ||
            param_find(type, param->name) != param || param_find(common, param->name))
            fail_msg(
                "%s.%s lacks help, has a default that is not JSON, overruns its struct or repeats a name",
                type->name, param->name);
        cJSON_Delete(initial);
    }
}

// Reads {} as the type, and says what is wrong with that.
static const char *mistakes_in_defaults(const ParamType *type) {
    Scene scene = {0};
    Report report = {0};
    Error error;
    scene.document.root = document_parse_option(&scene.document, type->name, "{}", &error);
    Reader reader = {.scene = &scene, .report = &report, .fps = &(double){24}};
    Target target = target_create(&reader, 1, type->size, false);
    read_block(&reader, type, scene.document.root, &target, 0);
    target_finish(&reader, &target);
    text_clear(&printed);
    report_print(&report, &scene.document, &printed);
    reader_free(&reader);
    report_free(&report);
    scene_free(&scene);
    return printed.bytes;
}

static bool names_a_key(const char *line, const ParamType *type) {
    const char *end = strchr(line, '\n');
    for (const char *quote = strchr(line, '"'); quote && quote < end; quote = strchr(quote + 1, '"')) {
        for (size_t i = 0; i < type->count; i++) {
            const size_t length = strlen(type->params[i].name);
            if (strncmp(quote + 1, type->params[i].name, length) == 0 && quote[length + 1] == '"')
                return true;
        }
    }
    return false;
}

TEST(every_type_reads_with_its_defaults_or_names_a_key_to_add) {
    Topics topics = topics_collect();
    assert_true(topics.count > 20);
    for (size_t i = 0; i < topics.count; i++) {
        const Topic topic = topics.items[i];
        const ParamType *type = topic.type ? topic.type : topic.family->common;
        if (!type)
            continue;
        expect_sound_table(type, topic.type && topic.family ? topic.family->common : NULL);
        for (const char *line = mistakes_in_defaults(type); *line; line = strchr(line, '\n') + 1)
            if (!names_a_key(line, type))
                fail_msg("%s", line);
    }
    free(topics.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(syntax_errors_have_a_line_a_column_and_advice),
        cmocka_unit_test(mistaken_values_have_a_key_path_and_advice),
        cmocka_unit_test(cuts_are_out_of_order_only_if_their_times_are_known),
        cmocka_unit_test(one_run_reports_all_mistakes_in_the_order_of_the_file),
        cmocka_unit_test(text_is_read_as_editors_save_it),
        cmocka_unit_test(files_are_found_beside_the_scene_and_loaded_once),
        cmocka_unit_test(the_timeline_counts_frames),
        cmocka_unit_test(keys_step_interpolate_and_hold_their_ends),
        cmocka_unit_test(keys_reach_shapes_lists_and_colours),
        cmocka_unit_test(clashes_between_keys_are_found_before_rendering),
        cmocka_unit_test(children_inherit_transforms_materials_and_visibility),
        cmocka_unit_test(parents_may_come_later_and_carry_lights_and_cameras),
        cmocka_unit_test(names_are_paths_and_any_unique_ending_will_do),
        cmocka_unit_test(loops_are_mistakes),
        cmocka_unit_test(limits_are_stated_before_anything_is_allocated),
        cmocka_unit_test(a_flood_of_mistakes_is_cut_short),
        cmocka_unit_test(damaged_text_never_crashes),
        cmocka_unit_test(mutated_scenes_never_crash),
        cmocka_unit_test(every_type_reads_with_its_defaults_or_names_a_key_to_add),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
