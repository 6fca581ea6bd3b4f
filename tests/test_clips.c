// Clips, motion capture and retargeting.
#include "shot/placements.h"
#include "support/expect.h"
#include "support/gltf_file.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"

#define MODEL(file, keys)                                                                                    \
    "{'timeline': {}, 'objects': [{'type': 'model', 'name': 'm', 'file': '" file "'" keys "}]}"

static Vec3 joint_at(Studio *studio, const char *name, double time) {
    Report report = {0};
    assert_true(stage_set_time(&studio->stage, time, &report));
    return studio->stage.world_from_node[studio_node(studio, name)].origin;
}

// "slide" goes along X at 1 m/s for 2 s, "rise" stands at a height of 1, and "tip" is 1 along the mover's X.
static void write_mover(void) {
    const int times = GLTF_SCALARS(0, 2);
    const struct {
        const char *name, *path, *curve;
        int times, values;
    } clips[] = {
        {"slide", "translation", "LINEAR", times, GLTF_VEC3S(0, 0, 0, 2, 0, 0)},
        {"rise", "translation", "LINEAR", times, GLTF_VEC3S(0, 1, 0, 0, 1, 0)},
        {"jump", "translation", "STEP", GLTF_SCALARS(0.05F, 0.1F), GLTF_VEC3S(3, 0, 0, 5, 0, 0)},
        // t^3 + t
        {"cube", "translation", "CUBICSPLINE", times,
         GLTF_VEC3S(99, 0, 0, 0, 0, 0, 1, 0, 0, 13, 0, 0, 10, 0, 0, 99, 0, 0)},
        // 120 degrees, the far way
        {"turn", "rotation", "LINEAR", times, GLTF_VEC4S(0, 0, 0, 1, 0, 0, -0.8660254F, -0.5F)},
        {"swell", "weights", "LINEAR", times, GLTF_SCALARS(0, 1)},
    };
    Text animations = {0};
    for (size_t i = 0; i < COUNT_OF(clips); i++)
        text_printf(&animations,
                    "%s{'name': '%s', 'samplers': [{'input': %d, 'output': %d, 'interpolation': '%s'}], "
                    "'channels': [{'sampler': 0, 'target': {'node': 0, 'path': '%s'}}]}",
                    i ? ", " : "", clips[i].name, clips[i].times, clips[i].values, clips[i].curve,
                    clips[i].path);
    gltf_file_write(
        "'meshes': [{'primitives': [{'attributes': {'POSITION': %d}, 'targets': [{'POSITION': %d}]}], "
        "  'weights': [0.25], 'extras': {'targetNames': ['poke']}}], "
        "'nodes': [{'name': 'mover', 'mesh': 0, 'children': [1]}, "
        "  {'name': 'tip', 'translation': [1, 0, 0]}], 'animations': [%s]",
        GLTF_TRIANGLE, GLTF_VEC3S(0, 0, 8, 0, 0, 0, 0, 0, 0), animations.bytes);
    text_free(&animations);
}

TEST(clips_are_interpolated_and_retimed) {
    static const struct {
        const char *keys;
        double time;
        Vec3 tip;
    } CASES[] = {
        {"", 0.5, {1.5}},
        {"", 7, {3}},
        {", 'clip': 'none'", 0.5, {1}},
        {", 'clip': 'jump'", 0, {4}},
        {", 'clip': 'jump'", 0.099, {4}},
        {", 'clip': 'jump'", 0.1, {6}},
        {", 'clip': 'cube'", 0.5, {1.625}},
        {", 'clip': 'turn'", 0.5, {0.8660254, 0.5}},
        {", 'start': 1, 'offset': 0.25, 'speed': 2", 0.5, {1.25}},
        {", 'start': 1, 'offset': 0.25, 'speed': 2", 1.5, {2.25}},
        {", 'speed': -1", 0.5, {2.5}},
        {", 'time': '=t * t'", 1.2, {2.44}},
        {", 'loop': true", 4.5, {1.5}},
        {", 'loop': true, 'speed': -1", 2.5, {2.5}},
        {", 'loop': true, 'travel': 'onward'", 4.5, {5.5}},
        {", 'travel': 'in_place'", 1.5, {1}},
        {", 'travel': 'in_place', 'up': 'x'", 1.5, {0, 2.5}},
        {", 'clips': [{'clip': 'slide'}, {'clip': 'rise', 'start': 1, 'fade': 1}]", 0.9, {1.9}},
        {", 'clips': [{'clip': 'slide'}, {'clip': 'rise', 'start': 1, 'fade': 1}]", 1.5, {1.75, 0.5}},
        {", 'clips': [{'clip': 'slide'}, {'clip': 'rise', 'start': 1, 'fade': 1}]", 2, {1, 1}},
        {", 'clip': 'slide', 'clips': [{'clip': 'rise', 'end': 1}]", 1.5, {2.5}},
        {", 'clips': [{'clip': 'slide'}, {'clip': 'turn', 'weight': 0.5}]", 1, {1.8660254, 0.5}},
        {", 'clips': [{'clip': 'rise'}, {'clip': 'none', 'start': 1, 'fade': 2}]", 2, {1, 0.5}},
    };
    write_mover();
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = studio_open(MODEL("m.gltf", "%s"), CASES[i].keys);
        expect_vec3(joint_at(studio, "tip", CASES[i].time), 1e-6, CASES[i].tip);
        studio_close(studio);
    }
    Studio *studio = studio_open(MODEL("m.gltf", ", 'start': 1, 'offset': 1, 'speed': 0.5"));
    assert_int_equal(studio->scene.frame_count, 72);
    studio_close(studio);
}

TEST(morph_weights_come_from_the_file_the_clip_or_the_scene) {
    static const struct {
        const char *keys;
        double depth;
    } CASES[] = {{"", 2},
                 {", 'clip': 'swell'", 4},
                 {", 'deformers': [{'type': 'morph', 'targets': [{'name': 'poke', 'weight': 0.75}]}]", 6}};
    write_mover();
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Studio *studio = studio_open(MODEL("m.gltf", "%s"), CASES[i].keys);
        studio_set_frame(studio, 24);
        expect_near(placements_bounds(&studio->stage, studio_node(studio, "m")).max.z, CASES[i].depth, 1e-6);
        studio_close(studio);
    }
}

TEST(keys_that_would_do_nothing_are_mistakes) {
    static const char *const CASES[][2] = {
        {"'clip': 'slid'", "has no clip \"slid\"; did you mean \"slide\"?"},
        {"'clip': 'none', 'loop': true", "loop: no clip plays here"},
        {"'time': 1, 'speed': 2", "speed: sets the time"},
        {"'map': {'a': 'b'}", "add \"motion\""},
        {"'travel': 'onward'", "add \"loop\""},
        {"'clips': [{}], 'speed': 2", "move this key into"},
        {"'clips': [{}, {'start': 2, 'end': 1}]", "clips[1].end: must be after"},
        {"'motion': 'm.gltf', 'map': {'tip': 'top'}",
         "map.tip: the model has no joint \"top\"; did you mean \"tip\"?"},
        {"'motion': 'arm.bvh'", "no joint of the motion matches"},
    };
    write_mover();
    scratch_write(
        "arm.bvh",
        "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation } MOTION Frames: 1 Frame Time: 1\n5\n");
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes(MODEL("m.gltf", ", %s"), CASES[i][0]), CASES[i][1]);
    expect_contains(studio_mistakes("{'vars': {'all': ['=one'], 'one': {'time': 1, 'speed': 2}}, "
                                    "'objects': [{'type': 'model', 'file': 'm.gltf', 'clips': '=all'}]}"),
                    "speed: sets the time");
    expect_contains(studio_mistakes(MODEL("arm.bvh", "")), "with the type \"skeleton\"");
}

static void write_arm(const char *order, const char *motion) {
    Text text = {0};
    text_printf(&text,
                "HIERARCHY\r\nROOT Upper arm\r\n{\r\n\tOFFSET 5 5 5\r\n\tCHANNELS 5 %crotation Yposition "
                "%crotation %cROTATION Xposition\r\n"
                "\tEnd Site\r\n\t{\r\n\t\tOFFSET 1 2 3\r\n\t}\r\n}\r\nMOTION\r\n%s",
                order[0], order[1], order[2], motion);
    scratch_write("arm.bvh", text.bytes);
    text_free(&text);
}

#define ARM "{'objects': [{'type': 'skeleton', 'file': 'arm.bvh'}]}"

TEST(mocap_channels_come_in_any_order) {
    static const char *const ORDERS[] = {"XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"};
    static const double ANGLES[] = {20, 50, -70};
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++) {
        write_arm(ORDERS[i], "Frames: 3\r\nFrame Time: .5\r\n0 0 0 0 0\r\n20 7 50 -70 9\r\n\r\n");
        double p[] = {1, 2, 3};
        for (int k = 3; k-- > 0;) {
            const int a = (ORDERS[i][k] - 'X' + 1) % 3, b = (a + 1) % 3;
            const double c = cos(ANGLES[k] * PI / 180), s = sin(ANGLES[k] * PI / 180),
                         turned = c * p[a] - s * p[b];
            p[b] = s * p[a] + c * p[b];
            p[a] = turned;
        }
        Studio *studio = studio_open(ARM);
        expect_vec3(joint_at(studio, "Upper arm_end", 0.5), 1e-5, (Vec3){9 + p[0], 7 + p[1], 5 + p[2]});
        expect_vec3(joint_at(studio, "Upper arm", 0.25), 1e-5, (Vec3){4.5, 3.5, 5});
        studio_close(studio);
    }
}

TEST(damaged_mocap_is_refused_by_line) {
    static const char *const CASES[][2] = {
        {"Frames: 4000000000000\nFrame Time: 1\n0 0 0 0 0\n", "counts 4000000000000 frames, but there are 1"},
        {"Frames: 2\nFrame Time: 1\n0 0 0 0 0\n0 0 0", "arm.bvh:15: the frame has 3 numbers for 5 channels"},
        {"Frames: 1\nFrame Time: 1\n0 0 0 0 0 0\n", "arm.bvh:14: the frame has more numbers"},
        {"Frames: 1\nFrame Time: 1\n0 nan 0 0 0\n", "arm.bvh:14: expected a finite number"},
        {"Frames: 2\nFrame Time: 0\n", "the frame time is 0"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        write_arm("XYZ", CASES[i][0]);
        expect_contains(studio_mistakes(ARM), CASES[i][1]);
    }
    write_arm("XWZ", "");
    expect_contains(studio_mistakes(ARM), "arm.bvh:5: expected a channel such as");
}

static Vec3 bone_at(Studio *studio, const char *from, const char *to, double time) {
    return vec3_sub(joint_at(studio, to, time), joint_at(studio, from, time));
}

// The puppet rests in an A pose with the names of one convention, and the motion in a T pose with another's.
TEST(retargeted_limbs_point_as_their_sources_do) {
    static const char *const BONES[][4] = {{"LeftArm", "LeftForeArm", "LeftShoulder", "LeftElbow"},
                                           {"RightForeArm", "RightHand", "RightElbow", "RightWrist"},
                                           {"RightUpLeg", "RightLeg", "RightHip", "RightKnee"},
                                           {"LeftLeg", "LeftFoot", "LeftKnee", "LeftAnkle"}};
    // The second motion has Z up, and the third names that only a map explains.
    expect_success(
        shell_run("cp $PROJECT/scenes/assets/puppet.glb $PROJECT/scenes/assets/jacks.bvh . && "
                  "awk '$1 == \"OFFSET\" { $0 = \"OFFSET \" $2 \" \" (0 - $4) \" \" $3 } "
                  "$1 == \"CHANNELS\" { gsub(/Y/, \"W\"); gsub(/Z/, \"Y\"); gsub(/W/, \"Z\") } "
                  "NF > 20 { for (i = 4; i <= NF; i += 3) $i = 0 - $i } 1' jacks.bvh >lying.bvh && "
                  "sed 's/Left/Gauche/; s/Right/Droite/' jacks.bvh >french.bvh"));
    static const char *const MOTIONS[] = {
        "'jacks.bvh'", "'lying.bvh'",
        ("'french.bvh', 'map': {'GaucheWrist': 'LeftHand', 'DroiteWrist': 'RightHand', 'GaucheAnkle': "
         "'LeftFoot', 'DroiteAnkle': 'RightFoot'}")};
    for (size_t i = 0; i < COUNT_OF(MOTIONS); i++) {
        Studio *studio = studio_open("{'objects': [{'type': 'model', 'file': 'puppet.glb', 'motion': %s}, "
                                     "{'type': 'skeleton', 'file': 'jacks.bvh'}]}",
                                     MOTIONS[i]);
        for (int frame = 0; frame < 24; frame += 3) {
            const double time = frame / 24.0;
            for (size_t k = 0; k < COUNT_OF(BONES); k++)
                expect_vec3(vec3_normalize(bone_at(studio, BONES[k][0], BONES[k][1], time)), 1e-4,
                            vec3_normalize(bone_at(studio, BONES[k][2], BONES[k][3], time)));
            expect_near(vec3_length(bone_at(studio, "LeftUpLeg", "LeftLeg", time)), hypot(0.01, 0.34), 1e-5);
            expect_near(joint_at(studio, "LeftFoot", time).y,
                        0.08 + (joint_at(studio, "LeftAnkle", time).y - 7) * 0.68 / 88, 0.005);
        }
        studio_close(studio);
    }
}

TEST(objects_and_ik_work_on_imported_joints) {
    expect_success(shell_run("cp $PROJECT/scenes/assets/puppet.glb ."));
    Studio *studio =
        studio_open("{'timeline': {}, 'objects': [{'type': 'model', 'name': 'hero', 'file': 'puppet.glb', "
                    "'position': [1, 0, 0], "
                    "'ik': [{'effector': 'RightHand', 'target': [0.7, 1.5, 0.2], 'solver': 'two_bone'}]}, "
                    "{'type': 'sphere', 'name': 'ball', 'parent': 'hero/RightHand'}]}");
    expect_vec3(joint_at(studio, "ball", 0.3), 1e-6, (Vec3){0.7, 1.5, 0.2});
    expect_near(joint_at(studio, "Hips", 0.25).y, 0.77, 1e-6);
    studio_close(studio);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clips_are_interpolated_and_retimed),
        cmocka_unit_test(morph_weights_come_from_the_file_the_clip_or_the_scene),
        cmocka_unit_test(keys_that_would_do_nothing_are_mistakes),
        cmocka_unit_test(mocap_channels_come_in_any_order),
        cmocka_unit_test(damaged_mocap_is_refused_by_line),
        cmocka_unit_test(retargeted_limbs_point_as_their_sources_do),
        cmocka_unit_test(objects_and_ik_work_on_imported_joints),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
