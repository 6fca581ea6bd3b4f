// The libFuzzer targets, of which the environment variable FUZZ_TARGET chooses one. See tools/fuzz/run.
// A model goes all the way to posed shapes, since what a reader accepts must be safe for all that follows.
#include "base/file.h"
#include "geom/swept/drawing.h"
#include "geom/swept/font.h"
#include "image/decode.h"
#include "import/mtl.h"
#include "shot/stage.h"
#include "value/expression.h"

#include <stdio.h>
#include <string.h>

typedef void Target(const Text *input);

static const char *target_name;

static void require(bool condition) {
    if (!condition)
        abort();
}

// In the folder that the run has to itself, named so that its extension is the target's.
static const char *save(const Text *input) {
    static char path[32];
    snprintf(path, sizeof path, "input.%s", target_name);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(input->bytes, 1, input->length, file) == input->length && fclose(file) == 0);
    return path;
}

static void check_mesh(const Mesh *mesh) {
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        require(mesh->triangles[i / 3].corners[i % 3] < mesh->vertex_count);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        require(vec3_is_finite(vec3_from_float(mesh->positions[i])));
}

static void pose_model(const Scene *scene, Report *report) {
    Stage stage;
    if (stage_open(&stage, scene, report) && stage_set_time(&stage, 0.3, report))
        for (size_t i = 0; i < scene->nodes.count; i++)
            if (stage_shape(&stage, (int)i))
                check_mesh(&stage_shape(&stage, (int)i)->geometry.mesh);
    stage_close(&stage);
}

static void load(const char *path, const Override *overrides, size_t count,
                 void (*use)(const Scene *, Report *)) {
    Scene scene = {0};
    Report report = {0};
    Text printed = {0};
    if (scene_load(&scene, path, overrides, count, &report) && use)
        use(&scene, &report);
    report_print(&report, &scene.document, &printed);
    require(!report.count || printed.length);
    text_free(&printed);
    report_free(&report);
    scene_free(&scene);
}

static void fuzz_model(const Text *input) {
    load(save(input), &(Override){"--set", "timeline.duration", "0.05"}, 1, pose_model);
}

// The skeleton is also fitted to itself as a model, which takes it through retargeting.
static void fuzz_mocap(const Text *input) {
    static const char SCENE[] = "{\"objects\": [{\"type\": \"model\", \"file\": \"input.bvh\", \"motion\": "
                                "\"input.bvh\", \"map\": {\"Hips\": \"Hips\"}}]}";
    Error error;
    fuzz_model(input);
    static bool written;
    require(written || (written = file_write("retarget.json", SCENE, strlen(SCENE), &error)));
    load("retarget.json", NULL, 0, NULL);
}

static void fuzz_mtl(const Text *input) {
    static const char OBJ[] =
        "mtllib input.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\nusemtl b\nf 3 2 1\n";
    Error error;
    static bool written;
    require(written || (written = file_write("dressed.obj", OBJ, strlen(OBJ), &error)));
    save(input);
    load("dressed.obj", NULL, 0, NULL);
}

static void pose_scene(const Scene *scene, Report *report) {
    Stage stage;
    stage_open_poses(&stage, scene);
    stage_pose(&stage, 0.3, report);
    stage_close(&stage);
}

// Shapes are left unbuilt: a scene may rightly ask for minutes of work.
static void fuzz_scene(const Text *input) {
    load(save(input), NULL, 0, pose_scene);
}

static void fuzz_expression(const Text *input) {
    static const char *const NAMES[] = {"t", "frame", "i", "n"};
    Arena arena = {0};
    Expression expression;
    Error error;
    if (expression_compile(input->bytes, (ExpressionNames){NAMES, COUNT_OF(NAMES)}, &arena, &expression,
                           &error))
        expression_evaluate(&expression, (const double[]){0.5, 12, 3, 1e12}, 1);
    arena_free(&arena);
}

static void fuzz_picture(const Text *input) {
    Picture picture;
    Error error;
    if (!picture_decode(input->bytes, input->length, "input", &picture, &error))
        return;
    require(vec3_is_finite(picture_color(&picture, picture.width - 1, picture.height - 1)));
    picture_free(&picture);
}

static void fuzz_svg(const Text *input) {
    Drawing drawing = {0};
    Error error;
    drawing_add_svg(&drawing, input->bytes, &error);
    free(drawing.strokes.items);
}

static void fuzz_font(const Text *input) {
    Error error;
    Font *font = FONT_FILE.load(save(input), &error);
    if (!font)
        return;
    Drawing drawing = {0};
    for (uint32_t letter = 'A'; letter <= 'D'; letter++) {
        const int glyph = font_glyph(font, letter);
        font_draw(font, glyph,
                  (Vec3){font_advance(font, glyph), font_kerning(font, 1, glyph), font_cap_height(font)},
                  &drawing);
    }
    free(drawing.strokes.items);
    FONT_FILE.release(font);
}

static const struct {
    const char *name;
    Target *run;
} TARGETS[] = {
    {"gltf", fuzz_model},      {"obj", fuzz_model}, {"ply", fuzz_model},  {"stl", fuzz_model},
    {"bvh", fuzz_mocap},       {"mtl", fuzz_mtl},   {"json", fuzz_scene}, {"expression", fuzz_expression},
    {"picture", fuzz_picture}, {"svg", fuzz_svg},   {"ttf", fuzz_font}};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static Target *target;
    for (size_t i = 0; !target && i < COUNT_OF(TARGETS); i++) {
        target_name = getenv("FUZZ_TARGET");
        target = target_name && strcmp(target_name, TARGETS[i].name) == 0 ? TARGETS[i].run : NULL;
        setenv("PATH", "/nonexistent", 1); // the converters are not ours to test
    }
    require(target);
    // With no spare room, so that the sanitizer sees any reading past the end.
    Text input = {memcpy(memory_zeroed(length + 1, 1), bytes, length), length, length + 1};
    target(&input);
    text_free(&input);
    return 0;
}
