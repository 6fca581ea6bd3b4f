// Expressions in scenes, vars, repeat and include.
#include "shot/inspect.h"
#include "shot/placements.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <string.h>

static Vec3 position_of(const Studio *studio, const char *name) {
    return studio->stage.world_from_node[studio_node(studio, name)].origin;
}

TEST(expressions_reach_components_counts_and_settings) {
    Studio *studio = studio_open(
        "{'vars': {'rate': '=2 * half', 'half': 12.5, 'swing': '=half * t', 'on': true, 'spot': [1, '=t', 3],"
        "          'lift': {'keys': [{'t': 0, 'value': 0}, {'t': 2, 'value': 8}]}, 'kind': 'sphere'},"
        " 'timeline': {'fps': '=rate', 'duration': 2}, 'image': {'width': '=rate * 4', 'transparent': "
        "'=!on'},"
        " 'objects': [{'type': 'point', 'name': 'a', 'position': ['=swing + 1', '=floor(frame)', '=lift / "
        "2']},"
        "             {'type': '=kind', 'name': 'b', 'position': '=spot', 'scale': '=1 + t'}]}");
    assert_int_equal(studio->scene.frame_count, 50);
    assert_int_equal(studio->stage.root->image.width, 100);
    assert_false(studio->stage.root->image.transparent);
    for (int frame = 0; frame < 50; frame++) {
        const double t = frame / 25.0;
        studio_set_frame(studio, frame);
        expect_vec3(position_of(studio, "a"), 1e-12, (Vec3){12.5 * t + 1, frame, 2 * t});
        expect_vec3(placements_bounds(&studio->stage, studio_node(studio, "b")).max, 1e-6,
                    (Vec3){2 + t, 1 + 2 * t, 4 + t});
    }
    studio_close(studio);
}

TEST(repeats_nest_and_name_their_copies) {
    Studio *studio = studio_open(
        "{'objects': [{'type': 'group', 'name': 'row', 'repeat': {'count': 4, 'index': 'r'}, 'position': [0, "
        "0, "
        "'=r / r_count'],"
        "  'children': [{'type': 'point', 'name': 'ball', 'repeat': '=r + 1', 'position': ['=i', '=n', 0]},"
        "               {'type': 'point', 'name': 'last', 'parent': 'ball[=r]'}]},"
        "  {'type': 'point', 'name': 'none', 'repeat': 0}],"
        " 'lights': [{'type': 'point', 'name': 'lamp', 'repeat': 2, 'parent': 'row[=3 - i]/last'}]}");
    expect_vec3(position_of(studio, "row[2]/ball[1]"), 0, (Vec3){1, 3, 0.5});
    expect_vec3(position_of(studio, "row[1]/last"), 0, (Vec3){1, 2, 0.25});
    expect_vec3(position_of(studio, "lamp[1]"), 0, (Vec3){2, 3, 0.5});
    assert_int_equal(studio->scene.nodes.count, 4 + 10 + 4 + 2 + 1);
    studio_close(studio);
}

TEST(joints_are_named_under_their_instance) {
    Studio *studio = studio_open(
        "{'prototypes': {'figure': {'type': 'skeleton', 'joints': [{'name': 'head', 'offset': [0, 2, 0]}]}}, "
        "'objects': [{'type': 'instance', 'of': 'figure', 'name': 'extra', 'repeat': 2, 'position': ['=i', "
        "0, 0]}, "
        "{'type': 'instance', 'of': 'figure', 'repeat': 2}, {'type': 'box', 'name': 'hat', 'parent': "
        "'extra[1]/head'}]}");
    expect_vec3(position_of(studio, "hat"), 0, (Vec3){1, 2, 0});
    studio_close(studio);
}

TEST(a_chain_of_joints_is_one_repeat) {
    Studio *studio = studio_open("{'objects': [{'type': 'skeleton', 'name': 's', 'joints': [{'name': "
                                 "'j[0]'}, {'repeat': 5, 'name': 'j[=i + 1]', 'parent': 'j[=i]', 'offset': "
                                 "[0, 2, 0]}]}, {'type': 'point', 'name': 'tip', 'parent': 's/j[5]'}]}");
    expect_vec3(position_of(studio, "tip"), 1e-12, (Vec3){0, 10, 0});
    studio_close(studio);
}

TEST(copies_share_all_that_does_not_use_their_index) {
    Studio *studio = studio_open(
        "{'objects': [{'type': 'mesh', 'repeat': 3000, 'position': ['=i', 0, 0], 'material': {'color': '=t'},"
        "   'vertices': [[0, 0, 0], [1, 0, 0], [0, 1, 0]], 'faces': [[0, 1, 2]]},"
        "  {'type': 'sphere', 'repeat': 5, 'radius': '=i + 1', 'material': {'color': '=i / n'}}]}");
    assert_int_equal(studio->stage.shapes.list.count, 1 + 5);
    assert_int_equal(studio->scene.entities[FAMILY_MATERIAL].count, 1 + 5 + 1);
    expect_vec3(studio->stage.world_from_node[2999].origin, 0, (Vec3){2999, 0, 0});
    studio_close(studio);
}

TEST(keys_can_be_staggered_and_repeated) {
    Studio *studio = studio_open(
        "{'timeline': {'fps': 2}, 'objects': [{'type': 'point', 'name': 'p', 'repeat': 3, 'position': ["
        "  {'keys': [{'t': '=i', 'value': 0}, {'t': '=i + 1', 'value': 10}]},"
        "  {'keys': [{'repeat': {'count': 3, 'index': 'k'}, 't': '=k', 'value': '=k * k'}]},"
        "  {'interpolation': 'tcb', 'tension': '=i / 2', 'keys': [{'t': 1, 'value': 0}, {'t': 3, 'value': "
        "32}]}]}]}");
    assert_int_equal(studio->scene.frame_count, 6);
    studio_set_frame(studio, 3);
    expect_vec3(position_of(studio, "p[0]"), 1e-12, (Vec3){10, 2.5, 8});
    expect_vec3(position_of(studio, "p[1]"), 1e-12, (Vec3){5, 2.5, 6.5});
    expect_vec3(position_of(studio, "p[2]"), 1e-12, (Vec3){0, 2.5, 5});
    studio_close(studio);
}

TEST(random_differs_by_copy_and_place_and_noise_is_smooth) {
    enum { COUNT = 1000 };
    Studio *studio = studio_open(
        "{'objects': [{'type': 'point', 'repeat': %d, 'position': ['=random()', '=random()', '=0']},"
        "{'type': 'point', 'repeat': %d, 'position': ['=random(i)', '=random(i)', '=noise(i / 50, 1)']}]}",
        COUNT, COUNT);
    const Affine *places = studio->stage.world_from_node;
    double mean = 0, product = 0, swing = 0;
    for (int i = 0; i < COUNT; i++) {
        const Vec3 free = places[i].origin, tied = places[COUNT + i].origin;
        mean += free.x / COUNT;
        product += (free.x - 0.5) * (free.y - 0.5) / COUNT;
        expect_near(tied.x, tied.y, 0);
        expect_near(tied.z, places[COUNT + i - (i > 0)].origin.z, 0.06);
        swing = scalar_max(swing, fabs(tied.z));
    }
    expect_near(mean, 0.5, 0.03);
    expect_near(product, 0, 0.01);
    expect_between(swing, 0.3, 1);
    studio_close(studio);
}

TEST(mistakes_in_scripts_point_at_their_cause) {
    static const char *const CASES[][2] = {
        {"'radius': '=2 * sped'", "radius: at character 6: unknown name \"sped\"; did you mean \"speed\"?"},
        {"'radius': '=1)'", "at character 3: expected an operator or the end"},
        {"'radius': '=i'", "unknown name \"i\""},
        {"'radius': '2 * t'", "an expression starts with ="},
        {"'radius': '=0.5 - t'", "radius: at frame 6: is -0.1, but must be at least 0"},
        {"'radius': '=1 / (frame - 3) ^ 2'", "radius: at frame 3: is infinite"},
        {"'radius': '=2 - i', 'repeat': 9", "radius: is -1, but must be at least 0 (with i = 3)"},
        {"'radius': '=2 * tint'", "the var \"tint\" is a string, so it can only stand alone"},
        {"'name': '=tnit'", "name: no var of this name holds a string"},
        {"'name': '=speed'", "name: no var of this name holds a string"},
        {"'position': '=t'", "write one for each component"},
        {"'repeat': '=t'", "repeat: cannot change with time"},
        {"'repeat': '=speed / 4'", "must be a whole number; use round() or floor()"},
        {"'repeat': {'count': 2, 'index': 't'}", "index: \"t\" already has a meaning"},
        {"'repeat': 2, 'name': 'a', 'parent': 'a'", "\"a\" is repeated; name one copy, as in \"a[0]\""},
        {"'material': {'repeat': 2}", "only an item of a list can be repeated"},
        {"'repeat': 5000000, 'radius': '=i'", "past the limit of 2000000 objects and materials that differ"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(
            studio_mistakes("{'timeline': {'fps': 10}, 'vars': {'speed': 2, 'tint': 'red'}, 'objects': "
                            "[{'type': 'sphere', %s}]}",
                            CASES[i][0]),
            CASES[i][1]);
    expect_contains(studio_mistakes("{'vars': {'a': '=b + 1', 'b': '=c', 'c': '=2 * a'}}"),
                    "vars.a: vars form a loop, a -> b -> c -> a");
    expect_contains(
        studio_mistakes("{'vars': {'a': {'type': 'group', 'children': ['=a', '=a']}}, 'objects': ['=a']}"),
        "past the limit");
    expect_contains(studio_mistakes("{'objects': [{'type': 'group', 'repeat': 100000, 'children': "
                                    "[{'type': 'box', 'repeat': 100000}]}]}"),
                    "past the limit of 10000000 objects");
}

static const char VARIED_SCENE[] =
    "{'timeline': {'fps': 2, 'duration': 2}, 'textures': {'tiles': {'type': 'checker'}},"
    " 'materials': {'floor': {'color': 'tiles'}}, 'prototypes': {'crate': {'type': 'box', 'name': 'lid'}},"
    " 'cameras': {'eye': {'position': [0, 1, 5], 'look_at': 'ball', 'focus': 'ball', 'f_stop': 2}},"
    " 'cuts': [{'frame': 1, 'camera': 'eye'}], 'lights': [{'type': 'point', 'name': 'lamp', 'parent': "
    "'ball'}],"
    " 'objects': [{'type': 'instance', 'of': 'crate', 'material': 'floor', 'repeat': {'count': 2, 'index': "
    "'k'}},"
    "  {'type': 'sphere', 'name': 'ball', 'visible': {'shadow': false}, 'rotation': [0, 0, 0, 1],"
    "   'position': {'path': [[0, 0, 0], [1, 2, 0]], 'orient': true},"
    "   'scale': {'ease': 'sine', 'keys': [{'t': 0, 'value': 1}, {'t': 1, 'value': [1, 2, 3]}]}}]}";

static Text inspected(const Json *scene) {
    char *printed = cJSON_PrintUnformatted(scene);
    Studio *studio = studio_open("%s", printed);
    Text line = {0};
    studio_set_frame(studio, 1);
    inspect_frame(&studio->stage, 1, false, &line);
    studio_close(studio);
    free(printed);
    return line;
}

// The value at this place in a walk over the tree, and what holds it. NULL past the last.
static Json *find_value(Json *tree, int *place, Json **holder) {
    for (Json *child = tree->child, *found; child; child = child->next) {
        *holder = tree;
        if ((found = (*place)-- == 0 ? child : find_value(child, place, holder)))
            return found;
    }
    return NULL;
}

TEST(a_var_can_stand_for_any_part_of_a_scene) {
    char *text = memory_string(VARIED_SCENE);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    Json *plain = cJSON_Parse(text);
    Text expected = inspected(plain);
    int moved = 0;
    for (bool more = true; more; moved += more) {
        Json *scene = cJSON_Duplicate(plain, true), *holder = NULL;
        Json *value = find_value(scene, &(int){moved}, &holder);
        if ((more = value != NULL)) {
            cJSON_AddItemToObject(cJSON_AddObjectToObject(scene, "vars"), "v", cJSON_Duplicate(value, true));
            if (cJSON_IsObject(holder))
                cJSON_ReplaceItemInObjectCaseSensitive(holder, value->string, cJSON_CreateString("=v"));
            else
                cJSON_ReplaceItemViaPointer(holder, value, cJSON_CreateString("=v"));
            Text found = inspected(scene);
            assert_string_equal(found.bytes, expected.bytes);
            text_free(&found);
        }
        cJSON_Delete(scene);
    }
    expect_between(moved, 60, 90);
    text_free(&expected);
    cJSON_Delete(plain);
    free(text);
}

TEST(vars_that_double_each_other_are_refused) {
    Text vars = {0};
    for (int i = 1; i < 40; i++)
        text_printf(&vars, ", 'a%d': '=a%d + b%d', 'b%d': '=a%d - b%d'", i, i - 1, i - 1, i, i - 1, i - 1);
    expect_contains(studio_mistakes("{'vars': {'a0': '=t', 'b0': '=t' %s}}", vars.bytes),
                    "passes the limit of 20000");
    text_free(&vars);
}

TEST(a_value_is_checked_at_its_frame_even_where_loading_could_not_afford_to) {
    scratch_write("long.json",
                  "{\"timeline\": {\"duration\": 400000}, \"objects\": [{\"type\": \"sphere\", "
                  "\"radius\": \"=frame == 7 ? -1 : 1\"}], \"camera\": {\"position\": [0, 0, 5], "
                  "\"look_at\": [0, 0, 0]}}");
    expect_outcome(program_run("check long.json --frames 7"), 2, "radius: at frame 7: is -1");
}

TEST(set_changes_vars_and_refuses_those_that_nothing_uses) {
    scratch_write("set.json",
                  "{\"vars\": {\"speed\": 1}, \"objects\": [{\"type\": \"point\", \"name\": \"p\", "
                  "\"position\": [\"=speed\", 0, 0]}]}");
    expect_contains(expect_success(program_run("inspect set.json --set vars.speed=7")).out,
                    "\"p\": {\"position\": [7, 0, 0]");
    expect_outcome(program_run("check set.json --set vars.sped=7"), 2,
                   "no such var; did you mean \"speed\"?");
}

TEST(includes_join_lists_and_lose_everywhere_else) {
    scratch_write("set/a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    scratch_write("set/base.json",
                  "{\"vars\": {\"x\": 1, \"y\": 2}, \"objects\": [{\"type\": \"mesh\", \"file\": \"a.obj\", "
                  "\"name\": \"first\", \"position\": [\"=x\", \"=y\", 0]}]}");
    scratch_write("set/room.json",
                  "{\"include\": \"base.json\", \"image\": {\"width\": 30, \"height\": 20}, \"camera\": "
                  "{\"position\": [1, 2, 3], \"fov\": 25}, \"vars\": {\"y\": 5}}");
    Studio *studio = studio_open(
        "{'include': ['set/base.json', 'set/room.json'], 'vars': {'x': 9}, 'image': {'width': 40},"
        " 'camera': {'position': [4, 5, 6]}, 'objects': [{'type': 'box', 'name': 'second'}]}");
    assert_int_equal(studio_node(studio, "first"), 0);
    assert_int_equal(studio_node(studio, "second"), 1);
    expect_vec3(position_of(studio, "first"), 0, (Vec3){9, 5, 0});
    assert_int_equal(studio->stage.root->image.width, 40);
    assert_int_equal(studio->stage.root->image.height, 20);
    expect_vec3(studio->stage.camera.position, 0, (Vec3){4, 5, 6});
    expect_near(studio->stage.camera.fov, 25, 0);
    studio_close(studio);
}

TEST(a_list_of_numbers_is_one_value_and_is_not_joined) {
    scratch_write("part.json", "{\"image\": {\"crop\": [0, 0, 9, 9], \"passes\": [\"depth\"]}, \"physics\": "
                               "{\"gravity\": [1, 2, 3]}}");
    Studio *studio = studio_open("{'include': 'part.json', 'image': {'crop': [1, 2, 3, 4], 'passes': "
                                 "['id']}, 'physics': {'gravity': [4, 5, 6]}}");
    const SceneRoot *root = studio->stage.root;
    assert_int_equal(root->image.crop.count, 4);
    assert_memory_equal(root->image.crop.items, ((int[]){1, 2, 3, 4}), 4 * sizeof(int));
    assert_int_equal(root->image.passes.count, 2);
    expect_vec3(root->physics.gravity, 0, (Vec3){4, 5, 6});
    studio_close(studio);
}

TEST(mistakes_in_includes_name_the_right_file) {
    scratch_write("bad.json", "{\"objects\": [{\"type\": \"box\"},\n {\"type\": \"box\", \"sise\": 1}]}");
    assert_string_equal(studio_mistakes("{'include': 'bad.json', 'objects': [{'type': 'box', 'sise': 1}]}"),
                        "bad.json:2:18: objects[1].sise: unknown key; did you mean \"size\"?\n"
                        "scene.json:1:53: objects[0].sise: unknown key; did you mean \"size\"?\n");
    scratch_write("cut.json", "\n{\"objects\": [");
    expect_contains(studio_mistakes("{'include': 'cut.json'}"), "cut.json:2:13: this [ is never closed");
    expect_contains(studio_mistakes("{'include': ['gone.json']}"), "scene.json:1:14: include: cannot open");
    expect_contains(studio_mistakes("{'include': [1]}"), "expected the path of a scene file");
    scratch_write("back.json", "{\"include\": \"./scene.json\"}");
    expect_contains(
        studio_mistakes("{'include': 'back.json'}"),
        "back.json:1:2: include: files include each other in a loop, scene.json -> back.json -> scene.json");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(expressions_reach_components_counts_and_settings),
        cmocka_unit_test(repeats_nest_and_name_their_copies),
        cmocka_unit_test(joints_are_named_under_their_instance),
        cmocka_unit_test(a_chain_of_joints_is_one_repeat),
        cmocka_unit_test(copies_share_all_that_does_not_use_their_index),
        cmocka_unit_test(keys_can_be_staggered_and_repeated),
        cmocka_unit_test(random_differs_by_copy_and_place_and_noise_is_smooth),
        cmocka_unit_test(mistakes_in_scripts_point_at_their_cause),
        cmocka_unit_test(a_var_can_stand_for_any_part_of_a_scene),
        cmocka_unit_test(vars_that_double_each_other_are_refused),
        cmocka_unit_test(a_value_is_checked_at_its_frame_even_where_loading_could_not_afford_to),
        cmocka_unit_test(set_changes_vars_and_refuses_those_that_nothing_uses),
        cmocka_unit_test(includes_join_lists_and_lose_everywhere_else),
        cmocka_unit_test(a_list_of_numbers_is_one_value_and_is_not_joined),
        cmocka_unit_test(mistakes_in_includes_name_the_right_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
