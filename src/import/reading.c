#include "import/reading.h"

#include "base/file.h"
#include "math/color.h"

static float decode_channel(float value, double white, const float *bytes) {
    double clamped = scalar_clamp(value, 0, white);
    return white == 255 && clamped == (int)clamped ? bytes[(int)clamped]
                                                   : (float)color_from_srgb(clamped / white);
}

void reading_decode_colors(Polygons *polygons, double white) {
    Float3 *colors = polygons->colors.items;
    size_t count = polygons->colors.count;
    if (!count)
        return;
    if (white == 0) {
        white = 1;
        for (size_t i = 0; i < count; i++)
            if (isfinite(colors[i].x) && vec3_largest(vec3_from_float(colors[i])) >= 2)
                white = 255;
    }
    float bytes[256];
    for (int i = 0; i < 256; i++)
        bytes[i] = (float)color_from_srgb(i / 255.0);
    for (size_t i = 0; i < count; i++)
        colors[i] =
            (Float3){decode_channel(colors[i].x, white, bytes), decode_channel(colors[i].y, white, bytes),
                     decode_channel(colors[i].z, white, bytes)};
}

bool reading_load(const char *path, PolygonParser *parse, Mesh *mesh, Error *error) {
    *mesh = (Mesh){0};
    Text content = {0};
    Polygons polygons = {0};
    bool parsed =
        file_read(path, READING_MAX_BYTES, &content, error) && parse(&content, path, &polygons, error);
    text_free(&content);
    if (parsed && !polygons.face_count)
        parsed = error_input(error,
                             "%s: the file has %zu vertices and no faces; export a surface made of polygons",
                             path, polygons.positions.count);
    if (!parsed) {
        polygons_free(&polygons);
        return false;
    }
    if (polygons_to_mesh(&polygons, mesh, error))
        return true;
    error_prefix(error, "%s: ", path);
    return false;
}
