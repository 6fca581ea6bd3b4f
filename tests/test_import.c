#include "import/mesh_file.h"
#include "import/mesh_shape.h"
#include "import/obj.h"
#include "import/ply.h"
#include "import/scanner.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/scratch.h"

// cmocka does not declare that a failure never returns, which the static analyser needs to know.
static _Noreturn void fail_with(const Error *error) {
    fail_msg("%s", error->message);
    abort();
}

// Whatever a reader accepts must keep the promises of mesh.h.
static void expect_sound(const Mesh *mesh) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        assert_true(vec3_is_finite(vec3_from_float(mesh->positions[i])));
        if (mesh->normals)
            expect_near(vec3_length(vec3_from_float(mesh->normals[i])), 1, 1e-6);
        if (mesh->uvs)
            assert_true(isfinite(mesh->uvs[i].x) && isfinite(mesh->uvs[i].y));
        for (int axis = 0; mesh->colors && axis < 3; axis++)
            expect_between(vec3_axis(vec3_from_float(mesh->colors[i]), axis), 0, 1);
    }
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++)
        assert_true(mesh->triangles[i / 3].corners[i % 3] < mesh->vertex_count);
}

// From a copy with no spare room, so that the sanitizer sees any reading past the end.
static bool try_parse(PolygonParser *parse, const char *bytes, size_t length, Mesh *mesh, Error *error) {
    Text content = {memory_zeroed(length + 1, 1), length, length + 1};
    memcpy(content.bytes, bytes, length);
    Polygons polygons = {0};
    *mesh = (Mesh){0};
    Dressing dressing = {0};
    bool done =
        parse(&content, "name", &polygons, &dressing, error) && polygons_to_mesh(&polygons, mesh, error);
    polygons_free(&polygons);
    dressing_free(&dressing);
    text_free(&content);
    if (done)
        expect_sound(mesh);
    else
        assert_true(error->kind == ERROR_INPUT && strncmp(error->message, "name:", 5) == 0);
    return done;
}

static Mesh parsed_bytes(PolygonParser *parse, const char *bytes, size_t length) {
    Mesh mesh;
    Error error;
    if (!try_parse(parse, bytes, length, &mesh, &error))
        fail_with(&error);
    return mesh;
}

static Mesh parsed(PolygonParser *parse, const char *text) {
    return parsed_bytes(parse, text, strlen(text));
}

static void expect_bytes_refused(PolygonParser *parse, const char *bytes, size_t length, const char *reason) {
    Mesh mesh;
    Error error;
    assert_false(try_parse(parse, bytes, length, &mesh, &error));
    expect_contains(error.message, reason);
}

static void expect_refused(PolygonParser *parse, const char *text, const char *reason) {
    expect_bytes_refused(parse, text, strlen(text), reason);
}

TEST(numbers_agree_with_strtod) {
    Random random = {1};
    for (int trial = 0; trial < 20000; trial++) {
        double value = random_between(&random, -1, 1), number;
        value *= pow(10, random_between(&random, -30, 30));
        Text text = {0};
        int digits = (int)random_below(&random, 24);
        text_printf(&text, trial % 2 ? "%.*f" : "%+.*E", digits, value);
        Scanner scanner = scanner_start(&text);
        assert_true(scanner_number(&scanner, &number, &(Error){0}));
        expect_near(number, strtod(text.bytes, NULL), 4.5e-16 * fabs(number));
        text_free(&text);
    }
}

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

static const char FUSSY_OBJ[] = "\xef\xbb\xbf# from C:\\models\\\r\n"
                                "v 2. 1 0\r\n"
                                "mtllib a.mtl\ng one \\\n two\n\n"
                                "\tv\t+1 1e0 -0 1 # weighted\r"
                                "v 1 2 0 1 .5 0\nv 0 \\ \r\n 2 0\nv 0 0 0\nv 2 0 0\nv 9 9 9\n"
                                "vt 0.25\nvt 0.5 0.75 0\nvn 0 0 3\nusemtl red\ns off\nl 1 2\n"
                                "f 1/1/1 2/2/1 3//1 -4/-1/-1\\\n -3/1 6#done";

TEST(obj_accepts_every_spelling) {
    Mesh mesh = parsed(obj_parse, FUSSY_OBJ);
    assert_true(mesh.vertex_count == 7 && mesh.triangle_count == 4);
    expect_near(mesh_area(&mesh), 3, 0);
    for (int i = 0; i < 6; i++)
        expect_vec3(vec3_from_float(mesh.normals[i]), 1e-7, (Vec3){0, 0, 1});
    assert_memory_equal(mesh.uvs, ((Float2[]){{0.25F, 0}, {0.5F, 0.75F}, {0, 0}, {0.5F, 0.75F}}),
                        4 * sizeof(Float2));
    expect_vec3(vec3_from_float(mesh.colors[2]), 1e-5, (Vec3){1, 0.21404, 0});
    expect_vec3(vec3_from_float(mesh.colors[0]), 0, vec3_all(1));
    expect_vec3(vec3_from_float(mesh.colors[6]), 0, vec3_all(1));
    mesh_free(&mesh);
}

TEST(obj_seams_add_one_copy_for_each_combination) {
    Mesh mesh = parsed(obj_parse, "f 1/1 2/1 3/1\nf 1/2 3/1 4/1\nf 1/2 4/1 2/1\n" TRIANGLE
                                  "v 0 0 1 255 0 128\nvt 0 0\nvt 1 1\nvn 1 0 0\n");
    assert_true(mesh.vertex_count == 5 && mesh.source_count == 4 && !mesh.normals);
    assert_memory_equal(mesh.triangles, ((uint32_t[]){0, 1, 2, 4, 2, 3, 4, 3, 1}), 3 * sizeof(Triangle));
    expect_vec3(vec3_from_float(mesh.positions[4]), 0, vec3_all(0));
    expect_near(mesh.uvs[4].y, 1, 0);
    expect_vec3(vec3_from_float(mesh.colors[3]), 1e-5, (Vec3){1, 0, 0.21586});
    mesh_free(&mesh);

    mesh = parsed(obj_parse, TRIANGLE "vn 0 0 0\nf 1//1 2//1 3//1");
    assert_null(mesh.normals);
    mesh_free(&mesh);
}

TEST(obj_mistakes_are_located) {
    static const char *const cases[][2] = {
        {TRIANGLE "f 1 2 4\nf 1 2 3\n", "name:4: index 4 is out of range; the file has 3 \"v\""},
        {TRIANGLE "f 1 2 4294967297", "name:4: index 4294967297"},
        {TRIANGLE "f 1 2 99999999999999999999", "name:4: expected a corner"},
        {TRIANGLE "f 1 2 -4", "name:4: index -4"},
        {TRIANGLE "f 0 1 2", "count from 1"},
        {TRIANGLE "f 1//1 2//1 3//1", "0 \"vn\""},
        {TRIANGLE "f 1 \\\r\n2 3x", "name:5: expected a corner such as"},
        {TRIANGLE "f 1 2 /3", "found \"/3\""},
        {TRIANGLE "f 1 2", "at least 3 corners"},
        {"\r\nv 1 nan 0", "name:2: expected a finite number, but found \"nan\""},
        {"v 1 1e999 0", "found \"1e999\""},
        {"v 1 1e39 0", "at most 1e+12"},
        {"v 1,5 0 0", "found \"1,5\""},
        {"v 1 2\n", "the line ends"},
        {"v 1 2", "cut short"},
        {TRIANGLE "v 1 2 3.1", "name:4: the file ends before any face"},
        {"v 1 2 3 4 5", "5 numbers"},
        {"vn 1 2 3 4", "expected the end of the line"},
        {"surf 0 1 0 1 1 2 3 4", "export them as polygons"},
        {"<html>\x01", "\"<html>?\" is not an OBJ statement"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refused(obj_parse, cases[i][0], cases[i][1]);
}

typedef enum { TEXT, LITTLE, BIG } Encoding;

typedef struct PlyWriter {
    Text file;
    Encoding encoding;
} PlyWriter;

// The codes are those of Python's struct module.
static void put_record(PlyWriter *writer, const char *codes, const double *values) {
    for (; *codes; codes++, values++) {
        if (writer->encoding == TEXT) {
            text_printf(&writer->file, "%g%s", *values, codes[1] ? " " : "\n");
            continue;
        }
        int size = strchr("bB", *codes) ? 1 : strchr("hH", *codes) ? 2 : strchr("iIf", *codes) ? 4 : 8;
        uint64_t bits = 0;
        if (*codes == 'f')
            memcpy(&bits, &(float){(float)*values}, 4);
        else if (*codes == 'd')
            memcpy(&bits, values, 8);
        else
            bits = (uint64_t)(int64_t)*values;
        for (int i = 0; i < size; i++)
            text_append(&writer->file, &(uint8_t){bits >> 8 * (writer->encoding == BIG ? size - 1 - i : i)},
                        1);
    }
}

#define RECORD(writer, codes, ...) put_record(writer, codes, (double[]){__VA_ARGS__})

static PlyWriter start_ply(Encoding encoding, const char *declarations) {
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    PlyWriter writer = {.encoding = encoding};
    text_printf(&writer.file, "ply\nformat %s 1.0\n%send_header\n", names[encoding], declarations);
    return writer;
}

// A square pyramid of side 2 and height 3.
static const double PYRAMID[5][3] = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}, {0, 3, 0}};

#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define INDICES "property list uchar int vertex_indices\n"

static Text plain_ply(Encoding encoding, double top, int apex) {
    PlyWriter writer = start_ply(encoding, "element vertex 5\n" XYZ "element face 5\n" INDICES);
    for (int i = 0; i < 5; i++)
        RECORD(&writer, "fff", PYRAMID[i][0], i < 4 ? 0 : top, PYRAMID[i][2]);
    for (int i = 0; i < 4; i++) {
        if (i == 2)
            RECORD(&writer, "Biiii", 4, 0, 1, 2, 3);
        RECORD(&writer, "Biii", 3, (i + 1) % 4, i, i == 1 ? apex : 4);
    }
    return writer.file;
}

static Text fussy_ply(Encoding encoding) {
    PlyWriter writer = start_ply(
        encoding,
        "comment end_header\r\nobj_info # \\\nelement nothing 999999999999\n"
        "element face 5\nproperty uint flags\nproperty list ushort uint8 vertex_index\n"
        "element edge 1\nproperty list int double x\n"
        "element vertex 5\nproperty char z\nproperty float quality\nproperty double y\nproperty short x\n"
        "property uchar blue\nproperty uchar green\nproperty uchar red\nproperty list uchar int near\n"
        "property float texture_v\nproperty float64 texture_u\n"
        "property int nx\nproperty int64 ny\nproperty ushort nz\n");
    for (int i = 0; i < 4; i++)
        RECORD(&writer, "IHBBB", 7, 3, (i + 1) % 4, i, 4);
    RECORD(&writer, "IHBBBB", 7, 4, 0, 1, 2, 3);
    RECORD(&writer, "idd", 2, 0.5, 1.5);
    for (int i = 0; i < 5; i++)
        RECORD(&writer, "bfdhBBBBifdiqH", PYRAMID[i][2], NAN, PYRAMID[i][1], PYRAMID[i][0], 0, 128, 255, 1, 9,
               0.25, i, -3, -4, 0);
    return writer.file;
}

TEST(ply_reads_any_layout_in_any_encoding) {
    for (int trial = 0; trial < 6; trial++) {
        Text file = trial < 3 ? plain_ply(trial, 3, 4) : fussy_ply(trial - 3);
        Mesh mesh = parsed_bytes(ply_parse, file.bytes, file.length);
        assert_true(mesh.vertex_count == 5 && mesh.triangle_count == 6);
        expect_near(mesh_volume(&mesh), 4, 1e-12);
        expect_near(mesh_area(&mesh), 4 + 4 * sqrt(10), 1e-12);
        for (int i = 0; trial >= 3 && i < 5; i++) {
            expect_vec3(vec3_from_float(mesh.positions[i]), 0,
                        (Vec3){PYRAMID[i][0], PYRAMID[i][1], PYRAMID[i][2]});
            expect_vec3(vec3_from_float(mesh.normals[i]), 1e-7, (Vec3){-0.6, -0.8, 0});
            expect_vec3(vec3_from_float(mesh.colors[i]), 1e-5, (Vec3){1, 0.21586, 0});
            assert_true(mesh.uvs[i].x == i && mesh.uvs[i].y == 0.25);
        }
        mesh_free(&mesh);
        text_free(&file);
    }
}

#define PLY_START "ply\nformat ascii 1.0\n"
#define PLY_TRIANGLE                                                                                         \
    PLY_START "element vertex 3\n" XYZ "element face 1\n" INDICES "end_header\n0 0 0\n1 0 0\n0 1 0\n"

static const char TEXCOORD_PLY[] =
    PLY_START "element vertex 3\n" XYZ "property float s\nproperty float t\n"
              "element face 2\nproperty list uchar float texcoord\n" INDICES "end_header\n"
              "0 0 0 9 9\n1 0 0 9 9\n0 1 0 9 9\n6 1 2 3 4 5 6 3 0 1 2\n0 3 2 1 0";

TEST(ply_uvs_by_corner_win) {
    Mesh mesh = parsed(ply_parse, TEXCOORD_PLY);
    assert_true(mesh.vertex_count == 6 && mesh.source_count == 3);
    assert_memory_equal(mesh.uvs, ((Float2[6]){{1, 2}, {3, 4}, {5, 6}}), 6 * sizeof(Float2));
    mesh_free(&mesh);
}

TEST(ply_mistakes_are_located) {
    static const char *const cases[][2] = {
        {"", "name:1: this is not a PLY file"},
        {"ply\nformat binary 1.0\n", "name:2: expected ascii, binary_little_endian"},
        {"ply\nend_header\n", "no format line"},
        {PLY_START XYZ, "name:3: a property comes before any element"},
        {PLY_START "element vertex -1\n", "negative"},
        {PLY_START "element vertex 0\nelement vertex 0\n", "name:4: a second \"vertex\""},
        {PLY_START "element vertex 0\nproperty half x\n", "found \"half\""},
        {PLY_START "element vertex 0\nproperty float x\nend_header\n", "name:3: vertices need"},
        {PLY_START "element face 1\nproperty int vertex_indices\nend_header\n1\n", "faces need the list"},
        {PLY_START "element vertex 99999999999999\n" XYZ "end_header\n0 0 0\n",
         "name:3: the file is too small"},
        {PLY_TRIANGLE "3 0 1 3\n", "name:13: \"face\" 1 of 1: index 3 is out of range"},
        {PLY_TRIANGLE "3 0 1 1.5\n", "index 1.5"},
        {PLY_TRIANGLE "-3 0 1 2\n", "cannot have -3 items"},
        {PLY_TRIANGLE "4000000000 0 1 2\n", "limit of 65536 corners"},
        {PLY_TRIANGLE "3 0 1 2 2\n", "expected the end of the line"},
        {PLY_TRIANGLE "3 0 1 2\n3 0 1 2\n", "name:14: data follows the last element"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_refused(ply_parse, cases[i][0], cases[i][1]);
    for (Encoding encoding = TEXT; encoding <= BIG; encoding++) {
        Text files[] = {plain_ply(encoding, NAN, 4), plain_ply(encoding, 3, 5), plain_ply(encoding, 3, -1)};
        const char *reasons[] = {"\"vertex\" 5 of 5: expected a finite", "\"face\" 2 of 5: index 5",
                                 "index -1"};
        for (size_t i = 0; i < COUNT_OF(files); i++) {
            expect_bytes_refused(ply_parse, files[i].bytes, files[i].length, reasons[i]);
            text_free(&files[i]);
        }
    }
}

// Only cuts to less than `needed` bytes must be noticed.
static void damage(PolygonParser *parse, const char *bytes, size_t length, size_t needed) {
    Mesh mesh;
    Error error;
    for (size_t kept = 0; kept < length; kept++) {
        assert_false(try_parse(parse, bytes, kept, &mesh, &error) && kept < needed);
        mesh_free(&mesh);
    }
    static const char likely[] = "0123456789-./ \n\\#e";
    Random random = {length};
    for (int trial = 0; trial < 3000; trial++) {
        char *copy = memory_copy(bytes, length, 1);
        for (int change = 0; change <= trial % 3; change++) {
            uint32_t place = random_below(&random, length), pick = random_below(&random, 256);
            copy[place] = trial % 2 ? (char)pick : likely[pick % sizeof likely];
        }
        try_parse(parse, copy, length, &mesh, &error);
        mesh_free(&mesh);
        free(copy);
    }
}

TEST(damaged_files_are_refused_or_sound) {
    damage(obj_parse, FUSSY_OBJ, strlen(FUSSY_OBJ), 0);
    damage(ply_parse, TEXCOORD_PLY, strlen(TEXCOORD_PLY), strlen(TEXCOORD_PLY));
    for (int trial = 0; trial < 6; trial++) {
        Encoding encoding = trial % 3;
        Text file = trial < 3 ? plain_ply(encoding, 3, 4) : fussy_ply(encoding);
        damage(ply_parse, file.bytes, file.length, file.length - (encoding == TEXT));
        text_free(&file);
    }
}

// The shape's struct is private, so its fields are reached as the scene reader reaches them.
#define FIELD(values, Type, name) (*(Type *)((char *)(values) + param_find(&SHAPE_MESH.params, name)->offset))
#define LIST_OF(Type, ...) ((List){(Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}) / sizeof(Type)})

static void *blank_values(void) {
    void *values = memory_zeroed(1, SHAPE_MESH.params.size);
    FIELD(values, double, "crease_angle") = FIELD(values, double, "sharp_angle") =
        FIELD(values, double, "speed") = NAN;
    FIELD(values, int, "first") = FIELD(values, int, "loop") = -1;
    return values;
}

static void expect_complaint(const void *values, const char *key, const char *reason) {
    Complaint complaint;
    assert_false(SHAPE_MESH.params.check(values, &complaint));
    assert_string_equal(complaint.key, key);
    expect_contains(complaint.error.message, reason);
}

static Geometry built(void *values, bool smooth) {
    FIELD(values, bool, "smooth") = smooth;
    Geometry geometry = {0};
    Complaint complaint;
    if (!SHAPE_MESH.params.check(values, &complaint) ||
        !SHAPE_MESH.build(&(ShapeInput){.values = values}, &geometry, &complaint))
        fail_with(&complaint.error);
    expect_sound(&geometry.mesh);
    if (smooth != (geometry.mesh.normals != NULL))
        fail_with(&(Error){.message = "only smooth meshes should have normals"});
    return geometry;
}

TEST(the_shape_checks_and_builds_lists) {
    void *values = blank_values();
    expect_complaint(values, "", "either \"file\"");
    FIELD(values, List, "vertices") = LIST_OF(Vec3, {0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {7, 7, 7});
    expect_complaint(values, "vertices", "add \"faces\"");
    FIELD(values, List, "faces") = LIST_OF(List, LIST_OF(int, 0, 1, 2), LIST_OF(int, 0, 2, 5));
    expect_complaint(values, "faces[1][2]", "from 0 to 4");
    FIELD(values, List, "faces") = LIST_OF(List, LIST_OF(int, 0, 1));
    expect_complaint(values, "faces[0]", "at least 3");
    FIELD(values, List, "faces") = LIST_OF(List, LIST_OF(int, 0, 1, 2), LIST_OF(int, 0, 2, 3));
    FIELD(values, List, "uvs") = LIST_OF(Vec2, {0, 0});
    expect_complaint(values, "uvs", "1 for 5 vertices");
    FIELD(values, List, "uvs") = LIST_OF(Vec2, {0, 1}, {0, 2}, {0, 3}, {0, 4}, {0, 5});

    Mesh mesh = built(values, true).mesh;
    assert_true(mesh.vertex_count == 7 && mesh.source_count == 5);
    assert_true(mesh.positions[4].x == 7 && mesh.uvs[5].y == 1 && mesh.uvs[6].y == 3);
    mesh_free(&mesh);
    FIELD(values, List, "normals") = LIST_OF(Vec3, {0, 2, 0}, {0, 0, 0});
    expect_complaint(values, "normals[1]", "cannot be zero");
    FIELD(values, List, "normals") = LIST_OF(Vec3, {0, 2, 0}, {0, 2, 0}, {0, 2, 0}, {0, 2, 0}, {0, 2, 0});
    mesh = built(values, true).mesh;
    assert_true(mesh.vertex_count == 5 && mesh.normals[0].y == 1);
    mesh_free(&mesh);
    mesh = built(values, false).mesh;
    mesh_free(&mesh);
    Error error;
    void *file = MESH_FILE.load(scratch_write("both.obj", TRIANGLE "f 1 2 3"), &error);
    FIELD(values, const void *, "file") = file;
    expect_complaint(values, "vertices", "both");
    MESH_FILE.release(file);
    free(values);
}

TEST(the_shape_loads_and_borrows_files) {
    const FileKind *kind = param_find(&SHAPE_MESH.params, "file")->file;
    Error error;
    assert_null(kind->load(scratch_write("a.fbx", "Kaydara"), &error));
    expect_contains(error.message, ".obj, .ply or .stl");
    assert_null(kind->load(scratch_path("gone.obj"), &error));
    expect_contains(error.message, "gone.obj");
    assert_null(kind->load(scratch_write("cloud.obj", TRIANGLE), &error));
    expect_contains(error.message, "cloud.obj: the file has 3 vertices and no faces");

    Mesh *bare = kind->load(scratch_write("bare.PLY", PLY_TRIANGLE "3 0 1 2"), &error);
    Mesh *shaded = kind->load(scratch_write("shaded.obj", TRIANGLE "vn 1 0 0\nf 1//1 2//1 3//1"), &error);
    void *values = blank_values();
    for (int trial = 0; trial < 4; trial++) {
        const Mesh *file = trial < 2 ? bare : shaded;
        bool smooth = trial % 2;
        FIELD(values, const void *, "file") = file;
        Geometry geometry = built(values, smooth);
        assert_true(geometry.borrowed == !(smooth && file == bare));
        assert_true(geometry.borrowed == (geometry.mesh.positions == file->positions));
        if (!geometry.borrowed)
            mesh_free(&geometry.mesh);
    }
    assert_null(bare->normals);
    kind->release(bare);
    kind->release(shaded);
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_agree_with_strtod),
        cmocka_unit_test(obj_accepts_every_spelling),
        cmocka_unit_test(obj_seams_add_one_copy_for_each_combination),
        cmocka_unit_test(obj_mistakes_are_located),
        cmocka_unit_test(ply_reads_any_layout_in_any_encoding),
        cmocka_unit_test(ply_uvs_by_corner_win),
        cmocka_unit_test(ply_mistakes_are_located),
        cmocka_unit_test(damaged_files_are_refused_or_sound),
        cmocka_unit_test(the_shape_checks_and_builds_lists),
        cmocka_unit_test(the_shape_loads_and_borrows_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
