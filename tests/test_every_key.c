// No key is accepted and then ignored: for each there is a setting of the others in which two of its values
// differ in the picture or in what `inspect` prints. Most are found at random, and the rest are in samples.
#include "anim/constraint.h"
#include "anim/deformer.h"
#include "base/hash.h"
#include "geom/swept/profile.h"
#include "math/curve_types.h"
#include "physics/rigid/joint.h"
#include "physics/simulator.h"
#include "scene/format.h"
#include "shade/light.h"
#include "shade/material.h"
#include "shot/inspect.h"
#include "support/expect.h"
#include "support/invent.h"
#include "support/program.h"
#include "support/scratch.h"
#include "support/studio.h"
#include "value/ease.h"

#include <string.h>

enum { ATTEMPTS = 24, WIDTH = 16, HEIGHT = 12, FRAME = 5 };

// The sanitizers get a share of the keys, as they are ten times slower.
#ifdef __SANITIZE_ADDRESS__
enum { EVERY = 9 };
#else
enum { EVERY = 1 };
#endif

#define ANCHOR                                                                                               \
    "{'type': 'box', 'name': 'anchor', 'size': [3, 1, 3], 'position': [0, -0.8, 0], 'collider': true}"
#define VIEW "'camera': {'position': [2, 2, 4], 'look_at': [0, 0, 0]}, "

// A block in which keys matter that chance would not show to. Each of its keys is tried by exchanging 'key'
// with '_key', which the reader skips: so it is left out, or takes the second value. The type's other keys
// are tried at random on top of it.
typedef struct Sample {
    const char *type, *keys;
    const char *siblings; // go before it in its list; may be NULL
} Sample;

typedef struct Setting {
    const ParamFamily *family;  // NULL for a plain block
    const char *before, *after; // round a member of the family
    const Sample *samples;      // ends with one that has no type
    const char *exempt;         // " type.key type.key "; may be NULL
} Setting;

static uint64_t hash_frame(Studio *studio) {
    Image image;
    uint64_t hash = 0;
    if (studio_try_render(studio, FRAME, &image)) {
        Text line = {0};
        inspect_frame(&studio->stage, FRAME, true, &line);
        hash = hash_combine(hash_bytes(line.bytes, line.length),
                            hash_bytes(image.pixels, sizeof(Float3[WIDTH * HEIGHT])));
        text_free(&line);
    }
    image_free(&image);
    return hash;
}

// 0 if the scene is refused.
static uint64_t outcome(const Setting *setting, const Sample *sample, const char *keys) {
    Text json = {0};
    Text type = {0};
    if (setting->family)
        text_printf(&type, "'type': '%s', ", sample->type);
    text_printf(&json,
                "{'timeline': {'duration': 1}, 'image': {'width': %d, 'height': %d}, 'render': {'quality': "
                "'unbiased', 'spp': 1, 'max_bounces': 3}, %s%s{%s%s}%s}",
                WIDTH, HEIGHT, setting->before, sample->siblings ? sample->siblings : "", text_string(&type),
                keys, setting->after);
    text_free(&type);
    Studio *studio = studio_try_open(json.bytes);
    const uint64_t hash = studio ? hash_frame(studio) : 0;
    if (studio)
        studio_close(studio);
    text_free(&json);
    return hash;
}

static bool outcomes_differ(const Setting *setting, const Sample *sample, const char *one,
                            const char *other) {
    const uint64_t first = strcmp(one, other) != 0 ? outcome(setting, sample, one) : 0,
                   second = first ? outcome(setting, sample, other) : 0;
    return second && first != second;
}

// Exchanges 'key' and '_key' outside all brackets. Returns whether there was either.
static bool exchange(const char *keys, const char *key, Text *exchanged) {
    const size_t length = strlen(key);
    bool found = false;
    int depth = 0;
    for (const char *at = keys; *at; at++) {
        text_append(exchanged, at, 1);
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        if (depth || *at != '\'')
            continue;
        const bool skipped = at[1] == '_';
        const char *name = at + 1 + skipped;
        if (strncmp(name, key, length) != 0 || strncmp(name + length, "':", 2) != 0)
            continue;
        found = true;
        text_add(exchanged, skipped ? "" : "_");
        at += skipped;
    }
    return found;
}

static bool acts_at_random(const Setting *setting, const Sample *sample, const ParamType *type,
                           const Param *param, int attempt) {
    Inventor inventor = {{hash_bytes(param->name, strlen(param->name)) + (uint64_t)attempt},
                         attempt % 4 * 0.25,
                         .plain = true,
                         .depth = 1,
                         .given = sample->keys};
    text_add(&inventor.json, sample->keys);
    text_add(&inventor.json, *sample->keys ? ", " : "");
    invent_keys(&inventor, type, param);
    text_printf(&inventor.json, "'%s': ", param->name);
    const size_t shared = inventor.json.length;
    invent_value(&inventor, param);
    Text first = {0};
    text_add(&first, inventor.json.bytes);
    inventor.json.length = shared;
    invent_value(&inventor, param);
    const bool acts = outcomes_differ(setting, sample, first.bytes, inventor.json.bytes);
    text_free(&first);
    text_free(&inventor.json);
    return acts;
}

static bool key_acts(const Setting *setting, const ParamType *type, const Param *param) {
    const Sample bare = {type->name, ""};
    ARRAY(const Sample *) bases = {0};
    bool acts = false;
    for (const Sample *sample = setting->samples; sample && sample->type && !acts; sample++) {
        if (strcmp(sample->type, type->name) != 0)
            continue;
        Text exchanged = {0};
        if (exchange(sample->keys, param->name, &exchanged))
            acts = outcomes_differ(setting, sample, sample->keys, exchanged.bytes);
        else
            ARRAY_PUSH(bases, sample);
        text_free(&exchanged);
    }
    ARRAY_PUSH(bases, &bare);
    for (size_t i = 0; i < ATTEMPTS * bases.count && !acts && invent_can(param); i++)
        acts = acts_at_random(setting, bases.items[i % bases.count], type, param, (int)(i / bases.count));
    free(bases.items);
    return acts;
}

static void examine_types(const Setting *setting, const ParamType *const *types) {
    Text idle = {0}, name = {0};
    int turn = 0;
    for (const ParamType *const *type = types; *type; type++) {
        for (const Param *param = (*type)->params; param != (*type)->params + (*type)->count; param++) {
            text_clear(&name);
            text_printf(&name, " %s.%s ", (*type)->name, param->name);
            const bool exempt = setting->exempt && strstr(setting->exempt, name.bytes);
            if (turn++ % EVERY == 0 && !exempt && !key_acts(setting, *type, param))
                text_add(&idle, name.bytes);
        }
    }
    if (idle.length)
        fail_msg("these keys are ignored, or need a sample that shows what they do:%s", idle.bytes);
    assert_in_range(turn, 2, 10000);
    text_free(&name);
}

static void examine(const Setting *setting) {
    examine_types(setting, setting->family->types);
}

// The keys that the family has in common, on the type of the first sample.
static void examine_common(const Setting *setting) {
    ParamType common = *setting->family->common;
    common.name = setting->samples->type;
    examine_types(setting, (const ParamType *[]){&common, NULL});
}

static void examine_block(const ParamType *holder, const char *key, const Setting *setting) {
    examine_types(setting, (const ParamType *[]){param_find(holder, key)->block, NULL});
}

// p0.png to p2.png and m0.obj to m2.obj are sequences. "raw" is a volume whose bytes are all different.
static int write_files(void **state) {
    (void)state;
    scratch_write("m0.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    scratch_write("m1.obj", "v 0 0 0\nv -1 0 0\nv 0 1 1\nf 1 2 3\n");
    scratch_write("m2.obj", "v 0 0 1\nv 1 0 0\nv 0 2 0\nf 1 2 3\n");
    scratch_write("raw", "az0Z9!~b");
    scratch_write("raw2", "!~0z9Aab");
    scratch_write("high", "az0\xf0"
                          "9!~\xc0#yM1}cx$");
    scratch_write("wide", "az0Z9!~b#yM1}cx$");
    scratch_write_json("lamp.gltf", "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0]}], 'nodes': "
                                    "[{'translation': [0, 1, 0], 'extensions': "
                                    "{'KHR_lights_punctual': {'light': 0}}}], 'extensions': "
                                    "{'KHR_lights_punctual': {'lights': [{'type': 'point'}]}}}");
    return shell_run("for f in puppet.glb jacks.bvh; do cp \"$PROJECT/scenes/assets/$f\" .; done; i=0;"
                     "for f in fir fir_depth fir_normals; do cp \"$PROJECT/scenes/assets/$f.png\" p$i.png; "
                     "i=$((i + 1)); done;"
                     "awk 'frames { $1 = 9 * n++ } /^Frame Time/ { frames = 1 } 1' jacks.bvh >run.bvh")
        .status;
}

#define TRIANGLE "[[0, 0, 0], [2, 0, 0], [0, 2, 0]]"
#define PYRAMID                                                                                              \
    "'vertices': [[0, 0, 1], [1, 0, 0], [0, 1, 0], [-1, 0, -1]], 'faces': [[0, 1, 2], [0, 2, 3], [1, 3, "    \
    "2], [0, 3, 1]]"
#define STOPS "[{'value': 0, 'color': 'red'}, {'value': 1, 'color': 'blue'}]"
#define ARM                                                                                                  \
    "[{'name': 'a'}, {'name': 'b', 'parent': 'a', 'offset': [0, 1, 0], 'value': [0, 0, '=300 * t']}, "       \
    "{'name': 'c', 'parent': 'b', 'offset': [0, 1, 0]}]"

static const Sample SHAPES[] = {
    {"instance", "'of': 'ball', '_of': 'cube'"},
    {"model", "'file': 'm0.obj', '_file': 'm1.obj', 'up': 'z', 'fit': 2"},
    {"model", "'file': 'lamp.gltf', 'light_strength': 5"},
    {"model", "'file': 'puppet.glb', 'clip': 'Wave', 'start': 0.1, 'offset': 0.7, 'speed': 2, 'loop': true, "
              "'materials': {'Shirt': {}},"
              " 'joints': [{'name': 'Spine', 'value': [40, 0, 0]}], 'ik': [{'effector': 'LeftHand', "
              "'target': [1, 1, 1]}]"},
    {"model", "'file': 'puppet.glb', 'time': 0.6"},
    {"model", "'file': 'puppet.glb', 'clips': [{'clip': 'Wave'}]"},
    {"model", "'file': 'puppet.glb', 'motion': 'jacks.bvh'"},
    {"model", "'file': 'puppet.glb', 'motion': 'jacks.bvh', 'map': {'LeftShoulder': 'RightArm', "
              "'RightShoulder': 'LeftArm'}"},
    {"model", "'file': 'puppet.glb', 'motion': 'run.bvh', 'travel': 'in_place'"},
    {"mesh", "'file': 'm0.obj', '_file': 'm1.obj', 'up': 'z', 'fit': 2"},
    {"mesh", "'file': 'm%d.obj', 'first': 1, 'speed': 0.6, 'loop': true"},
    {"mesh", "'vertices': " TRIANGLE ", '_vertices': [[0, 0, 0], [1, 0, 0], [0, 1, 1]], 'faces': [[0, 1, "
             "2]], 'normals': [[1, 0, 1], [0, 1, 1], [0, 0, 1]],"
             " 'uvs': [[0, 0], [0, 3], [2, 1]], 'colors': ['red', 'blue', 'lime'], 'smooth': true, "
             "'_smooth': false, 'material': {'color': {'type': 'noise', 'space': 'uv'}}"},
    {"mesh", PYRAMID ", '_faces': [[0, 1, 2]], 'subdivide': 1, 'sharp_angle': 10"},
    {"mesh", PYRAMID ", 'crease_angle': 170, '_crease_angle': 10"},
    {"points", "'file': 'm0.obj', '_file': 'm1.obj', 'up': 'z', 'fit': 2"},
    {"points", "'file': 'm%d.obj', 'first': 1, 'speed': 0.6, 'loop': true"},
    {"points", "'points': " TRIANGLE ", 'radii': [0.5, 0.2, 0.9], 'colors': ['red', 'blue', 'lime']"},
    {"sweep", "'profile': {'type': 'star'}"},
    {"text", "'text': 'AV\\nb', '_text': 'c'"},
    {"text", "'size': 60, 'depth': 9"},
    {"bezier_surface", "'points': [[0, 0, 0], [1, 0, 0], [2, 1, 0], [0, 1, 1], [1, 1, 1], [2, 1, 1]], "
                       "'degree': {'u': 2, 'v': 1}, '_degree': {'u': 1, 'v': 2},"
                       " '_points': [[0, 0, 0], [1, 1, 0], [2, 1, 0], [0, 1, 1], [1, 2, 1], [2, 1, 1]], "
                       "'_patches': [[0, 2, 1, 3, 5, 4]]"},
    {"bspline_surface",
     "'points': [[[0, 0, 0], [1, 1, 0], [2, 0, 0], [3, 1, 0]], [[0, 0, 1], [1, 2, 1], [2, 0, 1], [3, 0, "
     "1]]], 'degree': {'u': 2, 'v': 1}, 'knots': {'u': [0, 0, 0, 0.1, 1, 1, 1]}"},
    {"nurbs_surface", "'points': [[[0, 0, 0], [1, 1, 0], [2, 0, 0], [3, 1, 0]], [[0, 0, 1], [1, 2, 1], [2, "
                      "0, 1], [3, 0, 1]]], 'degree': {'u': 2, 'v': 1}, 'knots': {'u': [0, 0, 0, 0.1, 1, 1, "
                      "1]}, 'weights': [[1, 5, 1, 1], [1, 5, 1, 1]]"},
    {"voxels",
     "'size': 2, 'resolution': 16, 'cutaway': {'position': [1, 1, 1], 'size': 2}, 'colors': " STOPS},
    {"voxels", "'resolution': 8, 'solid': {'type': 'torus'}"},
    {"voxels",
     "'size': 2, 'file': 'raw', '_file': 'raw2', 'dimensions': [2, 2, 2], '_dimensions': [4, 2, 1]"},
    {"voxels", "'size': 2, 'file': 'wide', 'dimensions': [2, 2, 2], 'format': 'uint16', 'byte_order': 'big'"},
    {"voxels", "'size': 2, 'file': 'high', 'dimensions': [2, 2, 2], 'format': 'uint16', '_format': 'int16'"},
    {"voxels", "'size': 2, 'slices': ['p0.png', 'p1.png']"},
    {"voxels", "'size': 2, 'stack': 'p%d.png'"},
    {"mandelbulb", "'detail': 0.1, '_detail': 0.01"},
    {"heightfield", "'file': 'p1.png', 'resolution': 16"},
    {"terrain", "'resolution': 65, '_resolution': 33, 'size': 3"},
    {"billboard", "'size': 3, 'file': 'p0.png', '_file': 'p2.png', 'depth_map': 'p1.png', 'normal_map': "
                  "'p2.png', 'cutoff': 0"},
    {"billboard", "'size': 3, 'file': 'p0.png', 'depth_map': 'p1.png', 'thickness': 1"},
    {"lsystem",
     "'axiom': 'A', '_axiom': 'F', 'iterations': 4, 'step': 0.4, 'leaf_size': 0.8, 'leaf': 'ball', 'rules': "
     "['A -> F(k * random())~[+FA][-A]'], '_rules': ['A -> F(k)'],"
     " 'constants': [{'name': 'k', 'value': 0.5}], '_constants': [{'name': 'k', 'value': 1}], 'radius': 0.3, "
     "'sides': 3, 'bark_color': 'red', 'light_seeking': 0.5, 'light_direction': [1, -1, 0]"},
    {"lsystem", "'axiom': 'A', 'iterations': 5, 'step': 0.3, 'radius': 0.3, 'rules': ['A -> F[+A][-A]'], "
                "'shading': 9, 'prune_below': 0.9"},
    {"skeleton", "'joints': " ARM ", '_joints': [{'name': 'a'}, {'name': 'c', 'parent': 'a', 'offset': [1, "
                 "0, 0]}], 'ik': [{'effector': 'c', 'target': [1, 1, 1]}], 'radius': 0.4"},
    {"skeleton", "'file': 'jacks.bvh', '_file': 'puppet.glb', 'start': -0.3, 'speed': 2.5, 'loop': true"},
    {"muscle", "'from': 'anchor', '_from': 'q', 'to': 'p', '_to': 'q'",
     "{'type': 'point', 'name': 'p', 'position': [0, 1, 0]}, {'type': 'point', 'name': 'q', 'position': [1, "
     "1, 0]}, "},
    {"water", "'size': 4, 'resolution': 8, 'depth': 0.2, 'waves': [{'amplitude': 0.2}], 'ripples': 0.2, "
              "'_ripples': 0.4, 'ripple_size': 2, 'current': [1, 0], 'seed': 1"},
    {"water",
     "'wind': 5, '_wind': 6, 'detail': 4, '_detail': 5, 'wind_direction': [1, 0], 'wind_steepness': 2"},
    {"water", "'size': 4, 'resolution': 8, '_resolution': 9, 'wind': 5, 'wind_wavelength': 3"},
    {0},
};

TEST(of_shapes) {
    // No second font is sure to be there, and a file's length allows only one header.
    examine(&(Setting){
        &OBJECT_FAMILY,
        VIEW "'prototypes': {'ball': {'type': 'sphere'}, 'cube': {'type': 'box'}}, 'objects': [" ANCHOR
             ", {'type': 'group', 'name': 'it', 'children': [",
        "]}]", SHAPES, " text.font voxels.header "});
}

#define KNOTS "'degree': 2, 'knots': [0, 0, 0, 0.1, 1, 1, 1]"
#define ZIGZAG "'points': [[0, 0, 0], [1, 1, 0], [2, 0, 0], [3, 1, 1]], "
#define FLAT_ZIGZAG "'points': [[0, 0], [1, 0], [2, 2], [0, 1]], "

static const Sample CURVES[] = {
    {"bspline", ZIGZAG KNOTS},
    {"nurbs", ZIGZAG KNOTS ", 'weights': [1, 5, 1, 1]"},
    {0},
};

TEST(of_curves) {
    examine(
        &(Setting){&CURVE_FAMILY, VIEW "'objects': [{'type': 'sweep', 'name': 'it', 'path': ", "}]", CURVES});
}

static const Sample PROFILES[] = {
    {"bspline", FLAT_ZIGZAG KNOTS},
    {"nurbs", FLAT_ZIGZAG KNOTS ", 'weights': [1, 5, 1, 1]"},
    {"svg", "'d': 'M0 0H9V9H0Z M3 3H6V6H3Z', 'fill_rule': 'evenodd'"},
    {0},
};

TEST(of_profiles) {
    // A sweep closes these two with a straight line in any case.
    examine(&(Setting){&PROFILE_FAMILY, VIEW "'objects': [{'type': 'sweep', 'name': 'it', 'profile': ", "}]",
                       PROFILES, " polyline.closed bezier.closed "});
}

TEST(of_eases) {
    examine(&(Setting){&EASE_FAMILY,
                       VIEW "'objects': [{'type': 'box', 'name': 'it', 'scale': {'keys': [{'t': 0, 'value': "
                            "1}, {'t': 0.5, 'value': 2}], 'ease': ",
                       "}}]"});
}

static const Sample CONSTRAINTS[] = {
    {"follow", "'target': 'anchor', 'turn': true"},
    {"ride", "'surface': 'other', '_surface': 'anchor', 'offset': 0.1"},
    {"ride", "'surface': 'other', 'direction': [0, 1, 0], 'reach': 0.01, '_reach': 9"},
    {"scatter", "'surface': 'other', '_surface': 'anchor'"},
    {0},
};

TEST(of_constraints) {
    examine(&(Setting){&CONSTRAINT_FAMILY,
                       VIEW "'objects': [{'type': 'polyhedron', 'name': 'anchor', 'position': [0.3, -1, "
                            "'=t'], 'rotation': [20, 0, 30]}, {'type': 'box', 'name': 'other', 'size': 1.5},"
                            " {'type': 'box', 'name': 'it', 'repeat': 6, 'size': 0.2, 'position': [0.1, 1, "
                            "0.2], 'constraints': [",
                       "]}]", CONSTRAINTS});
}

#define JOINED                                                                                               \
    "'body': 'it', '_body': 'third', 'to': 'other', '_to': 'anchor', 'break_time': 0.15, '_break_force': "   \
    "0.01"
#define TWISTED JOINED ", '_break_torque': 0.001"

static const Sample JOINTS[] = {
    {"ball", TWISTED ", 'friction': 1"},
    {"ball", JOINED ", 'swing': 5, 'axis': [0, 0, 1], '_axis': [1, 0, 0]"},
    {"hinge", TWISTED},
    {"slider", TWISTED},
    {"fixed", TWISTED},
    {"distance", JOINED},
    {"spring", JOINED},
    {0},
};

TEST(of_joints) {
    examine(&(Setting){
        &BODY_JOINT_FAMILY,
        VIEW "'objects': [" ANCHOR ", {'type': 'box', 'name': 'it', 'position': [0, 1, 0], 'body': {'mass': "
             "1, 'velocity': [3, 2, 1], 'angular_velocity': [300, 400, 500]}},"
             " {'type': 'box', 'name': 'other', 'position': [0.9, 1, 0], 'body': {'mass': 1}}, {'type': "
             "'sphere', 'name': 'third', 'position': [0, 4, 0], 'body': {}}], 'physics': {'joints': [",
        "]}", JOINTS});
}

static const Sample DEFORMERS[] = {
    {"ffd",
     "'offsets': [{'index': [1, 1, 1], 'value': [1, 1, 0]}, {'index': [2, 1, 1], 'value': [1, 1, 0]}], "
     "'bounds': [[-1, -1, -1], [0.5, 0.5, 1]], 'falloff': 1, 'divisions': [3, 3, 3], 'resolution': 4"},
    {"bulge", "'muscle': 'flexor', '_muscle': 'extensor', 'resolution': 4"},
    {"morph", "'targets': [{'shape': {'type': 'sphere'}}], '_targets': [{'shape': {'type': 'cone'}}], "
              "'amount': 0.5, 'resolution': 4"},
    {"skin", "'skeleton': 'arm', '_skeleton': 'post', 'resolution': 4"},
    {0},
};

TEST(of_deformers) {
    // Weights are for a mesh, and test_skeleton.c gives them.
    examine(&(Setting){
        &DEFORMER_FAMILY,
        VIEW "'objects': [" ANCHOR
             ", {'type': 'skeleton', 'name': 'arm', 'position': [0, -1, 0], 'joints': " ARM "},"
             "{'type': 'skeleton', 'name': 'post', 'joints': [{'name': 'd'}, {'name': 'e', 'parent': 'd', "
             "'offset': [0, 1, 0]}]},"
             "{'type': 'muscle', 'name': 'flexor', 'from': 'a', 'to': 'c', 'radius': 0.6, 'visible': false},"
             "{'type': 'muscle', 'name': 'extensor', 'from': 'd', 'to': 'c', 'visible': false},"
             "{'type': 'box', 'name': 'it', 'size': 1.5, 'deformers': [",
        "]}]", DEFORMERS, " skin.weights "});
}

TEST(of_materials) {
    examine(&(Setting){
        &MATERIAL_FAMILY,
        VIEW
        "'lights': [{'type': 'sun', 'direction': [0, -1, 0.5]}, {'type': 'ambient'}], 'objects': [" ANCHOR
        ", {'type': 'cylinder', 'position': [0, 0.8, 0], 'material': ",
        "}]"});
}

#define MORPH_PICTURE(file, point) "{'file': '" file "', 'grid': [[" point "]]}"

static const Sample TEXTURES[] = {
    {"image", "'file': 'p0.png', '_file': 'p2.png', 'tiling': 2"},
    {"image", "'file': 'p%d.png', 'first': 1, 'speed': 0.6, 'loop': true"},
    {"image", "'file': 'p2.png', 'tiling': 0.03, 'offset': [0.5, 0.5], 'filter': 'nearest'"},
    {"wood", "'size': 1"},
    {"grid", "'values': [0, 1, 2, 3], '_values': [3, 1, 1, 0], 'dimensions': [2, 2, 1], '_dimensions': [1, "
             "2, 2], 'size': 3"},
    {"grid", "'file': 'raw', '_file': 'raw2', 'dimensions': [2, 2, 2], 'size': 3"},
    {"morph",
     "'from': " MORPH_PICTURE("p0.png", "[0.3, 0.3]") ", '_from': " MORPH_PICTURE(
         "p1.png",
         "[0.3, 0.3]") ", 'to': " MORPH_PICTURE("p2.png",
                                                "[0.7, 0.6]") ", '_to': " MORPH_PICTURE("p1.png",
                                                                                        "[0.7, 0.6]") ", "
                                                                                                      "'amoun"
                                                                                                      "t': "
                                                                                                      "0.2, "
                                                                                                      "'fade'"
                                                                                                      ": "
                                                                                                      "0.9"},
    {0},
};

TEST(of_textures) {
    // A file's length allows only one format.
    examine(&(Setting){&TEXTURE_FAMILY, VIEW "'objects': [{'type': 'sphere', 'material': {'emission': ",
                       "}}]", TEXTURES, " grid.format "});
}

TEST(of_lights) {
    static const Sample LIGHTS[] = {{"environment", "'file': 'p2.png', 'rotation': [0, 90, 0]"}, {0}};
    examine(&(Setting){&LIGHT_FAMILY, VIEW "'objects': [" ANCHOR "], 'lights': [", "]", LIGHTS});
}

TEST(of_cameras) {
    static const Sample CAMERAS[] = {
        {"perspective", "'position': [2, 2, 4], 'look_at': [0, 0, -9], 'aperture': 1, 'focus': 'anchor'"},
        {0}};
    examine(&(Setting){&CAMERA_FAMILY, "'objects': [" ANCHOR "], 'camera': ", "", CAMERAS});
}

static const Sample FORCES[] = {
    {"buoyancy", "'water': 'pond'"},
    {"repeller", "'position': [0.3, 0.1, 0.01]"},
    {0},
};

TEST(of_forces) {
    // There are enough masses for the pair forces to use their tree.
    examine(&(Setting){&FORCE_FAMILY,
                       VIEW
                       "'physics': {'step': 0.05}, 'objects': [{'type': 'point', 'name': 'anchor'}, {'type': "
                       "'water', 'name': 'pond', 'size': 4, 'resolution': 2, 'position': [0, 1, 0]}],"
                       " 'simulators': [{'type': 'springs', 'name': 'it', 'masses': [{'repeat': 401, "
                       "'charge': 1, 'velocity': [0, 1, 1],"
                       " 'position': ['=random()', '=random()', '=random()']}], 'forces': [",
                       "]}]", FORCES});
}

#define SPRAY "'rate': 60, 'radius': 0.3, 'speed': 6, 'spread': 180"
#define BLOCK_OF_LIQUID "'fill': [{'type': 'box', 'position': [0, 0.3, 0]}], 'spacing': 0.2"
#define SPLASH(name, speed)                                                                                  \
    "{'type': 'liquid', 'name': '" name "', " BLOCK_OF_LIQUID ", 'velocity': [0, " speed ", 0]}, "
#define STRANDS "'count': 150, 'radius': 0.03, 'guides': 8"
#define TUFT                                                                                                 \
    "'surface': {'type': 'sphere', 'radius': 0.05, 'position': [0, -0.1, 0]}, 'count': 40, 'guides': 40, "   \
    "'length': 0.5, 'radius': 0.02, 'stiffness': 0.001"
#define FIRE                                                                                                 \
    "'spacing': 0.25, 'domain': [[-1, 0, -1], [1, 2, 1]], 'fuel': 1, 'temperature': 900, 'reach': 0.5"
#define CRUSH "'forces': [{'type': 'attractor', 'strength': 200, 'falloff': 0, 'radius': 0.01}]"

static const Sample SIMULATORS[] = {
    {"particles", SPRAY},
    {"particles", SPRAY ", 'emitter': {'type': 'box', 'position': ['=5 * t', 1, 0]}, 'inherit': 1, 'charge': "
                        "100, 'forces': [{'type': 'magnetic'}],"
                        " 'children': [{'when': 'life', 'count': 20}], 'shape': {'type': 'box'}, '_shape': "
                        "{'type': 'cone'}, 'spin': 200"},
    {"particles", SPRAY ", 'draw': 'billboards', 'sprite': {'type': 'disk'}"},
    {"flock", "'count': 5, 'shape': {'type': 'box'}"},
    {"springs", "'masses': [{'position': [0, 1, 0]}, {'position': [1, 0, 1]}], 'springs': [{'ends': [0, 1], "
                "'length': 0.5}]"},
    {"springs", "'masses': [{'position': [0, 1, 0]}, {'position': [1, 1, 1]}], 'springs': [{'ends': [0, 1], "
                "'length': 0.5, 'stiffness': 9000}], 'integrator': 'adaptive', 'tolerance': 0.1"},
    {"springs", "'masses': [{'velocity': [1, -5, 0]}], 'restitution': 0"},
    {"rope", "'velocity': [0, -6, 0]"},
    {"rope", "'from': [-1, 0.2, 0], 'to': [1, 0.3, 0.1], 'length': 3, 'pins': ['start']"},
    {"rope", "'from': [-0.5, 0, 0], 'to': [0.5, 0.1, 0], 'radius': 0.03, 'self_collision': false, " CRUSH},
    {"hair", STRANDS ", 'surface': 'anchor', '_surface': {'type': 'sphere'}, 'facing': [1, 0, 0], 'angle': "
                     "60, 'inside': {'type': 'sphere', 'radius': 2}"},
    {"hair", STRANDS},
    {"hair", TUFT ", 'self_collision': false"},
    {"grass", STRANDS
     ", 'surface': 'anchor', '_surface': {'type': 'sphere'}, 'inside': {'type': 'sphere'}, 'mottle': 0.9"},
    {"grass", TUFT ", 'angle': 180, 'self_collision': true, 'friction': 5"},
    {"cloth", "'shape': {'type': 'box', 'position': [0, 1, 0]}, 'pins': ['top']"},
    {"cloth", "'resolution': 8, 'rotation': [20, 0, 10], 'self_collision': false, " CRUSH},
    {"soft_body", "'shape': {'type': 'box'}, '_shape': {'type': 'cone'}, 'position': [0, 1, 0], "
                  "'resolution': 2, 'pins': ['top']"},
    {"soft_body", "'shape': {'type': 'torus', 'major_radius': 0.5, 'minor_radius': 0.1}, 'resolution': 10, "
                  "'young': 3000, 'self_collision': false, " CRUSH},
    {"liquid", BLOCK_OF_LIQUID
     ", '_spacing': 0.25, '_fill': [{'type': 'sphere', 'radius': 0.5}], 'inflows': [{'position': [1, 1, 0], "
     "'radius': 0.3}], 'drains': [{'shape': {'type': 'sphere', 'radius': 0.3}}]"},
    {"liquid", BLOCK_OF_LIQUID ", 'velocity': [3, 0, 0], 'domain': [[-0.6, -0.3, -0.6], [0.6, 2, 0.6]], "
                               "'_domain': [[-1, -1, -1], [1, 2, 1]], 'open': ['right']"},
    {"liquid", BLOCK_OF_LIQUID ", 'method': 'pbf', 'surface_tension': 50"},
    {"spray", "'of': 'slow', 'amount': 30, 'life': 0.05, 'radius': 0.2",
     SPLASH("fast", "-9") SPLASH("slow", "-6")},
    {"spray", "'amount': 30, 'max_count': 2", SPLASH("fast", "-9")},
    {"smoke", FIRE ", '_spacing': 0.3, '_domain': [[-1, 0, -1], [1, 1, 1]], 'emitter': {'type': 'box'}"},
    {0},
};

TEST(of_simulators) {
    examine(&(Setting){&SIMULATOR_FAMILY,
                       VIEW "'physics': {'step': 0.02, 'forces': [{'type': 'wind'}]}, 'objects': [" ANCHOR
                            "], 'simulators': [",
                       "]", SIMULATORS});
}

#define NAMED "'name': 'it', 'parent': 'anchor'"
#define SAMPLES(...) ((const Sample[]){__VA_ARGS__, {0}})

TEST(common_to_objects) {
    examine_common(&(Setting){&OBJECT_FAMILY,
                              VIEW "'objects': [" ANCHOR
                                   ", {'type': 'sphere', 'name': 'ball', 'position': [0, 0.6, 0], 'radius': "
                                   "0.3, 'body': {'velocity': [0, -3, 0]}}, ",
                              "]", SAMPLES({"box", NAMED}, {"box", "'size': 0.5, 'collider': true"})});
}

TEST(common_to_lights_textures_and_simulators) {
    examine_common(&(Setting){&LIGHT_FAMILY, VIEW "'objects': [" ANCHOR "], 'lights': [", "]",
                              SAMPLES({"point", NAMED ", 'position': [0, 2, 0], 'temperature': 2000"})});
    examine_common(&(Setting){&TEXTURE_FAMILY,
                              VIEW "'objects': [{'type': 'sphere', 'material': {'emission': ", "}}]",
                              SAMPLES({"noise", ""})});
    examine_common(&(Setting){
        &SIMULATOR_FAMILY, VIEW "'objects': [" ANCHOR "], 'simulators': [", "]",
        SAMPLES({"particles", "'rate': 60, 'radius': 0.3, 'velocity': [0, 6, 0], 'spread': 30, " NAMED})});
}

TEST(of_colliders_fog_and_physics) {
    examine_block(OBJECT_FAMILY.common, "collider",
                  &(Setting){NULL,
                             VIEW "'objects': [{'type': 'sphere', 'name': 'it', 'position': [0, 1.1, 0], "
                                  "'body': {'velocity': [3, -3, 0]}}, {'type': 'plane', 'collider': ",
                             "}]", SAMPLES({"collider", "'friction': 0"})});
    examine_block(&SCENE_TYPE, "fog", &(Setting){NULL, VIEW "'objects': [" ANCHOR "], 'fog': ", ""});
    examine_block(
        &SCENE_TYPE, "physics",
        &(Setting){NULL,
                   VIEW "'objects': [" ANCHOR
                        ", {'type': 'box', 'name': 'it', 'position': [0, 2, 0], 'body': {}}], 'physics': ",
                   "", SAMPLES({"physics", "'joints': [{'type': 'fixed', 'body': 'it'}]"})});
}

// Falling asleep takes longer than these scenes last, and a ragdoll needs a skeleton.
TEST(of_bodies) {
    examine_block(OBJECT_FAMILY.common, "body",
                  &(Setting){NULL,
                             VIEW "'objects': [" ANCHOR
                                  ", {'type': 'torus', 'major_radius': 0.5, 'minor_radius': 0.1, 'name': "
                                  "'it', 'position': [0, -0.19, 0], 'body': ",
                             "}]", NULL, " body.can_sleep body.ragdoll "});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(of_shapes),
        cmocka_unit_test(of_deformers),
        cmocka_unit_test(of_materials),
        cmocka_unit_test(of_textures),
        cmocka_unit_test(of_lights),
        cmocka_unit_test(of_cameras),
        cmocka_unit_test(of_curves),
        cmocka_unit_test(of_profiles),
        cmocka_unit_test(of_eases),
        cmocka_unit_test(of_constraints),
        cmocka_unit_test(of_joints),
        cmocka_unit_test(of_forces),
        cmocka_unit_test(of_simulators),
        cmocka_unit_test(common_to_objects),
        cmocka_unit_test(common_to_lights_textures_and_simulators),
        cmocka_unit_test(of_colliders_fog_and_physics),
        cmocka_unit_test(of_bodies),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
