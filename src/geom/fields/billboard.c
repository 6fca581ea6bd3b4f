// A rectangle that turns to the camera. With pictures it becomes a mesh of one small square for each opaque
// pixel, coloured, raised and shaded by them: an impostor for the object that they show.
#include "geom/fields/shapes.h"
#include "geom/mesh_fill.h"
#include "geom/normals.h"
#include "image/decode.h"

enum { MAX_PIXELS = 1 << 22 };

typedef struct Billboard {
    Vec2 size;
    int facing;
    const void *file, *depth_map, *normal_map; // Pictures
    double thickness, cutoff;
} Billboard;

static const Param PARAMS[] = {
    {PARAM(Billboard, size, VEC2, NULL,
           "Width and height; unless given, 1 high and as wide as the picture asks"),
     NOT_NEGATIVE, .flags = PARAM_UNIFORM, .unit = "m"},
    {PARAM(Billboard, facing, ENUM, "\"upright\"", "Turn to the camera about Y alone, or tilt as well"),
     CHOICES("upright", "fully")},
    {PARAM(Billboard, file, FILE, NULL, "Its colours; transparent pixels are cut out"),
     .file = &PICTURE_FILE},
    {PARAM(Billboard, depth_map, FILE, NULL, "How near each pixel is: white in front, black behind"),
     .file = &PICTURE_FILE},
    {PARAM(Billboard, normal_map, FILE, NULL,
           "The way that each pixel faces: red right, green up, blue to the viewer, with 0.5 for none"),
     .file = &PICTURE_FILE},
    {PARAM(Billboard, thickness, NUMBER, NULL,
           "The distance from black to white depth; its width unless given"),
     NOT_NEGATIVE, .unit = "m"},
    {PARAM(Billboard, cutoff, NUMBER, NULL, "Pixels with less alpha than this are cut out; 0.5 unless given"),
     RANGE(0, 1)},
};

// The one that sets the number of pixels, or NULL.
static const Picture *leading_picture(const Billboard *billboard) {
    return billboard->file        ? billboard->file
           : billboard->depth_map ? billboard->depth_map
                                  : billboard->normal_map;
}

static bool check_picture(const Picture *picture, const Picture *leading, const char *key,
                          Complaint *complaint) {
    if (!picture)
        return true;
    if (picture->width != leading->width || picture->height != leading->height)
        return param_complain(complaint, key,
                              "this picture is %dx%d, but the first is %dx%d; make them alike",
                              picture->width, picture->height, leading->width, leading->height);
    return picture->width * picture->height <= MAX_PIXELS ||
           param_complain(complaint, key, "the picture is %dx%d; scale it down to at most %d pixels",
                          picture->width, picture->height, MAX_PIXELS);
}

static bool check(const void *values, Complaint *complaint) {
    const Billboard *billboard = values;
    const Picture *leading = leading_picture(billboard);
    if (!billboard->depth_map && !isnan(billboard->thickness))
        return param_complain(complaint, "thickness", "this scales a \"depth_map\"; add one, or remove it");
    if (!billboard->file && !isnan(billboard->cutoff))
        return param_complain(complaint, "cutoff",
                              "this cuts out the picture in a \"file\"; add one, or remove it");
    return check_picture(billboard->file, leading, "file", complaint) &&
           check_picture(billboard->depth_map, leading, "depth_map", complaint) &&
           check_picture(billboard->normal_map, leading, "normal_map", complaint);
}

// The billboard, with its defaults filled in.
typedef struct Sheet {
    Billboard keys;
    int columns, rows;
} Sheet;

static bool is_opaque(const Sheet *sheet, int x, int y) {
    return x >= 0 && y >= 0 && x < sheet->columns && y < sheet->rows &&
           (!sheet->keys.file || picture_at(sheet->keys.file, x, y).a >= sheet->keys.cutoff);
}

// At the top left corner of pixel (x, y). It averages only the opaque pixels round it, since what lies under
// transparent ones would fringe the outline. Adds nothing if there are none.
static void add_corner(const Sheet *sheet, int x, int y, Mesh *mesh) {
    const Billboard *keys = &sheet->keys;
    Vec3 color = {0, 0, 0}, normal = {0, 0, 0};
    double nearness = 0, count = 0;
    for (int i = 0; i < 4; i++) {
        const int column = x - (i & 1), row = y - (i >> 1);
        if (!is_opaque(sheet, column, row))
            continue;
        count++;
        if (keys->file)
            color = vec3_add(color, vec3_max(picture_color(keys->file, column, row), vec3_all(0)));
        if (keys->depth_map)
            nearness += scalar_clamp(picture_level(keys->depth_map, column, row), 0, 1) - 0.5;
        if (keys->normal_map) {
            const Rgba pixel = picture_at(keys->normal_map, column, row);
            normal = vec3_add(normal, (Vec3){pixel.r - 0.5, pixel.g - 0.5, pixel.b - 0.5});
        }
    }
    if (count == 0)
        return;
    const double u = (double)x / sheet->columns, v = 1 - (double)y / sheet->rows;
    const Vec3 position = {(u - 0.5) * keys->size.x, (v - 0.5) * keys->size.y,
                           nearness / count * keys->thickness};
    normal = vec3_length(normal) > 0 ? vec3_normalize(normal) : (Vec3){0, 0, 1};
    mesh_add_vertex(mesh, (MeshVertex){position, {u, v}, normal, vec3_scale(color, 1 / count)});
}

static Mesh mesh_of_sheet(const Sheet *sheet) {
    const size_t stride = (size_t)sheet->columns + 1, corners = stride * ((size_t)sheet->rows + 1);
    Mesh mesh = mesh_with_room(corners, 2 * corners,
                               MESH_UVS | (sheet->keys.file ? MESH_COLORS : 0) |
                                   (sheet->keys.normal_map ? MESH_NORMALS : 0));
    uint32_t *vertices = memory_zeroed(corners, sizeof *vertices), *here = vertices;
    for (int y = 0; y <= sheet->rows; y++) {
        for (int x = 0; x <= sheet->columns; x++, here++) {
            *here = (uint32_t)mesh.vertex_count;
            add_corner(sheet, x, y, &mesh);
            if (!is_opaque(sheet, x - 1, y - 1))
                continue;
            const uint32_t *above = here - stride;
            mesh_add_quad(&mesh, here[-1], here[0], above[0], above[-1]);
        }
    }
    free(vertices);
    return mesh;
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    const Billboard *billboard = input->values;
    const Picture *leading = leading_picture(billboard);
    Sheet sheet = {*billboard, leading ? leading->width : 1, leading ? leading->height : 1};
    if (isnan(billboard->size.x))
        sheet.keys.size = (Vec2){(double)sheet.columns / sheet.rows, 1};
    if (isnan(billboard->thickness))
        sheet.keys.thickness = sheet.keys.size.x;
    if (isnan(billboard->cutoff))
        sheet.keys.cutoff = 0.5;
    geometry->facing = billboard->facing == 0 ? FACING_UPRIGHT : FACING_FULLY;
    if ((float)sheet.keys.size.x == 0 || (float)sheet.keys.size.y == 0)
        return true;
    geometry->mesh = mesh_of_sheet(&sheet);
    Error error;
    return !billboard->depth_map || billboard->normal_map || normals_generate(&geometry->mesh, 180, &error) ||
           param_complain(complaint, "depth_map", "%s", error.message);
}

const ShapeType SHAPE_BILLBOARD = {
    .params = {"billboard", "A rectangle that faces the camera, and may carry a picture with depth",
               PARAM_TABLE(Billboard, PARAMS), .check = check},
    .build = build};
