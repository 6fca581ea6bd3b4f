#include "import/reading.h"

#include "base/file.h"
#include "import/obj.h"
#include "import/ply.h"
#include "import/stl.h"
#include "math/color.h"

#include <strings.h>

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

void dressing_free(Dressing *dressing) {
    free(dressing->libraries.items);
    free(dressing->runs.items);
    free(dressing->line_ends.items);
    *dressing = (Dressing){0};
}

PolygonParser *reading_parser(const char *path) {
    const char *extension = path_extension(path);
    return strcasecmp(extension, "obj") == 0   ? obj_parse
           : strcasecmp(extension, "ply") == 0 ? ply_parse
           : strcasecmp(extension, "stl") == 0 ? stl_parse
                                               : NULL;
}

bool reading_load(const char *path, Polygons *polygons, Error *error) {
    PolygonParser *parse = reading_parser(path);
    if (!parse)
        return error_input(
            error, "\"%s\" is not an .obj, .ply or .stl file; for other formats, use the type \"model\"",
            path);
    Text content = {0};
    Dressing unused = {0};
    bool parsed = file_read(path, READING_MAX_BYTES, &content, error) &&
                  parse(&content, path, polygons, &unused, error);
    dressing_free(&unused);
    text_free(&content);
    return parsed;
}
