// Forward and inverse kinematics, skins and muscles.
#include "math/quat.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <stdio.h>

#define CAMERA                                                                                               \
    "'camera': {'position': [0, 0, 9], 'look_at': [0, 0, 0]}, 'timeline': {'fps': 100, 'duration': 1.01}"
#define HINGE "'type': 'revolute'"

static const char *const SOLVERS[] = {"two_bone", "ccd", "jacobian"};

// Joints j0, j1, ... a metre apart along X. `ik` may be empty.
static Studio *arm(int links, const char *joint, const char *ik) {
    Text joints = {0};
    text_printf(&joints, "{'name': 'j0', %s}", joint);
    for (int i = 1; i <= links; i++)
        text_printf(&joints, ", {'name': 'j%d', 'parent': 'j%d', 'offset': [1, 0, 0], %s}", i, i - 1, joint);
    Studio *studio = studio_open(
        "{" CAMERA
        ", 'objects': [{'type': 'skeleton', 'name': 'arm', 'radius': 0, 'joints': [%s], 'ik': [%s]}]}",
        joints.bytes, ik);
    text_free(&joints);
    return studio;
}

static Studio *reaching(int links, const char *joint, int solver, const char *target) {
    char ik[300];
    snprintf(ik, sizeof ik, "{'effector': 'j%d', 'solver': '%s', 'target': %s}", links, SOLVERS[solver],
             target);
    return arm(links, joint, ik);
}

static const Affine *place_of(const Studio *studio, const char *name) {
    return &studio->stage.world_from_node[studio_node(studio, name)];
}

static Vec3 at(const Studio *studio, const char *name) {
    return place_of(studio, name)->origin;
}

static Vec3 joint_at(const Studio *studio, int joint) {
    return studio->stage.world_from_node[scene_joint_node(studio_node(studio, "arm"), joint)].origin;
}

// How far the arm turns at a joint, in degrees.
static double bend_at(const Studio *studio, int joint) {
    const Vec3 in = joint ? vec3_sub(joint_at(studio, joint), joint_at(studio, joint - 1)) : (Vec3){1, 0, 0};
    const Vec3 out = vec3_sub(joint_at(studio, joint + 1), joint_at(studio, joint));
    return atan2(vec3_length(vec3_cross(in, out)), vec3_dot(in, out)) * 180 / PI;
}

TEST(quaternions_agree_with_matrices) {
    Random random = {5};
    for (int i = 0; i < 200; i++) {
        const Vec3 degrees = random_in_cube(&random, 400), v = random_direction(&random),
                   w = random_direction(&random);
        const Affine turn = affine_place(vec3_all(0), degrees, vec3_all(1), vec3_all(0));
        const Affine scaled = affine_place(v, degrees, (Vec3){2, 3, -0.5}, vec3_all(0));
        const Quat q = quat_from_degrees(degrees), half = quat_slerp(quat_identity(), q, 0.5);
        expect_vec3(quat_rotate(q, v), 1e-12, affine_vector(&turn, v));
        expect_vec3(quat_rotate(quat_from_affine(&scaled), v), 1e-12, affine_vector(&turn, v));
        expect_vec3(quat_rotate(quat_from_turn(quat_to_turn(q)), v), 1e-12, affine_vector(&turn, v));
        expect_vec3(quat_rotate(quat_multiply(half, half), v), 1e-12, affine_vector(&turn, v));
        expect_vec3(quat_rotate(quat_between(v, w), v), 1e-12, w);
        expect_vec3(quat_rotate(quat_between(v, vec3_scale(v, -3)), v), 1e-12, vec3_scale(v, -1));
    }
}

TEST(joints_carry_their_children_and_what_is_attached) {
    Studio *studio = studio_open(
        "{" CAMERA
        ", 'objects': [{'type': 'point', 'name': 'cup', 'parent': 'arm/tip', 'position': [1, 0, 0]},"
        " {'type': 'skeleton', 'name': 'arm', 'position': [0, 5, 0], 'scale': 2, 'radius': 0.1, 'joints': ["
        " {'name': 'tip', 'parent': 'elbow', 'offset': [1, 0, 0], 'type': 'prismatic', 'axis': [3, 0, 0], "
        "'value': '=t', 'limits': [0, 0.5]},"
        " {'name': 'elbow', 'parent': 'top', 'offset': [1, 0, 0], " HINGE ", 'value': 90},"
        " {'name': 'top', 'value': [0, 90, 0]}]}]}");
    studio_set_frame(studio, 25);
    expect_vec3(at(studio, "elbow"), 1e-12, (Vec3){0, 5, -2});
    expect_vec3(at(studio, "tip"), 1e-12, (Vec3){0, 7.5, -2});
    studio_set_frame(studio, 100);
    expect_vec3(at(studio, "cup"), 1e-12, (Vec3){0, 10, -2});
    const double capsules = PI * 0.01 * (1 + 1.5) + 2 * 4 * PI / 3 * 0.001;
    expect_between(mesh_volume(&studio_geometry(studio, "arm")->mesh), 0.98 * capsules, capsules);
    studio_close(studio);
}

// The target circles the root, passes behind it, and goes out of reach and back.
TEST(limbs_follow_their_targets_without_flipping) {
    for (int run = 0; run < 6; run++) {
        const int solver = run % 3, links = solver ? 5 : 2;
        char target[200];
        snprintf(target, sizeof target,
                 "['=%d * (0.75 + 0.4 * cos(2 * pi * t)) * cos(2 * pi * t)', '=%d * (0.75 + 0.4 * cos(2 * pi "
                 "* t)) * sin(2 * pi * t)', 0]",
                 links, links);
        Studio *studio = reaching(links, run < 3 ? "'type': 'ball'" : HINGE, solver, target);
        Vec3 last[6];
        for (int frame = 0; frame <= 100; frame++) {
            studio_set_frame(studio, frame);
            const double angle = 2 * PI * frame / 100, distance = links * fmin(0.75 + 0.4 * cos(angle), 1);
            expect_vec3(joint_at(studio, links), 1e-5,
                        (Vec3){distance * cos(angle), distance * sin(angle), 0});
            for (int joint = 1; joint <= links; joint++) {
                expect_near(vec3_distance(joint_at(studio, joint), joint_at(studio, joint - 1)), 1, 1e-9);
                if (frame)
                    expect_between(vec3_distance(joint_at(studio, joint), last[joint]), 0, 0.15 * links);
                last[joint] = joint_at(studio, joint);
            }
        }
        studio_set_frame(studio, 37);
        Studio *fresh = reaching(links, run < 3 ? "'type': 'ball'" : HINGE, solver, target);
        studio_set_frame(fresh, 37);
        expect_vec3(joint_at(studio, 1), 0, joint_at(fresh, 1));
        studio_close(fresh);
        studio_close(studio);
    }
}

TEST(a_tail_in_cones_reaches_to_all_sides_without_flipping) {
    for (int solver = 1; solver < 3; solver++) {
        Studio *studio =
            reaching(6, "'swing': 45", solver, "[4.5, '=2 * sin(2 * pi * t)', '=2 * cos(2 * pi * t)']");
        Vec3 last = joint_at(studio, 3);
        for (int frame = 1; frame <= 100; frame++) {
            studio_set_frame(studio, frame);
            expect_vec3(joint_at(studio, 6), 1e-3,
                        (Vec3){4.5, 2 * sin(2 * PI * frame / 100), 2 * cos(2 * PI * frame / 100)});
            expect_between(vec3_distance(joint_at(studio, 3), last), 0, 0.8);
            last = joint_at(studio, 3);
        }
        studio_close(studio);
    }
}

TEST(the_elbow_points_to_the_pole) {
    for (int solver = 0; solver < 3; solver++) {
        Studio *studio = reaching(2, "'type': 'ball'", solver,
                                  "[0, 0, 1.2], 'pole': ['=5 * cos(6 * t)', '=5 * sin(6 * t)', -3]");
        for (int frame = 0; frame <= 100; frame += 20) {
            studio_set_frame(studio, frame);
            expect_vec3(joint_at(studio, 1), 1e-5,
                        (Vec3){0.8 * cos(0.06 * frame), 0.8 * sin(0.06 * frame), 0.6});
        }
        studio_close(studio);
        for (int side = -1; side <= 1; side += 2) {
            studio =
                reaching(2, HINGE, solver,
                         side < 0 ? "[1.2, 0, 0], 'pole': [0, -1, 0]" : "[1.2, 0, 0], 'pole': [0, 1, 0]");
            expect_vec3(joint_at(studio, 1), 1e-5, (Vec3){0.6, 0.8 * side, 0});
            studio_close(studio);
        }
    }
}

TEST(limits_hold_and_choose_the_fold) {
    for (int solver = 0; solver < 3; solver++) {
        Studio *studio = reaching(2, HINGE ", 'limits': [-170, 60]", solver, "[1.2, 0, 0]");
        expect_vec3(joint_at(studio, 1), 1e-5, (Vec3){0.6, 0.8, 0});
        studio_close(studio);
        studio = reaching(2, HINGE ", 'limits': [-20, 30]", solver, "[0, -2, 0]");
        expect_near(bend_at(studio, 0), 20, 1e-3);
        expect_near(bend_at(studio, 1), solver ? 20 : 0, 1e-3); // two bones fold one way only
        studio_close(studio);
    }
    for (int solver = 1; solver < 3; solver++) {
        Studio *studio = reaching(3, "'swing': 25", solver, "[-1, 3, 3]");
        for (int joint = 0; joint < 3; joint++)
            expect_near(bend_at(studio, joint), 25, 1e-3);
        expect_near(joint_at(studio, 3).y, joint_at(studio, 3).z, 0.02);
        studio_close(studio);
    }
    Studio *studio = arm(1, "'limits': [-10, 30], 'value': [80, 0, 0]", "");
    expect_vec3(place_of(studio, "j0")->y, 1e-9, (Vec3){0, sqrt(0.75), 0.5});
    studio_close(studio);
}

TEST(stiff_joints_leave_the_work_to_others) {
    for (int solver = 1; solver < 3; solver++) {
        Studio *studio = studio_open("{" CAMERA ", 'objects': [{'type': 'skeleton', 'name': 'arm', 'radius': "
                                     "0, 'joints': [{'name': 'j0', 'stiffness': 1},"
                                     " {'name': 'j1', 'parent': 'j0', 'offset': [1, 0, 0]}, {'name': 'j2', "
                                     "'parent': 'j1', 'offset': [1, 0, 0], 'stiffness': 0.75},"
                                     " {'name': 'j3', 'parent': 'j2', 'offset': [1, 0, 0]}, {'name': 'j4', "
                                     "'parent': 'j3', 'offset': [1, 0, 0]}],"
                                     " 'ik': [{'effector': 'j4', 'target': [2.5, 1, 1], 'solver': '%s'}]}]}",
                                     SOLVERS[solver]);
        expect_vec3(joint_at(studio, 4), 1e-6, (Vec3){2.5, 1, 1});
        expect_near(bend_at(studio, 0), 0, 1e-9);
        expect_near(bend_at(studio, 2) / bend_at(studio, 3), 0.25, 0.02);
        studio_close(studio);
    }
}

#define TREE(name, value)                                                                                    \
    "{'type': 'skeleton', 'name': '" name                                                                    \
    "', 'radius': 0, 'rotation': [10, 20, 30], 'scale': [-2, 2, 2], 'joints': ["                             \
    " {'name': 'root', 'value': " value                                                                      \
    "}, {'name': 'fork', 'parent': 'root', 'offset': [0, 1, 0], 'value': " value "},"                        \
    " {'name': 'l', 'parent': 'fork', 'offset': [1, 1, 0], " HINGE ", 'value': " value                       \
    "}, {'name': 'left', 'parent': 'l', 'offset': [1, 0, 0]},"                                               \
    " {'name': 'r', 'parent': 'fork', 'offset': [-1, 1, 0], 'value': " value "},"                            \
    " {'name': 'right', 'parent': 'r', 'offset': [-1, 0, 0], 'type': 'prismatic', 'axis': [1, 0, 0], "       \
    "'limits': [-1, 0.3], 'value': " value "}]"

// The targets are the tips of a twin, so they can be reached.
TEST(several_effectors_share_a_trunk) {
    for (int solver = 1; solver < 3; solver++) {
        Studio *studio =
            studio_open("{" CAMERA ", 'objects': [" TREE(
                            "a", "0") ", 'ik': [{'effector': 'left', 'target': 'b/left', 'solver': '%s'},"
                                      " {'effector': 'right', 'target': 'b/right', 'solver': '%s'}]}, " TREE(
                                          "b", "'=60 * t - 30'") "}]}",
                        SOLVERS[solver], SOLVERS[solver]);
        for (int frame = 0; frame <= 100; frame += 25) {
            studio_set_frame(studio, frame);
            expect_vec3(at(studio, "a/left"), 0.01, at(studio, "b/left"));
            expect_vec3(at(studio, "a/right"), 0.01, at(studio, "b/right"));
        }
        studio_close(studio);
    }
}

TEST(a_goal_has_a_root_a_weight_and_a_rotation) {
    Studio *studio =
        arm(4, "'type': 'ball'",
            "{'effector': 'j4', 'root': 'j2', 'target': [2, 2, 0], 'weight': '=t', 'rotation': [0, 90, 0]}");
    for (int frame = 0; frame <= 100; frame += 50) {
        studio_set_frame(studio, frame);
        expect_vec3(joint_at(studio, 2), 1e-12, (Vec3){2, 0, 0});
        expect_vec3(joint_at(studio, 4), 1e-5, (Vec3){4 - 0.02 * frame, 0.02 * frame, 0});
    }
    expect_vec3(place_of(studio, "j4")->x, 1e-9, (Vec3){0, 0, -1});
    expect_vec3(place_of(studio, "j4")->y, 1e-9, (Vec3){0, 1, 0});
    studio_close(studio);
}

TEST(motion_capture_takes_values_and_targets) {
    scratch_write(
        "leg.bvh",
        "HIERARCHY\nROOT rig:Hip { OFFSET 0 0 0\nCHANNELS 4 Xposition Zrotation Xrotation Yrotation\n"
        "JOINT rig:Knee { OFFSET 0 -1 0\nCHANNELS 3 Zrotation Xrotation Yrotation\nEnd Site { OFFSET 0 -1 0 "
        "} } }\n"
        "MOTION\nFrames: 2\nFrame Time: 0.5\n0 0 0 0 40 0 0\n1 0 0 0 40 0 0\n");
    Studio *studio =
        studio_open("{" CAMERA ", 'objects': ["
                    " {'type': 'skeleton', 'name': 'a', 'file': 'leg.bvh', 'loop': true, 'joints': [{'name': "
                    "'Knee', 'value': [0, 0, 50]}]},"
                    " {'type': 'skeleton', 'name': 'b', 'file': 'leg.bvh', 'start': 0.5, 'speed': 2,"
                    " 'ik': [{'effector': 'Knee_end', 'target': [0.4, -1.2, 0], 'solver': 'two_bone'}]}]}");
    studio_set_frame(studio, 60);
    const Affine *joints = studio->stage.world_from_node;
    expect_vec3(joints[scene_joint_node(studio_node(studio, "a"), 2)].origin, 1e-5, (Vec3){1.2, -1, 0});
    // The knee stays on the side that the motion has it.
    expect_vec3(joints[scene_joint_node(studio_node(studio, "b"), 1)].origin, 1e-5, (Vec3){-0.4, -0.6, 0});
    studio_close(studio);
}

static Studio *sleeve(const char *elbow, const char *method) {
    return studio_open(
        "{" CAMERA
        ", 'objects': [{'type': 'skeleton', 'name': 'arm', 'radius': 0, 'position': ['=t', 0, 0], 'joints': ["
        " {'name': 'top', 'offset': [0, -2, 0]}, {'name': 'elbow', 'parent': 'top', 'offset': [0, 2, 0], "
        "'value': %s},"
        " {'name': 'tip', 'parent': 'elbow', 'offset': [0, 2, 0]}]},"
        " {'type': 'cylinder', 'name': 'skin', 'radius': 0.2, 'height': 4,"
        " 'deformers': [{'type': 'skin', 'skeleton': 'arm', 'method': '%s', 'resolution': 32}]}]}",
        elbow, method);
}

TEST(linear_skins_pinch_and_dual_quaternions_do_not) {
    for (int dual = 0; dual < 2; dual++) {
        Studio *studio = sleeve("[0, 120, 0]", dual ? "dual_quaternion" : "linear");
        const Mesh *mesh = &studio_geometry(studio, "skin")->mesh;
        double narrowest = 1;
        for (size_t i = 0; i < mesh->vertex_count; i++)
            if (fabsf(mesh->positions[i].y) < 1.9F)
                narrowest = fmin(narrowest, hypotf(mesh->positions[i].x, mesh->positions[i].z));
        expect_near(narrowest, dual ? 0.2 : 0.1, 1e-3);
        studio_close(studio);

        studio = sleeve("[0, 0, -90]", dual ? "dual_quaternion" : "linear");
        studio_set_frame(studio, 50);
        mesh = &studio_geometry(studio, "skin")->mesh;
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            const Vec3 p = vec3_from_float(mesh->rest_positions[i]);
            if (fabs(p.y) > 0.6)
                expect_vec3(vec3_from_float(mesh->positions[i]), 1e-5,
                            p.y < 0 ? (Vec3){p.x + 0.5, p.y, p.z} : (Vec3){p.y + 0.5, -p.x, p.z});
        }
        studio_close(studio);
    }
}

TEST(written_weights_blend_the_joints_and_spread_over_split_edges) {
#define WEIGHED                                                                                              \
    "{" CAMERA ", 'objects': [{'type': 'skeleton', 'name': 'arm', 'joints': [{'name': 'root'}, "             \
    "{'name': 'lift', 'parent': 'root', 'type': 'prismatic', 'axis': [0, 0, 1], 'value': 2}]}, "             \
    "{'type': 'mesh', 'name': 'skin', 'vertices': [[0, 0, 0], [1, 0, 0], [0.25, 1, 0]], 'faces': [[0, 1, "   \
    "2]], "                                                                                                  \
    "'deformers': [{'type': 'skin', 'skeleton': 'arm', 'resolution': %d, 'weights': [{'root': 1}, {'lift': " \
    "1}%s]}]}]}"
    for (int resolution = 0; resolution <= 8; resolution += 8) {
        Studio *studio = studio_open(WEIGHED, resolution, ", {'root': 3, 'lift': 1}");
        const Mesh *mesh = &studio_geometry(studio, "skin")->mesh;
        assert_int_equal(mesh->vertex_count > 3, resolution > 0);
        for (size_t i = 0; i < mesh->vertex_count; i++)
            expect_near(mesh->positions[i].z, 2 * mesh->rest_positions[i].x, 1e-6);
        studio_close(studio);
    }
    expect_contains(studio_mistakes(WEIGHED, 0, ""), "there are 2 here, and the shape has 3");
    expect_contains(studio_mistakes(WEIGHED, 0, ", {'lifts': 1}"), "did you mean \"lift\"?");
    expect_contains(studio_mistakes(WEIGHED, 0, ", {'lift': 0}"), "weights[2]: the vertex follows no joint");
}

#define ONE_BONE "{'type': 'skeleton', 'name': 'arm', 'joints': [{'name': 'rig:root', 'value': [0, 0, 90]}]}"

// Whatever vertices a shape adds to its own, they follow the weights or are refused.
TEST(written_weights_suit_any_shape_and_need_no_prefix) {
    static const char FORMAT[] =
        "{" CAMERA ", 'objects': [" ONE_BONE ", {'name': 'it', 'type': %s, 'deformers': [{'type': 'skin', "
        "'skeleton': 'arm', 'weights': [{'root': 1}, {'root': 1}, {'rig:root': 1}, {'root': 1}]}]}]}";
    static const char *const SHAPES[] = {"'quad'", "'polyhedron', 'kind': 'tetrahedron'",
                                         "'water', 'resolution': 2, 'ripples': 0"};
    for (size_t k = 0; k < COUNT_OF(SHAPES); k++) {
        Studio *studio = studio_open(FORMAT, SHAPES[k]);
        const Mesh *mesh = &studio_geometry(studio, "it")->mesh;
        assert_in_range(mesh->vertex_count, 4, 12);
        for (size_t i = 0; i < mesh->vertex_count; i++) {
            const Float3 rest = mesh->rest_positions[i];
            expect_vec3(vec3_from_float(mesh->positions[i]), 1e-6, (Vec3){-rest.y, rest.x, rest.z});
        }
        studio_close(studio);
    }
    expect_contains(studio_mistakes(FORMAT, "'water', 'resolution': 2, 'depth': 1"), "adds vertices");
}

TEST(one_leg_does_not_drag_the_other) {
    Studio *studio = studio_open(
        "{" CAMERA ", 'objects': [{'type': 'skeleton', 'name': 'legs', 'radius': 0, 'joints': ["
        " {'name': 'l', 'offset': [0.12, 1, 0], 'value': [60, 0, 0]}, {'name': 'lf', 'parent': 'l', "
        "'offset': [0, -1, 0]},"
        " {'name': 'r', 'offset': [-0.12, 1, 0]}, {'name': 'rf', 'parent': 'r', 'offset': [0, -1, 0]}]},"
        " {'type': 'group', 'deformers': [{'type': 'skin', 'skeleton': 'legs', 'resolution': 16}], "
        "'children': ["
        " {'type': 'cylinder', 'name': 'right', 'radius': 0.1, 'height': 0.8, 'position': [-0.12, 0.5, "
        "0]}]}]}");
    const Mesh *mesh = &studio_geometry(studio, "right")->mesh;
    double furthest = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        furthest = fmax(furthest, vec3_distance(vec3_from_float(mesh->positions[i]),
                                                vec3_from_float(mesh->rest_positions[i])));
    expect_near(furthest, 0, 1e-5);
    studio_close(studio);
}

TEST(a_muscle_keeps_its_volume_and_swells_the_skin) {
    Studio *studio =
        studio_open("{" CAMERA ", 'objects': [{'type': 'skeleton', 'name': 'arm', 'radius': 0, 'joints': "
                    "[{'name': 'top', 'offset': [0, -1, 0]},"
                    " {'name': 'end', 'parent': 'top', 'offset': [0, 2, 0], 'type': 'prismatic', 'axis': [0, "
                    "-1, 0], 'value': '=0.5 + t / 2'}]},"
                    " {'type': 'muscle', 'name': 'biceps', 'from': 'top', 'to': 'end', 'radius': 0.3},"
                    " {'type': 'mesh', 'name': 'skin', 'vertices': [[0.3, -0.5, 0], [0, -0.5, 1], [0.3, 0.5, "
                    "0]], 'faces': [[0, 1, 2]],"
                    " 'deformers': [{'type': 'bulge', 'muscle': 'biceps', 'resolution': 0}]}]}");
    const double volume = 8.0 / 15 * PI * 0.09 * 2;
    for (int frame = 0; frame <= 100; frame += 50) {
        studio_set_frame(studio, frame);
        expect_near(mesh_volume(&studio_geometry(studio, "biceps")->mesh), volume, 0.005 * volume);
    }
    const Float3 *skin = studio_geometry(studio, "skin")->mesh.positions;
    expect_vec3(vec3_from_float(skin[0]), 1e-6, (Vec3){0.3 * sqrt(2), -0.5, 0});
    expect_vec3(vec3_from_float(skin[1]), 0, (Vec3){0, -0.5, 1});
    expect_vec3(vec3_from_float(skin[2]), 1e-6, (Vec3){0.3, 0.5, 0});
    studio_close(studio);
}

// A triangle whose second corner is shared by two joints, and whose third has a morph target.
static void write_model(void) {
    const struct {
        float positions[9], target[9], weights[12];
        uint8_t joints[12];
    } data = {{0, 0, 0, 1, 0, 0, 0, 1, 0},
              {0, 0, 0, 0, 0, 0, 0, 0, 2},
              {1, 0, 0, 0, 0.5F, 0.5F, 0, 0, 1, 0, 0, 0},
              {0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0}};
    scratch_write_bytes("flap.bin", &data, sizeof data);
    scratch_write(
        "flap.gltf",
        "{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0, 1]}], \"skins\": [{\"joints\": [1, "
        "2]}],"
        " \"nodes\": [{\"mesh\": 0, \"skin\": 0}, {\"name\": \"base\", \"children\": [2]}, {\"name\": "
        "\"hinge\"}],"
        " \"meshes\": [{\"weights\": [1], \"extras\": {\"targetNames\": [\"lift\"]}, \"primitives\": "
        "[{\"attributes\":"
        " {\"POSITION\": 0, \"WEIGHTS_0\": 2, \"JOINTS_0\": 3}, \"targets\": [{\"POSITION\": 1}]}]}],"
        " \"buffers\": [{\"uri\": \"flap.bin\", \"byteLength\": 132}], \"bufferViews\": [{\"buffer\": 0, "
        "\"byteLength\": 132}],"
        " \"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"},"
        " {\"bufferView\": 0, \"byteOffset\": 36, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC3\"},"
        " {\"bufferView\": 0, \"byteOffset\": 72, \"componentType\": 5126, \"count\": 3, \"type\": \"VEC4\"},"
        " {\"bufferView\": 0, \"byteOffset\": 120, \"componentType\": 5121, \"count\": 3, \"type\": "
        "\"VEC4\"}]}");
}

static void expect_flap(const char *deformers, Vec3 second, Vec3 third) {
    Studio *studio =
        studio_open("{" CAMERA ", 'objects': [{'type': 'model', 'name': 'flap', 'file': 'flap.gltf',"
                    " 'joints': [{'name': 'hinge', 'value': [0, 0, '=90 * t']}], 'deformers': [%s]}]}",
                    deformers);
    studio_set_frame(studio, 100);
    const int last = studio->scene.nodes.items[studio_node(studio, "flap")].end - 1;
    const Float3 *positions = stage_shape(&studio->stage, last)->geometry.mesh.positions;
    expect_vec3(vec3_from_float(positions[1]), 1e-6, second);
    expect_vec3(vec3_from_float(positions[2]), 1e-6, third);
    studio_close(studio);
}

TEST(a_model_takes_values_methods_weights_and_deformers) {
    write_model();
    expect_flap("", (Vec3){0.5, 0.5, 0}, (Vec3){0, 1, 2});
    expect_flap("{'type': 'skin', 'method': 'dual_quaternion'}, {'type': 'morph', 'targets': [{'name': "
                "'lift', 'weight': '=t / 4'}]}",
                (Vec3){sqrt(0.5), sqrt(0.5), 0}, (Vec3){0, 1, 0.5});
    expect_flap("{'type': 'taper', 'center': [0, 0, 0], 'resolution': 4}", (Vec3){0.375, 0.5, 0},
                (Vec3){0, 1, 1});
}

TEST(mistakes_name_the_joint_and_the_mend) {
    static const char *const CASES[][3] = {
        {"", "", "a skeleton needs \"joints\""},
        {"{'name': 'a', 'parent': 'b'}, {'name': 'b', 'parent': 'a'}", "",
         "parents form a loop, a -> b -> a"},
        {"{'name': 'hand'}, {'name': 'b', 'parent': 'hnad'}", "",
         "joints[1].parent: no joint is named \"hnad\"; did you mean \"hand\"?"},
        {"{'name': 'a'}, {'name': 'a'}", "", "listed twice"},
        {"{'name': 'a', 'limits': [5, -5]}", "", "put the least first"},
        {"{'name': 'a', " HINGE ", 'value': [1, 2, 3]}", "", "give one number"},
        {"{'name': 'a', 'type': 'fixed', 'value': 3}", "", "a fixed joint does not move"},
        {"{'name': 'a'}", "{'effector': 'b', 'target': [0, 0, 0]}", "ik[0].effector: no joint is named"},
        {"{'name': 'a'}", "{'effector': 'a', 'target': [0, 0, 0]}", "no joint carries"},
        {"{'name': 'a'}, {'name': 'b', 'parent': 'a'}",
         "{'effector': 'b', 'target': [0, 0, 0], 'solver': 'two_bone'}", "needs two joints"},
        {"{'name': 'a'}, {'name': 'b', 'parent': 'a'}", "{'effector': 'b', 'root': 'b', 'target': [0, 0, 0]}",
         "does not carry"},
        {"{'name': 'a'}, {'name': 'b', 'parent': 'a', 'type': 'fixed'}",
         "{'effector': 'b', 'target': [0, 0, 0], 'rotation': [0, 0, 0]}", "rotation: \"b\" cannot turn"},
        {"{'name': 'a', 'type': 'prismatic'}",
         "{'effector': 'a', 'target': [0, 0, 0], 'rotation': [0, 0, 0]}", "rotation: \"a\" cannot turn"},
        {"{'name': 'a'}, {'name': 'b', 'parent': 'a'}", "{'effector': 'b', 'target': 'a'}", "loop"},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_contains(studio_mistakes("{" CAMERA
                                        ", 'objects': [{'type': 'skeleton', 'joints': [%s], 'ik': [%s]}]}",
                                        CASES[i][0], CASES[i][1]),
                        CASES[i][2]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quaternions_agree_with_matrices),
        cmocka_unit_test(joints_carry_their_children_and_what_is_attached),
        cmocka_unit_test(limbs_follow_their_targets_without_flipping),
        cmocka_unit_test(a_tail_in_cones_reaches_to_all_sides_without_flipping),
        cmocka_unit_test(the_elbow_points_to_the_pole),
        cmocka_unit_test(limits_hold_and_choose_the_fold),
        cmocka_unit_test(stiff_joints_leave_the_work_to_others),
        cmocka_unit_test(several_effectors_share_a_trunk),
        cmocka_unit_test(a_goal_has_a_root_a_weight_and_a_rotation),
        cmocka_unit_test(motion_capture_takes_values_and_targets),
        cmocka_unit_test(linear_skins_pinch_and_dual_quaternions_do_not),
        cmocka_unit_test(written_weights_blend_the_joints_and_spread_over_split_edges),
        cmocka_unit_test(written_weights_suit_any_shape_and_need_no_prefix),
        cmocka_unit_test(one_leg_does_not_drag_the_other),
        cmocka_unit_test(a_muscle_keeps_its_volume_and_swells_the_skin),
        cmocka_unit_test(a_model_takes_values_methods_weights_and_deformers),
        cmocka_unit_test(mistakes_name_the_joint_and_the_mend),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
